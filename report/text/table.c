#include "report/text/table.h"

#include <math.h>

#include "ibsim/base/text/digits.h"

struct IbfTextTable {
    GArray *cells; /* the titles are the first row */
    size_t width;
};

IbfCell ibf_text_cell(const char *text)
{
    return ibf_taken_cell(g_strdup(text));
}

IbfCell ibf_count_cell(uint64_t count)
{
    return (IbfCell){.text = g_strdup(ibf_digits(count).text), .is_number = true};
}

static IbfCell number_cell(double number, int decimals, const char *unit)
{
    char format[16], digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (isnan(number))
        return ibf_text_cell(NULL);
    g_snprintf(format, sizeof format, "%%.%df", decimals);
    g_ascii_formatd(digits, sizeof digits, format, number);
    return (IbfCell){.text = g_strconcat(digits, unit, NULL), .is_number = true};
}

IbfCell ibf_real_cell(double number, int decimals)
{
    return number_cell(number, decimals, "");
}

IbfCell ibf_share_cell(double share, int decimals)
{
    return number_cell(100 * share, decimals, "%");
}

IbfTextTable *ibf_text_table_new(const char *titles)
{
    g_auto(GStrv) words = g_strsplit(titles, "\t", -1);
    IbfTextTable *table = g_new(IbfTextTable, 1);
    *table = (IbfTextTable){g_array_new(FALSE, FALSE, sizeof(IbfCell)), g_strv_length(words)};
    for (char **word = words; *word; word++)
        IBF_TABLE_ROW(table, ibf_text_cell(*word));
    return table;
}

void ibf_text_table_free(IbfTextTable *table)
{
    for (guint i = 0; i < table->cells->len; i++)
        g_free(g_array_index(table->cells, IbfCell, i).text);
    g_array_unref(table->cells);
    g_free(table);
}

void ibf_text_table_add(IbfTextTable *table, const IbfCell *cells, size_t count)
{
    g_array_append_vals(table->cells, cells, (guint)count);
}

static const char *shown(const IbfCell *cell)
{
    return cell->text ? cell->text : "-";
}

void ibf_text_table_write(const IbfTextTable *table, size_t total, GString *out)
{
    const IbfCell *cells = (const IbfCell *)table->cells->data;
    const size_t width = table->width, count = table->cells->len, rows = count / width - 1;
    g_assert(count % width == 0);
    g_autofree long *lengths = g_new0(long, width);
    g_autofree bool *numeric = g_new0(bool, width);
    for (size_t i = 0; i < count; i++) {
        numeric[i % width] |= cells[i].is_number;
        lengths[i % width] = MAX(lengths[i % width], g_utf8_strlen(shown(&cells[i]), -1));
    }
    size_t last = width - 1;
    while (last && rows && cells[width + last].omitted)
        last--;
    const char *gap = "";
    for (size_t i = 0; i < count; i++) {
        const size_t column = i % width;
        if (rows && cells[width + column].omitted)
            continue;
        const int padding = (int)(lengths[column] - g_utf8_strlen(shown(&cells[i]), -1));
        g_string_append_printf(out, "%s%*s%s%*s%s", gap, numeric[column] ? padding : 0, "",
                               shown(&cells[i]), numeric[column] || column == last ? 0 : padding,
                               "", column == last ? "\n" : "");
        gap = column == last ? "" : "  ";
    }
    if (rows < total)
        g_string_append_printf(out, "... and %s more; --json lists them all\n",
                               ibf_digits(total - rows).text);
}
