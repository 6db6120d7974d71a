/* Traffic patterns: which rank sends to which, stage by stage. They know nothing of paths or rates.
 * A new one is a file in patterns/, a line in <ibfab/traffic.h> and a row in pattern.c. */
#pragma once

#include <ibfab/traffic.h>

#include "ibsim/graph.h"

/* As in MPI, the ranks of a job that run its pattern together: all of them, unless servers have
 * several planes. There are at least two. */
typedef struct {
    const IbfPattern *pattern;
    const IbfTrafficOptions *options;
    const IbfJob *job;
    uint32_t index;   /* among those of all jobs */
    IbfPortId *hosts; /* by rank */
    uint32_t size;
    uint32_t stage_count;
    uint32_t *plan; /* the pattern's own */

    uint32_t run_count; /* the stages that are run, which may be a sample: */
    uint32_t *drawn;    /* those, or NULL if they come in order */
} IbfCommunicator;

/* An array of IbfCommunicator, job after job, with their plans made. options must list its jobs,
 * and outlive the result. The caller unrefs it. */
GArray *ibf_communicators_new(const IbfFabric *fabric, const IbfTrafficOptions *options,
                              GError **error);

/* The state of a random stream that belongs to a communicator and a number. */
uint64_t ibf_communicator_random(const IbfCommunicator *comm, uint32_t number);

typedef struct {
    uint32_t from, to;
} IbfRankPair;

/* The flows of one stage. Those of one sender lie together, and are its transfer. */
typedef struct {
    IbfRankPair *pairs;
    uint32_t count, room;
} IbfSends;

static inline void ibf_sends_add(IbfSends *sends, uint32_t from, uint32_t to)
{
    if (G_UNLIKELY(sends->count == sends->room)) {
        sends->room = 2 * sends->room + 64;
        sends->pairs = g_renew(IbfRankPair, sends->pairs, sends->room);
    }
    sends->pairs[sends->count++] = (IbfRankPair){from, to};
}

typedef enum {
    IBF_SENDS_IN_PAIRS,    /* which the pattern lists */
    IBF_SENDS_TO_ALL,      /* in one stage; the pairs would be too many to list */
    IBF_SENDS_TO_SWITCHES, /* in one stage; they sum the buffers and return the result */
} IbfSendKind;

struct IbfPattern {
    const char *name;
    const char *summary;
    IbfSendKind kind;
    bool random;  /* each stage is another sample of its one step */
    bool reduces; /* it is an all-reduce, whose message is the buffer of each rank */

    /* Raises stage_count from 1, and makes the plan. May be NULL. */
    bool (*prepare)(IbfCommunicator *comm, GError **error);

    /* Adds a stage's pairs, and returns the messages that each carries. Several threads may call it
     * at once. */
    double (*fill)(const IbfCommunicator *comm, uint32_t index, IbfSends *sends);
};

/* For a job that lists its flows. Ranks 2n and 2n + 1 are the ends of flow n. */
extern const IbfPattern ibf_pattern_listed;

/* The flows of one of its stages, and the index of the first. */
uint32_t ibf_listed_stage(const IbfCommunicator *comm, uint32_t index, uint32_t *first);

static inline double ibf_listed_bytes(const IbfCommunicator *comm, uint32_t flow)
{
    return comm->job->flows[flow].bytes > 0 ? comm->job->flows[flow].bytes : comm->options->bytes;
}
