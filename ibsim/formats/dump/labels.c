/* The plugs of a dump's systems: the labels that it records, else the ones that ibdm would use. */
#include <string.h>

#include "ibsim/formats/dump/steps.h"

typedef struct {
    IbfFabric *fabric;
    uint32_t *switch_counts; /* by system */
    bool *labelled;          /* by node */
    GString *text;
    const char *plain[IBF_MAX_NODE_PORTS + 1]; /* "P7", each kept once */
} Labelling;

/* Labels are unique to a chip, so beside others they start with its name, or with its board's. */
static void start_label(Labelling *labelling, const IbfNode *node, bool by_board)
{
    g_string_truncate(labelling->text, 0);
    if (node->kind == IBF_NODE_SWITCH && labelling->switch_counts[node->system] == 1)
        return;
    const char *chip = ibf_chip_name(labelling->fabric, node);
    const char *slash = by_board ? strrchr(chip, '/') : NULL;
    g_string_append_len(labelling->text, chip, slash ? slash - chip : -1);
    g_string_append_c(labelling->text, '/');
}

static void use_recorded(Labelling *labelling, const IbfDumpEnd *end, IbfPortId id)
{
    IbfFabric *fabric = labelling->fabric;
    uint32_t number = end->external;
    const bool is_text = end->label && !ibf_parse_decimal(end->label, UINT16_MAX, &number);
    if (fabric->ports[id].plug || (!is_text && !number) ||
        (!is_text && !end->external && number == end->number))
        return;
    start_label(labelling, ibf_port_node(fabric, id), end->external != 0);
    if (is_text)
        g_string_append(labelling->text, end->label);
    else
        g_string_append_printf(labelling->text, "P%u", number);
    ibf_fabric_set_plug(fabric, id, labelling->text->str);
    labelling->labelled[fabric->ports[id].node] = true;
}

/* A free port of a chassis may lie deep inside it, so only cabled ones count there. */
static bool is_on_panel(const Labelling *labelling, const IbfNode *node, const IbfPort *port)
{
    if (port->peer == IBF_NONE)
        return node->kind != IBF_NODE_SWITCH || labelling->switch_counts[node->system] == 1;
    const IbfNode *peer = ibf_port_node(labelling->fabric, port->peer);
    return peer == node || peer->system != node->system ||
           (node->kind == IBF_NODE_ADAPTER && peer->kind == IBF_NODE_ADAPTER);
}

static void use_numbers(Labelling *labelling, const IbfNode *node)
{
    IbfFabric *fabric = labelling->fabric;
    start_label(labelling, node, false);
    const size_t prefix = labelling->text->len;
    for (unsigned number = 1; number <= node->port_count; number++) {
        IbfPort *port = &fabric->ports[node->port0 + number];
        if (!is_on_panel(labelling, node, port))
            continue;
        if (!labelling->plain[number]) {
            g_autofree char *plain = g_strdup_printf("P%u", number);
            labelling->plain[number] = ibf_fabric_keep(fabric, plain);
        }
        port->plug = labelling->plain[number];
        if (prefix) {
            g_string_append(g_string_truncate(labelling->text, prefix), port->plug);
            port->plug = ibf_fabric_keep(fabric, labelling->text->str);
        }
    }
}

void ibf_dump_label_ports(IbfDump *dump)
{
    IbfFabric *fabric = dump->fabric;
    g_autofree uint32_t *switch_counts = g_new0(uint32_t, fabric->system_count);
    g_autofree bool *labelled = g_new0(bool, fabric->node_count);
    g_autoptr(GString) text = g_string_new(NULL);
    Labelling labelling = {fabric, switch_counts, labelled, text, {0}};
    for (IbfNodeId id = 0; id < fabric->node_count; id++)
        switch_counts[fabric->nodes[id].system] += fabric->nodes[id].kind == IBF_NODE_SWITCH;
    for (guint i = 0; i < 2 * dump->links->len; i++) {
        const IbfDumpEnd *end = ibf_dump_end(dump, i);
        if (end->label || end->external)
            use_recorded(&labelling, end, ibf_dump_port(dump, end));
    }
    /* Beside recorded labels, "P7" for port 7 could be the label of another port. */
    for (IbfNodeId id = 0; id < fabric->node_count; id++)
        if (!labelled[id] && fabric->nodes[id].kind != IBF_NODE_AGGREGATION)
            use_numbers(&labelling, &fabric->nodes[id]);
}
