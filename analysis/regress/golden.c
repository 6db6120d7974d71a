#include "analysis/regress/golden.h"

#include <errno.h>
#include <string.h>

#include "analysis/regress/stat_diff.h"
#include "ibsim/base/files/output.h"
#include "ibsim/tables/record.h"
#include "ibsim/tables/write.h"

enum {
    MAX_ENTRIES = 20 /* listed, of those that differ */
};

char *ibf_golden_path(const IbfCaseRun *run, const char *extension)
{
    char *path = g_strconcat(run->folder, "/", run->definition->name, extension, NULL);
    if (!run->update)
        ibf_inputs_add(run->inputs, path, NULL);
    return path;
}

bool ibf_golden_prepare(const IbfCaseRun *run, const char *path, bool *exists, GError **error)
{
    *exists = g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *parent = g_path_get_dirname(path);
    if (!*exists && !run->update)
        ibf_case_fail(run->result, "%s is missing; --update writes it", path);
    if (!*exists && run->update && g_mkdir_with_parents(parent, 0777) != 0)
        return ibf_set_error(error, IBF_ERROR_IO, "%s: %s", parent, g_strerror(errno));
    return true;
}

/* After a comparison: is the golden file to be written? */
static bool settle(const IbfCaseRun *run, const char *what, bool exists, uint64_t differences)
{
    if (differences && !run->update)
        ibf_case_fail(run->result, "%" G_GUINT64_FORMAT " difference%s in %s", differences,
                      differences == 1 ? "" : "s", what);
    const bool write = run->update && (differences || !exists);
    if (write)
        run->result->status = MAX(run->result->status, IBF_CASE_UPDATED);
    return write;
}

static bool diff_stat(const IbfCaseRun *run, const char *path, const char *text, GError **error)
{
    g_autoptr(IbfSource) source = ibf_source_wrap(path, text, strlen(text), error);
    g_auto(IbfText) golden = {0}, found = {0};
    if (!source || !ibf_text_open(&golden, NULL, path, error) ||
        !ibf_text_init(&found, source, error))
        return false;
    ibf_stat_diff(run->result->differences, &golden, &found);
    return true;
}

bool ibf_golden_compare_stat(const IbfCaseRun *run, const char *text, GError **error)
{
    g_autofree char *path = ibf_golden_path(run, ".stat");
    bool exists;
    if (!ibf_golden_prepare(run, path, &exists, error) ||
        (exists && !diff_stat(run, path, text, error)))
        return false;
    return !settle(run, "the .stat file", exists, run->result->differences->len) ||
           ibf_write_file(path, text, strlen(text), run->inputs, error);
}

static uint64_t diff_row(const IbfCaseRun *run, const IbfFabric *fabric, const IbfPlane *plane,
                         uint32_t sw, const uint8_t *golden, const uint8_t *found, uint64_t count)
{
    for (const IbfDestination *to = plane->destinations;
         to < plane->destinations + plane->destination_count; to++) {
        for (uint32_t column = to->column; column < to->column + ibf_lid_count(to); column++) {
            if (golden[column] == found[column] || ++count > MAX_ENTRIES)
                continue;
            g_autofree char *lid = g_strdup_printf("LID %u", to->lid + column - to->column);
            ibf_case_differences_add(
                run->result->differences, fabric->nodes[plane->switches[sw].node].name, lid,
                ibf_case_integer(golden[column]), ibf_case_integer(found[column]));
        }
    }
    return count;
}

static bool diff_tables(const IbfCaseRun *run, const char *path, const IbfFabric *fabric,
                        const IbfRouting *routing, uint64_t *count, GError **error)
{
    g_autoptr(IbfRecord) record =
        ibf_record_read(fabric, NULL, (const char *const[]){path, NULL}, 0, error);
    g_autoptr(IbfRouting) golden = record ? ibf_record_routing(record, fabric, error) : NULL;
    for (uint32_t p = 0; golden && p < routing->graph->plane_count; p++)
        for (uint32_t sw = 0; sw < routing->graph->planes[p].switch_count; sw++)
            *count = diff_row(run, fabric, &routing->graph->planes[p], sw,
                              ibf_tables_row(&golden->tables[p], sw),
                              ibf_tables_row(&routing->tables[p], sw), *count);
    return golden != NULL;
}

bool ibf_golden_compare_tables(const IbfCaseRun *run, const IbfFabric *fabric,
                               const IbfRouting *routing, GError **error)
{
    g_autofree char *path = ibf_golden_path(run, ".lfts");
    bool exists;
    uint64_t count = 0;
    if (!ibf_golden_prepare(run, path, &exists, error))
        return false;
    /* Tables of a fabric that has since changed may not even load, and --update replaces them. */
    if (exists && !diff_tables(run, path, fabric, routing, &count, run->update ? NULL : error)) {
        if (!run->update)
            return false;
        count = 1;
    }
    return !settle(run, "the tables", exists, count) ||
           ibf_write_lfts(path, fabric, routing, run->inputs, error);
}
