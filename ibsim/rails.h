/* Rails: the first adapter port of every server is on rail 0, the second on rail 1, and so on. */
#pragma once

#include "ibsim/fabric.h"

typedef struct {
    uint32_t *rail;   /* by port; IBF_NONE unless it is a host. Users count rails from 1 */
    uint32_t count;   /* the hosts of the server that has the most */
    uint32_t servers; /* systems with a host */
} IbfRails;

/* A server's hosts are ordered by name, mlx5_2 before mlx5_10. Where the fullest server has all of
 * its names, the name alone gives the rail, so that a missing cable moves no other host.
 * O(ports). */
void ibf_rails_init(IbfRails *rails, const IbfFabric *fabric);
void ibf_rails_clear(IbfRails *rails);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfRails, ibf_rails_clear)
