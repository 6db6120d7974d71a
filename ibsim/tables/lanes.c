/* Path SLs and SL-to-VL tables, each in ibdmchk's form and in OpenSM's. */
#include <inttypes.h>

#include "ibsim/tables/parts.h"

enum {
    UNLISTED = 0xFF,
    USUAL_LANES = 8, /* the most that switches have; they fold higher SLs onto these */
};

#define SAME_LANE UINT64_C(0xFEDCBA9876543210)

typedef struct {
    const IbfRecord *record;
    const IbfFabric *fabric;
    IbfRouting *routing;
    uint32_t **columns; /* by plane and LID; IBF_NONE for a LID that nothing has */
    IbfRemarks remarks;
    uint32_t line;

    /* The ports that the rows are about: one under a heading, else all of the row's node. */
    IbfPortId first, end;
    bool under_heading;
    IbfScan guid; /* the text that named that node */
    GError *failure;

    bool matched;        /* some row of the file is about the fabric */
    uint32_t bad_line;   /* its first line that has a number in hex, but is no row or heading */
    const char *several; /* a file whose SL-to-VL tables put SLs on different lanes, or NULL */
} Reader;

static void select_port(Reader *reader, uint64_t guid)
{
    const IbfPortId port = ibf_record_port(reader->record, guid);
    reader->under_heading = true;
    reader->matched |= port != IBF_NONE;
    reader->first = port;
    reader->end = port == IBF_NONE ? port : port + 1;
    if (port == IBF_NONE)
        ibf_remarks_unknown_guid(&reader->remarks, guid);
}

/* Takes the node GUID at the start of a row. Most rows repeat that of the row before. */
static bool select_node(Reader *reader, IbfScan *scan)
{
    const ptrdiff_t size = reader->guid.end - reader->guid.at;
    if (size && scan->end - scan->at > size && scan->at[size] == ' ' &&
        memcmp(scan->at, reader->guid.at, (size_t)size) == 0) {
        scan->at += size;
        return true;
    }
    const char *start = scan->at;
    uint64_t guid;
    if (!ibf_take_hex(scan, &guid))
        return false;
    reader->guid = (IbfScan){start, scan->at};
    const IbfNodeId id = ibf_number_index_get(reader->record->nodes, guid);
    if (id == IBF_NONE) {
        ibf_remarks_unknown_guid(&reader->remarks, guid);
        reader->first = reader->end = IBF_NONE;
        return true;
    }
    const IbfNode *node = &reader->fabric->nodes[id];
    reader->matched = true;
    reader->first = node->port0 + (node->kind != IBF_NODE_SWITCH);
    reader->end = node->port0 + 1 + (node->kind != IBF_NODE_SWITCH ? node->port_count : 0U);
    return true;
}

static bool prepare_sls(Reader *reader, uint32_t index)
{
    const IbfPlane *plane = &reader->routing->graph->planes[index];
    IbfTables *tables = &reader->routing->tables[index];
    if (reader->failure ||
        !ibf_tables_add_sls(tables, plane, plane->destination_count, &reader->failure))
        return false;
    memset(tables->paths.sls, UNLISTED, plane->destination_count * tables->stride);
    uint32_t *columns = reader->columns[index] = g_new(uint32_t, ibf_plane_lid_end(plane) + 1);
    memset(columns, 0xFF, (ibf_plane_lid_end(plane) + 1) * sizeof *columns);
    g_autofree uint16_t *lids = ibf_plane_column_lids(plane);
    for (uint32_t column = 0; column < plane->column_count; column++)
        columns[lids[column]] = column;
    columns[0] = ibf_plane_lid_end(plane); /* LID 0 is nobody's, so its place holds the size */
    return true;
}

