#include "report/diff.h"

#include "ibsim/base/text/json.h"
#include "ibsim/base/text/names.h"

static json_t *size_json(const IbfFabric *fabric, IbfDiffSize size)
{
    return json_pack("{s:o, s:i, s:i, s:i}", "file", ibf_json_text(fabric->source), "switches",
                     size.switches, "hosts", size.hosts, "links", size.links);
}

void ibf_diff_to_json(const IbfDiff *diff, const IbfFabric *planned, const IbfFabric *found,
                      IbfVerdict verdict, json_t *data)
{
    json_t *matches = json_object(), *rows = json_array();
    for (IbfNodeId id = 0; id < planned->node_count; id++) {
        const IbfNodeId twin = ibf_diff_found_node(diff, id);
        if (twin != IBF_NONE && !ibf_name_equal(planned->nodes[id].name, found->nodes[twin].name))
            json_object_set_new(matches, planned->nodes[id].name,
                                json_string(found->nodes[twin].name));
    }
    IBF_EACH (const IbfDiffRow *, row, diff->rows) {
        const IbfFinding *finding = ibf_findings_get(ibf_diff_findings(diff), row->finding);
        ibf_json_append(rows, "{s:s, s:s, s:s?, s:s?, s:s?, s:s?, s:s}", "severity",
                        ibf_severity_name(finding->severity), "code", finding->code, "planned_from",
                        row->planned[0], "planned_to", row->planned[1], "found_from", row->found[0],
                        "found_to", row->found[1], "message", finding->message);
    }
    const IbfDiffSummary *summary = ibf_diff_summary(diff);
    const uint32_t *matched = summary->matched;
    json_object_set_new(data, "planned", size_json(planned, summary->planned));
    json_object_set_new(data, "found", size_json(found, summary->found));
    json_object_set_new(data, "links_right", ibf_json_count(summary->links_right));
    json_object_set_new(data, "as_planned", json_boolean(verdict == IBF_VERDICT_SOUND));
    json_object_set_new(data, "matched",
                        json_pack("{s:i, s:i, s:i, s:i}", "anchor", matched[IBF_MATCHED_BY_ANCHOR],
                                  "guid", matched[IBF_MATCHED_BY_GUID], "name",
                                  matched[IBF_MATCHED_BY_NAME], "cabling",
                                  matched[IBF_MATCHED_BY_CABLING]));
    json_object_set_new(data, "matches", matches);
    json_object_set_new(data, "differences", rows);
}
