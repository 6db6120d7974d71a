/* Matching ports. Twins' ports go by number. Where a file gave only labels, two boxes are compared
 * as wholes: by those labels if they prove to mean the same, else by where each cable leads. */
#include <string.h>

#include "analysis/diff/match.h"
#include "ibsim/base/text/json.h"
#include "ibsim/base/text/names.h"
#include "ibsim/formats/sheet/devices.h"

bool ibf_system_is_loose(const IbfSide *side, IbfSystemId system)
{
    IBF_FOR_NODES (id, side, system)
        if (side->fabric->nodes[id].ports_made_up)
            return true;
    return false;
}

static void mate(IbfMatch *match, IbfPortId a, IbfPortId b)
{
    match->planned.mate[a] = b;
    match->found.mate[b] = a;
}

static bool is_inside(const IbfSide *side, IbfPortId port)
{
    return !side->fabric->ports[port].plug &&
           ibf_system_of(side, port) == ibf_system_of(side, side->far[port]);
}

static int compare_ports(gconstpointer first, gconstpointer second, void *fabric)
{
    const IbfPortId a = *(const IbfPortId *)first, b = *(const IbfPortId *)second;
    const int order = strverscmp(ibf_port_node(fabric, a)->name, ibf_port_node(fabric, b)->name);
    return order ? order : (a > b) - (a < b);
}

/* Its cabled ports without a mate, by chip and number. */
static GArray *open_plugs(const IbfSide *side, IbfSystemId system)
{
    GArray *ports = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    IBF_FOR_NODES (id, side, system)
        IBF_FOR_LINKS (port, side, id)
            if (side->mate[port] == IBF_NONE && !is_inside(side, port))
                g_array_append_val(ports, port);
    g_array_sort_with_data(ports, compare_ports, (void *)side->fabric);
    return ports;
}

static IbfPortId port_at(const GArray *ports, guint index)
{
    return g_array_index(ports, IbfPortId, index);
}

/* From now on its chips count as present, and what joins them is not compared. */
static void take_whole(IbfSide *side, IbfSystemId system)
{
    IBF_FOR_NODES (id, side, system) {
        if (!side->kind[id])
            side->kind[id] = side->namesake[system] ? IBF_MATCHED_BY_NAME : IBF_MATCHED_BY_CABLING;
        IBF_FOR_LINKS (port, side, id)
            if (is_inside(side, port))
                side->far[port] = side->far[side->far[port]] = IBF_NONE;
    }
}

void ibf_match_server_plugs(IbfMatch *match, IbfSystemId a, IbfSystemId b)
{
    take_whole(&match->planned, a);
    take_whole(&match->found, b);
    g_autoptr(GArray) first = open_plugs(&match->planned, a), second = open_plugs(&match->found, b);
    if (first->len != second->len)
        return;
    /* Ports that were never given, as in a plain graph, have no order to keep. */
    for (guint i = 0; i < first->len; i++)
        if (ibf_is_switch(&match->planned, ibf_node_of(&match->planned, port_at(first, i))) ||
            (i && (ibf_node_of(&match->planned, port_at(first, i)) ==
                       ibf_node_of(&match->planned, port_at(first, i - 1)) &&
                   ibf_system_is_loose(&match->planned, a))) ||
            (i && (ibf_node_of(&match->found, port_at(second, i)) ==
                       ibf_node_of(&match->found, port_at(second, i - 1)) &&
                   ibf_system_is_loose(&match->found, b))))
            return;
    match->by_order += first->len > 1;
    for (guint i = 0; i < first->len; i++)
        mate(match, port_at(first, i), port_at(second, i));
}

/* What two files' labels may have in common. */
typedef enum {
    BY_NUMBERS,     /* "Blade 3_Port 2/07" is "3.2.7" */
    BY_LAST_NUMBER, /* or "7" */
    BY_PORT,        /* the chip's port that the label stands for */
    BY_SPLIT_PORT,  /* the same, if the switch's cages can be split */
    READINGS,
} Reading;

static char *label_key(const IbfFabric *fabric, IbfPortId id, Reading reading)
{
    const IbfPort *port = &fabric->ports[id];
    if (reading >= BY_PORT) {
        const uint32_t number = !ibf_port_node(fabric, id)->ports_made_up ? port->number
                                : !port->plug                             ? 0
                                : reading == BY_PORT ? ibf_label_port(port->plug)
                                                     : ibf_label_split_port(port->plug);
        return g_strdup_printf("%u", number);
    }
    const bool last_only = reading == BY_LAST_NUMBER;
    GString *key = g_string_new(NULL);
    for (const char *c = port->plug ? port->plug : ""; *(c += strcspn(c, "123456789"));) {
        const size_t digits = strspn(c, G_CSET_DIGITS);
        g_string_append_len(last_only ? g_string_truncate(key, 0) : key, c, (gssize)digits);
        g_string_append_c(key, '.');
        c += digits;
    }
    return g_string_free(key, FALSE);
}

