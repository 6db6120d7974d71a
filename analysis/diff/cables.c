#include "analysis/diff/cables.h"

#include "analysis/diff/difference.h"
#include "ibsim/base/numbers.h"
#include "ibsim/base/text/names.h"

enum {
    MIN_EXCHANGED = 3 /* swaps between two boxes, for them to be told as one */
};

typedef struct {
    const IbfMatch *match;
    const IbfSide *planned, *found;
    bool *open[2]; /* by planned and by found port: its link differs, and is not yet told */
} Comparison;

static const char *planned_name(const Comparison *links, IbfPortId port)
{
    return ibf_name_in_plan(links->match, links->planned, port);
}

static const char *found_name(const Comparison *links, IbfPortId port)
{
    return ibf_name_in_plan(links->match, links->found, port);
}

static void close_link(const Comparison *links, const IbfSide *side, IbfPortId port)
{
    bool *open = links->open[side == links->found];
    open[port] = open[side->far[port]] = false;
    ibf_note_link(links->match, side, port);
}

/* Both the planned link of a port and the one that was found there. */
static void close_port(const Comparison *links, IbfPortId port)
{
    close_link(links, links->planned, port);
    close_link(links, links->found, links->planned->mate[port]);
}

/* Records the links that were closed last as a fault. It takes a code and a message. */
#define TELL_FAULT(links, ...)                                                                     \
    ibf_record_difference((links)->match, ibf_findings_add((links)->match->diff->findings,         \
                                                           IBF_SEVERITY_FAULT, __VA_ARGS__))

/* The found port that the cable in this planned port reaches, if that cable is still to be told. */
static IbfPortId stray_end(const Comparison *links, IbfPortId port)
{
    const IbfPortId mate = links->planned->mate[port];
    return mate != IBF_NONE && links->open[1][mate] ? links->found->far[mate] : IBF_NONE;
}

static bool is_in_box(const Comparison *links, IbfPortId planned, IbfPortId found)
{
    const IbfPortId mate = links->found->mate[found];
    const IbfSystemId system = ibf_system_of(links->planned, planned);
    return mate != IBF_NONE ? ibf_system_of(links->planned, mate) == system
                            : links->planned->partner[system] == ibf_system_of(links->found, found);
}

/* Planned are a-b and c-d, and found are a-d and c-b. Returns d, or IBF_NONE if that is not so. */
static IbfPortId swapped_with(const Comparison *links, IbfPortId b)
{
    const IbfSide *planned = links->planned;
    const IbfPortId reached = links->open[0][b] ? stray_end(links, planned->far[b]) : IBF_NONE;
    const IbfPortId d = reached == IBF_NONE ? IBF_NONE : links->found->mate[reached];
    return d != IBF_NONE && links->open[0][d] && planned->mate[b] != IBF_NONE &&
                   stray_end(links, planned->far[d]) == planned->mate[b]
               ? d
               : IBF_NONE;
}

/* Two nodes that have each other's cables, port for port, as when their labels were mixed up. */
static void tell_exchange(const Comparison *links, IbfNodeId node)
{
    const IbfSide *planned = links->planned;
    IbfNodeId other = IBF_NONE;
    IbfPortId swapped[IBF_MAX_NODE_PORTS];
    uint32_t count = 0;
    IBF_FOR_LINKS (b, planned, node) {
        const IbfPortId d = swapped_with(links, b);
        if (d == IBF_NONE || planned->fabric->ports[d].number != planned->fabric->ports[b].number)
            continue;
        other = other == IBF_NONE ? ibf_node_of(planned, d) : other;
        if (ibf_node_of(planned, d) == other)
            swapped[count++] = b;
    }
    if (count < MIN_EXCHANGED)
        return;
    for (uint32_t i = 0; i < count; i++) {
        const IbfPortId d = swapped_with(links, swapped[i]);
        /* A cable between two ports of the node is met twice. */
        if (d == IBF_NONE)
            continue;
        close_port(links, planned->far[swapped[i]]);
        close_port(links, planned->far[d]);
    }
    TELL_FAULT(links, "swapped-devices",
               "%s and %s have each other's cables, on %u ports; or each other's names",
               planned->fabric->nodes[node].name, planned->fabric->nodes[other].name, count);
}

