/* The program of 2004 that wrote ibutils' golden file, with its faults, which docs/sim.md lists.
 * It shares no code with the fast path, which knows nothing of it. */
#include <stdlib.h>
#include <string.h>

#include "analysis/path/histogram.h"
#include "ibsim/base/error.h"
#include "ibsim/formats/plan/cables.h"
#include "routing/engine.h"

enum {
    MAX_NODES = 4096,
    MAX_CELLS = 1 << 28, /* ports x LIDs */
    FAR = 255,
    ROW = 15, /* the width of a row in its tables of common nodes and systems */
};

typedef struct {
    const IbfFabric *fabric;
    IbfStat *stat;
    IbfPortId *peer;   /* by port; a link may be one-way */
    uint32_t *lid;     /* by port; a switch's is on port 0 */
    IbfPortId *by_lid; /* ports that have LIDs, rising */
    uint32_t count, span;
    IbfNodeId *by_name;
    uint8_t *hops;    /* by port and place in by_lid; port 0 holds the best */
    uint8_t *entries; /* by node and LID */
} Subnet;

static bool is_switch(const Subnet *subnet, IbfPortId port)
{
    return ibf_port_node(subnet->fabric, port)->kind == IBF_NODE_SWITCH;
}

static uint8_t *hops_at(const Subnet *subnet, IbfPortId port, uint32_t target)
{
    return &subnet->hops[(size_t)port * subnet->count + target];
}

static uint8_t *entry_at(const Subnet *subnet, IbfNodeId node, uint32_t lid)
{
    return &subnet->entries[(size_t)node * subnet->count * subnet->span + lid - 1];
}

static void meet(Subnet *subnet, IbfPortId port)
{
    port = ibf_lid_port(subnet->fabric, port);
    if (!subnet->lid[port]) {
        subnet->lid[port] = 1 + subnet->count * subnet->span;
        subnet->by_lid[subnet->count++] = port;
    }
}

static void assign_lids(Subnet *subnet, IbfPortId sm)
{
    meet(subnet, sm);
    for (uint32_t next = 0; next < subnet->count; subnet->stat->lid_levels++) {
        for (const uint32_t end = subnet->count; next < end; next++) {
            const IbfPortId first = subnet->by_lid[next];
            const uint32_t ports =
                is_switch(subnet, first) ? ibf_port_node(subnet->fabric, first)->port_count : 0;
            for (IbfPortId port = first; port <= first + ports; port++)
                if (subnet->peer[port] != IBF_NONE)
                    meet(subnet, subnet->peer[port]);
        }
    }
    subnet->stat->lids = subnet->lid[subnet->by_lid[subnet->count - 1]];
}

static void record_hops(const Subnet *subnet, IbfPortId port, uint32_t target, unsigned hops)
{
    uint8_t *best = hops_at(subnet, ibf_lid_port(subnet->fabric, port), target);
    *hops_at(subnet, port, target) = (uint8_t)hops;
    *best = (uint8_t)MIN(*best, hops);
}

static bool relax_switch(const Subnet *subnet, const IbfNode *node)
{
    bool changed = false;
    for (uint32_t target = 0; target < subnet->count; target++) {
        const unsigned noted = *hops_at(subnet, node->port0, target);
        for (IbfPortId port = node->port0 + 1; port <= node->port0 + node->port_count; port++) {
            const IbfPortId peer = subnet->peer[port];
            if (peer == IBF_NONE || !is_switch(subnet, peer))
                continue;
            const unsigned hops = *hops_at(subnet, ibf_lid_port(subnet->fabric, peer), target) + 1U;
            if (hops < noted) {
                record_hops(subnet, port, target, hops);
                changed = true;
            }
        }
    }
    return changed;
}

/* Bellman-Ford relaxation over the switches in the order of their names, until nothing changes. */
static void relax_min_hops(const Subnet *subnet)
{
    const IbfFabric *fabric = subnet->fabric;
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        const IbfPortId peer = subnet->peer[port];
        if (is_switch(subnet, port) && subnet->lid[port])
            record_hops(subnet, port, (subnet->lid[port] - 1) / subnet->span, 0);
        else if (is_switch(subnet, port) && peer != IBF_NONE && !is_switch(subnet, peer) &&
                 subnet->lid[peer])
            record_hops(subnet, port, (subnet->lid[peer] - 1) / subnet->span, 1);
    }
    for (bool changed = true; changed; subnet->stat->hop_levels++) {
        changed = false;
        for (uint32_t i = 0; i < fabric->node_count; i++)
            if (fabric->nodes[subnet->by_name[i]].kind == IBF_NODE_SWITCH)
                changed |= relax_switch(subnet, &fabric->nodes[subnet->by_name[i]]);
    }
}

