#include "analysis/flows/rounds.h"

#include <math.h>

#include "analysis/flows/rates.h"
#include "ibsim/base/machine.h"
#include "ibsim/base/monitor.h"

enum {
    MAX_BLOCKS = 256, /* sums are taken in fixed blocks, so that threads cannot change them */
    MAX_BLOCK_SUMS = 1 << 18,
    STEPS_IN_MEMORY =
        1 << 25, /* for all threads; a directed link takes as much room as three steps */
    STEPS_PER_FLOW = 30,
};

/* Flows that end within this part of the time so far are taken to end together. */
#define TOGETHER 0.01

typedef struct {
    const IbfRounds *rounds;
    IbfStage stage;
    IbfSolver *solver;
    IbfTally *tally;
    uint32_t *starts; /* by communicator, and one more: its first transfer */
    double *messages; /* by communicator: what each of its flows carries */
} Worker;

static uint32_t stage_in(const IbfCommRun *run, uint32_t round)
{
    const uint32_t turn = round % run->comm->run_count;
    return run->comm->drawn ? run->comm->drawn[turn] : turn;
}

/* Leaves the stage unfinished. left_out may be NULL. */
static void fill_round(Worker *worker, uint32_t round, const IbfCommRun *left_out)
{
    ibf_stage_reset(&worker->stage);
    for (uint32_t t = 0; t < worker->rounds->comm_count; t++) {
        const IbfCommRun *run = &worker->rounds->runs[t];
        if (run != left_out)
            worker->messages[t] = ibf_comm_run_fill(run, stage_in(run, round), &worker->stage);
        worker->starts[t + 1] = worker->stage.transfer_count;
    }
}

/* The stage's weight in the communicator's means. */
static double weight_in(const IbfRounds *rounds, const IbfCommRun *run, uint32_t round)
{
    const double before = floor((double)round / run->comm->run_count);
    const double runs = before + ceil((double)(rounds->count - round) / run->comm->run_count);
    return 1 / (runs * run->comm->run_count);
}

static void record_flows(const IbfCommRun *run, uint32_t round, const IbfTransfer *transfers)
{
    uint32_t first;
    const uint32_t count = ibf_listed_stage(run->comm, stage_in(run, round), &first);
    for (uint32_t i = 0; i < count; i++)
        run->results[first + i] = (IbfFlowResult){
            .gbps = transfers[i].sends && run->network->assumed_gbps > 0 ? transfers[i].rate : 0,
            .throughput = transfers[i].throughput,
            .limit = transfers[i].limit,
        };
}

static bool has_even_sizes(const IbfCommRun *run, uint32_t round)
{
    uint32_t first = 0;
    const uint32_t count =
        run->comm->job->flows ? ibf_listed_stage(run->comm, stage_in(run, round), &first) : 0;
    for (uint32_t i = 1; i < count; i++)
        if (ibf_listed_bytes(run->comm, first + i) != ibf_listed_bytes(run->comm, first))
            return false;
    return true;
}

/* Returns the sum of the communicator's throughputs. With flows of one size, the slowest lies on a
 * link that stays full to the end, so its first rate gives the stage's time. */
static double add_run(const Worker *worker, uint32_t t, uint32_t round, IbfCommSum *sum)
{
    const IbfCommRun *run = &worker->rounds->runs[t];
    const IbfTransfer *first = worker->stage.transfers + worker->starts[t];
    const uint32_t count = worker->starts[t + 1] - worker->starts[t];
    uint64_t sends = 0, lost = 0;
    double throughput = 0, least = sum->least, slowest = INFINITY;
    for (const IbfTransfer *transfer = first; transfer < first + count; transfer++) {
        const double share = transfer->throughput;
        throughput += share;
        least = MIN(least, share);
        slowest = MIN(slowest, transfer->rate);
        sends += transfer->sends;
        lost += transfer->lost;
    }
    sum->least = least;
    if (round / run->comm->run_count == 0) {
        sum->flows += sends + lost;
        sum->unrouted += lost;
        sum->transfers += count;
        if (run->results && worker->tally)
            record_flows(run, round, first);
    }
    const double weight = weight_in(worker->rounds, run, round);
    sum->stage_transfers += weight * count;
    sum->stage_throughput += weight * throughput;
    double bits = 8 * run->comm->options->bytes * worker->messages[t];
    if (run->comm->job->flows) {
        uint32_t flow;
        ibf_listed_stage(run->comm, stage_in(run, round), &flow);
        bits = 8 * ibf_listed_bytes(run->comm, flow);
    }
    if (lost) {
        sum->stage_nanoseconds = INFINITY;
    } else if (has_even_sizes(run, round)) {
        sum->stage_bits += weight * bits * (double)sends;
        sum->stage_nanoseconds += weight * bits / slowest;
    }
    return throughput;
}

