#include "analysis/fail/timeline.h"

#include <math.h>

#include "analysis/traffic/placement.h"
#include "ibsim/base/machine.h"
#include "ibsim/base/monitor.h"
#include "ibsim/base/random.h"

enum {
    HOST_BUDGET = 2000000, /* hosts, over all runs of the pattern */
    FEWEST_RUNS = 50,
};

void ibf_servers_init(IbfServers *servers, const IbfFabric *fabric, const IbfRouting *routing)
{
    GArray *hosts = ibf_hosts_packed(fabric, routing->graph);
    *servers = (IbfServers){fabric, routing, hosts, g_new0(uint32_t, hosts->len + 1), 0};
    IbfSystemId last = IBF_NONE;
    for (guint i = 0; i < hosts->len; i++) {
        const IbfSystemId system =
            ibf_port_node(fabric, g_array_index(hosts, IbfPortId, i))->system;
        if (system != last)
            servers->first[servers->count++] = i;
        last = system;
    }
    servers->first[servers->count] = hosts->len;
}

void ibf_servers_clear(IbfServers *servers)
{
    g_array_unref(servers->hosts);
    g_free(servers->first);
}

GArray *ibf_faults_map(const IbfFaultLog *log, uint32_t covered, uint32_t servers, uint64_t seed)
{
    g_autofree uint32_t *place = g_new0(uint32_t, MAX(covered, servers));
    uint64_t state = ibf_mix(seed);
    ibf_random_order(&state, place, MAX(covered, servers));
    GArray *faults = g_array_new(FALSE, FALSE, sizeof(IbfFault));
    for (guint i = 0; i < log->faults->len; i++) {
        IbfFault fault = g_array_index(log->faults, IbfFault, i);
        if ((fault.server = place[fault.server]) < servers)
            g_array_append_val(faults, fault);
    }
    return faults;
}

static double exponential(uint64_t *state)
{
    return -log(((double)(ibf_random_next(state) >> 11) + 0.5) * 0x1p-53);
}

GArray *ibf_faults_draw(const IbfFaultLog *log, double exposure, uint32_t servers, double days,
                        uint64_t seed)
{
    GArray *faults = g_array_new(FALSE, FALSE, sizeof(IbfFault));
    uint64_t state = ibf_mix(seed);
    for (uint32_t c = 0; c < log->classes->len; c++) {
        const IbfFaultClass *class = &g_array_index(log->classes, IbfFaultClass, c);
        const double rate = class->count / exposure * servers;
        /* As many faults are open at any time as start in one mean repair time, and what is left of
         * an exponential time is exponential again. */
        for (double time = -class->repair_days;
             rate > 0 && (time += exponential(&state) / rate) < days;) {
            IbfFault fault = {ibf_random_below(&state, servers), c, MAX(time, 0), 0};
            fault.end = fault.start + exponential(&state) * class->repair_days;
            g_array_append_val(faults, fault);
        }
    }
    return faults;
}

typedef struct {
    double time;
    uint32_t fault, server;
    int step;  /* 1 at a start, -1 at an end */
    int flips; /* the same if the server goes down or comes up here, else 0 */
} Edge;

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
    const IbfServers *servers;
    const IbfFaultLog *log;
    const GArray *faults;
    const IbfTrafficOptions *traffic;
    Server *each;
    uint32_t *held; /* by host: the open faults that keep it down */
    uint32_t servers_up, hosts_up;
} Replay;

static void cross_edge(Replay *replay, Edge *edge)
{
    IbfTimeline *timeline = replay->timeline;
    const IbfFault *fault = &g_array_index(replay->faults, IbfFault, edge->fault);
    Server *server = &replay->each[edge->server];
    if (server->open)
        server->shared += (edge->time - server->since) / server->open;
    server->since = edge->time;
    timeline->class_days[fault->class] -= edge->step * server->shared;
    timeline->class_faults[fault->class] += edge->step > 0;
    timeline->servers_hit += !server->hit;
    server->hit = true;
    edge->flips = server->open == (edge->step < 0) ? edge->step : 0;
    server->open += (uint32_t)edge->step;
    replay->servers_up -= (uint32_t)edge->flips;

    uint32_t host = replay->servers->first[edge->server];
    uint32_t end = replay->servers->first[edge->server + 1];
    if (g_array_index(replay->log->classes, IbfFaultClass, fault->class).one_link) {
        uint64_t state = (uint64_t)edge->server << 32 | edge->fault;
        host += ibf_random_below(&state, end - host);
        end = host + 1;
    }
    for (; host < end; host++) {
        replay->hosts_up -= !replay->held[host];
        replay->held[host] += (uint32_t)edge->step;
        replay->hosts_up += !replay->held[host];
    }
}

/* A run of the pattern, which stands for the spells from this one up to the next run's. */
typedef struct {
    uint32_t spell;
    uint32_t host_count;
    IbfPortId *hosts;
    double rate; /* the mean throughput of those hosts */
} Run;

static void clear_run(void *data)
{
    g_free(((Run *)data)->hosts);
}

