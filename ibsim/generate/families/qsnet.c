/* The quaternary fat tree of Quadrics QsNetII: 8-port switches with 4 links down and 4 up, and up
 * to 8 down at the top. */
#include "ibsim/generate/tree.h"

enum {
    HOSTS,
    BANDWIDTH
};

enum {
    ARITY = 4,
    LARGEST_STANDALONE = 128, /* larger machines are federated */
};

static const char *const bandwidths[] = {"full", "reduced", NULL};

static IbfTreeDesign plan(const IbfValue *values)
{
    const uint32_t hosts = values[HOSTS].number;
    if (hosts <= 2 * ARITY)
        return (IbfTreeDesign){.tiers = {{2 * ARITY, 1, 1}}, .height = 1, .leaves = 1};
    IbfTreeDesign tree = {
        .tiers = {{ARITY, 1, 1}}, .height = 1, .leaves = ibf_groups_of(hosts, ARITY)};
    uint32_t count = tree.leaves;
    for (; count > 2 * ARITY; count = ibf_groups_of(count, ARITY))
        tree.tiers[tree.height++] = (IbfTierDesign){ARITY, ARITY, 1};
    tree.tiers[tree.height++] = (IbfTierDesign){count, ARITY, 1};
    if (values[BANDWIDTH].number)
        tree.tiers[hosts > LARGEST_STANDALONE ? 2 : 1].up = ARITY / 2;
    return tree;
}

static bool measure(const IbfValue *values, IbfSize *size, GError **error G_GNUC_UNUSED)
{
    const IbfTreeDesign tree = plan(values);
    ibf_tree_design_measure(&tree, values[HOSTS].number, size);
    return true;
}

static void build(const IbfValue *values, IbfBuilder *builder)
{
    builder->radix = 2 * ARITY;
    /* The InfiniBand rate nearest to QsNetII's 900 MB/s. */
    builder->usual_rate.speed = IBF_SPEED_SDR;
    const IbfTreeDesign tree = plan(values);
    ibf_tree_design_build(&tree, builder, values[HOSTS].number);
}

const IbfFamily ibf_family_qsnet = {
    .name = "qsnet",
    .example = "hosts=128",
    .parameters =
        {
            [HOSTS] = IBF_HOSTS_PARAMETER(.alias = "nodes", .required = true),
            [BANDWIDTH] = {.name = "bandwidth",
                           .type = IBF_PARAMETER_CHOICE,
                           .choices = bandwidths},
        },
    .measure = measure,
    .build = build,
};
