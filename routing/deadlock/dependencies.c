#include "routing/deadlock/dependencies.h"

void ibf_dependencies_init(IbfDependencies *dependencies, const IbfPlane *plane)
{
    *dependencies = (IbfDependencies){
        .plane = plane,
        .words = ibf_plane_slot_words(plane),
        .port = g_new(uint8_t, plane->switch_count),
        .sls = g_new(uint16_t, plane->switch_count),
        .lanes = g_malloc_n(plane->switch_count, sizeof *dependencies->lanes),
    };
}

void ibf_dependencies_clear(IbfDependencies *dependencies)
{
    for (unsigned from = 0; from < IBF_SL_COUNT; from++)
        for (unsigned to = 0; to < IBF_SL_COUNT; to++)
            g_free(dependencies->waits[from][to]);
    g_free(dependencies->port);
    g_free(dependencies->sls);
    g_free(dependencies->lanes);
}

inline uint64_t *ibf_dependencies_waits(IbfDependencies *dependencies, unsigned from, unsigned to)
{
    uint64_t **waits = &dependencies->waits[from][to];
    if (G_UNLIKELY(!*waits))
        *waits =
            g_new0(uint64_t, (size_t)dependencies->plane->link_count * dependencies->words + 1);
    return *waits;
}

static void add_wait(uint64_t *waits, unsigned words, uint32_t link, unsigned slot)
{
    waits[(size_t)link * words + slot / 64] |= UINT64_C(1) << slot % 64;
}

void ibf_dependencies_add(IbfDependencies *dependencies, IbfChannel from, IbfChannel to)
{
    const IbfPlane *plane = dependencies->plane;
    add_wait(ibf_dependencies_waits(dependencies, from.lane, to.lane), dependencies->words,
             from.link, to.link - plane->switches[plane->links[to.link].from].first_link);
}

static void add_on_one_lane(IbfDependencies *dependencies, const IbfTree *tree, unsigned lane)
{
    const IbfPlane *plane = dependencies->plane;
    uint64_t *waits = ibf_dependencies_waits(dependencies, lane, lane);
    uint8_t *slot_of = dependencies->port;
    const uint16_t root = tree->steps[0].sw;
    const unsigned words = dependencies->words;
    for (const IbfTreeStep *step = tree->steps + 1, *end = tree->steps + tree->count; step < end;
         step++) {
        const uint8_t slot = slot_of[step->sw] = plane->slot[step->sw][step->port];
        if (step->next != root)
            add_wait(waits, words, plane->switches[step->sw].first_link + slot,
                     slot_of[step->next]);
    }
}

/* Notes that packets of an SL leave a switch, having come in by a port. */
static unsigned pass(IbfDependencies *dependencies, const IbfTables *tables, uint32_t sw,
                     unsigned in, unsigned sl)
{
    const unsigned lane =
        ibf_lane_of(tables, dependencies->plane, sw, in, dependencies->port[sw], sl);
    if (!(dependencies->sls[sw] >> sl & 1))
        dependencies->lanes[sw][sl] = 0;
    dependencies->sls[sw] |= (uint16_t)(1U << sl);
    dependencies->lanes[sw][sl] |= (uint16_t)(1U << lane);
    return lane;
}

static void start_paths(IbfDependencies *dependencies, const IbfTables *tables, uint32_t sw,
                        uint32_t column, bool from_switch)
{
    const IbfPlane *plane = dependencies->plane;
    const IbfSwitch *self = &plane->switches[sw];
    const uint32_t *row_of = tables->paths.row_of;
    if (from_switch)
        pass(dependencies, tables, sw, 0, ibf_path_sl(tables, self->self, column));
    for (uint32_t h = self->first_host; h < self->first_host + self->host_count; h++)
        if (h == self->first_host || tables->lane_maps || row_of[h] != row_of[h - 1])
            pass(dependencies, tables, sw, plane->destinations[h].sw_port,
                 ibf_path_sl(tables, h, column));
}

