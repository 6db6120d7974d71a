/* --remove and --degrade: one scenario, in three states. */
#include "commands/call/defaults.h"
#include "commands/call/verdict.h"
#include "commands/fail/modes.h"
#include "commands/table.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/names.h"
#include "report/fail.h"

static bool degrade(GArray *damage, const IbfFabric *fabric, const char *text, GError **error)
{
    const char *equals = strrchr(text, '=');
    IbfRate rate = {0};
    if (!equals || !ibf_rate_parse_link(equals + 1, IBF_SPEED_UNKNOWN, &rate) ||
        !(rate.width || rate.speed))
        return ibf_set_error(
            error, IBF_ERROR_USAGE,
            "--degrade takes NAME=RATE, with a rate such as 1x, QDR, 2xHDR or 100G, not '%s'",
            text);
    g_autofree char *name = g_strndup(text, (size_t)(equals - text));
    return ibf_damage_degrade(damage, fabric, name, equals + 1, error);
}

static bool read_damage(const IbfFailTask *task, GArray *damage, GString *name, GError **error)
{
    static const char *const options[] = {"degrade", "remove", "more"};
    for (size_t o = 0; o < G_N_ELEMENTS(options); o++) {
        const IbfArgument *argument;
        for (unsigned i = 0; (argument = ibf_call_argument(task->call, options[o], i)); i++) {
            if (!(o ? ibf_damage_remove : degrade)(damage, task->fabric, argument->text, error))
                return false;
            g_string_append_printf(name, "%s%s", name->len ? " " : "", argument->text);
        }
    }
    return true;
}

static json_t *describe_damage(const char *name, const IbfFabric *before, const IbfFabric *after)
{
    g_autoptr(GArray) changes = ibf_changes_between(before, after);
    json_int_t down = 0, slower = 0;
    for (guint i = 0; i < changes->len; i++) {
        const IbfLinkChange *change = &g_array_index(changes, IbfLinkChange, i);
        down += change->down;
        slower += !change->down &&
                  ibf_rate_gbps(change->rate) < ibf_rate_gbps(before->ports[change->port].rate);
    }
    return json_pack("{s:o, s:I, s:I}", "name", ibf_json_text(name), "links_down", down,
                     "links_degraded", slower);
}

static void add_state(json_t *states, const char *name, const IbfFailState *state)
{
    json_t *row = json_pack("{s:s}", "state", name);
    json_object_update_new(row, ibf_fail_state_json(state, true));
    json_array_append_new(states, row);
}

static void judge(const IbfFailTask *task, const IbfImpact *impact, const IbfFailState *before,
                  const IbfFabric *damaged)
{
    IbfFindings *findings = task->result->findings;
    const IbfSeverity of_tables = ibf_loaded_severity(task->loaded);
    g_autoptr(GArray) hosts = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    ibf_damage_cut_off(NULL, damaged, hosts);
    json_t *names = json_array();
    for (guint i = 0; i < hosts->len; i++)
        json_array_append_new(names, ibf_port_json(damaged, g_array_index(hosts, IbfPortId, i)));
    ibf_result_set(task->result, "cut_off", names);
    if (ibf_impact_disconnects(impact, before))
        json_object_set(ibf_findings_add(findings, IBF_SEVERITY_FAULT, "cut-off",
                                         "this cuts off %s%s%s",
                                         ibf_counted(hosts->len, "host").text,
                                         hosts->len > 1 ? ", such as " : ": ",
                                         json_string_value(json_array_get(names, 0))),
                        "hosts", names);
    else if (impact->rerouted.pairs_lost > before->pairs_lost)
        ibf_findings_add(findings, of_tables, "unreachable", "the new tables lose %s of hosts",
                         ibf_counted(impact->rerouted.pairs_lost, "pair").text);
    if (impact->rerouted.credit_loop)
        ibf_findings_add(findings, of_tables, "loop-after", "the new tables have a credit loop");
    else if (impact->changeover == IBF_CHANGEOVER_UNSAFE)
        ibf_findings_add(
            findings, IBF_SEVERITY_WARNING, "changeover",
            "old and new tables together can deadlock; stop traffic while they change");
    const bool full = task->options.full;
    if (!g_str_equal(impact->method, full ? ibf_engine_name(task->options.engine) : "repair"))
        ibf_findings_add(findings, IBF_SEVERITY_NOTE, "fallback", "%s, so %s routed afresh",
                         full ? "the engine declines the damaged fabric" : "no repair was found",
                         impact->method);
}

/* The figures are of paths between hosts, which may all arrive while those to the manager do not.
 */
