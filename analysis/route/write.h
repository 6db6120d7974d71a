/* Writing tables for OpenSM, if they are safe to load. */
#pragma once

#include <ibfab/check.h>

#include "ibsim/tables/write.h"

typedef struct {
    const char *name;      /* the folder as the user wrote it */
    const char *path;      /* and where that is */
    IbfInputs *inputs;     /* which no file may replace; or NULL */
    IbfCheckOptions check; /* also gives the roots and the subnet manager's port */
    bool checked;          /* the findings have those of the routing and of its check already */
    bool from_files;       /* the tables were read from dumps, whose port groups must not be lost */
    bool lanes_allowed;    /* the user asked for several lanes */
    bool order_hosts;      /* the engine has the trait orders_hosts */
    bool force;            /* write for study, whatever the verdict */
} IbfWriteOptions;

typedef struct {
    const char *folder; /* the name in the options */
    unsigned lmc;
    GPtrArray *files; /* of IbfTableFile; empty if the tables were refused */

    /* The rest tells how to load them. It is all zero if they must not be loaded. */
    char *absolute_folder; /* since a service starts OpenSM in another folder */
    const char *lids_file;
    uint32_t subnets;
    bool simulation_only; /* GUIDs or port numbers are made up */
} IbfWrittenTables;

/* Fails if something other than a folder is there, which is worth knowing before a long run. */
bool ibf_can_hold_tables(const char *name, const char *path, GError **error);

/* Adds to findings all that speaks against loading the tables, and writes them only if the verdict
 * of the whole list is then sound. A refusal is a finding, and no error. O(switches x LIDs). The
 * caller frees the result. */
IbfWrittenTables *ibf_write_if_safe(const IbfFabric *fabric, const IbfRouting *routing,
                                    const IbfWriteOptions *options, IbfFindings *findings,
                                    GError **error);
void ibf_written_tables_free(IbfWrittenTables *written);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfWrittenTables, ibf_written_tables_free)
