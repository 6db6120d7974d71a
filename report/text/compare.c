#include "report/compare.h"

#include <math.h>
#include <string.h>

#include "report/text/table.h"
#include "report/text/text.h"

enum {
    SCREEN_WIDTH = 80
};

typedef enum {
    NEITHER = 0,
    LOWER = -1,
    HIGHER = 1,
} Better;

typedef struct {
    IbfFigure figure; /* IBF_FIGURE_NONE for the throughput under a pattern */
    const char *title, *topic;
    double usual; /* left out if `quiet`, and all have this value */
    guint pattern;
    IbfFigure unless_as; /* left out if it only repeats this */
    IbfFigure given;     /* it is ranked only if all entries agree in this */
    Better better;
    int decimals;
    bool flag, quiet;
    bool by_host; /* left out if all have as many hosts */
    bool routed;  /* it depends on the tables */
} Figure;

static const Figure cabling[] = {
    {IBF_FIGURE_HOSTS, .title = "Hosts"},
    {IBF_FIGURE_HOST_GBPS, .title = "Host rate, Gb/s"},
    {IBF_FIGURE_PLANES, .title = "Planes", .quiet = true, .usual = 1},
    {IBF_FIGURE_SWITCHES, "Switches", "switches", .better = LOWER, .given = IBF_FIGURE_HOSTS},
    {IBF_FIGURE_SWITCH_SYSTEMS, "Switch boxes", "boxes", .better = LOWER,
     .unless_as = IBF_FIGURE_SWITCHES, .given = IBF_FIGURE_HOSTS},
    {IBF_FIGURE_CABLES, "Cables", "cables", .better = LOWER, .given = IBF_FIGURE_HOSTS},
    {IBF_FIGURE_COST, "Cost", "cost", .better = LOWER, .given = IBF_FIGURE_HOSTS},
    {IBF_FIGURE_COST_PER_HOST, "  for each host", "cost for each host", .better = LOWER,
     .by_host = true},
    {IBF_FIGURE_WATTS, "Power, W", "power", .better = LOWER, .given = IBF_FIGURE_HOSTS},
    {IBF_FIGURE_DIAMETER, "Diameter", "diameter", .better = LOWER},
    {IBF_FIGURE_BISECTION_WIDTH, .title = "Bisection width, links"},
    {IBF_FIGURE_BISECTION_BOUND, .title = "  proven at least"},
    {IBF_FIGURE_BISECTION_GBPS, .title = "Bisection, Gb/s"},
    {IBF_FIGURE_BISECTION_GBPS_BOUND, .title = "  proven at least",
     .unless_as = IBF_FIGURE_BISECTION_GBPS},
    {IBF_FIGURE_MEAN_HOPS, "Mean hops", "hops", .better = LOWER, .decimals = 2, .routed = true},
    {IBF_FIGURE_MAX_LINK_LOAD, "Worst link load", "link load", .better = LOWER,
     .given = IBF_FIGURE_HOSTS, .routed = true},
    {IBF_FIGURE_LINK_LOAD_BOUND, .title = "  no routing goes below"},
};

static const Figure verdicts[] = {
    {IBF_FIGURE_LANES, "Lanes", "lanes", .better = LOWER, .routed = true},
    {IBF_FIGURE_STOCK_OPENSM, .title = "Loads in stock OpenSM", .flag = true, .quiet = true,
     .usual = 1},
    {IBF_FIGURE_UNREACHABLE, .title = "Unreachable pairs", .quiet = true},
    {IBF_FIGURE_LOOP_FREE, .title = "Free of credit loops", .flag = true},
};

/* As it is shown, so that equal cells never differ in rank. NAN if there is none. */
static double value_of(const IbfEntry *entry, const Figure *figure)
{
    const double scale = pow(10, figure->decimals + (figure->figure ? 0 : 2));
    return round(scale * (figure->figure ? entry->figures[figure->figure]
                                         : ibf_entry_throughput(entry, figure->pattern).mean)) /
           scale;
}

/* The caller frees it. */
static char *text_of(const IbfEntry *entry, const Figure *figure)
{
    const double value = value_of(entry, figure);
    if (isnan(value) || figure->flag)
        return g_strdup(isnan(value) ? "-" : value ? "yes" : "NO");
    return !figure->decimals ? ibf_count_cell((uint64_t)value).text
           : figure->figure  ? ibf_real_cell(value, figure->decimals).text
                             : ibf_share_cell(value, figure->decimals).text;
}

