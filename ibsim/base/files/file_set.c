/* One rename changes one name, so for a moment each name of the set is made a symbolic link through
 * WORK/current, which leads first to the old files and then to the new. Afterwards the new files
 * take the links' places. Unlike an exchange of folders, this works on NFS, in a mount point and in
 * somebody's working directory. What a kill leaves is a whole set, which the next writer tidies. */
#include "ibsim/base/files/file_set.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ibsim/base/arrays.h"
#include "ibsim/base/error.h"
#include "ibsim/base/files/source.h"

#define WORK ".ibfab-set"
#define OLD WORK "/old"
#define NEW WORK "/new"
#define CURRENT WORK "/current"
#define SPARE WORK "/link"

struct IbfFileSet {
    char *folder;
    int at; /* the folder, locked */
    bool made;
    IbfInputs *inputs;
    GPtrArray *names;   /* of the new files */
    GPtrArray *outputs; /* in the same order */
    GPtrArray *dropped;
};

static bool fail_folder(const IbfFileSet *set, GError **error)
{
    return ibf_set_error(error, IBF_ERROR_IO, "%s: cannot write: %s", set->folder,
                         g_strerror(errno));
}

static bool has_type(const IbfFileSet *set, const char *name, mode_t type)
{
    struct stat status;
    return fstatat(set->at, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           (status.st_mode & S_IFMT) == type;
}

static void remove_part(const IbfFileSet *set, const char *part)
{
    g_autofree char *path = g_build_filename(set->folder, part, NULL);
    g_autoptr(GPtrArray) files =
        has_type(set, part, S_IFDIR) ? ibf_folder_list_all(path, NULL) : NULL;
    for (guint i = 0; files && i < files->len; i++)
        unlink(files->pdata[i]);
    rmdir(path);
}

/* Puts the current files in place of the links to them, and removes WORK. */
static bool settle(const IbfFileSet *set, GError **error)
{
    if (!has_type(set, WORK, S_IFDIR))
        return true;
    g_autoptr(GPtrArray) paths = ibf_folder_list_all(set->folder, error);
    if (!paths)
        return false;
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        g_autofree char *current = g_build_filename(CURRENT, name, NULL);
        g_autofree char *target = g_file_read_link(paths->pdata[i], NULL);
        if (g_strcmp0(target, current) == 0 && renameat(set->at, current, set->at, name) != 0 &&
            (errno != ENOENT || unlinkat(set->at, name, 0) != 0))
            return fail_folder(set, error);
    }
    unlinkat(set->at, SPARE, 0);
    unlinkat(set->at, CURRENT, 0);
    remove_part(set, OLD);
    remove_part(set, NEW);
    unlinkat(set->at, WORK, AT_REMOVEDIR);
    return true;
}

IbfFileSet *ibf_file_set_new(const char *folder, IbfInputs *inputs, GError **error)
{
    g_autoptr(IbfFileSet) set = g_new(IbfFileSet, 1);
    *set = (IbfFileSet){
        .folder = g_strdup(folder),
        .inputs = inputs,
        .at = -1,
        .made = !g_file_test(folder, G_FILE_TEST_EXISTS),
        .names = g_ptr_array_new_with_free_func(g_free),
        .outputs = g_ptr_array_new_with_free_func((GDestroyNotify)ibf_output_free),
        .dropped = g_ptr_array_new_with_free_func(g_free),
    };
    if (g_mkdir_with_parents(folder, 0777) == 0)
        set->at = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (set->at < 0)
        return ibf_null_error(error, IBF_ERROR_IO, "%s: cannot make the folder: %s", folder,
                              g_strerror(errno));
    /* A file system with no locks still serves one writer. */
    flock(set->at, LOCK_EX);
    return settle(set, error) ? g_steal_pointer(&set) : NULL;
}

