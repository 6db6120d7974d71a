#include "report/text/csv.h"

#include <stdlib.h>

#include "ibsim/base/text/csv.h"
#include "report/text/text.h"

static void write_cell(GString *out, const json_t *cell)
{
    if (json_is_string(cell)) {
        ibf_csv_append_text(out, json_string_value(cell));
    } else if (cell && !json_is_null(cell)) {
        char *text = json_dumps(cell, JSON_ENCODE_ANY | JSON_COMPACT | IBF_JSON_PRECISION);
        ibf_csv_append(out, text);
        free(text);
    }
}

void ibf_write_csv(GString *out, const json_t *rows)
{
    g_autoptr(json_t) columns = json_object();
    IBF_EACH_JSON (row, rows)
        json_object_update_missing(columns, (json_t *)row);
    if (!json_object_size(columns))
        return;
    const char *key;
    const json_t *first;
    json_object_foreach (columns, key, first) {
        ibf_csv_append_text(out, key);
        g_string_append_c(out, ',');
    }
    out->str[out->len - 1] = '\n';
    IBF_EACH_JSON (row, rows) {
        json_object_foreach (columns, key, first) {
            write_cell(out, json_object_get(row, key));
            g_string_append_c(out, ',');
        }
        out->str[out->len - 1] = '\n';
    }
}
