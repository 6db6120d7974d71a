#include "commands/regress/fuzz.h"

#include <errno.h>
#include <string.h>

#include "analysis/check/check.h"
#include "analysis/regress/sketch.h"
#include "ibsim/base/error.h"
#include "ibsim/base/files/output.h"
#include "ibsim/base/monitor.h"
#include "ibsim/base/text/json.h"

enum {
    DEFAULT_TRIALS = 500
};

typedef enum {
    UNREACHABLE,
    CREDIT_LOOP,
    TOO_MANY_LANES,
    ENGINE_ERROR,
    FAULTS,
} Fault;

static const char *const fault_names[FAULTS] = {"unreachable", "credit-loop", "too-many-lanes",
                                                "engine-error"};

typedef struct {
    const IbfCall *call;
    const IbfEngine *engine;
    IbfRouteOptions options;
    unsigned lmc;
    Fault wanted; /* while shrinking */
} Fuzzer;

typedef struct {
    char *faults[FAULTS]; /* what shows each, or NULL */
    bool declined;
    uint32_t switches, hosts, links;
} Outcome;

static void clear_outcome(Outcome *outcome)
{
    for (Fault fault = 0; fault < FAULTS; fault++)
        g_free(outcome->faults[fault]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, clear_outcome)

static Outcome try_sketch(const Fuzzer *fuzzer, const IbfSketch *sketch)
{
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(IbfNodeId));
    g_autoptr(IbfFabric) fabric = ibf_sketch_build(sketch, fuzzer->lmc, roots);
    if (!fabric)
        return (Outcome){0};
    const IbfPlane *plane = ibf_fabric_graph(fabric, NULL)->planes;
    Outcome outcome = {.switches = plane->switch_count,
                       .hosts = plane->host_count,
                       .links = plane->link_count / 2};
    IbfRouteOptions options = fuzzer->options;
    options.roots = (const IbfNodeId *)roots->data;
    options.root_count = roots->len;
    g_autoptr(GError) error = NULL;
    g_autoptr(IbfRouting) routing = ibf_route(fabric, fuzzer->engine, &options, &error);
    g_autoptr(IbfCheck) check = routing ? ibf_check_new(fabric, routing, NULL, &error) : NULL;
    outcome.declined = !check && error->code == IBF_ERROR_ROUTING;
    if (!check && !outcome.declined)
        outcome.faults[ENGINE_ERROR] = g_utf8_make_valid(error->message, -1);
    for (Fault fault = UNREACHABLE; check && fault <= CREDIT_LOOP; fault++) {
        const IbfFinding *finding = ibf_findings_find(check->findings, fault_names[fault]);
        outcome.faults[fault] = finding ? g_strdup(finding->message) : NULL;
    }
    if (check && routing->lanes > options.lanes)
        outcome.faults[TOO_MANY_LANES] = g_strdup_printf("it uses %u lanes, where %u are allowed",
                                                         routing->lanes, options.lanes);
    return outcome;
}

static bool still_fails(const IbfSketch *sketch, void *data)
{
    const Fuzzer *fuzzer = data;
    if (!ibf_monitor_check(ibf_context_monitor(fuzzer->call->context), NULL))
        return false;
    g_auto(Outcome) outcome = try_sketch(fuzzer, sketch);
    return outcome.faults[fuzzer->wanted] != NULL;
}

static bool save(const Fuzzer *fuzzer, json_t *row, GError **error)
{
    const IbfCall *call = fuzzer->call;
    g_autofree char *folder = ibf_call_path(call, "save");
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return ibf_set_error(error, IBF_ERROR_IO, "%s: %s", folder, g_strerror(errno));
    g_autoptr(GString) command = g_string_new("ibfab check");
    for (const char *const *kind = (const char *const[]){"topo", "roots", NULL}; *kind; kind++) {
        g_autofree char *path =
            g_strdup_printf("%s/%s.%s", folder, ibf_get_text(row, "name"), *kind);
        g_autofree char *quoted = g_shell_quote(path);
        if (!ibf_write_file(path, ibf_get_text(row, *kind), strlen(ibf_get_text(row, *kind)),
                            call->inputs, error))
            return false;
        g_string_append_printf(command, "%s %s", **kind == 'r' ? " --roots" : "", quoted);
    }
    g_autofree char *engine = g_shell_quote(ibf_call_text(call, "engine", ""));
    g_string_append_printf(command, " --engine %s --lanes %u --lmc %u", engine,
                           fuzzer->options.lanes, fuzzer->lmc);
    json_object_set_new(row, "command", ibf_json_text(command->str));
    return true;
}