/* The two plugs to exchange are named at the end where they are in one box, if there is one. */
static void tell_swap(const Comparison *links, IbfPortId b)
{
    const IbfSide *planned = links->planned;
    IbfPortId d = swapped_with(links, b);
    if (d == IBF_NONE)
        return;
    const bool together = ibf_system_of(planned, b) == ibf_system_of(planned, d);
    const bool afar =
        ibf_system_of(planned, planned->far[b]) == ibf_system_of(planned, planned->far[d]);
    if (!together && afar) {
        b = planned->far[b];
        d = planned->far[d];
    }
    close_port(links, planned->far[b]);
    close_port(links, planned->far[d]);
    TELL_FAULT(links, "swapped-cables",
               "the cables in %s and %s are swapped: the first should lead to %s, the second to %s",
               planned_name(links, b), planned_name(links, d), planned_name(links, planned->far[b]),
               planned_name(links, planned->far[d]));
}

static void tell_move(const Comparison *links, IbfPortId from, bool within_box)
{
    const IbfPortId reached = links->open[0][from] ? stray_end(links, from) : IBF_NONE;
    const IbfPortId to = links->planned->far[from];
    if (reached == IBF_NONE || (within_box && !is_in_box(links, to, reached)))
        return;
    close_port(links, from);
    TELL_FAULT(links, "wrong-port", "the cable from %s is in %s; move it to %s",
               planned_name(links, from), found_name(links, reached), planned_name(links, to));
}

static uint64_t box_pair(IbfSystemId a, IbfSystemId b)
{
    return (uint64_t)a << 32 | b;
}

/* Cables that join the right two boxes, but in other plugs at both ends. */
static void tell_double_moves(const Comparison *links)
{
    const IbfSide *planned = links->planned, *found = links->found;
    g_autoptr(GHashTable) firsts = ibf_number_table_new();
    g_autofree IbfPortId *next = g_new(IbfPortId, found->fabric->port_count + 1);
    for (IbfPortId port = found->fabric->port_count; port-- > 0;) {
        if (!links->open[1][port])
            continue;
        const uint64_t key =
            box_pair(ibf_system_of(found, port), ibf_system_of(found, found->far[port]));
        next[port] = ibf_number_index_get(firsts, key);
        ibf_number_index_put(firsts, key, port);
    }
    for (IbfPortId port = 0; port < planned->fabric->port_count; port++) {
        if (!links->open[0][port] || !planned->fabric->ports[port].plug)
            continue;
        const uint64_t key = box_pair(planned->partner[ibf_system_of(planned, port)],
                                      planned->partner[ibf_system_of(planned, planned->far[port])]);
        IbfPortId stray = ibf_number_index_get(firsts, key);
        while (stray != IBF_NONE && !links->open[1][stray])
            stray = next[stray];
        if (stray == IBF_NONE)
            continue;
        ibf_number_index_put(firsts, key, stray);
        close_link(links, planned, port);
        close_link(links, found, stray);
        TELL_FAULT(links, "wrong-port", "the cable between %s and %s should be between %s and %s",
                   found_name(links, stray), found_name(links, found->far[stray]),
                   planned_name(links, port), planned_name(links, planned->far[port]));
    }
}

static const char *noun(const IbfSide *side, IbfPortId port)
{
    return ibf_is_inside(side, port) ? "internal link" : "cable";
}

