/* The rates of a stage's flows. */
#pragma once

#include "analysis/flows/all_to_all.h"
#include "analysis/flows/traffic.h"

/* Scratch, for one thread. */
typedef struct IbfSolver IbfSolver;

/* monitor may be NULL. */
IbfSolver *ibf_solver_new(const IbfNetwork *network, IbfTrafficModel model, IbfMonitor *monitor);
void ibf_solver_free(IbfSolver *solver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfSolver, ibf_solver_free)

/* Sets the rate and the limit of each flow, and of each transfer that sends something, unless the
 * monitor stops it. O(steps of all paths x log directed links). */
void ibf_solver_run(IbfSolver *solver, IbfStage *stage);
