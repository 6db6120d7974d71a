/* From a dump's records to a fabric. */
#include "ibsim/base/text/names.h"
#include "ibsim/formats/dump/description.h"
#include "ibsim/formats/dump/steps.h"

/* Mellanox's device ids for the SHARP engines of Switch-IB 2 and of the Quantum chips. */
enum {
    MELLANOX = 0x2C9,
    AGGREGATION_DEVICE = 0xCF09,
};

static void count_ports(IbfDump *dump)
{
    g_autofree uint32_t *highest = g_new0(uint32_t, dump->nodes->len);
    for (guint i = 0; i < 2 * dump->links->len; i++) {
        const IbfDumpEnd *end = ibf_dump_end(dump, i);
        const IbfDumpNode *node = ibf_dump_node(dump, end->node);
        if (node->port_count && end->number > node->port_count)
            ibf_problems_add(&dump->problems, ibf_dump_link(dump, i / 2)->line,
                             "there is no port %u: line %u gives that node %s", end->number,
                             node->line, ibf_counted(node->port_count, "port").text);
        highest[end->node] = MAX(highest[end->node], end->number);
    }
    for (uint32_t index = 0; index < dump->nodes->len; index++) {
        IbfDumpNode *node = ibf_dump_node(dump, index);
        if (node->port_count > IBF_MAX_NODE_PORTS)
            ibf_problems_add(&dump->problems, node->line,
                             "a node may have at most %d ports, not %u", IBF_MAX_NODE_PORTS,
                             node->port_count);
        if (!node->port_count)
            node->port_count = MAX(highest[index], 1);
    }
}

static void find_aggregation_nodes(IbfDump *dump)
{
    IBF_EACH (IbfDumpNode *, node, dump->nodes)
        if (node->kind == IBF_NODE_ADAPTER &&
            (ibf_description_is_aggregation(node->description) ||
             (node->vendor_id == MELLANOX && node->device_id == AGGREGATION_DEVICE)))
            node->kind = IBF_NODE_AGGREGATION;
}

static void set_lid(IbfDump *dump, IbfPortId id, uint32_t lid, uint32_t lmc, uint32_t line)
{
    IbfPort *port = &dump->fabric->ports[id];
    if (!lid || port->lid)
        return;
    if (lmc > IBF_MAX_LMC || lid > IBF_MAX_LID + 1 - (1U << lmc)) {
        g_autofree char *name = ibf_fabric_port_name(dump->fabric, id);
        json_array_append_new(ibf_dump_note(dump, IBF_ODD_BAD_LID, line,
                                            "the LID or LMC of %s is out of range", name),
                              json_string(name));
        return;
    }
    port->lid = (uint16_t)lid;
    port->lmc = (uint8_t)lmc;
}

static void set_address(IbfDump *dump, const IbfDumpEnd *end, uint32_t line)
{
    const IbfPortId id = ibf_lid_port(dump->fabric, ibf_dump_port(dump, end));
    if (!ibf_port_needs_lid(dump->fabric, id))
        return;
    set_lid(dump, id, end->lid, end->lmc, line);
    if (end->guid && dump->fabric->ports[id].number)
        dump->fabric->ports[id].guid = end->guid;
}

/* What a node says of itself goes before what its neighbours say, who do not know its LMC. */
static void set_addresses(IbfDump *dump)
{
    IBF_EACH (const IbfDumpNode *, node, dump->nodes)
        if (node->kind == IBF_NODE_SWITCH && node->same_as == IBF_NONE)
            set_lid(dump, dump->fabric->nodes[node->built].port0, node->lid, node->lmc, node->line);
    for (guint i = 0; i < dump->links->len; i++)
        set_address(dump, &ibf_dump_link(dump, i)->near, ibf_dump_link(dump, i)->line);
    for (guint i = 0; i < dump->links->len; i++)
        set_address(dump, &ibf_dump_link(dump, i)->far, ibf_dump_link(dump, i)->line);
}

typedef struct {
    IbfDump *dump;
    uint32_t *listed; /* by port: one more than the first link that has it as the near end */
    uint32_t *made;   /* by port: one more than the link that was put in */
    bool any_active;  /* so a subnet manager has been at work */
} Linking;

static const IbfDumpLink *way_back(const Linking *linking, const IbfDumpLink *link)
{
    const IbfDump *dump = linking->dump;
    const uint32_t listed = linking->listed[ibf_dump_port(dump, &link->far)];
    const IbfDumpLink *back = listed ? ibf_dump_link(dump, listed - 1) : NULL;
    return back && back->far.node == link->near.node && back->far.number == link->near.number
               ? back
               : NULL;
}

/* Links that both ends agree on come first, so that they win over those that only one lists. */
static void connect_all(Linking *linking)
{
    const IbfDump *dump = linking->dump;
    IbfPort *ports = dump->fabric->ports;
    for (int agreed = 1; agreed >= 0; agreed--) {
        for (guint i = 0; i < dump->links->len; i++) {
            const IbfDumpLink *link = ibf_dump_link(dump, i);
            const IbfPortId a = ibf_dump_port(dump, &link->near);
            const IbfPortId b = ibf_dump_port(dump, &link->far);
            if (linking->made[a] || linking->made[b] || a == b)
                continue;
            const IbfDumpLink *back = way_back(linking, link);
            if (agreed && !back)
                continue;
            const IbfRate rate = back ? ibf_rate_lower(link->rate, back->rate) : link->rate;
            ports[a].peer = b;
            ports[b].peer = a;
            ports[a].rate = ports[b].rate = rate;
            linking->made[a] = linking->made[b] = i + 1;
        }
    }
}

