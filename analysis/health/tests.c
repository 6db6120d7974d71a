#include "analysis/health/tests.h"

#include <string.h>

/* Of the median of like hosts. */
#define LOW_BANDWIDTH 0.8
#define HIGH_LATENCY 1.5

const char *ibf_test_verdict_name(IbfTestVerdict verdict)
{
    static const char *const names[] = {"passed", "odd", "failed", "skipped", "unknown"};
    return names[verdict];
}

static bool has_status(const IbfObservedTest *test, const char *start)
{
    return test->status && g_ascii_strncasecmp(test->status, start, strlen(start)) == 0;
}

static bool is_past_limit(const IbfObservedTest *test)
{
    return test->value >= 0 && test->limit >= 0 &&
           (test->latency ? test->value > test->limit : test->value < test->limit);
}

/* No packet takes no time: a latency of 0 is what a script reads from a test that printed nothing.
 */
static IbfTestVerdict outcome_of(const IbfObservedTest *test)
{
    if (has_status(test, "SKIP"))
        return IBF_TEST_SKIPPED;
    if (is_past_limit(test) || test->error || has_status(test, "FAIL") ||
        has_status(test, "WARN") || has_status(test, "ERR"))
        return IBF_TEST_FAILED;
    if (test->latency && test->value == 0)
        return IBF_TEST_UNKNOWN;
    return has_status(test, "PASS") || (test->value >= 0 && test->limit >= 0) ? IBF_TEST_PASSED
                                                                              : IBF_TEST_UNKNOWN;
}

/* 0 for the same test on like hosts. */
static int compare_series(const IbfJudgedTest *a, const IbfJudgedTest *b)
{
    return a->group != b->group ? (a->group > b->group) - (a->group < b->group)
           : a->test->latency != b->test->latency
               ? a->test->latency - b->test->latency
               : g_ascii_strcasecmp(a->test->name, b->test->name);
}

static int compare_tests(gconstpointer first, gconstpointer second)
{
    const IbfJudgedTest *a = *(IbfJudgedTest *const *)first, *b = *(IbfJudgedTest *const *)second;
    const int order = compare_series(a, b);
    return order ? order : (a->test->value > b->test->value) - (a->test->value < b->test->value);
}

/* Only values above 0 count. */
static void set_medians(GPtrArray *sorted)
{
    IbfJudgedTest *const *tests = (IbfJudgedTest **)sorted->pdata;
    for (guint start = 0, end = 0; start < sorted->len;) {
        guint low = start;
        for (; end < sorted->len && compare_series(tests[start], tests[end]) == 0; end++)
            low += tests[end]->test->value <= 0;
        const guint middle = (low + end) / 2, before = (low + end - 1) / 2;
        for (; start < end; start++)
            tests[start]->median =
                end - low < IBF_MIN_PEERS
                    ? -1
                    : (tests[before]->test->value + tests[middle]->test->value) / 2;
    }
}

static json_t *number_json(double value)
{
    return value < 0 ? json_null() : json_real(value);
}

json_t *ibf_test_evidence(const IbfJudgedTest *judged)
{
    const IbfObservedTest *test = judged->test;
    return json_pack("{s:s, s:s, s:o, s:o, s:o, s:s, s:s}", "host", judged->host, "test",
                     test->name, "value", number_json(test->value), "limit",
                     number_json(test->limit), "median", number_json(judged->median), "unit",
                     judged->unit, "verdict", ibf_test_verdict_name(judged->verdict));
}

static void judge_test(IbfJudgedTest *judged, IbfFindings *findings)
{
    const IbfObservedTest *test = judged->test;
    json_t *evidence = NULL;
    if (judged->verdict == IBF_TEST_FAILED) {
        g_autofree char *cause =
            is_past_limit(test)
                ? g_strdup_printf("%g %s, where %g is the %s", test->value, judged->unit,
                                  test->limit, test->latency ? "most allowed" : "least required")
                : g_strdup(test->error ? test->error : test->status);
        evidence = ibf_findings_add(findings, IBF_SEVERITY_FAULT,
                                    test->latency ? "latency-test" : "bandwidth-test",
                                    "%s failed %s: %s", judged->host, test->name, cause);
    } else if (judged->verdict == IBF_TEST_PASSED && judged->median > 0 && test->value >= 0 &&
               (test->latency ? test->value > HIGH_LATENCY * judged->median
                              : test->value < LOW_BANDWIDTH * judged->median)) {
        judged->verdict = IBF_TEST_ODD;
        evidence = ibf_findings_add(findings, IBF_SEVERITY_WARNING, "unlike-peers",
                                    "%s has %g %s in %s, where like hosts have %g", judged->host,
                                    test->value, judged->unit, test->name, judged->median);
    }
    if (evidence)
        json_object_update_new(evidence, ibf_test_evidence(judged));
}

void ibf_judge_tests(const IbfHealth *health)
{
    const GArray *tests = health->observed->tests;
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (guint i = 0; i < tests->len; i++) {
        const IbfObservedTest *test = &g_array_index(tests, IbfObservedTest, i);
        health->tests[i] =
            (IbfJudgedTest){test, ibf_observed_report(health->observed, test->report)->host,
                            test->latency ? "us" : "Gb/s", health->groups[test->report],
                            .verdict = outcome_of(test)};
        g_ptr_array_add(sorted, &health->tests[i]);
    }
    g_ptr_array_sort(sorted, compare_tests);
    set_medians(sorted);
    for (guint i = 0; i < tests->len; i++)
        judge_test(&health->tests[i], health->findings);
}
