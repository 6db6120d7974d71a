#include <errno.h>
#include <string.h>

#include "analysis/info/rates.h"
#include "analysis/info/structure.h"
#include "commands/call/defaults.h"
#include "commands/call/verdict.h"
#include "commands/check.h"
#include "commands/compare.h"
#include "commands/report/failures.h"
#include "commands/table.h"
#include "ibsim/base/error.h"
#include "ibsim/base/files/output.h"
#include "ibsim/base/files/source.h"
#include "report/findings.h"
#include "report/page/charts.h"
#include "report/page/packets.h"
#include "report/page/page.h"
#include "report/page/ranking.h"

enum {
    TABLE_ROOM = 3000000, /* bytes of a page, for the tables of all its entries */
};

#define USUAL_PATTERNS "bisection,shift,alltoall,stencil,ring"

typedef struct {
    size_t room;    /* for the tables of one entry; 0 unless a page is wanted */
    unsigned kinds; /* see ibf_call_part_kinds() */
    GPtrArray *exhibits;
    IbfArUpdn ar_updn; /* of the last entry */
    IbfFindings *last; /* all that was found of the last entry, without its name */

    /* Of the fabric in hand. */
    IbfMap *map;
    const IbfFindings *of_fabric;
    bool packed;
} Report;

static void report_clear(Report *report)
{
    g_ptr_array_unref(report->exhibits);
    ibf_findings_free(report->last);
    ibf_map_free(report->map);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_clear)

static bool see_fabric(void *data, IbfLoaded *loaded, GError **error)
{
    Report *report = data;
    IbfRouteOptions options;
    if (!ibf_loaded_route_options(loaded, &options, error))
        return false;
    const IbfGraph *graph = options.min_hops->graph;
    g_autoptr(json_t) structure = json_object();
    ibf_find_slow_links(loaded->fabric, graph, loaded->findings);
    ibf_structure_describe(structure, loaded->fabric, options.min_hops, options.roots,
                           options.root_count, loaded->findings);
    ibf_map_free(report->map);
    report->map = ibf_map_new(loaded->fabric, graph, options.roots, options.root_count);
    report->of_fabric = loaded->findings;
    report->packed = false;
    return true;
}

static bool add_stat(json_t *entry, const IbfLoaded *loaded, const IbfRouting *routing,
                     const IbfCompareOptions *options, GError **error)
{
    const IbfStatOptions wanted = {.sm = loaded->sm,
                                   .threads = options->threads,
                                   .min_hops = options->min_hops,
                                   .partial_planes = options->partial_planes,
                                   .monitor = options->monitor};
    g_autoptr(IbfStat) stat = ibf_stat_new(loaded->fabric, routing, &wanted, error);
    if (stat)
        json_object_set_new(entry, "stat", ibf_stat_to_json(stat, loaded->fabric));
    return stat != NULL;
}

/* The figure is that of the first pattern. */
static bool offer_ar_updn(const Report *report, json_t *entry, IbfLoaded *loaded,
                          const IbfRouting *routing, const IbfCompareOptions *options,
                          GError **error)
{
    ibf_loaded_offer_verdict(loaded, routing, ibf_findings_verdict(report->of_fabric));
    const IbfPattern *pattern = options->patterns[0];
    const double own =
        ibf_get_number(json_object_get(entry, "throughput"), ibf_pattern_name(pattern));
    return ibf_loaded_offer_traffic(loaded, routing, ibf_compare_traffic_options(options, pattern),
                                    own, error);
}

