/* Findings as data. */
#pragma once

#include "report/verdict.h"

/* An object's "verdict" for people: the words given if it is sound, else FAULTY or UNDETERMINED. */
const char *ibf_verdict_text(const json_t *data, const char *sound);
