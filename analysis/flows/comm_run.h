/* A communicator on the network: what its pattern sends becomes the flows of a stage. */
#pragma once

#include "analysis/flows/stage.h"

typedef struct {
    const IbfCommunicator *comm;
    const IbfNetwork *network;
    IbfHostEnd *ranks;      /* for an all-to-all, sorted by plane and column */
    IbfFlowResult *results; /* for a job that lists its flows */

    GArray *parts;            /* of an all-to-all: its ranks, plane by plane */
    GArray *tree;             /* of SHARP: the directed links of its aggregation tree */
    const IbfHostEnd *member; /* a rank of that tree; NULL if there is no tree */
} IbfCommRun;

/* An IbfCommRun for each IbfCommunicator. Both arguments must outlive it. The caller unrefs it. */
GArray *ibf_comm_runs_new(const IbfNetwork *network, const GArray *comms);

/* Adds a stage's transfers, and returns the messages that each of its flows carries. Several
 * threads may call it at once. */
double ibf_comm_run_fill(const IbfCommRun *run, uint32_t index, IbfStage *stage);

/* The same two for SHARP, which the above call. */
void ibf_sharp_build_tree(IbfCommRun *run);
void ibf_sharp_fill(const IbfCommRun *run, IbfStage *stage);
