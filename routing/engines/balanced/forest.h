/* A routing in the form that the search works on: trees towards each switch, the load that they
 * put on the links, and the lanes that their paths must keep to. */
#pragma once

#include "routing/engines/balanced/input.h"
#include "routing/engines/balanced/lanes.h"
#include "routing/engines/balanced/tuning.h"

typedef struct {
    uint16_t root;
    uint16_t weight; /* the hosts' LIDs that follow it; 0 if its switch has no hosts */
    /* The trees of one host's LIDs, itself among them, which should differ. */
    uint32_t first_sibling, sibling_count;
} IbfForestTree;

typedef struct {
    const IbfBalanceInput *input;
    /* The LIDs of a switch's hosts go round its trees. All else there follows the first. */
    uint32_t *first_tree; /* by switch, and one more */
    IbfForestTree *trees;
    uint32_t tree_count;
    uint8_t *slots; /* by tree and switch: the link that it takes */
    uint32_t *load; /* by link */
    IbfLanes lanes;
} IbfForest;

/* Has at most so many trees for a switch, a power of two. They are yet to be filled. */
IbfForest *ibf_forest_new(const IbfBalanceInput *input, uint32_t trees_per_switch);

/* The same routing and lanes, in as many trees or more. */
IbfForest *ibf_forest_split(const IbfForest *forest, uint32_t trees_per_switch);

/* Has a tree for each LID of a host, as in complete tables, and no lanes. load is theirs. */
IbfForest *ibf_forest_from_tables(const IbfBalanceInput *input, const IbfTables *tables,
                                  const uint64_t *load);

void ibf_forest_free(IbfForest *forest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfForest, ibf_forest_free)

/* Writes the task's tables, and gives each path the lowest lane that it fits. */
bool ibf_forest_write(const IbfForest *forest, GError **error);

/* The forest takes over the ranks. */
void ibf_forest_add_lane(IbfForest *forest, uint32_t *rank);

void ibf_forest_count_load(IbfForest *forest);
double ibf_forest_worst_load(const IbfForest *forest);

/* The scaled loads to the fourth power, summed: it tells which of two coarse forests will end
 * better. */
double ibf_forest_peak_cost(const IbfForest *forest);

/* The share of pairs of sibling trees that leave a leaf by the same link; 0 if there are none. */
double ibf_forest_sharing(const IbfForest *forest);

/* For work on each switch of each tree. */
int ibf_forest_threads(const IbfForest *forest);

static inline uint8_t *ibf_forest_slots(const IbfForest *forest, uint32_t tree)
{
    return forest->slots + (size_t)tree * forest->input->plane->switch_count;
}

/* One tree, laid out for work. All is by switch, but for `order`. */
typedef struct {
    const IbfForest *forest;
    uint16_t root;
    uint8_t *slots;
    uint32_t *link;    /* IBF_NONE at the root */
    uint16_t *next;    /* the far end of that link */
    uint32_t *flow;    /* the paths that leave by it */
    IbfLaneSet *lanes; /* that fit the path from here on */
    uint16_t *order;   /* the root, then each switch after its next */
    uint16_t *waiting; /* scratch */
} IbfTreeView;

void ibf_view_init(IbfTreeView *view, const IbfForest *forest, IbfArena *arena);

/* Fills in all but `lanes`. O(switches). */
void ibf_view_open(IbfTreeView *view, uint32_t tree);
void ibf_view_find_lanes(IbfTreeView *view);

/* The lanes that fit a path that takes this link and then follows the tree. */
static inline IbfLaneSet ibf_view_lanes_by(const IbfTreeView *view, uint32_t link, uint32_t to)
{
    return to == view->root
               ? view->lanes[to]
               : ibf_lanes_allowing(&view->forest->lanes, view->lanes[to], link, view->link[to]);
}

/* The lanes that fit the paths of all switches with the same row of SLs as this one. */
static inline IbfLaneSet ibf_view_shared_lanes(const IbfTreeView *view, uint32_t sw)
{
    const uint16_t *next_in_row = view->forest->input->next_in_row;
    IbfLaneSet lanes = view->lanes[sw];
    for (uint32_t member = next_in_row[sw]; member != sw; member = next_in_row[member])
        lanes &= view->lanes[member];
    return lanes;
}

/* Changes one switch's link, but not the flows, lanes or order. */
static inline void ibf_view_point(IbfTreeView *view, uint32_t link)
{
    const IbfPlane *plane = view->forest->input->plane;
    const uint16_t sw = plane->links[link].from;
    view->slots[sw] = (uint8_t)(link - plane->switches[sw].first_link);
    view->link[sw] = link;
    view->next[sw] = plane->links[link].to;
}
