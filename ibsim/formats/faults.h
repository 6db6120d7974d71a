/* Fault traces and fault statistics, in the JSON forms of the InfiniteHBD trace. Times are days. */
#pragma once

#include <ibfab/findings.h>

#include "ibsim/base/files/source.h"

enum {
    IBF_MAX_FAULTS = 500000
};

/* What one fault takes out. */
typedef enum {
    IBF_TAKES_SERVER,
    IBF_TAKES_HOST_LINK, /* one adapter port of a server, or its cable */
    IBF_TAKES_LEAF,
    IBF_TAKES_SPINE, /* a switch just above the leaves */
    IBF_TAKES_CORE,  /* a switch of the top tier */
    IBF_TAKES_SWITCH,
    IBF_TAKES_SWITCH_LINK,
    IBF_TAKES_CORE_LINK,
    IBF_TAKES_NOTHING,
    IBF_TAKES_UNKNOWN,
} IbfTakes;

/* Their names, with NULL for the last. */
extern const char *const ibf_takes_names[];

/* The part that a class names, or IBF_TAKES_UNKNOWN if it names none, or could mean several. */
IbfTakes ibf_fault_class_takes(const char *level, const char *name);

typedef struct {
    char *level, *name;
    IbfTakes takes;
    uint32_t count;     /* of statistics */
    double repair_days; /* the mean, for drawing timelines; the caller sets it */
} IbfFaultClass;

typedef struct {
    uint32_t part; /* in a trace, its place in `names`; on a fabric, among the parts of its kind */
    uint32_t class;
    double start, end; /* end is infinite if the fault is never repaired */
} IbfFault;

typedef struct {
    GArray *classes;  /* of IbfFaultClass */
    GArray *faults;   /* of IbfFault, by start; empty for statistics */
    GPtrArray *names; /* the node_ids of a trace, as they first appear */
    double last;      /* the time of its last event */
} IbfFaultLog;

/* Each needs ibf_fault_log_clear() afterwards, even if it fails. */
bool ibf_fault_trace_read(IbfFaultLog *log, const IbfSource *source, IbfFindings *findings,
                          GError **error);
bool ibf_fault_statistics_read(IbfFaultLog *log, const IbfSource *source, GError **error);

void ibf_fault_log_clear(IbfFaultLog *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfFaultLog, ibf_fault_log_clear)
