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

/* An object with "from", "to" and "lid". */
static inline json_t *ibf_example_json(const IbfScope *scope, IbfExample example)
{
    return json_pack("{s:o, s:o, s:i}", "from", ibf_scope_end_json(scope, example.source), "to",
                     ibf_scope_end_json(scope, example.destination), "lid",
                     (int)ibf_example_lid(scope, example));
}

/* The first host of a switch that is not the destination, or else the switch itself. */
static inline uint32_t ibf_first_sender(const IbfPlane *plane, uint32_t sw, uint32_t destination)
{
    const IbfSwitch *self = &plane->switches[sw];
    return ibf_senders(plane, sw, destination)
               ? self->first_host + (self->first_host == destination)
               : self->self;
}
