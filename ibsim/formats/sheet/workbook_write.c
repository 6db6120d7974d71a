/* The least that makes a workbook: five fixed parts, and a worksheet with its strings inline. */
#include <archive.h>
#include <archive_entry.h>
#include <libxml/xmlwriter.h>
#include <string.h>

#include "ibsim/formats/sheet/workbook.h"

#define DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n"
#define SCHEMAS "http://schemas.openxmlformats.org/"
#define MAIN "xmlns=\"" SCHEMAS "spreadsheetml/2006/main\""
#define RELATION SCHEMAS "officeDocument/2006/relationships"
#define RELATIONSHIPS DECLARATION "<Relationships xmlns=\"" SCHEMAS "package/2006/relationships\">"
#define MEDIA "application/vnd.openxmlformats-"

enum {
    MAX_LETTERS = 26,
    MAX_CELL_LENGTH = 32767,
    MAX_WIDTH = 60,
};

static const struct {
    const char *path, *text;
} fixed_parts[] = {
    {"[Content_Types].xml",
     DECLARATION "<Types xmlns=\"" SCHEMAS "package/2006/content-types\">"
                 "<Default Extension=\"rels\" ContentType=\"" MEDIA "package.relationships+xml\"/>"
                 "<Default Extension=\"xml\" ContentType=\"application/xml\"/>"
                 "<Override PartName=\"/xl/workbook.xml\" "
                 "ContentType=\"" MEDIA "officedocument.spreadsheetml.sheet.main+xml\"/>"
                 "<Override PartName=\"/xl/styles.xml\" "
                 "ContentType=\"" MEDIA "officedocument.spreadsheetml.styles+xml\"/>"
                 "<Override PartName=\"/xl/worksheets/sheet1.xml\" "
                 "ContentType=\"" MEDIA "officedocument.spreadsheetml.worksheet+xml\"/></Types>"},
    {"_rels/.rels", RELATIONSHIPS "<Relationship Id=\"rId1\" Type=\"" RELATION "/officeDocument\" "
                                  "Target=\"xl/workbook.xml\"/></Relationships>"},
    {"xl/workbook.xml", DECLARATION
     "<workbook " MAIN " xmlns:r=\"" RELATION "\"><bookViews><workbookView/></bookViews>"
     "<sheets><sheet name=\"Cables\" sheetId=\"1\" r:id=\"rId1\"/></sheets></workbook>"},
    {"xl/_rels/workbook.xml.rels", RELATIONSHIPS
     "<Relationship Id=\"rId1\" Type=\"" RELATION "/worksheet\" Target=\"worksheets/sheet1.xml\"/>"
     "<Relationship Id=\"rId2\" Type=\"" RELATION "/styles\" Target=\"styles.xml\"/>"
     "</Relationships>"},
    /* Style 1 is bold. Style 2 is text, so that an edited 1/7 does not turn into a date. */
    {"xl/styles.xml", DECLARATION
     "<styleSheet " MAIN "><fonts count=\"2\"><font><sz val=\"11\"/><name val=\"Calibri\"/></font>"
     "<font><b/><sz val=\"11\"/><name val=\"Calibri\"/></font></fonts><fills count=\"2\">"
     "<fill><patternFill patternType=\"none\"/></fill>"
     "<fill><patternFill patternType=\"gray125\"/></fill></fills>"
     "<borders count=\"1\"><border><left/><right/><top/><bottom/><diagonal/></border></borders>"
     "<cellStyleXfs count=\"1\"><xf numFmtId=\"0\" fontId=\"0\" fillId=\"0\" borderId=\"0\"/>"
     "</cellStyleXfs><cellXfs count=\"3\">"
     "<xf numFmtId=\"0\" fontId=\"0\" fillId=\"0\" borderId=\"0\" xfId=\"0\"/>"
     "<xf numFmtId=\"0\" fontId=\"1\" fillId=\"0\" borderId=\"0\" xfId=\"0\" applyFont=\"1\"/>"
     "<xf numFmtId=\"49\" fontId=\"0\" fillId=\"0\" borderId=\"0\" xfId=\"0\" "
     "applyNumberFormat=\"1\"/></cellXfs><cellStyles count=\"1\">"
     "<cellStyle name=\"Normal\" xfId=\"0\" builtinId=\"0\"/></cellStyles></styleSheet>"},
};

static int gather(void *rows, const char *bytes, int size)
{
    g_string_append_len((GString *)rows, bytes, size);
    return size;
}

/* A character that XML cannot hold is "_x001B_", and so an underscore before an x needs it too. */
static const xmlChar *encode(GString *out, const char *text)
{
    g_string_truncate(out, 0);
    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        const gunichar code = g_utf8_get_char(c);
        if (code < ' ' || code == 0xFFFE || code == 0xFFFF || (code == '_' && c[1] == 'x'))
            g_string_append_printf(out, "_x%04X_", code);
        else
            g_string_append_len(out, c, g_utf8_next_char(c) - c);
    }
    return BAD_CAST out->str;
}

