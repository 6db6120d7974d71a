/* A slow version of traffic: each flow is a row with its part of every port, and rates rise in
 * small exact steps. It shares no logic with the library. */
#pragma once

#include "tests/support/plain.h"

/* Adds to parts, by port, the part of a flow that each port sends, following every port of every
 * group. A switch divides a flow by link rate, or else evenly. Is false if any of it is lost. */
bool plain_spread(const IbfFabric *fabric, const IbfRouting *routing, IbfPortId from, IbfPortId to,
                  bool by_rate, double *parts);

typedef struct {
    IbfPortId from, to;
    double gbps; /* the result; 0 if it has no path */
} PlainFlow;

/* Sets the rates in an array of PlainFlow: max-min fair, or by equal parts. Every link must have a
 * known rate. Returns the most flows on one link. */
double plain_share(const IbfFabric *fabric, const IbfRouting *routing, GArray *flows, bool fair);

/* Gives each link one of three rates. */
void test_mix_rates(IbfFabric *fabric, uint32_t seed);

/* In the first plane, has VL15 drop all that host 0 sends, what host 1 sends to host 2, and what
 * comes to the last host from another switch. */
void test_drop_on_vl15(IbfRouting *routing);
