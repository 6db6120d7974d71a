#include "ibsim/tables/write.h"

#include <inttypes.h>
#include <string.h>

#include "ibsim/base/files/file_set.h"
#include "ibsim/base/text/text.h"
#include "ibsim/formats/dump/description.h"
#include "ibsim/formats/format.h"

#define ORDER_FILE "opensm-ftree-ca-order.dump"
#define PLANE_FILE "guid2lid-plane"

typedef struct {
    const char *folder;
    const IbfFabric *fabric;
    const IbfRouting *routing;
    const IbfTableOptions *options;
    GPtrArray *descriptions; /* by node */
    IbfFileSet *set;
    IbfOutput *output; /* the file that is being written */
    GPtrArray *files;
    bool sls_by_port;
} Writer;

/* The file before is flushed first, while errno holds the cause of any failure. */
static FILE *open_file(Writer *writer, const char *name, const char *content, GError **error)
{
    if (writer->output && !ibf_output_flush(writer->output, error))
        return NULL;
    writer->output = ibf_file_set_open(writer->set, name, error);
    if (!writer->output)
        return NULL;
    IbfTableFile *file = g_malloc(sizeof *file + strlen(content) + 1);
    g_strlcpy(file->name, name, sizeof file->name);
    stpcpy(file->content, content);
    g_ptr_array_add(writer->files, file);
    return ibf_output_stream(writer->output);
}

static const char *type_name(const IbfNode *node)
{
    return node->kind == IBF_NODE_SWITCH   ? "Switch"
           : node->kind == IBF_NODE_ROUTER ? "Router"
                                           : "Channel Adapter";
}

static void put_digits(char *text, unsigned value, unsigned count)
{
    for (; count > 0; value /= 10)
        text[--count] = (char)('0' + value % 10);
}

/* The tables of a plane differ only in their ports, so the text is made once and then patched. */
typedef struct {
    uint32_t column; /* IBF_NONE for a LID that nothing has */
    uint32_t start, end;
    const IbfDestination *destination;
} Line;

static Line *new_lines(const IbfPlane *plane)
{
    Line *lines = g_new0(Line, ibf_plane_lid_end(plane));
    for (uint32_t lid = 0; lid < ibf_plane_lid_end(plane); lid++) {
        const IbfDestination *to = ibf_plane_find_lid(plane, lid);
        lines[lid] = (Line){to ? to->column + lid - to->lid : IBF_NONE, 0, 0, to};
    }
    return lines;
}

/* Puts a switch's ports into the lines, `indent` bytes in, and writes those that have a route. */
static void write_rows(GString *text, const Line *line, const Line *end, size_t indent,
                       const uint8_t *row, FILE *stream)
{
    uint32_t written = 0;
    for (; line < end; line++) {
        if (line->column == IBF_NONE)
            continue;
        put_digits(text->str + line->start + indent, row[line->column], 3);
        if (row[line->column] == IBF_NO_ROUTE) {
            fwrite(text->str + written, 1, line->start - written, stream);
            written = line->end;
        }
    }
    fwrite(text->str + written, 1, text->len - written, stream);
}

static void write_lfts(const Writer *writer, uint32_t index, FILE *stream)
{
    const IbfFabric *fabric = writer->fabric;
    const IbfPlane *plane = &writer->routing->graph->planes[index];
    const uint32_t end = ibf_plane_lid_end(plane);
    g_autofree Line *lines = new_lines(plane);
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t lid = 0; lid < end; lid++) {
        lines[lid].start = (uint32_t)text->len;
        if (lines[lid].destination) {
            const IbfPort *port = &fabric->ports[lines[lid].destination->port];
            g_string_append_printf(text, "0x%04x 000 # %s portguid 0x%016" PRIx64 ": '%.64s'\n",
                                   lid, type_name(&fabric->nodes[port->node]), port->guid,
                                   (const char *)writer->descriptions->pdata[port->node]);
        }
        lines[lid].end = (uint32_t)text->len;
    }
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        const IbfNodeId node = plane->switches[sw].node;
        fprintf(stream, "Unicast lids [0-%u] of switch Lid %u guid 0x%016" PRIx64 " ('%.64s'):\n",
                end - 1, plane->destinations[plane->switches[sw].self].lid,
                fabric->nodes[node].guid, (const char *)writer->descriptions->pdata[node]);
        write_rows(text, lines, lines + end, strlen("0x0000 "),
                   ibf_tables_row(&writer->routing->tables[index], sw), stream);
        fprintf(stream, "%u lids dumped\n", end - 1);
    }
}

