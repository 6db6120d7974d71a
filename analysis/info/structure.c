#include "analysis/info/structure.h"

#include <math.h>

#include "analysis/info/uplinks.h"

/* Of a switch or of a tier. Hosts' links count as leading down. */
typedef struct {
    uint32_t switches, hosts;
    uint32_t down, up;
    double down_rate, up_rate;
    double worst; /* the highest ratio of one switch */
} Capacity;

typedef struct {
    const IbfFabric *fabric;
    const IbfPlane *plane;
    const IbfTiers *tiers;
    bool rates_known; /* else every link counts as 1 */
} Tree;

static double rate_of(const Tree *tree, IbfPortId port)
{
    return tree->rates_known ? ibf_rate_gbps(tree->fabric->ports[port].rate) : 1;
}

static IbfPortId link_port(const Tree *tree, const IbfLink *link)
{
    return ibf_switch_port(tree->fabric, tree->plane, link->from, link->port);
}

static bool knows_rates(Tree tree)
{
    tree.rates_known = true;
    for (uint32_t h = 0; h < tree.plane->host_count; h++)
        tree.rates_known &= rate_of(&tree, tree.plane->destinations[h].port) > 0;
    for (uint32_t l = 0; l < tree.plane->link_count; l++)
        tree.rates_known &= rate_of(&tree, link_port(&tree, &tree.plane->links[l])) > 0;
    return tree.rates_known;
}

static Capacity measure_switch(const Tree *tree, uint32_t s)
{
    const IbfSwitch *sw = &tree->plane->switches[s];
    const uint16_t *tier = tree->tiers->tier;
    Capacity own = {.hosts = sw->host_count, .down = sw->host_count};
    for (uint32_t h = sw->first_host; h < sw->first_host + sw->host_count; h++)
        own.down_rate += rate_of(tree, tree->plane->destinations[h].port);
    for (uint32_t l = sw->first_link; l < sw->first_link + sw->link_count; l++) {
        const IbfLink *link = &tree->plane->links[l];
        if (tier[link->to] == tier[s])
            continue;
        const bool up = tier[link->to] > tier[s];
        *(up ? &own.up : &own.down) += 1;
        *(up ? &own.up_rate : &own.down_rate) += rate_of(tree, link_port(tree, link));
    }
    return own;
}

static Capacity *measure_tiers(const Tree *tree)
{
    Capacity *sums = g_new0(Capacity, tree->tiers->height);
    for (uint32_t s = 0; s < tree->plane->switch_count; s++) {
        const Capacity own = measure_switch(tree, s);
        Capacity *sum = &sums[tree->tiers->tier[s]];
        sum->switches++;
        sum->hosts += own.hosts;
        sum->down += own.down;
        sum->up += own.up;
        sum->down_rate += own.down_rate;
        sum->up_rate += own.up_rate;
        sum->worst = MAX(sum->worst, own.up ? own.down_rate / own.up_rate : HUGE_VAL);
    }
    return sums;
}

static void add_tree(IbfStructure *structure, const Tree *tree, IbfFindings *findings)
{
    g_autofree Capacity *sums = measure_tiers(tree);
    for (uint32_t tier = 0; tier < tree->tiers->height; tier++) {
        const Capacity *sum = &sums[tier];
        const IbfTierSummary summary = {
            .plane = structure->planes->len,
            .tier = tier + 1,
            .switches = sum->switches,
            .hosts = sum->hosts,
            .down_links = sum->down,
            .up_links = sum->up,
            .oversubscription = sum->up ? sum->down_rate / sum->up_rate : NAN,
            .worst_oversubscription = isfinite(sum->worst) ? sum->worst : NAN,
        };
        g_array_append_val(structure->tiers, summary);
    }
    for (uint32_t i = 0; i < tree->tiers->root_count; i++)
        g_array_append_val(structure->roots, tree->plane->switches[tree->tiers->roots[i]].node);
    ibf_find_uneven_uplinks(tree->fabric, tree->plane, tree->tiers, findings);
}

void ibf_structure_init(IbfStructure *structure, const IbfFabric *fabric, const IbfMinHops *hops,
                        const IbfNodeId *roots, uint32_t root_count, IbfFindings *findings)
{
    *structure = (IbfStructure){g_array_new(FALSE, FALSE, sizeof(IbfPlaneSummary)),
                                g_array_new(FALSE, FALSE, sizeof(IbfTierSummary)),
                                g_array_new(FALSE, FALSE, sizeof(IbfNodeId))};
    for (uint32_t p = 0; p < hops->graph->plane_count; p++) {
        const IbfPlane *plane = &hops->graph->planes[p];
        g_auto(IbfTiers) tiers;
        ibf_tiers_init(&tiers, plane, roots, root_count);
        const uint32_t first = plane->switch_count ? plane->switches[0].self : 0;
        const IbfPlaneSummary summary = {
            plane->destinations[first].port, plane->switch_count, plane->host_count,
            hops->planes[p].diameter,        tiers.is_tree,       tiers.height};
        g_array_append_val(structure->planes, summary);
        Tree tree = {fabric, plane, &tiers, false};
        tree.rates_known = knows_rates(tree);
        if (tiers.is_tree)
            add_tree(structure, &tree, findings);
    }
}

void ibf_structure_clear(IbfStructure *structure)
{
    g_clear_pointer(&structure->planes, g_array_unref);
    g_clear_pointer(&structure->tiers, g_array_unref);
    g_clear_pointer(&structure->roots, g_array_unref);
}

void ibf_structure_check_roots(const IbfStructure *structure, const IbfFabric *fabric,
                               IbfFindings *findings)
{
    bool made_up = false;
    for (guint i = 0; i < structure->roots->len; i++)
        made_up |= fabric->nodes[g_array_index(structure->roots, IbfNodeId, i)].guid_made_up;
    if (made_up)
        ibf_findings_add(findings, IBF_SEVERITY_WARNING, "made-up-guids",
                         "a design has no real GUIDs, so its roots are listed by name, which "
                         "--roots reads; for `opensm -a`, list the roots of a dump");
    if (!structure->roots->len)
        ibf_findings_add(findings, IBF_SEVERITY_WARNING, "no-roots",
                         "the fabric is no tree, so the list of roots is empty");
}

void ibf_structure_describe(G_GNUC_UNUSED json_t *object, const IbfFabric *fabric,
                            const IbfMinHops *hops, const IbfNodeId *roots, uint32_t root_count,
                            IbfFindings *findings)
{
    g_auto(IbfStructure) structure;
    ibf_structure_init(&structure, fabric, hops, roots, root_count, findings);
}
