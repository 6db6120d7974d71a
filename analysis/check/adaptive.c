#include "analysis/check/adaptive.h"

#include <math.h>

#include "ibsim/base/text/json.h"
#include "routing/paths/groups.h"

void ibf_check_groups(const IbfScope *scope, uint64_t unreachable, IbfCheck *check, uint64_t *load,
                      IbfDependencies *dependencies)
{
    const IbfPlane *plane = scope->plane;
    g_auto(IbfGroupVerdict) verdict;
    ibf_group_verdict_init(&verdict, dependencies, scope->tables, scope->options->threads);
    for (uint32_t link = 0; link < plane->link_count; link++)
        load[link] = (uint64_t)ceil(verdict.load[link] * (1 - 1e-11));
    if (!verdict.unreachable)
        return;
    /* An entry is one port of its group, so the pairs that the entries lose are among these. */
    const uint64_t more = verdict.unreachable - MIN(unreachable, verdict.unreachable);
    check->unreachable += more;
    check->missing_paths += more;
    const bool certain = !scope->tables->groups.merged && !scope->tables->gaps.tables;
    check->paths_in_doubt += certain ? 0 : more;
    if (!certain && !more)
        return;
    json_t *evidence = ibf_findings_add(
        check->findings, certain ? IBF_SEVERITY_FAULT : IBF_SEVERITY_UNDETERMINED,
        "adaptive-dead-end",
        "for %" G_GUINT64_FORMAT " pairs some port of a group %s, such as from %s to %s",
        verdict.unreachable, certain ? "never arrives" : "may never arrive",
        ibf_scope_switch_name(scope, verdict.from), ibf_scope_switch_name(scope, verdict.to));
    ibf_json_set(evidence, "{s:o, s:o, s:o}", "pairs", ibf_json_count(verdict.unreachable), "from",
                 ibf_scope_end_json(scope, plane->switches[verdict.from].first_host), "to",
                 ibf_scope_end_json(scope, plane->switches[verdict.to].first_host));
}

static void offer(IbfLoadBound *best, uint64_t paths, uint32_t links, const char *proof)
{
    if (links && (paths + links - 1) / links > best->load)
        *best = (IbfLoadBound){(paths + links - 1) / links, proof};
}

IbfLoadBound ibf_spread_load_bound(const IbfPlane *plane, const IbfDistances *distances)
{
    IbfLoadBound best = {0, "mean load"};
    uint64_t crossings = 0;
    for (uint32_t i = 0; i < plane->leaf_count; i++) {
        const IbfSwitch *leaf = &plane->switches[plane->leaves[i]];
        const uint16_t *distance = ibf_distances_from(distances, plane->leaves[i]);
        for (const uint16_t *to = plane->leaves; to < plane->leaves + plane->leaf_count; to++)
            crossings +=
                (uint64_t)leaf->host_count * plane->switches[*to].column_count * distance[*to];
        offer(&best, (uint64_t)leaf->host_count * (plane->host_column_count - leaf->column_count),
              leaf->link_count, "leaf links");
    }
    offer(&best, crossings, plane->link_count, "mean load");
    return best;
}