static bool lead_alike(const IbfMatch *match, IbfPortId a, IbfPortId b)
{
    const IbfSide *planned = &match->planned, *found = &match->found;
    const IbfPortId far = planned->far[a];
    return planned->mate[far] != IBF_NONE ? planned->mate[far] == found->far[b]
                                          : planned->partner[ibf_system_of(planned, far)] ==
                                                ibf_system_of(found, found->far[b]);
}

/* Gives each of the first plugs the second one of its key, and returns how many cables then lead
 * where they should; 0 if keys repeat. */
static uint32_t pair_labels(const IbfMatch *match, const GArray *first, const GArray *second,
                            Reading reading, IbfPortId *mates)
{
    g_autoptr(GHashTable) by_key = ibf_name_table_new(g_free, NULL);
    for (guint i = 0; i < second->len; i++)
        ibf_name_index_put(by_key, label_key(match->found.fabric, port_at(second, i), reading),
                           port_at(second, i));
    g_autoptr(GHashTable) keys = ibf_name_table_new(g_free, NULL);
    uint32_t right = 0;
    for (guint i = 0; i < first->len; i++) {
        char *key = label_key(match->planned.fabric, port_at(first, i), reading);
        mates[i] = ibf_name_index_get(by_key, key);
        g_hash_table_add(keys, key);
        right += mates[i] != IBF_NONE && lead_alike(match, port_at(first, i), mates[i]);
    }
    return g_hash_table_size(by_key) < second->len || g_hash_table_size(keys) < first->len ? 0
                                                                                           : right;
}

/* Labels are taken to mean the same if, read in the best way, most cables lead where they should.
 */
static bool match_labels(IbfMatch *match, IbfSystemId a)
{
    g_autoptr(GArray) first = open_plugs(&match->planned, a);
    g_autoptr(GArray) second = open_plugs(&match->found, match->planned.partner[a]);
    g_autofree IbfPortId *mates = g_new(IbfPortId, first->len + 1);
    Reading best = BY_NUMBERS;
    uint32_t most = 0;
    for (Reading reading = BY_NUMBERS; reading < READINGS; reading++) {
        const uint32_t right = pair_labels(match, first, second, reading, mates);
        best = right > most ? reading : best;
        most = MAX(most, right);
    }
    if (2 * most <= MIN(first->len, second->len))
        return false;
    pair_labels(match, first, second, best, mates);
    for (guint i = 0; i < first->len; i++)
        if (mates[i] != IBF_NONE)
            mate(match, port_at(first, i), mates[i]);
    return true;
}

/* A graph that gave no ports at all has "P1", "P2" and so on, in the order of its edges. */
static bool has_labels(const IbfSide *side, IbfSystemId system)
{
    IBF_FOR_NODES (id, side, system) {
        IBF_FOR_LINKS (port, side, id) {
            const IbfPort *record = &side->fabric->ports[port];
            uint32_t number;
            if (!side->fabric->nodes[id].ports_made_up ||
                side->fabric->systems[system].node_count > 1 ||
                (record->plug &&
                 (!ibf_label_number(record->plug, &number) || number != record->number)))
                return true;
        }
    }
    return false;
}

/* Can the far ends of these two cables be one port? If `strangers`, also on two unknown hosts. */
static bool ends_fit(const IbfMatch *match, IbfPortId a, IbfPortId b, const bool *lenient,
                     bool strangers)
{
    const IbfSide *planned = &match->planned, *found = &match->found;
    const IbfPortId far_a = planned->far[a], far_b = found->far[b];
    if (planned->mate[far_a] != IBF_NONE || found->mate[far_b] != IBF_NONE)
        return planned->mate[far_a] == far_b;
    const IbfNodeId first = ibf_node_of(planned, far_a), second = ibf_node_of(found, far_b);
    if (planned->kind[first] || found->kind[second])
        return lenient[ibf_system_of(planned, far_a)] && lead_alike(match, a, b);
    return strangers && !ibf_is_switch(planned, first) && !ibf_is_switch(found, second) &&
           planned->degree[first] == 1 && found->degree[second] == 1;
}

