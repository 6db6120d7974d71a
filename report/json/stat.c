/* The figures of a .stat file as data. */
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
    json_t *rows = json_object();
    for (size_t i = 0; i < table->count; i++) {
        char common[16], hops[16];
        g_snprintf(common, sizeof common, "%u", table->cells[i].common);
        g_snprintf(hops, sizeof hops, "%u", table->cells[i].hops);
        if (!json_object_get(rows, common))
            json_object_set_new(rows, common, json_object());
        if (table->cells[i].paths)
            json_object_set_new(json_object_get(rows, common), hops,
                                ibf_json_count(table->cells[i].paths));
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
