#include "analysis/fail/targets.h"

#include <math.h>

#include "analysis/fail/parts.h"
#include "analysis/workload/placement.h"
#include "ibsim/base/random.h"
#include "ibsim/base/text/names.h"
#include "ibsim/shape/tiers.h"

static void list_servers(IbfFaultTargets *targets)
{
    const GArray *hosts = targets->hosts;
    IbfSystemId last = IBF_NONE;
    for (guint i = 0; i < hosts->len; i++) {
        const IbfSystemId system =
            ibf_port_node(targets->fabric, g_array_index(hosts, IbfPortId, i))->system;
        if (system != last) {
            targets->first[targets->servers++] = i;
            const IbfPart server = {g_strdup(targets->fabric->systems[system].name), NULL,
                                    ibf_damage_new()};
            g_array_append_val(targets->parts[IBF_TAKES_SERVER], server);
        }
        targets->server_of[i] = targets->servers - 1;
        last = system;
    }
    targets->first[targets->servers] = hosts->len;
}

/* By node: a bit for each kind that a switch is of. Outside trees, switches with hosts are leaves.
 */
static unsigned *find_kinds(const IbfFabric *fabric, const IbfGraph *graph)
{
    unsigned *kinds = g_new0(unsigned, fabric->node_count + 1);
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count;
         plane++) {
        if (!plane->switch_count)
            continue;
        g_auto(IbfTiers) tiers;
        ibf_tiers_init(&tiers, plane, NULL, 0);
        for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
            const unsigned tier = tiers.tier[sw];
            kinds[plane->switches[sw].node] =
                1U << IBF_TAKES_SWITCH | (tier == 0 ? 1U << IBF_TAKES_LEAF : 0) |
                (tier == 1 ? 1U << IBF_TAKES_SPINE : 0) |
                (tier && tier + 1 == tiers.height ? 1U << IBF_TAKES_CORE : 0);
        }
    }
    return kinds;
}

static void add_part(IbfFaultTargets *targets, unsigned kinds, const char *name, GArray *damage)
{
    for (IbfTakes kind = 0; damage->len && kind < IBF_TAKES_NOTHING; kind++) {
        if (kinds >> kind & 1) {
            const IbfPart part = {g_strdup(name), NULL, g_array_ref(damage)};
            g_array_append_val(targets->parts[kind], part);
        }
    }
}

/* A box whose chips are all of one kind fails as a whole. In a chassis, a chip does. */
static void list_switches(IbfFaultTargets *targets, const unsigned *kinds, const IbfSystem *system)
{
    const IbfFabric *fabric = targets->fabric;
    unsigned some = 0, all = UINT_MAX;
    for (IbfNodeId id = system->first_node; id != IBF_NONE; id = fabric->nodes[id].next_in_system) {
        some |= kinds[id];
        all &= kinds[id] ? kinds[id] : UINT_MAX;
    }
    g_autoptr(GArray) box = ibf_damage_new();
    for (IbfNodeId id = system->first_node; id != IBF_NONE; id = fabric->nodes[id].next_in_system) {
        g_autoptr(GArray) chip = ibf_damage_new();
        if (kinds[id])
            ibf_damage_add_node(some == all ? box : chip, fabric, &fabric->nodes[id]);
        add_part(targets, kinds[id], fabric->nodes[id].name, chip);
    }
    add_part(targets, some, system->name, box);
}

void ibf_fault_targets_init(IbfFaultTargets *targets, const IbfFabric *fabric,
                            const IbfRouting *routing)
{
    GArray *hosts = ibf_hosts_packed(fabric, routing->graph);
    *targets = (IbfFaultTargets){.fabric = fabric,
                                 .routing = routing,
                                 .hosts = hosts,
                                 .first = g_new0(uint32_t, hosts->len + 1),
                                 .server_of = g_new0(uint32_t, hosts->len + 1)};
    for (IbfTakes kind = 0; kind < IBF_TAKES_NOTHING; kind++)
        targets->parts[kind] = ibf_part_list_new();
    list_servers(targets);
    g_autofree unsigned *kinds = find_kinds(fabric, routing->graph);
    for (IbfSystemId system = 0; system < fabric->system_count; system++)
        list_switches(targets, kinds, &fabric->systems[system]);
    g_autoptr(GArray) links = ibf_parts_new(fabric, IBF_PART_LINK);
    IBF_EACH (const IbfPart *, link, links) {
        const IbfPort *end = &fabric->ports[g_array_index(link->damage, IbfLinkChange, 0).port];
        const unsigned core =
            (kinds[end->node] | kinds[fabric->ports[end->peer].node]) >> IBF_TAKES_CORE & 1;
        add_part(targets, 1U << IBF_TAKES_SWITCH_LINK | core << IBF_TAKES_CORE_LINK, link->name,
                 link->damage);
    }
}

void ibf_fault_targets_clear(IbfFaultTargets *targets)
{
    g_array_unref(targets->hosts);
    g_free(targets->first);
    g_free(targets->server_of);
    for (IbfTakes kind = 0; kind < IBF_TAKES_NOTHING; kind++)
        g_array_unref(targets->parts[kind]);
}

