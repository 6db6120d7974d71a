#include "report/page/page.h"

#include <string.h>

#include "ibsim/base/files/builtin.h"
#include "report/compare.h"
#include "report/findings.h"
#include "report/page/charts.h"
#include "report/page/packets.h"
#include "report/page/ranking.h"
#include "report/text/text.h"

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

static void put_verdict(GString *out, const json_t *entry)
{
    const json_t *check = json_object_get(entry, "check");
    const long long lost = ibf_get_integer(check, "unreachable");
    const long long loops = ibf_get_integer(check, "credit_loops");
    const long long lanes = ibf_get_integer(entry, "lanes");
    const char *verdict = ibf_get_text(entry, "verdict"), *manager = ibf_get_text(entry, "manager");
    const char initial[] = {g_ascii_toupper(*verdict), '\0'};
    put(out, "<div class=\"verdict %s\"><strong>%s%s</strong><p>", ibf_entry_verdict(entry),
        initial, verdict + 1);
    const bool sound = g_str_equal(verdict, "sound");
    const bool in_doubt = g_str_equal(verdict, "undetermined");
    const long long doubted = ibf_get_integer(check, "paths_in_doubt");
    if (lost)
        put(out, "%s of %s pairs of hosts %s. ", ibf_digits(lost).text,
            ibf_get_digits(check, "pairs").text,
            !doubted ? "are unreachable"
            : doubted == ibf_get_integer(check, "missing_paths")
                ? "cannot be followed"
                : "are unreachable or cannot be followed");
    else
        put(out, "All %s pairs of hosts %s. ", ibf_get_digits(check, "pairs").text,
            in_doubt ? "have a path in what was read" : "are reachable");
    if (loops)
        put(out, "%s credit loop%s %s.", ibf_digits(loops).text, loops == 1 ? "" : "s",
            ibf_get_flag(check, "loops_assume_one_lane") ? "would form if all paths shared one lane"
            : in_doubt                                   ? "may exist"
                                                         : "can deadlock the fabric");
    else
        put(out, "%s", in_doubt || lost ? "No credit loop was found." : "There is no credit loop.");
    if (in_doubt || !(sound || lost || loops))
        put(out, " The reason for the verdict is among the findings.");
    put(out, "<small>Routing: %s, on %s lane%s%s%s%s.%s</small></p></div>\n",
        ibf_get_text(entry, "engine"), ibf_digits(lanes).text, lanes == 1 ? "" : "s",
        ibf_get_flag(entry, "predicted") ? ", predicted" : "", *manager ? " for " : "", manager,
        ibf_get_flag(entry, "stock_opensm") ? "" : " Stock OpenSM cannot load these tables.");
}

