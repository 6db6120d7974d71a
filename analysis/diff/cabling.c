/* The method is seeded graph matching by percolation, followed by a local search. Each cable of a
 * matched port votes for the two nodes at its far ends, and the pair with most votes is matched
 * next. Switches then trade twins wherever more cables fit. A wrong cable near the start can
 * mislead all that follows, so a region that does not fit is grown again from other seeds, and the
 * best is kept. Adapters come after switches: they would back whatever their switch was taken for.
 */
#include "analysis/diff/cabling.h"

#include "analysis/diff/seeds.h"
#include "analysis/diff/systems.h"
#include "ibsim/base/numbers.h"
#include "ibsim/systems/adapters.h"

enum {
    /* What a cable counts: to the planned node at another port, to an unknown adapter where one is
     * planned, and exactly as planned. */
    NEAR = 1,
    PLAUSIBLE = 2,
    EXACT = 4,
    MAX_VOTES = EXACT * IBF_MAX_NODE_PORTS,
    MAX_PASSES = 8,
    MIN_TRIES = 8,
    MAX_TRIES = 64,
    SMALL_WORK = 1 << 20, /* ports visited */
    WORK_PER_PORT = 100,
};

typedef struct {
    IbfMatch *match;
    GArray *voters; /* pairs of ports, matched since the last region */
    GArray *region; /* the planned switches matched in the trial in hand */
    GHashTable *votes;
    GArray *queues[MAX_VOTES + 1]; /* of pairs, by their votes */
    guint heads[MAX_VOTES + 1];
    unsigned top;
    uint32_t *tally; /* by found node or system; zero between uses */
    uint64_t work, work_limit;
} Grower;

typedef struct {
    IbfPortId a, b;
} PortPair;

typedef struct {
    uint32_t score;
    uint32_t right, planned, found; /* ends of cables: those that fit, and all of each side */
} Fit;

static uint32_t fewer(Fit fit)
{
    return MIN(fit.planned, fit.found);
}

static uint32_t more(Fit fit)
{
    return MAX(fit.planned, fit.found);
}

/* The port of b that has the number of this port of a. IBF_NONE if numbers say nothing. */
static IbfPortId same_port(const IbfMatch *match, IbfPortId port, IbfNodeId b)
{
    const IbfPort *record = &match->planned.fabric->ports[port];
    const IbfNode *node = &match->found.fabric->nodes[b];
    return record->number > node->port_count || node->ports_made_up ||
                   match->planned.fabric->nodes[record->node].ports_made_up
               ? IBF_NONE
               : node->port0 + record->number;
}

/* Where a planned port is on the other side, as far as is known. */
static IbfPortId mate_of(const IbfMatch *match, IbfPortId port)
{
    const IbfNodeId twin = match->planned.twin[ibf_node_of(&match->planned, port)];
    return match->planned.mate[port] != IBF_NONE || twin == IBF_NONE ? match->planned.mate[port]
                                                                     : same_port(match, port, twin);
}

/* The found port that the cable of a planned port really reaches, seen from its far end. */
static IbfPortId reached_from_afar(const IbfMatch *match, IbfPortId port)
{
    const IbfPortId mate = mate_of(match, match->planned.far[port]);
    return mate == IBF_NONE ? IBF_NONE : match->found.far[mate];
}

static bool may_match(const IbfMatch *match, IbfNodeId a, IbfNodeId b)
{
    const IbfNode *first = &match->planned.fabric->nodes[a],
                  *second = &match->found.fabric->nodes[b];
    return first->kind == second->kind &&
           (!match->planned.namesake[first->system] || !match->found.namesake[second->system] ||
            match->planned.partner[first->system] == second->system);
}

static unsigned weight(const IbfMatch *match, IbfPortId a, IbfPortId b)
{
    return same_port(match, a, ibf_node_of(&match->found, b)) == b ? EXACT : NEAR;
}

