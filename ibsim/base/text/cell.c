#include "ibsim/base/text/cell.h"

#include <string.h>

#define DIGITS "0123456789"

enum {
    KEPT_DIGITS = 15, /* of a number in a spreadsheet */
    LONGEST_WORD = 40,
};

static const char english_months[] =
    " january february march april may june july august september october november december ";

/* Spreadsheets cut these short in many ways, so the start of one counts. */
static const char other_months[] =
    " januar jänner februar märz mär mrz mai juni juli oktober dezember"
    " janvier février fevrier mars avril juin juillet août aout décembre"
    " enero febrero marzo abril mayo agosto septiembre setiembre diciembre"
    " janeiro fevereiro março maio setembro outubro gener maig desembre"
    " gennaio maggio giugno luglio settembre ottobre maart mrt mei maj"
    " styczeń luty kwiecień czerwiec lipiec sierpień wrzesień październik listopad grudzień"
    " leden únor březen duben květen červen čvn čvc srpen září říjen prosinec"
    " tammikuu helmikuu maaliskuu huhtikuu toukokuu kesäkuu heinäkuu elokuu syyskuu lokakuu"
    " marraskuu joulukuu március április május június július szeptember"
    " ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık"
    " ianuarie iunie iulie noiembrie agustus agt mac ogos disember"
    " январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь"
    " siječanj veljača vlj ožujak travanj svibanj lipanj kolovoz rujan studeni ";

/* Is the word in a list with a blank around each entry? If not `whole`, it may start one. */
static bool is_listed(const char *list, const char *word, bool whole)
{
    char sought[LONGEST_WORD + 3];
    return g_snprintf(sought, sizeof sought, " %s%s", word, whole ? " " : "") <
               (int)sizeof sought &&
           strstr(list, sought);
}

bool ibf_cell_is_error(const char *text)
{
    if (*text != '#')
        return g_str_has_prefix(text, "Err:") && strspn(text + 4, DIGITS) == 3 && !text[7];
    const char *word = text + 1;
    if (strlen(word) < 2 || strchr(word, ' ') || !g_utf8_validate(word, -1, NULL))
        return false;
    g_autofree char *upper = g_utf8_strup(word, -1);
    /* Only "not available" goes without a closing mark; it is two initials in most languages. */
    return (g_utf8_strlen(word, -1) == 3 && *g_utf8_next_char(word) == '/' &&
            g_unichar_isalpha(g_utf8_get_char(word))) ||
           is_listed(" NV NA YOK BRAK HIÁNYZIK NENÍ_K_DISPOZICI NEDOSTUPNÝ GETTING_DATA REF! NAME? "
                     "VALUE! DIV/0! ",
                     upper, true) ||
           (strchr("!?", word[strlen(word) - 1]) && strcmp(word, upper) == 0);
}

static bool is_placeholder(const char *text)
{
    static const char words[] = " tbd tba tbc todo fixme na unknown null nan undefined pending "
                                "missing placeholder tobedetermined tobedefined tobeconfirmed "
                                "notassigned unassigned xx xxx xxxx xxxxx unbekannt inconnu 待定 ";
    /* What fills a cell that is too narrow is among these. */
    if (*text && (!text[strspn(text, "?#*.")] || !strcmp(text, "…") || !strcmp(text, "？")))
        return true;
    if (!g_ascii_strncasecmp(text, "tbd ", 4) && !g_ascii_isdigit(text[4]))
        return true;
    char letters[LONGEST_WORD];
    size_t length = 0;
    for (const char *c = text; *c; c++) {
        if (g_ascii_isdigit(*c) || length + 1 == sizeof letters)
            return false;
        if (!strchr(" ./?!<>[]()", *c))
            letters[length++] = g_ascii_tolower(*c);
    }
    letters[length] = '\0';
    return length && is_listed(words, letters, true);
}

static bool is_rounded(const char *text, IbfCellUse use)
{
    const size_t digits = strspn(text, DIGITS);
    const char *rest = text + digits;
    if (digits > KEPT_DIGITS)
        return use != IBF_CELL_AMOUNT && *text != '0' &&
               !text[KEPT_DIGITS + strspn(text + KEPT_DIGITS, "0.,")];
    const bool fraction = *rest == '.' || *rest == ',';
    const size_t decimals = fraction ? strspn(rest + 1, DIGITS) : 0;
    rest += fraction + decimals;
    /* Without a mark or a sign, "248e15" is as likely in hexadecimal. */
    if (!digits || g_ascii_toupper(*rest) != 'E' || (!fraction && rest[1] != '+'))
        return false;
    const char *power = rest + 1 + (rest[1] == '+' || rest[1] == '-');
    if (!*power || power[strspn(power, DIGITS)])
        return false;
    /* 1E+09 is what was meant, 1.500E+03 has all its digits, and scripts write 1.5e+09. */
    return use != IBF_CELL_AMOUNT || (fraction && g_str_has_prefix(rest, "E+") &&
                                      decimals < g_ascii_strtoull(power, NULL, 10));
}

/* Nothing more, or a time of day. */
static bool ends_date(const char *rest)
{
    rest += *rest == '.';
    return !*rest || (strchr(" T", *rest) && g_ascii_isdigit(rest[1]) && strchr(rest, ':'));
}

