#include "analysis/fail/availability.h"

#include <math.h>

#include "analysis/fail/sweep.h"
#include "ibsim/base/monitor.h"
#include "ibsim/base/text/names.h"

enum {
    SAMPLED_FLOWS = 10000, /* of bisection in each interval, unless the samples are given */
    MAX_DRAWN = 100000000, /* faults, over all timelines */
};

const char *const ibf_total_names[IBF_TOTAL_COUNT] = {"faults", "servers_hit", "max_down",
                                                      "server_days_lost", "availability"};

typedef struct {
    IbfAvailability *result;
    const IbfAvailabilityOptions *options;
    const IbfFailOptions *fail;
    IbfFindings *findings;
    const IbfFaultTargets *targets;
    const IbfFailStudy *study;
    IbfFaultLog *log;
} Run;

static IbfPeriod sum_period(const IbfTimeline *timeline, double start, double end, uint32_t job)
{
    IbfPeriod sum = {.start = start, .min_servers_up = UINT32_MAX, .min_throughput = 1};
    IBF_EACH (const IbfInterval *, interval, timeline->intervals) {
        const double share =
            (MIN(interval->end, end) - MAX(interval->start, start)) / (end - start);
        if (share <= 0)
            continue;
        sum.servers_up += share * interval->servers_up;
        sum.throughput += share * interval->throughput;
        sum.availability += interval->servers_up >= job ? share : 0;
        sum.min_servers_up = MIN(sum.min_servers_up, interval->servers_up);
        sum.min_throughput = MIN(sum.min_throughput, interval->throughput);
    }
    return sum;
}

static int compare_losses(const void *a, const void *b)
{
    const IbfClassLoss *x = a, *y = b;
    return (x->days_lost < y->days_lost) - (x->days_lost > y->days_lost);
}

static void sum_up(IbfAvailability *self)
{
    static const double goals[IBF_SPARE_GOALS] = {0.9, 0.99, 0.999, 1};
    const IbfTimeline *timeline = &self->timeline;
    self->whole = sum_period(timeline, 0, timeline->days, self->job_size);
    for (unsigned i = 0; i < IBF_PERIODS; i++)
        self->periods[i] = sum_period(timeline, timeline->days * i / IBF_PERIODS,
                                      timeline->days * (i + 1) / IBF_PERIODS, self->job_size);
    for (unsigned i = 0; i < IBF_SPARE_GOALS; i++) {
        self->spares[i].availability = goals[i];
        self->spares[i].count =
            ibf_timeline_spares(timeline, self->job_size, self->servers, goals[i]);
    }
    for (guint c = 0; c < self->log.classes->len; c++) {
        const double days = MAX(timeline->class_days[c], 0), all = timeline->server_days_lost;
        const IbfClassLoss loss = {&g_array_index(self->log.classes, IbfFaultClass, c),
                                   timeline->class_faults[c], days, all > 0 ? days / all : 0};
        if (loss.faults)
            g_array_append_val(self->classes, loss);
    }
    g_array_sort(self->classes, compare_losses);
    const guint count = self->totals->len;
    g_autofree double *values = g_new(double, count);
    for (IbfTotal total = 0; total < IBF_TOTAL_COUNT; total++) {
        for (guint i = 0; i < count; i++)
            values[i] = g_array_index(self->totals, IbfTotals, i).of[total];
        self->p10.of[total] = ibf_percentile(values, count, 0.1);
        self->p50.of[total] = ibf_percentile(values, count, 0.5);
        self->p90.of[total] = ibf_percentile(values, count, 0.9);
    }
}

/* Only the first timeline is kept, and gets its throughput. */
static bool add_timeline(const Run *run, const GArray *faults, double days, GError **error)
{
    IbfAvailability *result = run->result;
    IbfTrafficOptions traffic = run->fail->traffic;
    traffic.threads = run->fail->route.threads;
    traffic.monitor = run->fail->route.monitor;
    if (!traffic.samples && traffic.pattern == &ibf_pattern_bisection)
        traffic.samples = CLAMP(SAMPLED_FLOWS / run->targets->hosts->len, 5, 100);
    g_auto(IbfTimeline) later = {0};
    IbfTimeline *timeline = result->totals->len ? &later : &result->timeline;
    if (!ibf_timeline_init(timeline, run->targets, run->log, faults, days,
                           timeline == &later ? NULL : &traffic, run->study, error))
        return false;
    const IbfTotals totals = {
        {timeline->faults, timeline->servers_hit, timeline->max_down, timeline->server_days_lost,
         ibf_timeline_availability(timeline, result->job_size, result->servers)}};
    g_array_append_val(result->totals, totals);
    if (timeline->loop_days > 0 && !result->baseline.before.credit_loop)
        ibf_findings_add(run->findings, IBF_SEVERITY_WARNING, "timeline-loop",
                         "after rerouting, the tables have a credit loop on %.1f of the %.1f days; "
                         "no figure counts a deadlock",
                         timeline->loop_days, days);
    return true;
}