static bool can_replace(const IbfFileSet *set, const char *name, GError **error)
{
    struct stat status;
    return fstatat(set->at, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || S_ISREG(status.st_mode) ||
           ibf_set_error(error, IBF_ERROR_IO,
                         "%s/%s: is %s, so it cannot be replaced together with the other files",
                         set->folder, name, S_ISLNK(status.st_mode) ? "a link" : "no plain file");
}

IbfOutput *ibf_file_set_open(IbfFileSet *set, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(set->folder, name, NULL);
    IbfOutput *output =
        can_replace(set, name, error) ? ibf_output_open(path, set->inputs, error) : NULL;
    if (output) {
        g_ptr_array_add(set->names, g_strdup(name));
        g_ptr_array_add(set->outputs, output);
    }
    return output;
}

bool ibf_file_set_drop(IbfFileSet *set, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(set->folder, name, NULL);
    if (!can_replace(set, name, error) || !ibf_inputs_spare(set->inputs, path, error))
        return false;
    g_ptr_array_add(set->dropped, g_strdup(name));
    return true;
}

static bool gather_new(const IbfFileSet *set, GError **error)
{
    if ((mkdirat(set->at, WORK, 0777) != 0 && !has_type(set, WORK, S_IFDIR)) ||
        mkdirat(set->at, OLD, 0777) != 0 || mkdirat(set->at, NEW, 0777) != 0)
        return fail_folder(set, error);
    for (guint i = 0; i < set->names->len; i++) {
        g_autofree char *path = g_build_filename(set->folder, NEW, set->names->pdata[i], NULL);
        if (!ibf_output_commit_as(set->outputs->pdata[i], path, error))
            return false;
    }
    return true;
}

static bool put_link(const IbfFileSet *set, const char *name, const char *target)
{
    return symlinkat(target, set->at, SPARE) == 0 && renameat(set->at, SPARE, set->at, name) == 0;
}

/* Each name goes on leading to what it held, or to nothing. */
static bool divert(const IbfFileSet *set, const GPtrArray *names)
{
    IBF_EACH_POINTER (const char *, name, names) {
        g_autofree char *old = g_build_filename(OLD, name, NULL);
        g_autofree char *current = g_build_filename(CURRENT, name, NULL);
        if ((linkat(set->at, name, set->at, old, 0) != 0 && errno != ENOENT) ||
            !put_link(set, name, current))
            return false;
    }
    return true;
}

static bool remove_all(const IbfFileSet *set, const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++)
        if (unlinkat(set->at, names->pdata[i], 0) != 0 && errno != ENOENT)
            return false;
    return true;
}

/* For a file system with no links, such as FAT. A kill may leave part of a set, but never a mix. */
static bool replace_in_turn(const IbfFileSet *set)
{
    bool done = remove_all(set, set->dropped) && remove_all(set, set->names);
    for (guint i = 0; done && i < set->names->len; i++) {
        g_autofree char *fresh = g_build_filename(NEW, set->names->pdata[i], NULL);
        done = renameat(set->at, fresh, set->at, set->names->pdata[i]) == 0;
    }
    return done;
}

static bool change_over(const IbfFileSet *set)
{
    if (!put_link(set, CURRENT, "old"))
        return (errno == EPERM || errno == EOPNOTSUPP) && replace_in_turn(set);
    return divert(set, set->names) && divert(set, set->dropped) && put_link(set, CURRENT, "new");
}

bool ibf_file_set_commit(IbfFileSet *set, GError **error)
{
    const bool changed = gather_new(set, error) && (change_over(set) || fail_folder(set, error));
    return settle(set, changed ? error : NULL) && changed;
}

void ibf_file_set_free(IbfFileSet *set)
{
    if (!set)
        return;
    g_ptr_array_unref(set->outputs);
    g_ptr_array_unref(set->names);
    g_ptr_array_unref(set->dropped);
    if (set->made)
        rmdir(set->folder); /* which fails if it holds anything */
    if (set->at >= 0)
        close(set->at);
    g_free(set->folder);
    g_free(set);
}