/* "2027-01-02", "1/2/2027", "02.01.27", "02.01." or "1:02:00". The label "1/2/27" is a director's.
 */
static bool is_date_in_figures(const char *text)
{
    size_t lengths[3];
    const char mark = text[strspn(text, DIGITS)];
    const char *at = text;
    for (int i = 0; i < 3; i++) {
        if (i == 2 && mark == '.' && at - text == 5 && text[2] == '.' && strcmp(at, ".") == 0)
            return true;
        if (i && (!mark || !strchr("-/.:", mark) || *at++ != mark))
            return false;
        at += i && *at == ' ';
        if (!(lengths[i] = strspn(at, DIGITS)))
            return false;
        at += lengths[i];
    }
    const bool all_pairs = lengths[0] == 2 && lengths[1] == 2 && lengths[2] == 2;
    if (mark == ':')
        return lengths[0] <= 2 && lengths[1] == 2 && lengths[2] == 2 && (!*at || *at == ' ');
    const char *year = lengths[0] == 4 ? text : at - lengths[2];
    const bool full_year = MAX(lengths[0], lengths[2]) == 4 && MIN(lengths[0], lengths[2]) <= 2 &&
                           (g_str_has_prefix(year, "19") || g_str_has_prefix(year, "20"));
    return lengths[1] <= 2 && ends_date(at) && (full_year || (all_pairs && mark == '.'));
}

/* The length of the word at text: up to a digit, a blank or a mark. */
static size_t word_length(const char *text)
{
    return strcspn(text, DIGITS " -/,_");
}

static bool is_month(const char *text, size_t length, bool any_language)
{
    length -= length && text[length - 1] == '.';
    if (length < 3 || length > LONGEST_WORD || !g_utf8_validate(text, (gssize)length, NULL))
        return false;
    g_autofree char *word = g_utf8_strdown(text, (gssize)length);
    return is_listed(english_months, word, false) ||
           (any_language && is_listed(other_months, word, false));
}

/* "02. Jan", "2-janv.", "2-Jan-27", "02.янв", "2.I" or "1月2日". */
static bool is_day_and_month(const char *text, IbfCellUse use)
{
    const size_t digits = strspn(text, DIGITS);
    const char *at = text + digits;
    if (g_str_has_prefix(at, "月") || g_str_has_prefix(at, "年") || g_str_has_prefix(at, "월") ||
        g_str_has_prefix(at, "년"))
        return true;
    const size_t marks = strspn(at, " -/.");
    if ((digits > 2 && digits != 4) || !marks)
        return false;
    const char *word = at + marks + (g_str_has_prefix(at + marks, "de ") ? 3 : 0);
    const size_t length = word_length(word);
    const char *year = word + length + strspn(word + length, " -/");
    if (!length || !ends_date(year + strspn(year, DIGITS)) || (*year && year == word + length))
        return false;
    /* In other scripts than Latin, no label has this shape. */
    const bool foreign =
        (unsigned char)*word >= 0xCD || (*at == '.' && !word[strspn(word, "IVX.")]);
    return is_month(word, length, true) || (foreign && use != IBF_CELL_NAME);
}

/* "Jan-02", "janv.-27" or "January 2, 2027". */
static bool is_month_and_day(const char *text, IbfCellUse use)
{
    const size_t length = word_length(text);
    const char *number = text + length + strspn(text + length, " -/");
    const size_t digits = strspn(number, DIGITS);
    if (number == text + length || !digits || digits == 3 || digits > 4 ||
        (number[digits] && !g_str_has_prefix(number + digits, ", 20")))
        return false;
    if (use == IBF_CELL_NAME)
        return length == 3 && digits == 2 && g_ascii_isupper(text[0]) && g_ascii_islower(text[1]) &&
               is_month(text, length, false);
    return is_month(text, length, digits > 1);
}

static bool is_date(const char *text, IbfCellUse use)
{
    return g_ascii_isdigit(*text) ? is_date_in_figures(text) || is_day_and_month(text, use)
                                  : is_month_and_day(text, use);
}

/* The rest of a sentence that starts with the cell, or NULL if it is sound. */
static const char *find_flaw(const char *text, IbfCellUse use)
{
    if (ibf_cell_is_error(text))
        return strcmp(text, IBF_CELL_UNCALCULATED) != 0
                   ? "is a spreadsheet's error, not a value; mend the formula"
                   : "is a formula without its result; open the file in a spreadsheet, and save it";
    if (is_placeholder(text))
        return "is a placeholder; fill it in, or take the row out";
    if (is_date(text, use))
        return "looks like a date, so a spreadsheet has changed it; format the column as text, and "
               "type it again";
    if (is_rounded(text, use))
        return "is a rounded number, so a spreadsheet has changed it; format the column as text, "
               "and type it again";
    return NULL;
}

bool ibf_cell_is_sound(const char *text, IbfCellUse use)
{
    return !find_flaw(text, use);
}

bool ibf_cell_check(IbfProblems *problems, uint32_t line, const char *what, const char *text,
                    IbfCellUse use)
{
    const char *flaw = find_flaw(text, use);
    if (flaw)
        ibf_problems_add(problems, line, "the %s '%s' %s", what, text, flaw);
    return !flaw;
}
