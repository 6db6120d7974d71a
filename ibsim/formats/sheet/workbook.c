/* A workbook is a zip archive: xl/workbook.xml lists the worksheets, a file of relationships says
 * where each is, and most cells refer to a table of shared strings. */
#include "ibsim/formats/sheet/workbook.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "ibsim/base/text/cell.h"
#include "ibsim/base/text/text.h"
#include "ibsim/base/text/xml.h"
#include "ibsim/formats/sheet/reader.h"

enum {
    /* Parts, shared strings and merged cells can each be used many times over. So many bytes may be
     * handled for each that was unzipped, beyond a floor for small workbooks. */
    MAX_REUSE = 16,
    FREE_BYTES = 64 << 20,
    LAST_DAY = 73050, /* of 2099, as a spreadsheet counts */
};

typedef struct {
    const char *name, *relationship;
    bool hidden;
} Worksheet;

typedef struct {
    uint32_t row, column; /* from 1, and from 0 */
    const char *text;
} Cell;

/* The first column of a merged range. */
typedef struct {
    uint32_t first_row, last_row, column;
} Merge;

typedef struct {
    const IbfSource *source;
    GHashTable *parts;   /* GBytes by path */
    GHashTable *targets; /* paths by relationship */
    const char *strings_path, *styles_path;
    GHashTable *date_formats; /* the ids of the workbook's own */
    GByteArray *shows_date;   /* by style */
    GArray *worksheets, *cells, *merges;
    GPtrArray *shared;
    GStringChunk *chunk;
    GString *text;
    Cell cell;
    int64_t allowance; /* in bytes */
    char type;         /* the first letter of the cell's: 'n' for a number, 'e' for an error */
    bool is_shared, is_date, is_formula, in_cell_styles, in_phonetics, damaged;
} Workbook;

