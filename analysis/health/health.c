#include "analysis/health/health.h"

#include "analysis/health/judge.h"
#include "ibsim/health/match.h"

static json_t *rate_json(IbfRate rate)
{
    return rate.width || rate.speed ? json_string(ibf_rate_name(rate).text) : json_null();
}

static json_t *port_row(const IbfJudge *judge, uint32_t index)
{
    static const char *const ways[] = {NULL, "guid", "name", "order"};
    const IbfObservedPort *port = ibf_observed_port(judge->observed, index);
    const double gbps = port->gbps > 0 ? port->gbps : ibf_rate_gbps(port->rate);
    json_t *row = json_pack(
        "{s:s, s:s, s:s, s:s?, s:o, s:o, s:o, s:o}", "port", port->name, "verdict",
        judge->verdicts[index], "state", ibf_port_state_name(port->state), "physical_state",
        port->physical, "rate", rate_json(port->rate), "gbps",
        gbps > 0 ? json_real(gbps) : json_null(), "expected", rate_json(judge->expected[index]),
        "guid", port->guid ? ibf_guid_json(port->guid) : json_null());
    if (judge->fabric) {
        const bool matched = port->match != IBF_NONE;
        json_object_set_new(row, "fabric_port",
                            matched ? ibf_port_json(judge->fabric, port->match) : json_null());
        json_object_set_new(row, "matched_by", ibf_json_text(ways[port->matched_by]));
    }
    return row;
}

/* A scan has every port of every switch. Those that are well or free are counted, but not listed.
 */
static void describe_ports(const IbfJudge *judge, json_t *data)
{
    json_t *rows = json_array(), *verdicts = json_object(), *rates = json_object();
    json_t *unmatched = json_array();
    for (guint i = 0; i < judge->observed->ports->len; i++) {
        const IbfObservedPort *port = ibf_observed_port(judge->observed, i);
        ibf_count_up(verdicts, judge->verdicts[i]);
        if (!port->ethernet && port->state == IBF_PORT_STATE_ACTIVE)
            ibf_count_up(rates, ibf_rate_name(port->rate).text);
        if (port->report != IBF_NONE ||
            (!g_str_equal(judge->verdicts[i], "unused") && !g_str_equal(judge->verdicts[i], "ok")))
            json_array_append_new(rows, port_row(judge, i));
        if (judge->fabric && port->match == IBF_NONE && ibf_observed_wants_match(port))
            json_array_append_new(unmatched, json_string(port->name));
    }
    json_object_set_new(data, "port_count", json_integer(judge->observed->ports->len));
    json_object_set_new(data, "port_verdicts", verdicts);
    json_object_set_new(data, "rates", rates);
    json_object_set_new(data, "unmatched", unmatched);
    json_object_set_new(data, "ports", rows);
}

/* One note for all the ports of hosts' reports that have this verdict. */
static void note_ports(const IbfJudge *judge, const char *verdict, IbfSeverity severity,
                       const char *code, const char *what)
{
    g_autoptr(json_t) names = json_array();
    uint32_t down = 0;
    for (guint i = 0; i < judge->observed->ports->len; i++) {
        const IbfObservedPort *port = ibf_observed_port(judge->observed, i);
        if (port->report != IBF_NONE && g_str_equal(judge->verdicts[i], verdict)) {
            json_array_append_new(names, json_string(port->name));
            down += port->ethernet && port->state == IBF_PORT_STATE_DOWN;
        }
    }
    g_autofree char *text = down ? g_strdup_printf("%s; %u of them down", what, down) : NULL;
    ibf_note_names(judge->findings, severity, code, "port", names, text ? text : what);
}

/* A report's own verdict may rest on something that ibfab does not read. */
static void note_unexplained(const IbfJudge *judge, const json_t *tests)
{
    g_autoptr(json_t) names = json_array();
    for (guint r = 0; r < judge->observed->reports->len; r++) {
        const IbfHostReport *report = ibf_observed_report(judge->observed, r);
        bool explained = !report->failed || report->error;
        for (uint32_t i = report->first_test; i < report->first_test + report->test_count; i++)
            explained |= g_str_equal(ibf_get_text(json_array_get(tests, i), "verdict"), "failed");
        for (uint32_t i = report->first_port; i < report->first_port + report->port_count; i++)
            explained |= ibf_observed_is_out(ibf_observed_port(judge->observed, i));
        if (!explained)
            json_array_append_new(names, json_string(report->host));
    }
    ibf_note_names(judge->findings, IBF_SEVERITY_UNDETERMINED, "host-failed", "host", names,
                   "marked as not passed, with no failed test or port to show why");
}

static json_t *node_rows(const GArray *nodes)
{
    json_t *rows = json_array();
    for (guint i = 0; i < nodes->len; i++) {
        const IbfObservedNode *node = &g_array_index(nodes, IbfObservedNode, i);
        json_array_append_new(rows, json_pack("{s:s?, s:o, s:o}", "name", node->name, "guid",
                                              ibf_guid_json(node->guid), "lid",
                                              node->lid ? json_integer(node->lid) : json_null()));
    }
    return rows;
}

void ibf_health_judge(IbfObserved *observed, const IbfFabric *fabric, json_t *data,
                      IbfFindings *findings)
{
    g_autofree uint32_t *groups = g_new(uint32_t, observed->reports->len);
    g_autofree const char **verdicts = g_new(const char *, observed->ports->len);
    g_autofree IbfRate *expected = g_new0(IbfRate, observed->ports->len);
    const IbfJudge judge = {observed, fabric, findings, groups, verdicts, expected};
    ibf_findings_extend(findings, observed->findings);
    json_object_set_new(data, "reports", json_integer(observed->reports->len));
    json_object_set_new(data, "scans", json_integer(observed->scan_count));
    json_object_set_new(data, "matched",
                        fabric ? json_integer(ibf_observed_match(observed, fabric, findings))
                               : json_null());
    ibf_judge_hosts(&judge);
    ibf_judge_ports(&judge);
    describe_ports(&judge, data);
    note_ports(&judge, "ethernet", IBF_SEVERITY_NOTE, "ethernet",
               "taken for Ethernet, and so no part of the fabric");
    note_ports(&judge, "unused", IBF_SEVERITY_NOTE, "unused-port",
               "down, but taken as unused: not cabled in the design, or down on most like hosts");
    ibf_observed_note_gaps(observed, findings);
    json_t *tests = ibf_judge_tests(&judge), *outcomes = json_object();
    IBF_FOR_EACH (test, tests)
        ibf_count_up(outcomes, ibf_get_text(test, "verdict"));
    note_unexplained(&judge, tests);
    json_object_set_new(data, "test_verdicts", outcomes);
    json_object_set_new(data, "tests", tests);
    json_object_set_new(data, "counters", ibf_judge_counters(&judge));
    json_object_set_new(data, "socket_direct", node_rows(observed->socket_direct));
    json_object_set_new(data, "aggregation_nodes", node_rows(observed->aggregation_nodes));
}
