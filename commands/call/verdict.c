#include "commands/call/verdict.h"

#include <math.h>

#include "commands/call/defaults.h"

static bool is_asked(const IbfCall *call, const char *flag)
{
    return ibf_call_takes(call, flag) && ibf_call_flag(call, flag);
}

bool ibf_loaded_check_options(IbfLoaded *loaded, IbfCheckOptions *options, GError **error)
{
    const IbfCall *call = loaded->call;
    IbfRouteOptions route;
    if (!ibf_loaded_route_options(loaded, &route, error))
        return false;
    *options = (IbfCheckOptions){
        .threads = route.threads,
        .min_hops = route.min_hops,
        .partial_planes = ibf_call_flag(call, "partial-planes"),
        .switch_paths = is_asked(call, "switch-paths"),
        .multicast_loops = is_asked(call, "multicast-loops"),
        .require_up_down = is_asked(call, "up-down"),
        .roots = route.roots,
        .root_count = route.root_count,
        .sm = &loaded->sm,
        .monitor = route.monitor,
    };
    return true;
}

static gboolean is_same_kind(const void *first, const void *second)
{
    const IbfFinding *a = first, *b = second;
    return a->severity == b->severity && g_str_equal(a->code, b->code);
}

static void add_first_of_each_kind(IbfFindings *findings, const IbfFindings *from)
{
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    for (uint32_t i = 0; i < ibf_findings_count(from); i++) {
        const IbfFinding *first = ibf_findings_get(from, i);
        if (g_ptr_array_find_with_equal_func(firsts, first, is_same_kind, NULL))
            continue;
        g_ptr_array_add(firsts, (void *)first);
        uint32_t more = 0;
        for (uint32_t k = i + 1; k < ibf_findings_count(from); k++)
            more += is_same_kind(first, ibf_findings_get(from, k)) != 0;
        g_autofree char *rest =
            more ? g_strdup_printf(" (`ibfab check` lists %u more)", more) : g_strdup("");
        json_object_update(
            ibf_findings_add(findings, first->severity, first->code, "%s%s", first->message, rest),
            first->evidence);
    }
}

IbfCheck *ibf_loaded_verdict(IbfLoaded *loaded, const IbfRouting *routing,
                             const IbfCheckOptions *options, bool brief, GError **error)
{
    g_autoptr(IbfCheck) check = ibf_check_new(loaded->fabric, routing, options, error);
    if (!check)
        return NULL;
    const IbfVerdict of_input = ibf_findings_verdict(loaded->findings);
    const IbfVerdict of_tables = ibf_findings_verdict(check->findings);
    (brief ? add_first_of_each_kind : ibf_findings_extend)(loaded->findings, check->findings);

    /* ar_updn joins all that cables join, with no loop, so it can only improve the verdict. */
    const IbfRouting *adaptive = of_tables > of_input ? ibf_loaded_ar_updn(loaded, routing) : NULL;
    IbfCheckOptions plain = *options;
    plain.bound = plain.count_up_down = false;
    g_autoptr(IbfCheck) other =
        adaptive ? ibf_check_new(loaded->fabric, adaptive, &plain, NULL) : NULL;
    loaded->under_ar_updn =
        MAX(of_input, other ? ibf_findings_verdict(other->findings) : of_tables);
    return ibf_monitor_check(options->monitor, error) ? g_steal_pointer(&check) : NULL;
}

bool ibf_loaded_judge(IbfLoaded *loaded, const IbfRouting *routing, GError **error)
{
    IbfCheckOptions options;
    g_autoptr(IbfCheck) check = ibf_loaded_check_options(loaded, &options, error)
                                    ? ibf_loaded_verdict(loaded, routing, &options, true, error)
                                    : NULL;
    return check != NULL;
}

IbfSeverity ibf_loaded_severity(const IbfLoaded *loaded)
{
    return loaded->record && ibf_findings_verdict(loaded->findings) == IBF_VERDICT_UNDETERMINED
               ? IBF_SEVERITY_UNDETERMINED
               : IBF_SEVERITY_FAULT;
}

/* Takes the value's reference. */
static void offer(const IbfLoaded *loaded, const char *key, json_t *value, const char *text)
{
    json_object_set_new(
        ibf_findings_add(loaded->findings, IBF_SEVERITY_NOTE, "ar-updn",
                         "this is the prediction for stock OpenSM; under ar_updn, the "
                         "default of NVIDIA's subnet manager, the %s is %s; say what "
                         "the fabric runs with --tables or --engine",
                         key, text),
        key, value);
}

void ibf_loaded_offer_verdict(IbfLoaded *loaded, const IbfRouting *routing, IbfVerdict at_least)
{
    const IbfVerdict verdict = MAX(loaded->under_ar_updn, at_least);
    const char *name = ibf_verdict_name(verdict);
    if (verdict >= ibf_findings_verdict(loaded->findings) || !ibf_loaded_ar_updn(loaded, routing))
        return;
    loaded->ar_updn->has_verdict = true;
    loaded->ar_updn->verdict = verdict;
    offer(loaded, "verdict", json_string(name), name);
}

bool ibf_loaded_offer_traffic(IbfLoaded *loaded, const IbfRouting *routing,
                              IbfTrafficOptions options, double own, GError **error)
{
    const IbfRouting *adaptive = ibf_loaded_ar_updn(loaded, routing);
    options.bottlenecks = 0;
    g_autoptr(GError) cause = NULL;
    g_autoptr(IbfTraffic) traffic =
        adaptive ? ibf_traffic_new(loaded->fabric, adaptive, &options, &cause) : NULL;
    if (cause)
        ibf_findings_add(loaded->findings, IBF_SEVERITY_NOTE, "ar-updn",
                         "there is no figure for ar_updn: %s", cause->message);
    /* Shares are shown to a tenth of a percent. */
    if (traffic && round(1000 * own) != round(1000 * traffic->all.throughput)) {
        g_autofree char *text = g_strdup_printf("%.1f%%", 100 * traffic->all.throughput);
        loaded->ar_updn->has_throughput = true;
        loaded->ar_updn->throughput = traffic->all.throughput;
        offer(loaded, "throughput", json_real(traffic->all.throughput), text);
    }
    return ibf_monitor_check(options.monitor, error);
}
