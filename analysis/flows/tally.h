/* The figures over all transfers that do not depend on the order in which they are added. */
#pragma once

#include "analysis/flows/stage.h"
#include "analysis/flows/traffic.h"

typedef struct {
    const IbfNetwork *network;
    struct IbfShareBin *bins;
    double *most;           /* by egress: flows at once */
    uint16_t *most_counted; /* the same, of stages that were counted */
    uint64_t *loss;         /* by egress, in fixed point */
    uint64_t transfers;
} IbfTally;

void ibf_tally_init(IbfTally *tally, const IbfNetwork *network);
void ibf_tally_clear(IbfTally *tally);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfTally, ibf_tally_clear)

/* Adds a stage whose rates are known. */
void ibf_tally_add(IbfTally *tally, const IbfStage *stage);
void ibf_tally_merge(IbfTally *tally, const IbfTally *other);

/* For a tally that others were merged into. Sets the percentiles, the flows on the busiest links,
 * and up to so many bottlenecks. */
void ibf_tally_report(const IbfTally *tally, uint32_t bottlenecks, IbfTraffic *traffic);
