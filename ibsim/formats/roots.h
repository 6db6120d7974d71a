/* A file of root switches: OpenSM's, with a GUID on each line, or ibdmchk's, with names. */
#pragma once

#include "ibsim/fabric.h"

/* An adapter stands for its switch. Returns each root once, as IbfNodeId; the caller unrefs it. */
GArray *ibf_roots_read(const IbfFabric *fabric, const char *directory, const char *path,
                       GError **error);
