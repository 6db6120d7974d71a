#include <string.h>

#include "analysis/diff/match.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/names.h"

static uint32_t *new_ids(uint32_t count)
{
    return memset(g_new(uint32_t, count + 1), 0xFF, (count + 1) * sizeof(uint32_t));
}

static uint32_t count_nodes(const IbfFabric *fabric, IbfNodeKind kind)
{
    uint32_t count = 0;
    for (IbfNodeId id = 0; id < fabric->node_count; id++)
        count += fabric->nodes[id].kind == kind;
    return count;
}

static IbfSide new_side(const IbfFabric *fabric, bool with_aggregation)
{
    const IbfSide side = {
        .fabric = fabric,
        .far = new_ids(fabric->port_count),
        .mate = new_ids(fabric->port_count),
        .twin = new_ids(fabric->node_count),
        .kind = g_new0(uint8_t, fabric->node_count + 1),
        .degree = g_new0(uint8_t, fabric->node_count + 1),
        .partner = new_ids(fabric->system_count),
        .namesake = g_new0(bool, fabric->system_count + 1),
    };
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfPort *port = &fabric->ports[id];
        if (port->peer == IBF_NONE ||
            (!with_aggregation &&
             (ibf_port_node(fabric, id)->kind == IBF_NODE_AGGREGATION ||
              ibf_port_node(fabric, port->peer)->kind == IBF_NODE_AGGREGATION)))
            continue;
        side.far[id] = port->peer;
        side.degree[port->node]++;
    }
    return side;
}

static void clear_side(IbfSide *side)
{
    g_free(side->far);
    g_free(side->mate);
    g_free(side->twin);
    g_free(side->kind);
    g_free(side->degree);
    g_free(side->partner);
    g_free(side->namesake);
}

