#include "report/page/page.h"

#include <math.h>
#include <string.h>

#include "ibsim/base/files/builtin.h"
#include "ibsim/base/text/digits.h"
#include "ibsim/base/text/names.h"
#include "report/compare.h"
#include "report/fail.h"
#include "report/page/charts.h"
#include "report/page/packets.h"
#include "report/report.h"
#include "report/text/table.h"

enum {
    ALWAYS_SHOWN = 3, /* findings of one kind; the rest open on a click */
    MOST_OF_A_KIND = 200,
    MOST_RANKS = 6,
};

extern const IbfBuiltinFile ibf_page_files[];

/* Appends markup in which each "%s" stands for a text, which stays text. */
static void put(GString *out, const char *markup, ...) G_GNUC_PRINTF(2, 3);
static void put(GString *out, const char *markup, ...)
{
    va_list texts;
    va_start(texts, markup);
    for (const char *slot; (slot = strstr(markup, "%s")); markup = slot + 2) {
        g_string_append_len(out, markup, slot - markup);
        ibf_markup_append(out, va_arg(texts, const char *));
    }
    va_end(texts);
    g_string_append(out, markup);
}

/* The caller frees it. */
static char *files_ending(const char *suffix)
{
    GString *text = g_string_new(NULL);
    for (const IbfBuiltinFile *file = ibf_page_files; file->name; file++)
        if (g_str_has_suffix(file->name, suffix))
            g_string_append(text, file->text);
    return g_string_free(text, FALSE);
}

/* The browser is told to run this script alone, and to fetch nothing. */
static void put_head(GString *out, const char *title, const char *script)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *hash = g_base64_encode(digest, size);
    g_autofree char *style = files_ending(".css");
    put(out,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<title>%s · ibfab report</title>\n",
        hash, title);
    g_string_append_printf(out, "<style>\n%s</style>\n</head>\n", style);
}

static void put_verdict(GString *out, const IbfEntry *entry, const IbfCheck *check)
{
    const IbfRoutingSummary *routing = &entry->routing;
    const uint64_t lost = check->unreachable, loops = check->loop_count;
    const IbfHint pairs = ibf_digits(check->pairs.pairs);
    const char *verdict = ibf_verdict_name(entry->verdict);
    const char initial[] = {g_ascii_toupper(*verdict), '\0'};
    put(out, "<div class=\"verdict %s\"><strong>%s%s</strong><p>", ibf_entry_verdict(entry),
        initial, verdict + 1);
    const bool sound = entry->verdict == IBF_VERDICT_SOUND;
    const bool in_doubt = entry->verdict == IBF_VERDICT_UNDETERMINED;
    if (lost)
        put(out, "%s of %s pairs of hosts %s. ", ibf_digits(lost).text, pairs.text,
            !check->paths_in_doubt ? "are unreachable"
            : check->paths_in_doubt == check->missing_paths
                ? "cannot be followed"
                : "are unreachable or cannot be followed");
    else
        put(out, "All %s pairs of hosts %s. ", pairs.text,
            in_doubt ? "have a path in what was read" : "are reachable");
    if (loops)
        put(out, "%s credit loop%s %s.", ibf_digits(loops).text, loops == 1 ? "" : "s",
            check->loops_assume_one_lane ? "would form if all paths shared one lane"
            : in_doubt                   ? "may exist"
                                         : "can deadlock the fabric");
    else
        put(out, "%s", in_doubt || lost ? "No credit loop was found." : "There is no credit loop.");
    if (in_doubt || !(sound || lost || loops))
        put(out, " The reason for the verdict is among the findings.");
    put(out, "<small>Routing: %s, on %s lane%s%s%s%s.%s</small></p></div>\n", routing->engine,
        ibf_digits(routing->lanes).text, routing->lanes == 1 ? "" : "s",
        routing->predicted ? ", predicted" : "", routing->manager ? " for " : "",
        routing->manager ? routing->manager : "",
        routing->stock_opensm ? "" : " Stock OpenSM cannot load these tables from a file.");
}

