/* Boxes of several chips, as they stand in the racks: those with hosts at the bottom. Inside each,
 * the chips with plugs are the lowest row. Cables between two boxes are one bundle. */
#include <math.h>

#include "report/draw/layout.h"

enum {
    ROOM = IBF_MAP_WIDTH - 2 * IBF_MARGIN,
    MOST_ROWS = 5,
    MOST_TIERS = 5,
    PAD = 8,
    GAP = 12,
    ROW_PITCH = 52,
    NAME_HEIGHT = 26,
    TIER_GAP = 130,
    UNSET = UINT8_MAX,
};

#define LEAST_PITCH 4.5

typedef struct {
    IbfSystemId system;
    uint32_t chips[MOST_ROWS], placed[MOST_ROWS]; /* by row */
    uint32_t columns, rows, hosts;
    uint32_t tier, group;
} Chassis;

typedef struct {
    IbfLayout *layout;
    Chassis *boxes; /* in the order of their names */
    uint32_t count, tiers;
    uint32_t *box_of; /* by switch */
    uint8_t *row;     /* by switch */
} Racks;

static void racks_clear(Racks *racks)
{
    g_free(racks->boxes);
    g_free(racks->box_of);
    g_free(racks->row);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Racks, racks_clear)

static void find_boxes(Racks *racks)
{
    const IbfPlane *plane = racks->layout->plane;
    g_autofree uint32_t *of_system = g_new0(uint32_t, racks->layout->map->fabric->system_count);
    for (uint32_t i = 0; i < plane->switch_count; i++) {
        const uint32_t s = racks->layout->by_name[i];
        const IbfSwitch *sw = &plane->switches[s];
        if (!of_system[sw->system]) {
            racks->boxes[racks->count] = (Chassis){.system = sw->system, .tier = UNSET};
            of_system[sw->system] = ++racks->count;
        }
        Chassis *box = &racks->boxes[racks->box_of[s] = of_system[sw->system] - 1];
        box->hosts += sw->host_count;
        box->tier = box->hosts ? 0 : UNSET;
        racks->row[s] = sw->host_count ? 0 : UNSET;
        IBF_EACH_LINK (link, plane, s)
            racks->row[s] = plane->switches[link->to].system == sw->system ? racks->row[s] : 0;
    }
}

/* Rows count from the plugs, and tiers from the hosts. Is false if either has too many. */
static bool find_rows_and_tiers(Racks *racks)
{
    const IbfPlane *plane = racks->layout->plane;
    for (uint32_t step = 1; step < MAX(MOST_ROWS, MOST_TIERS); step++) {
        for (const IbfLink *link = plane->links; link < plane->links + plane->link_count; link++) {
            const Chassis *from = &racks->boxes[racks->box_of[link->from]];
            Chassis *to = &racks->boxes[racks->box_of[link->to]];
            if (from == to && racks->row[link->from] + 1U == step && racks->row[link->to] == UNSET)
                racks->row[link->to] = (uint8_t)step;
            if (from->tier + 1 == step && to->tier == UNSET)
                to->tier = step;
        }
    }
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        Chassis *box = &racks->boxes[racks->box_of[s]];
        if (racks->row[s] >= MOST_ROWS || box->tier >= MOST_TIERS)
            return false;
        const uint32_t chips = ++box->chips[racks->row[s]];
        box->columns = MAX(box->columns, chips);
        box->rows = MAX(box->rows, racks->row[s] + 1U);
        racks->tiers = MAX(racks->tiers, box->tier + 1);
    }
    return true;
}

typedef struct {
    uint32_t boxes, columns, rows;
    double pitch;
} Tier;

static Tier measure_tier(const Racks *racks, uint32_t number)
{
    Tier tier = {0};
    for (const Chassis *box = racks->boxes; box < racks->boxes + racks->count; box++) {
        if (box->tier == number) {
            tier.boxes++;
            tier.columns += box->columns;
            tier.rows = MAX(tier.rows, box->rows);
        }
    }
    tier.pitch = (ROOM - (double)tier.boxes * (2 * PAD + GAP)) / MAX(tier.columns, 1);
    tier.pitch = MIN(tier.pitch, tier.rows > 1 ? 14 : 60);
    return tier;
}

