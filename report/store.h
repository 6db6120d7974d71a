/* A folder that keeps the finished scenarios of a failure sweep. Each run appends to a new file of
 * its own, so shards need no lock, even over NFS. docs/fail.md defines the format. */
#pragma once

#include <stdio.h>

#include "report/fail.h"

/* Set `folder`, which the store frees. */
typedef struct {
    char *folder;
    IbfFailSweep *sweep;
    json_t *header;
    char *path;
    FILE *file;
} IbfStore;

void ibf_store_clear(IbfStore *store);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfStore, ibf_store_clear)

/* Makes the folder if need be, and refuses one that holds another sweep. The sweep gets the stored
 * scenarios, and those that it runs from now on outlast the process. findings and ar_updn are of
 * the undamaged fabric, and are kept for a merge. */
bool ibf_store_open(IbfStore *store, IbfFailSweep *sweep, const IbfFindings *findings,
                    const IbfArUpdn *ar_updn, GError **error);

/* Gives the sweep the scenarios that others have stored since. */
bool ibf_store_read(IbfStore *store, GError **error);

/* Takes the sweep from the folder alone, and adds to findings and ar_updn what was kept of them.
 * The caller frees the result. */
IbfFailSweep *ibf_store_merge(IbfStore *store, IbfFindings *findings, IbfArUpdn *ar_updn,
                              GError **error);
