#include "ibsim/generate/tree.h"

#include <math.h>

/* Keeps a ratio such as 5:3 from being rounded the wrong way. */
static const double slack = 1e-9;

uint32_t ibf_leaf_hosts(unsigned radix, double blocking)
{
    const uint32_t hosts = (uint32_t)(radix / (1 + 1 / blocking) + slack);
    return CLAMP(hosts, 1, radix - 1);
}

double ibf_tree_design_capacity(unsigned radix, uint32_t height)
{
    return height == 1 ? 1 : radix * pow(floor(radix / 2.0), height - 2);
}

/* How many of `count` subtrees go under each switch of a tier that has `above` tiers over it. */
static uint32_t pod_size(uint32_t count, unsigned radix, uint32_t above)
{
    const uint32_t fewest = MAX(ibf_groups_of(count, radix / 2), 1U << above);
    /* Equal pods are worth a few more switches: OpenSM's ftree wants them. */
    const double most = MIN(fewest * 1.125, ibf_tree_design_capacity(radix, above + 1));
    for (uint32_t pods = fewest; pods <= most; pods++)
        if (count % pods == 0)
            return count / pods;
    return ibf_groups_of(count, fewest);
}

/* The fewest parents, with `room` ports each for their children, that take at least `wanted` and
 * at most `spare` cables from each child. */
static IbfTierDesign join(uint32_t children, uint32_t room, uint32_t wanted, uint32_t spare)
{
    for (uint32_t parents = 1;; parents++) {
        const uint32_t parallel = ibf_groups_of(wanted, parents);
        if (children * parallel <= room && parents * parallel <= spare)
            return (IbfTierDesign){children, parents, parallel};
    }
}

bool ibf_tree_design_plan(IbfTreeDesign *tree, unsigned radix, uint32_t hosts, double blocking,
                          uint32_t leaves, uint32_t height, GError **error)
{
    if (!height)
        for (height = 1; height < IBF_MAX_LIST && leaves > ibf_tree_design_capacity(radix, height);)
            height++;
    const double capacity = ibf_tree_design_capacity(radix, height);
    if (leaves > capacity)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "%u levels of %u-port switches hold at most %.15g hosts", height,
                             radix, capacity * hosts);
    *tree = (IbfTreeDesign){.tiers = {{hosts, 1, 1}}, .height = height, .leaves = leaves};
    uint32_t wanted = MAX((uint32_t)ceil(hosts / blocking - slack), 1), spare = radix - hosts;
    for (uint32_t tier = 1, count = leaves; tier < height; tier++) {
        const uint32_t above = height - 1 - tier;
        const uint32_t children = above ? pod_size(count, radix, above) : count;
        if (children < 2)
            return ibf_set_error(error, IBF_ERROR_USAGE, "there are too few hosts for %u levels",
                                 height);
        tree->tiers[tier] = join(children, above ? radix / 2 : radix, wanted, spare);
        wanted = children * tree->tiers[tier].parallel;
        spare = radix - wanted;
        count = ibf_groups_of(count, children);
    }
    return true;
}

void ibf_tree_design_measure(const IbfTreeDesign *tree, double hosts, IbfSize *size)
{
    *size = (IbfSize){.hosts = hosts};
    double subtrees = tree->leaves, tops = 1;
    for (uint32_t t = 0; t < tree->height; t++) {
        const IbfTierDesign *tier = &tree->tiers[t];
        double ports = (double)tier->down * tier->parallel;
        if (t + 1 < tree->height)
            ports += (double)tier[1].up * tier[1].parallel;
        if (t > 0)
            subtrees = ceil(subtrees / tier->down);
        tops *= tier->up;
        size->switches += subtrees * tops;
        size->ports = MAX(size->ports, ports);
    }
}

static IbfNodeId add_tier(IbfBuilder *builder, const char *prefix, uint32_t tier, uint32_t count)
{
    static const char *const roles[] = {"leaf", "spine", "core"};
    g_autofree char *role =
        tier < G_N_ELEMENTS(roles) ? g_strdup(roles[tier]) : g_strdup_printf("level%u-", tier + 1);
    const IbfNodeId first = builder->fabric->node_count;
    for (uint32_t i = 1; i <= count; i++)
        ibf_build_switch(builder, "%s%s%0*u", prefix, role, ibf_name_digits(count, 3), i);
    return first;
}

void ibf_tree_design_build_above(const IbfTreeDesign *tree, IbfBuilder *builder,
                                 IbfNodeId first_leaf, const char *prefix)
{
    IbfNodeId below = first_leaf;
    /* The tier below has so many subtrees, each with so many switches at its top. */
    uint32_t subtrees = tree->leaves, tops = 1;
    for (uint32_t t = 1; t < tree->height; t++) {
        const IbfTierDesign *tier = &tree->tiers[t];
        const uint32_t joined = ibf_groups_of(subtrees, tier->down);
        const uint32_t first_uplink = tier[-1].down * tier[-1].parallel + 1;
        const IbfNodeId first = add_tier(builder, prefix, t, joined * tops * tier->up);
        for (uint32_t child = 0; child < subtrees * tops; child++) {
            const uint32_t subtree = child / tops;
            const IbfNodeId parent =
                first + (subtree / tier->down * tops + child % tops) * tier->up;
            const uint32_t first_downlink = subtree % tier->down * tier->parallel + 1;
            for (uint32_t k = 0; k < tier->up * tier->parallel; k++)
                ibf_build_cable_at(builder, below + child, first_uplink + k,
                                   parent + k / tier->parallel,
                                   first_downlink + k % tier->parallel);
        }
        below = first;
        subtrees = joined;
        tops *= tier->up;
    }
}

void ibf_tree_design_build(const IbfTreeDesign *tree, IbfBuilder *builder, uint32_t hosts)
{
    const IbfNodeId first_leaf = add_tier(builder, "", 0, tree->leaves);
    ibf_tree_design_build_above(tree, builder, first_leaf, "");
    ibf_build_hosts(builder, first_leaf, tree->tiers[0].down, hosts);
}
