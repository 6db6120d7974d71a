/* Rails: the first adapter port of every server is on rail 0, the second on rail 1, and so on. */
#pragma once

#include "ibsim/fabric.h"

typedef struct {
    uint32_t *rail;   /* by port; IBF_NONE unless it is a host. Users count rails from 1 */
    uint32_t count;   /* of rails */
    uint32_t servers; /* systems with a host */
} IbfRails;

/* A server's hosts are ordered by name, mlx5_2 before mlx5_10. An adapter that is absent, or that
 * --health took out, moves no other to another rail. O(hosts x rails + ports). */
void ibf_rails_init(IbfRails *rails, const IbfFabric *fabric);
void ibf_rails_clear(IbfRails *rails);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfRails, ibf_rails_clear)
