/* A family has too many members to route them all. Trees are tried at the usual blocking ratios.
 * The others are tried at several shares of a switch's ports for hosts, each in the shape that its
 * authors call balanced, and with the remaining ports put to use. */
#include <math.h>

#include "analysis/compare/design.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/names.h"
#include "ibsim/generate/tree.h"

static const double most_surplus = 1.25;

typedef struct {
    const IbfRequirements *wanted;
    const char *family;
    GPtrArray *designs;
    GArray *sizes; /* of this family's */
} Search;

/* Is true if it meets the requirements. One with the size of an earlier one of its family is left
 * out. */
static bool G_GNUC_PRINTF(2, 3) propose(Search *search, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *settings = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const IbfRequirements *wanted = search->wanted;
    g_autofree char *text =
        g_strdup_printf("%s:%s%s%s", search->family, settings, wanted->rate ? ",rate=" : "",
                        wanted->rate ? wanted->rate : "");
    IbfSize size;
    if (!ibf_generator_size(text, &size, NULL) || size.hosts < wanted->hosts ||
        size.hosts > wanted->hosts * most_surplus)
        return false;
    IBF_EACH (const IbfSize *, known, search->sizes)
        if (known->switches == size.switches && known->hosts == size.hosts &&
            known->ports == size.ports)
            return true;
    g_array_append_val(search->sizes, size);
    IbfDesign *design = g_new0(IbfDesign, 1);
    design->generator = g_steal_pointer(&text);
    g_ptr_array_add(search->designs, design);
    return true;
}

static const struct {
    const char *setting;
    double ratio;
} blockings[] = {
    {"", 1},
    {",blocking=3:2", 1.5},
    {",blocking=2", 2},
    {",blocking=3", 3},
    {",blocking=4", 4},
    {",blocking=5", 5},
    {",blocking=7", 7},
};

static void try_fat_trees(Search *search)
{
    const uint32_t hosts = search->wanted->hosts, radix = search->wanted->radix;
    if (propose(search, "radix=%u,hosts=%u", radix, hosts))
        ((IbfDesign *)search->designs->pdata[search->designs->len - 1])->full_fat_tree = true;
    for (size_t i = 1; i < G_N_ELEMENTS(blockings); i++)
        propose(search, "radix=%u,hosts=%u%s", radix, hosts, blockings[i].setting);
    /* The least blocking that saves a tier, which is often the best buy. */
    for (uint32_t height = 2; height <= 4; height++) {
        const uint32_t down = (uint32_t)ceil(hosts / ibf_tree_design_capacity(radix, height));
        if (2 * down > radix && down < radix)
            propose(search, "radix=%u,hosts=%u,blocking=%u:%u", radix, hosts, down, radix - down);
    }
}

/* fattree fills its leaves, and their uplinks may then divide badly among few spines. This seeks
 * the two-tier tree with the fewest switches, over all sizes of leaf. */
static void try_emptier_leaves(Search *search, double blocking)
{
    const uint32_t hosts = search->wanted->hosts, radix = search->wanted->radix;
    const uint32_t full = ibf_leaf_hosts(radix, blocking);
    IbfTreeDesign best = {.height = 0};
    double fewest = INFINITY;
    for (uint32_t down = full; down > 0 && ibf_groups_of(hosts, down) <= radix; down--) {
        IbfTreeDesign tree;
        IbfSize size;
        const uint32_t leaves = ibf_groups_of(hosts, down);
        if (down * leaves > hosts * most_surplus && down < full)
            continue;
        if (!ibf_tree_design_plan(&tree, radix, down, blocking, leaves, 2, NULL))
            return;
        ibf_tree_design_measure(&tree, hosts, &size);
        if (size.switches < fewest) {
            fewest = size.switches;
            best = tree;
        }
    }
    if (best.height && best.tiers[0].down < full)
        propose(search, "down=%ux%u,up=1x%u,parallel=1x%u,radix=%u", best.tiers[0].down,
                best.leaves, best.tiers[1].up, best.tiers[1].parallel, radix);
}

static void try_pgfts(Search *search)
{
    for (size_t i = 0; i < G_N_ELEMENTS(blockings); i++)
        try_emptier_leaves(search, blockings[i].ratio);
}

/* At least so many switches, each with at most so many hosts, and the ports that are left. */
typedef struct {
    uint32_t switches, hosts, ports;
} Share;

static uint32_t hosts_on_each(const Search *search, uint32_t switches)
{
    return ibf_groups_of(search->wanted->hosts, switches);
}

static void try_dragonfly(Search *search, Share share)
{
    /* Balance wants a = 2h; a small one needs smaller groups, or it would have too few of them. */
    const uint32_t balanced = MIN(2 * (share.ports + 1) / 3, ibf_groups_of(share.switches, 3));
    for (uint32_t a = balanced; a >= 2; a--) {
        const uint32_t groups = ibf_groups_of(share.switches, a);
        if (propose(search, "a=%u,p=%u,h=%u,groups=%u,radix=%u", a,
                    hosts_on_each(search, a * groups), MIN(share.ports + 1 - a, share.hosts),
                    groups, search->wanted->radix))
            return;
    }
}

static void try_dragonfly_plus(Search *search, Share share)
{
    const uint32_t radix = search->wanted->radix;
    const uint32_t groups = ibf_groups_of(share.switches, radix / 2);
    const uint32_t leaves = ibf_groups_of(share.switches, groups);
    const uint32_t hosts = hosts_on_each(search, groups * leaves);
    if (groups > 1)
        propose(search, "groups=%u,leaves=%u,spines=%u,hosts=%u,global=%u,radix=%u", groups, leaves,
                MIN(share.ports, hosts), hosts, leaves, radix);
}