static void vote(Grower *grower, PortPair pair)
{
    const IbfMatch *match = grower->match;
    const IbfPortId far_a = match->planned.far[pair.a], far_b = match->found.far[pair.b];
    grower->work++;
    if (far_a == IBF_NONE || far_b == IBF_NONE)
        return;
    const IbfAnchor nodes = {ibf_node_of(&match->planned, far_a),
                             ibf_node_of(&match->found, far_b)};
    if (match->planned.kind[nodes.planned] || match->found.kind[nodes.found] ||
        !ibf_is_switch(&match->planned, nodes.planned) ||
        !may_match(match, nodes.planned, nodes.found))
        return;
    const uint64_t key = (uint64_t)nodes.planned << 32 | nodes.found;
    const uint32_t before = ibf_number_index_get(grower->votes, key);
    const unsigned votes =
        MIN((before == IBF_NONE ? 0 : before) + weight(match, far_a, far_b), MAX_VOTES);
    ibf_number_index_put(grower->votes, key, votes);
    if (!grower->queues[votes])
        grower->queues[votes] = g_array_new(FALSE, FALSE, sizeof(IbfAnchor));
    g_array_append_val(grower->queues[votes], nodes);
    grower->top = MAX(grower->top, votes);
}

static void take(Grower *grower, IbfAnchor nodes)
{
    ibf_match_nodes(grower->match, nodes.planned, nodes.found, IBF_MATCHED_BY_CABLING);
    g_array_append_val(grower->region, nodes.planned);
    IBF_FOR_LINKS (port, &grower->match->planned, nodes.planned) {
        const PortPair pair = {port, same_port(grower->match, port, nodes.found)};
        if (pair.b != IBF_NONE)
            vote(grower, pair);
    }
}

static void drain(Grower *grower)
{
    while (grower->top > 0) {
        GArray *queue = grower->queues[grower->top];
        if (!queue || grower->heads[grower->top] == queue->len) {
            if (queue)
                g_array_set_size(queue, 0);
            grower->heads[grower->top--] = 0;
            continue;
        }
        const IbfAnchor nodes = g_array_index(queue, IbfAnchor, grower->heads[grower->top]++);
        if (!grower->match->planned.kind[nodes.planned] && !grower->match->found.kind[nodes.found])
            take(grower, nodes);
    }
}

/* How well a planned node fits its twin. */
static Fit fit_of(Grower *grower, IbfNodeId a)
{
    const IbfMatch *match = grower->match;
    const IbfSide *planned = &match->planned, *found = &match->found;
    const IbfNodeId b = a == IBF_NONE ? IBF_NONE : planned->twin[a];
    if (b == IBF_NONE)
        return (Fit){0};
    Fit fit = {.planned = planned->degree[a], .found = found->degree[b]};
    grower->work += planned->degree[a];
    IBF_FOR_LINKS (port, planned, a) {
        const IbfPortId reached = reached_from_afar(match, port), same = same_port(match, port, b);
        const IbfNodeId far_a = ibf_node_of(planned, planned->far[port]);
        const IbfNodeId far_b = same == IBF_NONE || found->far[same] == IBF_NONE
                                    ? IBF_NONE
                                    : ibf_node_of(found, found->far[same]);
        unsigned score = far_b != IBF_NONE && far_b == planned->twin[far_a] ? NEAR : 0;
        if (reached != IBF_NONE && ibf_node_of(found, reached) == b)
            score = same == IBF_NONE ? EXACT : weight(match, port, reached);
        else if (far_b != IBF_NONE && !ibf_is_switch(planned, far_a) && !planned->kind[far_a] &&
                 !found->kind[far_b] && may_match(match, far_a, far_b))
            score = PLAUSIBLE;
        fit.score += score;
        fit.right += score > NEAR;
    }
    return fit;
}

static void match_if_possible(IbfMatch *match, IbfNodeId a, IbfNodeId b)
{
    if (a != IBF_NONE && b != IBF_NONE && may_match(match, a, b))
        ibf_match_nodes(match, a, b, IBF_MATCHED_BY_CABLING);
}

/* Each of up to two planned nodes gets the found node given for it, if any. */
static void assign(IbfMatch *match, IbfAnchor first, IbfAnchor second)
{
    ibf_unmatch(match, first.planned);
    ibf_unmatch(match, second.planned);
    match_if_possible(match, first.planned, first.found);
    match_if_possible(match, second.planned, second.found);
}