/* OpenSM's file engine moves a row to the LID that its port GUID has, keeping the offset within the
 * LMC. If the port is absent it takes the row's LID as it stands, even beyond the end of its table.
 * So rows give the offset alone: those of absent ports land below the first host's LID, where only
 * switches can be, and the switches' own rows come last. */
static void write_load_file(const Writer *writer, uint32_t index, FILE *stream)
{
    const IbfPlane *plane = &writer->routing->graph->planes[index];
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree Line *lines = g_new(Line, plane->column_count);
    Line *end = lines;
    for (uint32_t d = 0; d < plane->destination_count; d++) {
        const IbfDestination *to = &plane->destinations[d];
        for (uint32_t offset = 0; offset < (to->sw_port ? ibf_lid_count(to) : 1); offset++, end++) {
            *end = (Line){.column = to->column + offset, .start = (uint32_t)text->len};
            g_string_append_printf(text, "0x%02x 000 portguid 0x%" PRIx64 "\n", offset,
                                   writer->fabric->ports[to->port].guid);
            end->end = (uint32_t)text->len;
        }
    }
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        fprintf(stream, "Unicast lids by port of guid 0x%016" PRIx64 "\n",
                writer->fabric->nodes[plane->switches[sw].node].guid);
        write_rows(text, lines, end, strlen("0x00 "),
                   ibf_tables_row(&writer->routing->tables[index], sw), stream);
    }
}

static unsigned distance(const IbfHopMatrix *hops, uint32_t sw, const IbfDestination *to)
{
    return hops->cells[sw * hops->stride + to->sw];
}

/* The rest of a .fdbs row: the port, the links to the destination by way of it, and whether another
 * port would need fewer. */
static char *put_route(char *out, const IbfPlane *plane, const IbfHopMatrix *distances, uint32_t sw,
                       uint8_t port, const IbfDestination *to)
{
    put_digits(out, port, 3);
    out += 3;
    const uint16_t next = plane->neighbour[sw][port];
    if (next == IBF_NO_SWITCH && (sw != to->sw || port != to->sw_port))
        return stpcpy(out, "  : HOPS UNKNOWN\n");
    const unsigned last = to->sw_port != 0;
    const unsigned least = distance(distances, sw, to) + last;
    const unsigned hops = next == IBF_NO_SWITCH ? last : distance(distances, next, to) + 1U + last;
    if (hops == least && hops < 100) {
        static const char optimal[] = "  : 00   : yes\n";
        memcpy(out, optimal, sizeof optimal);
        put_digits(out + strlen("  : "), hops, 2);
        return out + sizeof optimal - 1;
    }
    unsigned best = sw == to->sw ? to->sw_port : 0;
    const IbfLink *link = &plane->links[plane->switches[sw].first_link];
    for (; sw != to->sw && !best; link++)
        if (distance(distances, link->to, to) + 1U + last == least)
            best = link->port;
    return out + (hops == least
                      ? sprintf(out, "  : %u   : yes\n", hops)
                      : sprintf(out, "  : %02u   : No %u hop path possible via port %u!\n", hops,
                                least, best));
}

static void write_fdbs(const Writer *writer, uint32_t index, FILE *stream)
{
    enum {
        LID_SIZE = sizeof "0x0000 : " - 1,
        LONGEST_ROW = 80
    };
    const IbfPlane *plane = &writer->routing->graph->planes[index];
    const uint32_t end = ibf_plane_lid_end(plane);
    g_autofree Line *lines = new_lines(plane);
    g_autoptr(GString) lids = g_string_new(NULL);
    for (uint32_t lid = 0; lid < end; lid++)
        g_string_append_printf(lids, "0x%04X : ", lid);
    g_autofree char *text = g_malloc_n(end, LONGEST_ROW);
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        fprintf(stream,
                "dump_ucast_routes: Switch 0x%016" PRIx64 "\nLID    : Port : Hops : Optimal\n",
                writer->fabric->nodes[plane->switches[sw].node].guid);
        const uint8_t *row = ibf_tables_row(&writer->routing->tables[index], sw);
        char *out = text;
        for (uint32_t lid = 1; lid < end; lid++) {
            out = mempcpy(out, lids->str + (size_t)lid * LID_SIZE, LID_SIZE);
            const Line *line = &lines[lid];
            out = !line->destination || row[line->column] == IBF_NO_ROUTE
                      ? stpcpy(out, "UNREACHABLE\n")
                      : put_route(out, plane, &writer->options->hops[index], sw, row[line->column],
                                  line->destination);
        }
        fwrite(text, 1, (size_t)(out - text), stream);
    }
}

