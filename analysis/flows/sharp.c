/* The switches sum the data on its way up an aggregation tree and copy the result on its way down,
 * so each link of the tree carries the buffer once in each direction, all at one rate. The tree is
 * built from the cabling, as an aggregation manager builds it, and not from the tables. */
#include "analysis/flows/comm_run.h"
#include "ibsim/shape/search.h"

/* One of the plane that has the most; NULL unless that has two. */
static const IbfHostEnd *find_member(const IbfCommRun *run)
{
    g_autofree uint32_t *ranks = g_new0(uint32_t, run->network->graph->plane_count + 1);
    const IbfHostEnd *member = NULL;
    uint32_t most = 1;
    for (const IbfHostEnd *rank = run->ranks; rank < run->ranks + run->comm->size; rank++) {
        if (rank->plane != IBF_NONE && ++ranks[rank->plane] > most) {
            most++;
            member = rank;
        }
    }
    return member;
}

/* A switch whose furthest member is nearest. Communicators take such switches in turn. */
static uint16_t choose_root(const IbfPlane *plane, const bool *in_tree, uint32_t turn,
                            uint16_t *distance, uint16_t *order)
{
    g_autofree uint16_t *furthest = g_new0(uint16_t, plane->switch_count);
    for (uint32_t leaf = 0; leaf < plane->switch_count; leaf++) {
        if (!in_tree[leaf])
            continue;
        order[0] = (uint16_t)leaf;
        ibf_plane_search(plane, order, 1, distance);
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
static uint32_t choose_parent(const IbfCommRun *run, const IbfNetworkPlane *own, uint16_t child,
                              const uint16_t *distance, const bool *in_tree)
{
    const IbfSwitch *sw = &own->plane->switches[child];
    uint32_t best = sw->first_link;
    double best_gbps = 0;
    for (uint32_t i = 0; i < sw->link_count; i++) {
        const uint32_t link = sw->first_link + (i + run->comm->index) % sw->link_count;
        const uint16_t to = own->plane->links[link].to;
        const double gbps = run->network->capacity[ibf_link_egress(own, link)];
        const bool joins = in_tree[to] && !in_tree[own->plane->links[best].to];
        if (distance[to] < distance[child] && (gbps > best_gbps || (gbps == best_gbps && joins))) {
            best = link;
            best_gbps = gbps;
        }
    }
    return best;
}

static void join_switches(const IbfCommRun *run)
{
    const IbfNetworkPlane *own = &run->network->planes[run->member->plane];
    const IbfPlane *plane = own->plane;
    g_autofree bool *in_tree = g_new0(bool, plane->switch_count);
    g_autofree uint16_t *distance = g_new(uint16_t, plane->switch_count);
    g_autofree uint16_t *order = g_new0(uint16_t, plane->switch_count);
    for (const IbfHostEnd *rank = run->ranks; rank < run->ranks + run->comm->size; rank++)
        if (rank->plane == run->member->plane)
            in_tree[rank->sw] = true;
    order[0] = choose_root(plane, in_tree, run->comm->index, distance, order);
    ibf_plane_search(plane, order, 1, distance);
    for (uint32_t i = plane->switch_count - 1; i > 0; i--) {
        if (!in_tree[order[i]])
            continue;
        const uint32_t up = choose_parent(run, own, order[i], distance, in_tree);
        in_tree[plane->links[up].to] = true;
        const uint32_t both[] = {ibf_link_egress(own, up),
                                 ibf_link_egress(own, plane->links[up].back)};
        g_array_append_vals(run->tree, both, 2);
    }
}

void ibf_sharp_build_tree(IbfCommRun *run)
{
    run->tree = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    run->member = find_member(run);
    if (!run->member)
        return;
    const bool switched = run->member->sw != IBF_NO_SWITCH;
    for (const IbfHostEnd *rank = run->ranks; rank < run->ranks + run->comm->size; rank++) {
        if (rank->plane != run->member->plane)
            continue;
        run->member = rank;
        g_array_append_vals(run->tree, ((uint32_t[]){rank->port, rank->peer}), 1U + switched);
    }
    if (switched)
        join_switches(run);
}

void ibf_sharp_fill(const IbfCommRun *run, IbfStage *stage)
{
    const IbfHostEnd *member = run->member;
    const uint32_t tree =
        member ? ibf_stage_add_tree(stage, (void *)run->tree->data, run->tree->len) : 0;
    for (uint32_t rank = 0; rank < run->comm->size; rank++) {
        IbfTransfer *transfer = ibf_stage_begin(stage, &run->ranks[rank]);
        if (member && run->ranks[rank].plane == member->plane) {
            transfer->first = tree;
            transfer->end = tree + 1;
            transfer->sends = 1;
        } else {
            ibf_stage_lose(stage, 1, member ? member->port : run->ranks[!rank].port);
        }
    }
}