static bool see_routing(void *data, IbfLoaded *loaded, const IbfRouting *routing, json_t *entry,
                        const IbfCompareOptions *options, GError **error)
{
    Report *report = data;
    report->ar_updn = (IbfArUpdn){0};
    loaded->ar_updn = &report->ar_updn;
    json_t *verdict = json_object();
    json_object_set_new(entry, "check", verdict);
    g_autoptr(IbfCheck) check = ibf_loaded_check_new(loaded, routing, verdict, error);
    IbfCompareOptions checked = *options;
    checked.check = check;
    if (!check ||
        !ibf_compare_routing(entry, loaded->fabric, routing, &checked, loaded->findings, error) ||
        !offer_ar_updn(report, entry, loaded, routing, options, error) ||
        !add_stat(entry, loaded, routing, options, error) ||
        !ibf_loaded_rank_failures(loaded, routing, check, report->kinds, entry, error))
        return false;
    ibf_findings_free(report->last);
    report->last = ibf_findings_new();
    ibf_findings_extend(report->last, report->of_fabric);
    ibf_findings_extend(report->last, loaded->findings);
    ibf_verdict_to_json(entry, ibf_findings_verdict(report->last), &report->ar_updn);
    json_object_set_new(entry, "findings", ibf_findings_to_json(report->last));
    g_autofree char *source = ibf_short_source(ibf_get_text(entry, "fabric"));
    const bool alone = !ibf_call_argument(loaded->call, "fabric", 1);
    json_object_set_new(
        entry, "title",
        ibf_json_text(alone ? ibf_call_text(loaded->call, "title", source) : source));
    IbfExhibit *exhibit = ibf_exhibit_new(entry, report->map, routing, check, report->room);
    g_ptr_array_add(report->exhibits, exhibit);
    if (report->room && !report->packed)
        exhibit->fabric = ibf_pack_fabric(report->map);
    report->packed = true;
    return true;
}

/* The files of a run are replaced together, once all are written. */
typedef struct {
    GPtrArray *outputs;
    json_t *names; /* as the user would write them */
    const IbfCall *call;
} Files;

static IbfOutput *add_file(Files *files, const char *name, GError **error)
{
    g_autofree char *path = ibf_path_in(files->call->directory, name);
    IbfOutput *output = ibf_output_open(path, files->call->inputs, error);
    if (output) {
        g_ptr_array_add(files->outputs, output);
        json_array_append_new(files->names, ibf_json_text(name));
    }
    return output;
}

/* label is that of an entry, or NULL. */
static bool add_figure(Files *files, const char *label, const char *name, const char *svg,
                       GError **error)
{
    g_autofree char *file = g_strconcat(label ? label : "", label ? "-" : "", name, ".svg", NULL);
    g_autofree char *path = g_build_filename(ibf_call_text(files->call, "svg", NULL), file, NULL);
    const IbfOutput *output = add_file(files, path, error);
    if (output)
        fputs(svg, ibf_output_stream(output));
    return output != NULL;
}

static bool add_chart(Files *files, const char *label, const json_t *chart, GError **error)
{
    g_autofree char *svg = ibf_chart_svg(chart);
    return add_figure(files, label, ibf_get_text(chart, "name"), svg, error);
}

static bool add_figures(Files *files, const json_t *entries, const GPtrArray *exhibits,
                        GError **error)
{
    g_autofree char *folder = ibf_call_path(files->call, "svg");
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return ibf_set_error(error, IBF_ERROR_IO, "%s: cannot make the folder: %s", folder,
                             g_strerror(errno));
    const bool several = json_array_size(entries) > 1;
    for (guint i = 0; i < exhibits->len; i++) {
        const IbfExhibit *exhibit = exhibits->pdata[i];
        const char *label = several ? ibf_get_text(exhibit->entry, "label") : NULL;
        for (IbfColouring each = 0; each < IBF_COLOURINGS; each++) {
            g_autofree char *name = g_strconcat("fabric-", ibf_colouring_names[each], NULL);
            if (!add_figure(files, label, name, exhibit->pictures[each], error))
                return false;
        }
        g_autoptr(json_t) charts = ibf_entry_charts(exhibit->entry);
        IBF_FOR_EACH (sweep, json_object_get(exhibit->entry, "failures")) {
            g_autoptr(json_t) more = ibf_failure_charts(sweep);
            json_array_extend(charts, more);
        }
        IBF_FOR_EACH (chart, charts)
            if (!add_chart(files, label, chart, error))
                return false;
    }
    g_autoptr(json_t) comparison = several ? ibf_comparison_chart(entries, true) : NULL;
    return !comparison || add_chart(files, NULL, comparison, error);
}

