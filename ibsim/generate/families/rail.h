/* A rail-optimised cluster. Servers stand in units; a unit has a leaf for each rail, which takes
 * the same adapter of all its servers. Each plane is a fat tree of its own over such leaves. */
#pragma once

#include "ibsim/generate/family.h"

typedef struct {
    uint32_t servers, rails, planes, radix;
    double blocking;
} IbfRailCluster;

bool ibf_rail_cluster_measure(IbfRailCluster cluster, IbfSize *size, GError **error);
void ibf_rail_cluster_build(IbfRailCluster cluster, IbfBuilder *builder);
