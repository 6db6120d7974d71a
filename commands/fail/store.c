#include "commands/fail/store.h"

#include <errno.h>
#include <fcntl.h>

#include "ibsim/base/error.h"
#include "ibsim/base/text/text.h"
#include "report/fail.h"

static const char format_name[] = "ibfab-sweep";

void ibf_store_clear(IbfStore *store)
{
    if (store->file)
        fclose(store->file);
    json_decref(store->header);
    json_decref(store->rows);
    g_free(store->folder);
    g_free(store->path);
}

json_t *ibf_store_header(const char *key, const char *fabric, const json_t *sweep)
{
    return json_pack("{s:s, s:i, s:s, s:s, s:o, s:o}", "format", format_name, "version",
                     IBF_STORE_VERSION, "release", IBF_VERSION, "key", key, "fabric",
                     ibf_json_text(fabric), "sweep", json_deep_copy(sweep));
}

json_t *ibf_store_get(const IbfStore *store, uint32_t index)
{
    json_t *row = json_array_get(store->rows, index);
    return json_is_object(row) ? row : NULL;
}

static void keep(IbfStore *store, uint32_t index, json_t *row)
{
    if (!store->rows)
        store->rows = json_array();
    while (json_array_size(store->rows) <= index)
        json_array_append_new(store->rows, json_null());
    json_array_set(store->rows, index, row);
}

/* These two return what is wrong, or NULL. */

static char *take_header(IbfStore *store, json_t *header)
{
    const long long version = ibf_get_integer(header, "version");
    if (!g_str_equal(ibf_get_text(header, "format"), format_name) || version < 1)
        return g_strdup("this is not a stored sweep");
    if (version > IBF_STORE_VERSION)
        return g_strdup_printf("this is version %lld of the format, but ibfab %s reads up to %d",
                               version, IBF_VERSION, IBF_STORE_VERSION);
    if (!*ibf_get_text(header, "key") || !json_is_object(json_object_get(header, "sweep")))
        return g_strdup("the header lacks its key or its sweep");
    if (!store->header)
        store->header = json_incref(header);
    if (g_str_equal(ibf_get_text(header, "key"), ibf_get_text(store->header, "key")))
        return NULL;
    return g_strdup("these results are of another sweep (the fabric, tables, options or release "
                    "differ); give each sweep a folder of its own");
}

static char *take_row(IbfStore *store, const json_t *line)
{
    const json_t *index = json_object_get(line, "index");
    const json_int_t place = json_integer_value(index);
    const json_t *count = json_object_get(json_object_get(store->header, "sweep"), "count");
    json_t *row = json_object_get(line, "row");
    IbfImpact impact;
    if (!json_is_integer(index) || place < 0 || place >= IBF_MAX_SCENARIOS ||
        (count && place >= json_integer_value(count)) || !ibf_impact_read(row, &impact))
        return g_strdup("this is not a scenario of the sweep");
    const json_t *known = ibf_store_get(store, (uint32_t)place);
    if (known && !json_equal(known, row))
        return g_strdup_printf("scenario %lld is stored twice, with different results", place);
    keep(store, (uint32_t)place, row);
    return NULL;
}

static bool read_file(IbfStore *store, const char *path, GError **error)
{
    g_autoptr(IbfSource) source = ibf_source_open(NULL, path, error);
    g_auto(IbfText) text = {0};
    if (!source || !ibf_text_init(&text, source, error))
        return false;
    const bool cut = source->size && !strchr("\r\n", source->data[source->size - 1]);
    bool has_header = false;
    for (char *line = ibf_text_line(&text), *next; line; line = next) {
        const uint32_t number = text.line;
        next = ibf_text_line(&text);
        json_error_t problem;
        g_autoptr(json_t) value = json_loads(line, 0, &problem);
        /* A run that is killed, or still at work, may have written part of its last line. */
        if (!*g_strstrip(line) || (!value && cut && !next))
            continue;
        g_autofree char *cause = !value       ? g_strdup(problem.text)
                                 : has_header ? take_row(store, value)
                                              : take_header(store, value);
        if (cause)
            return ibf_set_error(error, IBF_ERROR_INPUT, "%s:%u: %s", path, number, cause);
        has_header = true;
    }
    return true;
}

bool ibf_store_read(IbfStore *store, GError **error)
{
    if (store->header && g_mkdir_with_parents(store->folder, 0777) != 0)
        return ibf_set_error(error, IBF_ERROR_IO, "cannot make %s: %s", store->folder,
                             g_strerror(errno));
    g_autoptr(GPtrArray) paths = ibf_folder_list(store->folder, error);
    for (guint i = 0; paths && i < paths->len; i++)
        if (g_str_has_suffix(paths->pdata[i], ".jsonl") &&
            !read_file(store, paths->pdata[i], error))
            return false;
    return paths && (store->header || ibf_set_error(error, IBF_ERROR_USAGE,
                                                    "%s holds no stored sweep", store->folder));
}

static bool write_line(const IbfStore *store, const json_t *value)
{
    g_autofree char *line = json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII);
    return fprintf(store->file, "%s\n", line) > 0 && fflush(store->file) == 0;
}

static bool start_file(IbfStore *store)
{
    g_free(store->path);
    store->path = g_build_filename(store->folder, "rows-XXXXXX.jsonl", NULL);
    const int descriptor = g_mkstemp_full(store->path, O_WRONLY | O_CLOEXEC, 0666);
    store->file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    return store->file && write_line(store, store->header);
}

bool ibf_store_put(IbfStore *store, uint32_t index, json_t *row, GError **error)
{
    g_autoptr(json_t) line = json_pack("{s:I, s:o}", "index", (json_int_t)index, "row", row);
    keep(store, index, row);
    /* Nothing may follow a line that was written in part. */
    if (!store->folder ||
        ((store->file ? !ferror(store->file) : start_file(store)) && write_line(store, line)))
        return true;
    return ibf_set_error(error, IBF_ERROR_IO, "cannot write %s: %s", store->path,
                         g_strerror(errno));
}
