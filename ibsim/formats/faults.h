/* Fault traces and fault statistics, in the JSON forms of the InfiniteHBD trace. Times are days. */
#pragma once

#include <ibfab/findings.h>

#include "ibsim/base/source.h"

enum {
    IBF_MAX_FAULTS = 500000
};

typedef struct {
    char *level, *name;
    bool one_link;      /* a cable or NIC fault takes one host link; any other takes the server */
    uint32_t count;     /* of statistics */
    double repair_days; /* the mean, for drawing timelines; the caller sets it */
} IbfFaultClass;

typedef struct {
    uint32_t server, class;
    double start, end; /* end is infinite if the fault is never repaired */
} IbfFault;

typedef struct {
    GArray *classes;  /* of IbfFaultClass */
    GArray *faults;   /* of IbfFault, by start; empty for statistics */
    uint32_t servers; /* that a trace names, numbered as they first appear */
    double last;      /* the time of its last event */
} IbfFaultLog;

/* Each needs ibf_fault_log_clear() afterwards, even if it fails. */
bool ibf_fault_trace_read(IbfFaultLog *log, const IbfSource *source, IbfFindings *findings,
                          GError **error);
bool ibf_fault_statistics_read(IbfFaultLog *log, const IbfSource *source, GError **error);

void ibf_fault_log_clear(IbfFaultLog *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfFaultLog, ibf_fault_log_clear)
