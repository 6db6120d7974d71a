/* Two sets of tables that are each free of deadlock can deadlock together, which is the problem of
 * dynamic reconfiguration. For each LID, a breadth-first search from the hosts follows both the old
 * and the new entry at every switch, and so finds the channel dependencies of all mixtures at once.
 * If their union has no cycle, the entries may be written in any order. If it has one, the search
 * is repeated with the new entries of only those switches that the new paths cross. */
#include "routing/repair/changeover.h"

#include "routing/paths/groups.h"

typedef struct IbfMixtureItem {
    IbfChannel channel;
    uint8_t sl;
} Item;

const char *ibf_changeover_name(IbfChangeover verdict)
{
    static const char *const names[] = {"safe", "staged", "unsafe"};
    return names[verdict];
}

void ibf_mixture_start(IbfMixture *mixture)
{
    const bool sls = mixture->tables[0]->paths.sls || mixture->tables[1]->paths.sls;
    mixture->sls = sls ? IBF_SL_COUNT : 1;
    mixture->seen = g_new0(uint16_t, (size_t)mixture->plane->link_count * mixture->sls + 1);
}

void ibf_mixture_clear(IbfMixture *mixture)
{
    g_free(mixture->seen);
    g_free(mixture->queue);
}

static void enqueue(IbfMixture *mixture, Item item)
{
    uint16_t *seen = &mixture->seen[item.channel.link * mixture->sls + item.sl];
    if (*seen >> item.channel.lane & 1)
        return;
    *seen |= (uint16_t)(1U << item.channel.lane);
    if (mixture->queued == mixture->room)
        mixture->queue = g_renew(Item, mixture->queue, mixture->room = 2 * mixture->room + 256);
    mixture->queue[mixture->queued++] = item;
}

/* held is NULL for a packet that comes from a host. */
static bool cross(IbfMixture *mixture, uint32_t link, unsigned in, unsigned sl,
                  const IbfChannel *held)
{
    const IbfPlane *plane = mixture->plane;
    const IbfLink *out = &plane->links[link];
    if (mixture->down && mixture->down[link])
        return true;
    if (held && out->to == plane->links[held->link].from) {
        mixture->bounced = true;
        return false;
    }
    for (unsigned side = mixture->tables[0]->lane_maps == mixture->tables[1]->lane_maps; side < 2;
         side++) {
        const IbfChannel next = {
            link, (uint8_t)ibf_lane_of(mixture->tables[side], plane, out->from, in, out->port, sl)};
        if (next.lane == IBF_MAX_LANES)
            continue;
        if (held && !mixture->take(mixture->data, *held, next))
            return false;
        enqueue(mixture, (Item){next, (uint8_t)sl});
    }
    return true;
}

static bool leave(IbfMixture *mixture, uint32_t sw, unsigned in, unsigned sl,
                  const IbfChannel *held)
{
    const IbfPlane *plane = mixture->plane;
    for (unsigned side = 0; side < 2 && sw != mixture->target; side++) {
        const IbfTables *tables = mixture->tables[side];
        const unsigned port = mixture->ports[side][sw];
        if (plane->neighbour[sw][port] != IBF_NO_SWITCH &&
            !(side && port == mixture->ports[0][sw]) &&
            !cross(mixture, ibf_plane_link(plane, sw, port), in, sl, held))
            return false;
        if (tables->groups.bits)
            IBF_FOR_EACH_SLOT (slot, ibf_port_group(tables, plane, sw, mixture->target),
                               tables->groups.words)
                if (!cross(mixture, plane->switches[sw].first_link + slot, in, sl, held))
                    return false;
    }
    return true;
}

static void start_at(IbfMixture *mixture, uint32_t sw, uint32_t column)
{
    const IbfSwitch *self = &mixture->plane->switches[sw];
    const bool by_port = mixture->tables[0]->lane_maps || mixture->tables[1]->lane_maps;
    unsigned started = 0;
    for (uint32_t h = self->first_host; h < self->first_host + self->host_count; h++) {
        if (mixture->gone && mixture->gone[h])
            continue;
        const unsigned sls = 1U << ibf_path_sl(mixture->tables[0], h, column) |
                             1U << ibf_path_sl(mixture->tables[1], h, column) |
                             (mixture->more_sls ? mixture->more_sls[sw] : 0U);
        for (unsigned rest = by_port ? sls : sls & ~started; rest; rest &= rest - 1)
            leave(mixture, sw, mixture->plane->destinations[h].sw_port,
                  (unsigned)__builtin_ctz(rest), NULL);
        started |= sls;
        if (mixture->sls == 1 && !by_port)
            break;
    }
}

