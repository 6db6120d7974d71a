#include "analysis/fail/ranking.h"

#include "ibsim/base/keys.h"

/* Unless all parts are asked for, each kind gets so much effort. A repair counts as the entries of
 * the tables, or more if it must keep several lanes free of loops, and a run of an engine as
 * several repairs: many if it is the slow last resort of a repair. */
#define USUAL_EFFORT UINT64_C(120000000)

enum {
    FIRST_BATCH = 4,
    REPAIRS_TO_A_RUN = 8,
    REPAIRS_TO_A_LAST_RESORT = 500,
    COST_OF_LANES = 16,
};

static uint64_t count_entries(const IbfGraph *graph)
{
    uint64_t entries = 1;
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count; plane++)
        entries += (uint64_t)plane->switch_count * plane->host_column_count;
    return entries;
}

/* The parts' indexes in the low halves. First comes the one with most hosts, whose loss may be the
 * worst though few paths cross it, and then those that most paths cross. The caller frees it. */
static uint64_t *by_load(const GArray *parts, const IbfFabric *fabric, const uint64_t *load)
{
    uint64_t *keys = g_new(uint64_t, parts->len);
    uint32_t fullest = 0, most_hosts = 0;
    for (guint i = 0; i < parts->len; i++) {
        const GArray *damage = g_array_index(parts, IbfPart, i).damage;
        uint64_t paths = 0;
        uint32_t hosts = 0;
        for (guint k = 0; k < damage->len; k++) {
            const IbfPortId port = g_array_index(damage, IbfLinkChange, k).port;
            const IbfPortId peer = fabric->ports[port].peer;
            paths += load[port] + load[peer];
            hosts += ibf_fabric_is_host(fabric, port) || ibf_fabric_is_host(fabric, peer);
        }
        keys[i] = (UINT32_MAX - MIN(paths, UINT32_MAX - 1)) << 32 | i;
        fullest = hosts > most_hosts ? i : fullest;
        most_hosts = MAX(most_hosts, hosts);
    }
    if (most_hosts)
        keys[fullest] = fullest;
    ibf_sort_keys(keys, parts->len);
    return keys;
}

/* Tries batches of parts, until the work of so many repairs is spent; 0 is no limit. */
static bool try_parts(IbfFailSweep *sweep, const uint64_t *order, uint64_t repairs, GError **error)
{
    uint64_t spent = 0, size = repairs ? FIRST_BATCH : sweep->part_count;
    while ((size = MIN(size, sweep->part_count - sweep->offered))) {
        g_autofree uint32_t *batch = g_new(uint32_t, size);
        g_autofree IbfImpact *impacts = g_new0(IbfImpact, size);
        for (uint32_t i = 0; i < size; i++)
            batch[i] = (uint32_t)order[sweep->offered + i];
        if (!ibf_sweep_try_sets(sweep, batch, 1, (uint32_t)size, impacts, error))
            return false;
        for (uint32_t i = 0; i < size; i++)
            spent += sweep->baseline.full ? REPAIRS_TO_A_RUN
                     : ibf_impact_fell_back(&impacts[i], &sweep->baseline)
                         ? REPAIRS_TO_A_LAST_RESORT
                         : 1;
        const uint64_t done = sweep->offered;
        size = spent && spent < repairs ? MIN(done, (repairs - spent) * done / spent) : 0;
    }
    return true;
}

IbfFailSweep *ibf_sweep_busiest(const IbfFailStudy *study, IbfPartKind kind, const uint64_t *load,
                                bool all, GError **error)
{
    g_autoptr(IbfFailSweep) sweep = ibf_sweep_new_for(study, kind);
    const IbfRouting *routing = study->routing;
    const uint64_t cost = count_entries(routing->graph) * (routing->lanes > 1 ? COST_OF_LANES : 1);
    g_autofree uint64_t *order = by_load(sweep->parts, study->fabric, load);
    if (!try_parts(sweep, order, all ? 0 : USUAL_EFFORT / cost + 1, error))
        return NULL;
    /* Findings would be of fabrics that do not exist, and so are left to `fail`. */
    ibf_sweep_summarise(sweep, NULL);
    return g_steal_pointer(&sweep);
}

/* Beside hosts that are lost, the load of the rest says little. */
static bool harm_is_same(const IbfFailState *a, const IbfFailState *b, bool cuts_off)
{
    return a->cut_off.hosts == b->cut_off.hosts && a->pairs_lost == b->pairs_lost &&
           a->credit_loop == b->credit_loop && (cuts_off || a->max_link_load == b->max_link_load);
}

GArray *ibf_sweep_ranks(const IbfFailSweep *sweep)
{
    GArray *ranks = g_array_new(FALSE, FALSE, sizeof(IbfHarmRank));
    for (uint32_t next = 0; next < sweep->listed->len;) {
        const IbfImpact *first = &ibf_fail_sweep_at(sweep, next)->impact;
        IbfHarmRank rank = {next, 1, ibf_impact_disconnects(first, &sweep->baseline.before)};
        while (++next < sweep->listed->len &&
               harm_is_same(&first->rerouted, &ibf_fail_sweep_at(sweep, next)->impact.rerouted,
                            rank.cuts_off))
            rank.count++;
        g_array_append_val(ranks, rank);
    }
    return ranks;
}
