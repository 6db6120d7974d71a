/* A tree is grown upwards, by breadth-first search, from its seeds: the switches that are plainly
 * leaves. Each switch gets a bit set of the seeds below it. One that lies on top but joins no
 * different sets, such as an empty leaf or an empty pod, is folded back down. The result is a tree
 * if most hosts are at the bottom, few links stay within a tier, and most pairs of seeds have a
 * common ancestor. Where hosts are too few to show the leaves, the cables give the seeds. */
#include "ibsim/shape/tiers.h"

#include <string.h>

#include "ibsim/base/keys.h"
#include "ibsim/base/machine.h"
#include "ibsim/shape/search.h"

enum {
    MAX_MANAGERS = 4, /* hosts that may be on the spines of a tree that has hardly any others */
    STARTS = 3,
    SAMPLED_LEAVES = 8,
};

typedef struct {
    const IbfPlane *plane;
    uint16_t *tier;
    uint16_t *order; /* the seeds, then the other switches by their distance from them */
    uint32_t seed_count;
    uint64_t *below; /* by switch: a bit for each seed under it */
    size_t words;
} Ranking;

static void ranking_clear(Ranking *ranking)
{
    g_free(ranking->order);
    g_free(ranking->below);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ranking, ranking_clear)

static void spread_from_seeds(const Ranking *ranking)
{
    ibf_plane_search(ranking->plane, ranking->order, ranking->seed_count, ranking->tier);
}

static bool is_above_seeds(const IbfPlane *plane, const bool *taken, uint32_t sw)
{
    unsigned to_seeds = 0;
    IBF_EACH_LINK (link, plane, sw)
        to_seeds += taken[link->to] && link->to != sw;
    return to_seeds && 3 * to_seeds >= plane->switches[sw].link_count;
}

/* Takes the switches with at least half as many hosts as the median host's switch, fullest first,
 * but not those with a third of their links to others taken: they are spines. */
static void choose_seeds(Ranking *ranking)
{
    const IbfPlane *plane = ranking->plane;
    g_autofree uint64_t *keys = g_new(uint64_t, plane->leaf_count);
    g_autofree bool *taken = g_new0(bool, plane->switch_count);
    for (uint32_t i = 0; i < plane->leaf_count; i++) {
        const IbfSwitch *sw = &plane->switches[plane->leaves[i]];
        keys[i] = (255U - sw->host_count) << 24 | (uint32_t)sw->link_count << 16 | plane->leaves[i];
    }
    ibf_sort_keys(keys, plane->leaf_count);
    for (uint32_t i = 0, hosts = 0, median = 0; i < plane->leaf_count; i++) {
        const uint16_t s = (uint16_t)keys[i];
        const IbfSwitch *sw = &plane->switches[s];
        if (2 * hosts < plane->host_count)
            median = sw->host_count;
        hosts += sw->host_count;
        taken[s] = 2U * sw->host_count >= median && !is_above_seeds(plane, taken, s);
    }
    for (uint32_t i = 0; i < plane->leaf_count; i++) {
        const uint16_t s = (uint16_t)keys[i];
        taken[s] = taken[s] && !is_above_seeds(plane, taken, s);
        if (taken[s])
            ranking->order[ranking->seed_count++] = s;
    }
}

static uint64_t *seeds_below(const Ranking *ranking, uint32_t sw)
{
    return ranking->below + sw * ranking->words;
}

IBF_VECTORISED static uint32_t count_common(const Ranking *ranking, uint32_t a, uint32_t b)
{
    const uint64_t *first = seeds_below(ranking, a), *second = seeds_below(ranking, b);
    uint32_t count = 0;
    for (size_t w = 0; w < ranking->words; w++)
        count += (uint32_t)__builtin_popcountll(first[w] & second[w]);
    return count;
}

