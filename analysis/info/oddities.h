/* Faults of cabling and addresses. The readers of dumps report these themselves, with their lines;
 * this finds them in a fabric from any other source. */
#pragma once

#include "ibsim/graph.h"

/* Adds findings for self-loops, duplicate LIDs and duplicate GUIDs, but none of a kind that is
 * there already. O(ports). */
void ibf_find_oddities(const IbfFabric *fabric, const IbfGraph *graph, IbfFindings *findings);
