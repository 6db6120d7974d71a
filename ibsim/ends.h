/* The two ends of a path, where a user names whole servers or adapters. */
#pragma once

#include <ibfab/path.h>

#include "ibsim/graph.h"

typedef struct {
    const char *text; /* what the user wrote, or NULL if that can mean only this port */
    IbfPortId port;   /* what ibf_fabric_resolve() made of it */
} IbfEnd;

/* Does the text stand for all of the port's node or system, and not for the port alone? */
bool ibf_end_is_whole_node(const IbfFabric *fabric, IbfEnd end);
