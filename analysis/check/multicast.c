#include "analysis/check/multicast.h"

#include "ibsim/base/keys.h"

typedef struct {
    const IbfScope *scope;
    const IbfGraph *graph;
    IbfFindings *findings;
    const IbfMulticastEntry *entries; /* of one group, by port */
    size_t count;
    /* Disjoint sets of switches: those joined by links in both directions, and those joined at all.
     */
    uint32_t *both_ways, *any_way;
} Group;

static int compare_entries(const void *a, const void *b)
{
    const IbfMulticastEntry *x = a, *y = b;
    return x->mlid != y->mlid ? x->mlid - y->mlid : (x->port > y->port) - (x->port < y->port);
}

static bool forwards_to(const Group *group, IbfPortId port)
{
    const IbfMulticastEntry key = {port, group->entries->mlid};
    return bsearch(&key, group->entries, group->count, sizeof key, compare_entries) != NULL;
}

static uint16_t switch_of(const Group *group, IbfPortId port)
{
    return ibf_graph_destination(group->graph, port)->sw;
}

/* The switch at the other end, or IBF_NO_SWITCH. */
static uint16_t switch_beyond(const Group *group, IbfPortId port)
{
    const IbfScope *scope = group->scope;
    return scope->plane->neighbour[switch_of(group, port)][scope->fabric->ports[port].number];
}

static void report(const Group *group, IbfSeverity severity, const char *code, IbfPortId port,
                   const char *before, const char *after)
{
    json_t *name = ibf_port_json(group->scope->fabric, port);
    json_t *evidence =
        ibf_findings_add(group->findings, severity, code, "multicast group 0x%04X %s %s%s",
                         group->entries->mlid, before, json_string_value(name), after);
    json_object_set_new(evidence, "mlid", json_integer(group->entries->mlid));
    json_object_set_new(evidence, "port", name);
}

static void join_links(const Group *group)
{
    bool circles = false;
    for (size_t i = 0; i < group->count; i++) {
        const IbfPortId port = group->entries[i].port;
        const IbfPortId peer = group->scope->fabric->ports[port].peer;
        const uint16_t sw = switch_of(group, port), next = switch_beyond(group, port);
        if (peer == IBF_NONE && group->scope->fabric->ports[port].number)
            report(group, IBF_SEVERITY_WARNING, "multicast-dead-port", port, "is sent to",
                   ", which has no cable");
        if (next == IBF_NO_SWITCH)
            continue;
        if (!forwards_to(group, peer))
            report(group, IBF_SEVERITY_WARNING, "multicast-one-way", port, "is sent out of",
                   ", but not back");
        else if (peer < port)
            continue;
        else
            ibf_sets_join(group->both_ways, sw, next);
        if (!circles && ibf_sets_find(group->any_way, sw) == ibf_sets_find(group->any_way, next)) {
            circles = true;
            report(group, IBF_SEVERITY_FAULT, "multicast-loop", port, "is no tree: the link at",
                   " closes a circle, so packets multiply");
        }
        ibf_sets_join(group->any_way, sw, next);
    }
}

/* The port that receives the group's packets by this entry, or IBF_NONE. */
static IbfPortId member_at(const Group *group, IbfPortId port)
{
    const IbfPort *self = &group->scope->fabric->ports[port];
    if (!self->number)
        return port;
    return switch_beyond(group, port) == IBF_NO_SWITCH ? self->peer : IBF_NONE;
}

static void check_members(const Group *group)
{
    IbfPortId first = IBF_NONE;
    for (size_t i = 0; i < group->count; i++) {
        const IbfPortId member = member_at(group, group->entries[i].port);
        if (member == IBF_NONE)
            continue;
        if (first == IBF_NONE)
            first = member;
        if (ibf_sets_find(group->both_ways, switch_of(group, member)) !=
            ibf_sets_find(group->both_ways, switch_of(group, first))) {
            g_autofree char *name = ibf_fabric_port_name(group->scope->fabric, first);
            g_autofree char *after = g_strconcat(" to ", name, " in both directions", NULL);
            report(group, IBF_SEVERITY_FAULT, "multicast-split", member, "does not join", after);
            return;
        }
    }
}