/* Tables that lose pairs or can deadlock win nothing, however good their figures look. */
static bool may_win(const IbfEntry *entry, const Figure *figure)
{
    return !figure->routed || !ibf_entry_flaw(entry);
}

static double doubt_of(const IbfEntry *entry, const Figure *figure)
{
    return figure->figure ? 0 : fmax(ibf_entry_throughput(entry, figure->pattern).confidence, 0);
}

static bool beats(const IbfEntry *one, const IbfEntry *other, const Figure *figure)
{
    return (value_of(one, figure) - value_of(other, figure)) * figure->better >
           hypot(doubt_of(one, figure), doubt_of(other, figure));
}

static const IbfEntry *entry_at(const GPtrArray *entries, guint index)
{
    return entries->pdata[index];
}

/* Those that do not know the figure agree. */
static bool all_agree(const GPtrArray *entries, IbfFigure figure)
{
    for (guint i = 1; i < entries->len; i++)
        if (fmax(entry_at(entries, i)->figures[figure], 0) !=
            fmax(entry_at(entries, 0)->figures[figure], 0))
            return false;
    return true;
}

static bool leads(const IbfEntry *entry, const GPtrArray *entries, const Figure *figure)
{
    bool ahead = false;
    for (guint i = 0; i < entries->len; i++) {
        if (may_win(entries->pdata[i], figure) && beats(entries->pdata[i], entry, figure))
            return false;
        ahead |= beats(entry, entries->pdata[i], figure);
    }
    return ahead && may_win(entry, figure) && all_agree(entries, figure->given);
}

static void add_line(GPtrArray *lines, const GPtrArray *entries, const Figure *figure)
{
    bool telling = false;
    for (guint i = 0; i < entries->len; i++) {
        const double value = value_of(entries->pdata[i], figure);
        telling |= !isnan(value) && !(figure->quiet && value == figure->usual) &&
                   value != round(entry_at(entries, i)->figures[figure->unless_as]);
    }
    if (!telling || (figure->by_host && all_agree(entries, IBF_FIGURE_HOSTS)))
        return;
    IbfComparisonLine *line = g_malloc(sizeof *line + entries->len * sizeof *line->cells);
    g_strlcpy(line->title, figure->title, sizeof line->title);
    g_strlcpy(line->topic, figure->topic ? figure->topic : "", sizeof line->topic);
    for (guint i = 0; i < entries->len; i++) {
        g_autofree char *text = text_of(entries->pdata[i], figure);
        g_strlcpy(line->cells[i].text, text, sizeof line->cells[i].text);
        line->cells[i].leads = leads(entries->pdata[i], entries, figure);
    }
    g_ptr_array_add(lines, line);
}

GPtrArray *ibf_comparison_lines(const GPtrArray *entries)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(cabling); i++)
        add_line(lines, entries, &cabling[i]);
    const IbfEntry *routed = ibf_first_routed(entries);
    for (guint i = 0; i < routed->throughputs->len; i++) {
        const char *pattern = ibf_entry_throughput(routed, i).pattern;
        g_autofree char *title = g_strconcat("Throughput, ", pattern, NULL);
        g_autofree char *topic = g_strconcat(pattern, " traffic", NULL);
        add_line(lines, entries,
                 &(Figure){IBF_FIGURE_NONE, title, topic, .pattern = i, .better = HIGHER,
                           .decimals = 1, .routed = true, .given = IBF_FIGURE_HOST_GBPS});
    }
    for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++)
        add_line(lines, entries, &verdicts[i]);
    return lines;
}

