#include "analysis/health/health.h"

#include "analysis/health/counters.h"
#include "analysis/health/hosts.h"
#include "analysis/health/ports.h"
#include "analysis/health/tests.h"
#include "ibsim/health/match.h"

/* A scan has every port of every switch. Those that are well or free are counted, but not listed.
 */
static void sum_up_ports(IbfHealth *health)
{
    g_autoptr(GPtrArray) ethernet = g_ptr_array_new(), unused = g_ptr_array_new();
    uint32_t down = 0;
    for (guint i = 0; i < health->observed->ports->len; i++) {
        const IbfObservedPort *port = health->ports[i].port;
        const IbfPortVerdict verdict = health->ports[i].verdict;
        ibf_counts_add(&health->port_verdicts, ibf_port_verdict_name(verdict));
        if (!port->ethernet && port->state == IBF_PORT_STATE_ACTIVE)
            ibf_counts_add(&health->rates, ibf_rate_name(port->rate).text);
        if (port->report != IBF_NONE || (verdict != IBF_PORT_UNUSED && verdict != IBF_PORT_OK))
            g_ptr_array_add(health->listed, &health->ports[i]);
        if (health->fabric && port->match == IBF_NONE && ibf_observed_wants_match(port))
            g_ptr_array_add(health->unmatched, (char *)port->name);
        if (port->report != IBF_NONE && (port->ethernet || verdict == IBF_PORT_UNUSED))
            g_ptr_array_add(port->ethernet ? ethernet : unused, (char *)port->name);
        down += port->ethernet && port->state == IBF_PORT_STATE_DOWN;
    }
    g_autoptr(GString) what = g_string_new("taken for Ethernet, and so no part of the fabric");
    if (down)
        g_string_append_printf(what, "; %u of them down", down);
    ibf_note_names(health->findings, IBF_SEVERITY_NOTE, "ethernet", "port", ethernet, what->str);
    ibf_note_names(
        health->findings, IBF_SEVERITY_NOTE, "unused-port", "port", unused,
        "down, but taken as unused: not cabled in the design, or down on most like hosts");
}

/* A report's own verdict may rest on something that ibfab does not read. */
static void note_unexplained(const IbfHealth *health)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    IBF_EACH (const IbfHostReport *, report, health->observed->reports) {
        bool explained = !report->failed || report->error;
        for (uint32_t i = report->first_test; i < report->first_test + report->test_count; i++)
            explained |= health->tests[i].verdict == IBF_TEST_FAILED;
        for (uint32_t i = report->first_port; i < report->first_port + report->port_count; i++)
            explained |= ibf_observed_is_out(health->ports[i].port);
        if (!explained)
            g_ptr_array_add(names, (char *)report->host);
    }
    ibf_note_names(health->findings, IBF_SEVERITY_UNDETERMINED, "host-failed", "host", names,
                   "marked as not passed, with no failed test or port to show why");
}

IbfHealth *ibf_health_new(IbfObserved *observed, const IbfFabric *fabric, IbfFindings *findings)
{
    ibf_findings_extend(findings, observed->findings);
    IbfHealth *health = g_new(IbfHealth, 1);
    *health = (IbfHealth){
        .observed = observed,
        .fabric = fabric,
        .findings = findings,
        .groups = g_new(uint32_t, observed->reports->len),
        .ports = g_new(IbfJudgedPort, observed->ports->len),
        .tests = g_new(IbfJudgedTest, observed->tests->len),
        .counters = g_array_new(FALSE, FALSE, sizeof(IbfObservedCounter)),
        .listed = g_ptr_array_new(),
        .unmatched = g_ptr_array_new(),
        .matched = fabric ? ibf_observed_match(observed, fabric, findings) : 0,
    };
    ibf_judge_hosts(health);
    ibf_judge_ports(health);
    sum_up_ports(health);
    ibf_observed_note_gaps(observed, findings);
    ibf_judge_tests(health);
    for (guint i = 0; i < observed->tests->len; i++)
        ibf_counts_add(&health->test_verdicts, ibf_test_verdict_name(health->tests[i].verdict));
    note_unexplained(health);
    ibf_judge_counters(health);
    return health;
}

void ibf_health_free(IbfHealth *health)
{
    g_free(health->groups);
    g_free(health->ports);
    g_free(health->tests);
    g_array_unref(health->counters);
    g_ptr_array_unref(health->listed);
    g_ptr_array_unref(health->unmatched);
    ibf_counts_clear(&health->port_verdicts);
    ibf_counts_clear(&health->rates);
    ibf_counts_clear(&health->test_verdicts);
    g_free(health);
}
