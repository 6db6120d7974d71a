#include "ibsim/base/files/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct IbfOutput {
    char *name;
    char *target;    /* name, with links followed */
    char *temporary; /* the name that the file has until the commit, if any */
    int nameless;    /* a descriptor of the file while it has no name, else -1 */
    FILE *stream;
    IbfInputs *inputs;
    char *claim; /* its file among the inputs' claims, or NULL */
};

static bool fail_write(const IbfOutput *output, GError **error)
{
    return ibf_set_error(error, IBF_ERROR_IO, "%s: cannot write: %s", output->name,
                         g_strerror(errno ? errno : EIO));
}

/* A file with no name vanishes however the process ends. Some file systems, such as NFS, have none,
 * and only /proc can give one a name. */
static int create_temporary(IbfOutput *output, const char *folder)
{
    if (access("/proc/self/fd", X_OK) == 0)
        output->nameless = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (output->nameless >= 0)
        return fcntl(output->nameless, F_DUPFD_CLOEXEC, 0);
    g_autofree char *temporary = g_build_filename(folder, ".ibfab-XXXXXX", NULL);
    const int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor >= 0)
        output->temporary = g_steal_pointer(&temporary);
    return descriptor;
}

static FILE *open_temporary(IbfOutput *output, const struct stat *existing)
{
    /* A rename would replace even a file that is write-protected. */
    if (existing && access(output->name, W_OK) != 0)
        return NULL;
    char *resolved = realpath(output->name, NULL);
    output->target = g_strdup(resolved ? resolved : output->name);
    free(resolved);
    g_autofree char *folder = g_path_get_dirname(output->target);
    const int descriptor = create_temporary(output, folder);
    if (descriptor < 0)
        return NULL;
    if (existing)
        fchmod(descriptor, existing->st_mode & 0777);
    return fdopen(descriptor, "w");
}

/* These may lead to a regular file, but one that the caller's shell has opened. */
static bool names_descriptor(const char *path)
{
    return g_str_has_prefix(path, "/dev/std") || g_str_has_prefix(path, "/dev/fd/") ||
           g_str_has_prefix(path, "/proc/self/fd/");
}

static bool claim(IbfOutput *output, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(output->target);
    g_autofree char *name = g_path_get_basename(output->target);
    char *resolved = realpath(folder, NULL);
    g_autofree char *target = g_build_filename(resolved ? resolved : folder, name, NULL);
    free(resolved);
    if (ibf_inputs_claim(output->inputs, target, error))
        output->claim = g_steal_pointer(&target);
    return output->claim != NULL;
}

IbfOutput *ibf_output_open(const char *path, IbfInputs *inputs, GError **error)
{
    if (!ibf_inputs_spare(inputs, path, error))
        return NULL;
    g_autoptr(IbfOutput) output = g_new(IbfOutput, 1);
    *output = (IbfOutput){.name = g_strdup(path), .nameless = -1, .inputs = inputs};
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    output->stream = exists && (!S_ISREG(status.st_mode) || names_descriptor(path))
                         ? fopen(path, "ae")
                         : open_temporary(output, exists ? &status : NULL);
    if (!output->stream) {
        fail_write(output, error);
        return NULL;
    }
    return !inputs || !output->target || claim(output, error) ? g_steal_pointer(&output) : NULL;
}

/* A link cannot replace a file, so one that does takes a temporary name first. */
static bool give_name(IbfOutput *output)
{
    g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", output->nameless);
    if (linkat(AT_FDCWD, self, AT_FDCWD, output->target, AT_SYMLINK_FOLLOW) == 0)
        return true;
    g_autofree char *folder = g_path_get_dirname(output->target);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *temporary = g_strconcat(folder, "/.ibfab-", unique, NULL);
    if (linkat(AT_FDCWD, self, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW) != 0)
        return false;
    output->temporary = g_steal_pointer(&temporary);
    return true;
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
    /* Some inputs are known only once others, which name them, have been read. */
    const int cause = errno;
    if (!ibf_inputs_spare(output->inputs, output->name, error))
        return false;
    errno = cause;
    const bool damaged = ferror(output->stream);
    if (fclose(g_steal_pointer(&output->stream)) != 0 || damaged ||
        (output->nameless >= 0 && !give_name(output)) ||
        (output->temporary && rename(output->temporary, output->target) != 0))
        return fail_write(output, error);
    g_clear_pointer(&output->temporary, g_free);
    return true;
}

bool ibf_output_commit_as(IbfOutput *output, const char *path, GError **error)
{
    g_free(output->target);
    output->target = g_strdup(path);
    return ibf_output_commit(output, error);
}

void ibf_output_free(IbfOutput *output)
{
    if (!output)
        return;
    if (output->stream)
        fclose(output->stream);
    if (output->nameless >= 0)
        close(output->nameless);
    if (output->temporary)
        unlink(output->temporary);
    if (output->claim)
        ibf_inputs_release(output->inputs, output->claim);
    g_free(output->claim);
    g_free(output->temporary);
    g_free(output->target);
    g_free(output->name);
    g_free(output);
}

bool ibf_write_file(const char *path, const void *bytes, size_t size, IbfInputs *inputs,
                    GError **error)
{
    g_autoptr(IbfOutput) output = ibf_output_open(path, inputs, error);
    if (!output)
        return false;
    fwrite(bytes, 1, size, output->stream);
    return ibf_output_commit(output, error);
}
