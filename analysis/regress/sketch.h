/* A small connected fabric as plain lists, which is easy to draw at random and to cut down. */
#pragma once

#include <ibfab/routing.h>

/* A cable from a switch to another, or to a host of its own. Names and so GUIDs come from these
 * numbers, which stay as they are when other parts go. */
typedef struct {
    uint16_t from, to; /* `to` numbers the host if to_port is 0 */
    uint8_t from_port, to_port;
} IbfSketchCable;

typedef struct {
    GArray *cables; /* of IbfSketchCable */
    GArray *roots;  /* of uint16_t: switches */
} IbfSketch;

/* An irregular network, or a fat tree, torus or dragonfly that may lack some cables. It has at
 * least one root. */
IbfSketch ibf_sketch_draw(GRand *random);

void ibf_sketch_clear(IbfSketch *sketch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfSketch, ibf_sketch_clear)

/* As a .topo file, and its roots as a file for --roots. The caller frees either. */
char *ibf_sketch_to_topo(const IbfSketch *sketch);
char *ibf_sketch_to_roots(const IbfSketch *sketch);

/* Reads that .topo, and gives it LIDs. Returns NULL unless it is connected, with two hosts and a
 * root. roots, of IbfNodeId, is filled. */
IbfFabric *ibf_sketch_build(const IbfSketch *sketch, unsigned lmc, GArray *roots);

/* Removes switches, cables, hosts and roots, and joins neighbouring switches, for as long as the
 * sketch keeps a property. In the end no single such step keeps it. */
void ibf_sketch_shrink(IbfSketch *sketch, bool (*keeps)(const IbfSketch *sketch, void *data),
                       void *data);
