#include "report/text/text.h"

#include <string.h>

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
    const long long lanes = ibf_get_integer(data, "lanes");
    const char *manager = ibf_get_text(data, "manager");
    ibf_write_field(
        out, "Routing", "%s, %lld lane%s%s%s%s%s", ibf_get_text(data, "engine"), lanes,
        lanes == 1 ? "" : "s", ibf_get_flag(data, "predicted") ? ", predicted" : "",
        *manager ? " for " : "", manager,
        ibf_get_flag(data, "stock_opensm") ? "" : " (stock OpenSM cannot load these tables)");
    const json_t *other = json_object_get(data, "ar_updn");
    g_autoptr(GString) text = g_string_new(ibf_get_text(other, "verdict"));
    if (json_object_get(other, "throughput"))
        g_string_append_printf(text, "%sthroughput %.1f%%", text->len ? ", " : "",
                               100 * ibf_get_number(other, "throughput"));
    if (text->len)
        ibf_write_field(out, "Under ar_updn", "%s (the default of NVIDIA's subnet manager)",
                        text->str);
}

char *ibf_cell_text(const json_t *cell, const IbfColumn *column)
{
    if (json_is_string(cell))
        return g_strdup(json_string_value(cell));
    if (json_is_boolean(cell))
        return g_strdup(json_is_true(cell) ? "yes" : "no");
    if (json_is_integer(cell) && !column->percent)
        return g_strdup(ibf_digits(json_integer_value(cell)).text);
    if (!json_is_number(cell))
        return g_strdup("-");
    char format[16], number[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(format, sizeof format, "%%.%df", column->decimals);
    g_ascii_formatd(number, sizeof number, format,
                    json_number_value(cell) * (column->percent ? 100 : 1));
    return g_strconcat(number, column->percent ? "%" : "", NULL);
}

void ibf_write_table(GString *out, const json_t *rows, const IbfColumn *columns, size_t limit)
{
    const size_t total = json_array_size(rows), shown = limit ? MIN(limit, total) : total;
    size_t count = 0;
    while (columns[count].key)
        count++;
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    g_autofree long *widths = g_new0(long, count);
    g_autofree bool *numeric = g_new0(bool, count);
    for (size_t r = 0; r <= shown; r++) {
        for (size_t c = 0; c < count; c++) {
            const json_t *cell =
                r ? json_object_get(json_array_get(rows, r - 1), columns[c].key) : NULL;
            char *text = r ? ibf_cell_text(cell, &columns[c]) : g_strdup(columns[c].title);
            numeric[c] |= json_is_number(cell);
            widths[c] = MAX(widths[c], g_utf8_strlen(text, -1));
            g_ptr_array_add(cells, text);
        }
    }
    for (size_t r = 0; r <= shown; r++) {
        for (size_t c = 0; c < count; c++) {
            const char *text = cells->pdata[r * count + c];
            const int padding = (int)(widths[c] - g_utf8_strlen(text, -1));
            g_string_append_printf(out, "%s%*s%s%*s", c ? "  " : "", numeric[c] ? padding : 0, "",
                                   text, numeric[c] || c + 1 == count ? 0 : padding, "");
        }
        g_string_append_c(out, '\n');
    }
    if (shown < total)
        g_string_append_printf(out, "... and %s more; --json lists them all\n",
                               ibf_digits((long long)(total - shown)).text);
}
