/* The figures of a .stat file as data. */
#include "report/stat.h"

#include "analysis/path/histogram.h"
#include "ibsim/base/text/json.h"

static json_t *end_json(const IbfFabric *fabric, IbfPortId port)
{
    const IbfNode *node = ibf_port_node(fabric, port);
    return json_pack("{s:s, s:s?, s:s, s:i}", "system", fabric->systems[node->system].name, "plug",
                     fabric->ports[port].plug, "node", node->name, "port",
                     fabric->ports[port].number);
}

static json_t *worst_json(const IbfStat *stat, const IbfFabric *fabric)
{
    if (!stat->worst.step_count)
        return json_null();
    json_t *steps = json_array();
    for (uint32_t i = 0; i < stat->worst.step_count; i++)
        json_array_append_new(steps, json_pack("{s:o, s:o}", "from",
                                               end_json(fabric, stat->worst.steps[i].from), "to",
                                               end_json(fabric, stat->worst.steps[i].to)));
    return json_pack("{s:i, s:i, s:i, s:o}", "hops", (int)stat->worst.hops, "from_lid",
                     stat->worst.from_lid, "to_lid", stat->worst.to_lid, "steps", steps);
}

/* By what is in common, and then by hops. A cell of no paths only makes its row appear. */
static json_t *common_json(const IbfCommonTable *table)
{
    json_t *rows = json_object(), *row = NULL;
    for (size_t i = 0; i < table->count; i++) {
        const IbfCommonCell *cell = &table->cells[i];
        char common[16], hops[16];
        g_snprintf(common, sizeof common, "%u", cell->common);
        g_snprintf(hops, sizeof hops, "%u", cell->hops);
        if (!i || cell[-1].common != cell->common)
            json_object_set_new(rows, common, row = json_object());
        if (cell->paths)
            json_object_set_new(row, hops, ibf_json_count(cell->paths));
    }
    return rows;
}

static json_t *selections_json(const IbfStat *stat)
{
    if (!stat->has_selections)
        return json_null();
    return json_pack("{s:o, s:o, s:o}", "system", ibf_json_count(stat->selections[0]), "node",
                     ibf_json_count(stat->selections[1]), "subscription",
                     ibf_json_count(stat->selections[2]));
}

static json_t *built_json(const IbfFabric *fabric)
{
    json_t *built = json_array();
    for (const IbfSystem *system = fabric->systems; system < fabric->systems + fabric->system_count;
         system++)
        if (system->node_count > 1)
            json_array_append_new(
                built, json_pack("{s:s, s:s}", "name", system->name, "type", system->type));
    return built;
}

json_t *ibf_stat_to_json(const IbfStat *stat, const IbfFabric *fabric)
{
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"source", ibf_json_text(fabric->source)},
        {"format", json_string(fabric->format)},
        {"ibdm_2004", json_boolean(stat->as_in_2004)},
        {"systems", ibf_json_count(fabric->system_count)},
        {"nodes", ibf_json_count(fabric->node_count)},
        {"multi_chip_systems", built_json(fabric)},
        {"hosts", ibf_json_count(stat->hosts)},
        {"lids", ibf_json_count(stat->lids)},
        {"lmc", ibf_json_count(stat->lmc)},
        {"lid_levels", ibf_json_count(stat->lid_levels)},
        {"hop_levels", ibf_json_count(stat->hop_levels)},
        {"min_hops", ibf_histogram_json(&stat->min_hops)},
        {"worst", worst_json(stat, fabric)},
        {"engine", ibf_json_text(stat->engine)},
        {"subscriptions", ibf_histogram_json(&stat->subscriptions)},
        {"selections", selections_json(stat)},
        {"route_hops", ibf_histogram_json(&stat->route_hops)},
        {"common_nodes", common_json(&stat->common_nodes)},
        {"common_systems", common_json(&stat->common_systems)},
        {"pairs", ibf_json_count(stat->pairs)},
        {"unreachable", ibf_json_count(stat->unreachable)},
        {"paths", ibf_json_count(stat->paths)},
        {"missing_paths", ibf_json_count(stat->missing_paths)},
    };
    json_t *report = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        json_object_set_new(report, members[i].key, members[i].value);
    return report;
}

/* Takes the reference of path_hops. */
static void add_bin(json_t *rows, const IbfStat *stat, const char *histogram, uint32_t bin,
                    json_t *path_hops, uint64_t count)
{
    json_array_append_new(rows, json_pack("{s:o, s:s, s:i, s:o?, s:o}", "engine",
                                          ibf_json_text(stat->engine), "histogram", histogram,
                                          "bin", (int)bin, "path_hops", path_hops, "count",
                                          ibf_json_count(count)));
}

static void add_histogram(json_t *rows, const IbfStat *stat, const char *name,
                          const IbfHistogram *histogram)
{
    for (uint32_t bin = 0; bin < histogram->size; bin++)
        if (histogram->count[bin])
            add_bin(rows, stat, name, bin, NULL, histogram->count[bin]);
}

static void add_common(json_t *rows, const IbfStat *stat, const char *name,
                       const IbfCommonTable *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->cells[i].paths)
            add_bin(rows, stat, name, table->cells[i].common, json_integer(table->cells[i].hops),
                    table->cells[i].paths);
}

void ibf_stat_bins_to_json(json_t *rows, const IbfStat *stat)
{
    add_histogram(rows, stat, "min_hops", &stat->min_hops);
    add_histogram(rows, stat, "subscriptions", &stat->subscriptions);
    add_histogram(rows, stat, "route_hops", &stat->route_hops);
    add_common(rows, stat, "common_nodes", &stat->common_nodes);
    add_common(rows, stat, "common_systems", &stat->common_systems);
}