static bool commit_files(const Files *files, GError **error)
{
    for (guint i = 0; i < files->outputs->len; i++)
        if (!ibf_output_flush(files->outputs->pdata[i], error))
            return false;
    for (guint i = 0; i < files->outputs->len; i++)
        if (!ibf_output_commit(files->outputs->pdata[i], error))
            return false;
    return true;
}

static size_t count_entries(const IbfCall *call)
{
    size_t fabrics = 0;
    while (ibf_call_argument(call, "fabric", (unsigned)fabrics))
        fabrics++;
    const bool recorded = ibf_call_has(call, "tables");
    g_auto(GStrv) engines =
        g_strsplit(ibf_call_text(call, "engine", recorded ? "" : "one"), ",", -1);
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
    g_auto(Report)
        report = {.room = name && !picture ? TABLE_ROOM / count_entries(call) + 1 : 0,
                  .exhibits = g_ptr_array_new_with_free_func((GDestroyNotify)ibf_exhibit_free)};
    g_auto(IbfCriteria) criteria = {.observer = &(IbfObserver){see_fabric, see_routing, &report}};
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)ibf_output_free);
    g_autoptr(IbfFindings) attributed = ibf_findings_new();
    Files files = {outputs, json_array(), call};
    json_t *entries = json_array();
    ibf_result_set(result, "entries", entries);
    ibf_result_set(result, "files", files.names);
    unsigned colouring = IBF_COLOUR_LOAD;
    /* The file is opened first, so that a bad path does not cost a long run. */
    if (!check_outputs(call, name, picture, error) ||
        !ibf_call_part_kinds(call, &report.kinds, error) ||
        !ibf_call_choice(call, "colour", ibf_colouring_names, &colouring, error) ||
        !ibf_criteria_read(&criteria, call, USUAL_PATTERNS, error) ||
        (name && !add_file(&files, name, error)) ||
        !ibf_call_compare(call, &criteria, usual_engine(call), entries, attributed, error))
        return false;
    ibf_findings_extend(result->findings, json_array_size(entries) > 1 ? attributed : report.last);
    if (name) {
        const IbfExhibit *first = report.exhibits->pdata[0];
        g_autofree char *page = picture
                                    ? NULL
                                    : ibf_page_text(entries, report.exhibits,
                                                    ibf_call_text(call, "title", NULL), colouring);
        fputs(page ? page : first->pictures[colouring], ibf_output_stream(outputs->pdata[0]));
    }
    return (!ibf_call_has(call, "svg") || add_figures(&files, entries, report.exhibits, error)) &&
           commit_files(&files, error);
}

static const IbfOption *const options[] = {
    &ibf_option_fabrics,
    IBF_OPTION(.name = "output", .letter = 'o', .type = IBF_OPTION_PATH, .written = true,
               .value_name = "FILE",
               .help = "the page to write; if its name ends in .svg, the picture alone"),
    IBF_OPTION(.name = "svg", .type = IBF_OPTION_PATH, .written = true, .value_name = "DIR",
               .help = "write each picture and chart as an SVG file in this folder"),
    IBF_OPTION(.name = "colour", .type = IBF_OPTION_TEXT, .value_name = "BY",
               .help = "colour links by load (default) or by rate"),
    IBF_OPTION(.name = "title", .type = IBF_OPTION_TEXT, .value_name = "TEXT",
               .help = "the heading (default: the fabric's name)"),
    IBF_OPTION(.name = "each", .type = IBF_OPTION_TEXT, .value_name = "KIND,...",
               .help = "rank the failures of every link, switch, board or system, or of none "
                       "(default: the busiest links and switches)"),
    IBF_OPTION(.name = "engine", .type = IBF_OPTION_TEXT, .value_name = "NAME,...",
               .help = "the engines to run on each fabric (default: " IBF_ENGINE_FOR_ONE_FABRIC
                       " on one, " IBF_ENGINE_FOR_TOPOLOGIES " on several)"),
    IBF_OPTION(.name = "pattern", .type = IBF_OPTION_TEXT, .value_name = "NAME,...",
               .help = "the traffic patterns (default: " USUAL_PATTERNS ")"),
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
    .write_text = ibf_write_report,
    .gives_verdict = true,
};
