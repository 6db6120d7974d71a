#include "routing/repair/changeover.h"

#include "routing/paths/groups.h"

typedef struct IbfBlendItem {
    IbfChannel channel;
    uint8_t sl;
} Item;

const char *ibf_changeover_name(IbfChangeover verdict)
{
    static const char *const names[] = {"safe", "staged", "unsafe"};
    return names[verdict];
}

void ibf_blend_start(IbfBlend *blend)
{
    const bool sls = blend->tables[0]->paths.sls || blend->tables[1]->paths.sls;
    blend->sls = sls ? IBF_SL_COUNT : 1;
    blend->seen = g_new0(uint16_t, (size_t)blend->plane->link_count * blend->sls + 1);
}

void ibf_blend_clear(IbfBlend *blend)
{
    g_free(blend->seen);
    g_free(blend->queue);
}

static void enqueue(IbfBlend *blend, Item item)
{
    uint16_t *seen = &blend->seen[item.channel.link * blend->sls + item.sl];
    if (*seen >> item.channel.lane & 1)
        return;
    *seen |= (uint16_t)(1U << item.channel.lane);
    if (blend->queued == blend->room)
        blend->queue = g_renew(Item, blend->queue, blend->room = 2 * blend->room + 256);
    blend->queue[blend->queued++] = item;
}

/* held is NULL for a packet that comes from a host. */
static bool cross(IbfBlend *blend, uint32_t link, unsigned in, unsigned sl, const IbfChannel *held)
{
    const IbfPlane *plane = blend->plane;
    const IbfLink *out = &plane->links[link];
    if (blend->down && blend->down[link])
        return true;
    if (held && out->to == plane->links[held->link].from) {
        blend->bounced = true;
        return false;
    }
    for (unsigned side = blend->tables[0]->lane_maps == blend->tables[1]->lane_maps; side < 2;
         side++) {
        const IbfChannel next = {
            link, (uint8_t)ibf_lane_of(blend->tables[side], plane, out->from, in, out->port, sl)};
        if (next.lane == IBF_MAX_LANES)
            continue;
        if (held && !blend->take(blend->data, *held, next))
            return false;
        enqueue(blend, (Item){next, (uint8_t)sl});
    }
    return true;
}

static bool leave(IbfBlend *blend, uint32_t sw, unsigned in, unsigned sl, const IbfChannel *held)
{
    const IbfPlane *plane = blend->plane;
    for (unsigned side = 0; side < 2 && sw != blend->target; side++) {
        const IbfTables *tables = blend->tables[side];
        const unsigned port = blend->ports[side][sw];
        if (plane->neighbour[sw][port] != IBF_NO_SWITCH && !(side && port == blend->ports[0][sw]) &&
            !cross(blend, ibf_plane_link(plane, sw, port), in, sl, held))
            return false;
        if (tables->groups.bits)
            IBF_FOR_EACH_SLOT (slot, ibf_port_group(tables, plane, sw, blend->target),
                               tables->groups.words)
                if (!cross(blend, plane->switches[sw].first_link + slot, in, sl, held))
                    return false;
    }
    return true;
}

static void start_at(IbfBlend *blend, uint32_t sw, uint32_t column)
{
    const IbfSwitch *self = &blend->plane->switches[sw];
    const bool by_port = blend->tables[0]->lane_maps || blend->tables[1]->lane_maps;
    unsigned started = 0;
    for (uint32_t h = self->first_host; h < self->first_host + self->host_count; h++) {
        if (blend->gone && blend->gone[h])
            continue;
        const unsigned sls = 1U << ibf_path_sl(blend->tables[0], h, column) |
                             1U << ibf_path_sl(blend->tables[1], h, column) |
                             (blend->more_sls ? blend->more_sls[sw] : 0U);
        for (unsigned rest = by_port ? sls : sls & ~started; rest; rest &= rest - 1)
            leave(blend, sw, blend->plane->destinations[h].sw_port, (unsigned)__builtin_ctz(rest),
                  NULL);
        started |= sls;
        if (blend->sls == 1 && !by_port)
            break;
    }
}

bool ibf_blend_follow(IbfBlend *blend, uint32_t target, uint32_t column, const uint16_t *sources,
                      uint32_t source_count)
{
    const IbfLink *links = blend->plane->links;
    blend->target = target;
    blend->queued = 0;
    blend->bounced = false;
    for (uint32_t i = 0; i < source_count; i++)
        start_at(blend, sources[i], column);
    bool going = true;
    for (uint32_t i = 0; going && i < blend->queued; i++) {
        const Item item = blend->queue[i];
        const IbfLink *link = &links[item.channel.link];
        going = leave(blend, link->to, links[link->back].port, item.sl, &item.channel);
    }
    for (const Item *item = blend->queue; item != NULL && item < blend->queue + blend->queued;
         item++)
        blend->seen[item->channel.link * blend->sls + item->sl] = 0;
    return going;
}

static bool record(void *dependencies, IbfChannel from, IbfChannel to)
{
    ibf_dependencies_add(dependencies, from, to);
    return true;
}

/* With a tree, only the switches that the new paths cross may hold their new entries. */
static bool blend_host(IbfBlend *blend, uint32_t host, IbfTree *tree, uint8_t *ports)
{
    const IbfPlane *plane = blend->plane;
    const IbfDestination *to = &plane->destinations[host];
    const uint32_t count = plane->switch_count;
    blend->ports[0] = ports;
    blend->ports[1] = ports + count;
    for (uint32_t column = to->column; column < to->column + ibf_lid_count(to); column++) {
        if (tree)
            ibf_tree_follow_hosts(tree, blend->tables[1], to, column);
        for (uint32_t sw = 0; sw < count; sw++) {
            const bool held_back = tree && tree->hops[sw] == IBF_TREE_UNSEEN;
            ports[sw] = ibf_tables_row(blend->tables[0], sw)[column];
            ports[count + sw] = ibf_tables_row(blend->tables[!held_back], sw)[column];
        }
        if (!ibf_blend_follow(blend, to->sw, column, plane->leaves, plane->leaf_count))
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
        g_auto(IbfBlend)
            blend = {.plane = plane, .tables = {before, after}, .take = record, .data = &own};
        g_autofree uint8_t *ports = g_new(uint8_t, 2 * (size_t)plane->switch_count);
        ibf_dependencies_init(&own, plane);
        ibf_tree_init(&tree, plane);
        ibf_blend_start(&blend);
#pragma omp for schedule(dynamic, 128) nowait
        for (uint32_t host = 0; host < plane->host_count; host++)
            if ((!adaptive || host == plane->switches[plane->destinations[host].sw].first_host) &&
                !g_atomic_int_get(&bounced) &&
                !blend_host(&blend, host, staged ? &tree : NULL, ports))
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
