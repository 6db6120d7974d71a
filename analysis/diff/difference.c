#include "analysis/diff/difference.h"
#include "ibsim/base/text/json.h"

const char *ibf_name_in_plan(const IbfMatch *match, const IbfSide *side, IbfPortId port)
{
    const IbfFabric *planned = match->planned.fabric;
    const IbfPortId mate = side == &match->found ? side->mate[port] : IBF_NONE;
    /* A sheet has no name for a port that it leaves free. */
    char *name = mate != IBF_NONE && (planned->ports[mate].plug || !side->fabric->ports[port].plug)
                     ? ibf_fabric_port_name(planned, mate)
                     : ibf_fabric_port_name(side->fabric, port);
    g_ptr_array_add(match->diff->names, name);
    return name;
}

void ibf_note_link(const IbfMatch *match, const IbfSide *side, IbfPortId port)
{
    g_ptr_array_add(side->noted, (char *)ibf_name_in_plan(match, side, port));
    g_ptr_array_add(side->noted, (char *)ibf_name_in_plan(match, side, side->far[port]));
}

static json_t *links_json(const GPtrArray *ends)
{
    json_t *links = json_array();
    for (guint i = 0; i < ends->len; i += 2)
        ibf_json_append(links, "[s, s]", ends->pdata[i], ends->pdata[i + 1]);
    return links;
}

json_t *ibf_record_difference(const IbfMatch *match, json_t *evidence)
{
    GPtrArray *planned = match->planned.noted, *found = match->found.noted;
    const guint ends = MAX(planned->len, found->len);
    if (ends) {
        json_object_set_new(evidence, "planned", links_json(planned));
        json_object_set_new(evidence, "found", links_json(found));
    }
    for (guint i = 0; i < MAX(ends, 1); i += 2) {
        IbfDiffRow row = {.finding = ibf_findings_count(match->diff->findings) - 1};
        for (guint end = 0; end < 2; end++) {
            row.planned[end] = i < planned->len ? planned->pdata[i + end] : NULL;
            row.found[end] = i < found->len ? found->pdata[i + end] : NULL;
        }
        g_array_append_val(match->diff->rows, row);
    }
    g_ptr_array_set_size(planned, 0);
    g_ptr_array_set_size(found, 0);
    return evidence;
}
