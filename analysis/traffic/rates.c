/* Progressive filling: all rates rise together, and when a channel is full its flows stop rising.
 * The count model is the same but that a stopped flow leaves nothing over for the others. */
#include "analysis/traffic/rates.h"

#include <math.h>

#include "ibsim/base/machine.h"
#include "ibsim/base/monitor.h"
#include "ibsim/base/random.h"

/* Fewer rising flows than this on a channel are rounding errors. */
#define NO_FLOWS 1e-9

typedef struct {
    double rate; /* at which the channel is full, or less: it only rises as flows stop */
    uint32_t channel;
} Event;

struct IbfSolver {
    IbfTrafficModel model;
    IbfMonitor *monitor;
    const double *capacity;
    /* By channel: */
    double *share; /* an equal part of it */
    IbfSpare *spare;
    uint32_t *first, *count; /* of its rising flows, among the crossings */
    bool *tightest;          /* for some flow, were that alone */

    uint32_t *crossings;
    uint32_t *rising; /* the flows that the count model does not settle */
    size_t crossing_room, rising_room;
    uint32_t rising_count;
    Event *heap;
    uint32_t heap_size;
};

IbfSolver *ibf_solver_new(const IbfNetwork *network, IbfTrafficModel model, IbfMonitor *monitor)
{
    const uint32_t channels = network->fabric->port_count;
    IbfSolver *solver = g_new(IbfSolver, 1);
    *solver = (IbfSolver){
        .model = model,
        .monitor = monitor,
        .capacity = network->capacity,
        .share = g_new(double, channels),
        .spare = g_new(IbfSpare, channels),
        .first = g_new(uint32_t, channels),
        .count = g_new(uint32_t, channels),
        .tightest = g_new(bool, channels),
        .heap = g_new(Event, channels),
    };
    return solver;
}

void ibf_solver_free(IbfSolver *solver)
{
    g_free(solver->share);
    g_free(solver->spare);
    g_free(solver->first);
    g_free(solver->count);
    g_free(solver->tightest);
    g_free(solver->crossings);
    g_free(solver->rising);
    g_free(solver->heap);
    g_free(solver);
}

IBF_VECTORISED static void divide_all(double *restrict share, const double *restrict capacity,
                                      const double *restrict load, uint32_t count)
{
#pragma omp simd
    for (uint32_t channel = 0; channel < count; channel++)
        share[channel] = capacity[channel] / load[channel];
}

static void cut_equally(IbfSolver *solver, IbfStage *stage)
{
    double *share = solver->share;
    if (stage->dense)
        divide_all(share, solver->capacity, stage->load, stage->network->fabric->port_count);
    for (uint32_t i = 0; !stage->dense && i < stage->touched_count; i++) {
        const uint32_t channel = stage->touched[i];
        share[channel] = solver->capacity[channel] / stage->load[channel];
    }
    const uint32_t *channels = stage->paths.channel;
    for (IbfStageFlow *flow = stage->flows; flow < stage->flows + stage->flow_count; flow++) {
        double rate = INFINITY;
        for (uint32_t i = flow->first; i < flow->end; i++)
            rate = MIN(rate, share[channels[i]]);
        uint32_t i = flow->first;
        while (share[channels[i]] != rate)
            i++;
        flow->limit = channels[i];
        flow->rate = rate;
    }
}

/* A flow never gets less than its equal part, so it is settled if that fills a link of its own.
 * The others are marked by having no limit. */
static void find_rising(IbfSolver *solver, IbfStage *stage)
{
    if (stage->flow_count > solver->rising_room) {
        solver->rising_room = stage->flow_room;
        solver->rising = g_renew(uint32_t, solver->rising, solver->rising_room);
    }
    solver->rising_count = 0;
    for (uint32_t f = 0; solver->model == IBF_MODEL_FAIR && f < stage->flow_count; f++) {
        IbfStageFlow *flow = &stage->flows[f];
        if (flow->rate < solver->capacity[stage->paths.channel[flow->first]]) {
            flow->limit = IBF_NONE;
            solver->rising[solver->rising_count++] = f;
        }
    }
}

static void take_flow(IbfSolver *solver, const IbfPaths *paths, const IbfStageFlow *flow)
{
    for (uint32_t i = flow->first; i < flow->end; i++)
        ibf_spare_take(&solver->spare[paths->channel[i]], ibf_paths_part(paths, i), flow->rate);
}

