#include "ibsim/health/match.h"

#include <string.h>

#include "ibsim/base/numbers.h"
#include "ibsim/base/text/json.h"
#include "ibsim/base/text/names.h"

enum {
    AMBIGUOUS = IBF_NONE - 1
};

typedef struct {
    IbfObserved *observed;
    const IbfFabric *fabric;
    GHashTable *nodes, *ports; /* by GUID */
    GHashTable *short_names;   /* systems, by their names up to the first dot */
    bool *taken;               /* by port: some observed port has its GUID */
} Matcher;

static void claim(GHashTable *index, uint64_t guid, uint32_t id)
{
    ibf_number_index_put(index, guid,
                         ibf_number_index_get(index, guid) == IBF_NONE ? id : AMBIGUOUS);
}

static void index_fabric(Matcher *matcher)
{
    const IbfFabric *fabric = matcher->fabric;
    for (IbfNodeId id = 0; id < fabric->node_count; id++)
        claim(matcher->nodes, fabric->nodes[id].guid, id);
    for (IbfPortId id = 0; id < fabric->port_count; id++)
        if (ibf_port_needs_lid(fabric, id))
            claim(matcher->ports, fabric->ports[id].guid, id);
    for (IbfSystemId id = 0; id < fabric->system_count; id++) {
        const char *name = fabric->systems[id].name, *dot = strchr(name, '.');
        char *start = dot ? g_strndup(name, (size_t)(dot - name)) : NULL;
        if (start)
            ibf_name_index_put(matcher->short_names, start,
                               g_hash_table_contains(matcher->short_names, start) ? AMBIGUOUS : id);
    }
}

static IbfPortId port_of(const IbfFabric *fabric, IbfNodeId node, unsigned number)
{
    return node < fabric->node_count && number <= fabric->nodes[node].port_count
               ? fabric->nodes[node].port0 + number
               : IBF_NONE;
}

static IbfPortId by_guid(const Matcher *matcher, const IbfObservedPort *port)
{
    const IbfFabric *fabric = matcher->fabric;
    const IbfPortId found =
        port->guid ? ibf_number_index_get(matcher->ports, port->guid) : IBF_NONE;
    if (port->report != IBF_NONE)
        return found < fabric->port_count && fabric->ports[found].number ? found : IBF_NONE;
    const IbfNodeId node = found < fabric->port_count
                               ? fabric->ports[found].node
                               : ibf_number_index_get(matcher->nodes, port->node_guid);
    return port_of(fabric, node, port->number);
}

/* Either name may have the domain that the other lacks. */
static IbfSystemId find_system(const Matcher *matcher, const char *name)
{
    IbfSystemId system = ibf_fabric_find_system(matcher->fabric, name);
    const char *dot = strchr(name, '.');
    if (system == IBF_NONE && dot) {
        g_autofree char *start = g_strndup(name, (size_t)(dot - name));
        system = ibf_fabric_find_system(matcher->fabric, start);
    } else if (system == IBF_NONE) {
        system = ibf_name_index_get(matcher->short_names, name);
    }
    return system == AMBIGUOUS ? IBF_NONE : system;
}

static IbfPortId by_name(const Matcher *matcher, const IbfObservedPort *port)
{
    const IbfFabric *fabric = matcher->fabric;
    const IbfSystemId system = port->system ? find_system(matcher, port->system) : IBF_NONE;
    if (system == IBF_NONE)
        return IBF_NONE;
    g_autofree char *name = g_strconcat(fabric->systems[system].name, "/", port->device, NULL);
    const IbfNodeId node = ibf_fabric_find_node(fabric, name);
    const IbfPortId found = port_of(fabric, node, port->number);
    return found != IBF_NONE && fabric->nodes[node].kind == port->kind && !matcher->taken[found]
               ? found
               : IBF_NONE;
}

static int compare_devices(gconstpointer a, gconstpointer b)
{
    return strverscmp((*(IbfObservedPort *const *)a)->device,
                      (*(IbfObservedPort *const *)b)->device);
}

/* A design calls its adapters U1, U2 and so on. If there are as many as the host has InfiniBand
 * devices, they are taken to be in the same order. */
