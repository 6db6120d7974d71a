#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "ibsim/base/text/json.h"
#include "ibsim/formats/graph/graphml.h"
#include "ibsim/formats/losses.h"
#include "ibsim/formats/sheet/speeds.h"

const IbfGraphKeyName ibf_graph_keys[IBF_KEY_COUNT] = {
    [IBF_KEY_SYSTEM] = {"system", "string"},
    [IBF_KEY_CHIP] = {"chip", "string"},
    [IBF_KEY_KIND] = {"kind", "string"},
    [IBF_KEY_PORTS] = {"ports", "int"},
    [IBF_KEY_TYPE] = {"type", "string"},
    [IBF_KEY_CONFIG] = {"config", "string"},
    [IBF_KEY_PLUGS] = {"plugs", "string"},
    [IBF_KEY_PORTS_MADE_UP] = {"ports_made_up", "int"},
    [IBF_KEY_DESCRIPTION] = {"description", "string"},
    [IBF_KEY_ATTRIBUTES] = {"attributes", "string"},
    [IBF_KEY_GUID] = {"guid", "string"},
    [IBF_KEY_SYSTEM_GUID] = {"system_guid", "string"},
    [IBF_KEY_PORT_GUID] = {"port_guid", "string"},
    [IBF_KEY_VENDOR] = {"vendor_id", "long"},
    [IBF_KEY_DEVICE] = {"device_id", "long"},
    [IBF_KEY_REVISION] = {"revision", "long"},
    [IBF_KEY_LID] = {"lid", "int"},
    [IBF_KEY_LMC] = {"lmc", "int"},
    [IBF_KEY_SOURCE_NODE] = {"source_node", "string"},
    [IBF_KEY_SOURCE_PORT] = {"source_port", "int"},
    [IBF_KEY_TARGET_PORT] = {"target_port", "int"},
    [IBF_KEY_SOURCE_GUID] = {"source_guid", "string"},
    [IBF_KEY_TARGET_GUID] = {"target_guid", "string"},
    [IBF_KEY_SOURCE_LID] = {"source_lid", "int"},
    [IBF_KEY_TARGET_LID] = {"target_lid", "int"},
    [IBF_KEY_SOURCE_LMC] = {"source_lmc", "int"},
    [IBF_KEY_TARGET_LMC] = {"target_lmc", "int"},
    [IBF_KEY_RATE] = {"rate", "string"},
    [IBF_KEY_WIDTH] = {"width", "string"},
    [IBF_KEY_GBPS] = {"gbps", "double"},
};

void ibf_graphml_usual_plug(const IbfFabric *fabric, const IbfPort *port, GString *label)
{
    const IbfNode *node = &fabric->nodes[port->node];
    g_string_truncate(label, 0);
    if (node->kind != IBF_NODE_SWITCH || strcmp(ibf_chip_name(fabric, node), "U1") != 0)
        g_string_append_c(g_string_append(label, ibf_chip_name(fabric, node)), '/');
    char number[8];
    g_snprintf(number, sizeof number, "P%u", port->number);
    g_string_append(label, number);
}

typedef struct {
    const IbfFabric *fabric;
    FILE *stream;
    GString *label;
    size_t replaced;
} Writer;

/* XML cannot hold most control characters, even as references. */
static void put_escaped(Writer *writer, const char *text)
{
    for (const char *c = text; *c; c++) {
        if (strchr("&<>\"\t\n\r", *c)) {
            fprintf(writer->stream, "&#%d;", *c);
        } else if ((unsigned char)*c < ' ' || g_str_has_prefix(c, "\xEF\xBF\xBE") ||
                   g_str_has_prefix(c, "\xEF\xBF\xBF")) {
            writer->replaced++;
            fputs("\uFFFD", writer->stream);
            c = g_utf8_next_char(c) - 1;
        } else {
            putc_unlocked(*c, writer->stream);
        }
    }
}

/* These leave out what is NULL or 0. */
static void put_text(Writer *writer, IbfGraphKey key, const char *text)
{
    if (!text)
        return;
    fputs_unlocked("<data key=\"", writer->stream);
    fputs_unlocked(ibf_graph_keys[key].name, writer->stream);
    fputs_unlocked("\">", writer->stream);
    put_escaped(writer, text);
    fputs_unlocked("</data>", writer->stream);
}

static void put_number(Writer *writer, IbfGraphKey key, uint64_t number)
{
    if (!number)
        return;
    char text[24];
    const bool is_guid = strcmp(ibf_graph_keys[key].type, "string") == 0;
    g_snprintf(text, sizeof text, is_guid ? "0x%016" PRIx64 : "%" PRIu64, number);
    put_text(writer, key, text);
}

static void put_plugs(Writer *writer, const IbfNode *node)
{
    const IbfPort *ports = &writer->fabric->ports[node->port0];
    bool usual = true;
    for (unsigned number = 1; number <= node->port_count && usual; number++) {
        ibf_graphml_usual_plug(writer->fabric, &ports[number], writer->label);
        usual = g_strcmp0(ports[number].plug, writer->label->str) == 0;
    }
    if (usual)
        return;
    g_autoptr(json_t) labels = json_array();
    for (unsigned number = 1; number <= node->port_count; number++)
        json_array_append_new(labels, ibf_json_text(ports[number].plug));
    char *text = json_dumps(labels, JSON_COMPACT);
    put_text(writer, IBF_KEY_PLUGS, text);
    free(text);
}

