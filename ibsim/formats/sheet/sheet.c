/* From rows to the devices and cables of a plan. */
#include "ibsim/formats/sheet/sheet.h"

#include <string.h>

#include "ibsim/base/field.h"
#include "ibsim/base/json.h"
#include "ibsim/base/names.h"
#include "ibsim/formats/sheet/reader.h"
#include "ibsim/formats/sheet/speeds.h"

enum {
    MAX_TITLE_ROWS = 1000,
};

static void clear_device(void *data)
{
    IbfDevice *device = data;
    ibf_template_free(device->model);
    g_hash_table_unref(device->labels);
}

IbfSheet *ibf_sheet_new(IbfFabric *fabric, IbfCatalogue *catalogue, const char *file)
{
    IbfSheet *sheet = g_new(IbfSheet, 1);
    *sheet = (IbfSheet){
        .devices = g_array_new(FALSE, FALSE, sizeof(IbfDevice)),
        .above = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
        .passed_over = json_array(),
        .other_networks = json_array(),
        .strings = g_hash_table_new(g_str_hash, g_str_equal),
        .scratch = g_string_new(NULL),
    };
    g_array_set_clear_func(sheet->devices, clear_device);
    ibf_plan_init(&sheet->plan, fabric, catalogue, &(IbfSource){.name = (char *)file, .data = ""},
                  NULL);
    return sheet;
}

void ibf_sheet_free(IbfSheet *sheet)
{
    ibf_plan_clear(&sheet->plan);
    g_array_unref(sheet->devices);
    g_strfreev(sheet->titles);
    g_ptr_array_unref(sheet->above);
    json_decref(sheet->passed_over);
    json_decref(sheet->other_networks);
    g_hash_table_unref(sheet->strings);
    g_string_free(sheet->scratch, TRUE);
    g_free(sheet);
}

IbfProblems *ibf_sheet_problems(IbfSheet *sheet)
{
    return &sheet->plan.problems;
}

#define BLAME(sheet, ...)                                                                          \
    ibf_problems_add(&(sheet)->plan.problems, (sheet)->plan.text.line, __VA_ARGS__)

const char *ibf_sheet_keep(const IbfSheet *sheet, const char *text)
{
    const char *kept = g_hash_table_lookup(sheet->strings, text);
    if (!kept)
        g_hash_table_add(sheet->strings,
                         (char *)(kept = ibf_fabric_keep(sheet->plan.fabric, text)));
    return kept;
}

static void tidy(char *cell)
{
    char *out = cell;
    for (const char *in = ibf_csv_unguard(cell); *in; in++) {
        const gunichar c = (unsigned char)*in >= 0xC0 ? g_utf8_get_char(in) : (unsigned char)*in;
        const bool wide = (unsigned char)*in >= 0xC0, hidden = c == 0xFEFF || c == 0x200B;
        if (c > ' ' && !hidden && !(wide && g_unichar_isspace(c))) {
            *out++ = *in;
            continue;
        }
        in = g_utf8_next_char(in) - 1;
        if (!hidden && out > cell && out[-1] != ' ')
            *out++ = ' ';
    }
    out[out > cell && out[-1] == ' ' ? -1 : 0] = '\0';
}

typedef struct {
    char **cells;
    size_t count;
} Row;

/* Empty for a column that is absent, and for what people type in a cell that has no value. */
static const char *cell_at(Row row, int column)
{
    static const char *const blanks[] = {"-",     "--",    "N/A",    "none",
                                         "spare", "empty", "unused", "\u2013"};
    if (column < 0 || (size_t)column >= row.count)
        return "";
    for (size_t i = 0; i < G_N_ELEMENTS(blanks); i++)
        if (ibf_name_equal(row.cells[column], blanks[i]))
            return "";
    return row.cells[column];
}

/* The four columns that make a cable: a device and a plug, twice. */
static int cable_column(const IbfSheet *sheet, int which)
{
    const IbfEndColumns *end = &sheet->columns.ends[which / 2];
    return which % 2 ? ibf_end_plug_column(end) : end->device;
}

/* A bit for each of them that is filled. */
static unsigned filled_cells(const IbfSheet *sheet, Row row)
{
    unsigned filled = 0;
    for (int which = 0; which < 4; which++)
        filled |= (unsigned)(*cell_at(row, cable_column(sheet, which)) != '\0') << which;
    return filled;
}

/* A title has no digit where a cable has its ports or its rate. */
static bool has_digits_of_cable(const IbfSheet *sheet, Row row)
{
    return (strpbrk(cell_at(row, cable_column(sheet, 1)), "0123456789") &&
            strpbrk(cell_at(row, cable_column(sheet, 3)), "0123456789")) ||
           g_ascii_isdigit(*cell_at(row, sheet->columns.speed));
}