static void put_tiles(GString *out, const json_t *entry)
{
    static const struct {
        IbfColumn figure;
        const char *note, *note_key;
    } tiles[] = {
        {{"hosts", .title = "Hosts"}, "servers:", "servers"},
        {{"switches", .title = "Switches"}, "boxes:", "switch_systems"},
        {{"cables", .title = "Cables"}, "planes:", "planes"},
        {{"mean_hops", "Mean hops", .decimals = 2}, "diameter:", "diameter"},
        {{"bisection_width", .title = "Bisection, links"}, "proven at least", "bisection_bound"},
        {{"max_link_load", .title = "Worst link load"}, "none goes below", "link_load_bound"},
    };
    put(out, "<dl class=\"tiles\">\n");
    for (size_t i = 0; i < G_N_ELEMENTS(tiles); i++) {
        const json_t *value = json_object_get(entry, tiles[i].figure.key);
        g_autofree char *text = ibf_cell_text(value, &tiles[i].figure);
        if (json_is_number(value))
            put(out, "<div><dt>%s</dt><dd>%s<small>%s %s</small></dd></div>\n",
                tiles[i].figure.title, text, tiles[i].note,
                ibf_get_digits(entry, tiles[i].note_key).text);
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

static void put_kind(GString *out, json_t *clues, const json_t *findings)
{
    const size_t count = json_array_size(findings);
    const size_t shown = count > ALWAYS_SHOWN + 1 ? ALWAYS_SHOWN : count;
    for (size_t i = 0; i < MIN(count, MOST_OF_A_KIND); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (i == shown)
            put(out, "<details><summary>%s more of this kind</summary>\n",
                ibf_digits((long long)(count - shown)).text);
        const char *severity = ibf_get_text(finding, "severity");
        put_clue(out, clues, severity, severity, ibf_get_text(finding, "message"),
                 ibf_get_text(finding, "code"), json_object_get(finding, "evidence"));
    }
    if (count > MOST_OF_A_KIND)
        put(out, "<p>… and %s more; <code>--json</code> lists them all.</p>\n",
            ibf_digits((long long)(count - MOST_OF_A_KIND)).text);
    if (shown < count)
        put(out, "</details>\n");
}

static void put_findings(GString *out, json_t *clues, const json_t *entry)
{
    const json_t *findings = json_object_get(entry, "findings");
    g_autoptr(json_t) kinds = json_object();
    IBF_FOR_EACH (finding, findings) {
        g_autofree char *kind =
            g_strconcat(ibf_get_text(finding, "severity"), ibf_get_text(finding, "code"), NULL);
        if (!json_object_get(kinds, kind))
            json_object_set_new(kinds, kind, json_array());
        json_array_append(json_object_get(kinds, kind), json_array_get(findings, finding_index));
    }
    put(out, "<h2>Findings</h2>\n<div class=\"card findings\">\n");
    if (!json_array_size(findings))
        put(out, "<p>None.</p>\n");
    const char *kind;
    const json_t *list;
    json_object_foreach (kinds, kind, list)
        put_kind(out, clues, list);
    put(out, "</div>\n");
}

static void put_explorer(GString *out, const IbfExhibit *exhibit, IbfColouring colouring)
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
        ibf_get_flag(exhibit->entry, "folded") ? "yes" : "");
    for (IbfColouring each = 0; each < IBF_COLOURINGS; each++) {
        put(out, "<div class=\"picture\" data-colour=\"%s\"%s>\n", ibf_colouring_names[each],
            each == colouring ? "" : " hidden");
        g_string_append_printf(out, "%s</div>\n", exhibit->pictures[each]);
    }
    put(out, "<div class=\"tip\" hidden></div>\n</div>\n"
             "<div class=\"card detail\" aria-live=\"polite\" hidden></div>\n</div>\n");
}

static void put_chart(GString *out, const json_t *chart)
{
    g_autofree char *svg = ibf_chart_svg(chart);
    put(out, "<figure data-chart=\"%s\">\n", ibf_get_text(chart, "name"));
    g_string_append_printf(out, "%s</figure>\n", svg);
}

static void put_charts(GString *out, const char *style, const json_t *charts)
{
    put(out, "<div class=\"%s\">\n", style);
    IBF_FOR_EACH (chart, charts)
        put_chart(out, chart);
    put(out, "</div>\n");
}

static void put_failures(GString *out, json_t *clues, const json_t *entry)
{
    const json_t *sweeps = json_object_get(entry, "failures");
    if (json_array_size(sweeps))
        put(out, "<h2>Single failures, the worst first</h2>\n");
    IBF_FOR_EACH (sweep, sweeps) {
        g_autoptr(json_t) charts = ibf_failure_charts(sweep);
        g_autofree char *scope = ibf_ranking_scope(sweep);
        put(out, "<div class=\"pair\">\n<div class=\"card findings\">\n<p>%s</p>\n", scope);
        IBF_FOR_EACH (rank, json_object_get(sweep, "ranking")) {
            g_autofree char *text = ibf_rank_text(sweep, rank);
            if (rank_index < MOST_RANKS)
                put_clue(out, clues, "part", ibf_get_text(sweep, "kind"), text, "",
                         json_object_get(rank, "names"));
        }
        put(out, "</div>\n");
        put_charts(out, "stack", charts);
        put(out, "</div>\n");
    }
}

static void put_packet(GString *out, const char *name, const char *packet)
{
    if (packet)
        g_string_append_printf(out, "<script type=\"text/plain\" data-packet=\"%s\">%s</script>\n",
                               name, packet);
}

static void put_exhibit(GString *out, const IbfExhibit *exhibit, IbfColouring colouring)
{
    const json_t *entry = exhibit->entry;
    g_autoptr(json_t) clues = json_array();
    g_autoptr(json_t) charts = ibf_entry_charts(entry);
    put(out, "<section class=\"entry\" id=\"entry-%s\">\n", ibf_get_text(entry, "label"));
    put_verdict(out, entry);
    put_tiles(out, entry);
    put_findings(out, clues, entry);
    put_explorer(out, exhibit, colouring);
    put(out, "<h2>Traffic and paths</h2>\n");
    put_charts(out, "charts", charts);
    put_failures(out, clues, entry);
    g_autofree char *packed = ibf_pack_json(clues);
    put_packet(out, "fabric", exhibit->fabric);
    put_packet(out, "view", exhibit->view);
    put_packet(out, "tables", exhibit->tables);
    put_packet(out, "clues", packed);
    put(out, "</section>\n");
}