/* Gives a switch the seeds of its neighbours that lie `step` tiers higher. */
static void inherit(const Ranking *ranking, uint32_t sw, int step)
{
    uint64_t *own = seeds_below(ranking, sw);
    IBF_EACH_LINK (link, ranking->plane, sw) {
        const uint64_t *other = seeds_below(ranking, link->to);
        if (ranking->tier[link->to] == ranking->tier[sw] + step)
            for (size_t w = 0; w < ranking->words; w++)
                own[w] |= other[w];
    }
}

static void gather_seeds(Ranking *ranking)
{
    ranking->words = (ranking->seed_count + 63) / 64;
    g_free(ranking->below);
    ranking->below = g_new0(uint64_t, ranking->plane->switch_count * ranking->words);
    for (uint32_t i = 0; i < ranking->seed_count; i++)
        seeds_below(ranking, ranking->order[i])[i / 64] = UINT64_C(1) << i % 64;
    for (uint32_t i = ranking->seed_count; i < ranking->plane->switch_count; i++)
        inherit(ranking, ranking->order[i], -1);
}

static void grow(Ranking *ranking)
{
    spread_from_seeds(ranking);
    gather_seeds(ranking);
}

/* The links of sw to switches of this tier that lead to other seeds than the widest of them does.
 * A core has many, since it joins pods; a leaf has none, even if a few cables are missing. */
static unsigned count_joining_links(const Ranking *ranking, uint32_t sw, unsigned tier)
{
    uint32_t widest = sw, most = 0;
    IBF_EACH_LINK (link, ranking->plane, sw) {
        const uint32_t size =
            ranking->tier[link->to] == tier ? count_common(ranking, link->to, link->to) : 0;
        if (size > most) {
            most = size;
            widest = link->to;
        }
    }
    unsigned joining = 0;
    IBF_EACH_LINK (link, ranking->plane, sw)
        joining += ranking->tier[link->to] == tier && 3 * count_common(ranking, link->to, widest) <=
                                                          count_common(ranking, link->to, link->to);
    return joining;
}

/* A core with as many hosts as a leaf was taken for a seed. Is true if there were some. */
static bool drop_cores(Ranking *ranking)
{
    const IbfPlane *plane = ranking->plane;
    if (ranking->tier[ranking->order[plane->switch_count - 1]] < 2)
        return false;
    g_autofree uint16_t *kept = g_new(uint16_t, ranking->seed_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < ranking->seed_count; i++) {
        const uint16_t s = ranking->order[i];
        const unsigned joining = count_joining_links(ranking, s, 1);
        if (!joining || 2 * joining < plane->switches[s].link_count)
            kept[count++] = s;
    }
    if (count == ranking->seed_count || 2 * count <= ranking->seed_count)
        return false;
    memcpy(ranking->order, kept, count * sizeof *kept);
    ranking->seed_count = count;
    return true;
}

static void fold(const Ranking *ranking)
{
    const IbfPlane *plane = ranking->plane;
    uint16_t *tier = ranking->tier;
    g_autofree bool *stays = g_new0(bool, plane->switch_count);
    g_autofree uint16_t *folded = g_new(uint16_t, plane->switch_count);
    for (uint32_t i = plane->switch_count; i-- > 0;) {
        const uint16_t s = ranking->order[i];
        stays[s] = stays[s] || tier[s] == 0 || (tier[s] == 1 && !plane->switches[s].host_count) ||
                   count_joining_links(ranking, s, tier[s] - 1U);
        IBF_EACH_LINK (link, plane, s)
            stays[link->to] |= stays[s] && tier[link->to] < tier[s];
    }
    for (uint32_t i = 0; i < plane->switch_count; i++) {
        const uint16_t s = ranking->order[i];
        folded[s] = stays[s] ? tier[s] : 0;
        IBF_EACH_LINK (link, plane, s)
            if (!stays[s] && tier[link->to] < tier[s] && folded[link->to] > folded[s])
                folded[s] = (uint16_t)(folded[link->to] - 1);
    }
    memcpy(tier, folded, plane->switch_count * sizeof *tier);
}

