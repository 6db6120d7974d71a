/* The dragonfly of Kim, Dally, Scott and Abts (2008): groups of a fully connected switches, each
 * with p hosts and h cables to other groups. */
#include "ibsim/generate/families/dragonfly.h"

enum {
    A,
    P,
    H,
    GROUPS,
    RADIX
};

bool ibf_groups_check(const IbfGroups *groups, GError **error)
{
    const uint32_t cables = groups->gateways * groups->ports;
    return groups->count <= cables + 1 ||
           ibf_set_error(error, IBF_ERROR_USAGE,
                         "a group has %u global ports, too few for %u others", cables,
                         groups->count - 1);
}

/* The gateway for one of the `bundle` cables to the group that lies `ahead` further round. */
static uint32_t gateway(const IbfGroups *groups, uint32_t bundle, uint32_t ahead, uint32_t cable)
{
    /* Single cables go in runs, as in the paper; a bundle is spread over the gateways. */
    return bundle == 1 ? (ahead - 1) * groups->gateways / (groups->count - 1)
                       : ((ahead - 1) * bundle + cable) % groups->gateways;
}

void ibf_groups_join(const IbfGroups *groups, IbfBuilder *builder, IbfNodeId first, uint32_t stride)
{
    for (uint32_t a = 0; a < groups->count; a++) {
        for (uint32_t b = a + 1; b < groups->count; b++) {
            const uint32_t bundle = groups->gateways * groups->ports / (groups->count - 1);
            for (uint32_t cable = 0; cable < bundle; cable++)
                ibf_build_cable(builder, first + a * stride + gateway(groups, bundle, b - a, cable),
                                first + b * stride +
                                    gateway(groups, bundle, groups->count + a - b, cable));
        }
    }
}

IbfNodeId ibf_groups_add_switches(const IbfGroups *groups, IbfBuilder *builder, const char *role,
                                  uint32_t per_group)
{
    const IbfNodeId first = builder->fabric->node_count;
    for (uint32_t group = 1; group <= groups->count; group++)
        for (uint32_t member = 1; member <= per_group; member++)
            ibf_build_switch(builder, "group%0*u-%s%0*u", ibf_name_digits(groups->count, 2), group,
                             role, ibf_name_digits(per_group, 2), member);
    return first;
}

/* The paper's balance is a = 2p = 2h. */
static uint32_t or_balanced(const IbfValue *values, size_t place)
{
    return ibf_value_or(&values[place], ibf_groups_of(values[A].number, 2));
}

static IbfGroups groups_of(const IbfValue *values)
{
    const uint32_t a = values[A].number, h = or_balanced(values, H);
    return (IbfGroups){ibf_value_or(&values[GROUPS], a * h + 1), a, h};
}

static bool measure(const IbfValue *values, IbfSize *size, GError **error)
{
    const IbfGroups groups = groups_of(values);
    size->switches = (double)groups.count * groups.gateways;
    size->hosts = size->switches * or_balanced(values, P);
    size->ports = or_balanced(values, P) + groups.gateways - 1 + groups.ports;
    return ibf_groups_check(&groups, error);
}

static void build(const IbfValue *values, IbfBuilder *builder)
{
    const IbfGroups groups = groups_of(values);
    const uint32_t a = groups.gateways, p = or_balanced(values, P);
    const IbfNodeId first = ibf_groups_add_switches(&groups, builder, "sw", a);
    ibf_build_hosts(builder, first, p, groups.count * a * p);
    for (uint32_t sw = 0; sw < groups.count * a; sw++)
        for (uint32_t other = sw + 1; other % a; other++)
            ibf_build_cable(builder, first + sw, first + other);
    ibf_groups_join(&groups, builder, first, a);
}

const IbfFamily ibf_family_dragonfly = {
    .name = "dragonfly",
    .example = "a=8,p=4,h=4",
    .parameters =
        {
            [A] = {.name = "a", .min = 1, .max = IBF_MAX_NODE_PORTS, .required = true},
            [P] = {.name = "p", .alias = "hosts", .min = 1, .max = IBF_MAX_NODE_PORTS},
            [H] = {.name = "h", .min = 1, .max = IBF_MAX_NODE_PORTS},
            [GROUPS] = {.name = "groups", .alias = "g", .min = 1},
            [RADIX] = IBF_RADIX_PARAMETER(),
        },
    .measure = measure,
    .build = build,
};
