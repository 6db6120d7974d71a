#include "ibsim/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ibsim/base/error.h"

struct IbfOutput {
    char *name;
    char *target;    /* name, with links followed */
    char *temporary; /* NULL when writing directly, and after the commit */
    FILE *stream;
};

static bool fail_write(const IbfOutput *output, GError **error)
{
    return ibf_fail(error, IBF_ERROR_IO, "%s: cannot write: %s", output->name,
                    g_strerror(errno ? errno : EIO));
}

static FILE *open_temporary(IbfOutput *output, const struct stat *existing)
{
    char *resolved = realpath(output->name, NULL);
    output->target = g_strdup(resolved ? resolved : output->name);
    free(resolved);
    g_autofree char *folder = g_path_get_dirname(output->target);
    g_autofree char *temporary = g_build_filename(folder, ".ibfab-XXXXXX", NULL);
    const int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return NULL;
    output->temporary = g_steal_pointer(&temporary);
    if (existing)
        fchmod(descriptor, existing->st_mode & 0777);
    return fdopen(descriptor, "w");
}

IbfOutput *ibf_output_open(const char *path, GError **error)
{
    g_autoptr(IbfOutput) output = g_new0(IbfOutput, 1);
    output->name = g_strdup(path);
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    output->stream = exists && !S_ISREG(status.st_mode)
                         ? fopen(path, "we")
                         : open_temporary(output, exists ? &status : NULL);
    if (!output->stream) {
        fail_write(output, error);
        return NULL;
    }
    return g_steal_pointer(&output);
}

FILE *ibf_output_stream(const IbfOutput *output)
{
    return output->stream;
}

bool ibf_output_flush(IbfOutput *output, GError **error)
{
    return (fflush(output->stream) == 0 && !ferror(output->stream)) || fail_write(output, error);
}

bool ibf_output_commit(IbfOutput *output, GError **error)
{
    const bool damaged = ferror(output->stream);
    if (fclose(g_steal_pointer(&output->stream)) != 0 || damaged ||
        (output->temporary && rename(output->temporary, output->target) != 0))
        return fail_write(output, error);
    g_clear_pointer(&output->temporary, g_free);
    return true;
}

void ibf_output_free(IbfOutput *output)
{
    if (!output)
        return;
    if (output->stream)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    g_free(output->temporary);
    g_free(output->target);
    g_free(output->name);
    g_free(output);
}

bool ibf_write_file(const char *path, const void *bytes, size_t size, GError **error)
{
    g_autoptr(IbfOutput) output = ibf_output_open(path, error);
    if (!output)
        return false;
    fwrite(bytes, 1, size, output->stream);
    return ibf_output_commit(output, error);
}
