#include <inttypes.h>

#include "ibsim/formats/discovery/ibnetdiscover.h"
#include "ibsim/formats/dump/description.h"
#include "ibsim/formats/losses.h"

static const struct {
    const char *header, *key;
    char letter;
} kinds[] = {
    [IBF_NODE_SWITCH] = {"Switch", "switchguid", 'S'},
    [IBF_NODE_ADAPTER] = {"Ca", "caguid", 'H'},
    [IBF_NODE_AGGREGATION] = {"Ca", "caguid", 'H'},
    [IBF_NODE_ROUTER] = {"Rt", "rtguid", 'R'},
};

static void write_port(const IbfFabric *fabric, const IbfPort *port, const GPtrArray *descriptions,
                       FILE *stream)
{
    const bool on_switch = fabric->nodes[port->node].kind == IBF_NODE_SWITCH;
    const IbfPort *peer = &fabric->ports[port->peer];
    const IbfNode *far = &fabric->nodes[peer->node];
    fprintf(stream, "[%u]", port->number);
    if (!on_switch)
        fprintf(stream, "(%" PRIx64 ") ", port->guid);
    fprintf(stream, "\t\"%c-%016" PRIx64 "\"[%u]", kinds[far->kind].letter, far->guid,
            peer->number);
    if (far->kind != IBF_NODE_SWITCH)
        fprintf(stream, "(%" PRIx64 ") ", peer->guid);
    fputs("\t\t# ", stream);
    if (!on_switch)
        fprintf(stream, "lid %u lmc %u ", port->lid, port->lmc);
    fprintf(stream, "\"%s\" lid %u", (const char *)descriptions->pdata[peer->node],
            fabric->ports[ibf_lid_port(fabric, port->peer)].lid);
    if (port->rate.width)
        fprintf(stream, " %ux", port->rate.width);
    else if (port->rate.speed)
        fputs(" ??", stream);
    if (port->rate.speed)
        fputs(ibf_speed_name(port->rate.speed), stream);
    fputc('\n', stream);
}

static void write_node(const IbfFabric *fabric, IbfNodeId id, const GPtrArray *descriptions,
                       FILE *stream)
{
    const IbfNode *node = &fabric->nodes[id];
    const IbfPort *ports = &fabric->ports[node->port0];
    fprintf(stream, "\nvendid=0x%x\ndevid=0x%x\nsysimgguid=0x%" PRIx64 "\n%s=0x%" PRIx64,
            node->vendor_id, node->device_id, node->system_guid, kinds[node->kind].key, node->guid);
    if (node->kind == IBF_NODE_SWITCH)
        fprintf(stream, "(%" PRIx64 ")", ports[0].guid);
    fprintf(stream, "\n%s\t%u \"%c-%016" PRIx64 "\"\t\t# \"%s\"", kinds[node->kind].header,
            node->port_count, kinds[node->kind].letter, node->guid,
            (const char *)descriptions->pdata[id]);
    if (node->kind == IBF_NODE_SWITCH)
        fprintf(stream, " base port 0 lid %u lmc %u", ports[0].lid, ports[0].lmc);
    fputc('\n', stream);
    for (unsigned number = 1; number <= node->port_count; number++)
        if (ports[number].peer != IBF_NONE)
            write_port(fabric, &ports[number], descriptions, stream);
}

bool ibf_ibnetdiscover_write(const IbfFabric *fabric, FILE *stream, IbfFindings *losses,
                             GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) descriptions = ibf_descriptions_new(fabric, "\"", losses);
    ibf_dump_losses(fabric, "ibnetdiscover's format", losses);
    fputs("#\n# Topology file: written by ibfab\n#\n", stream);
    for (IbfNodeId id = 0; id < fabric->node_count; id++)
        write_node(fabric, id, descriptions, stream);
    return true;
}
