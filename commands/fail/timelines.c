/* --trace and --rates. */
#include "commands/fail/timelines.h"

#include "commands/fail/modes.h"
#include "ibsim/base/error.h"
#include "ibsim/base/monitor.h"
#include "ibsim/base/names.h"
#include "report/timeline.h"

enum {
    SAMPLED_FLOWS = 10000, /* of bisection in each spell, unless --samples says otherwise */
    MAX_DAYS = 100000,
    MAX_DRAWN = 100000000, /* faults, over all timelines */
};

const IbfOption ibf_option_trace = {
    .name = "trace", .type = IBF_OPTION_PATH, .value_name = "FILE", .help = "replay a fault trace"};
const IbfOption ibf_option_rates = {.name = "rates",
                                    .type = IBF_OPTION_PATH,
                                    .value_name = "FILE",
                                    .help = "draw timelines from fault statistics"};
const IbfOption ibf_option_servers = {.name = "servers",
                                      .type = IBF_OPTION_INTEGER,
                                      .value_name = "N",
                                      .min = 1,
                                      .max = IBF_MAX_NODES,
                                      .help = "how many servers the trace or the statistics cover"};
const IbfOption ibf_option_days = {.name = "days",
                                   .type = IBF_OPTION_NUMBER,
                                   .value_name = "DAYS",
                                   .max = MAX_DAYS,
                                   .help = "how long they cover"};
const IbfOption ibf_option_repair_days = {.name = "repair-days",
                                          .type = IBF_OPTION_TEXT,
                                          .value_name = "[CLASS=]DAYS",
                                          .repeated = true,
                                          .help = "the mean time to repair, for --rates"};
const IbfOption ibf_option_duration = {.name = "duration",
                                       .type = IBF_OPTION_NUMBER,
                                       .value_name = "DAYS",
                                       .max = MAX_DAYS,
                                       .help = "of each timeline that is drawn (default: --days)"};
const IbfOption ibf_option_job_size = {.name = "job-size",
                                       .type = IBF_OPTION_INTEGER,
                                       .value_name = "N",
                                       .min = 1,
                                       .max = IBF_MAX_NODES,
                                       .help =
                                           "the servers that a job needs (default: 90% of all)"};

bool ibf_fail_check_timeline_options(const IbfCall *call, const char *mode, GError **error)
{
    static const struct {
        const char *name;
        bool for_trace, rates_need;
    } uses[] = {
        {"servers", true, true},    {"days", true, true},      {"repair-days", false, true},
        {"duration", false, false}, {"job-size", true, false},
    };
    const bool trace = g_str_equal(mode, "trace"), rates = g_str_equal(mode, "rates");
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++) {
        if (rates && uses[i].rates_need && !ibf_call_has(call, uses[i].name))
            return ibf_fail(error, IBF_ERROR_USAGE, "--rates needs --%s", uses[i].name);
        if (!rates && !(trace && uses[i].for_trace) &&
            !ibf_call_exclude(call, mode, uses[i].name, error))
            return false;
    }
    return true;
}

typedef struct {
    const IbfFailTask *task;
    const IbfServers *servers;
    IbfFaultLog log;
    uint32_t job;
    double days;
} Run;

static bool describe(const Run *run, const GArray *faults, GError **error)
{
    IbfTrafficOptions traffic = run->task->options.traffic;
    traffic.threads = run->task->options.route.threads;
    if (!traffic.samples && traffic.pattern == &ibf_pattern_bisection)
        traffic.samples = CLAMP(SAMPLED_FLOWS / run->servers->hosts->len, 5, 100);
    traffic.monitor = run->task->options.route.monitor;
    g_auto(IbfTimeline) timeline = {0};
    if (!ibf_timeline_init(&timeline, run->servers, &run->log, faults, run->days, &traffic, error))
        return false;
    ibf_timeline_describe(run->task->result->data, &timeline, &run->log, run->servers->count,
                          run->job);
    return true;
}

static bool replay(Run *run, GError **error)
{
    const IbfCall *call = run->task->call;
    IbfFindings *findings = run->task->result->findings;
    const IbfFaultLog *log = &run->log;
    const uint32_t servers = run->servers->count;
    const uint32_t covered = (uint32_t)ibf_call_integer(call, "servers", log->servers);
    run->days = ibf_call_number(call, "days", log->last);
    if (covered < log->servers)
        return ibf_fail(error, IBF_ERROR_USAGE, "--servers is %u, but the trace names %u", covered,
                        log->servers);
    if (run->days < log->last || run->days <= 0)
        return ibf_fail(error, IBF_ERROR_USAGE,
                        "--days must be above 0, and reach the trace's last event, on day %g",
                        log->last);
    g_autoptr(GArray) faults = ibf_faults_map(log, covered, servers, run->task->options.route.seed);
    if (servers < covered)
        ibf_findings_add(
            findings, IBF_SEVERITY_WARNING, "trace-sampled",
            "the fabric takes %u of the trace's %u servers, with %u of its %u faults%s", servers,
            covered, faults->len, log->faults->len,
            ibf_call_has(call, "servers") ? ""
                                          : "; give --servers if it covers some that never failed");
    else if (servers > covered)
        ibf_findings_add(findings,
                         ibf_call_has(call, "servers") ? IBF_SEVERITY_WARNING : IBF_SEVERITY_NOTE,
                         "trace-smaller",
                         "%u of the fabric's %u servers are not in the trace and never fail; "
                         "--rates draws faults for a cluster of any size",
                         servers - covered, servers);
    return describe(run, faults, error);
}

