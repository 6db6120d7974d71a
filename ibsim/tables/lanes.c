/* Path service levels and SL-to-VL tables, each in ibdmchk's form and in OpenSM's. */
#include <inttypes.h>

#include "ibsim/tables/parts.h"

enum {
    UNLISTED = 0xFF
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
} Reader;

static void select_port(Reader *reader, uint64_t guid)
{
    const IbfPortId port = ibf_record_port(reader->record, guid);
    if (port == IBF_NONE)
        ibf_remarks_stranger(&reader->remarks, guid);
    reader->first = port;
    reader->end = port == IBF_NONE ? port : port + 1;
    reader->under_heading = true;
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
    const IbfNodeId id = ibf_record_node(reader->record, guid);
    if (id == IBF_NONE) {
        ibf_remarks_stranger(&reader->remarks, guid);
        reader->first = reader->end = IBF_NONE;
        return true;
    }
    const IbfNode *node = &reader->fabric->nodes[id];
    reader->first = node->port0 + (node->kind != IBF_NODE_SWITCH);
    reader->end = node->port0 + 1 + (node->kind != IBF_NODE_SWITCH ? node->port_count : 0U);
    return true;
}

static bool prepare_levels(Reader *reader, uint32_t index)
{
    const IbfPlane *plane = &reader->routing->graph->planes[index];
    IbfTables *tables = &reader->routing->tables[index];
    if (reader->failure ||
        !ibf_tables_add_levels(tables, plane, plane->destination_count, &reader->failure))
        return false;
    memset(tables->paths.levels, UNLISTED, plane->destination_count * tables->stride);
    uint32_t *columns = reader->columns[index] = g_new(uint32_t, ibf_plane_lid_end(plane) + 1);
    memset(columns, 0xFF, (ibf_plane_lid_end(plane) + 1) * sizeof *columns);
    g_autofree uint16_t *lids = ibf_plane_column_lids(plane);
    for (uint32_t column = 0; column < plane->column_count; column++)
        columns[lids[column]] = column;
    columns[0] = ibf_plane_lid_end(plane); /* LID 0 is nobody's, so its place holds the size */
    return true;
}

static void set_level(Reader *reader, IbfPortId port, uint64_t lid, uint8_t level)
{
    const IbfPlace place = reader->routing->graph->places[port];
    if (place.plane == IBF_NONE ||
        (!reader->columns[place.plane] && !prepare_levels(reader, place.plane)))
        return;
    const uint32_t *columns = reader->columns[place.plane];
    if (!lid || lid >= columns[0] || columns[lid] == IBF_NONE)
        return;
    const IbfTables *tables = &reader->routing->tables[place.plane];
    uint8_t *cell = &tables->paths.levels[place.destination * tables->stride + columns[lid]];
    if (*cell != UNLISTED && *cell != level)
        ibf_problems_add(&reader->remarks.problems, reader->line,
                         "the path from %s to LID %u has SL %u here, and SL %u in an earlier row",
                         ibf_port_node(reader->fabric, port)->name, (unsigned)lid, level, *cell);
    *cell = level;
}