uint32_t ibf_fault_targets_count(const IbfFaultTargets *targets, IbfTakes kind)
{
    kind = kind == IBF_TAKES_HOST_LINK ? IBF_TAKES_SERVER : kind;
    return kind < IBF_TAKES_NOTHING ? targets->parts[kind]->len : 0;
}

/* The kind of thing that a fault's node_id names. */
static IbfTakes kind_named(const IbfFaultLog *log, const IbfFault *fault)
{
    const IbfTakes kind = ibf_fault_kind(log, fault);
    return kind == IBF_TAKES_HOST_LINK ? IBF_TAKES_SERVER : kind;
}

/* The names that have a fault of this kind, as an array of their numbers in rising order. */
static GArray *list_names(const IbfFaultLog *log, IbfTakes kind)
{
    g_autofree bool *has = g_new0(bool, log->names->len + 1);
    IBF_EACH (const IbfFault *, fault, log->faults)
        has[fault->part] |= kind_named(log, fault) == kind;
    GArray *names = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t name = 0; name < log->names->len; name++)
        if (has[name])
            g_array_append_val(names, name);
    return names;
}

uint32_t ibf_trace_servers(const IbfFaultLog *log)
{
    g_autoptr(GArray) names = list_names(log, IBF_TAKES_SERVER);
    return names->len;
}

/* Sets the part for each of these names, if the fabric has parts of the kind by all of them. */
static bool place_by_name(const IbfFaultLog *log, const GArray *names, const GArray *known,
                          uint32_t *place)
{
    g_autoptr(GHashTable) index = ibf_name_table_new(NULL, NULL);
    for (guint part = 0; part < known->len; part++)
        ibf_name_index_put(index, g_array_index(known, IbfPart, part).name, part);
    IBF_EACH_VALUE (uint32_t, name, names)
        if ((place[name] = ibf_name_index_get(index, log->names->pdata[name])) == IBF_NONE)
            return false;
    return true;
}

/* By name: its part of this kind, or a number past the last if it is left out. */
static uint32_t *place_names(const IbfFaultLog *log, uint32_t covered,
                             const IbfFaultTargets *targets, IbfTakes kind, uint64_t *state)
{
    g_autoptr(GArray) names = list_names(log, kind);
    uint32_t *place = g_new0(uint32_t, log->names->len + 1);
    if (place_by_name(log, names, targets->parts[kind], place))
        return place;
    /* The trace's cluster is taken to have as many such parts for each server as this one. */
    const uint32_t own = ibf_fault_targets_count(targets, kind);
    const uint32_t theirs =
        (uint32_t)MIN((uint64_t)own * covered / targets->servers, IBF_MAX_NODES);
    const uint32_t count = MAX(MAX(theirs, own), names->len);
    g_autofree uint32_t *order = g_new0(uint32_t, count);
    ibf_random_order(state, order, count);
    for (guint i = 0; i < names->len; i++)
        place[g_array_index(names, uint32_t, i)] =
            covered > targets->servers ? order[i] : order[i] % MAX(own, 1);
    return place;
}

GArray *ibf_faults_map(const IbfFaultLog *log, uint32_t covered, const IbfFaultTargets *targets,
                       uint64_t seed)
{
    uint64_t state = ibf_mix(seed);
    GArray *faults = g_array_new(FALSE, FALSE, sizeof(IbfFault));
    for (IbfTakes kind = 0; kind < IBF_TAKES_NOTHING; kind++) {
        g_autofree uint32_t *place = place_names(log, covered, targets, kind, &state);
        for (guint i = 0; i < log->faults->len; i++) {
            IbfFault fault = g_array_index(log->faults, IbfFault, i);
            if (kind_named(log, &fault) == kind &&
                (fault.part = place[fault.part]) < ibf_fault_targets_count(targets, kind))
                g_array_append_val(faults, fault);
        }
    }
    return faults;
}

static double exponential(uint64_t *state)
{
    return -log(((double)(ibf_random_next(state) >> 11) + 0.5) * 0x1p-53);
}

GArray *ibf_faults_draw(const IbfFaultLog *log, double exposure, const IbfFaultTargets *targets,
                        double days, uint64_t seed)
{
    GArray *faults = g_array_new(FALSE, FALSE, sizeof(IbfFault));
    uint64_t state = ibf_mix(seed);
    for (uint32_t c = 0; c < log->classes->len; c++) {
        const IbfFaultClass *class = &g_array_index(log->classes, IbfFaultClass, c);
        const uint32_t parts = ibf_fault_targets_count(targets, class->takes);
        const double rate = parts ? class->count / exposure * targets->servers : 0;
        /* As many faults are open at any time as start in one mean repair time, and what is left of
         * an exponential time is exponential again. */
        for (double time = -class->repair_days;
             rate > 0 && (time += exponential(&state) / rate) < days;) {
            IbfFault fault = {ibf_random_below(&state, parts), c, MAX(time, 0), 0};
            fault.end = fault.start + exponential(&state) * class->repair_days;
            g_array_append_val(faults, fault);
        }
    }
    return faults;
}