/* A time for a class wins over one for all, in whatever order they are given. */
static bool set_repair_time(IbfFaultLog *log, const char *text, GError **error)
{
    const char *equals = strrchr(text, '='), *number = equals ? equals + 1 : text;
    char *end;
    const double days = g_ascii_strtod(number, &end);
    if (*end || !(days > 0 && days <= MAX_DAYS))
        return ibf_fail(error, IBF_ERROR_USAGE,
                        "--repair-days takes DAYS or CLASS=DAYS, above 0, not '%s'", text);
    g_autofree char *name = g_strndup(text, equals ? (size_t)(equals - text) : 0);
    IbfSuggestion suggestion = {.word = name};
    bool found = !equals;
    for (guint c = 0; c < log->classes->len; c++) {
        IbfFaultClass *class = &g_array_index(log->classes, IbfFaultClass, c);
        const bool named = ibf_name_equal(name, class->name);
        if (equals ? named : class->repair_days == 0)
            class->repair_days = days;
        found |= named;
        ibf_suggestion_offer(&suggestion, class->name);
    }
    return found || ibf_fail(error, IBF_ERROR_USAGE, "the statistics have no class '%s'%s", name,
                             ibf_suggestion_hint(&suggestion).text);
}

static bool draw(Run *run, GError **error)
{
    const IbfCall *call = run->task->call;
    const IbfArgument *argument;
    for (unsigned i = 0; (argument = ibf_call_argument(call, "repair-days", i)); i++)
        if (!set_repair_time(&run->log, argument->text, error))
            return false;
    const double covered_days = ibf_call_number(call, "days", 0);
    const double exposure = covered_days * ibf_call_number(call, "servers", 0);
    const uint32_t servers = run->servers->count,
                   trials = (uint32_t)ibf_call_integer(call, "trials", 1);
    run->days = ibf_call_number(call, "duration", covered_days);
    if (exposure <= 0 || run->days <= 0)
        return ibf_fail(error, IBF_ERROR_USAGE, "--days and --duration must be above 0");
    double expected = 0;
    for (guint c = 0; c < run->log.classes->len; c++) {
        const IbfFaultClass *class = &g_array_index(run->log.classes, IbfFaultClass, c);
        if (class->count && class->repair_days == 0)
            return ibf_fail(error, IBF_ERROR_USAGE,
                            "--repair-days gives no time for the class '%s'", class->name);
        expected += class->count / exposure * servers * (run->days + class->repair_days);
    }
    if (expected > IBF_MAX_FAULTS || expected * trials > MAX_DRAWN)
        return ibf_fail(
            error, IBF_ERROR_LIMIT,
            "a timeline would have about %.0f faults; the limits are %d, and %d in all trials",
            expected, IBF_MAX_FAULTS, MAX_DRAWN);
    IbfMonitor *monitor = run->task->options.route.monitor;
    g_autoptr(json_t) totals = json_array();
    for (uint32_t trial = 0;
         trial < trials && ibf_monitor_step(monitor, "drawing timelines", trial, trials); trial++) {
        g_autoptr(GArray) faults =
            ibf_faults_draw(&run->log, exposure, servers, run->days,
                            (uint64_t)run->task->options.route.seed << 32 | trial);
        g_auto(IbfTimeline) timeline = {0};
        if ((!trial && !describe(run, faults, error)) ||
            !ibf_timeline_init(&timeline, run->servers, &run->log, faults, run->days, NULL, error))
            return false;
        json_array_append_new(totals, ibf_timeline_totals(&timeline, servers, run->job));
    }
    if (json_array_size(totals) > 1) {
        ibf_result_set(run->task->result, "timelines", json_incref(totals));
        ibf_result_set(run->task->result, "spread", ibf_timelines_spread(totals));
    }
    return ibf_monitor_check(monitor, error);
}

bool ibf_fail_run_timelines(const IbfFailTask *task, GError **error)
{
    const IbfCall *call = task->call;
    g_auto(IbfServers) servers;
    ibf_servers_init(&servers, task->fabric, task->routing);
    Run run = {.task = task,
               .servers = &servers,
               .job = (uint32_t)ibf_call_integer(call, "job-size", MAX(servers.count * 9 / 10, 1))};
    if (run.job > servers.count)
        return ibf_fail(error, IBF_ERROR_USAGE, "the fabric has %s, too few for a job of %u",
                        ibf_counted(servers.count, "server").text, run.job);
    /* No table changes here, so the study only has to judge the fabric as it is. */
    IbfFailTask judged = *task;
    judged.options.full = true;
    judged.options.traffic.pattern = NULL;
    g_autoptr(IbfFailStudy) study = ibf_fail_task_study(&judged, error);
    json_object_del(task->result->data, "reroute");
    json_object_del(task->result->data, "reroute_engine");
    const char *trace = ibf_call_text(call, "trace", NULL);
    g_autoptr(IbfSource) source =
        study ? ibf_source_open(call->directory, ibf_call_text(call, "rates", trace), error) : NULL;
    const bool done =
        source && (trace ? ibf_fault_trace_read(&run.log, source, task->result->findings, error) &&
                               replay(&run, error)
                         : ibf_fault_statistics_read(&run.log, source, error) && draw(&run, error));
    ibf_fault_log_clear(&run.log);
    return done;
}
