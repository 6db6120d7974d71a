#include "report/diff.h"

#include <inttypes.h>

#include "ibsim/base/text/names.h"
#include "ibsim/formats/dump/description.h"
#include "report/findings.h"
#include "report/text/text.h"

static const char *const kind_names[IBF_MATCHED_BY_CABLING + 1] = {
    [IBF_MATCHED_BY_ANCHOR] = "anchor",
    [IBF_MATCHED_BY_GUID] = "guid",
    [IBF_MATCHED_BY_NAME] = "name",
    [IBF_MATCHED_BY_CABLING] = "cabling",
};

static json_t *describe_side(const IbfFabric *fabric, uint32_t links)
{
    uint32_t switches = 0, hosts = 0;
    for (IbfNodeId id = 0; id < fabric->node_count; id++)
        switches += fabric->nodes[id].kind == IBF_NODE_SWITCH;
    for (IbfPortId id = 0; id < fabric->port_count; id++)
        hosts += ibf_fabric_is_host(fabric, id);
    return json_pack("{s:o, s:o, s:o, s:o}", "file", ibf_json_text(fabric->source), "switches",
                     ibf_json_count(switches), "hosts", ibf_json_count(hosts), "links",
                     ibf_json_count(links));
}

static json_t *link_end(const IbfFinding *finding, const char *side, size_t link, size_t end)
{
    return json_array_get(json_array_get(json_object_get(finding->evidence, side), link), end);
}

/* A row for each cable of a finding, as a list to work through. */
static void add_rows(json_t *rows, const IbfFinding *finding)
{
    const size_t planned = json_array_size(json_object_get(finding->evidence, "planned"));
    const size_t found = json_array_size(json_object_get(finding->evidence, "found"));
    for (size_t i = 0;
         i < MAX(MAX(planned, found), json_object_get(finding->evidence, "nodes") != NULL); i++)
        json_array_append_new(
            rows, json_pack("{s:s, s:s, s:O?, s:O?, s:O?, s:O?, s:s}", "severity",
                            ibf_severity_name(finding->severity), "code", finding->code,
                            "planned_from", link_end(finding, "planned", i, 0), "planned_to",
                            link_end(finding, "planned", i, 1), "found_from",
                            link_end(finding, "found", i, 0), "found_to",
                            link_end(finding, "found", i, 1), "message", finding->message));
}

void ibf_diff_to_json(const IbfDiff *diff, const IbfFabric *planned, const IbfFabric *found,
                      IbfVerdict verdict, json_t *data)
{
    json_t *matched = json_object(), *matches = json_object(), *rows = json_array();
    for (IbfNodeId id = 0; id < planned->node_count; id++) {
        const IbfNodeId twin = diff->twins[id];
        if (twin != IBF_NONE && !ibf_name_equal(planned->nodes[id].name, found->nodes[twin].name))
            json_object_set_new(matches, planned->nodes[id].name,
                                json_string(found->nodes[twin].name));
    }
    for (IbfMatchedBy kind = IBF_MATCHED_BY_ANCHOR; kind < IBF_MATCHED_BY_CABLING + 1; kind++)
        json_object_set_new(matched, kind_names[kind], ibf_json_count(diff->summary.matched[kind]));
    for (uint32_t i = 0; i < ibf_findings_count(diff->findings); i++)
        add_rows(rows, ibf_findings_get(diff->findings, i));
    json_object_set_new(data, "planned", describe_side(planned, diff->summary.planned.links));
    json_object_set_new(data, "found", describe_side(found, diff->summary.found.links));
    json_object_set_new(data, "links_right", ibf_json_count(diff->summary.links_right));
    json_object_set_new(data, "as_planned", json_boolean(verdict == IBF_VERDICT_SOUND));
    json_object_set_new(data, "matched", matched);
    json_object_set_new(data, "matches", matches);
    json_object_set_new(data, "differences", rows);
}

static void write_side(GString *out, const char *label, const json_t *side)
{
    ibf_write_field(out, label, "%s%s%s, %s, %s", ibf_get_text(side, "file"),
                    *ibf_get_text(side, "file") ? ": " : "",
                    ibf_counted((size_t)ibf_get_integer(side, "switches"), "switch").text,
                    ibf_counted((size_t)ibf_get_integer(side, "hosts"), "host").text,
                    ibf_counted((size_t)ibf_get_integer(side, "links"), "link").text);
}

void ibf_write_diff(const json_t *data, GString *out)
{
    const json_t *planned = json_object_get(data, "planned");
    write_side(out, "Planned", planned);
    write_side(out, "Found", json_object_get(data, "found"));
    g_autoptr(GString) ways = g_string_new(NULL);
    for (IbfMatchedBy kind = IBF_MATCHED_BY_ANCHOR; kind < IBF_MATCHED_BY_CABLING + 1; kind++) {
        const long long count = ibf_get_integer(json_object_get(data, "matched"), kind_names[kind]);
        if (count)
            g_string_append_printf(ways, "%s%lld by %s", ways->len ? ", " : "", count,
                                   kind == IBF_MATCHED_BY_GUID ? "GUID" : kind_names[kind]);
    }
    ibf_write_field(out, "Nodes matched", "%s", ways->len ? ways->str : "none");
    ibf_write_field(out, "Links in place", "%lld of %lld", ibf_get_integer(data, "links_right"),
                    ibf_get_integer(planned, "links"));
    const bool faulty =
        g_str_equal(ibf_get_text(data, "verdict"), ibf_verdict_name(IBF_VERDICT_FAULTY));
    ibf_write_field(out, "Verdict", "%s",
                    faulty ? "not as planned" : ibf_verdict_text(data, "cabled as planned"));
}

char *ibf_diff_name_map(const IbfDiff *diff, const IbfFabric *planned, const IbfFabric *found)
{
    g_autoptr(IbfFindings) changes = ibf_findings_new();
    g_autoptr(GPtrArray) names = ibf_descriptions_new(planned, "\"", changes);
    GString *text = g_string_new(NULL);
    for (IbfNodeId id = 0; id < planned->node_count; id++)
        if (diff->twins[id] != IBF_NONE)
            g_string_append_printf(text, "0x%016" PRIx64 " \"%s\"\n",
                                   found->nodes[diff->twins[id]].guid,
                                   (const char *)names->pdata[id]);
    return g_string_free(text, FALSE);
}
