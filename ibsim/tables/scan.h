/* Lines and numbers, read in place. Table dumps run to gigabytes, so unlike ibsim/base/text/text.h
 * this copies nothing, and several threads can share a file. */
#pragma once

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "ibsim/base/files/source.h"

/* What is left of one line. A call that is false leaves it as it was, but for blanks. */
typedef struct {
    const char *at, *end;
} IbfScan;

typedef struct {
    const char *next, *end;
    uint32_t line; /* the number of the line last returned */
} IbfLines;

static inline IbfLines ibf_lines_of(const IbfSource *source)
{
    return (IbfLines){source->data, source->data + source->size, 0};
}

static inline const char *ibf_line_end(const char *at, const char *end)
{
#ifdef __SSE2__
    for (; end - at >= 32; at += 32) {
        const __m128i lf = _mm_set1_epi8('\n'), cr = _mm_set1_epi8('\r');
        const __m128i low = _mm_loadu_si128((const __m128i *)at);
        const __m128i high = _mm_loadu_si128((const __m128i *)(at + 16));
        const unsigned found =
            (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(low, lf) | _mm_cmpeq_epi8(low, cr)) |
            (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(high, lf) | _mm_cmpeq_epi8(high, cr)) << 16;
        if (found)
            return at + __builtin_ctz(found);
    }
#endif
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    return at;
}

/* The next line without its LF, CRLF or CR. Is false at the end. */
static inline bool ibf_lines_next(IbfLines *lines, IbfScan *scan)
{
    if (lines->next >= lines->end)
        return false;
    const char *end = ibf_line_end(lines->next, lines->end);
    *scan = (IbfScan){lines->next, end};
    if (G_LIKELY(lines->end - end >= 2 && *end == '\n'))
        lines->next = end + 1;
    else
        lines->next = end + (lines->end - end >= 2 && end[1] == '\n' ? 2 : end < lines->end);
    lines->line++;
    return true;
}

/* The bytes of the Unicode space or byte order mark that comes next, or 0. */
size_t ibf_wide_blank_size(const IbfScan *scan);

static inline void ibf_take_blanks(IbfScan *scan)
{
    while (scan->at < scan->end && (signed char)*scan->at <= ' ') {
        const size_t size = (signed char)*scan->at >= 0 ? 1 : ibf_wide_blank_size(scan);
        if (!size)
            return;
        scan->at += size;
    }
}

/* Is nothing left but blanks and a comment? */
static inline bool ibf_line_is_done(IbfScan *scan)
{
    ibf_take_blanks(scan);
    return scan->at == scan->end || *scan->at == '#';
}

static inline bool ibf_sees_hex(IbfScan *scan)
{
    ibf_take_blanks(scan);
    return scan->end - scan->at >= 2 && scan->at[0] == '0' && (scan->at[1] | 0x20) == 'x';
}

/* Takes these lower-case words in any case, with any blanks between them. */
bool ibf_take_words(IbfScan *scan, const char *words);

/* The same, wherever in the line they first occur. */
bool ibf_take_past(IbfScan *scan, const char *words);

/* These take a whole number: "0x" and up to 16 digits, or up to 9 decimal digits. */
bool ibf_take_hex(IbfScan *scan, uint64_t *value);

static inline bool ibf_take_decimal(IbfScan *scan, uint32_t *value)
{
    ibf_take_blanks(scan);
    const char *c = scan->at;
    uint32_t sum = 0;
    for (; c < scan->end && g_ascii_isdigit(*c); c++)
        sum = sum * 10 + (uint32_t)(*c - '0');
    if (c == scan->at || c - scan->at > 9 || (c < scan->end && g_ascii_isalpha(*c)))
        return false;
    scan->at = c;
    *value = sum;
    return true;
}

/* By character: one more than its value as a hex digit, or 0. */
extern const uint8_t ibf_hex_digits[256];
