#include "analysis/diff/identity.h"

#include <string.h>

#include "analysis/diff/systems.h"
#include "ibsim/base/numbers.h"
#include "ibsim/base/text/names.h"
#include "ibsim/systems/adapters.h"

#define AMBIGUOUS (IBF_NONE - 1)

/* As it would be after a format that allows only words; and perhaps without its domain. */
static char *name_key(const char *name, bool bare)
{
    const char *dot = bare ? strchr(name, '.') : NULL;
    char *key =
        dot && g_ascii_isalpha(dot[1]) ? g_strndup(name, (size_t)(dot - name)) : g_strdup(name);
    return g_strdelimit(key, " \t#,;\"/", '_');
}

bool ibf_names_fit(const IbfMatch *match, IbfNodeId a, IbfNodeId b)
{
    const IbfFabric *planned = match->planned.fabric, *found = match->found.fabric;
    const IbfSystemId first = planned->nodes[a].system, second = found->nodes[b].system;
    if ((match->planned.namesake[first] && match->planned.partner[first] == second) ||
        !ibf_system_is_named(planned, first) || !ibf_system_is_named(found, second))
        return true;
    g_autofree char *first_key = name_key(planned->systems[first].name, true);
    g_autofree char *second_key = name_key(found->systems[second].name, true);
    return ibf_name_equal(first_key, second_key);
}

static GHashTable *index_systems(const IbfSide *side, bool bare)
{
    GHashTable *index = ibf_name_table_new(g_free, NULL);
    for (IbfSystemId id = 0; id < side->fabric->system_count; id++) {
        if (side->namesake[id] || !ibf_system_is_named(side->fabric, id))
            continue;
        char *key = name_key(side->fabric->systems[id].name, bare);
        ibf_name_index_put(index, key, g_hash_table_contains(index, key) ? AMBIGUOUS : id);
    }
    return index;
}

static void pair_namesakes(IbfMatch *match, IbfSystemId a, IbfSystemId b)
{
    if (a < AMBIGUOUS && b < AMBIGUOUS && ibf_system_is_named(match->planned.fabric, a) &&
        !ibf_system_switches(&match->planned, a) == !ibf_system_switches(&match->found, b)) {
        ibf_match_systems(match, a, b);
        match->planned.namesake[a] = match->found.namesake[b] = true;
    }
}

static void find_namesakes(IbfMatch *match)
{
    const IbfFabric *planned = match->planned.fabric;
    for (IbfSystemId a = 0; a < planned->system_count; a++)
        pair_namesakes(match, a,
                       ibf_fabric_find_system(match->found.fabric, planned->systems[a].name));
    for (int bare = 0; bare < 2; bare++) {
        g_autoptr(GHashTable) first = index_systems(&match->planned, bare);
        g_autoptr(GHashTable) second = index_systems(&match->found, bare);
        GHashTableIter each;
        g_hash_table_iter_init(&each, first);
        for (void *key; g_hash_table_iter_next(&each, &key, NULL);)
            pair_namesakes(match, ibf_name_index_get(first, key), ibf_name_index_get(second, key));
    }
}

/* Of the side that has fewer, are most servers' or switches' names on the other side too? */
static bool names_agree(const IbfMatch *match, bool switches)
{
    uint32_t named[2] = {0}, shared = 0;
    for (int found = 0; found < 2; found++) {
        const IbfSide *side = found ? &match->found : &match->planned;
        for (IbfSystemId id = 0; id < side->fabric->system_count; id++) {
            if ((ibf_system_switches(side, id) > 0) != switches)
                continue;
            named[found] += ibf_system_is_named(side->fabric, id);
            shared += found && side->namesake[id];
        }
    }
    return shared && 2 * shared >= MIN(named[0], named[1]);
}

/* The GUIDs of nodes, or those of their ports that have a LID, each with its node. */
static GHashTable *index_guids(const IbfFabric *fabric, bool of_ports)
{
    GHashTable *index = ibf_number_table_new();
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfPort *port = &fabric->ports[id];
        const IbfNode *node = &fabric->nodes[port->node];
        if (node->guid_made_up || (of_ports ? !ibf_port_needs_lid(fabric, id) : port->number != 0))
            continue;
        const uint64_t guid = of_ports ? port->guid : node->guid;
        const uint32_t other = ibf_number_index_get(index, guid);
        ibf_number_index_put(index, guid,
                             other == IBF_NONE || other == port->node ? port->node : AMBIGUOUS);
    }
    return index;
}

/* As has each node of a dump that gives no node GUIDs. Where both files give them, those decide. */
static bool has_guid_of_port(const IbfFabric *fabric, IbfNodeId id)
{
    const IbfNode *node = &fabric->nodes[id];
    for (IbfPortId port = node->port0; port <= node->port0 + node->port_count; port++)
        if (ibf_port_needs_lid(fabric, port) && fabric->ports[port].guid == node->guid)
            return true;
    return false;
}

