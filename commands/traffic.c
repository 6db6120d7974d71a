#include "report/traffic.h"
#include "report/page/charts.h"

#include "analysis/workload/flow_list.h"
#include "commands/call/defaults.h"
#include "commands/call/model.h"
#include "commands/call/verdict.h"
#include "commands/table.h"
#include "ibsim/base/text/text.h"

enum {
    DEFAULT_BOTTLENECKS = 5,
    MAX_SAMPLES = 1000000,
    MAX_JOBS = 1 << 15,
};

static bool read_grid(const char *text, uint32_t *grid, GError **error)
{
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", -1);
    bool good = *sides && g_strv_length(sides) <= IBF_MAX_GRID_DIMENSIONS;
    for (size_t i = 0; good && sides[i]; i++)
        good = ibf_parse_decimal(sides[i], IBF_MAX_PORTS, &grid[i]) && grid[i] > 0;
    return good || ibf_set_error(error, IBF_ERROR_USAGE,
                                 "--grid takes up to %d sides, as in 8x8x4, not '%s'",
                                 IBF_MAX_GRID_DIMENSIONS, text);
}

static bool read_options(const IbfCall *call, IbfTrafficOptions *options, GError **error)
{
    *options = (IbfTrafficOptions){
        .samples = (uint32_t)ibf_call_integer(call, "samples", 0),
        .seed = (uint32_t)ibf_call_integer(call, "seed", 0),
        .fan_in = (uint32_t)ibf_call_integer(call, "fan-in", 0),
        .bottlenecks = (uint32_t)ibf_call_integer(call, "bottlenecks", DEFAULT_BOTTLENECKS),
        .threads = ibf_call_threads(call),
        .monitor = ibf_context_monitor(call->context),
    };
    return ibf_call_model(call, &options->model, error) &&
           ibf_parse_size(ibf_call_text(call, "size", "1M"), &options->bytes, error) &&
           (!ibf_call_has(call, "grid") ||
            read_grid(ibf_call_text(call, "grid", NULL), options->grid, error));
}

static bool list_jobs(const IbfCall *call, const IbfFabric *fabric, IbfJobList *list,
                      IbfPlacement *placement, GError **error)
{
    const IbfPattern *pattern =
        ibf_pattern_find(ibf_call_text(call, "pattern", "bisection"), error);
    if (!pattern ||
        !ibf_placement_find(ibf_call_text(call, "placement", "packed"), placement, error) ||
        !ibf_call_exclude(call, "job", "jobs", error))
        return false;
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (const IbfArgument *job; (job = ibf_call_argument(call, "job", jobs->len));)
        g_ptr_array_add(jobs, job->text);
    const bool implied =
        !jobs->len && (!ibf_call_has(call, "flows") || ibf_call_has(call, "pattern") ||
                       ibf_call_has(call, "hosts"));
    const IbfJobOptions options = {
        .pattern = pattern,
        .placement = *placement,
        .seed = (uint32_t)ibf_call_integer(call, "seed", 0),
        .hosts = ibf_call_text(call, "hosts", NULL),
        .jobs = jobs,
        .directory = call->directory,
        .flows = ibf_call_text(call, "flows", NULL),
        .equal_jobs = (uint32_t)ibf_call_integer(call, "jobs", implied),
    };
    return ibf_job_list_init(list, fabric, &options, error);
}

/* An option of one pattern would otherwise be ignored in silence. */
static bool check_used(const IbfCall *call, const IbfTrafficOptions *options, const char *option,
                       const IbfPattern *pattern, GError **error)
{
    bool used = !ibf_call_has(call, option);
    for (uint32_t j = 0; j < options->job_count; j++)
        used |= options->jobs[j].pattern == pattern;
    return used || ibf_set_error(error, IBF_ERROR_USAGE, "--%s is for the pattern %s", option,
                                 ibf_pattern_name(pattern));
}

static bool check_anyone_sends(const IbfTraffic *traffic, GError **error)
{
    for (uint32_t j = 0; j < traffic->job_count; j++)
        if (!traffic->jobs[j].transfers)
            return ibf_set_error(
                error, IBF_ERROR_USAGE,
                "job %u has nothing to send: each of its hosts is on another plane", j + 1);
    return true;
}

/* With --health, the same flows on the fabric as it was designed. Tables in memory are the damaged
 * fabric's alone, and an engine may decline one fabric of the two; neither spoils the result. */
static bool run_design(const IbfLoaded *loaded, const IbfTrafficOptions *options, IbfLoaded *design,
                       IbfRouting **routing, IbfTraffic **traffic, GError **error)
{
    g_autoptr(IbfFindings) ignored = ibf_findings_new();
    if (!ibf_loaded_undamaged(loaded, design, ignored))
        return true;
    g_autoptr(GError) cause = NULL;
    design->record = loaded->record; /* lent, since standard input can be read only once */
    *routing = ibf_loaded_running_tables(design, &cause);
    design->record = loaded->record ? NULL : design->record;
    if (!*routing) {
        ibf_findings_add(loaded->findings, IBF_SEVERITY_NOTE, "no-design",
                         "there are no figures for the design: %s", cause->message);
        return ibf_monitor_check(options->monitor, error);
    }
    *traffic = ibf_traffic_new(design->fabric, *routing, options, error);
    return *traffic != NULL;
}

