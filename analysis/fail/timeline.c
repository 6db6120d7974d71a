#include "analysis/fail/timeline.h"

#include "ibsim/base/machine.h"
#include "ibsim/base/monitor.h"
#include "ibsim/base/random.h"

enum {
    HOST_BUDGET = 2000000, /* hosts, over all runs of the pattern */
    FEWEST_RUNS = 50,
};

typedef struct {
    double time;
    uint32_t fault;
    int step; /* 1 at a start, -1 at an end */
} Edge;

typedef struct {
    double time;
    uint32_t server;
    int step; /* 1 as it goes down, -1 as it comes up */
} Flip;

static int compare_edges(const void *a, const void *b)
{
    const Edge *x = a, *y = b;
    return (x->time > y->time) - (x->time < y->time);
}

typedef struct {
    uint32_t open;
    double since;  /* its last edge */
    double shared; /* the days lost so far, each divided by the faults that were open */
    bool hit;
} Server;

typedef struct {
    IbfTimeline *timeline;
    const IbfFaultTargets *targets;
    const IbfFaultLog *log;
    const GArray *faults;
    const IbfTrafficOptions *traffic;
    const IbfFailStudy *study;
    Server *each;
    uint32_t *outages; /* by host: the open faults that keep it down */
    uint32_t servers_up, hosts_up;

    GArray *open;     /* of uint32_t: the open faults of switches and their links */
    uint32_t *cut_by; /* by host: the class that has cut it off, plus 1; or 0 */
    bool *apart;      /* by port: it is cut off with no fault; NULL until the first such fault */
} Replay;

/* A class starts or ceases to keep some hosts of one server down. */
static void count_outage(Replay *replay, const Edge *edge, uint32_t class, uint32_t host,
                         uint32_t end)
{
    IbfTimeline *timeline = replay->timeline;
    const Flip flip = {edge->time, replay->targets->server_of[host], edge->step};
    Server *server = &replay->each[flip.server];
    if (server->open)
        server->shared += (edge->time - server->since) / server->open;
    server->since = edge->time;
    timeline->class_days[class] -= edge->step * server->shared;
    timeline->servers_hit += !server->hit;
    server->hit = true;
    if (server->open == (edge->step < 0)) {
        g_array_append_vals(timeline->flips, &flip, 1);
        replay->servers_up -= (uint32_t)edge->step;
    }
    server->open += (uint32_t)edge->step;
    for (; host < end; host++) {
        replay->hosts_up -= !replay->outages[host];
        replay->outages[host] += (uint32_t)edge->step;
        replay->hosts_up += !replay->outages[host];
    }
}

static GArray *open_damage(const Replay *replay)
{
    GArray *damage = ibf_damage_new();
    for (guint i = 0; i < replay->open->len; i++) {
        const IbfFault *fault =
            &g_array_index(replay->faults, IbfFault, g_array_index(replay->open, uint32_t, i));
        const GArray *parts = replay->targets->parts[ibf_fault_kind(replay->log, fault)];
        const GArray *own = g_array_index(parts, IbfPart, fault->part).damage;
        g_array_append_vals(damage, own->data, own->len);
    }
    return damage;
}

/* By port. */
static bool *find_cut_off(const Replay *replay)
{
    const IbfFabric *fabric = replay->targets->fabric;
    g_autoptr(GArray) damage = open_damage(replay);
    g_autoptr(GArray) listed = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    ibf_damage_cut_off(damage, fabric, listed);
    bool *cut_off = g_new0(bool, fabric->port_count);
    for (guint i = 0; i < listed->len; i++)
        cut_off[g_array_index(listed, IbfPortId, i)] = true;
    return cut_off;
}

/* Faults that are harmless alone can cut hosts off together. The last of them is charged. */
static void change_network(Replay *replay, const Edge *edge, uint32_t class)
{
    if (!replay->apart)
        replay->apart = find_cut_off(replay);
    if (edge->step > 0) {
        g_array_append_vals(replay->open, &edge->fault, 1);
    } else {
        guint place = 0;
        while (g_array_index(replay->open, uint32_t, place) != edge->fault)
            place++;
        g_array_remove_index(replay->open, place);
    }
    g_autofree bool *cut_off = find_cut_off(replay);
    const GArray *hosts = replay->targets->hosts;
    for (uint32_t host = 0; host < hosts->len; host++) {
        const IbfPortId port = g_array_index(hosts, IbfPortId, host);
        const bool cut = cut_off[port] && !replay->apart[port];
        if (cut == (replay->cut_by[host] > 0))
            continue;
        count_outage(replay, &(Edge){edge->time, edge->fault, cut ? 1 : -1},
                     cut ? class : replay->cut_by[host] - 1, host, host + 1);
        replay->cut_by[host] = cut ? class + 1 : 0;
    }
}

