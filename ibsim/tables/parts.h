/* What the readers of recorded tables share. */
#pragma once

#include "ibsim/base/error.h"
#include "ibsim/base/numbers.h"
#include "ibsim/base/text/scan.h"
#include "ibsim/tables/record.h"

typedef enum {
    IBF_RECORD_UNKNOWN,
    IBF_RECORD_EMPTY,
    IBF_RECORD_FORWARDING, /* unicast tables, multicast tables or both */
    IBF_RECORD_PATH_SLS,
    IBF_RECORD_LANE_MAPS,
    IBF_RECORD_GUID2LID,
    IBF_RECORD_PORT_GROUPS, /* ibdiagnet2.far */
} IbfRecordKind;

typedef struct {
    IbfSource *source;
    IbfRecordKind kind;
    bool has_multicast;
} IbfRecordFile;

/* One switch's unicast table, as one file has it. */
typedef struct {
    const IbfSource *source;
    IbfLines text; /* from after its heading, whose number is text.line */
    uint64_t guid;
    IbfNodeId node; /* IBF_NONE if the fabric has no such switch */
    uint8_t *ports; /* by LID, below `end` */
    uint32_t end;   /* one more than the highest LID listed */

    uint32_t first, top;     /* the LIDs that it should cover */
    bool names_ports;        /* its entries may say whose LID they are */
    bool closed;             /* by a line that counts the entries */
    bool by_ibroute;         /* or by dump_fts */
    bool interrupted;        /* by a line that was not understood */
    uint32_t private_number; /* of a switch that has several tables (PLFT_NUM) */
    uint32_t entries;
    uint32_t counted; /* by that line, if it counts the valid entries; else 0 */

    uint32_t repeats; /* entries that contradict an earlier one */
    uint32_t repeat_line;
    uint16_t repeated_lid;
} IbfRecordTable;

/* A set of port numbers. */
typedef struct {
    uint64_t word[4];
} IbfPortSet;

/* One switch's adaptive routing. */
typedef struct {
    IbfNodeId node;
    GArray *sets; /* of IbfPortSet. The first is empty */
    GArray
        *set_of; /* of uint16_t, by LID: its group's place among the sets, or 0 if it is static */
} IbfRecordGroups;

typedef enum {
    IBF_SIGN_LOG_LANES,    /* the log names an engine with lanes */
    IBF_SIGN_LOG_ADAPTIVE, /* or an adaptive one */
    IBF_SIGN_CONF_LANES,   /* the same two in the configuration */
    IBF_SIGN_CONF_ADAPTIVE,
    IBF_SIGN_ADAPTIVE,
    IBF_SIGN_PRIVATE_TABLES, /* a .plft file that has rows */
    IBF_SIGN_UNREAD,         /* a file that has the name of a dump, but could not be read as one */
    IBF_SIGN_COUNT,
} IbfSign;

/* What files that hold no tables tell of them. */
typedef struct {
    char *where[IBF_SIGN_COUNT]; /* each was seen, or NULL */
    bool has_log;                /* that names an engine */
    bool turns_lanes; /* the engine's lanes depend on a packet's ports, as torus-2QoS's do */
    uint64_t manager; /* its port's GUID, or 0 */
} IbfSigns;

void ibf_signs_clear(IbfSigns *signs);

/* Looks through a file that is of no known kind. Is false if it tells nothing. */
bool ibf_signs_read(IbfSigns *signs, const IbfSource *source);

/* Moves to signs those that it lacks, and clears the others. */
void ibf_signs_merge(IbfSigns *signs, IbfSigns *more);

/* Where a sign of several lanes, or of adaptive routing, was seen; NULL if there is none. */
const char *ibf_signs_of_lanes(const IbfSigns *signs);
const char *ibf_signs_of_adaptive(const IbfSigns *signs);

