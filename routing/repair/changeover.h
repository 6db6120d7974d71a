/* Can the fabric deadlock while new tables replace old ones? For that time each switch may hold
 * either entry for a LID, so a packet can take turns that neither set of tables has. */
#pragma once

#include "routing/deadlock/dependencies.h"

/* In rising order of risk. */
typedef enum {
    IBF_CHANGEOVER_SAFE,   /* in whatever order the entries are written */
    IBF_CHANGEOVER_STAGED, /* if the entries that no host's new path uses are written last */
    IBF_CHANGEOVER_UNSAFE,
} IbfChangeover;

/* "safe", "staged" or "unsafe". */
const char *ibf_changeover_name(IbfChangeover verdict);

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
    struct IbfBlendItem *queue;
    uint32_t queued, room, target;
} IbfBlend;

void ibf_blend_start(IbfBlend *blend);
void ibf_blend_clear(IbfBlend *blend);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfBlend, ibf_blend_clear)

/* Offers each dependency of packets from the hosts of these switches. Is false if it ended early.
 */
bool ibf_blend_follow(IbfBlend *blend, uint32_t target, uint32_t column, const uint16_t *sources,
                      uint32_t source_count);
