/* Rates for the cables whose cell is blank, in a sheet that states others. A cable's like are the
 * cables of its class, between switches or to a host: on its own devices, or else anywhere. */
#include "ibsim/formats/sheet/reader.h"

enum {
    CLASSES = 2
};

/* The most common rate so far among some cables. */
typedef struct {
    IbfRate rate;
    uint32_t count;
} Vote;

typedef struct {
    const IbfFabric *fabric;
    Vote *votes;        /* by class, for each system and then for the whole fabric */
    GHashTable *counts; /* by vote and rate */
} Poll;

static bool is_slower(IbfRate a, IbfRate b)
{
    const double first = ibf_rate_gbps(a), second = ibf_rate_gbps(b);
    return first < second || (first == second && a.speed < b.speed);
}

static size_t vote_of(const Poll *poll, IbfSystemId system, const IbfCable *cable)
{
    const bool to_host =
        ibf_port_node(poll->fabric, cable->ends[0].port)->kind != IBF_NODE_SWITCH ||
        ibf_port_node(poll->fabric, cable->ends[1].port)->kind != IBF_NODE_SWITCH;
    return (size_t)system * CLASSES + to_host;
}

static void cast(const Poll *poll, size_t vote, IbfRate rate)
{
    void *key = GSIZE_TO_POINTER(vote << 16 | (size_t)rate.width << 8 | rate.speed);
    const uint32_t count = GPOINTER_TO_UINT(g_hash_table_lookup(poll->counts, key)) + 1;
    g_hash_table_insert(poll->counts, key, GUINT_TO_POINTER(count));
    Vote *best = &poll->votes[vote];
    if (count > best->count || (count == best->count && is_slower(rate, best->rate)))
        *best = (Vote){rate, count};
}

/* Unknown if there is none, or if only the cable's plugs tell. */
static IbfRate rate_of_like(const Poll *poll, const IbfCable *cable)
{
    const Vote *a = &poll->votes[vote_of(poll, cable->ends[0].system, cable)];
    const Vote *b = &poll->votes[vote_of(poll, cable->ends[1].system, cable)];
    if (a->count || b->count)
        return !b->count || (a->count && is_slower(a->rate, b->rate)) ? a->rate : b->rate;
    if (poll->fabric->ports[cable->ends[0].port].rate.speed > IBF_SPEED_SDR)
        return (IbfRate){0};
    const size_t anywhere = vote_of(poll, poll->fabric->system_count, cable);
    return poll->votes[poll->votes[anywhere].count ? anywhere : anywhere ^ 1].rate;
}

static bool is_blank(const IbfCable *cable)
{
    return !cable->rate.speed && !cable->rate_is_final;
}

void ibf_sheet_fill_rates(IbfSheet *sheet, json_t *lines)
{
    IbfFabric *fabric = sheet->plan.fabric;
    const IbfCable *const cables = sheet->plan.cables;
    size_t blanks = 0;
    for (size_t i = 0; i < sheet->plan.cable_count; i++)
        blanks += is_blank(&cables[i]);
    if (blanks == 0 || blanks == sheet->plan.cable_count)
        return;
    g_autofree Vote *votes = g_new0(Vote, ((size_t)fabric->system_count + 1) * CLASSES);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    const Poll poll = {fabric, votes, counts};
    /* A cable may be listed twice. Its first row has what both state. */
    g_autofree bool *seen = g_new0(bool, fabric->port_count);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (const IbfCable *cable = cables; cable < cables + sheet->plan.cable_count; cable++) {
        if (seen[cable->ends[0].port])
            continue;
        seen[cable->ends[0].port] = seen[cable->ends[1].port] = true;
        const IbfRate rate = fabric->ports[cable->ends[0].port].rate;
        if (is_blank(cable)) {
            g_ptr_array_add(open, (IbfCable *)cable);
        } else if (rate.width && rate.speed && !rate.assumed) {
            cast(&poll, vote_of(&poll, cable->ends[0].system, cable), rate);
            cast(&poll, vote_of(&poll, cable->ends[1].system, cable), rate);
            cast(&poll, vote_of(&poll, fabric->system_count, cable), rate);
        }
    }
    IBF_EACH_POINTER (const IbfCable *, cable, open) {
        IbfRate rate = rate_of_like(&poll, cable);
        if (!rate.speed)
            continue;
        rate.width = cable->rate.width ? cable->rate.width : rate.width;
        fabric->ports[cable->ends[0].port].rate = fabric->ports[cable->ends[1].port].rate = rate;
        json_array_append_new(lines, json_integer(cable->line));
    }
    ibf_fabric_edited(fabric);
}
