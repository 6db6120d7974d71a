#include "report/draw/picture.h"

#include <math.h>

#include "ibsim/base/keys.h"
#include "ibsim/base/text/digits.h"

#define WITHOUT_HOSTS "#6f7f96"

enum {
    FEW_LINKS = 20, /* alarming ones, which are drawn boldly lest they be missed */
};

/* The strokes of one sort: folded, or not. */
typedef struct {
    uint32_t count;
    double weight; /* the sum of the roots of their links */
} StrokeTotal;

/* Many strokes get thin, pale lines. Within one picture, more links make a wider stroke. */
static IbfPen pen_for(const IbfMap *map, const IbfStroke *stroke, StrokeTotal total)
{
    const double share = sqrt(stroke->links) * total.count / total.weight;
    const double usual = stroke->folded
                             ? CLAMP(17 / sqrt(total.count) + 30.0 / total.count, 0.8, 9)
                             : CLAMP((map->lattice ? 32 : 16) / sqrt(total.count), 0.7, 2.2);
    return (IbfPen){.width = CLAMP(usual * share * (share > 1 ? MIN(share, 2) : 1), 0.6, 12),
                    .opacity = total.count > 150 && !map->lattice ? 0.7 : 0.8};
}

static void draw_strokes(IbfCanvas *canvas, const IbfMap *map, const IbfShades *shades)
{
    const guint count = map->strokes->len;
    g_autofree uint8_t *shade_of = g_new0(uint8_t, count + 1);
    for (IbfPortId port = 0; port < map->fabric->port_count; port++)
        if (map->stroke_of[port] != IBF_NONE)
            shade_of[map->stroke_of[port]] =
                MAX(shade_of[map->stroke_of[port]], shades->of_port[port]);
    const IbfStroke *strokes = (const void *)map->strokes->data;
    StrokeTotal totals[2] = {{0}};
    for (guint i = 0; i < count; i++) {
        totals[strokes[i].folded].count++;
        totals[strokes[i].folded].weight += sqrt(strokes[i].links);
    }
    /* The highest shades come last, and so lie on top. */
    g_autofree uint64_t *order = g_new(uint64_t, count + 1);
    for (guint i = 0; i < count; i++)
        order[i] = (uint64_t)shade_of[i] << 56 | (uint64_t)strokes[i].folded << 55 |
                   (uint64_t)strokes[i].links << 32 | i;
    ibf_sort_keys(order, count);
    g_autoptr(GString) outline = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        const IbfStroke *stroke = &strokes[(uint32_t)order[i]];
        ibf_outline_add(outline, &stroke->curve);
        if (i + 1 < count && order[i + 1] >> 32 == order[i] >> 32)
            continue;
        const IbfShade *shade = &shades->each[order[i] >> 56];
        IbfPen pen = pen_for(map, stroke, totals[stroke->folded]);
        pen.stroke = shade->colour;
        if (shade->alarming && shade->links <= FEW_LINKS)
            pen = (IbfPen){.stroke = shade->colour, .width = MAX(pen.width, 2)};
        ibf_canvas_outline(canvas, outline, pen);
        g_string_truncate(outline, 0);
    }
}

static void draw_switch(IbfCanvas *canvas, const IbfMap *map, const IbfShades *shades,
                        const IbfPlane *plane, const IbfSwitch *sw)
{
    const IbfMark *mark = &map->marks[sw->node];
    const char *fill = sw->host_count ? IBF_INK : WITHOUT_HOSTS;
    for (uint32_t h = sw->first_host; h < sw->first_host + sw->host_count; h++) {
        const IbfPortId port = plane->destinations[h].port;
        const IbfMark *host = &map->hosts[port];
        const IbfShade *shade =
            shades->of_port[port] == IBF_NO_SHADE ? NULL : &shades->each[shades->of_port[port]];
        const bool alarming = shade && shade->alarming;
        const double size = host->width * (alarming ? 1.35 : 1);
        if (size > 0)
            ibf_canvas_box(canvas, ibf_box_around(host->at, size, size),
                           (IbfPen){shade ? shade->colour : IBF_FAINT, .radius = size / 2});
        else if (alarming)
            fill = shade->colour;
    }
    ibf_canvas_box(canvas, ibf_box_around(mark->at, mark->width, mark->height),
                   (IbfPen){fill, .radius = MIN(mark->width / 4, 5)});
    if (mark->named)
        ibf_canvas_text(canvas, mark->at, (IbfFont){11, IBF_PAPER, .align = IBF_ALIGN_MIDDLE},
                        ibf_map_label(map, sw->node));
}

