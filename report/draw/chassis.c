/* Boxes of several chips, as they stand in the racks: those with hosts at the bottom. Inside each,
 * the chips with plugs are the lowest row. Cables between two boxes are one bundle. */
#include <math.h>

#include "report/draw/sheet.h"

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
    IbfSheet *sheet;
    Chassis *boxes; /* in the order of their names */
    uint32_t count, tiers;
    uint32_t *box_of; /* by switch */
    uint8_t *row;     /* by switch */
} Room;

static void room_clear(Room *room)
{
    g_free(room->boxes);
    g_free(room->box_of);
    g_free(room->row);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Room, room_clear)

static void find_boxes(Room *room)
{
    const IbfPlane *plane = room->sheet->plane;
    g_autofree uint32_t *of_system = g_new0(uint32_t, room->sheet->map->fabric->system_count);
    for (uint32_t i = 0; i < plane->switch_count; i++) {
        const uint32_t s = room->sheet->by_name[i];
        const IbfSwitch *sw = &plane->switches[s];
        if (!of_system[sw->system]) {
            room->boxes[room->count] = (Chassis){.system = sw->system, .tier = UNSET};
            of_system[sw->system] = ++room->count;
        }
        Chassis *box = &room->boxes[room->box_of[s] = of_system[sw->system] - 1];
        box->hosts += sw->host_count;
        box->tier = box->hosts ? 0 : UNSET;
        room->row[s] = sw->host_count ? 0 : UNSET;
        IBF_EACH_LINK (link, plane, s)
            room->row[s] = plane->switches[link->to].system == sw->system ? room->row[s] : 0;
    }
}

/* Rows count from the plugs, and tiers from the hosts. Is false if either has too many. */
static bool find_rows_and_tiers(Room *room)
{
    const IbfPlane *plane = room->sheet->plane;
    for (uint32_t step = 1; step < MAX(MOST_ROWS, MOST_TIERS); step++) {
        for (const IbfLink *link = plane->links; link < plane->links + plane->link_count; link++) {
            const Chassis *from = &room->boxes[room->box_of[link->from]];
            Chassis *to = &room->boxes[room->box_of[link->to]];
            if (from == to && room->row[link->from] + 1U == step && room->row[link->to] == UNSET)
                room->row[link->to] = (uint8_t)step;
            if (from->tier + 1 == step && to->tier == UNSET)
                to->tier = step;
        }
    }
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        Chassis *box = &room->boxes[room->box_of[s]];
        if (room->row[s] >= MOST_ROWS || box->tier >= MOST_TIERS)
            return false;
        const uint32_t chips = ++box->chips[room->row[s]];
        box->columns = MAX(box->columns, chips);
        box->rows = MAX(box->rows, room->row[s] + 1U);
        room->tiers = MAX(room->tiers, box->tier + 1);
    }
    return true;
}

typedef struct {
    uint32_t boxes, columns, rows;
    double pitch;
} Tier;

static Tier measure_tier(const Room *room, uint32_t number)
{
    Tier tier = {0};
    for (const Chassis *box = room->boxes; box < room->boxes + room->count; box++) {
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
static double place_tier(Room *room, uint32_t number, double top)
{
    IbfSheet *sheet = room->sheet;
    const Tier tier = measure_tier(room, number);
    const double gap = (ROOM - tier.columns * tier.pitch) / tier.boxes - 2 * PAD;
    const double height = (tier.rows - 1) * ROW_PITCH + NAME_HEIGHT + 2 * PAD + 8;
    double x = IBF_MARGIN + gap / 2;
    for (Chassis *box = room->boxes; box < room->boxes + room->count; box++) {
        if (box->tier != number)
            continue;
        const IbfSystem *system = &sheet->map->fabric->systems[box->system];
        const double width = box->columns * tier.pitch + 2 * PAD, middle = x + width / 2;
        box->group = ibf_sheet_add_group(sheet, (IbfGroup){.name = g_strdup(system->name),
                                                           .box = {x, top, width, height},
                                                           .above = {middle, top},
                                                           .below = {middle, top + height},
                                                           .band = {{x, top}, {x + width, top}},
                                                           .framed = true});
        g_autofree char *name = ibf_text_fitted(system->name, 12, width);
        if (width > 34)
            ibf_sheet_caption(sheet, (IbfPoint){middle, top + 15},
                              (IbfFont){12, IBF_INK, IBF_ALIGN_MIDDLE, true}, "%s", name);
        if (box->hosts && width > 50)
            ibf_sheet_caption(sheet, (IbfPoint){middle, top + height + 14},
                              (IbfFont){11.5, IBF_MUTED, .align = IBF_ALIGN_MIDDLE}, "%u host%s",
                              box->hosts, box->hosts == 1 ? "" : "s");
        x += width + gap;
    }
    for (uint32_t i = 0; i < sheet->plane->switch_count; i++) {
        const uint32_t s = sheet->by_name[i], row = room->row[s];
        Chassis *box = &room->boxes[room->box_of[s]];
        if (box->tier != number)
            continue;
        const IbfBox frame = g_array_index(sheet->map->groups, IbfGroup, box->group).box;
        const double share = (box->placed[row]++ + 0.5) / box->chips[row];
        const double size = MIN(0.72 * tier.pitch, 14);
        *ibf_sheet_mark(sheet, s) =
            (IbfMark){.at = {frame.x + PAD + share * (frame.width - 2 * PAD),
                             top + height - PAD - 6 - row * ROW_PITCH},
                      .width = size,
                      .height = MAX(size, 8),
                      .group = box->group};
    }
    return top + height;
}

bool ibf_lay_out_chassis(IbfSheet *sheet)
{
    const uint32_t switches = sheet->plane->switch_count;
    g_auto(Room) room = {.sheet = sheet,
                         .boxes = g_new0(Chassis, switches),
                         .box_of = g_new0(uint32_t, switches),
                         .row = g_new0(uint8_t, switches)};
    find_boxes(&room);
    if (room.count < 2 || room.count == switches || !find_rows_and_tiers(&room))
        return false;
    for (uint32_t tier = 0; tier < room.tiers; tier++)
        if (measure_tier(&room, tier).pitch < LEAST_PITCH)
            return false;
    sheet->bottom = sheet->top + (room.tiers > 1 ? 14 : 50) - TIER_GAP;
    for (uint32_t tier = room.tiers; tier-- > 0;)
        sheet->bottom = place_tier(&room, tier, sheet->bottom + TIER_GAP);
    sheet->bottom += 34;
    for (uint32_t l = 0; l < sheet->plane->link_count; l++) {
        const IbfPoint from = ibf_sheet_mark(sheet, sheet->plane->links[l].from)->at;
        const IbfPoint to = ibf_sheet_mark(sheet, sheet->plane->links[l].to)->at;
        if (from.y == to.y)
            sheet->curves[l] =
                ibf_curve_bowed(from, to, MIN(0.4, 40 / MAX(fabs(to.x - from.x), 1)));
    }
    sheet->fold_between = true;
    sheet->layout = "chassis";
    return true;
}