static bool repeats_header(const IbfSheet *sheet, Row row)
{
    for (int which = 0; which < 4; which++) {
        const int column = cable_column(sheet, which);
        if (!ibf_name_equal(cell_at(row, column), sheet->titles[column]))
            return false;
    }
    return true;
}

static GStrv copy_row(Row row)
{
    GStrv copy = g_new0(char *, row.count + 1);
    for (size_t i = 0; i < row.count; i++)
        copy[i] = g_strdup(row.cells[i]);
    return copy;
}

static bool take_header(IbfSheet *sheet, Row row)
{
    IbfColumns columns;
    if (!ibf_columns_find(&columns, (const char *const *)row.cells, row.count))
        return false;
    sheet->columns = columns;
    sheet->has_header = sheet->had_header = true;
    g_strfreev(sheet->titles);
    sheet->titles = copy_row(row);
    for (guint i = 0; i < sheet->above->len; i++) {
        char **cells = sheet->above->pdata[i];
        const Row earlier = {cells, cells ? g_strv_length(cells) : 0};
        if (filled_cells(sheet, earlier) == 0xF && has_digits_of_cable(sheet, earlier))
            ibf_problems_add(&sheet->plan.problems, sheet->first_line + i,
                             "a cable above the header at line %u; was the sheet sorted?",
                             sheet->plan.text.line);
    }
    g_ptr_array_set_size(sheet->above, 0);
    return true;
}

static void seek_header(IbfSheet *sheet, Row row, uint32_t line)
{
    if (sheet->above->len == 0)
        sheet->first_line = line;
    const uint32_t place = line - sheet->first_line;
    if (place >= MAX_TITLE_ROWS || place < sheet->above->len || take_header(sheet, row))
        return;
    g_ptr_array_set_size(sheet->above, (int)place);
    g_ptr_array_add(sheet->above, copy_row(row));
}

/* "1/7" typed into a spreadsheet comes out as 7-Jan, 2027-01-07 or 46394. */
static bool is_date(const char *label)
{
    static const char months[] = "janfebmaraprmayjunjulaugsepoctnovdec";
    uint32_t number;
    if (ibf_label_number(label, &number))
        return number > IBF_MAX_DEVICE_PLUGS;
    const size_t length = strlen(label);
    if (length == 10 && label[strspn(label, "0123456789-/.")] == '\0' &&
        (strspn(label, "0123456789") == 4 || strspn(label + 6, "0123456789") == 4))
        return true;
    for (size_t i = 0; length >= 5 && length <= 6 && i < sizeof months - 1; i += 3)
        if ((label[3] == '-' && !g_ascii_strncasecmp(label, months + i, 3)) ||
            (label[length - 4] == '-' && !g_ascii_strncasecmp(label + length - 3, months + i, 3)))
            return true;
    return false;
}

static const char *read_label(IbfSheet *sheet, Row row, const IbfEndColumns *end, IbfDevice *device)
{
    const char *name = cell_at(row, end->device), *adapter = cell_at(row, end->adapter);
    const char *label = cell_at(row, ibf_end_plug_column(end));
    const size_t length = strlen(name);
    if (*adapter)
        device->labelled = IBF_ROLE_SERVER;
    /* UFM writes an adapter as its node description, "host ibp1s0f0". */
    if (!g_ascii_strncasecmp(label, name, length) && label[length] == ' ')
        label += length + 1;
    if (is_date(label))
        BLAME(sheet,
              "the port '%s' looks like a date; format the column as text, and type it again",
              label);
    if (!device->labelled)
        device->labelled = ibf_role_of_label(label);
    GString *text = g_string_truncate(sheet->scratch, 0);
    if (*adapter && end->port != IBF_NO_COLUMN)
        g_string_append_c(g_string_append(text, adapter), '/');
    uint32_t number;
    if (ibf_label_number(label, &number) && !(*adapter && end->port == IBF_NO_COLUMN))
        g_string_append_printf(text, "P%u", number);
    else
        g_string_append(text, label);
    const char *known = g_hash_table_lookup(device->labels, text->str);
    if (!known)
        g_hash_table_add(device->labels, (char *)(known = ibf_sheet_keep(sheet, text->str)));
    return known;
}

static void read_type(IbfSheet *sheet, const char *type, const char *name, IbfDevice *device)
{
    if (!device->type) {
        device->type = ibf_sheet_keep(sheet, type);
        device->type_line = sheet->plan.text.line;
    } else if (!ibf_name_equal(type, device->type) &&
               !(ibf_role_parse(type) && ibf_role_parse(type) == ibf_role_parse(device->type)) &&
               sheet->plan.problems.count < IBF_MAX_PROBLEMS &&
               !ibf_catalogue_same_type(sheet->plan.catalogue, type, device->type)) {
        BLAME(sheet, "%s is a %s here, but a %s at line %u", name, type, device->type,
              device->type_line);
    }
}

