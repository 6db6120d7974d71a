/* A cabling sheet as an Excel workbook. Every worksheet that has a header is read. */
#include <string.h>

#include "ibsim/formats/format.h"
#include "ibsim/formats/sheet/sheet.h"
#include "ibsim/formats/sheet/workbook.h"

static unsigned recognise(IbfText *head G_GNUC_UNUSED, const IbfSource *source)
{
    return source->size > 4 && memcmp(source->data, "PK\3\4", 4) == 0 ? UINT16_MAX : 0;
}

static gboolean name_place(const GMatchInfo *match, GString *out, void *context)
{
    const GPtrArray *names = context;
    g_autofree char *digits = g_match_info_fetch(match, 0);
    const guint64 place = g_ascii_strtoull(digits, NULL, 10);
    if (place / IBF_WORKSHEET_STEP < names->len)
        g_string_append_printf(out, "%s!%u", (const char *)names->pdata[place / IBF_WORKSHEET_STEP],
                               (unsigned)(place % IBF_WORKSHEET_STEP));
    else
        g_string_append(out, digits);
    return FALSE;
}

/* Writes a row of a later worksheet as "Spines!12". */
static void name_places(const IbfSource *source, GPtrArray *names, char **message)
{
    g_autofree char *file = g_regex_escape_string(source->name, -1);
    g_autofree char *pattern = g_strdup_printf("(?:%s:|line )\\K\\d{8,10}\\b", file);
    g_autoptr(GRegex) places = g_regex_new(pattern, 0, 0, NULL);
    char *named = g_regex_replace_eval(places, *message, -1, 0, 0, name_place, names, NULL);
    if (named) {
        g_free(*message);
        *message = named;
    }
}

static bool read_xlsx(IbfFabric *fabric, const IbfSource *source, const IbfReadOptions *options,
                      GError **error)
{

    g_autoptr(IbfSheet) sheet = ibf_sheet_new(fabric, options->catalogue, source->name);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    if (!ibf_workbook_read(source, sheet, names, error))
        return false;
    const bool built = ibf_sheet_build(sheet, error);
    if (!built && error)
        name_places(source, names, &(*error)->message);
    for (uint32_t i = 0; names->len > 1 && i < ibf_findings_count(fabric->findings); i++) {
        IbfFinding *finding = (IbfFinding *)ibf_findings_get(fabric->findings, i);
        name_places(source, names, &finding->message);
        json_object_del(finding->evidence, "lines");
    }
    return built;
}

static bool write_xlsx(const IbfFabric *fabric, FILE *stream, IbfFindings *losses, GError **error)
{
    g_auto(IbfBoxes) boxes;
    ibf_boxes_init(&boxes, fabric, IBF_BOXES_SHEET, losses);
    g_autoptr(GPtrArray) cells = ibf_sheet_cells(&boxes);
    return ibf_workbook_write(cells, IBF_SHEET_COLUMNS, stream, error);
}

const IbfFormat ibf_format_xlsx = {
    .name = "xlsx",
    .extension = "xlsx",
    .recognise = recognise,
    .read = read_xlsx,
    .write = write_xlsx,
    .binary = true,
};
