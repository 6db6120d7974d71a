#include "report/testplan.h"
#include "analysis/testplan/plan.h"
#include "analysis/workload/placement.h"
#include "commands/call/defaults.h"
#include "commands/field/bed.h"
#include "commands/field/results.h"
#include "commands/table.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/hostlist.h"
#include "report/text/csv.h"
#include "report/text/text.h"

enum {
    LINKS_NAMED = 3,
    MOST_COVER = 16,
    MOST_TIERS = 64,
};

/* By port. */
static bool *read_hosts(const IbfFabric *fabric, const char *text, GError **error)
{
    g_autoptr(GPtrArray) names = ibf_hostlist_expand(text, error);
    g_autoptr(GArray) hosts = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    for (guint i = 0; names && i < names->len; i++)
        if (!ibf_hosts_add_named(hosts, fabric, names->pdata[i], error))
            return NULL;
    bool *listed = names ? g_new0(bool, fabric->port_count + 1) : NULL;
    for (guint i = 0; listed && i < hosts->len; i++)
        listed[g_array_index(hosts, IbfPortId, i)] = true;
    return listed;
}

/* Sets the rows of some channels under a key, and adds a finding if there are any. */
static void report_channels(IbfResult *result, const IbfFabric *fabric, const GArray *channels,
                            const char *key, const char *code, const char *what)
{
    json_t *rows = json_array();
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < channels->len; i++) {
        const IbfPortId port = g_array_index(channels, IbfPortId, i);
        json_t *row = json_pack("{s:o, s:o}", "from", ibf_port_json(fabric, port), "to",
                                ibf_port_json(fabric, fabric->ports[port].peer));
        if (i < LINKS_NAMED)
            g_string_append_printf(text, "%s%s -> %s", i ? ", " : "", ibf_get_text(row, "from"),
                                   ibf_get_text(row, "to"));
        json_array_append_new(rows, row);
    }
    ibf_result_set(result, key, rows);
    if (channels->len > LINKS_NAMED)
        g_string_append_printf(text, " and %s more; --json lists them all",
                               ibf_digits(channels->len - LINKS_NAMED).text);
    if (channels->len)
        ibf_findings_add(result->findings, IBF_SEVERITY_WARNING, code, "untested, because %s: %s",
                         what, text->str);
}

static void describe_plan(IbfResult *result, const IbfTestPlan *plan)
{
    g_autofree uint32_t *counts = g_new0(uint32_t, plan->rounds + 1);
    for (guint t = 0; t < plan->tests->len; t++)
        counts[g_array_index(plan->tests, IbfTest, t).round - 1]++;
    json_t *sizes = json_array();
    for (uint32_t round = 0; round < plan->rounds; round++)
        json_array_append_new(sizes, json_integer(counts[round]));
    ibf_result_set(result, "hosts", json_integer(plan->hosts));
    ibf_result_set(result, "used_links", json_integer(plan->channels));
    ibf_result_set(result, "rounds", json_integer(plan->rounds));
    ibf_result_set(result, "rounds_bound", json_integer(plan->least_rounds));
    ibf_result_set(result, "rounds_bound_proof", ibf_json_text(plan->reason));
    ibf_result_set(result, "tests_by_round", sizes);
    g_autofree char *bound = plan->reason ? g_strdup_printf("; no plan has fewer than %u, since %s",
                                                            plan->least_rounds, plan->reason)
                                          : g_strdup("");
    ibf_findings_add(result->findings, IBF_SEVERITY_NOTE, "plan",
                     "%s tests among %s hosts cross %s directed links in %u round%s%s",
                     ibf_digits(plan->tests->len).text, ibf_digits(plan->hosts).text,
                     ibf_digits(plan->channels - plan->missed->len).text, plan->rounds,
                     plan->rounds == 1 ? "" : "s", bound);
}

static bool read_shard(const IbfCall *call, uint32_t *shard, uint32_t *shards, GError **error)
{
    const char *text = ibf_call_text(call, "shard", "1/1");
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    return (parts[1] && ibf_parse_decimal(parts[0], UINT32_MAX, shard) &&
            ibf_parse_decimal(parts[1], UINT32_MAX, shards) && *shard >= 1 && *shard <= *shards) ||
           ibf_set_error(error, IBF_ERROR_USAGE, "--shard takes I/N, with I from 1 to N, not '%s'",
                         text);
}

