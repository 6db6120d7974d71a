/* What a front needs to read the words that a user types. */
#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"

bool ibf_guid_parse(const char *text, uint64_t *guid)
{
    return g_ascii_strncasecmp(text, "0x", 2) == 0 && ibf_parse_hex(text, guid);
}

char *ibf_spelling_hint(const char *word, const GPtrArray *names)
{
    IbfSuggestion suggestion = {.word = word};
    for (guint i = 0; i < names->len; i++)
        ibf_suggestion_offer(&suggestion, names->pdata[i]);
    return g_strdup(ibf_suggestion_hint(&suggestion).text);
}
