#include "analysis/testplan/test.h"

#include "analysis/path/path.h"
#include "ibsim/base/error.h"
#include "ibsim/base/random.h"

bool ibf_test_bed_init(IbfTestBed *bed, const IbfFabric *fabric, const IbfRouting *routing,
                       GError **error)
{
    *bed = (IbfTestBed){.fabric = fabric, .routing = routing};
    if (!ibf_routing_fits(routing, fabric, error))
        return false;
    /* Recorded tables may show that it is on, and still lack its port groups. */
    bool adaptive = ibf_findings_find(routing->findings, "adaptive-unknown") != NULL;
    for (uint32_t p = 0; p < routing->graph->plane_count; p++)
        adaptive |= routing->tables[p].groups.bits != NULL;
    if (adaptive)
        return ibf_set_error(
            error, IBF_ERROR_USAGE,
            "under adaptive routing a test has no fixed path; test with it switched "
            "off, and give the static tables");
    ibf_network_init(&bed->network, fabric, fabric, routing, false);
    bed->hops = g_array_new(FALSE, FALSE, sizeof(IbfHop));
    return true;
}

void ibf_test_bed_clear(IbfTestBed *bed)
{
    if (!bed->hops)
        return;
    ibf_network_clear(&bed->network);
    g_clear_pointer(&bed->hops, g_array_unref);
}

static bool add_way(const IbfTestBed *bed, IbfPortId from, IbfPortId to, unsigned offset,
                    GArray *channels)
{
    const IbfGraph *graph = bed->routing->graph;
    const IbfPlace source = graph->places[from], target = graph->places[to];
    if (source.plane != target.plane)
        return false;
    g_array_append_val(channels, from);
    const IbfPlane *plane = &graph->planes[source.plane];
    if (!plane->switch_count)
        return true;
    g_array_set_size(bed->hops, 0);
    if (ibf_path_follow(bed->fabric, plane, &bed->routing->tables[source.plane], source.destination,
                        target.destination, plane->destinations[target.destination].column + offset,
                        bed->hops) != IBF_PATH_ARRIVES)
        return false;
    for (guint i = 0; i < bed->hops->len; i++) {
        const IbfHop hop = g_array_index(bed->hops, IbfHop, i);
        const IbfPortId channel = ibf_switch_port(bed->fabric, plane, hop.sw, hop.out);
        g_array_append_val(channels, channel);
    }
    return true;
}

double ibf_test_path(const IbfTestBed *bed, const IbfTest *test, GArray *channels)
{
    const guint start = channels->len;
    if (!add_way(bed, test->from, test->to, test->offset, channels) ||
        (test->both_ways && !add_way(bed, test->to, test->from, 0, channels))) {
        g_array_set_size(channels, start);
        return 0;
    }
    double least = G_MAXDOUBLE;
    for (guint i = start; i < channels->len; i++)
        least = MIN(least, bed->network.capacity[g_array_index(channels, IbfPortId, i)]);
    return least;
}

uint32_t ibf_test_digest(const IbfTestBed *bed, const IbfTest *test)
{
    g_autoptr(GArray) channels = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    add_way(bed, test->from, test->to, test->offset, channels);
    /* Port numbers, since ids differ from one dump of a fabric to the next. */
    uint64_t digest = 0;
    for (guint i = 0; i < channels->len; i++)
        digest = ibf_mix(digest + bed->fabric->ports[g_array_index(channels, IbfPortId, i)].number);
    return (uint32_t)(digest >> 40);
}