static void write_guid2lid(const Writer *writer, uint32_t index, FILE *stream)
{
    const IbfPlane *plane = &writer->routing->graph->planes[index];
    for (uint32_t i = 0; i < plane->destination_count; i++) {
        const IbfDestination *to = &plane->destinations[plane->by_lid[i]];
        fprintf(stream, "0x%016" PRIx64 " 0x%04x 0x%04x\n\n", writer->fabric->ports[to->port].guid,
                to->lid, to->lid + ibf_lid_count(to) - 1);
    }
}

/* In ibdmchk's form a row names a node. In OpenSM's form a heading names a port. */
static void write_sls(const Writer *writer, uint32_t index, FILE *stream)
{
    enum {
        GUID_SIZE = sizeof "0x0000000000000000 " - 1,
        LID_ROOM = 16,
        LONGEST_ROW = 48
    };
    const IbfPlane *plane = &writer->routing->graph->planes[index];
    const bool by_port = writer->sls_by_port;
    g_autofree uint16_t *lids = ibf_plane_column_lids(plane);
    g_autofree char *lid_texts = g_malloc_n(plane->column_count, LID_ROOM);
    for (uint32_t column = 0; column < plane->column_count; column++)
        g_snprintf(lid_texts + column * LID_ROOM, LID_ROOM, by_port ? "0x%04X : " : "%u ",
                   lids[column]);
    g_autofree char *text = g_malloc_n(plane->column_count, LONGEST_ROW);
    for (uint32_t source = 0; source < plane->destination_count; source++) {
        const IbfPort *port = &writer->fabric->ports[plane->destinations[source].port];
        const IbfNode *node = &writer->fabric->nodes[port->node];
        if (by_port)
            fprintf(stream, "%s 0x%016" PRIx64 ", base LID %u, \"%.64s\"\n", type_name(node),
                    port->guid, port->lid, (const char *)writer->descriptions->pdata[port->node]);
        char guid[GUID_SIZE + 1], *out = text;
        g_snprintf(guid, sizeof guid, "0x%016" PRIx64 " ", node->guid);
        for (uint32_t column = 0; column < plane->column_count; column++) {
            const unsigned sl = ibf_path_sl(&writer->routing->tables[index], source, column);
            out = stpcpy(by_port ? out : mempcpy(out, guid, GUID_SIZE),
                         lid_texts + column * LID_ROOM);
            put_digits(out, sl, 1 + (sl > 9));
            out += 1 + (sl > 9);
            *out++ = '\n';
        }
        fwrite(text, 1, (size_t)(out - text), stream);
    }
}

static unsigned highest_sl(const IbfPlane *plane, const IbfTables *tables)
{
    uint8_t highest = 0;
    for (uint32_t row = 0; row < tables->paths.row_count; row++)
        for (uint32_t column = 0; column < plane->column_count; column++)
            highest = MAX(highest, tables->paths.sls[row * tables->stride + column]);
    return highest;
}

/* SLs that no path has go to lane 0, or ibdmchk would count 16 lanes. */
static void write_lane_maps(const Writer *writer, uint32_t index, FILE *stream)
{
    const IbfPlane *plane = &writer->routing->graph->planes[index];
    const IbfTables *tables = &writer->routing->tables[index];
    const unsigned highest = highest_sl(plane, tables);
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        const IbfNode *node = &writer->fabric->nodes[plane->switches[sw].node];
        const unsigned side = node->port_count + 1U;
        for (unsigned in = 0, out = 0; in < side; out = (out + 1) % side, in += !out) {
            char lanes[] = " 0x00 0x00 0x00 0x00 0x00 0x00 0x00 0x00";
            for (unsigned sl = 0; sl <= highest; sl++)
                lanes[sl / 2 * 5 + 3 + sl % 2] =
                    "0123456789abcdef"[ibf_lane_of(tables, plane, sw, in, out, sl)];
            fprintf(stream, "0x%016" PRIx64 " %u %u%s\n", node->guid, in, out, lanes);
        }
    }
}

