/* A file of root switches: OpenSM's, with a GUID on each line, or ibdmchk's, with names. */
#pragma once

#include "ibsim/fabric.h"

/* Returns each root once, as IbfNodeId; the caller unrefs it. GUIDs count as they do in OpenSM, and
 * what that passes over is a finding. There is no root only if OpenSM would stop reading before the
 * first. The name of an adapter stands for its switch. O(size of the file + nodes). */
GArray *ibf_roots_read(const IbfFabric *fabric, const char *directory, const char *path,
                       IbfFindings *findings, GError **error);
