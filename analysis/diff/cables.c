/* Differences of cables, each told as the least work that puts it right. */
#include "analysis/diff/match.h"
#include "ibsim/base/text/json.h"
#include "ibsim/base/text/names.h"
#include "ibsim/formats/dump/dump.h"

enum {
    MIN_EXCHANGED = 3 /* swaps between two boxes, for them to be told as one */
};

typedef struct {
    const IbfMatch *match;
    const IbfSide *planned, *found;
    bool *open[2]; /* by planned and by found port: its link differs, and is not yet told */
    GPtrArray *names;
} Teller;

/* These last as long as the teller. */
static const char *planned_name(const Teller *teller, IbfPortId port)
{
    g_ptr_array_add(teller->names, ibf_fabric_port_name(teller->planned->fabric, port));
    return teller->names->pdata[teller->names->len - 1];
}

static const char *found_name(const Teller *teller, IbfPortId port)
{
    g_ptr_array_add(teller->names, ibf_found_port_name(teller->match, port));
    return teller->names->pdata[teller->names->len - 1];
}

static void close_link(const Teller *teller, json_t *evidence, const IbfSide *side, IbfPortId port)
{
    bool *open = teller->open[side == teller->found];
    open[port] = open[side->far[port]] = false;
    ibf_add_link_evidence(teller->match, evidence, side, port);
}

/* The found port that the cable in this planned port reaches, if that cable is still to be told. */
static IbfPortId stray_end(const Teller *teller, IbfPortId port)
{
    const IbfPortId mate = teller->planned->mate[port];
    return mate != IBF_NONE && teller->open[1][mate] ? teller->found->far[mate] : IBF_NONE;
}

static bool is_in_box(const Teller *teller, IbfPortId planned, IbfPortId found)
{
    const IbfPortId mate = teller->found->mate[found];
    const IbfSystemId system = ibf_system_of(teller->planned, planned);
    return mate != IBF_NONE
               ? ibf_system_of(teller->planned, mate) == system
               : teller->planned->partner[system] == ibf_system_of(teller->found, found);
}

/* Planned are a-b and c-d, and found are a-d and c-b. Returns d, or IBF_NONE if that is not so. */
static IbfPortId swapped_with(const Teller *teller, IbfPortId b)
{
    const IbfSide *planned = teller->planned;
    const IbfPortId reached = teller->open[0][b] ? stray_end(teller, planned->far[b]) : IBF_NONE;
    const IbfPortId d = reached == IBF_NONE ? IBF_NONE : teller->found->mate[reached];
    return d != IBF_NONE && teller->open[0][d] && planned->mate[b] != IBF_NONE &&
                   stray_end(teller, planned->far[d]) == planned->mate[b]
               ? d
               : IBF_NONE;
}

static void close_swap(const Teller *teller, json_t *evidence, IbfPortId b, IbfPortId d)
{
    for (int i = 0; i < 2; i++) {
        const IbfPortId from = teller->planned->far[i ? d : b];
        close_link(teller, evidence, teller->planned, from);
        close_link(teller, evidence, teller->found, teller->planned->mate[from]);
    }
}

/* Two nodes that have each other's cables, port for port, as when their labels were mixed up. */
static void tell_exchange(const Teller *teller, IbfNodeId node)
{
    const IbfSide *planned = teller->planned;
    IbfNodeId other = IBF_NONE;
    uint32_t count = 0;
    for (int telling = 0; telling < 2; telling++) {
        json_t *evidence =
            telling
                ? ibf_findings_add(teller->match->findings, IBF_SEVERITY_FAULT, "swapped-devices",
                                   "%s and %s have each other's cables, on %u ports; or each "
                                   "other's names",
                                   planned->fabric->nodes[node].name,
                                   planned->fabric->nodes[other].name, count)
                : NULL;
        IBF_FOR_LINKS (b, planned, node) {
            const IbfPortId d = swapped_with(teller, b);
            if (d == IBF_NONE ||
                planned->fabric->ports[d].number != planned->fabric->ports[b].number)
                continue;
            other = other == IBF_NONE ? ibf_node_of(planned, d) : other;
            count += ibf_node_of(planned, d) == other;
            if (telling && ibf_node_of(planned, d) == other)
                close_swap(teller, evidence, b, d);
        }
        if (count < MIN_EXCHANGED)
            return;
    }
}

