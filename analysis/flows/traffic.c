#include "analysis/flows/traffic.h"

#include <math.h>

#include "analysis/flows/rounds.h"
#include "analysis/workload/placement.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/digits.h"
#include "ibsim/base/text/json.h"

enum {
    DEFAULT_BYTES = 1 << 20,
};

static bool is_sampled(const IbfCommRun *run)
{
    return run->comm->pattern->random || run->comm->drawn;
}

static double longest_nanoseconds(const IbfCommRun *runs, const IbfCommSum *sums, uint32_t count)
{
    double longest = 0;
    for (uint32_t t = 0; t < count; t++)
        longest = MAX(longest, sums[t].stage_nanoseconds * runs[t].comm->stage_count);
    return longest;
}

static uint32_t count_senders(const IbfJob *job)
{
    g_autoptr(GHashTable) senders = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < job->flow_count; i++)
        g_hash_table_add(senders, GUINT_TO_POINTER(job->flows[i].from + 1));
    return g_hash_table_size(senders);
}

/* The bits that a rank sends, or for an all-reduce would send round a ring. */
static double bus_bits(const IbfCommRun *run, const IbfCommSum *sum)
{
    if (run->comm->pattern->reduces)
        return 8 * run->comm->options->bytes * 2 * (run->comm->size - 1) / run->comm->size;
    return sum->stage_bits * run->comm->stage_count /
           (run->comm->job->flows ? count_senders(run->comm->job) : run->comm->size);
}

/* Sums up some communicators, which may be none. */
static void sum_up(IbfJobResult *result, const IbfCommRun *runs, const IbfCommSum *sums,
                   uint32_t count)
{
    double transfers = 0, throughput = 0;
    for (uint32_t t = 0; t < count; t++) {
        const IbfCommRun *run = &runs[t];
        const double nanoseconds = longest_nanoseconds(run, &sums[t], 1);
        const double gbps = bus_bits(run, &sums[t]) / nanoseconds;
        result->stages = MAX(result->stages, run->comm->run_count);
        result->sampled |= is_sampled(run);
        result->flows += sums[t].flows;
        result->unrouted += sums[t].unrouted;
        result->transfers += sums[t].transfers;
        result->min_throughput = t ? MIN(result->min_throughput, sums[t].least) : sums[t].least;
        transfers += sums[t].stage_transfers;
        throughput += sums[t].stage_throughput;
        if (run->network->assumed_gbps > 0) {
            result->seconds = MAX(result->seconds, nanoseconds / 1e9);
            result->bus_gbps = t ? MIN(result->bus_gbps, gbps) : gbps;
        }
    }
    result->throughput = count ? throughput / transfers : 0;
}

/* Student's t for 95%: a table, and then the first terms of its series. */
static double t_quantile(uint32_t freedom)
{
    static const double few[] = {12.706, 4.303, 3.182, 2.776};
    const double x = 1.0 / freedom;
    return freedom <= G_N_ELEMENTS(few) ? few[freedom - 1]
                                        : 1.96 + x * (2.372 + x * (2.823 + x * 2.556));
}

/* A communicator that starts again repeats its samples, so the fewest that any has are
 * what counts. */
static double confidence_of(const IbfRounds *rounds)
{
    uint32_t samples = UINT32_MAX;
    for (uint32_t t = 0; t < rounds->comm_count; t++)
        if (is_sampled(&rounds->runs[t]))
            samples = MIN(samples, rounds->runs[t].comm->run_count);
    if (samples == UINT32_MAX || samples < 2)
        return 0;
    const double mean = rounds->mean_sum / rounds->count;
    const double variance = rounds->mean_squares / rounds->count - mean * mean;
    return variance < 1e-12 * mean * mean
               ? 0
               : t_quantile(samples - 1) * sqrt(variance / (samples - 1));
}

