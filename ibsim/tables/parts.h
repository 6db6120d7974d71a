/* What the readers of recorded tables share. */
#pragma once

#include "ibsim/base/error.h"
#include "ibsim/tables/record.h"
#include "ibsim/tables/scan.h"

typedef enum {
    IBF_RECORD_UNKNOWN,
    IBF_RECORD_EMPTY,
    IBF_RECORD_FORWARDING, /* unicast tables, multicast tables or both */
    IBF_RECORD_PATH_LEVELS,
    IBF_RECORD_LANE_MAPS,
    IBF_RECORD_GUID2LID,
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

    uint32_t first, top; /* the LIDs that it should cover */
    bool names_ports;    /* its entries may say whose LID they are */
    bool closed;         /* by a line that counts the entries */
    uint32_t entries;
    uint32_t counted; /* by that line, if it counts the valid entries; else 0 */

    uint32_t repeats; /* entries that contradict an earlier one */
    uint32_t repeat_line;
    uint16_t repeated_lid;
} IbfRecordTable;

struct IbfRecord {
    GArray *files;  /* of IbfRecordFile */
    GArray *tables; /* of IbfRecordTable: the fabric's switches alone, in the order of the files */
    uint64_t *guids;
    GHashTable *nodes, *ports; /* by GUID */
    IbfFindings *findings;
    unsigned threads;
};

/* IBF_NONE for a GUID that the fabric lacks. A switch is found as its port 0. */
IbfNodeId ibf_record_node(const IbfRecord *record, uint64_t guid);
IbfPortId ibf_record_port(const IbfRecord *record, uint64_t guid);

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
    uint32_t strangers; /* mentions of a GUID that the fabric lacks */
    uint64_t stranger;
} IbfRemarks;

void ibf_remarks_stray(IbfRemarks *remarks, uint32_t line);
void ibf_remarks_stranger(IbfRemarks *remarks, uint64_t guid);

/* Fails if there are problems, and else turns the rest into findings. It clears the remarks. */
bool ibf_remarks_finish(IbfRemarks *remarks, IbfFindings *findings, GError **error);

/* The lines that open a table. If one is true, the scan stands before the switch's GUID. */
bool ibf_take_unicast_heading(IbfScan *scan, IbfRecordTable *table);
bool ibf_take_multicast_heading(IbfScan *scan);

/* A line that ends a table: "9 valid lids dumped". */
bool ibf_is_count_line(IbfScan scan, uint32_t *count, bool *valid_only);

/* Takes OpenSM's `Switch 0x..., base LID 7, "name"`, which opens the rows of one port. */
bool ibf_take_port_heading(IbfScan *scan, uint64_t *guid);

IbfRecordKind ibf_record_recognise(const IbfSource *source);

/* Fills record->tables. */
bool ibf_record_read_unicast(IbfRecord *record, const IbfFabric *fabric, GError **error);

/* These fill their part of a routing. */
bool ibf_record_fill_entries(const IbfRecord *record, const IbfFabric *fabric, IbfRouting *routing,
                             GError **error);
bool ibf_record_fill_multicast(const IbfRecord *record, const IbfFabric *fabric,
                               IbfRouting *routing, GError **error);
bool ibf_record_fill_lanes(const IbfRecord *record, const IbfFabric *fabric, IbfRouting *routing,
                           GError **error);
