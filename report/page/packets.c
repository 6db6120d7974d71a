#include "report/page/packets.h"

#include <archive.h>
#include <archive_entry.h>
#include <math.h>
#include <string.h>

#include "ibsim/base/text/json.h"

#define MOST_TABLE_BYTES (UINT64_C(1) << 27) /* unpacked, in the reader's browser */

static la_ssize_t collect(struct archive *archive G_GNUC_UNUSED, void *packed, const void *bytes,
                          size_t size)
{
    g_string_append_len(packed, bytes, (gssize)size);
    return (la_ssize_t)size;
}

/* Like GLib, it takes a lack of memory for fatal; nothing else can go wrong. */
static char *pack(const void *bytes, size_t size)
{
    g_autoptr(GString) packed = g_string_new(NULL);
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_filetype(entry, AE_IFREG);
    if (archive_write_add_filter_gzip(archive) || archive_write_set_format_raw(archive) ||
        archive_write_set_options(archive, "gzip:!timestamp,gzip:compression-level=4") ||
        archive_write_set_bytes_per_block(archive, 0) ||
        archive_write_open(archive, packed, NULL, collect, NULL) ||
        archive_write_header(archive, entry) ||
        (size && archive_write_data(archive, bytes, size) < 0) || archive_write_close(archive))
        g_error("cannot compress: %s", archive_error_string(archive));
    archive_entry_free(entry);
    archive_write_free(archive);
    return g_base64_encode((const guchar *)packed->str, packed->len);
}

char *ibf_pack_json(const json_t *data)
{
    char *text = json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(10));
    char *packed = pack(text, strlen(text));
    free(text);
    return packed;
}

static json_t *tenths(double number)
{
    return json_real(round(10 * number) / 10);
}

static json_t *mark_json(const IbfMark *mark)
{
    return mark->width > 0
               ? json_pack("[o, o, o, o, i, b]", tenths(mark->at.x), tenths(mark->at.y),
                           tenths(mark->width), tenths(mark->height), (int)mark->group, mark->named)
               : json_integer(0);
}

static json_t *nodes_json(const IbfMap *map)
{
    const IbfFabric *fabric = map->fabric;
    json_t *nodes = json_array();
    for (IbfNodeId id = 0; id < fabric->node_count; id++) {
        const IbfNode *node = &fabric->nodes[id];
        ibf_json_append(
            nodes, "[o, i, s, i, o, o, o, o]", ibf_json_text(node->name), (int)node->system,
            ibf_node_kind_name(node->kind), node->port_count,
            node->guid_made_up ? json_null() : ibf_guid_json(node->guid),
            ibf_json_text(node->description),
            ibf_json_text(node->kind == IBF_NODE_SWITCH ? ibf_map_label(map, id) : NULL),
            mark_json(&map->marks[id]));
    }
    return nodes;
}

/* Columns by port. A peer is given by its distance, which repeats and so packs well. */
static json_t *ports_json(const IbfMap *map)
{
    const IbfFabric *fabric = map->fabric;
    json_t *peers = json_array(), *plugs = json_array(), *rates = json_array();
    json_t *lids = json_array(), *dots = json_object(), *curves = json_object();
    g_autoptr(GString) outline = g_string_new(NULL);
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfPort *port = &fabric->ports[id];
        const bool first = port->peer != IBF_NONE && port->peer > id;
        char key[16];
        g_snprintf(key, sizeof key, "%u", id);
        json_array_append_new(peers, json_integer(first ? port->peer - id : 0));
        json_array_append_new(plugs, ibf_json_text(port->plug));
        json_array_append_new(rates,
                              first ? json_string(ibf_rate_name(port->rate).text) : json_null());
        json_array_append_new(lids, json_integer(port->lid));
        if (map->hosts[id].width > 0)
            json_object_set_new(dots, key, mark_json(&map->hosts[id]));
        if (first && map->curves[id].kind != IBF_CURVE_LINE) {
            ibf_outline_add(g_string_truncate(outline, 0), &map->curves[id]);
            json_object_set_new(curves, key, json_string(outline->str));
        }
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "peers", peers, "plugs", plugs, "rates",
                     rates, "lids", lids, "dots", dots, "curves", curves);
}

static json_t *plane_json(const IbfPlane *plane)
{
    json_t *switches = json_array(), *hosts = json_array();
    for (uint32_t s = 0; s < plane->switch_count; s++)
        json_array_append_new(switches, json_integer(plane->switches[s].node));
    for (uint32_t h = 0; h < plane->host_count; h++)
        json_array_append_new(hosts, json_integer(plane->destinations[h].port));
    return json_pack("{s:o, s:o}", "switches", switches, "hosts", hosts);
}

