#include "report/check.h"

#include "report/figures.h"
#include "report/text/text.h"

enum {
    MAX_STEPS = 100 /* shown of a credit loop */
};

static void write_count(GString *out, const char *label, const IbfCheck *check, uint64_t all,
                        uint64_t missing)
{
    const char *fate = !check->paths_in_doubt ? "unreachable"
                       : check->paths_in_doubt == check->missing_paths
                           ? "cannot be followed"
                           : "are unreachable or cannot be followed";
    if (missing)
        ibf_write_field(out, label, "%s, of which %s %s", ibf_digits(all).text,
                        ibf_digits(missing).text, fate);
    else
        ibf_write_field(out, label, "%s, all reachable", ibf_digits(all).text);
}

static void write_hops(GString *out, const IbfHistogram *pairs)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t hops = 0; hops < pairs->size; hops++)
        if (pairs->count[hops])
            g_string_append_printf(text, "%s%u: %s", text->len ? "   " : "", hops,
                                   ibf_digits(pairs->count[hops]).text);
    if (text->len)
        ibf_write_field(out, "Pairs by hops", "%s", text->str);
}

static char *flow_text(IbfLoopStep step, const IbfFabric *fabric)
{
    g_autofree char *from = ibf_fabric_port_name(fabric, step.source);
    g_autofree char *to = ibf_fabric_port_name(fabric, step.destination);
    return g_strdup_printf("%s -> %s (LID %u)", from, to, step.lid);
}

static void write_loop(GString *out, const GArray *loop, const IbfFabric *fabric)
{
    g_autoptr(IbfTextTable) table =
        ibf_text_table_new("From\tTo\tLane\tHeld, while waiting for the next, by");
    for (guint i = 0; i < MIN(loop->len, MAX_STEPS); i++) {
        const IbfLoopStep step = g_array_index(loop, IbfLoopStep, i);
        IBF_TABLE_ROW(table, ibf_port_cell(fabric, step.port),
                      ibf_port_cell(fabric, fabric->ports[step.port].peer),
                      ibf_count_cell(step.lane),
                      ibf_taken_cell(step.source == IBF_NONE ? NULL : flow_text(step, fabric)));
    }
    g_string_append(out, "\nThe shortest credit loop:\n");
    ibf_text_table_write(table, loop->len, out);
}

void ibf_write_check(GString *out, const IbfCheck *check, const IbfFabric *fabric,
                     const IbfRouting *routing, IbfVerdict verdict, const IbfArUpdn *ar_updn)
{
    const bool loops_alone =
        verdict == IBF_VERDICT_FAULTY && !check->unreachable && !check->unmanaged_hosts;
    const char *proviso = !check->loops_assume_one_lane ? ""
                          : loops_alone                 ? " if all paths share one lane"
                                        : ", with a credit loop if all paths share one lane";
    ibf_write_field(out, "Verdict", "%s%s", ibf_verdict_words(verdict, "sound"), proviso);
    ibf_write_routing_summary(out, ibf_routing_summary(routing), ar_updn);
    ibf_write_field(out, "Hosts", "%s", ibf_digits(check->pairs.hosts).text);
    write_count(out, "Pairs", check, check->pairs.pairs, check->unreachable);
    if (check->pairs.paths != check->pairs.pairs)
        write_count(out, "Paths", check, check->pairs.paths, check->missing_paths);
    if (check->switch_paths)
        write_count(out, "Switch paths", check, check->switch_paths, check->missing_switch_paths);
    write_hops(out, &check->hops);
    ibf_write_field(out, "Credit loops", "%s",
                    check->loop_count ? ibf_digits(check->loop_count).text : "none");
    if (check->max_link_load) {
        g_autofree char *busiest = ibf_fabric_port_name(fabric, check->busiest);
        ibf_write_field(out, "Worst link load", "%s paths at %s (no full routing goes below %s)",
                        ibf_digits(check->max_link_load).text, busiest,
                        ibf_digits(check->link_load_bound.load).text);
    }
    if (check->multicast_groups)
        ibf_write_field(out, "Multicast groups", "%s", ibf_digits(check->multicast_groups).text);
    if (check->loop)
        write_loop(out, check->loop, fabric);
}