/* From the leaves inwards, each switch hands on the SLs that cross it, and their lanes. */
static void add_across_lanes(IbfDependencies *dependencies, const IbfTree *tree,
                             const IbfTables *tables, uint32_t column, bool from_switches)
{
    const IbfPlane *plane = dependencies->plane;
    for (const IbfTreeStep *step = tree->steps + 1; step < tree->steps + tree->count; step++) {
        dependencies->port[step->sw] = step->port;
        dependencies->sls[step->sw] = 0;
        start_paths(dependencies, tables, step->sw, column, from_switches);
    }
    for (const IbfTreeStep *step = tree->steps + tree->count - 1; step > tree->steps; step--) {
        if (step->next == tree->steps[0].sw)
            continue;
        const uint32_t link = ibf_plane_link(plane, step->sw, step->port);
        const unsigned in = tables->lane_maps ? plane->links[plane->links[link].back].port : 0;
        const unsigned slot = plane->slot[step->next][dependencies->port[step->next]];
        for (unsigned sls = dependencies->sls[step->sw]; sls; sls &= sls - 1) {
            const unsigned sl = (unsigned)__builtin_ctz(sls);
            const unsigned to = pass(dependencies, tables, step->next, in, sl);
            for (unsigned lanes = dependencies->lanes[step->sw][sl]; lanes; lanes &= lanes - 1)
                add_wait(ibf_dependencies_waits(dependencies, (unsigned)__builtin_ctz(lanes), to),
                         dependencies->words, link, slot);
        }
    }
}

void ibf_dependencies_add_tree(IbfDependencies *dependencies, const IbfTree *tree,
                               const IbfTables *tables, uint32_t column, bool from_switches)
{
    if (tree->count < 3)
        return;
    if (ibf_lanes_go_by_column(tables))
        add_on_one_lane(dependencies, tree, ibf_path_sl(tables, 0, column));
    else
        add_across_lanes(dependencies, tree, tables, column, from_switches);
}

void ibf_dependencies_add_batch(IbfDependencies *dependencies, IbfTreeBatch *batch, uint64_t *load)
{
    uint64_t *waits[IBF_TREE_BATCH_COLUMNS];
    for (uint32_t i = 0; i < batch->count; i++) {
        const unsigned lane = ibf_path_sl(batch->tables, 0, batch->first + i);
        waits[i] = ibf_dependencies_waits(dependencies, lane, lane);
    }
    ibf_tree_batch_add(batch, load, waits, dependencies->words);
}

void ibf_dependencies_add_tables(IbfDependencies *dependencies, const IbfTables *tables,
                                 unsigned threads)
{
    const IbfPlane *plane = dependencies->plane;
    if (!plane->link_count)
        return;
    const uint64_t steps = (uint64_t)plane->switch_count * plane->host_column_count;
    IBF_PARALLEL (ibf_thread_count(threads, steps)) {
        g_auto(IbfDependencies) own;
        g_auto(IbfTree) tree;
        ibf_dependencies_init(&own, plane);
        ibf_tree_init(&tree, plane);
#pragma omp for schedule(dynamic, 128) nowait
        for (uint32_t host = 0; host < plane->host_count; host++) {
            const IbfDestination *to = &plane->destinations[host];
            for (uint32_t column = to->column; column < to->column + ibf_lid_count(to); column++) {
                ibf_tree_follow_hosts(&tree, tables, to, column);
                ibf_dependencies_add_tree(&own, &tree, tables, column, false);
            }
        }
#pragma omp critical
        ibf_dependencies_merge(dependencies, &own);
    }
}

void ibf_dependencies_merge(IbfDependencies *dependencies, const IbfDependencies *other)
{
    const size_t size = (size_t)other->plane->link_count * other->words;
    for (unsigned from = 0; from < IBF_SL_COUNT; from++) {
        for (unsigned to = 0; to < IBF_SL_COUNT; to++) {
            const uint64_t *theirs = other->waits[from][to];
            uint64_t *waits = theirs ? ibf_dependencies_waits(dependencies, from, to) : NULL;
            for (size_t i = 0; waits && i < size; i++)
                waits[i] |= theirs[i];
        }
    }
}

bool ibf_dependencies_have_loop_on_one_lane(const IbfDependencies *dependencies)
{
    const size_t size = (size_t)dependencies->plane->link_count * dependencies->words;
    g_auto(IbfDependencies) flat;
    ibf_dependencies_init(&flat, dependencies->plane);
    uint64_t *waits = ibf_dependencies_waits(&flat, 0, 0);
    for (unsigned from = 0; from < IBF_SL_COUNT; from++)
        for (unsigned to = 0; to < IBF_SL_COUNT; to++)
            for (size_t i = 0; dependencies->waits[from][to] && i < size; i++)
                waits[i] |= dependencies->waits[from][to][i];
    return ibf_dependencies_have_loop(&flat);
}
