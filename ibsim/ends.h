/* The two ends of a path, where a user names whole servers or adapters. */
#pragma once

#include "ibsim/graph.h"

typedef struct {
    const char *text; /* what the user wrote, or NULL if that can mean only this port */
    IbfPortId port;   /* what ibf_fabric_resolve() made of it */
} IbfEnd;

/* Does the text stand for all of the port's node or system, and not for the port alone? */
bool ibf_end_is_whole_node(const IbfFabric *fabric, IbfEnd end);

/* If the ends lie on different planes, moves them to the first ports that their texts stand for
 * and that share a plane. They stay if there are none. */
void ibf_ends_meet(const IbfFabric *fabric, IbfEnd *from, IbfEnd *to);
