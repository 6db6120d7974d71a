/* What a terminal gets beyond the plain text of a result. */
#pragma once

#include "ibsim/base/text/json.h"

/* Appends the bar charts that help with this command's result, if any. They are UTF-8. */
void ibf_write_bars(GString *out, const char *command, const json_t *data, bool colour);

/* The text, with verdicts and the severities of findings in colour. The caller frees it. */
char *ibf_text_coloured(const char *text);