static bool is_candidate(const Subnet *subnet, IbfPortId port, uint32_t target)
{
    const uint8_t best = *hops_at(subnet, ibf_lid_port(subnet->fabric, port), target);
    return best != FAR && *hops_at(subnet, port, target) == best;
}

static void trace_worst(const Subnet *subnet, IbfPortId from, uint32_t target)
{
    IbfStat *stat = subnet->stat;
    stat->worst.from_lid = (uint16_t)subnet->lid[ibf_lid_port(subnet->fabric, from)];
    stat->worst.to_lid = (uint16_t)subnet->lid[subnet->by_lid[target]];
    stat->worst.steps = g_new(IbfStep, stat->worst.hops);
    while (stat->worst.step_count < stat->worst.hops && is_switch(subnet, from)) {
        const IbfNode *node = ibf_port_node(subnet->fabric, from);
        IbfPortId out = stat->worst.step_count ? node->port0 + 1 : node->port0 + node->port_count;
        while (!is_candidate(subnet, out, target))
            out = stat->worst.step_count ? out + 1 : out - 1;
        stat->worst.steps[stat->worst.step_count++] = (IbfStep){out, from = subnet->peer[out]};
    }
}

static void tally_min_hops(const Subnet *subnet)
{
    IbfPortId worst_from = IBF_NONE;
    uint32_t worst_target = 0;
    for (uint32_t i = 0; i < subnet->fabric->node_count; i++) {
        const IbfNode *node = &subnet->fabric->nodes[subnet->by_name[i]];
        for (IbfPortId port = node->port0 + 1; port <= node->port0 + node->port_count; port++) {
            const IbfPortId peer = subnet->peer[port];
            if (node->kind == IBF_NODE_SWITCH || peer == IBF_NONE || !is_switch(subnet, peer))
                continue;
            subnet->stat->hosts++;
            for (uint32_t target = 0; target + 1 < subnet->count; target++) {
                const uint8_t hops = *hops_at(subnet, ibf_lid_port(subnet->fabric, peer), target);
                if (is_switch(subnet, subnet->by_lid[target]) || hops == FAR)
                    continue;
                ibf_histogram_add(&subnet->stat->min_hops, hops, 1);
                if (hops > subnet->stat->worst.hops) {
                    subnet->stat->worst.hops = hops;
                    worst_from = peer;
                    worst_target = target;
                }
            }
        }
    }
    if (worst_from != IBF_NONE)
        trace_worst(subnet, worst_from, worst_target);
}

/* `used` holds the nodes that the target's earlier LIDs went to. */
static IbfPortId choose_port(const Subnet *subnet, const IbfNode *node, uint32_t target,
                             const uint32_t *load, const GArray *used, IbfSelection *how)
{
    IbfPortId best = IBF_NONE;
    for (IbfPortId port = node->port0 + 1; port <= node->port0 + node->port_count; port++) {
        if (!is_candidate(subnet, port, target))
            continue;
        const IbfNodeId next = subnet->fabric->ports[subnet->peer[port]].node;
        IbfSelection kind = used->len && subnet->fabric->nodes[next].system == node->system
                                ? IBF_SELECTED_NEW_NODE
                                : IBF_SELECTED_NEW_SYSTEM;
        for (guint i = 0; kind == IBF_SELECTED_NEW_NODE && i < used->len; i++)
            if (g_array_index(used, IbfNodeId, i) == next)
                kind = IBF_SELECTED_BY_LOAD;
        if (best == IBF_NONE || kind < *how ||
            (kind == *how && load[port - node->port0] < load[best - node->port0])) {
            best = port;
            *how = kind;
        }
    }
    return best;
}

static void route_switch(const Subnet *subnet, IbfNodeId id)
{
    const IbfNode *node = &subnet->fabric->nodes[id];
    uint32_t load[256] = {0};
    g_autoptr(GArray) used = g_array_new(FALSE, FALSE, sizeof(IbfNodeId));
    for (uint32_t lid = 1; lid <= subnet->count * subnet->span; lid++) {
        if ((lid - 1) % subnet->span == 0 || !subnet->stat->has_selections)
            g_array_set_size(used, 0);
        IbfSelection how = IBF_SELECTED_BY_LOAD;
        const IbfPortId port =
            choose_port(subnet, node, (lid - 1) / subnet->span, load, used, &how);
        if (port == IBF_NONE)
            continue;
        *entry_at(subnet, id, lid) = (uint8_t)(port - node->port0);
        load[port - node->port0]++;
        subnet->stat->selections[how]++;
        g_array_append_val(used, subnet->fabric->ports[subnet->peer[port]].node);
    }
    for (unsigned number = 1; number <= node->port_count; number++)
        ibf_histogram_add(&subnet->stat->subscriptions, load[number], 1);
}

