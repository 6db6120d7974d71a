/* Verdicts and severities in colour. */
#include <ibfab/base.h>

char *ibf_text_coloured(const char *text)
{
    static const struct {
        const char *pattern, *replacement;
    } rules[] = {
        {"^(Verdict +)(FAULTY)\\b", "\\1\033[1;31m\\2\033[0m"},
        {"^(Verdict +)(sound)\\b", "\\1\033[1;32m\\2\033[0m"},
        {"^(Verdict +)(UNDETERMINED)\\b", "\\1\033[1;35m\\2\033[0m"},
        {"^undetermined:", "\033[1;35m\\0\033[0m"},
        {"^fault:", "\033[1;31m\\0\033[0m"},
        {"^warning:", "\033[1;33m\\0\033[0m"},
        {"^note:", "\033[36m\\0\033[0m"},
    };
    char *result = g_strdup(text);
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_autoptr(GRegex) regex =
            g_regex_new(rules[i].pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
        g_autofree char *before = result;
        result = g_regex_replace(regex, before, -1, 0, rules[i].replacement, 0, NULL);
    }
    return result;
}
