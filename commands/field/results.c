#include "commands/field/results.h"

#include <string.h>

void ibf_results_clear(IbfResults *results)
{
    g_clear_pointer(&results->tests, g_array_unref);
    g_clear_pointer(&results->plan, g_array_unref);
}

bool ibf_parse_amount(const char *word, double *value)
{
    char *end;
    *value = g_ascii_strtod(word, &end);
    return end != word && !*end && *value >= 0 && *value < 1e12;
}

static int compare_rounds(gconstpointer a, gconstpointer b)
{
    const IbfTest *one = a, *other = b;
    return (one->round > other->round) - (one->round < other->round);
}

bool ibf_results_read_plan(IbfResults *results, const char *path, GError **error)
{
    g_autoptr(IbfSource) source = ibf_source_open(results->directory, path, error);
    g_auto(IbfText) text = {0};
    if (!source || !ibf_text_init(&text, source, error))
        return false;
    g_auto(IbfProblems) problems = {.file = source->name};
    results->plan = g_array_new(FALSE, FALSE, sizeof(IbfTest));
    if (!ibf_results_read_rows(results, &text, results->plan, true, &problems))
        ibf_problems_add(&problems, 1, "not a plan: no row has the titles round, from and to");
    g_array_sort(results->plan, compare_rounds);
    return ibf_problems_check(&problems, error);
}

static bool read_file(IbfResults *results, const char *path, GError **error)
{
    g_autoptr(IbfSource) source = ibf_source_open(results->directory, path, error);
    g_auto(IbfText) text = {0};
    if (!source || !ibf_text_init(&text, source, error))
        return false;
    g_auto(IbfProblems) problems = {.file = source->name};
    if (strcasestr(text.buffer, "address:") && strcasestr(text.buffer, "QPN"))
        ibf_results_read_perftest(results, &text, &problems);
    else if (strcasestr(text.buffer, "bytes") && strcasestr(text.buffer, "usec") &&
             strcasestr(text.buffer, "MB/s"))
        ibf_results_read_tping(results, &text, &problems);
    else if (!ibf_results_read_rows(results, &text, results->tests, false, &problems))
        ibf_problems_add(&problems, 1,
                         "no results: expected CSV with the titles from, to and measured_gbps, the "
                         "output of ib_write_bw with its addresses, or the lines of tping");
    return ibf_problems_check(&problems, error);
}

bool ibf_results_read(IbfResults *results, const char *path, GError **error)
{
    if (!results->tests)
        results->tests = g_array_new(FALSE, FALSE, sizeof(IbfTest));
    g_autofree char *full = ibf_path_in(results->directory, path);
    if (!g_file_test(full, G_FILE_TEST_IS_DIR))
        return read_file(results, path, error);
    g_autoptr(GPtrArray) paths = ibf_folder_list(full, error);
    for (guint i = 0; paths && i < paths->len; i++) {
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        g_autofree char *shown = g_build_filename(path, name, NULL);
        if (g_file_test(paths->pdata[i], G_FILE_TEST_IS_REGULAR) &&
            !read_file(results, shown, error))
            return false;
    }
    return paths != NULL;
}