static void end_line(GString *out)
{
    while (out->len && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

/* Entries that do not fit across the screen go into further blocks. */
static void write_blocks(GString *out, const GPtrArray *entries, const GPtrArray *lines)
{
    const size_t count = entries->len;
    int title_width = 0, width = 6;
    IBF_EACH_POINTER (const IbfComparisonLine *, line, lines) {
        title_width = MAX(title_width, (int)strlen(line->title));
        for (size_t i = 0; i < count; i++)
            width = MAX(width, (int)strlen(line->cells[i].text));
    }
    const size_t across = (size_t)MAX((SCREEN_WIDTH - title_width) / (width + 4), 1);
    for (size_t first = 0; first < count; first += across) {
        const size_t end = MIN(first + across, count);
        g_string_append_printf(out, "\n%*s", title_width, "");
        for (size_t i = first; i < end; i++)
            g_string_append_printf(out, "  %*s  ", width, entry_at(entries, (guint)i)->label);
        end_line(out);
        IBF_EACH_POINTER (const IbfComparisonLine *, line, lines) {
            g_string_append_printf(out, "%-*s", title_width, line->title);
            for (size_t i = first; i < end; i++)
                g_string_append_printf(out, "  %*s %c", width, line->cells[i].text,
                                       line->cells[i].leads ? '*' : ' ');
            end_line(out);
        }
    }
}

static void write_summary(GString *out, const GPtrArray *entries, const GPtrArray *lines)
{
    const gsize table_end = out->len;
    for (guint i = 0; i < entries->len; i++) {
        gsize line_start = 0;
        IBF_EACH_POINTER (const IbfComparisonLine *, line, lines) {
            if (!line->cells[i].leads)
                continue;
            if (!line_start) {
                line_start = out->len;
                g_string_append_printf(out, "%s* %s leads in:", out->len == table_end ? "\n" : "",
                                       entry_at(entries, i)->label);
            } else if (out->len - line_start + strlen(line->topic) + 2 > SCREEN_WIDTH) {
                line_start = out->len;
                g_string_append(out, "\n ");
            }
            g_string_append_printf(out, " %s,", line->topic);
        }
        if (line_start)
            g_string_append_c(g_string_truncate(out, out->len - 1), '\n');
    }
}

void ibf_write_comparison(GString *out, const GPtrArray *entries)
{
    IBF_EACH_POINTER (const IbfEntry *, entry, entries)
        g_string_append_printf(out, "%s: %s, %s%s\n", entry->label, entry->fabric, entry->engine,
                               entry->declined ? " (declined)" : "");
    g_autoptr(GPtrArray) lines = ibf_comparison_lines(entries);
    write_blocks(out, entries, lines);
    write_summary(out, entries, lines);
}

static IbfCell whole_cell(double number)
{
    return isnan(number) ? ibf_text_cell(NULL) : ibf_count_cell((uint64_t)llround(number));
}

static IbfCell throughput_cell(const IbfDesign *design)
{
    return ibf_share_cell(ibf_entry_throughput(design->entry, 0).mean, 1);
}

void ibf_write_designs(GString *out, const IbfDesigns *designs, const IbfCompareOptions *options)
{
    const GPtrArray *ranked = designs->ranked;
    const bool priced = options->prices != NULL;
    guint unbeaten = 0;
    bool powered = false;
    IBF_EACH_POINTER (const IbfDesign *, design, ranked) {
        unbeaten += !design->beaten_by;
        powered |= !isnan(design->entry->figures[IBF_FIGURE_WATTS]);
    }
    ibf_write_field(out, "Tried", "%u designs, routed by %s", designs->tried->len, designs->engine);
    ibf_write_field(out, "Unbeaten", "%u, on %s and on throughput under %s traffic", unbeaten,
                    priced ? "cost" : "the number of switches",
                    ibf_pattern_name(options->patterns[0]));
    if (designs->baseline) {
        const double cost = fmax(designs->baseline->cost, 0);
        g_autofree char *throughput = throughput_cell(designs->baseline).text;
        ibf_write_field(out, "Full fat tree", "%s for %s%s%s", throughput ? throughput : "-",
                        priced ? "a cost of " : "", ibf_digits((uint64_t)llround(cost)).text,
                        priced      ? ""
                        : cost == 1 ? " switch"
                                    : " switches");
    }
    g_autoptr(IbfTextTable) table = ibf_text_table_new(
        "Cost\tWatts\tSwitches\tCables\tHosts\tThroughput\tLanes\tUnbeaten\tGenerator");
    IBF_EACH_POINTER (const IbfDesign *, design, ranked) {
        const double *figures = design->entry->figures;
        IBF_TABLE_ROW(table, ibf_cell_if(priced, whole_cell(design->cost)),
                      ibf_cell_if(powered, whole_cell(figures[IBF_FIGURE_WATTS])),
                      whole_cell(figures[IBF_FIGURE_SWITCHES]),
                      whole_cell(figures[IBF_FIGURE_CABLES]), whole_cell(figures[IBF_FIGURE_HOSTS]),
                      throughput_cell(design), whole_cell(figures[IBF_FIGURE_LANES]),
                      ibf_cell_if(unbeaten < ranked->len, ibf_flag_cell(!design->beaten_by)),
                      ibf_text_cell(design->generator));
    }
    if (ranked->len)
        ibf_text_table_write(table, 0, g_string_append_c(out, '\n'));
}