static bool run_traffic(const IbfCall *call, IbfResult *result, GError **error)
{
    IbfTrafficOptions options;
    IbfPlacement placement;
    g_auto(IbfLoaded) loaded = {0};
    g_auto(IbfJobList) list = {0};
    if (!read_options(call, &options, error) || !ibf_loaded_load(&loaded, call, result, error))
        return false;
    options.intact = ibf_fabric_undamaged(loaded.fabric);
    if (!list_jobs(call, options.intact ? options.intact : loaded.fabric, &list, &placement, error))
        return false;
    options.jobs = (void *)list.jobs->data;
    options.job_count = list.jobs->len;
    if (!check_used(call, &options, "grid", &ibf_pattern_stencil, error) ||
        !check_used(call, &options, "fan-in", &ibf_pattern_incast, error))
        return false;
    g_autoptr(IbfRouting) routing = ibf_loaded_running_tables(&loaded, error);
    g_autoptr(IbfTraffic) traffic =
        routing ? ibf_traffic_new(loaded.fabric, routing, &options, error) : NULL;
    if (!traffic || !check_anyone_sends(traffic, error) ||
        !ibf_loaded_judge(&loaded, routing, error))
        return false;
    g_autoptr(IbfFindings) of_flows = ibf_findings_new();
    ibf_traffic_add_findings(of_flows, traffic, loaded.fabric, ibf_loaded_severity(&loaded));
    ibf_findings_extend(result->findings, of_flows);
    ibf_loaded_offer_verdict(&loaded, routing, ibf_findings_verdict(of_flows));
    g_auto(IbfLoaded) design = {0};
    g_autoptr(IbfRouting) design_routing = NULL;
    g_autoptr(IbfTraffic) design_traffic = NULL;
    if (!ibf_loaded_offer_traffic(&loaded, routing, options, traffic->all.throughput, error) ||
        !run_design(&loaded, &options, &design, &design_routing, &design_traffic, error))
        return false;
    const IbfTrafficReport report = {&options,
                                     placement,
                                     {loaded.fabric, routing, traffic},
                                     {design.fabric, design_routing, design_traffic}};
    ibf_traffic_to_json(result->data, &report);
    ibf_write_traffic(result->text, &report, &result->ar_updn);
    ibf_chart_spread(result->charts, traffic);
    return true;
}

static const IbfOption *const options[] = {
    IBF_FABRIC_OPTIONS,
    IBF_TEXT("pattern", "NAME", .help = "the traffic pattern (default: bisection)"),
    IBF_PATH("flows", "FILE",
             .help = "rows of SOURCE DESTINATION [SIZE]; a row 'stage' starts the next stage"),
    &ibf_option_model,
    IBF_TEXT("size", "BYTES", .help = "of a message, or of an all-reduce's buffer (default: 1M)"),
    IBF_TEXT("hosts", "HOSTS",
             .help = "a number of hosts, or a list such as gpu[01-16] (default: all)"),
    IBF_TEXT("placement", "NAME",
             .help = "the order of the hosts: packed (default), random or rail"),
    IBF_TEXT("job", "[PATTERN:]HOSTS", .repeated = true,
             .help = "one of several jobs that run at once"),
    IBF_INTEGER("jobs", 1, MAX_JOBS, .help = "divide the hosts among N jobs that run at once"),
    IBF_INTEGER("samples", 1, MAX_SAMPLES,
                .help = "random stages to run (default: 100 of a random pattern, else all)"),
    IBF_INTEGER("fan-in", 1, IBF_MAX_PORTS,
                .help = "incast's senders to each receiver (default: all)"),
    IBF_TEXT("grid", "AxBxC", .help = "stencil's grid (default: the nearest to a cube)"),
    IBF_INTEGER("bottlenecks", 0, IBF_MAX_PORTS, .help = "how many links to list (default: 5)"),
    IBF_ONE_FABRIC_OPTIONS,
    &ibf_option_partial_planes,
    NULL,
};

const IbfCommand ibf_command_traffic = {
    .name = "traffic",
    .summary = "what bandwidth do flows get, and where is the bottleneck?",
    .description =
        "Runs a pattern over the routing, and gives each flow its share of the links.\n"
        "Patterns: bisection, shift, alltoall, incast, stencil, gex, and the all-reduces\n"
        "ring, tree, halving-doubling and sharp. The exit status is 1 if a flow has no\n"
        "path, or if `check` would not call the tables sound.",
    .example = "clusters/FullCbbTwoSpines.cables --pattern shift --size 4M",
    .options = options,
    .run = run_traffic,
    .table = "jobs",
    .gives_verdict = true,
};
