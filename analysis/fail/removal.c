#include "analysis/fail/removal.h"

#include "analysis/check/check.h"
#include "ibsim/base/text/names.h"

bool ibf_removal_init(IbfRemoval *removal, const IbfFailStudy *study, const GArray *damage,
                      IbfFindings *findings, GError **error)
{
    *removal =
        (IbfRemoval){.study = study, .cut_off = g_array_new(FALSE, FALSE, sizeof(IbfPortId))};
    if (!ibf_fail_assess(study, damage, &removal->impact, &removal->damaged, error))
        return false;
    ibf_damage_cut_off(NULL, removal->damaged.fabric, removal->cut_off);
    g_autoptr(GArray) changes = ibf_changes_between(study->fabric, removal->damaged.fabric);
    IBF_EACH (const IbfLinkChange *, change, changes) {
        const double was = ibf_rate_gbps(study->fabric->ports[change->port].rate);
        removal->links_down += change->down;
        removal->links_degraded += !change->down && ibf_rate_gbps(change->rate) < was;
    }
    const IbfFinding *lanes =
        ibf_findings_find(ibf_routing_findings(removal->damaged.rerouted), "own-lanes");
    const IbfFinding *earlier = ibf_findings_find(findings, "own-lanes");
    if (lanes && (!earlier || earlier->severity != lanes->severity))
        ibf_findings_add(findings, lanes->severity, lanes->code, "after the failure, %s",
                         lanes->message);
    return true;
}

void ibf_removal_clear(IbfRemoval *removal)
{
    ibf_damaged_clear(&removal->damaged);
    g_clear_pointer(&removal->cut_off, g_array_unref);
}

static void name_cut_off(const GArray *hosts, const IbfFabric *fabric, IbfFindings *findings)
{
    g_autofree char *first = ibf_fabric_port_name(fabric, g_array_index(hosts, IbfPortId, 0));
    json_t *names = json_array();
    for (guint i = 0; i < hosts->len; i++)
        json_array_append_new(names, ibf_port_json(fabric, g_array_index(hosts, IbfPortId, i)));
    json_object_set_new(ibf_findings_add(findings, IBF_SEVERITY_FAULT, "cut-off",
                                         "this cuts off %s%s%s",
                                         ibf_counted(hosts->len, "host").text,
                                         hosts->len > 1 ? ", such as " : ": ", first),
                        "hosts", names);
}

void ibf_removal_judge(const IbfRemoval *removal, IbfSeverity of_tables, IbfFindings *findings)
{
    const IbfBaseline *baseline = &removal->study->baseline;
    const IbfImpact *impact = &removal->impact;
    if (ibf_impact_disconnects(impact, &baseline->before))
        name_cut_off(removal->cut_off, removal->damaged.fabric, findings);
    else if (impact->rerouted.pairs_lost > baseline->before.pairs_lost)
        ibf_findings_add(findings, of_tables, "unreachable", "the new tables lose %s of hosts",
                         ibf_counted(impact->rerouted.pairs_lost, "pair").text);
    if (impact->rerouted.credit_loop)
        ibf_findings_add(findings, of_tables, "loop-after", "the new tables have a credit loop");
    else if (impact->changeover == IBF_CHANGEOVER_UNSAFE)
        ibf_findings_add(
            findings, IBF_SEVERITY_WARNING, "changeover",
            "old and new tables together can deadlock; stop traffic while they change");
    if (ibf_impact_fell_back(impact, baseline))
        ibf_findings_add(findings, IBF_SEVERITY_NOTE, "fallback", "%s, so %s routed afresh",
                         baseline->full ? "the engine declines the damaged fabric"
                                        : "no repair was found",
                         impact->method);
}

bool ibf_removal_judge_manager(const IbfRemoval *removal, IbfPortId sm, IbfSeverity of_tables,
                               IbfFindings *findings, GError **error)
{
    const IbfFailStudy *study = removal->study;
    sm = sm != IBF_NONE ? sm : study->routing->manager;
    if (sm == IBF_NONE || ibf_fabric_is_host(study->fabric, sm))
        return true;
    const IbfCheckOptions options = {.threads = study->options.route.threads, .sm = &sm};
    g_autoptr(IbfCheck) check =
        ibf_check_new(removal->damaged.fabric, removal->damaged.rerouted, &options, error);
    const IbfFinding *cut =
        check ? ibf_findings_find(ibf_check_findings(check), "manager-unreachable") : NULL;
    if (cut)
        json_object_update(ibf_findings_add(findings, of_tables, cut->code,
                                            "with the new tables, %s", cut->message),
                           cut->evidence);
    return check != NULL;
}