static void add_run(const Replay *replay, GArray *runs)
{
    const GArray *hosts = replay->servers->hosts;
    Run run = {.spell = replay->timeline->spells->len, .hosts = g_new(IbfPortId, hosts->len)};
    for (guint i = 0; i < hosts->len; i++)
        if (!replay->held[i])
            run.hosts[run.host_count++] = g_array_index(hosts, IbfPortId, i);
    g_array_append_val(runs, run);
}

static bool run_pattern(const Replay *replay, Run *run, GError **error)
{
    const IbfJob job = {
        .pattern = replay->traffic->pattern, .hosts = run->hosts, .host_count = run->host_count};
    IbfTrafficOptions options = *replay->traffic;
    options.pattern = NULL;
    options.monitor = NULL;
    options.threads = 1;
    options.jobs = &job;
    options.job_count = 1;
    g_autoptr(IbfTraffic) traffic =
        ibf_traffic_new(replay->servers->fabric, replay->servers->routing, &options, error);
    run->rate = traffic ? traffic->all.throughput : 0;
    return traffic != NULL;
}

/* The first run is on all hosts. */
static bool find_throughput(const Replay *replay, GArray *list, GError **error)
{
    Run *runs = (Run *)list->data;
    IbfMonitor *monitor = replay->traffic->monitor;
    uint32_t failed = list->len;
    IBF_PARALLEL (ibf_thread_count(replay->traffic->threads,
                                   (uint64_t)list->len * replay->servers->fabric->port_count)) {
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
    for (uint32_t i = 0, run = 0; i < timeline->spells->len; i++) {
        IbfSpell *spell = &g_array_index(timeline->spells, IbfSpell, i);
        run += run + 1 < list->len && runs[run + 1].spell == i;
        spell->throughput = runs[run].rate * spell->hosts_up / runs[0].host_count;
    }
    return true;
}

static GArray *list_edges(const GArray *faults, double days)
{
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    for (guint i = 0; i < faults->len; i++) {
        const IbfFault *fault = &g_array_index(faults, IbfFault, i);
        const Edge both[] = {{fault->start, i, fault->server, 1, 0},
                             {MIN(fault->end, days), i, fault->server, -1, 0}};
        g_array_append_vals(edges, both, 2);
    }
    g_array_sort(edges, compare_edges);
    return edges;
}

bool ibf_timeline_init(IbfTimeline *timeline, const IbfServers *servers, const IbfFaultLog *log,
                       const GArray *faults, double days, const IbfTrafficOptions *traffic,
                       GError **error)
{
    const uint32_t hosts = servers->hosts->len;
    *timeline = (IbfTimeline){.spells = g_array_new(FALSE, FALSE, sizeof(IbfSpell)),
                              .edges = list_edges(faults, days),
                              .days = days,
                              .faults = faults->len,
                              .class_faults = g_new0(uint32_t, log->classes->len),
                              .class_days = g_new0(double, log->classes->len)};
    g_autofree Server *each = g_new0(Server, servers->count);
    g_autofree uint32_t *held = g_new0(uint32_t, hosts);
    Replay replay = {timeline, servers, log, faults, traffic, each, held, servers->count, hosts};
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run));
    g_array_set_clear_func(runs, clear_run);
    add_run(&replay, runs);
    const uint32_t count = timeline->edges->len;
    const uint32_t stride = 1 + count / MAX(HOST_BUDGET / hosts, FEWEST_RUNS);
    timeline->sampled = traffic && stride > 1;
    double now = 0;
    for (uint32_t i = 0; i <= count; i++) {
        Edge *edge = i < count ? &g_array_index(timeline->edges, Edge, i) : NULL;
        const double until = edge ? edge->time : days;
        if (until > now) {
            /* A lone host sends nothing, which says nothing of other spells. */
            const uint32_t fewest =
                MIN(replay.hosts_up, g_array_index(runs, Run, runs->len - 1).host_count);
            if (traffic && (timeline->spells->len % stride == 0 || fewest < 2))
                add_run(&replay, runs);
            const IbfSpell spell = {now, until, replay.servers_up, replay.hosts_up, 0};
            g_array_append_val(timeline->spells, spell);
            timeline->max_down = MAX(timeline->max_down, servers->count - spell.servers_up);
            timeline->server_days_lost += (until - now) * (servers->count - spell.servers_up);
            now = until;
        }
        if (edge)
            cross_edge(&replay, edge);
    }
    return !traffic || find_throughput(&replay, runs, error);
}

void ibf_timeline_clear(IbfTimeline *timeline)
{
    g_clear_pointer(&timeline->spells, g_array_unref);
    g_clear_pointer(&timeline->edges, g_array_unref);
    g_free(timeline->class_faults);
    g_free(timeline->class_days);
}

double ibf_timeline_availability(const IbfTimeline *timeline, uint32_t job, uint32_t pool)
{
    double short_days = 0, now = 0;
    int64_t up = pool;
    for (guint i = 0; i < timeline->edges->len; i++) {
        const Edge *edge = &g_array_index(timeline->edges, Edge, i);
        short_days += up < job ? edge->time - now : 0;
        now = edge->time;
        up -= edge->server < pool ? edge->flips : 0;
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
