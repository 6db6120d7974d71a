#include "analysis/health/counters.h"

#include <inttypes.h>

/* The same for both ends of a link. */
typedef struct {
    double total;
    uint32_t first; /* its first counter */
} Link;

static int compare_counters(gconstpointer a, gconstpointer b, void *links)
{
    const Link *x = (Link *)links + ((const IbfObservedCounter *)a)->port;
    const Link *y = (Link *)links + ((const IbfObservedCounter *)b)->port;
    return x->total != y->total ? (x->total < y->total) - (x->total > y->total)
                                : (x->first > y->first) - (x->first < y->first);
}

static const char *peer_name(const IbfObserved *observed, uint32_t port)
{
    const uint32_t peer = ibf_observed_port(observed, port)->peer;
    return peer == IBF_NONE ? NULL : ibf_observed_port(observed, peer)->name;
}

json_t *ibf_counter_evidence(const IbfObserved *observed, const IbfObservedCounter *counter)
{
    return json_pack("{s:s, s:s?, s:s, s:o, s:b}", "port",
                     ibf_observed_port(observed, counter->port)->name, "peer",
                     peer_name(observed, counter->port), "counter", counter->name, "value",
                     ibf_json_count(counter->value), "stuck", counter->stuck);
}

static void report_link(const IbfHealth *health, const IbfObservedCounter *counters, guint count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_t *evidence = json_array();
    for (guint i = 0; i < count; i++) {
        const bool same_port = i && counters[i - 1].port == counters[i].port;
        if (!same_port)
            g_string_append_printf(text, "%s%s counts", i ? "; " : "",
                                   ibf_observed_port(health->observed, counters[i].port)->name);
        g_string_append_printf(text, "%s %s %" PRIu64 "%s", same_port ? "," : "", counters[i].name,
                               counters[i].value, counters[i].stuck ? " or more" : "");
        json_array_append_new(evidence, ibf_counter_evidence(health->observed, &counters[i]));
    }
    const char *peer = peer_name(health->observed, counters->port);
    if (peer && counters[count - 1].port == counters->port)
        g_string_append_printf(text, " on its link to %s", peer);
    json_object_set_new(
        ibf_findings_add(health->findings, IBF_SEVERITY_WARNING, "link-errors", "%s", text->str),
        "counters", evidence);
}

void ibf_judge_counters(const IbfHealth *health)
{
    const IbfObserved *observed = health->observed;
    const guint count = observed->counters->len;
    g_array_append_vals(health->counters, observed->counters->data, count);
    const IbfObservedCounter *counters = (const IbfObservedCounter *)health->counters->data;
    g_autofree Link *links = g_new0(Link, observed->ports->len);
    for (guint i = 0; i < count; i++) {
        const uint32_t port = counters[i].port, peer = ibf_observed_port(observed, port)->peer;
        links[port] = (Link){links[port].total + (double)counters[i].value,
                             links[port].total > 0 ? links[port].first : i};
        if (peer != IBF_NONE)
            links[peer] = links[port];
    }
    g_array_sort_with_data(health->counters, compare_counters, links);
    for (guint start = 0, end = 0; start < count; start = end) {
        while (end < count && compare_counters(&counters[start], &counters[end], links) == 0)
            end++;
        report_link(health, &counters[start], end - start);
    }
}
