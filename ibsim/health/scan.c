#include "ibsim/health/scan.h"

#include <inttypes.h>
#include <string.h>

#include "ibsim/base/numbers.h"
#include "ibsim/formats/dump/dump.h"
#include "ibsim/formats/dump/sections.h"

typedef struct {
    IbfObserved *observed;
    const IbfFabric *fabric; /* the file's own, which names the ports */
    GHashTable *nodes;       /* its nodes, by GUID */
    GHashTable *unlisted;    /* a number for each GUID that it lacks */
    GHashTable *ports;       /* the observed ones, by such a number and the port's */
    GHashTable *socket_direct;
    uint32_t *observed_at; /* by port of the fabric: one more than its observed port */
    bool has_links;
} Scan;

static uint64_t port_key(Scan *scan, uint64_t guid, uint8_t number)
{
    uint32_t node = ibf_number_index_get(scan->nodes, guid);
    if (node == IBF_NONE)
        node = ibf_number_index_get(scan->unlisted, guid);
    if (node == IBF_NONE) {
        node = scan->fabric->node_count + g_hash_table_size(scan->unlisted);
        ibf_number_index_put(scan->unlisted, guid, node);
    }
    return (uint64_t)node << 8 | number;
}

/* Returns IBF_NONE for port 0, and for a row that names no port. */
static uint32_t find_port(Scan *scan, const IbfSectionRow *row, IbfPortId *own)
{
    const uint64_t guid = ibf_cell_key(row->cells[0]), number = ibf_cell_number(row->cells[1], 0);
    if (!guid || !number || number > IBF_MAX_NODE_PORTS)
        return IBF_NONE;
    const IbfFabric *fabric = scan->fabric;
    const IbfNodeId id = ibf_number_index_get(scan->nodes, guid);
    const IbfNode *node =
        id != IBF_NONE && number <= fabric->nodes[id].port_count ? &fabric->nodes[id] : NULL;
    *own = node ? node->port0 + (uint32_t)number : IBF_NONE;
    const uint64_t key = port_key(scan, guid, (uint8_t)number);
    const uint32_t known = ibf_number_index_add(scan->ports, key, scan->observed->ports->len);
    if (known != IBF_NONE)
        return known;
    IbfObserved *observed = scan->observed;
    g_autofree char *name = node ? ibf_fabric_port_name(fabric, *own)
                                 : g_strdup_printf("0x%016" PRIx64 "/P%" PRIu64, guid, number);
    IbfObservedPort port = {.name = ibf_observed_keep(observed, name),
                            .node_guid = guid,
                            .further_plane = !node && fabric->node_count,
                            .report = IBF_NONE,
                            .peer = IBF_NONE,
                            .match = IBF_NONE,
                            .number = (uint8_t)number};
    if (node) {
        GStringChunk *strings = observed->string_chunks->pdata[0];
        port.system = g_string_chunk_insert_const(strings, fabric->systems[node->system].name);
        port.device = g_string_chunk_insert_const(strings, ibf_chip_name(fabric, node));
        port.kind = node->kind;
        scan->observed_at[*own] = observed->ports->len + 1;
    }

    g_array_append_val(observed->ports, port);
    return observed->ports->len - 1;
}

static const char *const port_columns[] = {"NodeGUID",
                                           "PortNum|PortNumber",
                                           "PortGUID",
                                           "PortState",
                                           "PortPhyState",
                                           "LinkWidthActv",
                                           "LinkSpeedActv",
                                           "LinkWidthEn|LinkWidthSup",
                                           "LinkSpeedEn|LinkSpeedSup",
                                           NULL};

static IbfRate rate_of(const char *widths, const char *speeds)
{
    return (IbfRate){.width = ibf_width_from_mask(ibf_cell_number(widths, 0)),
                     .speed = (uint8_t)ibf_speed_from_mask(ibf_cell_number(speeds, 0))};
}

