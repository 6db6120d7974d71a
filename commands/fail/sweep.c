/* --each, --random and --worst, with their stored results, shards and merge. */
#include <math.h>

#include "analysis/fail/worst.h"
#include "commands/fail/modes.h"
#include "commands/fail/store.h"
#include "ibsim/base/error.h"
#include "ibsim/base/random.h"
#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"
#include "report/fail.h"
#include "report/findings.h"

enum {
    DEFAULT_TRIALS = 100,
    MAX_LISTED = 100, /* parts in the row of a random trial */
};

typedef struct {
    const IbfFailTask *task;
    IbfFailStudy *study;
    GArray *parts;
    IbfStore store;
    uint32_t shard, shards; /* the first counts from 0 */
    GArray *sizes;          /* --random: how many parts fail at each rate */
    uint32_t trials;

    /* The batch that is running. */
    uint32_t first;
    bool *wanted;
    const uint32_t *sets; /* --worst */
    uint32_t set_size;
} Sweep;

static void clear_sweep(Sweep *sweep)
{
    ibf_fail_study_free(sweep->study);
    g_clear_pointer(&sweep->parts, g_array_unref);
    g_clear_pointer(&sweep->sizes, g_array_unref);
    ibf_store_clear(&sweep->store);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, clear_sweep)

static const IbfPart *part_at(const Sweep *sweep, uint32_t index)
{
    return &g_array_index(sweep->parts, IbfPart, index);
}

/* The parts that fail in a scenario of the batch. A trial loses at a higher rate all that it loses
 * at a lower one, which keeps noise out of the curve. The caller frees the result. */
static uint32_t *members(const Sweep *sweep, uint32_t index, uint32_t *count)
{
    if (!sweep->sizes) {
        *count = sweep->sets ? sweep->set_size : 1;
        return g_memdup2(sweep->sets ? sweep->sets + index * *count : &index,
                         *count * sizeof index);
    }
    uint64_t state =
        ibf_mix((uint64_t)sweep->task->options.route.seed << 32 | index % sweep->trials);
    uint32_t *order = g_new0(uint32_t, sweep->parts->len);
    ibf_random_order(&state, order, sweep->parts->len);
    *count = g_array_index(sweep->sizes, uint32_t, index / sweep->trials);
    return order;
}

static bool describe(void *data, uint32_t index, GArray *damage)
{
    const Sweep *sweep = data;
    uint32_t count = 0;
    g_autofree uint32_t *set = sweep->wanted[index] ? members(sweep, index, &count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        const GArray *own = part_at(sweep, set[i])->damage;
        g_array_append_vals(damage, own->data, own->len);
    }
    return set != NULL;
}

static json_t *name_scenario(const Sweep *sweep, uint32_t index)
{
    if (!sweep->sets && !sweep->sizes)
        return json_pack("{s:s, s:s*}", "name", part_at(sweep, index)->name, "far_end",
                         part_at(sweep, index)->far_end);
    uint32_t count;
    g_autofree uint32_t *set = members(sweep, index, &count);
    json_t *names = count <= MAX_LISTED ? json_array() : json_null();
    g_autoptr(GString) name = g_string_new(NULL);
    for (uint32_t i = 0; count <= MAX_LISTED && i < count; i++) {
        json_array_append_new(names, json_string(part_at(sweep, set[i])->name));
        g_string_append_printf(name, "%s%s", i ? " " : "", part_at(sweep, set[i])->name);
    }
    if (sweep->sets)
        return json_pack("{s:s, s:i, s:o}", "name", name->str, "failed", (int)count, "parts",
                         names);
    return json_pack("{s:f, s:i, s:i, s:o}", "rate", (double)count / sweep->parts->len, "trial",
                     (int)(index % sweep->trials + 1), "failed", (int)count, "parts", names);
}

static bool finish(void *data, uint32_t index, const IbfImpact *impact, GError **error)
{
    Sweep *sweep = data;
    json_t *row = name_scenario(sweep, index);
    ibf_impact_describe(row, impact, sweep->task->options.traffic.pattern != NULL);
    return ibf_store_put(&sweep->store, sweep->first + index, row, error);
}

