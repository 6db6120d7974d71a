#include <errno.h>
#include <math.h>
#include <string.h>

#include "analysis/info/rates.h"
#include "analysis/info/structure.h"
#include "commands/call/defaults.h"
#include "commands/call/verdict.h"
#include "commands/check.h"
#include "commands/compare.h"
#include "commands/table.h"
#include "ibsim/base/files/output.h"
#include "ibsim/base/files/source.h"
#include "ibsim/base/text/list.h"
#include "report/page/charts.h"
#include "report/page/page.h"
#include "report/report.h"

enum {
    TABLE_ROOM = 3000000, /* bytes of a page, for the tables of all its entries */
};

#define USUAL_PATTERNS "bisection,shift,alltoall,stencil,ring"

typedef struct {
    char *path, *text;
} File;

typedef struct {
    const IbfCall *call;
    bool several;   /* entries */
    bool picture;   /* --output names an SVG file */
    unsigned kinds; /* a bit for each IbfPartKind */

    IbfPage page;      /* its room is 0 unless it is wanted */
    GArray *files;     /* of File; that of --output is the first */
    json_t *routed;    /* see ibf_report_to_json() */
    IbfFindings *last; /* all that was found of the last entry, without its name */

    /* Of the fabric in hand. */
    IbfMap *map;
    const IbfFindings *of_fabric;
} Report;

static File *file_at(const Report *report, guint index)
{
    return &g_array_index(report->files, File, index);
}

static void report_clear(Report *report)
{
    for (guint i = 0; i < report->files->len; i++) {
        g_free(file_at(report, i)->path);
        g_free(file_at(report, i)->text);
    }
    g_array_unref(report->files);
    g_string_free(report->page.sections, TRUE);
    json_decref(report->routed);
    ibf_findings_free(report->last);
    ibf_map_free(report->map);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_clear)

/* label is that of an entry, or NULL. It takes the text. */
static void add_figure(Report *report, const char *label, const char *name, char *svg)
{
    g_autofree char *file = g_strconcat(label ? label : "", label ? "-" : "", name, ".svg", NULL);
    char *path = g_build_filename(ibf_call_text(report->call, "svg", NULL), file, NULL);
    g_array_append_vals(report->files, &(File){path, svg}, 1);
}

static void add_charts(Report *report, const char *label, const GPtrArray *charts)
{
    IBF_EACH_POINTER (const IbfChart *, chart, charts)
        add_figure(report, label, chart->name, ibf_chart_svg(chart));
}

/* This is done at once, so that only one entry's tables are in memory at a time. */
static void render_entry(Report *report, const IbfReportEntry *entry)
{
    json_array_append_new(report->routed, ibf_report_entry_to_json(entry, report->map));
    g_auto(IbfPictures) pictures;
    ibf_pictures_init(&pictures, entry, report->map);
    if (report->page.room)
        ibf_page_add_section(&report->page, entry, &pictures);
    if (report->picture)
        file_at(report, 0)->text = g_strdup(pictures.svg[report->page.colouring]);
    if (!ibf_call_has(report->call, "svg"))
        return;
    const char *label = report->several ? entry->compared->label : NULL;
    for (IbfColouring each = 0; each < IBF_COLOURINGS; each++) {
        g_autofree char *name = g_strconcat("fabric-", ibf_colouring_names[each], NULL);
        add_figure(report, label, name, g_steal_pointer(&pictures.svg[each]));
    }
    g_autoptr(GPtrArray) charts = ibf_charts_new();
    ibf_chart_entry(charts, entry);
    for (guint i = 0; i < entry->sweeps->len; i++)
        ibf_chart_failures(charts, entry->sweeps->pdata[i]);
    add_charts(report, label, charts);
}

static bool see_fabric(void *data, IbfLoaded *loaded, GError **error)
{
    Report *report = data;
    IbfRouteOptions options;
    if (!ibf_loaded_route_options(loaded, &options, error))
        return false;
    const IbfGraph *graph = options.min_hops->graph;
    ibf_find_slow_links(loaded->fabric, graph, loaded->findings);
    g_auto(IbfStructure) structure;
    ibf_structure_init(&structure, loaded->fabric, options.min_hops, options.roots,
                       options.root_count, loaded->findings);
    ibf_map_free(report->map);
    report->map = ibf_map_new(loaded->fabric, graph, options.roots, options.root_count);
    report->of_fabric = loaded->findings;
    report->page.has_fabric = false;
    return true;
}

