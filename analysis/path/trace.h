/* The paths between ends that a user names, and the links that they share. */
#pragma once

#include <ibfab/path.h>

#include "ibsim/routing.h"

/* Is it a directed route from a named source, which follows the cables and needs no tables? */
bool ibf_path_goes_by_cables(const IbfFabric *fabric, const char *source, const char *target);

/* Each end is a name, a LID, a GUID or a directed route from sm, which may be IBF_NONE for the
 * first host. routing may be NULL if the path goes by cables. The caller frees the result. */
IbfPath *ibf_path_new_between(const IbfFabric *fabric, const IbfRouting *routing, IbfPortId sm,
                              const char *source, const char *target, GError **error);

/* The two directions of a cable do not compete, so each is a link of its own. */
typedef struct {
    IbfPortId port; /* that sends on it */
    GArray *paths;  /* of guint: their numbers, which count from 1 */
} IbfSharedLink;

typedef struct {
    GPtrArray *paths;      /* of IbfPath */
    GArray *shared_links;  /* of IbfSharedLink, in the order in which the paths first cross them */
    IbfFindings *findings; /* one for each path that is lost, and for each shared link */
} IbfTrace;

/* Keeps a reference to paths. O(steps). The caller frees the result. */
IbfTrace *ibf_trace_new(const IbfFabric *fabric, GPtrArray *paths);
void ibf_trace_free(IbfTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfTrace, ibf_trace_free)

/* The evidence of a shared link's finding. */
json_t *ibf_shared_link_json(const IbfSharedLink *link, const IbfFabric *fabric);
