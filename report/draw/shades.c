#include "report/draw/shades.h"

#include <string.h>

#include "ibsim/base/text/digits.h"
#include "report/draw/canvas.h"

static IbfShades unshaded(const IbfFabric *fabric, const char *meaning, const char *unit,
                          const char *worst)
{
    uint8_t *of_port = memset(g_malloc(fabric->port_count + 1), IBF_NO_SHADE, fabric->port_count);
    return (IbfShades){.of_port = of_port, .meaning = meaning, .unit = unit, .worst = worst};
}

/* Is true at one end of each link that joins switches, or else a host. */
static bool starts_link(const IbfFabric *fabric, IbfPortId port, bool of_hosts)
{
    const IbfPortId peer = fabric->ports[port].peer;
    if (peer == IBF_NONE || peer < port)
        return false;
    return (ibf_port_node(fabric, port)->kind == IBF_NODE_SWITCH &&
            ibf_port_node(fabric, peer)->kind == IBF_NODE_SWITCH) ||
           (of_hosts && (ibf_fabric_is_host(fabric, port) || ibf_fabric_is_host(fabric, peer)));
}

static void give(IbfShades *shades, const IbfFabric *fabric, IbfPortId port, size_t shade)
{
    shades->of_port[port] = shades->of_port[fabric->ports[port].peer] = (uint8_t)shade;
    shades->each[shade].links++;
}

void ibf_shades_by_load(IbfShades *shades, const IbfFabric *fabric, const uint64_t *load,
                        uint64_t bound)
{
    static const struct {
        uint64_t percent; /* of the bound, at most */
        const char *colour;
    } steps[] = {{0, "#c9ced6"},  {35, "#93bfee"},  {70, "#579be6"},   {103, "#1f5fc4"},
                 {115, IBF_TEAL}, {150, IBF_AMBER}, {200, IBF_ORANGE}, {0, IBF_RED}};
    uint64_t least[G_N_ELEMENTS(steps)] = {0}, most[G_N_ELEMENTS(steps)] = {0};
    *shades = unshaded(fabric, "paths between hosts on each link", "Paths", "busiest");
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        if (!starts_link(fabric, port, false))
            continue;
        const uint64_t paths = MAX(load[port], load[fabric->ports[port].peer]);
        size_t shade = 0;
        while (shade + 1 < G_N_ELEMENTS(steps) && 100 * paths > steps[shade].percent * bound)
            shade++;
        least[shade] = shades->each[shade].links ? MIN(least[shade], paths) : paths;
        most[shade] = MAX(most[shade], paths);
        give(shades, fabric, port, shade);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        IbfShade *shade = &shades->each[i];
        const bool range = least[i] < most[i];
        shade->colour = steps[i].colour;
        g_snprintf(shade->text, sizeof shade->text, "%s%s%s",
                   range ? ibf_digits(least[i]).text : "", range ? "–" : "",
                   ibf_digits(most[i]).text);
    }
    size_t highest = G_N_ELEMENTS(steps) - 1;
    while (highest && !shades->each[highest].links)
        highest--;
    shades->each[highest].alarming = true;
}

typedef struct {
    IbfRate rate;
    uint32_t links;
} Tally;

static int compare_rates(const void *a, const void *b)
{
    const IbfRate x = ((const Tally *)a)->rate, y = ((const Tally *)b)->rate;
    const double faster = ibf_rate_gbps(y) - ibf_rate_gbps(x);
    return faster != 0 ? (faster > 0) - (faster < 0) : (y.speed - x.speed) * 16 + y.width - x.width;
}

void ibf_shades_by_rate(IbfShades *shades, const IbfFabric *fabric)
{
    static const char *const faster[] = {IBF_TEAL, IBF_VIOLET, "#4c9a2a"};
    static const char *const slower[] = {IBF_ORANGE, IBF_RED, "#8c1d5b", "#6b4423"};
    *shades = unshaded(fabric, "the rate of each link", "Rate", "slowest");
    g_autoptr(GArray) tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        const Tally one = {fabric->ports[port].rate, 1};
        guint at;
        if (!starts_link(fabric, port, true))
            continue;
        if (g_array_binary_search(tallies, &one, compare_rates, &at))
            g_array_index(tallies, Tally, at).links++;
        else
            g_array_sort(g_array_append_val(tallies, one), compare_rates);
    }
    guint usual = 0;
    for (guint i = 0; i < tallies->len; i++)
        if (g_array_index(tallies, Tally, i).links > g_array_index(tallies, Tally, usual).links)
            usual = i;
    for (guint i = 0; i < tallies->len; i++) {
        const IbfRate rate = g_array_index(tallies, Tally, i).rate;
        IbfShade *shade = &shades->each[MIN(i, IBF_MOST_SHADES - 1)];
        const bool known = ibf_rate_gbps(rate) > 0;
        shade->alarming = known && i > usual;
        shade->colour = !known       ? IBF_FAINT
                        : i == usual ? IBF_BLUE
                        : i < usual  ? faster[(usual - 1 - i) % G_N_ELEMENTS(faster)]
                                     : slower[(i - 1 - usual) % G_N_ELEMENTS(slower)];
        g_strlcpy(shade->text, i < IBF_MOST_SHADES ? ibf_rate_name(rate).text : "other rates",
                  sizeof shade->text);
    }
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        const Tally one = {fabric->ports[port].rate, 1};
        guint at;
        if (starts_link(fabric, port, true) &&
            g_array_binary_search(tallies, &one, compare_rates, &at))
            give(shades, fabric, port, MIN(at, IBF_MOST_SHADES - 1));
    }
}

void ibf_shades_clear(IbfShades *shades)
{
    g_free(shades->of_port);
}
