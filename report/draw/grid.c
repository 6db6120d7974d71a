/* A torus, mesh, hypercube or HyperX, seen at a slant. Dimensions past the third share the axes. */
#include <math.h>
#include <stdlib.h>

#include "ibsim/base/keys.h"
#include "report/draw/layout.h"
#include "routing/engines/balanced/shapes.h"

enum {
    AXES = 3,
    MOST_DIMENSIONS = 16,
    INSET = 100,
    MOST_DRAWN = 4 * IBF_MOST_STROKES, /* a lattice stays legible for longer than a tangle */
};

typedef struct {
    uint32_t size;
    uint32_t *place; /* by switch */
} Dimension;

typedef struct {
    Dimension each[MOST_DIMENSIONS];
    unsigned count;
} Dimensions;

static void dimensions_clear(Dimensions *dimensions)
{
    for (unsigned d = 0; d < dimensions->count; d++)
        g_free(dimensions->each[d].place);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Dimensions, dimensions_clear)

/* The layers of a dimension are what hangs together without its links. They are numbered by a walk
 * from the first by name, which goes round a ring; in a line it turns to the other side. */
static Dimension find_layers(const IbfLayout *layout, const uint8_t *of_link, unsigned which)
{
    const IbfPlane *plane = layout->plane;
    const uint32_t switches = plane->switch_count;
    g_autofree uint32_t *layers = ibf_sets_new(switches);
    for (uint32_t l = 0; l < plane->link_count; l++)
        if (of_link[l] != which)
            ibf_sets_join(layers, plane->links[l].from, plane->links[l].to);
    g_autofree bool *seen = g_new0(bool, switches);
    g_autofree int *number = g_new0(int, switches);
    const uint32_t start = ibf_sets_find(layers, layout->by_name[0]);
    int ends[2] = {0, 0};
    seen[start] = true;
    for (uint32_t side = 0, at = start; side < 2;) {
        uint32_t next = IBF_NONE;
        for (uint32_t l = 0; l < plane->link_count && next == IBF_NONE; l++)
            if (ibf_sets_find(layers, plane->links[l].from) == at &&
                !seen[ibf_sets_find(layers, plane->links[l].to)])
                next = ibf_sets_find(layers, plane->links[l].to);
        if (next == IBF_NONE) {
            side++;
            at = start;
        } else {
            seen[at = next] = true;
            number[at] = ends[side] += side ? -1 : 1;
        }
    }
    const Dimension found = {(uint32_t)(ends[0] - ends[1] + 1), g_new(uint32_t, switches)};
    for (uint32_t s = 0; s < switches; s++)
        found.place[s] = (uint32_t)(number[ibf_sets_find(layers, s)] - ends[1]);
    return found;
}

/* Counts through both, to and fro, so that two of size 2 make the ring of 4 that they are. */
static void merge(Dimension *into, Dimension *other, uint32_t switches)
{
    for (uint32_t s = 0; s < switches; s++)
        into->place[s] = into->place[s] * other->size +
                         (into->place[s] % 2 ? other->size - 1 - other->place[s] : other->place[s]);
    into->size *= other->size;
    g_free(other->place);
}

/* Is false unless they give each switch a cell of its own, and leave few cells empty. */
static bool find_dimensions(const IbfLayout *layout, Dimensions *found)
{
    const uint32_t switches = layout->plane->switch_count;
    g_autofree uint8_t *of_link = g_new0(uint8_t, layout->plane->link_count + 1);
    const unsigned count = ibf_grid_find_dimensions(layout->plane, layout->by_name, of_link);
    if (count < 2 || count > MOST_DIMENSIONS)
        return false;
    uint64_t cells = 1;
    for (unsigned d = 0; d < count && cells <= 2 * switches; d++) {
        Dimension next = find_layers(layout, of_link, d);
        Dimension *last = found->count ? &found->each[found->count - 1] : NULL;
        cells *= next.size;
        if (last && count > 2 && last->size == 2 && next.size == 2)
            merge(last, &next, switches);
        else if (found->count == AXES)
            merge(&found->each[d % 2], &next, switches);
        else
            found->each[found->count++] = next;
    }
    if (cells > 2 * switches)
        return false;
    g_autofree bool *taken = g_new0(bool, cells);
    for (uint32_t s = 0; s < switches; s++) {
        uint64_t cell = 0;
        for (unsigned d = 0; d < found->count; d++)
            cell = cell * found->each[d].size + found->each[d].place[s];
        if (taken[cell])
            return false;
        taken[cell] = true;
    }
    return true;
}