static void count_crossings(IbfSolver *solver, const IbfPaths *paths, const IbfStageFlow *flow)
{
    uint32_t tightest = flow->first;
    for (uint32_t i = flow->first; i < flow->end; i++) {
        solver->count[paths->channel[i]]++;
        if (solver->capacity[paths->channel[i]] * ibf_paths_part(paths, tightest) <
            solver->capacity[paths->channel[tightest]] * ibf_paths_part(paths, i))
            tightest = i;
    }
    solver->tightest[paths->channel[tightest]] = true;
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

/* Channels that fill at the same rate come in a scattered order, in which a few of them reach all
 * senders of a mesh. The nudge is far below what is reported. */
static Event event_at(uint32_t channel, double rate)
{
    return (Event){rate * (1 + 1e-16 * (double)(ibf_mix(channel) >> 52)), channel};
}

static void list_crossings(IbfSolver *solver, const IbfStage *stage)
{
    const IbfPaths *paths = &stage->paths;
    for (uint32_t i = 0; i < stage->touched_count; i++) {
        const uint32_t channel = stage->touched[i];
        solver->spare[channel] = (IbfSpare){solver->capacity[channel], stage->load[channel]};
        solver->count[channel] = 0;
        solver->tightest[channel] = false;
    }
    for (const IbfStageFlow *flow = stage->flows; flow < stage->flows + stage->flow_count; flow++) {
        if (flow->limit == IBF_NONE)
            count_crossings(solver, paths, flow);
        else
            take_flow(solver, paths, flow);
    }
    uint32_t total = 0;
    for (uint32_t i = 0; i < stage->touched_count; i++)
        solver->first[stage->touched[i]] = total += solver->count[stage->touched[i]];
    if (total > solver->crossing_room) {
        solver->crossing_room = total + total / 8;
        solver->crossings = g_renew(uint32_t, solver->crossings, solver->crossing_room);
    }
    for (uint32_t r = 0; r < solver->rising_count; r++) {
        const IbfStageFlow *flow = &stage->flows[solver->rising[r]];
        for (uint32_t i = flow->first; i < flow->end; i++)
            solver->crossings[--solver->first[paths->channel[i]]] = solver->rising[r];
    }
}

/* Of the channels that a flow has to itself, only the tightest can stop it. */
static void build_heap(IbfSolver *solver, const IbfStage *stage)
{
    solver->heap_size = 0;
    for (uint32_t i = 0; i < stage->touched_count; i++) {
        const uint32_t channel = stage->touched[i], count = solver->count[channel];
        const bool shared = count > 1 || solver->spare[channel].flows < stage->load[channel];
        if (stage->meshes->len || solver->tightest[channel] || (count && shared))
            solver->heap[solver->heap_size++] = event_at(channel, solver->share[channel]);
    }
    for (uint32_t at = solver->heap_size / 2; at-- > 0;)
        sift_down(solver, at, solver->heap[at]);
}

/* The next channel to be full, or IBF_NONE. Raises the rate to where that happens. */
static uint32_t next_full(IbfSolver *solver, double *rate)
{
    while (solver->heap_size) {
        const Event top = solver->heap[0];
        const IbfSpare *spare = &solver->spare[top.channel];
        const bool idle = spare->flows < NO_FLOWS;
        const double full = idle || solver->model == IBF_MODEL_COUNT
                                ? solver->share[top.channel]
                                : spare->capacity / spare->flows;
        if (!idle && full > top.rate) {
            sift_down(solver, 0, event_at(top.channel, full));
            continue;
        }
        solver->heap_size--;
        sift_down(solver, 0, solver->heap[solver->heap_size]);
        if (!idle) {
            *rate = MAX(*rate, full);
            return top.channel;
        }
    }
    return IBF_NONE;
}

static void stop_flows(IbfSolver *solver, IbfStage *stage, uint32_t channel, double rate)
{
    for (uint32_t i = 0; i < solver->count[channel]; i++) {
        IbfStageFlow *flow = &stage->flows[solver->crossings[solver->first[channel] + i]];
        if (flow->limit == IBF_NONE) {
            flow->limit = channel;
            flow->rate = rate;
            take_flow(solver, &stage->paths, flow);
            solver->rising_count--;
        }
    }
}

static void fill(IbfSolver *solver, IbfStage *stage)
{
    ibf_stage_list_channels(stage);
    list_crossings(solver, stage);
    build_heap(solver, stage);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)ibf_mesh_run_free);
    for (uint32_t i = 0; i < stage->meshes->len; i++)
        g_ptr_array_add(
            runs,
            ibf_mesh_run_new(stage, &g_array_index(stage->meshes, IbfStageMesh, i), solver->spare));
    const uint32_t channels = solver->heap_size;
    double rate = 0;
    bool settled = false;
    for (uint32_t channel; !settled && (channel = next_full(solver, &rate)) != IBF_NONE;) {
        stop_flows(solver, stage, channel, rate);
        settled = solver->rising_count == 0;
        for (uint32_t i = 0; i < runs->len; i++) {
            ibf_mesh_run_stop(runs->pdata[i], channel, rate);
            settled &= ibf_mesh_run_settled(runs->pdata[i]);
        }
        if (runs->len && !ibf_monitor_step(solver->monitor, "filling links",
                                           channels - solver->heap_size, channels))
            return;
    }
}

static double throughput_of(const IbfTransfer *transfer)
{
    if (!transfer->sends)
        return 0;
    const double gbps = transfer->sends * transfer->rate, line_rate = transfer->from->line_rate;
    const double share = gbps > line_rate * (1 - 1e-9) ? 1 : gbps / line_rate;
    return transfer->lost ? share * transfer->sends / (transfer->sends + transfer->lost) : share;
}

void ibf_solver_run(IbfSolver *solver, IbfStage *stage)
{
    cut_equally(solver, stage);
    find_rising(solver, stage);
    if (solver->rising_count || stage->meshes->len)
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
