/* The report as one HTML page, which needs nothing else. */
#pragma once

#include "report/page/exhibit.h"

/* exhibits has one for each of the entries that was not declined. title may be NULL. The caller
 * frees the text. */
char *ibf_page_text(const json_t *entries, const GPtrArray *exhibits, const char *title,
                    IbfColouring colouring);