/* The found node other than its twin that most of a planned node's cables lead to. */
static IbfNodeId alternative_to(const Grower *grower, IbfNodeId a, bool free_only)
{
    const IbfMatch *match = grower->match;
    IbfNodeId seen[IBF_MAX_NODE_PORTS], best = IBF_NONE;
    unsigned count = 0;
    IBF_FOR_LINKS (port, &match->planned, a) {
        const IbfPortId reached = reached_from_afar(match, port);
        const IbfNodeId b = reached == IBF_NONE ? IBF_NONE : ibf_node_of(&match->found, reached);
        if (b == IBF_NONE || b == match->planned.twin[a] || !may_match(match, a, b) ||
            (match->found.kind[b] && (free_only || match->found.kind[b] != IBF_MATCHED_BY_CABLING)))
            continue;
        seen[count++] = b;
        grower->tally[b] += weight(match, port, reached);
        best = best == IBF_NONE || grower->tally[b] > grower->tally[best] ? b : best;
    }
    while (count > 0)
        grower->tally[seen[--count]] = 0;
    return best;
}

/* Lets two switches of the region trade twins wherever more cables fit then. `mine` marks it. */
static bool trade(Grower *grower, GHashTable *mine)
{
    IbfMatch *match = grower->match;
    bool any = false;
    for (guint i = 0; i < grower->region->len; i++) {
        const IbfNodeId a = g_array_index(grower->region, IbfNodeId, i), b = match->planned.twin[a];
        const Fit own = fit_of(grower, a);
        const IbfNodeId alternative =
            b != IBF_NONE && own.right == more(own) ? IBF_NONE : alternative_to(grower, a, false);
        const IbfNodeId other = alternative == IBF_NONE ? IBF_NONE : match->found.twin[alternative];
        if (alternative == IBF_NONE ||
            (other != IBF_NONE && !g_hash_table_contains(mine, GUINT_TO_POINTER(other))))
            continue;
        const uint32_t before = own.score + fit_of(grower, other).score;
        assign(match, (IbfAnchor){a, alternative}, (IbfAnchor){other, b});
        if (fit_of(grower, a).score + fit_of(grower, other).score > before)
            any = true;
        else
            assign(match, (IbfAnchor){a, b}, (IbfAnchor){other, alternative});
    }
    return any;
}

static Fit fit_of_region(Grower *grower)
{
    Fit total = {0};
    for (guint i = 0; i < grower->region->len; i++) {
        const Fit fit = fit_of(grower, g_array_index(grower->region, IbfNodeId, i));
        total = (Fit){total.score + fit.score, total.right + fit.right, total.planned + fit.planned,
                      total.found + fit.found};
    }
    return total;
}

/* The best region so far. */
typedef struct {
    GArray *pairs;
    Fit fit;
} Best;

/* Grows a region from the seed, if it is not NULL, and from the voters; and takes it back. */
static void try_seed(Grower *grower, const IbfAnchor *seed, Best *best)
{
    if (seed) {
        take(grower, *seed);
        drain(grower);
    }
    for (guint i = 0; i < grower->voters->len; i++)
        vote(grower, g_array_index(grower->voters, PortPair, i));
    drain(grower);
    g_hash_table_remove_all(grower->votes);
    Fit fit = fit_of_region(grower);
    if (fit.right < more(fit)) {
        g_autoptr(GHashTable) mine = g_hash_table_new(NULL, NULL);
        for (guint i = 0; i < grower->region->len; i++)
            g_hash_table_add(mine, GUINT_TO_POINTER(g_array_index(grower->region, IbfNodeId, i)));
        for (int pass = 0; pass < MAX_PASSES && trade(grower, mine); pass++)
            continue;
        fit = fit_of_region(grower);
    }
    const bool better = !best->pairs->len || fit.score > best->fit.score;
    if (better) {
        best->fit = fit;
        g_array_set_size(best->pairs, 0);
    }
    IBF_EACH_VALUE (IbfNodeId, a, grower->region) {
        const IbfAnchor pair = {a, grower->match->planned.twin[a]};
        if (better && pair.found != IBF_NONE)
            g_array_append_val(best->pairs, pair);
        ibf_unmatch(grower->match, a);
    }
    g_array_set_size(grower->region, 0);
}

static uint32_t tries_allowed(const Grower *grower)
{
    return CLAMP(SMALL_WORK / (grower->match->planned.fabric->port_count + 1), MIN_TRIES,
                 MAX_TRIES);
}

/* If one side has no cable that the other lacks, no other match can do better. */
static bool is_worth_trying(const Grower *grower, const Best *best)
{
    return best->fit.right < fewer(best->fit) && grower->work < grower->work_limit;
}

/* Starts again from pairs spread over the region. If no known node holds it in place, the whole of
 * it may be a near likeness of the right one; `seeds` then offers each start other twins too. */