static void write_row(xmlTextWriter *xml, uint32_t number, char *const *cells, unsigned columns,
                      GString *scratch)
{
    char place[16];
    g_snprintf(place, sizeof place, "A%u", number);
    xmlTextWriterStartElement(xml, BAD_CAST "row");
    xmlTextWriterWriteAttribute(xml, BAD_CAST "r", BAD_CAST place + 1);
    for (unsigned i = 0; i < columns; i++, place[0]++) {

        xmlTextWriterStartElement(xml, BAD_CAST "c");
        xmlTextWriterWriteAttribute(xml, BAD_CAST "r", BAD_CAST place);
        if (i == 0 && number > 1) {
            xmlTextWriterWriteElement(xml, BAD_CAST "v", BAD_CAST cells[i]);
        } else {
            xmlTextWriterWriteAttribute(xml, BAD_CAST "s", BAD_CAST(number == 1 ? "1" : "2"));
            xmlTextWriterWriteAttribute(xml, BAD_CAST "t", BAD_CAST "inlineStr");
            xmlTextWriterStartElement(xml, BAD_CAST "is");
            xmlTextWriterWriteElement(xml, BAD_CAST "t", encode(scratch, cells[i]));
            xmlTextWriterEndElement(xml);
        }
        xmlTextWriterEndElement(xml);
    }
    xmlTextWriterEndElement(xml);
}

/* The caller frees the text. */
static char *worksheet_of(const GPtrArray *cells, unsigned columns, const size_t *widths)
{
    const uint32_t rows = cells->len / columns;
    g_autofree char *range = g_strdup_printf("A1:%c%u", 'A' + columns - 1, rows);
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    DECLARATION
                    "<worksheet " MAIN "><dimension ref=\"%s\"/><sheetViews>"
                    "<sheetView workbookViewId=\"0\"><pane ySplit=\"1\" topLeftCell=\"A2\" "
                    "activePane=\"bottomLeft\" state=\"frozen\"/></sheetView></sheetViews><cols>",
                    range);
    for (unsigned i = 1; i <= columns; i++)
        g_string_append_printf(text, "<col min=\"%u\" max=\"%u\" width=\"%zu\" customWidth=\"1\"/>",
                               i, i, MIN(widths[i - 1], MAX_WIDTH) + 4);
    g_string_append(text, "</cols><sheetData>");
    xmlTextWriter *xml = xmlNewTextWriter(xmlOutputBufferCreateIO(gather, NULL, text, NULL));
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (uint32_t row = 0; row < rows; row++)
        write_row(xml, row + 1, (char *const *)cells->pdata + (size_t)row * columns, columns,
                  scratch);
    xmlFreeTextWriter(xml);
    g_string_append_printf(text, "</sheetData><autoFilter ref=\"%s\"/></worksheet>", range);
    return g_string_free(text, FALSE);
}

/* With no time set, each entry gets the earliest date that zip has. */
static bool add_part(struct archive *zip, const char *path, const char *text)
{
    const size_t size = strlen(text);
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, path);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)size);
    const bool added = archive_write_header(zip, entry) == ARCHIVE_OK &&
                       archive_write_data(zip, text, size) == (la_ssize_t)size;
    archive_entry_free(entry);
    return added;
}

bool ibf_workbook_write(const GPtrArray *cells, unsigned columns, FILE *stream, GError **error)
{
    size_t widths[MAX_LETTERS] = {0};
    bool fits = cells->len / columns <= IBF_MAX_WORKSHEET_ROWS;
    for (guint i = 0; i < cells->len; i++) {
        const size_t width = (size_t)g_utf8_strlen(cells->pdata[i], -1);
        widths[i % columns] = MAX(widths[i % columns], width);
        fits &= width <= MAX_CELL_LENGTH;
    }
    if (!fits)
        return ibf_set_error(
            error, IBF_ERROR_LIMIT,
            "a worksheet holds %d rows, and a cell %d characters; CSV has no such limit",
            IBF_MAX_WORKSHEET_ROWS, MAX_CELL_LENGTH);
    g_autofree char *worksheet = worksheet_of(cells, columns, widths);
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_set_format_option(zip, "zip", "compression-level", "3");
    /* Padding after the zip's directory would make it a damaged file to some readers. */
    archive_write_set_bytes_in_last_block(zip, 1);
    bool done = archive_write_open_FILE(zip, stream) == ARCHIVE_OK;
    for (size_t i = 0; done && i < G_N_ELEMENTS(fixed_parts); i++)
        done = add_part(zip, fixed_parts[i].path, fixed_parts[i].text);
    done = done && add_part(zip, "xl/worksheets/sheet1.xml", worksheet) &&
           archive_write_close(zip) == ARCHIVE_OK;
    if (!done)
        g_set_error(error, IBF_ERROR, IBF_ERROR_IO, "cannot write the workbook: %s",
                    archive_errno(zip) > 0      ? g_strerror(archive_errno(zip))
                    : archive_error_string(zip) ? archive_error_string(zip)
                                                : "unknown cause");
    archive_write_free(zip);
    return done;
}
