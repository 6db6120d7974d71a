/* OpenSM's subnet.lst and ibdiagnet2.lst: a line for each direction of a link, all in hex. */
#include <ibfab/lids.h>
#include <inttypes.h>

#include "ibsim/base/machine.h"
#include "ibsim/formats/dump/description.h"
#include "ibsim/formats/dump/dump.h"
#include "ibsim/formats/format.h"
#include "ibsim/formats/losses.h"

enum {
    MAX_ADAPTER_PORTS = 4
};

/* One of a line's two groups in braces. */
typedef struct {
    const char *description;
    uint64_t ports, system_guid, node_guid, port_guid, vendor_id, device_id, revision, lid, number;
    IbfNodeKind kind;
    bool is_manager;
} Group;

/* Inlined, so that the usual spelling is compared as a constant. */
IBF_INLINE bool scan_field(char **at, const char *key, uint64_t *value)
{
    if (**at == ' ' && strncmp(*at + 1, key, strlen(key)) == 0) {
        *at += 1 + strlen(key);
        return ibf_scan_hex(at, value);
    }
    return ibf_scan(at, key) && ibf_scan_hex(at, value);
}

static const IbfKindTag tags[] = {{"SW", IBF_NODE_SWITCH},
                                  {"CA", IBF_NODE_ADAPTER},
                                  {"Rt", IBF_NODE_ROUTER},
                                  {"RTR", IBF_NODE_ROUTER},
                                  {0}};

static bool scan_kind(char **at, IbfNodeKind *kind)
{
    return ibf_scan(at, "{") && ibf_scan_kind(at, tags, kind);
}

static bool scan_group(char **at, Group *group)
{
    if (!scan_kind(at, &group->kind))
        return false;
    group->is_manager = ibf_scan(at, "-SM");
    if (!scan_field(at, "Ports:", &group->ports) ||
        !scan_field(at, "SystemGUID:", &group->system_guid) ||
        !scan_field(at, "NodeGUID:", &group->node_guid) ||
        !scan_field(at, "PortGUID:", &group->port_guid) ||
        !scan_field(at, "VenID:", &group->vendor_id) || !ibf_scan(at, "DevID:"))
        return false;
    const char *device = *at;
    if (!ibf_scan_hex(at, &group->device_id))
        return false;
    /* Old versions swap the 16 bits as if they were 32. */
    if (*at - device == 8 && !(group->device_id & 0xFFFF))
        group->device_id >>= 16;
    if (!scan_field(at, "Rev:", &group->revision) || !ibf_scan(at, "{"))
        return false;
    group->description = *at;
    for (char *end = strchr(*at, '}'); end; end = strchr(end + 1, '}')) {
        *at = end + 1;
        if (scan_field(at, "LID:", &group->lid)) {
            *end = '\0';
            return scan_field(at, "PN:", &group->number) && ibf_scan(at, "}");
        }
    }
    return false;
}

static bool owns_line(char *line)
{
    IbfNodeKind kind;
    return scan_kind(&line, &kind) && (ibf_scan(&line, "Ports:") || ibf_scan(&line, "-SM"));
}

static IbfDumpEnd take_group(IbfDump *dump, const Group *group, bool is_near)
{
    const uint32_t index = ibf_dump_node_by_guid(dump, group->node_guid, group->kind);
    IbfDumpNode *node = ibf_dump_node(dump, index);
    if (group->is_manager)
        dump->fabric->manager_guid = group->port_guid;
    if (!node->listed && (is_near || !node->description)) {
        node->description = group->description;
        node->system_guid = group->system_guid;
        node->port0_guid = group->kind == IBF_NODE_SWITCH ? group->port_guid : 0;
        node->vendor_id = (uint32_t)group->vendor_id;
        node->device_id = (uint32_t)group->device_id;
        node->revision = (uint32_t)group->revision;
        node->port_count = (uint32_t)MIN(group->ports, UINT32_MAX);
        if (is_near)
            ibf_dump_list_node(dump, index);
    }
    return (IbfDumpEnd){.node = index,
                        .guid = group->port_guid,
                        .number = (uint32_t)MIN(group->number, UINT32_MAX),
                        .lid = (uint32_t)MIN(group->lid, UINT32_MAX)};
}

static void read_link(IbfDump *dump, char *at)
{
    Group near, far;
    if (!scan_group(&at, &near) || !scan_group(&at, &far)) {
        ibf_dump_damaged(dump, "two ports, each as { SW Ports:.. SystemGUID:.. ... LID:.. PN:.. }");
        return;
    }
    const char *width = ibf_scan(&at, "PHY=") ? ibf_scan_token(&at) : NULL;
    const char *state = ibf_scan(&at, "LOG=") ? ibf_scan_token(&at) : NULL;
    const char *speed = ibf_scan(&at, "SPD=") ? ibf_scan_token(&at) : NULL;
    IbfDumpLink link = {.near = take_group(dump, &near, true)};
    link.far = take_group(dump, &far, false);
    if (state && g_ascii_strcasecmp(state, "DWN") == 0) {
        ibf_dump_note_down(dump, &link.near);
        return;
    }
    link.rate = ibf_dump_rate(dump, width, speed);
    link.inactive = state && g_ascii_strcasecmp(state, "ACT") != 0;
    ibf_dump_add_link(dump, &link);
}

