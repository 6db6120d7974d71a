/* What the parts of a check share about the plane that is being checked. */
#pragma once

#include "analysis/check/check.h"
#include "routing/paths/distances.h"

typedef struct {
    const IbfFabric *fabric;
    const IbfCheckOptions *options;
    const IbfPlane *plane; /* it has at least one switch */
    const IbfTables *tables;
    IbfLaneKnowledge lane_knowledge;
    const IbfDistances *distances;

    /* Paths start on these switches, and end on the plane's first so many destinations. */
    const uint16_t *sources;
    uint32_t source_count;
    uint32_t destination_count;
} IbfScope;

static inline void ibf_scope_follow(const IbfScope *scope, IbfTree *tree, uint32_t destination,
                                    uint32_t column)
{
    ibf_tree_follow(tree, scope->tables, &scope->plane->destinations[destination], column,
                    scope->sources, scope->source_count);
}

static inline json_t *ibf_scope_end_json(const IbfScope *scope, uint32_t destination)
{
    return ibf_port_json(scope->fabric, scope->plane->destinations[destination].port);
}

static inline const char *ibf_scope_switch_name(const IbfScope *scope, uint32_t sw)
{
    return scope->fabric->nodes[scope->plane->switches[sw].node].name;
}

/* A path that stands for others in a finding. The first in the order of columns is kept, so that
 * threads agree. */
typedef struct {
    uint64_t paths; /* that it stands for; 0 if there are none */
    uint32_t source, destination, column;
} IbfExample;

static inline void ibf_example_add(IbfExample *example, IbfExample more)
{
    const uint64_t paths = example->paths + more.paths;
    if (more.paths && (!example->paths || more.column < example->column))
        *example = more;
    example->paths = paths;
}

static inline unsigned ibf_example_lid(const IbfScope *scope, IbfExample example)
{
    const IbfDestination *destination = &scope->plane->destinations[example.destination];
    return destination->lid + example.column - destination->column;
}

static inline json_t *ibf_flow_json(const IbfFabric *fabric, IbfPortId from, IbfPortId to,
                                    unsigned lid)
{
    return json_pack("{s:o, s:o, s:i}", "from", ibf_port_json(fabric, from), "to",
                     ibf_port_json(fabric, to), "lid", (int)lid);
}

static inline json_t *ibf_example_json(const IbfScope *scope, IbfExample example)
{
    const IbfDestination *ends = scope->plane->destinations;
    return ibf_flow_json(scope->fabric, ends[example.source].port, ends[example.destination].port,
                         ibf_example_lid(scope, example));
}

/* "from A to B". The caller frees it. */
char *ibf_example_text(const IbfScope *scope, IbfExample example);

/* Adds a finding that counts paths of some kind, and names the example. */
void ibf_example_report(const IbfScope *scope, IbfExample example, IbfSeverity severity,
                        const char *code, const char *kind, IbfFindings *findings);
