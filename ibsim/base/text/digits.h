/* Counts in messages. */
#pragma once

#include "ibsim/base/text/names.h"

/* "1,234,567". */
static inline IbfHint ibf_digits(uint64_t count)
{
    IbfHint words;
    int length = g_snprintf(words.text, sizeof words.text, "%" G_GUINT64_FORMAT, count);
    for (int at = length - 3; at > 0; at -= 3, length++) {
        memmove(words.text + at + 1, words.text + at, (size_t)(length - at) + 1);
        words.text[at] = ',';
    }
    return words;
}