/* Do at least three in four pairs of seeds have a switch above both? It uses up `below`. */
static bool seeds_meet(const Ranking *ranking)
{
    uint64_t pairs = 0;
    for (uint32_t i = ranking->plane->switch_count; i-- > 0;) {
        const uint16_t s = ranking->order[i];
        inherit(ranking, s, 1);
        pairs += i < ranking->seed_count ? count_common(ranking, s, s) - 1 : 0;
    }
    return 4 * pairs >= UINT64_C(3) * ranking->seed_count * (ranking->seed_count - 1);
}

/* Folding adds switches to the bottom, and these must meet too. */
static bool bottom_meets(const Ranking *ranking)
{
    const uint32_t count = ranking->plane->switch_count;
    g_autofree uint64_t *keys = g_new(uint64_t, count);
    g_auto(Ranking) whole = {ranking->plane, ranking->tier, .order = g_new0(uint16_t, count)};
    for (uint32_t s = 0; s < count; s++) {
        keys[s] = (uint64_t)ranking->tier[s] << 16 | s;
        whole.seed_count += ranking->tier[s] == 0;
    }
    if (whole.seed_count == ranking->seed_count)
        return true;
    ibf_sort_keys(keys, count);
    for (uint32_t i = 0; i < count; i++)
        whole.order[i] = (uint16_t)keys[i];
    gather_seeds(&whole);
    return seeds_meet(&whole);
}

typedef struct {
    uint32_t hosts, switches, empty; /* at the bottom */
    uint32_t flat;                   /* links within a tier */
    uint32_t top, roots;
} Census;

static Census take_census(const IbfPlane *plane, const uint16_t *tier)
{
    Census census = {0};
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        census.hosts += tier[s] == 0 ? plane->switches[s].host_count : 0U;
        census.switches += tier[s] == 0;
        census.empty += tier[s] == 0 && !plane->switches[s].host_count;
        census.roots = tier[s] > census.top ? 1 : census.roots + (tier[s] == census.top);
        census.top = MAX(census.top, tier[s]);
    }
    for (const IbfLink *link = plane->links; link < plane->links + plane->link_count; link++)
        census.flat += link->from != link->to && tier[link->from] == tier[link->to];
    return census;
}

/* Most hosts must be at the bottom, and few links may stay within a tier. */
static bool is_layered(const Ranking *ranking)
{
    const IbfPlane *plane = ranking->plane;
    const Census census = take_census(plane, ranking->tier);
    return 5 * census.hosts > 3 * plane->host_count && 5 * census.flat <= plane->link_count;
}

static void rank_from_seeds(Ranking *ranking)
{
    grow(ranking);
    if (drop_cores(ranking))
        grow(ranking);
    fold(ranking);
}

/* In a tree, the switches that are farthest from a leaf, by an even number of hops, are leaves. */
static void seed_opposite(Ranking *ranking, uint16_t leaf)
{
    const uint32_t count = ranking->plane->switch_count;
    ranking->order[0] = leaf;
    ranking->seed_count = 1;
    spread_from_seeds(ranking);
    const unsigned farthest = ranking->tier[ranking->order[count - 1]] & ~1U;
    for (uint32_t s = 0; s < count && farthest; s++)
        if (ranking->tier[s] == farthest)
            ranking->order[ranking->seed_count++] = (uint16_t)s;
}

/* Few hosts say little of which way up a tree stands, so each switch at the bottom counts as one.
 */
static int64_t score(Census census)
{
    return (int64_t)census.hosts + census.switches - census.flat;
}

/* Nearly every switch below the top must lead up, or the top is only a corner of the fabric. */
static bool leads_up(const IbfPlane *plane, const uint16_t *tier, uint32_t top)
{
    uint32_t dead_ends = 0;
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        bool up = tier[s] == top;
        IBF_EACH_LINK (link, plane, s)
            up |= tier[link->to] > tier[s];
        dead_ends += !up;
    }
    return 20 * dead_ends <= plane->switch_count;
}

