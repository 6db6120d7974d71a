/* The entry for libFuzzer. FUZZ_TARGET names the target, and FUZZ_FOLDER an empty folder. */
#include <stdio.h>

#include "tests/fuzz/targets.h"

/* NOLINTBEGIN(readability-identifier-naming): libFuzzer sets the name. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    const FuzzTarget *target = fuzz_targets;
    while (target->name && g_strcmp0(target->name, g_getenv("FUZZ_TARGET")) != 0)
        target++;
    if (!target->name || !g_getenv("FUZZ_FOLDER"))
        g_error("FUZZ_TARGET must name a target, and FUZZ_FOLDER a folder");
    g_auto(FuzzRun) run = {target, g_getenv("FUZZ_FOLDER"), (const char *)data, size, NULL, NULL};
    fuzz_run(&run);
    if (run.fault) {
        fprintf(stderr, "fault: %s\n", run.fault);
        abort();
    }
    return 0;
}
/* NOLINTEND(readability-identifier-naming) */