/* The two plugs to exchange are named at the end where they are in one box, if there is one. */
static void tell_swap(const Teller *teller, IbfPortId b)
{
    const IbfSide *planned = teller->planned;
    IbfPortId d = swapped_with(teller, b);
    if (d == IBF_NONE)
        return;
    const bool together = ibf_system_of(planned, b) == ibf_system_of(planned, d);
    const bool afar =
        ibf_system_of(planned, planned->far[b]) == ibf_system_of(planned, planned->far[d]);
    if (!together && afar) {
        b = planned->far[b];
        d = planned->far[d];
    }
    close_swap(teller,
               ibf_findings_add(teller->match->findings, IBF_SEVERITY_FAULT, "swapped-cables",
                                "the cables in %s and %s are swapped: the first should lead to %s, "
                                "the second to %s",
                                planned_name(teller, b), planned_name(teller, d),
                                planned_name(teller, planned->far[b]),
                                planned_name(teller, planned->far[d])),
               b, d);
}

static void tell_move(const Teller *teller, IbfPortId from, bool within_box)
{
    const IbfPortId reached = teller->open[0][from] ? stray_end(teller, from) : IBF_NONE;
    const IbfPortId to = teller->planned->far[from];
    if (reached == IBF_NONE || (within_box && !is_in_box(teller, to, reached)))
        return;
    json_t *evidence =
        ibf_findings_add(teller->match->findings, IBF_SEVERITY_FAULT, "wrong-port",
                         "the cable from %s is in %s; move it to %s", planned_name(teller, from),
                         found_name(teller, reached), planned_name(teller, to));
    close_link(teller, evidence, teller->planned, from);
    close_link(teller, evidence, teller->found, teller->planned->mate[from]);
}

static uint64_t box_pair(IbfSystemId a, IbfSystemId b)
{
    return (uint64_t)a << 32 | b;
}

/* Cables that join the right two boxes, but in other plugs at both ends. */
static void tell_double_moves(const Teller *teller)
{
    const IbfSide *planned = teller->planned, *found = teller->found;
    g_autoptr(GHashTable) firsts = ibf_number_table_new();
    g_autofree IbfPortId *next = g_new(IbfPortId, found->fabric->port_count + 1);
    for (IbfPortId port = found->fabric->port_count; port-- > 0;) {
        if (!teller->open[1][port])
            continue;
        const uint64_t key =
            box_pair(ibf_system_of(found, port), ibf_system_of(found, found->far[port]));
        next[port] = ibf_number_index_get(firsts, key);
        ibf_number_index_put(firsts, key, port);
    }
    for (IbfPortId port = 0; port < planned->fabric->port_count; port++) {
        if (!teller->open[0][port] || !planned->fabric->ports[port].plug)
            continue;
        const uint64_t key = box_pair(planned->partner[ibf_system_of(planned, port)],
                                      planned->partner[ibf_system_of(planned, planned->far[port])]);
        IbfPortId stray = ibf_number_index_get(firsts, key);
        while (stray != IBF_NONE && !teller->open[1][stray])
            stray = next[stray];
        if (stray == IBF_NONE)
            continue;
        ibf_number_index_put(firsts, key, stray);
        json_t *evidence =
            ibf_findings_add(teller->match->findings, IBF_SEVERITY_FAULT, "wrong-port",
                             "the cable between %s and %s should be between %s and %s",
                             found_name(teller, stray), found_name(teller, found->far[stray]),
                             planned_name(teller, port), planned_name(teller, planned->far[port]));
        close_link(teller, evidence, planned, port);
        close_link(teller, evidence, found, stray);
    }
}

static const char *noun(const IbfSide *side, IbfPortId port)
{
    const IbfPort *ports = side->fabric->ports;
    return !ports[port].plug && ibf_system_of(side, port) == ibf_system_of(side, ports[port].peer)
               ? "internal link"
               : "cable";
}

static void tell_rest(const Teller *teller, const IbfSide *side)
{
    const bool found = side == teller->found;
    const char *(*const name)(const Teller *, IbfPortId) = found ? found_name : planned_name;
    for (IbfPortId port = 0; port < side->fabric->port_count; port++)
        if (teller->open[found][port])
            close_link(teller,
                       ibf_findings_add(teller->match->findings, IBF_SEVERITY_FAULT,
                                        found ? "extra-cable" : "missing-cable",
                                        "the %s between %s and %s is %s", noun(side, port),
                                        name(teller, port), name(teller, side->far[port]),
                                        found ? "not in the plan" : "missing or down"),
                       side, port);
}

/* Below 0 if found is slower. 2x NDR is as good as 4x HDR. A part that is unknown does not count.
 */
static int compare_rates(IbfRate planned, IbfRate found)
{
    const double want = ibf_rate_gbps(planned), have = ibf_rate_gbps(found);
    if (want > 0 && have > 0)
        return (have > want) - (have < want);
    if (planned.width && found.width)
        return (int)found.width - (int)planned.width;
    return planned.speed && found.speed ? (int)found.speed - (int)planned.speed : 0;
}

