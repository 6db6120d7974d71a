/* A routing as the files that OpenSM and ibdmchk read. */
#pragma once

#include "routing/distances.h"

/* Writes opensm-lfts.dump, guid2lid, opensm-subnet.lst and opensm.fdbs; and opensm.psl and
 * opensm.slvl if the routing has several lanes. Planes that use the same LIDs get a guid2lid-planeN
 * each. Files of these names that an earlier call left, and that would contradict the new ones, are
 * removed. The folder is made if it is missing, and no file is replaced until all are whole.
 * host_order is NULL, or an array of IbfPortId for opensm-ftree-ca-order.dump.
 *
 * Returns an array with the "file" and "content" of each, which the caller unrefs. */
json_t *ibf_write_tables(const char *folder, const IbfFabric *fabric, const IbfRouting *routing,
                         const IbfMinHops *hops, const GArray *host_order, IbfFindings *findings,
                         GError **error);

/* Only the forwarding tables, as one file in the form of opensm-lfts.dump. The routing must fit. */
bool ibf_write_lfts(const char *path, const IbfFabric *fabric, const IbfRouting *routing,
                    GError **error);
