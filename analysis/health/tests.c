/* Bandwidth and latency tests, against their limits and against the same test on like hosts. */
#include <string.h>

#include "analysis/health/judge.h"
#include "ibsim/base/text/names.h"

/* Of the median of like hosts. */
#define LOW_BANDWIDTH 0.8
#define HIGH_LATENCY 1.5

static const IbfObservedTest *test_at(const IbfJudge *judge, guint index)
{
    return &g_array_index(judge->observed->tests, IbfObservedTest, index);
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
static const char *outcome_of(const IbfObservedTest *test)
{
    if (has_status(test, "SKIP"))
        return "skipped";
    if (is_past_limit(test) || test->error || has_status(test, "FAIL") ||
        has_status(test, "WARN") || has_status(test, "ERR"))
        return "failed";
    if (test->latency && test->value == 0)
        return "unknown";
    return has_status(test, "PASS") || (test->value >= 0 && test->limit >= 0) ? "passed"
                                                                              : "unknown";
}

static int compare_values(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void sort_values(void *key G_GNUC_UNUSED, void *values, void *data G_GNUC_UNUSED)
{
    g_array_sort(values, compare_values);
}

static char *series_key(const IbfJudge *judge, const IbfObservedTest *test)
{
    return g_strdup_printf("%u %d %s", judge->groups[test->report], test->latency, test->name);
}

/* The sorted values of each test on each group of hosts. */
static GHashTable *gather_series(const IbfJudge *judge)
{
    GHashTable *series = ibf_name_table_new(g_free, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < judge->observed->tests->len; i++) {
        const IbfObservedTest *test = test_at(judge, i);
        if (test->value <= 0)
            continue;
        g_autofree char *key = series_key(judge, test);
        GArray *values = g_hash_table_lookup(series, key);
        if (!values) {
            values = g_array_new(FALSE, FALSE, sizeof(double));
            g_hash_table_insert(series, g_steal_pointer(&key), values);
        }
        g_array_append_vals(values, &test->value, 1);
    }
    g_hash_table_foreach(series, sort_values, NULL);
    return series;
}

static double median_of(const IbfJudge *judge, GHashTable *series, const IbfObservedTest *test)
{
    g_autofree char *key = series_key(judge, test);
    const GArray *values = g_hash_table_lookup(series, key);
    if (!values || values->len < IBF_MIN_PEERS)
        return -1;
    return (g_array_index(values, double, (values->len - 1) / 2) +
            g_array_index(values, double, values->len / 2)) /
           2;
}

static json_t *number_json(double value)
{
    return value < 0 ? json_null() : json_real(value);
}

static void report_failure(const IbfJudge *judge, const IbfObservedTest *test, json_t *row)
{
    const char *unit = ibf_get_text(row, "unit");
    g_autofree char *cause =
        is_past_limit(test)
            ? g_strdup_printf("%g %s, where %g is the %s", test->value, unit, test->limit,
                              test->latency ? "most allowed" : "least required")
            : g_strdup(test->error ? test->error : test->status);
    json_object_update(ibf_findings_add(judge->findings, IBF_SEVERITY_FAULT,
                                        test->latency ? "latency-test" : "bandwidth-test",
                                        "%s failed %s: %s", ibf_get_text(row, "host"), test->name,
                                        cause),
                       row);
}

static json_t *judge_test(const IbfJudge *judge, const IbfObservedTest *test, double median)
{
    const char *host = ibf_observed_report(judge->observed, test->report)->host;
    const char *outcome = outcome_of(test), *unit = test->latency ? "us" : "Gb/s";
    const bool odd = g_str_equal(outcome, "passed") && median > 0 && test->value >= 0 &&
                     (test->latency ? test->value > HIGH_LATENCY * median
                                    : test->value < LOW_BANDWIDTH * median);
    json_t *row =
        json_pack("{s:s, s:s, s:o, s:o, s:o, s:s, s:s}", "host", host, "test", test->name, "value",
                  number_json(test->value), "limit", number_json(test->limit), "median",
                  number_json(median), "unit", unit, "verdict", odd ? "odd" : outcome);
    if (g_str_equal(outcome, "failed"))
        report_failure(judge, test, row);
    else if (odd)
        json_object_update(ibf_findings_add(judge->findings, IBF_SEVERITY_WARNING, "unlike-peers",
                                            "%s has %g %s in %s, where like hosts have %g", host,
                                            test->value, unit, test->name, median),
                           row);
    return row;
}

json_t *ibf_judge_tests(const IbfJudge *judge)
{
    g_autoptr(GHashTable) series = gather_series(judge);
    json_t *rows = json_array();
    for (guint i = 0; i < judge->observed->tests->len; i++) {
        const IbfObservedTest *test = test_at(judge, i);
        json_array_append_new(rows, judge_test(judge, test, median_of(judge, series, test)));
    }
    return rows;
}
