/* Each switch works alone. It routes the first LID of every destination, then every second LID, and
 * so on. A first LID takes the least loaded candidate; later ones are steered away from it. */
#include "routing/engines/opensm/ports.h"

#include "ibsim/base/monitor.h"
#include "routing/engines/opensm/order.h"
#include "routing/paths/chooser.h"
#include "routing/paths/runs.h"

typedef struct {
    const IbfRouteTask *task;
    const IbfPortRule *rule;
    const IbfRun *runs, *runs_end;
    uint32_t passes;

    uint32_t sw;
    IbfCandidates candidates;
    IbfChooser chooser;
    uint8_t *ports; /* scratch, with room for every destination */
    IbfNeighbours neighbours;

    /* A destination's LIDs so far, counted only once every candidate's neighbour has had one. */
    uint8_t *counted;     /* by destination: how many */
    uint8_t *had;         /* by destination and counter */
    uint8_t counter[256]; /* by slot: the first of the links that count together with it */
    unsigned most_links;
} Worker;

static void group_links(Worker *worker)
{
    const IbfPlane *plane = worker->task->plane;
    const IbfSwitch *self = &plane->switches[worker->sw];
    const IbfLink *links = &plane->links[self->first_link];
    uint64_t system[256];
    for (unsigned a = 0; a < self->link_count; a++)
        system[a] = worker->task->fabric->nodes[plane->switches[links[a].to].node].system_guid;
    ibf_neighbours_init(&worker->neighbours, links, system, self->link_count);
    for (unsigned a = 0; a < self->link_count; a++) {
        const unsigned first = ibf_slots_first(worker->neighbours.same_node[a], IBF_SLOT_WORDS);
        worker->counter[a] = (uint8_t)(worker->rule->one_neighbour ? a : first);
    }
    memset(worker->counted, 0, plane->destination_count);
}

static bool adds_load(const Worker *worker, const IbfRun *run)
{
    return run->hosts || ibf_is_end_port(&worker->task->plane->destinations[run->first]);
}

/* There are none for a run on the worker's own switch. */
IBF_INLINE IbfSlots candidates_for(const Worker *worker, const IbfRun *run, unsigned words)
{
    if (run->sw == worker->sw)
        return (IbfSlots){{0}};
    const IbfSlots set = ibf_candidates_get(&worker->candidates, run->sw, words);
    if (!worker->rule->one_neighbour || !ibf_slots_any(set, words))
        return set;
    return ibf_slots_and(set, worker->neighbours.same_node[ibf_slots_first(set, words)], words);
}

static inline uint32_t destinations_in(const IbfRun *run)
{
    return run->column_count >> run->lmc;
}

/* Routes the first LIDs of a run, and of the runs of hosts after it that have the same candidates,
 * in one go. Returns the last run that it took. */
IBF_INLINE const IbfRun *route_stretch(Worker *worker, const IbfRun *first, uint8_t *row,
                                       unsigned words)
{
    const IbfRun *end = first + 1;
    uint32_t count = destinations_in(first);
    while (first->hosts && end < worker->runs_end && end->hosts &&
           ibf_slots_equal(candidates_for(worker, end, words), worker->chooser.among, words))
        count += destinations_in(end++);
    ibf_chooser_spread(&worker->chooser, worker->ports, count, true, words);
    const uint8_t *port = worker->ports;
    for (const IbfRun *run = first; run < end; port += destinations_in(run++)) {
        if (run->lmc == 0)
            memcpy(row + run->column, port, run->column_count);
        else
            for (uint32_t i = 0; i < destinations_in(run); i++)
                row[run->column + (i << run->lmc)] = port[i];
    }
    return end - 1;
}

