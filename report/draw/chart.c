#include "report/draw/chart.h"

#include <math.h>

#include "ibsim/base/text/text.h"
#include "report/draw/canvas.h"

enum {
    WIDTH = 592, /* two fit under a fabric */
    RIGHT = WIDTH - IBF_MARGIN,
    PLOT_HEIGHT = 170,
    TEXT_BAR = 36, /* characters */
    TEXT_LABEL = 28,
};

json_t *ibf_chart_new(const char *name, const char *title, const char *subtitle,
                      const char *const *series)
{
    json_t *names = json_array();
    for (; *series; series++)
        json_array_append_new(names, ibf_json_text(*series));
    return json_pack("{s:s, s:o, s:o, s:o, s:[]}", "name", name, "title", ibf_json_text(title),
                     "subtitle", ibf_json_text(subtitle), "series", names, "rows");
}

json_t *ibf_chart_add_row(json_t *chart, const char *label)
{
    json_t *row = json_pack("{s:o, s:[], s:[]}", "label", ibf_json_text(label), "values", "texts");
    json_array_append_new(json_object_get(chart, "rows"), row);
    return row;
}

void ibf_row_add_bar(json_t *row, double value, const char *text)
{
    json_array_append_new(json_object_get(row, "values"), json_real(value));
    json_array_append_new(json_object_get(row, "texts"), json_string(text));
}

typedef struct {
    const json_t *rows, *series;
    size_t row_count, series_count;
    double full;
    long longest_label, longest_text, longest_series; /* in characters */
    bool harm;
} Plot;

static double value_at(const json_t *row, size_t series)
{
    return json_number_value(json_array_get(json_object_get(row, "values"), series));
}

static const char *text_at(const json_t *row, size_t series)
{
    return json_string_value(json_array_get(json_object_get(row, "texts"), series));
}

static const char *series_name(const Plot *plot, size_t series)
{
    return json_string_value(json_array_get(plot->series, series));
}

static Plot plot_of(const json_t *chart)
{
    Plot plot = {json_object_get(chart, "rows"), json_object_get(chart, "series"),
                 .full = ibf_get_number(chart, "full"), .harm = ibf_get_flag(chart, "harm")};
    plot.row_count = json_array_size(plot.rows);
    plot.series_count = json_array_size(plot.series);
    IBF_FOR_EACH (row, plot.rows) {
        plot.longest_label = MAX(plot.longest_label, g_utf8_strlen(ibf_get_text(row, "label"), -1));
        for (size_t s = 0; s < plot.series_count; s++) {
            plot.full = MAX(plot.full, value_at(row, s));
            plot.longest_text = MAX(plot.longest_text, g_utf8_strlen(text_at(row, s), -1));
            plot.longest_series =
                MAX(plot.longest_series, g_utf8_strlen(series_name(&plot, s), -1));
        }
    }
    plot.full = plot.full > 0 ? plot.full : 1;
    return plot;
}

static const char *colour_of(const Plot *plot, size_t series)
{
    static const char *const colours[] = {IBF_BLUE,  IBF_TEAL,  IBF_VIOLET, IBF_AMBER,
                                          "#d9569b", "#4c9a2a", IBF_MUTED,  "#66a3e8"};
    return plot->harm && !series ? IBF_ORANGE : colours[series % G_N_ELEMENTS(colours)];
}

/* Whatever is not nothing can be seen. */
static double length_of(const Plot *plot, double value, double room)
{
    return value > 0 ? MAX(room * value / plot->full, 1.5) : 0;
}

static double width_of(long characters, double size)
{
    return (double)characters * ibf_text_width("0", size);
}

/* Both return the lower edge. */
static double draw_bars(IbfCanvas *canvas, const Plot *plot, double y)
{
    const double label_room = MIN(width_of(plot->longest_label, 12), 210);
    const double left = IBF_MARGIN + label_room + 12;
    const double room = RIGHT - left - width_of(plot->longest_text, 12) - 8;
    const double thick = plot->series_count > 1 ? 13 : 16, pitch = thick + 2;
    IBF_FOR_EACH (row, plot->rows) {
        g_autofree char *label = ibf_text_fitted(ibf_get_text(row, "label"), 12, label_room);
        ibf_canvas_text(canvas,
                        (IbfPoint){left - 12, y + pitch * (double)plot->series_count / 2 - 1},
                        (IbfFont){12, IBF_INK, .align = IBF_ALIGN_END}, label);
        for (size_t s = 0; s < plot->series_count; s++) {
            ibf_canvas_box(canvas, (IbfBox){left, y, room, thick},
                           (IbfPen){IBF_PANEL, .radius = 3});
            ibf_canvas_box(canvas,
                           (IbfBox){left, y, length_of(plot, value_at(row, s), room), thick},
                           (IbfPen){ibf_get_flag(row, "reference") ? IBF_FAINT : colour_of(plot, s),
                                    .radius = 3});
            ibf_canvas_text(canvas, (IbfPoint){RIGHT, y + thick / 2},
                            (IbfFont){12, IBF_INK, .align = IBF_ALIGN_END}, text_at(row, s));
            y += pitch;
        }
        y += plot->series_count > 1 ? 10 : 5;
    }
    return y + 14;
}

