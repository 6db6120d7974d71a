/* What the steps of a repair share. */
#pragma once

#include "routing/repair/guard.h"
#include "routing/repair/repair.h"

struct IbfRepairBase {
    const IbfPlane *plane;
    const IbfTables *tables;
    uint8_t *ports;    /* the entries again, a row for each column */
    uint32_t *owner;   /* by column: its destination */
    uint8_t *far_port; /* by link: the number of the port that it enters */
    uint32_t *load;    /* by link; a plane has fewer than 2^32 paths */
    uint32_t max_load;
    uint32_t *loop_next; /* by link: the next on one credit loop, or IBF_NONE; NULL without loops */
    IbfChannelOrder order;
};

/* The switches that have lost their way to one LID. */
typedef struct {
    uint32_t column;
    uint32_t first, count;             /* among the detached, each after the one that it sent to */
    uint32_t first_entry, entry_count; /* among the new entries */
    uint32_t first_sl, sl_count;       /* among the new SLs */
    bool carries;                      /* some of them have hosts that send to it */
} IbfSubtree;

/* What is known of a switch while one column is repaired. */
typedef struct {
    uint32_t round; /* the rest is void unless this is the repairer's */
    uint32_t look;  /* likewise for peak */
    uint32_t peak;  /* the load of the busiest link on its best way */
    uint16_t hops;  /* links to go; for an open switch, no fewer than this */
    uint16_t old_hops;
    bool open; /* it has no entry yet */
    bool busy; /* it is in the queue, or on the path that is being tried */
} IbfSwitchState;

struct IbfRepairer {
    const IbfRepairBase *base;
    IbfArena *arena; /* has the arrays of fixed size */
    GArray *cut_links, *cut_ends;
    bool *down;       /* by link */
    bool *gone;       /* by destination */
    uint8_t *senders; /* by switch: the hosts that it still has */
    uint16_t *part;   /* by switch: the same for those that cables still join */
    uint32_t *load;
    uint32_t ceiling; /* no link has carried more */
    bool loop_touched;

    GArray *heads, *subtrees, *detached, *entries, *sls;
    uint64_t moved_paths;
    IbfGuard guard;
    IbfMixture mixture;

    uint8_t *ports;     /* by switch: the column that is being repaired */
    uint16_t *more_sls; /* by switch, for the mixture */
    IbfSwitchState *state;
    uint32_t round, look;
    uint32_t *tried; /* by link: the look in which it led nowhere */
    uint32_t *flow, *counted;
    uint16_t *queue;
};

static inline const uint8_t *ibf_old_ports(const IbfRepairBase *base, uint32_t column)
{
    return base->ports + (size_t)column * base->plane->switch_count;
}

/* Gives new entries to the switches of a subtree, and adds their load. Is false if some host's path
 * cannot be kept free of loops. */
bool ibf_repairer_reroute(IbfRepairer *repairer, IbfSubtree *subtree);
