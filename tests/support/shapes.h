/* Regular fabrics, and the ways in which real ones depart from them. Each call stops the test if it
 * fails. Edits leave the LIDs to be assigned. */
#pragma once

#include "ibsim/graph.h"
#include "tests/support/plain.h"

/* From a generator's text, with LIDs. The caller frees it. */
IbfFabric *shape_new(const char *generator, unsigned lmc);

/* The same switches, hosts and cables, with nodes and ports in a random order, and LIDs. Switches
 * keep their nodes' names as those of their systems. The caller frees it. */
IbfFabric *shape_shuffled(const IbfFabric *fabric, uint32_t seed, unsigned lmc);

/* Removes so many cables between switches. The fabric must stay in one piece. */
void shape_cut_cables(IbfFabric *fabric, uint32_t seed, uint32_t count);

/* Cables new hosts to free ports of the switch of this system, or removes some of its hosts. */
void shape_add_hosts(IbfFabric *fabric, const char *system, unsigned count);
void shape_remove_hosts(IbfFabric *fabric, const char *system, unsigned count);

/* The only plane of the fabric as it is now. */
const IbfPlane *shape_plane(const IbfFabric *fabric);

/* Checks that every path between hosts arrives with no credit loop on at most so many lanes, by the
 * plain checker; and so do those to and from switches, unless the routing says that they may loop.
 * Returns the worst link load. */
uint64_t check_sound(const IbfFabric *fabric, const IbfRouting *routing, unsigned lanes);

/* The share of pairs of paths, from one host to two LIDs of another on another switch, that start
 * on the same link between switches. */
double shared_first_links(const IbfFabric *fabric, const IbfRouting *routing);
