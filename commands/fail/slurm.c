#include "commands/fail/slurm.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ibsim/base/arrays.h"
#include "ibsim/base/files/output.h"
#include "ibsim/base/monitor.h"

enum {
    POLL_MILLISECONDS = 200
};

/* The library may be running inside another program, such as tclsh. */
static char *find_program(void)
{
    g_autofree char *own = g_file_read_link("/proc/self/exe", NULL);
    return own && g_str_has_suffix(own, "/ibfab") ? g_steal_pointer(&own)
                                                  : g_find_program_in_path("ibfab");
}

static void add_word(GString *script, const char *prefix, const char *text)
{
    g_autofree char *word = g_strconcat(prefix, text, NULL);
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(script, " %s", quoted);
}

static bool add_options(GString *script, const IbfCall *call, GError **error)
{
    static const char *const own[] = {"slurm", "sbatch", "json", "csv", "output", NULL};
    IBF_EACH (const IbfArgument *, argument, call->arguments) {
        const IbfOption *option = argument->option;
        if (g_strv_contains(own, option->name))
            continue;
        if (!argument->text || g_str_equal(argument->text, "-"))
            return ibf_set_error(error, IBF_ERROR_USAGE,
                                 "--slurm needs the %s in a file that jobs can read", option->name);
        g_autofree char *prefix = g_strconcat("--", option->name, "=", NULL);
        if (option->type == IBF_OPTION_FLAG && argument->number != 0)
            add_word(script, "--", option->name);
        else if (option->type != IBF_OPTION_FLAG && !option->positional)
            add_word(script, prefix, argument->text);
    }
    return true;
}

static bool write_script(const IbfCall *call, const char *path, uint32_t shards, GError **error)
{
    g_autofree char *program = find_program();
    if (!program)
        return ibf_set_error(error, IBF_ERROR_USAGE, "--slurm needs ibfab on the PATH");
    g_autofree char *directory =
        g_canonicalize_filename(call->directory ? call->directory : ".", NULL);
    g_autoptr(GString) script = g_string_new("#!/bin/sh\ncd");
    add_word(script, "", directory);
    g_string_append(script, " || exit 2\n");
    add_word(script, "", program);
    g_string_append(script, " fail");
    if (!add_options(script, call, error))
        return false;
    if (!ibf_call_has(call, "threads"))
        g_string_append(script, " --threads \"${SLURM_CPUS_PER_TASK:-1}\"");
    g_string_append_printf(script, " --shard \"$SLURM_ARRAY_TASK_ID/%u\" --", shards);
    add_word(script, "", ibf_call_text(call, "fabric", ""));
    g_string_append(script,
                    "\n# Status 1 is a fault in the fabric, not in the job.\n[ $? -le 1 ]\n");
    return ibf_write_file(path, script->str, script->len, call->inputs, error);
}

/* With --parsable, the first line that starts with a digit is the job's number. */
static void cancel(const char *said)
{
    g_autoptr(GRegex) pattern = g_regex_new("^\\d+", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, said, 0, &match))
        return;
    g_autofree char *job = g_match_info_fetch(match, 0);
    g_spawn_sync(NULL, (char *[]){"scancel", job, NULL}, NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                 NULL, NULL, NULL, NULL, NULL, NULL);
}

/* Gathers what sbatch says until it ends. If the caller stops, the array is cancelled. */
static int await(GPid child, int output, IbfMonitor *monitor, GString *said)
{
    for (bool stopping = false;;) {
        GPollFD source = {.fd = output, .events = G_IO_IN};
        char bytes[512];
        if (g_poll(&source, 1, POLL_MILLISECONDS) > 0) {
            const ssize_t size = read(output, bytes, sizeof bytes);
            if (size == 0 || (size < 0 && errno != EINTR))
                break;
            g_string_append_len(said, bytes, MAX(size, 0));
        } else if (!ibf_monitor_step(monitor, "waiting for Slurm", 0, 1) && !stopping) {
            stopping = true;
            kill(child, SIGTERM);
        }
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!ibf_monitor_check(monitor, NULL))
        cancel(said->str);
    return status;
}

bool ibf_fail_submit(const IbfCall *call, const char *folder, uint32_t shards, char **trouble,
                     GError **error)
{
    g_autofree char *home = g_canonicalize_filename(folder, NULL);
    g_autofree char *script = g_build_filename(home, "job.sh", NULL);
    if (!write_script(call, script, shards, error))
        return false;
    g_autofree char *array = g_strdup_printf("--array=1-%u", shards);
    g_autofree char *cores = g_strdup_printf("--cpus-per-task=%u", MAX(ibf_call_threads(call), 1));
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "sbatch", "--job-name=ibfab-fail", "--output=shard-%a.log",
                            cores, NULL);
    g_auto(GStrv) extras = ibf_call_texts(call, "sbatch");
    g_strv_builder_addv(builder, (const char **)extras);
    g_strv_builder_add_many(builder, "--parsable", "--wait", array, script, NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);

    int ends[2];
    if (pipe(ends) != 0)
        return ibf_set_error(error, IBF_ERROR_IO, "cannot run sbatch: %s", g_strerror(errno));
    GPid child;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GString) said = g_string_new(NULL);
    IbfMonitor *monitor = ibf_context_monitor(call->context);
    const bool started =
        g_spawn_async_with_fds(home, words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                               NULL, NULL, &child, -1, ends[1], ends[1], &cause);
    close(ends[1]);
    const int status = started ? await(child, ends[0], monitor, said) : 0;
    close(ends[0]);
    if (!started)
        return ibf_set_error(error, IBF_ERROR_IO, "--slurm: %s", cause->message);
    if (status != 0)
        *trouble = g_strdup_printf(
            "the job array failed; any logs are in that folder, and sbatch said: %s",
            g_strstrip(said->str));
    return ibf_monitor_check(monitor, error);
}
