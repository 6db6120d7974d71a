#include "analysis/compare/compare.h"

#include <math.h>

#include "analysis/compare/bisection.h"
#include "analysis/info/inventory.h"

enum {
    USUAL_SAMPLES = 100,
    LETTERS = 26,
};

/* The mean over the hosts; NAN if the rate of any is unknown. */
static double host_gbps(const IbfFabric *fabric)
{
    double sum = 0, count = 0;
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        if (!ibf_fabric_is_host(fabric, port))
            continue;
        const double gbps = ibf_rate_gbps(fabric->ports[port].rate);
        if (gbps == 0)
            return NAN;
        sum += gbps;
        count++;
    }
    return count ? sum / count : NAN;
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

static bool add_bisection(double *figures, const IbfFabric *fabric, const IbfGraph *graph,
                          const IbfCompareOptions *options, GError **error)
{
    /* Islands are no planes of one cluster, so their widths do not add up. */
    if (options->skip_bounds || ibf_pairs_count(fabric, graph, true, NULL).apart_pairs)
        return true;
    IbfBisection found;
    if (!ibf_bisection_find(&found, fabric, options->seed, options->threads, options->monitor,
                            error))
        return false;
    figures[IBF_FIGURE_BISECTION_WIDTH] = found.links.cut;
    figures[IBF_FIGURE_BISECTION_BOUND] = found.links.bound;
    if (found.gbps.cut > 0) {
        figures[IBF_FIGURE_BISECTION_GBPS] = found.gbps.cut;
        figures[IBF_FIGURE_BISECTION_GBPS_BOUND] = found.gbps.bound;
    }
    return true;
}

IbfEntry *ibf_compare_fabric(const IbfFabric *fabric, const IbfCompareOptions *options,
                             IbfFindings *findings, GError **error)
{
    g_autoptr(IbfMinHops) hops =
        ibf_min_hops_obtain(options->min_hops, fabric, options->threads, error);
    if (!hops)
        return NULL;
    g_auto(IbfInventory) inventory;
    ibf_inventory_init(&inventory, fabric, hops);
    g_autoptr(IbfEntry) entry = g_new0(IbfEntry, 1);
    const char *source = ibf_fabric_source(fabric);
    entry->fabric = g_utf8_make_valid(*source ? source : "(unnamed)", -1);
    double *figures = entry->figures;
    for (IbfFigure each = 0; each < IBF_FIGURES; each++)
        figures[each] = NAN;
    figures[IBF_FIGURE_HOSTS] = inventory.hosts;
    figures[IBF_FIGURE_SERVERS] = inventory.servers;
    figures[IBF_FIGURE_PLANES] = inventory.planes;
    figures[IBF_FIGURE_SWITCHES] = inventory.switches;
    figures[IBF_FIGURE_DIAMETER] = inventory.diameter;
    figures[IBF_FIGURE_SWITCH_SYSTEMS] = switch_systems(fabric);
    figures[IBF_FIGURE_CABLES] = inventory.links - inventory.internal_links;
    figures[IBF_FIGURE_HOST_GBPS] = host_gbps(fabric);
    if (options->prices) {
        const IbfCost cost = ibf_cost_find(fabric, options->prices, findings);
        entry->bill = cost.bill;
        figures[IBF_FIGURE_COST] = cost.cost;
        figures[IBF_FIGURE_WATTS] = cost.watts;
        figures[IBF_FIGURE_COST_PER_HOST] = inventory.hosts ? cost.cost / inventory.hosts : NAN;
    }
    return add_bisection(figures, fabric, hops->graph, options, error) ? g_steal_pointer(&entry)
                                                                       : NULL;
}

void ibf_entry_free(IbfEntry *entry)
{
    g_free(entry->fabric);
    g_free(entry->engine);
    g_free(entry->declined);
    g_clear_pointer(&entry->bill, g_array_unref);
    g_clear_pointer(&entry->throughputs, g_array_unref);
    json_decref(entry->loop_evidence);
    g_free(entry);
}

GPtrArray *ibf_entries_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)ibf_entry_free);
}

