#include "analysis/fail/sweep.h"

#include <math.h>

#include "analysis/fail/worst.h"
#include "ibsim/base/random.h"
#include "ibsim/base/text/list.h"
#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"

enum {
    DEFAULT_TRIALS = 100,
    MAX_LISTED = 100, /* parts of a random trial */
};

const char *const ibf_sweep_modes[] = {"each", "random", "worst", NULL};

static void free_scenario(void *scenario)
{
    if (scenario)
        g_free(((IbfScenario *)scenario)->parts);
    g_free(scenario);
}

IbfFailSweep *ibf_sweep_new_for(const IbfFailStudy *study, IbfPartKind kind)
{
    IbfFailSweep *sweep = g_new(IbfFailSweep, 1);
    *sweep = (IbfFailSweep){.done = g_ptr_array_new_with_free_func(free_scenario),
                            .texts = g_string_chunk_new(4096),
                            .listed = g_ptr_array_new(),
                            .curve = g_array_new(FALSE, FALSE, sizeof(IbfCurvePoint)),
                            .study = study,
                            .kind = kind};
    if (study) {
        sweep->baseline = study->baseline;
        sweep->parts = ibf_parts_new(study->fabric, kind);
        sweep->part_count = sweep->parts->len;
    }
    return sweep;
}

void ibf_fail_sweep_free(IbfFailSweep *sweep)
{
    if (!sweep)
        return;
    g_ptr_array_unref(sweep->done);
    g_string_chunk_free(sweep->texts);
    g_clear_pointer(&sweep->parts, g_array_unref);
    g_clear_pointer(&sweep->sizes, g_array_unref);
    g_ptr_array_unref(sweep->listed);
    g_array_unref(sweep->curve);
    g_free(sweep);
}

static bool check_count(uint64_t count, GError **error)
{
    return count <= IBF_MAX_SCENARIOS ||
           ibf_set_error(error, IBF_ERROR_LIMIT, "a sweep has at most %d scenarios",
                         IBF_MAX_SCENARIOS);
}

static bool plan_trials(IbfFailSweep *sweep, const IbfFailSweepOptions *options, GError **error)
{
    g_auto(GStrv) words = ibf_split_list(options->rates);
    sweep->sizes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (char **word = words; *word; word++) {
        char *end;
        const double share = g_ascii_strtod(*word, &end) / 100;
        uint32_t size = 0;
        if (g_str_equal(end, "%") && share > 0 && share <= 1)
            size = (uint32_t)MAX(round(share * sweep->part_count), 1);
        else if (!ibf_parse_decimal(*word, sweep->part_count, &size) || !size)
            return ibf_set_error(error, IBF_ERROR_USAGE,
                                 "--random takes shares up to 100%%, as in 0.5%%,1%%, or counts "
                                 "from 1 to %u, not '%s'",
                                 sweep->part_count, *word);
        g_array_append_val(sweep->sizes, size);
    }
    sweep->mode = IBF_SWEEP_RANDOM;
    sweep->trials = options->trials ? options->trials : DEFAULT_TRIALS;
    sweep->count = sweep->trials * sweep->sizes->len;
    return check_count((uint64_t)sweep->trials * sweep->sizes->len, error);
}

static bool plan(IbfFailSweep *sweep, const IbfFailSweepOptions *options, GError **error)
{
    if (options->kind > IBF_PART_SYSTEM || options->worst > (options->rates ? 0 : IBF_MAX_WORST))
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "a sweep takes a kind of part, and either rates or a size up to %d",
                             IBF_MAX_WORST);
    const uint32_t parts = sweep->part_count;
    if (parts < MAX(options->worst, 1))
        return ibf_set_error(error, IBF_ERROR_USAGE, "the fabric has %s%s",
                             ibf_counted(parts, ibf_part_kinds[options->kind]).text,
                             options->kind == IBF_PART_LINK ? " between switches" : "");
    sweep->worst = options->worst;
    sweep->mode = sweep->worst ? IBF_SWEEP_WORST : IBF_SWEEP_EACH;
    sweep->count = sweep->worst ? 0 : parts;
    sweep->exhaustive = ibf_worst_is_exhaustive(parts, sweep->worst);
    return !options->rates || plan_trials(sweep, options, error);
}

IbfFailSweep *ibf_fail_sweep_new(const IbfFailStudy *study, const IbfFailSweepOptions *options,
                                 GError **error)
{
    if (!ibf_routing_fits(study->routing, study->fabric, error))
        return NULL;
    const IbfFailSweepOptions wanted = options ? *options : (IbfFailSweepOptions){0};
    g_autoptr(IbfFailSweep) sweep = ibf_sweep_new_for(study, wanted.kind);
    return plan(sweep, &wanted, error) ? g_steal_pointer(&sweep) : NULL;
}

void ibf_sweep_put(IbfFailSweep *sweep, uint32_t index, const IbfScenario *scenario)
{
    g_ptr_array_set_size(sweep->done, (gint)MAX(sweep->done->len, index + 1));
    sweep->done->pdata[index] = g_memdup2(scenario, sizeof *scenario);
}

