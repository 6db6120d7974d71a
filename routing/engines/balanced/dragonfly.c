/* A dragonfly's minimal paths take a local, a global and a local link. Take an up/down order that
 * keeps each group together. Such a path is illegal in it only by the local link in the later
 * group, if that goes the wrong way. It is then legal in a second order, in which each group is
 * reversed. So two lanes, one for each order, allow all minimal paths. */
#include "ibsim/base/keys.h"
#include "routing/engines/balanced/orders.h"
#include "routing/engines/balanced/shapes.h"

/* A local link lies in nearly as many triangles as any link of its switch. */
uint32_t *ibf_dragonfly_find_groups(const IbfPlane *plane)
{
    uint32_t *groups = ibf_sets_new(plane->switch_count);
    g_autofree uint32_t *next_to = g_new0(uint32_t, plane->switch_count);
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        const IbfLink *links = plane->links + plane->switches[s].first_link;
        unsigned triangles[IBF_MAX_NODE_PORTS] = {0}, most = 0;
        IBF_EACH_LINK (link, plane, s)
            next_to[link->to] = link->to == s ? 0 : s + 1;
        IBF_EACH_LINK (link, plane, s) {
            IBF_EACH_LINK (onward, plane, link->to)
                triangles[link - links] += next_to[onward->to] == s + 1 && link->to != s;
            most = MAX(most, triangles[link - links]);
        }
        IBF_EACH_LINK (link, plane, s)
            if (100 * triangles[link - links] > ibf_tuning.local_percent * most)
                ibf_sets_join(groups, s, link->to);
    }
    return groups;
}

/* Fills both orders, and returns the number of groups. */
static uint32_t order_groups(const IbfPlane *plane, uint32_t *groups, uint16_t *order,
                             uint16_t *flipped)
{
    g_autofree bool *placed = g_new0(bool, plane->switch_count);
    uint32_t group_count = 0;
    for (uint32_t count = 0, scanned = 0, entry = 0; count < plane->switch_count; group_count++) {
        while (placed[entry]) {
            IBF_EACH_LINK (link, plane, order[scanned])
                entry = placed[link->to] ? entry : link->to;
            scanned += placed[entry];
        }
        const uint32_t first = count, group = ibf_sets_find(groups, entry);
        placed[entry] = true;
        order[count++] = (uint16_t)entry;
        for (uint32_t i = first; i < count; i++) {
            IBF_EACH_LINK (link, plane, order[i]) {
                if (!placed[link->to] && ibf_sets_find(groups, link->to) == group) {
                    placed[link->to] = true;
                    order[count++] = link->to;
                }
            }
        }
        for (uint32_t i = first; i < count; i++)
            flipped[i] = order[first + count - 1 - i];
    }
    return group_count;
}

IbfForest *ibf_dragonfly_forest_new(const IbfBalanceInput *input)
{
    const IbfPlane *plane = input->plane;
    g_autofree uint32_t *groups = ibf_dragonfly_find_groups(plane);
    g_autofree uint16_t *order = g_new0(uint16_t, plane->switch_count);
    g_autofree uint16_t *flipped = g_new0(uint16_t, plane->switch_count);
    const uint32_t count = order_groups(plane, groups, order, flipped);
    if (count < ibf_tuning.least_groups ||
        ibf_tuning.least_group_size * count > plane->switch_count)
        return NULL;
    IbfForest *forest = ibf_up_down_forest_new(input, order);
    ibf_forest_add_lane(forest, ibf_up_down_ranks_new(plane, flipped, false));
    return forest;
}