static void put_node(Writer *writer, const IbfNode *node)
{
    const IbfSystem *system = &writer->fabric->systems[node->system];
    const IbfPort *port0 = &writer->fabric->ports[node->port0];
    fputs("<node id=\"", writer->stream);
    put_escaped(writer, node->name);
    fputs("\">", writer->stream);
    put_text(writer, IBF_KEY_SYSTEM, system->name);
    put_text(writer, IBF_KEY_CHIP, ibf_chip_name(writer->fabric, node));
    put_text(writer, IBF_KEY_KIND, ibf_node_kind_name(node->kind));
    put_number(writer, IBF_KEY_PORTS, node->port_count);
    put_text(writer, IBF_KEY_TYPE, system->type);
    put_text(writer, IBF_KEY_CONFIG, system->config);
    put_plugs(writer, node);
    put_number(writer, IBF_KEY_PORTS_MADE_UP, node->ports_made_up);
    put_text(writer, IBF_KEY_DESCRIPTION, node->description);
    put_text(writer, IBF_KEY_ATTRIBUTES, node->attributes);
    put_number(writer, IBF_KEY_GUID, node->guid);
    put_number(writer, IBF_KEY_SYSTEM_GUID,
               node->system_guid == node->guid ? 0 : node->system_guid);
    put_number(writer, IBF_KEY_PORT_GUID, port0->guid == node->guid ? 0 : port0->guid);
    put_number(writer, IBF_KEY_VENDOR, node->vendor_id);
    put_number(writer, IBF_KEY_DEVICE, node->device_id);
    put_number(writer, IBF_KEY_REVISION, node->revision);
    put_number(writer, IBF_KEY_LID, port0->lid);
    put_number(writer, IBF_KEY_LMC, port0->lmc);
    fputs("</node>\n", writer->stream);
}

static void put_edge(Writer *writer, const IbfPort *source)
{
    const IbfFabric *fabric = writer->fabric;
    const IbfPort *ends[] = {source, &fabric->ports[source->peer]};
    for (unsigned side = 0; side < 2; side++) {
        fputs(side ? "\" target=\"" : "<edge source=\"", writer->stream);
        put_escaped(writer, fabric->nodes[ends[side]->node].name);
    }
    fputs("\">", writer->stream);
    /* A tool that writes the graph again may turn an edge round, and leave its data as it was. */
    put_text(writer, IBF_KEY_SOURCE_NODE, fabric->nodes[source->node].name);
    for (unsigned side = 0; side < 2; side++) {
        const IbfPort *end = ends[side];
        const IbfNode *node = &fabric->nodes[end->node];
        put_number(writer, IBF_KEY_SOURCE_PORT + side, end->number);
        if (node->kind == IBF_NODE_SWITCH)
            continue;
        put_number(writer, IBF_KEY_SOURCE_GUID + side,
                   end->guid == node->guid + end->number ? 0 : end->guid);
        put_number(writer, IBF_KEY_SOURCE_LID + side, end->lid);
        put_number(writer, IBF_KEY_SOURCE_LMC + side, end->lmc);
    }
    put_text(writer, IBF_KEY_RATE, ibf_sheet_rate_name(source->rate).text);
    char gbps[G_ASCII_DTOSTR_BUF_SIZE];
    if (ibf_rate_gbps(source->rate) > 0)
        put_text(writer, IBF_KEY_GBPS,
                 g_ascii_formatd(gbps, sizeof gbps, "%g", ibf_rate_gbps(source->rate)));
    fputs("</edge>\n", writer->stream);
}

bool ibf_graphml_write(const IbfFabric *fabric, FILE *stream, IbfFindings *losses,
                       GError **error G_GNUC_UNUSED)
{
    g_autoptr(GString) label = g_string_new(NULL);
    Writer writer = {fabric, stream, label, 0};
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
          "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n",
          stream);
    for (IbfGraphKey key = 0; key < IBF_KEY_COUNT; key++)
        if (key != IBF_KEY_WIDTH)
            fprintf(stream, "<key id=\"%s\" for=\"%s\" attr.name=\"%s\" attr.type=\"%s\"/>\n",
                    ibf_graph_keys[key].name, key < IBF_KEY_SOURCE_NODE ? "node" : "edge",
                    ibf_graph_keys[key].name, ibf_graph_keys[key].type);
    fputs("<graph edgedefault=\"undirected\">\n", stream);
    for (IbfNodeId id = 0; id < fabric->node_count; id++)
        put_node(&writer, &fabric->nodes[id]);
    for (IbfPortId id = 0; id < fabric->port_count; id++)
        if (fabric->ports[id].peer != IBF_NONE && fabric->ports[id].peer > id)
            put_edge(&writer, &fabric->ports[id]);
    fputs("</graph>\n</graphml>\n", stream);
    size_t empty = 0;
    for (IbfSystemId id = 0; id < fabric->system_count; id++)
        empty += fabric->systems[id].node_count == 0;
    ibf_loss(losses, IBF_SEVERITY_NOTE, "systems without a chip are left out", empty, "system");
    ibf_loss(losses, IBF_SEVERITY_WARNING, "control characters in names are replaced",
             writer.replaced, "place");
    return true;
}
