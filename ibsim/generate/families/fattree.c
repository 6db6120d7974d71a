/* A fat tree of equal switches for a given number of hosts. */
#include "ibsim/generate/tree.h"

enum {
    RADIX,
    HOSTS,
    TIERS,
    BLOCKING
};

static bool plan(const IbfValue *values, IbfTreeDesign *tree, GError **error)
{
    const uint32_t radix = values[RADIX].number, hosts = values[HOSTS].number;
    const uint32_t tiers = values[TIERS].number;
    if (tiers == 1 || (!tiers && hosts <= radix)) {
        *tree = (IbfTreeDesign){.tiers = {{radix, 1, 1}}, .height = 1, .leaves = 1};
        return hosts <= radix ||
               ibf_set_error(error, IBF_ERROR_USAGE, "one switch holds at most %u hosts", radix);
    }
    const double blocking = values[BLOCKING].ratio;
    const uint32_t down = ibf_leaf_hosts(radix, blocking);
    return ibf_tree_design_plan(tree, radix, down, blocking, ibf_groups_of(hosts, down), tiers,
                                error);
}

static bool measure(const IbfValue *values, IbfSize *size, GError **error)
{
    IbfTreeDesign tree;
    if (!plan(values, &tree, error))
        return false;
    ibf_tree_design_measure(&tree, values[HOSTS].number, size);
    return true;
}

static void build(const IbfValue *values, IbfBuilder *builder)
{
    IbfTreeDesign tree;
    if (plan(values, &tree, &builder->error))
        ibf_tree_design_build(&tree, builder, values[HOSTS].number);
}

const IbfFamily ibf_family_fattree = {
    .name = "fattree",
    .example = "radix=36,hosts=648",
    .parameters =
        {
            [RADIX] = IBF_RADIX_PARAMETER(.required = true),
            [HOSTS] = IBF_HOSTS_PARAMETER(.required = true),
            [TIERS] = {.name = "levels", .min = 1, .max = IBF_MAX_LIST},
            [BLOCKING] = {.name = "blocking", .type = IBF_PARAMETER_RATIO},
        },
    .measure = measure,
    .build = build,
};
