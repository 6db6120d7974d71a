#include "analysis/health/health.h"

#include "commands/call/loaded.h"
#include "commands/table.h"
#include "report/health.h"

static bool run_health(const IbfCall *call, IbfResult *result, GError **error)
{
    g_auto(IbfLoaded) loaded = {0};
    const IbfArgument *fabric = ibf_call_argument(call, "fabric", 0);
    if (fabric && !ibf_loaded_read(&loaded, call, fabric, result->findings, error))
        return false;
    g_autoptr(IbfObserved) observed = ibf_call_observed(call, "file", error);
    if (!observed)
        return false;
    g_autoptr(IbfHealth) health = ibf_health_new(observed, loaded.fabric, result->findings);
    ibf_health_to_json(health, result->data);
    ibf_write_health(health, result->text);
    return true;
}

static const IbfOption *const options[] = {
    IBF_PATH("file", "FILE",
             .help = "a host's RDMA report in JSON, an ibdiagnet2.db_csv, or a folder of them",
             .positional = true, .required = true, .repeated = true),
    IBF_OPTION(.name = "fabric", .type = IBF_OPTION_FABRIC, .value_name = "FABRIC",
               .help = "hold the ports to this design or dump"),
    &ibf_option_systems,
    &ibf_option_node_names,
    NULL,
};

const IbfCommand ibf_command_health = {
    .name = "health",
    .summary = "what do field reports say: down or slow ports, failed tests, errors?",
    .description =
        "A host's name comes from that of its report. One bad file does not stop the\n"
        "others. The exit status is 1 if there is a fault, or a report could not be used.",
    .example = "clusters/reports --fabric clusters/TwoRacks.ibnetdiscover",
    .options = options,
    .run = run_health,
    .table = "ports",
    .gives_verdict = true,
};
