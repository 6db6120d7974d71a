/* The parallel-port generalised fat tree, PGFT(h; m; w; p), of Zahavi (2010). */
#include "ibsim/generate/tree.h"

enum {
    DOWN,
    UP,
    PARALLEL,
    RADIX
};

/* A list may leave out the hosts' own entry, which is always 1. */
static bool check_list(const IbfValue *list, const char *name, uint32_t height, GError **error)
{
    if (list->given && list->length != height && list->length + 1 != height)
        return ibf_set_error(error, IBF_ERROR_USAGE, "down has %u levels, but %s has %u", height,
                             name, list->length);
    if (list->length == height && list->list[0] != 1)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "%s must start with 1, since a host has one cable (rail: has several)",
                             name);
    return true;
}

static uint32_t entry(const IbfValue *list, uint32_t height, uint32_t tier)
{
    return list->given && tier > 0 ? list->list[tier + list->length - height] : 1;
}

/* Returns the number of hosts. The leaves count only if that is within a subnet's LIDs. */
static double plan(const IbfValue *values, IbfTreeDesign *tree)
{
    const uint32_t height = values[DOWN].length;
    double leaves = 1;
    for (uint32_t t = 0; t < height; t++) {
        tree->tiers[t] = (IbfTierDesign){values[DOWN].list[t], entry(&values[UP], height, t),
                                         entry(&values[PARALLEL], height, t)};
        leaves *= t ? tree->tiers[t].down : 1;
    }
    tree->height = height;
    tree->leaves = (uint32_t)MIN(leaves, UINT32_MAX);
    return leaves * values[DOWN].list[0];
}

static bool measure(const IbfValue *values, IbfSize *size, GError **error)
{
    if (!check_list(&values[UP], "up", values[DOWN].length, error) ||
        !check_list(&values[PARALLEL], "parallel", values[DOWN].length, error))
        return false;
    IbfTreeDesign tree;
    const double hosts = plan(values, &tree);
    if (tree.leaves == UINT32_MAX)
        return ibf_set_error(error, IBF_ERROR_LIMIT,
                             "it has %.15g hosts, but a subnet has only %d LIDs", hosts,
                             IBF_MAX_LID);
    ibf_tree_design_measure(&tree, hosts, size);
    return true;
}

static void build(const IbfValue *values, IbfBuilder *builder)
{
    IbfTreeDesign tree;
    const double hosts = plan(values, &tree);
    ibf_tree_design_build(&tree, builder, (uint32_t)hosts);
}

#define TIER_LIST .type = IBF_PARAMETER_LIST, .min = 1, .max = IBF_MAX_NODE_PORTS

const IbfFamily ibf_family_pgft = {
    .name = "pgft",
    .example = "down=18x18,up=1x9,parallel=1x2",
    .parameters =
        {
            [DOWN] = {.name = "down", .alias = "m", TIER_LIST, .required = true},
            [UP] = {.name = "up", .alias = "w", TIER_LIST, .required = true},
            [PARALLEL] = {.name = "parallel", .alias = "p", TIER_LIST},
            [RADIX] = IBF_RADIX_PARAMETER(),
        },
    .measure = measure,
    .build = build,
};
