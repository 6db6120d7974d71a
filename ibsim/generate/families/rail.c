#include "ibsim/generate/families/rail.h"

#include "ibsim/generate/tree.h"

enum {
    SERVERS,
    RAILS,
    RADIX,
    PLANES,
    BLOCKING
};

enum {
    ADAPTER_PORTS = 2
};

static bool plan(IbfRailCluster cluster, IbfTreeDesign *tree, GError **error)
{
    const uint32_t unit_size = ibf_leaf_hosts(cluster.radix, cluster.blocking);
    const uint32_t leaves = ibf_groups_of(cluster.servers, unit_size) * cluster.rails;
    return ibf_tree_design_plan(tree, cluster.radix, unit_size, cluster.blocking, leaves, 0, error);
}

bool ibf_rail_cluster_measure(IbfRailCluster cluster, IbfSize *size, GError **error)
{
    IbfTreeDesign tree;
    if (!plan(cluster, &tree, error))
        return false;
    ibf_tree_design_measure(&tree, (double)cluster.servers * cluster.rails, size);
    return true;
}

/* Returns the first leaf. Leaves lie rail by rail, so that a pod holds as much of one rail as it
 * can, and traffic within a rail stays low in the tree. */
static IbfNodeId build_plane(IbfRailCluster cluster, const IbfTreeDesign *tree, uint32_t plane,
                             IbfBuilder *builder)
{
    g_autofree char *prefix =
        cluster.planes > 1 ? g_strdup_printf("plane%u-", plane + 1) : g_strdup("");
    const uint32_t units = tree->leaves / cluster.rails;
    const IbfNodeId first = builder->fabric->node_count;
    for (uint32_t leaf = 0; leaf < tree->leaves; leaf++)
        ibf_build_switch(builder, "%ssu%0*u-rail%0*u", prefix, ibf_name_digits(units, 2),
                         leaf % units + 1, ibf_name_digits(cluster.rails - 1, 1), leaf / units);
    ibf_tree_design_build_above(tree, builder, first, prefix);
    return first;
}

void ibf_rail_cluster_build(IbfRailCluster cluster, IbfBuilder *builder)
{
    IbfTreeDesign tree;
    if (!plan(cluster, &tree, &builder->error))
        return;
    g_autofree IbfNodeId *first_leaf = g_new(IbfNodeId, cluster.planes);
    for (uint32_t plane = 0; plane < cluster.planes; plane++)
        first_leaf[plane] = build_plane(cluster, &tree, plane, builder);

    const uint32_t units = tree.leaves / cluster.rails, unit_size = tree.tiers[0].down;
    const uint32_t adapters_a_rail = ibf_groups_of(cluster.planes, ADAPTER_PORTS);
    builder->server_total = cluster.servers;
    for (uint32_t server = 0; server < cluster.servers; server++) {
        const IbfNodeId adapter = ibf_build_server(builder, cluster.rails * adapters_a_rail);
        for (uint32_t rail = 0; rail < cluster.rails; rail++)
            for (uint32_t plane = 0; plane < cluster.planes; plane++)
                ibf_build_cable_at(builder, adapter + plane / ADAPTER_PORTS * cluster.rails + rail,
                                   plane % ADAPTER_PORTS + 1,
                                   first_leaf[plane] + rail * units + server / unit_size,
                                   server % unit_size + 1);
    }
}

static IbfRailCluster cluster_of(const IbfValue *values)
{
    return (IbfRailCluster){values[SERVERS].number, values[RAILS].number, values[PLANES].number,
                            values[RADIX].number, values[BLOCKING].ratio};
}

static bool measure(const IbfValue *values, IbfSize *size, GError **error)
{

    return ibf_rail_cluster_measure(cluster_of(values), size, error);
}

static void build(const IbfValue *values, IbfBuilder *builder)
{

    ibf_rail_cluster_build(cluster_of(values), builder);
}

const IbfFamily ibf_family_rail = {
    .name = "rail",
    .example = "servers=128,rails=8,radix=64",
    .parameters =
        {
            [SERVERS] = {.name = "servers", .min = 1, .required = true},
            [RAILS] = {.name = "rails", .min = 1, .max = 72, .fallback = 8},
            [RADIX] = IBF_RADIX_PARAMETER(.fallback = 64),
            [PLANES] = {.name = "planes", .min = 1, .max = 8, .fallback = 1},
            [BLOCKING] = {.name = "blocking", .type = IBF_PARAMETER_RATIO},
        },
    .measure = measure,
    .build = build,
};