static bool run_testplan(const IbfCall *call, IbfResult *result, GError **error)
{
    g_auto(IbfLoaded) loaded = {0};
    IbfRouteOptions route_options;
    uint32_t shard = 1, shards = 1;
    if (!read_shard(call, &shard, &shards, error) || !ibf_results_spare(call, error) ||
        !ibf_loaded_load(&loaded, call, result, error) ||
        !ibf_loaded_route_options(&loaded, &route_options, error))
        return false;
    const char *list = ibf_call_text(call, "hosts", NULL);
    g_autofree bool *hosts = list ? read_hosts(loaded.fabric, list, error) : NULL;
    if (list && !hosts)
        return false;
    g_autoptr(IbfRouting) routing = NULL;
    g_auto(IbfTestBed) bed = {0};
    routing = ibf_loaded_test_bed(&loaded, &bed, result, error);
    const IbfTestPlanOptions options = {.hosts = hosts,
                                        .tier = (unsigned)ibf_call_integer(call, "level", 0),
                                        .roots = route_options.roots,
                                        .root_count = route_options.root_count,
                                        .cover = (unsigned)ibf_call_integer(call, "cover", 1),
                                        .seed = route_options.seed,
                                        .threads = route_options.threads,
                                        .monitor = route_options.monitor};
    g_autoptr(IbfTestPlan) plan = routing ? ibf_test_plan_new(&bed, &options, error) : NULL;
    if (!plan)
        return false;
    if (!plan->tests->len)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "there is nothing to test: the tables join no two of the hosts%s",
                             options.tier ? " at this level" : "");
    describe_plan(result, plan);
    if (options.tier)
        report_channels(result, loaded.fabric, plan->missed, "untested_links", "unpaired-links",
                        "no two hosts reach each other over them at this level");
    else
        report_channels(result, loaded.fabric, plan->unused, "untested_links", "unused-links",
                        "no route between the hosts uses them");
    g_autoptr(GArray) tests = ibf_tests_shard(plan->tests, shard - 1, shards);
    if (shards > 1)
        ibf_findings_add(result->findings, IBF_SEVERITY_NOTE, "shard",
                         "this shard has %s of those tests; give locate the results of all %u",
                         ibf_digits(tests->len).text, shards);
    return ibf_result_set_tests(result, call, "tests", &bed, tests, error);
}

static void write_testplan(const json_t *data, GString *out)
{
    if (json_object_get(data, "script"))
        g_string_append(out, ibf_get_text(data, "script"));
    else
        ibf_write_csv(out, json_object_get(data, "tests"));
}

static const IbfOption *const options[] = {
    IBF_FABRIC_OPTIONS,
    IBF_ENGINE_OPTION(IBF_ENGINE_FOR_ONE_FABRIC),
    IBF_ROUTING_OPTIONS,
    IBF_OPTION(.name = "level", .type = IBF_OPTION_INTEGER, .value_name = "N", .min = 1,
               .max = MOST_TIERS,
               .help = "test only paths that turn at level N of a tree; the leaves are 1"),
    IBF_OPTION(.name = "hosts", .type = IBF_OPTION_TEXT, .value_name = "LIST",
               .help = "the hosts that may take part, such as gpu[01-16] (default: all)"),
    IBF_OPTION(.name = "cover", .type = IBF_OPTION_INTEGER, .value_name = "N", .min = 1,
               .max = MOST_COVER,
               .help = "cross each link N times, to leave fewer suspects (default: 1)"),
    IBF_OPTION(.name = "script", .type = IBF_OPTION_FLAG,
               .help = "give a script that runs the plan with ib_write_bw under Slurm"),
    IBF_OPTION(.name = "shard", .type = IBF_OPTION_TEXT, .value_name = "I/N",
               .help = "give only the Ith of N equal shares of the tests"),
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
    .write_text = write_testplan,
    .table = "tests",
    .findings_apart = true,
};