static void clear_workbook(Workbook *book)
{
    g_hash_table_unref(book->parts);
    g_hash_table_unref(book->targets);
    g_hash_table_unref(book->date_formats);
    g_byte_array_unref(book->shows_date);
    g_array_unref(book->worksheets);
    g_array_unref(book->cells);
    g_array_unref(book->merges);
    g_ptr_array_unref(book->shared);
    g_string_chunk_free(book->chunk);
    g_string_free(book->text, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Workbook, clear_workbook)

/* A name that the locale cannot spell draws a warning, and is none of the parts that are read. */
static int next_part(struct archive *archive, struct archive_entry **entry)
{
    const int status = archive_read_next_header(archive, entry);
    return status == ARCHIVE_WARN ? ARCHIVE_OK : status;
}

static bool spend(Workbook *book, size_t bytes, GError **error)
{
    book->allowance -= (int64_t)bytes;
    return book->allowance >= 0 ||
           ibf_set_error(error, IBF_ERROR_LIMIT,
                         "%s: its repeated text is over %d times its own size", book->source->name,
                         MAX_REUSE);
}

static bool unzip(Workbook *book, GError **error)
{
    const IbfSource *source = book->source;
    struct archive *archive = archive_read_new();
    archive_read_support_format_zip_seekable(archive);
    int status = archive_read_open_memory(archive, source->data, source->size);
    uint64_t total = 0;
    for (struct archive_entry *entry; status == ARCHIVE_OK && total <= IBF_MAX_STREAM_SIZE &&
                                      (status = next_part(archive, &entry)) == ARCHIVE_OK;) {
        const char *path = archive_entry_pathname(entry);
        const size_t size = (size_t)archive_entry_size(entry);
        if (!path || !g_str_has_prefix(path, "xl/") ||
            !(g_str_has_suffix(path, ".xml") || g_str_has_suffix(path, ".rels")) ||
            (total += MIN(size, IBF_MAX_STREAM_SIZE + 1)) > IBF_MAX_STREAM_SIZE)
            continue;
        char *data = g_try_malloc(size + 1);
        if (!data || archive_read_data(archive, data, size + 1) != (la_ssize_t)size)
            status = ARCHIVE_FATAL;
        g_hash_table_insert(book->parts, g_strdup(path), g_bytes_new_take(data, data ? size : 0));
    }
    archive_read_free(archive);
    if (total > IBF_MAX_STREAM_SIZE)
        return ibf_set_error(error, IBF_ERROR_LIMIT, "%s: holds more than the limit of %u GiB",
                             source->name, (unsigned)(IBF_MAX_STREAM_SIZE >> 30));
    book->allowance = FREE_BYTES + MAX_REUSE * (int64_t)total;
    return status == ARCHIVE_EOF ||
           ibf_set_error(error, IBF_ERROR_INPUT,
                         "%s: damaged or cut short, or not an xlsx workbook", source->name);
}

static const char *attribute(const Workbook *book, const IbfXmlTag *tag, const char *name)
{
    const char *value = ibf_xml_tag_attribute(tag, name);
    return g_string_chunk_insert(book->chunk, value ? value : "");
}

static void add_relationship(Workbook *book, const IbfXmlTag *tag)
{
    const char *target = attribute(book, tag, "Target");
    g_autofree char *path = g_canonicalize_filename(target, "/xl");
    const char *kept = g_string_chunk_insert(book->chunk, path + 1);
    g_hash_table_insert(book->targets, (char *)attribute(book, tag, "Id"), (char *)kept);
    if (g_str_has_suffix(attribute(book, tag, "Type"), "/sharedStrings"))
        book->strings_path = kept;
    if (g_str_has_suffix(attribute(book, tag, "Type"), "/styles"))
        book->styles_path = kept;
}

/* Reads "AB12", and returns what follows it. */
static const char *read_place(const char *text, uint32_t *row, uint32_t *column)
{
    uint32_t letters = 0;
    for (; g_ascii_isupper(*text); text++)
        letters = MIN(letters * 26 + (uint32_t)(*text - 'A' + 1), 1U << 20);
    char *end;
    *row = (uint32_t)MIN(g_ascii_strtoull(text, &end, 10), IBF_MAX_WORKSHEET_ROWS + 1);
    *column = letters - 1;
    return end;
}

static void add_merge(const Workbook *book, const char *range)
{
    Merge merge;
    uint32_t last_column;
    const char *rest = read_place(range, &merge.first_row, &merge.column);
    read_place(rest + (*rest == ':'), &merge.last_row, &last_column);
    if (merge.column < IBF_MAX_COLUMNS && merge.last_row > merge.first_row)
        g_array_append_val(book->merges, merge);
}

/* Has a number format a letter for a day, a month, a year or a time, outside its literal text? */
static bool is_date_format(const char *code)
{
    for (const char *c = code; c && *c; c = c ? c + 1 : c) {
        if (*c == '"' || *c == '[')
            c = strchr(c + 1, *c == '"' ? '"' : ']');
        else if (strchr("\\_*", *c) && c[1])
            c++;
        else if (strchr("dmyh", g_ascii_tolower(*c)))
            return true;
    }
    return false;
}

/* The built-in formats from 27 to 58 are East Asian, and those from 71 Thai. */
static void add_style(const Workbook *book, const char *format)
{
    uint32_t id = 0;
    ibf_parse_decimal(format, UINT32_MAX, &id);
    const guint8 date = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) ||
                        (id >= 45 && id <= 47) || (id >= 50 && id <= 58) ||
                        (id >= 71 && id <= 81) || g_hash_table_contains(book->date_formats, format);
    g_byte_array_append(book->shows_date, &date, 1);
}

static void start_cell(Workbook *book, const IbfXmlTag *tag)
{
    const char *type = ibf_xml_tag_attribute(tag, "t"), *style = ibf_xml_tag_attribute(tag, "s");
    uint32_t index;
    book->type = (char)(type ? *type : 'n');
    book->is_shared = !g_strcmp0(type, "s");
    book->is_formula = false;
    book->is_date = book->type == 'n' && style && ibf_parse_decimal(style, UINT32_MAX, &index) &&
                    index < book->shows_date->len && book->shows_date->data[index];
    g_string_truncate(book->text, 0);
}