/* The free nodes that share a GUID, as IbfAnchor, with each planned node at most once. */
static GArray *pair_guids(const IbfMatch *match, bool of_ports)
{
    const IbfFabric *planned = match->planned.fabric;
    g_autoptr(GHashTable) first = index_guids(planned, of_ports);
    g_autoptr(GHashTable) second = index_guids(match->found.fabric, of_ports);
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(IbfAnchor));
    for (IbfNodeId a = 0; a < planned->node_count && g_hash_table_size(first); a++) {
        const IbfNode *node = &planned->nodes[a];
        const unsigned last = of_ports && node->kind != IBF_NODE_SWITCH ? node->port_count : 0;
        for (unsigned number = 0; number <= last; number++) {
            const uint64_t guid = of_ports ? planned->ports[node->port0 + number].guid : node->guid;
            const IbfAnchor pair = {a, ibf_number_index_get(second, guid)};
            if (ibf_number_index_get(first, guid) == a && ibf_are_free(match, a, pair.found) &&
                (!of_ports || has_guid_of_port(planned, a) ||
                 has_guid_of_port(match->found.fabric, pair.found))) {
                g_array_append_val(pairs, pair);
                break;
            }
        }
    }
    return pairs;
}

static uint32_t count_guids(const IbfFabric *fabric)
{
    uint32_t count = 0;
    for (IbfNodeId id = 0; id < fabric->node_count; id++)
        count += !fabric->nodes[id].guid_made_up;
    return count;
}

/* Some dumps have only the GUIDs of ports, and some plans only those of nodes. One adapter's port
 * may have the number of the next one's node, so the kind that pairs more nodes goes first. */
static void match_guids(IbfMatch *match)
{
    const IbfFabric *planned = match->planned.fabric, *found = match->found.fabric;
    g_autoptr(GArray) nodes = pair_guids(match, false), ports = pair_guids(match, true);
    const GArray *fewer = ports->len > nodes->len ? nodes : ports;
    const GArray *pairs =
        g_array_append_vals(fewer == nodes ? ports : nodes, fewer->data, fewer->len);
    uint32_t count = 0, crossed = 0;
    IBF_EACH_VALUE (IbfAnchor, pair, pairs) {
        if (!ibf_are_free(match, pair.planned, pair.found))
            continue;
        ibf_match_nodes(match, pair.planned, pair.found, IBF_MATCHED_BY_GUID);
        count++;
        crossed += match->planned.namesake[planned->nodes[pair.planned].system] &&
                   !ibf_names_fit(match, pair.planned, pair.found);
    }
    if (crossed <= 4 || crossed <= count / 10) {
        match->guids_agree = count && 2 * count >= MIN(count_guids(planned), count_guids(found));
        return;
    }
    /* A simulator counts its GUIDs up, so that one missing node shifts all the rest. */
    ibf_findings_add(match->diff->findings, IBF_SEVERITY_WARNING, "guids-ignored",
                     "%u of %u shared GUIDs belong to systems of other names, so GUIDs were "
                     "not used; --ignore-names trusts them",
                     crossed, count);
    for (IbfNodeId a = 0; a < planned->node_count; a++)
        if (match->planned.kind[a] == IBF_MATCHED_BY_GUID)
            ibf_unmatch(match, a);
}

/* A plan that was written from a chassis may have a system for each chip, named after the chip. */
static void match_chips_to_systems(IbfMatch *match, bool chips_planned)
{
    const IbfSide *chips = chips_planned ? &match->planned : &match->found;
    const IbfSide *systems = chips_planned ? &match->found : &match->planned;
    g_autoptr(GHashTable) index = index_systems(systems, false);
    for (IbfNodeId id = 0; id < chips->fabric->node_count && g_hash_table_size(index); id++) {
        if (!ibf_is_switch(chips, id) || chips->kind[id])
            continue;
        g_autofree char *key = name_key(chips->fabric->nodes[id].name, false);
        const IbfSystemId system = ibf_name_index_get(index, key);
        if (system >= AMBIGUOUS || systems->fabric->systems[system].node_count != 1)
            continue;
        const IbfNodeId other = systems->fabric->systems[system].first_node;
        const IbfNodeId a = chips_planned ? id : other, b = chips_planned ? other : id;
        if (ibf_are_free(match, a, b))
            ibf_match_nodes(match, a, b, IBF_MATCHED_BY_NAME);
    }
}

bool ibf_match_identities(IbfMatch *match, const IbfDiffOptions *options, GError **error)
{
    const IbfFabric *planned = match->planned.fabric;
    for (uint32_t i = 0; i < options->anchor_count; i++) {
        const IbfAnchor *anchor = &options->anchors[i];
        if (anchor->planned >= planned->node_count ||
            anchor->found >= match->found.fabric->node_count)
            return ibf_set_error(error, IBF_ERROR_USAGE, "anchor %u names no node", i + 1);
        if (!ibf_are_free(match, anchor->planned, anchor->found))
            return ibf_set_error(
                error, IBF_ERROR_USAGE,
                "%s cannot be %s: they are of different kinds, or one is in another "
                "anchor",
                planned->nodes[anchor->planned].name,
                match->found.fabric->nodes[anchor->found].name);
        ibf_match_nodes(match, anchor->planned, anchor->found, IBF_MATCHED_BY_ANCHOR);
    }
    if (!options->ignore_names) {
        find_namesakes(match);
        for (int switches = 0; switches < 2; switches++)
            match->names_agree[switches] = names_agree(match, switches);
    }
    if (!options->ignore_guids)
        match_guids(match);
    for (IbfSystemId a = 0; a < planned->system_count; a++) {
        if (!match->planned.namesake[a])
            continue;
        if (ibf_system_switches(&match->planned, a))
            ibf_match_chips(match, a, match->planned.partner[a], false);
        ibf_match_adapters(match, a, match->planned.partner[a], IBF_MATCHED_BY_NAME);
    }
    for (int chips_planned = 0; chips_planned < 2 && !options->ignore_names; chips_planned++)
        match_chips_to_systems(match, chips_planned);
    return true;
}