/* Lets time pass until the next flows end, and returns how much. */
static double drain(double *bits, const uint32_t *running, const IbfTransfer *transfers,
                    uint32_t count, double elapsed)
{
    double soonest = INFINITY, step = 0;
    for (uint32_t i = 0; i < count; i++)
        soonest = MIN(soonest, bits[running[i]] / transfers[i].rate);
    for (uint32_t i = 0; i < count; i++) {
        const double needs = bits[running[i]] / transfers[i].rate;
        if (needs <= soonest + (elapsed + soonest) * TOGETHER)
            step = MAX(step, needs);
    }
    for (uint32_t i = 0; i < count; i++) {
        double *left = &bits[running[i]];
        *left = *left / transfers[i].rate <= step ? 0 : *left - step * transfers[i].rate;
    }
    return step;
}

/* Listed flows of different sizes: rates are found again each time that some end. */
static void add_uneven(Worker *worker, const IbfCommRun *run, uint32_t round, IbfCommSum *sum)
{
    const double weight = weight_in(worker->rounds, run, round);
    uint32_t first;
    const uint32_t count = ibf_listed_stage(run->comm, stage_in(run, round), &first);
    g_autofree double *bits = g_new(double, count);
    g_autofree uint32_t *running = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        bits[i] = 8 * ibf_listed_bytes(run->comm, first + i);
        sum->stage_bits += weight * bits[i];
    }
    double elapsed = 0;
    while (!worker->stage.overflowed && ibf_monitor_check(run->comm->options->monitor, NULL)) {
        fill_round(worker, round, run);
        const uint32_t start = worker->stage.transfer_count;
        uint32_t left = 0;
        for (uint32_t i = 0; i < count; i++) {
            if (bits[i] > 0) {
                running[left++] = i;
                ibf_sends_add(&worker->stage.sends, 2 * (first + i), 2 * (first + i) + 1);
            }
        }
        ibf_stage_take_sends(&worker->stage, run->ranks);
        ibf_stage_finish(&worker->stage);
        if (!left)
            break;
        ibf_solver_run(worker->solver, &worker->stage);
        elapsed += drain(bits, running, worker->stage.transfers + start, left, elapsed);
    }
    sum->stage_nanoseconds += weight * elapsed;
}

static void run_round(Worker *worker, uint32_t round, IbfRounds *block)
{
    IbfStage *stage = &worker->stage;
    fill_round(worker, round, NULL);
    ibf_stage_finish(stage);
    if (stage->overflowed)
        return;
    ibf_solver_run(worker->solver, stage);
    if (worker->tally)
        ibf_tally_add(worker->tally, stage);
    if (block->lost_from == IBF_NONE) {
        block->lost_from = stage->lost_from;
        block->lost_to = stage->lost_to;
    }
    double throughput = 0;
    for (uint32_t t = 0; t < block->comm_count; t++)
        throughput += add_run(worker, t, round, &block->sums[t]);
    const double mean = throughput / stage->transfer_count;
    block->mean_sum += mean;
    block->mean_squares += mean * mean;
    for (uint32_t t = 0; t < block->comm_count; t++)
        if (!has_even_sizes(&block->runs[t], round) && isfinite(block->sums[t].stage_nanoseconds))
            add_uneven(worker, &block->runs[t], round, &block->sums[t]);
}

static void start_sums(IbfRounds *rounds)
{
    rounds->sums = g_new0(IbfCommSum, rounds->comm_count);
    rounds->lost_from = rounds->lost_to = IBF_NONE;
    for (uint32_t t = 0; t < rounds->comm_count; t++)
        rounds->sums[t].least = 1;
}

static void merge_sums(IbfRounds *rounds, const IbfRounds *block)
{
    for (uint32_t t = 0; t < rounds->comm_count; t++) {
        IbfCommSum *sum = &rounds->sums[t];
        const IbfCommSum *part = &block->sums[t];
        sum->flows += part->flows;
        sum->unrouted += part->unrouted;
        sum->transfers += part->transfers;
        sum->least = MIN(sum->least, part->least);
        sum->stage_transfers += part->stage_transfers;
        sum->stage_throughput += part->stage_throughput;
        sum->stage_bits += part->stage_bits;
        sum->stage_nanoseconds += part->stage_nanoseconds;
    }
    rounds->mean_sum += block->mean_sum;
    rounds->mean_squares += block->mean_squares;
    if (rounds->lost_from == IBF_NONE) {
        rounds->lost_from = block->lost_from;
        rounds->lost_to = block->lost_to;
    }
}