static void put_tiles(GString *out, const IbfEntry *entry)
{
    static const struct {
        const char *title, *note;
        IbfFigure figure, noted;
    } tiles[] = {
        {"Hosts", "servers:", IBF_FIGURE_HOSTS, IBF_FIGURE_SERVERS},
        {"Switches", "boxes:", IBF_FIGURE_SWITCHES, IBF_FIGURE_SWITCH_SYSTEMS},
        {"Cables", "planes:", IBF_FIGURE_CABLES, IBF_FIGURE_PLANES},
        {"Mean hops", "diameter:", IBF_FIGURE_MEAN_HOPS, IBF_FIGURE_DIAMETER},
        {"Bisection, links", "proven at least", IBF_FIGURE_BISECTION_WIDTH,
         IBF_FIGURE_BISECTION_BOUND},
        {"Worst link load", "none goes below", IBF_FIGURE_MAX_LINK_LOAD,
         IBF_FIGURE_LINK_LOAD_BOUND},
    };
    put(out, "<dl class=\"tiles\">\n");
    for (size_t i = 0; i < G_N_ELEMENTS(tiles); i++) {
        const double value = entry->figures[tiles[i].figure];
        if (isnan(value))
            continue;
        g_autofree char *text = tiles[i].figure == IBF_FIGURE_MEAN_HOPS
                                    ? ibf_real_cell(value, 2).text
                                    : ibf_count_cell((uint64_t)value).text;
        put(out, "<div><dt>%s</dt><dd>%s<small>%s %s</small></dd></div>\n", tiles[i].title, text,
            tiles[i].note, ibf_digits((uint64_t)fmax(entry->figures[tiles[i].noted], 0)).text);
    }
    put(out, "</dl>\n");
}

/* A row that lights what its evidence names. That goes into `clues`, for the script. */
static void put_clue(GString *out, json_t *clues, const char *style, const char *kind,
                     const char *text, const char *aside, json_t *evidence)
{
    g_autofree char *index = g_strdup_printf("%zu", json_array_size(clues));
    json_array_append(clues, evidence);
    put(out,
        "<button class=\"clue\" data-clue=\"%s\" disabled><b class=\"%s\">%s</b><span>%s</span>"
        "<code>%s</code></button>\n",
        index, style, kind, text, aside);
}

static void put_kind(GString *out, json_t *clues, const GPtrArray *findings)
{
    const size_t count = findings->len;
    const size_t shown = count > ALWAYS_SHOWN + 1 ? ALWAYS_SHOWN : count;
    for (size_t i = 0; i < MIN(count, MOST_OF_A_KIND); i++) {
        const IbfFinding *finding = findings->pdata[i];
        if (i == shown)
            put(out, "<details><summary>%s more of this kind</summary>\n",
                ibf_digits(count - shown).text);
        const char *severity = ibf_severity_name(finding->severity);
        put_clue(out, clues, severity, severity, finding->message, finding->code,
                 finding->evidence);
    }
    if (count > MOST_OF_A_KIND)
        put(out, "<p>… and %s more; <code>--json</code> lists them all.</p>\n",
            ibf_digits(count - MOST_OF_A_KIND).text);
    if (shown < count)
        put(out, "</details>\n");
}

static void put_findings(GString *out, json_t *clues, const IbfFindings *findings)
{
    g_autoptr(GPtrArray) rest = ibf_findings_worst_first(findings);
    put(out, "<h2>Findings</h2>\n<div class=\"card findings\">\n");
    if (!rest->len)
        put(out, "<p>None.</p>\n");
    for (guint first = 0; first < rest->len; first++) {
        const IbfFinding *one = rest->pdata[first];
        if (!one)
            continue;
        g_autoptr(GPtrArray) alike = g_ptr_array_new();
        for (guint i = first; i < rest->len; i++) {
            const IbfFinding *other = rest->pdata[i];
            if (other && other->severity == one->severity && g_str_equal(other->code, one->code))
                g_ptr_array_add(alike, g_steal_pointer(&rest->pdata[i]));
        }
        put_kind(out, clues, alike);
    }
    put(out, "</div>\n");
}

static void put_explorer(GString *out, const IbfPictures *pictures, IbfColouring colouring)
{
    put(out,
        "<h2>Fabric</h2>\n<div class=\"explorer\">\n<div class=\"tools\" hidden>\n"
        "<label><input name=\"search\" type=\"search\" placeholder=\"Find a name, GUID or LID\" "
        "aria-label=\"Find\" autocomplete=\"off\"></label>\n"
        "<form><label><input name=\"from\" placeholder=\"From host\" aria-label=\"From host\" "
        "autocomplete=\"off\"></label><label><input name=\"to\" placeholder=\"To host\" "
        "aria-label=\"To host\" autocomplete=\"off\"></label><button>Trace</button></form>\n"
        "<span class=\"choice\"><button data-colour=\"load\">Load</button>"
        "<button data-colour=\"rate\">Rate</button></span>\n"
        "<button name=\"reset\">Reset</button>\n</div>\n<div class=\"stage\" data-folded=\"%s\">\n",
        pictures->map->folded ? "yes" : "");
    for (IbfColouring each = 0; each < IBF_COLOURINGS; each++) {
        put(out, "<div class=\"picture\" data-colour=\"%s\"%s>\n", ibf_colouring_names[each],
            each == colouring ? "" : " hidden");
        g_string_append_printf(out, "%s</div>\n", pictures->svg[each]);
    }
    put(out, "<div class=\"tip\" hidden></div>\n</div>\n"
             "<div class=\"card detail\" aria-live=\"polite\" hidden></div>\n</div>\n");
}