static void match_by_order(void *name, void *server, void *data)
{
    const Matcher *matcher = data;
    GPtrArray *ports = server;
    const IbfFabric *fabric = matcher->fabric;
    const IbfSystemId system = find_system(matcher, name);
    if (system == IBF_NONE)
        return;
    g_ptr_array_sort(ports, compare_devices);
    uint32_t devices = 0;
    for (guint i = 0; i < ports->len; i++) {
        if (((IbfObservedPort *)ports->pdata[i])->match != IBF_NONE)
            return;
        devices += !i || compare_devices(&ports->pdata[i - 1], &ports->pdata[i]) != 0;
    }
    IbfNodeId node = fabric->systems[system].first_node;
    for (IbfNodeId id = node; id != IBF_NONE; id = fabric->nodes[id].next_in_system)
        if (fabric->nodes[id].kind != IBF_NODE_ADAPTER || !fabric->nodes[id].guid_made_up)
            return;
    for (guint i = 0; devices == fabric->systems[system].node_count && i < ports->len; i++) {
        if (i && compare_devices(&ports->pdata[i - 1], &ports->pdata[i]) != 0)
            node = fabric->nodes[node].next_in_system;
        IbfObservedPort *port = ports->pdata[i];
        port->match = port_of(fabric, node, port->number);
        port->matched_by = port->match == IBF_NONE ? IBF_MATCH_NONE : IBF_MATCH_ORDER;
    }
}

static void match_servers(const Matcher *matcher, bool of_reports)
{
    g_autoptr(GHashTable) servers = ibf_name_table_new(NULL, (GDestroyNotify)g_ptr_array_unref);
    IBF_EACH (IbfObservedPort *, port, matcher->observed->ports) {
        if (port->ethernet || port->kind != IBF_NODE_ADAPTER ||
            (port->report != IBF_NONE) != of_reports)
            continue;
        if (!g_hash_table_contains(servers, port->system))
            g_hash_table_insert(servers, (char *)port->system, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(servers, port->system), port);
    }
    g_hash_table_foreach(servers, match_by_order, (void *)matcher);
}

bool ibf_observed_wants_match(const IbfObservedPort *port)
{
    return !port->ethernet && !port->further_plane &&
           (port->report != IBF_NONE ||
            (port->state > IBF_PORT_STATE_DOWN && port->kind != IBF_NODE_AGGREGATION));
}

/* A server that is down writes no report, but reports may also cover only a part of the fabric. */
static void find_silent(const IbfFabric *fabric, const bool *seen, IbfFindings *findings)
{
    g_autofree bool *known = g_new0(bool, fabric->system_count + 1);
    for (IbfPortId id = 0; id < fabric->port_count; id++)
        known[ibf_port_node(fabric, id)->system] |= seen[id];
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfSystemId system = ibf_port_node(fabric, id)->system;
        if (known[system] || !ibf_fabric_is_host(fabric, id))
            continue;
        known[system] = true;
        g_ptr_array_add(names, (char *)fabric->systems[system].name);
    }
    ibf_note_names(findings, IBF_SEVERITY_WARNING, "no-report", "server", names,
                   "of the fabric without a report, and so not judged");
}

/* An adapter that has dropped off its bus is in no report at all. */
static void find_unreported(const Matcher *matcher, IbfFindings *findings)
{
    const IbfFabric *fabric = matcher->fabric;
    g_autofree bool *seen = g_new0(bool, fabric->port_count);
    g_autofree uint32_t *reports = g_new0(uint32_t, fabric->system_count); /* one more */
    IBF_EACH (const IbfObservedPort *, port, matcher->observed->ports) {
        if (port->match == IBF_NONE)
            continue;
        seen[port->match] = true;
        if (port->report != IBF_NONE)
            reports[ibf_port_node(fabric, port->match)->system] = port->report + 1;
    }
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const uint32_t number = reports[ibf_port_node(fabric, id)->system];
        if (!number || seen[id] || !ibf_fabric_is_host(fabric, id))
            continue;
        const IbfHostReport *report = ibf_observed_report(matcher->observed, number - 1);
        g_autofree char *name = ibf_fabric_port_name(fabric, id);
        ibf_json_set(ibf_findings_add(findings, IBF_SEVERITY_UNDETERMINED, "unreported-port",
                                      "%s does not report %s, which the fabric has", report->host,
                                      name),
                     "{s:o, s:o, s:s}", "host", ibf_json_text(report->host), "file",
                     ibf_json_text(report->file), "port", name);
    }
    if (matcher->observed->reports->len)
        find_silent(fabric, seen, findings);
}

