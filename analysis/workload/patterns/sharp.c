/* The switches sum the data on its way up an aggregation tree and copy the result on its way down,
 * so each link of the tree carries the buffer once in each direction, all at one rate. The tree is
 * built from the cabling, as an aggregation manager builds it, and not from the tables. */
#include <string.h>

#include "analysis/workload/pattern.h"

typedef struct {
    uint32_t plane; /* ranks elsewhere have no path */
    IbfPortId member;
    GArray *channels;
} Plan;

static uint32_t fullest_plane(const IbfTeam *team)
{
    g_autofree uint32_t *ranks = g_new0(uint32_t, team->network->graph->plane_count + 1);
    uint32_t fullest = IBF_NONE, most = 1;
    for (const IbfEnd *rank = team->ranks; rank < team->ranks + team->size; rank++) {
        if (rank->plane != IBF_NONE && ++ranks[rank->plane] > most) {
            most++;
            fullest = rank->plane;
        }
    }
    return fullest;
}

/* Lists the switches by rising distance from one. */
static void measure_from(const IbfPlane *plane, uint16_t start, uint16_t *distance, uint16_t *order)
{
    memset(distance, 0xFF, plane->switch_count * sizeof *distance);
    distance[start] = 0;
    order[0] = start;
    for (uint32_t i = 0, count = 1; count < plane->switch_count; i++) {
        const IbfSwitch *sw = &plane->switches[order[i]];
        for (uint32_t link = sw->first_link; link < sw->first_link + sw->link_count; link++) {
            const uint16_t to = plane->links[link].to;
            if (distance[to] == UINT16_MAX) {
                distance[to] = (uint16_t)(distance[order[i]] + 1);
                order[count++] = to;
            }
        }
    }
}

/* A switch whose furthest member is nearest. Teams take such switches in turn. */
static uint16_t choose_root(const IbfPlane *plane, const bool *in_tree, uint32_t turn,
                            uint16_t *distance, uint16_t *order)
{
    g_autofree uint16_t *furthest = g_new0(uint16_t, plane->switch_count);
    for (uint32_t leaf = 0; leaf < plane->switch_count; leaf++) {
        if (!in_tree[leaf])
            continue;
        measure_from(plane, (uint16_t)leaf, distance, order);
        for (uint32_t sw = 0; sw < plane->switch_count; sw++)
            furthest[sw] = MAX(furthest[sw], distance[sw]);
    }
    uint32_t count = 1;
    order[0] = 0;
    for (uint32_t sw = 1; sw < plane->switch_count; sw++) {
        if (furthest[sw] < furthest[order[0]])
            count = 0;
        if (!count || furthest[sw] == furthest[order[0]])
            order[count++] = (uint16_t)sw;
    }
    return order[turn % count];
}

/* The fastest link towards the root; of those, one to a switch that is in the tree already. */
static uint32_t choose_parent(const IbfTeam *team, const IbfNetworkPlane *own, uint16_t child,
                              const uint16_t *distance, const bool *in_tree)
{
    const IbfSwitch *sw = &own->plane->switches[child];
    uint32_t best = sw->first_link;
    double best_gbps = 0;
    for (uint32_t i = 0; i < sw->link_count; i++) {
        const uint32_t link = sw->first_link + (i + team->index) % sw->link_count;
        const uint16_t to = own->plane->links[link].to;
        const double gbps = team->network->capacity[ibf_link_channel(own, link)];
        const bool joins = in_tree[to] && !in_tree[own->plane->links[best].to];
        if (distance[to] < distance[child] && (gbps > best_gbps || (gbps == best_gbps && joins))) {
            best = link;
            best_gbps = gbps;
        }
    }
    return best;
}

static void join_switches(const IbfTeam *team, Plan *plan)
{
    const IbfNetworkPlane *own = &team->network->planes[plan->plane];
    const IbfPlane *plane = own->plane;
    g_autofree bool *in_tree = g_new0(bool, plane->switch_count);
    g_autofree uint16_t *distance = g_new(uint16_t, plane->switch_count);
    g_autofree uint16_t *order = g_new0(uint16_t, plane->switch_count);
    for (const IbfEnd *rank = team->ranks; rank < team->ranks + team->size; rank++)
        if (rank->plane == plan->plane)
            in_tree[rank->sw] = true;
    measure_from(plane, choose_root(plane, in_tree, team->index, distance, order), distance, order);
    for (uint32_t i = plane->switch_count - 1; i > 0; i--) {
        if (!in_tree[order[i]])
            continue;
        const uint32_t up = choose_parent(team, own, order[i], distance, in_tree);
        in_tree[plane->links[up].to] = true;
        const uint32_t both[] = {ibf_link_channel(own, up),
                                 ibf_link_channel(own, plane->links[up].back)};
        g_array_append_vals(plan->channels, both, 2);
    }
}

static bool prepare_sharp(IbfTeam *team, G_GNUC_UNUSED GError **error)
{
    Plan *plan = team->plan = g_new0(Plan, 1);
    plan->plane = fullest_plane(team);
    plan->channels = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (plan->plane == IBF_NONE)
        return true;
    const bool switched = team->network->planes[plan->plane].plane->switch_count > 0;
    for (const IbfEnd *rank = team->ranks; rank < team->ranks + team->size; rank++) {
        if (rank->plane != plan->plane)
            continue;
        plan->member = rank->port;
        g_array_append_vals(plan->channels, ((uint32_t[]){rank->port, rank->peer}), 1U + switched);
    }
    if (switched)
        join_switches(team, plan);
    return true;
}

static void free_sharp(void *data)
{
    g_array_unref(((Plan *)data)->channels);
    g_free(data);
}

static double fill_sharp(const IbfTeam *team, G_GNUC_UNUSED uint32_t index, IbfStage *stage)
{
    const Plan *plan = team->plan;
    const bool has_tree = plan->plane != IBF_NONE;
    const uint32_t tree =
        has_tree ? ibf_stage_add_tree(stage, (void *)plan->channels->data, plan->channels->len) : 0;
    for (uint32_t rank = 0; rank < team->size; rank++) {
        IbfTransfer *transfer = ibf_stage_begin(stage, &team->ranks[rank]);
        if (has_tree && team->ranks[rank].plane == plan->plane) {
            transfer->first = tree;
            transfer->end = tree + 1;
            transfer->sends = 1;
        } else {
            ibf_stage_lose(stage, 1, has_tree ? plan->member : team->ranks[!rank].port);
        }
    }
    return 1;
}

const IbfPattern ibf_pattern_sharp = {
    .name = "sharp",
    .summary = "all-reduce inside the switches, over an aggregation tree",
    .picks_links = true,
    .reduces = true,
    .prepare = prepare_sharp,
    .free_plan = free_sharp,
    .fill = fill_sharp,
};