static void read_port(void *data, const IbfSectionRow *row)
{
    static const char *const physical[] = {NULL,       "Sleep",  "Polling",           "Disabled",
                                           "Training", "LinkUp", "LinkErrorRecovery", "PhyTest"};
    Scan *scan = data;
    IbfPortId own;
    const uint32_t index = find_port(scan, row, &own);
    if (index == IBF_NONE)
        return;
    IbfObservedPort *port = ibf_observed_port(scan->observed, index);
    const uint64_t state = ibf_cell_number(row->cells[3], 0);
    const uint64_t physical_state = ibf_cell_number(row->cells[4], 0);
    port->guid = ibf_cell_number(row->cells[2], 0);
    port->state = (uint8_t)MIN(state, IBF_PORT_STATE_ACTIVE);
    port->physical = physical_state < G_N_ELEMENTS(physical) ? physical[physical_state] : NULL;
    port->capable = rate_of(row->cells[7], row->cells[8]);
    /* The fabric's link is the whole cable, of which this port may be one plane. */
    if (own != IBF_NONE && scan->fabric->ports[own].peer != IBF_NONE) {
        port->rate = scan->fabric->ports[own].rate;
        if (port->state == IBF_PORT_STATE_DOWN)
            port->state = IBF_PORT_STATE_ACTIVE;
    } else if (!scan->has_links && port->state != IBF_PORT_STATE_DOWN) {
        port->rate = rate_of(row->cells[5], row->cells[6]);
    }
}

#define COUNTER(name) name, name "Ext"

/* PortXmitWait is left out: it shows congestion, not a fault. */
static const char *const counter_columns[] = {
    "NodeGUID",
    "PortNumber|PortNum",
    COUNTER("SymbolErrorCounter"),
    COUNTER("LinkErrorRecoveryCounter"),
    COUNTER("LinkDownedCounter"),
    COUNTER("PortRcvErrors"),
    COUNTER("PortRcvRemotePhysicalErrors"),
    COUNTER("PortRcvSwitchRelayErrors"),
    COUNTER("PortXmitDiscards"),
    COUNTER("PortXmitConstraintErrors"),
    COUNTER("PortRcvConstraintErrors"),
    COUNTER("LocalLinkIntegrityErrors"),
    COUNTER("ExcessiveBufferOverrunErrors"),
    COUNTER("VL15Dropped"),
    NULL,
};

/* The widths of the narrow ones in PortCounters, in the same order. */
static const uint8_t counter_bits[] = {16, 8, 8, 16, 16, 16, 16, 8, 8, 4, 4, 16};

/* A counter that could not be read may be written as a small negative number, in 64 bits. */
static uint64_t count_in(const char *cell)
{
    const uint64_t count = ibf_cell_number(cell, 0);
    return count > INT64_MAX ? 0 : count;
}

static void read_counters(void *data, const IbfSectionRow *row)
{
    Scan *scan = data;
    for (size_t i = 0; i < G_N_ELEMENTS(counter_bits); i++) {
        const size_t column = 2 + 2 * i;
        const uint64_t narrow = count_in(row->cells[column]),
                       wide = count_in(row->cells[column + 1]);
        IbfPortId own;
        const IbfObservedCounter counter = {
            .name = counter_columns[column],
            .value = MAX(narrow, wide),
            .port = narrow || wide ? find_port(scan, row, &own) : IBF_NONE,
            .stuck = wide < narrow && narrow == (1U << counter_bits[i]) - 1,
        };
        if (counter.port != IBF_NONE)
            g_array_append_val(scan->observed->counters, counter);
    }
}

/* id is IBF_NONE for a node that the file's fabric lacks. */
static void add_node(const Scan *scan, GArray *list, IbfNodeId id, uint64_t guid)
{
    const IbfNode *node = id == IBF_NONE ? NULL : &scan->fabric->nodes[id];
    IbfObservedNode added = {node ? ibf_observed_keep(scan->observed, node->name) : NULL,
                             node ? node->guid : guid, 0};
    for (unsigned number = 1; node && number <= node->port_count && !added.lid; number++)
        added.lid = scan->fabric->ports[node->port0 + number].lid;
    g_array_append_val(list, added);
}

