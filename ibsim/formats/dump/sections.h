/* The framing of ibdiagnet2.db_csv: CSV tables between START_name and END_name lines. */
#pragma once

#include "ibsim/base/error.h"
#include "ibsim/base/files/source.h"

enum {
    IBF_MAX_SECTION_COLUMNS = 32,
    IBF_MAX_SECTION_LINE = 1 << 20,
};

typedef struct {
    const char *cells[IBF_MAX_SECTION_COLUMNS]; /* as asked for; NULL if absent, "N/A" or "ERR" */
    uint32_t line;
} IbfSectionRow;

typedef struct {
    const char *name;
    /* Titles in any case, "A|B" for either spelling, or "#6" for the sixth; ends with NULL. */
    const char *const *columns;
    unsigned required; /* so many of the first columns must be there */
    void (*read_row)(void *data, const IbfSectionRow *row);
} IbfSection;

typedef struct {
    uint32_t seen;     /* a bit for each of the sections asked for */
    uint32_t cut_line; /* where a section starts that has no end, or 0 */
    char cut_name[64];
} IbfSectionSummary;

/* Hands over the rows of these sections, which end with {0}. It keeps one line at a time, so its
 * memory does not grow with the file. Stray lines between sections are added to passed_over, an
 * array of uint32_t that may be NULL. */
IbfSectionSummary ibf_sections_read(const IbfSource *source, const IbfSection *sections, void *data,
                                    IbfProblems *problems, GArray *passed_over);

/* Is this the line that starts a section? */
bool ibf_is_section_start(const char *line);

/* A cell in decimal or 0x hex; `fallback` if it is absent or no number. */
uint64_t ibf_cell_number(const char *cell, uint64_t fallback);

/* What tells one GUID from another, even if it was edited by hand into no number. 0 for NULL. */
uint64_t ibf_cell_key(const char *cell);
