#include "analysis/route/loadable.h"

#include <ibfab/lids.h>
#include <string.h>

#include "analysis/path/path.h"

static IbfPortId find_lesser_lmc(const IbfFabric *fabric)
{
    const unsigned lmc = ibf_fabric_lmc(fabric);
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        if (ibf_port_node(fabric, port)->kind != IBF_NODE_SWITCH &&
            ibf_port_needs_lid(fabric, port) && fabric->ports[port].lmc != lmc)
            return port;
    return IBF_NONE;
}

bool ibf_lmc_is_mixed(const IbfFabric *fabric)
{
    return find_lesser_lmc(fabric) != IBF_NONE;
}

static bool lmc_is_even(const IbfFabric *fabric, IbfFindings *findings)
{
    const IbfPortId port = find_lesser_lmc(fabric);
    if (port == IBF_NONE)
        return true;
    g_autofree char *name = ibf_fabric_port_name(fabric, port);
    ibf_findings_add(
        findings, IBF_SEVERITY_FAULT, "lmc-not-loadable",
        "%s has LMC %u and others have %u, but OpenSM gives all hosts the same; choose "
        "one with --lmc, and have an engine make the tables",
        name, fabric->ports[port].lmc, ibf_fabric_lmc(fabric));
    return false;
}

static bool guids_differ(const IbfFabric *fabric, IbfFindings *findings)
{
    g_autoptr(GArray) shared = ibf_fabric_find_shared_guids(fabric, true, NULL);
    if (!shared->len)
        return true;
    /* Two nodes are the plainer cause, so they are named before two ports. */
    const IbfSharedGuid *all = (const IbfSharedGuid *)shared->data, *guid = all;
    for (guint i = 1; i < shared->len && !guid->of_nodes; i++)
        guid = all[i].of_nodes ? &all[i] : guid;
    ibf_findings_add(findings, IBF_SEVERITY_FAULT, "guid-not-loadable",
                     "%s and %s have the same GUID, so the files cannot tell them apart",
                     ibf_port_node(fabric, guid->first)->name,
                     ibf_port_node(fabric, guid->second)->name);
    return false;
}

/* A map of names can hide the model, but no other switch has so many XDR ports. */
static bool is_q3400(const IbfFabric *fabric, const IbfNode *sw)
{
    enum {
        Q3400_PORTS = 144
    };
    for (unsigned number = 1; sw->port_count >= Q3400_PORTS && number <= sw->port_count; number++)
        if (fabric->ports[sw->port0 + number].rate.speed == IBF_SPEED_XDR)
            return true;
    return g_str_has_prefix(fabric->systems[sw->system].type, "Q34") ||
           (sw->description && strstr(sw->description, ":Q34"));
}

static bool chips_are_whole(const IbfFabric *fabric, IbfFindings *findings)
{
    for (const IbfNode *node = fabric->nodes; node < fabric->nodes + fabric->node_count; node++) {
        if (node->kind != IBF_NODE_SWITCH || node->guid_made_up || !is_q3400(fabric, node))
            continue;
        ibf_findings_add(findings, IBF_SEVERITY_FAULT, "chips-not-loadable",
                         "%s is a Q3400, whose four chips each need a table and must route alike; "
                         "files for OpenSM's file engine would serve only one of them",
                         fabric->systems[node->system].name);
        return false;
    }
    return true;
}

bool ibf_fabric_takes_tables(const IbfFabric *fabric, IbfFindings *findings)
{
    const bool distinct = guids_differ(fabric, findings), even = lmc_is_even(fabric, findings);
    return chips_are_whole(fabric, findings) && distinct && even;
}

void ibf_find_unrouted_switches(const IbfFabric *fabric, const IbfRouting *routing, IbfPortId sm,
                                IbfFindings *findings)
{
    uint32_t count = 0;
    IbfPortId example = IBF_NONE;
    bool harmful = false;
    for (uint32_t p = 0; p < routing->graph->plane_count; p++) {
        const IbfPlane *plane = &routing->graph->planes[p];
        g_autoptr(GArray) lost =
            ibf_unreached_destinations(plane, &routing->tables[p], plane->host_count, false);
        for (guint i = 0; i < lost->len; i++) {
            const IbfDestination *to = &plane->destinations[g_array_index(lost, uint32_t, i)];
            if (!count++ || !harmful)
                example = to->port;
            harmful |= sm == IBF_NONE ? to->sw_port == 0 : to->port == ibf_lid_port(fabric, sm);
        }
    }
    if (count)
        ibf_findings_add(findings, harmful ? IBF_SEVERITY_FAULT : IBF_SEVERITY_WARNING,
                         "switches-unrouted",
                         "some hosts have no path to %u of the switches and other nodes that are "
                         "not hosts, such as %s%s",
                         count, ibf_port_node(fabric, example)->name,
                         !harmful         ? ""
                         : sm != IBF_NONE ? ", where the subnet manager runs"
                                          : ", so a subnet manager there would be out of reach; "
                                            "if it runs elsewhere, say where with --sm");
}
