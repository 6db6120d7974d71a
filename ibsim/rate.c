#include <ibfab/rate.h>

#include <string.h>

#include "ibsim/base/text/names.h"

static const struct {
    const char *name;
    const char *lane_name;
    double signalling; /* Gb/s a lane */
    double data;
    double nominal; /* the figure that cables are sold under, for a lane */
} speeds[] = {
    [IBF_SPEED_UNKNOWN] = {"unknown", "??", 0, 0, 0},
    [IBF_SPEED_SDR] = {"SDR", "2.5", 2.5, 2, 2.5},
    [IBF_SPEED_DDR] = {"DDR", "5", 5, 4, 5},
    [IBF_SPEED_QDR] = {"QDR", "10", 10, 8, 10},
    [IBF_SPEED_FDR10] = {"FDR10", "FDR10", 10.3125, 10, 10},
    [IBF_SPEED_FDR] = {"FDR", "14", 14.0625, 14.0625 * 64 / 66, 14},
    [IBF_SPEED_EDR] = {"EDR", "25", 25.78125, 25, 25},
    [IBF_SPEED_HDR] = {"HDR", "50", 53.125, 50, 50},
    [IBF_SPEED_NDR] = {"NDR", "100", 106.25, 100, 100},
    [IBF_SPEED_XDR] = {"XDR", "200", 212.5, 200, 200},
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

/* In Gb/s, or 0. */
static double parse_figure(const char *text)
{
    static const char *const units[] = {"", "G", "Gb", "Gbps", "Gb/s", "Gb/sec", "Gbit", "Gbit/s"};
    char *unit = NULL;
    const double figure = g_ascii_isdigit(*text) ? g_ascii_strtod(text, &unit) : 0;
    for (size_t i = 0; unit && i < G_N_ELEMENTS(units); i++)
        if (ibf_name_equal(unit + strspn(unit, " "), units[i]))
            return !*unit && figure >= 2500 ? figure / 1000 : figure;
    return 0;
}

/* Sets *rate if so many lanes give this figure, at this speed or, if it is unknown, at any. */
static bool find_total(double figure, uint8_t width, IbfSpeed wanted, IbfRate *rate)
{
    for (IbfSpeed speed = IBF_SPEED_SDR; speed <= IBF_SPEED_XDR; speed++) {
        if ((!wanted || speed == wanted) && speeds[speed].nominal * width == figure) {
            *rate = (IbfRate){.width = width, .speed = (uint8_t)speed};
            return true;
        }
    }
    return false;
}

/* "HDR100", "200G HDR": the figure beside a speed's name gives the width. */
static bool parse_named(const char *text, IbfRate *rate)
{
    for (IbfSpeed speed = IBF_SPEED_SDR; speed <= IBF_SPEED_XDR; speed++) {
        const char *name = strcasestr(text, speeds[speed].name);
        if (!name || speed == IBF_SPEED_FDR10)
            continue;
        g_autofree char *rest =
            g_strdup_printf("%.*s%s", (int)(name - text), text, name + strlen("SDR"));
        char width[16];
        g_snprintf(width, sizeof width, "%gx",
                   parse_figure(g_strstrip(g_strdelimit(rest, "()-", ' '))) /
                       speeds[speed].nominal);
        *rate = (IbfRate){.width = ibf_width_parse(width), .speed = (uint8_t)speed};
        return rate->width != 0;
    }
    return false;
}

bool ibf_rate_parse_link(const char *text, IbfSpeed generation, IbfRate *rate)
{
    const double figure = parse_figure(text);
    *rate = (IbfRate){0};
    if (figure > 0)
        return find_total(figure, 4, generation, rate) ||
               (generation && find_total(figure, 2, generation, rate)) ||
               find_total(figure, 4, IBF_SPEED_UNKNOWN, rate) ||
               find_total(figure, 1, generation, rate) ||
               find_total(figure, 1, IBF_SPEED_UNKNOWN, rate);
    if (ibf_rate_parse(text, rate))
        return true;
    /* No lane runs at the figure in "4x 400G". */
    uint8_t width;
    const char *rest = skip_width(text, &width);
    return width
               ? find_total(parse_figure(rest + strspn(rest, " -")), width, IBF_SPEED_UNKNOWN, rate)
               : parse_named(text, rate);
}

double ibf_rate_nominal_gbps(IbfRate rate)
{
    return rate.width * speeds[rate.speed].nominal;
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