uint32_t ibf_sweep_missing(const IbfFailSweep *sweep)
{
    uint32_t missing = 0;
    for (uint32_t index = 0; index < sweep->count; index++)
        missing += !ibf_sweep_get(sweep, index);
    return missing;
}

/* Scenarios that run together. */
typedef struct {
    IbfFailSweep *sweep;
    uint32_t first;
    const uint32_t *sets; /* NULL: they follow the plan */
    uint32_t set_size;
    bool *wanted;
} Batch;

/* The parts that fail in a scenario of the batch. A trial loses at a higher rate all that it loses
 * at a lower one, which keeps noise out of the curve. The caller frees the result. */
static uint32_t *members(const Batch *batch, uint32_t index, uint32_t *count)
{
    const IbfFailSweep *sweep = batch->sweep;
    if (!sweep->trials) {
        *count = batch->set_size;
        return g_memdup2(batch->sets ? batch->sets + index * *count : &index,
                         *count * sizeof index);
    }
    uint64_t state =
        ibf_mix((uint64_t)sweep->study->options.route.seed << 32 | index % sweep->trials);
    uint32_t *order = g_new0(uint32_t, sweep->part_count);
    ibf_random_order(&state, order, sweep->part_count);
    *count = g_array_index(sweep->sizes, uint32_t, index / sweep->trials);
    return order;
}

static bool describe(void *data, uint32_t index, GArray *damage)
{
    const Batch *batch = data;
    uint32_t count = 0;
    g_autofree uint32_t *set = batch->wanted[index] ? members(batch, index, &count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        const GArray *own = g_array_index(batch->sweep->parts, IbfPart, set[i]).damage;
        g_array_append_vals(damage, own->data, own->len);
    }
    return set != NULL;
}

static bool finish(void *data, uint32_t index, const IbfImpact *impact, GError **error)
{
    const Batch *batch = data;
    IbfFailSweep *sweep = batch->sweep;
    const IbfPart *parts = (const IbfPart *)sweep->parts->data;
    IbfScenario scenario = {.trial = sweep->trials ? index % sweep->trials + 1 : 0,
                            .impact = *impact};
    g_autofree uint32_t *set = members(batch, index, &scenario.failed);
    if (sweep->mode == IBF_SWEEP_EACH) {
        scenario.name = parts[*set].name;
        scenario.far_end = parts[*set].far_end;
    } else if (scenario.failed <= MAX_LISTED) {
        scenario.parts = g_new0(const char *, scenario.failed + 1);
        for (uint32_t i = 0; i < scenario.failed; i++)
            scenario.parts[i] = parts[set[i]].name;
    }
    if (sweep->mode == IBF_SWEEP_WORST) {
        g_autofree char *name = g_strjoinv(" ", (char **)scenario.parts);
        scenario.name = g_string_chunk_insert(sweep->texts, name);
    }
    ibf_sweep_put(sweep, batch->first + index, &scenario);
    return !sweep->keep || sweep->keep(sweep->keep_data, batch->first + index, error);
}

static bool run_batch(Batch batch, uint32_t count, GError **error)
{
    const IbfFailSweep *sweep = batch.sweep;
    if (!check_count((uint64_t)batch.first + count, error))
        return false;
    g_autofree bool *wanted = batch.wanted = g_new(bool, count);
    for (uint32_t i = 0; i < count; i++)
        wanted[i] =
            i % MAX(sweep->shards, 1) == sweep->shard && !ibf_sweep_get(sweep, batch.first + i);
    return ibf_fail_assess_many(sweep->study, &(IbfScenarios){count, describe, finish, &batch},
                                error);
}

bool ibf_sweep_try_sets(void *sweep, const uint32_t *sets, uint32_t size, uint32_t count,
                        IbfImpact *impacts, GError **error)
{
    IbfFailSweep *self = sweep;
    if (!run_batch((Batch){self, self->offered, sets, size, NULL}, count, error))
        return false;
    for (uint32_t i = 0; i < count; i++)
        impacts[i] = ibf_sweep_get(self, self->offered++)->impact;
    return true;
}

bool ibf_fail_sweep_run(IbfFailSweep *sweep, IbfFindings *findings, GError **error)
{
    sweep->offered = 0;
    if (!ibf_routing_fits(sweep->study->routing, sweep->study->fabric, error) ||
        !(sweep->worst ? ibf_worst_search(sweep->study->fabric, sweep->parts, sweep->worst,
                                          ibf_sweep_try_sets, sweep, error)
                       : run_batch((Batch){.sweep = sweep, .set_size = 1}, sweep->count, error)))
        return false;
    if (!sweep->shards)
        ibf_sweep_summarise(sweep, findings);
    for (uint32_t i = sweep->shard; sweep->shards && i < sweep->count; i += sweep->shards)
        g_ptr_array_add(sweep->listed, sweep->done->pdata[i]);
    return true;
}

const IbfScenario *ibf_fail_sweep_at(const IbfFailSweep *sweep, uint32_t index)
{
    return index < sweep->listed->len ? sweep->listed->pdata[index] : NULL;
}