/* The leaves of a pod share their spines; no two corners of a hypercube or a mesh share as much. */
static bool has_a_pod(const Ranking *ranking)
{
    const IbfPlane *plane = ranking->plane;
    for (uint32_t i = 0; i < MIN(ranking->seed_count, SAMPLED_LEAVES); i++) {
        const uint16_t leaf = ranking->order[i];
        g_autofree bool *spine = g_new0(bool, plane->switch_count);
        IBF_EACH_LINK (link, plane, leaf)
            spine[link->to] = true;
        for (uint32_t s = 0; s < plane->switch_count; s++) {
            unsigned shared = 0;
            IBF_EACH_LINK (link, plane, s)
                shared += spine[link->to];
            if (s != leaf && ranking->tier[s] == 0 &&
                3 * shared > 2U * plane->switches[s].link_count)
                return true;
        }
    }
    return false;
}

/* Its hosts are at the bottom, but for the managers; or they are only managers, and it tapers. */
static bool is_being_filled(const IbfPlane *plane, Census census)
{
    const uint32_t above = plane->host_count - census.hosts;
    if (!census.empty || !census.top || 20 * census.flat > plane->link_count)
        return false;
    return 2 * census.hosts > 3 * above ||
           (above <= MAX_MANAGERS && (census.hosts || census.switches > census.roots));
}

/* More switches at the bottom alone do not make it better: they may be cores that were misplaced.
 */
static bool is_better(const IbfPlane *plane, const uint16_t *tier, const uint16_t *other)
{
    const Census own = take_census(plane, tier), theirs = take_census(plane, other);
    bool share_a_root = false;
    for (uint32_t s = 0; s < plane->switch_count; s++)
        share_a_root |= tier[s] == own.top && other[s] == theirs.top;
    if (!share_a_root)
        return score(own) > score(theirs);
    return own.flat < theirs.flat ? score(own) > score(theirs)
                                  : own.flat == theirs.flat && own.top < theirs.top;
}

/* Those likeliest to be leaves: with most hosts; with hosts and fewest links; with fewest links. */
static void choose_starts(const IbfPlane *plane, uint16_t starts[STARTS])
{
    uint32_t best[STARTS] = {0};
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        const uint32_t hosts = plane->switches[s].host_count, links = plane->switches[s].link_count;
        const uint32_t keys[STARTS] = {hosts << 8 | links, hosts ? 256 - links : 0, 256 - links};
        for (int i = 0; i < STARTS; i++) {
            starts[i] = s == 0 || keys[i] > best[i] ? (uint16_t)s : starts[i];
            best[i] = MAX(best[i], keys[i]);
        }
    }
}

/* While a tree is brought up, most leaves have no host and a spine may have the manager, so its
 * cables have to tell the leaves. `found` is whether the tiers in hand are those of a tree. */
static bool find_tree_by_cables(Ranking *ranking, bool found)
{
    const IbfPlane *plane = ranking->plane;
    g_autofree uint16_t *tier = g_new(uint16_t, plane->switch_count);
    g_auto(Ranking) trial = {plane, tier, .order = g_new0(uint16_t, plane->switch_count)};
    uint16_t starts[STARTS] = {0};
    choose_starts(plane, starts);
    for (int i = 0; i < STARTS; i++) {
        seed_opposite(&trial, starts[i]);
        rank_from_seeds(&trial);
        const Census census = take_census(plane, tier);
        /* Two opposite corners of a torus or a mesh pass for the leaves of a tall tree. */
        if (census.top > 1 && (trial.seed_count <= 2 || !has_a_pod(&trial)))
            continue;
        if (!is_being_filled(plane, census) || !leads_up(plane, tier, census.top) ||
            !seeds_meet(&trial) || !bottom_meets(&trial) ||
            (found && !is_better(plane, tier, ranking->tier)))
            continue;
        memcpy(ranking->tier, tier, plane->switch_count * sizeof *tier);
        found = true;
    }
    return found;
}

