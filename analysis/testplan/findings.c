/* What a diagnosis comes to, in words and with its evidence. */
#include "analysis/testplan/locate.h"
#include "ibsim/base/text/json.h"
#include "ibsim/base/text/names.h"

#define MOST_THRESHOLD 0.4 /* above it, a link at half its rate may pass */

const char *ibf_suspect_kind_name(IbfSuspectKind kind)
{
    return (const char *[]){"link", "host", "server", "switch"}[kind];
}

/* The end by which a cable is named first; IBF_NONE for a server or a switch. */
static IbfPortId first_end(const IbfSuspect *suspect)
{
    return suspect->kind == IBF_SUSPECT_SERVER || suspect->kind == IBF_SUSPECT_SWITCH ? IBF_NONE
           : suspect->one_way ? suspect->egress
                              : suspect->port;
}

char *ibf_suspect_name(const IbfFabric *fabric, const IbfSuspect *suspect)
{
    const IbfNode *node = ibf_port_node(fabric, suspect->port);
    const IbfPortId first = first_end(suspect);
    if (first == IBF_NONE)
        return g_strdup(suspect->kind == IBF_SUSPECT_SERVER ? fabric->systems[node->system].name
                                                            : node->name);
    g_autofree char *from = ibf_fabric_port_name(fabric, first);
    g_autofree char *to = ibf_fabric_port_name(fabric, fabric->ports[first].peer);
    return g_strdup_printf("%s %s %s", from, suspect->one_way ? "->" : "<->", to);
}

json_t *ibf_pairs_evidence(const IbfDiagnosis *diagnosis, const GArray *indexes)
{
    const IbfTestNet *net = diagnosis->net;
    json_t *rows = json_array();
    IBF_EACH_VALUE (uint32_t, t, indexes) {
        const IbfTest *test = &g_array_index(diagnosis->tests, IbfTest, t);
        ibf_json_append(
            rows, "{s:o, s:o, s:f, s:o}", "from", ibf_port_json(net->fabric, test->from), "to",
            ibf_port_json(net->fabric, test->to), "measured_gbps", test->measured, "expected_gbps",
            ibf_test_net_has_rates(net) ? json_real(diagnosis->expected[t]) : json_null());
    }
    return rows;
}

json_t *ibf_fault_evidence(const IbfDiagnosis *diagnosis, const IbfFault *fault)
{
    const IbfFabric *fabric = diagnosis->net->fabric;
    json_t *suspects = json_array();
    IBF_EACH (const IbfSuspect *, suspect, fault->suspects) {
        const IbfPortId first = first_end(suspect);
        g_autofree char *name = ibf_suspect_name(fabric, suspect);
        json_t *ports = first == IBF_NONE
                            ? json_array()
                            : json_pack("[o, o]", ibf_port_json(fabric, first),
                                        ibf_port_json(fabric, fabric->ports[first].peer));
        ibf_json_append(suspects, "{s:s, s:o, s:o, s:b}", "kind",
                        ibf_suspect_kind_name(suspect->kind), "name", ibf_json_text(name), "ports",
                        ports, "one_way", suspect->one_way);
    }
    return json_pack("{s:o, s:f, s:b, s:o}", "suspects", suspects, "share", fault->share,
                     "separable", fault->parts >= fault->suspects->len, "pairs",
                     ibf_pairs_evidence(diagnosis, fault->tests));
}

static void add_fault(const IbfDiagnosis *diagnosis, const IbfFault *fault, IbfFindings *findings)
{
    const IbfSuspect *first = (const IbfSuspect *)fault->suspects->data;
    const guint count = fault->suspects->len;
    g_autofree char *name = ibf_suspect_name(diagnosis->net->fabric, first);
    g_autoptr(GString) text = g_string_new(NULL);
    if (count > 1)
        g_string_append_printf(text, ", or one of %s,",
                               ibf_counted(count - 1, "other suspect").text);
    g_string_append_printf(text, " explains %s ", ibf_counted(fault->tests->len, "test").text);
    if (fault->share > 0)
        g_string_append_printf(text, "at %.0f%% of the usual rate", fault->share * 100);
    else
        g_string_append(text, "that failed");
    if (count > 1 && fault->parts < count)
        g_string_append(text, fault->parts > 1
                                  ? "; further tests can narrow that down, but not to one"
                                  : "; no test was found that tells them apart");
    json_object_update_new(ibf_findings_add(findings, IBF_SEVERITY_FAULT,
                                            count > 1 ? "slow-suspects" : "slow-part", "%s %s%s",
                                            ibf_suspect_kind_name(first->kind), name, text->str),
                           ibf_fault_evidence(diagnosis, fault));
}

