#include "report/text/text.h"

#include "report/text/table.h"

enum {
    LABEL_WIDTH = 18
};

static int append(const char *bytes, size_t size, void *out)
{
    g_string_append_len(out, bytes, (gssize)size);
    return 0;
}

void ibf_write_json(GString *out, const json_t *data)
{
    json_dump_callback(data, append, out, JSON_INDENT(2) | IBF_JSON_PRECISION);
    g_string_append_c(out, '\n');
}

void ibf_write_field(GString *out, const char *label, const char *format, ...)
{
    g_string_append_printf(out, "%-*s ", LABEL_WIDTH, label);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(out, format, arguments);
    va_end(arguments);
    g_string_append_c(out, '\n');
}

static IbfCell cell_of(const json_t *value)
{
    if (json_is_boolean(value))
        return ibf_flag_cell(json_is_true(value));
    if (!json_is_integer(value))
        return ibf_text_cell(json_string_value(value));
    return ibf_count_cell((uint64_t)json_integer_value(value));
}

void ibf_write_table(GString *out, const json_t *rows, const IbfColumn *columns)
{
    const size_t total = json_array_size(rows);
    g_autoptr(GString) titles = g_string_new(NULL);
    for (const IbfColumn *column = columns; column->key; column++)
        g_string_append_printf(titles, "%s%s", column == columns ? "" : "\t", column->title);
    g_autoptr(IbfTextTable) table = ibf_text_table_new(titles->str);
    for (size_t r = 0; r < total; r++)
        for (const IbfColumn *column = columns; column->key; column++)
            IBF_TABLE_ROW(table, cell_of(json_object_get(json_array_get(rows, r), column->key)));
    ibf_text_table_write(table, total, out);
}