typedef void (*PlaneWriter)(const Writer *writer, uint32_t index, FILE *stream);

static bool write_planes(Writer *writer, const char *name, const char *content, PlaneWriter write,
                         GError **error)
{
    FILE *stream = open_file(writer, name, content, error);
    for (uint32_t p = 0; stream && p < writer->routing->graph->plane_count; p++)
        write(writer, p, stream);
    return stream != NULL;
}

static bool planes_share_lids(const IbfGraph *graph)
{
    g_autofree bool *held = g_new0(bool, IBF_MAX_LID + 1);
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count;
         plane++) {
        g_autofree uint16_t *lids = ibf_plane_column_lids(plane);
        for (uint32_t column = 0; column < plane->column_count; column++) {
            if (held[lids[column]])
                return true;
            held[lids[column]] = true;
        }
    }
    return false;
}

/* Do two ports of one adapter send to one LID on different SLs? ibdmchk's form cannot say so. */
static bool ports_differ(const Writer *writer)
{
    const IbfGraph *graph = writer->routing->graph;
    for (IbfNodeId id = 0; id < writer->fabric->node_count; id++) {
        const IbfNode *node = &writer->fabric->nodes[id];
        const IbfPlace *places = &graph->places[node->port0];
        for (unsigned a = 2; node->kind != IBF_NODE_SWITCH && a <= node->port_count; a++) {
            unsigned b = a - 1;
            while (b && places[b].plane != places[a].plane)
                b--;
            if (!b || places[a].plane == IBF_NONE)
                continue;
            const IbfTables *tables = &writer->routing->tables[places[a].plane];
            for (uint32_t column = 0; column < graph->planes[places[a].plane].column_count;
                 column++)
                if (ibf_path_sl(tables, places[a].destination, column) !=
                    ibf_path_sl(tables, places[b].destination, column))
                    return true;
        }
    }
    return false;
}

static bool write_lids(Writer *writer, bool apart, GError **error)
{
    if (!apart)
        return write_planes(writer, "guid2lid", "the LIDs, for OpenSM's cache folder",
                            write_guid2lid, error);
    for (uint32_t p = 0; p < writer->routing->graph->plane_count; p++) {
        const IbfPlane *plane = &writer->routing->graph->planes[p];
        g_autofree char *name = g_strdup_printf(PLANE_FILE "%u", p + 1);
        g_autofree char *port = ibf_fabric_port_name(writer->fabric, plane->destinations[0].port);
        g_autofree char *content = g_strdup_printf("guid2lid for the subnet of %s", port);
        FILE *stream = open_file(writer, name, content, error);
        if (!stream)
            return false;
        write_guid2lid(writer, p, stream);
    }
    return true;
}

static bool write_lanes(Writer *writer, bool apart, IbfFindings *findings, GError **error)
{
    bool needed = writer->routing->lanes > 1;
    for (uint32_t p = 0; p < writer->routing->graph->plane_count; p++)
        needed |= writer->routing->tables[p].lane_maps != NULL;
    if (!needed)
        return true;
    writer->sls_by_port = apart || ports_differ(writer);
    if (writer->sls_by_port)
        ibf_findings_add(findings, IBF_SEVERITY_WARNING, "levels-by-port",
                         "opensm.psl lists SLs by port, because %s; ibdmchk keeps one SL for each "
                         "adapter and LID, and would misjudge it",
                         apart ? "the planes use the same LIDs" : "the ports of an adapter differ");
    return write_planes(writer, "opensm.psl", "each path's SL, for ibdmchk -c", write_sls, error) &&
           write_planes(writer, "opensm.slvl", "SL-to-VL tables, for ibdmchk -d", write_lane_maps,
                        error);
}