static const char *read_level(Reader *reader, IbfScan scan)
{
    uint64_t lid = 0;
    uint32_t decimal = 0, level;
    if (!(reader->under_heading
              ? ibf_take_hex(&scan, &lid) && ibf_take_words(&scan, ":")
              : select_node(reader, &scan) && ibf_take_decimal(&scan, &decimal)) ||
        !ibf_take_decimal(&scan, &level) || !ibf_line_is_done(&scan))
        return reader->under_heading ? "expected a LID in hex, a colon and an SL"
                                     : "expected a node GUID, a LID in decimal and an SL";
    if (level >= IBF_SERVICE_LEVELS)
        return "an SL is at most 15";
    for (IbfPortId port = reader->first; port < reader->end; port++)
        set_level(reader, port, lid + decimal, (uint8_t)level);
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
    for (unsigned level = 0; level < IBF_SERVICE_LEVELS; level += decimal ? 1 : 2) {
        uint32_t lane;
        uint64_t two;
        if (decimal ? !ibf_take_decimal(scan, &lane) || lane > 0xF
                    : !ibf_take_hex(scan, &two) || two > 0xFF)
            return false;
        *lanes |= (decimal ? lane : two >> 4 | (two & 0xF) << 4) << 4 * level;
    }
    return ibf_line_is_done(scan);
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
    /* An adapter's table picks the lane on its own cable, which no credit loop can include. */
    const IbfNode *node = ibf_port_node(reader->fabric, reader->first);
    if (node->kind != IBF_NODE_SWITCH)
        return NULL;
    /* Some formats of fabric show a switch's ports only up to the last that has a cable. */
    if (in <= node->port_count && out <= node->port_count)
        lane_map_of(reader->routing, node->port0)[in * (node->port_count + 1U) + out] = lanes;
    return MAX(in, out) > IBF_MAX_NODE_PORTS ? "a port number is at most 254" : NULL;
}

static bool read_file(Reader *reader, const IbfRecordFile *file, GError **error)
{
    reader->remarks = (IbfRemarks){.problems.file = file->source->name};
    reader->under_heading = false;
    reader->guid = (IbfScan){0};
    const bool levels = file->kind == IBF_RECORD_PATH_LEVELS;
    IbfLines lines = ibf_lines_of(file->source);
    for (IbfScan scan; ibf_lines_next(&lines, &scan);) {
        reader->line = lines.line;
        uint64_t guid;
        const char *flaw = NULL;
        if (ibf_line_is_done(&scan))
            continue;
        if (ibf_sees_hex(&scan) || (reader->under_heading && g_ascii_isdigit(*scan.at)))
            flaw = levels ? read_level(reader, scan) : read_lane_map(reader, scan);
        else if (ibf_take_port_heading(&scan, &guid))
            select_port(reader, guid);
        else
            ibf_remarks_stray(&reader->remarks, lines.line);
        if (flaw)
            ibf_problems_add(&reader->remarks.problems, lines.line, "%s", flaw);
    }
    return ibf_remarks_finish(&reader->remarks, reader->routing->findings, error);
}

/* Puts unlisted paths on level 0 and counts those between hosts. Neighbours that agree share a row,
 * which the analyses then handle once. Returns a bit for each level in use. */
static unsigned settle_levels(const IbfPlane *plane, const IbfTables *tables, uint64_t *unlisted)
{
    const IbfPathLevels *paths = &tables->paths;
    bool seen[UINT8_MAX + 1] = {false};
    for (uint32_t source = 0; source < plane->destination_count; source++) {
        const IbfDestination *self = &plane->destinations[source];
        const bool host = source < plane->host_count;
        if (!paths->levels) {
            *unlisted += host ? plane->host_column_count - ibf_lid_count(self) : 0;
            continue;
        }
        uint8_t *row = paths->levels + source * tables->stride;
        for (uint32_t column = 0; column < plane->column_count; column++) {
            if (row[column] == UNLISTED) {
                row[column] = 0;
                *unlisted += host && column < plane->host_column_count &&
                             column - self->column >= ibf_lid_count(self);
            }
            seen[row[column]] = true;
        }
        const bool shared = source && memcmp(row, row - tables->stride, plane->column_count) == 0;
        paths->row_of[source] = shared ? paths->row_of[source - 1] : source;
    }
    unsigned levels = !paths->levels;
    for (unsigned level = 0; level < IBF_SERVICE_LEVELS; level++)
        levels |= (unsigned)seen[level] << level;
    return levels;
}

