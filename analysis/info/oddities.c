#include "analysis/info/oddities.h"

#include "ibsim/base/text/json.h"

/* Ports in pairs. */
static void add_pair(json_t *ports, const IbfFabric *fabric, IbfPortId a, IbfPortId b)
{
    json_array_append_new(ports, ibf_port_json(fabric, a));
    json_array_append_new(ports, ibf_port_json(fabric, b));
}

static json_t *list_self_loops(const IbfFabric *fabric)
{
    json_t *ports = json_array();
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfPort *port = &fabric->ports[id];
        if (port->peer != IBF_NONE && port->peer > id &&
            fabric->ports[port->peer].node == port->node)
            add_pair(ports, fabric, id, port->peer);
    }
    return ports;
}

static json_t *list_duplicate_lids(const IbfFabric *fabric, const IbfGraph *graph)
{
    json_t *ports = json_array();
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count;
         plane++) {
        g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
        for (uint32_t d = 0; d < plane->destination_count; d++) {
            const IbfDestination *each = &plane->destinations[d], *owner = NULL;
            for (unsigned i = 0; each->lid && !owner && i < ibf_lid_count(each); i++)
                if (!(owner = g_hash_table_lookup(owners, GUINT_TO_POINTER(each->lid + i))))
                    g_hash_table_insert(owners, GUINT_TO_POINTER(each->lid + i), (void *)each);
            if (owner)
                add_pair(ports, fabric, owner->port, each->port);
        }
    }
    return ports;
}

static json_t *list_duplicate_guids(const IbfFabric *fabric)
{
    json_t *ports = json_array();
    g_autoptr(GHashTable) owners = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (IbfNode *node = fabric->nodes; node < fabric->nodes + fabric->node_count; node++) {
        const IbfNode *owner = g_hash_table_lookup(owners, &node->guid);
        if (owner)
            add_pair(ports, fabric, owner->port0, node->port0);
        else if (node->guid)
            g_hash_table_insert(owners, &node->guid, node);
    }
    return ports;
}

/* Takes the reference of ports. */
static void report(IbfFindings *findings, IbfSeverity severity, const char *code, const char *what,
                   json_t *ports)
{
    const size_t count = json_array_size(ports) / 2;
    if (count && !ibf_findings_find(findings, code)) {
        g_autofree char *more =
            count > 1 ? g_strdup_printf(" (and %zu more like them)", count - 1) : NULL;
        json_t *evidence = ibf_findings_add(
            findings, severity, code, "%s and %s %s%s", json_string_value(json_array_get(ports, 0)),
            json_string_value(json_array_get(ports, 1)), what, more ? more : "");
        json_object_set_new(evidence, "count", ibf_json_count(count));
        json_object_set(evidence, "ports", ports);
    }
    json_decref(ports);
}

void ibf_find_oddities(const IbfFabric *fabric, const IbfGraph *graph, IbfFindings *findings)
{
    report(findings, IBF_SEVERITY_WARNING, "self-loop", "are ports of one node, cabled together",
           list_self_loops(fabric));
    if (!graph->has_lids)
        report(findings, IBF_SEVERITY_FAULT, "duplicate-lid", "share a LID",
               list_duplicate_lids(fabric, graph));
    report(findings, IBF_SEVERITY_FAULT, "duplicate-guid", "have one GUID",
           list_duplicate_guids(fabric));
}
