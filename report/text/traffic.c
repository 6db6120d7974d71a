#include "report/traffic.h"

#include <math.h>

#include "report/figures.h"
#include "report/text/text.h"

enum {
    MAX_ROWS = 40
};

/* Small shares, as in a large incast, keep two digits. */
static IbfHint percent(double share)
{
    const double value = 100 * share;
    IbfHint figure;
    g_snprintf(figure.text, sizeof figure.text, value > 0 && value < 1 ? "%.2g%%" : "%.1f%%",
               value);
    return figure;
}

static IbfHint duration(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds < 1 && unit + 1 < G_N_ELEMENTS(units); unit++)
        seconds *= 1000;
    IbfHint figure;
    g_snprintf(figure.text, sizeof figure.text, "%.4g %s", seconds, units[unit]);
    return figure;
}

static bool is_known(double figure)
{
    return figure > 0 && isfinite(figure);
}

static IbfCell known_cell(double figure, int decimals)
{
    return ibf_real_cell(is_known(figure) ? figure : NAN, decimals);
}

/* A flow that is spread counts in part. */
static IbfCell flows_cell(double flows)
{
    return flows == floor(flows) ? ibf_count_cell((uint64_t)flows) : ibf_real_cell(flows, 2);
}

IbfCell ibf_port_cell(const IbfFabric *fabric, IbfPortId port)
{
    return ibf_taken_cell(port == IBF_NONE ? NULL : ibf_fabric_port_name(fabric, port));
}

static void write_workload(GString *out, const IbfTrafficReport *report)
{
    const IbfTrafficOptions *options = report->options;
    const IbfTraffic *traffic = report->actual.traffic;
    ibf_write_field(out, "Pattern", "%s, %s %sstage%s, %s flows",
                    ibf_jobs_pattern(options->jobs, options->job_count),
                    ibf_digits(traffic->all.stages).text, traffic->all.sampled ? "random " : "",
                    traffic->all.stages == 1 ? "" : "s", ibf_digits(traffic->all.flows).text);
    ibf_write_field(out, "Ranks", "%s in %s job%s, placement %s",
                    ibf_digits(traffic->all.ranks).text, ibf_digits(traffic->job_count).text,
                    traffic->job_count == 1 ? "" : "s", ibf_placement_name(report->placement));
    ibf_write_field(out, "Model", "%s",
                    options->model == IBF_MODEL_COUNT ? "count: equal parts of the fullest link"
                                                      : "fair: max-min fair rates");
    if (traffic->assumed_rates)
        ibf_write_field(out, "Assumed rates", "%s links, whose rate no file states",
                        ibf_digits(traffic->assumed_rates).text);
}

static void write_figures(GString *out, const IbfTraffic *traffic, const IbfTrafficOptions *options)
{
    const IbfJobResult *all = &traffic->all;
    const IbfTrafficFigures *figures = &traffic->figures;
    ibf_write_field(out, "Throughput",
                    ibf_traffic_has_interval(traffic) ? "%s of line rate +/- %s (95%% confidence)"
                                                      : "%s of line rate",
                    percent(all->throughput).text, percent(figures->confidence).text);
    ibf_write_field(out, "Spread", "worst %s, p1 %s, p10 %s, median %s, p90 %s",
                    percent(all->min_throughput).text, percent(figures->p1).text,
                    percent(figures->p10).text, percent(figures->median).text,
                    percent(figures->p90).text);
    g_autofree char *most = flows_cell(figures->max_link_flows).text;
    g_autofree char *between = flows_cell(figures->max_switch_flows).text;
    ibf_write_field(out, "Flows on a link", "at most %s; between switches %s", most, between);
    if (!is_known(all->seconds))
        return;
    const char *whose = traffic->job_count > 1 ? ", in the worst job" : "";
    const bool only_listed = traffic->job_count == 1 && traffic->flow_count;
    ibf_write_field(out, "Completion time", only_listed ? "%s" : "%s for a size of %s bytes%s",
                    duration(all->seconds).text, ibf_digits((uint64_t)options->bytes).text, whose);
    ibf_write_field(out, "Bus bandwidth", "%.4g Gb/s (%.4g GB/s) a rank%s", all->bus_gbps,
                    all->bus_gbps / 8, whose);
}