static bool replay(const Run *run, GError **error)
{
    const IbfFaultLog *log = run->log;
    const uint32_t servers = run->targets->servers, covered = run->options->servers;
    const uint32_t named = ibf_trace_servers(log);
    const double days = isnan(run->options->days) ? log->last : run->options->days;
    if (covered < named)
        return ibf_set_error(error, IBF_ERROR_USAGE, "--servers is %u, but the trace names %u",
                             covered, named);
    if (days < log->last || days <= 0)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "--days must be above 0, and reach the trace's last event, on day %g",
                             log->last);
    g_autoptr(GArray) faults = ibf_faults_map(log, covered, run->targets, run->fail->route.seed);
    if (servers < covered)
        ibf_findings_add(run->findings, IBF_SEVERITY_WARNING, "trace-sampled",
                         "the fabric takes %u of the trace's %u servers, with %u of its %u faults",
                         servers, covered, faults->len, log->faults->len);
    else if (servers > covered)
        ibf_findings_add(
            run->findings, IBF_SEVERITY_UNDETERMINED, "trace-smaller",
            "the trace says nothing of %u of the fabric's %u servers, so the figures are too good; "
            "--rates draws faults for a cluster of any size",
            servers - covered, servers);
    return add_timeline(run, faults, days, error);
}

static bool draw(const Run *run, GError **error)
{
    const IbfAvailabilityOptions *options = run->options;
    for (char **text = options->repairs; *text; text++)
        if (!ibf_classes_set_repair_time(run->log, *text, error))
            return false;
    const double exposure = options->days * options->servers;
    const double days = isnan(options->duration) ? options->days : options->duration;
    const uint32_t servers = run->targets->servers, trials = options->trials;
    if (exposure <= 0 || days <= 0)
        return ibf_set_error(error, IBF_ERROR_USAGE, "--days and --duration must be above 0");
    double expected = 0;
    IBF_EACH (const IbfFaultClass *, class, run->log->classes) {
        if (!ibf_fault_targets_count(run->targets, class->takes))
            continue;
        if (class->count && class->repair_days == 0)
            return ibf_set_error(error, IBF_ERROR_USAGE,
                                 "--repair-days gives no time for the class '%s'", class->name);
        expected += class->count / exposure * servers * (days + class->repair_days);
    }
    if (expected > IBF_MAX_FAULTS || expected * trials > MAX_DRAWN)
        return ibf_set_error(
            error, IBF_ERROR_LIMIT,
            "a timeline would have about %.0f faults; the limits are %d, and %d in all trials",
            expected, IBF_MAX_FAULTS, MAX_DRAWN);
    IbfMonitor *monitor = run->fail->route.monitor;
    for (uint32_t trial = 0;
         trial < trials && ibf_monitor_step(monitor, "drawing timelines", trial, trials); trial++) {
        g_autoptr(GArray) faults = ibf_faults_draw(run->log, exposure, run->targets, days,
                                                   (uint64_t)run->fail->route.seed << 32 | trial);
        if (!add_timeline(run, faults, days, error))
            return false;
    }
    return ibf_monitor_check(monitor, error);
}

static bool read_log(const Run *run, GError **error)
{
    const IbfAvailabilityOptions *options = run->options;
    g_autoptr(IbfSource) source = ibf_source_open(options->directory, options->path, error);
    if (!source || !(options->drawn ? ibf_fault_statistics_read(run->log, source, error)
                                    : ibf_fault_trace_read(run->log, source, run->findings, error)))
        return false;
    for (char **text = options->parts; *text; text++)
        if (!ibf_classes_set_part(run->log, *text, error))
            return false;
    return true;
}

/* Names the classes that cannot be placed. Is true if one of the others calls for rerouting. */
static bool judge_classes(const Run *run)
{
    IbfFindings *findings = run->findings;
    g_autofree char *parts = g_strjoinv(", ", (char **)ibf_takes_names);
    bool reroutes = false;
    IBF_EACH (const IbfFaultClass *, class, run->log->classes) {
        if (class->takes == IBF_TAKES_NOTHING || (!class->count && !run->log->faults->len))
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
            reroutes |= ibf_is_network_part(class->takes);
    }
    return reroutes;
}

bool ibf_availability_init(IbfAvailability *self, const IbfFabric *fabric,
                           const IbfRouting *routing, const IbfFailOptions *fail,
                           const IbfAvailabilityOptions *options, IbfFindings *findings,
                           GError **error)
{
    g_auto(IbfFaultTargets) targets;
    ibf_fault_targets_init(&targets, fabric, routing);
    *self = (IbfAvailability){.drawn = options->drawn,
                              .servers = targets.servers,
                              .job_size = options->job_size ? options->job_size
                                                            : MAX(targets.servers * 9 / 10, 1),
                              .totals = g_array_new(FALSE, FALSE, sizeof(IbfTotals)),
                              .classes = g_array_new(FALSE, FALSE, sizeof(IbfClassLoss))};
    if (self->job_size > self->servers)
        return ibf_set_error(error, IBF_ERROR_USAGE, "the fabric has %s, too few for a job of %u",
                             ibf_counted(self->servers, "server").text, self->job_size);
    Run run = {self, options, fail, findings, &targets, NULL, &self->log};
    if (!read_log(&run, error))
        return false;
    const bool reroutes = judge_classes(&run);
    /* Where no table changes, the study only has to judge the fabric as it is. */
    IbfFailOptions plain = *fail;
    plain.full |= !reroutes;
    plain.traffic.pattern = NULL;
    g_autoptr(IbfFailStudy) study = ibf_fail_study_new(fabric, routing, &plain, error);
    if (!(run.study = study))
        return false;
    self->baseline = study->baseline;
    self->baseline.pattern = ibf_pattern_name(fail->traffic.pattern);
    self->baseline.engine = reroutes ? study->baseline.engine : NULL;
    if (!(options->drawn ? draw : replay)(&run, error))
        return false;
    sum_up(self);
    return true;
}

void ibf_availability_clear(IbfAvailability *self)
{
    ibf_fault_log_clear(&self->log);
    ibf_timeline_clear(&self->timeline);
    g_clear_pointer(&self->totals, g_array_unref);
    g_clear_pointer(&self->classes, g_array_unref);
}
