/* The figures of a .stat file that depend on the cabling alone. */
#pragma once

#include <ibfab/stat.h>

#include "routing/paths/distances.h"

/* Fills hop_levels, min_hops and worst. O(switches x switches). */
void ibf_stat_add_shortest(IbfStat *stat, const IbfFabric *fabric, const IbfMinHops *hops);
