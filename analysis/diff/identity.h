/* Matching what the two files call by the same GUID or name. */
#pragma once

#include "analysis/diff/match.h"

/* By anchors, GUIDs and names. Fails for an impossible anchor. */
bool ibf_match_identities(IbfMatch *match, const IbfDiffOptions *options, GError **error);

/* Do the names of two nodes' systems say the same, or does one of them say nothing? */
bool ibf_names_fit(const IbfMatch *match, IbfNodeId a, IbfNodeId b);