/* `what` follows the names of the link's two ends. */
static void note_link(IbfDump *dump, IbfOddity kind, const IbfDumpLink *link, const char *what)
{
    g_autofree char *near = ibf_fabric_port_name(dump->fabric, ibf_dump_port(dump, &link->near));
    g_autofree char *far = ibf_fabric_port_name(dump->fabric, ibf_dump_port(dump, &link->far));
    if (kind == IBF_ODD_CONFLICT && dump->handwritten) {
        ibf_problems_add(&dump->problems, link->line, "the link from %s to %s %s", near, far, what);
        return;
    }
    json_t *ports =
        ibf_dump_note(dump, kind, link->line, "the link from %s to %s %s", near, far, what);
    json_array_append_new(ports, json_string(near));
    json_array_append_new(ports, json_string(far));
}

static void check_link(const Linking *linking, uint32_t index)
{
    IbfDump *dump = linking->dump;
    const IbfDumpLink *link = ibf_dump_link(dump, index);
    const IbfPortId a = ibf_dump_port(dump, &link->near), b = ibf_dump_port(dump, &link->far);
    const IbfPort *port = &dump->fabric->ports[a];
    if (a == b) {
        note_link(dump, IBF_ODD_SELF_LOOP, link, "is a loopback plug, and is left out");
        return;
    }
    if (port->peer != b) {
        const uint32_t earlier = linking->made[a] ? linking->made[a] : linking->made[b];
        g_autofree char *what = g_strdup_printf("needs a port that line %u links elsewhere%s",
                                                ibf_dump_link(dump, earlier - 1)->line,
                                                dump->handwritten ? "" : ", and is left out");
        note_link(dump, IBF_ODD_CONFLICT, link, what);
        return;
    }
    if ((link->rate.width && link->rate.width != port->rate.width) ||
        (link->rate.speed && link->rate.speed != port->rate.speed)) {
        g_autofree char *what =
            g_strdup_printf("is %s here, but %s at its other end, which is taken",
                            ibf_rate_name(link->rate).text, ibf_rate_name(port->rate).text);
        note_link(dump, IBF_ODD_RATE_MISMATCH, link, what);
    }
    if (linking->made[a] != index + 1)
        return;
    const IbfDumpLink *back = way_back(linking, link);
    const IbfDumpNode *far = ibf_dump_node(dump, link->far.node);
    if (!back && dump->both_ends && far->original == IBF_NONE && !far->implied)
        note_link(dump, IBF_ODD_CUT_SHORT, link,
                  "is not listed from its other end: the dump is cut short, and the fabric may be "
                  "larger");
    if (link->near.node == link->far.node)
        note_link(dump, IBF_ODD_SELF_LOOP, link, "joins a node to itself");
    const bool inactive = link->inactive || (back && back->inactive);
    if (inactive && linking->any_active)
        note_link(dump, IBF_ODD_PARTLY_ACTIVE, link,
                  "is up but carries no data, since the subnet manager has made others active but "
                  "not this one");
    else if (inactive)
        note_link(dump, IBF_ODD_INACTIVE, link, "is up but not active; it is taken as working");
}

static void link_ports(IbfDump *dump)
{
    g_autofree uint32_t *listed = g_new0(uint32_t, dump->fabric->port_count);
    g_autofree uint32_t *made = g_new0(uint32_t, dump->fabric->port_count);
    for (uint32_t i = dump->links->len; i > 0; i--)
        listed[ibf_dump_port(dump, &ibf_dump_link(dump, i - 1)->near)] = i;
    Linking linking = {dump, listed, made, false};
    for (guint i = 0; i < dump->links->len; i++)
        linking.any_active |= !ibf_dump_link(dump, i)->inactive;
    connect_all(&linking);
    ibf_dump_label_ports(dump);
    for (uint32_t i = 0; i < dump->links->len; i++)
        check_link(&linking, i);
}

bool ibf_dump_build(IbfDump *dump, const IbfReadOptions *options, GError **error)
{
    if (!dump->nodes->len && !dump->problems.count && !dump->may_be_empty)
        ibf_problems_add(&dump->problems, MAX(dump->text.line, 1),
                         "the file ends before its first whole node");
    if (!ibf_problems_check(&dump->problems, error))
        return false;
    if (!ibf_fabric_has_room(dump->fabric, dump->nodes->len, 0, error)) {
        g_prefix_error(error, "%s: ", dump->problems.file);
        return false;
    }
    find_aggregation_nodes(dump);
    ibf_dump_merge(dump);
    count_ports(dump);
    if (!ibf_problems_check(&dump->problems, error) ||
        (options->node_names && !ibf_dump_apply_names(dump, options, error)))
        return false;
    if (!ibf_dump_make_nodes(dump, error)) {
        g_prefix_error(error, "%s: ", dump->problems.file);
        return false;
    }
    if (!dump->links->len && !dump->may_be_empty)
        ibf_dump_note(dump, IBF_ODD_NO_LINKS, 0, "there is no link in it: it may be cut short");
    link_ports(dump);
    set_addresses(dump);
    ibf_dump_check_addresses(dump);
    ibf_dump_report(dump);
    ibf_fabric_edited(dump->fabric);
    return ibf_problems_check(&dump->problems, error);
}
