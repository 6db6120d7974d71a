#include "routing/engines/balanced/forest.h"

#include <string.h>

#include "ibsim/base/machine.h"

enum {
    TILE = 32 /* trees or columns that are copied together, to stay in the cache */
};

static void describe_trees(IbfForest *forest, uint32_t s)
{
    const IbfPlane *plane = forest->input->plane;
    const IbfSwitch *sw = &plane->switches[s];
    const uint32_t first = forest->first_tree[s], count = forest->first_tree[s + 1] - first;
    for (uint32_t i = 0; i < count; i++)
        forest->trees[first + i] = (IbfForestTree){
            (uint16_t)s, (uint16_t)((sw->column_count + count - 1 - i) / count), first + i, 1};
    for (uint32_t d = sw->first_host; d < sw->first_host + sw->host_count; d++) {
        const uint32_t start = plane->destinations[d].column - sw->first_column;
        const uint32_t lids = ibf_lid_count(&plane->destinations[d]);
        for (uint32_t i = start; i < MIN(start + lids, count); i++) {
            const uint32_t set_start = i - (i - start) % ibf_tuning.most_siblings;
            forest->trees[first + i].first_sibling = first + set_start;
            forest->trees[first + i].sibling_count =
                MIN(MIN(lids, ibf_tuning.most_siblings), count - set_start);
        }
    }
}

IbfForest *ibf_forest_new(const IbfBalanceInput *input, uint32_t trees_per_switch)
{
    const IbfPlane *plane = input->plane;
    IbfForest *forest = g_new0(IbfForest, 1);
    forest->input = input;
    forest->first_tree = g_new0(uint32_t, plane->switch_count + 1);
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        forest->tree_count += CLAMP(plane->switches[s].column_count, 1, trees_per_switch);
        forest->first_tree[s + 1] = forest->tree_count;
    }
    forest->trees = g_new0(IbfForestTree, forest->tree_count);
    forest->slots = g_malloc0_n(forest->tree_count, plane->switch_count);
    forest->load = g_new0(uint32_t, plane->link_count);
    for (uint32_t s = 0; s < plane->switch_count; s++)
        describe_trees(forest, s);
    return forest;
}

static uint32_t tree_of(const IbfForest *forest, uint32_t sw, uint32_t index)
{
    return forest->first_tree[sw] + index % (forest->first_tree[sw + 1] - forest->first_tree[sw]);
}

IbfForest *ibf_forest_split(const IbfForest *forest, uint32_t trees_per_switch)
{
    const IbfPlane *plane = forest->input->plane;
    IbfForest *finer = ibf_forest_new(forest->input, trees_per_switch);
    for (uint32_t tree = 0; tree < finer->tree_count; tree++) {
        const uint32_t root = finer->trees[tree].root;
        memcpy(ibf_forest_slots(finer, tree),
               ibf_forest_slots(forest, tree_of(forest, root, tree - finer->first_tree[root])),
               plane->switch_count);
    }
    memcpy(finer->load, forest->load, plane->link_count * sizeof *finer->load);
    for (unsigned lane = 0; lane < forest->lanes.count; lane++)
        ibf_forest_add_lane(
            finer, g_memdup2(forest->lanes.rank[lane], plane->link_count * sizeof(uint32_t)));
    return finer;
}

/* Tables lie by switch and forests by tree, so they are copied a few trees at a time. */
static void read_trees(const IbfForest *forest, const IbfTables *tables, uint32_t first)
{
    const IbfPlane *plane = forest->input->plane;
    const uint32_t count = MIN(TILE, forest->tree_count - first);
    uint32_t columns[TILE];
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t root = forest->trees[first + i].root;
        const IbfSwitch *to = &plane->switches[root];
        columns[i] = to->host_count ? to->first_column + first + i - forest->first_tree[root]
                                    : plane->destinations[to->self].column;
    }
    uint8_t *restrict slots = ibf_forest_slots(forest, first);
    for (size_t s = 0, switches = plane->switch_count; s < switches; s++) {
        const uint8_t *row = ibf_tables_row(tables, (uint32_t)s), *slot_of = plane->slot[s];
        for (size_t i = 0; i < count; i++)
            slots[i * switches + s] = slot_of[row[columns[i]]];
    }
}

IbfForest *ibf_forest_from_tables(const IbfBalanceInput *input, const IbfTables *tables,
                                  const uint64_t *load)
{
    IbfForest *forest = ibf_forest_new(input, UINT32_MAX);
    IBF_PARALLEL (ibf_forest_threads(forest), for)
        for (uint32_t first = 0; first < forest->tree_count; first += TILE)
            read_trees(forest, tables, first);
    for (uint32_t l = 0; l < input->plane->link_count; l++)
        forest->load[l] = (uint32_t)load[l];
    return forest;
}

