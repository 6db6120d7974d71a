#include "routing/paths/tree_batch.h"

#include <string.h>

#include "ibsim/base/machine.h"

enum {
    PIECE = 16, /* of a tile's row */
};

void ibf_tree_batch_init(IbfTreeBatch *batch, const IbfPlane *plane, const IbfTables *tables,
                         const IbfDistances *distances)
{
    const size_t switches = plane->switch_count;
    unsigned ports = 0, columns = 1;
    for (const IbfSwitch *sw = plane->switches; sw < plane->switches + switches; sw++) {
        ports = MAX(ports, sw->port_count);
        columns = MAX(columns, MIN(sw->column_count, IBF_TREE_BATCH_COLUMNS));
    }
    const uint32_t tile_width = columns <= PIECE / 4 ? PIECE : IBF_TREE_BATCH_COLUMNS;
    *batch = (IbfTreeBatch){
        .plane = plane,
        .tables = tables,
        .distances = distances,
        .root = IBF_NO_SWITCH,
        .hosts_at = g_new(uint32_t, distances->diameter + 1),
        .order = g_new(uint16_t, switches),
        .tile = g_new(uint8_t, tile_width * switches),
        .tile_width = tile_width,
        .exits = g_new(IbfTreeBatchStep, (ports + 2) * switches),
        .exit_count = ports + 2,
        .steps = g_new(IbfTreeBatchStep, columns * switches),
        .visits = g_new(IbfTreeBatchVisit, switches),
        .starts = g_new(uint32_t, distances->diameter + 1),
        .crossing = g_new(uint64_t, switches),
        .slots = g_new(uint8_t, columns * switches),
        .flow = g_new0(uint16_t, columns * switches),
    };
    /* A port that leads to no switch stays where it is, which is never nearer. */
    IbfTreeBatchStep *exit = batch->exits;
    for (uint32_t sw = 0; sw < switches; sw++) {
        for (unsigned port = 0; port < batch->exit_count; port++) {
            const uint16_t next = plane->neighbour[sw][port];
            *exit++ = (IbfTreeBatchStep){next == IBF_NO_SWITCH ? (uint16_t)sw : next,
                                         plane->slot[sw][port], 0};
        }
    }
}

void ibf_tree_batch_clear(IbfTreeBatch *batch)
{
    void *arrays[] = {batch->hosts_at, batch->order,    batch->exits, batch->steps, batch->visits,
                      batch->starts,   batch->crossing, batch->slots, batch->flow,  batch->tile};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
}

static void sort_switches(IbfTreeBatch *batch, uint16_t root)
{
    const IbfSwitch *switches = batch->plane->switches;
    const uint32_t count = batch->plane->switch_count, bins = batch->distances->diameter + 1;
    const uint16_t *distance = ibf_distances_from(batch->distances, root);
    uint32_t *starts = memset(batch->starts, 0, bins * sizeof *starts);
    uint32_t *hosts_at = memset(batch->hosts_at, 0, bins * sizeof *hosts_at);
    for (uint32_t sw = 0; sw < count; sw++) {
        starts[distance[sw]]++;
        hosts_at[distance[sw]] += switches[sw].host_count;
    }
    batch->root = root;
    batch->reach = 0;
    for (uint32_t total = 0; total < count; batch->reach++)
        starts[batch->reach] = total += starts[batch->reach];
    for (uint32_t sw = 0; sw < count; sw++)
        batch->order[--starts[distance[sw]]] = (uint16_t)sw;
}

/* Takes the columns up to the end of the switch or of the block, and those that the root delivers.
 */
static void choose_columns(IbfTreeBatch *batch, uint32_t host, uint32_t column)
{
    const IbfPlane *plane = batch->plane;
    const IbfSwitch *root = &plane->switches[batch->root];
    const uint8_t *row = ibf_tables_row(batch->tables, batch->root);
    const uint32_t end = MIN(root->first_host + root->host_count,
                             (host / IBF_TREE_BATCH_BLOCK + 1) * IBF_TREE_BATCH_BLOCK);
    batch->first = column;
    batch->count = 0;
    batch->shortest = batch->base_lids = 0;
    for (; host < end && batch->count < IBF_TREE_BATCH_COLUMNS; batch->count++) {
        const IbfDestination *to = &plane->destinations[host];
        batch->shortest |= (uint64_t)(row[column] == to->sw_port) << batch->count;
        batch->base_lids |= (uint64_t)(column == to->column) << batch->count;
        host += ++column == to->column + ibf_lid_count(to);
    }
}