static bool find_slowdown(IbfJobResult *result, const IbfRounds *together, uint32_t first,
                          uint32_t count, GError **error)
{
    const IbfCommRun *runs = together->runs + first;
    const double shared = longest_nanoseconds(runs, together->sums + first, count);
    if (!isfinite(shared))
        return true;
    result->slowdown = 1;
    if (count == together->comm_count)
        return true;
    g_auto(IbfRounds) alone = {.runs = runs, .comm_count = count};
    if (!ibf_rounds_run(&alone, error))
        return false;
    result->slowdown = shared / longest_nanoseconds(runs, alone.sums, count);
    return true;
}

static bool sum_up_jobs(IbfTraffic *traffic, const IbfJob *jobs, const IbfRounds *rounds,
                        GError **error)
{
    for (uint32_t j = 0, first = 0, end = 0; j < traffic->job_count; j++, first = end) {
        IbfJobResult *result = &traffic->jobs[j];
        result->ranks = jobs[j].pattern ? jobs[j].host_count : count_senders(&jobs[j]);
        result->idle = jobs[j].host_count;
        for (; end < rounds->comm_count && rounds->runs[end].comm->job == &jobs[j]; end++)
            result->idle -= jobs[j].pattern ? rounds->runs[end].comm->size : 0;
        if (end > first) {
            sum_up(result, rounds->runs + first, rounds->sums + first, end - first);
            if (!find_slowdown(result, rounds, first, end - first, error))
                return false;
        }
        traffic->all.ranks += result->ranks;
        traffic->all.idle += result->idle;
        traffic->all.slowdown = MAX(traffic->all.slowdown, result->slowdown);
    }
    return true;
}

static bool run_all(IbfTraffic *traffic, const IbfNetwork *network,
                    const IbfTrafficOptions *options, GArray *runs, GError **error)
{
    IbfFlowResult *results = traffic->flows;
    IBF_EACH (IbfCommRun *, run, runs) {
        if (run->comm->job->flows) {
            run->results = results;
            results += run->comm->job->flow_count;
        }
    }
    g_auto(IbfTally) tally;
    ibf_tally_init(&tally, network);
    g_auto(IbfRounds) rounds = {(void *)runs->data, runs->len, .tally = &tally};
    if (!ibf_rounds_run(&rounds, error))
        return false;
    ibf_tally_report(&tally, options->bottlenecks, traffic);
    sum_up(&traffic->all, rounds.runs, rounds.sums, rounds.comm_count);
    traffic->figures.confidence = confidence_of(&rounds);
    traffic->unrouted_from = rounds.lost_from;
    traffic->unrouted_to = rounds.lost_to;
    return sum_up_jobs(traffic, options->jobs, &rounds, error);
}

static IbfTraffic *run_jobs(const IbfFabric *fabric, const IbfRouting *routing,
                            const IbfTrafficOptions *options, GError **error)
{
    bool apart = false;
    uint32_t listed = 0;
    for (const IbfJob *job = options->jobs; job < options->jobs + options->job_count; job++) {
        apart |= job->pattern && job->pattern->kind == IBF_SENDS_TO_SWITCHES;
        listed += job->flow_count;
    }
    g_auto(IbfNetwork) network;
    ibf_network_init(&network, fabric, options->intact, routing, apart);
    g_autoptr(GArray) comms = ibf_communicators_new(options->intact, options, error);
    if (!comms)
        return NULL;
    g_autoptr(GArray) runs = ibf_comm_runs_new(&network, comms);
    g_autoptr(IbfTraffic) traffic = g_new(IbfTraffic, 1);
    *traffic = (IbfTraffic){
        .jobs = g_new0(IbfJobResult, options->job_count),
        .job_count = options->job_count,
        .flows = g_new0(IbfFlowResult, listed),
        .flow_count = listed,
        .assumed_rates = network.assumed_rates,
        .unrated_links = network.unrated_links,
        .assumed_gbps = network.assumed_gbps,
    };
    return run_all(traffic, &network, options, runs, error) ? g_steal_pointer(&traffic) : NULL;
}

