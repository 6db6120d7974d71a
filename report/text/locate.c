#include "report/locate.h"

#include "report/text/text.h"

enum {
    ROWS_SHOWN = 40
};

#define MOST_THRESHOLD 0.4 /* above it, a link at half its rate may pass */

static json_t *suspect_json(const IbfFabric *fabric, const IbfSuspect *suspect)
{
    static const char *const kinds[] = {[IBF_SUSPECT_LINK] = "link",
                                        [IBF_SUSPECT_HOST] = "host",
                                        [IBF_SUSPECT_SERVER] = "server",
                                        [IBF_SUSPECT_SWITCH] = "switch"};
    const IbfNode *node = ibf_port_node(fabric, suspect->port);
    if (suspect->kind == IBF_SUSPECT_SERVER || suspect->kind == IBF_SUSPECT_SWITCH)
        return json_pack("{s:s, s:o, s:[], s:b}", "kind", kinds[suspect->kind], "name",
                         ibf_json_text(suspect->kind == IBF_SUSPECT_SERVER
                                           ? fabric->systems[node->system].name
                                           : node->name),
                         "ports", "one_way", false);
    const IbfPortId first = suspect->one_way ? suspect->channel : suspect->port;
    g_autofree char *from = ibf_fabric_port_name(fabric, first);
    g_autofree char *to = ibf_fabric_port_name(fabric, fabric->ports[first].peer);
    g_autofree char *name = g_strdup_printf("%s %s %s", from, suspect->one_way ? "->" : "<->", to);
    return json_pack("{s:s, s:o, s:[o, o], s:b}", "kind", kinds[suspect->kind], "name",
                     ibf_json_text(name), "ports", ibf_json_text(from), ibf_json_text(to),
                     "one_way", suspect->one_way);
}

static json_t *pairs_json(const IbfDiagnosis *diagnosis, const IbfTestBed *bed, const GArray *tests,
                          const GArray *indexes)
{
    json_t *rows = json_array();
    for (guint i = 0; i < indexes->len; i++) {
        const uint32_t t = g_array_index(indexes, uint32_t, i);
        const IbfTest *test = &g_array_index(tests, IbfTest, t);
        json_array_append_new(
            rows, json_pack("{s:o, s:o, s:f, s:o}", "from", ibf_port_json(bed->fabric, test->from),
                            "to", ibf_port_json(bed->fabric, test->to), "measured_gbps",
                            test->measured, "expected_gbps",
                            ibf_test_bed_has_rates(bed) ? json_real(diagnosis->expected[t])
                                                        : json_null()));
    }
    return rows;
}

static void add_fault(json_t *row, const IbfFault *fault, IbfFindings *findings)
{
    const json_t *first = json_array_get(json_object_get(row, "suspects"), 0);
    const guint count = fault->suspects->len, tests = fault->tests->len;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text, "%s %s", ibf_get_text(first, "kind"), ibf_get_text(first, "name"));
    if (count > 1)
        g_string_append_printf(text, ", or one of %u other suspect%s,", count - 1,
                               count > 2 ? "s" : "");
    g_string_append_printf(text, " explains %u test%s ", tests, tests > 1 ? "s" : "");
    if (fault->share > 0)
        g_string_append_printf(text, "at %.0f%% of the usual rate", fault->share * 100);
    else
        g_string_append(text, "that failed");
    if (count > 1 && fault->parts < count)
        g_string_append(text, fault->parts > 1
                                  ? "; further tests can narrow that down, but not to one"
                                  : "; no test was found that tells them apart");
    json_object_update(ibf_findings_add(findings, IBF_SEVERITY_FAULT,
                                        count > 1 ? "slow-suspects" : "slow-part", "%s", text->str),
                       row);
}