void ibf_forest_free(IbfForest *forest)
{
    if (!forest)
        return;
    for (unsigned lane = 0; lane < forest->lanes.count; lane++)
        g_free(forest->lanes.rank[lane]);
    g_free(forest->first_tree);
    g_free(forest->trees);
    g_free(forest->slots);
    g_free(forest->load);
    g_free(forest);
}

void ibf_forest_add_lane(IbfForest *forest, uint32_t *rank)
{
    forest->lanes.rank[forest->lanes.count++] = rank;
}

int ibf_forest_threads(const IbfForest *forest)
{
    return ibf_thread_count(forest->input->task->options->threads,
                            (uint64_t)forest->tree_count * forest->input->plane->switch_count);
}

void ibf_forest_count_load(IbfForest *forest)
{
    const IbfPlane *plane = forest->input->plane;
    memset(forest->load, 0, plane->link_count * sizeof *forest->load);
    IBF_PARALLEL (ibf_forest_threads(forest)) {
        g_autofree uint32_t *load = g_new0(uint32_t, plane->link_count);
        g_autoptr(IbfArena) arena = ibf_arena_new();
        IbfTreeView view;
        ibf_view_init(&view, forest, arena);
#pragma omp for schedule(dynamic, 64) nowait
        for (uint32_t tree = 0; tree < forest->tree_count; tree++) {
            if (!forest->trees[tree].weight)
                continue;
            ibf_view_open(&view, tree);
            for (uint32_t s = 0; s < plane->switch_count; s++)
                if (s != view.root)
                    load[view.link[s]] += view.flow[s];
        }
#pragma omp critical
        for (uint32_t l = 0; l < plane->link_count; l++)
            forest->load[l] += load[l];
    }
}

double ibf_forest_peak_cost(const IbfForest *forest)
{
    double sum = 0;
    for (uint32_t l = 0; l < forest->input->plane->link_count; l++) {
        const double scaled = forest->load[l] * forest->input->slowness[l];
        sum += scaled * scaled * scaled * scaled;
    }
    return sum;
}

double ibf_forest_sharing(const IbfForest *forest)
{
    const IbfPlane *plane = forest->input->plane;
    uint64_t pairs = 0, shared = 0;
    for (uint32_t tree = 0; tree < forest->tree_count; tree++) {
        const uint8_t *own = ibf_forest_slots(forest, tree);
        for (uint32_t earlier = forest->trees[tree].first_sibling; earlier < tree; earlier++) {
            const uint8_t *other = ibf_forest_slots(forest, earlier);
            pairs += plane->leaf_count - 1;
            for (const uint16_t *leaf = plane->leaves; leaf < plane->leaves + plane->leaf_count;
                 leaf++)
                shared += own[*leaf] == other[*leaf] && *leaf != forest->trees[tree].root;
        }
    }
    return pairs ? (double)shared / (double)pairs : 0;
}

double ibf_forest_worst_load(const IbfForest *forest)
{
    double worst = 0;
    for (uint32_t l = 0; l < forest->input->plane->link_count; l++)
        worst = MAX(worst, forest->load[l] * forest->input->slowness[l]);
    return worst;
}

/* The tree of each column. The caller frees it. */
static uint32_t *trees_by_column(const IbfForest *forest)
{
    const IbfPlane *plane = forest->input->plane;
    uint32_t *trees = g_new0(uint32_t, plane->column_count);
    for (uint32_t d = 0; d < plane->destination_count; d++) {
        const IbfDestination *to = &plane->destinations[d];
        const uint32_t first = plane->switches[to->sw].first_column;
        for (uint32_t c = to->column; c < to->column + ibf_lid_count(to); c++)
            trees[c] = tree_of(forest, to->sw, d < plane->host_count ? c - first : 0);
    }
    return trees;
}

static void write_columns(const IbfForest *forest, const uint32_t *trees, uint32_t first)
{
    const IbfPlane *plane = forest->input->plane;
    const uint32_t count = MIN(TILE, plane->column_count - first);
    const uint8_t *slots[TILE];
    for (uint32_t i = 0; i < count; i++)
        slots[i] = ibf_forest_slots(forest, trees[first + i]);
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        const IbfLink *links = plane->links + plane->switches[s].first_link;
        uint8_t *restrict row = ibf_tables_row(forest->input->task->tables, s) + first;
        for (uint32_t i = 0; i < count; i++)
            row[i] = links[slots[i][s]].port;
    }
}