static void set_sl(Reader *reader, IbfPortId port, uint64_t lid, uint8_t sl)
{
    const IbfPlace place = reader->routing->graph->places[port];
    if (place.plane == IBF_NONE ||
        (!reader->columns[place.plane] && !prepare_sls(reader, place.plane)))
        return;
    const uint32_t *columns = reader->columns[place.plane];
    if (!lid || lid >= columns[0] || columns[lid] == IBF_NONE)
        return;
    const IbfTables *tables = &reader->routing->tables[place.plane];
    uint8_t *cell = &tables->paths.sls[place.destination * tables->stride + columns[lid]];
    if (*cell != UNLISTED && *cell != sl)
        ibf_problems_add(&reader->remarks.problems, reader->line,
                         "the path from %s to LID %u has SL %u here, and SL %u in an earlier row",
                         ibf_port_node(reader->fabric, port)->name, (unsigned)lid, sl, *cell);
    *cell = sl;
}

static const char *read_sl(Reader *reader, IbfScan scan)
{
    uint64_t lid = 0;
    uint32_t decimal = 0, sl;
    if (reader->under_heading) {
        if (!ibf_take_hex(&scan, &lid) || !ibf_take_path_record(&scan, &sl))
            return "expected a LID in hex and an SL, as in '0x0009 : 1' or '0x0009 : 1 : 4 : 7'";
        if (sl == IBF_NONE)
            return NULL;
    } else if (!select_node(reader, &scan) || !ibf_take_decimal(&scan, &decimal) ||
               !ibf_take_decimal(&scan, &sl) || !ibf_line_is_done(&scan)) {
        return "expected a node GUID, a LID in decimal and an SL";
    }
    if (sl >= IBF_SL_COUNT)
        return "an SL is at most 15";
    for (IbfPortId port = reader->first; port < reader->end; port++)
        set_sl(reader, port, lid + decimal, (uint8_t)sl);
    return NULL;
}

static uint64_t *lane_map_of(IbfRouting *routing, IbfPortId port)
{
    const IbfPlane *plane = &routing->graph->planes[routing->graph->places[port].plane];
    IbfTables *tables = &routing->tables[routing->graph->places[port].plane];
    const uint32_t sw = ibf_graph_destination(routing->graph, port)->sw;
    if (!tables->lane_maps)
        tables->lane_maps = g_new0(uint64_t *, plane->switch_count);
    if (!tables->lane_maps[sw]) {
        const size_t side = plane->switches[sw].port_count + 1U;
        tables->lane_maps[sw] = g_new(uint64_t, side * side);
        for (size_t i = 0; i < side * side; i++)
            tables->lane_maps[sw][i] = SAME_LANE;
    }
    return tables->lane_maps[sw];
}

static bool scan_lanes(IbfScan *scan, bool decimal, uint64_t *lanes)
{
    for (unsigned sl = 0; sl < IBF_SL_COUNT; sl += decimal ? 1 : 2) {
        uint32_t lane;
        uint64_t two;
        if (decimal ? !ibf_take_decimal(scan, &lane) || lane > 0xF
                    : !ibf_take_hex(scan, &two) || two > 0xFF)
            return false;
        *lanes |= (decimal ? lane : two >> 4 | (two & 0xF) << 4) << 4 * sl;
    }
    return ibf_line_is_done(scan);
}

/* A bit for each SL that takes this lane. */
static unsigned sls_on(uint64_t lanes, unsigned lane)
{
    unsigned sls = 0;
    for (unsigned sl = 0; sl < IBF_SL_COUNT; sl++)
        sls |= (unsigned)((lanes >> 4 * sl & 0xF) == lane) << sl;
    return sls;
}

static bool has_several(uint64_t lanes)
{
    const unsigned carried = ~sls_on(lanes, IBF_MAX_LANES) & 0xFFFF;
    return carried && sls_on(lanes, lanes >> 4 * __builtin_ctz(carried) & 0xF) != carried;
}

