#include "analysis/path/trace.h"

#include "analysis/path/path.h"

static void add_step(IbfTrace *trace, IbfPortId port, uint8_t lane)
{
    const IbfTraceStep step = {port, lane};
    g_array_append_val(trace->steps, step);
}

IbfTrace ibf_trace_tables(const IbfFabric *fabric, const IbfRouting *routing, IbfPortId from,
                          IbfPortId to, unsigned lid)
{
    IbfTrace trace = {.from = from,
                      .to = to,
                      .lid = lid,
                      .steps = g_array_new(FALSE, FALSE, sizeof(IbfTraceStep))};
    const IbfPlace source = routing->graph->places[from], target = routing->graph->places[to];
    if (source.plane == IBF_NONE || target.plane == IBF_NONE) {
        g_autofree char *name = ibf_fabric_port_name(fabric, source.plane == IBF_NONE ? from : to);
        trace.fault = g_strdup_printf("the link of %s is down", name);
        return trace;
    }
    if (source.plane != target.plane) {
        trace.fault = g_strdup("no cables join them");
        return trace;
    }
    const IbfPlane *plane = &routing->graph->planes[source.plane];
    const IbfDestination *destination = &plane->destinations[target.destination];
    g_autoptr(GArray) hops = g_array_new(FALSE, FALSE, sizeof(IbfHop));
    const IbfTables *tables = &routing->tables[source.plane];
    const uint32_t column = destination->column + lid - destination->lid;
    const IbfPathEnd end = ibf_path_follow(fabric, plane, tables, source.destination,
                                           target.destination, column, hops);
    trace.hops = end == IBF_PATH_UNSENT ? 0 : hops->len;
    if (from != to && fabric->ports[from].number && end != IBF_PATH_UNSENT)
        add_step(&trace, from, IBF_NO_LANE);
    for (guint i = 0; i < hops->len; i++) {
        const IbfHop hop = g_array_index(hops, IbfHop, i);
        const bool at_fault = i + 1 == hops->len && end != IBF_PATH_ARRIVES;
        if (hop.out && (!at_fault || end == IBF_PATH_CIRCLES || end == IBF_PATH_STRAYS))
            add_step(&trace, ibf_switch_port(fabric, plane, hop.sw, hop.out), hop.lane);
    }
    if (end == IBF_PATH_ARRIVES)
        return trace;
    const IbfHop last = g_array_index(hops, IbfHop, hops->len - 1);
    g_autofree char *deed = ibf_path_end_text(fabric, plane, end, last.sw, last.out, lid);
    trace.in_doubt = ibf_path_loss_kind(plane, tables, source.destination, target.destination,
                                        column, last.sw, end) != IBF_LOSS_CERTAIN;
    trace.fault =
        g_strdup_printf("%sswitch %s %s", trace.in_doubt ? "as far as was recorded, " : "",
                        fabric->nodes[plane->switches[last.sw].node].name, deed);
    return trace;
}

bool ibf_is_directed_route(const char *text)
{
    return g_regex_match_simple("^ *0( *, *[0-9]{1,9})* *$", text, G_REGEX_RAW, 0);
}

IbfTrace ibf_trace_directed(const IbfFabric *fabric, IbfPortId from, const char *route)
{
    IbfTrace trace = {
        .from = from, .to = from, .steps = g_array_new(FALSE, FALSE, sizeof(IbfTraceStep))};
    trace.hops = ibf_port_node(fabric, from)->kind == IBF_NODE_SWITCH;
    g_auto(GStrv) words = g_strsplit(route, ",", -1);
    for (char **word = words + 1; *word && !trace.fault; word++) {
        const IbfNode *node = ibf_port_node(fabric, trace.to);
        const unsigned number = (unsigned)g_ascii_strtoull(*word, NULL, 10);
        const IbfPortId port = node->port0 + number;
        if (trace.steps->len && node->kind != IBF_NODE_SWITCH) {
            trace.fault = g_strdup_printf("%s is no switch, and forwards nothing", node->name);
        } else if (!number || number > node->port_count) {
            trace.fault = g_strdup_printf("%s has no port %u", node->name, number);
        } else if (fabric->ports[port].peer == IBF_NONE) {
            trace.fault = g_strdup_printf("port %u of %s has no cable", number, node->name);
        } else {
            if (!trace.steps->len)
                trace.from = ibf_lid_port(fabric, port);
            add_step(&trace, port, IBF_NO_LANE);
            trace.to = ibf_lid_port(fabric, fabric->ports[port].peer);
            trace.hops += ibf_port_node(fabric, trace.to)->kind == IBF_NODE_SWITCH;
        }
    }
    return trace;
}

void ibf_trace_clear(IbfTrace *trace)
{
    g_clear_pointer(&trace->steps, g_array_unref);
    g_free(trace->fault);
}