static void write_entries(const IbfForest *forest, const uint32_t *trees)
{
    const IbfPlane *plane = forest->input->plane;
    const IbfTables *tables = forest->input->task->tables;
    IBF_PARALLEL (ibf_forest_threads(forest), for)
        for (uint32_t first = 0; first < plane->column_count; first += TILE)
            write_columns(forest, trees, first);
    for (uint32_t d = 0; d < plane->destination_count; d++) {
        const IbfDestination *to = &plane->destinations[d];
        memset(ibf_tables_row(tables, to->sw) + to->column, to->sw_port, ibf_lid_count(to));
    }
}

static bool write_lanes(const IbfForest *forest, const uint32_t *trees, GError **error)
{
    const IbfBalanceInput *input = forest->input;
    const IbfPlane *plane = input->plane;
    IbfTables *tables = input->task->tables;
    if (!ibf_tables_add_sls(tables, plane, input->sl_row_count, error))
        return false;
    for (uint32_t d = 0; d < plane->destination_count; d++)
        tables->paths.row_of[d] = input->sl_row[plane->destinations[d].sw];
    g_autoptr(IbfArena) arena = ibf_arena_new();
    IbfTreeView view;
    ibf_view_init(&view, forest, arena);
    unsigned *lanes = &input->task->routing->lanes;
    for (uint32_t c = 0; c < plane->column_count; c++) {
        if (c == 0 || trees[c] != trees[c - 1]) {
            ibf_view_open(&view, trees[c]);
            ibf_view_find_lanes(&view);
        }
        for (uint32_t s = 0, row = 0; s < plane->switch_count; s++) {
            if (input->sl_row[s] != row)
                continue;
            const unsigned lane = (unsigned)__builtin_ctz(ibf_view_shared_lanes(&view, s));
            tables->paths.sls[row++ * tables->stride + c] = (uint8_t)lane;
            *lanes = MAX(*lanes, lane + 1);
        }
    }
    return true;
}

bool ibf_forest_write(const IbfForest *forest, GError **error)
{
    g_autofree uint32_t *trees = trees_by_column(forest);
    write_entries(forest, trees);
    return forest->lanes.count < 2 || write_lanes(forest, trees, error);
}

void ibf_view_init(IbfTreeView *view, const IbfForest *forest, IbfArena *arena)
{
    const uint32_t count = forest->input->plane->switch_count;
    *view = (IbfTreeView){
        .forest = forest,
        .link = IBF_NEW0(arena, uint32_t, count),
        .next = IBF_NEW0(arena, uint16_t, count),
        .flow = IBF_NEW0(arena, uint32_t, count),
        .lanes = IBF_NEW0(arena, IbfLaneSet, count),
        .order = IBF_NEW0(arena, uint16_t, count + 1),
        .waiting = IBF_NEW0(arena, uint16_t, count),
    };
}

void ibf_view_open(IbfTreeView *view, uint32_t tree)
{
    const IbfPlane *plane = view->forest->input->plane;
    const IbfForestTree self = view->forest->trees[tree];
    const uint32_t count = plane->switch_count;
    const uint8_t *slots = view->slots = ibf_forest_slots(view->forest, tree);
    uint32_t *restrict link = view->link, *restrict flow = view->flow;
    uint16_t *restrict next = view->next, *restrict order = view->order;
    uint16_t *restrict waiting = view->waiting;
    view->root = self.root;
    memset(waiting, 0, count * sizeof *waiting);
    for (uint32_t s = 0; s < count; s++) {
        link[s] = plane->switches[s].first_link + slots[s];
        next[s] = s == self.root ? self.root : plane->links[link[s]].to;
        flow[s] = (uint32_t)plane->switches[s].host_count * self.weight;
        waiting[next[s]]++;
    }
    link[self.root] = IBF_NONE;

    /* From the tips inwards, and so from the end of the order. The root waits for itself. */
    uint32_t free = count - 1;
    for (uint32_t s = 0; s < count; s++) {
        order[free] = (uint16_t)s;
        free -= !waiting[s];
    }
    for (uint32_t i = count - 1; i > 0; i--) {
        const uint16_t s = order[i], to = next[s];
        flow[to] += flow[s];
        order[free] = to;
        free -= !--waiting[to];
    }
    order[0] = self.root;
}

void ibf_view_find_lanes(IbfTreeView *view)
{
    view->lanes[view->root] = ibf_lanes_all(&view->forest->lanes);
    for (uint32_t i = 1; i < view->forest->input->plane->switch_count; i++) {
        const uint16_t s = view->order[i];
        view->lanes[s] = ibf_view_lanes_by(view, view->link[s], view->next[s]);
    }
}
