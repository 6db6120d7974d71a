/* Links with error counters, the worst first. */
#include <inttypes.h>

#include "analysis/health/judge.h"
#include "ibsim/base/numbers.h"

typedef struct {
    GString *text;
    json_t *rows;
    double total;
    uint32_t port; /* the first end met */
    uint32_t last; /* the end that the text has got to */
} Link;

static void clear_link(void *data)
{
    g_string_free(((Link *)data)->text, TRUE);
    json_decref(((Link *)data)->rows);
}

static int compare_links(gconstpointer a, gconstpointer b)
{
    const Link *x = a, *y = b;
    return (x->total < y->total) - (x->total > y->total);
}

static const char *peer_name(const IbfObserved *observed, const IbfObservedPort *port)
{
    return port->peer == IBF_NONE ? NULL : ibf_observed_port(observed, port->peer)->name;
}

static void add_counter(const IbfObserved *observed, Link *link, const IbfObservedCounter *counter)
{
    const IbfObservedPort *port = ibf_observed_port(observed, counter->port);
    if (link->last != counter->port)
        g_string_append_printf(link->text, "%s%s counts", link->text->len ? "; " : "", port->name);
    g_string_append_printf(link->text, "%s %s %" PRIu64 "%s",
                           link->last == counter->port ? "," : "", counter->name, counter->value,
                           counter->stuck ? " or more" : "");
    link->last = counter->port;
    link->total += (double)counter->value;
    json_array_append_new(link->rows,
                          json_pack("{s:s, s:s?, s:s, s:o, s:b}", "port", port->name, "peer",
                                    peer_name(observed, port), "counter", counter->name, "value",
                                    ibf_json_count(counter->value), "stuck", counter->stuck));
}

json_t *ibf_judge_counters(const IbfJudge *judge)
{
    const IbfObserved *observed = judge->observed;
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(Link));
    g_autoptr(GHashTable) index = ibf_number_table_new();
    g_array_set_clear_func(links, clear_link);
    for (guint i = 0; i < observed->counters->len; i++) {
        const IbfObservedCounter *counter =
            &g_array_index(observed->counters, IbfObservedCounter, i);
        const uint32_t key = MIN(counter->port, ibf_observed_port(observed, counter->port)->peer);
        if (ibf_number_index_get(index, key) == IBF_NONE) {
            const Link link = {g_string_new(NULL), json_array(), 0, counter->port, IBF_NONE};
            ibf_number_index_put(index, key, links->len);
            g_array_append_val(links, link);
        }
        add_counter(observed, &g_array_index(links, Link, ibf_number_index_get(index, key)),
                    counter);
    }
    g_array_sort(links, compare_links);
    json_t *rows = json_array();
    for (guint i = 0; i < links->len; i++) {
        const Link *link = &g_array_index(links, Link, i);
        const char *peer = peer_name(observed, ibf_observed_port(observed, link->port));
        const bool one_end = peer && link->last == link->port;
        json_object_set(ibf_findings_add(judge->findings, IBF_SEVERITY_WARNING, "link-errors",
                                         "%s%s%s", link->text->str,
                                         one_end ? " on its link to " : "", one_end ? peer : ""),
                        "counters", link->rows);
        json_array_extend(rows, link->rows);
    }
    return rows;
}
