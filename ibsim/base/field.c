#include "ibsim/base/field.h"

#include <csv.h>
#include <string.h>

void ibf_csv_append(GString *out, const char *field)
{
    const size_t length = strlen(field), start = out->len;
    if (!strpbrk(field, "\",;\t\r\n")) {
        g_string_append(out, field);
        return;
    }
    g_string_set_size(out, start + csv_write(NULL, 0, field, length));
    csv_write(out->str + start, out->len - start, field, length);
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

static void add_cell(void *text, size_t size, void *cells)
{
    g_ptr_array_add(cells, g_strstrip(g_strndup(size ? text : "", size)));
}

GPtrArray *ibf_csv_split(const char *line, char separator)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    const size_t size = strlen(line);
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, size + 1);
    csv_parse(&parser, line, size, add_cell, NULL, cells);
    csv_fini(&parser, add_cell, NULL, cells);
    csv_free(&parser);
    return cells;
}