/* No two parts use one element's name for different things, so they share the handlers. */
static void start(void *context, const IbfXmlTag *tag)
{
    Workbook *book = context;
    const char *place = ibf_xml_tag_attribute(tag, "r");
    if (!strcmp(tag->name, "c")) {
        book->cell.column++;
        if (place)
            read_place(place, &book->cell.row, &book->cell.column);
        start_cell(book, tag);
    } else if (!strcmp(tag->name, "f")) {
        book->is_formula = true;
    } else if (!strcmp(tag->name, "row")) {
        book->cell.row++;
        book->damaged |= place && !ibf_parse_decimal(place, UINT32_MAX, &book->cell.row);
        book->cell.column = UINT32_MAX;
    } else if (!strcmp(tag->name, "si")) {
        g_string_truncate(book->text, 0);
    } else if (!strcmp(tag->name, "rPh")) {
        book->in_phonetics = true;
    } else if (!strcmp(tag->name, "mergeCell")) {
        add_merge(book, attribute(book, tag, "ref"));
    } else if (!strcmp(tag->name, "numFmt")) {
        if (is_date_format(attribute(book, tag, "formatCode")))
            g_hash_table_add(book->date_formats, (char *)attribute(book, tag, "numFmtId"));
    } else if (!strcmp(tag->name, "cellXfs")) {
        book->in_cell_styles = true;
    } else if (!strcmp(tag->name, "xf") && book->in_cell_styles) {
        add_style(book, attribute(book, tag, "numFmtId"));
    } else if (!strcmp(tag->name, "Relationship")) {
        add_relationship(book, tag);
    } else if (!strcmp(tag->name, "sheet")) {
        const Worksheet worksheet = {attribute(book, tag, "name"), attribute(book, tag, "id"),
                                     strcasestr(attribute(book, tag, "state"), "hidden") != NULL};
        g_array_append_val(book->worksheets, worksheet);
    }
}

/* "_x000D_" stands for a character that XML cannot hold, and "_x005F_" for an underscore. */
static const char *keep_text(const Workbook *book)
{
    char *out = book->text->str;
    for (const char *in = out; *in;) {
        const bool coded = !strncmp(in, "_x00", 4) && in[4] >= '0' && in[4] <= '7' &&
                           g_ascii_isxdigit(in[5]) && in[6] == '_';
        const int code = coded ? (in[4] - '0') * 16 + g_ascii_xdigit_value(in[5]) : *in;
        *out++ = (char)(code ? code : ' ');
        in += coded ? 7 : 1;
    }
    return g_string_chunk_insert_len(book->chunk, book->text->str, out - book->text->str);
}

/* Makes the text of a date, an error or a formula without a result say that it is one. */
static void show_cell(const Workbook *book)
{
    GString *text = book->text;
    if (book->type == 'e' && !ibf_cell_is_error(text->str)) {
        g_string_assign(text, "#VALUE!");
    } else if (book->type == 'n' && book->is_formula && !text->len) {
        g_string_assign(text, IBF_CELL_UNCALCULATED);
    } else if (book->is_date && text->len) {
        const double days = g_ascii_strtod(text->str, NULL);
        GDate date;
        g_date_clear(&date, 1);
        g_date_set_dmy(&date, 30, G_DATE_DECEMBER, 1899);
        g_date_add_days(&date, days >= 2 && days <= LAST_DAY ? (guint)days : 2);
        g_string_printf(text, "%u-%02u-%02u", g_date_get_year(&date), g_date_get_month(&date),
                        g_date_get_day(&date));
    }
}

static void end_cell(Workbook *book)
{
    show_cell(book);
    Cell cell = book->cell;
    if (!book->text->len || cell.column >= IBF_MAX_COLUMNS)
        return;
    uint32_t index = 0;
    const Cell *last = book->cells->len ? &g_array_index(book->cells, Cell, book->cells->len - 1)
                                        : &(const Cell){.row = 1};
    if (cell.row < last->row || cell.row > IBF_MAX_WORKSHEET_ROWS ||
        (book->is_shared &&
         (!ibf_parse_decimal(book->text->str, UINT32_MAX, &index) || index >= book->shared->len))) {
        book->damaged = true;
        return;
    }
    cell.text = book->is_shared ? book->shared->pdata[index] : keep_text(book);
    g_array_append_val(book->cells, cell);
}

static void end(void *context, const char *name, char *text)
{
    Workbook *book = context;
    if (!strcmp(name, "v") || (!strcmp(name, "t") && !book->in_phonetics))
        g_string_append(book->text, text);
    else if (!strcmp(name, "c"))
        end_cell(book);
    else if (!strcmp(name, "si"))
        g_ptr_array_add(book->shared, (char *)keep_text(book));
    else if (!strcmp(name, "rPh"))
        book->in_phonetics = false;
    else if (!strcmp(name, "cellXfs"))
        book->in_cell_styles = false;
}

static bool scan_part(Workbook *book, const char *path, GError **error)
{
    static const IbfXmlHandlers handlers = {start, end};
    GBytes *bytes = path ? g_hash_table_lookup(book->parts, path) : NULL;
    if (!bytes)
        return ibf_set_error(error, IBF_ERROR_INPUT, "%s: not an xlsx workbook: it lacks %s",
                             book->source->name, path ? path : "a worksheet");
    g_autofree char *name = g_strdup_printf("%s(%s)", book->source->name, path);
    const IbfSource part = {
        .name = name, .data = g_bytes_get_data(bytes, NULL), .size = g_bytes_get_size(bytes)};
    return spend(book, part.size, error) && ibf_xml_scan(&part, &handlers, book, error) &&
           (!book->damaged || ibf_set_error(error, IBF_ERROR_INPUT, "%s: a cell is damaged", name));
}

