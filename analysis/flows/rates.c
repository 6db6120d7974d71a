/* Max-min fair rates by progressive filling: all rates rise together, and when a directed link is
 * full its flows stop rising. The count model is the same but that a stopped flow leaves nothing
 * over for the others.
 */
#include "analysis/flows/rates.h"

#include <math.h>

#include "ibsim/base/machine.h"
#include "ibsim/base/monitor.h"
#include "ibsim/base/random.h"

/* So small a part of a flow, or of a rate, is a rounding error. */
#define ROUNDING 1e-9

typedef struct {
    double rate; /* at which the directed link is full, or less: it only rises as flows stop */
    uint32_t egress;
} Event;

/* A bundle's long spread is brought up to date only when one of its directed links is looked at. */
typedef struct {
    double share; /* the least equal part along it, and its directed link */
    uint32_t limit;
    uint32_t rising;  /* a list of its flows, which may have stopped since */
    IbfSpare stopped; /* the flows that have, and the sum of their rates, not yet taken */
} Bundling;

enum {
    TIGHTEST = 1, /* for some flow, were that alone */
    SPREAD = 2,   /* a bundle crosses it */
};

struct IbfSolver {
    IbfArena *arena; /* with the struct itself */
    IbfTrafficModel model;
    IbfMonitor *monitor;
    const double *capacity;
    /* By egress: */
    double *share; /* an equal part of it */
    IbfSpare *spare;
    uint32_t *first, *count; /* among the crossings */
    uint8_t *marks;

    /* Of uint32_t, and of Bundling by bundle. */
    GArray *crossings; /* rising flows; and bundles that have some, numbered on from the flows */
    GArray *rising;    /* the flows that the count model does not settle */
    GArray *next;      /* by flow, in its bundle's list */
    GArray *stale;     /* the bundles with stopped flows to take */
    GArray *bundling;
    uint32_t rising_count;
    Event *heap;
    uint32_t heap_size;
};

static GArray *numbers_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(uint32_t));
}

static uint32_t *numbers(const GArray *array)
{
    return (void *)array->data;
}

static Bundling *bundling_of(const IbfSolver *solver, uint32_t bundle)
{
    return &g_array_index(solver->bundling, Bundling, bundle);
}

IbfSolver *ibf_solver_new(const IbfNetwork *network, IbfTrafficModel model, IbfMonitor *monitor)
{
    const uint32_t egresses = network->fabric->port_count;
    IbfArena *arena = ibf_arena_new();
    IbfSolver *solver = IBF_NEW(arena, IbfSolver, 1);
    *solver = (IbfSolver){
        .arena = arena,
        .model = model,
        .monitor = monitor,
        .capacity = network->capacity,
        .share = IBF_NEW(arena, double, egresses),
        .spare = IBF_NEW(arena, IbfSpare, egresses),
        .first = IBF_NEW(arena, uint32_t, egresses),
        .count = IBF_NEW(arena, uint32_t, egresses),
        .marks = IBF_NEW(arena, uint8_t, egresses),
        .crossings = numbers_new(),
        .rising = numbers_new(),
        .next = numbers_new(),
        .stale = numbers_new(),
        .bundling = g_array_new(FALSE, FALSE, sizeof(Bundling)),
        .heap = IBF_NEW(arena, Event, egresses),
    };
    return solver;
}

void ibf_solver_free(IbfSolver *solver)
{
    g_array_unref(solver->crossings);
    g_array_unref(solver->rising);
    g_array_unref(solver->next);
    g_array_unref(solver->stale);
    g_array_unref(solver->bundling);
    ibf_arena_free(solver->arena);
}

IBF_VECTORISED static void divide_all(double *restrict share, const double *restrict capacity,
                                      const double *restrict load, uint32_t count)
{
#pragma omp simd
    for (uint32_t egress = 0; egress < count; egress++)
        share[egress] = capacity[egress] / load[egress];
}

/* The first of these directed links, of which there must be some, that has the least share. */
IBF_INLINE uint32_t find_least(const double *share, const uint32_t *egress, const uint32_t *end)
{
    double least = INFINITY;
    for (const uint32_t *each = egress; each < end; each++)
        least = MIN(least, share[*each]);
    while (share[*egress] > least)
        egress++;
    return *egress;
}

