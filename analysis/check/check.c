#include "analysis/check/check.h"

#include "analysis/check/adaptive.h"
#include "analysis/check/cycles.h"
#include "analysis/check/manager.h"
#include "analysis/check/multicast.h"
#include "analysis/check/survey.h"
#include "analysis/check/turns.h"
#include "ibsim/shape/tiers.h"

/* The multicast entries of each plane, or NULL. */
static GArray **split_multicast(const IbfRouting *routing)
{
    GArray **by_plane = g_new0(GArray *, routing->graph->plane_count);
    for (guint i = 0; routing->multicast && i < routing->multicast->len; i++) {
        const IbfMulticastEntry entry = g_array_index(routing->multicast, IbfMulticastEntry, i);
        GArray **entries = &by_plane[routing->graph->places[entry.port].plane];
        if (!*entries)
            *entries = g_array_new(FALSE, FALSE, sizeof entry);
        g_array_append_val(*entries, entry);
    }
    return by_plane;
}

static void check_plane(IbfCheck *check, IbfScope scope, const IbfGraph *graph, GArray *multicast)
{
    const IbfPlane *plane = scope.plane;
    const IbfCheckOptions *options = scope.options;
    g_autofree uint16_t *all = g_new(uint16_t, plane->switch_count);
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        all[sw] = (uint16_t)sw;
    scope.sources = options->switch_paths ? all : plane->leaves;
    scope.source_count = options->switch_paths ? plane->switch_count : plane->leaf_count;
    scope.destination_count = options->switch_paths ? plane->destination_count : plane->host_count;
    for (uint32_t to = 0; options->switch_paths && to < plane->destination_count; to++)
        check->switch_paths += (uint64_t)ibf_lid_count(&plane->destinations[to]) *
                               (plane->switch_count - !plane->destinations[to].sw_port +
                                (to < plane->host_count ? 0 : plane->host_count));

    g_auto(IbfDependencies) dependencies;
    ibf_dependencies_init(&dependencies, plane);
    uint64_t *load = check->load[plane - graph->planes];
    const uint64_t unreachable_before = check->unreachable;
    ibf_survey_paths(&scope, check, load, &dependencies);
    if (scope.tables->groups.bits)
        ibf_check_groups(&scope, check->unreachable - unreachable_before, check, load,
                         &dependencies);
    if (options->count_up_down || options->require_up_down)
        ibf_check_turns(&scope, &dependencies, check);
    if (multicast)
        ibf_check_multicast(&scope, graph, multicast, &dependencies, check);
    ibf_report_loops(&scope, &dependencies, check);
}

static void sum_up_load(IbfCheck *check, const IbfFabric *fabric, const IbfGraph *graph)
{
    uint64_t total = 0, links = 0;
    for (uint32_t p = 0; p < graph->plane_count; p++) {
        const IbfPlane *plane = &graph->planes[p];
        links += plane->link_count;
        for (uint32_t l = 0; l < plane->link_count; l++) {
            total += check->load[p][l];
            if (check->load[p][l] > check->max_link_load) {
                check->max_link_load = check->load[p][l];
                check->busiest =
                    ibf_switch_port(fabric, plane, plane->links[l].from, plane->links[l].port);
            }
        }
    }
    check->mean_link_load = links ? (double)total / (double)links : 0;
}

static void find_bound(IbfCheck *check, const IbfRouting *routing, const IbfMinHops *hops)
{
    check->link_load_bound.proof = "mean load";
    for (uint32_t p = 0; p < check->graph->plane_count; p++) {
        const IbfPlane *plane = &hops->graph->planes[p];
        uint64_t achieved = 0;
        for (uint32_t l = 0;
             check->unreachable == check->pairs.apart_pairs && l < plane->link_count; l++)
            achieved = MAX(achieved, check->load[p][l]);
        /* A plane's bound is no higher than what it achieves. */
        if (!plane->link_count || (achieved && achieved <= check->link_load_bound.load))
            continue;
        const IbfLoadBound bound = routing->tables[p].groups.bits
                                       ? ibf_spread_load_bound(plane, &hops->planes[p])
                                       : ibf_link_load_bound(plane, &hops->planes[p], achieved);
        if (bound.load > check->link_load_bound.load)
            check->link_load_bound = bound;
    }
}