static int compare_merges(gconstpointer a, gconstpointer b)
{
    return (int)((const Merge *)a)->first_row - (int)((const Merge *)b)->first_row;
}

static bool give_rows(Workbook *book, IbfSheet *sheet, uint32_t worksheet, GError **error)
{
    g_array_sort(book->merges, compare_merges);
    const Cell *cells = (const Cell *)book->cells->data;
    const Merge *merges = (const Merge *)book->merges->data;
    const char *texts[IBF_MAX_COLUMNS] = {0};
    uint32_t held_until[IBF_MAX_COLUMNS] = {0}, width = 0;
    g_autoptr(GStringChunk) copies = g_string_chunk_new(1 << 12);
    for (guint next = 0, merge = 0; next < book->cells->len; g_string_chunk_clear(copies)) {
        const uint32_t number = cells[next].row;
        for (uint32_t column = 0; column < width; column++)
            texts[column] = held_until[column] < number ? NULL : texts[column];
        for (; next < book->cells->len && cells[next].row == number; next++) {
            texts[cells[next].column] = cells[next].text;
            width = MAX(width, cells[next].column + 1);
        }
        for (; merge < book->merges->len && merges[merge].first_row <= number; merge++)
            held_until[merges[merge].column] = merges[merge].last_row;
        char *row[IBF_MAX_COLUMNS];
        for (uint32_t column = 0; column < width; column++) {
            row[column] = g_string_chunk_insert(copies, texts[column] ? texts[column] : "");
            if (!spend(book, strlen(row[column]), error))
                return false;
        }
        ibf_sheet_add_row(sheet, row, width, worksheet * IBF_WORKSHEET_STEP + number);
    }
    return true;
}

bool ibf_workbook_read(const IbfSource *source, IbfSheet *sheet, GPtrArray *names, GError **error)
{
    g_auto(Workbook) book = {
        .source = source,
        .parts =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref),
        .targets = g_hash_table_new(g_str_hash, g_str_equal),
        .date_formats = g_hash_table_new(g_str_hash, g_str_equal),
        .shows_date = g_byte_array_new(),
        .worksheets = g_array_new(FALSE, FALSE, sizeof(Worksheet)),
        .cells = g_array_new(FALSE, FALSE, sizeof(Cell)),
        .merges = g_array_new(FALSE, FALSE, sizeof(Merge)),
        .shared = g_ptr_array_new(),
        .chunk = g_string_chunk_new(1 << 16),
        .text = g_string_new(NULL),
    };
    if (!unzip(&book, error) || !scan_part(&book, "xl/workbook.xml", error) ||
        !scan_part(&book, "xl/_rels/workbook.xml.rels", error) ||
        (book.strings_path && !scan_part(&book, book.strings_path, error)) ||
        (book.styles_path && !scan_part(&book, book.styles_path, error)))
        return false;
    const guint count = book.worksheets->len;
    if (count > IBF_MAX_WORKSHEETS)
        return ibf_set_error(error, IBF_ERROR_LIMIT, "%s: has more than %d worksheets",
                             source->name, IBF_MAX_WORKSHEETS);
    for (guint i = 0; i < count; i++) {
        const Worksheet worksheet = g_array_index(book.worksheets, Worksheet, i);
        g_array_set_size(book.cells, 0);
        g_array_set_size(book.merges, 0);
        book.cell = (Cell){0};
        const char *path = g_hash_table_lookup(book.targets, worksheet.relationship);
        ibf_sheet_start_table(sheet, worksheet.hidden);
        if (!scan_part(&book, path, error) || !give_rows(&book, sheet, i, error))
            return false;
        g_ptr_array_add(names, g_strdup(worksheet.name));
        if (!ibf_sheet_end_table(sheet) && book.cells->len)
            ibf_findings_add(
                sheet->plan.fabric->findings, IBF_SEVERITY_WARNING, "passed-over",
                "%s: the worksheet '%s' %s, and is left out", source->name, worksheet.name,
                worksheet.hidden ? "is hidden" : "has no header with two devices and their ports");
    }
    return true;
}