static bool see_routing(void *data, IbfLoaded *loaded, const IbfRouting *routing,
                        IbfEntry *compared, const IbfCompareOptions *options, GError **error)
{
    Report *report = data;
    const IbfCall *call = report->call;
    g_auto(IbfReportEntry) entry = {compared, loaded->fabric, .routing = routing};
    loaded->ar_updn = &compared->ar_updn;
    IbfCompareOptions checked = *options;
    checked.check = entry.check = ibf_loaded_full_check(loaded, routing, &entry.cures, error);
    if (!entry.check ||
        !ibf_compare_routing(compared, loaded->fabric, routing, &checked, loaded->findings, error))
        return false;
    ibf_loaded_offer_verdict(loaded, routing, ibf_findings_verdict(report->of_fabric));
    /* The figure for ar_updn is that of the first pattern. */
    if (!ibf_loaded_offer_traffic(loaded, routing,
                                  ibf_compare_traffic_options(options, options->patterns[0]),
                                  fmax(ibf_entry_throughput(compared, 0).mean, 0), error) ||
        !ibf_report_entry_measure(&entry, options, error))
        return false;
    IbfFailOptions rerouting = {0};
    if (report->kinds && (!ibf_loaded_rerouting(loaded, routing, &rerouting, error) ||
                          !ibf_report_entry_try_failures(&entry, &rerouting, report->kinds,
                                                         ibf_call_has(call, "each"), error)))
        return false;
    entry.findings = ibf_findings_new();
    ibf_findings_extend(entry.findings, report->of_fabric);
    ibf_findings_extend(entry.findings, loaded->findings);
    compared->verdict = ibf_findings_verdict(entry.findings);
    const char *title = ibf_call_argument(call, "fabric", 1) ? NULL : report->page.title;
    entry.title = title ? g_utf8_make_valid(title, -1) : g_path_get_basename(compared->fabric);
    render_entry(report, &entry);
    ibf_findings_free(report->last);
    report->last = g_steal_pointer(&entry.findings);
    return true;
}

/* Opens those files that have no output yet. */
static bool open_files(const Report *report, GPtrArray *outputs, GError **error)
{
    while (outputs->len < report->files->len) {
        g_autofree char *path =
            ibf_path_in(report->call->directory, file_at(report, outputs->len)->path);
        IbfOutput *output = ibf_output_open(path, report->call->inputs, error);
        if (!output)
            return false;
        g_ptr_array_add(outputs, output);
    }
    return true;
}

/* The files of a run are replaced together, once all are written. names gets theirs. */
static bool write_files(const Report *report, GPtrArray *outputs, GPtrArray *names, GError **error)
{
    g_autofree char *folder = ibf_call_path(report->call, "svg");
    if (folder && g_mkdir_with_parents(folder, 0777) != 0)
        return ibf_set_error(error, IBF_ERROR_IO, "%s: cannot make the folder: %s", folder,
                             g_strerror(errno));
    if (!open_files(report, outputs, error))
        return false;
    for (guint i = 0; i < outputs->len; i++) {
        g_ptr_array_add(names, g_utf8_make_valid(file_at(report, i)->path, -1));
        fputs(file_at(report, i)->text, ibf_output_stream(outputs->pdata[i]));
        if (!ibf_output_flush(outputs->pdata[i], error))
            return false;
    }
    for (guint i = 0; i < outputs->len; i++)
        if (!ibf_output_commit(outputs->pdata[i], error))
            return false;
    return true;
}

static bool read_part_kinds(const IbfCall *call, unsigned *kinds, GError **error)
{
    const char *list = ibf_call_text(call, "each", "link,switch");
    g_auto(GStrv) words = ibf_split_list(g_str_equal(list, "none") ? "" : list);
    for (char **word = words; *word; word++) {
        const unsigned kind = ibf_name_place(*word, ibf_part_kinds);
        if (!ibf_part_kinds[kind])
            return ibf_set_error(error, IBF_ERROR_USAGE,
                                 "--each takes link, switch, board and system, or none; not '%s'",
                                 *word);
        *kinds |= 1U << kind;
    }
    return true;
}

static size_t count_entries(const IbfCall *call)
{
    size_t fabrics = 0;
    while (ibf_call_argument(call, "fabric", (unsigned)fabrics))
        fabrics++;
    const bool recorded = ibf_call_has(call, "tables");
    g_auto(GStrv) engines = ibf_split_list(ibf_call_text(call, "engine", recorded ? "" : "one"));
    return MAX(fabrics * (g_strv_length(engines) + recorded), 1);
}

static const char *usual_engine(const IbfCall *call)
{
    if (ibf_call_has(call, "tables"))
        return "";
    return ibf_call_argument(call, "fabric", 1) ? IBF_ENGINE_FOR_TOPOLOGIES
                                                : IBF_ENGINE_FOR_ONE_FABRIC;
}

