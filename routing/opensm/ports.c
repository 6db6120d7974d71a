/* Each switch works alone. It routes the first LID of every destination, then every second LID, and
 * so on. A first LID takes the least loaded candidate; later ones are steered away from it. */
#include "routing/opensm/ports.h"

#include "ibsim/base/monitor.h"
#include "routing/chooser.h"
#include "routing/opensm/order.h"
#include "routing/runs.h"

typedef struct {
    const IbfRouteTask *task;
    const IbfPortRule *rule;
    const IbfRun *runs, *runs_end;
    uint32_t passes;

    uint32_t sw;
    IbfCandidates candidates;
    IbfChooser chooser;
    IbfSlots same_system[256], same_node[256]; /* by slot: the links that lead where it does */
} Worker;

static void group_links(Worker *worker)
{
    const IbfPlane *plane = worker->task->plane;
    const IbfSwitch *self = &plane->switches[worker->sw];
    const IbfLink *links = &plane->links[self->first_link];
    uint64_t system[256];
    for (unsigned a = 0; a < self->link_count; a++)
        system[a] = worker->task->fabric->nodes[plane->switches[links[a].to].node].system_guid;
    for (unsigned a = 0; a < self->link_count; a++) {
        worker->same_system[a] = worker->same_node[a] = (IbfSlots){{0}};
        for (unsigned b = 0; b < self->link_count; b++) {
            if (system[a] == system[b])
                ibf_slots_add(&worker->same_system[a], b);
            if (links[a].to == links[b].to)
                ibf_slots_add(&worker->same_node[a], b);
        }
    }
}

static bool adds_load(const Worker *worker, const IbfRun *run)
{
    return run->hosts || ibf_is_end_port(&worker->task->plane->destinations[run->first]);
}

/* Offers the chooser the candidates for a run on another switch, and is false if there are none. */
IBF_INLINE bool offer(Worker *worker, const IbfRun *run, unsigned words)
{
    IbfSlots set = ibf_candidates_get(&worker->candidates, run->sw, words);
    if (!ibf_slots_any(set, words))
        return false;
    if (worker->rule->one_neighbour)
        set = ibf_slots_and(set, worker->same_node[ibf_slots_first(set, words)], words);
    ibf_chooser_offer(&worker->chooser, set, words);
    return true;
}

IBF_INLINE void route_first_lids(Worker *worker, uint8_t *row, unsigned words)
{
    for (const IbfRun *run = worker->runs; run < worker->runs_end; run++) {
        if (run->sw == worker->sw) {
            ibf_run_deliver(run, worker->task->plane, row);
            continue;
        }
        if (!offer(worker, run, words)) {
            memset(row + run->column, IBF_NO_ROUTE, run->column_count);
            continue;
        }
        uint8_t ports[IBF_MAX_NODE_PORTS];
        const uint32_t count = run->column_count >> run->lmc;
        ibf_chooser_spread(&worker->chooser, run->lmc ? ports : row + run->column, count,
                           adds_load(worker, run), words);
        for (uint32_t i = 0; run->lmc && i < count; i++)
            row[run->column + (i << run->lmc)] = ports[i];
    }
}

/* The members of a set with slots above this one. */
IBF_INLINE IbfSlots above(IbfSlots set, unsigned slot, unsigned words)
{
    for (unsigned w = 0; w < words; w++)
        if (words == 1 || w == slot / 64)
            set.word[w] &= ~UINT64_C(1) << slot % 64;
        else if (w < slot / 64)
            set.word[w] = 0;
    return set;
}

/* A scan starts above the previous LID's link and wraps round. This is what it meets first. */
IBF_INLINE unsigned first_in_scan(IbfSlots set, unsigned previous, unsigned words)
{
    const IbfSlots later = above(set, previous, words);
    return ibf_slots_first(ibf_slots_any(later, words) ? later : set, words);
}

/* Every candidate's neighbour has had some of this destination's `done` LIDs. The lightest link
 * wins, and among equals one whose neighbour has had fewer than that of any earlier leader of the
 * scan, even a leader that was heavier. dor has one neighbour, so it counts for each link instead,
 * and always scans from the lowest. */
IBF_INLINE unsigned choose_again(const Worker *worker, IbfSlots candidates, const uint8_t *entries,
                                 uint32_t done, unsigned words)
{
    const uint8_t *slot_of = worker->task->plane->slot[worker->sw];
    const bool by_link = worker->rule->one_neighbour;
    uint32_t least = UINT32_MAX, fewest = UINT32_MAX;
    unsigned leader = 0;
    while (ibf_slots_any(candidates, words)) {
        const unsigned slot = by_link
                                  ? ibf_slots_first(candidates, words)
                                  : first_in_scan(candidates, slot_of[entries[done - 1]], words);
        const uint32_t load = worker->chooser.load[slot];
        ibf_slots_remove(&candidates, slot, words);
        if (load > least)
            continue;
        uint32_t had = 0;
        for (uint32_t i = 0; i < done; i++)
            had += by_link ? slot_of[entries[i]] == slot
                           : ibf_slots_has(worker->same_node[slot], slot_of[entries[i]], words);
        if (load < least || had < fewest) {
            leader = slot;
            least = load;
            fewest = MIN(fewest, had);
        }
    }
    return leader;
}