static void try_elsewhere(Grower *grower, const IbfSeeds *seeds, Best *best)
{
    const uint32_t tries = MIN(tries_allowed(grower), best->pairs->len);
    for (uint32_t i = 0; i < tries && is_worth_trying(grower, best); i++) {
        const uint64_t place = (2ULL * i + 1) * best->pairs->len / (2ULL * tries);
        const IbfAnchor seed = g_array_index(best->pairs, IbfAnchor, place);
        try_seed(grower, &seed, best);
        IbfNodeId others[2];
        const uint32_t count =
            seeds ? ibf_seeds_candidates(seeds, seed.planned, others, G_N_ELEMENTS(others)) : 0;
        for (uint32_t k = 0; k < count && is_worth_trying(grower, best); k++)
            if (others[k] != seed.found && may_match(grower->match, seed.planned, others[k]))
                try_seed(grower, &(IbfAnchor){seed.planned, others[k]}, best);
    }
}

static void add_voters(const Grower *grower, IbfNodeId a)
{
    const IbfSide *planned = &grower->match->planned;
    IBF_FOR_LINKS (port, planned, a) {
        const PortPair pair = {port, mate_of(grower->match, port)};
        if (pair.b != IBF_NONE && !planned->kind[ibf_node_of(planned, planned->far[port])])
            g_array_append_val(grower->voters, pair);
    }
}

/* The server with a name that most cables of a planned one lead to. */
static IbfSystemId find_server(const Grower *grower, IbfSystemId system)
{
    const IbfMatch *match = grower->match;
    IbfSystemId best = IBF_NONE;
    for (int clearing = 0; clearing < 2; clearing++) {
        IBF_FOR_NODES (a, &match->planned, system) {
            const IbfNodeId b =
                ibf_is_switch(&match->planned, a) ? IBF_NONE : alternative_to(grower, a, true);
            const IbfSystemId other =
                b == IBF_NONE ? IBF_NONE : match->found.fabric->nodes[b].system;
            if (other == IBF_NONE || match->found.partner[other] != IBF_NONE ||
                !ibf_system_is_named(match->found.fabric, other))
                continue;
            uint32_t *votes = grower->tally + match->found.fabric->node_count;
            votes[other] = clearing ? 0 : votes[other] + 1;
            best = !clearing && (best == IBF_NONE || votes[other] > votes[best]) ? other : best;
        }
    }
    return best;
}

/* A server is matched as a whole where it can be, which shows a cable on the wrong adapter, and
 * leads on to its other planes. */
static void match_end(Grower *grower, IbfNodeId a)
{
    IbfMatch *match = grower->match;
    const IbfSystemId system = match->planned.fabric->nodes[a].system;
    const IbfSystemId other = match->planned.partner[system] == IBF_NONE &&
                                      match->planned.fabric->systems[system].node_count > 1
                                  ? find_server(grower, system)
                                  : IBF_NONE;
    if (other != IBF_NONE && match->found.fabric->systems[other].node_count > 1) {
        ibf_match_systems(match, system, other);
        ibf_match_adapters(match, system, other, IBF_MATCHED_BY_CABLING);
        IBF_FOR_NODES (id, &match->planned, system)
            add_voters(grower, id);
    }
    const IbfNodeId b = match->planned.kind[a] ? IBF_NONE : alternative_to(grower, a, true);
    if (b != IBF_NONE) {
        ibf_match_nodes(match, a, b, IBF_MATCHED_BY_CABLING);
        add_voters(grower, a);
    }
}

static void match_ends_of(Grower *grower, IbfNodeId a)
{
    const IbfSide *planned = &grower->match->planned;
    IBF_FOR_LINKS (port, planned, a) {
        const IbfNodeId end = ibf_node_of(planned, planned->far[port]);
        if (!ibf_is_switch(planned, end) && !planned->kind[end])
            match_end(grower, end);
    }
}

static void keep(Grower *grower, const Best *best)
{
    IbfMatch *match = grower->match;
    const IbfAnchor *pairs = (const IbfAnchor *)best->pairs->data;
    g_array_set_size(grower->voters, 0);
    for (guint i = 0; i < best->pairs->len; i++)
        ibf_match_nodes(match, pairs[i].planned, pairs[i].found, IBF_MATCHED_BY_CABLING);
    /* One stray cable does not make two switches the same. */
    for (guint i = 0; i < best->pairs->len; i++) {
        const Fit fit = fit_of(grower, pairs[i].planned);
        if (fit.score <= NEAR && more(fit) > 1)
            ibf_unmatch(match, pairs[i].planned);
    }
    for (guint i = 0; i < best->pairs->len; i++)
        match_ends_of(grower, pairs[i].planned);
}