static void write_design(GString *out, const IbfJobResult *actual, const IbfJobResult *design)
{
    g_autoptr(IbfTextTable) table =
        ibf_text_table_new("Fabric\tThroughput\tWorst\tNo path\tTime\tBus Gb/s");
    for (unsigned i = 0; i < 2; i++) {
        const IbfJobResult *all = i ? design : actual;
        IBF_TABLE_ROW(table, ibf_text_cell(i ? "as designed" : "as it is"),
                      ibf_share_cell(all->throughput, 1), ibf_share_cell(all->min_throughput, 1),
                      ibf_count_cell(all->unrouted),
                      ibf_text_cell(is_known(all->seconds) ? duration(all->seconds).text : NULL),
                      known_cell(all->bus_gbps, 2));
    }
    ibf_text_table_write(table, 2, g_string_append_c(out, '\n'));
}

static void write_jobs(GString *out, const IbfFabric *fabric, const IbfTraffic *traffic,
                       const IbfJob *jobs)
{
    g_autoptr(IbfTextTable) table = ibf_text_table_new(
        "Job\tPattern\tRanks\tFirst host\tThroughput\tWorst\tBus Gb/s\tSlowdown");
    for (uint32_t j = 0; j < MIN(traffic->job_count, MAX_ROWS); j++) {
        const IbfJobResult *job = &traffic->jobs[j];
        IBF_TABLE_ROW(table, ibf_count_cell(j + 1), ibf_text_cell(ibf_jobs_pattern(&jobs[j], 1)),
                      ibf_count_cell(job->ranks),
                      ibf_port_cell(fabric, ibf_job_first_host(&jobs[j])),
                      ibf_share_cell(job->throughput, 1), ibf_share_cell(job->min_throughput, 1),
                      known_cell(job->bus_gbps, 2), known_cell(job->slowdown, 2));
    }
    ibf_text_table_write(table, traffic->job_count, g_string_append_c(out, '\n'));
}

static void write_flows(GString *out, const IbfFabric *fabric, const IbfTraffic *traffic,
                        const IbfJob *jobs)
{
    g_autoptr(IbfTextTable) table =
        ibf_text_table_new("Stage\tFrom\tTo\tGb/s\tThroughput\tHeld back at");
    const IbfFlowResult *result = traffic->flows;
    for (const IbfJob *job = jobs; job < jobs + traffic->job_count; job++)
        for (uint32_t i = 0; i < job->flow_count && result - traffic->flows < MAX_ROWS;
             i++, result++)
            IBF_TABLE_ROW(
                table, ibf_count_cell(job->flows[i].stage + 1),
                ibf_port_cell(fabric, job->flows[i].from), ibf_port_cell(fabric, job->flows[i].to),
                known_cell(result->gbps, 2), ibf_share_cell(result->throughput, 1),
                ibf_port_cell(fabric, ibf_flow_is_held_back(result) ? result->limit : IBF_NONE));
    ibf_text_table_write(table, traffic->flow_count, g_string_append_c(out, '\n'));
}

/* The column of equivalent links says nothing unless the routing is adaptive. */
static void write_bottlenecks(GString *out, const IbfFabric *fabric, const IbfTraffic *traffic)
{
    const IbfBottleneck *first = traffic->bottlenecks, *end = first + traffic->bottleneck_count;
    bool several = false;
    for (const IbfBottleneck *link = first; link < end; link++)
        several |= link->links > 1;
    g_autoptr(IbfTextTable) table =
        ibf_text_table_new("Bottleneck from\tTo\tGb/s\tMost flows\tLinks alike\tLoss");
    for (const IbfBottleneck *link = first; link < end; link++)
        IBF_TABLE_ROW(table, ibf_port_cell(fabric, link->port),
                      ibf_port_cell(fabric, fabric->ports[link->port].peer),
                      known_cell(link->gbps, 0), flows_cell(link->flows),
                      ibf_cell_if(several, ibf_count_cell(link->links)),
                      ibf_share_cell(link->loss, 2));
    ibf_text_table_write(table, traffic->bottleneck_count, g_string_append_c(out, '\n'));
}

void ibf_write_traffic(GString *out, const IbfTrafficReport *report, const IbfArUpdn *ar_updn)
{
    const IbfFabric *fabric = report->actual.fabric;
    const IbfTraffic *traffic = report->actual.traffic;
    ibf_write_routing_summary(out, ibf_routing_summary(report->actual.routing), ar_updn);
    write_workload(out, report);
    write_figures(out, traffic, report->options);
    if (report->design.traffic)
        write_design(out, &traffic->all, &report->design.traffic->all);
    if (traffic->job_count > 1)
        write_jobs(out, fabric, traffic, report->options->jobs);
    if (traffic->flow_count)
        write_flows(out, fabric, traffic, report->options->jobs);
    if (traffic->bottleneck_count)
        write_bottlenecks(out, fabric, traffic);
}
