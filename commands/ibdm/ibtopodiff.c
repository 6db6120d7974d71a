/* ibtopodiff's command line, as `diff`. */
#include "commands/table.h"

static bool run_ibtopodiff(const IbfCall *call, IbfResult *result, GError **error)
{
    const bool anchored = ibf_call_has(call, "start-system");
    if (anchored != ibf_call_has(call, "port-num") || anchored != ibf_call_has(call, "port-guid"))
        return ibf_set_error(error, IBF_ERROR_USAGE, "-s, -p and -g go together");
    if (!ibf_call_exclude(call, "edge", "start-system", error))
        return false;
    g_autoptr(IbfCall) diff = ibf_call_derive(call, &ibf_command_diff);
    const char *guid = ibf_call_text(call, "port-guid", "");
    g_autofree char *start = ibf_call_port_name(call, "start-system", "port-num");
    g_autofree char *anchor = g_strconcat(
        start ? start : "", g_ascii_strncasecmp(guid, "0x", 2) == 0 ? "=" : "=0x", guid, NULL);
    return ibf_call_set(diff, "planned", ibf_call_text(call, "topology", "ibdm.topo"), error) &&
           ibf_call_set(diff, "found", ibf_call_text(call, "discovered", "subnet.lst"), error) &&
           (!anchored || ibf_call_set(diff, "anchor", anchor, error)) &&
           ibf_command_diff.run(diff, result, error);
}

static const IbfOption *const options[] = {
    IBF_PATH("topology", "FILE", .letter = 't', .help = "the plan (default: ibdm.topo)"),
    IBF_PATH("discovered", "FILE", .letter = 'd', .help = "the dump (default: subnet.lst)"),
    IBF_FLAG("edge", .letter = 'e', .help = "start from the names of hosts; this is the default"),
    IBF_TEXT("start-system", "NODE", .letter = 's', .help = "a node of the plan, as an anchor"),
    IBF_OPTION(.name = "port-num", .letter = 'p', .type = IBF_OPTION_INTEGER, .value_name = "N",
               .help = "its port", .max = IBF_MAX_NODE_PORTS),
    IBF_TEXT("port-guid", "GUID", .letter = 'g', .help = "that port's GUID in the dump"),
    IBF_FLAG("verbose", .letter = 'v', .help = "accepted, with no effect"),
    NULL,
};

const IbfCommand ibf_command_ibtopodiff = {
    .name = "ibtopodiff",
    .summary = "compare a plan with a dump, with the flags of ibtopodiff",
    .description = "The exit status is 1 if the fabric is not as planned.",
    .example = "-t clusters/FourRails.topo -d clusters/FourRails.topo -e",
    .options = options,
    .run = run_ibtopodiff,
    .table = "differences",
    .gives_verdict = true,
};
