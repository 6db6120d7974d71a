/* ibdmtr's command line, as `trace`. */
#include "analysis/path/path.h"
#include "commands/table.h"

static bool run_ibdmtr(const IbfCall *call, IbfResult *result, GError **error)
{
    if (ibf_call_has(call, "topology") == ibf_call_has(call, "cables"))
        return ibf_set_error(error, IBF_ERROR_USAGE, "ibdmtr needs either -t or -c");
    if (!ibf_is_directed_route(ibf_call_text(call, "dr-path", "")))
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "-d takes a directed route, such as 0,1,5, not '%s'",
                             ibf_call_text(call, "dr-path", ""));
    g_autoptr(IbfCall) trace = ibf_call_derive(call, &ibf_command_trace);
    g_autofree char *start = ibf_call_port_name(call, "sm-node", "port-num");
    return ibf_call_pass(trace, "fabric", call, "topology", error) &&
           ibf_call_pass(trace, "fabric", call, "cables", error) &&
           ibf_call_set(trace, "ends", start, error) &&
           ibf_call_pass(trace, "ends", call, "dr-path", error) &&
           ibf_command_trace.run(trace, result, error);
}

static const IbfOption *const options[] = {
    IBF_PATH("topology", "FILE", .letter = 't', .help = "the plan, as a .topo file"),
    IBF_PATH("cables", "FILE", .letter = 'c', .help = "the plan, as a .cables file"),
    IBF_TEXT("sm-node", "NODE", .letter = 's', .help = "the node where the route starts",
             .required = true),
    IBF_OPTION(.name = "port-num", .letter = 'p', .type = IBF_OPTION_INTEGER, .value_name = "N",
               .help = "its port", .max = IBF_MAX_NODE_PORTS, .required = true),
    IBF_TEXT("dr-path", "0,P,...", .letter = 'd',
             .help = "the directed route: 0, and then the port to leave each node by",
             .required = true),
    IBF_FLAG("verbose", .letter = 'v', .help = "accepted, with no effect"),
    NULL,
};

const IbfCommand ibf_command_ibdmtr = {
    .name = "ibdmtr",
    .summary = "trace a directed route, with the flags of ibdmtr",
    .description = "Follows the cables. The exit status is 1 if the route cannot be followed.",
    .example = "-c clusters/FullCbbReindeer.cables -s OSM/U1 -p 1 -d 0,1,13,5",
    .options = options,
    .run = run_ibdmtr,
    .table = "steps",
};
