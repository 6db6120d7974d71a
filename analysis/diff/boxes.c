#include "analysis/diff/boxes.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/diff/difference.h"
#include "analysis/diff/identity.h"
#include "ibsim/base/text/json.h"
#include "ibsim/base/text/names.h"

/* The nodes of one system that the other side lacks, and that are told as one. */
typedef struct {
    const IbfSide *side;
    IbfSystemId system;
    const char *board; /* the start of their chip names, or NULL for all the system's */
    size_t board_length;
    IbfNodeId first;
    bool lone; /* only that node */
} Part;

static bool is_in(const Part *part, IbfNodeId id)
{
    const IbfNode *node = &part->side->fabric->nodes[id];
    if (part->lone || node->system != part->system)
        return id == part->first;
    return !part->board ||
           strncmp(ibf_chip_name(part->side->fabric, node), part->board, part->board_length) == 0;
}

static bool is_all_unmatched(const Part *part)
{
    IBF_FOR_NODES (id, part->side, part->system)
        if (part->side->kind[id] && is_in(part, id))
            return false;
    return true;
}

/* The whole system if it can be, else the node's board, else the node. */
static Part part_of(const IbfSide *side, IbfNodeId id)
{
    const IbfNode *node = &side->fabric->nodes[id];
    Part part = {.side = side, .system = node->system, .first = id};
    if (is_all_unmatched(&part))
        return part;
    part.board = ibf_chip_name(side->fabric, node);
    const char *slash = strchr(part.board, '/');
    part.board_length = slash ? (size_t)(slash - part.board) + 1 : 0;
    part.lone = !slash || !is_all_unmatched(&part);
    return part;
}

static char *name_part(const Part *part, uint32_t switches)
{
    static const char *const nouns[] = {"chip", "adapter", "aggregation node", "router"};
    const IbfFabric *fabric = part->side->fabric;
    const IbfNode *node = &fabric->nodes[part->first];
    const char *system = fabric->systems[part->system].name;
    if (part->lone)
        return g_strdup_printf("%s %s", nouns[node->kind], node->name);
    if (part->board)
        return g_strdup_printf("board %.*s of %s", (int)part->board_length - 1, part->board,
                               system);
    return g_strdup_printf("%s %s",
                           switches > 1                     ? "chassis"
                           : switches                       ? "switch"
                           : node->kind == IBF_NODE_ADAPTER ? "server"
                                                            : nouns[node->kind],
                           system);
}

/* Has the server a cable, and none but to switches that are absent themselves? */
static bool is_cut_off(const IbfSide *side, IbfNodeId id)
{
    IBF_FOR_LINKS (port, side, id) {
        const IbfNodeId far = ibf_node_of(side, side->far[port]);
        if (!ibf_is_switch(side, far) || side->kind[far])
            return false;
    }
    return !ibf_is_switch(side, id) && !side->kind[id];
}

static void tell_part(const IbfMatch *match, const Part *part, bool *told)
{
    const IbfSide *side = part->side;
    const bool planned = side == &match->planned;
    g_autoptr(json_t) nodes = json_array(), behind = json_array();
    uint32_t switches = 0, cables = 0, cut_off = 0;
    IbfPortId example = IBF_NONE;
    IBF_FOR_NODES (id, side, part->system) {
        if (!is_in(part, id) || !ibf_is_unmatched(side, id))
            continue;
        told[id] = true;
        switches += ibf_is_switch(side, id);
        json_array_append_new(nodes, json_string(side->fabric->nodes[id].name));
        IBF_FOR_LINKS (port, side, id) {
            const IbfNodeId far = ibf_node_of(side, side->far[port]);
            if (is_in(part, far))
                continue;
            cables++;
            example = example == IBF_NONE ? side->far[port] : example;
            ibf_note_link(match, side, port);
            if (!told[far] && is_cut_off(side, far)) {
                told[far] = true;
                cut_off++;
                json_array_append_new(behind, json_string(side->fabric->nodes[far].name));
            }
        }
    }
    g_autofree char *name = name_part(part, switches);
    g_autoptr(GString) text = g_string_new(name);
    g_string_append(text, planned ? " is missing (" : " is not in the plan (");
    if (switches > 1)
        g_string_append_printf(text, "%u chips, ", switches);
    g_string_append(text, ibf_counted(cables, part->board && switches ? "link" : "cable").text);
    if (cables && switches < 2)
        g_string_append_printf(text, ", %s %s", cables > 1 ? "one to" : "to",
                               ibf_name_in_plan(match, side, example));
    g_string_append_c(text, ')');
    if (cut_off)
        g_string_append_printf(text, ", and with it %s behind it",
                               ibf_counted(cut_off, "adapter").text);
    json_t *evidence =
        ibf_findings_add(match->diff->findings, IBF_SEVERITY_FAULT,
                         planned ? "missing-device" : "extra-device", "%s", text->str);
    json_object_set(ibf_record_difference(match, evidence), "nodes", nodes);
    json_object_set(evidence, "behind", behind);
}

