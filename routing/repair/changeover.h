/* Can the fabric deadlock while new tables replace old ones? For that time each switch may hold
 * either entry for a LID, so a packet can take turns that neither set of tables has. */
#pragma once

#include <ibfab/fail.h>

#include "routing/deadlock/dependencies.h"

/* Both tables are for this plane. Packets that a missing link drops count up to there.
 * O(switches x LIDs). */
IbfChangeover ibf_changeover_judge(const IbfPlane *plane, const IbfTables *before,
                                   const IbfTables *after, unsigned threads);

/* The walk behind it, over all mixtures of two columns. Set the members down to `data`. */
typedef struct {
    const IbfPlane *plane;
    const IbfTables *tables[2]; /* for their SLs, lanes and port groups */
    const bool *down;           /* by link; may be NULL */
    const bool *gone;           /* by host; may be NULL */
    const uint16_t *more_sls;   /* by switch: a bit for each that its hosts also use; or NULL */
    bool (*take)(void *data, IbfChannel from, IbfChannel to); /* false ends the walk */
    void *data;

    const uint8_t *ports[2]; /* by switch: the entries to follow, set before each walk */
    bool bounced;            /* the last walk ended as two switches handed a packet to and fro */
    unsigned sls;
    uint16_t *seen;
    struct IbfMixtureItem *queue;
    uint32_t queued, room, target;
} IbfMixture;

void ibf_mixture_start(IbfMixture *mixture);
void ibf_mixture_clear(IbfMixture *mixture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfMixture, ibf_mixture_clear)

/* Offers each dependency of packets from the hosts of these switches. Is false if it ended early.
 */
bool ibf_mixture_follow(IbfMixture *mixture, uint32_t target, uint32_t column,
                        const uint16_t *sources, uint32_t source_count);
