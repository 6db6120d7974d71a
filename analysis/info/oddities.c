#include "analysis/info/oddities.h"
#include "ibsim/base/text/json.h"

/* Ports in pairs. */
static void add_pair(GArray *ports, IbfPortId a, IbfPortId b)
{
    g_array_append_vals(ports, (const IbfPortId[]){a, b}, 2);
}

static void list_self_loops(GArray *ports, const IbfFabric *fabric)
{
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfPort *port = &fabric->ports[id];
        if (port->peer != IBF_NONE && port->peer > id &&
            fabric->ports[port->peer].node == port->node)
            add_pair(ports, id, port->peer);
    }
}

static void list_duplicate_lids(GArray *ports, const IbfPlane *plane)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    for (uint32_t d = 0; d < plane->destination_count; d++) {
        const IbfDestination *each = &plane->destinations[d], *owner = NULL;
        for (unsigned i = 0; each->lid && !owner && i < ibf_lid_count(each); i++)
            if (!(owner = g_hash_table_lookup(owners, GUINT_TO_POINTER(each->lid + i))))
                g_hash_table_insert(owners, GUINT_TO_POINTER(each->lid + i), (void *)each);
        if (owner)
            add_pair(ports, owner->port, each->port);
    }
}

/* Empties ports. */
static void report(IbfFindings *findings, IbfSeverity severity, const char *code, const char *what,
                   const IbfFabric *fabric, GArray *ports)
{
    const guint count = ports->len / 2;
    if (count && !ibf_findings_find(findings, code)) {
        const IbfPortId *ids = (const IbfPortId *)ports->data;
        g_autofree char *first = ibf_fabric_port_name(fabric, ids[0]);
        g_autofree char *second = ibf_fabric_port_name(fabric, ids[1]);
        g_autofree char *more = g_strdup_printf(" (and %u more like them)", count - 1);
        json_t *names = json_array();
        for (guint i = 0; i < ports->len; i++)
            json_array_append_new(names, ibf_port_json(fabric, ids[i]));
        ibf_json_set(ibf_findings_add(findings, severity, code, "%s and %s %s%s", first, second,
                                      what, count > 1 ? more : ""),
                     "{s:i, s:o}", "count", (int)count, "ports", names);
    }
    g_array_set_size(ports, 0);
}

void ibf_find_oddities(const IbfFabric *fabric, const IbfGraph *graph, IbfFindings *findings)
{
    g_autoptr(GArray) ports = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    list_self_loops(ports, fabric);
    report(findings, IBF_SEVERITY_WARNING, "self-loop", "are ports of one node, cabled together",
           fabric, ports);
    for (uint32_t p = 0; !graph->has_lids && p < graph->plane_count; p++)
        list_duplicate_lids(ports, &graph->planes[p]);
    report(findings, IBF_SEVERITY_FAULT, "duplicate-lid", "share a LID", fabric, ports);
    g_autoptr(GArray) shared = ibf_fabric_find_shared_guids(fabric, false, NULL);
    IBF_EACH (const IbfSharedGuid *, each, shared)
        add_pair(ports, each->first, each->second);
    report(findings, IBF_SEVERITY_FAULT, "duplicate-guid", "have one GUID", fabric, ports);
}
