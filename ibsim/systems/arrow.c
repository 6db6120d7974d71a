#include "ibsim/systems/arrow.h"

#include <string.h>

bool ibf_is_arrow(const char *word)
{
    return word[0] == '-' && word[strlen(word) - 1] == '>';
}

bool ibf_arrow_parse(const char *word, IbfRate *rate, GError **error)
{
    *rate = (IbfRate){0};
    size_t length = strlen(word += strspn(word, "-")) - 1;
    while (length > 0 && word[length - 1] == '-')
        length--;
    if (length == 0)
        return true;
    g_autofree char *inside = g_strndup(word, length);
    if (!ibf_rate_parse(inside, rate))
        return ibf_set_error(
            error, IBF_ERROR_INPUT,
            "'%s' is no link rate; widths are 1x, 2x, 4x, 8x and 12x, and lane speeds "
            "2.5G, 5G, 10G, FDR10, 14G, 25G, 50G, 100G and 200G",
            inside);
    return true;
}

IbfRateName ibf_arrow(IbfRate rate)
{
    IbfRateName arrow = {"-"};
    if (rate.width)
        g_snprintf(arrow.text, sizeof arrow.text, "-%ux-", rate.width);
    if (rate.speed) {
        g_strlcat(arrow.text, ibf_speed_lane_name(rate.speed), sizeof arrow.text);
        g_strlcat(arrow.text, rate.speed == IBF_SPEED_FDR10 ? "-" : "G-", sizeof arrow.text);
    }
    g_strlcat(arrow.text, ">", sizeof arrow.text);
    return arrow;
}
