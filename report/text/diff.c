#include "report/diff.h"

#include <inttypes.h>

#include "ibsim/base/text/names.h"
#include "ibsim/formats/dump/description.h"
#include "report/text/text.h"
#include "report/verdict.h"

static void write_size(GString *out, const char *label, const IbfFabric *fabric, IbfDiffSize size)
{
    const char *file = fabric->source;
    ibf_write_field(out, label, "%s%s%s, %s, %s", file, *file ? ": " : "",
                    ibf_counted(size.switches, "switch").text, ibf_counted(size.hosts, "host").text,
                    ibf_counted(size.links, "link").text);
}

void ibf_write_diff(const IbfDiff *diff, const IbfFabric *planned, const IbfFabric *found,
                    IbfVerdict verdict, GString *out)
{
    static const char *const words[] = {NULL, "anchor", "GUID", "name", "cabling"};
    const IbfDiffSummary *summary = ibf_diff_summary(diff);
    write_size(out, "Planned", planned, summary->planned);
    write_size(out, "Found", found, summary->found);
    g_autoptr(GString) ways = g_string_new(NULL);
    for (IbfMatchedBy by = IBF_MATCHED_BY_ANCHOR; by <= IBF_MATCHED_BY_CABLING; by++)
        if (summary->matched[by])
            g_string_append_printf(ways, "%s%u by %s", ways->len ? ", " : "", summary->matched[by],
                                   words[by]);
    ibf_write_field(out, "Nodes matched", "%s", ways->len ? ways->str : "none");
    ibf_write_field(out, "Links in place", "%u of %u", summary->links_right,
                    summary->planned.links);
    ibf_write_field(out, "Verdict", "%s",
                    verdict == IBF_VERDICT_FAULTY
                        ? "not as planned"
                        : ibf_verdict_words(verdict, "cabled as planned"));
}

char *ibf_diff_name_map(const IbfDiff *diff, const IbfFabric *planned, const IbfFabric *found)
{
    g_autoptr(IbfFindings) changes = ibf_findings_new();
    g_autoptr(GPtrArray) names = ibf_descriptions_new(planned, "\"", changes);
    GString *text = g_string_new(NULL);
    for (IbfNodeId id = 0; id < planned->node_count; id++)
        if (ibf_diff_found_node(diff, id) != IBF_NONE)
            g_string_append_printf(text, "0x%016" PRIx64 " \"%s\"\n",
                                   found->nodes[ibf_diff_found_node(diff, id)].guid,
                                   (const char *)names->pdata[id]);
    return g_string_free(text, FALSE);
}
