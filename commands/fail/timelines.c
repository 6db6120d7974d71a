/* --trace and --rates. */
#include "commands/fail/timelines.h"

#include "commands/fail/modes.h"
#include "ibsim/base/error.h"
#include "ibsim/base/monitor.h"
#include "ibsim/base/text/names.h"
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
const IbfOption ibf_option_takes = {
    .name = "takes",
    .type = IBF_OPTION_TEXT,
    .value_name = "[CLASS=]PART",
    .repeated = true,
    .help = "what a class of faults takes out, as in Optics=switch-link"};

bool ibf_fail_check_timeline_options(const IbfCall *call, const char *mode, GError **error)
{
    static const struct {
        const char *name;
        bool for_trace, rates_need;
    } uses[] = {
        {"servers", true, true},    {"days", true, true},      {"repair-days", false, true},
        {"duration", false, false}, {"job-size", true, false}, {"takes", true, false},
    };
    const bool trace = g_str_equal(mode, "trace"), rates = g_str_equal(mode, "rates");
    if (trace && !ibf_call_has(call, "servers"))
        return ibf_set_error(
            error, IBF_ERROR_USAGE,
            "--trace needs --servers, the size of the cluster that it was taken on; a "
            "trace lists only the servers that failed");
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++) {
        if (rates && uses[i].rates_need && !ibf_call_has(call, uses[i].name))
            return ibf_set_error(error, IBF_ERROR_USAGE, "--rates needs --%s", uses[i].name);
        if (!rates && !(trace && uses[i].for_trace) &&
            !ibf_call_exclude(call, mode, uses[i].name, error))
            return false;
    }
    return true;
}

typedef struct {
    const IbfFailTask *task;
    const IbfFaultTargets *targets;
    const IbfFailStudy *study;
    IbfFaultLog log;
    uint32_t job;
    double days;
} Run;

static bool describe(const Run *run, const GArray *faults, GError **error)
{
    IbfTrafficOptions traffic = run->task->options.traffic;
    traffic.threads = run->task->options.route.threads;
    if (!traffic.samples && traffic.pattern == &ibf_pattern_bisection)
        traffic.samples = CLAMP(SAMPLED_FLOWS / run->targets->hosts->len, 5, 100);
    traffic.monitor = run->task->options.route.monitor;
    g_auto(IbfTimeline) timeline = {0};
    if (!ibf_timeline_init(&timeline, run->targets, &run->log, faults, run->days, &traffic,
                           run->study, error))
        return false;
    ibf_timeline_describe(run->task->result->data, &timeline, &run->log, run->targets->servers,
                          run->job);
    if (timeline.loop_days > 0 && !ibf_fail_before(run->study)->credit_loop)
        ibf_findings_add(run->task->result->findings, IBF_SEVERITY_WARNING, "timeline-loop",
                         "after rerouting, the tables have a credit loop on %.1f of the %.1f days; "
                         "no figure counts a deadlock",
                         timeline.loop_days, run->days);
    return true;
}

