/* Up/down routing, in the literature up* / down*, from Autonet. An up/down order lists a plane's
 * switches so that each but the first has an earlier neighbour. A step to an earlier switch goes
 * up, and a step to a later one goes down. A legal path takes all its steps up before any step
 * down. Such paths join all switches. They cannot make a credit loop even on one lane, because any
 * cycle would have to turn from down to up at its latest switch. */
#pragma once

#include <ibfab/monitor.h>

#include "routing/paths/candidates.h"

enum {
    IBF_UP_DOWN_TARGETS = 64 /* switches whose paths are found in one go */
};

/* Gets the links that sw may take towards the targets from `first` on, which the candidates count
 * from 0. Whichever of them each switch picks, all paths are legal. */
typedef void (*IbfUpDownVisit)(const void *data, const IbfCandidates *candidates, uint32_t sw,
                               uint32_t first);

/* Calls `visit` for each block of targets and each switch. Threads take whole blocks. If the
 * monitor, which may be NULL, asks to stop, blocks are left out. O(switches x links), in vectors.
 */
void ibf_up_down_visit(const IbfPlane *plane, const uint16_t *order, int threads,
                       IbfMonitor *monitor, const char *stage, IbfUpDownVisit visit,
                       const void *data);