static void cross_edge(Replay *replay, const Edge *edge)
{
    const IbfFault *fault = &g_array_index(replay->faults, IbfFault, edge->fault);
    const IbfTakes kind = ibf_fault_kind(replay->log, fault);
    replay->timeline->class_faults[fault->class] += edge->step > 0;
    if (ibf_is_network_part(kind)) {
        change_network(replay, edge, fault->class);
        return;
    }
    uint32_t host = replay->targets->first[fault->part];
    uint32_t end = replay->targets->first[fault->part + 1];
    if (kind == IBF_TAKES_HOST_LINK) {
        uint64_t state = (uint64_t)fault->part << 32 | edge->fault;
        host += ibf_random_below(&state, end - host);
        end = host + 1;
    }
    count_outage(replay, edge, fault->class, host, end);
}

/* A run of the pattern, which stands for the intervals from this one up to the next run's. */
typedef struct {
    uint32_t interval;
    uint32_t host_count;
    IbfPortId *hosts;
    GArray *damage;
    double rate; /* the mean throughput of those hosts */
    bool credit_loop;
} Run;

static void clear_run(void *data)
{
    g_free(((Run *)data)->hosts);
    g_array_unref(((Run *)data)->damage);
}

static void add_run(const Replay *replay, GArray *runs)
{
    const GArray *hosts = replay->targets->hosts;
    Run run = {.interval = replay->timeline->intervals->len,
               .hosts = g_new(IbfPortId, hosts->len),
               .damage = open_damage(replay)};
    for (guint i = 0; i < hosts->len; i++)
        if (!replay->outages[i])
            run.hosts[run.host_count++] = g_array_index(hosts, IbfPortId, i);
    g_array_append_val(runs, run);
}

static bool run_pattern(const Replay *replay, Run *run, GError **error)
{
    g_auto(IbfDamaged) after = {0};
    IbfImpact impact = {0};
    if (run->damage->len && !ibf_fail_assess(replay->study, run->damage, &impact, &after, error))
        return false;
    run->credit_loop = impact.rerouted.credit_loop;
    if (!run->host_count)
        return true;
    const IbfJob job = {
        .pattern = replay->traffic->pattern, .hosts = run->hosts, .host_count = run->host_count};
    IbfTrafficOptions options = *replay->traffic;
    options.pattern = NULL;
    options.monitor = NULL;
    options.threads = 1;
    options.jobs = &job;
    options.job_count = 1;
    g_autoptr(IbfTraffic) traffic =
        ibf_traffic_new(after.fabric ? after.fabric : replay->targets->fabric,
                        after.fabric ? after.rerouted : replay->targets->routing, &options, error);
    run->rate = traffic ? ibf_traffic_total(traffic)->throughput : 0;
    return traffic != NULL;
}

/* The first run is on all hosts. */
static bool find_throughput(const Replay *replay, GArray *list, GError **error)
{
    Run *runs = (Run *)list->data;
    IbfMonitor *monitor = replay->traffic->monitor;
    uint32_t failed = list->len;
    IBF_PARALLEL (ibf_thread_count(replay->traffic->threads,
                                   (uint64_t)list->len * replay->targets->fabric->port_count)) {
#pragma omp for schedule(monotonic : dynamic) reduction(min : failed)
        for (uint32_t i = 0; i < list->len; i++)
            if (ibf_monitor_step(monitor, "replaying faults", i, list->len) &&
                !run_pattern(replay, &runs[i], NULL))
                failed = MIN(failed, i);
    }
    /* Once more, for its message. */
    if (!ibf_monitor_check(monitor, error) ||
        (failed < list->len && !run_pattern(replay, &runs[failed], error)))
        return false;
    IbfTimeline *timeline = replay->timeline;
    timeline->healthy_throughput = runs[0].rate;
    for (uint32_t i = 0, run = 0; i < timeline->intervals->len; i++) {
        IbfInterval *interval = &g_array_index(timeline->intervals, IbfInterval, i);
        run += run + 1 < list->len && runs[run + 1].interval == i;
        interval->throughput = runs[run].rate * interval->hosts_up / runs[0].host_count;
        timeline->loop_days += runs[run].credit_loop ? interval->end - interval->start : 0;
    }
    return true;
}

