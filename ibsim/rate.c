#include <ibfab/rate.h>

#include <string.h>

#include "ibsim/base/names.h"

static const struct {
    const char *name;
    const char *lane_name;
    double signalling; /* Gb/s a lane */
    double data;
} speeds[] = {
    [IBF_SPEED_UNKNOWN] = {"unknown", "??", 0, 0},
    [IBF_SPEED_SDR] = {"SDR", "2.5", 2.5, 2},
    [IBF_SPEED_DDR] = {"DDR", "5", 5, 4},
    [IBF_SPEED_QDR] = {"QDR", "10", 10, 8},
    [IBF_SPEED_FDR10] = {"FDR10", "FDR10", 10.3125, 10},
    [IBF_SPEED_FDR] = {"FDR", "14", 14.0625, 14.0625 * 64 / 66},
    [IBF_SPEED_EDR] = {"EDR", "25", 25.78125, 25},
    [IBF_SPEED_HDR] = {"HDR", "50", 53.125, 50},
    [IBF_SPEED_NDR] = {"NDR", "100", 106.25, 100},
    [IBF_SPEED_XDR] = {"XDR", "200", 212.5, 200},
};

const char *ibf_speed_name(IbfSpeed speed)
{
    return speeds[speed].name;
}

const char *ibf_speed_lane_name(IbfSpeed speed)
{
    return speeds[speed].lane_name;
}

IbfSpeed ibf_speed_parse(const char *text)
{
    char *unit = NULL;
    const double lane = g_ascii_isdigit(*text) ? g_ascii_strtod(text, &unit) : 0;
    if (unit && *unit && !ibf_name_equal(unit, "G"))
        return IBF_SPEED_UNKNOWN;
    for (IbfSpeed speed = IBF_SPEED_SDR; speed <= IBF_SPEED_XDR; speed++) {
        if (lane > 0 ? lane == speeds[speed].signalling ||
                           lane == g_ascii_strtod(speeds[speed].lane_name, NULL)
                     : ibf_name_equal(text, speeds[speed].name))
            return speed;
    }
    return IBF_SPEED_UNKNOWN;
}

/* Returns the text after a leading "4x", or all of it if there is no width. */
static const char *skip_width(const char *text, uint8_t *width)
{
    const size_t digits = strspn(text, "0123456789");
    *width = 0;
    if (digits == 0 || g_ascii_tolower(text[digits]) != 'x')
        return text;
    const guint64 lanes = g_ascii_strtoull(text, NULL, 10);
    if (lanes == 1 || lanes == 2 || lanes == 4 || lanes == 8 || lanes == 12)
        *width = (uint8_t)lanes;
    return text + digits + 1;
}

uint8_t ibf_width_parse(const char *text)
{
    uint8_t width;
    return *skip_width(text, &width) ? 0 : width;
}

bool ibf_rate_parse(const char *text, IbfRate *rate)
{
    *rate = (IbfRate){0};
    const char *speed = skip_width(text, &rate->width);
    const bool width_understood = speed == text || rate->width;
    if (speed != text)
        speed += strspn(speed, " -");
    rate->speed = (uint8_t)ibf_speed_parse(speed);
    return width_understood && (*speed ? rate->speed != IBF_SPEED_UNKNOWN : rate->width != 0);
}

IbfRateName ibf_rate_name(IbfRate rate)
{
    IbfRateName name = {"unknown"};
    if (rate.width)
        g_snprintf(name.text, sizeof name.text, "%ux %s", rate.width, speeds[rate.speed].name);
    else if (rate.speed)
        g_strlcpy(name.text, speeds[rate.speed].name, sizeof name.text);
    return name;
}

double ibf_rate_gbps(IbfRate rate)
{
    return rate.width * speeds[rate.speed].data;
}