static void tell_unmatched(const IbfMatch *match, const IbfSide *side)
{
    g_autofree bool *told = g_new0(bool, side->fabric->node_count + 1);
    for (int switches = 1; switches >= 0; switches--) {
        for (IbfNodeId id = 0; id < side->fabric->node_count; id++) {
            if (told[id] || ibf_is_switch(side, id) != switches || !ibf_is_unmatched(side, id))
                continue;
            const Part part = part_of(side, id);
            tell_part(match, &part, told);
        }
    }
}

/* Twins that differ in name or GUID, where those agree for most others. */
static void tell_changed_nodes(const IbfMatch *match)
{
    const IbfSide *planned = &match->planned, *found = &match->found;
    g_autofree bool *told = g_new0(bool, planned->fabric->system_count + 1);
    for (IbfNodeId a = 0; a < planned->fabric->node_count; a++) {
        const IbfNodeId b = planned->twin[a];
        const IbfNode *first = &planned->fabric->nodes[a];
        if (b == IBF_NONE || planned->kind[a] == IBF_MATCHED_BY_ANCHOR ||
            first->kind == IBF_NODE_AGGREGATION)
            continue;
        const IbfNode *second = &found->fabric->nodes[b];
        const char *was = planned->fabric->systems[first->system].name;
        const char *is = found->fabric->systems[second->system].name;
        const bool renamed = planned->kind[a] != IBF_MATCHED_BY_NAME &&
                             (planned->kind[a] == IBF_MATCHED_BY_GUID ||
                              match->names_agree[ibf_is_switch(planned, a)]) &&
                             !ibf_names_fit(match, a, b) &&
                             ibf_system_switches(planned, first->system) ==
                                 ibf_system_switches(found, second->system);
        json_t *evidence = NULL;
        if (renamed && told[first->system])
            continue;
        told[first->system] |= renamed;
        if (renamed && planned->kind[a] == IBF_MATCHED_BY_GUID)
            evidence = ibf_findings_add(match->diff->findings, IBF_SEVERITY_WARNING, "renamed",
                                        "%s is now called %s", was, is);
        else if (renamed)
            evidence = ibf_findings_add(match->diff->findings, IBF_SEVERITY_FAULT, "wrong-device",
                                        "%s is cabled where %s should be", is, was);
        else if (match->guids_agree && planned->kind[a] != IBF_MATCHED_BY_GUID &&
                 first->guid != second->guid && !first->guid_made_up && !second->guid_made_up)
            evidence = ibf_findings_add(match->diff->findings, IBF_SEVERITY_WARNING, "replaced",
                                        "%s has been replaced: its GUID was 0x%016" PRIx64
                                        ", and is 0x%016" PRIx64,
                                        first->name, first->guid, second->guid);
        if (evidence)
            json_object_set_new(ibf_record_difference(match, evidence), "nodes",
                                json_pack("[s, s]", first->name, second->name));
    }
}

void ibf_diff_boxes(const IbfMatch *match)
{
    tell_unmatched(match, &match->planned);
    tell_unmatched(match, &match->found);
    tell_changed_nodes(match);
}
