/* The stages of the search, which goes from coarse to fine. A coarse forest has one tree for all
 * the hosts of a switch, which settles the broad flow quickly. Refining splits it into as many
 * trees as the fabric's size affords. Effort is counted in passes and in the size of the fabric,
 * never in time. */
#pragma once

#include "routing/engines/balanced/forest.h"

typedef enum {
    IBF_SIZE_TINY,
    IBF_SIZE_SMALL,
    IBF_SIZE_MEDIUM,
    IBF_SIZE_LARGE,
} IbfSizeClass;

IbfSizeClass ibf_size_of(const IbfBalanceInput *input);

/* The best of a few starts on one lane. tree_order may be NULL. Sets `order` to its up/down order,
 * which the caller frees. */
IbfForest *ibf_coarse_forest_new(const IbfBalanceInput *input, const uint16_t *tree_order,
                                 uint16_t **order);

/* A coarse forest on more lanes; the task must allow more. `order` is the last lane's, before and
 * after. */
IbfForest *ibf_coarse_forest_widen(const IbfForest *coarse, uint16_t **order);

/* Its worst load is at most the coarse forest's. The work ends early at the bound. */
IbfForest *ibf_refined_forest_new(const IbfForest *coarse, double bound);

/* Lowers the peaks towards the bound and leaves all else alone: first those within the share
 * `rule.reach` of the worst, then ever more narrowly and steeply. A reach of 1 is for a few
 * peaks above an even load, and goes on while there is any gain. The worst load never rises. */
void ibf_lower_peaks(IbfForest *forest, double bound, IbfPeakRule rule);
