/* ibdm's two engines. Each switch works alone, through LIDs in rising order, and takes the least
 * subscribed of its ports on a shortest path. `enhanced` first steers a host's LIDs apart. */
#include "ibsim/base/monitor.h"
#include "routing/engine.h"
#include "routing/paths/candidates.h"
#include "routing/paths/chooser.h"
#include "routing/paths/runs.h"

typedef struct {
    const IbfRouteTask *task;
    const GArray *runs;
    IbfCandidates candidates;
    IbfChooser chooser;
    IbfNeighbours neighbours;
    uint64_t selections[IBF_SELECTION_KINDS];
} Worker;

static void group_links(Worker *worker, uint32_t sw)
{
    const IbfPlane *plane = worker->task->plane;
    const IbfLink *links = &plane->links[plane->switches[sw].first_link];
    uint64_t system[256];
    for (unsigned slot = 0; slot < plane->switches[sw].link_count; slot++)
        system[slot] = plane->switches[links[slot].to].system;
    ibf_neighbours_init(&worker->neighbours, links, system, plane->switches[sw].link_count);
}

/* A host's first LID always finds a new system; with one way to go, no other does. */
static void count_plain_selections(Worker *worker, const IbfRun *run)
{
    const uint32_t hosts = run->hosts ? run->column_count >> run->lmc : 0;
    worker->selections[IBF_SELECTED_NEW_SYSTEM] += hosts;
    worker->selections[IBF_SELECTED_BY_LOAD] += (hosts << run->lmc) - hosts;
}

IBF_INLINE void steer_apart(Worker *worker, const IbfRun *run, uint8_t *restrict entries,
                            unsigned words)
{
    IbfChooser *chooser = &worker->chooser;
    const IbfSlots all = chooser->among;
    const uint32_t lids = 1U << run->lmc, count = run->column_count;
    uint32_t to_system = 0, to_node = 0;
    for (uint32_t first = 0; first < count; first += lids) {
        IbfSlots new_system = all, new_node = all;
        for (uint32_t i = first; i < first + lids; i++) {
            IbfSlots part = all;
            if (ibf_slots_any(new_system, words)) {
                part = new_system;
                to_system++;
            } else if (ibf_slots_any(new_node, words)) {
                part = new_node;
                to_node++;
            }
            const unsigned slot = ibf_slots_first(ibf_chooser_best(chooser, part, words), words);
            ibf_chooser_load(chooser, slot, words);
            entries[i] = chooser->port[slot];
            new_system = ibf_slots_without(new_system, worker->neighbours.same_system[slot], words);
            new_node = ibf_slots_without(new_node, worker->neighbours.same_node[slot], words);
        }
    }
    worker->selections[IBF_SELECTED_NEW_SYSTEM] += to_system;
    worker->selections[IBF_SELECTED_NEW_NODE] += to_node;
    worker->selections[IBF_SELECTED_BY_LOAD] += count - to_system - to_node;
}

/* Routes a run, and the runs of hosts after it that have the same candidates, in one go. Returns
 * the last run that it took. */
IBF_INLINE const IbfRun *spread_stretch(Worker *worker, const IbfRun *first, const IbfRun *stop,
                                        uint8_t *row, unsigned words)
{
    const IbfRun *end = first + 1;
    uint32_t count = first->column_count;
    while (first->hosts && end < stop && end->hosts && end->lmc == first->lmc &&
           end->column == first->column + count &&
           ibf_slots_equal(ibf_candidates_get(&worker->candidates, end->sw, words),
                           worker->chooser.among, words))
        count += end++->column_count;
    ibf_chooser_spread(&worker->chooser, row + first->column, count, first->hosts, words);
    return end - 1;
}

IBF_INLINE void fill_row(Worker *worker, uint32_t sw, unsigned words)
{
    const bool enhanced = worker->task->engine == &ibf_engine_enhanced;
    uint8_t *row = ibf_tables_row(worker->task->tables, sw);
    const IbfRun *runs = (const IbfRun *)worker->runs->data;
    for (const IbfRun *run = runs, *end = runs + worker->runs->len; run < end; run++) {
        if (run->sw == sw) {
            ibf_run_deliver(run, worker->task->plane, row);
            count_plain_selections(worker, run);
            continue;
        }
        const IbfSlots candidates = ibf_candidates_get(&worker->candidates, run->sw, words);
        if (run->column_count == 1 && ibf_slots_count(candidates, words) == 1) {
            const unsigned slot = ibf_slots_first(candidates, words);
            row[run->column] = worker->chooser.port[slot];
            if (run->hosts)
                ibf_chooser_load_by(&worker->chooser, slot, 1, words);
            if (enhanced)
                count_plain_selections(worker, run);
            continue;
        }
        ibf_chooser_offer(&worker->chooser, candidates, words);
        if (enhanced && run->hosts && run->lmc && ibf_slots_count(candidates, words) > 1) {
            steer_apart(worker, run, row + run->column, words);
        } else {
            const IbfRun *first = run;
            run = spread_stretch(worker, first, enhanced && run->lmc ? run : end, row, words);
            for (; enhanced && first <= run; first++)
                count_plain_selections(worker, first);
        }
    }
}

IBF_VECTORISED static void route_switch(Worker *worker, uint32_t sw)
{
    const IbfPlane *plane = worker->task->plane;
    ibf_candidates_find_shortest(&worker->candidates, plane, worker->task->distances, sw);
    ibf_chooser_init(&worker->chooser, plane, sw);
    if (worker->task->engine == &ibf_engine_enhanced)
        group_links(worker, sw);
    if (ibf_slot_words(&plane->switches[sw]) == 1)
        fill_row(worker, sw, 1);
    else
        fill_row(worker, sw, IBF_SLOT_WORDS);
}

static bool route_by_subscriptions(const IbfRouteTask *task, GError **error G_GNUC_UNUSED)
{
    const IbfPlane *plane = task->plane;
    g_autoptr(GArray) runs = ibf_runs_new(plane, plane->by_lid);
    const uint64_t steps = (uint64_t)plane->switch_count * plane->column_count;
    IBF_PARALLEL (ibf_thread_count(task->options->threads, steps)) {
        g_autoptr(IbfArena) arena = ibf_arena_new();
        Worker worker = {.task = task, .runs = runs};
        ibf_candidates_init(&worker.candidates, task->distances, arena);
#pragma omp for schedule(dynamic, 16) nowait
        for (uint32_t sw = 0; sw < plane->switch_count; sw++)
            if (ibf_monitor_step(task->options->monitor, "routing", sw, plane->switch_count))
                route_switch(&worker, sw);
#pragma omp critical
        for (size_t kind = 0; kind < IBF_SELECTION_KINDS; kind++)
            task->routing->selections[kind] += worker.selections[kind];
    }
    return true;
}

const IbfEngine ibf_engine_standard = {
    .name = "standard",
    .summary = "ibdm's shortest paths, by fewest subscriptions",
    .route = route_by_subscriptions,
    .from_ibdm = true,
};

const IbfEngine ibf_engine_enhanced = {
    .name = "enhanced",
    .summary = "standard, with a host's LIDs sent through different systems and nodes",
    .route = route_by_subscriptions,
    .from_ibdm = true,
    .counts_selections = true,
};
