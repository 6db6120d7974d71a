/* The figures of a .stat file as data. */
#include "report/stat.h"

#include "ibsim/base/text/json.h"
#include "report/figures.h"

/* Takes the reference of value, and returns it. */
static json_t *set_bin(json_t *object, uint32_t bin, json_t *value)
{
    char key[16];
    g_snprintf(key, sizeof key, "%u", bin);
    json_object_set_new(object, key, value);
    return value;
}

json_t *ibf_histogram_json(const IbfHistogram *histogram)
{
    json_t *object = json_object();
    for (uint32_t bin = 0; bin < histogram->size; bin++)
        if (histogram->count[bin])
            set_bin(object, bin, ibf_json_count(histogram->count[bin]));
    return object;
}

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
        ibf_json_append(steps, "{s:o, s:o}", "from", end_json(fabric, stat->worst.steps[i].from),
                        "to", end_json(fabric, stat->worst.steps[i].to));
    return json_pack("{s:i, s:i, s:i, s:o}", "hops", (int)stat->worst.hops, "from_lid",
                     stat->worst.from_lid, "to_lid", stat->worst.to_lid, "steps", steps);
}

/* By what is in common, and then by hops. A cell of no paths only makes its row appear. */
static json_t *common_json(const IbfCommonTable *table)
{
    json_t *rows = json_object(), *row = NULL;
    for (size_t i = 0; i < table->count; i++) {
        const IbfCommonCell *cell = &table->cells[i];
        if (!i || cell[-1].common != cell->common)
            row = set_bin(rows, cell->common, json_object());
        if (cell->paths)
            set_bin(row, cell->hops, ibf_json_count(cell->paths));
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
            ibf_json_append(built, "{s:s, s:s}", "name", system->name, "type", system->type);
    return built;
}

json_t *ibf_stat_to_json(const IbfStat *stat, const IbfFabric *fabric)
{
    json_t *object = json_object();
    json_object_set_new(object, "source", ibf_json_text(fabric->source));
    json_object_set_new(object, "format", json_string(fabric->format));
    json_object_set_new(object, "ibdm_2004", json_boolean(stat->as_in_2004));
    json_object_set_new(object, "systems", ibf_json_count(fabric->system_count));
    json_object_set_new(object, "nodes", ibf_json_count(fabric->node_count));
    json_object_set_new(object, "multi_chip_systems", built_json(fabric));
    json_object_set_new(object, "hosts", ibf_json_count(stat->hosts));
    json_object_set_new(object, "lids", ibf_json_count(stat->lids));
    json_object_set_new(object, "lmc", ibf_json_count(stat->lmc));
    json_object_set_new(object, "lid_levels", ibf_json_count(stat->lid_levels));
    json_object_set_new(object, "hop_levels", ibf_json_count(stat->hop_levels));
    json_object_set_new(object, "min_hops", ibf_histogram_json(&stat->min_hops));
    json_object_set_new(object, "worst", worst_json(stat, fabric));
    json_object_set_new(object, "engine", ibf_json_text(stat->engine));
    json_object_set_new(object, "subscriptions", ibf_histogram_json(&stat->subscriptions));
    json_object_set_new(object, "selections", selections_json(stat));
    json_object_set_new(object, "route_hops", ibf_histogram_json(&stat->route_hops));
    json_object_set_new(object, "common_nodes", common_json(&stat->common_nodes));
    json_object_set_new(object, "common_systems", common_json(&stat->common_systems));
    json_object_set_new(object, "pairs", ibf_json_count(stat->pairs));
    json_object_set_new(object, "unreachable", ibf_json_count(stat->unreachable));
    json_object_set_new(object, "paths", ibf_json_count(stat->paths));
    json_object_set_new(object, "missing_paths", ibf_json_count(stat->missing_paths));
    return object;
}

/* Takes the reference of path_hops. */
static void add_bin(json_t *rows, const IbfStat *stat, const char *histogram, uint32_t bin,
                    json_t *path_hops, uint64_t count)
{
    ibf_json_append(rows, "{s:o, s:s, s:i, s:o?, s:o}", "engine", ibf_json_text(stat->engine),
                    "histogram", histogram, "bin", (int)bin, "path_hops", path_hops, "count",
                    ibf_json_count(count));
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
