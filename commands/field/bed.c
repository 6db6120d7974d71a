#include "commands/field/bed.h"

#include "commands/call/defaults.h"
#include "report/testplan.h"

IbfRouting *ibf_loaded_test_bed(IbfLoaded *loaded, IbfTestBed *bed, IbfResult *result,
                                GError **error)
{
    if (!ibf_call_exclude(loaded->call, "script", "csv", error))
        return NULL;
    g_autoptr(IbfRouting) routing = ibf_loaded_known_tables(loaded, error);
    if (!routing || !ibf_test_bed_init(bed, loaded->fabric, routing, error))
        return NULL;
    ibf_describe_routing(result->data, routing);
    if (!ibf_call_has(loaded->call, "tables"))
        ibf_findings_add(
            result->findings, IBF_SEVERITY_WARNING, "predicted-paths",
            "the paths are those of the engine %s; unless the fabric runs exactly these "
            "tables, give its own with --tables",
            ibf_routing_engine(routing));
    if (bed->network.unrated_links)
        ibf_findings_add(result->findings, IBF_SEVERITY_NOTE, "unknown-rates",
                         "links with an unknown rate: %u; %s", bed->network.unrated_links,
                         ibf_test_bed_has_rates(bed)
                             ? "they are taken to have the commonest one"
                             : "tests can only be compared with each other");
    return g_steal_pointer(&routing);
}

bool ibf_result_set_tests(IbfResult *result, const IbfCall *call, const char *key,
                          const IbfTestBed *bed, const GArray *tests, GError **error)
{
    ibf_result_set(result, key, ibf_tests_json(bed, tests));
    if (!ibf_call_flag(call, "script"))
        return true;
    g_autofree char *script = ibf_tests_script(bed, tests, error);
    ibf_result_set(result, "script", ibf_json_text(script));
    result->findings_apart = true;
    return script != NULL;
}