static void match_by_far_ends(IbfMatch *match, IbfSystemId system, const bool *lenient,
                              bool strangers)
{
    IbfSide *planned = &match->planned, *found = &match->found;
    g_autoptr(GArray) first = open_plugs(planned, system);
    g_autoptr(GArray) second = open_plugs(found, planned->partner[system]);
    for (guint i = 0; i < first->len; i++) {
        const IbfPortId a = port_at(first, i);
        for (guint k = 0; k < second->len && planned->mate[a] == IBF_NONE; k++) {
            const IbfPortId b = port_at(second, k);
            if (found->mate[b] != IBF_NONE || !ends_fit(match, a, b, lenient, strangers))
                continue;
            const IbfNodeId far = ibf_node_of(planned, planned->far[a]);
            if (!planned->kind[far])
                ibf_match_nodes(match, far, ibf_node_of(found, found->far[b]),
                                IBF_MATCHED_BY_CABLING);
            mate(match, a, b);
            mate(match, planned->far[a], found->far[b]);
        }
    }
}

static void match_twins(IbfMatch *match)
{
    const IbfSide *planned = &match->planned, *found = &match->found;
    for (IbfNodeId a = 0; a < planned->fabric->node_count; a++) {
        if (planned->twin[a] == IBF_NONE)
            continue;
        const IbfNode *first = &planned->fabric->nodes[a];
        const IbfNode *second = &found->fabric->nodes[planned->twin[a]];
        if (planned->partner[first->system] == IBF_NONE &&
            found->partner[second->system] == IBF_NONE)
            ibf_match_systems(match, first->system, second->system);
        /* A server that a sheet gives as one may be several to a dump without names. */
        const bool loose = first->ports_made_up || second->ports_made_up;
        if (loose && first->port_count == 1 && found->degree[planned->twin[a]] == 1) {
            IBF_FOR_LINKS (port, found, planned->twin[a])
                mate(match, first->port0 + 1, port);
        }
        for (unsigned n = 1; !loose && n <= MIN(first->port_count, second->port_count); n++)
            mate(match, first->port0 + n, second->port0 + n);
    }
}

void ibf_match_ports(IbfMatch *match)
{
    IbfSide *planned = &match->planned, *found = &match->found;
    const uint32_t count = planned->fabric->system_count;
    match_twins(match);
    g_autofree bool *lenient = g_new0(bool, count + 1);
    for (IbfSystemId a = 0; a < count; a++) {
        const IbfSystemId b = planned->partner[a];
        lenient[a] =
            b != IBF_NONE && (ibf_system_is_loose(planned, a) || ibf_system_is_loose(found, b));
        if (lenient[a]) {
            take_whole(planned, a);
            take_whole(found, b);
        }
    }
    bool any_labels = false;
    for (IbfSystemId a = 0; a < count; a++) {
        if (lenient[a] && ibf_is_switch(planned, planned->fabric->systems[a].first_node) &&
            has_labels(planned, a) && has_labels(found, planned->partner[a])) {
            lenient[a] = !match_labels(match, a);
            any_labels |= !lenient[a];
        }
    }
    /* The plugs that are now known lead on to nodes without a name. */
    if (any_labels) {
        ibf_match_cabling(match);
        match_twins(match);
    }
    g_autoptr(json_t) unchecked = json_array();
    for (int strangers = 0; strangers < 2; strangers++)
        for (IbfSystemId a = 0; a < count; a++)
            if (lenient[a])
                match_by_far_ends(match, a, lenient, strangers);
    /* A plan that names no plugs asks for none. */
    IbfSeverity severity = IBF_SEVERITY_WARNING;
    for (IbfSystemId a = 0; a < count; a++) {
        if (!lenient[a] || !ibf_is_switch(planned, planned->fabric->systems[a].first_node))
            continue;
        json_array_append_new(unchecked, json_string(planned->fabric->systems[a].name));
        severity = has_labels(planned, a) ? IBF_SEVERITY_UNDETERMINED : severity;
    }
    if (json_array_size(unchecked))
        json_object_set(
            ibf_findings_add(match->findings, severity, "plugs-unchecked",
                             "the two files do not name the plugs of %s alike, such as %s; there "
                             "a cable in any plug counts as right",
                             ibf_counted(json_array_size(unchecked), "switch").text,
                             json_string_value(json_array_get(unchecked, 0))),
            "systems", unchecked);
}