/* The link for a destination's next LID, given the entries of the `done` before it. */
IBF_INLINE unsigned choose_later(Worker *worker, IbfSlots candidates, const uint8_t *entries,
                                 uint32_t done, unsigned words)
{
    const uint8_t *slot_of = worker->task->plane->slot[worker->sw];
    if (worker->rule->one_neighbour)
        return choose_again(worker, candidates, entries, done, words);
    IbfSlots new_system = candidates, new_node = candidates;
    for (uint32_t i = 0; i < done && ibf_slots_any(new_node, words); i++) {
        new_system = ibf_slots_without(new_system, worker->same_system[slot_of[entries[i]]], words);
        new_node = ibf_slots_without(new_node, worker->same_node[slot_of[entries[i]]], words);
    }
    if (!ibf_slots_any(new_node, words))
        return choose_again(worker, candidates, entries, done, words);
    const IbfSlots part = ibf_slots_any(new_system, words) ? new_system : new_node;
    return first_in_scan(ibf_chooser_best(&worker->chooser, part, words),
                         slot_of[entries[done - 1]], words);
}

IBF_INLINE void route_later_lids(Worker *worker, uint8_t *row, uint32_t pass, unsigned words)
{
    for (const IbfRun *run = worker->runs; run < worker->runs_end; run++) {
        if (pass >> run->lmc || run->sw == worker->sw || !offer(worker, run, words))
            continue;
        const IbfSlots candidates = worker->chooser.among;
        const bool loads = adds_load(worker, run), forced = ibf_slots_count(candidates, words) == 1;
        for (uint32_t first = 0; first < run->column_count; first += 1U << run->lmc) {
            uint8_t *entries = row + run->column + first;
            const unsigned slot = forced ? ibf_slots_first(candidates, words)
                                         : choose_later(worker, candidates, entries, pass, words);
            entries[pass] = worker->chooser.port[slot];
            if (loads)
                ibf_chooser_load(&worker->chooser, slot, words);
        }
    }
}

IBF_INLINE void fill_row(Worker *worker, unsigned words)
{
    uint8_t *row = ibf_tables_row(worker->task->tables, worker->sw);
    route_first_lids(worker, row, words);
    for (uint32_t pass = 1; pass < worker->passes; pass++)
        route_later_lids(worker, row, pass, words);
}

IBF_VECTORISED static void route_switch(Worker *worker, uint32_t sw)
{
    const IbfPlane *plane = worker->task->plane;
    worker->sw = sw;
    if (worker->rule->find)
        worker->rule->find(worker->rule->data, &worker->candidates, sw);
    else
        ibf_candidates_find_shortest(&worker->candidates, plane, worker->task->distances, sw);
    ibf_chooser_init(&worker->chooser, plane, sw);
    if (worker->passes > 1 || worker->rule->one_neighbour)
        group_links(worker);
    if (ibf_slot_words(&plane->switches[sw]) == 1)
        fill_row(worker, 1);
    else
        fill_row(worker, IBF_SLOT_WORDS);
}

void ibf_opensm_choose_ports(const IbfRouteTask *task, const IbfPortRule *rule)
{
    const IbfPlane *plane = task->plane;
    g_auto(IbfOpensmOrder) order;
    ibf_opensm_order_init(&order, task->fabric, plane);
    g_autoptr(GArray) list = ibf_runs_new(plane, order.destinations);
    const IbfRun *runs = (const IbfRun *)list->data;
    uint32_t passes = 1;
    for (uint32_t i = 0; i < list->len; i++)
        passes = MAX(passes, 1U << runs[i].lmc);
    const uint64_t steps = (uint64_t)plane->switch_count * plane->column_count;
#pragma omp parallel num_threads(ibf_thread_count(task->options->threads, steps))
    {
        Worker worker = {.task = task,
                         .rule = rule,
                         .runs = runs,
                         .runs_end = runs + list->len,
                         .passes = passes};
        ibf_candidates_init(&worker.candidates, task->distances);
#pragma omp for schedule(dynamic, 16) nowait
        for (uint32_t sw = 0; sw < plane->switch_count; sw++)
            if (ibf_monitor_step(task->options->monitor, "routing", sw, plane->switch_count))
                route_switch(&worker, sw);
        ibf_candidates_clear(&worker.candidates);
    }
}