static void put_chart(GString *out, const IbfChart *chart)
{
    g_autofree char *svg = ibf_chart_svg(chart);
    put(out, "<figure data-chart=\"%s\">\n", chart->name);
    g_string_append_printf(out, "%s</figure>\n", svg);
}

static void put_charts(GString *out, const char *style, const GPtrArray *charts)
{
    put(out, "<div class=\"%s\">\n", style);
    for (guint i = 0; i < charts->len; i++)
        put_chart(out, charts->pdata[i]);
    put(out, "</div>\n");
}

static void put_rank(GString *out, json_t *clues, const IbfFailSweep *sweep,
                     const IbfHarmRank *rank)
{
    const IbfFailState *before = &sweep->baseline.before;
    const IbfFailState *after = &ibf_fail_sweep_at(sweep, rank->first)->impact.rerouted;
    g_autofree char *name = ibf_rank_name(sweep, rank);
    g_autoptr(GString) text = g_string_new(name);
    if (rank->cuts_off)
        g_string_append_printf(
            text, ": cuts off %s",
            ibf_counted(after->cut_off.hosts - before->cut_off.hosts, "host").text);
    else
        g_string_append_printf(text, ": leaves a worst link load of %s",
                               ibf_digits(after->max_link_load).text);
    if (after->pairs_lost > before->pairs_lost)
        g_string_append_printf(text, ", and loses %s pairs",
                               ibf_digits(after->pairs_lost - before->pairs_lost).text);
    if (after->credit_loop)
        g_string_append(text, "; the new tables have a credit loop");
    g_autoptr(json_t) names = ibf_rank_names_to_json(sweep, rank);
    put_clue(out, clues, "part", ibf_part_kinds[sweep->kind], text->str, "", names);
}

static void put_failures(GString *out, json_t *clues, const IbfFailSweep *sweep)
{
    const char *kind = ibf_part_kinds[sweep->kind];
    const bool partial = sweep->listed->len < sweep->part_count;
    put(out,
        "<div class=\"pair\">\n<div class=\"card findings\">\n<p>Each of %s%s fails in turn, and "
        "the fabric is rerouted. The worst link load before is %s.",
        partial ? "the busiest " : "", ibf_counted(sweep->listed->len, kind).text,
        ibf_digits(sweep->baseline.before.max_link_load).text);
    if (partial)
        put(out, " Others may do more harm: --each %s tries all %s.", kind,
            ibf_digits(sweep->part_count).text);
    put(out, "</p>\n");
    g_autoptr(GArray) ranks = ibf_sweep_ranks(sweep);
    for (guint i = 0; i < MIN(ranks->len, MOST_RANKS); i++)
        put_rank(out, clues, sweep, &g_array_index(ranks, IbfHarmRank, i));
    put(out, "</div>\n");
    g_autoptr(GPtrArray) charts = ibf_charts_new();
    ibf_chart_failures(charts, sweep);
    put_charts(out, "stack", charts);
    put(out, "</div>\n");
}

/* It frees the packet. */
static void put_packet(GString *out, const char *name, char *packet)
{
    g_string_append_printf(out, "<script type=\"text/plain\" data-packet=\"%s\">%s</script>\n",
                           name, packet);
    g_free(packet);
}

void ibf_page_add_section(IbfPage *page, const IbfReportEntry *entry, const IbfPictures *pictures)
{
    GString *out = page->sections;
    g_autoptr(json_t) clues = json_array();
    g_autoptr(GPtrArray) charts = ibf_charts_new();
    ibf_chart_entry(charts, entry);
    put(out, "<section class=\"entry\" id=\"entry-%s\">\n", entry->compared->label);
    put_verdict(out, entry->compared, entry->check);
    put_tiles(out, entry->compared);
    put_findings(out, clues, entry->findings);
    put_explorer(out, pictures, page->colouring);
    put(out, "<h2>Traffic and paths</h2>\n");
    put_charts(out, "charts", charts);
    if (entry->sweeps->len)
        put(out, "<h2>Single failures, the worst first</h2>\n");
    for (guint i = 0; i < entry->sweeps->len; i++)
        put_failures(out, clues, entry->sweeps->pdata[i]);
    if (!page->has_fabric)
        put_packet(out, "fabric", ibf_pack_fabric(pictures->map));
    page->has_fabric = true;
    uint32_t step;
    char *tables = ibf_pack_tables(entry->routing, page->room, &step);
    put_packet(out, "view", ibf_pack_view(entry, pictures, step));
    put_packet(out, "tables", tables);
    put_packet(out, "clues", ibf_pack_json(clues));
    put(out, "</section>\n");
}

