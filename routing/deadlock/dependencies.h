/* The channel dependency graph of Dally and Seitz. A channel is a directed link between switches,
 * on one lane. A packet that holds one channel and waits for the next makes a dependency. A cycle
 * of them is a credit loop: its buffers can all fill and wait for each other for ever. Tables whose
 * graph has no cycle cannot deadlock. A channel can wait only for links of the switch that it
 * enters, so its dependencies are stored as a bit for each of those. */
#pragma once

#include "routing/paths/slots.h"
#include "routing/paths/tree.h"
#include "routing/paths/tree_batch.h"

typedef struct {
    uint32_t link;
    uint8_t lane;
} IbfChannel;

typedef struct {
    const IbfPlane *plane;
    unsigned words; /* of each set of slots */
    /* By the two lanes, and then at [link * words]: the slots of the next switch that are waited
     * for. NULL where no dependency joins those lanes. */
    uint64_t *waits[IBF_SL_COUNT][IBF_SL_COUNT];

    uint8_t *port;                   /* scratch, by switch */
    uint16_t *sls;                   /* likewise */
    uint16_t (*lanes)[IBF_SL_COUNT]; /* likewise */
} IbfDependencies;

void ibf_dependencies_init(IbfDependencies *dependencies, const IbfPlane *plane);
void ibf_dependencies_clear(IbfDependencies *dependencies);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfDependencies, ibf_dependencies_clear)

/* waits[from][to], which is made if it is NULL. */
uint64_t *ibf_dependencies_waits(IbfDependencies *dependencies, unsigned from, unsigned to);

/* `to` must leave the switch that `from` enters. */
void ibf_dependencies_add(IbfDependencies *dependencies, IbfChannel from, IbfChannel to);

/* Adds those of the paths that arrive by the tree of this column, on the lanes that the tables
 * give them: the hosts' paths and, if asked, those of the switches themselves. */
void ibf_dependencies_add_tree(IbfDependencies *dependencies, const IbfTree *tree,
                               const IbfTables *tables, uint32_t column, bool from_switches);

/* Does each column keep to one lane, whatever the source and the switch? */
static inline bool ibf_lanes_go_by_column(const IbfTables *tables)
{
    return !tables->lane_maps && tables->paths.row_count <= 1;
}

/* For such tables, adds those of a batch's shortest columns, and adds their paths to the load. */
void ibf_dependencies_add_batch(IbfDependencies *dependencies, IbfTreeBatch *batch, uint64_t *load);

/* Adds those of all paths between hosts. O(switches x LIDs). */
void ibf_dependencies_add_tables(IbfDependencies *dependencies, const IbfTables *tables,
                                 unsigned threads);

void ibf_dependencies_merge(IbfDependencies *dependencies, const IbfDependencies *other);

/* O(dependencies). */
bool ibf_dependencies_have_loop(const IbfDependencies *dependencies);

/* The same, if all lanes were one. */
bool ibf_dependencies_have_loop_on_one_lane(const IbfDependencies *dependencies);

typedef struct {
    GArray *cycle;     /* of IbfChannel: a shortest one, each waiting for the next */
    uint32_t channels; /* that wait for each other, through this cycle or others */
} IbfCreditLoop;

/* The independent loops, shortest first, as an array of IbfCreditLoop. The caller unrefs it. */
GArray *ibf_dependencies_find_loops(const IbfDependencies *dependencies);