static void cut_bundles(IbfSolver *solver, const IbfStage *stage)
{
    const uint32_t *egresses = stage->spreads.egress;
    g_array_set_size(solver->bundling, stage->bundles->len);
    for (uint32_t b = 0; b < stage->bundles->len; b++) {
        const IbfBundle *bundle = &g_array_index(stage->bundles, IbfBundle, b);
        Bundling *own = bundling_of(solver, b);
        *own = (Bundling){.share = INFINITY, .rising = IBF_NONE};
        if (bundle->first < bundle->end) {
            own->limit =
                find_least(solver->share, egresses + bundle->first, egresses + bundle->end);
            own->share = solver->share[own->limit];
        }
    }
}

/* Where all links have one rate, the least share is on the first link with the most flows. */
static void cut_by_counts(IbfStage *stage)
{
    const uint32_t *egresses = stage->paths.egress;
    const uint16_t *counts = stage->counts;
    const double capacity = stage->network->capacity[egresses[0]];
    for (IbfStageFlow *flow = stage->flows, *end = flow + stage->flow_count; flow < end; flow++) {
        uint64_t most = 0;
        for (uint32_t i = flow->first; i < flow->end; i++)
            most = MAX(most, (uint64_t)counts[egresses[i]] << 32 | ~i);
        flow->limit = egresses[~(uint32_t)most];
        flow->rate = capacity / (uint32_t)(most >> 32);
    }
}

static void cut_equally(IbfSolver *solver, IbfStage *stage)
{
    double *share = solver->share;
    if (stage->dense)
        divide_all(share, solver->capacity, stage->load, stage->network->fabric->port_count);
    for (uint32_t i = 0; !stage->dense && i < stage->touched_count; i++) {
        const uint32_t egress = stage->touched[i];
        share[egress] = solver->capacity[egress] / stage->load[egress];
    }
    cut_bundles(solver, stage);
    const uint32_t *egresses = stage->paths.egress;
    for (IbfStageFlow *flow = stage->flows; flow < stage->flows + stage->flow_count; flow++) {
        uint32_t limit = find_least(share, egresses + flow->first, egresses + flow->end);
        if (flow->bundle != IBF_NONE && bundling_of(solver, flow->bundle)->share < share[limit])
            limit = bundling_of(solver, flow->bundle)->limit;
        flow->limit = limit;
        flow->rate = share[limit];
    }
}

/* A flow never gets less than its equal part, so it is settled if that fills a link of its own.
 * The others are marked by having no limit. */
static void find_rising(IbfSolver *solver, IbfStage *stage)
{
    uint32_t *rising = numbers(g_array_set_size(solver->rising, stage->flow_count));
    solver->rising_count = 0;
    for (uint32_t f = 0; solver->model == IBF_MODEL_FAIR && f < stage->flow_count; f++) {
        IbfStageFlow *flow = &stage->flows[f];
        if (flow->rate < solver->capacity[stage->paths.egress[flow->first]] * (1 - ROUNDING)) {
            flow->limit = IBF_NONE;
            rising[solver->rising_count++] = f;
        }
    }
}

static void take_flow(IbfSolver *solver, const IbfStage *stage, const IbfStageFlow *flow)
{
    for (uint32_t i = flow->first; i < flow->end; i++)
        ibf_spare_take(&solver->spare[stage->paths.egress[i]], 1, flow->rate);
    if (flow->bundle == IBF_NONE)
        return;
    IbfSpare *stopped = &bundling_of(solver, flow->bundle)->stopped;
    if (stopped->flows == 0)
        g_array_append_val(solver->stale, flow->bundle);
    stopped->flows += 1;
    stopped->capacity += flow->rate;
}

static void take_stale_bundles(IbfSolver *solver, const IbfStage *stage)
{
    for (uint32_t s = 0; s < solver->stale->len; s++) {
        const uint32_t b = numbers(solver->stale)[s];
        const IbfBundle *bundle = &g_array_index(stage->bundles, IbfBundle, b);
        const IbfSpare stopped = bundling_of(solver, b)->stopped;
        const double mean_rate = stopped.capacity / stopped.flows;
        for (uint32_t i = bundle->first; i < bundle->end; i++)
            ibf_spare_take(&solver->spare[stage->spreads.egress[i]],
                           stage->spreads.part[i] * stopped.flows, mean_rate);
        bundling_of(solver, b)->stopped = (IbfSpare){0};
    }
    g_array_set_size(solver->stale, 0);
}

