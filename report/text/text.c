#include "report/text/text.h"

#include <string.h>

#include "report/text/table.h"
#include "report/verdict.h"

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

IbfDigits ibf_digits(long long number)
{
    char plain[24];
    const int length = g_snprintf(plain, sizeof plain, "%lld", number);
    IbfDigits digits = {""};
    char *next = digits.text;
    for (int i = 0; i < length; i++) {
        if (i > (number < 0) && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = plain[i];
    }
    return digits;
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

void ibf_write_counts(GString *out, const char *label, const json_t *counts)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *name;
    const json_t *count;
    json_object_foreach ((json_t *)counts, name, count)
        g_string_append_printf(text, "%s%s (%s)", text->len ? ", " : "", name,
                               ibf_digits(json_integer_value(count)).text);
    if (text->len)
        ibf_write_field(out, label, "%s", text->str);
}

void ibf_write_routing(GString *out, const json_t *data)
{
    const json_t *other = json_object_get(data, "ar_updn");
    const IbfArUpdn ar_updn = {
        json_object_get(other, "verdict") != NULL, json_object_get(other, "throughput") != NULL,
        g_str_equal(ibf_get_text(other, "verdict"), "sound") ? IBF_VERDICT_SOUND
                                                             : IBF_VERDICT_UNDETERMINED,
        ibf_get_number(other, "throughput")};
    ibf_write_routing_summary(
        out,
        (IbfRoutingSummary){ibf_get_text(data, "engine"),
                            json_string_value(json_object_get(data, "manager")),
                            (unsigned)ibf_get_integer(data, "lanes"),
                            ibf_get_flag(data, "predicted"), ibf_get_flag(data, "stock_opensm")},
        &ar_updn);
}

static IbfCell cell_of(const json_t *value, const IbfColumn *column)
{
    if (json_is_boolean(value))
        return ibf_flag_cell(json_is_true(value));
    if (!json_is_number(value))
        return ibf_text_cell(json_string_value(value));
    if (column->percent)
        return ibf_share_cell(json_number_value(value), column->decimals);
    return json_is_integer(value) ? ibf_count_cell((uint64_t)json_integer_value(value))
                                  : ibf_real_cell(json_real_value(value), column->decimals);
}

char *ibf_cell_text(const json_t *cell, const IbfColumn *column)
{
    char *text = cell_of(cell, column).text;
    return text ? text : g_strdup("-");
}

void ibf_write_table(GString *out, const json_t *rows, const IbfColumn *columns, size_t limit)
{
    const size_t total = json_array_size(rows);
    g_autoptr(GString) titles = g_string_new(NULL);
    for (const IbfColumn *column = columns; column->key; column++)
        g_string_append_printf(titles, "%s%s", column == columns ? "" : "\t", column->title);
    g_autoptr(IbfTextTable) table = ibf_text_table_new(titles->str);
    for (size_t r = 0; r < (limit ? MIN(limit, total) : total); r++)
        for (const IbfColumn *column = columns; column->key; column++)
            IBF_TABLE_ROW(table,
                          cell_of(json_object_get(json_array_get(rows, r), column->key), column));
    ibf_text_table_write(table, total, out);
}