struct IbfRecord {
    GArray *files;  /* of IbfRecordFile */
    GArray *tables; /* of IbfRecordTable: the fabric's switches alone, in the order of the files */
    GArray *private_tables; /* likewise: those with a number above 0 */
    GArray *groups;         /* of IbfRecordGroups */
    bool numbers_tables;    /* some file says PLFT_NUM */
    IbfSigns signs;
    IbfPortId manager;         /* IBF_NONE if it is not known */
    GArray *guessed;           /* of IbfPortId: the ports whose LIDs are not known */
    bool misfit;               /* the tables are not for the LIDs that the fabric was given */
    GHashTable *nodes, *ports; /* by GUID */
    IbfFindings *findings;
    unsigned threads;
};

/* These are IBF_NONE for a GUID that the fabric lacks. A switch's port is its port 0. */
static inline IbfNodeId ibf_record_switch(const IbfRecord *record, const IbfFabric *fabric,
                                          uint64_t guid)
{
    const IbfNodeId node = ibf_number_index_get(record->nodes, guid);
    return node != IBF_NONE && fabric->nodes[node].kind == IBF_NODE_SWITCH ? node : IBF_NONE;
}

static inline IbfPortId ibf_record_port(const IbfRecord *record, uint64_t guid)
{
    return ibf_number_index_get(record->ports, guid);
}

static inline uint8_t ibf_record_entry(const IbfRecordTable *table, uint32_t lid)
{
    return lid < table->end ? table->ports[lid] : IBF_NO_ROUTE;
}

enum {
    IBF_LINES_SHOWN = 5
};

/* What goes wrong in one file, or in a part of one. Start with {.problems.file = name}. */
typedef struct {
    IbfProblems problems;
    uint32_t strays; /* lines that are not of the format, such as a prompt */
    uint32_t stray_lines[IBF_LINES_SHOWN];
    uint32_t unknown_guids; /* mentions of a GUID that the fabric lacks */
    uint64_t first_unknown;
    bool needs_all; /* rows that are about such a GUID leave the verdict undetermined */
} IbfRemarks;

void ibf_remarks_stray(IbfRemarks *remarks, uint32_t line);
void ibf_remarks_unknown_guid(IbfRemarks *remarks, uint64_t guid);

/* Fails if there are problems, and else turns the rest into findings. It clears the remarks. */
bool ibf_remarks_finish(IbfRemarks *remarks, IbfFindings *findings, GError **error);

/* The lines that open a table. If one is true, the scan stands before the switch's GUID. */
bool ibf_take_unicast_heading(IbfScan *scan, IbfRecordTable *table);
bool ibf_take_multicast_heading(IbfScan *scan);

/* A line that ends a table: "9 valid lids dumped". */
bool ibf_is_count_line(IbfScan scan, uint32_t *count, bool *valid_only);

/* Takes OpenSM's `Switch 0x..., base LID 7, "name"`, which opens the rows of one port. */
bool ibf_take_port_heading(IbfScan *scan, uint64_t *guid);

/* Takes all that follows the LID in a row under such a heading: ": SL", ": SL : MTU : RATE", or
 * ": UNREACHABLE", for which SL is IBF_NONE. */
bool ibf_take_path_record(IbfScan *scan, uint32_t *sl);

IbfRecordKind ibf_record_recognise(const IbfSource *source);

/* Fills record->tables. */
bool ibf_record_read_unicast(IbfRecord *record, const IbfFabric *fabric, GError **error);

/* Fills record->groups, and adds the static tables of switches that have no other. */
void ibf_record_read_groups(IbfRecord *record, const IbfFabric *fabric);
void ibf_record_groups_clear(void *groups);

/* These fill their part of a routing. */
bool ibf_record_fill_entries(const IbfRecord *record, const IbfFabric *fabric, IbfRouting *routing,
                             GError **error);
bool ibf_record_fill_multicast(const IbfRecord *record, const IbfFabric *fabric,
                               IbfRouting *routing, GError **error);
bool ibf_record_fill_lanes(const IbfRecord *record, const IbfFabric *fabric, IbfRouting *routing,
                           GError **error);
bool ibf_record_fill_groups(const IbfRecord *record, const IbfFabric *fabric, IbfRouting *routing,
                            GError **error);
