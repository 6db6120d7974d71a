#include "analysis/compare/compare.h"

#include "analysis/compare/bisection.h"
#include "analysis/info/inventory.h"

enum {
    USUAL_SAMPLES = 100
};

static void set_count(json_t *entry, const char *key, uint64_t count)
{
    json_object_set_new(entry, key, ibf_json_count(count));
}

static void set_if(json_t *entry, const char *key, bool known, double value)
{
    json_object_set_new(entry, key, known ? json_real(value) : json_null());
}

/* The mean over the hosts; 0 if the rate of any is unknown. */
static double host_gbps(const IbfFabric *fabric)
{
    double sum = 0, count = 0;
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        if (!ibf_fabric_is_host(fabric, port))
            continue;
        const double gbps = ibf_rate_gbps(fabric->ports[port].rate);
        if (gbps == 0)
            return 0;
        sum += gbps;
        count++;
    }
    return count ? sum / count : 0;
}

static uint32_t switch_systems(const IbfFabric *fabric)
{
    g_autofree bool *counted = g_new0(bool, fabric->system_count);
    uint32_t count = 0;
    for (const IbfNode *node = fabric->nodes; node < fabric->nodes + fabric->node_count; node++) {
        if (node->kind == IBF_NODE_SWITCH && !counted[node->system]) {
            counted[node->system] = true;
            count++;
        }
    }
    return count;
}

static bool add_bisection(json_t *entry, const IbfFabric *fabric, const IbfGraph *graph,
                          const IbfCompareOptions *options, GError **error)
{
    /* Islands are no planes of one cluster, so their widths do not add up. */
    const bool whole = !ibf_pairs_count(fabric, graph, true, NULL).apart_pairs;
    IbfBisection found = {{0, 0}, {0, 0}};
    if (whole && !ibf_bisection_find(&found, fabric, options->seed, options->threads,
                                     options->monitor, error))
        return false;
    json_object_set_new(entry, "bisection_width",
                        whole ? ibf_json_count((uint64_t)found.links.cut) : json_null());
    json_object_set_new(entry, "bisection_bound",
                        whole ? ibf_json_count((uint64_t)found.links.bound) : json_null());
    set_if(entry, "bisection_gbps", found.gbps.cut > 0, found.gbps.cut);
    set_if(entry, "bisection_gbps_bound", found.gbps.cut > 0, found.gbps.bound);
    return true;
}

bool ibf_compare_fabric(json_t *entry, const IbfFabric *fabric, const IbfCompareOptions *options,
                        IbfFindings *findings, GError **error)
{
    g_autoptr(IbfMinHops) hops =
        ibf_min_hops_obtain(options->min_hops, fabric, options->threads, error);
    if (!hops)
        return false;
    static const char *const counts[] = {"hosts", "servers", "planes", "switches", "diameter"};
    g_autoptr(json_t) inventory = json_object();
    ibf_inventory_describe(inventory, fabric, hops);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        json_object_set(entry, counts[i], json_object_get(inventory, counts[i]));
    set_count(entry, "switch_systems", switch_systems(fabric));
    set_count(entry, "cables",
              (uint64_t)(ibf_get_integer(inventory, "links") -
                         ibf_get_integer(inventory, "internal_links")));
    const double gbps = host_gbps(fabric);
    set_if(entry, "host_gbps", gbps > 0, gbps);
    if (options->prices) {
        ibf_cost_describe(entry, fabric, options->prices, findings);
        const double hosts = ibf_get_number(entry, "hosts");
        set_if(entry, "cost_per_host", hosts > 0 && json_is_number(json_object_get(entry, "cost")),
               ibf_get_number(entry, "cost") / MAX(hosts, 1));
    }
    return options->skip_bounds || add_bisection(entry, fabric, hops->graph, options, error);
}

static void add_check(json_t *entry, const IbfCheck *check)
{
    double crossed = 0;
    for (uint32_t hops = 0; hops < check->hops.size; hops++)
        crossed += (double)hops * (double)check->hops.count[hops];
    const double pairs = (double)ibf_histogram_total(&check->hops);
    set_if(entry, "mean_hops", pairs > 0, crossed / MAX(pairs, 1));
    set_count(entry, "max_link_load", check->max_link_load);
    if (check->link_load_bound.proof)
        set_count(entry, "link_load_bound", check->link_load_bound.load);
    set_count(entry, "unreachable", check->unreachable);
    json_object_set_new(entry, "credit_loop",
                        check->credit_loop ? json_incref(check->credit_loop) : json_null());
    json_object_set_new(entry, "loop_free", json_boolean(!check->loop_count));
}

IbfTrafficOptions ibf_compare_traffic_options(const IbfCompareOptions *options,
                                              const IbfPattern *pattern)
{
    return (IbfTrafficOptions){
        .pattern = pattern,
        .model = options->model,
        .samples = options->samples ? options->samples : USUAL_SAMPLES,
        .seed = options->seed,
        .threads = options->threads,
        .monitor = options->monitor,
    };
}

static bool add_traffic(json_t *entry, const IbfFabric *fabric, const IbfRouting *routing,
                        const IbfCompareOptions *options, GError **error)
{
    static const IbfPattern *const usual[] = {&ibf_pattern_bisection, &ibf_pattern_shift,
                                              &ibf_pattern_alltoall, NULL};
    json_t *means = json_object(), *worst = json_object(), *confidence = json_object();
    json_object_set_new(entry, "throughput", means);
    json_object_set_new(entry, "min_throughput", worst);
    json_object_set_new(entry, "confidence", confidence);
    for (const IbfPattern *const *each = options->patterns ? options->patterns : usual; *each;
         each++) {
        const IbfTrafficOptions run = ibf_compare_traffic_options(options, *each);
        g_autoptr(IbfTraffic) traffic = ibf_traffic_new(fabric, routing, &run, error);
        if (!traffic)
            return false;
        const char *name = ibf_pattern_name(*each);
        set_if(means, name, traffic->all.transfers, traffic->all.throughput);
        set_if(worst, name, traffic->all.transfers, traffic->all.min_throughput);
        set_if(confidence, name, traffic->all.sampled, traffic->confidence);
    }
    return true;
}

bool ibf_compare_routing(json_t *entry, const IbfFabric *fabric, const IbfRouting *routing,
                         const IbfCompareOptions *options, IbfFindings *findings, GError **error)
{
    const IbfCheckOptions check_options = {
        .threads = options->threads,
        .min_hops = options->min_hops,
        .partial_planes = options->partial_planes,
        .bound = !options->skip_bounds,
        .sm = options->sm,
        .monitor = options->monitor,
    };
    g_autoptr(IbfCheck) own =
        options->check ? NULL : ibf_check_new(fabric, routing, &check_options, error);
    const IbfCheck *check = own ? own : options->check;
    if (!check)
        return false;
    ibf_findings_extend(findings, check->findings);
    add_check(entry, check);
    return add_traffic(entry, fabric, routing, options, error);
}