IbfCheck *ibf_check_new(const IbfFabric *fabric, const IbfRouting *routing,
                        const IbfCheckOptions *options, GError **error)
{
    const IbfCheckOptions settled = options ? *options : (IbfCheckOptions){0};
    if (!ibf_routing_fits(routing, fabric, error) ||
        !ibf_roots_verify(fabric, settled.roots, settled.root_count, error))
        return NULL;
    g_autoptr(IbfMinHops) hops =
        ibf_min_hops_obtain(settled.min_hops, fabric, settled.threads, error);
    if (!hops)
        return NULL;
    const IbfGraph *graph = routing->graph;
    g_autoptr(IbfCheck) check = g_new(IbfCheck, 1);
    *check = (IbfCheck){.load = g_new(uint64_t *, graph->plane_count),
                        .graph = ibf_graph_ref(graph),
                        .busiest = IBF_NONE,
                        .findings = ibf_findings_new()};
    check->pairs = ibf_pairs_count(fabric, graph, settled.partial_planes, check->findings);
    check->unreachable = check->pairs.apart_pairs;
    check->missing_paths = check->pairs.apart_paths;
    const IbfPortId sm = settled.sm && *settled.sm != IBF_NONE ? *settled.sm : routing->manager;
    const IbfPlace manager =
        sm == IBF_NONE ? (IbfPlace){IBF_NONE, IBF_NONE} : graph->places[ibf_lid_port(fabric, sm)];
    g_autofree GArray **multicast = split_multicast(routing);
    for (uint32_t p = 0; p < graph->plane_count; p++) {
        const IbfPlane *plane = &graph->planes[p];
        g_autoptr(GArray) entries = multicast[p];
        check->load[p] = g_new0(uint64_t, plane->link_count + 1);
        if (plane->switch_count) {
            const IbfScope scope = {.fabric = fabric,
                                    .options = &settled,
                                    .plane = plane,
                                    .tables = &routing->tables[p],
                                    .lane_knowledge = routing->lane_knowledge,
                                    .distances = &hops->planes[p]};
            check_plane(check, scope, graph, entries);
            if (manager.plane == p)
                ibf_check_manager(&scope, manager.destination, check);
            else if (routing->recorded && !settled.switch_paths)
                ibf_check_switch_lids(&scope, check);
        } else if (plane->host_count > 1) {
            ibf_histogram_add(&check->hops, 0, plane->host_count);
            ibf_histogram_add(&check->path_hops, 0, plane->host_column_count);
        }
    }
    sum_up_load(check, fabric, graph);
    if (settled.bound)
        find_bound(check, routing, hops);
    check->figures = (IbfCheckFigures){
        .pairs = check->pairs.pairs,
        .unreachable = check->unreachable,
        .paths = check->pairs.paths,
        .missing_paths = check->missing_paths,
        .hops = check->hops,
        .max_link_load = check->max_link_load,
        .link_load_bound = check->link_load_bound.load,
        .credit_loops = check->loop_count,
        .loop = check->loop ? (const IbfLoopStep *)check->loop->data : NULL,
        .loop_length = check->loop ? check->loop->len : 0,
    };
    return ibf_monitor_check(settled.monitor, error) ? g_steal_pointer(&check) : NULL;
}

const IbfCheckFigures *ibf_check_figures(const IbfCheck *check)
{
    return &check->figures;
}

const IbfFindings *ibf_check_findings(const IbfCheck *check)
{
    return check->findings;
}

static int compare_loads(const void *a, const void *b)
{
    const IbfLinkLoad *x = a, *y = b;
    return (x->paths < y->paths) - (x->paths > y->paths);
}

GArray *ibf_check_link_loads(const IbfCheck *check, const IbfFabric *fabric, GError **error)
{
    if (!ibf_graph_is_current(check->graph, fabric, "the check", error))
        return NULL;
    GArray *list = g_array_new(FALSE, FALSE, sizeof(IbfLinkLoad));
    for (uint32_t p = 0; p < check->graph->plane_count; p++) {
        const IbfPlane *plane = &check->graph->planes[p];
        for (uint32_t l = 0; l < plane->link_count; l++) {
            const IbfPortId port =
                ibf_switch_port(fabric, plane, plane->links[l].from, plane->links[l].port);
            g_array_append_vals(list, &(IbfLinkLoad){port, check->load[p][l]}, 1);
        }
    }
    g_array_sort(list, compare_loads);
    return list;
}

uint64_t *ibf_check_load_by_port(const IbfCheck *check, const IbfFabric *fabric,
                                 const IbfGraph *graph)
{
    uint64_t *load = g_new0(uint64_t, fabric->port_count + 1);
    for (uint32_t p = 0; p < graph->plane_count; p++) {
        const IbfPlane *plane = &graph->planes[p];
        for (uint32_t l = 0; l < plane->link_count; l++)
            load[ibf_switch_port(fabric, plane, plane->links[l].from, plane->links[l].port)] =
                check->load[p][l];
    }
    return load;
}

void ibf_check_free(IbfCheck *check)
{
    if (!check)
        return;
    ibf_histogram_clear(&check->hops);
    ibf_histogram_clear(&check->path_hops);
    for (uint32_t p = 0; p < check->graph->plane_count; p++)
        g_free(check->load[p]);
    g_free(check->load);
    g_clear_pointer(&check->loop, g_array_unref);
    ibf_graph_unref(check->graph);
    ibf_findings_free(check->findings);
    g_free(check);
}
