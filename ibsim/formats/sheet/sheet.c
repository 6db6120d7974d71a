/* From rows to the cables that they state. */
#include "ibsim/formats/sheet/sheet.h"

#include <string.h>

#include "ibsim/base/text/cell.h"
#include "ibsim/base/text/csv.h"
#include "ibsim/base/text/names.h"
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
        .rows = g_array_new(FALSE, FALSE, sizeof(IbfRowCable)),
        .lone_servers = g_array_new(FALSE, FALSE, sizeof(IbfRowMention)),
        .unread = g_array_new(FALSE, FALSE, sizeof(IbfRowMention)),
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
    g_array_unref(sheet->rows);
    g_array_unref(sheet->lone_servers);
    g_array_unref(sheet->unread);
    g_array_unref(sheet->devices);
    g_strfreev(sheet->titles);
    g_ptr_array_unref(sheet->above);
    json_decref(sheet->passed_over);
    json_decref(sheet->other_networks);
    g_hash_table_unref(sheet->strings);
    g_string_free(sheet->scratch, TRUE);
    g_free(sheet);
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

const char *ibf_sheet_print(const IbfSheet *sheet, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(sheet->scratch, format, arguments);
    va_end(arguments);
    return ibf_sheet_keep(sheet, sheet->scratch->str);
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

/* Empty for a column that is absent, and for what people type to say that there is nothing. */
static const char *cell_at(Row row, int column)
{
    static const char *const blanks[] = {
        "-",    "--",  "---",   "\u2013",        "\u2014", "none",     "spare",
        "free", "n/c", "empty", "not connected", "unused", "not used", "reserved"};
    if (column < 0 || (size_t)column >= row.count)
        return "";
    const char *cell = row.cells[column];
    /* Most cells end with a digit, and none of these does. */
    if (!*cell || g_ascii_isdigit(cell[strlen(cell) - 1]))
        return cell;
    const char first = g_ascii_tolower(*cell);
    for (size_t i = 0; i < G_N_ELEMENTS(blanks); i++)
        if (first == *blanks[i] && ibf_name_equal(cell, blanks[i]))
            return "";
    return cell;
}

/* The same for a column that a cable can do without. */
static const char *optional_cell(Row row, int column)
{
    const char *cell = cell_at(row, column);
    return ibf_name_equal(cell, "N/A") ? "" : cell;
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
    if (place >= MAX_TITLE_ROWS || place < sheet->above->len ||
        (!sheet->hidden && take_header(sheet, row)))
        return;
    g_ptr_array_set_size(sheet->above, (int)place);
    g_ptr_array_add(sheet->above, copy_row(row));
}

static bool check_cell(IbfSheet *sheet, const char *what, const char *cell, IbfCellUse use)
{
    return !*cell || ibf_cell_check(&sheet->plan.problems, sheet->plan.text.line, what, cell, use);
}

/* False if a cell that the cable needs holds no value. */
static bool check_cells(IbfSheet *sheet, Row row)
{
    const IbfColumns *columns = &sheet->columns;
    for (const IbfEndColumns *end = columns->ends; end < columns->ends + 2; end++) {
        const int plug = ibf_end_plug_column(end);
        const char *type = optional_cell(row, end->type);
        if (!check_cell(sheet, "device", cell_at(row, end->device), IBF_CELL_NAME) ||
            !check_cell(sheet, "port", cell_at(row, plug), IBF_CELL_LABEL) ||
            !check_cell(sheet, "adapter", optional_cell(row, end->adapter), IBF_CELL_LABEL) ||
            (ibf_cell_is_error(type) && !check_cell(sheet, "type", type, IBF_CELL_NAME)))
            return false;
        uint32_t number;
        if (ibf_label_number(cell_at(row, plug), &number) && number > IBF_MAX_DEVICE_PLUGS) {
            BLAME(sheet,
                  "the port '%s' looks like a date, so a spreadsheet has changed it; format the "
                  "column as text, and type it again",
                  cell_at(row, plug));
            return false;
        }
    }
    const char *speed = optional_cell(row, columns->speed);
    return (!strcmp(speed, "unknown") || check_cell(sheet, "rate", speed, IBF_CELL_AMOUNT)) &&
           check_cell(sheet, "width", optional_cell(row, columns->width), IBF_CELL_AMOUNT);
}

/* Without what people put around "1/2" to keep it from becoming a date: '1/2 or ="1/2". */
static const char *keep_label(const IbfSheet *sheet, const char *cell)
{
    const size_t length = strlen(cell);
    if (length < 4 || !g_str_has_prefix(cell, "=\"") || cell[length - 1] != '"')
        return ibf_sheet_keep(sheet, cell + (*cell == '\'' && length > 1));
    return ibf_sheet_print(sheet, "%.*s", (int)length - 3, cell + 2);
}

static IbfRowEnd read_end(const IbfSheet *sheet, Row row, const IbfEndColumns *end)
{
    const char *type = optional_cell(row, end->type);
    return (IbfRowEnd){
        .device = ibf_sheet_keep(sheet, cell_at(row, end->device)),
        .adapter = keep_label(sheet, optional_cell(row, end->adapter)),
        .port = keep_label(sheet, cell_at(row, end->port)),
        .type = ibf_sheet_keep(sheet, ibf_cell_is_sound(type, IBF_CELL_NAME) ? type : ""),
        .role = end->role,
    };
}

static void read_cable(IbfSheet *sheet, Row row)
{
    IbfPlan *plan = &sheet->plan;
    const char *width = optional_cell(row, sheet->columns.width);
    const char *speed = optional_cell(row, sheet->columns.speed);
    IbfRowCable cable = {.ends = {read_end(sheet, row, &sheet->columns.ends[0]),
                                  read_end(sheet, row, &sheet->columns.ends[1])},
                         .line = plan->text.line};
    bool is_total = false;
    const bool known = (!*width && !*speed) || ibf_sheet_rate(width, speed, &cable.rate, &is_total);
    if (is_total && !ibf_findings_find(plan->fabric->findings, "inferred-rate"))
        ibf_findings_add(plan->fabric->findings, IBF_SEVERITY_NOTE, "inferred-rate",
                         "%s:%u: a figure is read as the whole link's rate, so '%s' is %s",
                         plan->problems.file, plan->text.line, speed,
                         ibf_rate_name(cable.rate).text);
    if (!known && !strstr(speed, "unknown"))
        ibf_plan_doubt_rate(plan, NULL, *speed ? speed : width);
    cable.rate_is_final = !known || cable.rate.assumed;
    g_array_append_val(sheet->rows, cable);
}

static bool is_other_network(const IbfSheet *sheet, Row row)
{
    static const char *const purposes[] = {"eth",  "power", "serial", "console", "oob",
                                           "ipmi", "bmc",   "roce",   "nvlink",  NULL};
    static const char *const ours[] = {"ib", "infiniband", "ipoib", NULL};
    const char *protocol = optional_cell(row, sheet->columns.protocol);
    const char *purpose = cell_at(row, sheet->columns.purpose);
    const char *speed = cell_at(row, sheet->columns.speed);
    IbfRate rate;
    return (*purpose && ibf_name_starts_any(purpose, purposes)) || strcasestr(speed, "GbE") ||
           (*speed && ibf_name_starts_any(speed, purposes)) ||
           (*protocol && !ibf_name_starts_any(protocol, ours) && !strstr(protocol, "IB") &&
            ibf_cell_is_sound(protocol, IBF_CELL_NAME) &&
            !ibf_rate_parse_link(protocol, IBF_SPEED_UNKNOWN, &rate));
}

/* Exports give a port without a cable a far end of "N/A", or of "Port" without its number. Twice
 * "N/A" may as well be a cable that nobody filled in, unless the row says that the port is down. */
static void clear_absent_ends(const IbfSheet *sheet, Row row)
{
    static const char *const down[] = {"down", "disabled", "disconnected", "polling", NULL};
    const char *state = cell_at(row, sheet->columns.state);
    const bool is_down = *state && ibf_name_starts_any(state, down);
    for (int side = 0; side < 2; side++) {
        const int columns[] = {cable_column(sheet, 2 * side), cable_column(sheet, 2 * side + 1)};
        unsigned blank = 0, absent = 0;
        for (int i = 0; i < 2; i++) {
            const char *cell = cell_at(row, columns[i]);
            blank += !*cell;
            absent += ibf_name_equal(cell, "N/A") || (i && ibf_name_equal(cell, "Port"));
        }
        for (int i = 0; i < 2 && blank + absent == 2 && (blank || is_down); i++)
            if ((size_t)columns[i] < row.count)
                *row.cells[columns[i]] = '\0';
    }
}

/* A spare port of a switch is nothing lost, but a server that is on no other row is. */
static void pass_over(IbfSheet *sheet, Row row, unsigned filled)
{
    json_array_append_new(sheet->passed_over, json_integer(sheet->plan.text.line));
    if (filled != 0x3 && filled != 0xC)
        return;
    const IbfEndColumns *columns = &sheet->columns.ends[filled == 0xC];
    const IbfRowEnd end = read_end(sheet, row, columns);
    const IbfRowMention server = {end.device, sheet->plan.text.line};
    if (ibf_role_of_label(cell_at(row, ibf_end_plug_column(columns))) == IBF_ROLE_SERVER ||
        (end.role == IBF_ROLE_SERVER && strpbrk(end.device, "0123456789")))
        g_array_append_val(sheet->lone_servers, server);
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
    if (repeats_header(sheet, row) ||
        ((filled_cells(sheet, row) != 0xF || !has_digits_of_cable(sheet, row)) &&
         take_header(sheet, row)))
        return;
    clear_absent_ends(sheet, row);
    const unsigned filled = filled_cells(sheet, row);
    const char *first = row.cells[0];
    const bool commented = *first == '#' && !ibf_cell_is_error(first) &&
                           (first[strspn(first, "#")] || filled != 0xF) &&
                           (cable_column(sheet, 0) == 0 || !filled);
    if (filled && is_other_network(sheet, row)) {
        json_array_append_new(sheet->other_networks, json_integer(line));
        return;
    }
    /* A lone cell is a title or a remark, and may well be a date. */
    const bool is_remark = !(filled & (filled - 1)) && !ibf_cell_is_error(first);
    if (!commented && !is_remark && !check_cells(sheet, row))
        return;
    if (filled == 0xF && !commented)
        read_cable(sheet, row);
    else if ((filled & 0x3) && (filled & 0xC) && !commented)
        BLAME(sheet, "this cable has no %s",
              sheet->titles[cable_column(sheet, g_bit_nth_lsf(~filled, -1))]);
    else if (is_unsplit(first))
        BLAME(sheet, "this row has another separator than the header");
    else if (filled)
        pass_over(sheet, row, commented ? 0 : filled);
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

void ibf_sheet_start_table(IbfSheet *sheet, bool hidden)
{
    sheet->has_header = false;
    sheet->hidden = hidden;
    g_ptr_array_set_size(sheet->above, 0);
}

static bool is_port_like(const char *cell)
{
    return ibf_label_port(cell) || ibf_role_of_label(cell) || strstr(cell, "/P");
}

/* Notes the devices of a row that has the shape of a cable: twice a name, and a port after it. */
static void note_unread(IbfSheet *sheet, char **cells, uint32_t line)
{
    const guint before = sheet->unread->len;
    for (; cells && cells[0] && cells[1]; cells++) {
        if (!*cells[0] || is_port_like(cells[0]) || !is_port_like(cells[1]))
            continue;
        const IbfRowMention mention = {ibf_sheet_keep(sheet, cells[0]), line};
        g_array_append_val(sheet->unread, mention);
    }
    if (sheet->unread->len < before + 2)
        g_array_set_size(sheet->unread, before);
}

bool ibf_sheet_end_table(IbfSheet *sheet)
{
    for (guint i = 0; i < sheet->above->len; i++)
        note_unread(sheet, sheet->above->pdata[i], sheet->first_line + i);
    return sheet->has_header;
}
