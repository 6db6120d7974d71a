/* What field reports say of ports, tests and counters. Nothing here is judged yet. */
#pragma once

#include <ibfab/read.h>

#include "ibsim/base/files/source.h"
#include "ibsim/formats/discovery/db_csv.h"

enum {
    IBF_MAX_REPORT_SIZE = 16 << 20, /* of one host's JSON */
    IBF_MAX_REPORT_ENTRIES = 4096,
    IBF_MAX_FOLDER_DEPTH = 4,
};

typedef enum {
    IBF_MATCH_NONE,
    IBF_MATCH_GUID,
    IBF_MATCH_NAME,
    IBF_MATCH_ORDER,
} IbfMatchKind;

typedef struct {
    const char *name;            /* "host/device/P1", or what the scan's fabric calls it */
    const char *system, *device; /* NULL if a scan does not name its node */
    const char *physical;        /* "Polling", "LinkUp" and so on, or NULL */
    uint64_t guid;               /* the port's, which is the low half of its GID; or 0 */
    uint64_t node_guid;          /* 0 in a host's report */
    double gbps;                 /* as a host's report states it, or 0 */
    uint32_t report;             /* IBF_NONE in a scan */
    uint32_t peer;               /* among the observed ports; IBF_NONE if unknown */
    IbfPortId match;             /* see ibf_observed_match() */
    IbfMatchKind matched_by;
    IbfNodeKind kind;
    IbfRate rate;
    IbfRate capable; /* the best that it has enabled, if a scan tells */
    uint8_t number;
    uint8_t state;      /* an IBF_PORT_STATE_, or 0 if unknown */
    bool further_plane; /* of a chip that is folded into another */
    bool strange_rate; /* a host's report gives one, but without a width and speed that are known */
    bool ethernet;     /* stated, or told by its GID */
} IbfObservedPort;

typedef struct {
    const char *name;
    const char *status, *error; /* or NULL */
    double value, limit;        /* Gb/s or microseconds; negative if absent */
    uint32_t report;
    bool latency;
} IbfObservedTest;

/* One host's report. Its ports lie together, and so do its tests. */
typedef struct {
    const char *host, *file;
    const char *stated_host;  /* the name inside the file, or NULL */
    const char *time, *error; /* or NULL */
    uint32_t first_port, port_count;
    uint32_t first_test, test_count;
    bool failed; /* by its own account */
} IbfHostReport;

/* An error counter that is not zero. Those of a port lie together. */
typedef struct {
    const char *name;
    uint64_t value;
    uint32_t port;
    bool stuck; /* at the most that it can count */
} IbfObservedCounter;

typedef struct {
    const char *name;
    uint64_t guid;
    uint16_t lid;
} IbfObservedNode;

typedef struct {
    GArray *reports, *ports, *tests, *counters;
    GArray *socket_direct, *aggregation_nodes; /* of IbfObservedNode */
    uint32_t scan_count;                       /* db_csv files */
    IbfFindings *findings;                     /* what came up in reading */
    GPtrArray *string_chunks;
} IbfObserved;

IbfObserved *ibf_observed_new(void);
void ibf_observed_free(IbfObserved *observed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfObserved, ibf_observed_free)

/* A copy of text that lasts as long as `observed`; NULL for NULL. */
const char *ibf_observed_keep(IbfObserved *observed, const char *text);

/* One finding for an array of names, unless that is empty: "2 ports WHAT: first, ...". */
void ibf_note_names(IbfFindings *findings, IbfSeverity severity, const char *code, const char *noun,
                    const GPtrArray *names, const char *what);

/* Adds findings for the InfiniBand ports of hosts' reports whose state or rate could not be read.
 */
void ibf_observed_note_gaps(const IbfObserved *observed, IbfFindings *findings);

/* "down", "init", "armed", "active" or "unknown". */
const char *ibf_port_state_name(uint8_t state);

static inline IbfObservedPort *ibf_observed_port(const IbfObserved *observed, uint32_t index)
{
    return &g_array_index(observed->ports, IbfObservedPort, index);
}

static inline const IbfHostReport *ibf_observed_report(const IbfObserved *observed, uint32_t index)
{
    return &g_array_index(observed->reports, IbfHostReport, index);
}

/* Is it known to carry no data? */
static inline bool ibf_observed_is_out(const IbfObservedPort *port)
{
    return port->state && port->state != IBF_PORT_STATE_ACTIVE;
}
