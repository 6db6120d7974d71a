/* What is cabled otherwise than planned. */
#pragma once

#include "ibsim/fabric.h"

/* The user's word that two nodes are the same. */
typedef struct {
    IbfNodeId planned, found;
} IbfAnchor;

typedef struct {
    const IbfAnchor *anchors;
    uint32_t anchor_count;
    bool ignore_guids, ignore_names;
} IbfDiffOptions;

/* How a node was recognised. */
typedef enum {
    IBF_TWIN_NONE,
    IBF_TWIN_BY_ANCHOR,
    IBF_TWIN_BY_GUID,
    IBF_TWIN_BY_NAME,
    IBF_TWIN_BY_CABLING,
    IBF_TWIN_KINDS,
} IbfTwinKind;

typedef struct {
    IbfNodeId *twins;  /* by planned node: the found one, or IBF_NONE */
    uint8_t *kinds;    /* by planned node: an IbfTwinKind */
    uint32_t links[2]; /* that were compared: planned, and found */
    uint32_t links_right;
    /* One for each difference. Its evidence has "planned" and "found", each a list of links as
     * pairs of ports. Ports have the plan's names wherever it has them. */
    IbfFindings *findings;
} IbfDiff;

/* O(ports log ports). Fails if the fabrics have no switch in common. The caller frees the result.
 */
IbfDiff *ibf_diff_new(const IbfFabric *planned, const IbfFabric *found,
                      const IbfDiffOptions *options, GError **error);
void ibf_diff_free(IbfDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfDiff, ibf_diff_free)
