#include "analysis/testplan/results.h"

#include <string.h>

enum {
    MOST_DEPTH = 16 /* of folders, which links may join in a circle */
};

void ibf_results_clear(IbfResults *results)
{
    g_clear_pointer(&results->tests, g_array_unref);
    g_clear_pointer(&results->not_run, g_array_unref);
    g_clear_pointer(&results->plan, g_array_unref);
}

bool ibf_parse_amount(const char *word, double *value)
{
    char *end;
    *value = g_ascii_strtod(word, &end);
    return end != word && !*end && *value >= 0 && *value < 1e12;
}

static void read_text(IbfResults *results, IbfText *text, IbfProblems *problems)
{
    if ((strcasestr(text->buffer, "address:") && strcasestr(text->buffer, "QPN")) ||
        strstr(text->buffer, "BW Test\n") || strstr(text->buffer, "Waiting for client") ||
        g_str_has_prefix(text->buffer, "Couldn't connect to"))
        ibf_results_read_perftest(results, text, problems);
    else if (strcasestr(text->buffer, "bytes") && strcasestr(text->buffer, "usec") &&
             strcasestr(text->buffer, "MB/s"))
        ibf_results_read_tping(results, text, problems);
    else if (!ibf_results_read_rows(results, text, results->tests, false, problems))
        ibf_problems_add(problems, 1,
                         "no results: expected CSV with the titles from, to and measured_gbps, the "
                         "output of ib_write_bw with its addresses, or the lines of tping");
}

static bool read_file(IbfResults *results, const char *path, bool as_plan, GError **error)
{
    g_auto(IbfText) text = {0};
    if (!ibf_text_open(&text, results->directory, path, error))
        return false;
    g_auto(IbfProblems) problems = {.file = text.name};
    if (!as_plan)
        read_text(results, &text, &problems);
    else if (!ibf_results_read_rows(results, &text, results->plan, true, &problems))
        ibf_problems_add(&problems, 1, "not a plan: no row has the titles round, from and to");
    return ibf_problems_check(&problems, error);
}

bool ibf_results_read_plan(IbfResults *results, const char *path, GError **error)
{
    results->plan = g_array_new(FALSE, FALSE, sizeof(IbfTest));
    const bool read = read_file(results, path, true, error);
    g_array_sort(results->plan, ibf_tests_compare_rounds);
    return read;
}

static bool read_path(IbfResults *results, const char *path, unsigned depth, GError **error)
{
    g_autofree char *full = ibf_path_in(results->directory, path);
    if (!g_file_test(full, G_FILE_TEST_IS_DIR))
        return read_file(results, path, false, error);
    if (depth > MOST_DEPTH)
        return ibf_set_error(error, IBF_ERROR_LIMIT, "%s: results lie at most %d folders deep",
                             path, MOST_DEPTH);
    g_autoptr(GPtrArray) paths = ibf_folder_list(full, error);
    for (guint i = 0; paths && i < paths->len; i++) {
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        g_autofree char *shown = g_build_filename(path, name, NULL);
        if (!read_path(results, shown, depth + 1, error))
            return false;
    }
    return paths != NULL;
}

bool ibf_results_read(IbfResults *results, const char *path, GError **error)
{
    if (!results->tests) {
        results->tests = g_array_new(FALSE, FALSE, sizeof(IbfTest));
        results->not_run = g_array_new(FALSE, FALSE, sizeof(IbfTest));
    }
    return read_path(results, path, 0, error);
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    const IbfTest *x = a, *y = b;
    if (x->from != y->from)
        return x->from < y->from ? -1 : 1;
    return x->to != y->to ? (x->to > y->to) - (x->to < y->to) : x->offset - y->offset;
}

/* The tests of the plan, or listed in the results, that have no result anywhere. */
static uint32_t count_missing(const IbfResults *results)
{
    g_autoptr(GArray) run = g_array_copy(results->tests);
    g_autoptr(GArray) listed = g_array_copy(results->not_run);
    if (results->plan)
        g_array_append_vals(listed, results->plan->data, results->plan->len);
    g_array_sort(run, compare_paths);
    g_array_sort(listed, compare_paths);
    uint32_t missing = 0;
    for (guint i = 0; i < listed->len; i++) {
        const IbfTest *test = &g_array_index(listed, IbfTest, i);
        missing += (!i || compare_paths(test - 1, test)) &&
                   !g_array_binary_search(run, test, compare_paths, NULL);
    }
    return missing;
}

void ibf_results_add_findings(IbfFindings *findings, const IbfResults *results)
{
    const uint32_t not_run = count_missing(results);
    if (not_run)
        ibf_findings_add(findings, IBF_SEVERITY_UNDETERMINED, "tests-not-run",
                         "tests with no result, whose links may be untested: %u", not_run);
    if (results->unconnected)
        ibf_findings_add(
            findings, IBF_SEVERITY_UNDETERMINED, "tests-unconnected",
            "runs of perftest that never reached their other host, and so name none: %u",
            results->unconnected);
}

bool ibf_results_spare(const char *directory, const char *name, GError **error)
{
    g_autofree char *path = ibf_path_in(directory, name);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autoptr(IbfSource) source = ibf_source_open(directory, name, NULL);
    g_auto(IbfText) text = {0};
    /* A workbook, say. */
    if (!source || (source->size && !ibf_text_init(&text, source, NULL)))
        return ibf_set_error(
            error, IBF_ERROR_USAGE,
            "-o would overwrite %s, which cannot be read as text and may hold results; "
            "move it, or name another file",
            name);
    if (!source->size || g_str_has_prefix(text.buffer, "#!"))
        return true;
    /* In JSON, a rate before the expected one is locate's own account of a slow test. */
    if (g_regex_match_simple("\"measured_gbps\":\\s*+(?!null|[\\d.e+-]+,\\s*\"expected_gbps\")",
                             text.buffer, G_REGEX_RAW, 0) ||
        ibf_rows_are_filled(&text))
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "-o would overwrite the results in %s; move it, or name another file",
                             name);
    return true;
}
