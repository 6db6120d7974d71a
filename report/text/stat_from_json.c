#include "report/stat.h"

#include <string.h>

#include "ibsim/base/text/json.h"

static const char rule[] = "------------------------------------\n";

static void write_opening(GString *out, const json_t *report)
{
    static const char *const factories[] = {"Generic", "Reindeer", "Gazelle", "Cougar"};
    for (size_t i = 0; ibf_get_flag(report, "ibdm_2004") && i < G_N_ELEMENTS(factories); i++)
        g_string_append_printf(out, "-I- Registering System Factory for:%s\n", factories[i]);
    g_string_append_printf(out, "-I- Parsing %s definition:%s\n",
                           strcmp(ibf_get_text(report, "format"), "cables") ? "topology"
                                                                            : "cabling",
                           ibf_get_text(report, "source"));
    const json_t *built = json_object_get(report, "multi_chip_systems");
    IBF_FOR_EACH (system, built)
        g_string_append_printf(out, "-I- Building %s: %s...\n", ibf_get_text(system, "type"),
                               ibf_get_text(system, "name"));
    g_string_append_printf(out,
                           "-I- Defined %lld/%lld systems/nodes\n"
                           "-I- Assigned %lld LIDs (lmc=%lld) in %lld steps\n"
                           "-I- Init Min Hops Tables in:%lld steps\n",
                           ibf_get_integer(report, "systems"), ibf_get_integer(report, "nodes"),
                           ibf_get_integer(report, "lids"), ibf_get_integer(report, "lmc"),
                           ibf_get_integer(report, "lid_levels"),
                           ibf_get_integer(report, "hop_levels"));
}

static void write_histogram(GString *out, const char *title, const char *heading, int width,
                            json_t *bins)
{
    g_string_append_printf(out, "---- %s HISTOGRAM ----\n%s\n", title, heading);
    const char *bin;
    const json_t *count;
    json_object_foreach (bins, bin, count)
        g_string_append_printf(out, "%*s   %lld\n", width, bin, json_integer_value(count));
    g_string_append(out, rule);
}

static void write_end(GString *out, const json_t *end, const char *suffix)
{
    if (*ibf_get_text(end, "plug"))
        g_string_append_printf(out, "Host:%s Plug:%s\n           ", ibf_get_text(end, "system"),
                               ibf_get_text(end, "plug"));
    g_string_append_printf(out, "Node:%s%s Port:%lld\n", ibf_get_text(end, "node"), suffix,
                           ibf_get_integer(end, "port"));
}

static void write_worst(GString *out, const json_t *worst, const char *suffix)
{
    const json_t *steps = json_object_get(worst, "steps");
    const json_t *from = json_object_get(json_array_get(steps, 0), "from");
    const json_t *to = json_object_get(json_array_get(steps, json_array_size(steps) - 1), "to");
    g_string_append_printf(out,
                           "-I- Found worst min hops:%lld at node:%s%s to node:%s%s\n"
                           "-I- Tracing by Min Hops from lid:%lld to lid:%lld\n",
                           ibf_get_integer(worst, "hops"), ibf_get_text(from, "node"), suffix,
                           ibf_get_text(to, "node"), suffix, ibf_get_integer(worst, "from_lid"),
                           ibf_get_integer(worst, "to_lid"));
    IBF_FOR_EACH (step, steps) {
        g_string_append_printf(out, "[%3zu] FROM ", step_index);
        write_end(out, json_object_get(step, "from"), suffix);
        g_string_append(out, "      TO   ");
        write_end(out, json_object_get(step, "to"), suffix);
    }
    g_string_append(out, "----------------------------------------------------\n");
}

static void write_engine(GString *out, const char *engine)
{
    if (!strcmp(engine, "standard"))
        engine = "standard OpenSM";
    else if (!strcmp(engine, "enhanced"))
        engine = "Enhanced OpenSM";
    g_string_append_printf(out, "-I- Using %s Routing\n", engine);
}

static uint64_t last_bin(json_t *bins)
{
    const char *bin, *last = "0";
    const json_t *count;
    json_object_foreach (bins, bin, count)
        last = bin;
    return g_ascii_strtoull(last, NULL, 10);
}

static void write_common(GString *out, const char *title, const char *heading, json_t *rows,
                         uint64_t longest)
{
    g_string_append_printf(
        out, "---- COMMON %s HISTOGRAM ----\nCOMMON-%s NUM-CA-CA-PAIRS\nPATH DPT|", title, heading);
    for (unsigned hops = 1; hops <= longest; hops++)
        g_string_append_printf(out, "%6u|", hops);
    const char *common;
    const json_t *row;
    json_object_foreach (rows, common, row) {
        g_string_append_printf(out, "\nCOMM=%3s|", common);
        for (unsigned hops = 1; hops <= longest; hops++) {
            char key[16];
            g_snprintf(key, sizeof key, "%u", hops);
            g_string_append_printf(out, "%6lld|", ibf_get_integer(row, key));
        }
    }
    g_string_append_printf(out, "\n%s", rule);
}

void ibf_write_stat(GString *out, const json_t *report)
{
    write_opening(out, report);
    write_histogram(out, "CA to CA MIN HOP", "HOPS NUM-CA-CA-PAIRS", 3,
                    json_object_get(report, "min_hops"));
    if (json_is_object(json_object_get(report, "worst")))
        write_worst(out, json_object_get(report, "worst"),
                    ibf_get_flag(report, "ibdm_2004") ? "000" : "");
    write_engine(out, ibf_get_text(report, "engine"));
    write_histogram(out, "LINK SUBSCRIPTIONS", "NUM-LIDS COUNT", 7,
                    json_object_get(report, "subscriptions"));
    const json_t *selections = json_object_get(report, "selections");
    if (json_is_object(selections))
        g_string_append_printf(
            out, "-I- Enhanced selection by Sys:%lld Node:%lld Subscription:%lld\n",
            ibf_get_integer(selections, "system"), ibf_get_integer(selections, "node"),
            ibf_get_integer(selections, "subscription"));
    json_t *route_hops = json_object_get(report, "route_hops");
    write_histogram(out, "CA to CA LFT ROUTE HOP", "HOPS NUM-CA-CA-PAIRS", 3, route_hops);
    if (ibf_get_integer(report, "lmc")) {
        write_common(out, "NODES", "NODES", json_object_get(report, "common_nodes"),
                     last_bin(route_hops));
        write_common(out, "SYSTEMS", "SYSTEM", json_object_get(report, "common_systems"),
                     last_bin(route_hops));
    }
    if (ibf_get_integer(report, "missing_paths"))
        g_string_append_printf(out, "-E- Found %lld missing paths out of:%lld paths\n",
                               ibf_get_integer(report, "missing_paths"),
                               ibf_get_integer(report, "paths"));
    else
        g_string_append_printf(out, "-I- Scanned:%lld CA to CA paths\n",
                               ibf_get_integer(report, "paths"));
}
