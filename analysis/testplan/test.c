#include "analysis/testplan/test.h"

#include "ibsim/base/random.h"

bool ibf_test_net_init(IbfTestNet *net, const IbfFabric *fabric, const IbfRouting *routing,
                       GError **error)
{
    *net = (IbfTestNet){.fabric = fabric, .routing = routing};
    if (!ibf_routing_fits(routing, fabric, error))
        return false;
    /* Recorded tables may show that it is on, and still lack its port groups. */
    if (ibf_routing_is_adaptive(routing) ||
        ibf_findings_find(routing->findings, "adaptive-unknown"))
        return ibf_set_error(
            error, IBF_ERROR_USAGE,
            "under adaptive routing a test has no fixed path; test with it switched "
            "off, and give the static tables");
    ibf_network_init(&net->network, fabric, fabric, routing, false);
    net->hops = g_array_new(FALSE, FALSE, sizeof(IbfHop));
    return true;
}

void ibf_test_net_clear(IbfTestNet *net)
{
    if (!net->hops)
        return;
    ibf_network_clear(&net->network);
    g_clear_pointer(&net->hops, g_array_unref);
}

static bool add_way(const IbfTestNet *net, IbfPortId from, IbfPortId to, unsigned offset,
                    GArray *egresses)
{
    const IbfGraph *graph = net->routing->graph;
    if (graph->places[from].plane != graph->places[to].plane)
        return false;
    g_array_append_val(egresses, from);
    if (ibf_network_follow(&net->network, from, to, offset, net->hops) != IBF_PATH_ARRIVES)
        return false;
    const IbfPlane *plane = &graph->planes[graph->places[from].plane];
    IBF_EACH_VALUE (IbfHop, hop, net->hops) {
        const IbfPortId egress = ibf_switch_port(net->fabric, plane, hop.sw, hop.out);
        g_array_append_val(egresses, egress);
    }
    return true;
}

double ibf_test_path(const IbfTestNet *net, const IbfTest *test, GArray *egresses)
{
    const guint start = egresses->len;
    if (!add_way(net, test->from, test->to, test->offset, egresses) ||
        (test->both_ways && !add_way(net, test->to, test->from, 0, egresses))) {
        g_array_set_size(egresses, start);
        return 0;
    }
    double least = G_MAXDOUBLE;
    for (guint i = start; i < egresses->len; i++)
        least = MIN(least, net->network.capacity[g_array_index(egresses, IbfPortId, i)]);
    return least;
}

IbfDigest ibf_test_digest(const IbfTestNet *net, const IbfTest *test)
{
    g_autoptr(GArray) egresses = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    add_way(net, test->from, test->to, test->offset, egresses);
    /* Port numbers, since ids differ from one dump of a fabric to the next. */
    uint64_t digest = 0;
    for (guint i = 0; i < egresses->len; i++)
        digest = ibf_mix(digest + net->fabric->ports[g_array_index(egresses, IbfPortId, i)].number);
    IbfDigest route;
    g_snprintf(route.text, sizeof route.text, "r%06x", (unsigned)(digest >> 40));
    return route;
}

GArray *ibf_tests_shard(const GArray *tests, uint32_t shard, uint32_t shards)
{
    const guint first = (guint)((uint64_t)tests->len * shard / shards),
                end = (guint)((uint64_t)tests->len * (shard + 1) / shards);
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(IbfTest)),
                               &g_array_index(tests, IbfTest, first), end - first);
}

void ibf_test_net_add_findings(IbfFindings *findings, const IbfTestNet *net, bool tables_given)
{
    if (!tables_given)
        ibf_findings_add(
            findings, IBF_SEVERITY_WARNING, "predicted-paths",
            "the paths are those of the engine %s; unless the fabric runs exactly these "
            "tables, give its own with --tables",
            ibf_routing_engine(net->routing));
    if (net->network.unrated_links)
        ibf_findings_add(findings, IBF_SEVERITY_NOTE, "unknown-rates",
                         "links with an unknown rate: %u; %s", net->network.unrated_links,
                         ibf_test_net_has_rates(net)
                             ? "they are taken to have the commonest one"
                             : "tests can only be compared with each other");
}

int ibf_tests_compare_rounds(const void *a, const void *b)
{
    const IbfTest *one = a, *other = b;
    return (one->round > other->round) - (one->round < other->round);
}