static bool write_order(Writer *writer, GError **error)
{
    const GArray *order = writer->options->host_order;
    if (!order || !order->len)
        return true;
    FILE *stream = open_file(writer, ORDER_FILE, "the order of hosts for shift patterns", error);
    for (guint i = 0; stream && i < order->len; i++) {
        const IbfPort *port = &writer->fabric->ports[g_array_index(order, IbfPortId, i)];
        fprintf(stream, "0x%04x\t%s\n", port->lid,
                (const char *)writer->descriptions->pdata[port->node]);
    }
    return stream != NULL;
}

static bool write_files(Writer *writer, IbfFindings *findings, GError **error)
{
    const bool apart = planes_share_lids(writer->routing->graph);
    if ((writer->options->loadable &&
         !write_planes(writer, IBF_LOAD_FILE, "the tables, for opensm -U", write_load_file,
                       error)) ||
        !write_lids(writer, apart, error) ||
        !write_planes(writer, "opensm-lfts.dump", "the tables, as OpenSM dumps them", write_lfts,
                      error))
        return false;
    g_autoptr(IbfFindings) losses = ibf_findings_new();
    FILE *stream = open_file(writer, "opensm-subnet.lst", "the links, for ibdmchk -s", error);
    return stream && ibf_format_lst.write(writer->fabric, stream, losses, error) &&
           write_planes(writer, "opensm.fdbs", "the tables, for ibdmchk -f", write_fdbs, error) &&
           write_lanes(writer, apart, findings, error) && write_order(writer, error) &&
           ibf_output_flush(writer->output, error);
}

static bool is_stale(const Writer *writer, const char *name)
{
    for (guint i = 0; i < writer->files->len; i++)
        if (g_str_equal(((const IbfTableFile *)writer->files->pdata[i])->name, name))
            return false;
    uint32_t plane;
    return g_strv_contains((const char *[]){IBF_LOAD_FILE, "guid2lid", "opensm.psl", "opensm.slvl",
                                            ORDER_FILE, NULL},
                           name) ||
           (g_str_has_prefix(name, PLANE_FILE) &&
            ibf_parse_decimal(name + strlen(PLANE_FILE), UINT32_MAX, &plane));
}

static bool drop_stale(const Writer *writer, IbfFindings *findings, GError **error)
{
    g_autoptr(GPtrArray) paths = ibf_folder_list_all(writer->folder, error);
    for (guint i = 0; paths && i < paths->len; i++) {
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        if (!is_stale(writer, name))
            continue;
        if (!ibf_file_set_drop(writer->set, name, error))
            return false;
        ibf_findings_add(findings, IBF_SEVERITY_NOTE, "stale-file-removed",
                         "removed %s, which belonged to the tables that these replace", name);
    }
    return paths != NULL;
}

GPtrArray *ibf_write_tables(const char *folder, const IbfFabric *fabric, const IbfRouting *routing,
                            const IbfTableOptions *options, IbfFindings *findings, GError **error)
{
    g_autoptr(IbfFileSet) set = ibf_routing_fits(routing, fabric, error)
                                    ? ibf_file_set_new(folder, options->inputs, error)
                                    : NULL;
    if (!set)
        return NULL;
    g_autoptr(IbfFindings) losses = ibf_findings_new();
    g_autoptr(GPtrArray) descriptions = ibf_descriptions_new(fabric, "{}", losses);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    Writer writer = {folder, fabric, routing, options, descriptions, set, NULL, files, false};
    return write_files(&writer, findings, error) && drop_stale(&writer, findings, error) &&
                   ibf_file_set_commit(set, error)
               ? g_steal_pointer(&files)
               : NULL;
}

bool ibf_write_lfts(const char *path, const IbfFabric *fabric, const IbfRouting *routing,
                    IbfInputs *inputs, GError **error)
{
    g_autoptr(IbfOutput) output = ibf_output_open(path, inputs, error);
    g_autoptr(IbfFindings) losses = ibf_findings_new();
    g_autoptr(GPtrArray) descriptions = ibf_descriptions_new(fabric, "{}", losses);
    const Writer writer = {.fabric = fabric, .routing = routing, .descriptions = descriptions};
    for (uint32_t p = 0; output && p < routing->graph->plane_count; p++)
        write_lfts(&writer, p, ibf_output_stream(output));
    return output && ibf_output_commit(output, error);
}
