/* Tables as CSV. */
#pragma once

#include "ibsim/base/text/json.h"

/* rows is an array of objects, and the columns are their keys in the order first met. Lists and
 * objects in cells are written as JSON. Text that a spreadsheet would take for a formula gets an
 * apostrophe in front. */
void ibf_write_csv(GString *out, const json_t *rows);