static void fill_tile(IbfTreeBatch *batch)
{
    const size_t stride = batch->tables->stride, width = batch->tile_width;
    batch->tile_first = (uint32_t)MIN(batch->first, stride - width);
    batch->tile_end = batch->tile_first + batch->tile_width;
    const uint8_t *from = batch->tables->entries + batch->tile_first;
    uint8_t *tile = batch->tile;
    for (size_t sw = 0, count = batch->plane->switch_count; sw < count; sw++) {
        if (width == PIECE)
            memcpy(tile + sw * PIECE, from + sw * stride, PIECE);
        else
            memcpy(tile + sw * IBF_TREE_BATCH_COLUMNS, from + sw * stride, IBF_TREE_BATCH_COLUMNS);
    }
}

IBF_VECTORISED static void follow(IbfTreeBatch *batch)
{
    const IbfTreeBatch own = *batch; /* stores of bytes could change what a pointer leads to */
    const IbfSwitch *switches = own.plane->switches;
    const uint16_t *distance = ibf_distances_from(own.distances, own.root);
    const uint8_t *entries = own.tile + (own.first - own.tile_first);
    uint64_t shortest = own.shortest;
    uint32_t steps = 0, visits = 0;
    for (uint32_t sw = 0, count = own.plane->switch_count; sw < count; sw++)
        own.crossing[sw] = switches[sw].host_count ? UINT64_MAX : 0;
    for (uint32_t i = own.plane->switch_count - 1; i > 0 && shortest; i--) {
        const uint16_t sw = own.order[i], away = distance[sw];
        uint64_t rest = own.crossing[sw] & own.shortest;
        if (!rest)
            continue;
        const uint8_t *row = entries + (size_t)sw * own.tile_width;
        const IbfTreeBatchStep *exits = own.exits + (size_t)sw * own.exit_count;
        uint8_t *slots = own.slots + (size_t)sw * own.count;
        for (; rest; rest &= rest - 1) {
            const uint8_t column = (uint8_t)__builtin_ctzll(rest);
            IbfTreeBatchStep step = exits[MIN(row[column], own.exit_count - 1)];
            if (G_UNLIKELY(distance[step.next] >= away))
                shortest &= ~(UINT64_C(1) << column);
            own.crossing[step.next] |= rest & -rest;
            slots[column] = step.slot;
            step.column = column;
            own.steps[steps++] = step;
        }
        own.visits[visits++] = (IbfTreeBatchVisit){steps, sw};
    }
    batch->shortest = shortest;
    batch->visit_count = shortest ? visits : 0;
}

bool ibf_tree_batch_advance(IbfTreeBatch *batch, uint32_t host, uint32_t column)
{
    if (column - batch->first < batch->count)
        return false;
    if (batch->root != batch->plane->destinations[host].sw)
        sort_switches(batch, batch->plane->destinations[host].sw);
    choose_columns(batch, host, column);
    if (column < batch->tile_first || column + batch->count > batch->tile_end)
        fill_tile(batch);
    follow(batch);
    return true;
}

IBF_INLINE void add(const IbfTreeBatch own, uint64_t *load, uint64_t *const *waits, unsigned words)
{
    const IbfSwitch *switches = own.plane->switches;
    const IbfTreeBatchStep *at = own.steps;
    for (const IbfTreeBatchVisit *visit = own.visits; visit < own.visits + own.visit_count;
         visit++) {
        const uint32_t first_link = switches[visit->sw].first_link;
        const uint32_t hosts = switches[visit->sw].host_count;
        uint16_t *flow = own.flow + (size_t)visit->sw * own.count;
        for (const IbfTreeBatchStep *end = own.steps + visit->end; at < end; at++) {
            const IbfTreeBatchStep step = *at;
            if (G_UNLIKELY(!(own.shortest >> step.column & 1)))
                continue;
            const uint32_t paths = hosts + flow[step.column], link = first_link + step.slot;
            flow[step.column] = 0;
            load[link] += paths;
            if (step.next == own.root)
                continue;
            const size_t onward = (size_t)step.next * own.count + step.column;
            own.flow[onward] += (uint16_t)paths;
            if (words) {
                const unsigned slot = own.slots[onward], word = words > 1 ? slot / 64 : 0;
                waits[step.column][(size_t)link * words + word] |= UINT64_C(1) << slot % 64;
            }
        }
    }
}

IBF_VECTORISED void ibf_tree_batch_add(IbfTreeBatch *batch, uint64_t *load, uint64_t *const *waits,
                                       unsigned words)
{
    if (!waits)
        add(*batch, load, NULL, 0);
    else if (words == 1)
        add(*batch, load, waits, 1);
    else
        add(*batch, load, waits, words);
}
