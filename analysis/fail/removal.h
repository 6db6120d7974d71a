/* One failure that the user names, and the findings on it. */
#pragma once

#include "analysis/fail/fail.h"

/* Start with all zero. It needs clearing even after a failure. */
typedef struct {
    const IbfFailStudy *study;
    uint32_t links_down, links_degraded;
    IbfImpact impact;
    IbfDamaged damaged;
    GArray *cut_off; /* of IbfPortId */
} IbfRemoval;

/* findings has those on the old tables, and gets the engine's word on the lanes of the new ones. */
bool ibf_removal_init(IbfRemoval *removal, const IbfFailStudy *study, const GArray *damage,
                      IbfFindings *findings, GError **error);
void ibf_removal_clear(IbfRemoval *removal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfRemoval, ibf_removal_clear)

/* Adds findings on the paths between hosts. A loss or loop in the tables has this severity. */
void ibf_removal_judge(const IbfRemoval *removal, IbfSeverity of_tables, IbfFindings *findings);

/* Those paths may all arrive while the ones to the subnet manager do not. With IBF_NONE for sm, the
 * manager is where the tables say. */
bool ibf_removal_judge_manager(const IbfRemoval *removal, IbfPortId sm, IbfSeverity of_tables,
                               IbfFindings *findings, GError **error);
