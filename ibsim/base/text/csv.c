#include "ibsim/base/text/csv.h"

#include <string.h>

void ibf_csv_row_clear(IbfCsvRow *row)
{
    if (row->text)
        g_string_free(g_steal_pointer(&row->text), TRUE);
    g_clear_pointer(&row->starts, g_array_unref);
}

static bool is_blank(const IbfCsvRow *row, char c)
{
    return (c == ' ' || c == '\t' || c == '\r') && c != row->separator;
}

static const char *skip_blanks(const IbfCsvRow *row, const char *at, const char *end)
{
    while (at < end && is_blank(row, *at))
        at++;
    return at;
}

/* These two copy a cell's text, and return its separator or the line's end. */

static const char *take_plain(const IbfCsvRow *row, const char *at, const char *end)
{
    const char *stop = memchr(at, row->separator, (size_t)(end - at));
    const char *last = stop = stop ? stop : end;
    while (last > at && is_blank(row, last[-1]))
        last--;
    g_string_append_len(row->text, at, last - at);
    return stop;
}

/* NULL if the closing quote does not come. */
static const char *take_quoted(const IbfCsvRow *row, const char *at, const char *end)
{
    while (at < end) {
        const char c = *at++;
        const char *after = c == '"' ? skip_blanks(row, at, end) : NULL;
        if (after && (after == end || *after == row->separator))
            return after;
        at += after && *at == '"';
        g_string_append_c(row->text, c);
    }
    return NULL;
}

static bool take_cells(IbfCsvRow *row, const char *at, const char *end, bool quoted)
{
    for (;; quoted = false, at++) {
        if (!quoted) {
            g_array_append_val(row->starts, row->text->len);
            row->count++;
            at = skip_blanks(row, at, end);
            quoted = at < end && *at == '"';
            at += quoted;
        }
        at = quoted ? take_quoted(row, at, end) : take_plain(row, at, end);
        if (!at || at == end)
            return at != NULL;
        g_string_append_c(row->text, '\0');
    }
}

bool ibf_csv_row_read(IbfCsvRow *row, const char *line, size_t length)
{
    if (!row->text) {
        row->text = g_string_new(NULL);
        row->starts = g_array_new(FALSE, FALSE, sizeof(size_t));
    }
    g_string_truncate(row->text, 0);
    g_array_set_size(row->starts, row->count = 0);
    return take_cells(row, line, line + length, false);
}

bool ibf_csv_row_read_on(IbfCsvRow *row, const char *line, size_t length)
{
    g_string_append_c(row->text, '\n');
    return take_cells(row, line, line + length, true);
}

void ibf_csv_append(GString *out, const char *field)
{
    if (!strpbrk(field, "\",;\t\r\n")) {
        g_string_append(out, field);
        return;
    }
    g_string_append_c(out, '"');
    for (const char *c = field; *c; c++) {
        if (*c == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *c);
    }
    g_string_append_c(out, '"');
}

static bool looks_like_formula(const char *text)
{
    return *text && strchr("=+-@\t\r", *text);
}

void ibf_csv_append_text(GString *out, const char *text)
{
    g_autofree char *guarded = looks_like_formula(text) ? g_strconcat("'", text, NULL) : NULL;
    ibf_csv_append(out, guarded ? guarded : text);
}

const char *ibf_csv_unguard(const char *field)
{
    return field + (field[0] == '\'' && looks_like_formula(field + 1));
}
