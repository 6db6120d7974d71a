#include <string.h>

#include "commands/call/loaded.h"
#include "commands/table.h"
#include "ibsim/base/files/output.h"
#include "report/diff.h"

static IbfNodeId resolve_node(const IbfFabric *fabric, const char *text, const char *side,
                              GError **error)
{
    const IbfPortId port = ibf_fabric_resolve(fabric, text, error);
    if (port != IBF_NONE)
        return fabric->ports[port].node;
    g_prefix_error(error, "the anchor's %s end: ", side);
    return IBF_NONE;
}

static bool read_anchors(const IbfCall *call, const IbfFabric *planned, const IbfFabric *found,
                         GArray *anchors, GError **error)
{
    const IbfArgument *argument;
    for (unsigned i = 0; (argument = ibf_call_argument(call, "anchor", i)); i++) {
        g_auto(GStrv) ends = g_strsplit(argument->text, "=", 2);
        if (g_strv_length(ends) != 2)
            return ibf_set_error(error, IBF_ERROR_USAGE,
                                 "--anchor takes PLANNED=FOUND, each a name or a GUID, not '%s'",
                                 argument->text);
        IbfAnchor anchor = {.planned = resolve_node(planned, ends[0], "planned", error)};
        if (anchor.planned == IBF_NONE ||
            (anchor.found = resolve_node(found, ends[1], "found", error)) == IBF_NONE)
            return false;
        g_array_append_val(anchors, anchor);
    }
    return true;
}

static bool run_diff(const IbfCall *call, IbfResult *result, GError **error)
{
    if (!strcmp(ibf_call_text(call, "planned", ""), "-") &&
        !strcmp(ibf_call_text(call, "found", ""), "-"))
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "only one of the fabrics can be standard input");
    g_auto(IbfLoaded) planned = {0}, found = {0};
    g_autoptr(GArray) anchors = g_array_new(FALSE, FALSE, sizeof(IbfAnchor));
    if (!ibf_loaded_read(&planned, call, ibf_call_argument(call, "planned", 0), result->findings,
                         error) ||
        !ibf_loaded_read(&found, call, ibf_call_argument(call, "found", 0), result->findings,
                         error) ||
        !read_anchors(call, planned.fabric, found.fabric, anchors, error))
        return false;
    const IbfDiffOptions options = {
        .anchors = (const IbfAnchor *)anchors->data,
        .anchor_count = anchors->len,
        .ignore_guids = ibf_call_flag(call, "ignore-guids"),
        .ignore_names = ibf_call_flag(call, "ignore-names"),
    };
    g_autoptr(IbfDiff) diff = ibf_diff_new(planned.fabric, found.fabric, &options, error);
    g_autofree char *path = ibf_call_path(call, "write-names");
    g_autofree char *map =
        diff && path ? ibf_diff_name_map(diff, planned.fabric, found.fabric) : NULL;
    if (!diff || (map && !ibf_write_file(path, map, strlen(map), call->inputs, error)))
        return false;
    ibf_findings_extend(result->findings, ibf_diff_findings(diff));
    const IbfVerdict verdict = ibf_findings_verdict(result->findings);
    ibf_diff_to_json(diff, planned.fabric, found.fabric, verdict, result->data);
    ibf_write_diff(diff, planned.fabric, found.fabric, verdict, result->text);
    return true;
}

static const IbfOption *const options[] = {
    IBF_OPTION(.name = "planned", .type = IBF_OPTION_FABRIC, .value_name = "PLANNED",
               .help = "a plan, a generator or an earlier dump", .positional = true,
               .required = true),
    IBF_OPTION(.name = "found", .type = IBF_OPTION_FABRIC, .value_name = "FOUND",
               .help = "what is there, in any format", .positional = true, .required = true),
    IBF_READING_OPTIONS,
    IBF_TEXT("anchor", "PLANNED=FOUND", .help = "these two nodes, by name or GUID, are the same",
             .repeated = true),
    IBF_FLAG("ignore-guids", .help = "do not match nodes by GUID"),
    IBF_FLAG("ignore-names", .help = "do not match nodes by name"),
    IBF_OPTION(.name = "write-names", .type = IBF_OPTION_PATH, .written = true,
               .value_name = "FILE",
               .help = "write a node-name-map that gives the found nodes their planned names"),
    NULL,
};

const IbfCommand ibf_command_diff = {
    .name = "diff",
    .summary = "tell what is cabled otherwise than planned",
    .description = "Matches nodes by GUID, then by name, then by their cables, and lists what is\n"
                   "missing, extra, swapped, in the wrong port or slow.\n"
                   "The exit status is 1 if the fabric is not as planned, or that cannot be told.",
    .example = "fattree:radix=8,hosts=32 fattree:radix=8,hosts=31",
    .options = options,
    .run = run_diff,
    .table = "differences",
    .gives_verdict = true,
};
