#include "ibsim/formats/sheet/speeds.h"

#include <string.h>

#define ASSUMED_MARK " (assumed)"

IbfRateName ibf_sheet_rate_name(IbfRate rate)
{
    IbfRateName name = ibf_rate_name(rate);
    g_strlcat(name.text, rate.assumed ? ASSUMED_MARK : "", sizeof name.text);
    return name;
}

/* Beside a width, a figure is the whole link's if it can be, and else a lane's. */
static bool fit_width(const char *text, uint8_t lanes, IbfRate *rate)
{
    const double total = ibf_rate_nominal_gbps(*rate);
    for (IbfRate each = {.width = lanes, .speed = IBF_SPEED_SDR}; each.speed <= IBF_SPEED_XDR;
         each.speed++) {
        if (ibf_rate_nominal_gbps(each) == total) {
            *rate = each;
            return true;
        }
    }
    g_autofree char *both =
        g_strdup_printf("%ux %.*s", lanes, (int)strspn(text, "0123456789."), text);
    if (!ibf_rate_parse_link(both, IBF_SPEED_UNKNOWN, rate))
        *rate = (IbfRate){0};
    return false;
}

bool ibf_sheet_rate(const char *width, const char *speed, IbfRate *rate, bool *is_total)
{
    g_autofree char *lanes_text = g_strconcat(width, strpbrk(width, "xX") ? "" : "x", NULL);
    const uint8_t lanes = ibf_width_parse(lanes_text);
    const bool assumed = g_str_has_suffix(speed, ASSUMED_MARK);
    g_autofree char *text = g_strndup(speed, strlen(speed) - (assumed ? strlen(ASSUMED_MARK) : 0));
    const bool figure = g_ascii_isdigit(*text) && !strpbrk(text, "xXrR");
    bool understood = ibf_rate_parse_link(text, IBF_SPEED_UNKNOWN, rate) || !*text;
    *is_total = figure && understood;
    if (figure && lanes) {
        *is_total = fit_width(text, lanes, rate);
        understood = rate->speed != IBF_SPEED_UNKNOWN;
    } else if (figure && rate->width == 1) {
        /* Nobody plans a link of one lane, and exports give "50" for each lane of HDR. */
        *rate = (IbfRate){0};
        understood = *is_total = false;
    }
    rate->width = rate->width ? rate->width : lanes;
    rate->assumed = assumed;
    return understood && (lanes || !*width);
}