/* Returns its lower edge. */
static double draw_legend(IbfCanvas *canvas, const IbfMap *map, const IbfShades *shades)
{
    const double right = IBF_MAP_WIDTH - IBF_MARGIN;
    ibf_canvas_curve(canvas, &(IbfCurve){{IBF_MARGIN, map->height}, .to = {right, map->height}},
                     (IbfPen){.stroke = IBF_RULE});
    IbfPoint at = {IBF_MARGIN, map->height + 22};
    for (const IbfShade *shade = shades->each; shade < shades->each + IBF_MOST_SHADES; shade++) {
        if (!shade->links)
            continue;
        const bool first = at.x == IBF_MARGIN;
        if (first) {
            ibf_canvas_text(canvas, at, (IbfFont){12, IBF_INK, .bold = true}, shades->unit);
            at.x += ibf_text_width(shades->unit, 12) + 12;
        }
        g_autofree char *text =
            g_strdup_printf("%s (%s%s)", shade->text, ibf_digits(shade->links).text,
                            !first              ? ""
                            : shade->links == 1 ? " link"
                                                : " links");
        ibf_canvas_key(canvas, &at, right, (IbfPen){.fill = shade->colour}, text);
    }
    bool with = false, without = false, dots = false, stubs = false;
    for (uint32_t p = 0; p < map->graph->plane_count; p++) {
        const IbfPlane *plane = &map->graph->planes[p];
        with |= plane->leaf_count > 0;
        without |= plane->leaf_count < plane->switch_count;
    }
    for (IbfPortId port = 0; port < map->fabric->port_count; port++) {
        dots |= map->hosts[port].width > 0;
        stubs |= map->curves[port].kind == IBF_CURVE_STUBS;
    }
    at = (IbfPoint){IBF_MARGIN, at.y + (at.x > IBF_MARGIN ? 22 : 0)};
    if (with)
        ibf_canvas_key(canvas, &at, right, (IbfPen){.fill = IBF_INK}, "switch with hosts");
    if (without)
        ibf_canvas_key(canvas, &at, right, (IbfPen){.fill = WITHOUT_HOSTS}, "switch without");
    if (dots)
        ibf_canvas_key(canvas, &at, right, (IbfPen){IBF_FAINT, .radius = 6}, "host");
    g_autoptr(GString) note = g_string_new(stubs ? "Stubs close the rings. " : "");
    if (map->planes_left_out)
        g_string_append_printf(note, "Planes not drawn: %u. ", map->planes_left_out);
    uint32_t most = 0;
    for (guint i = 0; i < map->strokes->len; i++)
        most = MAX(most, g_array_index(map->strokes, IbfStroke, i).links);
    if (most > 1)
        g_string_append_printf(note, "A line stands for up to %s links, in the colour of the %s.",
                               ibf_digits(most).text, shades->worst);
    ibf_canvas_text(canvas, (IbfPoint){right, at.y},
                    (IbfFont){12, IBF_MUTED, .align = IBF_ALIGN_END}, note->str);
    return at.y + 24;
}

char *ibf_draw_fabric(const IbfMap *map, const IbfShades *shades, const char *title,
                      const char *about)
{
    IbfCanvas *canvas = ibf_canvas_new();
    IBF_EACH (const IbfGroup *, group, map->groups) {
        if (group->slant > 0)
            ibf_canvas_slanted_box(canvas, group->box, group->slant,
                                   (IbfPen){"#e6edf7", .stroke = IBF_RULE});
        else if (group->framed)
            ibf_canvas_box(canvas, group->box, (IbfPen){IBF_PANEL, IBF_RULE, .radius = 6});
    }
    ibf_canvas_begin_layer(canvas, "links");
    draw_strokes(canvas, map, shades);
    ibf_canvas_end_layer(canvas);
    ibf_canvas_begin_layer(canvas, "nodes");
    for (uint32_t p = 0; p < map->graph->plane_count; p++) {
        const IbfPlane *plane = &map->graph->planes[p];
        for (const IbfSwitch *sw = plane->switches; sw < plane->switches + plane->switch_count;
             sw++)
            if (map->marks[sw->node].width > 0)
                draw_switch(canvas, map, shades, plane, sw);
    }
    ibf_canvas_end_layer(canvas);
    IBF_EACH (const IbfCaption *, caption, map->captions)
        ibf_canvas_text(canvas, caption->at, caption->font, caption->text);
    const double height = draw_legend(canvas, map, shades);
    g_autofree char *subtitle = g_strdup_printf("%s · colour shows %s", about, shades->meaning);
    return ibf_canvas_finish(canvas, IBF_MAP_WIDTH, height, title, subtitle);
}
