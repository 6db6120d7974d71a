#include "report/draw/chart.h"

#include <math.h>

#include "report/draw/canvas.h"

enum {
    WIDTH = 592, /* two fit under a fabric */
    RIGHT = WIDTH - IBF_MARGIN,
    PLOT_HEIGHT = 170,
    TEXT_BAR = 36, /* characters */
    TEXT_LABEL = 28,
};

typedef struct {
    double value;
    char text[32];
} Bar;

static void free_chart(void *data)
{
    IbfChart *chart = data;
    g_free(chart->name);
    g_free(chart->title);
    g_free(chart->subtitle);
    g_free(chart->axis);
    g_strfreev(chart->series);
    g_ptr_array_unref(chart->labels);
    g_array_unref(chart->bars);
    g_free(chart);
}

GPtrArray *ibf_charts_new(void)
{
    return g_ptr_array_new_with_free_func(free_chart);
}

IbfChart *ibf_charts_add(GPtrArray *charts, const char *name, const char *title,
                         const char *subtitle, const char *const *series)
{
    IbfChart *chart = g_new(IbfChart, 1);
    *chart = (IbfChart){g_strdup(name),
                        g_strdup(title),
                        g_strdup(subtitle),
                        g_strdupv(series ? (char **)series : (char *[]){"", NULL}),
                        g_ptr_array_new_with_free_func(g_free),
                        .bars = g_array_new(FALSE, FALSE, sizeof(Bar))};
    g_ptr_array_add(charts, chart);
    return chart;
}

void ibf_chart_add_row(IbfChart *chart, const char *label)
{
    g_ptr_array_add(chart->labels, g_utf8_make_valid(label, -1));
}

void ibf_chart_add_bar(IbfChart *chart, double value, const char *text)
{
    Bar bar = {.value = value};
    g_strlcpy(bar.text, text, sizeof bar.text);
    g_array_append_val(chart->bars, bar);
}

typedef struct {
    const IbfChart *chart;
    char **labels;
    size_t row_count, series_count;
    double full;
    long longest_label, longest_text, longest_series; /* in characters */
} Plot;

static const Bar *bars_of(const Plot *plot, size_t row)
{
    return &g_array_index(plot->chart->bars, Bar, row * plot->series_count);
}

static Plot plot_of(const IbfChart *chart)
{
    Plot plot = {chart, (char **)chart->labels->pdata, chart->labels->len,
                 g_strv_length(chart->series), .full = chart->full};
    for (size_t row = 0; row < plot.row_count; row++) {
        const Bar *bars = bars_of(&plot, row);
        plot.longest_label = MAX(plot.longest_label, g_utf8_strlen(plot.labels[row], -1));
        for (size_t s = 0; s < plot.series_count; s++) {
            plot.full = MAX(plot.full, bars[s].value);
            plot.longest_text = MAX(plot.longest_text, g_utf8_strlen(bars[s].text, -1));
            plot.longest_series = MAX(plot.longest_series, g_utf8_strlen(chart->series[s], -1));
        }
    }
    plot.full = plot.full > 0 ? plot.full : 1;
    return plot;
}

static const char *colour_of(const Plot *plot, size_t series)
{
    static const char *const colours[] = {IBF_BLUE,  IBF_TEAL,  IBF_VIOLET, IBF_AMBER,
                                          "#d9569b", "#4c9a2a", IBF_MUTED,  "#66a3e8"};
    return plot->chart->harm && !series ? IBF_ORANGE : colours[series % G_N_ELEMENTS(colours)];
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
    for (size_t row = 0; row < plot->row_count; row++) {
        const Bar *bars = bars_of(plot, row);
        const bool faint = plot->chart->has_reference && row + 1 == plot->row_count;
        g_autofree char *label = ibf_text_fitted(plot->labels[row], 12, label_room);
        ibf_canvas_text(canvas,
                        (IbfPoint){left - 12, y + pitch * (double)plot->series_count / 2 - 1},
                        (IbfFont){12, IBF_INK, .align = IBF_ALIGN_END}, label);
        for (size_t s = 0; s < plot->series_count; s++) {
            ibf_canvas_box(canvas, (IbfBox){left, y, room, thick},
                           (IbfPen){IBF_PANEL, .radius = 3});
            ibf_canvas_box(canvas, (IbfBox){left, y, length_of(plot, bars[s].value, room), thick},
                           (IbfPen){faint ? IBF_FAINT : colour_of(plot, s), .radius = 3});
            ibf_canvas_text(canvas, (IbfPoint){RIGHT, y + thick / 2},
                            (IbfFont){12, IBF_INK, .align = IBF_ALIGN_END}, bars[s].text);
            y += pitch;
        }
        y += plot->series_count > 1 ? 10 : 5;
    }
    return y + 14;
}