static bool run_batch(Sweep *sweep, uint32_t count, GError **error)
{
    if (count > IBF_MAX_SCENARIOS - sweep->first)
        return ibf_set_error(error, IBF_ERROR_LIMIT, "a sweep has at most %d scenarios",
                             IBF_MAX_SCENARIOS);
    g_autofree bool *wanted = sweep->wanted = g_new(bool, count);
    for (uint32_t i = 0; i < count; i++)
        wanted[i] =
            i % sweep->shards == sweep->shard && !ibf_store_get(&sweep->store, sweep->first + i);
    const IbfScenarios scenarios = {count, describe, finish, sweep};
    return ibf_fail_sweep(sweep->study, &scenarios, error);
}

static bool try_sets(void *data, const uint32_t *sets, uint32_t size, uint32_t count,
                     IbfImpact *impacts, GError **error)
{
    Sweep *sweep = data;
    sweep->sets = sets;
    sweep->set_size = size;
    if (!run_batch(sweep, count, error))
        return false;
    for (uint32_t i = 0; i < count; i++)
        ibf_impact_read(ibf_store_get(&sweep->store, sweep->first++), &impacts[i]);
    return true;
}

static bool read_rates(Sweep *sweep, const char *text, GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    const uint32_t parts = sweep->parts->len;
    sweep->sizes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (char **word = words; *word; word++) {
        char *end;
        const double share = g_ascii_strtod(g_strstrip(*word), &end) / 100;
        uint32_t size = 0;
        if (g_str_equal(end, "%") && share > 0 && share <= 1)
            size = (uint32_t)MAX(round(share * parts), 1);
        else if (!ibf_parse_decimal(*word, parts, &size) || !size)
            return ibf_set_error(
                error, IBF_ERROR_USAGE,
                "--random takes shares up to 100%%, as in 0.5%%,1%%, or counts from 1 "
                "to %u, not '%s'",
                parts, *word);
        g_array_append_val(sweep->sizes, size);
    }
    sweep->trials = (uint32_t)ibf_call_integer(sweep->task->call, "trials", DEFAULT_TRIALS);
    return (uint64_t)sweep->trials * sweep->sizes->len <= IBF_MAX_SCENARIOS ||
           ibf_set_error(error, IBF_ERROR_LIMIT, "a sweep has at most %d scenarios",
                         IBF_MAX_SCENARIOS);
}

static bool read_shard(Sweep *sweep, const char *text, GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, "/", -1);
    if (g_strv_length(words) != 2 ||
        !ibf_parse_decimal(words[1], IBF_MAX_SCENARIOS, &sweep->shards) ||
        !ibf_parse_decimal(words[0], sweep->shards, &sweep->shard) || !sweep->shard--)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "--shard takes I/N, with I from 1 to N, not '%s'", text);
    return true;
}

/* Reads the options into the sweep, and describes it in data. */
static bool plan(Sweep *sweep, json_t *data, GError **error)
{
    const IbfCall *call = sweep->task->call;
    unsigned kind = IBF_PART_LINK;
    if (!ibf_call_choice(call, "each", ibf_part_kinds, &kind, error) ||
        !ibf_call_choice(call, "of", ibf_part_kinds, &kind, error) ||
        !read_shard(sweep, ibf_call_text(call, "shard", "1/1"), error))
        return false;
    sweep->parts = ibf_parts_new(sweep->task->fabric, (IbfPartKind)kind);
    const uint32_t parts = sweep->parts->len, worst = (uint32_t)ibf_call_integer(call, "worst", 0);
    if (parts < MAX(worst, 1))
        return ibf_set_error(error, IBF_ERROR_USAGE, "the fabric has %s%s",
                             ibf_counted(parts, ibf_part_kinds[kind]).text,
                             kind == IBF_PART_LINK ? " between switches" : "");
    if (ibf_call_has(call, "random") &&
        !read_rates(sweep, ibf_call_text(call, "random", NULL), error))
        return false;
    json_object_update_new(
        data, json_pack("{s:s, s:i}", "kind", ibf_part_kinds[kind], "parts", (int)parts));
    json_object_update_new(data, worst ? json_pack("{s:i, s:b}", "worst", (int)worst, "exhaustive",
                                                   ibf_worst_is_exhaustive(parts, worst))
                                 : sweep->sizes
                                     ? json_pack("{s:i, s:i}", "trials", (int)sweep->trials,
                                                 "count", (int)(sweep->trials * sweep->sizes->len))
                                     : json_pack("{s:i}", "count", (int)parts));
    return true;
}

