#include "analysis/info/structure.h"

#include <math.h>

#include "analysis/info/uplinks.h"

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

typedef struct {
    double down, up;
} Rates;

/* Adds a switch to the summary of its tier, and returns the total rates of its links. */
static Rates add_switch(IbfTierSummary *sum, const Tree *tree, uint32_t s)
{
    const IbfSwitch *sw = &tree->plane->switches[s];
    const uint16_t *tier = tree->tiers->tier;
    Rates rates = {0};
    sum->switches++;
    sum->hosts += sw->host_count;
    sum->down_links += sw->host_count;
    for (uint32_t h = sw->first_host; h < sw->first_host + sw->host_count; h++)
        rates.down += rate_of(tree, tree->plane->destinations[h].port);
    for (uint32_t l = sw->first_link; l < sw->first_link + sw->link_count; l++) {
        const IbfLink *link = &tree->plane->links[l];
        if (tier[link->to] == tier[s])
            continue;
        const bool up = tier[link->to] > tier[s];
        *(up ? &sum->up_links : &sum->down_links) += 1;
        *(up ? &rates.up : &rates.down) += rate_of(tree, link_port(tree, link));
    }
    const double own = rates.up > 0 ? rates.down / rates.up : NAN;
    if (isnan(own) || own > sum->worst_oversubscription)
        sum->worst_oversubscription = own;
    return rates;
}

static void add_tree(IbfStructure *structure, const Tree *tree, IbfFindings *findings)
{
    g_autofree IbfTierSummary *sums = g_new0(IbfTierSummary, tree->tiers->height);
    g_autofree Rates *rates = g_new0(Rates, tree->tiers->height);
    for (uint32_t s = 0; s < tree->plane->switch_count; s++) {
        const uint16_t tier = tree->tiers->tier[s];
        const Rates own = add_switch(&sums[tier], tree, s);
        rates[tier].down += own.down;
        rates[tier].up += own.up;
    }
    for (uint32_t tier = 0; tier < tree->tiers->height; tier++) {
        sums[tier].plane = structure->planes->len;
        sums[tier].tier = tier + 1;
        sums[tier].oversubscription = sums[tier].up_links ? rates[tier].down / rates[tier].up : NAN;
    }
    g_array_append_vals(structure->tiers, sums, tree->tiers->height);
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
