#include "report/trace.h"

#include "commands/call/defaults.h"
#include "commands/call/verdict.h"
#include "commands/table.h"
#include "report/verdict.h"

static bool run_trace(const IbfCall *call, IbfResult *result, GError **error)
{
    g_auto(IbfLoaded) loaded = {0};
    if (!ibf_loaded_load(&loaded, call, result, error))
        return false;
    g_autoptr(IbfRouting) routing = NULL; /* made for the first path that needs it */
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func((GDestroyNotify)ibf_path_free);
    const IbfArgument *source;
    for (unsigned i = 0; (source = ibf_call_argument(call, "ends", i)); i += 2) {
        const IbfArgument *target = ibf_call_argument(call, "ends", i + 1);
        if (!target)
            return ibf_set_error(error, IBF_ERROR_USAGE, "'%s' has no destination after it",
                                 source->text);
        if (!routing && !ibf_path_goes_by_cables(loaded.fabric, source->text, target->text) &&
            !(routing = ibf_loaded_running_tables(&loaded, error)))
            return false;
        IbfPath *path = ibf_path_new_between(loaded.fabric, routing, loaded.sm, source->text,
                                             target->text, error);
        if (!path)
            return false;
        g_ptr_array_add(paths, path);
    }
    if (routing && !ibf_loaded_judge(&loaded, routing, error))
        return false;
    if (routing && ibf_routing_is_adaptive(routing))
        ibf_findings_add(result->findings, IBF_SEVERITY_NOTE, "adaptive",
                         "the routing is adaptive, so each path shown is one of several");
    g_autoptr(IbfTrace) trace = ibf_trace_new(loaded.fabric, paths);
    ibf_findings_extend(result->findings, trace->findings);
    if (routing) {
        ibf_loaded_offer_verdict(&loaded, routing, ibf_findings_verdict(trace->findings));
        ibf_routing_summary_to_json(result->data, ibf_routing_summary(routing));
        ibf_write_routing_summary(result->text, ibf_routing_summary(routing), &result->ar_updn);
    }
    ibf_trace_to_json(result->data, trace, loaded.fabric);
    ibf_write_trace(result->text, trace, loaded.fabric);
    return true;
}

static const IbfOption *const options[] = {
    IBF_FABRIC_OPTIONS,
    IBF_TEXT("ends", "SRC DST",
             .help = "each a name, a LID, a 0x GUID or a directed route such as 0,1,5",
             .positional = true, .required = true, .repeated = true),
    IBF_ONE_FABRIC_OPTIONS,
    &ibf_option_partial_planes,
    NULL,
};

const IbfCommand ibf_command_trace = {
    .name = "trace",
    .summary = "which plugs does a path cross, and which links do paths share?",
    .description =
        "Follows the tables from each source to its destination. A directed route as\n"
        "the destination follows the cables from the source instead. The exit status is\n"
        "1 if a path does not arrive, or if `check` would not call the tables sound.",
    .example = "clusters/FullCbbReindeer.cables H2 H100 H3 H112",
    .options = options,
    .run = run_trace,
    .table = "steps",
    .gives_verdict = true,
};