static void hash(GChecksum *sum, const void *bytes, size_t size)
{
    if (bytes)
        g_checksum_update(sum, bytes, (gssize)size);
}

static void hash_fabric(GChecksum *sum, const IbfFabric *fabric)
{
    for (IbfPortId id = 0; fabric && id < fabric->port_count; id++) {
        const IbfPort *port = &fabric->ports[id];
        const uint64_t facts[] = {port->peer,
                                  port->guid,
                                  port->lid,
                                  port->lmc,
                                  port->rate.width,
                                  port->rate.speed,
                                  fabric->nodes[port->node].kind,
                                  fabric->nodes[port->node].system};
        g_autofree char *name = ibf_fabric_port_name(fabric, id);
        hash(sum, facts, sizeof facts);
        hash(sum, name, strlen(name) + 1);
    }
}

static void hash_tables(GChecksum *sum, const IbfPlane *plane, const IbfTables *tables)
{
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        const size_t side = plane->switches[sw].port_count + 1U;
        hash(sum, ibf_tables_row(tables, sw), plane->column_count);
        hash(sum, tables->lane_maps ? tables->lane_maps[sw] : NULL, side * side * sizeof(uint64_t));
    }
    for (uint32_t row = 0; tables->paths.sls && row < tables->paths.row_count; row++)
        hash(sum, tables->paths.sls + row * tables->stride, plane->column_count);
    hash(sum, tables->paths.row_of, plane->destination_count * sizeof(uint32_t));
    hash(sum, tables->groups.bits, tables->groups.size);
}

/* Covers all that a row depends on. */
static char *make_key(const Sweep *sweep)
{
    const IbfFailTask *task = sweep->task;
    const IbfFailOptions *options = &task->options;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *text = json_dumps(task->result->data, JSON_COMPACT | JSON_SORT_KEYS);
    const uint32_t settings[] = {options->route.seed, options->route.lanes, options->traffic.model,
                                 options->traffic.samples};
    hash(sum, IBF_VERSION, sizeof IBF_VERSION);
    hash(sum, text, strlen(text));
    hash(sum, settings, sizeof settings);
    hash(sum, options->route.roots, options->route.root_count * sizeof(IbfNodeId));
    if (sweep->sizes)
        hash(sum, sweep->sizes->data, sweep->sizes->len * sizeof(uint32_t));
    hash_fabric(sum, task->fabric);
    hash_fabric(sum, ibf_fabric_undamaged(task->fabric));
    for (uint32_t p = 0; p < task->routing->graph->plane_count; p++)
        hash_tables(sum, &task->routing->graph->planes[p], &task->routing->tables[p]);
    return g_strdup(g_checksum_get_string(sum));
}

static bool open_store(Sweep *sweep, GError **error)
{
    const IbfFailTask *task = sweep->task;
    if (!(sweep->store.folder = ibf_call_path(task->call, "store")))
        return true;
    g_autofree char *key = make_key(sweep);
    sweep->store.header =
        ibf_store_header(key, ibf_fabric_source(task->fabric), task->result->data);
    json_object_set_new(sweep->store.header, "findings",
                        ibf_findings_to_json(task->result->findings));
    return ibf_store_read(&sweep->store, error);
}