/* A row that starts with a node's GUID is about the port `out`, or about all if that is 0. */
static void set_adapter_lanes(Reader *reader, unsigned out, uint64_t lanes)
{
    const unsigned unsent = sls_on(lanes, IBF_MAX_LANES);
    for (IbfPortId port = reader->first; unsent && port < reader->end; port++) {
        const IbfPlace place = reader->routing->graph->places[port];
        if (place.plane == IBF_NONE ||
            (!reader->under_heading && out && out != reader->fabric->ports[port].number))
            continue;
        IbfTables *tables = &reader->routing->tables[place.plane];
        if (!tables->unsent_sls)
            tables->unsent_sls =
                g_new0(uint16_t, reader->routing->graph->planes[place.plane].destination_count);
        tables->unsent_sls[place.destination] = (uint16_t)unsent;
    }
}

static const char *read_lane_map(Reader *reader, IbfScan scan)
{
    uint32_t in, out;
    uint64_t lanes = 0;
    const bool decimal = reader->under_heading;
    if ((!decimal && !select_node(reader, &scan)) || !ibf_take_decimal(&scan, &in) ||
        !ibf_take_decimal(&scan, &out) || (decimal && !ibf_take_words(&scan, ":")) ||
        !scan_lanes(&scan, decimal, &lanes))
        return decimal ? "expected two ports, a colon and 16 lanes from 0 to 15"
                       : "expected a node GUID, two ports and 8 bytes in hex";
    if (reader->first == reader->end)
        return NULL;
    if (!reader->several && has_several(lanes))
        reader->several = reader->remarks.problems.file;
    const IbfNode *node = ibf_port_node(reader->fabric, reader->first);
    if (node->kind != IBF_NODE_SWITCH) {
        set_adapter_lanes(reader, out, lanes);
        return NULL;
    }
    /* Some formats of fabric show a switch's ports only up to the last that has a cable. */
    if (in <= node->port_count && out <= node->port_count)
        lane_map_of(reader->routing, node->port0)[in * (node->port_count + 1U) + out] = lanes;
    return MAX(in, out) > IBF_MAX_NODE_PORTS ? "a port number is at most 254" : NULL;
}

/* If the line was a heading, the rows after it are not those of the port before. */
static void pass_over(Reader *reader, IbfScan scan)
{
    if (ibf_take_past(&scan, "0x")) {
        reader->bad_line = reader->bad_line ? reader->bad_line : reader->line;
        reader->first = reader->end = IBF_NONE;
        reader->guid = (IbfScan){0};
    } else {
        ibf_remarks_stray(&reader->remarks, reader->line);
    }
}

static bool read_file(Reader *reader, const IbfRecordFile *file, GError **error)
{
    reader->remarks = (IbfRemarks){.problems.file = file->source->name};
    reader->under_heading = reader->matched = false;
    reader->bad_line = 0;
    reader->guid = (IbfScan){0};
    const bool sls = file->kind == IBF_RECORD_PATH_SLS;
    IbfLines lines = ibf_lines_of(file->source);
    for (IbfScan scan; ibf_lines_next(&lines, &scan);) {
        reader->line = lines.line;
        uint64_t guid;
        const char *flaw = NULL;
        if (ibf_line_is_done(&scan))
            continue;
        if (ibf_sees_hex(&scan) || (reader->under_heading && g_ascii_isdigit(*scan.at)))
            flaw = sls ? read_sl(reader, scan) : read_lane_map(reader, scan);
        else if (ibf_take_port_heading(&scan, &guid))
            select_port(reader, guid);
        else
            pass_over(reader, scan);
        if (flaw)
            ibf_problems_add(&reader->remarks.problems, lines.line, "%s", flaw);
    }
    if (reader->bad_line)
        ibf_findings_add(
            reader->routing->findings, IBF_SEVERITY_UNDETERMINED, "file-not-read",
            "%s:%u: this line is neither a heading nor a row, so some %s are not known",
            file->source->name, reader->bad_line, sls ? "path SLs" : "SL-to-VL tables");
    /* Rows of a host that has gone do no harm, but a file of another fabric tells nothing. */
    reader->remarks.needs_all = !reader->matched;
    return ibf_remarks_finish(&reader->remarks, reader->routing->findings, error);
}

