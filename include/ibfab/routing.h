/* Min-hop tables, routing engines and the forwarding tables that they make.
 *
 * Both kinds of table are values apart from the fabric. After the fabric is edited, every call
 * that is given one of them fails with IBF_ERROR_STALE. A threads argument of 0 means all cores;
 * no result depends on it. */
#pragma once

#include <ibfab/fabric.h>
#include <ibfab/monitor.h>

IBF_BEGIN_PUBLIC

enum {
    IBF_NO_ROUTE = 255, /* a table entry that names no port */
    IBF_MAX_LANES = 15, /* virtual lanes that carry data */
};

typedef struct IbfMinHops IbfMinHops;
typedef struct IbfEngine IbfEngine;
typedef struct IbfRouting IbfRouting;

/* The distances between all switches of each plane, in 2 bytes a pair.
 * O(switches x links), and up to 64 times less on a shallow fabric. The caller unrefs it. */
IbfMinHops *ibf_min_hops_new(const IbfFabric *fabric, unsigned threads, GError **error);
IbfMinHops *ibf_min_hops_ref(IbfMinHops *hops);
void ibf_min_hops_unref(IbfMinHops *hops);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfMinHops, ibf_min_hops_unref)

/* Sets crossed to the switches on a shortest path between two hosts or switches, ends included,
 * or to IBF_NONE if there is no path. O(1). */
bool ibf_min_hops_between(const IbfMinHops *hops, const IbfFabric *fabric, IbfPortId from,
                          IbfPortId to, uint32_t *crossed, GError **error);

/* Fills ports, which has room for IBF_MAX_NODE_PORTS, with the numbers of a switch's ports that lie
 * on shortest paths to a host or a switch: 0 for itself, and none if there is no path. O(ports of
 * the switch). */
bool ibf_min_hops_ports(const IbfMinHops *hops, const IbfFabric *fabric, IbfNodeId node,
                        IbfPortId to, uint8_t *ports, unsigned *count, GError **error);

/* The built-in engines, in order; NULL past the last. */
const IbfEngine *ibf_engine_at(unsigned index);
const IbfEngine *ibf_engine_find(const char *name, GError **error);
const char *ibf_engine_name(const IbfEngine *engine);
const char *ibf_engine_summary(const IbfEngine *engine);

/* All zero is the default. */
typedef struct {
    unsigned threads;
    IbfMinHops *min_hops;   /* NULL: computed when an engine needs them */
    const IbfNodeId *roots; /* switches, for engines that rank from roots; NULL: found */
    uint32_t root_count;
    unsigned lanes; /* the engine may use at most so many; 0 is 1 for balanced, else 8 */
    uint32_t seed;
    IbfMonitor *monitor; /* may be NULL */
} IbfRouteOptions;

/* Routes a fabric that has its LIDs. options may be NULL. The tables take switches x LIDs bytes,
 * and most engines take time in proportion.
 * The caller unrefs the result. */
IbfRouting *ibf_route(const IbfFabric *fabric, const IbfEngine *engine,
                      const IbfRouteOptions *options, GError **error);

/* Reads recorded tables. Each of the paths, which end with NULL, is a file or a folder. The fabric
 * is given the LIDs that the tables were made for, which is an edit if it had others. O(size of the
 * files). The caller unrefs the result. */
IbfRouting *ibf_routing_read(IbfFabric *fabric, const char *const *paths, unsigned threads,
                             GError **error);

/* Tables in which every entry is IBF_NO_ROUTE, for a fabric that has its LIDs. engine is the name
 * that they go by, and is copied. O(switches x LIDs). The caller unrefs the result. */
IbfRouting *ibf_routing_new_empty(const IbfFabric *fabric, const char *engine, GError **error);

/* The tables that the switches of `to` hold if nobody has rewritten them since they were made for
 * `from`. Switches and sources are matched by name, and entries by LID; one that is new has no
 * route. With the same fabric twice it is a copy. O(switches x LIDs). The caller unrefs it. */
IbfRouting *ibf_routing_carry(const IbfRouting *routing, const IbfFabric *from, const IbfFabric *to,
                              GError **error);

/* Exchanges all that two routings of one fabric hold, but for their engines' names. O(1). */
void ibf_routing_swap(IbfRouting *routing, IbfRouting *other);

IbfRouting *ibf_routing_ref(IbfRouting *routing);
void ibf_routing_unref(IbfRouting *routing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfRouting, ibf_routing_unref)

/* The name of the engine that made it; "recorded" if it was read from files. */
const char *ibf_routing_engine(const IbfRouting *routing);

/* The lanes that its paths use, at least 1. */
unsigned ibf_routing_lanes(const IbfRouting *routing);

/* What its engine, or the reader of its files, had to say. */
const IbfFindings *ibf_routing_findings(const IbfRouting *routing);

/* Was it made for the fabric as that is now? */
bool ibf_routing_fits(const IbfRouting *routing, const IbfFabric *fabric, GError **error);

/* Reads a switch's entry for a LID of its plane: a port number, 0 for the switch itself, or
 * IBF_NO_ROUTE, as for a LID that nothing has. O(log LIDs). */
bool ibf_routing_get(const IbfRouting *routing, const IbfFabric *fabric, IbfNodeId node,
                     unsigned lid, uint8_t *port, GError **error);

/* Writes an entry. Fails for a LID that nothing in the switch's plane has. */
bool ibf_routing_set(IbfRouting *routing, const IbfFabric *fabric, IbfNodeId node, unsigned lid,
                     uint8_t port, GError **error);

typedef struct {
    uint16_t lid;
    uint8_t port;
} IbfLftEntry;

/* Writes all of these entries or, on failure, none. It also fails for adaptive tables, whose port
 * groups would no longer agree with the entries. O(count x log LIDs). */
bool ibf_routing_set_entries(IbfRouting *routing, const IbfFabric *fabric, IbfNodeId node,
                             const IbfLftEntry *entries, size_t count, GError **error);

/* A switch's whole table, indexed by LID from 0 to its plane's highest. The caller unrefs it. */
GByteArray *ibf_routing_table(const IbfRouting *routing, const IbfFabric *fabric, IbfNodeId node,
                              GError **error);

/* Reads the SL of the path from a host or a switch to a LID of its plane. O(log LIDs). */
bool ibf_routing_get_path_sl(const IbfRouting *routing, const IbfFabric *fabric, IbfPortId from,
                             unsigned lid, unsigned *sl, GError **error);

/* Sets it, also for the adapter's other ports in that plane. sl is below IBF_MAX_LANES. The first
 * change in a plane takes a byte for each source and LID. */
bool ibf_routing_set_path_sl(IbfRouting *routing, const IbfFabric *fabric, IbfPortId from,
                             unsigned lid, unsigned sl, GError **error);

typedef struct {
    IbfPortId port; /* that sends on the link */
    uint64_t paths; /* of one for each pair of hosts and each destination LID */
} IbfLinkLoad;

/* An array of IbfLinkLoad, with each port that links two switches, plane by plane.
 * O(switches x LIDs). The caller unrefs it. */
GArray *ibf_routing_port_loads(const IbfRouting *routing, const IbfFabric *fabric, unsigned threads,
                               GError **error);

IBF_END_PUBLIC
