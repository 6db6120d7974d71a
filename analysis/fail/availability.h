/* How many servers a job has over time: from a trace of faults, or drawn from their statistics. */
#pragma once

#include "analysis/fail/classes.h"
#include "analysis/fail/timeline.h"

enum {
    IBF_PERIODS = 12,
    IBF_SPARE_GOALS = 4,
};

typedef struct {
    const char *directory, *path;
    bool drawn;           /* the file has statistics, and not a trace */
    uint32_t servers;     /* that the file covers */
    double days;          /* likewise; NAN: up to a trace's last event */
    double duration;      /* of a timeline that is drawn; NAN: as `days` */
    uint32_t trials;      /* timelines that are drawn */
    uint32_t job_size;    /* 0 is 90% of the servers */
    GStrv parts, repairs; /* "[CLASS=]PART" and "[CLASS=]DAYS" */
} IbfAvailabilityOptions;

typedef enum {
    IBF_TOTAL_FAULTS,
    IBF_TOTAL_SERVERS_HIT,
    IBF_TOTAL_MAX_DOWN,
    IBF_TOTAL_DAYS_LOST, /* those before it are counts */
    IBF_TOTAL_AVAILABILITY,
    IBF_TOTAL_COUNT,
} IbfTotal;

/* Their keys. */
extern const char *const ibf_total_names[IBF_TOTAL_COUNT];

typedef struct {
    double of[IBF_TOTAL_COUNT];
} IbfTotals;

typedef struct {
    double start;
    double servers_up, throughput, availability; /* means over time */
    uint32_t min_servers_up;
    double min_throughput;
} IbfPeriod;

typedef struct {
    const IbfFaultClass *class;
    uint32_t faults;
    double days_lost, share;
} IbfClassLoss;

/* Start with all zero. It needs clearing even after a failure. */
typedef struct {
    IbfBaseline baseline; /* its engine is NULL if no fault changes the tables */
    bool drawn;
    IbfFaultLog log;
    uint32_t servers, job_size;
    GArray *totals;          /* of IbfTotals, by timeline */
    IbfTotals p10, p50, p90; /* over those */

    /* The rest is of the first timeline. */
    IbfTimeline timeline;
    IbfPeriod whole, periods[IBF_PERIODS];
    struct {
        double availability;
        uint32_t count; /* IBF_NONE: the fabric has too few servers */
    } spares[IBF_SPARE_GOALS];
    GArray *classes; /* of IbfClassLoss, the costliest first */
} IbfAvailability;

/* fail must have a pattern. */
bool ibf_availability_init(IbfAvailability *self, const IbfFabric *fabric,
                           const IbfRouting *routing, const IbfFailOptions *fail,
                           const IbfAvailabilityOptions *options, IbfFindings *findings,
                           GError **error);
void ibf_availability_clear(IbfAvailability *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfAvailability, ibf_availability_clear)
