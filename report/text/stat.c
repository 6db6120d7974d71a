/* The text of a .stat file. */
#include <ibfab/stat.h>

#include <inttypes.h>
#include <string.h>

#include "ibsim/fabric.h"

static const char rule[] = "------------------------------------\n";

static void write_opening(GString *out, const IbfStat *stat, const IbfFabric *fabric)
{
    static const char *const factories[] = {"Generic", "Reindeer", "Gazelle", "Cougar"};
    for (size_t i = 0; stat->as_in_2004 && i < G_N_ELEMENTS(factories); i++)
        g_string_append_printf(out, "-I- Registering System Factory for:%s\n", factories[i]);
    g_string_append_printf(out, "-I- Parsing %s definition:%s\n",
                           g_strcmp0(fabric->format, "cables") ? "topology" : "cabling",
                           fabric->source ? fabric->source : "");
    for (IbfSystemId id = 0; id < fabric->system_count; id++)
        if (fabric->systems[id].node_count > 1)
            g_string_append_printf(out, "-I- Building %s: %s...\n", fabric->systems[id].type,
                                   fabric->systems[id].name);
    g_string_append_printf(out,
                           "-I- Defined %u/%u systems/nodes\n"
                           "-I- Assigned %u LIDs (lmc=%u) in %u steps\n"
                           "-I- Init Min Hops Tables in:%u steps\n",
                           fabric->system_count, fabric->node_count, stat->lids, stat->lmc,
                           stat->lid_levels, stat->hop_levels);
}

static void write_histogram(GString *out, const char *title, const char *heading, int width,
                            const IbfHistogram *histogram)
{
    g_string_append_printf(out, "---- %s HISTOGRAM ----\n%s\n", title, heading);
    for (uint32_t bin = 0; bin < histogram->size; bin++)
        if (histogram->count[bin])
            g_string_append_printf(out, "%*u   %" PRIu64 "\n", width, bin, histogram->count[bin]);
    g_string_append(out, rule);
}

static void write_end(GString *out, const IbfFabric *fabric, IbfPortId id, const char *suffix)
{
    const IbfPort *port = &fabric->ports[id];
    const IbfNode *node = &fabric->nodes[port->node];
    if (port->plug && *port->plug)
        g_string_append_printf(out, "Host:%s Plug:%s\n           ",
                               fabric->systems[node->system].name, port->plug);
    g_string_append_printf(out, "Node:%s%s Port:%u\n", node->name, suffix, port->number);
}

static void write_worst(GString *out, const IbfStat *stat, const IbfFabric *fabric)
{
    const IbfStep *steps = stat->worst.steps;
    const char *suffix = stat->as_in_2004 ? "000" : "";
    g_string_append_printf(out,
                           "-I- Found worst min hops:%u at node:%s%s to node:%s%s\n"
                           "-I- Tracing by Min Hops from lid:%u to lid:%u\n",
                           stat->worst.hops, ibf_port_node(fabric, steps[0].from)->name, suffix,
                           ibf_port_node(fabric, steps[stat->worst.step_count - 1].to)->name,
                           suffix, stat->worst.from_lid, stat->worst.to_lid);
    for (uint32_t i = 0; i < stat->worst.step_count; i++) {
        g_string_append_printf(out, "[%3u] FROM ", i);
        write_end(out, fabric, steps[i].from, suffix);
        g_string_append(out, "      TO   ");
        write_end(out, fabric, steps[i].to, suffix);
    }
    g_string_append(out, "----------------------------------------------------\n");
}

/* As ibdm words it. */
static const char *engine_title(const char *engine)
{
    if (!strcmp(engine, "standard"))
        return "standard OpenSM";
    return strcmp(engine, "enhanced") ? engine : "Enhanced OpenSM";
}

static void write_common(GString *out, const char *title, const char *heading,
                         const IbfCommonTable *table, const IbfHistogram *route_hops)
{
    uint32_t longest = route_hops->size;
    while (longest && !ibf_histogram_get(route_hops, longest))
        longest--;
    g_string_append_printf(
        out, "---- COMMON %s HISTOGRAM ----\nCOMMON-%s NUM-CA-CA-PAIRS\nPATH DPT|", title, heading);
    for (uint32_t hops = 1; hops <= longest; hops++)
        g_string_append_printf(out, "%6u|", hops);
    g_autofree uint64_t *row = g_new(uint64_t, longest + 1);
    for (size_t i = 0; i < table->count;) {
        const uint32_t common = table->cells[i].common;
        memset(row, 0, (longest + 1) * sizeof *row);
        for (; i < table->count && table->cells[i].common == common; i++)
            if (table->cells[i].hops <= longest)
                row[table->cells[i].hops] = table->cells[i].paths;
        g_string_append_printf(out, "\nCOMM=%3u|", common);
        for (uint32_t hops = 1; hops <= longest; hops++)
            g_string_append_printf(out, "%6" PRIu64 "|", row[hops]);
    }
    g_string_append_printf(out, "\n%s", rule);
}

char *ibf_stat_to_text(const IbfStat *stat, const IbfFabric *fabric)
{
    g_autoptr(GString) out = g_string_new(NULL);
    write_opening(out, stat, fabric);
    write_histogram(out, "CA to CA MIN HOP", "HOPS NUM-CA-CA-PAIRS", 3, &stat->min_hops);
    if (stat->worst.step_count)
        write_worst(out, stat, fabric);
    g_string_append_printf(out, "-I- Using %s Routing\n", engine_title(stat->engine));
    write_histogram(out, "LINK SUBSCRIPTIONS", "NUM-LIDS COUNT", 7, &stat->subscriptions);
    if (stat->has_selections)
        g_string_append_printf(out,
                               "-I- Enhanced selection by Sys:%" PRIu64 " Node:%" PRIu64
                               " Subscription:%" PRIu64 "\n",
                               stat->selections[0], stat->selections[1], stat->selections[2]);
    write_histogram(out, "CA to CA LFT ROUTE HOP", "HOPS NUM-CA-CA-PAIRS", 3, &stat->route_hops);
    if (stat->lmc) {
        write_common(out, "NODES", "NODES", &stat->common_nodes, &stat->route_hops);
        write_common(out, "SYSTEMS", "SYSTEM", &stat->common_systems, &stat->route_hops);
    }
    if (stat->missing_paths)
        g_string_append_printf(out,
                               "-E- Found %" PRIu64 " missing paths out of:%" PRIu64 " paths\n",
                               stat->missing_paths, stat->paths);
    else
        g_string_append_printf(out, "-I- Scanned:%" PRIu64 " CA to CA paths\n", stat->paths);
    return g_utf8_make_valid(out->str, -1);
}
