#include "report/csv.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "report/text.h"

static void write_field(GString *out, const char *text)
{
    const size_t length = strlen(text), start = out->len;
    if (!strpbrk(text, "\",;\t\r\n")) {
        g_string_append(out, text);
        return;
    }
    g_string_set_size(out, start + csv_write(NULL, 0, text, length));
    csv_write(out->str + start, out->len - start, text, length);
}

static void write_text_field(GString *out, const char *text)
{
    g_autofree char *guarded =
        *text && strchr("=+-@\t\r", *text) ? g_strconcat("'", text, NULL) : NULL;
    write_field(out, guarded ? guarded : text);
}

static void write_cell(GString *out, const json_t *cell)
{
    if (json_is_string(cell)) {
        write_text_field(out, json_string_value(cell));
    } else if (cell && !json_is_null(cell)) {
        char *text = json_dumps(cell, JSON_ENCODE_ANY | JSON_COMPACT | IBF_JSON_PRECISION);
        write_field(out, text);
        free(text);
    }
}

void ibf_write_csv(GString *out, const json_t *rows)
{
    g_autoptr(json_t) columns = json_object();
    IBF_FOR_EACH (row, rows)
        json_object_update_missing(columns, (json_t *)row);
    if (!json_object_size(columns))
        return;
    const char *key;
    const json_t *first;
    json_object_foreach (columns, key, first) {
        write_text_field(out, key);
        g_string_append_c(out, ',');
    }
    out->str[out->len - 1] = '\n';
    IBF_FOR_EACH (row, rows) {
        json_object_foreach (columns, key, first) {
            write_cell(out, json_object_get(row, key));
            g_string_append_c(out, ',');
        }
        out->str[out->len - 1] = '\n';
    }
}
