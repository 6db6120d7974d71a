#include "analysis/health/hosts.h"

#include <string.h>

#include "ibsim/base/text/names.h"

enum {
    RARE = 4 /* a kind of host is odd if the commonest kind is more than so many times as many */
};

/* Its InfiniBand ports, each as "device/P1", in order. */
static GPtrArray *list_ports(const IbfHealth *health, uint32_t report)
{
    GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    const IbfHostReport *host = ibf_observed_report(health->observed, report);
    for (uint32_t i = 0; i < host->port_count; i++) {
        const IbfObservedPort *port = ibf_observed_port(health->observed, host->first_port + i);
        if (!port->ethernet)
            g_ptr_array_add(names, (char *)port->name + strlen(port->system) + 1);
    }
    g_ptr_array_sort(names, ibf_name_order);
    return names;
}

static void append_missing(GString *text, const char *verb, const GPtrArray *all,
                           const GPtrArray *some)
{
    bool first = true;
    for (guint i = 0, j = 0; i < all->len; i++) {
        while (j < some->len && ibf_name_order(&some->pdata[j], &all->pdata[i]) < 0)
            j++;
        if (j < some->len && ibf_name_order(&some->pdata[j], &all->pdata[i]) == 0) {
            j++;
            continue;
        }
        if (first)
            g_string_append_printf(text, "%s%s ", text->len ? ", and " : "", verb);
        g_string_append_printf(text, "%s%s", first ? "" : ", ", (const char *)all->pdata[i]);
        first = false;
    }
}

static void host_finding(const IbfHealth *health, uint32_t report, IbfSeverity severity,
                         const char *code, const char *what)
{
    const IbfHostReport *record = ibf_observed_report(health->observed, report);
    json_t *evidence =
        ibf_findings_add(health->findings, severity, code, "%s %s", record->host, what);
    json_object_set_new(evidence, "host", json_string(record->host));
    json_object_set_new(evidence, "file", json_string(record->file));
}

static void report_odd_host(const IbfHealth *health, uint32_t report, uint32_t usual,
                            uint32_t count)
{
    g_autoptr(GPtrArray) own = list_ports(health, report), others = list_ports(health, usual);
    g_autoptr(GString) text = g_string_new(NULL);
    append_missing(text, "lacks", others, own);
    append_missing(text, "also has", own, others);
    g_string_append_printf(text, ", unlike %u other hosts", count);
    host_finding(health, report, IBF_SEVERITY_WARNING, "unlike-peers", text->str);
}

/* Hosts with the same InfiniBand ports are peers. A group's number is that of its first report. */
static void group_hosts(const IbfHealth *health)
{
    const uint32_t count = health->observed->reports->len;
    g_autoptr(GHashTable) firsts = ibf_name_table_new(g_free, NULL);
    g_autofree uint32_t *sizes = g_new0(uint32_t, count);
    uint32_t usual = 0;
    for (uint32_t report = 0; report < count; report++) {
        g_autoptr(GPtrArray) names = list_ports(health, report);
        char *key = g_strjoinv("\n", (char **)names->pdata);
        const uint32_t first = ibf_name_index_get(firsts, key);
        const uint32_t group = health->groups[report] = first == IBF_NONE ? report : first;
        ibf_name_index_put(firsts, key, group);
        if (names->len && ++sizes[group] > sizes[usual])
            usual = group;
    }
    for (uint32_t report = 0; report < count; report++) {
        const uint32_t size = sizes[health->groups[report]];
        if (size && (size == 1 ? sizes[usual] + 1 >= IBF_MIN_PEERS : size * RARE < sizes[usual])) {
            report_odd_host(health, report, usual, sizes[usual]);
            /* A lone host has no other peers to be compared with. */
            if (size == 1)
                health->groups[report] = usual;
        }
    }
}

void ibf_judge_hosts(const IbfHealth *health)
{
    for (uint32_t report = 0; report < health->observed->reports->len; report++) {
        const IbfHostReport *record = ibf_observed_report(health->observed, report);
        if (record->error) {
            g_autofree char *what = g_strconcat("reports an error: ", record->error, NULL);
            host_finding(health, report, IBF_SEVERITY_FAULT, "host-error", what);
        } else if (!record->port_count) {
            host_finding(health, report, IBF_SEVERITY_UNDETERMINED, "no-ports", "reports no port");
        }
    }
    group_hosts(health);
}
