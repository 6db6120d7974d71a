/* A beam search: each round keeps the few most harmful sets, and grows each by one part. That alone
 * would miss a cut whose links are harmless one by one, so the last round adds the minimum cuts
 * between leaves, which augmenting paths find (Edmonds and Karp's maximum flow). */
#include "analysis/fail/worst.h"

enum {
    BEAM = 8,       /* sets that are grown in each round */
    FAVOURITES = 32 /* the most harmful single parts, which are tried with each of them */
};

typedef struct {
    const IbfFabric *fabric;
    const GArray *parts;
    uint32_t size;     /* of the sets of this round */
    GArray *sets;      /* each in rising order */
    GHashTable *known; /* the same, as GBytes */
} Round;

static void clear_round(Round *round)
{
    g_clear_pointer(&round->sets, g_array_unref);
    g_clear_pointer(&round->known, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Round, clear_round)

static void start_round(Round *round, uint32_t size)
{
    round->size = size;
    round->sets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    round->known =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

/* Adds a set that is one part larger than the given one, unless that has the part. */
static void offer(Round *round, const uint32_t *smaller, uint32_t part)
{
    uint32_t set[IBF_MAX_WORST], at = round->size - 1;
    for (; at > 0 && smaller[at - 1] > part; at--)
        set[at] = smaller[at - 1];
    set[at] = part;
    if (at > 0 && smaller[at - 1] == part)
        return;
    for (; at > 0; at--)
        set[at - 1] = smaller[at - 1];
    if (g_hash_table_add(round->known, g_bytes_new(set, round->size * sizeof *set)))
        g_array_append_vals(round->sets, set, round->size);
}

bool ibf_worst_is_exhaustive(uint32_t parts, uint32_t size)
{
    uint64_t sets = 1;
    for (uint32_t i = 0; i < MIN(size, parts - size) && sets <= IBF_MAX_EXHAUSTIVE; i++)
        sets = sets * (parts - i) / (i + 1);
    return size == 1 || sets <= IBF_MAX_EXHAUSTIVE;
}

static void offer_all(Round *round)
{
    uint32_t set[IBF_MAX_WORST] = {0};
    for (uint32_t at = 1;; set[at - 1]++) {
        for (; at < round->size; at++)
            set[at] = set[at - 1] + 1;
        g_array_append_vals(round->sets, set, round->size);
        while (at > 0 && set[at - 1] == round->parts->len - 1 - (round->size - at))
            at--;
        if (at == 0)
            return;
    }
}

static const GArray *damage_of(const Round *round, uint32_t part)
{
    return g_array_index(round->parts, IbfPart, part).damage;
}

/* Is true if the part has a link at a marked node. With `mark` it marks those of all its links. */
static bool touch(const Round *round, uint32_t part, bool *nodes, bool mark)
{
    const GArray *damage = damage_of(round, part);
    const IbfPort *ports = round->fabric->ports;
    bool touches = false;
    for (guint i = 0; i < damage->len; i++) {
        const IbfPort *end = &ports[g_array_index(damage, IbfLinkChange, i).port];
        touches |= nodes[end->node] || nodes[ports[end->peer].node];
        if (mark)
            nodes[end->node] = nodes[ports[end->peer].node] = true;
    }
    return touches;
}

/* Failures add up where they meet: at a switch that both have a link to. */
static void grow(Round *round, const uint32_t *set, const GArray *favourites)
{
    g_autofree bool *nodes = g_new0(bool, round->fabric->node_count);
    for (uint32_t i = 0; i + 1 < round->size; i++)
        touch(round, set[i], nodes, true);
    for (uint32_t part = 0; part < round->parts->len; part++)
        if (touch(round, part, nodes, false))
            offer(round, set, part);
    for (guint i = 0; i < favourites->len; i++)
        offer(round, set, g_array_index(favourites, uint32_t, i));
}

/* Sends one more unit of flow between two switches. Afterwards `by` is IBF_NONE for the switches
 * that the search did not reach. */
static bool augment(const IbfPlane *plane, int8_t *flow, uint32_t *by, uint16_t *queue,
                    uint16_t from, uint16_t to)
{
    memset(by, 0xFF, plane->switch_count * sizeof *by);
    by[queue[0] = from] = 0;
    for (uint32_t i = 0, end = 1; i < end && by[to] == IBF_NONE; i++) {
        IBF_EACH_LINK (link, plane, queue[i]) {
            if (by[link->to] == IBF_NONE && flow[link - plane->links] < 1) {
                by[link->to] = (uint32_t)(link - plane->links);
                queue[end++] = link->to;
            }
        }
    }
    for (uint32_t sw = to; by[to] != IBF_NONE && sw != from; sw = plane->links[by[sw]].from) {
        flow[by[sw]]++;
        flow[plane->links[by[sw]].back]--;
    }
    return by[to] != IBF_NONE;
}

/* Offers the smallest cut between each two neighbours in the list of leaves, if it is small enough.
 * Any cut that parts hosts parts some such two. */
static void offer_cuts(Round *round, const IbfPlane *plane)
{
    g_autofree int8_t *flow = g_new0(int8_t, plane->link_count + 1);
    g_autofree uint32_t *by = g_new0(uint32_t, plane->switch_count + 1);
    g_autofree uint16_t *queue = g_new0(uint16_t, plane->switch_count + 1);
    g_autofree bool *in_cut = g_new0(bool, round->fabric->port_count);
    for (uint32_t leaf = 1; leaf < plane->leaf_count; leaf++) {
        memset(flow, 0, plane->link_count);
        uint32_t width = 0;
        while (width <= round->size &&
               augment(plane, flow, by, queue, plane->leaves[leaf], plane->leaves[leaf - 1]))
            width++;
        if (width > round->size)
            continue;
        for (const IbfLink *link = plane->links; link < plane->links + plane->link_count; link++)
            in_cut[ibf_switch_port(round->fabric, plane, link->from, link->port)] =
                (by[link->from] == IBF_NONE) != (by[link->to] == IBF_NONE);
        uint32_t set[IBF_MAX_WORST] = {0}, count = 0, spare = round->size - width;
        for (uint32_t part = 0; count < round->size; part++) {
            const bool wanted =
                in_cut[g_array_index(damage_of(round, part), IbfLinkChange, 0).port];
            if (wanted || (spare && spare--))
                set[count++] = part;
        }
        offer(round, set, set[count - 1]);
    }
}

static int compare_sets(const void *a, const void *b, void *impacts)
{
    const IbfImpact *all = impacts;
    return ibf_impact_compare(&all[*(const uint32_t *)a], &all[*(const uint32_t *)b]);
}

/* The indexes of the round's sets, the most harmful first. */
static GArray *try_round(const Round *round, IbfTrySets try_sets, void *data, GError **error)
{
    const uint32_t count = round->sets->len / round->size;
    g_autofree IbfImpact *impacts = g_new0(IbfImpact, count);
    if (!try_sets(data, (const uint32_t *)round->sets->data, round->size, count, impacts, error))
        return NULL;
    GArray *order = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), count);
    for (uint32_t i = 0; i < count; i++)
        g_array_append_val(order, i);
    g_array_sort_with_data(order, compare_sets, impacts);
    return order;
}

