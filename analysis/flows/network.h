/* The fabric as traffic sees it: channels with capacities.
 * A channel is one direction of a link, and its id is that of the port that sends on it. */
#pragma once

#include "analysis/flows/alike.h"

/* A host. */
typedef struct {
    IbfPortId port; /* also the channel from it */
    IbfPortId peer; /* the channel to it */
    uint32_t plane; /* IBF_NONE if it has lost its link */
    uint32_t column;
    uint16_t sw;
    uint8_t sw_port;
    double line_rate;
} IbfEnd;

/* A link as a spread flow takes it, standing for all that are alike. */
typedef struct {
    double capacity;
    uint32_t channel;
    uint16_t to; /* the first switch of its class */
} IbfOutlet;

typedef struct {
    const IbfPlane *plane;
    const IbfTables *tables;
    IbfPortId *port0;    /* by switch */
    uint8_t *port_count; /* likewise */
    double *gbps;        /* by link; only under adaptive routing, like the rest */
    IbfOutlet *outlets;  /* by link */
    IbfAlike alike;
} IbfNetworkPlane;

typedef struct {
    const IbfFabric *fabric, *intact;
    const IbfGraph *graph;
    IbfNetworkPlane *planes;
    uint16_t *onward; /* by channel: the switch that it leads to, or IBF_NO_SWITCH */
    /* By channel. Links that are alike share the channel of the first, and all their capacity. */
    double *capacity;
    uint32_t *width; /* the number of those links */
    uint32_t most_switches;
    bool adaptive;
    bool uniform; /* it is static, and all links have one rate */
    uint32_t unrated_links;
    double assumed_gbps; /* for those; if it is 0, each link has capacity 1 */
} IbfNetwork;

/* intact may be the fabric itself. With apart, each link keeps a channel of its own. */
void ibf_network_init(IbfNetwork *network, const IbfFabric *fabric, const IbfFabric *intact,
                      const IbfRouting *routing, bool apart);
void ibf_network_clear(IbfNetwork *network);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfNetwork, ibf_network_clear)

IbfEnd ibf_network_end(const IbfNetwork *network, IbfPortId host);

static inline bool ibf_plane_is_adaptive(const IbfNetworkPlane *plane)
{
    return plane->tables->groups.bits != NULL;
}

/* The channel that carries a link between switches. */
static inline uint32_t ibf_link_channel(const IbfNetworkPlane *plane, uint32_t link)
{
    const IbfLink *first =
        &plane->plane->links[ibf_plane_is_adaptive(plane) ? plane->alike.link[link] : link];
    return plane->port0[first->from] + first->port;
}
