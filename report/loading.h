/* The files that `route` wrote, and how to load them. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Appends the list of files and, if they may be loaded, the steps to load and verify them. data is
 * the result of `route`. It may be NULL, and nothing is appended if it has no files. */
void ibf_write_loading(const json_t *data, GString *out);
