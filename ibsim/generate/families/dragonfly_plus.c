/* Dragonfly+ of Shpiner and others (2017): each group is a two-tier fat tree, and the spines of
 * different groups are joined. */
#include "ibsim/generate/families/dragonfly.h"

enum {
    GROUPS,
    LEAVES,
    SPINES,
    HOSTS,
    GLOBAL,
    RADIX
};

typedef struct {
    IbfGroups groups;
    uint32_t leaves, hosts;
} Shape;

/* What is not given follows the paper's balance: half of each switch's ports face down. */
static Shape shape_of(const IbfValue *values)
{
    const uint32_t half = values[RADIX].given ? values[RADIX].number / 2 : values[LEAVES].number;
    const uint32_t spines = ibf_value_or(&values[SPINES], half);
    const uint32_t global = ibf_value_or(&values[GLOBAL], half);
    return (Shape){{ibf_value_or(&values[GROUPS], spines * global + 1), spines, global},
                   ibf_value_or(&values[LEAVES], half),
                   ibf_value_or(&values[HOSTS], half)};
}

static bool measure(const IbfValue *values, IbfSize *size, GError **error)
{
    if (!values[RADIX].given && !values[LEAVES].given)
        return ibf_set_error(error, IBF_ERROR_USAGE, "radix or leaves is missing, as in %s:%s",
                             ibf_family_dragonfly_plus.name, ibf_family_dragonfly_plus.example);
    const Shape shape = shape_of(values);
    size->switches = (double)shape.groups.count * (shape.leaves + shape.groups.gateways);
    size->hosts = (double)shape.groups.count * shape.leaves * shape.hosts;
    size->ports = MAX(shape.hosts + shape.groups.gateways, shape.leaves + shape.groups.ports);
    return ibf_groups_check(&shape.groups, error);
}

static void build(const IbfValue *values, IbfBuilder *builder)
{
    const Shape shape = shape_of(values);
    const uint32_t spines = shape.groups.gateways, all_leaves = shape.groups.count * shape.leaves;
    const IbfNodeId first_leaf =
        ibf_groups_add_switches(&shape.groups, builder, "leaf", shape.leaves);
    const IbfNodeId first_spine = ibf_groups_add_switches(&shape.groups, builder, "spine", spines);
    ibf_build_hosts(builder, first_leaf, shape.hosts, all_leaves * shape.hosts);
    for (uint32_t leaf = 0; leaf < all_leaves; leaf++)
        for (uint32_t spine = 0; spine < spines; spine++)
            ibf_build_cable(builder, first_leaf + leaf,
                            first_spine + leaf / shape.leaves * spines + spine);
    ibf_groups_join(&shape.groups, builder, first_spine, spines);
}

const IbfFamily ibf_family_dragonfly_plus = {
    .name = "dragonfly+",
    .example = "radix=40,groups=5",
    .parameters =
        {
            [GROUPS] = {.name = "groups", .alias = "g", .min = 1},
            [LEAVES] = {.name = "leaves", .min = 1, .max = IBF_MAX_NODE_PORTS},
            [SPINES] = {.name = "spines", .min = 1, .max = IBF_MAX_NODE_PORTS},
            [HOSTS] = IBF_HOSTS_PARAMETER(.alias = "p", .max = IBF_MAX_NODE_PORTS),
            [GLOBAL] = {.name = "global", .alias = "h", .min = 1, .max = IBF_MAX_NODE_PORTS},
            [RADIX] = IBF_RADIX_PARAMETER(),
        },
    .measure = measure,
    .build = build,
};