/* NVIDIA's note gives these by place, and not by title. */
static const char *const pcie_columns[] = {"#1", "#6", NULL};

static void read_pcie(void *data, const IbfSectionRow *row)
{
    Scan *scan = data;
    const uint64_t guid = ibf_cell_key(row->cells[0]);
    if (guid && ibf_cell_number(row->cells[1], 0) == 1 &&
        g_hash_table_add(scan->socket_direct, GSIZE_TO_POINTER(guid)))
        add_node(scan, scan->observed->socket_direct, ibf_number_index_get(scan->nodes, guid),
                 guid);
}

static const IbfSection sections[] = {
    {"PORTS", port_columns, 2, read_port},
    {"PM_INFO", counter_columns, 2, read_counters},
    {"P_DB2", pcie_columns, 0, read_pcie},
    {0},
};

static void index_fabric(Scan *scan)
{
    const IbfFabric *fabric = scan->fabric;
    for (IbfNodeId id = 0; id < fabric->node_count; id++)
        if (fabric->nodes[id].kind == IBF_NODE_AGGREGATION)
            add_node(scan, scan->observed->aggregation_nodes, id, fabric->nodes[id].guid);
    for (IbfPortId id = 0; id < fabric->port_count; id++)
        scan->has_links |= fabric->ports[id].peer != IBF_NONE;
}

static void join_peers(const Scan *scan)
{
    for (IbfPortId id = 0; id < scan->fabric->port_count; id++) {
        const IbfPortId peer = scan->fabric->ports[id].peer;
        if (scan->observed_at[id] && peer != IBF_NONE)
            ibf_observed_port(scan->observed, scan->observed_at[id] - 1)->peer =
                scan->observed_at[peer] - 1;
    }
}

/* Ports that are not active are judged one by one later. */
static void keep_findings(IbfObserved *observed, const IbfFindings *findings)
{
    for (uint32_t i = 0; i < ibf_findings_count(findings); i++) {
        const IbfFinding *finding = ibf_findings_get(findings, i);
        if (strcmp(finding->code, "inactive-link") != 0)
            json_object_update(ibf_findings_add(observed->findings, finding->severity,
                                                finding->code, "%s", finding->message),
                               finding->evidence);
    }
}

bool ibf_observed_read_scan(IbfObserved *observed, const IbfSource *source,
                            const IbfReadOptions *options, GError **error)
{
    g_autoptr(IbfFabric) fabric = ibf_fabric_new();
    g_autoptr(GHashTable) nodes = ibf_number_table_new();
    if (!ibf_db_csv_read_nodes(fabric, source, options, nodes, error))
        return false;
    g_autoptr(GHashTable) unlisted = ibf_number_table_new();
    g_autoptr(GHashTable) ports = ibf_number_table_new();
    g_autoptr(GHashTable) socket_direct = ibf_number_table_new();
    g_autofree uint32_t *observed_at = g_new0(uint32_t, fabric->port_count);
    Scan scan = {observed, fabric, nodes, unlisted, ports, socket_direct, observed_at, false};
    index_fabric(&scan);
    g_auto(IbfProblems) problems = {.file = source->name};
    const uint32_t seen = ibf_sections_read(source, sections, &scan, &problems, NULL).seen;
    join_peers(&scan);
    keep_findings(observed, fabric->findings);
    static const char *const unknowns[] = {"port states and rates", "error counters",
                                           "socket-direct adapters (ibdiagnet --get_p_info)"};
    for (unsigned i = 0; i < G_N_ELEMENTS(unknowns); i++)
        if (!(seen >> i & 1))
            ibf_findings_add(observed->findings, i ? IBF_SEVERITY_NOTE : IBF_SEVERITY_UNDETERMINED,
                             "missing-section", "%s has no section %s, so it tells nothing of %s",
                             source->name, sections[i].name, unknowns[i]);
    observed->scan_count = 1;
    return ibf_problems_check(&problems, error);
}