static IbfRateName known_part(IbfRate rate)
{
    IbfRateName name = ibf_rate_name(rate);
    if (rate.width && !rate.speed)
        g_snprintf(name.text, sizeof name.text, "%ux", rate.width);
    return name;
}

/* Where the plan states no rate, a slow link may be meant, unless it has but one lane. */
static void tell_rate(const Teller *teller, IbfPortId port, json_t *faster)
{
    const IbfPortId mate = teller->planned->mate[port];
    const IbfRate want = teller->planned->fabric->ports[port].rate;
    const IbfRate have = teller->found->fabric->ports[mate].rate;
    const bool one_lane = have.width == 1 && want.width > 1;
    const int order = one_lane && want.assumed ? -1 : compare_rates(want, have);
    if (have.assumed || order == 0 || (order > 0 && want.assumed))
        return;
    json_t *evidence = faster;
    if (order < 0) {
        evidence = ibf_findings_add(
            teller->match->findings,
            want.assumed && !one_lane ? IBF_SEVERITY_WARNING : IBF_SEVERITY_FAULT, "slow-link",
            "the %s between %s and %s runs at %s, %s %s", noun(teller->planned, port),
            planned_name(teller, port), planned_name(teller, teller->planned->far[port]),
            known_part(have).text, want.assumed ? "though its plugs can do" : "but is planned at",
            known_part(want.assumed && one_lane ? (IbfRate){.width = want.width} : want).text);
        json_object_set_new(evidence, "planned_rate", json_string(ibf_rate_name(want).text));
        json_object_set_new(evidence, "found_rate", json_string(ibf_rate_name(have).text));
    }
    ibf_add_link_evidence(teller->match, evidence, teller->planned, port);
    ibf_add_link_evidence(teller->match, evidence, teller->found, mate);
}

static void tell_rates(const Teller *teller, const bool *right)
{
    g_autoptr(json_t) faster = json_object();
    for (IbfPortId port = 0; port < teller->planned->fabric->port_count; port++)
        if (right[port] && teller->planned->far[port] > port)
            tell_rate(teller, port, faster);
    const size_t count = json_array_size(json_object_get(faster, "planned"));
    if (count)
        json_object_update(ibf_findings_add(teller->match->findings, IBF_SEVERITY_NOTE, "fast-link",
                                            "faster than planned: %s",
                                            ibf_counted(count, "link").text),
                           faster);
}

/* Marks the ports whose links the other side has too, and opens the others. The links of a node
 * that the other side lacks were told with it. Returns the number of links. */
static uint32_t sort_links(const IbfSide *side, const IbfSide *other, bool *right, bool *open)
{
    uint32_t ends = 0;
    for (IbfPortId port = 0; port < side->fabric->port_count; port++) {
        const IbfPortId far = side->far[port], mate = side->mate[port];
        if (far == IBF_NONE)
            continue;
        ends++;
        right[port] =
            mate != IBF_NONE && side->mate[far] != IBF_NONE && other->far[mate] == side->mate[far];
        open[port] = !right[port] && side->kind[ibf_node_of(side, port)] &&
                     side->kind[ibf_node_of(side, far)];
    }
    return ends / 2;
}

void ibf_diff_cables(const IbfMatch *match, IbfDiff *diff)
{
    const IbfSide *planned = &match->planned, *found = &match->found;
    const uint32_t count = planned->fabric->port_count, found_count = found->fabric->port_count;
    g_autofree bool *marks = g_new0(bool, 2 * ((size_t)count + found_count) + 1);
    bool *right = marks + count + found_count;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    const Teller teller = {match, planned, found, {marks, marks + count}, names};
    diff->summary.planned.links = sort_links(planned, found, right, teller.open[0]);
    diff->summary.found.links = sort_links(found, planned, right + count, teller.open[1]);
    for (IbfPortId port = 0; port < count; port++)
        diff->summary.links_right += right[port] && planned->far[port] > port;

    for (IbfNodeId node = 0; node < planned->fabric->node_count; node++)
        tell_exchange(&teller, node);
    for (int switches = 1; switches >= 0; switches--)
        for (IbfPortId port = 0; port < count; port++)
            if (teller.open[0][port] &&
                ibf_is_switch(planned, ibf_node_of(planned, port)) == switches)
                tell_swap(&teller, port);
    /* A cable is more likely in the wrong plug of a switch than on the wrong server. */
    for (int pass = 0; pass < 4; pass++)
        for (IbfPortId port = 0; port < count; port++)
            if (teller.open[0][port] &&
                ibf_is_switch(planned, ibf_node_of(planned, port)) == pass % 2)
                tell_move(&teller, port, pass < 2);
    tell_double_moves(&teller);
    tell_rest(&teller, planned);
    tell_rest(&teller, found);
    tell_rates(&teller, right);
}
