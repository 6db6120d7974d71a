#include "ibsim/base/files/inputs.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "ibsim/base/files/source.h"

struct IbfInputs {
    GHashTable *waiting; /* from a path that has not been looked at to its pattern */
    GHashTable *known;   /* from the identity of a file to its path */
    GHashTable *claimed;
};

IbfInputs *ibf_inputs_new(void)
{
    IbfInputs *inputs = g_atomic_rc_box_new(IbfInputs);
    *inputs = (IbfInputs){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return inputs;
}

IbfInputs *ibf_inputs_ref(IbfInputs *inputs)
{
    return g_atomic_rc_box_acquire(inputs);
}

static void clear_inputs(void *data)
{
    IbfInputs *inputs = data;
    g_hash_table_unref(inputs->waiting);
    g_hash_table_unref(inputs->known);
    g_hash_table_unref(inputs->claimed);
}

void ibf_inputs_unref(IbfInputs *inputs)
{
    g_atomic_rc_box_release_full(inputs, clear_inputs);
}

void ibf_inputs_add(IbfInputs *inputs, const char *path, const char *pattern)
{
    /* A folder that is read in two ways is spared whole. */
    const bool again = g_hash_table_contains(inputs->waiting, path) &&
                       g_hash_table_lookup(inputs->waiting, path) != pattern;
    g_hash_table_insert(inputs->waiting, g_strdup(path), again ? NULL : (void *)pattern);
}

/* NULL unless the path leads to a file of this type. */
static char *identify(const char *path, mode_t type)
{
    struct stat status;
    if (stat(path, &status) != 0 || (status.st_mode & S_IFMT) != type)
        return NULL;
    return g_strdup_printf("%" PRIxMAX ":%" PRIxMAX, (uintmax_t)status.st_dev,
                           (uintmax_t)status.st_ino);
}

static void learn_file(IbfInputs *inputs, const char *path)
{
    char *identity = identify(path, S_IFREG);
    if (identity)
        g_hash_table_insert(inputs->known, identity, g_strdup(path));
}

/* visited has the folders so far, since links may join them in a circle. */
static void learn(IbfInputs *inputs, const char *path, const char *pattern, GHashTable *visited)
{
    char *folder = identify(path, S_IFDIR);
    if (!folder) {
        learn_file(inputs, path);
        return;
    }
    g_autoptr(GPtrArray) entries =
        g_hash_table_add(visited, folder) ? ibf_folder_list(path, NULL) : NULL;
    g_autoptr(GRegex) names =
        pattern ? g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL) : NULL;
    for (guint i = 0; entries && i < entries->len; i++) {
        if (!names)
            learn(inputs, entries->pdata[i], NULL, visited);
        else if (g_regex_match(names, entries->pdata[i], 0, NULL))
            learn_file(inputs, entries->pdata[i]);
    }
}

bool ibf_inputs_spare(IbfInputs *inputs, const char *path, GError **error)
{
    g_autofree char *identity = inputs ? identify(path, S_IFREG) : NULL;
    if (!identity)
        return true;
    GHashTableIter each;
    g_hash_table_iter_init(&each, inputs->waiting);
    for (void *input, *pattern; g_hash_table_iter_next(&each, &input, &pattern);) {
        g_autoptr(GHashTable) visited =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        learn(inputs, input, pattern, visited);
        g_hash_table_iter_remove(&each);
    }
    /* A call may run again after an input has gone, and its inode may be another file's by then. */
    const char *input = g_hash_table_lookup(inputs->known, identity);
    g_autofree char *now = input ? identify(input, S_IFREG) : NULL;
    return !now || !g_str_equal(now, identity) ||
           ibf_set_error(error, IBF_ERROR_USAGE,
                         "%s: writing there would replace %s, which this command reads", path,
                         g_str_equal(input, path) ? "that file" : input);
}

bool ibf_inputs_claim(IbfInputs *inputs, const char *target, GError **error)
{
    return g_hash_table_add(inputs->claimed, g_strdup(target)) ||
           ibf_set_error(error, IBF_ERROR_USAGE, "%s: two outputs of this command would go there",
                         target);
}

void ibf_inputs_release(IbfInputs *inputs, const char *target)
{
    g_hash_table_remove(inputs->claimed, target);
}
