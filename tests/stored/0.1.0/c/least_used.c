/* The engine of least_used.tcl as a plug-in.
 *
 *     cc -O2 -shared -fPIC -I include -o least_used.so tcl/engines/least_used.c
 *     ibfab check clusters/FullCbbReindeer.cables --engine plugin:least_used.so
 */
#include <ibfab/plugin.h>

#include <stddef.h>

static void route_switch(const IbfPluginSubnet *subnet, uint32_t sw)
{
    const IbfPluginSwitch *self = &subnet->switches[sw];
    uint32_t uses[256] = {0};
    for (uint32_t d = 0; d < subnet->destination_count; d++) {
        const IbfPluginDestination *to = &subnet->destinations[d];
        const uint16_t *distance = subnet->switches[to->sw].distance;
        for (uint32_t offset = 0; to->sw != sw && offset < to->lid_count; offset++) {
            uint8_t best = 0;
            for (const IbfPluginLink *link = self->links; link < self->links + self->link_count;
                 link++)
                if (distance[link->to] < distance[sw] && (!best || uses[link->port] < uses[best]))
                    best = link->port;
            uses[best] += to->is_host;
            self->table[to->lid + offset] = best;
        }
    }
}

static const char *route(const IbfPluginSubnet *subnet)
{
    for (uint32_t sw = 0; sw < subnet->switch_count && !subnet->stopped(subnet); sw++)
        route_switch(subnet, sw);
    return NULL;
}

const IbfPlugin ibf_plugin = {
    .version = IBF_PLUGIN_VERSION,
    .summary = "the least used port on a shortest path",
    .route = route,
};
