/* Traffic patterns. A new one is a file in patterns/, a line in traffic.h and a row in pattern.c.
 */
#pragma once

#include "analysis/flows/traffic.h"
#include "analysis/workload/stage.h"

/* The ranks of a job that run its pattern together: all of them, unless servers have several
 * planes. A team of a pattern has at least two. */
typedef struct {
    const IbfPattern *pattern;
    const IbfNetwork *network;
    const IbfTrafficOptions *options;
    const IbfJob *job;
    uint32_t index; /* among the teams of all jobs */
    IbfEnd *ranks;
    uint32_t size;
    uint32_t stage_count;
    void *plan; /* the pattern's own */

    uint32_t run_count;     /* the stages that are run, which may be a sample: */
    uint32_t *drawn;        /* those, or NULL if they come in order */
    IbfFlowResult *results; /* for a job that lists its flows */
} IbfTeam;

struct IbfPattern {
    const char *name;
    const char *summary;
    bool random;      /* each stage is another sample of its one step */
    bool picks_links; /* it chooses links itself, so that none is like another */
    bool reduces;     /* it is an all-reduce, whose message is the buffer of each rank */

    /* Raises stage_count from 1, and makes the plan. May be NULL. */
    bool (*prepare)(IbfTeam *team, GError **error);
    GDestroyNotify free_plan;

    /* Adds a stage's transfers, and returns the messages that each of its flows carries. Several
     * threads may call it at once. */
    double (*fill)(const IbfTeam *team, uint32_t index, IbfStage *stage);
};

/* The state of a random stream that belongs to a team and a number. */
uint64_t ibf_team_random(const IbfTeam *team, uint32_t number);

/* For a job that lists its flows. Its team has the two ends of each flow as its ranks. */
extern const IbfPattern ibf_pattern_listed;

/* The flows of one of its stages, and the index of the first. */
uint32_t ibf_listed_stage(const IbfTeam *team, uint32_t index, uint32_t *first);

static inline double ibf_listed_bytes(const IbfTeam *team, uint32_t flow)
{
    return team->job->flows[flow].bytes > 0 ? team->job->flows[flow].bytes : team->options->bytes;
}
