#include "report/draw/canvas.h"

#include <math.h>
#include <string.h>

#define LETTER_WIDTH 0.58

/* To a tenth, and with a point in any locale. */
static void append_number(GString *out, double number)
{
    const long tenths = lround(fabs(number) * 10);
    g_string_append_printf(out, "%s%ld", number < 0 && tenths ? "-" : "", tenths / 10);
    if (tenths % 10)
        g_string_append_printf(out, ".%ld", tenths % 10);
}

static void append_point(GString *out, char command, IbfPoint point)
{
    g_string_append_c(out, command);
    append_number(out, point.x);
    g_string_append_c(out, ' ');
    append_number(out, point.y);
}

static void set_number(GString *out, const char *attribute, double number)
{
    g_string_append_printf(out, " %s=\"", attribute);
    append_number(out, number);
    g_string_append_c(out, '"');
}

void ibf_markup_append(GString *out, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) legal = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        /* XML cannot hold these, even as references. */
        const gunichar letter = g_utf8_get_char(at);
        g_string_append_unichar(
            legal, letter < ' ' || letter == 0xFFFE || letter == 0xFFFF ? 0xFFFD : letter);
    }
    g_autofree char *escaped = g_markup_escape_text(legal->str, -1);
    g_string_append(out, escaped);
}

static void end_shape(IbfCanvas *canvas, const char *element, IbfPen pen)
{
    g_string_append_printf(canvas, " fill=\"%s\"", pen.fill ? pen.fill : "none");
    if (pen.stroke)
        g_string_append_printf(canvas, " stroke=\"%s\"", pen.stroke);
    if (pen.width > 0)
        set_number(canvas, "stroke-width", pen.width);
    if (pen.opacity > 0)
        set_number(canvas, "opacity", pen.opacity);
    if (!pen.hint) {
        g_string_append(canvas, "/>\n");
        return;
    }
    g_string_append(canvas, "><title>");
    ibf_markup_append(canvas, pen.hint);
    g_string_append_printf(canvas, "</title></%s>\n", element);
}

IbfCanvas *ibf_canvas_new(void)
{
    return g_string_new(NULL);
}

char *ibf_canvas_finish(IbfCanvas *canvas, double width, double height, const char *title,
                        const char *subtitle)
{
    const long across = lround(width), down = lround(height);
    GString *out = g_string_new(NULL);
    g_string_append_printf(out,
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%ld\" height=\"%ld\" "
                           "viewBox=\"0 0 %ld %ld\" role=\"img\" font-family=\"Inter, 'Segoe UI', "
                           "Helvetica, Arial, sans-serif\" aria-label=\"",
                           across, down, across, down);
    ibf_markup_append(out, title);
    g_string_append(out, "\">\n");
    ibf_canvas_box(out, (IbfBox){0.5, 0.5, (double)across - 1, (double)down - 1},
                   (IbfPen){IBF_PAPER, IBF_RULE, .radius = 12});
    g_autofree char *heading = ibf_text_fitted(title, 18, width - 2 * IBF_MARGIN);
    ibf_canvas_text(out, (IbfPoint){IBF_MARGIN, 32}, (IbfFont){18, IBF_INK, .bold = true}, heading);
    ibf_canvas_text(out, (IbfPoint){IBF_MARGIN, 55}, (IbfFont){13, .colour = IBF_MUTED}, subtitle);
    g_string_append_len(out, canvas->str, (gssize)canvas->len);
    g_string_append(out, "</svg>\n");
    g_string_free(canvas, TRUE);
    return g_string_free(out, FALSE);
}

void ibf_canvas_begin_layer(IbfCanvas *canvas, const char *name)
{
    g_string_append_printf(canvas, "<g class=\"%s\">\n", name);
}

void ibf_canvas_end_layer(IbfCanvas *canvas)
{
    g_string_append(canvas, "</g>\n");
}

void ibf_canvas_box(IbfCanvas *canvas, IbfBox box, IbfPen pen)
{
    g_string_append(canvas, "<rect");
    set_number(canvas, "x", box.x);
    set_number(canvas, "y", box.y);
    set_number(canvas, "width", box.width);
    set_number(canvas, "height", box.height);
    if (pen.radius > 0)
        set_number(canvas, "rx", pen.radius);
    end_shape(canvas, "rect", pen);
}