static IbfSystemId read_end(IbfSheet *sheet, Row row, const IbfEndColumns *end, const char **label)
{
    const char *name = cell_at(row, end->device), *type = cell_at(row, end->type);
    /* People type into sheets by hand, so here letter case may vary. */
    IbfSystemId system = ibf_fabric_find_system(sheet->plan.fabric, name);
    if (system == IBF_NONE) {
        if ((system = ibf_plan_system(&sheet->plan, "Generic", name)) == IBF_NONE)
            return IBF_NONE;
        const IbfDevice fresh = {.line = sheet->plan.text.line,
                                 .labels = ibf_name_table_new(NULL, NULL)};
        g_array_append_val(sheet->devices, fresh);
    }
    IbfDevice *device = ibf_sheet_device(sheet, system);
    if (*type)
        read_type(sheet, type, name, device);
    if (device->titled != IBF_ROLE_SWITCH && end->role)
        device->titled = end->role;
    *label = read_label(sheet, row, end, device);
    return system;
}

static void read_cable(IbfSheet *sheet, Row row)
{
    IbfPlan *plan = &sheet->plan;
    const char *width = cell_at(row, sheet->columns.width);
    const char *speed = cell_at(row, sheet->columns.speed);
    IbfRate rate = {0};
    bool is_total = false;
    const bool known = (!*width && !*speed) || ibf_sheet_rate(width, speed, &rate, &is_total);
    if (is_total && !ibf_findings_find(plan->fabric->findings, "inferred-rate"))
        ibf_findings_add(plan->fabric->findings, IBF_SEVERITY_NOTE, "inferred-rate",
                         "%s:%u: a figure is read as the whole link's rate, so '%s' is %s",
                         plan->problems.file, plan->text.line, speed, ibf_rate_name(rate).text);
    const char *labels[2] = {NULL, NULL};
    const IbfSystemId a = read_end(sheet, row, &sheet->columns.ends[0], &labels[0]);
    const IbfSystemId b = read_end(sheet, row, &sheet->columns.ends[1], &labels[1]);
    IbfCable *cable = ibf_plan_cable(plan, a, labels[0], b, labels[1], rate);
    if (!known && !strstr(speed, "unknown"))
        ibf_plan_doubt_rate(plan, cable, *speed ? speed : width);
    else if (cable)
        cable->rate_is_final = !known || rate.assumed;
}

static bool is_other_network(const char *purpose)
{
    static const char *const words[] = {"eth", "power", "serial", "console", "oob", "ipmi", "bmc"};
    for (size_t i = 0; *purpose && i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strncasecmp(purpose, words[i], strlen(words[i])) == 0)
            return true;
    return false;
}

/* A whole cable in one cell, as when rows with another separator were pasted in. */
static bool is_unsplit(const char *cell)
{
    unsigned separators = 0;
    for (const char *c = cell; *c; c++)
        separators += strchr(",;|", *c) && c[1] != ' ';
    return separators >= 3 && *cell != '#';
}

static void read_row(IbfSheet *sheet, Row row, uint32_t line)
{
    const unsigned filled = filled_cells(sheet, row);
    const bool commented = row.cells[0][0] == '#' && (cable_column(sheet, 0) == 0 || !filled);
    if (repeats_header(sheet, row) ||
        ((filled != 0xF || !has_digits_of_cable(sheet, row)) && take_header(sheet, row)))
        return;
    if (filled && is_other_network(cell_at(row, sheet->columns.purpose))) {
        json_array_append_new(sheet->other_networks, json_integer(line));
    } else if (filled == 0xF && !commented) {
        read_cable(sheet, row);
    } else if ((filled & 0x3) && (filled & 0xC) && !commented) {
        BLAME(sheet, "this cable has no %s",
              sheet->titles[cable_column(sheet, g_bit_nth_lsf(~filled, -1))]);
    } else if (is_unsplit(row.cells[0])) {
        BLAME(sheet, "this row has another separator than the header");
    } else if (filled) {
        json_array_append_new(sheet->passed_over, json_integer(line));
    }
}

void ibf_sheet_add_row(IbfSheet *sheet, char **cells, size_t count, uint32_t line)
{
    Row row = {cells, 0};
    for (size_t i = 0; i < MIN(count, IBF_MAX_COLUMNS); i++) {
        tidy(cells[i]);
        row.count = *cells[i] ? i + 1 : row.count;
    }
    sheet->plan.text.line = line;
    if (row.count && sheet->has_header)
        read_row(sheet, row, line);
    else if (row.count)
        seek_header(sheet, row, line);
}

bool ibf_sheet_end_table(IbfSheet *sheet)
{
    const bool had = sheet->has_header;
    sheet->has_header = false;
    g_ptr_array_set_size(sheet->above, 0);
    return had;
}
