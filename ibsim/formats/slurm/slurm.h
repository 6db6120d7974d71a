/* Slurm's topology.conf, which has each server under one switch. */
#pragma once

#include "ibsim/formats/format.h"
#include "ibsim/graph.h"

/* `plane` names a switch or an adapter of the plane that servers on several go in; NULL for the one
 * that looks most like a compute plane. */
bool ibf_slurm_write(const IbfFabric *fabric, const char *plane, FILE *stream, IbfFindings *losses,
                     GError **error);

/* By system: a host of the leaf that it goes under, or IBF_NONE. That is its own, unless it lacks
 * the cable to the leaf of its like. The caller frees it. O(ports + planes log planes). */
IbfPortId *ibf_slurm_homes_new(const IbfFabric *fabric, const IbfGraph *graph, const char *plane,
                               IbfFindings *findings, GError **error);
/* Its system's name, unless that has other switches. */
const char *ibf_slurm_switch_name(const IbfFabric *fabric, const IbfSwitch *sw);
