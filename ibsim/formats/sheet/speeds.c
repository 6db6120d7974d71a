#include "ibsim/formats/sheet/speeds.h"

#include <string.h>

#include "ibsim/base/names.h"

#define ASSUMED_MARK " (assumed)"

IbfRateName ibf_sheet_rate_name(IbfRate rate)
{
    IbfRateName name = ibf_rate_name(rate);
    g_strlcat(name.text, rate.assumed ? ASSUMED_MARK : "", sizeof name.text);
    return name;
}

/* The figures that cables are sold under. */
static const double lane_figures[] = {
    [IBF_SPEED_SDR] = 2.5, [IBF_SPEED_DDR] = 5,  [IBF_SPEED_QDR] = 10,  [IBF_SPEED_FDR] = 14,
    [IBF_SPEED_EDR] = 25,  [IBF_SPEED_HDR] = 50, [IBF_SPEED_NDR] = 100, [IBF_SPEED_XDR] = 200,
};

/* In Gb/s, or 0. */
static double parse_figure(const char *text)
{
    static const char *const units[] = {"", "G", "Gb", "Gbps", "Gb/s", "Gb/sec", "Gbit/s"};
    char *unit = NULL;
    const double figure = g_ascii_isdigit(*text) ? g_ascii_strtod(text, &unit) : 0;
    for (size_t i = 0; unit && i < G_N_ELEMENTS(units); i++)
        if (ibf_name_equal(unit + strspn(unit, " "), units[i]))
            return !*unit && figure >= 2500 ? figure / 1000 : figure;
    return 0;
}

/* "HDR100", "200G HDR": the figure beside a speed's name gives the width. */
static bool parse_named(const char *text, IbfRate *rate)
{
    for (IbfSpeed speed = IBF_SPEED_SDR; speed <= IBF_SPEED_XDR; speed++) {
        const char *name = strcasestr(text, ibf_speed_name(speed));
        if (!name || speed == IBF_SPEED_FDR10)
            continue;
        g_autofree char *rest =
            g_strdup_printf("%.*s%s", (int)(name - text), text, name + strlen("SDR"));
        char width[16];
        g_snprintf(width, sizeof width, "%gx",
                   parse_figure(g_strstrip(g_strdelimit(rest, "()-", ' '))) / lane_figures[speed]);
        *rate = (IbfRate){.width = ibf_width_parse(width), .speed = (uint8_t)speed};
        return rate->width != 0;
    }
    return false;
}

static bool parse_total(double figure, uint8_t width, IbfRate *rate)
{
    for (IbfSpeed speed = IBF_SPEED_SDR; speed <= IBF_SPEED_XDR; speed++)
        if (lane_figures[speed] * width == figure)
            *rate = (IbfRate){.width = width, .speed = (uint8_t)speed};
    return rate->speed != IBF_SPEED_UNKNOWN;
}

bool ibf_sheet_rate(const char *width, const char *speed, IbfRate *rate, bool *is_total)
{
    g_autofree char *lanes_text = g_strconcat(width, strpbrk(width, "xX") ? "" : "x", NULL);
    const uint8_t lanes = ibf_width_parse(lanes_text);
    const bool assumed = g_str_has_suffix(speed, ASSUMED_MARK);
    g_autofree char *text = g_strndup(speed, strlen(speed) - (assumed ? strlen(ASSUMED_MARK) : 0));
    const double figure = parse_figure(text);
    *rate = (IbfRate){0};
    *is_total = figure > 0 && parse_total(figure, lanes ? lanes : 4, rate);
    bool understood = *is_total || !*text;
    if (figure > 0 && !understood && lanes) {
        rate->speed = (uint8_t)ibf_speed_parse(text);
        understood = rate->speed != IBF_SPEED_UNKNOWN;
    } else if (figure <= 0 && !understood) {
        understood = ibf_rate_parse(text, rate) || parse_named(text, rate);
    }
    rate->width = rate->width ? rate->width : lanes;
    rate->assumed = assumed;
    return understood && (lanes || !*width);
}
