/* The flows that run at once, as patterns add them. */
#pragma once

#include "analysis/flows/paths.h"

typedef struct IbfMesh IbfMesh;

typedef struct {
    uint32_t first, end; /* its place among the paths; it is whole on each of these channels */
    uint32_t bundle;     /* for the rest of its way, or IBF_NONE */
    uint32_t limit;      /* the channel that holds it back */
    double rate;
} IbfStageFlow;

/* The flows that adaptive routing spreads from one switch to another. */
typedef struct {
    uint32_t first, end; /* its place among the spreads */
    uint32_t kept;       /* its place among those that the stage keeps */
    uint32_t flows;
    bool arrives;
} IbfBundle;

typedef struct {
    const IbfEnd *from;
    uint32_t first, end; /* its flows; none if they are a mesh's */
    uint32_t sends;      /* its flows that have a path */
    uint32_t lost;       /* the others */
    uint32_t limit;      /* this and the rate are those of the slowest */
    double rate;
    double throughput; /* flows with no path lower it in proportion */
} IbfTransfer;

typedef struct {
    const IbfMesh *mesh;
    uint32_t first_transfer; /* its members' transfers lie together */
} IbfStageMesh;

enum {
    IBF_MAX_STAGE_STEPS = 1 << 27,
    IBF_STAGE_BATCH = 64,
};

typedef struct {
    const IbfEnd *to;
    uint32_t transfer;
} IbfWaitingFlow;

typedef struct {
    const IbfNetwork *network;
    IbfPaths paths, spreads;
    GArray *bundles;
    size_t spread_steps; /* of these bundles */
    /* Spreads are kept for later stages while they are few, as the same switches often meet again.
     */
    GArray *kept;
    GHashTable *kept_index; /* by the two switches */
    IbfStageFlow *flows;
    IbfTransfer *transfers;
    uint32_t flow_count, flow_room, transfer_count, transfer_room;
    GArray *meshes; /* of IbfStageMesh */

    IbfWaitingFlow waiting[IBF_STAGE_BATCH]; /* for their paths, all in one static plane */
    uint32_t waiting_count;

    double *load;      /* by channel: the flows on it */
    uint32_t *touched; /* the channels that have some, unless it is dense */
    uint32_t touched_count;
    bool dense; /* so many have some that they are not listed */
    /* On a uniform network a dense stage has these in place of the load, as they stay in cache. */
    uint16_t *counts;
    bool counted;

    IbfPortId lost_from, lost_to; /* the first flow with no path */
    bool overflowed;              /* its paths passed IBF_MAX_STAGE_STEPS, and flows are missing */
} IbfStage;

void ibf_stage_init(IbfStage *stage, const IbfNetwork *network);
void ibf_stage_clear(IbfStage *stage);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfStage, ibf_stage_clear)

/* Empties it, but for the spreads that it keeps. O(what it held). */
void ibf_stage_reset(IbfStage *stage);

/* Starts a transfer. The result is valid until the next is started. */
IbfTransfer *ibf_stage_begin(IbfStage *stage, const IbfEnd *from);

/* Adds a flow to the last transfer. */
void ibf_stage_send(IbfStage *stage, const IbfEnd *to);

/* A transfer of one flow. */
void ibf_stage_pair(IbfStage *stage, const IbfEnd *from, const IbfEnd *to);

/* Must come once, after the last flow and before the stage is read. */
void ibf_stage_finish(IbfStage *stage);

/* Counts so many flows of the last transfer as having no path; `to` is the end of one. */
void ibf_stage_lose(IbfStage *stage, uint32_t count, IbfPortId to);

/* Adds a flow of no transfer that takes all of each channel, and returns its index. */
uint32_t ibf_stage_add_tree(IbfStage *stage, const uint32_t *channels, uint32_t count);

/* Fills `load` and `touched` even if the stage is dense, and leaves it not counted. */
void ibf_stage_list_channels(IbfStage *stage);
