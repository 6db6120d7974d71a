/* All-to-all traffic among hosts of one plane, with no record for each flow. The flows from one
 * leaf to one target share a path, and take one bit. A target is a host, or under adaptive routing
 * a leaf. */
#pragma once

#include "analysis/flows/stage.h"

/* The members are in rising order of column, and must outlive the all-to-all. O(members x
 * switches). */
IbfAllToAll *ibf_all_to_all_new(const IbfNetwork *network, const IbfHostEnd *members,
                                uint32_t count, unsigned threads);
void ibf_all_to_all_free(IbfAllToAll *all);

/* Adds a transfer for each member, which also has no path to so many outsiders. */
void ibf_all_to_all_add(const IbfAllToAll *all, IbfStage *stage, uint32_t outsiders,
                        IbfPortId outsider);

/* What is left of each directed link while rates rise together. */
typedef struct {
    double capacity;
    double flows; /* that are still rising */
} IbfSpare;

static inline void ibf_spare_take(IbfSpare *spare, double flows, double rate)
{
    spare->flows -= flows;
    spare->capacity -= flows * rate;
}

/* An all-to-all while its rates are found. */
typedef struct IbfAllToAllRun IbfAllToAllRun;

IbfAllToAllRun *ibf_all_to_all_run_new(IbfStage *stage, const IbfStageAllToAll *all,
                                       IbfSpare *spare);
void ibf_all_to_all_run_free(IbfAllToAllRun *run);

/* Stops at this rate the flows that cross a directed link and are still rising. Rates must not fall
 * from call to call, so a transfer takes the first that any of its flows gets. */
void ibf_all_to_all_run_stop(IbfAllToAllRun *run, uint32_t egress, double rate);

/* Has every transfer got its rate? */
bool ibf_all_to_all_run_settled(const IbfAllToAllRun *run);