static void grow_from_voters(Grower *grower)
{
    while (grower->voters->len) {
        g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(IbfAnchor));
        Best best = {pairs, {0}};
        try_seed(grower, NULL, &best);
        try_elsewhere(grower, NULL, &best);
        keep(grower, &best);
    }
}

static void grow_from_seeds(Grower *grower)
{
    g_autoptr(IbfSeeds) seeds = ibf_seeds_new(grower->match);
    for (IbfNodeId a;
         grower->work < grower->work_limit && (a = ibf_seeds_next(seeds)) != IBF_NONE;) {
        g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(IbfAnchor));
        Best best = {pairs, {0}};
        IbfNodeId found[MAX_TRIES];
        const uint32_t count = ibf_seeds_candidates(seeds, a, found, tries_allowed(grower));
        for (uint32_t i = 0; i < count && (!pairs->len || best.fit.right != more(best.fit)); i++)
            if (may_match(grower->match, a, found[i]))
                try_seed(grower, &(IbfAnchor){a, found[i]}, &best);
        try_elsewhere(grower, seeds, &best);
        if (more(best.fit) ? best.fit.right && 2 * best.fit.right >= fewer(best.fit)
                           : pairs->len > 0) {
            keep(grower, &best);
            grow_from_voters(grower);
        }
    }
}

static bool is_back_to_back(const IbfSide *side, IbfPortId port)
{
    const IbfNodeId node = ibf_node_of(side, port);
    return side->far[port] != IBF_NONE && !ibf_is_switch(side, node) && !side->kind[node] &&
           !ibf_is_switch(side, ibf_node_of(side, side->far[port]));
}

/* Adapters cabled back to back have no switch to be known by. */
static void match_back_to_back(Grower *grower)
{
    const IbfSide *planned = &grower->match->planned, *found = &grower->match->found;
    IbfPortId other = 0;
    for (IbfPortId port = 0; port < planned->fabric->port_count; port++) {
        const IbfNodeId a = ibf_node_of(planned, port);
        if (!is_back_to_back(planned, port))
            continue;
        while (other < found->fabric->port_count && !is_back_to_back(found, other))
            other++;
        if (other == found->fabric->port_count)
            return;
        const IbfPortId start = same_port(grower->match, port, ibf_node_of(found, other)) == other
                                    ? other
                                    : found->far[other];
        if (found->kind[ibf_node_of(found, start)] ||
            !may_match(grower->match, a, ibf_node_of(found, start)))
            continue;
        ibf_match_nodes(grower->match, a, ibf_node_of(found, start), IBF_MATCHED_BY_CABLING);
        match_ends_of(grower, a);
    }
}

void ibf_match_cabling(IbfMatch *match)
{
    const IbfFabric *planned = match->planned.fabric, *found = match->found.fabric;
    g_autoptr(GArray) voters = g_array_new(FALSE, FALSE, sizeof(PortPair));
    g_autoptr(GArray) region = g_array_new(FALSE, FALSE, sizeof(IbfNodeId));
    g_autoptr(GHashTable) votes = ibf_number_table_new();
    g_autofree uint32_t *tally = g_new0(uint32_t, found->node_count + found->system_count + 1);
    const uint64_t limit = 16ULL * SMALL_WORK + (uint64_t)WORK_PER_PORT * planned->port_count;
    Grower grower = {match, voters, region, votes, .tally = tally, .work_limit = limit};
    for (IbfNodeId a = 0; a < planned->node_count; a++)
        if (match->planned.kind[a])
            add_voters(&grower, a);
    grow_from_voters(&grower);
    bool open = false;
    for (IbfNodeId a = 0; a < planned->node_count; a++) {
        if (match->planned.kind[a])
            match_ends_of(&grower, a);
        open |= !match->planned.kind[a] && ibf_is_switch(&match->planned, a);
    }
    grow_from_voters(&grower);
    if (open)
        grow_from_seeds(&grower);
    match_back_to_back(&grower);
    for (size_t i = 0; i <= MAX_VOTES; i++)
        g_clear_pointer(&grower.queues[i], g_array_unref);
}