static void add_caveats(const IbfDiagnosis *diagnosis, const IbfTestBed *bed, IbfFindings *findings)
{
    if (ibf_test_bed_has_rates(bed) && diagnosis->usual < IBF_LEAST_USUAL_SHARE)
        ibf_findings_add(findings, IBF_SEVERITY_FAULT, "all-slow",
                         "even the faster tests get only %.0f%% of their links' rate, which no "
                         "single link explains: look "
                         "at PCIe, the test's options and the fabric's stated rates",
                         diagnosis->usual * 100);
    if (ibf_test_bed_has_rates(bed) && diagnosis->usual > IBF_MOST_USUAL_SHARE)
        ibf_findings_add(findings, IBF_SEVERITY_UNDETERMINED, "too-fast",
                         "tests get %.0f%% of their links' rate: the unit or the fabric's stated "
                         "rates are wrong",
                         diagnosis->usual * 100);
    if (diagnosis->too_fast)
        ibf_findings_add(findings, IBF_SEVERITY_UNDETERMINED, "too-fast",
                         "tests that are faster than their links can be, and are left out: %u; "
                         "each rate must be of one way, in Gb/s",
                         diagnosis->too_fast);
    if (diagnosis->no_yardstick)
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

void ibf_diagnosis_describe(json_t *object, const IbfDiagnosis *diagnosis, const IbfTestBed *bed,
                            const GArray *tests, IbfFindings *findings)
{
    json_t *faults = json_array();
    for (guint f = 0; f < diagnosis->faults->len; f++) {
        const IbfFault *fault = &g_array_index(diagnosis->faults, IbfFault, f);
        json_t *suspects = json_array();
        for (guint s = 0; s < fault->suspects->len; s++)
            json_array_append_new(
                suspects,
                suspect_json(bed->fabric, &g_array_index(fault->suspects, IbfSuspect, s)));
        json_t *row = json_pack("{s:o, s:f, s:b, s:o}", "suspects", suspects, "share", fault->share,
                                "separable", fault->parts >= fault->suspects->len, "pairs",
                                pairs_json(diagnosis, bed, tests, fault->tests));
        add_fault(row, fault, findings);
        json_array_append_new(faults, row);
    }
    json_t *unexplained = pairs_json(diagnosis, bed, tests, diagnosis->unexplained);
    const json_t *first = json_array_get(unexplained, 0);
    if (first)
        json_object_set(
            ibf_findings_add(
                findings, IBF_SEVERITY_FAULT, "unexplained-tests",
                "slow tests whose links all carried faster ones: %u, such as from %s to %s; repeat "
                "them, and check that these are the fabric's tables",
                diagnosis->unexplained->len, ibf_get_text(first, "from"),
                ibf_get_text(first, "to")),
            "pairs", unexplained);
    add_caveats(diagnosis, bed, findings);
    json_object_update_new(
        object,
        json_pack("{s:i, s:i, s:o, s:f, s:f, s:i, s:o, s:o}", "tests", (int)tests->len,
                  "tested_links", (int)diagnosis->channels, "usual_share",
                  ibf_test_bed_has_rates(bed) ? json_real(diagnosis->usual) : json_null(), "noise",
                  diagnosis->noise, "threshold", diagnosis->threshold, "slow_tests",
                  (int)diagnosis->slow->len, "faults", faults, "unexplained", unexplained));
}

static void write_faults(const json_t *faults, GString *out)
{
    g_autoptr(json_t) rows = json_array();
    IBF_FOR_EACH (fault, faults) {
        IBF_FOR_EACH (suspect, json_object_get(fault, "suspects")) {
            json_t *row = json_pack("{s:i, s:I, s:f}", "fault", (int)fault_index + 1, "tests",
                                    (json_int_t)json_array_size(json_object_get(fault, "pairs")),
                                    "share", ibf_get_number(fault, "share"));
            json_object_update(row, (json_t *)suspect);
            json_array_append_new(rows, row);
        }
    }
    static const IbfColumn columns[] = {
        {"fault", "Fault", 0, false}, {"tests", "Slow tests", 0, false}, {"share", "Rate", 0, true},
        {"kind", "Kind", 0, false},   {"name", "Suspect", 0, false},     {0}};
    g_string_append(out, json_array_size(rows) > json_array_size(faults)
                             ? "\nThe results cannot tell the suspects of one fault apart.\n"
                             : "\n");
    ibf_write_table(out, rows, columns, ROWS_SHOWN);
}

void ibf_write_locate(const json_t *data, GString *out)
{
    if (json_object_get(data, "script")) {
        g_string_append(out, ibf_get_text(data, "script"));
        return;
    }
    ibf_write_routing(out, data);
    ibf_write_field(out, "Tests", "%s, over %s directed links",
                    ibf_digits(ibf_get_integer(data, "tests")).text,
                    ibf_digits(ibf_get_integer(data, "tested_links")).text);
    if (json_is_real(json_object_get(data, "usual_share")))
        ibf_write_field(out, "Usual rate", "%.0f%% of the expected one, with %.1f%% noise",
                        ibf_get_number(data, "usual_share") * 100,
                        ibf_get_number(data, "noise") * 100);
    ibf_write_field(out, "Slow tests", "%s lose more than %.0f%% of the usual rate",
                    ibf_digits(ibf_get_integer(data, "slow_tests")).text,
                    ibf_get_number(data, "threshold") * 100);
    if (json_array_size(json_object_get(data, "faults")))
        write_faults(json_object_get(data, "faults"), out);
    const json_t *further = json_object_get(data, "further_tests");
    if (!json_array_size(further))
        return;
    static const IbfColumn columns[] = {{"round", "Round", 0, false},
                                        {"from", "From", 0, false},
                                        {"to", "To", 0, false},
                                        {"lid", "LID", 0, false},
                                        {0}};
    g_string_append(out, "\nFurther tests (--csv and --script give them as a plan):\n");
    ibf_write_table(out, further, columns, ROWS_SHOWN);
}
