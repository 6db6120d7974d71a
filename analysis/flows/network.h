/* The fabric as traffic sees it: directed links with capacities. Each is known by its egress, the
 * id of the port that sends on it. */
#pragma once

#include "analysis/flows/classes.h"
#include "analysis/path/path.h"
#include "ibsim/base/arena.h"

/* A host. */
typedef struct {
    IbfPortId port; /* also the directed link from it */
    IbfPortId peer; /* the directed link to it */
    uint32_t plane; /* IBF_NONE if it has lost its link */
    uint32_t column;
    uint16_t sw;
    uint8_t sw_port;
    double line_rate;
} IbfHostEnd;

/* A link as a spread flow takes it, together with those that are equivalent. */
typedef struct {
    double capacity;
    uint32_t egress;
    uint16_t to; /* the first switch of its class */
} IbfOutlet;

typedef struct {
    const IbfPlane *plane;
    const IbfTables *tables;
    IbfPortId *port0;    /* by switch */
    uint8_t *port_count; /* likewise */
    double *gbps;        /* by link; only under adaptive routing, like the rest */
    IbfOutlet *outlets;  /* by link */
    IbfClasses classes;
} IbfNetworkPlane;

typedef struct {
    IbfArena *arena;
    const IbfFabric *fabric, *intact;
    const IbfGraph *graph;
    IbfNetworkPlane *planes;
    uint16_t *onward; /* by egress: the switch that it leads to, or IBF_NO_SWITCH */
    /* By egress. Links that are equivalent share the directed link of the first, and all their
     * capacity. */
    double *capacity;
    uint32_t *width; /* the number of those links */
    uint32_t most_switches;
    bool adaptive;
    bool may_drop;          /* some SL in use is mapped to VL15 somewhere */
    bool uniform;           /* it is static, and all links have one rate */
    uint32_t assumed_rates; /* links whose rate no file states */
    uint32_t unrated_links;
    double assumed_gbps; /* for those; if it is 0, each link has capacity 1 */
} IbfNetwork;

/* intact may be the fabric itself. With apart, each link keeps a directed link of its own. */
void ibf_network_init(IbfNetwork *network, const IbfFabric *fabric, const IbfFabric *intact,
                      const IbfRouting *routing, bool apart);
void ibf_network_clear(IbfNetwork *network);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfNetwork, ibf_network_clear)

IbfHostEnd ibf_network_end(const IbfNetwork *network, IbfPortId host);

/* ibf_path_follow() from a host to one of the LIDs of another in its plane. */
IbfPathEnd ibf_network_follow(const IbfNetwork *network, IbfPortId from, IbfPortId to,
                              unsigned offset, GArray *hops);

/* Does VL15 end that path? Under adaptive routing, the entries of the tables decide. */
bool ibf_network_drops(const IbfNetwork *network, IbfPortId from, IbfPortId to, unsigned offset,
                       GArray *hops);

static inline bool ibf_plane_is_adaptive(const IbfNetworkPlane *plane)
{
    return plane->tables->groups.bits != NULL;
}

/* The directed link that carries a link between switches. */
static inline uint32_t ibf_link_egress(const IbfNetworkPlane *plane, uint32_t link)
{
    const IbfLink *first =
        &plane->plane->links[ibf_plane_is_adaptive(plane) ? plane->classes.link[link] : link];
    return plane->port0[first->from] + first->port;
}
