/* The flows that run at once, with their paths. */
#pragma once

#include "analysis/flows/paths.h"
#include "analysis/workload/pattern.h"

typedef struct IbfAllToAll IbfAllToAll;

typedef struct {
    uint32_t first,
        end;         /* its place among the paths; it is whole on each of these directed links */
    uint32_t bundle; /* for the rest of its way, or IBF_NONE */
    uint32_t limit;  /* the directed link that holds it back */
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
    const IbfHostEnd *from;
    uint32_t first, end; /* its flows; none if they are an all-to-all's */
    uint32_t sends;      /* its flows that have a path */
    uint32_t lost;       /* the others */
    uint32_t limit;      /* this and the rate are those of the slowest */
    double rate;
    double throughput; /* flows with no path lower it in proportion */
} IbfTransfer;

typedef struct {
    const IbfAllToAll *all;
    uint32_t first_transfer; /* its members' transfers lie together */
} IbfStageAllToAll;

enum {
    IBF_MAX_STAGE_STEPS = 1 << 27,
    IBF_STAGE_BATCH = 64,
};

typedef struct {
    const IbfHostEnd *to;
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
    GArray *all_to_alls; /* of IbfStageAllToAll */

    IbfSends sends; /* scratch, for a pattern to fill */
    GArray *hops;   /* scratch */

    IbfWaitingFlow waiting[IBF_STAGE_BATCH]; /* for their paths, all in one static plane */
    uint32_t waiting_count;
    bool batches; /* the tables are static, and drop nothing */

    double *load;      /* by egress: the flows on it */
    uint32_t *touched; /* the directed links that have some, unless it is dense */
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
IbfTransfer *ibf_stage_begin(IbfStage *stage, const IbfHostEnd *from);

/* Adds a flow to the last transfer. */
void ibf_stage_send(IbfStage *stage, const IbfHostEnd *to);

/* Makes transfers of its `sends` among these ranks, and empties that. */
void ibf_stage_take_sends(IbfStage *stage, const IbfHostEnd *ranks);

/* Must come once, after the last flow and before the stage is read. */
void ibf_stage_finish(IbfStage *stage);

/* Counts so many flows of the last transfer as having no path; `to` is the end of one. */
void ibf_stage_lose(IbfStage *stage, uint32_t count, IbfPortId to);

/* Adds a flow of no transfer that takes all of each directed link, and returns its index. */
uint32_t ibf_stage_add_tree(IbfStage *stage, const uint32_t *egresses, uint32_t count);

/* Fills `load` and `touched` even if the stage is dense, and leaves it not counted. */
void ibf_stage_list_egresses(IbfStage *stage);