IbfTraffic *ibf_traffic_new(const IbfFabric *fabric, const IbfRouting *routing,
                            const IbfTrafficOptions *options, GError **error)
{
    if (!options || (!options->pattern && !options->job_count))
        return ibf_null_error(error, IBF_ERROR_USAGE, "traffic needs a pattern or a job");
    IbfTrafficOptions settled = *options;
    settled.intact = options->intact ? options->intact : fabric;
    settled.bytes = options->bytes > 0 ? options->bytes : DEFAULT_BYTES;
    if (settled.intact->port_count != fabric->port_count)
        return ibf_null_error(error, IBF_ERROR_USAGE, "the fabric is no copy of the intact one");
    const IbfGraph *graph =
        ibf_routing_fits(routing, fabric, error) ? ibf_fabric_graph(settled.intact, error) : NULL;
    if (!graph)
        return NULL;
    if (!options->pattern)
        return run_jobs(fabric, routing, &settled, error);
    g_autoptr(GArray) hosts = ibf_hosts_packed(settled.intact, graph);
    const IbfJob job = {
        .pattern = options->pattern, .hosts = (void *)hosts->data, .host_count = hosts->len};
    settled.jobs = &job;
    settled.job_count = 1;
    return run_jobs(fabric, routing, &settled, error);
}

void ibf_traffic_free(IbfTraffic *traffic)
{
    if (!traffic)
        return;
    g_free(traffic->jobs);
    g_free(traffic->bottlenecks);
    g_free(traffic->flows);
    g_free(traffic);
}

const IbfJobResult *ibf_traffic_total(const IbfTraffic *traffic)
{
    return &traffic->all;
}

const IbfTrafficFigures *ibf_traffic_figures(const IbfTraffic *traffic)
{
    return &traffic->figures;
}

const IbfJobResult *ibf_traffic_job(const IbfTraffic *traffic, uint32_t index)
{
    return index < traffic->job_count ? &traffic->jobs[index] : NULL;
}

const IbfBottleneck *ibf_traffic_bottleneck(const IbfTraffic *traffic, uint32_t index)
{
    return index < traffic->bottleneck_count ? &traffic->bottlenecks[index] : NULL;
}

const IbfFlowResult *ibf_traffic_flow(const IbfTraffic *traffic, uint32_t index)
{
    return index < traffic->flow_count ? &traffic->flows[index] : NULL;
}

void ibf_traffic_add_findings(IbfFindings *findings, const IbfTraffic *traffic,
                              const IbfFabric *fabric, IbfSeverity of_lost_flows)
{
    if (traffic->all.unrouted) {
        json_t *from = ibf_port_json(fabric, traffic->unrouted_from);
        json_t *to = ibf_port_json(fabric, traffic->unrouted_to);
        json_t *evidence = ibf_findings_add(
            findings, of_lost_flows, "no-path",
            "flows with no path, which count as throughput 0: %s of %s, such as from %s to %s",
            ibf_digits(traffic->all.unrouted).text, ibf_digits(traffic->all.flows).text,
            json_string_value(from), json_string_value(to));
        ibf_json_set(evidence, "{s:o, s:o, s:o}", "flows", ibf_json_count(traffic->all.unrouted),
                     "from", from, "to", to);
    }
    if (traffic->all.idle)
        ibf_findings_add(findings, IBF_SEVERITY_WARNING, "idle-ranks",
                         "hosts that are left out, since their job has no other on their plane: %u",
                         traffic->all.idle);
    if (!traffic->unrated_links)
        return;
    json_t *evidence =
        traffic->assumed_gbps > 0
            ? ibf_findings_add(findings, IBF_SEVERITY_WARNING, "unknown-rate",
                               "links of unknown rate are taken to run at %.4g Gb/s, the commonest "
                               "rate: %u",
                               traffic->assumed_gbps, traffic->unrated_links)
            : ibf_findings_add(
                  findings, IBF_SEVERITY_NOTE, "unknown-rate",
                  "no link's rate is known, so all count as equal and no time is given");
    json_object_set_new(evidence, "links", json_integer(traffic->unrated_links));
}
