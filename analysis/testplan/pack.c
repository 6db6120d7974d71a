/* Packing tests into rounds, by a randomised greedy cover. Each host that is free to receive takes
 * the sender whose free path crosses the most directed links that still need a test. What room is
 * left is filled as well: that costs no time, and each further test helps to tell suspects apart.
 */
#include <string.h>

#include "analysis/testplan/scope.h"
#include "ibsim/base/monitor.h"
#include "ibsim/base/random.h"

enum {
    BLOCKED = -1,
    PARTNERS_TRIED = 256, /* that could be paired with one host, before the best is taken */
    SWAPS_PER_HOST = 400,
};

/* The way from a switch to the column that is being searched. */
typedef struct {
    uint32_t stamp;
    int32_t gain;
    uint16_t top;
} Way;

typedef struct {
    uint32_t from, to, offset;
    int32_t gain;
    int32_t score; /* the gain, and then what decides between equals */
} Choice;

typedef struct {
    const IbfTestScope *scope;
    const IbfPlane *plane;
    uint8_t *need;
    uint64_t random;
    bool paired, may_drop;

    uint32_t *owner; /* by egress: the sender of the test on it in this round, or IBF_NONE */
    Choice *sent;    /* by sender; `to` is IBF_NONE while it is free */
    uint32_t *leaves, leaf_count; /* that may have a free sender */

    uint32_t *wanted, wanted_count; /* the directed links that need a test */

    Way *ways; /* by switch */
    uint32_t stamp;
    uint32_t *trail, *path; /* scratch */
} Packer;

static uint32_t link_towards(const Packer *packer, uint32_t sw, uint32_t column)
{
    const uint8_t port = ibf_tables_row(packer->scope->tables, sw)[column];
    return packer->plane->neighbour[sw][port] == IBF_NO_SWITCH
               ? IBF_NONE
               : ibf_plane_link(packer->plane, sw, port);
}

static inline bool is_dropped(const Packer *packer, uint32_t from, uint32_t to, uint32_t offset)
{
    const IbfTestNet *net = packer->scope->net;
    const IbfDestination *hosts = packer->plane->destinations;
    return G_UNLIKELY(packer->may_drop) &&
           ibf_network_drops(&net->network, hosts[from].port, hosts[to].port,
                             offset % ibf_lid_count(&hosts[to]), net->hops);
}

/* Lists a test's directed links at `path`. Returns their number, or 0 if tests may not go that way.
 * Pairing hosts does little but this, and takes half as long again with ibf_path_follow(), which is
 * therefore asked only where VL15 may drop. */
static uint32_t walk(const Packer *packer, uint32_t from, uint32_t to, uint32_t offset,
                     uint32_t *path)
{
    const IbfTestScope *scope = packer->scope;
    const IbfDestination *target = &packer->plane->destinations[to];
    const uint32_t column = target->column + offset % ibf_lid_count(target);
    uint32_t count = 0, sw = packer->plane->destinations[from].sw;
    uint16_t top = scope->tiers.tier[sw];
    for (; sw != target->sw; top = MAX(top, scope->tiers.tier[sw])) {
        const uint32_t link = link_towards(packer, sw, column);
        if (link == IBF_NONE || count == scope->longest)
            return 0;
        path[count++] = link;
        sw = packer->plane->links[link].to;
    }
    path[count++] = ibf_link_from_host(scope, from);
    path[count++] = ibf_link_to_host(scope, to);
    return ibf_tables_row(scope->tables, sw)[column] == target->sw_port &&
                   ibf_test_scope_allows(scope, top) && !is_dropped(packer, from, to, offset)
               ? count
               : 0;
}

/* Fills packer->path for a choice: both ways, if hosts are paired. */
static uint32_t walk_choice(const Packer *packer, Choice choice)
{
    uint32_t *path = packer->path;
    const uint32_t there = walk(packer, choice.from, choice.to, choice.offset, path);
    if (!there || !packer->paired)
        return there;
    const uint32_t back = walk(packer, choice.to, choice.from, choice.offset, path + there);
    for (uint32_t i = 0; i < there; i++)
        for (uint32_t j = 0; j < back; j++)
            if (path[i] == path[there + j])
                return 0;
    return back ? there + back : 0;
}

