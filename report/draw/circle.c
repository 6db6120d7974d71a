/* Switches round a circle. A group's own links arch outside it, and the others cross it. */
#include <math.h>

#include "ibsim/base/keys.h"
#include "report/draw/layout.h"
#include "routing/engines/balanced/shapes.h"

enum {
    MOST_GROUPS = 48,
    LOOSE_GROUPS = 24, /* where the cabling suggests none */
    MOST_NAMED = 16,
    FEW_NEIGHBOURS = 3,
};

typedef struct {
    IbfLayout *layout;
    double radius;
    bool real_groups; /* the cabling has them, so their links are set apart */
} Circle;

static IbfPoint point_at(const Circle *circle, double turns, double beyond)
{
    const double radius = circle->radius + beyond, angle = 2 * G_PI * turns;
    return (IbfPoint){circle->layout->centre.x + radius * sin(angle),
                      circle->layout->centre.y - radius * cos(angle)};
}

static void add_group(const Circle *circle, const uint64_t *keys, uint32_t count, double start,
                      double step)
{
    IbfLayout *layout = circle->layout;
    const double end = start + (count - 1) * step, middle = (start + end) / 2;
    const double size = CLAMP(0.72 * 2 * G_PI * circle->radius * step, 1.5, 14);
    const bool named = layout->plane->switch_count <= MOST_NAMED;
    IbfPoint low = point_at(circle, start, 0), high = low;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t sw = layout->by_name[(uint32_t)keys[i]];
        const IbfPoint at = point_at(circle, start + i * step, 0);
        const double name = ibf_text_width(ibf_layout_label(layout, sw), 11) + 22;
        *ibf_layout_mark(layout, sw) =
            named && name < 130 ? (IbfMark){at, name, 24, layout->map->groups->len, true}
                                : (IbfMark){at, size, size, layout->map->groups->len, false};
        low = (IbfPoint){MIN(low.x, at.x), MIN(low.y, at.y)};
        high = (IbfPoint){MAX(high.x, at.x), MAX(high.y, at.y)};
    }
    const char *first = ibf_layout_label(layout, layout->by_name[(uint32_t)keys[0]]);
    const char *last = ibf_layout_label(layout, layout->by_name[(uint32_t)keys[count - 1]]);
    const double bulge = circle->radius * (1 - cos(G_PI * (end - start)));
    ibf_layout_add_group(
        layout, (IbfGroup){.name = g_strdup_printf("%s … %s", first, last),
                           .box = {low.x - 8, low.y - 8, high.x - low.x + 16, high.y - low.y + 16},
                           .above = point_at(circle, middle, -size),
                           .band = {point_at(circle, start, 14), point_at(circle, end, 14),
                                    point_at(circle, middle, 14 + bulge), IBF_CURVE_ARC}});
}

static void shape_links(const Circle *circle)
{
    IbfLayout *layout = circle->layout;
    const IbfPoint centre = layout->centre;
    for (uint32_t l = 0; l < layout->plane->link_count; l++) {
        const IbfMark *a = ibf_layout_mark(layout, layout->plane->links[l].from);
        const IbfMark *b = ibf_layout_mark(layout, layout->plane->links[l].to);
        if (circle->real_groups && a->group == b->group) {
            const double span = hypot(b->at.x - a->at.x, b->at.y - a->at.y);
            const IbfPoint half = {(a->at.x + b->at.x) / 2 - centre.x,
                                   (a->at.y + b->at.y) / 2 - centre.y};
            const double out = hypot(half.x, half.y);
            const double reach =
                (2 * circle->radius - out + 10 + 80 * tanh(span / 70)) / MAX(out, 1);
            layout->curves[l] =
                (IbfCurve){.via = {centre.x + reach * half.x, centre.y + reach * half.y},
                           .kind = IBF_CURVE_ARC};
        } else if (layout->plane->switch_count > MOST_NAMED) {
            layout->curves[l] = ibf_curve_chord(a->at, b->at, centre);
        }
    }
}