static uint32_t count_missing(const IbfStore *store, uint32_t count)
{
    uint32_t missing = 0;
    for (uint32_t index = 0; index < count; index++)
        missing += !ibf_store_get(store, index);
    return missing;
}

static bool check_complete(const IbfStore *store, uint32_t count, const char *trouble,
                           GError **error)
{
    const uint32_t missing = count_missing(store, count);
    return !missing ||
           ibf_set_error(error, IBF_ERROR_USAGE,
                         "%s lacks %u of its %u scenarios; run the sweep again to finish it%s%s",
                         store->folder, missing, count, trouble ? "\n" : "",
                         trouble ? trouble : "");
}

static bool run_on_slurm(Sweep *sweep, uint32_t count, GError **error)
{
    const IbfCall *call = sweep->task->call;
    const uint32_t shards = MIN((uint32_t)ibf_call_integer(call, "slurm", 0), count);
    g_autofree char *trouble = NULL;
    return !count_missing(&sweep->store, count) ||
           (ibf_fail_submit(call, sweep->store.folder, shards, &trouble, error) &&
            ibf_store_read(&sweep->store, error) &&
            check_complete(&sweep->store, count, trouble, error));
}

bool ibf_fail_run_sweep(const IbfFailTask *task, GError **error)
{
    g_auto(Sweep) sweep = {.task = task};
    json_t *data = task->result->data;
    if (!plan(&sweep, data, error) || !(sweep.study = ibf_fail_task_study(task, error)) ||
        !open_store(&sweep, error))
        return false;
    const uint32_t count = (uint32_t)ibf_get_integer(data, "count");
    const uint32_t worst = (uint32_t)ibf_get_integer(data, "worst");
    if (!(worst ? ibf_worst_search(task->fabric, sweep.parts, worst, try_sets, &sweep, error)
                : (ibf_call_has(task->call, "slurm") ? run_on_slurm : run_batch)(&sweep, count,
                                                                                 error)))
        return false;
    if (!ibf_call_has(task->call, "shard")) {
        ibf_sweep_summarise(data, sweep.store.rows, task->result->findings);
        return true;
    }
    json_t *rows = json_array();
    for (uint32_t index = sweep.shard; index < count; index += sweep.shards)
        json_array_append(rows, ibf_store_get(&sweep.store, index));
    ibf_result_set(task->result, "shard", json_sprintf("%u/%u", sweep.shard + 1, sweep.shards));
    ibf_result_set(task->result, "scenarios", rows);
    return true;
}

static void restore_findings(const json_t *stored, IbfFindings *findings)
{
    IBF_FOR_EACH (finding, stored) {
        IbfSeverity severity = IBF_SEVERITY_NOTE;
        while (severity < IBF_SEVERITY_UNDETERMINED &&
               !g_str_equal(ibf_severity_name(severity), ibf_get_text(finding, "severity")))
            severity++;
        json_object_update(ibf_findings_add(findings, severity,
                                            g_intern_string(ibf_get_text(finding, "code")), "%s",
                                            ibf_get_text(finding, "message")),
                           json_object_get(finding, "evidence"));
    }
}

bool ibf_fail_run_merge(const IbfCall *call, IbfResult *result, GError **error)
{
    g_auto(IbfStore) store = {.folder = ibf_call_path(call, "merge")};
    if (!ibf_store_read(&store, error))
        return false;
    json_object_update(result->data, json_object_get(store.header, "sweep"));
    const long long count = ibf_get_integer(result->data, "count");
    if (count < 1 || count > IBF_MAX_SCENARIOS)
        return ibf_set_error(
            error, IBF_ERROR_USAGE,
            "%s holds no sweep with a set number of scenarios; to see the result of "
            "--worst, run it again with this store",
            store.folder);
    if (!check_complete(&store, (uint32_t)count, NULL, error))
        return false;
    restore_findings(json_object_get(store.header, "findings"), result->findings);
    ibf_sweep_summarise(result->data, store.rows, result->findings);
    return true;
}