void ibf_outline_add(GString *outline, const IbfCurve *curve)
{
    const IbfPoint from = curve->from, to = curve->to, via = curve->via;
    append_point(outline, 'M', from);
    switch (curve->kind) {
    case IBF_CURVE_LINE:
        append_point(outline, 'L', to);
        break;
    case IBF_CURVE_ARC:
        append_point(outline, 'Q', via);
        append_point(outline, ' ', to);
        break;
    case IBF_CURVE_FLOW:
        append_point(outline, 'C', (IbfPoint){from.x, (2 * from.y + to.y) / 3});
        append_point(outline, ' ', (IbfPoint){to.x, (from.y + 2 * to.y) / 3});
        append_point(outline, ' ', to);
        break;
    case IBF_CURVE_STUBS:
        append_point(outline, 'l', via);
        append_point(outline, 'M', to);
        append_point(outline, 'l', (IbfPoint){-via.x, -via.y});
        break;
    }
}

void ibf_canvas_outline(IbfCanvas *canvas, const GString *outline, IbfPen pen)
{
    g_string_append_printf(canvas, "<path d=\"%s\"", outline->str);
    end_shape(canvas, "path", pen);
}

void ibf_canvas_slanted_box(IbfCanvas *canvas, IbfBox bounds, double rise, IbfPen pen)
{
    const double right = bounds.x + bounds.width, bottom = bounds.y + bounds.height;
    g_autoptr(GString) outline = g_string_new(NULL);
    append_point(outline, 'M', (IbfPoint){bounds.x, bounds.y + rise});
    append_point(outline, 'L', (IbfPoint){right, bounds.y});
    append_point(outline, 'L', (IbfPoint){right, bottom - rise});
    append_point(outline, 'L', (IbfPoint){bounds.x, bottom});
    ibf_canvas_outline(canvas, g_string_append_c(outline, 'Z'), pen);
}

void ibf_canvas_curve(IbfCanvas *canvas, const IbfCurve *curve, IbfPen pen)
{
    g_autoptr(GString) outline = g_string_new(NULL);
    ibf_outline_add(outline, curve);
    ibf_canvas_outline(canvas, outline, pen);
}

void ibf_canvas_text(IbfCanvas *canvas, IbfPoint at, IbfFont font, const char *text)
{
    static const char *const anchors[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
    g_string_append(canvas, "<text");
    set_number(canvas, "x", at.x);
    set_number(canvas, "y", at.y + 0.35 * font.size);
    set_number(canvas, "font-size", font.size);
    g_string_append_printf(canvas, " fill=\"%s\"%s%s>", font.colour, anchors[font.align],
                           font.bold ? " font-weight=\"600\"" : "");
    ibf_markup_append(canvas, text);
    g_string_append(canvas, "</text>\n");
}

void ibf_canvas_key(IbfCanvas *canvas, IbfPoint *at, double right, IbfPen pen, const char *text)
{
    const double width = 18 + ibf_text_width(text, 11.5);
    if (at->x > IBF_MARGIN && at->x + width > right)
        *at = (IbfPoint){IBF_MARGIN, at->y + 22};
    pen.radius = pen.radius > 0 ? pen.radius : 3;
    ibf_canvas_box(canvas, (IbfBox){at->x, at->y - 6, 12, 12}, pen);
    ibf_canvas_text(canvas, (IbfPoint){at->x + 18, at->y}, (IbfFont){12, .colour = IBF_MUTED},
                    text);
    at->x += width + 14;
}

double ibf_text_width(const char *text, double size)
{
    return LETTER_WIDTH * size * (double)g_utf8_strlen(text, -1);
}

char *ibf_text_fitted(const char *text, double size, double width)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    const long length = g_utf8_strlen(valid, -1);
    const long room = MAX(lround(width / (LETTER_WIDTH * size)), 3);
    if (length <= room)
        return g_steal_pointer(&valid);
    const long head = (room - 1) / 3;
    return g_strdup_printf("%.*s…%s", (int)(g_utf8_offset_to_pointer(valid, head) - valid), valid,
                           g_utf8_offset_to_pointer(valid, length - (room - 1 - head)));
}