static bool judge_manager(const IbfFailTask *task, const IbfAftermath *aftermath, GError **error)
{
    IbfFindings *findings = task->result->findings;
    const IbfPortId sm = task->loaded->sm != IBF_NONE ? task->loaded->sm : task->routing->manager;
    if (sm == IBF_NONE || ibf_fabric_is_host(task->fabric, sm))
        return true;
    const IbfCheckOptions options = {.threads = task->options.route.threads, .sm = &sm};
    g_autoptr(IbfCheck) check =
        ibf_check_new(aftermath->fabric, aftermath->rerouted, &options, error);
    const IbfFinding *cut =
        check ? ibf_findings_find(check->findings, "manager-unreachable") : NULL;
    if (cut)
        json_object_update(ibf_findings_add(findings, ibf_loaded_severity(task->loaded), cut->code,
                                            "with the new tables, %s", cut->message),
                           cut->evidence);
    return check != NULL;
}

static bool offer_ar_updn(const IbfFailTask *task, const IbfImpact *impact,
                          const IbfFailState *before, const IbfFabric *damaged, GError **error)
{
    ibf_loaded_offer_verdict(task->loaded, task->routing,
                             ibf_impact_disconnects(impact, before) ? IBF_VERDICT_FAULTY
                                                                    : IBF_VERDICT_SOUND);
    g_auto(IbfLoaded) after = {.call = task->call,
                               .findings = task->result->findings,
                               .fabric = damaged,
                               .ar_updn = task->loaded->ar_updn,
                               .sm = IBF_NONE};
    IbfTrafficOptions traffic = task->options.traffic;
    traffic.threads = task->options.route.threads;
    traffic.intact = ibf_fabric_undamaged(damaged);
    return ibf_loaded_offer_traffic(&after, task->routing, traffic, impact->rerouted.throughput,
                                    error);
}

/* `route` checks the tables again, and refuses any that are not sound. */
static bool save(const IbfFailTask *task, const IbfAftermath *aftermath, GError **error)
{
    IbfFindings *findings = task->result->findings;
    for (uint32_t i = 0; i < ibf_findings_count(findings); i++) {
        if (ibf_findings_get(findings, i)->severity == IBF_SEVERITY_UNDETERMINED) {
            ibf_findings_add(findings, IBF_SEVERITY_UNDETERMINED, "tables-refused",
                             "nothing is written, because some input could not be used");
            ibf_result_set(task->result, "files", json_array());
            return true;
        }
    }
    g_autoptr(IbfCall) call = ibf_call_derive(task->call, &ibf_command_route);
    g_autoptr(IbfResult) result =
        ibf_call_set_fabric(call, "fabric", aftermath->fabric, error) &&
                ibf_call_set_routing(call, "tables", aftermath->rerouted, error) &&
                ibf_call_pass(call, "output", task->call, "save", error) &&
                ibf_call_pass(call, "sm", task->call, "sm", error) &&
                ibf_call_pass(call, "lanes", task->call, "lanes", error) &&
                ibf_call_pass(call, "partial-planes", task->call, "partial-planes", error)
            ? ibf_call_run(call, error)
            : NULL;
    if (!result)
        return false;
    ibf_result_set(task->result, "files", json_incref(json_object_get(result->data, "files")));
    json_t *saved = json_object();
    for (const char *const *key = (const char *const[]){"folder", "files", "lmc", "loading", NULL};
         *key; key++)
        json_object_set(saved, *key, json_object_get(result->data, *key));
    ibf_result_set(task->result, "saved", saved);
    ibf_findings_extend(task->result->findings, result->findings);
    return true;
}

bool ibf_fail_run_removal(const IbfFailTask *task, GError **error)
{
    g_autoptr(GArray) damage = ibf_damage_new();
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(IbfFailStudy) study =
        read_damage(task, damage, name, error) ? ibf_fail_task_study(task, error) : NULL;
    IbfImpact impact;
    g_auto(IbfAftermath) aftermath = {0};
    if (!study || !ibf_fail_assess(study, damage, &impact, &aftermath, error))
        return false;
    json_t *row = describe_damage(name->str, task->fabric, aftermath.fabric),
           *states = json_array();
    ibf_impact_describe(row, &impact, true);
    ibf_result_set(task->result, "scenarios", json_pack("[o]", row));
    add_state(states, "before", ibf_fail_before(study));
    add_state(states, "old tables", &impact.stale);
    add_state(states, "rerouted", &impact.rerouted);
    ibf_result_set(task->result, "states", states);
    json_t *routing = json_object();
    ibf_describe_routing(routing, aftermath.rerouted);
    ibf_result_set(task->result, "new_routing", routing);
    const IbfFinding *lanes =
        ibf_findings_find(ibf_routing_findings(aftermath.rerouted), "own-lanes");
    const IbfFinding *earlier = ibf_findings_find(task->result->findings, "own-lanes");
    if (lanes && (!earlier || earlier->severity != lanes->severity))
        ibf_findings_add(task->result->findings, lanes->severity, lanes->code,
                         "after the failure, %s", lanes->message);
    judge(task, &impact, ibf_fail_before(study), aftermath.fabric);
    return judge_manager(task, &aftermath, error) &&
           offer_ar_updn(task, &impact, ibf_fail_before(study), aftermath.fabric, error) &&
           (!ibf_call_has(task->call, "save") || save(task, &aftermath, error));
}
