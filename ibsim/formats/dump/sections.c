#include "ibsim/formats/dump/sections.h"

#include <string.h>

#include "ibsim/base/text/csv.h"
#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"

enum {
    RELEASE_STEP = 8 << 20,
    PROBE_SIZE = 1 << 16,
};

typedef struct {
    const IbfSection *sections;
    void *data;
    IbfProblems *problems;
    IbfSectionSummary summary;
    IbfCsvRow row; /* the current line */
    uint32_t line;

    const IbfSection *section; /* the current one, if it is wanted */
    char name[sizeof((IbfSectionSummary){0}.cut_name)];
    uint32_t start_line; /* of the current section; 0 between sections */
    uint32_t places[IBF_MAX_SECTION_COLUMNS];
    uint32_t width; /* the cells that a whole row has at least; 0 before the titles */
    uint32_t reach; /* the cells up to the last one that is wanted */
} Scanner;

/* Copies the name if the line is the marker and a name, with at most empty cells after it. */
static bool is_marker(const char *line, size_t length, const char *marker, char *name, size_t room)
{
    const size_t skip = strlen(marker);
    if (length <= skip || g_ascii_strncasecmp(line, marker, skip) != 0)
        return false;
    size_t end = skip;
    while (end < length && (g_ascii_isalnum(line[end]) || line[end] == '_'))
        end++;
    for (size_t rest = end; rest < length; rest++)
        if ((unsigned char)line[rest] > ' ' && !strchr(",;\"", line[rest]))
            return false;
    const size_t size = MIN(end - skip, room - 1);
    memcpy(name, line + skip, size);
    name[size] = '\0';
    return size > 0;
}

bool ibf_is_section_start(const char *line)
{
    char name[2];
    line += strspn(line, " \t\"");
    return is_marker(line, strlen(line), "START_", name, sizeof name);
}

static uint32_t find_column(const Scanner *scanner, const char *titles)
{
    g_auto(GStrv) spellings = g_strsplit(titles, "|", -1);
    for (char **title = spellings; *title; title++) {
        uint32_t place;
        if (**title == '#' && ibf_parse_decimal(*title + 1, scanner->row.count, &place))
            return place - 1;
        for (place = 0; place < scanner->row.count; place++)
            if (ibf_name_equal(ibf_csv_cell(&scanner->row, place), *title))
                return place;
    }
    return UINT32_MAX;
}

static void read_titles(Scanner *scanner, const char *line, size_t length)
{
    const IbfSection *section = scanner->section;
    scanner->row.separator = (char)(memchr(line, ',', length)   ? ','
                                    : memchr(line, ';', length) ? ';'
                                                                : '\t');
    ibf_csv_row_read(&scanner->row, line, length);
    scanner->width = scanner->reach = 1;
    for (unsigned i = 0; section->columns[i]; i++) {
        scanner->places[i] = find_column(scanner, section->columns[i]);
        scanner->reach = MAX(scanner->reach, scanner->places[i] + 1);
        if (i >= section->required)
            continue;
        if (scanner->places[i] == UINT32_MAX) {
            ibf_problems_add(scanner->problems, scanner->line, "section %s has no column %s",
                             section->name, section->columns[i]);
            scanner->section = NULL;
        }
        scanner->width = MAX(scanner->width, scanner->places[i] + 1);
    }
}

/* Rows have dozens of cells after the wanted ones. Up to a quote, each delimiter ends a cell. */
static size_t wanted_length(const Scanner *scanner, const char *line, size_t length)
{
    const char delimiter = scanner->row.separator;
    for (size_t i = 0, cells = 0; i < length && line[i] != '"'; i++)
        if (line[i] == delimiter && ++cells == scanner->reach)
            return i + 1;
    return length;
}