/* Some writers call every node CA. No adapter has as many ports as a switch. */
static void find_switches(IbfDump *dump)
{
    for (uint32_t index = 0; index < dump->nodes->len; index++)
        if (ibf_dump_node(dump, index)->kind == IBF_NODE_SWITCH)
            return;
    uint32_t count = 0;
    IBF_EACH (IbfDumpNode *, node, dump->nodes) {
        if (node->kind == IBF_NODE_ADAPTER && node->port_count > MAX_ADAPTER_PORTS) {
            node->kind = IBF_NODE_SWITCH;
            count++;
        }
    }
    if (count)
        ibf_dump_note(
            dump, IBF_ODD_INFERRED, 0,
            "no node is tagged SW, so the %u with more than %d ports are read as switches", count,
            MAX_ADAPTER_PORTS);
}

/* OpenSM lists each link twice, and ibdiagnet once. One link listed twice tells which it is. */
static bool lists_both_ends(const IbfDump *dump)
{
    g_autoptr(GHashTable) far_ends = ibf_number_table_new();
    IBF_EACH (const IbfDumpLink *, link, dump->links) {
        const uint32_t earlier =
            ibf_number_index_get(far_ends, (uint64_t)link->near.node << 8 | link->near.number);
        if (earlier != IBF_NONE && earlier == link->far.node)
            return true;
        ibf_number_index_put(far_ends, (uint64_t)link->far.node << 8 | link->far.number,
                             link->near.node);
    }
    return false;
}

static bool read_lst(IbfFabric *fabric, const IbfSource *source, const IbfReadOptions *options,
                     GError **error)
{
    g_auto(IbfDump) dump;
    if (!ibf_dump_open(&dump, fabric, source, error))
        return false;
    for (char *line; (line = ibf_text_line(&dump.text));) {
        if (*ibf_skip_blanks(line) == '{' || strstr(line, "NodeGUID:"))
            read_link(&dump, line);
        else
            ibf_dump_pass_over(&dump, line);
    }
    find_switches(&dump);
    dump.both_ends = lists_both_ends(&dump);
    if (!dump.both_ends)
        ibf_dump_note(&dump, IBF_ODD_LISTED_ONCE, 0,
                      "each link is listed from one end only, so nothing would show if the file "
                      "were cut short; OpenSM lists each from both");
    return ibf_dump_build(&dump, options, error);
}

/* All of a group up to its port number. */
static char *describe_port(const IbfFabric *fabric, IbfPortId id, const GPtrArray *descriptions)
{
    const IbfPort *port = &fabric->ports[id];
    const IbfNode *node = &fabric->nodes[port->node];
    const char *tag = node->kind == IBF_NODE_SWITCH   ? "SW"
                      : node->kind == IBF_NODE_ROUTER ? "Rt"
                                                      : "CA";
    return g_strdup_printf(
        "{ %s Ports:%02X SystemGUID:%016" PRIx64 " NodeGUID:%016" PRIx64 " PortGUID:%016" PRIx64
        " VenID:%06X DevID:%04X Rev:%08X {%s} LID:%04X PN:",
        tag, node->port_count, node->system_guid, node->guid, port->guid, node->vendor_id,
        node->device_id, node->revision, (const char *)descriptions->pdata[port->node], port->lid);
}

static void add_losses(const IbfFabric *fabric, IbfFindings *losses)
{
    ibf_dump_losses(fabric, "subnet.lst", losses);
    uint32_t uncabled = 0;
    for (const IbfNode *node = fabric->nodes; node < fabric->nodes + fabric->node_count; node++) {
        bool cabled = false;
        for (unsigned number = 1; number <= node->port_count; number++)
            cabled |= fabric->ports[node->port0 + number].peer != IBF_NONE;
        uncabled += !cabled;
    }
    if (uncabled)
        ibf_findings_add(losses, IBF_SEVERITY_WARNING, "not-written",
                         "subnet.lst holds only links: %u node%s without any left out", uncabled,
                         uncabled > 1 ? "s" : "");
    if (ibf_fabric_lmc(fabric))
        ibf_findings_add(losses, IBF_SEVERITY_NOTE, "not-written",
                         "subnet.lst holds only each port's first LID, and not the LMC of %u",
                         ibf_fabric_lmc(fabric));
}

static bool write_lst(const IbfFabric *fabric, FILE *stream, IbfFindings *losses,
                      GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) descriptions = ibf_descriptions_new(fabric, "{}", losses);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_full(fabric->port_count, g_free);
    for (IbfPortId id = 0; id < fabric->port_count; id++)
        g_ptr_array_add(groups, ibf_port_needs_lid(fabric, id)
                                    ? describe_port(fabric, id, descriptions)
                                    : NULL);
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfPort *port = &fabric->ports[id];
        if (port->peer == IBF_NONE)
            continue;
        char width[8] = "??";
        if (port->rate.width)
            g_snprintf(width, sizeof width, "%ux", port->rate.width);
        fprintf(stream, "%s%02X } %s%02X } PHY=%s LOG=ACT SPD=%s\n",
                (const char *)groups->pdata[ibf_lid_port(fabric, id)], port->number,
                (const char *)groups->pdata[ibf_lid_port(fabric, port->peer)],
                fabric->ports[port->peer].number, width, ibf_speed_lane_name(port->rate.speed));
    }
    add_losses(fabric, losses);
    return true;
}

const IbfFormat ibf_format_lst = {
    .name = "lst",
    .extension = "lst",
    .owns_line = owns_line,
    .read = read_lst,
    .is_dump = true,
    .write = write_lst,
    .needs_lids = true,
    .keyed_by_guid = true,
};
