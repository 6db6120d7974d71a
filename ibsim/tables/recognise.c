/* The lines by which the kinds of table file are told apart. */
#include "ibsim/tables/parts.h"

enum {
    HEAD_LINES = 200, /* that are neither blank nor comments */
    HEAD_SIZE = 1 << 20,
};

static bool scan_lid(IbfScan *scan, uint32_t *lid)
{
    uint64_t value;
    if (!ibf_take_hex(scan, &value))
        return ibf_take_decimal(scan, lid);
    *lid = (uint32_t)MIN(value, UINT16_MAX);
    return true;
}

bool ibf_take_unicast_heading(IbfScan *scan, IbfRecordTable *table)
{
    if (!ibf_take_words(scan, "unicast lids"))
        return ibf_take_past(scan, "dump_ucast_routes: switch");
    table->names_ports = true;
    if (ibf_take_words(scan, "[") && scan_lid(scan, &table->first) && ibf_take_words(scan, "-"))
        scan_lid(scan, &table->top);
    ibf_take_past(scan, "guid");
    return true;
}

bool ibf_take_multicast_heading(IbfScan *scan)
{
    if (ibf_take_words(scan, "multicast mlids")) {
        ibf_take_past(scan, "guid");
        return true;
    }
    uint64_t guid;
    IbfScan rest = *scan;
    return ibf_take_words(&rest, "switch") && ibf_take_hex(&rest, &guid) &&
           ibf_line_is_done(&rest) && ibf_take_words(scan, "switch");
}

bool ibf_is_count_line(IbfScan scan, uint32_t *count, bool *valid_only)
{
    if (!ibf_take_decimal(&scan, count))
        return false;
    *valid_only = ibf_take_words(&scan, "valid");
    return ibf_take_words(&scan, "lids dumped") || ibf_take_words(&scan, "mlids dumped");
}

bool ibf_take_port_heading(IbfScan *scan, uint64_t *guid)
{
    IbfScan rest = *scan;
    return (ibf_take_words(&rest, "switch") || ibf_take_words(&rest, "channel adapter") ||
            ibf_take_words(&rest, "router")) &&
           ibf_take_hex(&rest, guid) && ibf_take_words(&rest, ",");
}

bool ibf_take_path_record(IbfScan *scan, uint32_t *sl)
{
    uint32_t code;
    if (!ibf_take_words(scan, ":"))
        return false;
    if (ibf_take_words(scan, "unreachable"))
        *sl = IBF_NONE;
    else if (!ibf_take_decimal(scan, sl) ||
             (ibf_take_words(scan, ":") &&
              !(ibf_take_decimal(scan, &code) && ibf_take_words(scan, ":") &&
                ibf_take_decimal(scan, &code))))
        return false;
    return ibf_line_is_done(scan);
}

/* A row that starts with a GUID. */
static IbfRecordKind kind_of_row(IbfScan scan)
{
    const char *start = scan.at;
    uint64_t hex;
    uint32_t decimal;
    if (!ibf_take_hex(&scan, &hex))
        return IBF_RECORD_UNKNOWN;
    const bool is_lid = scan.at - start == sizeof "0x0000" - 1;
    if (ibf_take_hex(&scan, &hex))
        return ibf_take_hex(&scan, &hex) && ibf_line_is_done(&scan) ? IBF_RECORD_GUID2LID
                                                                    : IBF_RECORD_UNKNOWN;
    if (is_lid || !ibf_take_decimal(&scan, &decimal) || !ibf_take_decimal(&scan, &decimal))
        return IBF_RECORD_UNKNOWN;
    return ibf_line_is_done(&scan) ? IBF_RECORD_PATH_SLS
           : ibf_sees_hex(&scan)   ? IBF_RECORD_LANE_MAPS
                                   : IBF_RECORD_UNKNOWN;
}

/* The first row under the heading of a port. */
static IbfRecordKind kind_under_port(IbfScan scan)
{
    uint64_t lid;
    uint32_t number, out;
    if (ibf_take_hex(&scan, &lid))
        return ibf_take_path_record(&scan, &number) ? IBF_RECORD_PATH_SLS : IBF_RECORD_UNKNOWN;
    return ibf_take_decimal(&scan, &number) && ibf_take_decimal(&scan, &out) &&
                   ibf_take_words(&scan, ":")
               ? IBF_RECORD_LANE_MAPS
               : IBF_RECORD_UNKNOWN;
}

IbfRecordKind ibf_record_recognise(const IbfSource *source)
{
    IbfLines lines = {source->data, source->data + MIN(source->size, HEAD_SIZE), 0};
    bool under_port = false, under_switch = false;
    unsigned seen = 0;
    for (IbfScan scan; seen < HEAD_LINES && ibf_lines_next(&lines, &scan);) {
        if (ibf_line_is_done(&scan))
            continue;
        seen++;
        uint64_t number;
        IbfScan rest = scan;
        if (ibf_take_unicast_heading(&rest, &(IbfRecordTable){0}) ||
            ibf_take_words(&rest, "multicast mlids") ||
            (under_switch && (ibf_take_words(&rest, "lid : out port") ||
                              (ibf_take_hex(&rest, &number) && number > IBF_MAX_LID &&
                               ibf_take_words(&rest, ":")))))
            return IBF_RECORD_FORWARDING;
        if (ibf_take_words(&rest, "groups definition") || ibf_take_words(&rest, "lft definition"))
            return IBF_RECORD_PORT_GROUPS;
        const IbfRecordKind kind = under_port ? kind_under_port(scan) : kind_of_row(scan);
        if (kind != IBF_RECORD_UNKNOWN)
            return kind;
        under_port = ibf_take_port_heading(&scan, &number);
        under_switch = ibf_take_multicast_heading(&scan);
    }
    /* NUL bytes pass for blanks above. */
    const bool empty = !seen && source->size <= HEAD_SIZE && !memchr(source->data, 0, source->size);
    return empty ? IBF_RECORD_EMPTY : IBF_RECORD_UNKNOWN;
}
