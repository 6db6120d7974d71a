/* The checks, and the program that runs the suites named by its arguments, or all. */
#include "tests/support/test.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ibsim/base/files/output.h"

static char context[256];
static GError *slot;
static char *folder;
static GPtrArray *paths;

G_GNUC_PRINTF(5, 6)
static bool report(bool held, bool fatal, const char *file, unsigned line, const char *format, ...)
{
    char message[4096] = "";
    if (!held) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *what = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        g_snprintf(message, sizeof message, "%s%s%s%s%s", context, *context ? ": " : "", what,
                   slot ? ": " : "", slot ? slot->message : "");
    }
    CU_assertImplementation(held, line, message, file, "", fatal);
    return held;
}

bool test_check(bool condition, const char *text, const char *file, unsigned line)
{
    return report(condition, false, file, line, "%s", text);
}

bool test_check_int(int64_t found, int64_t expected, const char *text, const char *file,
                    unsigned line)
{
    return report(found == expected, false, file, line,
                  "%s is %" G_GINT64_FORMAT ", not %" G_GINT64_FORMAT, text, found, expected);
}

bool test_check_near(double found, double expected, double tolerance, const char *text,
                     const char *file, unsigned line)
{
    return report(fabs(found - expected) <= tolerance, false, file, line, "%s is %.9g, not %.9g",
                  text, found, expected);
}

bool test_check_text(const char *found, const char *expected, bool part, const char *file,
                     unsigned line)
{
    const bool held = found && (part ? strstr(found, expected) != NULL : !strcmp(found, expected));
    return report(held, false, file, line, "'%s' %s '%s'", found ? found : "(null)",
                  part ? "lacks" : "is not", expected);
}

bool test_check_error(GError **error, IbfErrorCode code, const char *part, const char *file,
                      unsigned line)
{
    if (!*error)
        return test_check(false, "an error is set", file, line);
    const bool held = test_check_text((*error)->message, part, true, file, line) &&
                      test_check_int((*error)->code, code, "the error's code", file, line);
    g_clear_error(error);
    return held;
}

void test_stop(const char *text, const char *file, unsigned line)
{
    report(false, true, file, line, "%s", text);
    abort(); /* a fatal assertion has already left the test */
}

GError **test_error_slot(void)
{
    g_clear_error(&slot);
    return &slot;
}

void test_context(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
}

const char *test_file(const char *name, const char *text)
{
    char *path = g_build_filename(folder, name, NULL);
    g_ptr_array_add(paths, path);
    g_autofree char *parent = g_path_get_dirname(path);
    REQUIRE(g_mkdir_with_parents(parent, 0700) == 0);
    REQUIRE(!text || ibf_write_file(path, text, strlen(text), NULL, MUST));
    return path;
}

static void start_test(void)
{
    *context = '\0';
    g_clear_error(&slot);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

int main(int argc, char **argv)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    folder = g_dir_make_tmp("ibfab-test-XXXXXX", NULL);
    paths = g_ptr_array_new_with_free_func(g_free);
    if (!folder || CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;
    for (const TestSuite *suite = test_suites; suite->name; suite++) {
        if (argc > 1 && !g_strv_contains((const char *const *)argv + 1, suite->name))
            continue;
        CU_pSuite added =
            CU_add_suite_with_setup_and_teardown(suite->name, NULL, NULL, start_test, NULL);
        for (const TestCase *each = suite->cases; each->name; each++)
            CU_add_test(added, each->name, each->run);
    }
    CU_run_all_tests();
    for (CU_pFailureRecord each = CU_get_failure_list(); each; each = each->pNext)
        printf("%s:%u: %s: %s\n", each->strFileName, each->uiLineNumber, each->pTest->pName,
               each->strCondition);
    const unsigned failed = CU_get_number_of_tests_failed();
    printf("unit: %u ok, %u wrong\n", CU_get_number_of_tests_run() - failed, failed);
    CU_cleanup_registry();
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