typedef struct {
    IbfNodeId nodes[FAR];
    uint32_t length;
} Path;

static bool walk(const Subnet *subnet, IbfPortId from, uint32_t lid, Path *path)
{
    path->length = 0;
    for (IbfPortId at = subnet->peer[from]; at != IBF_NONE && path->length < FAR;) {
        const uint32_t base = subnet->lid[ibf_lid_port(subnet->fabric, at)];
        if ((path->length || !is_switch(subnet, at)) && base <= lid && lid <= base + subnet->span)
            return true;
        const IbfNodeId node = subnet->fabric->ports[at].node;
        path->nodes[path->length++] = node;
        at = is_switch(subnet, at)
                 ? subnet->peer[subnet->fabric->nodes[node].port0 + *entry_at(subnet, node, lid)]
                 : IBF_NONE;
    }
    return false;
}

/* Counts the switches, or the systems, that are in both paths. */
static uint32_t count_common(const Subnet *subnet, const Path *a, const Path *b, bool systems)
{
    const IbfNode *nodes = subnet->fabric->nodes;
    uint32_t common = 0;
    for (uint32_t i = 0; i < a->length; i++) {
        bool repeat = false, shared = false;
        for (uint32_t j = 0; j < i; j++)
            repeat |= systems && nodes[a->nodes[j]].system == nodes[a->nodes[i]].system;
        for (uint32_t j = 0; j < b->length; j++)
            shared |= systems ? nodes[b->nodes[j]].system == nodes[a->nodes[i]].system
                              : b->nodes[j] == a->nodes[i];
        common += shared && !repeat;
    }
    return common;
}

static void walk_pair(const Subnet *subnet, IbfPortId from, IbfPortId to, IbfHistogram flat[2])
{
    Path first = {.length = 0}, further;
    subnet->stat->pairs++;
    for (uint32_t offset = 0; offset < subnet->span; offset++) {
        Path *path = offset ? &further : &first;
        subnet->stat->paths++;
        if (!walk(subnet, from, subnet->lid[to] + offset, path)) {
            subnet->stat->missing_paths++;
            path->length = 0;
            continue;
        }
        ibf_histogram_add(&subnet->stat->route_hops, path->length, 1);
        for (unsigned systems = 0; offset && first.length > 2 && systems < 2; systems++) {
            const uint32_t row = ROW * count_common(subnet, &first, &further, systems);
            ibf_histogram_add(&flat[systems], row, 1);
            ibf_histogram_add(&flat[systems], row + first.length, 1);
        }
    }
}

static IbfCommonTable read_flat_table(IbfHistogram *flat, uint32_t columns)
{
    GArray *cells = g_array_new(FALSE, FALSE, sizeof(IbfCommonCell));
    for (uint32_t row = 0; row < flat->size; row += ROW) {
        for (uint32_t hops = 1; flat->count[row] && hops <= columns; hops++) {
            const IbfCommonCell cell = {row / ROW, hops, ibf_histogram_get(flat, row + hops)};
            g_array_append_val(cells, cell);
        }
    }
    ibf_histogram_clear(flat);
    const size_t count = cells->len;
    return (IbfCommonTable){(IbfCommonCell *)g_array_free(cells, FALSE), count};
}

static void walk_routes(const Subnet *subnet)
{
    IbfHistogram flat[2] = {{0}};
    for (uint32_t from = 0; from + 1 < subnet->count; from++)
        for (uint32_t to = 0; to + 1 < subnet->count; to++)
            if (!is_switch(subnet, subnet->by_lid[from]) && !is_switch(subnet, subnet->by_lid[to]))
                walk_pair(subnet, subnet->by_lid[from], subnet->by_lid[to], flat);
    subnet->stat->common_nodes = read_flat_table(&flat[0], subnet->stat->route_hops.size);
    subnet->stat->common_systems = read_flat_table(&flat[1], subnet->stat->route_hops.size);
    if (subnet->stat->missing_paths)
        ibf_findings_add(subnet->stat->findings, IBF_SEVERITY_FAULT, "unreachable",
                         "some paths are missing");
}

static int compare_names(const void *a, const void *b, void *fabric)
{
    const IbfNode *nodes = ((const IbfFabric *)fabric)->nodes;
    return strcmp(nodes[*(const IbfNodeId *)a].name, nodes[*(const IbfNodeId *)b].name);
}

