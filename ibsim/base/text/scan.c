#include "ibsim/base/text/scan.h"

const uint8_t ibf_hex_digits[256] = {
    ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
    ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

size_t ibf_wide_blank_size(const IbfScan *scan)
{
    const gunichar c = g_utf8_get_char_validated(scan->at, scan->end - scan->at);
    const bool blank = ibf_is_invisible(c) || (g_unichar_validate(c) && g_unichar_isspace(c));
    return blank ? (size_t)g_unichar_to_utf8(c, NULL) : 0;
}

bool ibf_take_words(IbfScan *scan, const char *words)
{
    ibf_take_blanks(scan);
    IbfScan rest = *scan;
    for (; *words; words++) {
        if (*words == ' ')
            ibf_take_blanks(&rest);
        else if (rest.at == rest.end || g_ascii_tolower(*rest.at++) != *words)
            return false;
    }
    *scan = rest;
    return true;
}

bool ibf_take_past(IbfScan *scan, const char *words)
{
    for (IbfScan rest = *scan; rest.at < rest.end; rest.at++) {
        if ((*rest.at | 0x20) == (*words | 0x20) && ibf_take_words(&rest, words)) {
            *scan = rest;
            return true;
        }
        if (rest.at == rest.end)
            break;
    }
    return false;
}

bool ibf_take_hex(IbfScan *scan, uint64_t *value)
{
    const size_t digits = ibf_sees_hex(scan) ? ibf_read_hex(scan->at + 2, scan->end, value) : 0;
    scan->at += digits ? 2 + digits : 0;
    return digits > 0;
}