static void mark(Packer *packer, Choice choice, bool taken)
{
    for (uint32_t i = walk_choice(packer, choice); i-- > 0;)
        packer->owner[packer->path[i]] = taken ? choice.from : IBF_NONE;
    packer->sent[choice.from] = choice;
    packer->sent[choice.from].to = taken ? choice.to : IBF_NONE;
}

static bool is_free(const Packer *packer, uint32_t egress)
{
    return packer->owner[egress] == IBF_NONE && packer->scope->used[egress];
}

/* Follows the tables until it meets a switch whose way is known. */
static Way way_from(Packer *packer, uint32_t sw, uint32_t column)
{
    uint32_t depth = 0;
    while (packer->ways[sw].stamp != packer->stamp) {
        packer->ways[sw] = (Way){packer->stamp, BLOCKED, 0};
        const uint32_t link = link_towards(packer, sw, column);
        if (link == IBF_NONE || packer->owner[link] != IBF_NONE)
            break;
        packer->trail[depth++] = link;
        sw = packer->plane->links[link].to;
    }
    Way way = packer->ways[sw];
    while (depth > 0 && way.gain != BLOCKED) {
        const uint32_t link = packer->trail[--depth], from = packer->plane->links[link].from;
        way.gain += packer->need[link] > 0;
        way.top = MAX(way.top, packer->scope->tiers.tier[from]);
        packer->ways[from] = way;
    }
    return way;
}

/* Rates a pair of hosts. A way back along the same cables leaves the rest of a tree as regular as
 * it was, so that it fills up. Sets blocker to the one test that is in the way, if any. */
static bool rate_pair(const Packer *packer, Choice *choice, uint32_t *blocker)
{
    const uint32_t count = walk_choice(packer, *choice), *path = packer->path;
    *blocker = IBF_NONE;
    choice->gain = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t owner = packer->owner[path[i]];
        if (owner != IBF_NONE && *blocker != IBF_NONE && owner != *blocker)
            return false;
        *blocker = MIN(*blocker, owner);
        choice->gain += packer->need[path[i]] > 0;
    }
    bool mirrored = count % 2 == 0;
    for (uint32_t i = 0; mirrored && i + 2 < count / 2; i++)
        mirrored = path[i] < packer->plane->link_count &&
                   packer->plane->links[path[i]].back == path[count - 3 - i];
    choice->score = 2 * choice->gain + mirrored;
    return count > 0;
}

typedef struct {
    Choice best;
    int32_t enough; /* a score that none can pass */
    uint32_t tried;
} Search;

/* Tries the free hosts of a leaf whose way is free. Is false if it has no free host at all. */
static bool try_leaf(Packer *packer, Search *search, uint32_t sw, Choice choice, uint32_t column)
{
    const IbfTestScope *scope = packer->scope;
    const IbfSwitch *leaf = &packer->plane->switches[sw];
    const Way way = way_from(packer, sw, column);
    if (way.gain == BLOCKED || !ibf_test_scope_allows(scope, way.top) ||
        (!packer->paired && way.gain + 1 <= search->best.score))
        return true;
    bool any = false;
    const uint32_t start = ibf_random_below(&packer->random, leaf->host_count);
    for (uint32_t i = 0; i < leaf->host_count && search->best.score < search->enough; i++) {
        choice.from = leaf->first_host + (start + i) % leaf->host_count;
        if (!is_free(packer, ibf_link_from_host(scope, choice.from)))
            continue;
        any = true;
        uint32_t blocker = IBF_NONE;
        choice.gain = choice.score =
            way.gain + (packer->need[ibf_link_from_host(scope, choice.from)] > 0);
        if (choice.from == choice.to ||
            (packer->paired ? !rate_pair(packer, &choice, &blocker) || blocker != IBF_NONE
                            : is_dropped(packer, choice.from, choice.to, choice.offset)))
            continue;
        search->tried += choice.gain > 0;
        if (choice.score > search->best.score)
            search->best = choice;
    }
    return any;
}

static bool is_over(const Packer *packer, const Search *search)
{
    return search->best.score >= search->enough ||
           (packer->paired && search->tried >= PARTNERS_TRIED);
}

