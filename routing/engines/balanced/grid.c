/* Tori, meshes, hypercubes and HyperX are Cartesian products of graphs, and are recognised by their
 * square property: two links of a switch span exactly one square if they are of different
 * dimensions, and the opposite sides of that square are of the same. Joining opposite sides gives
 * the links between two layers; layers that cross get different dimensions. Ranking the links
 * dimension by dimension then gives dimension-order routing. */
#include <string.h>

#include "ibsim/base/keys.h"
#include "routing/engines/balanced/orders.h"
#include "routing/engines/balanced/shapes.h"

enum {
    MOST_DIMENSIONS = 31,
    NO_DIMENSION = UINT8_MAX,
};

/* The two ways to the switch across a square: each a link from its corner, and the next. */
typedef struct {
    uint32_t near[2], far[2];
    uint32_t corner; /* plus one; the rest is stale unless this is the corner in hand */
    unsigned ways;
} Square;

typedef struct {
    const IbfPlane *plane;
    Square *across;    /* by switch */
    uint16_t *squares; /* the switches across from the corner in hand */
    uint32_t count;
    uint32_t *layers; /* sets of links: those between the same two layers of a dimension */
} Grid;

static void note_way(Grid *grid, const IbfLink *near, const IbfLink *far)
{
    const IbfLink *links = grid->plane->links;
    Square *square = &grid->across[far->to];
    if (square->corner != near->from + 1U) {
        *square = (Square){.corner = near->from + 1U};
        grid->squares[grid->count++] = far->to;
    }
    for (unsigned way = 0; way < MIN(square->ways, 2); way++)
        if (links[square->near[way]].to == near->to)
            return;
    if (square->ways < 2) {
        square->near[square->ways] = (uint32_t)(near - links);
        square->far[square->ways] = (uint32_t)(far - links);
    }
    square->ways++;
}

static void find_squares(Grid *grid, uint32_t corner)
{
    const IbfPlane *plane = grid->plane;
    const Square too_near = {.corner = corner + 1, .ways = 2};
    grid->count = 0;
    grid->across[corner] = too_near;
    IBF_EACH_LINK (near, plane, corner)
        grid->across[near->to] = too_near;
    IBF_EACH_LINK (near, plane, corner)
        IBF_EACH_LINK (far, plane, near->to)
            note_way(grid, near, far);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < grid->count; i++)
        if (grid->across[grid->squares[i]].ways == 2)
            grid->squares[kept++] = grid->squares[i];
    grid->count = kept;
}

/* Is true if nearly all links lie in squares. */
static bool find_layers(Grid *grid)
{
    const IbfPlane *plane = grid->plane;
    g_autofree uint32_t *link_to = g_new0(uint32_t, plane->switch_count);
    g_autofree bool *squared = g_new0(bool, plane->switch_count);
    uint32_t links = 0;
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        find_squares(grid, s);
        IBF_EACH_LINK (link, plane, s) {
            link_to[link->to] = (uint32_t)(link - plane->links);
            squared[link->to] = false;
        }
        for (uint32_t i = 0; i < grid->count; i++) {
            const Square *square = &grid->across[grid->squares[i]];
            for (unsigned way = 0; way < 2; way++) {
                ibf_sets_join(grid->layers, square->near[way], square->far[1 - way]);
                squared[plane->links[square->near[way]].to] = true;
            }
        }
        IBF_EACH_LINK (link, plane, s) {
            ibf_sets_join(grid->layers, link->back, link_to[link->to]);
            ibf_sets_join(grid->layers, link->back, (uint32_t)(link - plane->links));
            links += squared[link->to];
        }
    }
    return 100 * (uint64_t)links >= ibf_tuning.grid_percent * (uint64_t)plane->link_count;
}

/* The lowest dimension that no layer has which crosses this one at the corner in hand. */
static uint8_t free_dimension(const Grid *grid, const uint8_t *dimension, uint32_t layer)
{
    uint32_t taken = 0;
    for (uint32_t i = 0; i < grid->count; i++) {
        const uint32_t *near = grid->across[grid->squares[i]].near;
        for (unsigned way = 0; way < 2; way++) {
            const uint8_t other = dimension[ibf_sets_find(grid->layers, near[1 - way])];
            if (ibf_sets_find(grid->layers, near[way]) == layer && other < MOST_DIMENSIONS)
                taken |= 1U << other;
        }
    }
    return (uint8_t)__builtin_ctz(~taken);
}

unsigned ibf_grid_find_dimensions(const IbfPlane *plane, const uint16_t *walk, uint8_t *dimension)
{
    g_autoptr(IbfArena) arena = ibf_arena_new();
    Grid grid = {plane, IBF_NEW0(arena, Square, plane->switch_count),
                 IBF_NEW0(arena, uint16_t, plane->switch_count), 0,
                 ibf_arena_keep(arena, ibf_sets_new(plane->link_count))};
    if (!find_layers(&grid))
        return 0;
    memset(grid.across, 0, plane->switch_count * sizeof *grid.across);
    memset(dimension, NO_DIMENSION, plane->link_count);
    unsigned count = 0;
    for (uint32_t i = 0; i < plane->switch_count; i++) {
        find_squares(&grid, walk[i]);
        IBF_EACH_LINK (link, plane, walk[i]) {
            const uint32_t layer = ibf_sets_find(grid.layers, link->back);
            if (dimension[layer] == NO_DIMENSION)
                dimension[layer] = free_dimension(&grid, dimension, layer);
            dimension[link - plane->links] = dimension[layer];
            count = MAX(count, dimension[layer] + 1U);
        }
    }
    return count;
}