static bool find_tree(Ranking *ranking)
{
    const IbfPlane *plane = ranking->plane;
    bool found = false;
    if (plane->leaf_count) {
        choose_seeds(ranking);
        rank_from_seeds(ranking);
        found = is_layered(ranking) && seeds_meet(ranking) && bottom_meets(ranking);
    }
    const Census census = take_census(plane, ranking->tier);
    /* A few hosts make a tall tree of any shape that surrounds them. */
    if (found && census.top > 1 && plane->host_count < plane->switch_count)
        found = has_a_pod(ranking);
    const bool sparse =
        2 * census.empty >= census.switches || plane->host_count < plane->switch_count;
    if (found ? !sparse : plane->leaf_count == plane->switch_count)
        return found;
    return find_tree_by_cables(ranking, found);
}

/* Counts down from the roots to the farthest switch with hosts. Is false if none is here. */
static bool hang_from_roots(Ranking *ranking, IbfTiers *tiers, const IbfNodeId *roots,
                            uint32_t root_count)
{
    const IbfPlane *plane = ranking->plane;
    g_autoptr(GHashTable) given = g_hash_table_new(g_int_hash, g_int_equal);
    for (uint32_t i = 0; i < root_count; i++)
        g_hash_table_add(given, (void *)&roots[i]);
    for (uint32_t s = 0; s < plane->switch_count; s++)
        if (g_hash_table_contains(given, &plane->switches[s].node))
            ranking->order[ranking->seed_count++] = (uint16_t)s;
    if (!ranking->seed_count)
        return false;
    tiers->root_count = ranking->seed_count;
    memcpy(tiers->roots, ranking->order, tiers->root_count * sizeof *tiers->roots);
    spread_from_seeds(ranking);
    uint16_t top = ranking->seed_count < plane->switch_count;
    for (uint32_t i = 0; i < plane->leaf_count; i++)
        top = MAX(top, ranking->tier[plane->leaves[i]]);
    for (uint32_t s = 0; s < plane->switch_count; s++)
        ranking->tier[s] = (uint16_t)(top - MIN(top, ranking->tier[s]));
    return true;
}

void ibf_tiers_init(IbfTiers *tiers, const IbfPlane *plane, const IbfNodeId *roots,
                    uint32_t root_count)
{
    const uint32_t count = plane->switch_count;
    *tiers = (IbfTiers){.tier = g_new0(uint16_t, count), .roots = g_new(uint16_t, count)};
    if (!count)
        return;
    g_auto(Ranking) ranking = {plane, tiers->tier, .order = g_new0(uint16_t, count)};
    const bool given = hang_from_roots(&ranking, tiers, roots, roots ? root_count : 0);
    tiers->is_tree = given || find_tree(&ranking);
    if (!tiers->is_tree && plane->leaf_count) {
        ranking.seed_count = plane->leaf_count;
        memcpy(ranking.order, plane->leaves, plane->leaf_count * sizeof *plane->leaves);
        spread_from_seeds(&ranking);
    }
    for (uint32_t s = 0; s < count; s++)
        tiers->height = MAX(tiers->height, tiers->tier[s] + 1U);
    for (uint32_t s = 0; s < count && tiers->is_tree && !given; s++)
        if (tiers->tier[s] + 1U == tiers->height)
            tiers->roots[tiers->root_count++] = (uint16_t)s;
}

void ibf_tiers_clear(IbfTiers *tiers)
{
    g_free(tiers->tier);
    g_free(tiers->roots);
}

bool ibf_roots_verify(const IbfFabric *fabric, const IbfNodeId *roots, uint32_t count,
                      GError **error)
{
    for (uint32_t i = 0; i < count; i++)
        if (roots[i] >= fabric->node_count || fabric->nodes[roots[i]].kind != IBF_NODE_SWITCH)
            return ibf_set_error(error, IBF_ERROR_USAGE, "a root must be a switch");
    return true;
}
