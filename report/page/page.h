/* The report as one HTML page, which needs nothing else. */
#pragma once

#include "report/page/pictures.h"

/* A page grows by a section for each entry, which is made while the entry's fabric is at hand. */
typedef struct {
    const char *title;      /* NULL: the fabrics' names */
    IbfColouring colouring; /* the one that shows first */
    size_t room;            /* bytes, for the tables of one entry */
    GString *sections;
    bool has_fabric; /* the next entry's is that of the section before */
} IbfPage;

void ibf_page_add_section(IbfPage *page, const IbfReportEntry *entry, const IbfPictures *pictures);

/* entries has those that were declined too. The caller frees the text. */
char *ibf_page_text(const IbfPage *page, const GPtrArray *entries);