/* Ranks the links of one dimension above those whose turn comes before, by up/down routing in each
 * line.
 */
static void rank_dimension(const IbfPlane *plane, const uint8_t *dimension, unsigned which,
                           unsigned turn, uint32_t *rank)
{
    g_autofree uint16_t *lines = g_new0(uint16_t, plane->switch_count);
    g_autofree bool *placed = g_new0(bool, plane->switch_count);
    for (uint32_t start = 0, count = 0, i = 0; start < plane->switch_count; start++) {
        if (!placed[start])
            lines[count++] = (uint16_t)start;
        for (placed[start] = true; i < count; i++) {
            IBF_EACH_LINK (link, plane, lines[i]) {
                if (dimension[link - plane->links] == which && !placed[link->to]) {
                    placed[link->to] = true;
                    lines[count++] = link->to;
                }
            }
        }
    }
    g_autofree uint32_t *within = ibf_up_down_ranks_new(plane, lines, false);
    for (uint32_t l = 0; l < plane->link_count; l++)
        if (dimension[l] == which)
            rank[l] = turn * 2 * (plane->switch_count + 1) + within[l];
}

/* Gives each switch the highest link that leads on into the tree, which leaves the most to those
 * behind it; among equals, that of the shortest path. Is false if one has none. */
static bool grow_tree(const IbfForest *forest, uint32_t tree, const uint64_t *by_rank,
                      uint32_t *rank_at, uint16_t *hops)
{
    const IbfPlane *plane = forest->input->plane;
    uint8_t *slots = ibf_forest_slots(forest, tree);
    uint32_t reached = 1;
    memset(rank_at, 0, plane->switch_count * sizeof *rank_at);
    rank_at[forest->trees[tree].root] = UINT32_MAX;
    hops[forest->trees[tree].root] = 0;
    for (uint32_t i = plane->link_count; i-- > 0;) {
        const uint32_t l = (uint32_t)by_rank[i], rank = (uint32_t)(by_rank[i] >> 32);
        const uint16_t from = plane->links[l].from, to = plane->links[l].to;
        if (rank_at[to] <= rank || rank_at[from] > rank ||
            (rank_at[from] == rank && hops[from] <= hops[to] + 1))
            continue;
        reached += !rank_at[from];
        rank_at[from] = rank;
        hops[from] = (uint16_t)(hops[to] + 1);
        slots[from] = (uint8_t)(l - plane->switches[from].first_link);
    }
    return reached == plane->switch_count;
}

/* Grows every step-th tree of each switch, within the forest's last lane. */
static bool grow_trees(const IbfForest *forest, uint32_t first, uint32_t step)
{
    const IbfPlane *plane = forest->input->plane;
    g_autofree uint64_t *by_rank = g_new(uint64_t, plane->link_count);
    for (uint32_t l = 0; l < plane->link_count; l++)
        by_rank[l] = (uint64_t)forest->lanes.rank[forest->lanes.count - 1][l] << 32 | l;
    ibf_sort_keys(by_rank, plane->link_count);
    g_autofree uint32_t *rank_at = g_new(uint32_t, plane->switch_count);
    g_autofree uint16_t *hops = g_new0(uint16_t, plane->switch_count);
    for (uint32_t s = 0; s < plane->switch_count; s++)
        for (uint32_t i = forest->first_tree[s] + first; i < forest->first_tree[s + 1]; i += step)
            if (!grow_tree(forest, i, by_rank, rank_at, hops))
                return false;
    return true;
}

IbfForest *ibf_grid_forest_new(const IbfBalanceInput *input, const uint16_t *walk, bool both_ways)
{
    const IbfPlane *plane = input->plane;
    g_autofree uint8_t *dimension = g_new0(uint8_t, plane->link_count);
    const unsigned count = ibf_grid_find_dimensions(plane, walk, dimension),
                   lanes = both_ways ? 2 : 1;
    if (count < 2)
        return NULL;
    g_autoptr(IbfForest) forest = ibf_forest_new(input, input->most_lids);
    for (unsigned lane = 0; lane < lanes; lane++) {
        uint32_t *rank = g_new0(uint32_t, plane->link_count);
        for (unsigned which = 0; which < count; which++)
            rank_dimension(plane, dimension, which, lane ? count - 1 - which : which, rank);
        ibf_forest_add_lane(forest, rank);
        if (!grow_trees(forest, lane, lanes))
            return NULL;
    }
    ibf_forest_count_load(forest);
    return g_steal_pointer(&forest);
}