static void count_crossings(IbfSolver *solver, const IbfStage *stage, uint32_t f)
{
    const IbfStageFlow *flow = &stage->flows[f];
    const uint32_t *egresses = stage->paths.egress;
    for (uint32_t i = flow->first; i < flow->end; i++)
        solver->count[egresses[i]]++;
    solver->marks[find_least(solver->capacity, egresses + flow->first, egresses + flow->end)] |=
        TIGHTEST;
    if (flow->bundle == IBF_NONE)
        return;
    Bundling *own = bundling_of(solver, flow->bundle);
    const IbfBundle *bundle = &g_array_index(stage->bundles, IbfBundle, flow->bundle);
    for (uint32_t i = bundle->first; own->rising == IBF_NONE && i < bundle->end; i++) {
        solver->count[stage->spreads.egress[i]]++;
        solver->marks[stage->spreads.egress[i]] |= SPREAD;
    }
    numbers(solver->next)[f] = own->rising;
    own->rising = f;
}

static void sift_down(IbfSolver *solver, uint32_t at, Event event)
{
    Event *heap = solver->heap;
    for (uint32_t child; (child = 2 * at + 1) < solver->heap_size; at = child) {
        child += child + 1 < solver->heap_size && heap[child + 1].rate < heap[child].rate;
        if (heap[child].rate >= event.rate)
            break;
        heap[at] = heap[child];
    }
    heap[at] = event;
}

/* Links that fill at the same rate come in a scattered order, in which a few of them reach all
 * senders of an all-to-all. The nudge is far below what is reported. */
static Event event_at(uint32_t egress, double rate)
{
    return (Event){rate * (1 + 1e-16 * (double)(ibf_mix(egress) >> 52)), egress};
}

static void add_crossings(IbfSolver *solver, const uint32_t *egresses, uint32_t first, uint32_t end,
                          uint32_t number)
{
    for (uint32_t i = first; i < end; i++)
        numbers(solver->crossings)[--solver->first[egresses[i]]] = number;
}

static void list_crossings(IbfSolver *solver, const IbfStage *stage)
{
    for (uint32_t i = 0; i < stage->touched_count; i++) {
        const uint32_t egress = stage->touched[i];
        solver->spare[egress] = (IbfSpare){solver->capacity[egress], stage->load[egress]};
        solver->share[egress] = solver->capacity[egress] / stage->load[egress];
        solver->count[egress] = 0;
        solver->marks[egress] = 0;
    }
    g_array_set_size(solver->next, stage->flow_count);
    g_array_set_size(solver->stale, 0);
    for (uint32_t f = 0; f < stage->flow_count; f++) {
        if (stage->flows[f].limit == IBF_NONE)
            count_crossings(solver, stage, f);
        else
            take_flow(solver, stage, &stage->flows[f]);
    }
    uint32_t total = 0;
    for (uint32_t i = 0; i < stage->touched_count; i++)
        solver->first[stage->touched[i]] = total += solver->count[stage->touched[i]];
    g_array_set_size(solver->crossings, total);
    for (uint32_t r = 0; r < solver->rising_count; r++) {
        const uint32_t f = numbers(solver->rising)[r];
        add_crossings(solver, stage->paths.egress, stage->flows[f].first, stage->flows[f].end, f);
    }
    for (uint32_t b = 0; b < stage->bundles->len; b++) {
        const IbfBundle *bundle = &g_array_index(stage->bundles, IbfBundle, b);
        if (bundling_of(solver, b)->rising != IBF_NONE)
            add_crossings(solver, stage->spreads.egress, bundle->first, bundle->end,
                          stage->flow_count + b);
    }
}

/* Of the directed links that a flow has to itself, only the tightest can stop it. */
static void build_heap(IbfSolver *solver, const IbfStage *stage)
{
    solver->heap_size = 0;
    for (uint32_t i = 0; i < stage->touched_count; i++) {
        const uint32_t egress = stage->touched[i], count = solver->count[egress];
        const bool shared = count > 1 || solver->spare[egress].flows < stage->load[egress];
        if (stage->all_to_alls->len || solver->marks[egress] || (count && shared))
            solver->heap[solver->heap_size++] = event_at(egress, solver->share[egress]);
    }
    for (uint32_t at = solver->heap_size / 2; at-- > 0;)
        sift_down(solver, at, solver->heap[at]);
}

