#include <math.h>
#include <string.h>

#include "ibsim/base/keys.h"
#include "ibsim/base/numbers.h"
#include "report/draw/layout.h"

const char *ibf_map_label(const IbfMap *map, IbfNodeId node)
{
    const IbfNode *record = &map->fabric->nodes[node];
    const IbfPlace place = map->graph->places[record->port0];
    const IbfPlane *plane = &map->graph->planes[place.plane];
    if (plane->switches[plane->destinations[place.destination].sw].alone)
        return map->fabric->systems[record->system].name;
    return map->one_chassis ? ibf_chip_name(map->fabric, record) : record->name;
}

uint32_t ibf_layout_add_group(IbfLayout *layout, IbfGroup group)
{
    g_array_append_val(layout->map->groups, group);
    return layout->map->groups->len - 1;
}

void ibf_layout_caption(IbfLayout *layout, IbfPoint at, IbfFont font, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const IbfCaption caption = {at, font, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(layout->map->captions, caption);
}

IbfCurve ibf_curve_bowed(IbfPoint from, IbfPoint to, double share)
{
    const double side = (from.x == to.x ? from.y < to.y : from.x < to.x) ? share : -share;
    const IbfPoint via = {(from.x + to.x) / 2 + side * (to.y - from.y),
                          (from.y + to.y) / 2 - side * (to.x - from.x)};
    return (IbfCurve){from, to, via, IBF_CURVE_ARC};
}

IbfCurve ibf_curve_chord(IbfPoint from, IbfPoint to, IbfPoint centre)
{
    const IbfPoint half = {(from.x + to.x) / 2 - centre.x, (from.y + to.y) / 2 - centre.y};
    const double apart =
        hypot(to.x - from.x, to.y - from.y) / (2 * hypot(from.x - centre.x, from.y - centre.y));
    const double pull = MAX(0.92 - 0.9 * apart, 0.3);
    return (IbfCurve){
        from, to, {centre.x + pull * half.x, centre.y + pull * half.y}, IBF_CURVE_ARC};
}

static int compare_names(const void *a, const void *b, void *data)
{
    const IbfLayout *layout = data;
    const IbfNode *nodes = layout->map->fabric->nodes;
    const IbfSwitch *switches = layout->plane->switches;
    return strverscmp(nodes[switches[*(const uint16_t *)a].node].name,
                      nodes[switches[*(const uint16_t *)b].node].name);
}

static uint32_t count_neighbours(const IbfPlane *plane)
{
    g_autofree uint32_t *seen_from = g_new0(uint32_t, plane->switch_count);
    uint32_t count = 0;
    for (const IbfLink *link = plane->links; link < plane->links + plane->link_count; link++) {
        count += link->from < link->to && seen_from[link->to] != link->from + 1U;
        seen_from[link->to] = link->from + 1U;
    }
    return count;
}

static IbfCurve bundle_curve(const IbfLayout *layout, uint32_t one, uint32_t other)
{
    const IbfGroup *a = &g_array_index(layout->map->groups, IbfGroup, one);
    const IbfGroup *b = &g_array_index(layout->map->groups, IbfGroup, other);
    if (a == b)
        return a->band;
    if (layout->centre.x > 0)
        return ibf_curve_chord(a->above, b->above, layout->centre);
    if (a->below.y < b->above.y || b->below.y < a->above.y) {
        const IbfGroup *upper = a->above.y < b->above.y ? a : b, *lower = upper == a ? b : a;
        /* Bundles fan out along the edge of a wide box, each towards its other end. */
        const double lean = (lower->above.x - upper->below.x) / IBF_MAP_WIDTH;
        return (IbfCurve){{upper->below.x + lean * upper->box.width / 2, upper->below.y},
                          {lower->above.x - lean * lower->box.width / 2, lower->above.y},
                          .kind = IBF_CURVE_FLOW};
    }
    return ibf_curve_bowed(a->above, b->above,
                           MIN(0.3, 70 / MAX(fabs(a->above.x - b->above.x), 1)));
}

static void add_strokes(const IbfLayout *layout)
{
    IbfMap *map = layout->map;
    const IbfPlane *plane = layout->plane;
    g_autoptr(GHashTable) index = ibf_number_table_new();
    for (uint32_t l = 0; l < plane->link_count; l++) {
        const IbfLink *link = &plane->links[l];
        if (link->back < l)
            continue;
        const IbfMark *a = ibf_layout_mark(layout, link->from),
                      *b = ibf_layout_mark(layout, link->to);
        IbfCurve curve = layout->curves[l];
        curve.from = a->at;
        curve.to = b->at;
        const bool folded = a->group == b->group ? layout->fold_within : layout->fold_between;
        const uint64_t one = folded ? a->group : link->from, other = folded ? b->group : link->to;
        const uint64_t key = (MIN(one, other) << 32 | MAX(one, other)) << 1 | folded;
        uint32_t stroke = ibf_number_index_get(index, key);
        if (stroke == IBF_NONE) {
            const IbfStroke fresh = {folded ? bundle_curve(layout, a->group, b->group) : curve, 0,
                                     folded};
            ibf_number_index_put(index, key, stroke = map->strokes->len);
            g_array_append_val(map->strokes, fresh);
        }
        g_array_index(map->strokes, IbfStroke, stroke).links++;
        map->folded |= folded;
        const IbfPortId port = ibf_switch_port(map->fabric, plane, link->from, link->port);
        const IbfPortId peer = map->fabric->ports[port].peer;
        map->stroke_of[port] = map->stroke_of[peer] = stroke;
        map->curves[port] = map->curves[peer] = curve;
    }
}

static void add_plane(IbfLayout layout, const IbfNodeId *roots, uint32_t root_count, bool titled)
{
    IbfMap *map = layout.map;
    const IbfPlane *plane = layout.plane;
    g_autofree uint16_t *by_name = layout.by_name = g_new(uint16_t, plane->switch_count);
    g_autofree IbfCurve *curves = layout.curves = g_new0(IbfCurve, plane->link_count);
    for (uint32_t s = 0; s < plane->switch_count; s++)
        by_name[s] = (uint16_t)s;
    qsort_r(by_name, plane->switch_count, sizeof *by_name, compare_names, &layout);
    layout.neighbours = count_neighbours(plane);
    layout.top = map->height + (titled ? 26 : 0);
    if (titled)
        ibf_layout_caption(&layout, (IbfPoint){IBF_MARGIN, map->height + 14},
                           (IbfFont){14, IBF_INK, .bold = true}, "Plane %td",
                           plane - map->graph->planes + 1);
    ibf_tiers_init(&layout.tiers, plane, roots, root_count);
    if (!ibf_lay_out_chassis(&layout) && !ibf_lay_out_tiers(&layout) &&
        !ibf_lay_out_grid(&layout) && !ibf_lay_out_groups(&layout))
        ibf_lay_out_circle(&layout);
    ibf_tiers_clear(&layout.tiers);
    add_strokes(&layout);
    map->layout = *map->layout ? map->layout : layout.name;
    map->height = layout.bottom;
}

static bool is_one_chassis(const IbfFabric *fabric)
{
    IbfSystemId system = IBF_NONE;
    for (const IbfNode *node = fabric->nodes; node < fabric->nodes + fabric->node_count; node++) {
        if (node->kind != IBF_NODE_SWITCH)
            continue;
        if (system != IBF_NONE && system != node->system)
            return false;
        system = node->system;
    }
    return true;
}

/* The planes to draw, in their order. The caller frees them. */
static uint64_t *choose_planes(const IbfGraph *graph, uint32_t *count)
{
    uint64_t *keys = g_new(uint64_t, graph->plane_count + 1);
    *count = 0;
    for (uint32_t p = 0; p < graph->plane_count; p++)
        if (graph->planes[p].switch_count)
            keys[(*count)++] = (uint64_t)~graph->planes[p].destination_count << 32 | p;
    ibf_sort_keys(keys, *count);
    *count = MIN(*count, IBF_MAP_PLANES);
    for (uint32_t i = 0; i < *count; i++)
        keys[i] = (uint32_t)keys[i];
    ibf_sort_keys(keys, *count);
    return keys;
}

IbfMap *ibf_map_new(const IbfFabric *fabric, const IbfGraph *graph, const IbfNodeId *roots,
                    uint32_t root_count)
{
    IbfMap *map = g_new(IbfMap, 1);
    *map = (IbfMap){
        .fabric = fabric,
        .graph = graph,
        .height = IBF_HEADING_HEIGHT,
        .marks = g_new0(IbfMark, fabric->node_count),
        .hosts = g_new0(IbfMark, fabric->port_count),
        .stroke_of = g_new(uint32_t, fabric->port_count + 1),
        .curves = g_new0(IbfCurve, fabric->port_count),
        .groups = g_array_new(FALSE, FALSE, sizeof(IbfGroup)),
        .strokes = g_array_new(FALSE, FALSE, sizeof(IbfStroke)),
        .captions = g_array_new(FALSE, FALSE, sizeof(IbfCaption)),
        .layout = "",
        .one_chassis = is_one_chassis(fabric),
    };
    memset(map->stroke_of, 0xFF, fabric->port_count * sizeof *map->stroke_of);
    g_auto(IbfRails) rails;
    ibf_rails_init(&rails, fabric);
    uint32_t count;
    g_autofree uint64_t *planes = choose_planes(graph, &count);
    map->planes_left_out = graph->plane_count - count;
    for (uint32_t i = 0; i < count; i++)
        add_plane((IbfLayout){.map = map, .plane = &graph->planes[planes[i]], .rails = &rails},
                  roots, root_count, graph->plane_count > 1);
    return map;
}

void ibf_map_free(IbfMap *map)
{
    if (!map)
        return;
    for (guint i = 0; i < map->groups->len; i++)
        g_free(g_array_index(map->groups, IbfGroup, i).name);
    for (guint i = 0; i < map->captions->len; i++)
        g_free(g_array_index(map->captions, IbfCaption, i).text);
    g_array_unref(map->groups);
    g_array_unref(map->strokes);
    g_array_unref(map->captions);
    g_free(map->marks);
    g_free(map->hosts);
    g_free(map->stroke_of);
    g_free(map->curves);
    g_free(map);
}