/* Puts unlisted paths on SL 0 and counts those between hosts of different switches, since no
 * other holds a link of a loop. Neighbours that agree share a row, which the analyses then handle
 * once. Returns a bit for each SL in use. */
static unsigned settle_sls(const IbfPlane *plane, IbfTables *tables, uint64_t *unlisted)
{
    const IbfPathSls *paths = &tables->paths;
    bool seen[UINT8_MAX + 1] = {false};
    const size_t size = (size_t)plane->destination_count * plane->column_count / 8 + 1;
    uint8_t *marks = tables->gaps.unlisted = g_malloc0(size);
    if (!paths->sls)
        memset(marks, 0xFF, size);
    for (uint32_t source = 0; source < plane->destination_count; source++) {
        const bool host = source < plane->host_count && plane->switch_count;
        const IbfSwitch *own = host ? &plane->switches[plane->destinations[source].sw] : NULL;
        if (!paths->sls) {
            *unlisted += own ? plane->host_column_count - own->column_count : 0;
            continue;
        }
        uint8_t *row = paths->sls + source * tables->stride;
        for (uint32_t column = 0; column < plane->column_count; column++) {
            if (row[column] == UNLISTED) {
                const size_t bit = (size_t)source * plane->column_count + column;
                marks[bit / 8] |= (uint8_t)(1U << bit % 8);
                row[column] = 0;
                *unlisted += own && column < plane->host_column_count &&
                             column - own->first_column >= own->column_count;
            }
            seen[row[column]] = true;
        }
        const bool shared = source && memcmp(row, row - tables->stride, plane->column_count) == 0;
        paths->row_of[source] = shared ? paths->row_of[source - 1] : source;
    }
    unsigned sls = !paths->sls;
    for (unsigned sl = 0; sl < IBF_SL_COUNT; sl++)
        sls |= (unsigned)seen[sl] << sl;
    return sls;
}

/* A bit for each lane that these SLs take between switches. Drops maps that change nothing. */
static unsigned settle_lanes(const IbfPlane *plane, IbfTables *tables, unsigned sls)
{
    if (!tables->lane_maps)
        return sls;
    uint64_t mask = 0;
    for (unsigned sl = 0; sl < IBF_SL_COUNT; sl++)
        mask |= (sls >> sl & 1) * (UINT64_C(0xF) << 4 * sl);
    unsigned lanes = 0;
    bool needed = false;
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        const uint64_t *map = tables->lane_maps[sw];
        const unsigned side = plane->switches[sw].port_count + 1U;
        lanes |= map ? 0 : sls;
        for (unsigned i = 0; map && i < side * side; i++) {
            const bool same = !((map[i] ^ SAME_LANE) & mask);
            needed |= !same;
            if (plane->neighbour[sw][i % side] == IBF_NO_SWITCH)
                continue;
            lanes |= same ? sls : 0;
            for (unsigned rest = same ? 0 : sls; rest; rest &= rest - 1)
                lanes |= 1U << (map[i] >> 4 * __builtin_ctz(rest) & 0xF);
        }
    }
    if (!needed)
        ibf_tables_drop_lane_maps(tables, plane);
    return lanes;
}

static bool maps_every_switch(const IbfPlane *plane, const IbfTables *tables)
{
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        if (!tables->lane_maps || !tables->lane_maps[sw])
            return false;
    return true;
}

/* Lane 15 carries no data, so OpenSM puts SL 15 on lane 7 unless it is told otherwise. */
static void map_last_sl(IbfRouting *routing, const IbfFabric *fabric, uint32_t index)
{
    const IbfPlane *plane = &routing->graph->planes[index];
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        if (routing->tables[index].lane_maps && routing->tables[index].lane_maps[sw])
            continue;
        uint64_t *map = lane_map_of(routing, ibf_switch_port(fabric, plane, sw, 0));
        const size_t side = plane->switches[sw].port_count + 1U;
        for (size_t i = 0; i < side * side; i++)
            map[i] = SAME_LANE & ~(UINT64_C(8) << 60);
    }
}