static void put_tabs(GString *out, const json_t *entries)
{
    put(out, "<nav class=\"tabs\">\n");
    IBF_FOR_EACH (entry, entries) {
        g_autofree char *fabric = ibf_short_source(ibf_get_text(entry, "fabric"));
        put(out,
            "<button data-entry=\"entry-%s\"%s><b>%s</b><span>%s<small>%s · <i class=\"%s\">%s</i>"
            "</small></span></button>\n",
            ibf_get_text(entry, "label"), json_object_get(entry, "declined") ? " disabled" : "",
            ibf_get_text(entry, "label"), fabric, ibf_get_text(entry, "engine"),
            ibf_entry_verdict(entry), ibf_entry_verdict(entry));
    }
    put(out, "<a href=\"#comparison\">Compare them</a>\n</nav>\n");
}

static void put_comparison(GString *out, const json_t *entries)
{
    put(out, "<section id=\"comparison\">\n<h2>Comparison</h2>\n<div class=\"pair\">\n"
             "<div class=\"card\"><table>\n<tr><td></td>");
    IBF_FOR_EACH (entry, entries)
        put(out, "<th>%s<small>%s</small></th>", ibf_get_text(entry, "label"),
            ibf_get_text(entry, "engine"));
    put(out, "</tr>\n");
    g_autoptr(json_t) lines = ibf_comparison_lines(entries);
    IBF_FOR_EACH (line, lines) {
        const char *title = ibf_get_text(line, "title");
        put(out, "<tr class=\"%s\"><th>%s</th>", *title == ' ' ? "minor" : "", title);
        IBF_FOR_EACH (cell, json_object_get(line, "cells"))
            put(out, "<td class=\"%s\">%s</td>",
                json_is_true(json_array_get(json_object_get(line, "leads"), cell_index)) ? "leads"
                                                                                         : "",
                json_string_value(cell));
        put(out, "</tr>\n");
    }
    put(out, "</table>\n<p>Green marks the best where they differ. Tables that lose pairs or can "
             "deadlock win nothing.</p>\n");
    IBF_FOR_EACH (entry, entries)
        if (json_object_get(entry, "declined"))
            put(out, "<p>%s was declined: %s</p>\n", ibf_get_text(entry, "label"),
                ibf_get_text(entry, "declined"));
    put(out, "</div>\n");
    g_autoptr(json_t) chart = ibf_comparison_chart(entries, true);
    if (chart)
        put_chart(out, chart);
    put(out, "</div>\n</section>\n");
}

/* The fabrics' names, or their number if they are many. The caller frees it. */
static char *title_of(const json_t *entries)
{
    g_autoptr(json_t) seen = json_object();
    g_autoptr(GString) title = g_string_new(NULL);
    IBF_FOR_EACH (entry, entries) {
        const char *source = ibf_get_text(entry, "fabric");
        g_autofree char *name = ibf_short_source(source);
        if (!json_object_get(seen, source))
            g_string_append_printf(title, "%s%s", title->len ? " and " : "", name);
        json_object_set(seen, source, json_true());
    }
    return json_object_size(seen) > 2 ? g_strdup_printf("%zu fabrics", json_object_size(seen))
                                      : g_strdup(title->str);
}

char *ibf_page_text(const json_t *entries, const GPtrArray *exhibits, const char *title,
                    IbfColouring colouring)
{
    GString *out = g_string_new(NULL);
    g_autofree char *fabrics = title_of(entries);
    title = title ? title : fabrics;
    g_autofree char *script = files_ending(".js");
    const bool several = json_array_size(entries) > 1;
    put_head(out, title, script);
    put(out, "<body>\n<header><p>InfiniBand fabric report</p><h1>%s</h1></header>\n<main>\n",
        title);
    if (several)
        put_tabs(out, entries);
    for (guint i = 0; i < exhibits->len; i++)
        put_exhibit(out, exhibits->pdata[i], colouring);
    if (several)
        put_comparison(out, entries);
    put(out, "</main>\n<footer>Made by ibfab " IBF_VERSION ". Hops count switches crossed. "
             "Throughput comes from a model of steady flows, not from measurement.</footer>\n");
    g_string_append_printf(out, "<script>%s</script>\n</body>\n</html>\n", script);
    return g_string_free(out, FALSE);
}