static GArray *list_edges(const GArray *faults, double days)
{
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    for (guint i = 0; i < faults->len; i++) {
        const IbfFault *fault = &g_array_index(faults, IbfFault, i);
        const Edge both[] = {{fault->start, i, 1}, {MIN(fault->end, days), i, -1}};
        g_array_append_vals(edges, both, 2);
    }
    g_array_sort(edges, compare_edges);
    return edges;
}

bool ibf_timeline_init(IbfTimeline *timeline, const IbfFaultTargets *targets,
                       const IbfFaultLog *log, const GArray *faults, double days,
                       const IbfTrafficOptions *traffic, const IbfFailStudy *study, GError **error)
{
    const uint32_t hosts = targets->hosts->len;
    *timeline = (IbfTimeline){.intervals = g_array_new(FALSE, FALSE, sizeof(IbfInterval)),
                              .flips = g_array_new(FALSE, FALSE, sizeof(Flip)),
                              .days = days,
                              .faults = faults->len,
                              .class_faults = g_new0(uint32_t, log->classes->len),
                              .class_days = g_new0(double, log->classes->len)};
    g_autofree Server *each = g_new0(Server, targets->servers);
    g_autofree uint32_t *outages = g_new0(uint32_t, hosts);
    g_autofree uint32_t *cut_by = g_new0(uint32_t, hosts);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) edges = list_edges(faults, days);
    Replay replay = {timeline, targets,          log,   faults, traffic, study, each,
                     outages,  targets->servers, hosts, open,   cut_by,  NULL};
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run));
    g_array_set_clear_func(runs, clear_run);
    add_run(&replay, runs);
    const uint32_t count = edges->len;
    const uint32_t stride = 1 + count / MAX(HOST_BUDGET / hosts, FEWEST_RUNS);
    timeline->sampled = traffic && stride > 1;
    double now = 0;
    for (uint32_t i = 0; i <= count; i++) {
        const Edge *edge = i < count ? &g_array_index(edges, Edge, i) : NULL;
        const double until = edge ? edge->time : days;
        if (until > now) {
            /* A lone host sends nothing, which says nothing of other intervals. */
            const uint32_t fewest =
                MIN(replay.hosts_up, g_array_index(runs, Run, runs->len - 1).host_count);
            if (traffic && (timeline->intervals->len % stride == 0 || fewest < 2))
                add_run(&replay, runs);
            const IbfInterval interval = {now, until, replay.servers_up, replay.hosts_up, 0};
            g_array_append_val(timeline->intervals, interval);
            timeline->max_down = MAX(timeline->max_down, targets->servers - interval.servers_up);
            timeline->server_days_lost += (until - now) * (targets->servers - interval.servers_up);
            now = until;
        }
        if (edge)
            cross_edge(&replay, edge);
    }
    g_free(replay.apart);
    return !traffic || find_throughput(&replay, runs, error);
}

void ibf_timeline_clear(IbfTimeline *timeline)
{
    g_clear_pointer(&timeline->intervals, g_array_unref);
    g_clear_pointer(&timeline->flips, g_array_unref);
    g_free(timeline->class_faults);
    g_free(timeline->class_days);
}

double ibf_timeline_availability(const IbfTimeline *timeline, uint32_t job, uint32_t pool)
{
    double short_days = 0, now = 0;
    int64_t up = pool;
    IBF_EACH (const Flip *, flip, timeline->flips) {
        short_days += up < job ? flip->time - now : 0;
        now = flip->time;
        up -= flip->server < pool ? flip->step : 0;
    }
    return MAX(1 - short_days / timeline->days, 0);
}

uint32_t ibf_timeline_spares(const IbfTimeline *timeline, uint32_t job, uint32_t servers,
                             double availability)
{
    uint32_t low = job, high = servers + 1;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (ibf_timeline_availability(timeline, job, middle) >= availability)
            high = middle;
        else
            low = middle + 1;
    }
    return low > servers ? IBF_NONE : low - job;
}