/* Returns the tier's lower edge. */
static double place_tier(Racks *racks, uint32_t number, double top)
{
    IbfLayout *layout = racks->layout;
    const Tier tier = measure_tier(racks, number);
    const double gap = (ROOM - tier.columns * tier.pitch) / tier.boxes - 2 * PAD;
    const double height = (tier.rows - 1) * ROW_PITCH + NAME_HEIGHT + 2 * PAD + 8;
    double x = IBF_MARGIN + gap / 2;
    for (Chassis *box = racks->boxes; box < racks->boxes + racks->count; box++) {
        if (box->tier != number)
            continue;
        const IbfSystem *system = &layout->map->fabric->systems[box->system];
        const double width = box->columns * tier.pitch + 2 * PAD, middle = x + width / 2;
        box->group = ibf_layout_add_group(layout, (IbfGroup){.name = g_strdup(system->name),
                                                             .box = {x, top, width, height},
                                                             .above = {middle, top},
                                                             .below = {middle, top + height},
                                                             .band = {{x, top}, {x + width, top}},
                                                             .framed = true});
        g_autofree char *name = ibf_text_fitted(system->name, 12, width);
        if (width > 34)
            ibf_layout_caption(layout, (IbfPoint){middle, top + 15},
                               (IbfFont){12, IBF_INK, IBF_ALIGN_MIDDLE, true}, "%s", name);
        if (box->hosts && width > 50)
            ibf_layout_caption(layout, (IbfPoint){middle, top + height + 14},
                               (IbfFont){11.5, IBF_MUTED, .align = IBF_ALIGN_MIDDLE}, "%u host%s",
                               box->hosts, box->hosts == 1 ? "" : "s");
        x += width + gap;
    }
    for (uint32_t i = 0; i < layout->plane->switch_count; i++) {
        const uint32_t s = layout->by_name[i], row = racks->row[s];
        Chassis *box = &racks->boxes[racks->box_of[s]];
        if (box->tier != number)
            continue;
        const IbfBox frame = g_array_index(layout->map->groups, IbfGroup, box->group).box;
        const double share = (box->placed[row]++ + 0.5) / box->chips[row];
        const double size = MIN(0.72 * tier.pitch, 14);
        *ibf_layout_mark(layout, s) =
            (IbfMark){.at = {frame.x + PAD + share * (frame.width - 2 * PAD),
                             top + height - PAD - 6 - row * ROW_PITCH},
                      .width = size,
                      .height = MAX(size, 8),
                      .group = box->group};
    }
    return top + height;
}

bool ibf_lay_out_chassis(IbfLayout *layout)
{
    const uint32_t switches = layout->plane->switch_count;
    g_auto(Racks) racks = {.layout = layout,
                           .boxes = g_new0(Chassis, switches),
                           .box_of = g_new0(uint32_t, switches),
                           .row = g_new0(uint8_t, switches)};
    find_boxes(&racks);
    if (racks.count < 2 || racks.count == switches || !find_rows_and_tiers(&racks))
        return false;
    for (uint32_t tier = 0; tier < racks.tiers; tier++)
        if (measure_tier(&racks, tier).pitch < LEAST_PITCH)
            return false;
    layout->bottom = layout->top + (racks.tiers > 1 ? 14 : 50) - TIER_GAP;
    for (uint32_t tier = racks.tiers; tier-- > 0;)
        layout->bottom = place_tier(&racks, tier, layout->bottom + TIER_GAP);
    layout->bottom += 34;
    for (uint32_t l = 0; l < layout->plane->link_count; l++) {
        const IbfPoint from = ibf_layout_mark(layout, layout->plane->links[l].from)->at;
        const IbfPoint to = ibf_layout_mark(layout, layout->plane->links[l].to)->at;
        if (from.y == to.y)
            layout->curves[l] =
                ibf_curve_bowed(from, to, MIN(0.4, 40 / MAX(fabs(to.x - from.x), 1)));
    }
    layout->fold_between = true;
    layout->name = "chassis";
    return true;
}
