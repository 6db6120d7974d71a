#include "ibsim/base/text/list.h"

#include "ibsim/base/text/text.h"

GStrv ibf_split_list(const char *text)
{
    GStrv items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++)
        g_strstrip(*item);
    return items;
}

bool ibf_parse_shard(const char *text, uint32_t most, uint32_t *index, uint32_t *count,
                     GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, "/", -1);
    return (g_strv_length(words) == 2 && ibf_parse_decimal(words[1], most, count) &&
            ibf_parse_decimal(words[0], *count, index) && (*index)--) ||
           ibf_set_error(error, IBF_ERROR_USAGE, "--shard takes I/N, with I from 1 to N, not '%s'",
                         text);
}