static void add_unexplained(const IbfDiagnosis *diagnosis, IbfFindings *findings)
{
    const IbfTest *first = &g_array_index(diagnosis->tests, IbfTest,
                                          g_array_index(diagnosis->unexplained, uint32_t, 0));
    g_autofree char *from = ibf_fabric_port_name(diagnosis->net->fabric, first->from);
    g_autofree char *to = ibf_fabric_port_name(diagnosis->net->fabric, first->to);
    json_t *evidence = ibf_findings_add(
        findings, IBF_SEVERITY_FAULT, "unexplained-tests",
        "slow tests whose links all carried faster ones: %u, such as from %s to %s; repeat "
        "them, and check that these are the fabric's tables",
        diagnosis->unexplained->len, from, to);
    json_object_set_new(evidence, "pairs", ibf_pairs_evidence(diagnosis, diagnosis->unexplained));
}

void ibf_diagnosis_add_findings(IbfFindings *findings, const IbfDiagnosis *diagnosis)
{
    for (guint f = 0; f < diagnosis->faults->len; f++)
        add_fault(diagnosis, &g_array_index(diagnosis->faults, IbfFault, f), findings);
    if (diagnosis->unexplained->len)
        add_unexplained(diagnosis, findings);
    if (ibf_test_net_has_rates(diagnosis->net) && diagnosis->usual < IBF_LEAST_USUAL_SHARE)
        ibf_findings_add(findings, IBF_SEVERITY_FAULT, "all-slow",
                         "even the faster tests get only %.0f%% of their links' rate, which no "
                         "single link explains: look "
                         "at PCIe, the test's options and the fabric's stated rates",
                         diagnosis->usual * 100);
    if (ibf_test_net_has_rates(diagnosis->net) && diagnosis->usual > IBF_MOST_USUAL_SHARE)
        ibf_findings_add(findings, IBF_SEVERITY_UNDETERMINED, "too-fast",
                         "tests get %.0f%% of their links' rate: the unit or the fabric's stated "
                         "rates are wrong",
                         diagnosis->usual * 100);
    if (diagnosis->too_fast)
        ibf_findings_add(findings, IBF_SEVERITY_UNDETERMINED, "too-fast",
                         "tests that are faster than their links can be, and are left out: %u; "
                         "each rate must be of one way, in Gb/s",
                         diagnosis->too_fast);
    if (diagnosis->no_reference)
        ibf_findings_add(findings, IBF_SEVERITY_UNDETERMINED, "no-usual-rate",
                         "no link's rate is known, and one cable carries all tests, so nothing "
                         "shows what a sound one gets");
    if (diagnosis->threshold > MOST_THRESHOLD)
        ibf_findings_add(
            findings, diagnosis->threshold_given ? IBF_SEVERITY_WARNING : IBF_SEVERITY_UNDETERMINED,
            "high-threshold",
            "only a loss of more than %.0f%% counts as slow, so a link at half its rate may pass",
            diagnosis->threshold * 100);
    if (diagnosis->unrouted)
        ibf_findings_add(
            findings, IBF_SEVERITY_FAULT, "unrouted-tests",
            "tests between hosts that the tables do not join, and that are left out: %u",
            diagnosis->unrouted);
    if (diagnosis->contended)
        ibf_findings_add(
            findings, IBF_SEVERITY_UNDETERMINED, "contended-tests",
            "tests that shared a link with another of their round, and are not judged: %u",
            diagnosis->contended);
    if (!diagnosis->proven)
        ibf_findings_add(findings, IBF_SEVERITY_WARNING, "search-cut-short",
                         "there are too many slow tests to try every explanation: others, or "
                         "smaller ones, may exist");
}
