/* Replays the fuzzers' seeds, and the inputs that once showed a fault. */
#include <string.h>

#include "ibsim/base/files/source.h"
#include "tests/fuzz/targets.h"
#include "tests/support/test.h"

static void replay(const FuzzTarget *target, const char *path, const char *folder)
{
    test_context("%s", path);
    g_autofree char *data = NULL;
    size_t size;
    REQUIRE(g_file_get_contents(path, &data, &size, MUST));
    g_auto(FuzzRun) run = {target, folder, data, size, NULL, NULL};
    fuzz_run(&run);
    CHECK_TEXT(run.fault ? run.fault : "", "");
    /* A seed that is refused would leave the fuzzer outside the door. */
    if (!strstr(path, "/found-"))
        CHECK_TEXT(run.refusal ? run.refusal : "", "");
}

static void no_kept_input_shows_a_fault(void)
{
    const char *folder = test_file("fuzz", NULL);
    REQUIRE(g_mkdir_with_parents(folder, 0700) == 0);
    for (const FuzzTarget *target = fuzz_targets; target->name; target++) {
        g_autofree char *corpus = g_strconcat("tests/fuzz/corpus/", target->name, NULL);
        g_autoptr(GPtrArray) paths = ibf_folder_list(corpus, MUST);
        REQUIRE(paths && paths->len);
        for (guint i = 0; i < paths->len; i++)
            replay(target, paths->pdata[i], folder);
    }
}

const TestCase corpus_tests[] = {
    TEST(no_kept_input_shows_a_fault),
    {0},
};