/* keys has each switch's group << 32 | its place among the names, in the order to draw. */
static void place(IbfLayout *layout, const uint64_t *keys, uint32_t groups, bool real_groups)
{
    const uint32_t switches = layout->plane->switch_count;
    const Circle circle = {layout, switches > MOST_NAMED ? 290 : 70 + 12 * switches, real_groups};
    const double reach = circle.radius + (real_groups ? 76 : 30);
    layout->centre = (IbfPoint){IBF_MAP_WIDTH / 2.0, layout->top + reach};
    layout->bottom = layout->centre.y + reach;
    layout->fold_between = layout->fold_within = layout->neighbours > IBF_MOST_STROKES;
    const double gap = real_groups || layout->fold_between ? MAX(0.16 * switches / groups, 0.8) : 0;
    const double step = 1 / (switches + gap * groups);
    for (uint32_t first = 0, end = 0, group = 0; first < switches; first = end, group++) {
        while (end < switches && keys[end] >> 32 == keys[first] >> 32)
            end++;
        const double start = (first + gap * (group + 0.5)) * step;
        add_group(&circle, keys + first, end - first, start, step);
        if (real_groups)
            ibf_layout_caption(layout,
                               point_at(&circle, start + (end - first - 1) * step / 2,
                                        layout->fold_within ? 34 : 60),
                               (IbfFont){11.5, IBF_MUTED, .align = IBF_ALIGN_MIDDLE}, "%u",
                               group + 1);
    }
    shape_links(&circle);
}

/* In a dragonfly+, the links of switches with hosts stay within their group. */
static uint32_t *groups_of_leaves(const IbfPlane *plane)
{
    uint32_t *sets = ibf_sets_new(plane->switch_count);
    for (uint32_t i = 0; i < plane->leaf_count; i++)
        IBF_EACH_LINK (link, plane, plane->leaves[i])
            ibf_sets_join(sets, link->from, link->to);
    return sets;
}

/* Takes the sets. */
static bool place_sets(IbfLayout *layout, uint32_t *taken)
{
    g_autofree uint32_t *sets = taken;
    const uint32_t switches = layout->plane->switch_count;
    g_autofree uint32_t *number = g_new0(uint32_t, switches);
    g_autofree uint64_t *keys = g_new(uint64_t, switches);
    uint32_t count = 0;
    for (uint32_t i = 0; i < switches; i++) {
        uint32_t *own = &number[ibf_sets_find(sets, layout->by_name[i])];
        *own = *own ? *own : ++count;
        keys[i] = (uint64_t)(*own - 1) << 32 | i;
    }
    if (count < 3 || 3 * count > switches)
        return false;
    ibf_sort_keys(keys, switches);
    const uint32_t merged = (count + MOST_GROUPS - 1) / MOST_GROUPS;
    for (uint32_t i = 0; i < switches; i++)
        keys[i] = (keys[i] >> 32) / merged << 32 | (uint32_t)keys[i];
    place(layout, keys, (count + merged - 1) / merged, merged == 1);
    layout->name = "groups";
    return true;
}

bool ibf_lay_out_groups(IbfLayout *layout)
{
    return place_sets(layout, groups_of_leaves(layout->plane)) ||
           place_sets(layout, ibf_dragonfly_find_groups(layout->plane));
}

/* A sparse plane, such as a ring, goes by its cables; the names say more of a dense one. */
void ibf_lay_out_circle(IbfLayout *layout)
{
    const IbfPlane *plane = layout->plane;
    const uint32_t switches = plane->switch_count;
    const bool sparse = 2 * layout->neighbours <= FEW_NEIGHBOURS * switches;
    const uint32_t groups = switches > MOST_NAMED ? MIN(LOOSE_GROUPS, switches / 8) : 1;
    g_autofree uint64_t *keys = g_new0(uint64_t, switches);
    g_autofree uint32_t *rank = g_new0(uint32_t, switches); /* IBF_NONE once it is placed */
    for (uint32_t i = 0; i < switches; i++)
        rank[layout->by_name[i]] = i;
    for (uint32_t i = 0, first_free = 0, next = IBF_NONE; i < switches; i++) {
        while (rank[layout->by_name[first_free]] == IBF_NONE)
            first_free++;
        const uint32_t at = sparse && next != IBF_NONE ? next : first_free;
        keys[i] = (uint64_t)i * groups / switches << 32 | at;
        rank[layout->by_name[at]] = next = IBF_NONE;
        IBF_EACH_LINK (link, plane, layout->by_name[at])
            next = MIN(next, rank[link->to]);
    }
    place(layout, keys, groups, false);
    layout->name = "circle";
}
