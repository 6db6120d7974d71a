/* The stages of the search. A rough forest has one tree for all the hosts of a switch, which
 * settles the broad flow quickly; a finished one has as many as its size affords. Effort is counted
 * in sweeps and in the size of the fabric, never in time. */
#pragma once

#include "routing/engines/balanced/forest.h"

typedef enum {
    IBF_SIZE_TINY,
    IBF_SIZE_SMALL,
    IBF_SIZE_MEDIUM,
    IBF_SIZE_LARGE,
} IbfSizeClass;

IbfSizeClass ibf_size_of(const IbfSite *site);

/* The best of a few starts on one lane. tree_ladder may be NULL. Sets `ladder` to the best ladder,
 * which the caller frees. */
IbfForest *ibf_rough_forest_new(const IbfSite *site, const uint16_t *tree_ladder,
                                uint16_t **ladder);

/* A rough forest on more lanes; the task must allow more. `ladder` is the last lane's, before and
 * after. */
IbfForest *ibf_rough_forest_widen(const IbfForest *rough, uint16_t **ladder);

/* Its worst strain is at most the rough forest's. The work ends early at the bound. */
IbfForest *ibf_finished_forest_new(const IbfForest *rough, double bound);

/* Lowers the peaks towards the bound and leaves all else alone: first those within the share
 * `reach` of the worst, then ever more narrowly and steeply. A reach of 1 is for a few
 * peaks above an even load, and goes on while there is any gain. The worst strain never rises. */
void ibf_polish(IbfForest *forest, double bound, unsigned steepness, double reach);
