/* Taking lines apart from left to right. The ibf_take_ functions read bytes in place, since table
 * dumps run to gigabytes and threads share them. The ibf_scan_ functions read a terminated line
 * that they may cut up. Both first skip blanks, and both read numbers by the same two functions. */
#pragma once

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "ibsim/base/files/source.h"

/* By character: one more than its value as a hex digit, or 0. */
extern const uint8_t ibf_hex_digits[256];

/* These two return how many digits they read at `at`. `end` is NULL for a terminated text. */

/* A number of more than 19 digits reads as UINT64_MAX. */
static inline size_t ibf_read_decimal(const char *at, const char *end, uint64_t *value)
{
    const char *c = at;
    uint64_t sum = 0;
    for (; c != end && *c >= '0' && *c <= '9'; c++)
        sum = sum * 10 + (uint64_t)(*c - '0');
    *value = c - at > 19 ? UINT64_MAX : sum;
    return (size_t)(c - at);
}

/* Reads none if there are more than 16, or if another letter follows. */
static inline size_t ibf_read_hex(const char *at, const char *end, uint64_t *value)
{
    const char *c = at;
    uint64_t sum = 0;
    for (; c != end && ibf_hex_digits[(uint8_t)*c]; c++)
        sum = sum << 4 | (ibf_hex_digits[(uint8_t)*c] - 1U);
    if (c == at || c - at > 16 || (c != end && g_ascii_isalpha(*c)))
        return 0;
    *value = sum;
    return (size_t)(c - at);
}

/* The length of the "0x" that a terminated text starts with, or 0. */
static inline size_t ibf_hex_prefix(const char *at)
{
    return at[0] == '0' && (at[1] | 0x20) == 'x' ? 2 : 0;
}

/* A byte order mark or a zero-width space. */
static inline bool ibf_is_invisible(gunichar c)
{
    return c == 0xFEFF || c == 0x200B;
}

/* What is left of one line. A call that is false leaves it as it was, but for blanks. */
typedef struct {
    const char *at, *end;
} IbfScan;

static inline IbfScan ibf_scan_of(const char *text)
{
    return (IbfScan){text, text + strlen(text)};
}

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
    uint64_t number;
    const size_t digits = ibf_read_decimal(scan->at, scan->end, &number);
    const char *after = scan->at + digits;
    if (!digits || digits > 9 || (after < scan->end && g_ascii_isalpha(*after)))
        return false;
    scan->at = after;
    *value = (uint32_t)number;
    return true;
}

/* From here on, a call that does not match leaves the place as it was. */

/* Control characters count as blanks: Ctrl-Z and form feeds turn up in old files. */
static inline char *ibf_skip_blanks(char *at)
{
    while (*at && (unsigned char)*at <= ' ')
        at++;
    return at;
}

/* Letter case is ignored. */
static inline bool ibf_scan(char **at, const char *literal)
{
    char *c = ibf_skip_blanks(*at);
    for (; *literal; c++, literal++)
        if (*c != *literal && !(g_ascii_isalpha(*c) && (*c ^ *literal) == 0x20))
            return false;
    *at = c;
    return true;
}

/* The same, if no letter or digit follows. */
static inline bool ibf_scan_word(char **at, const char *word)
{
    char *c = *at;
    if (!ibf_scan(&c, word) || g_ascii_isalnum(*c))
        return false;
    *at = c;
    return true;
}

/* A number too large to hold reads as UINT32_MAX. */
static inline bool ibf_scan_decimal(char **at, uint32_t *value)
{
    char *c = ibf_skip_blanks(*at);
    uint64_t number;
    const size_t digits = ibf_read_decimal(c, NULL, &number);
    if (!digits)
        return false;
    *value = (uint32_t)MIN(number, UINT32_MAX);
    *at = c + digits;
    return true;
}

/* Up to 16 digits, with or without "0x", that no other letter follows. */
static inline bool ibf_scan_hex(char **at, uint64_t *value)
{
    char *c = ibf_skip_blanks(*at);
    c += ibf_hex_prefix(c);
    const size_t digits = ibf_read_hex(c, NULL, value);
    if (digits)
        *at = c + digits;
    return digits > 0;
}

/* A decimal LID. A negative one reads as UINT32_MAX. */
static inline bool ibf_scan_lid(char **at, uint32_t *lid)
{
    char *c = *at;
    const bool negative = ibf_scan(&c, "-");
    if (!ibf_scan_decimal(&c, lid))
        return false;
    if (negative)
        *lid = UINT32_MAX;
    *at = c;
    return true;
}

/* Cuts out the text between `open` and the next `close`. Returns NULL if there is none. */
static inline char *ibf_scan_between(char **at, char open, char close)
{
    char *start = ibf_skip_blanks(*at);
    char *end = *start == open ? strchr(start + 1, close) : NULL;
    if (!end)
        return NULL;
    *end = '\0';
    *at = end + 1;
    return start + 1;
}

/* Cuts out the next word. Returns NULL at the end of the line. */
static inline char *ibf_scan_token(char **at)
{
    char *start = ibf_skip_blanks(*at), *end = start;
    while ((unsigned char)*end > ' ')
        end++;
    *at = end + (*end != '\0');
    *end = '\0';
    return end == start ? NULL : start;
}