static double draw_columns(IbfCanvas *canvas, const Plot *plot, double top)
{
    const double base = top + 14 + PLOT_HEIGHT, series = (double)plot->series_count;
    const double pitch = (double)(RIGHT - IBF_MARGIN) / (double)MAX(plot->row_count, 1);
    const double thick = MIN(0.84 * pitch / series, 56);
    const size_t every = (size_t)ceil((width_of(plot->longest_label, 11.5) + 6) / pitch);
    const double size =
        MIN(11.5, MAX(thick, 0.9 * pitch / series) / width_of(plot->longest_text, 1));
    const IbfFont below = {11.5, IBF_MUTED, .align = IBF_ALIGN_MIDDLE};
    bool peaked = false;
    for (size_t row = 0; row < plot->row_count; row++) {
        const Bar *bars = bars_of(plot, row);
        const double middle = IBF_MARGIN + pitch * ((double)row + 0.5);
        for (size_t s = 0; s < plot->series_count; s++) {
            const double height = length_of(plot, bars[s].value, PLOT_HEIGHT);
            const double x = middle + thick * ((double)s - series / 2);
            g_autofree char *hint = g_strconcat(plot->labels[row], ": ", bars[s].text, NULL);
            if (height <= 0)
                continue;
            ibf_canvas_box(canvas, (IbfBox){x + 0.5, base - height, MAX(thick - 1, 1), height},
                           (IbfPen){colour_of(plot, s), .radius = 2, .hint = hint});
            /* Where the figures do not all fit, that of the highest bar gives the scale. */
            const bool peak = !peaked && bars[s].value >= plot->full;
            peaked |= peak;
            if (size >= 8 || peak)
                ibf_canvas_text(
                    canvas, (IbfPoint){x + thick / 2, base - height - 9},
                    (IbfFont){size >= 8 ? size : 11, IBF_INK, .align = IBF_ALIGN_MIDDLE},
                    bars[s].text);
        }
        if (row % every == 0)
            ibf_canvas_text(canvas, (IbfPoint){middle, base + 13}, below, plot->labels[row]);
    }
    ibf_canvas_curve(canvas, &(IbfCurve){{IBF_MARGIN, base}, .to = {RIGHT, base}},
                     (IbfPen){.stroke = IBF_FAINT});
    ibf_canvas_text(canvas, (IbfPoint){WIDTH / 2.0, base + 33}, below, plot->chart->axis);
    return base + 54;
}

char *ibf_chart_svg(const IbfChart *chart)
{
    const Plot plot = plot_of(chart);
    IbfCanvas *canvas = ibf_canvas_new();
    IbfPoint at = {IBF_MARGIN, IBF_HEADING_HEIGHT + 4};
    for (size_t s = 0; plot.series_count > 1 && s < plot.series_count; s++) {
        g_autofree char *name = ibf_text_fitted(chart->series[s], 12, RIGHT - 2 * IBF_MARGIN);
        ibf_canvas_key(canvas, &at, RIGHT, (IbfPen){.fill = colour_of(&plot, s)}, name);
    }
    const double top = at.y + (plot.series_count > 1 ? 20 : 0);
    const double height =
        chart->axis ? draw_columns(canvas, &plot, top) : draw_bars(canvas, &plot, top);
    return ibf_canvas_finish(canvas, WIDTH, height, chart->title, chart->subtitle);
}

static void write_padded(GString *out, const char *text, long width)
{
    g_autofree char *printable = ibf_printable(text);
    g_autofree char *fitted = ibf_text_fitted(printable, 1, width_of(width, 1));
    g_string_append_printf(out, "%s%*s  ", fitted, (int)MAX(width - g_utf8_strlen(fitted, -1), 0),
                           "");
}

void ibf_chart_write(GString *out, const IbfChart *chart, bool colour)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    static const int hues[] = {34, 36, 35, 32};
    const Plot plot = plot_of(chart);
    g_string_append_printf(out, "\n%s%s%s\n", colour ? "\033[1m" : "", chart->title,
                           colour ? "\033[0m" : "");
    for (size_t row = 0; row < plot.row_count; row++) {
        const Bar *bars = bars_of(&plot, row);
        for (size_t s = 0; s < plot.series_count; s++) {
            const long length = lround(length_of(&plot, bars[s].value, 8 * TEXT_BAR));
            write_padded(out, s ? "" : plot.labels[row], MIN(plot.longest_label, TEXT_LABEL));
            if (plot.series_count > 1)
                write_padded(out, chart->series[s], MIN(plot.longest_series, 8));
            g_string_append_printf(out, "%*s ", (int)plot.longest_text, bars[s].text);
            if (colour)
                g_string_append_printf(out, "\033[%dm",
                                       chart->harm ? 33 : hues[s % G_N_ELEMENTS(hues)]);
            for (long i = 0; i < length / 8; i++)
                g_string_append(out, "█");
            g_string_append_printf(out, "%s%s\n", eighths[length % 8], colour ? "\033[0m" : "");
        }
    }
}
