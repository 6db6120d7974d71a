#include "tests/support/dumps.h"

#include <inttypes.h>
#include <string.h>

#include "ibsim/formats/format.h"

char *test_write_dump(const IbfFabric *fabric, const char *format, IbfFindings *losses)
{
    const IbfFormat *writer =
        strcmp(format, "lst") == 0 ? &ibf_format_lst : &ibf_format_ibnetdiscover;
    g_autoptr(IbfFindings) ignored = ibf_findings_new();
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    REQUIRE(writer->write(fabric, stream, losses ? losses : ignored, MUST));
    REQUIRE(fclose(stream) == 0);
    return text;
}

IbfFabric *test_running_fabric(TestShape shape)
{
    static const uint8_t widths[] = {1, 2, 4, 8, 12};
    g_autoptr(IbfFabric) design = test_random_fabric(shape);
    g_autoptr(GRand) random = g_rand_new_with_seed(shape.seed);
    for (IbfPort *port = design->ports; port < design->ports + design->port_count; port++)
        if (port->peer != IBF_NONE)
            port->rate = design->ports[port->peer].rate =
                (IbfRate){.width = widths[g_rand_int_range(random, 0, G_N_ELEMENTS(widths))],
                          .speed = (uint8_t)g_rand_int_range(random, 1, IBF_SPEED_XDR + 1)};
    g_autofree char *text = test_write_dump(design, "ibnetdiscover", NULL);
    return test_fabric(text);
}

static bool is_switch(const IbfFabric *fabric, IbfPortId port)
{
    return ibf_port_node(fabric, port)->kind == IBF_NODE_SWITCH;
}

static unsigned lid_of(const IbfFabric *fabric, IbfPortId port)
{
    return fabric->ports[ibf_lid_port(fabric, port)].lid;
}

/* Discovery sees every port of a switch, but only the cabled ones of an adapter. */
static bool is_seen(const IbfFabric *fabric, IbfPortId port)
{
    return fabric->ports[port].number &&
           (is_switch(fabric, port) || fabric->ports[port].peer != IBF_NONE);
}

static void print_end(GString *out, const IbfFabric *fabric, IbfPortId id)
{
    g_string_append_printf(out, "%s %5u %2u 0x%016" PRIx64, is_switch(fabric, id) ? "SW" : "CA",
                           lid_of(fabric, id), fabric->ports[id].number, fabric->ports[id].guid);
}

char *test_print_ports(const IbfFabric *fabric)
{
    GString *out = g_string_new(NULL);
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfPort *port = &fabric->ports[id];
        if (!is_seen(fabric, id))
            continue;
        print_end(out, fabric, id);
        if (port->peer == IBF_NONE) {
            g_string_append_printf(out, " 4x ???%36s'%s'\n", "",
                                   ibf_port_node(fabric, id)->description);
            continue;
        }
        g_string_append_printf(out, " %s - ", ibf_rate_name(port->rate).text);
        print_end(out, fabric, port->peer);
        g_string_append_printf(out, " ( '%s' - '%s' )\n", ibf_port_node(fabric, id)->description,
                               ibf_port_node(fabric, port->peer)->description);
    }
    return g_string_free(out, FALSE);
}

static void print_link_row(GString *out, const IbfFabric *fabric, IbfPortId id, bool line_mode)
{
    static const char *const lanes[] = {"",
                                        "2.5 Gbps",
                                        "5.0 Gbps",
                                        "10.0 Gbps",
                                        "10.0 Gbps (FDR10)",
                                        "14.0625 Gbps",
                                        "25.78125 Gbps",
                                        "53.125 Gbps",
                                        "106.25 Gbps",
                                        "212.5 Gbps"};
    const IbfPort *port = &fabric->ports[id];
    if (line_mode || !is_switch(fabric, id))
        g_string_append_printf(out, "0x%016" PRIx64 " ", port->guid);
    if (line_mode)
        g_string_append_printf(out, "\"%30s\" ", ibf_port_node(fabric, id)->description);
    g_string_append_printf(out, "%6u %4u[  ] ==", lid_of(fabric, id), port->number);
    if (port->peer == IBF_NONE) {
        g_string_append(out, "(                Down/ Polling)==>             [  ] \"\" ( )\n");
        return;
    }
    g_string_append_printf(out, "(%2uX %18s Active/  LinkUp)==>  ", port->rate.width,
                           lanes[port->rate.speed]);
    if (line_mode)
        g_string_append_printf(out, "0x%016" PRIx64 " ", fabric->ports[port->peer].guid);
    g_string_append_printf(out, "%6u %4u[  ] \"%s\" ( )\n", lid_of(fabric, port->peer),
                           fabric->ports[port->peer].number,
                           ibf_port_node(fabric, port->peer)->description);
}

