/* Repairing the tables of one plane after links have failed. Only switches whose packets would meet
 * a failed link are looked at, so the cost follows the damage and not the size of the fabric. All
 * indexes are those of the whole plane. */
#pragma once

#include "routing/repair/changeover.h"

typedef struct IbfRepairBase IbfRepairBase;
typedef struct IbfRepairer IbfRepairer;

/* What all threads share. The tables must be static and join all hosts of the plane, and load is
 * theirs by link. It takes a byte for each entry. O(switches x LIDs). */
IbfRepairBase *ibf_repair_base_new(const IbfPlane *plane, const IbfTables *tables, unsigned lanes,
                                   const uint64_t *load, unsigned threads, GError **error);
void ibf_repair_base_free(IbfRepairBase *base);

/* One for each thread. */
IbfRepairer *ibf_repairer_new(const IbfRepairBase *base);
void ibf_repairer_free(IbfRepairer *self);

/* Notes that the link at a switch's port has failed. Either end of it will do, or both. */
void ibf_repairer_cut(IbfRepairer *self, uint32_t sw, unsigned port);

typedef struct {
    uint32_t column;
    uint16_t sw;
    uint8_t port;
    bool used; /* by a path between hosts */
} IbfNewEntry;

/* All hosts of a switch send to this column on another SL. */
typedef struct {
    uint32_t column;
    uint16_t sw;
    uint8_t sl;
} IbfNewSl;

typedef struct {
    uint64_t parted_pairs; /* of hosts that no cables join any more */
    uint64_t broken_pairs; /* of the others, those that the old tables lose */
    uint64_t stale_load;   /* on the busiest link, with the old tables */
    bool split;            /* a host is gone, or switches have parted */

    /* What follows is void unless every pair got a path that adds no credit loop. */
    bool repaired;
    uint64_t load;
    const IbfNewEntry *entries; /* valid until the next run */
    uint32_t entry_count;
    const IbfNewSl *sls; /* likewise */
    uint32_t sl_count;
    uint64_t moved_paths; /* whose SL these change */
    /* Whether the last two are known; if not, it takes a look at all paths to find them. */
    bool certain;
    bool credit_loop; /* with the old tables, and with the new */
    IbfChangeover changeover;
} IbfRepair;

/* Repairs for the links that were cut, and then forgets them. A path moves to another SL, of the
 * lanes in use, only if its own leaves no way of nearly the least length. */
IbfRepair ibf_repairer_run(IbfRepairer *self);