/* A bit for each lane that these levels take between switches. Drops maps that change nothing. */
static unsigned settle_lanes(const IbfPlane *plane, IbfTables *tables, unsigned levels)
{
    if (!tables->lane_maps)
        return levels;
    uint64_t mask = 0;
    for (unsigned level = 0; level < IBF_SERVICE_LEVELS; level++)
        mask |= (levels >> level & 1) * (UINT64_C(0xF) << 4 * level);
    unsigned lanes = 0;
    bool needed = false;
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        const uint64_t *map = tables->lane_maps[sw];
        const unsigned side = plane->switches[sw].port_count + 1U;
        lanes |= map ? 0 : levels;
        for (unsigned i = 0; map && i < side * side; i++) {
            const bool same = !((map[i] ^ SAME_LANE) & mask);
            needed |= !same;
            if (plane->neighbour[sw][i % side] == IBF_NO_SWITCH)
                continue;
            lanes |= same ? levels : 0;
            for (unsigned rest = same ? 0 : levels; rest; rest &= rest - 1)
                lanes |= 1U << (map[i] >> 4 * __builtin_ctz(rest) & 0xF);
        }
    }
    if (!needed)
        ibf_tables_drop_lane_maps(tables, plane);
    return lanes;
}

static void settle(IbfRouting *routing, bool has_levels, bool has_maps)
{
    uint64_t unlisted = 0;
    for (uint32_t p = 0; p < routing->graph->plane_count; p++) {
        const IbfPlane *plane = &routing->graph->planes[p];
        IbfTables *tables = &routing->tables[p];
        const unsigned levels = settle_levels(plane, tables, &unlisted);
        if (levels == 1)
            ibf_tables_drop_levels(tables);
        const unsigned lanes = settle_lanes(plane, tables, levels) & ((1U << IBF_MAX_LANES) - 1);
        routing->lanes = MAX(routing->lanes, (unsigned)__builtin_popcount(lanes));
    }
    if (!has_levels)
        ibf_findings_add(routing->findings, IBF_SEVERITY_WARNING, "no-path-levels",
                         "there are SL-to-VL tables but no path SLs, so every path is taken to use "
                         "SL 0; an engine such as dfsssp may avoid a loop that is found so");
    else if (unlisted)
        json_object_set_new(ibf_findings_add(routing->findings, IBF_SEVERITY_WARNING,
                                             "missing-path-levels",
                                             "%" PRIu64 " paths between hosts have no recorded SL, "
                                             "and are taken to use SL 0",
                                             unlisted),
                            "paths", json_integer((json_int_t)unlisted));
    if (!has_maps && routing->lanes > 1)
        ibf_findings_add(routing->findings, IBF_SEVERITY_NOTE, "no-lane-maps",
                         "there are no SL-to-VL tables, so SL n is taken to use lane n");
}

bool ibf_record_fill_lanes(const IbfRecord *record, const IbfFabric *fabric, IbfRouting *routing,
                           GError **error)
{
    g_autofree uint32_t **columns = g_new0(uint32_t *, routing->graph->plane_count + 1);
    Reader reader = {.record = record, .fabric = fabric, .routing = routing, .columns = columns};
    bool read = true, has_levels = false, has_maps = false;
    for (guint f = 0; read && f < record->files->len; f++) {
        const IbfRecordFile *file = &g_array_index(record->files, IbfRecordFile, f);
        has_levels |= file->kind == IBF_RECORD_PATH_LEVELS;
        has_maps |= file->kind == IBF_RECORD_LANE_MAPS;
        if (file->kind == IBF_RECORD_PATH_LEVELS || file->kind == IBF_RECORD_LANE_MAPS)
            read = read_file(&reader, file, error);
    }
    for (uint32_t p = 0; p < routing->graph->plane_count; p++)
        g_free(columns[p]);
    if (reader.failure) {
        g_propagate_error(read ? error : NULL, reader.failure);
        return false;
    }
    if (read && (has_levels || has_maps))
        settle(routing, has_levels, has_maps);
    return read;
}