static void read_row(Scanner *scanner, const char *line, size_t length)
{
    const IbfSection *section = scanner->section;
    ibf_csv_row_read(&scanner->row, line, wanted_length(scanner, line, length));
    if (scanner->row.count < scanner->width) {
        ibf_problems_add(scanner->problems, scanner->line,
                         "this row of section %s has only %u of its cells", section->name,
                         scanner->row.count);
        return;
    }
    IbfSectionRow row = {.line = scanner->line};
    for (unsigned i = 0; section->columns[i]; i++) {
        const uint32_t place = scanner->places[i];
        const char *cell = ibf_csv_cell(&scanner->row, place);
        if (*cell && !ibf_name_equal(cell, "N/A") && !ibf_name_equal(cell, "ERR"))
            row.cells[i] = cell;
    }
    section->read_row(scanner->data, &row);
}

static void leave_unfinished(Scanner *scanner)
{
    if (!scanner->start_line || scanner->summary.cut_line)
        return;
    scanner->summary.cut_line = scanner->start_line;
    g_strlcpy(scanner->summary.cut_name, scanner->name, sizeof scanner->summary.cut_name);
}

static void start_section(Scanner *scanner, const char *name)
{
    leave_unfinished(scanner);
    g_strlcpy(scanner->name, name, sizeof scanner->name);
    scanner->start_line = scanner->line;
    scanner->section = NULL;
    scanner->width = 0;
    for (unsigned i = 0; scanner->sections[i].name; i++) {
        if (ibf_name_equal(name, scanner->sections[i].name)) {
            scanner->section = &scanner->sections[i];
            scanner->summary.seen |= 1U << i;
        }
    }
}

/* Is false for a stray line. A row with no line end after it may have lost its last digits. */
static bool read_line(Scanner *scanner, const char *line, size_t length, bool whole)
{
    size_t blank = 0;
    while (blank < length && ((unsigned char)line[blank] <= ' ' || strchr(",;\"", line[blank])))
        blank++;
    char name[sizeof scanner->name];
    if (blank == length || line[0] == '#')
        return true;
    if (is_marker(line + blank, length - blank, "START_", name, sizeof name)) {
        start_section(scanner, name);
    } else if (!scanner->start_line) {
        return false;
    } else if (is_marker(line + blank, length - blank, "END_", name, sizeof name)) {
        scanner->start_line = 0;
    } else if (scanner->section && length > IBF_MAX_SECTION_LINE) {
        ibf_problems_add(scanner->problems, scanner->line, "a row may have at most %d bytes",
                         IBF_MAX_SECTION_LINE);
    } else if (scanner->section && whole) {
        (scanner->width ? read_row : read_titles)(scanner, line, length);
    }
    return true;
}

IbfSectionSummary ibf_sections_read(const IbfSource *source, const IbfSection *sections, void *data,
                                    IbfProblems *problems, GArray *passed_over)
{
    Scanner scanner = {.sections = sections, .data = data, .problems = problems};
    const char *at = source->data, *end = at + source->size, *released = at;
    if (source->size >= 3 && memcmp(at, "\xEF\xBB\xBF", 3) == 0)
        at += 3;
    const size_t probe = MIN(source->size, PROBE_SIZE);
    const char line_end =
        !memchr(source->data, '\n', probe) && memchr(source->data, '\r', probe) ? '\r' : '\n';
    while (at < end) {
        const char *stop = memchr(at, line_end, (size_t)(end - at));
        scanner.line++;
        if (!read_line(&scanner, at, (size_t)((stop ? stop : end) - at), stop != NULL) &&
            passed_over)
            g_array_append_val(passed_over, scanner.line);
        at = stop ? stop + 1 : end;
        if (at - released >= RELEASE_STEP) {
            ibf_source_release(source, (size_t)(at - source->data));
            released = at;
        }
    }
    leave_unfinished(&scanner);
    ibf_csv_row_clear(&scanner.row);
    return scanner.summary;
}

uint64_t ibf_cell_number(const char *cell, uint64_t fallback)
{
    if (!cell || !g_ascii_isdigit(*cell))
        return fallback;
    char *end;
    const uint64_t number = g_ascii_strtoull(cell, &end, g_ascii_tolower(cell[1]) == 'x' ? 16 : 10);
    return *end ? fallback : number;
}

uint64_t ibf_cell_key(const char *cell)
{
    uint64_t guid = 0;
    return !cell || ibf_parse_hex(cell, &guid) ? guid : ibf_name_hash(cell);
}