static uint32_t report_matches(const Matcher *matcher, IbfFindings *findings)
{
    g_autoptr(GPtrArray) unmatched = g_ptr_array_new(), surplus = g_ptr_array_new();
    g_autoptr(GPtrArray) by_order = g_ptr_array_new(), ethernet = g_ptr_array_new();
    /* A host that has other ports in the fabric may well have one in another, as for storage. */
    g_autofree bool *matched = g_new0(bool, matcher->observed->reports->len + 1);
    uint32_t count = 0;
    IBF_EACH (const IbfObservedPort *, port, matcher->observed->ports) {
        count += port->match != IBF_NONE;
        if (port->report != IBF_NONE && port->match != IBF_NONE)
            matched[port->report] = true;
    }
    IBF_EACH (const IbfObservedPort *, port, matcher->observed->ports) {
        const IbfPortId namesake = port->ethernet ? by_name(matcher, port) : IBF_NONE;
        if (port->match == IBF_NONE && ibf_observed_wants_match(port))
            g_ptr_array_add(port->report != IBF_NONE && matched[port->report] ? surplus : unmatched,
                            (char *)port->name);
        else if (port->matched_by == IBF_MATCH_ORDER)
            g_ptr_array_add(by_order, (char *)port->name);
        else if (namesake != IBF_NONE && matcher->fabric->ports[namesake].peer != IBF_NONE)
            g_ptr_array_add(ethernet, (char *)port->name);
    }
    ibf_note_names(findings, IBF_SEVERITY_UNDETERMINED, "unmatched", "port", unmatched,
                   "of the reports not found in the fabric, by GUID or by name");
    ibf_note_names(findings, IBF_SEVERITY_WARNING, "unmatched", "port", surplus,
                   "not found in the fabric, though others of the same host are");
    find_unreported(matcher, findings);
    ibf_note_names(findings, IBF_SEVERITY_UNDETERMINED, "ethernet-in-fabric", "port", ethernet,
                   "probably set to Ethernet, though the fabric has a cable there");
    ibf_note_names(findings, IBF_SEVERITY_NOTE, "matched-by-order", "port", by_order,
                   "matched only by the order of a server's adapters");
    return count;
}

uint32_t ibf_observed_match(IbfObserved *observed, const IbfFabric *fabric, IbfFindings *findings)
{
    g_autoptr(GHashTable) nodes = ibf_number_table_new();
    g_autoptr(GHashTable) ports = ibf_number_table_new();
    g_autoptr(GHashTable) short_names = ibf_name_table_new(g_free, NULL);
    g_autofree bool *taken = g_new0(bool, fabric->port_count);
    Matcher matcher = {observed, fabric, nodes, ports, short_names, taken};
    index_fabric(&matcher);
    IBF_EACH (IbfObservedPort *, port, observed->ports) {
        port->match = by_guid(&matcher, port);
        port->matched_by = port->match == IBF_NONE ? IBF_MATCH_NONE : IBF_MATCH_GUID;
        if (port->match != IBF_NONE) {
            taken[port->match] = true;
            port->ethernet = false;
        }
    }
    IBF_EACH (IbfObservedPort *, port, observed->ports) {
        if (port->match == IBF_NONE && !port->ethernet) {
            port->match = by_name(&matcher, port);
            port->matched_by = port->match == IBF_NONE ? IBF_MATCH_NONE : IBF_MATCH_NAME;
        }
    }
    match_servers(&matcher, true);
    match_servers(&matcher, false);
    return report_matches(&matcher, findings);
}
