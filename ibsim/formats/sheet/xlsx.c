/* A cabling sheet as an Excel workbook. Every worksheet that has a header is read. */
#include <string.h>

#include "ibsim/formats/format.h"
#include "ibsim/formats/sheet/sheet.h"
#include "ibsim/formats/sheet/workbook.h"

/* Messages carry one number for a place, so it holds the worksheet too, until they are shown. */
#define WORKSHEET_STEP 10000000U

typedef struct {
    IbfSheet *sheet;
    IbfFindings *findings;
    const char *file;
    GPtrArray *names; /* of the worksheets so far */
} Reader;

static unsigned recognise(IbfText *head G_GNUC_UNUSED, const IbfSource *source)
{
    return source->size > 4 && memcmp(source->data, "PK\3\4", 4) == 0 ? UINT16_MAX : 0;
}

static void start_worksheet(void *context, bool hidden)
{
    const Reader *reader = context;
    ibf_sheet_start_table(reader->sheet, hidden);
}

static void read_row(void *context, char **cells, size_t count, uint32_t number)
{
    const Reader *reader = context;
    ibf_sheet_add_row(reader->sheet, cells, count, reader->names->len * WORKSHEET_STEP + number);
}

static void end_worksheet(void *context, const char *name, bool hidden, bool empty)
{
    const Reader *reader = context;
    g_ptr_array_add(reader->names, g_strdup(name));
    if (!ibf_sheet_end_table(reader->sheet) && !empty)
        ibf_findings_add(reader->findings, IBF_SEVERITY_WARNING, "passed-over",
                         "%s: the worksheet '%s' %s, and is left out", reader->file, name,
                         hidden ? "is hidden" : "has no header with two devices and their ports");
}

static gboolean name_place(const GMatchInfo *match, GString *out, void *context)
{
    const GPtrArray *names = context;
    g_autofree char *digits = g_match_info_fetch(match, 0);
    const guint64 place = g_ascii_strtoull(digits, NULL, 10);
    if (place / WORKSHEET_STEP < names->len)
        g_string_append_printf(out, "%s!%u", (const char *)names->pdata[place / WORKSHEET_STEP],
                               (unsigned)(place % WORKSHEET_STEP));
    else
        g_string_append(out, digits);
    return FALSE;
}

/* Writes a row of a later worksheet as "Spines!12". */
static void name_places(const Reader *reader, char **message)
{
    g_autofree char *file = g_regex_escape_string(reader->file, -1);
    g_autofree char *pattern = g_strdup_printf("(?:%s:|line )\\K\\d{8,10}\\b", file);
    g_autoptr(GRegex) places = g_regex_new(pattern, 0, 0, NULL);
    char *named = g_regex_replace_eval(places, *message, -1, 0, 0, name_place, reader->names, NULL);
    if (named) {
        g_free(*message);
        *message = named;
    }
}

static bool read_xlsx(IbfFabric *fabric, const IbfSource *source, const IbfReadOptions *options,
                      GError **error)
{
    static const IbfWorkbookHandlers handlers = {start_worksheet, read_row, end_worksheet};
    g_autoptr(IbfSheet) sheet = ibf_sheet_new(fabric, options->catalogue, source->name);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    Reader reader = {sheet, fabric->findings, source->name, names};
    if (!ibf_workbook_read(source, &handlers, &reader, error))
        return false;
    const bool built = ibf_sheet_build(sheet, error);
    if (!built && error)
        name_places(&reader, &(*error)->message);
    for (uint32_t i = 0; names->len > 1 && i < ibf_findings_count(fabric->findings); i++) {
        IbfFinding *finding = (IbfFinding *)ibf_findings_get(fabric->findings, i);
        name_places(&reader, &finding->message);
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