/* In late rounds few links need a test, and most columns lead over none of them. */
static bool may_gain(const Packer *packer, uint32_t host, uint32_t column)
{
    const IbfPlane *plane = packer->plane;
    if (packer->paired || packer->wanted_count > plane->switch_count ||
        packer->need[ibf_link_to_host(packer->scope, host)])
        return true;
    for (const uint32_t *each = packer->wanted; each < packer->wanted + packer->wanted_count;
         each++)
        if (packer->owner[*each] == IBF_NONE && *each < ibf_link_to_host(packer->scope, 0) &&
            (*each >= plane->link_count ||
             ibf_tables_row(packer->scope->tables, plane->links[*each].from)[column] ==
                 plane->links[*each].port))
            return true;
    return false;
}

/* The best test to a host, with `from` IBF_NONE if there is none. With `any`, the first will do. */
static Choice find_sender(Packer *packer, uint32_t host, bool any)
{
    const IbfTestScope *scope = packer->scope;
    const IbfDestination *to = &packer->plane->destinations[host];
    const int32_t own = packer->need[ibf_link_to_host(scope, host)] > 0;
    const int32_t most = (int32_t)scope->longest + 1 + own;
    Search search = {{IBF_NONE, host, 0, BLOCKED, BLOCKED},
                     any              ? 0
                     : packer->paired ? 4 * most + 1
                                      : most,
                     0};
    const uint32_t first = ibf_random_below(&packer->random, ibf_lid_count(to));
    for (uint32_t k = 0; k < ibf_lid_count(to); k++) {
        const Choice choice = {IBF_NONE, host, (first + k) % ibf_lid_count(to), 0, 0};
        const uint32_t column = to->column + choice.offset;
        if (ibf_tables_row(scope->tables, to->sw)[column] != to->sw_port ||
            (!any && !may_gain(packer, host, column)))
            continue;
        packer->ways[to->sw] = (Way){++packer->stamp, own, scope->tiers.tier[to->sw]};
        uint32_t at = ibf_random_below(&packer->random, MAX(packer->leaf_count, 1));
        for (uint32_t left = packer->leaf_count; left > 0 && !is_over(packer, &search); left--) {
            if (!try_leaf(packer, &search, packer->leaves[at], choice, column)) {
                /* The rest keep their order, so that the circle goes on where it was. */
                memmove(&packer->leaves[at], &packer->leaves[at + 1],
                        (--packer->leaf_count - at) * sizeof *packer->leaves);
            } else {
                at++;
            }
            at = at < packer->leaf_count ? at : 0;
        }
    }
    return search.best;
}

static void list_leaves(Packer *packer)
{
    packer->leaf_count = packer->plane->leaf_count;
    ibf_random_order(&packer->random, packer->leaves, packer->leaf_count);
    for (uint32_t i = 0; i < packer->leaf_count; i++)
        packer->leaves[i] = packer->plane->leaves[packer->leaves[i]];
}

/* Gives each free host a test that gains at least so much. Returns the gain of all. */
static uint64_t serve_hosts(Packer *packer, const uint32_t *order, int32_t least)
{
    uint64_t gain = 0;
    list_leaves(packer);
    for (uint32_t i = 0; i < packer->plane->host_count; i++) {
        if (!is_free(packer, ibf_link_to_host(packer->scope, order[i])))
            continue;
        const Choice choice = find_sender(packer, order[i], least == 0);
        if (choice.from != IBF_NONE && choice.gain >= least) {
            mark(packer, choice, true);
            gain += (uint64_t)choice.gain;
        }
    }
    return gain;
}

/* A pair of free hosts may push out one pair that gains no more. That moves the gaps of a round
 * about until two of them meet. */
static void shake_pairs(Packer *packer)
{
    const uint32_t hosts = packer->plane->host_count;
    const uint32_t scales = g_bit_storage(hosts);
    for (uint32_t swap = 0; swap < SWAPS_PER_HOST; swap++) {
        for (uint32_t host = 0; host < hosts; host++) {
            if (!is_free(packer, ibf_link_to_host(packer->scope, host)))
                continue;
            /* Hosts of one leaf or pod lie together, so partners are drawn from all distances. */
            const uint32_t reach = MIN(hosts, 2U << ibf_random_below(&packer->random, scales));
            const uint32_t partner =
                (host + hosts - reach + ibf_random_below(&packer->random, 2 * reach)) % hosts;
            Choice choice = {partner, host,
                             (uint32_t)ibf_random_next(&packer->random) % (1U << IBF_MAX_LMC), 0,
                             0};
            uint32_t blocker;
            if (partner == host || !packer->scope->active[partner] ||
                !rate_pair(packer, &choice, &blocker) ||
                (blocker != IBF_NONE && packer->sent[blocker].gain > choice.gain))
                continue;
            if (blocker != IBF_NONE)
                mark(packer, packer->sent[blocker], false);
            mark(packer, choice, true);
        }
    }
}

