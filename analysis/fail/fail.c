#include "analysis/fail/fail.h"

#include "analysis/check/check.h"
#include "ibsim/base/monitor.h"
#include "ibsim/base/numbers.h"

/* What one thread needs. */
typedef struct {
    const IbfFailStudy *study;
    unsigned threads;
    IbfRepairer **repairers; /* by plane */
    IbfRepair *repairs;
} Worker;

static Worker make_worker(const IbfFailStudy *study, unsigned threads)
{
    const uint32_t planes = study->routing->graph->plane_count;
    const Worker worker = {study, threads, g_new0(IbfRepairer *, planes + 1),
                           g_new0(IbfRepair, planes + 1)};
    for (uint32_t p = 0; study->bases && p < planes; p++)
        worker.repairers[p] = study->bases[p] ? ibf_repairer_new(study->bases[p]) : NULL;
    return worker;
}

static void clear_worker(Worker *worker)
{
    for (uint32_t p = 0; p < worker->study->routing->graph->plane_count; p++)
        ibf_repairer_free(worker->repairers[p]);
    g_free(worker->repairers);
    g_free(worker->repairs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Worker, clear_worker)

/* Inside a sweep the monitor shows the sweep alone. */
static IbfCheck *measure(const IbfFailStudy *study, unsigned threads, const IbfFabric *fabric,
                         const IbfRouting *routing, IbfFailState *state, GError **error)
{
    const IbfCheckOptions options = {.threads = threads};
    g_autoptr(IbfCheck) check = ibf_check_new(fabric, routing, &options, error);
    if (!check)
        return NULL;
    *state = (IbfFailState){.cut_off = ibf_damage_cut_off(NULL, fabric, NULL),
                            .pairs_lost = check->unreachable,
                            .max_link_load = check->max_link_load,
                            .credit_loop = check->loop_count > 0};
    IbfTrafficOptions wanted = study->options.traffic;
    wanted.threads = threads;
    wanted.intact = ibf_fabric_undamaged(fabric);
    if (wanted.pattern) {
        g_autoptr(IbfTraffic) traffic = ibf_traffic_new(fabric, routing, &wanted, error);
        if (!traffic)
            return NULL;
        state->throughput = ibf_traffic_total(traffic)->throughput;
    }
    return g_steal_pointer(&check);
}

IbfFailStudy *ibf_fail_study_new(const IbfFabric *fabric, const IbfRouting *routing,
                                 const IbfFailOptions *options, GError **error)
{
    g_autoptr(IbfFailStudy) study = g_new(IbfFailStudy, 1);
    *study = (IbfFailStudy){
        .fabric = fabric, .routing = routing, .options = options ? *options : (IbfFailOptions){0}};
    if (!study->options.engine)
        study->options.engine = &ibf_engine_balanced;
    const IbfPattern *pattern = study->options.traffic.pattern;
    study->baseline = (IbfBaseline){.routing = ibf_routing_summary(routing),
                                    .pattern = pattern ? ibf_pattern_name(pattern) : NULL,
                                    .full = study->options.full,
                                    .engine = study->options.engine->name};
    const unsigned threads = study->options.route.threads;
    g_autoptr(IbfCheck) check =
        measure(study, threads, fabric, routing, &study->baseline.before, error);
    if (!check)
        return NULL;
    if (study->options.full || ibf_routing_is_adaptive(routing) ||
        check->unreachable != check->pairs.apart_pairs)
        return g_steal_pointer(&study);
    const IbfGraph *graph = routing->graph;
    study->bases = g_new0(IbfRepairBase *, graph->plane_count + 1);
    for (uint32_t p = 0; p < graph->plane_count; p++)
        if (graph->planes[p].switch_count && !(study->bases[p] = ibf_repair_base_new(
                                                   &graph->planes[p], &routing->tables[p],
                                                   routing->lanes, check->load[p], threads, error)))
            return NULL;
    return g_steal_pointer(&study);
}

void ibf_fail_study_free(IbfFailStudy *study)
{
    if (!study)
        return;
    for (uint32_t p = 0; study->bases && p < study->routing->graph->plane_count; p++)
        ibf_repair_base_free(study->bases[p]);
    g_free(study->bases);
    g_free(study);
}

const IbfFailState *ibf_fail_before(const IbfFailStudy *study)
{
    return &study->baseline.before;
}

void ibf_damaged_clear(IbfDamaged *damaged)
{
    g_clear_pointer(&damaged->stale, ibf_routing_unref);
    g_clear_pointer(&damaged->rerouted, ibf_routing_unref);
    g_clear_pointer(&damaged->fabric, ibf_fabric_free);
}

/* Is false for a cable with no switch at either end. */
static bool cut_link(const Worker *worker, IbfPortId port)
{
    const IbfFabric *fabric = worker->study->fabric;
    const IbfGraph *graph = worker->study->routing->graph;
    if (ibf_port_node(fabric, port)->kind != IBF_NODE_SWITCH)
        port = fabric->ports[port].peer;
    if (ibf_port_node(fabric, port)->kind != IBF_NODE_SWITCH)
        return false;
    ibf_repairer_cut(worker->repairers[graph->places[port].plane],
                     ibf_graph_destination(graph, port)->sw, fabric->ports[port].number);
    return true;
}

/* Repairs each plane, and sums up. `certain` says whether the impact is complete, but for
 * throughput. */
static bool repair(const Worker *worker, const GArray *damage, IbfImpact *impact, bool *certain)
{
    const IbfFailStudy *study = worker->study;
    *certain = true;
    IBF_EACH (const IbfLinkChange *, change, damage)
        if (change->down && study->fabric->ports[change->port].peer != IBF_NONE)
            *certain &= cut_link(worker, change->port);
    IbfFailState state = {.cut_off = study->baseline.before.cut_off,
                          .pairs_lost = study->baseline.before.pairs_lost};
    *impact = (IbfImpact){.method = "repair"};
    uint64_t broken = 0, stale_load = 0;
    bool repaired = true, split = false;
    for (uint32_t p = 0; p < study->routing->graph->plane_count; p++) {
        if (!worker->repairers[p])
            continue;
        worker->repairs[p] = ibf_repairer_run(worker->repairers[p]);
        const IbfRepair *own = &worker->repairs[p];
        repaired &= own->repaired;
        split |= own->split;
        *certain &= own->certain;
        broken += own->broken_pairs;
        stale_load = MAX(stale_load, own->stale_load);
        state.pairs_lost += own->parted_pairs;
        state.max_link_load = MAX(state.max_link_load, own->load);
        state.credit_loop |= own->credit_loop;
        impact->entries_changed += own->entry_count;
        impact->sls_changed += own->moved_paths;
        impact->changeover = MAX(impact->changeover, own->changeover);
    }
    if (split)
        state.cut_off = ibf_damage_cut_off(damage, study->fabric, NULL);
    impact->stale = impact->rerouted = state;
    impact->stale.pairs_lost += broken;
    impact->stale.max_link_load = stale_load;
    return repaired;
}

/* Parts each row of SLs that hosts of several switches share. */
static bool split_rows(IbfTables *tables, const IbfPlane *plane, GError **error)
{
    g_autoptr(GHashTable) rows = ibf_number_table_new();
    g_autofree uint32_t *row_of = g_new0(uint32_t, plane->destination_count);
    for (uint32_t d = 0; d < plane->destination_count; d++) {
        const uint64_t key = (uint64_t)tables->paths.row_of[d] << 32 |
                             (d < plane->host_count ? plane->destinations[d].sw : IBF_NO_SWITCH);
        if ((row_of[d] = ibf_number_index_get(rows, key)) == IBF_NONE)
            ibf_number_index_put(rows, key, row_of[d] = g_hash_table_size(rows));
    }
    IbfTables old = {.stride = tables->stride, .paths = tables->paths};
    tables->paths = (IbfPathSls){0};
    const bool made = ibf_tables_add_sls(tables, plane, g_hash_table_size(rows), error);
    for (uint32_t d = 0; made && d < plane->destination_count; d++)
        memcpy(tables->paths.sls + (tables->paths.row_of[d] = row_of[d]) * tables->stride,
               old.paths.sls + old.paths.row_of[d] * tables->stride, plane->column_count);
    ibf_tables_drop_sls(&old);
    return made;
}

static bool apply_sls(IbfRouting *routing, const IbfPlane *whole, const IbfRepair *repair,
                      GError **error)
{
    g_autofree uint16_t *lids = ibf_plane_column_lids(whole);
    g_autofree bool *split = g_new0(bool, routing->graph->plane_count);
    for (const IbfNewSl *change = repair->sls; change < repair->sls + repair->sl_count; change++) {
        const IbfPlace place =
            routing->graph->places[whole->destinations[whole->switches[change->sw].self].port];
        const IbfPlane *plane = &routing->graph->planes[place.plane];
        IbfTables *tables = &routing->tables[place.plane];
        if (!split[place.plane] && !(split[place.plane] = split_rows(tables, plane, error)))
            return false;
        const IbfSwitch *sw = &plane->switches[plane->destinations[place.destination].sw];
        const uint32_t column = ibf_plane_find_column(plane, lids[change->column]);
        for (uint32_t h = sw->first_host; h < sw->first_host + sw->host_count; h++)
            tables->paths.sls[tables->paths.row_of[h] * tables->stride + column] = change->sl;
    }
    return true;
}

static IbfRouting *apply_repairs(const Worker *worker, const IbfDamaged *damaged, GError **error)
{
    const IbfFabric *fabric = damaged->fabric;
    g_autoptr(IbfRouting) routing = ibf_routing_carry(damaged->stale, fabric, fabric, error);
    const IbfGraph *whole = worker->study->routing->graph;
    for (uint32_t p = 0; routing && p < whole->plane_count; p++) {
        const IbfPlane *plane = &whole->planes[p];
        const IbfRepair *own = &worker->repairs[p];
        g_autofree uint16_t *lids = own->entry_count ? ibf_plane_column_lids(plane) : NULL;
        for (uint32_t i = 0; lids && i < own->entry_count; i++)
            ibf_routing_set(routing, fabric, plane->switches[own->entries[i].sw].node,
                            lids[own->entries[i].column], own->entries[i].port, NULL);
        if (own->sl_count && !apply_sls(routing, plane, own, error))
            return NULL;
    }
    return g_steal_pointer(&routing);
}

static bool adopt(const Worker *worker, IbfRouting *routing, IbfImpact *impact, IbfDamaged *damaged,
                  GError **error)
{
    g_clear_pointer(&damaged->rerouted, ibf_routing_unref);
    damaged->rerouted = routing;
    g_autoptr(IbfCheck) check = routing ? measure(worker->study, worker->threads, damaged->fabric,
                                                  routing, &impact->rerouted, error)
                                        : NULL;
    return check != NULL;
}

/* In place of a repair, the engine keeps to the lanes in use, and the fallback steps in unless the
 * result is sound. */
static bool run_engine(const Worker *worker, IbfImpact *impact, IbfDamaged *damaged, GError **error)
{
    const IbfFailStudy *study = worker->study;
    const bool full = study->options.full;
    IbfRouteOptions options = study->options.route;
    options.threads = worker->threads;
    options.min_hops = NULL;
    options.monitor = NULL;
    options.lanes = full ? options.lanes : study->routing->lanes;
    const IbfEngine *engine = study->options.engine;
    /* Where an engine declines, OpenSM runs minhop. A repair must give tables with no new credit
     * loop, which `balanced` can make for any fabric. */
    const IbfEngine *second = full ? &ibf_engine_minhop : &ibf_engine_balanced;
    g_autoptr(GError) cause = NULL;
    IbfRouting *routing = ibf_route(damaged->fabric, engine, &options, &cause);
    if (!routing && cause->code != IBF_ERROR_ROUTING) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    impact->method = engine->name;
    if (routing && !adopt(worker, routing, impact, damaged, error))
        return false;
    if (routing && (full || engine == second ||
                    (impact->rerouted.credit_loop <= study->baseline.before.credit_loop &&
                     impact->rerouted.pairs_lost ==
                         ibf_pairs_count(damaged->fabric, routing->graph, true, NULL).apart_pairs)))
        return true;
    impact->method = second->name;
    return adopt(worker, ibf_route(damaged->fabric, second, &options, error), impact, damaged,
                 error);
}

IBF_VECTORISED static uint32_t count_unequal(const uint8_t *a, const uint8_t *b, uint32_t size)
{
    uint32_t count = 0;
#pragma omp simd reduction(+ : count)
    for (uint32_t i = 0; i < size; i++)
        count += a[i] != b[i];
    return count;
}

/* Neighbouring hosts mostly share their rows, and then their count too. */
static uint64_t count_moved(const IbfPlane *plane, const IbfTables *old, const IbfTables *new)
{
    if (!old->paths.sls && !new->paths.sls)
        return 0;
    g_autofree uint8_t *zeros = g_new0(uint8_t, plane->column_count);
    const uint8_t *last[2] = {NULL, NULL};
    uint64_t moved = 0, in_row = 0;
    for (uint32_t h = 0; h < plane->host_count; h++) {
        const IbfDestination *host = &plane->destinations[h];
        const uint8_t *was =
            old->paths.sls ? old->paths.sls + old->paths.row_of[h] * old->stride : zeros;
        const uint8_t *is =
            new->paths.sls ? new->paths.sls + new->paths.row_of[h] * new->stride : zeros;
        if (was != last[0] || is != last[1])
            in_row = count_unequal(last[0] = was, last[1] = is, plane->host_column_count);
        moved += in_row - count_unequal(was + host->column, is + host->column, ibf_lid_count(host));
    }
    return moved;
}

static bool assess(const Worker *worker, const GArray *damage, bool repaired, IbfImpact *impact,
                   IbfDamaged *damaged, GError **error)
{
    const IbfFailStudy *study = worker->study;
    *impact = (IbfImpact){.method = "repair"};
    damaged->fabric = ibf_damage_apply(damage, study->fabric);
    damaged->stale = ibf_routing_carry(study->routing, study->fabric, damaged->fabric, error);
    g_autoptr(IbfCheck) check = damaged->stale ? measure(study, worker->threads, damaged->fabric,
                                                         damaged->stale, &impact->stale, error)
                                               : NULL;
    if (!check ||
        !(repaired ? adopt(worker, apply_repairs(worker, damaged, error), impact, damaged, error)
                   : run_engine(worker, impact, damaged, error)))
        return false;
    const IbfGraph *graph = damaged->stale->graph;
    for (uint32_t p = 0; p < graph->plane_count; p++) {
        const IbfPlane *plane = &graph->planes[p];
        const IbfTables *old = &damaged->stale->tables[p], *new = &damaged->rerouted->tables[p];
        for (uint32_t sw = 0; sw < plane->switch_count; sw++)
            impact->entries_changed += count_unequal(ibf_tables_row(old, sw),
                                                     ibf_tables_row(new, sw), plane->column_count);
        impact->sls_changed += count_moved(plane, old, new);
        if (impact->changeover != IBF_CHANGEOVER_UNSAFE) {
            const IbfChangeover own = ibf_changeover_judge(plane, old, new, worker->threads);
            impact->changeover = MAX(impact->changeover, own);
        }
    }
    return true;
}

bool ibf_fail_assess(const IbfFailStudy *study, const GArray *damage, IbfImpact *impact,
                     IbfDamaged *damaged, GError **error)
{
    if (!ibf_routing_fits(study->routing, study->fabric, error))
        return false;
    g_auto(Worker) worker = make_worker(study, study->options.route.threads);
    g_auto(IbfDamaged) unwanted = {0};
    bool certain;
    const bool repaired = study->bases && repair(&worker, damage, impact, &certain);
    return assess(&worker, damage, repaired, impact, damaged ? damaged : &unwanted, error) &&
           ibf_monitor_check(study->options.route.monitor, error);
}

static bool run_scenario(const Worker *worker, const IbfScenarios *scenarios, uint32_t index,
                         GArray *damage, GError **error)
{
    if (!scenarios->describe(scenarios->data, index, g_array_set_size(damage, 0)))
        return true;
    IbfImpact impact;
    bool certain = false;
    const bool repaired = worker->study->bases && repair(worker, damage, &impact, &certain);
    g_auto(IbfDamaged) damaged = {0};
    if ((!repaired || !certain || worker->study->options.traffic.pattern) &&
        !assess(worker, damage, repaired, &impact, &damaged, error))
        return false;
    bool kept;
#pragma omp critical(ibf_fail_finish)
    kept = scenarios->finish(scenarios->data, index, &impact, error);
    return kept;
}

bool ibf_fail_assess_many(const IbfFailStudy *study, const IbfScenarios *scenarios, GError **error)
{
    IbfMonitor *monitor = study->options.route.monitor;
    GError *first = NULL;
    const uint64_t steps = (uint64_t)scenarios->count * study->fabric->port_count;
    IBF_PARALLEL (ibf_thread_count(study->options.route.threads, steps)) {
        g_auto(Worker) worker = make_worker(study, 1);
        g_autoptr(GArray) damage = ibf_damage_new();
#pragma omp for schedule(monotonic : dynamic) nowait
        for (uint32_t index = 0; index < scenarios->count; index++) {
            GError *own = NULL;
            if (!g_atomic_pointer_get(&first) &&
                ibf_monitor_step(monitor, "trying failures", index, scenarios->count) &&
                !run_scenario(&worker, scenarios, index, damage, &own) &&
                !g_atomic_pointer_compare_and_exchange(&first, NULL, own))
                g_error_free(own);
        }
    }
    if (first)
        g_propagate_error(error, first);
    return !first && ibf_monitor_check(monitor, error);
}

int ibf_impact_compare(const IbfImpact *a, const IbfImpact *b)
{
    const IbfFailState *x = &a->rerouted, *y = &b->rerouted;
    const double excess[] = {
        (double)x->cut_off.hosts - y->cut_off.hosts,
        (double)x->pairs_lost - (double)y->pairs_lost,
        x->credit_loop - y->credit_loop,
        y->throughput - x->throughput,
        (double)x->max_link_load - (double)y->max_link_load,
        (double)a->stale.pairs_lost - (double)b->stale.pairs_lost,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(excess); i++)
        if (excess[i] != 0)
            return excess[i] > 0 ? -1 : 1;
    return 0;
}
