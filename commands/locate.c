#include <ibfab/lids.h>

#include "analysis/testplan/results.h"
#include "commands/call/defaults.h"
#include "commands/call/tests.h"
#include "commands/table.h"

static bool has_any_lid(const IbfFabric *fabric)
{
    IbfPortId port = 0;
    while (port < fabric->port_count && !fabric->ports[port].lid)
        port++;
    return port < fabric->port_count;
}

static bool read_results(IbfResults *results, const IbfCall *call, IbfFindings *findings,
                         GError **error)
{
    const char *plan = ibf_call_text(call, "plan", NULL);
    if (plan && !ibf_results_read_plan(results, plan, error))
        return false;
    const IbfArgument *argument;
    for (unsigned i = 0; (argument = ibf_call_argument(call, "results", i)); i++)
        if (!ibf_results_read(results, argument->text, error))
            return false;
    if (!results->tests || !results->tests->len)
        return ibf_set_error(error, IBF_ERROR_INPUT,
                             "%s: no test has a result; fill in measured_gbps",
                             ibf_call_text(call, "results", NULL));
    ibf_results_add_findings(findings, results);
    return true;
}

static bool run_locate(const IbfCall *call, IbfResult *result, GError **error)
{
    g_auto(IbfLoaded) loaded = {0};
    if (!ibf_call_spare_results(call, error) ||
        !ibf_loaded_read(&loaded, call, ibf_call_argument(call, "fabric", 0), result->findings,
                         error))
        return false;
    const bool lids_are_real = ibf_call_has(call, "tables") ||
                               (has_any_lid(loaded.fabric) &&
                                ibf_call_integer(call, "lmc", ibf_fabric_lmc(loaded.fabric)) ==
                                    ibf_fabric_lmc(loaded.fabric));
    g_autoptr(IbfRouting) routing = NULL;
    g_auto(IbfTestNet) net = {0};
    g_auto(IbfResults) results = {&net, call->directory, .lids_are_real = lids_are_real};
    if (ibf_loaded_assign_lids(&loaded, error))
        routing = ibf_loaded_test_net(&loaded, &net, error);
    if (!routing || !read_results(&results, call, result->findings, error))
        return false;
    g_autoptr(IbfDiagnosis) diagnosis =
        ibf_diagnosis_new(&net, results.tests, ibf_call_number(call, "threshold", 0) / 100);
    if (diagnosis->unrouted + diagnosis->contended == results.tests->len)
        return ibf_set_error(
            error, IBF_ERROR_USAGE,
            "no test can be judged: %u have no path in the tables, and %u share a link "
            "with another of their round",
            diagnosis->unrouted, diagnosis->contended);
    ibf_diagnosis_add_findings(result->findings, diagnosis);
    ibf_diagnosis_to_json(result->data, diagnosis);
    ibf_write_diagnosis(result->text, diagnosis);
    return ibf_result_set_tests(result, call, &net, diagnosis->further, error);
}

static const IbfOption *const options[] = {
    IBF_FABRIC_OPTIONS,
    IBF_PATH("results", "RESULTS", .positional = true, .required = true, .repeated = true,
             .help = "a plan filled in, perftest's output or tping's lines; or a folder of such"),
    IBF_ENGINE_OPTION(IBF_ENGINE_FOR_ONE_FABRIC),
    IBF_ROUTING_OPTIONS,
    IBF_PATH("plan", "FILE", .help = "the plan that tping ran"),
    IBF_OPTION(.name = "threshold", .type = IBF_OPTION_NUMBER, .value_name = "PERCENT", .min = 1,
               .max = 99, .help = "a test that loses more is slow (default: set from the noise)"),
    IBF_FLAG("script", .help = "give a script that runs the further tests under Slurm"),
    NULL,
};

const IbfCommand ibf_command_locate = {
    .name = "locate",
    .summary = "name the links or hosts that explain slow bandwidth tests",
    .description =
        "Finds the fewest faults that explain the slow tests, the suspects that the results\n"
        "cannot tell apart, and further tests that would. The exit status is 1 if a test\n"
        "is slow, or has no result that can be judged.",
    .example = "clusters/Ring.cables clusters/results/Ring.csv --engine minhop",
    .options = options,
    .run = run_locate,
    .table = "further_tests",
};