static void put_tabs(GString *out, const GPtrArray *entries)
{
    put(out, "<nav class=\"tabs\">\n");
    IBF_EACH_POINTER (const IbfEntry *, entry, entries) {
        g_autofree char *fabric = g_path_get_basename(entry->fabric);
        put(out,
            "<button data-entry=\"entry-%s\"%s><b>%s</b><span>%s<small>%s · <i class=\"%s\">%s</i>"
            "</small></span></button>\n",
            entry->label, entry->declined ? " disabled" : "", entry->label, fabric, entry->engine,
            ibf_entry_verdict(entry), ibf_entry_verdict(entry));
    }
    put(out, "<a href=\"#comparison\">Compare them</a>\n</nav>\n");
}

static void put_comparison(GString *out, const GPtrArray *entries)
{
    const IbfEntry *const *each = (const IbfEntry *const *)entries->pdata;
    put(out, "<section id=\"comparison\">\n<h2>Comparison</h2>\n<div class=\"pair\">\n"
             "<div class=\"card\"><table>\n<tr><td></td>");
    for (guint i = 0; i < entries->len; i++)
        put(out, "<th>%s<small>%s</small></th>", each[i]->label, each[i]->engine);
    put(out, "</tr>\n");
    g_autoptr(GPtrArray) lines = ibf_comparison_lines(entries);
    IBF_EACH_POINTER (const IbfComparisonLine *, line, lines) {
        put(out, "<tr class=\"%s\"><th>%s</th>", *line->title == ' ' ? "minor" : "", line->title);
        for (guint i = 0; i < entries->len; i++)
            put(out, "<td class=\"%s\">%s</td>", line->cells[i].leads ? "leads" : "",
                line->cells[i].text);
        put(out, "</tr>\n");
    }
    put(out, "</table>\n<p>Green marks the best where they differ. Tables that lose pairs or can "
             "deadlock win nothing.</p>\n");
    for (guint i = 0; i < entries->len; i++)
        if (each[i]->declined)
            put(out, "<p>%s was declined: %s</p>\n", each[i]->label, each[i]->declined);
    put(out, "</div>\n");
    g_autoptr(GPtrArray) charts = ibf_charts_new();
    ibf_chart_comparison(charts, entries, true);
    if (charts->len)
        put_chart(out, charts->pdata[0]);
    put(out, "</div>\n</section>\n");
}

/* The fabrics' names, or their number if they are many. The caller frees it. */
static char *title_of(const GPtrArray *entries)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) title = g_string_new(NULL);
    IBF_EACH_POINTER (const IbfEntry *, entry, entries) {
        g_autofree char *name = g_path_get_basename(entry->fabric);
        if (g_hash_table_add(seen, entry->fabric))
            g_string_append_printf(title, "%s%s", title->len ? " and " : "", name);
    }
    const guint count = g_hash_table_size(seen);
    return count > 2 ? g_strdup_printf("%u fabrics", count) : g_strdup(title->str);
}

char *ibf_page_text(const IbfPage *page, const GPtrArray *entries)
{
    GString *out = g_string_new(NULL);
    g_autofree char *title = page->title ? g_strdup(page->title) : title_of(entries);
    g_autofree char *script = files_ending(".js");
    put_head(out, title, script);
    put(out, "<body>\n<header><p>InfiniBand fabric report</p><h1>%s</h1></header>\n<main>\n",
        title);
    if (entries->len > 1)
        put_tabs(out, entries);
    g_string_append(out, page->sections->str);
    if (entries->len > 1)
        put_comparison(out, entries);
    put(out, "</main>\n<footer>Made by ibfab " IBF_VERSION ". Hops count switches crossed. "
             "Throughput comes from a model of steady flows, not from measurement.</footer>\n");
    g_string_append_printf(out, "<script>%s</script>\n</body>\n</html>\n", script);
    return g_string_free(out, FALSE);
}