static void worker_init(Worker *worker, const IbfRounds *rounds)
{
    const IbfCommRun *run = rounds->runs;
    *worker = (Worker){
        .rounds = rounds,
        .solver =
            ibf_solver_new(run->network, run->comm->options->model, run->comm->options->monitor),
        .starts = g_new0(uint32_t, rounds->comm_count + 1),
        .messages = g_new0(double, rounds->comm_count),
    };
    ibf_stage_init(&worker->stage, run->network);
}

static void worker_clear(Worker *worker)
{
    ibf_stage_clear(&worker->stage);
    ibf_solver_free(worker->solver);
    g_free(worker->starts);
    g_free(worker->messages);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Worker, worker_clear)

/* Each thread holds a stage. Spread flows can be long, so for them a trial shows its size. */
static int count_threads(const IbfRounds *rounds)
{
    const IbfCommRun *first = rounds->runs;
    uint64_t ranks = 0;
    for (uint32_t t = 0; t < rounds->comm_count; t++)
        ranks += first[t].comm->size;
    const int wanted =
        ibf_thread_count(first->comm->options->threads, ranks * STEPS_PER_FLOW * rounds->count);
    const uint32_t threads = MIN((uint32_t)wanted, rounds->count);
    uint64_t steps = ranks * STEPS_PER_FLOW + 3 * (uint64_t)first->network->fabric->port_count + 1;
    if (threads > 1 && first->network->adaptive) {
        g_auto(Worker) worker;
        worker_init(&worker, rounds);
        fill_round(&worker, 0, NULL);
        steps += worker.stage.spread_steps;
    }
    return (int)CLAMP(STEPS_IN_MEMORY / steps, 1, threads);
}

typedef struct {
    IbfRounds *blocks;
    uint32_t block_count;
    int rounds_done;
} Progress;

/* One thread's part. Is false if a stage overflowed. */
static bool run_blocks(IbfRounds *rounds, Progress *progress)
{
    const uint32_t block_count = progress->block_count;
    IbfMonitor *monitor = rounds->runs->comm->options->monitor;
    g_auto(Worker) worker;
    g_auto(IbfTally) tally = {0};
    worker_init(&worker, rounds);
    if (rounds->tally) {
        ibf_tally_init(&tally, rounds->runs->network);
        worker.tally = &tally;
    }
#pragma omp for schedule(dynamic) nowait
    for (uint32_t b = 0; b < block_count; b++) {
        const uint32_t end = (uint32_t)((uint64_t)rounds->count * (b + 1) / block_count);
        for (uint32_t round = (uint32_t)((uint64_t)rounds->count * b / block_count);
             round < end && !worker.stage.overflowed &&
             ibf_monitor_step(monitor, "running stages",
                              (uint64_t)g_atomic_int_add(&progress->rounds_done, 1), rounds->count);
             round++)
            run_round(&worker, round, &progress->blocks[b]);
    }
    if (rounds->tally) {
#pragma omp critical(traffic_tally)
        ibf_tally_merge(rounds->tally, &tally);
    }
    return !worker.stage.overflowed;
}

bool ibf_rounds_run(IbfRounds *rounds, GError **error)
{
    start_sums(rounds);
    if (!rounds->comm_count)
        return true;
    rounds->count = 1;
    for (uint32_t t = 0; t < rounds->comm_count; t++)
        rounds->count = MAX(rounds->count, rounds->runs[t].comm->run_count);
    const uint32_t block_count =
        MIN(rounds->count, CLAMP(MAX_BLOCK_SUMS / rounds->comm_count, 1, MAX_BLOCKS));
    g_autofree IbfRounds *blocks = g_new(IbfRounds, block_count);
    for (uint32_t b = 0; b < block_count; b++) {
        blocks[b] = *rounds;
        start_sums(&blocks[b]);
    }
    Progress progress = {blocks, block_count, 0};
    bool fitted = true;
    IBF_PARALLEL (count_threads(rounds), reduction(&& : fitted))
        fitted = run_blocks(rounds, &progress);
    for (uint32_t b = 0; b < block_count; b++) {
        merge_sums(rounds, &blocks[b]);
        ibf_rounds_clear(&blocks[b]);
    }
    if (!fitted)
        return ibf_set_error(
            error, IBF_ERROR_LIMIT,
            "the flows of one stage cross more than %d links in all; use fewer hosts",
            IBF_MAX_STAGE_STEPS);
    return ibf_monitor_check(rounds->runs->comm->options->monitor, error);
}

void ibf_rounds_clear(IbfRounds *rounds)
{
    g_free(rounds->sums);
}