static void add_test(const Packer *packer, uint32_t from, uint32_t to, uint32_t offset,
                     uint32_t round, GArray *tests)
{
    const IbfDestination *hosts = packer->plane->destinations;
    const IbfTest test = {.from = hosts[from].port,
                          .to = hosts[to].port,
                          .round = round,
                          .offset = (uint8_t)(offset % ibf_lid_count(&hosts[to]))};
    g_array_append_val(tests, test);
}

/* Is false, and adds nothing, if no test can reach a directed link that needs one. */
static bool pack_round(Packer *packer, uint32_t round, uint32_t *order, GArray *tests)
{
    const uint32_t hosts = packer->plane->host_count;
    memset(packer->owner, 0xFF, packer->scope->egress_count * sizeof *packer->owner);
    memset(packer->sent, 0xFF, hosts * sizeof *packer->sent);
    ibf_random_order(&packer->random, order, hosts);
    /* A test that gains little must not take the way of one that gains much. */
    const int32_t much = (int32_t)(packer->scope->longest + 2) / 2 * (packer->paired ? 2 : 1);
    uint64_t gain = much > 1 ? serve_hosts(packer, order, much) : 0;
    gain += serve_hosts(packer, order, 1);
    if (!gain)
        return false;
    serve_hosts(packer, order, 0);
    if (packer->paired)
        shake_pairs(packer);
    for (const Choice *choice = packer->sent; choice < packer->sent + hosts; choice++) {
        if (choice->to == IBF_NONE)
            continue;
        for (uint32_t i = walk_choice(packer, *choice); i-- > 0;)
            if (packer->need[packer->path[i]])
                packer->need[packer->path[i]]--;
        add_test(packer, choice->from, choice->to, choice->offset, round, tests);
        if (packer->paired)
            add_test(packer, choice->to, choice->from, choice->offset, round, tests);
    }
    return true;
}

static bool list_wanted(Packer *packer)
{
    packer->wanted_count = 0;
    for (uint32_t egress = 0; egress < packer->scope->egress_count; egress++)
        if (packer->need[egress])
            packer->wanted[packer->wanted_count++] = egress;
    return packer->wanted_count > 0;
}

uint32_t ibf_test_scope_pack(const IbfTestScope *scope, uint64_t seed, uint8_t *need, GArray *tests)
{
    const IbfPlane *plane = scope->plane;
    g_autoptr(IbfArena) arena = ibf_arena_new();
    Packer packer = {
        .scope = scope,
        .plane = plane,
        .random = seed,
        .may_drop = scope->net->network.may_drop,
        .paired = scope->options->tier > 0,
        .owner = IBF_NEW(arena, uint32_t, scope->egress_count + 1),
        .sent = IBF_NEW(arena, Choice, plane->host_count + 1),
        .leaves = IBF_NEW(arena, uint32_t, plane->switch_count),
        .wanted = IBF_NEW(arena, uint32_t, scope->egress_count + 1),
        .ways = IBF_NEW0(arena, Way, plane->switch_count),
        .trail = IBF_NEW(arena, uint32_t, plane->switch_count),
        .path = IBF_NEW(arena, uint32_t, 2 * ((size_t)scope->longest + 2)),
    };
    uint32_t *order = IBF_NEW0(arena, uint32_t, plane->host_count + 1);
    packer.need = need;
    uint32_t rounds = 0;
    while (list_wanted(&packer) &&
           ibf_monitor_step(scope->options->monitor, "planning", rounds,
                            MAX(scope->least_rounds, rounds + 1)) &&
           pack_round(&packer, rounds + 1, order, tests))
        rounds++;
    return rounds;
}
