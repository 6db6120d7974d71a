/* Adding a few dependencies to a large set that has no loop, and taking them back. */
#pragma once

#include "routing/deadlock/dependencies.h"

/* What the guards of all threads share. A channel's index is lane * links + link. */
typedef struct {
    IbfDependencies dependencies;
    unsigned lanes;
    uint32_t *rank; /* by channel: below that of each channel it waits for; NULL if they loop */
} IbfChannelOrder;

/* Ranks the dependencies of all paths between hosts, on at least so many lanes. */
void ibf_channel_order_init(IbfChannelOrder *order, const IbfPlane *plane, const IbfTables *tables,
                            unsigned lanes, unsigned threads);
void ibf_channel_order_clear(IbfChannelOrder *order);

typedef struct {
    const IbfChannelOrder *order;
    const bool *down; /* by link: no loop passes through these */
    IbfDependencies all;
    GArray *added;
    uint32_t reach; /* the highest rank that an added dependency leads down from */
    uint64_t *seen;
    IbfChannel *queue;
} IbfGuard;

void ibf_guard_init(IbfGuard *guard, const IbfChannelOrder *order, const bool *down);
void ibf_guard_clear(IbfGuard *guard);

/* Adds a dependency unless it would close a loop; if there is one already, all are accepted. O(1)
 * for one that is known or agrees with the ranks, and O(channels) at worst. */
bool ibf_guard_take(IbfGuard *guard, IbfChannel from, IbfChannel to);

/* Keeps only the first so many of those that were added. */
void ibf_guard_undo(IbfGuard *guard, uint32_t kept);
