#include "report/health.h"

#include "ibsim/base/text/json.h"
#include "report/figures.h"
#include <math.h>

static json_t *rate_json(IbfRate rate)
{
    return rate.width || rate.speed ? json_string(ibf_rate_name(rate).text) : json_null();
}

static json_t *port_json(const IbfJudgedPort *judged, const IbfFabric *fabric)
{
    static const char *const ways[] = {NULL, "guid", "name", "order"};
    const IbfObservedPort *port = judged->port;
    json_t *row = json_pack(
        "{s:s, s:s, s:s, s:s?, s:o, s:o, s:o, s:o}", "port", port->name, "verdict",
        ibf_port_verdict_name(judged->verdict), "state", ibf_port_state_name(port->state),
        "physical_state", port->physical, "rate", rate_json(port->rate), "gbps",
        isnan(judged->gbps) ? json_null() : json_real(judged->gbps), "expected",
        rate_json(judged->expected), "guid", port->guid ? ibf_guid_json(port->guid) : json_null());
    if (fabric) {
        json_object_set_new(row, "fabric_port",
                            port->match != IBF_NONE ? ibf_port_json(fabric, port->match)
                                                    : json_null());
        json_object_set_new(row, "matched_by", ibf_json_text(ways[port->matched_by]));
    }
    return row;
}

static json_t *nodes_json(const GArray *nodes)
{
    json_t *rows = json_array();
    IBF_EACH (const IbfObservedNode *, node, nodes)
        ibf_json_append(rows, "{s:s?, s:o, s:o}", "name", node->name, "guid",
                        ibf_guid_json(node->guid), "lid",
                        node->lid ? json_integer(node->lid) : json_null());
    return rows;
}

void ibf_health_to_json(const IbfHealth *health, json_t *data)
{
    const IbfObserved *observed = health->observed;
    json_t *unmatched = json_array(), *ports = json_array(), *tests = json_array(),
           *counters = json_array();
    for (guint i = 0; i < health->unmatched->len; i++)
        json_array_append_new(unmatched, json_string(health->unmatched->pdata[i]));
    for (guint i = 0; i < health->listed->len; i++)
        json_array_append_new(ports, port_json(health->listed->pdata[i], health->fabric));
    for (guint i = 0; i < observed->tests->len; i++)
        json_array_append_new(tests, ibf_test_evidence(&health->tests[i]));
    IBF_EACH (const IbfObservedCounter *, each, health->counters)
        json_array_append_new(counters, ibf_counter_evidence(observed, each));
    ibf_json_set(data, "{s:i, s:i, s:o, s:i, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:b}",
                 "reports", observed->reports->len, "scans", observed->scan_count, "matched",
                 health->fabric ? json_integer(health->matched) : json_null(), "port_count",
                 observed->ports->len, "port_verdicts", ibf_counts_json(&health->port_verdicts),
                 "rates", ibf_counts_json(&health->rates), "unmatched", unmatched, "ports", ports,
                 "test_verdicts", ibf_counts_json(&health->test_verdicts), "tests", tests,
                 "counters", counters, "socket_direct", nodes_json(observed->socket_direct),
                 "aggregation_nodes", nodes_json(observed->aggregation_nodes), "healthy",
                 ibf_findings_verdict(health->findings) == IBF_VERDICT_SOUND);
}