static void tell_rest(const Comparison *links, const IbfSide *side)
{
    const bool found = side == links->found;
    for (IbfPortId port = 0; port < side->fabric->port_count; port++) {
        if (!links->open[found][port])
            continue;
        close_link(links, side, port);
        TELL_FAULT(links, found ? "extra-cable" : "missing-cable", "the %s between %s and %s is %s",
                   noun(side, port), ibf_name_in_plan(links->match, side, port),
                   ibf_name_in_plan(links->match, side, side->far[port]),
                   found ? "not in the plan" : "missing or down");
    }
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

/* Notes a link that is faster than planned, or one that is slower and tells it; is true if so.
 * Where the plan states no rate, a slow link may be meant, unless it is only 1x wide. */
static bool tell_rate(const Comparison *links, IbfPortId port, bool faster)
{
    const IbfPortId mate = links->planned->mate[port];
    const IbfRate want = links->planned->fabric->ports[port].rate;
    const IbfRate have = links->found->fabric->ports[mate].rate;
    if (want.width == have.width && want.speed == have.speed)
        return false;
    const bool one_lane = have.width == 1 && want.width > 1;
    const int order = one_lane && want.assumed ? -1 : compare_rates(want, have);
    if (have.assumed || (faster ? order <= 0 || want.assumed : order >= 0))
        return false;
    ibf_note_link(links->match, links->planned, port);
    ibf_note_link(links->match, links->found, mate);
    if (faster)
        return true;
    json_t *evidence = ibf_findings_add(
        links->match->diff->findings,
        want.assumed && !one_lane ? IBF_SEVERITY_WARNING : IBF_SEVERITY_FAULT, "slow-link",
        "the %s between %s and %s runs at %s, %s %s", noun(links->planned, port),
        planned_name(links, port), planned_name(links, links->planned->far[port]),
        known_part(have).text, want.assumed ? "though its plugs can do" : "but is planned at",
        known_part(want.assumed && one_lane ? (IbfRate){.width = want.width} : want).text);
    json_object_set_new(evidence, "planned_rate", json_string(ibf_rate_name(want).text));
    json_object_set_new(evidence, "found_rate", json_string(ibf_rate_name(have).text));
    ibf_record_difference(links->match, evidence);
    return true;
}

static uint32_t tell_rates(const Comparison *links, const bool *right, bool faster)
{
    uint32_t count = 0;
    for (IbfPortId port = 0; port < links->planned->fabric->port_count; port++)
        count += right[port] && links->planned->far[port] > port && tell_rate(links, port, faster);
    return count;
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

void ibf_diff_cables(const IbfMatch *match)
{
    const IbfSide *planned = &match->planned, *found = &match->found;
    const uint32_t count = planned->fabric->port_count, found_count = found->fabric->port_count;
    g_autofree bool *marks = g_new0(bool, 2 * ((size_t)count + found_count) + 1);
    bool *right = marks + count + found_count;
    IbfDiffSummary *summary = &match->diff->summary;
    const Comparison links = {match, planned, found, {marks, marks + count}};
    summary->planned.links = sort_links(planned, found, right, links.open[0]);
    summary->found.links = sort_links(found, planned, right + count, links.open[1]);
    for (IbfPortId port = 0; port < count; port++)
        summary->links_right += right[port] && planned->far[port] > port;

    for (IbfNodeId node = 0; node < planned->fabric->node_count; node++)
        tell_exchange(&links, node);
    for (int switches = 1; switches >= 0; switches--)
        for (IbfPortId port = 0; port < count; port++)
            if (links.open[0][port] &&
                ibf_is_switch(planned, ibf_node_of(planned, port)) == switches)
                tell_swap(&links, port);
    /* A cable is more likely in the wrong plug of a switch than on the wrong server. */
    for (int pass = 0; pass < 4; pass++)
        for (IbfPortId port = 0; port < count; port++)
            if (links.open[0][port] &&
                ibf_is_switch(planned, ibf_node_of(planned, port)) == pass % 2)
                tell_move(&links, port, pass < 2);
    tell_double_moves(&links);
    tell_rest(&links, planned);
    tell_rest(&links, found);
    tell_rates(&links, right, false);
    const uint32_t fast = tell_rates(&links, right, true);
    if (fast)
        ibf_record_difference(match, ibf_findings_add(match->diff->findings, IBF_SEVERITY_NOTE,
                                                      "fast-link", "faster than planned: %s",
                                                      ibf_counted(fast, "link").text));
}