/* The first cabled port of the named node, or of any adapter. */
static IbfPortId find_sm(const Subnet *subnet, const char *name, GError **error)
{
    const IbfNodeId wanted = name ? ibf_fabric_find_node(subnet->fabric, name) : IBF_NONE;
    for (IbfPortId port = 0; port < subnet->fabric->port_count; port++)
        if (subnet->peer[port] != IBF_NONE &&
            (name ? subnet->fabric->ports[port].node == wanted : !is_switch(subnet, port)))
            return port;
    g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE, "--sm: no cabled node '%s'", name ? name : "");
    return IBF_NONE;
}

static bool recompute(const IbfPlan *plan, const char *sm_name, IbfStat *stat, GError **error)
{
    const IbfFabric *fabric = plan->fabric;
    const uint32_t span = 1U << stat->lmc;
    g_autofree IbfPortId *peer = g_new0(IbfPortId, fabric->port_count);
    g_autofree uint32_t *lid = g_new0(uint32_t, fabric->port_count);
    g_autofree IbfPortId *by_lid = g_new0(IbfPortId, fabric->port_count);
    g_autofree IbfNodeId *by_name = g_new(IbfNodeId, fabric->node_count);
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        peer[port] = fabric->ports[port].peer;
    for (const IbfCable *cable = plan->cables; cable < plan->cables + plan->cable_count; cable++) {
        peer[cable->ends[0].port] = cable->ends[1].port;
        peer[cable->ends[1].port] = cable->ends[0].port;
    }
    for (IbfNodeId id = 0; id < fabric->node_count; id++)
        by_name[id] = id;
    qsort_r(by_name, fabric->node_count, sizeof *by_name, compare_names, plan->fabric);

    Subnet subnet = {fabric, stat, peer, lid, by_lid, 0, span, by_name, NULL, NULL};
    const IbfPortId sm = find_sm(&subnet, sm_name, error);
    if (sm == IBF_NONE)
        return false;
    assign_lids(&subnet, sm);
    const size_t cells = (size_t)fabric->port_count * subnet.count;
    if (fabric->node_count > MAX_NODES || cells > MAX_CELLS || subnet.count * span > IBF_MAX_LID)
        return ibf_set_error(error, IBF_ERROR_LIMIT,
                             "--ibdm-2004 takes at most %d nodes and %d LIDs", MAX_NODES,
                             IBF_MAX_LID);
    g_autofree uint8_t *hops = subnet.hops = memset(g_malloc(cells), FAR, cells);
    g_autofree uint8_t *entries = subnet.entries =
        g_malloc0_n(fabric->node_count, subnet.count * span);
    relax_min_hops(&subnet);
    tally_min_hops(&subnet);
    for (IbfNodeId id = 0; id < fabric->node_count; id++)
        if (fabric->nodes[id].kind == IBF_NODE_SWITCH)
            route_switch(&subnet, id);
    walk_routes(&subnet);
    return true;
}

IbfStat *ibf_stat_new_2004(const char *path, const IbfReadOptions *options, const char *sm,
                           unsigned lmc, const IbfEngine *engine, IbfFabric **fabric,
                           GError **error)
{
    if (!engine || !engine->from_ibdm || lmc > IBF_MAX_LMC)
        return ibf_null_error(
            error, IBF_ERROR_USAGE,
            "--ibdm-2004 has only the engines standard and enhanced, and LMC up to 7");
    g_autoptr(IbfSource) source = ibf_source_open(options->directory, path, error);
    if (!source)
        return NULL;
    *fabric = ibf_fabric_new();
    (*fabric)->source = ibf_fabric_keep(*fabric, source->name);
    (*fabric)->format = "cables";
    g_auto(IbfPlan) plan = {0};
    if (!ibf_plan_init(&plan, *fabric, options->catalogue, source, error))
        return NULL;
    ibf_cables_parse(&plan);
    if (!ibf_plan_build_systems(&plan, error))
        return NULL;
    g_autoptr(IbfStat) stat = g_new(IbfStat, 1);
    *stat = (IbfStat){.lmc = lmc,
                      .engine = g_strdup(engine->name),
                      .has_selections = engine->counts_selections,
                      .as_in_2004 = true,
                      .findings = ibf_findings_new()};
    ibf_findings_add(stat->findings, IBF_SEVERITY_WARNING, "ibdm-2004",
                     "these figures repeat the faults of ibdm's ancestor of 2004, and do not "
                     "describe the fabric");
    return recompute(&plan, sm, stat, error) ? g_steal_pointer(&stat) : NULL;
}
