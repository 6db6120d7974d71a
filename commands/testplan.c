#include "analysis/workload/placement.h"
#include "commands/call/defaults.h"
#include "commands/call/tests.h"
#include "commands/table.h"
#include "ibsim/base/text/digits.h"
#include "ibsim/base/text/list.h"

enum {
    MOST_COVER = 16,
    MOST_TIERS = 64,
};

/* By port. */
static bool *read_hosts(const IbfFabric *fabric, const char *text, GError **error)
{
    g_autoptr(GArray) hosts = ibf_hosts_listed(fabric, text, error);
    bool *listed = hosts ? g_new0(bool, fabric->port_count + 1) : NULL;
    for (guint i = 0; listed && i < hosts->len; i++)
        listed[g_array_index(hosts, IbfPortId, i)] = true;
    return listed;
}

static bool run_testplan(const IbfCall *call, IbfResult *result, GError **error)
{
    g_auto(IbfLoaded) loaded = {0};
    IbfRouteOptions route_options;
    uint32_t shard, shards;
    if (!ibf_parse_shard(ibf_call_text(call, "shard", "1/1"), UINT32_MAX, &shard, &shards, error) ||
        !ibf_call_spare_results(call, error) || !ibf_loaded_load(&loaded, call, result, error) ||
        !ibf_loaded_route_options(&loaded, &route_options, error))
        return false;
    const char *list = ibf_call_text(call, "hosts", NULL);
    g_autofree bool *hosts = list ? read_hosts(loaded.fabric, list, error) : NULL;
    if (list && !hosts)
        return false;
    g_autoptr(IbfRouting) routing = NULL;
    g_auto(IbfTestNet) net = {0};
    routing = ibf_loaded_test_net(&loaded, &net, error);
    const IbfTestPlanOptions options = {.hosts = hosts,
                                        .tier = (unsigned)ibf_call_integer(call, "level", 0),
                                        .roots = route_options.roots,
                                        .root_count = route_options.root_count,
                                        .cover = (unsigned)ibf_call_integer(call, "cover", 1),
                                        .seed = route_options.seed,
                                        .threads = route_options.threads,
                                        .monitor = route_options.monitor};
    g_autoptr(IbfTestPlan) plan = routing ? ibf_test_plan_new(&net, &options, error) : NULL;
    if (!plan)
        return false;
    if (!plan->tests->len)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "there is nothing to test: the tables join no two of the hosts%s",
                             options.tier ? " at this level" : "");
    ibf_test_plan_add_findings(result->findings, plan, loaded.fabric);
    g_autoptr(GArray) tests = ibf_tests_shard(plan->tests, shard, shards);
    if (shards > 1)
        ibf_findings_add(result->findings, IBF_SEVERITY_NOTE, "shard",
                         "this shard has %s of those tests; give locate the results of all %u",
                         ibf_digits(tests->len).text, shards);
    ibf_test_plan_to_json(result->data, plan, &net);
    result->rows_as_csv = !ibf_call_flag(call, "script");
    return ibf_result_set_tests(result, call, &net, tests, error);
}

static const IbfOption *const options[] = {
    IBF_FABRIC_OPTIONS,
    IBF_ENGINE_OPTION(IBF_ENGINE_FOR_ONE_FABRIC),
    IBF_ROUTING_OPTIONS,
    IBF_INTEGER("level", 1, MOST_TIERS,
                .help = "test only paths that turn at level N of a tree; the leaves are 1"),
    IBF_TEXT("hosts", "LIST",
             .help = "the hosts that may take part, such as gpu[01-16] (default: all)"),
    IBF_INTEGER("cover", 1, MOST_COVER,
                .help = "cross each link N times, to leave fewer suspects (default: 1)"),
    IBF_FLAG("script", .help = "give a script that runs the plan with ib_write_bw under Slurm"),
    IBF_TEXT("shard", "I/N", .help = "give only the Ith of N equal shares of the tests"),
    NULL,
};

const IbfCommand ibf_command_testplan = {
    .name = "testplan",
    .summary = "plan rounds of bandwidth tests that cross every link in use",
    .description =
        "Prints the tests as CSV. Those of one round share no link in the same direction,\n"
        "so each should get its expected bandwidth. Fill in what was measured, and give\n"
        "the file to `ibfab locate`. ibfab itself sends no traffic.",
    .example = "qsnet:hosts=128,bandwidth=reduced --level 2",
    .options = options,
    .run = run_testplan,
    .table = "tests",
    .findings_apart = true,
};
