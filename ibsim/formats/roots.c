#include "ibsim/formats/roots.h"

#include <string.h>

#include "ibsim/base/error.h"
#include "ibsim/base/text.h"

/* A name may hold blanks, so the whole line is tried before its words. */
static IbfPortId resolve_line(const IbfFabric *fabric, char *line, GError **error)
{
    const IbfPortId whole = ibf_fabric_resolve(fabric, line, NULL);
    if (whole != IBF_NONE)
        return whole;
    char *word;
    if (ibf_split_words(line, &word, 1) == 1)
        return ibf_fabric_resolve(fabric, word, error);
    g_set_error(error, IBF_ERROR, IBF_ERROR_INPUT, "expected one GUID or name of this fabric");
    return IBF_NONE;
}

GArray *ibf_roots_read(const IbfFabric *fabric, const char *directory, const char *path,
                       GError **error)
{
    g_autoptr(IbfSource) source = ibf_source_open(directory, path, error);
    g_auto(IbfText) text = {0};
    if (!source || !ibf_text_init(&text, source, error))
        return NULL;
    g_auto(IbfProblems) problems = {.file = source->name};
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(IbfNodeId));
    g_autofree bool *listed = g_new0(bool, fabric->node_count);
    for (char *line; problems.count < IBF_MAX_PROBLEMS && (line = ibf_text_line(&text));) {
        if (!*g_strstrip(line) || *line == '#')
            continue;
        GError *cause = NULL;
        IbfPortId port = resolve_line(fabric, line, &cause);
        if (port == IBF_NONE) {
            ibf_problems_take(&problems, text.line, &cause);
            continue;
        }
        if (ibf_port_node(fabric, port)->kind != IBF_NODE_SWITCH)
            port = fabric->ports[port].peer;
        if (port == IBF_NONE || ibf_port_node(fabric, port)->kind != IBF_NODE_SWITCH) {
            ibf_problems_add(&problems, text.line, "%s is neither a switch nor on one", line);
        } else if (!listed[fabric->ports[port].node]) {
            listed[fabric->ports[port].node] = true;
            g_array_append_val(roots, fabric->ports[port].node);
        }
    }
    if (!roots->len && !problems.count)
        ibf_problems_add(&problems, 1, "the file names no root");
    return ibf_problems_check(&problems, error) ? g_steal_pointer(&roots) : NULL;
}