/* Where there is only one way to go, this fills the later LIDs too. */
IBF_INLINE void route_first_lids(Worker *worker, uint8_t *row, unsigned words)
{
    IbfChooser *chooser = &worker->chooser;
    for (const IbfRun *run = worker->runs; run < worker->runs_end; run++) {
        const IbfSlots candidates = candidates_for(worker, run, words);
        const unsigned choices = ibf_slots_count(candidates, words);
        if (run->sw == worker->sw) {
            ibf_run_deliver(run, worker->task->plane, row);
        } else if (choices == 0) {
            memset(row + run->column, IBF_NO_ROUTE, run->column_count);
        } else if (choices == 1) {
            const unsigned slot = ibf_slots_first(candidates, words);
            row[run->column] = chooser->port[slot];
            if (run->column_count > 1)
                memset(row + run->column, chooser->port[slot], run->column_count);
            if (adds_load(worker, run))
                ibf_chooser_load_by(chooser, slot, destinations_in(run), words);
        } else {
            ibf_chooser_offer(chooser, candidates, words);
            if (adds_load(worker, run))
                run = route_stretch(worker, run, row, words);
            else
                ibf_chooser_spread(chooser, row + run->column, 1, false, words);
        }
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
IBF_INLINE unsigned choose_again(const Worker *worker, IbfSlots candidates, uint32_t destination,
                                 const uint8_t *entries, uint32_t done, unsigned words)
{
    const uint8_t *slot_of = worker->task->plane->slot[worker->sw];
    uint8_t *had_by = worker->had + (size_t)destination * worker->most_links;
    if (!worker->counted[destination])
        memset(had_by, 0, worker->most_links);
    for (uint32_t i = worker->counted[destination]; i < done; i++)
        had_by[worker->counter[slot_of[entries[i]]]]++;
    worker->counted[destination] = (uint8_t)done;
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
        const uint32_t had = had_by[worker->counter[slot]];
        if (load < least || had < fewest) {
            leader = slot;
            least = load;
            fewest = MIN(fewest, had);
        }
    }
    return leader;
}

/* The link for a destination's next LID, given the entries of the `done` before it. */
IBF_INLINE unsigned choose_later(Worker *worker, IbfSlots candidates, uint32_t destination,
                                 const uint8_t *entries, uint32_t done, unsigned words)
{
    const uint8_t *slot_of = worker->task->plane->slot[worker->sw];
    if (worker->rule->one_neighbour || worker->counted[destination])
        return choose_again(worker, candidates, destination, entries, done, words);
    IbfSlots new_system = candidates, new_node = candidates;
    for (uint32_t i = 0; i < done && ibf_slots_any(new_node, words); i++) {
        new_system = ibf_slots_without(new_system,
                                       worker->neighbours.same_system[slot_of[entries[i]]], words);
        new_node =
            ibf_slots_without(new_node, worker->neighbours.same_node[slot_of[entries[i]]], words);
    }
    if (!ibf_slots_any(new_node, words))
        return choose_again(worker, candidates, destination, entries, done, words);
    const IbfSlots part = ibf_slots_any(new_system, words) ? new_system : new_node;
    return first_in_scan(ibf_chooser_best(&worker->chooser, part, words),
                         slot_of[entries[done - 1]], words);
}

IBF_INLINE void route_later_lids(Worker *worker, uint8_t *row, uint32_t pass, unsigned words)
{
    IbfChooser *chooser = &worker->chooser;
    for (const IbfRun *run = worker->runs; run < worker->runs_end; run++) {
        if (pass >> run->lmc)
            continue;
        const IbfSlots candidates = candidates_for(worker, run, words);
        const unsigned choices = ibf_slots_count(candidates, words);
        const bool loads = adds_load(worker, run);
        if (choices == 1 && loads)
            ibf_chooser_load_by(chooser, ibf_slots_first(candidates, words), destinations_in(run),
                                words);
        if (choices <= 1)
            continue;
        ibf_chooser_offer(chooser, candidates, words);
        for (uint32_t first = 0; first < run->column_count; first += 1U << run->lmc) {
            uint8_t *entries = row + run->column + first;
            const unsigned slot = choose_later(worker, candidates, run->first + (first >> run->lmc),
                                               entries, pass, words);
            entries[pass] = chooser->port[slot];
            if (loads)
                ibf_chooser_load(chooser, slot, words);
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
    g_autoptr(IbfArena) shared = ibf_arena_new();
    const IbfOpensmOrder order = ibf_opensm_order(task->fabric, plane, shared);
    g_autoptr(GArray) list = ibf_runs_new(plane, order.destinations);
    const IbfRun *runs = (const IbfRun *)list->data;
    uint32_t passes = 1;
    for (uint32_t i = 0; i < list->len; i++)
        passes = MAX(passes, 1U << runs[i].lmc);
    unsigned most_links = 0;
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        most_links = MAX(most_links, plane->switches[sw].link_count);
    const uint64_t steps = (uint64_t)plane->switch_count * plane->column_count;
    IBF_PARALLEL (ibf_thread_count(task->options->threads, steps)) {
        g_autoptr(IbfArena) arena = ibf_arena_new();
        Worker worker = {.task = task,
                         .rule = rule,
                         .runs = runs,
                         .runs_end = runs + list->len,
                         .passes = passes};
        worker.ports = IBF_NEW(arena, uint8_t, plane->destination_count);
        worker.most_links = most_links;
        worker.counted = IBF_NEW(arena, uint8_t, plane->destination_count);
        worker.had = passes > 1
                         ? IBF_NEW(arena, uint8_t, (size_t)plane->destination_count * most_links)
                         : NULL;
        ibf_candidates_init(&worker.candidates, task->distances, arena);
#pragma omp for schedule(dynamic, 16) nowait
        for (uint32_t sw = 0; sw < plane->switch_count; sw++)
            if (ibf_monitor_step(task->options->monitor, "routing", sw, plane->switch_count))
                route_switch(&worker, sw);
    }
}