static IbfChannel channel_at(const Group *group, IbfPortId port, unsigned lane)
{
    return (IbfChannel){ibf_plane_link(group->scope->plane, switch_of(group, port),
                                       group->scope->fabric->ports[port].number),
                        (uint8_t)lane};
}

/* A bit for each lane on which the group's packets can leave by a port. */
static unsigned lanes_out_of(const Group *group, IbfPortId port)
{
    const IbfScope *scope = group->scope;
    const IbfNode *node = ibf_port_node(scope->fabric, port);
    unsigned lanes = !scope->tables->lane_maps;
    for (unsigned in = 0; scope->tables->lane_maps && in <= node->port_count; in++)
        if (node->port0 + in != port && forwards_to(group, node->port0 + in))
            lanes |= 1U << ibf_lane_of(scope->tables, scope->plane, switch_of(group, port), in,
                                       scope->fabric->ports[port].number, 0);
    return lanes & ~(1U << IBF_MAX_LANES);
}

static void add_dependencies(const Group *group, IbfPortId port, IbfDependencies *dependencies)
{
    const IbfScope *scope = group->scope;
    const IbfPortId in = scope->fabric->ports[port].peer;
    const IbfSwitch *next = &scope->plane->switches[switch_of(group, in)];
    const unsigned held = lanes_out_of(group, port);
    for (uint32_t l = next->first_link; l < next->first_link + next->link_count; l++) {
        const IbfLink *link = &scope->plane->links[l];
        const IbfPortId out = ibf_switch_port(scope->fabric, scope->plane, link->from, link->port);
        const unsigned lane = ibf_lane_of(scope->tables, scope->plane, link->from,
                                          scope->fabric->ports[in].number, link->port, 0);
        if (out == in || lane == IBF_MAX_LANES || !forwards_to(group, out))
            continue;
        for (unsigned rest = held; rest; rest &= rest - 1)
            ibf_dependencies_add(dependencies,
                                 channel_at(group, port, (unsigned)__builtin_ctz(rest)),
                                 channel_at(group, out, lane));
    }
}

static void check_group(const Group *group, IbfDependencies *dependencies)
{
    for (size_t i = 0; i < group->count; i++) {
        const IbfPortId port = group->entries[i].port;
        const uint16_t sw = switch_of(group, port), next = switch_beyond(group, port);
        group->both_ways[sw] = group->any_way[sw] = sw;
        if (next != IBF_NO_SWITCH)
            group->both_ways[next] = group->any_way[next] = next;
        if (next != IBF_NO_SWITCH && group->scope->options->multicast_loops)
            add_dependencies(group, port, dependencies);
    }
    join_links(group);
    check_members(group);
}

void ibf_check_multicast(const IbfScope *scope, const IbfGraph *graph, GArray *entries,
                         IbfDependencies *dependencies, IbfCheck *check)
{
    g_array_sort(entries, compare_entries);
    g_autofree uint32_t *both_ways = ibf_sets_new(scope->plane->switch_count);
    g_autofree uint32_t *any_way = ibf_sets_new(scope->plane->switch_count);
    IbfMulticastEntry *all = (IbfMulticastEntry *)entries->data;
    size_t count = 0;
    for (guint i = 0; i < entries->len; i++)
        if (!count || compare_entries(&all[count - 1], &all[i]))
            all[count++] = all[i];
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && all[end].mlid == all[start].mlid)
            end++;
        check_group(
            &(Group){scope, graph, check->findings, all + start, end - start, both_ways, any_way},
            dependencies);
        check->multicast_groups++;
    }
}
