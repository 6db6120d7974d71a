/* The result of the flow model. */
#pragma once

#include <ibfab/traffic.h>

#include "ibsim/routing.h"

struct IbfTraffic {
    IbfJobResult all;
    IbfTrafficFigures figures;
    IbfJobResult *jobs;
    IbfBottleneck *bottlenecks;
    IbfFlowResult *flows;
    uint32_t job_count, bottleneck_count, flow_count;

    IbfPortId unrouted_from, unrouted_to; /* a flow with no path, if there is one */
    uint32_t assumed_rates;               /* links whose rate no file states */
    uint32_t unrated_links;               /* with an unknown rate, which are taken to run at: */
    double assumed_gbps;                  /* the commonest known rate; 0 if there is none */
};

/* Only several random stages give the mean a confidence interval. */
static inline bool ibf_traffic_has_interval(const IbfTraffic *traffic)
{
    return traffic->all.sampled && traffic->all.stages > 1;
}

static inline bool ibf_flow_is_held_back(const IbfFlowResult *flow)
{
    return flow->limit != IBF_NONE && flow->throughput < 1;
}
