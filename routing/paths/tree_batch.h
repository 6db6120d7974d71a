/* The tree pass for shortest paths. A sheaf is up to 64 neighbouring columns whose hosts are on one
 * switch. Where their paths are shortest, the distances give an order that suits all their trees,
 * so each switch is visited once for all of them, while its entries and links are in the cache.
 * The other columns are left to routing/paths/tree.h. */
#pragma once

#include "routing/paths/distances.h"

enum {
    IBF_SHEAF_COLUMNS = 64,
    /* No sheaf spans a multiple of this many hosts, so threads can take hosts in such blocks. */
    IBF_SHEAF_BLOCK = 128,
};

typedef struct {
    uint16_t next;
    uint8_t slot;
    uint8_t column; /* counted from the sheaf's first */
} IbfSheafStep;

typedef struct {
    uint32_t end; /* of its steps */
    uint16_t sw;
} IbfSheafVisit;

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

    IbfSheafStep *exits; /* by switch and port, in rows of exit_count; the last leads nowhere */
    unsigned exit_count;
    IbfSheafStep *steps;
    IbfSheafVisit *visits; /* farthest first */
    uint32_t visit_count;
    uint32_t *starts;   /* scratch, by distance */
    uint64_t *crossing; /* scratch, by switch: the columns whose paths come there */
    uint8_t *slots;     /* by switch and column */
    uint16_t *flow;     /* scratch, likewise */
} IbfSheaf;

/* The plane must have a switch. O(ports). */
void ibf_sheaf_init(IbfSheaf *sheaf, const IbfPlane *plane, const IbfTables *tables,
                    const IbfDistances *distances);
void ibf_sheaf_clear(IbfSheaf *sheaf);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfSheaf, ibf_sheaf_clear)

/* For the columns of hosts in rising order. Unless the sheaf holds this one, it follows a new sheaf
 * from there on, and is true. O(switches x its columns). */
bool ibf_sheaf_advance(IbfSheaf *sheaf, uint32_t host, uint32_t column);

static inline bool ibf_sheaf_is_shortest(const IbfSheaf *sheaf, uint32_t column)
{
    return sheaf->shortest >> (column - sheaf->first) & 1;
}

/* Adds the paths of the shortest columns to the load, by link. Unless it is NULL, `waits` has for
 * each of the sheaf's columns the dependencies of its lane, as in IbfDependencies. */
void ibf_sheaf_add(IbfSheaf *sheaf, uint64_t *load, uint64_t *const *waits, unsigned words);