static void settle_without_sls(const Reader *reader, bool all_mapped)
{
    IbfRouting *routing = reader->routing;
    const char *engine = ibf_signs_of_lanes(&reader->record->signs);
    if (!reader->several && (all_mapped || !engine)) {
        routing->lane_knowledge = all_mapped ? IBF_LANES_KNOWN : IBF_LANES_ONE_ASSUMED;
        return;
    }
    routing->lane_knowledge = IBF_LANES_NO_SLS;
    ibf_findings_add(routing->findings, IBF_SEVERITY_NOTE, "no-path-levels",
                     "%s%s, but there are no path SLs, so every path is followed on SL 0",
                     engine ? engine : reader->several, engine ? "" : " has several lanes");
}

static void settle(const Reader *reader, bool has_sls)
{
    IbfRouting *routing = reader->routing;
    uint64_t unlisted = 0;
    bool all_mapped = true, needs_maps = false;
    for (uint32_t p = 0; p < routing->graph->plane_count; p++) {
        const IbfPlane *plane = &routing->graph->planes[p];
        IbfTables *tables = &routing->tables[p];
        const unsigned sls = has_sls ? settle_sls(plane, tables, &unlisted) : 1;
        if (sls == 1)
            ibf_tables_drop_sls(tables);
        const bool mapped = maps_every_switch(plane, tables);
        if (sls >> IBF_MAX_LANES)
            map_last_sl(routing, reader->fabric, p);
        const unsigned lanes = settle_lanes(plane, tables, sls) & ((1U << IBF_MAX_LANES) - 1);
        routing->lanes = MAX(routing->lanes, (unsigned)__builtin_popcount(lanes));
        all_mapped &= mapped;
        needs_maps |= !mapped && (tables->lane_maps || sls >> USUAL_LANES ||
                                  reader->record->signs.turns_lanes);
    }
    if (!has_sls) {
        settle_without_sls(reader, all_mapped);
        return;
    }
    routing->lane_knowledge = needs_maps ? IBF_LANES_NO_MAPS
                              : unlisted ? IBF_LANES_SOME_SLS
                                         : IBF_LANES_KNOWN;
    if (unlisted)
        json_object_set_new(ibf_findings_add(routing->findings, IBF_SEVERITY_WARNING,
                                             "missing-path-levels",
                                             "%" PRIu64 " paths between hosts have no recorded SL, "
                                             "and are followed on SL 0",
                                             unlisted),
                            "paths", json_integer((json_int_t)unlisted));
    if (!all_mapped && routing->lanes > 1)
        ibf_findings_add(routing->findings, IBF_SEVERITY_NOTE, "no-lane-maps",
                         "where there is no SL-to-VL table, SL n is taken to use lane n");
}

bool ibf_record_fill_lanes(const IbfRecord *record, const IbfFabric *fabric, IbfRouting *routing,
                           GError **error)
{
    g_autofree uint32_t **columns = g_new0(uint32_t *, routing->graph->plane_count + 1);
    Reader reader = {.record = record, .fabric = fabric, .routing = routing, .columns = columns};
    bool read = true, has_sls = false;
    for (guint f = 0; read && f < record->files->len; f++) {
        const IbfRecordFile *file = &g_array_index(record->files, IbfRecordFile, f);
        has_sls |= file->kind == IBF_RECORD_PATH_SLS;
        if (file->kind == IBF_RECORD_PATH_SLS || file->kind == IBF_RECORD_LANE_MAPS)
            read = read_file(&reader, file, error);
    }
    for (uint32_t p = 0; p < routing->graph->plane_count; p++)
        g_free(columns[p]);
    if (reader.failure) {
        g_propagate_error(read ? error : NULL, reader.failure);
        return false;
    }
    if (read)
        settle(&reader, has_sls);
    return read;
}