/* Proposes a grid of nearly equal sides, with as many parallel cables as are of use. */
static bool try_grid(Search *search, Share share, uint32_t dimensions, bool rings)
{
    g_autoptr(GString) dims = g_string_new(NULL);
    uint32_t switches = 1, neighbours = 0, longest = 0;
    for (uint32_t left = dimensions; left > 0; left--) {
        const uint32_t rest = ibf_groups_of(share.switches, switches);
        const uint32_t side = (uint32_t)ceil(pow(rest, 1.0 / left) - 1e-9);
        if (side < (rings ? 3 : 2))
            return false;
        g_string_append_printf(dims, "%s%u", dims->len ? "x" : "", side);
        switches *= side;
        neighbours += rings ? 2 : side - 1;
        longest = MAX(longest, side);
    }
    const uint32_t hosts = hosts_on_each(search, switches);
    const uint32_t useful = rings ? hosts * longest : ibf_groups_of(2 * hosts, longest);
    const uint32_t parallel = MIN((search->wanted->radix - hosts) / MAX(neighbours, 1), useful);
    return propose(search, "dims=%s,hosts=%u,parallel=%u,radix=%u", dims->str, hosts, parallel,
                   search->wanted->radix);
}

static void try_hyperx(Search *search, Share share)
{
    for (uint32_t dimensions = 1; dimensions <= 5; dimensions++)
        if (try_grid(search, share, dimensions, false))
            return;
}

static void try_torus(Search *search, Share share)
{
    if (!try_grid(search, share, 3, true))
        try_grid(search, share, 2, true);
}

static void try_hypercube(Search *search, Share share)
{
    const uint32_t dimensions = g_bit_storage(share.switches - 1);
    const uint32_t hosts = hosts_on_each(search, 1U << dimensions), radix = search->wanted->radix;
    propose(search, "dims=%u,hosts=%u,parallel=%u,radix=%u", dimensions, hosts,
            MIN((radix - hosts) / dimensions, hosts), radix);
}

/* The first that has enough switches; only some numbers are a q. */
static void try_slimfly(Search *search, Share share)
{
    for (uint32_t q = (uint32_t)ceil(sqrt(share.switches / 2.0)); q < search->wanted->radix; q++)
        if (propose(search, "q=%u,hosts=%u,radix=%u", q, hosts_on_each(search, 2 * q * q),
                    search->wanted->radix))
            return;
}

static void try_jellyfish(Search *search, Share share)
{
    const uint32_t degree = MIN(share.ports, share.switches - 1);
    propose(search, "switches=%u,degree=%u,hosts=%u,radix=%u", share.switches,
            degree - share.switches * degree % 2, hosts_on_each(search, share.switches),
            search->wanted->radix);
}

static const struct {
    const char *name;
    void (*try_all)(Search *search); /* or else: */
    void (*try_share)(Search *search, Share share);
} families[] = {
    {"fattree", try_fat_trees, NULL},   {"pgft", try_pgfts, NULL},
    {"dragonfly", NULL, try_dragonfly}, {"dragonfly+", NULL, try_dragonfly_plus},
    {"hyperx", NULL, try_hyperx},       {"torus", NULL, try_torus},
    {"hypercube", NULL, try_hypercube}, {"slimfly", NULL, try_slimfly},
    {"jellyfish", NULL, try_jellyfish},
};

static void try_family(Search *search, size_t index)
{
    static const uint32_t twelfths[] = {3, 4, 6, 8, 9};
    const IbfRequirements *wanted = search->wanted;
    g_autoptr(GArray) sizes = search->sizes = g_array_new(FALSE, FALSE, sizeof(IbfSize));
    search->family = families[index].name;
    if (families[index].try_all) {
        families[index].try_all(search);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(twelfths); i++) {
        const uint32_t hosts = MAX(wanted->radix * twelfths[i] / 12, 1);
        const Share share = {ibf_groups_of(wanted->hosts, hosts), hosts, wanted->radix - hosts};
        if (share.switches > 1)
            families[index].try_share(search, share);
    }
}

static bool choose_family(bool *chosen, const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        if (ibf_name_equal(name, families[i].name))
            return chosen[i] = true;
        g_string_append_printf(names, "%s%s", i ? ", " : "", families[i].name);
    }
    return ibf_set_error(error, IBF_ERROR_USAGE, "'%s' is none of the families to design with: %s",
                         name, names->str);
}

static void free_design(void *data)
{
    IbfDesign *design = data;
    g_free(design->generator);
    g_clear_pointer(&design->entry, ibf_entry_free);
    g_free(design);
}

GPtrArray *ibf_design_candidates(const IbfRequirements *wanted, GError **error)
{
    bool chosen[G_N_ELEMENTS(families)] = {false};
    for (const char *const *name = wanted->families; name && *name; name++)
        if (!choose_family(chosen, *name, error))
            return NULL;
    g_autoptr(GPtrArray) designs = g_ptr_array_new_with_free_func(free_design);
    Search search = {.wanted = wanted, .designs = designs};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (chosen[i] || !wanted->families)
            try_family(&search, i);
    if (designs->len)
        return g_steal_pointer(&designs);
    return ibf_null_error(
        error, IBF_ERROR_USAGE,
        "no design%s fits %u hosts on %u-port switches within the %d LIDs of a subnet",
        wanted->families ? " of those families" : "", wanted->hosts, wanted->radix, IBF_MAX_LID);
}
