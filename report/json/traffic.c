#include <math.h>

#include "ibsim/base/text/json.h"
#include "report/traffic.h"

/* Null for a figure that is unknown or has no end. */
static json_t *positive(double value)
{
    return value > 0 && isfinite(value) ? json_real(value) : json_null();
}

static json_t *flow_count(double flows)
{
    return flows == floor(flows) ? ibf_json_count((uint64_t)flows) : json_real(flows);
}

static void add_figures(json_t *object, const char *pattern, const IbfJobResult *result)
{
    ibf_json_set(object, "{s:s, s:I, s:I, s:b, s:o, s:o, s:f, s:f, s:o, s:o}", "pattern", pattern,
                 "ranks", (json_int_t)result->ranks, "stages", (json_int_t)result->stages,
                 "sampled", result->sampled, "flows", ibf_json_count(result->flows),
                 "unrouted_flows", ibf_json_count(result->unrouted), "throughput",
                 result->throughput, "min_throughput", result->min_throughput, "seconds",
                 positive(result->seconds), "bus_gbps", positive(result->bus_gbps));
}

static json_t *jobs_json(const IbfTraffic *traffic, const IbfTrafficOptions *options,
                         const IbfFabric *fabric)
{
    json_t *rows = json_array();
    for (uint32_t j = 0; j < traffic->job_count; j++) {
        const IbfJob *job = &options->jobs[j];
        json_t *row = json_pack("{s:I, s:o}", "job", (json_int_t)j + 1, "first_host",
                                ibf_port_json(fabric, ibf_job_first_host(job)));
        add_figures(row, ibf_jobs_pattern(job, 1), &traffic->jobs[j]);
        json_object_set_new(row, "slowdown", positive(traffic->jobs[j].slowdown));
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *bottlenecks_json(const IbfTraffic *traffic, const IbfFabric *fabric)
{
    json_t *rows = json_array();
    for (uint32_t i = 0; i < traffic->bottleneck_count; i++) {
        const IbfBottleneck *link = &traffic->bottlenecks[i];
        ibf_json_append(
            rows, "{s:o, s:o, s:o, s:o, s:I, s:f}", "from", ibf_port_json(fabric, link->port), "to",
            ibf_port_json(fabric, fabric->ports[link->port].peer), "gbps", positive(link->gbps),
            "flows", flow_count(link->flows), "alike", (json_int_t)link->links, "loss", link->loss);
    }
    return rows;
}

static json_t *listed_json(const IbfTraffic *traffic, const IbfTrafficOptions *options,
                           const IbfFabric *fabric)
{
    json_t *rows = json_array();
    const IbfFlowResult *result = traffic->flows;
    for (const IbfJob *job = options->jobs; job < options->jobs + options->job_count; job++) {
        for (uint32_t i = 0; i < job->flow_count; i++, result++) {
            const IbfFlow *flow = &job->flows[i];
            ibf_json_append(
                rows, "{s:I, s:o, s:o, s:o, s:f, s:o?}", "stage", (json_int_t)flow->stage + 1,
                "from", ibf_port_json(fabric, flow->from), "to", ibf_port_json(fabric, flow->to),
                "gbps", positive(result->gbps), "throughput", result->throughput, "limit",
                ibf_flow_is_held_back(result) ? ibf_port_json(fabric, result->limit) : NULL);
        }
    }
    return rows;
}

static void add_traffic(json_t *object, IbfRoutedTraffic routed, const IbfTrafficOptions *options)
{
    const IbfTraffic *traffic = routed.traffic;
    const IbfFabric *fabric = routed.fabric;
    add_figures(object, ibf_jobs_pattern(options->jobs, options->job_count), &traffic->all);
    json_object_set_new(object, "assumed_rates", json_integer(traffic->assumed_rates));
    ibf_json_set(object, "{s:s, s:o, s:o?, s:{s:f, s:f, s:f, s:f}, s:o, s:o, s:o, s:o, s:o}",
                 "model", options->model == IBF_MODEL_COUNT ? "count" : "fair", "size",
                 ibf_json_count((uint64_t)options->bytes), "confidence",
                 ibf_traffic_has_interval(traffic) ? json_real(traffic->figures.confidence) : NULL,
                 "percentiles", "1", traffic->figures.p1, "10", traffic->figures.p10, "50",
                 traffic->figures.median, "90", traffic->figures.p90, "max_link_flows",
                 flow_count(traffic->figures.max_link_flows), "max_switch_link_flows",
                 flow_count(traffic->figures.max_switch_flows), "bottlenecks",
                 bottlenecks_json(traffic, fabric), "jobs", jobs_json(traffic, options, fabric),
                 "listed_flows", listed_json(traffic, options, fabric));
}

void ibf_traffic_to_json(json_t *object, const IbfTrafficReport *report)
{
    ibf_routing_summary_to_json(object, ibf_routing_summary(report->actual.routing));
    json_object_set_new(object, "placement", json_string(ibf_placement_name(report->placement)));
    add_traffic(object, report->actual, report->options);
    if (!report->design.traffic)
        return;
    json_t *design = json_object();
    ibf_routing_summary_to_json(design, ibf_routing_summary(report->design.routing));
    add_traffic(design, report->design, report->options);
    json_object_set_new(object, "design", design);
}