char *ibf_pack_fabric(const IbfMap *map)
{
    json_t *systems = json_array(), *planes = json_array(), *groups = json_array();
    for (IbfSystemId id = 0; id < map->fabric->system_count; id++)
        json_array_append_new(systems, ibf_json_text(map->fabric->systems[id].name));
    for (uint32_t p = 0; p < map->graph->plane_count; p++)
        json_array_append_new(planes, plane_json(&map->graph->planes[p]));
    IBF_EACH (const IbfGroup *, group, map->groups)
        ibf_json_append(groups, "{s:o, s:[o, o, o, o]}", "name", ibf_json_text(group->name), "box",
                        tenths(group->box.x), tenths(group->box.y), tenths(group->box.width),
                        tenths(group->box.height));
    g_autoptr(json_t) data =
        json_pack("{s:o, s:o, s:o, s:o, s:o}", "systems", systems, "nodes", nodes_json(map),
                  "ports", ports_json(map), "planes", planes, "groups", groups);
    return ibf_pack_json(data);
}

static size_t table_size(const IbfGraph *graph, uint32_t step)
{
    size_t size = 0;
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count; plane++)
        size += (size_t)plane->switch_count * ((plane->host_count + step - 1) / step);
    return size;
}

static char *pack_columns(const IbfRouting *routing, uint32_t step)
{
    const size_t size = table_size(routing->graph, step);
    g_autofree uint8_t *bytes = g_malloc(size + 1);
    uint8_t *next = bytes;
    for (uint32_t p = 0; p < routing->graph->plane_count; p++) {
        const IbfPlane *plane = &routing->graph->planes[p];
        for (uint32_t s = 0; s < plane->switch_count; s++) {
            const uint8_t *row = ibf_tables_row(&routing->tables[p], s);
            const uint8_t *above = s ? ibf_tables_row(&routing->tables[p], s - 1) : NULL;
            for (uint32_t h = 0; h < plane->host_count; h += step) {
                const uint32_t column = plane->destinations[h].column;
                *next++ = row[column] ^ (above ? above[column] : 0);
            }
        }
    }
    return pack(bytes, size);
}

char *ibf_pack_tables(const IbfRouting *routing, size_t room, uint32_t *step)
{
    *step = (uint32_t)(table_size(routing->graph, 1) / MOST_TABLE_BYTES + 1);
    for (;;) {
        char *packed = pack_columns(routing, *step);
        const size_t size = strlen(packed);
        if (size <= room || *step > IBF_MAX_LID)
            return packed;
        g_free(packed);
        *step = (uint32_t)MIN(*step * (size / MAX(room, 1) + 1), IBF_MAX_LID + 1);
    }
}

static json_t *shades_json(const IbfShades *shades, uint32_t port_count)
{
    json_t *colours = json_array(), *of_port = json_array();
    for (size_t i = 0; i < IBF_MOST_SHADES; i++)
        json_array_append_new(colours, ibf_json_text(shades->each[i].colour));
    for (IbfPortId port = 0; port < port_count; port++)
        json_array_append_new(of_port, json_integer(shades->of_port[port]));
    return json_pack("{s:o, s:o}", "colours", colours, "ofPort", of_port);
}

char *ibf_pack_view(const IbfReportEntry *entry, const IbfPictures *pictures, uint32_t step)
{
    const uint32_t ports = entry->fabric->port_count;
    json_t *loads = json_array();
    for (IbfPortId port = 0; port < ports; port++)
        json_array_append_new(loads, ibf_json_count(entry->load[port]));
    bool drops = false;
    for (uint32_t i = 0; i < ibf_findings_count(entry->findings); i++)
        drops |= g_str_equal(ibf_get_text(ibf_findings_get(entry->findings, i)->evidence, "cause"),
                             "dropped-level");
    g_autoptr(json_t) view =
        json_pack("{s:o, s:i, s:b, s:b, s:{s:o, s:o}}", "loads", loads, "step", (int)step,
                  "adaptive", ibf_routing_is_adaptive(entry->routing), "drops", drops, "shades",
                  "load", shades_json(&pictures->shades[IBF_COLOUR_LOAD], ports), "rate",
                  shades_json(&pictures->shades[IBF_COLOUR_RATE], ports));
    return ibf_pack_json(view);
}