static void clear_match(IbfMatch *match)
{
    clear_side(&match->planned);
    clear_side(&match->found);
    ibf_findings_free(match->findings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfMatch, clear_match)

void ibf_match_nodes(IbfMatch *match, IbfNodeId a, IbfNodeId b, IbfMatchedBy kind)
{
    match->planned.twin[a] = b;
    match->found.twin[b] = a;
    match->planned.kind[a] = match->found.kind[b] = (uint8_t)kind;
}

void ibf_match_systems(IbfMatch *match, IbfSystemId a, IbfSystemId b)
{
    match->planned.partner[a] = b;
    match->found.partner[b] = a;
}

char *ibf_found_port_name(const IbfMatch *match, IbfPortId port)
{
    const IbfPortId mate = match->found.mate[port];
    /* A sheet has no name for a port that it leaves free. */
    return mate != IBF_NONE && (match->planned.fabric->ports[mate].plug ||
                                !match->found.fabric->ports[port].plug)
               ? ibf_fabric_port_name(match->planned.fabric, mate)
               : ibf_fabric_port_name(match->found.fabric, port);
}

void ibf_add_link_evidence(const IbfMatch *match, json_t *evidence, const IbfSide *side,
                           IbfPortId port)
{
    const bool found = side == &match->found;
    if (!json_object_get(evidence, "planned")) {
        json_object_set_new(evidence, "planned", json_array());
        json_object_set_new(evidence, "found", json_array());
    }
    json_t *ends = json_array();
    for (int i = 0; i < 2; i++, port = side->far[port]) {
        g_autofree char *name =
            found ? ibf_found_port_name(match, port) : ibf_fabric_port_name(side->fabric, port);
        json_array_append_new(ends, json_string(name));
    }
    json_array_append_new(json_object_get(evidence, found ? "found" : "planned"), ends);
}

typedef struct {
    uint32_t matched, unmatched, without_ports; /* the last are among the unmatched */
} Switches;

static Switches count_switches(const IbfSide *side)
{
    Switches count = {0};
    for (IbfNodeId id = 0; id < side->fabric->node_count; id++) {
        if (!ibf_is_switch(side, id))
            continue;
        *(side->kind[id] ? &count.matched : &count.unmatched) += 1;
        count.without_ports += !side->kind[id] && side->fabric->nodes[id].ports_made_up;
    }
    return count;
}

/* To call each switch missing and each other one extra would be no answer, or a wrong one. */
static bool is_lined_up(const IbfMatch *match, GError **error)
{
    const Switches planned = count_switches(&match->planned), found = count_switches(&match->found);
    if (!planned.unmatched || !found.unmatched)
        return true;
    if (planned.without_ports > planned.matched || found.without_ports > found.matched)
        return ibf_set_error(
            error, IBF_ERROR_USAGE,
            "most switches have neither port numbers nor names that both files know, "
            "so they cannot be matched; --node-name-map gives names to a dump");
    return planned.matched ||
           ibf_set_error(
               error, IBF_ERROR_USAGE,
               "no switch of the plan can be recognised by its GUID, its name or its cables; "
               "if these are the same fabric, give --anchor or --node-name-map");
}

static bool is_sheet(const IbfFabric *fabric)
{
    return g_str_equal(fabric->format, "csv") || g_str_equal(fabric->format, "xlsx");
}

/* A sheet says which server goes where, unlike a design. If the other file knows its servers by
 * other names, any two of them may have changed places. */
static void doubt_names(const IbfMatch *match)
{
    const IbfSide *planned = &match->planned;
    if (match->names_agree[false])
        return;
    for (IbfNodeId a = 0; a < planned->fabric->node_count; a++) {
        const IbfNodeId b = planned->twin[a];
        if (b == IBF_NONE || planned->kind[a] != IBF_MATCHED_BY_CABLING ||
            ibf_is_switch(planned, a) || ibf_names_fit(match, a, b))
            continue;
        ibf_findings_add(match->findings, IBF_SEVERITY_UNDETERMINED, "names-unchecked",
                         "the two files do not name the servers alike, such as %s and %s, so any "
                         "may have changed places; --ignore-names compares the cabling alone",
                         planned->fabric->nodes[a].name, match->found.fabric->nodes[b].name);
        return;
    }
}

static IbfDiffSize measure(const IbfFabric *fabric)
{
    IbfDiffSize size = {.switches = count_nodes(fabric, IBF_NODE_SWITCH)};
    for (IbfPortId id = 0; id < fabric->port_count; id++)
        size.hosts += ibf_fabric_is_host(fabric, id);
    return size;
}

IbfDiff *ibf_diff_new(const IbfFabric *planned, const IbfFabric *found,
                      const IbfDiffOptions *options, GError **error)
{
    static const IbfDiffOptions defaults = {0};
    options = options ? options : &defaults;
    /* Plans have no SHARP engines, and nobody cables one. */
    const bool with_aggregation =
        count_nodes(planned, IBF_NODE_AGGREGATION) && count_nodes(found, IBF_NODE_AGGREGATION);
    g_auto(IbfMatch) match = {.planned = new_side(planned, with_aggregation),
                              .found = new_side(found, with_aggregation),
                              .findings = ibf_findings_new()};
    if (!ibf_match_identities(&match, options, error))
        return NULL;
    ibf_match_cabling(&match);
    if (ibf_match_leftovers(&match))
        ibf_match_cabling(&match);
    ibf_match_ports(&match);
    if (!is_lined_up(&match, error))
        return NULL;
    IbfDiff *diff = g_new0(IbfDiff, 1);
    diff->summary = (IbfDiffSummary){.planned = measure(planned), .found = measure(found)};
    diff->node_count = planned->node_count;
    for (IbfNodeId id = 0; id < planned->node_count; id++)
        diff->summary.matched[match.planned.kind[id]]++;
    ibf_diff_boxes(&match);
    ibf_diff_cables(&match, diff);
    if (!options->ignore_names && is_sheet(planned))
        doubt_names(&match);
    if (is_sheet(planned) && ibf_findings_find(planned->findings, "unknown-rate"))
        ibf_findings_add(match.findings, IBF_SEVERITY_UNDETERMINED, "rates-unchecked",
                         "the plan has rates that could not be read, so slow links may be missed");
    if (match.by_order)
        ibf_findings_add(match.findings, IBF_SEVERITY_NOTE, "paired-by-order",
                         "the two files name adapters differently; in %s they were paired in the "
                         "order of their names",
                         ibf_counted(match.by_order, "server").text);
    diff->twins = g_steal_pointer(&match.planned.twin);
    diff->findings = g_steal_pointer(&match.findings);
    return diff;
}

void ibf_diff_free(IbfDiff *diff)
{
    if (!diff)
        return;
    g_free(diff->twins);
    ibf_findings_free(diff->findings);
    g_free(diff);
}

const IbfDiffSummary *ibf_diff_summary(const IbfDiff *diff)
{
    return &diff->summary;
}

const IbfFindings *ibf_diff_findings(const IbfDiff *diff)
{
    return diff->findings;
}

IbfNodeId ibf_diff_found_node(const IbfDiff *diff, IbfNodeId planned)
{
    return planned < diff->node_count ? diff->twins[planned] : IBF_NONE;
}
