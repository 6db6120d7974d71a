/* Matching ports. Twins' ports go by number. Where a file gave only labels, two boxes are compared
 * as wholes: by those labels if they prove to mean the same, else by where each cable leads. */
#include "analysis/diff/plugs.h"

#include <string.h>

#include "analysis/diff/cabling.h"
#include "ibsim/base/text/json.h"
#include "ibsim/base/text/names.h"
#include "ibsim/formats/sheet/devices.h"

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
        ibf_name_index_put(by_key, label_key(match->found.fabric, ibf_port_at(second, i), reading),
                           ibf_port_at(second, i));
    g_autoptr(GHashTable) keys = ibf_name_table_new(g_free, NULL);
    uint32_t right = 0;
    for (guint i = 0; i < first->len; i++) {
        char *key = label_key(match->planned.fabric, ibf_port_at(first, i), reading);
        mates[i] = ibf_name_index_get(by_key, key);
        g_hash_table_add(keys, key);
        right += mates[i] != IBF_NONE && lead_alike(match, ibf_port_at(first, i), mates[i]);
    }
    return g_hash_table_size(by_key) < second->len || g_hash_table_size(keys) < first->len ? 0
                                                                                           : right;
}

/* Labels are taken to mean the same if, read in the best way, most cables lead where they should.
 */
static bool match_labels(IbfMatch *match, IbfSystemId a)
{
    g_autoptr(GArray) first = ibf_open_plugs(&match->planned, a);
    g_autoptr(GArray) second = ibf_open_plugs(&match->found, match->planned.partner[a]);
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
            ibf_match_port(match, ibf_port_at(first, i), mates[i]);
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

/* Can the far ends of these two cables be one port? If `nameless`, also on two unknown hosts. */
static bool ends_fit(const IbfMatch *match, IbfPortId a, IbfPortId b, const bool *lenient,
                     bool nameless)
{
    const IbfSide *planned = &match->planned, *found = &match->found;
    const IbfPortId far_a = planned->far[a], far_b = found->far[b];
    if (planned->mate[far_a] != IBF_NONE || found->mate[far_b] != IBF_NONE)
        return planned->mate[far_a] == far_b;
    const IbfNodeId first = ibf_node_of(planned, far_a), second = ibf_node_of(found, far_b);
    if (planned->kind[first] || found->kind[second])
        return lenient[ibf_system_of(planned, far_a)] && lead_alike(match, a, b);
    return nameless && !ibf_is_switch(planned, first) && !ibf_is_switch(found, second) &&
           planned->degree[first] == 1 && found->degree[second] == 1;
}

static void match_by_far_ends(IbfMatch *match, IbfSystemId system, const bool *lenient,
                              bool nameless)
{
    IbfSide *planned = &match->planned, *found = &match->found;
    g_autoptr(GArray) first = ibf_open_plugs(planned, system);
    g_autoptr(GArray) second = ibf_open_plugs(found, planned->partner[system]);
    for (guint i = 0; i < first->len; i++) {
        const IbfPortId a = ibf_port_at(first, i);
        for (guint k = 0; k < second->len && planned->mate[a] == IBF_NONE; k++) {
            const IbfPortId b = ibf_port_at(second, k);
            if (found->mate[b] != IBF_NONE || !ends_fit(match, a, b, lenient, nameless))
                continue;
            const IbfNodeId far = ibf_node_of(planned, planned->far[a]);
            if (!planned->kind[far])
                ibf_match_nodes(match, far, ibf_node_of(found, found->far[b]),
                                IBF_MATCHED_BY_CABLING);
            ibf_match_port(match, a, b);
            ibf_match_port(match, planned->far[a], found->far[b]);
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
                ibf_match_port(match, first->port0 + 1, port);
        }
        for (unsigned n = 1; !loose && n <= MIN(first->port_count, second->port_count); n++)
            ibf_match_port(match, first->port0 + n, second->port0 + n);
    }
}

/* A plan that names no plugs asks for none. */
static void note_unchecked(const IbfMatch *match, const bool *lenient)
{
    const IbfFabric *fabric = match->planned.fabric;
    g_autoptr(json_t) evidence = json_array();
    IbfSeverity severity = IBF_SEVERITY_WARNING;
    const char *first = NULL;
    for (IbfSystemId a = 0; a < fabric->system_count; a++) {
        if (!lenient[a] || !ibf_is_switch(&match->planned, fabric->systems[a].first_node))
            continue;
        first = first ? first : fabric->systems[a].name;
        json_array_append_new(evidence, json_string(fabric->systems[a].name));
        severity = has_labels(&match->planned, a) ? IBF_SEVERITY_UNDETERMINED : severity;
    }
    if (first)
        json_object_set(
            ibf_findings_add(match->diff->findings, severity, "plugs-unchecked",
                             "the two files do not name the plugs of %s alike, such as %s; there "
                             "a cable in any plug counts as right",
                             ibf_counted(json_array_size(evidence), "switch").text, first),
            "systems", evidence);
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
            ibf_take_whole(planned, a);
            ibf_take_whole(found, b);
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
    for (int nameless = 0; nameless < 2; nameless++)
        for (IbfSystemId a = 0; a < count; a++)
            if (lenient[a])
                match_by_far_ends(match, a, lenient, nameless);
    note_unchecked(match, lenient);
}
