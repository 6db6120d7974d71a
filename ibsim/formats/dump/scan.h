/* Taking a line apart from left to right. Each call first skips blanks; one that does not match
 * leaves the place as it was. */
#pragma once

#include <ibfab/base.h>
#include <string.h>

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
    if (!g_ascii_isdigit(*c))
        return false;
    uint64_t sum = 0;
    for (; g_ascii_isdigit(*c); c++)
        sum = MIN(sum * 10 + (uint64_t)(*c - '0'), UINT32_MAX);
    *value = (uint32_t)sum;
    *at = c;
    return true;
}

/* Up to 16 digits, with or without "0x", that no other letter follows. */
static inline bool ibf_scan_hex(char **at, uint64_t *value)
{
    char *c = ibf_skip_blanks(*at);
    if (c[0] == '0' && (c[1] == 'x' || c[1] == 'X'))
        c += 2;
    const char *start = c;
    uint64_t sum = 0;
    for (; g_ascii_isxdigit(*c); c++)
        sum = sum << 4 | (uint64_t)((*c & 0xF) + 9 * (*c >> 6));
    if (c == start || c - start > 16 || g_ascii_isalpha(*c))
        return false;
    *value = sum;
    *at = c;
    return true;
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
