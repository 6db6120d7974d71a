#include "report/testplan.h"

#include <math.h>

#include "ibsim/base/text/json.h"

json_t *ibf_tests_json(const IbfTestNet *net, const GArray *tests)
{
    json_t *rows = json_array();
    g_autoptr(GArray) egresses = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    IBF_EACH (const IbfTest *, test, tests) {
        const double gbps = ibf_test_path(net, test, g_array_set_size(egresses, 0));
        const IbfDigest route = ibf_test_digest(net, test);
        ibf_json_append(
            rows, "{s:i, s:o, s:o, s:i, s:o, s:s, s:n}", "round", (int)test->round, "from",
            ibf_port_json(net->fabric, test->from), "to", ibf_port_json(net->fabric, test->to),
            "lid", net->fabric->ports[test->to].lid + test->offset, "expected_gbps",
            ibf_test_net_has_rates(net) ? json_real(round(gbps * 100) / 100) : json_null(), "route",
            route.text, "measured_gbps");
    }
    return rows;
}

void ibf_test_plan_to_json(json_t *object, const IbfTestPlan *plan, const IbfTestNet *net)
{
    json_t *sizes = json_array(), *untested = json_array();
    const IbfTest *tests = (const IbfTest *)plan->tests->data;
    for (guint round = 1, t = 0; round <= plan->rounds; round++) {
        const guint first = t;
        while (t < plan->tests->len && tests[t].round == round)
            t++;
        json_array_append_new(sizes, json_integer(t - first));
    }
    const GArray *links = ibf_test_plan_untested(plan);
    IBF_EACH_VALUE (IbfPortId, port, links)
        ibf_json_append(untested, "{s:o, s:o}", "from", ibf_port_json(net->fabric, port), "to",
                        ibf_port_json(net->fabric, net->fabric->ports[port].peer));
    ibf_routing_summary_to_json(object, ibf_routing_summary(net->routing));
    ibf_json_set(object, "{s:i, s:i, s:i, s:i, s:o, s:o, s:o}", "hosts", (int)plan->hosts,
                 "used_links", (int)plan->links, "rounds", (int)plan->rounds, "rounds_bound",
                 (int)plan->least_rounds, "rounds_bound_proof", ibf_json_text(plan->reason),
                 "tests_by_round", sizes, "untested_links", untested);
}

void ibf_diagnosis_to_json(json_t *object, const IbfDiagnosis *diagnosis)
{
    json_t *faults = json_array();
    IBF_EACH (const IbfFault *, each, diagnosis->faults)
        json_array_append_new(faults, ibf_fault_evidence(diagnosis, each));
    ibf_routing_summary_to_json(object, ibf_routing_summary(diagnosis->net->routing));
    ibf_json_set(object, "{s:i, s:i, s:o, s:f, s:f, s:i, s:o, s:o}", "tests",
                 (int)diagnosis->tests->len, "tested_links", (int)diagnosis->links, "usual_share",
                 ibf_test_net_has_rates(diagnosis->net) ? json_real(diagnosis->usual) : json_null(),
                 "noise", diagnosis->noise, "threshold", diagnosis->threshold, "slow_tests",
                 (int)diagnosis->slow->len, "faults", faults, "unexplained",
                 ibf_pairs_evidence(diagnosis, diagnosis->unexplained));
}