static bool replay(Run *run, GError **error)
{
    const IbfCall *call = run->task->call;
    IbfFindings *findings = run->task->result->findings;
    const IbfFaultLog *log = &run->log;
    const uint32_t servers = run->targets->servers;
    const uint32_t covered = (uint32_t)ibf_call_integer(call, "servers", 0),
                   named = ibf_trace_servers(log);
    run->days = ibf_call_number(call, "days", log->last);
    if (covered < named)
        return ibf_set_error(error, IBF_ERROR_USAGE, "--servers is %u, but the trace names %u",
                             covered, named);
    if (run->days < log->last || run->days <= 0)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "--days must be above 0, and reach the trace's last event, on day %g",
                             log->last);
    g_autoptr(GArray) faults =
        ibf_faults_map(log, covered, run->targets, run->task->options.route.seed);
    if (servers < covered)
        ibf_findings_add(findings, IBF_SEVERITY_WARNING, "trace-sampled",
                         "the fabric takes %u of the trace's %u servers, with %u of its %u faults",
                         servers, covered, faults->len, log->faults->len);
    else if (servers > covered)
        ibf_findings_add(
            findings, IBF_SEVERITY_UNDETERMINED, "trace-smaller",
            "the trace says nothing of %u of the fabric's %u servers, so the figures are too good; "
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
        return ibf_set_error(error, IBF_ERROR_USAGE,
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
    return found || ibf_set_error(error, IBF_ERROR_USAGE, "the statistics have no class '%s'%s",
                                  name, ibf_suggestion_hint(&suggestion).text);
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
    const uint32_t servers = run->targets->servers,
                   trials = (uint32_t)ibf_call_integer(call, "trials", 1);
    run->days = ibf_call_number(call, "duration", covered_days);
    if (exposure <= 0 || run->days <= 0)
        return ibf_set_error(error, IBF_ERROR_USAGE, "--days and --duration must be above 0");
    double expected = 0;
    for (guint c = 0; c < run->log.classes->len; c++) {
        const IbfFaultClass *class = &g_array_index(run->log.classes, IbfFaultClass, c);
        if (!ibf_fault_targets_count(run->targets, class->takes))
            continue;
        if (class->count && class->repair_days == 0)
            return ibf_set_error(error, IBF_ERROR_USAGE,
                                 "--repair-days gives no time for the class '%s'", class->name);
        expected += class->count / exposure * servers * (run->days + class->repair_days);
    }
    if (expected > IBF_MAX_FAULTS || expected * trials > MAX_DRAWN)
        return ibf_set_error(
            error, IBF_ERROR_LIMIT,
            "a timeline would have about %.0f faults; the limits are %d, and %d in all trials",
            expected, IBF_MAX_FAULTS, MAX_DRAWN);
    IbfMonitor *monitor = run->task->options.route.monitor;
    g_autoptr(json_t) totals = json_array();
    for (uint32_t trial = 0;
         trial < trials && ibf_monitor_step(monitor, "drawing timelines", trial, trials); trial++) {
        g_autoptr(GArray) faults =
            ibf_faults_draw(&run->log, exposure, run->targets, run->days,
                            (uint64_t)run->task->options.route.seed << 32 | trial);
        g_auto(IbfTimeline) timeline = {0};
        if ((!trial && !describe(run, faults, error)) ||
            !ibf_timeline_init(&timeline, run->targets, &run->log, faults, run->days, NULL, NULL,
                               error))
            return false;
        json_array_append_new(totals, ibf_timeline_totals(&timeline, servers, run->job));
    }
    if (json_array_size(totals) > 1) {
        ibf_result_set(run->task->result, "timelines", json_incref(totals));
        ibf_result_set(run->task->result, "spread", ibf_timelines_spread(totals));
    }
    return ibf_monitor_check(monitor, error);
}

/* A part that is given with no class is for those whose part is still unknown. */
static bool set_part(IbfFaultLog *log, const char *text, GError **error)
{
    const char *equals = strrchr(text, '=');
    g_autofree char *name = g_strstrip(g_strndup(text, equals ? (size_t)(equals - text) : 0));
    g_autofree char *part = g_strstrip(g_strdup(equals ? equals + 1 : text));
    IbfTakes takes = 0;
    while (ibf_takes_names[takes] && !ibf_name_equal(part, ibf_takes_names[takes]))
        takes++;
    if (takes == IBF_TAKES_UNKNOWN) {
        g_autofree char *all = g_strjoinv(", ", (char **)ibf_takes_names);
        return ibf_set_error(error, IBF_ERROR_USAGE, "the part in --takes is one of %s, not '%s'",
                             all, part);
    }
    IbfSuggestion suggestion = {.word = name};
    bool found = !equals;
    for (guint c = 0; c < log->classes->len; c++) {
        IbfFaultClass *class = &g_array_index(log->classes, IbfFaultClass, c);
        g_autofree char *full = g_strconcat(class->level, "/", class->name, NULL);
        const bool named = ibf_name_equal(name, class->name) || ibf_name_equal(name, full);
        if (equals ? named : class->takes == IBF_TAKES_UNKNOWN)
            class->takes = takes;
        found |= named;
        ibf_suggestion_offer(&suggestion, class->name);
    }
    return found ||
           ibf_set_error(error, IBF_ERROR_USAGE, "--takes: the faults have no class '%s'%s", name,
                         ibf_suggestion_hint(&suggestion).text);
}

static bool read_log(IbfFaultLog *log, const IbfCall *call, IbfFindings *findings, GError **error)
{
    const char *trace = ibf_call_text(call, "trace", NULL);
    g_autoptr(IbfSource) source =
        ibf_source_open(call->directory, ibf_call_text(call, "rates", trace), error);
    if (!source || !(trace ? ibf_fault_trace_read(log, source, findings, error)
                           : ibf_fault_statistics_read(log, source, error)))
        return false;
    const IbfArgument *argument;
    for (unsigned i = 0; (argument = ibf_call_argument(call, "takes", i)); i++)
        if (!set_part(log, argument->text, error))
            return false;
    return true;
}

/* Names the classes that cannot be placed. Is true if one of the others calls for rerouting. */
static bool judge_classes(const Run *run)
{
    IbfFindings *findings = run->task->result->findings;
    g_autofree char *parts = g_strjoinv(", ", (char **)ibf_takes_names);
    bool reroutes = false;
    for (guint c = 0; c < run->log.classes->len; c++) {
        const IbfFaultClass *class = &g_array_index(run->log.classes, IbfFaultClass, c);
        if (class->takes == IBF_TAKES_NOTHING || (!class->count && !run->log.faults->len))
            continue;
        if (class->takes == IBF_TAKES_UNKNOWN)
            ibf_findings_add(findings, IBF_SEVERITY_UNDETERMINED, "unknown-class",
                             "the class '%s' does not say which part fails, so its faults are left "
                             "out; give --takes '%s=PART', with one of %s",
                             class->name, class->name, parts);
        else if (!ibf_fault_targets_count(run->targets, class->takes))
            ibf_findings_add(findings, IBF_SEVERITY_UNDETERMINED, "no-such-part",
                             "the class '%s' takes a %s, and the fabric has none, so its faults "
                             "are left out; give another part, or nothing, with --takes",
                             class->name, ibf_takes_names[class->takes]);
        else
            reroutes |= ibf_takes_network(class->takes);
    }
    return reroutes;
}

static bool run_log(Run *run, GError **error)
{
    IbfFailTask judged = *run->task;
    const bool reroutes = judge_classes(run);
    /* Where no table changes, the study only has to judge the fabric as it is. */
    judged.options.full |= !reroutes;
    judged.options.traffic.pattern = NULL;
    g_autoptr(IbfFailStudy) study = ibf_fail_task_study(&judged, error);
    run->study = study;
    if (!reroutes) {
        json_object_del(judged.result->data, "reroute");
        json_object_del(judged.result->data, "reroute_engine");
    }
    return study && (ibf_call_has(judged.call, "trace") ? replay(run, error) : draw(run, error));
}

bool ibf_fail_run_timelines(const IbfFailTask *task, GError **error)
{
    g_auto(IbfFaultTargets) targets;
    ibf_fault_targets_init(&targets, task->fabric, task->routing);
    Run run = {.task = task,
               .targets = &targets,
               .job = (uint32_t)ibf_call_integer(task->call, "job-size",
                                                 MAX(targets.servers * 9 / 10, 1))};
    if (run.job > targets.servers)
        return ibf_set_error(error, IBF_ERROR_USAGE, "the fabric has %s, too few for a job of %u",
                             ibf_counted(targets.servers, "server").text, run.job);
    const bool done =
        read_log(&run.log, task->call, task->result->findings, error) && run_log(&run, error);
    ibf_fault_log_clear(&run.log);
    return done;
}
