/* A routing as the files that OpenSM and ibdmchk read. */
#pragma once

#include "ibsim/base/files/inputs.h"
#include "ibsim/routing.h"

/* Hidden, since whatever reads a folder of dumps would take it for a damaged one. */
#define IBF_LOAD_FILE ".opensm-lfts.load"

/* A plane's min-hop table: the links from switch a to switch b are at cells[a * stride + b]. */
typedef struct {
    const uint16_t *cells;
    size_t stride;
} IbfHopMatrix;

typedef struct {
    const IbfHopMatrix *hops; /* by plane, for opensm.fdbs */
    bool loadable;            /* write IBF_LOAD_FILE, for OpenSM's file engine */
    const GArray *host_order; /* of IbfPortId, for opensm-ftree-ca-order.dump; or NULL */
    IbfInputs *inputs;        /* which no file may replace; or NULL */
} IbfTableOptions;

typedef struct {
    char name[32];
    char content[]; /* what it holds, for people */
} IbfTableFile;

/* Writes opensm-lfts.dump, guid2lid, opensm-subnet.lst and opensm.fdbs; and opensm.psl and
 * opensm.slvl if the routing has several lanes. Planes that use the same LIDs get a guid2lid-planeN
 * each. They replace the files of an earlier call as one set. The folder is made if it is missing.
 *
 * Returns an array of IbfTableFile, in the order of writing, which the caller unrefs. */
GPtrArray *ibf_write_tables(const char *folder, const IbfFabric *fabric, const IbfRouting *routing,
                            const IbfTableOptions *options, IbfFindings *findings, GError **error);

/* Only the forwarding tables, as one file in the form of opensm-lfts.dump. The routing must fit. */
bool ibf_write_lfts(const char *path, const IbfFabric *fabric, const IbfRouting *routing,
                    IbfInputs *inputs, GError **error);
