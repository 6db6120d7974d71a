/* All-to-all traffic among hosts of one plane, with no record for each flow. The flows from one
 * leaf to one target share a path, and take one bit. A target is a host, or under adaptive routing
 * a leaf. */
#pragma once

#include "analysis/workload/stage.h"

/* The members are in rising order of column, and must outlive the mesh. O(members x switches). */
IbfMesh *ibf_mesh_new(const IbfNetwork *network, const IbfEnd *members, uint32_t count,
                      unsigned threads);
void ibf_mesh_free(IbfMesh *mesh);

/* Adds a transfer for each member, which also has no path to so many outsiders. */
void ibf_mesh_add(const IbfMesh *mesh, IbfStage *stage, uint32_t outsiders, IbfPortId outsider);

/* What is left of each channel while rates rise together. */
typedef struct {
    double capacity;
    double flows; /* that are still rising */
} IbfSpare;

static inline void ibf_spare_take(IbfSpare *spare, double flows, double rate)
{
    spare->flows -= flows;
    spare->capacity -= flows * rate;
}

/* A mesh while its rates are found. */
typedef struct IbfMeshRun IbfMeshRun;

IbfMeshRun *ibf_mesh_run_new(IbfStage *stage, const IbfStageMesh *mesh, IbfSpare *spare);
void ibf_mesh_run_free(IbfMeshRun *run);

/* Stops at this rate the flows that cross a channel and are still rising. Rates must not fall from
 * call to call, so a transfer takes the first that any of its flows gets. */
void ibf_mesh_run_stop(IbfMeshRun *run, uint32_t channel, double rate);

/* Has every transfer got its rate? */
bool ibf_mesh_run_settled(const IbfMeshRun *run);
