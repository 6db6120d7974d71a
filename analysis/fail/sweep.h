/* A failure sweep: its plan, the scenarios that are done, and what they show together. */
#pragma once

#include "analysis/fail/fail.h"

typedef enum {
    IBF_SWEEP_EACH,
    IBF_SWEEP_RANDOM,
    IBF_SWEEP_WORST,
} IbfSweepMode;

/* "each", "random", "worst" and NULL. */
extern const char *const ibf_sweep_modes[];

typedef enum {
    IBF_CURVE_CUT_OFF,
    IBF_CURVE_PAIRS_LOST,
    IBF_CURVE_STALE_PAIRS_LOST,
    IBF_CURVE_LOAD,
    IBF_CURVE_ENTRIES,
    IBF_CURVE_THROUGHPUT,
    IBF_CURVE_FIGURES,
} IbfCurveFigure;

/* For throughput the bad end is the low one, so p90 is what 90% of the trials reach. */
typedef struct {
    double p50, p90, p99, worst;
} IbfTail;

/* The random trials at one rate. */
typedef struct {
    uint32_t failed;
    double cut_off_chance;
    IbfTail figures[IBF_CURVE_FIGURES];
} IbfCurvePoint;

struct IbfFailSweep {
    IbfBaseline baseline;
    IbfSweepMode mode;
    IbfPartKind kind;
    uint32_t part_count, trials, worst;
    uint32_t count;      /* of scenarios; 0 for a search */
    bool exhaustive;     /* the search tries all sets */
    bool origin_unknown; /* a store of 0.1.0 does not say whose tables they are */
    GPtrArray *done;     /* of IbfScenario, by index; NULL for one that is not */
    GStringChunk *texts;

    /* These are NULL in a sweep that was read from a store. */
    const IbfFailStudy *study;
    GArray *parts;
    GArray *sizes; /* of uint32_t: how many parts fail at each rate */

    /* These may be set before the run. */
    uint32_t shard, shards; /* run only one share, counted from 0, and draw no conclusions */
    bool (*keep)(void *data, uint32_t index, GError **error); /* is told of each one done */
    void *keep_data;

    /* The run sets these. */
    uint32_t offered;       /* sets, so far */
    GPtrArray *listed;      /* see ibf_fail_sweep_at() */
    GArray *curve;          /* of IbfCurvePoint */
    uint32_t single_points; /* so many of the first listed cut off hosts alone */
};

/* One that knows its parts, but has no plan. Without a study, it is for a reader to fill. */
IbfFailSweep *ibf_sweep_new_for(const IbfFailStudy *study, IbfPartKind kind);

/* The scenario, or NULL if it is not done. */
static inline const IbfScenario *ibf_sweep_get(const IbfFailSweep *sweep, uint32_t index)
{
    return index < sweep->done->len ? sweep->done->pdata[index] : NULL;
}

/* Copies a scenario that is not yet done. It takes over the array of parts, and the texts must last
 * as long as the sweep. */
void ibf_sweep_put(IbfFailSweep *sweep, uint32_t index, const IbfScenario *scenario);

uint32_t ibf_sweep_missing(const IbfFailSweep *sweep);

/* An IbfTrySets for a sweep. The sets are its next scenarios. */
bool ibf_sweep_try_sets(void *sweep, const uint32_t *sets, uint32_t size, uint32_t count,
                        IbfImpact *impacts, GError **error);

/* Lists the scenarios, of which none may be missing, and draws the conclusions. findings may be
 * NULL. */
void ibf_sweep_summarise(IbfFailSweep *sweep, IbfFindings *findings);

/* Adds the fabric, the tables and the options that the scenarios depend on. */
void ibf_sweep_hash(const IbfFailSweep *sweep, GChecksum *sum);

/* The least of the values that this share of them does not exceed. It sorts them. */
double ibf_percentile(double *values, size_t count, double share);