static bool check_outputs(const IbfCall *call, const char *name, bool picture, GError **error)
{
    if (name ? g_str_equal(name, "-") : !ibf_call_has(call, "svg"))
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "report needs -o FILE.html, -o FILE.svg or --svg DIR");
    return !picture || count_entries(call) == 1 ||
           ibf_set_error(error, IBF_ERROR_USAGE,
                         "%s can hold one picture; for several fabrics or engines use --svg DIR",
                         name);
}

static bool run_report(const IbfCall *call, IbfResult *result, GError **error)
{
    const char *name = ibf_call_text(call, "output", NULL);
    const char *extension = name ? strrchr(name, '.') : NULL;
    const bool picture = extension && g_ascii_strcasecmp(extension, ".svg") == 0;
    g_auto(Report) report = {
        .call = call,
        .several = count_entries(call) > 1,
        .picture = picture,
        .page = {.title = ibf_call_text(call, "title", NULL),
                 .room = name && !picture ? TABLE_ROOM / count_entries(call) + 1 : 0,
                 .sections = g_string_new(NULL)},
        .files = g_array_new(FALSE, FALSE, sizeof(File)),
        .routed = json_array(),
    };
    if (name)
        g_array_append_vals(report.files, &(File){g_strdup(name), NULL}, 1);
    g_auto(IbfCriteria) criteria = {.observer = &(IbfObserver){see_fabric, see_routing, &report}};
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)ibf_output_free);
    g_autoptr(GPtrArray) entries = ibf_entries_new();
    g_autoptr(IbfFindings) attributed = ibf_findings_new();
    /* The file is opened first, so that a bad path does not cost a long run. */
    if (!check_outputs(call, name, picture, error) ||
        !read_part_kinds(call, &report.kinds, error) ||
        !ibf_call_choice(call, "colour", ibf_colouring_names, &report.page.colouring, error) ||
        !ibf_criteria_read(&criteria, call, USUAL_PATTERNS, error) ||
        !open_files(&report, outputs, error) ||
        !ibf_call_compare(call, &criteria, usual_engine(call), entries, attributed, error))
        return false;
    ibf_findings_extend(result->findings, report.several ? attributed : report.last);
    if (report.page.room)
        file_at(&report, 0)->text = ibf_page_text(&report.page, entries);
    g_autoptr(GPtrArray) charts = ibf_charts_new();
    if (report.several && ibf_call_has(call, "svg"))
        ibf_chart_comparison(charts, entries, true);
    add_charts(&report, NULL, charts);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!write_files(&report, outputs, names, error))
        return false;
    ibf_report_to_json(result->data, entries, g_steal_pointer(&report.routed), names);
    ibf_write_report(result->text, entries, names);
    ibf_chart_comparison(result->charts, entries, false);
    return true;
}

static const IbfOption *const options[] = {
    &ibf_option_fabrics,
    IBF_OPTION(.name = "output", .letter = 'o', .type = IBF_OPTION_PATH, .written = true,
               .value_name = "FILE",
               .help = "the page to write; if its name ends in .svg, the picture alone"),
    IBF_OPTION(.name = "svg", .type = IBF_OPTION_PATH, .written = true, .value_name = "DIR",
               .help = "write each picture and chart as an SVG file in this folder"),
    IBF_TEXT("colour", "BY", .help = "colour links by load (default) or by rate"),
    IBF_TEXT("title", "TEXT", .help = "the heading (default: the fabric's name)"),
    IBF_TEXT("each", "KIND,...",
             .help = "rank the failures of every link, switch, board or system, or of none "
                     "(default: the busiest links and switches)"),
    IBF_TEXT("engine", "NAME,...",
             .help = "the engines to run on each fabric (default: " IBF_ENGINE_FOR_ONE_FABRIC
                     " on one, " IBF_ENGINE_FOR_TOPOLOGIES " on several)"),
    IBF_TEXT("pattern", "NAME,...", .help = "the traffic patterns (default: " USUAL_PATTERNS ")"),
    IBF_COMPARING_OPTIONS,
    NULL,
};

const IbfCommand ibf_command_report = {
    .name = "report",
    .summary = "write a page to look at: verdict, picture, charts and comparison",
    .description = "The page is one HTML file that works offline. Several fabrics or engines are\n"
                   "also set side by side. The exit status is 1 unless each verdict is sound.",
    .example = "clusters/FullCbbTwoSpines.cables -o report.html",
    .options = options,
    .run = run_report,
    .gives_verdict = true,
};
