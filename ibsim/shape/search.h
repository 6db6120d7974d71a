/* Breadth-first search between the switches of a plane. */
#pragma once

#include "ibsim/graph.h"

/* `order` begins with the starts, each once. The other switches are added as they are reached:
 * nearest first, and a switch's neighbours by its ports. `distance` gets each switch's hops from
 * the nearest start, or IBF_NO_SWITCH. Both have room for all switches. Returns how many were
 * reached, which is all of them if there is a start. O(links). */
uint32_t ibf_plane_search(const IbfPlane *plane, uint16_t *order, uint32_t start_count,
                          uint16_t *distance);

/* The same, for distances alone: the starts are the switches whose distance is 0. */
void ibf_plane_fill_distances(const IbfPlane *plane, uint16_t *distance);