bool ibf_mixture_follow(IbfMixture *mixture, uint32_t target, uint32_t column,
                        const uint16_t *sources, uint32_t source_count)
{
    const IbfLink *links = mixture->plane->links;
    mixture->target = target;
    mixture->queued = 0;
    mixture->bounced = false;
    for (uint32_t i = 0; i < source_count; i++)
        start_at(mixture, sources[i], column);
    bool going = true;
    for (uint32_t i = 0; going && i < mixture->queued; i++) {
        const Item item = mixture->queue[i];
        const IbfLink *link = &links[item.channel.link];
        going = leave(mixture, link->to, links[link->back].port, item.sl, &item.channel);
    }
    for (const Item *item = mixture->queue; item != NULL && item < mixture->queue + mixture->queued;
         item++)
        mixture->seen[item->channel.link * mixture->sls + item->sl] = 0;
    return going;
}

static bool record(void *dependencies, IbfChannel from, IbfChannel to)
{
    ibf_dependencies_add(dependencies, from, to);
    return true;
}

/* With a tree, only the switches that the new paths cross may hold their new entries. */
static bool follow_to_host(IbfMixture *mixture, uint32_t host, IbfTree *tree, uint8_t *ports)
{
    const IbfPlane *plane = mixture->plane;
    const IbfDestination *to = &plane->destinations[host];
    const uint32_t count = plane->switch_count;
    mixture->ports[0] = ports;
    mixture->ports[1] = ports + count;
    for (uint32_t column = to->column; column < to->column + ibf_lid_count(to); column++) {
        if (tree)
            ibf_tree_follow_hosts(tree, mixture->tables[1], to, column);
        for (uint32_t sw = 0; sw < count; sw++) {
            const bool held_back = tree && tree->hops[sw] == IBF_TREE_UNSEEN;
            ports[sw] = ibf_tables_row(mixture->tables[0], sw)[column];
            ports[count + sw] = ibf_tables_row(mixture->tables[!held_back], sw)[column];
        }
        if (!ibf_mixture_follow(mixture, to->sw, column, plane->leaves, plane->leaf_count))
            return false;
    }
    return true;
}

static bool can_deadlock(const IbfPlane *plane, const IbfTables *before, const IbfTables *after,
                         bool staged, unsigned threads)
{
    /* Each entry is a port of its group, so one host stands for all on its switch. */
    const bool adaptive = before->groups.bits && after->groups.bits;
    int bounced = 0;
    g_auto(IbfDependencies) all;
    ibf_dependencies_init(&all, plane);
    IBF_PARALLEL (ibf_thread_count(threads, (uint64_t)plane->switch_count * plane->column_count)) {
        g_auto(IbfDependencies) own;
        g_auto(IbfTree) tree;
        g_auto(IbfMixture)
            mixture = {.plane = plane, .tables = {before, after}, .take = record, .data = &own};
        g_autofree uint8_t *ports = g_new(uint8_t, 2 * (size_t)plane->switch_count);
        ibf_dependencies_init(&own, plane);
        ibf_tree_init(&tree, plane);
        ibf_mixture_start(&mixture);
#pragma omp for schedule(dynamic, 128) nowait
        for (uint32_t host = 0; host < plane->host_count; host++)
            if ((!adaptive || host == plane->switches[plane->destinations[host].sw].first_host) &&
                !g_atomic_int_get(&bounced) &&
                !follow_to_host(&mixture, host, staged ? &tree : NULL, ports))
                g_atomic_int_set(&bounced, 1);
#pragma omp critical
        ibf_dependencies_merge(&all, &own);
    }
    return bounced || ibf_dependencies_have_loop(&all);
}

IbfChangeover ibf_changeover_judge(const IbfPlane *plane, const IbfTables *before,
                                   const IbfTables *after, unsigned threads)
{
    if (!plane->link_count || !can_deadlock(plane, before, after, false, threads))
        return IBF_CHANGEOVER_SAFE;
    return after->groups.bits || can_deadlock(plane, before, after, true, threads)
               ? IBF_CHANGEOVER_UNSAFE
               : IBF_CHANGEOVER_STAGED;
}