char *test_print_iblinkinfo(const IbfFabric *fabric, bool line_mode)
{
    GString *out = g_string_new(NULL);
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfNode *node = ibf_port_node(fabric, id);
        if (is_seen(fabric, id))
            print_link_row(out, fabric, id, line_mode);
        else if (!line_mode && id == node->port0 && is_switch(fabric, id))
            g_string_append_printf(out, "Switch: 0x%016" PRIx64 " %s:\n", node->guid,
                                   node->description);
        else if (!line_mode && id == node->port0)
            g_string_append_printf(out, "CA: %s:\n", node->description);
    }
    return g_string_free(out, FALSE);
}

static void print_port_row(GString *out, const IbfFabric *fabric, IbfPortId id)
{
    static const unsigned widths[] = {[1] = 1, [2] = 16, [4] = 2, [8] = 4, [12] = 8};
    static const unsigned speeds[] = {0, 1, 2, 4, 65536, 256, 512, 1024, 2048 + 4, 16777216};
    const IbfPort *port = &fabric->ports[id];
    const bool up = port->peer != IBF_NONE;
    g_string_append_printf(out, "0x%016" PRIx64 ",0x%016" PRIx64 ",%u,%u,%u,%u,%u,%d,%d,N/A\n",
                           fabric->nodes[port->node].guid, port->guid, port->number, port->lid,
                           up ? widths[port->rate.width] : 0, up ? speeds[port->rate.speed] : 0,
                           port->lmc, up ? 5 : 2, up ? 4 : 1);
}

char *test_print_db_csv(const IbfFabric *fabric)
{
    GString *out = g_string_new("# This database file was automatically generated by IBDIAG\n\n"
                                "START_NODES\n"
                                "NodeDesc,NumPorts,NodeType,SystemImageGUID,NodeGUID,PortGUID\n");
    for (const IbfNode *node = fabric->nodes; node < fabric->nodes + fabric->node_count; node++)
        g_string_append_printf(
            out, "\"%s\",%u,%d,0x%016" PRIx64 ",0x%016" PRIx64 ",0x%016" PRIx64 "\n",
            node->description, node->port_count, node->kind == IBF_NODE_SWITCH ? 2 : 1,
            node->system_guid, node->guid, fabric->ports[node->port0].guid);
    g_string_append(out, "END_NODES\n\nSTART_PORTS\nNodeGuid,PortGuid,PortNum,LID,LinkWidthActv,"
                         "LinkSpeedActv,LMC,PortPhyState,PortState,FECActv\n");
    for (IbfPortId id = 0; id < fabric->port_count; id++)
        if (is_switch(fabric, id) || is_seen(fabric, id))
            print_port_row(out, fabric, id);
    g_string_append(out, "END_PORTS\n\nSTART_LINKS\nNodeGuid1,PortNum1,NodeGuid2,PortNum2\n");
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfPortId peer = fabric->ports[id].peer;
        if (peer != IBF_NONE && id < peer)
            g_string_append_printf(out, "0x%016" PRIx64 ",%u,0x%016" PRIx64 ",%u\n",
                                   ibf_port_node(fabric, id)->guid, fabric->ports[id].number,
                                   ibf_port_node(fabric, peer)->guid, fabric->ports[peer].number);
    }
    return g_string_free(g_string_append(out, "END_LINKS\n"), FALSE);
}