IbfEntry *ibf_entries_add(GPtrArray *entries, const IbfEntry *cabling)
{
    IbfEntry *entry = g_memdup2(cabling, sizeof *cabling);
    entry->fabric = g_strdup(cabling->fabric);
    entry->bill = cabling->bill ? g_array_ref(cabling->bill) : NULL;
    entry->throughputs = g_array_new(FALSE, FALSE, sizeof(IbfThroughput));
    g_ptr_array_add(entries, entry);
    char *letter = entry->label;
    for (guint rest = entries->len; rest; rest = (rest - 1) / LETTERS)
        *letter++ = (char)('A' + (rest - 1) % LETTERS);
    g_strreverse(entry->label);
    return entry;
}

static void add_check(double *figures, const IbfCheck *check)
{
    double crossed = 0;
    for (uint32_t hops = 0; hops < check->hops.size; hops++)
        crossed += (double)hops * (double)check->hops.count[hops];
    const double pairs = (double)ibf_histogram_total(&check->hops);
    figures[IBF_FIGURE_MEAN_HOPS] = pairs > 0 ? crossed / pairs : NAN;
    figures[IBF_FIGURE_MAX_LINK_LOAD] = (double)check->max_link_load;
    if (check->link_load_bound.proof)
        figures[IBF_FIGURE_LINK_LOAD_BOUND] = (double)check->link_load_bound.load;
    figures[IBF_FIGURE_UNREACHABLE] = (double)check->unreachable;
    figures[IBF_FIGURE_LOOP_FREE] = !check->loop_count;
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

static bool add_traffic(IbfEntry *entry, const IbfFabric *fabric, const IbfRouting *routing,
                        const IbfCompareOptions *options, GError **error)
{
    static const IbfPattern *const usual[] = {&ibf_pattern_bisection, &ibf_pattern_shift,
                                              &ibf_pattern_alltoall, NULL};
    for (const IbfPattern *const *each = options->patterns ? options->patterns : usual; *each;
         each++) {
        const IbfTrafficOptions run = ibf_compare_traffic_options(options, *each);
        g_autoptr(IbfTraffic) traffic = ibf_traffic_new(fabric, routing, &run, error);
        if (!traffic)
            return false;
        const IbfJobResult *all = &traffic->all;
        const IbfThroughput found = {ibf_pattern_name(*each),
                                     all->transfers ? all->throughput : NAN,
                                     all->transfers ? all->min_throughput : NAN,
                                     all->sampled ? traffic->figures.confidence : NAN};
        g_array_append_val(entry->throughputs, found);
    }
    return true;
}

bool ibf_compare_routing(IbfEntry *entry, const IbfFabric *fabric, const IbfRouting *routing,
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
    entry->routing = ibf_routing_summary(routing);
    entry->routing.engine = entry->engine = g_strdup(entry->routing.engine);
    entry->figures[IBF_FIGURE_LANES] = entry->routing.lanes;
    entry->figures[IBF_FIGURE_STOCK_OPENSM] = entry->routing.stock_opensm;
    entry->loop_evidence = ibf_loop_json(check->loop, fabric);
    add_check(entry->figures, check);
    return add_traffic(entry, fabric, routing, options, error);
}

const char *ibf_entry_flaw(const IbfEntry *entry)
{
    if (entry->declined)
        return entry->declined;
    if (entry->figures[IBF_FIGURE_LOOP_FREE] == 0)
        return "its tables have a credit loop";
    return entry->figures[IBF_FIGURE_UNREACHABLE] > 0 ? "its tables leave pairs unreachable" : NULL;
}

IbfThroughput ibf_entry_throughput(const IbfEntry *entry, guint pattern)
{
    return entry->declined ? (IbfThroughput){NULL, NAN, NAN, NAN}
                           : g_array_index(entry->throughputs, IbfThroughput, pattern);
}

const IbfEntry *ibf_first_routed(const GPtrArray *entries)
{
    for (guint i = 0; i < entries->len; i++)
        if (!((const IbfEntry *)entries->pdata[i])->declined)
            return entries->pdata[i];
    return NULL;
}