static double draw_columns(IbfCanvas *canvas, const Plot *plot, double top, const char *axis)
{
    const double base = top + 14 + PLOT_HEIGHT, series = (double)plot->series_count;
    const double pitch = (double)(RIGHT - IBF_MARGIN) / (double)MAX(plot->row_count, 1);
    const double thick = MIN(0.84 * pitch / series, 56);
    const size_t every = (size_t)ceil((width_of(plot->longest_label, 11.5) + 6) / pitch);
    const double size =
        MIN(11.5, MAX(thick, 0.9 * pitch / series) / width_of(plot->longest_text, 1));
    const IbfFont below = {11.5, IBF_MUTED, .align = IBF_ALIGN_MIDDLE};
    bool peaked = false;
    IBF_FOR_EACH (row, plot->rows) {
        const double middle = IBF_MARGIN + pitch * ((double)row_index + 0.5);
        for (size_t s = 0; s < plot->series_count; s++) {
            const double height = length_of(plot, value_at(row, s), PLOT_HEIGHT);
            const double x = middle + thick * ((double)s - series / 2);
            g_autofree char *hint =
                g_strconcat(ibf_get_text(row, "label"), ": ", text_at(row, s), NULL);
            if (height <= 0)
                continue;
            ibf_canvas_box(canvas, (IbfBox){x + 0.5, base - height, MAX(thick - 1, 1), height},
                           (IbfPen){colour_of(plot, s), .radius = 2, .hint = hint});
            /* Where the figures do not all fit, that of the highest bar gives the scale. */
            const bool peak = !peaked && value_at(row, s) >= plot->full;
            peaked |= peak;
            if (size >= 8 || peak)
                ibf_canvas_text(
                    canvas, (IbfPoint){x + thick / 2, base - height - 9},
                    (IbfFont){size >= 8 ? size : 11, IBF_INK, .align = IBF_ALIGN_MIDDLE},
                    text_at(row, s));
        }
        if (row_index % every == 0)
            ibf_canvas_text(canvas, (IbfPoint){middle, base + 13}, below,
                            ibf_get_text(row, "label"));
    }
    ibf_canvas_curve(canvas, &(IbfCurve){{IBF_MARGIN, base}, .to = {RIGHT, base}},
                     (IbfPen){.stroke = IBF_FAINT});
    ibf_canvas_text(canvas, (IbfPoint){WIDTH / 2.0, base + 33}, below, axis);
    return base + 54;
}

char *ibf_chart_svg(const json_t *chart)
{
    const Plot plot = plot_of(chart);
    IbfCanvas *canvas = ibf_canvas_new();
    IbfPoint at = {IBF_MARGIN, IBF_HEADING_HEIGHT + 4};
    for (size_t s = 0; plot.series_count > 1 && s < plot.series_count; s++) {
        g_autofree char *name = ibf_text_fitted(series_name(&plot, s), 12, RIGHT - 2 * IBF_MARGIN);
        ibf_canvas_key(canvas, &at, RIGHT, (IbfPen){.fill = colour_of(&plot, s)}, name);
    }
    const double top = at.y + (plot.series_count > 1 ? 20 : 0);
    const char *axis = ibf_get_text(chart, "axis");
    const double height =
        *axis ? draw_columns(canvas, &plot, top, axis) : draw_bars(canvas, &plot, top);
    return ibf_canvas_finish(canvas, WIDTH, height, ibf_get_text(chart, "title"),
                             ibf_get_text(chart, "subtitle"));
}

static void write_padded(GString *out, const char *text, long width)
{
    g_autofree char *printable = ibf_printable(text);
    g_autofree char *fitted = ibf_text_fitted(printable, 1, width_of(width, 1));
    g_string_append_printf(out, "%s%*s  ", fitted, (int)MAX(width - g_utf8_strlen(fitted, -1), 0),
                           "");
}

void ibf_chart_write(GString *out, const json_t *chart, bool colour)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    static const int hues[] = {34, 36, 35, 32};
    const Plot plot = plot_of(chart);
    g_string_append_printf(out, "\n%s%s%s\n", colour ? "\033[1m" : "", ibf_get_text(chart, "title"),
                           colour ? "\033[0m" : "");
    IBF_FOR_EACH (row, plot.rows) {
        for (size_t s = 0; s < plot.series_count; s++) {
            const long length = lround(length_of(&plot, value_at(row, s), 8 * TEXT_BAR));
            write_padded(out, s ? "" : ibf_get_text(row, "label"),
                         MIN(plot.longest_label, TEXT_LABEL));
            if (plot.series_count > 1)
                write_padded(out, series_name(&plot, s), MIN(plot.longest_series, 8));
            g_string_append_printf(out, "%*s ", (int)plot.longest_text, text_at(row, s));
            if (colour)
                g_string_append_printf(out, "\033[%dm",
                                       plot.harm ? 33 : hues[s % G_N_ELEMENTS(hues)]);
            for (long i = 0; i < length / 8; i++)
                g_string_append(out, "█");
            g_string_append_printf(out, "%s%s\n", eighths[length % 8], colour ? "\033[0m" : "");
        }
    }
}