bool ibf_worst_search(const IbfFabric *fabric, const GArray *parts, uint32_t size,
                      IbfTrySets try_sets, void *data, GError **error)
{
    const IbfGraph *graph = ibf_fabric_graph(fabric, error);
    if (!graph)
        return false;
    g_auto(Round) round = {.fabric = fabric, .parts = parts};
    start_round(&round, ibf_worst_is_exhaustive(parts->len, size) ? size : 1);
    offer_all(&round);
    g_autoptr(GArray) order = try_round(&round, try_sets, data, error);
    if (!order)
        return false;
    g_autoptr(GArray) favourites = g_array_copy(order);
    g_array_set_size(favourites, MIN(favourites->len, FAVOURITES + size));
    while (order && round.size < size) {
        g_auto(Round) last = round;
        start_round(&round, last.size + 1);
        for (guint i = 0; i < MIN(order->len, BEAM); i++)
            grow(&round,
                 &g_array_index(last.sets, uint32_t, g_array_index(order, uint32_t, i) * last.size),
                 favourites);
        const bool links = g_array_index(parts, IbfPart, 0).far_end != NULL;
        for (uint32_t p = 0; links && round.size == size && p < graph->plane_count; p++)
            offer_cuts(&round, &graph->planes[p]);
        g_array_unref(order);
        order = try_round(&round, try_sets, data, error);
    }
    return order != NULL;
}
