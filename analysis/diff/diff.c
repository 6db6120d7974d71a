#include "analysis/diff/boxes.h"
#include "analysis/diff/cables.h"
#include "analysis/diff/cabling.h"
#include "analysis/diff/identity.h"
#include "analysis/diff/plugs.h"
#include "analysis/diff/systems.h"
#include "ibsim/base/text/names.h"

static uint32_t count_nodes(const IbfFabric *fabric, IbfNodeKind kind)
{
    uint32_t count = 0;
    for (IbfNodeId id = 0; id < fabric->node_count; id++)
        count += fabric->nodes[id].kind == kind;
    return count;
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
        ibf_findings_add(match->diff->findings, IBF_SEVERITY_UNDETERMINED, "names-unchecked",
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
    options = options ? options : &(const IbfDiffOptions){0};
    /* Plans have no SHARP engines, and nobody cables one. */
    const bool with_aggregation =
        count_nodes(planned, IBF_NODE_AGGREGATION) && count_nodes(found, IBF_NODE_AGGREGATION);
    g_autoptr(IbfDiff) diff = g_new(IbfDiff, 1);
    *diff = (IbfDiff){.summary = {.planned = measure(planned), .found = measure(found)},
                      .node_count = planned->node_count,
                      .findings = ibf_findings_new(),
                      .rows = g_array_new(FALSE, FALSE, sizeof(IbfDiffRow)),
                      .names = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(IbfArena) arena = ibf_arena_new();
    g_auto(IbfMatch) match = {.planned = ibf_side_new(arena, planned, with_aggregation),
                              .found = ibf_side_new(arena, found, with_aggregation),
                              .diff = diff};
    if (!ibf_match_identities(&match, options, error))
        return NULL;
    ibf_match_cabling(&match);
    if (ibf_match_leftovers(&match))
        ibf_match_cabling(&match);
    ibf_match_ports(&match);
    if (!is_lined_up(&match, error))
        return NULL;
    for (IbfNodeId id = 0; id < planned->node_count; id++)
        diff->summary.matched[match.planned.kind[id]]++;
    ibf_diff_boxes(&match);
    ibf_diff_cables(&match);
    const bool is_sheet =
        g_str_equal(planned->format, "csv") || g_str_equal(planned->format, "xlsx");
    if (!options->ignore_names && is_sheet)
        doubt_names(&match);
    if (is_sheet && ibf_findings_find(planned->findings, "unknown-rate"))
        ibf_findings_add(diff->findings, IBF_SEVERITY_UNDETERMINED, "rates-unchecked",
                         "the plan has rates that could not be read, so slow links may be missed");
    if (match.by_order)
        ibf_findings_add(diff->findings, IBF_SEVERITY_NOTE, "paired-by-order",
                         "the two files name adapters differently; in %s they were paired in the "
                         "order of their names",
                         ibf_counted(match.by_order, "server").text);
    diff->twins = g_memdup2(match.planned.twin, planned->node_count * sizeof *diff->twins);
    return g_steal_pointer(&diff);
}

void ibf_diff_free(IbfDiff *diff)
{
    if (!diff)
        return;
    g_free(diff->twins);
    ibf_findings_free(diff->findings);
    g_array_unref(diff->rows);
    g_ptr_array_unref(diff->names);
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
