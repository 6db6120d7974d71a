/* The up/down order of a fat tree. It is rooted at a leaf, not at the top: then spines reach each
 * other, and so do hosts on them, by turning round in one place, which cannot close a loop. Each
 * switch's ancestors follow it at once, and higher switches come before lower ones. So a path that
 * goes up and then down the tiers seldom meets a switch that is later than both its neighbours
 * there. */
#include "routing/engines/dmodk/ftree.h"

typedef struct {
    const IbfPlane *plane;
    const uint16_t *tier;
    uint16_t *order;
    uint32_t count;
    bool *placed, *waiting;
    GQueue *waiting_at; /* by tier: switches with a placed neighbour */
    uint32_t highest;   /* no tier above it has any */
} Placing;

/* The leaf with the most ways up through two tiers is the least damaged. */
static uint16_t best_leaf(const IbfPlane *plane, const uint16_t *tier)
{
    g_autofree uint32_t *uplinks = g_new0(uint32_t, plane->switch_count);
    for (const IbfLink *link = plane->links; link < plane->links + plane->link_count; link++)
        uplinks[link->from] += tier[link->to] > tier[link->from];
    g_autofree uint32_t *counted_for = g_new0(uint32_t, plane->switch_count);
    uint32_t best = 0, most = 0;
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        uint32_t ways = 0;
        IBF_EACH_LINK (link, plane, s) {
            if (tier[s] == 0 && tier[link->to] > 0 && counted_for[link->to] != s + 1)
                ways += IBF_MAX_NODE_PORTS + uplinks[link->to];
            counted_for[link->to] = s + 1;
        }
        if (ways > most) {
            most = ways;
            best = s;
        }
    }
    return (uint16_t)best;
}

static void place(Placing *placing, uint16_t sw)
{
    placing->placed[sw] = true;
    placing->order[placing->count++] = sw;
}

static void place_with_ancestors(Placing *placing, uint16_t sw)
{
    uint32_t next = placing->count;
    for (place(placing, sw); next < placing->count; next++) {
        IBF_EACH_LINK (link, placing->plane, placing->order[next]) {
            const uint16_t tier = placing->tier[link->to];
            if (placing->placed[link->to])
                continue;
            if (tier > placing->tier[link->from]) {
                place(placing, link->to);
            } else if (!placing->waiting[link->to]) {
                placing->waiting[link->to] = true;
                g_queue_push_tail(&placing->waiting_at[tier], (void *)link);
                placing->highest = MAX(placing->highest, tier);
            }
        }
    }
}

uint16_t *ibf_ftree_switch_order_new(const IbfPlane *plane, const IbfTiers *tiers)
{
    g_autofree bool *placed = g_new0(bool, plane->switch_count);
    g_autofree bool *waiting = g_new0(bool, plane->switch_count);
    g_autofree GQueue *waiting_at = g_new0(GQueue, tiers->height);
    Placing placing = {
        plane, tiers->tier, g_new0(uint16_t, plane->switch_count), 0, placed, waiting, waiting_at,
        0};
    place_with_ancestors(&placing, best_leaf(plane, tiers->tier));
    for (;;) {
        const IbfLink *link = g_queue_pop_head(&waiting_at[placing.highest]);
        if (link && !placed[link->to])
            place_with_ancestors(&placing, link->to);
        else if (!link && placing.highest-- == 0)
            return placing.order;
    }
}