static int compare_sizes(const void *a, const void *b)
{
    return (int)((const Dimension *)b)->size - (int)((const Dimension *)a)->size;
}

/* A link that would run over other switches bows round them. One that closes a ring is two stubs.
 */
static void shape_links(IbfLayout *layout, const Dimensions *axes, const IbfPoint *steps)
{
    const IbfPlane *plane = layout->plane;
    for (unsigned d = 0; d < MIN(axes->count, AXES); d++) {
        const Dimension *axis = &axes->each[d];
        bool ring = true;
        for (unsigned pass = 0; pass < 2; pass++) {
            for (uint32_t l = 0; l < plane->link_count; l++) {
                const IbfLink *link = &plane->links[l];
                const int way = (int)axis->place[link->to] - (int)axis->place[link->from];
                if (abs(way) < 2)
                    continue;
                ring &= (uint32_t)abs(way) + 1 == axis->size;
                const double stub =
                    (way > 0 ? -1 : 1) *
                    MIN(0.6, (22 + (d ? 8 : ibf_layout_mark(layout, link->from)->width / 2)) /
                                 hypot(steps[d].x, steps[d].y));
                layout->curves[l] =
                    ring ? (IbfCurve){.via = {stub * steps[d].x, stub * steps[d].y},
                                      .kind = IBF_CURVE_STUBS}
                         : ibf_curve_bowed(ibf_layout_mark(layout, link->from)->at,
                                           ibf_layout_mark(layout, link->to)->at, 0.09);
            }
        }
    }
}

bool ibf_lay_out_grid(IbfLayout *layout)
{
    g_auto(Dimensions) axes = {0};
    if (layout->neighbours > MOST_DRAWN || !find_dimensions(layout, &axes))
        return false;
    qsort(axes.each, axes.count, sizeof *axes.each, compare_sizes);
    const uint32_t across = axes.each[0].size, down = axes.each[1].size;
    const uint32_t deep = axes.count == AXES ? axes.each[2].size : 1;
    const double slant_x = deep > 1 ? 0.62 : 0, slant_y = deep > 1 ? 1 - 1.0 / deep : 0;
    const double dx = MIN((IBF_MAP_WIDTH - 2 * INSET) / (across - 1 + slant_x), 260);
    const double dy = MIN(CLAMP(540 / (down - 1 + slant_y), 12, deep > 1 ? 150 : 100), dx);
    const double depth = MAX(deep - 1, 1);
    const IbfPoint steps[AXES] = {{dx, 0}, {0, dy}, {slant_x * dx / depth, -slant_y * dy / depth}};
    const IbfPoint origin = {(IBF_MAP_WIDTH - dx * (across - 1 + slant_x)) / 2,
                             layout->top + 44 + slant_y * dy};
    const double size = CLAMP(0.4 * (deep > 1 ? hypot(steps[2].x, steps[2].y) : dy), 3, 16);
    const uint32_t first_group = layout->map->groups->len;
    const double rise = deep > 1 ? size * slant_y * dy / (slant_x * dx) : 0;
    for (uint32_t slice = 0; slice < across; slice++)
        ibf_layout_add_group(
            layout,
            (IbfGroup){.name = g_strdup_printf("Slice %u of %u", slice + 1, across),
                       .box = {origin.x + slice * dx - size, origin.y - slant_y * dy - size - rise,
                               slant_x * dx + 2 * size,
                               (down - 1 + slant_y) * dy + 2 * (size + rise)},
                       .slant = slant_y * dy + 2 * rise,
                       .framed = deep > 1});
    for (uint32_t s = 0; s < layout->plane->switch_count; s++) {
        IbfMark mark = {origin, size, size, first_group + axes.each[0].place[s], false};
        for (unsigned d = 0; d < MIN(axes.count, AXES); d++) {
            mark.at.x += axes.each[d].place[s] * steps[d].x;
            mark.at.y += axes.each[d].place[s] * steps[d].y;
        }
        const double name = ibf_text_width(ibf_layout_label(layout, s), 11) + 14;
        if (deep == 1 && dy > 44 && name < 0.6 * dx)
            mark = (IbfMark){mark.at, name, 22, mark.group, true};
        *ibf_layout_mark(layout, s) = mark;
    }
    shape_links(layout, &axes, steps);
    layout->bottom = origin.y + (down - 1) * dy + 48;
    layout->map->lattice = layout->neighbours <= 3 * layout->plane->switch_count;
    layout->name = "grid";
    return true;
}
