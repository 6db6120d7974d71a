/* The fabric as engines and analyses see it: planes of switches, links and destinations, in flat
 * arrays. A graph never changes. An edit drops the fabric's graph, so a value that holds a
 * reference can tell that it is stale. All indexes inside a plane count from 0 in that plane. */
#pragma once

#include "ibsim/base/arena.h"
#include "ibsim/fabric.h"

/* For switch indexes held in 16 bits, which LIDs keep below it. */
#define IBF_NO_SWITCH UINT16_MAX

/* One direction of a link between two switches, or between two ports of one switch. */
typedef struct {
    uint32_t back; /* the other direction */
    uint16_t from, to;
    uint8_t port; /* its number on `from` */
} IbfLink;

typedef struct {
    IbfNodeId node;
    IbfSystemId system;
    uint32_t first_link; /* its links lie together, by port; a link's place there is its slot */
    uint32_t first_host; /* so do its hosts, among the destinations */
    uint32_t first_column, column_count; /* of those hosts */
    uint32_t self;                       /* the destination that is this switch */
    uint8_t port_count;
    uint8_t link_count;
    uint8_t host_count;
    bool alone; /* the only switch of its system */
} IbfSwitch;

/* Something with LIDs. Each of its LIDs has a column in the forwarding tables. */
typedef struct {
    IbfPortId port;
    uint32_t column; /* of its first LID */
    uint16_t lid;
    uint16_t sw;     /* the switch that it is, or hangs on; IBF_NO_SWITCH back to back */
    uint8_t sw_port; /* the number of that switch's port to it; 0 for the switch itself */
    uint8_t lmc;
} IbfDestination;

typedef struct {
    IbfSwitch *switches; /* in node order */
    IbfLink *links;
    /* Hosts, by switch and port; then aggregation nodes and routers; then switches. Columns are
     * in the same order. */
    IbfDestination *destinations;
    uint32_t *by_lid; /* the destinations in rising order of LID */
    uint16_t *leaves; /* the switches that have hosts */
    uint32_t switch_count, link_count, destination_count, leaf_count;
    uint32_t host_count;
    uint32_t column_count, host_column_count;

    /* By switch and by any port number, even one that the switch lacks: the neighbour switch or
     * IBF_NO_SWITCH, and if there is one the link's slot. Rows are an odd number of cache lines
     * long, or the low ports of all switches would compete for a few sets of the cache. */
    uint16_t (*neighbour)[256 + 32];
    uint8_t (*slot)[256 + 64];
} IbfPlane;

typedef struct {
    uint32_t plane;
    uint32_t destination;
} IbfPlace;

struct IbfGraph {
    IbfPlane *planes; /* in the order of their first hosts */
    uint32_t plane_count;
    IbfPlace *places; /* by port: where it is reached; IBF_NONE twice for an adapter's free port */
    bool has_lids;   /* every destination has LIDs, and none shares one with another of its plane */
    IbfArena *arena; /* has all arrays of the graph and its planes */
};

/* The fabric keeps the result. O(ports) after an edit, else O(1). It fails only for a plane with
 * more switches than a subnet has LIDs. */
const IbfGraph *ibf_fabric_graph(const IbfFabric *fabric, GError **error);

/* The same, but it also fails unless has_lids. */
const IbfGraph *ibf_fabric_routable_graph(const IbfFabric *fabric, GError **error);

IbfGraph *ibf_graph_ref(const IbfGraph *graph);
void ibf_graph_unref(IbfGraph *graph);

/* Fails with IBF_ERROR_STALE, naming `what`, unless this is the fabric's graph. */
bool ibf_graph_is_current(const IbfGraph *graph, const IbfFabric *fabric, const char *what,
                          GError **error);

/* The destination that has this LID among its own, or NULL. O(log destinations). */
const IbfDestination *ibf_plane_find_lid(const IbfPlane *plane, unsigned lid);

/* The LID's column in the forwarding tables, or IBF_NONE. Likewise. */
uint32_t ibf_plane_find_column(const IbfPlane *plane, unsigned lid);

/* The 64-bit words that hold a bit for each link of any one switch; at least 1. O(switches). */
unsigned ibf_plane_slot_words(const IbfPlane *plane);

/* One more than the plane's highest LID. */
uint32_t ibf_plane_lid_end(const IbfPlane *plane);

static inline uint32_t ibf_lid_count(const IbfDestination *destination)
{
    return 1U << destination->lmc;
}

/* The destination by which a port is reached. The port must have a place. */
static inline const IbfDestination *ibf_graph_destination(const IbfGraph *graph, IbfPortId port)
{
    const IbfPlace place = graph->places[port];
    return &graph->planes[place.plane].destinations[place.destination];
}

/* A loop in which `link` points to each link that leaves a switch. */
#define IBF_EACH_LINK(link, plane, sw)                                                             \
    for (const IbfLink *(link) = (plane)->links + (plane)->switches[sw].first_link,                \
                       *link##_end = (link) + (plane)->switches[sw].link_count;                    \
         (link) < link##_end; (link)++)

/* The link that leaves a switch by a port, which must lead to a switch. */
static inline uint32_t ibf_plane_link(const IbfPlane *plane, uint32_t sw, unsigned port)
{
    return plane->switches[sw].first_link + plane->slot[sw][port];
}

/* The fabric's id of a switch's port. */
static inline IbfPortId ibf_switch_port(const IbfFabric *fabric, const IbfPlane *plane, uint32_t sw,
                                        unsigned number)
{
    return fabric->nodes[plane->switches[sw].node].port0 + number;
}