/* The next directed link to be full, or IBF_NONE. Raises the rate to where that happens. */
static uint32_t next_full(IbfSolver *solver, const IbfStage *stage, double *rate)
{
    while (solver->heap_size) {
        const Event top = solver->heap[0];
        const bool spread = stage->all_to_alls->len || solver->marks[top.egress] & SPREAD;
        if (spread && solver->stale->len)
            take_stale_bundles(solver, stage);
        const IbfSpare *spare = &solver->spare[top.egress];
        const bool idle = spare->flows < ROUNDING;
        const double full = idle || solver->model == IBF_MODEL_COUNT
                                ? solver->share[top.egress]
                                : spare->capacity / spare->flows;
        if (!idle && full > top.rate) {
            sift_down(solver, 0, event_at(top.egress, full));
            continue;
        }
        solver->heap_size--;
        sift_down(solver, 0, solver->heap[solver->heap_size]);
        if (!idle) {
            *rate = MAX(*rate, full);
            return top.egress;
        }
    }
    return IBF_NONE;
}

static void stop_flow(IbfSolver *solver, IbfStage *stage, uint32_t f, uint32_t egress, double rate)
{
    IbfStageFlow *flow = &stage->flows[f];
    if (flow->limit == IBF_NONE) {
        flow->limit = egress;
        flow->rate = rate;
        take_flow(solver, stage, flow);
        solver->rising_count--;
    }
}

static void stop_flows(IbfSolver *solver, IbfStage *stage, uint32_t egress, double rate)
{
    for (uint32_t i = 0; i < solver->count[egress]; i++) {
        const uint32_t number = numbers(solver->crossings)[solver->first[egress] + i];
        if (number < stage->flow_count) {
            stop_flow(solver, stage, number, egress, rate);
            continue;
        }
        uint32_t *list = &bundling_of(solver, number - stage->flow_count)->rising;
        for (; *list != IBF_NONE; *list = numbers(solver->next)[*list])
            stop_flow(solver, stage, *list, egress, rate);
    }
}

static void fill(IbfSolver *solver, IbfStage *stage)
{
    ibf_stage_list_egresses(stage);
    list_crossings(solver, stage);
    build_heap(solver, stage);
    g_autoptr(GPtrArray) runs =
        g_ptr_array_new_with_free_func((GDestroyNotify)ibf_all_to_all_run_free);
    IBF_EACH (const IbfStageAllToAll *, each, stage->all_to_alls)
        g_ptr_array_add(runs, ibf_all_to_all_run_new(stage, each, solver->spare));
    const uint32_t egresses = solver->heap_size;
    double rate = 0;
    bool settled = false;
    for (uint32_t egress; !settled && (egress = next_full(solver, stage, &rate)) != IBF_NONE;) {
        stop_flows(solver, stage, egress, rate);
        settled = solver->rising_count == 0;
        for (uint32_t i = 0; i < runs->len; i++) {
            ibf_all_to_all_run_stop(runs->pdata[i], egress, rate);
            settled &= ibf_all_to_all_run_settled(runs->pdata[i]);
        }
        if (runs->len && !ibf_monitor_step(solver->monitor, "filling links",
                                           egresses - solver->heap_size, egresses))
            return;
    }
}

static double throughput_of(const IbfTransfer *transfer)
{
    if (!transfer->sends)
        return 0;
    const double gbps = transfer->sends * transfer->rate, line_rate = transfer->from->line_rate;
    const double share = gbps > line_rate * (1 - ROUNDING) ? 1 : gbps / line_rate;
    return transfer->lost ? share * transfer->sends / (transfer->sends + transfer->lost) : share;
}

void ibf_solver_run(IbfSolver *solver, IbfStage *stage)
{
    if (stage->counted)
        cut_by_counts(stage);
    else
        cut_equally(solver, stage);
    find_rising(solver, stage);
    if (solver->rising_count || stage->all_to_alls->len)
        fill(solver, stage);
    for (uint32_t t = 0; t < stage->transfer_count; t++) {
        IbfTransfer *transfer = &stage->transfers[t];
        for (uint32_t f = transfer->first; f < transfer->end; f++) {
            if (stage->flows[f].rate < transfer->rate) {
                transfer->rate = stage->flows[f].rate;
                transfer->limit = stage->flows[f].limit;
            }
        }
        transfer->throughput = throughput_of(transfer);
    }
}
