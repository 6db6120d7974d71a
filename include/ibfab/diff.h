/* What is cabled otherwise than planned. The nodes of two fabrics are matched by anchors, GUIDs,
 * names and cabling, in that order, and then their links are compared. */
#pragma once

#include <ibfab/fabric.h>

IBF_BEGIN_PUBLIC

typedef struct IbfDiff IbfDiff;

/* The caller's word that two nodes are the same. */
typedef struct {
    IbfNodeId planned, found;
} IbfAnchor;

/* All zero is the default. */
typedef struct {
    const IbfAnchor *anchors;
    uint32_t anchor_count;
    bool ignore_guids, ignore_names;
} IbfDiffOptions;

typedef enum {
    IBF_UNMATCHED,
    IBF_MATCHED_BY_ANCHOR,
    IBF_MATCHED_BY_GUID,
    IBF_MATCHED_BY_NAME,
    IBF_MATCHED_BY_CABLING,
} IbfMatchedBy;

typedef struct {
    uint32_t switches, hosts;
    uint32_t links; /* that were compared */
} IbfDiffSize;

typedef struct {
    IbfDiffSize planned, found;
    uint32_t links_right;                         /* planned links that are in place */
    uint32_t matched[IBF_MATCHED_BY_CABLING + 1]; /* planned nodes, by IbfMatchedBy */
} IbfDiffSummary;

/* Compares two fabrics. options may be NULL. O(ports log ports). Fails if an anchor is impossible
 * or the fabrics have no switch in common. The caller frees the result, which may outlive both. */
IbfDiff *ibf_diff_new(const IbfFabric *planned, const IbfFabric *found,
                      const IbfDiffOptions *options, GError **error);
void ibf_diff_free(IbfDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfDiff, ibf_diff_free)

/* Each call below takes O(1), and what it returns belongs to the diff. */

const IbfDiffSummary *ibf_diff_summary(const IbfDiff *diff);

/* One finding for each difference; their verdict is sound if the fabric is cabled as planned. */
const IbfFindings *ibf_diff_findings(const IbfDiff *diff);

/* The found node that a planned one is. IBF_NONE if there is none, or if its system was matched
 * with a found one but their nodes could not be paired. */
IbfNodeId ibf_diff_found_node(const IbfDiff *diff, IbfNodeId planned);

IBF_END_PUBLIC
