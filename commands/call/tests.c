#include "commands/call/tests.h"

#include "analysis/testplan/results.h"
#include "commands/call/defaults.h"

enum {
    MAX_SCRIPT_SIZE = 4 << 20 /* Slurm's default for max_script_size */
};

bool ibf_call_spare_results(const IbfCall *call, GError **error)
{
    return !ibf_call_writes_file(call) ||
           ibf_results_spare(call->directory, ibf_call_text(call, "output", NULL), error);
}

IbfRouting *ibf_loaded_test_net(IbfLoaded *loaded, IbfTestNet *net, GError **error)
{
    if (!ibf_call_exclude(loaded->call, "script", "csv", error))
        return NULL;
    g_autoptr(IbfRouting) routing = ibf_loaded_known_tables(loaded, error);
    if (!routing || !ibf_test_net_init(net, loaded->fabric, routing, error))
        return NULL;
    ibf_test_net_add_findings(loaded->findings, net, ibf_call_has(loaded->call, "tables"));
    return g_steal_pointer(&routing);
}

static bool shards_fit(const IbfTestNet *net, const GArray *tests, uint32_t shards)
{
    for (uint32_t shard = 0; shard < shards; shard++) {
        g_autoptr(GArray) own = ibf_tests_shard(tests, shard, shards);
        g_autoptr(GString) script = ibf_tests_script(net, own, NULL);
        if (script->len >= MAX_SCRIPT_SIZE)
            return false;
    }
    return true;
}

bool ibf_result_set_tests(IbfResult *result, const IbfCall *call, const IbfTestNet *net,
                          const GArray *tests, GError **error)
{
    ibf_result_set(result, call->command->table, ibf_tests_json(net, tests));
    if (!ibf_call_flag(call, "script"))
        return true;
    g_autoptr(GString) script = ibf_tests_script(net, tests, error);
    if (!script)
        return false;
    if (script->len < MAX_SCRIPT_SIZE) {
        ibf_result_set(result, "script", ibf_json_text(script->str));
        g_string_assign(result->text, script->str);
        result->findings_apart = true;
        return true;
    }
    uint32_t shards = 2;
    while (shards < tests->len && !shards_fit(net, tests, shards))
        shards *= 2;
    return ibf_set_error(
        error, IBF_ERROR_LIMIT,
        "the script would have %.1f MiB, and sbatch takes 4; cut these tests into %u "
        "scripts, with testplan's --shard 1/%u to %u/%u",
        (double)script->len / (1 << 20), shards, shards, shards, shards);
}
