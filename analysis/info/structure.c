#include "analysis/info/structure.h"

#include <math.h>

#include "analysis/info/uplinks.h"
#include "ibsim/base/text/json.h"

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

static void describe_tree(json_t *object, const Tree *tree, uint32_t number, IbfFindings *findings)
{
    g_autofree Capacity *sums = measure_tiers(tree);
    for (uint32_t tier = 0; tier < tree->tiers->height; tier++) {
        const Capacity *sum = &sums[tier];
        json_array_append_new(
            json_object_get(object, "levels"),
            json_pack("{s:i, s:i, s:i, s:i, s:i, s:i, s:o, s:o}", "plane", (int)number, "level",
                      (int)tier + 1, "switches", (int)sum->switches, "hosts", (int)sum->hosts,
                      "down_links", (int)sum->down, "up_links", (int)sum->up, "oversubscription",
                      sum->up ? json_real(sum->down_rate / sum->up_rate) : json_null(),
                      "worst_oversubscription",
                      isfinite(sum->worst) ? json_real(sum->worst) : json_null()));
    }
    for (uint32_t i = 0; i < tree->tiers->root_count; i++) {
        const IbfNode *root =
            &tree->fabric->nodes[tree->plane->switches[tree->tiers->roots[i]].node];
        json_array_append_new(json_object_get(object, "roots"), ibf_guid_json(root->guid));
        json_array_append_new(json_object_get(object, "root_names"), json_string(root->name));
    }
    ibf_find_uneven_uplinks(tree->fabric, tree->plane, tree->tiers, findings);
}

void ibf_structure_describe(json_t *object, const IbfFabric *fabric, const IbfMinHops *hops,
                            const IbfNodeId *roots, uint32_t root_count, IbfFindings *findings)
{
    json_object_update_new(object, json_pack("{s:[], s:[], s:[], s:[]}", "plane_list", "levels",
                                             "roots", "root_names"));
    for (uint32_t p = 0; p < hops->graph->plane_count; p++) {
        const IbfPlane *plane = &hops->graph->planes[p];
        g_auto(IbfTiers) tiers;
        ibf_tiers_init(&tiers, plane, roots, root_count);
        const uint32_t first = plane->switch_count ? plane->switches[0].self : 0;
        json_array_append_new(json_object_get(object, "plane_list"),
                              json_pack("{s:i, s:o, s:i, s:i, s:i, s:o}", "plane", (int)p + 1, "at",
                                        ibf_port_json(fabric, plane->destinations[first].port),
                                        "switches", (int)plane->switch_count, "hosts",
                                        (int)plane->host_count, "diameter",
                                        (int)hops->planes[p].diameter, "levels",
                                        tiers.is_tree ? json_integer(tiers.height) : json_null()));
        Tree tree = {fabric, plane, &tiers, false};
        tree.rates_known = knows_rates(tree);
        if (tiers.is_tree)
            describe_tree(object, &tree, p + 1, findings);
    }
}
