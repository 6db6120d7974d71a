/* The tree pass for shortest paths. A batch is up to 64 neighbouring columns whose hosts are on one
 * switch. Where their paths are shortest, the distances give an order that suits all their trees,
 * so each switch is visited once for all of them, while its entries and links are in the cache.
 * The other columns are left to routing/paths/tree.h. */
#pragma once

#include "routing/paths/distances.h"

enum {
    IBF_TREE_BATCH_COLUMNS = 64,
    /* No batch spans a multiple of this many hosts, so threads can take hosts in such blocks. */
    IBF_TREE_BATCH_BLOCK = 128,
};

typedef struct {
    uint16_t next;
    uint8_t slot;
    uint8_t column; /* counted from the batch's first */
} IbfTreeBatchStep;

typedef struct {
    uint32_t end; /* of its steps */
    uint16_t sw;
} IbfTreeBatchVisit;

typedef struct {
    const IbfPlane *plane;
    const IbfTables *tables;
    const IbfDistances *distances;

    uint32_t first, count; /* its columns */
    uint64_t shortest;     /* a bit for each by which all hosts arrive on shortest paths */
    uint64_t base_lids;    /* a bit for each that is a host's first */

    uint16_t root;
    uint32_t reach;     /* one more than the greatest distance from the root */
    uint32_t *hosts_at; /* by distance */
    uint16_t *order;    /* the switches, nearest first */

    /* A copy of some columns. In the tables, a column has each entry on a page of its own. */
    uint8_t *tile;
    uint32_t tile_first, tile_end, tile_width;

    IbfTreeBatchStep *exits; /* by switch and port, in rows of exit_count; the last leads nowhere */
    unsigned exit_count;
    IbfTreeBatchStep *steps;
    IbfTreeBatchVisit *visits; /* farthest first */
    uint32_t visit_count;
    uint32_t *starts;   /* scratch, by distance */
    uint64_t *crossing; /* scratch, by switch: the columns whose paths come there */
    uint8_t *slots;     /* by switch and column */
    uint16_t *flow;     /* scratch, likewise */
} IbfTreeBatch;

/* The plane must have a switch. O(ports). */
void ibf_tree_batch_init(IbfTreeBatch *batch, const IbfPlane *plane, const IbfTables *tables,
                         const IbfDistances *distances);
void ibf_tree_batch_clear(IbfTreeBatch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfTreeBatch, ibf_tree_batch_clear)

/* For the columns of hosts in rising order. Unless the batch holds this one, it follows a new batch
 * from there on, and is true. O(switches x its columns). */
bool ibf_tree_batch_advance(IbfTreeBatch *batch, uint32_t host, uint32_t column);

static inline bool ibf_tree_batch_is_shortest(const IbfTreeBatch *batch, uint32_t column)
{
    return batch->shortest >> (column - batch->first) & 1;
}

/* Adds the paths of the shortest columns to the load, by link. Unless it is NULL, `waits` has for
 * each of the batch's columns the dependencies of its lane, as in IbfDependencies. */
void ibf_tree_batch_add(IbfTreeBatch *batch, uint64_t *load, uint64_t *const *waits,
                        unsigned words);