static bool report_fault(const Fuzzer *fuzzer, IbfSketch *sketch, json_t *row, GError **error)
{
    ibf_sketch_shrink(sketch, still_fails, (void *)fuzzer);
    g_auto(Outcome) outcome = try_sketch(fuzzer, sketch);
    g_autofree char *roots = ibf_sketch_to_roots(sketch), *cables = ibf_sketch_to_topo(sketch);
    g_autofree char *names = g_strdelimit(g_strdup(roots), "\n", ' ');
    const char *shown = outcome.faults[fuzzer->wanted];
    json_object_update_new(
        row, json_pack("{s:s, s:o, s:i, s:i, s:i, s:o, s:s}", "status", "failed", "message",
                       json_sprintf("with %u switches, %u links between them and %u hosts, %s",
                                    outcome.switches, outcome.links, outcome.hosts,
                                    shown ? shown : "it fails only sometimes"),
                       "switches", (int)outcome.switches, "links", (int)outcome.links, "hosts",
                       (int)outcome.hosts, "topo",
                       json_sprintf("# Roots: %s\n%s", g_strchomp(names), cables), "roots", roots));
    return ibf_monitor_check(ibf_context_monitor(fuzzer->call->context), error) &&
           (!ibf_call_has(fuzzer->call, "save") || save(fuzzer, row, error));
}

/* Of the fabrics that show a fault, the one with the fewest cables is kept for shrinking. */
typedef struct {
    IbfSketch smallest[FAULTS];
    uint32_t counts[FAULTS], failed, declined;
} Harvest;

static void clear_harvest(Harvest *harvest)
{
    for (Fault fault = 0; fault < FAULTS; fault++)
        ibf_sketch_clear(&harvest->smallest[fault]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Harvest, clear_harvest)

static void run_trial(const Fuzzer *fuzzer, GRand *random, Harvest *harvest)
{
    g_auto(IbfSketch) sketch = ibf_sketch_draw(random);
    g_auto(Outcome) outcome = try_sketch(fuzzer, &sketch);
    bool failed = false;
    for (Fault fault = 0; fault < FAULTS; fault++) {
        IbfSketch *smallest = &harvest->smallest[fault];
        if (!outcome.faults[fault])
            continue;
        failed = true;
        if (!harvest->counts[fault]++ || sketch.cables->len < smallest->cables->len) {
            ibf_sketch_clear(smallest);
            *smallest = (IbfSketch){g_array_ref(sketch.cables), g_array_ref(sketch.roots)};
        }
    }
    harvest->failed += failed;
    harvest->declined += outcome.declined;
}

bool ibf_fuzz_engine(const IbfCall *call, IbfResult *result, GError **error)
{
    const char *name = ibf_call_text(call, "engine", NULL);
    if (!name || ibf_call_argument(call, "engine", 1))
        return ibf_set_error(error, IBF_ERROR_USAGE, "--fuzz needs one --engine");
    Fuzzer fuzzer = {
        .call = call,
        .engine = ibf_context_find_engine(call->context, name, error),
        .options = {.threads = 1, .lanes = (unsigned)ibf_call_integer(call, "lanes", 8)},
        .lmc = (unsigned)ibf_call_integer(call, "lmc", 0),
    };
    if (!fuzzer.engine)
        return false;
    IbfMonitor *monitor = ibf_context_monitor(call->context);
    const uint32_t trials = (uint32_t)ibf_call_integer(call, "trials", DEFAULT_TRIALS);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)ibf_call_integer(call, "seed", 0));
    g_auto(Harvest) harvest = {0};
    for (uint32_t i = 0; i < trials && ibf_monitor_step(monitor, "trying fabrics", i, trials); i++)
        run_trial(&fuzzer, random, &harvest);
    if (!ibf_monitor_check(monitor, error))
        return false;
    if (harvest.declined == trials)
        return ibf_set_error(error, IBF_ERROR_ROUTING, "%s declined every fabric", name);
    json_object_update_new(result->data,
                           json_pack("{s:o, s:i, s:i, s:i}", "engine",
                                     ibf_json_text(ibf_engine_name(fuzzer.engine)), "trials",
                                     (int)trials, "failed", (int)harvest.failed, "declined",
                                     (int)harvest.declined));
    for (; fuzzer.wanted < FAULTS; fuzzer.wanted++) {
        const uint32_t count = harvest.counts[fuzzer.wanted];
        json_t *row = json_pack("{s:s, s:s, s:i}", "name", fault_names[fuzzer.wanted], "status",
                                "passed", "fabrics", (int)count);
        json_array_append_new(json_object_get(result->data, "cases"), row);
        if (count && !report_fault(&fuzzer, &harvest.smallest[fuzzer.wanted], row, error))
            return false;
        if (count)
            ibf_findings_add(result->findings, IBF_SEVERITY_FAULT, fault_names[fuzzer.wanted],
                             "%s: %s on %u of %u fabrics", ibf_engine_name(fuzzer.engine),
                             fault_names[fuzzer.wanted], count, trials);
    }
    return true;
}
