/* The shape of a fat tree, as D-mod-K routing needs it. Switches that play the same part in
 * different pods make a strand; all leaves are one. The uplinks that most of a strand's switches
 * have are numbered alike on each of them: these are its positions. A missing cable therefore
 * leaves a gap, and moves no other cable's position. */
#pragma once

#include "ibsim/shape/tiers.h"

enum {
    IBF_NO_POSITION = UINT8_MAX
};

/* One of the cables to the switch of some strand. */
typedef struct {
    uint16_t strand;
    uint8_t cable;
} IbfCableEnd;

typedef struct {
    uint16_t *by_pod; /* the switches, lowest tier first, each pod's side by side */
    uint16_t *strand; /* by switch; the leaves' is 0 */
    uint8_t *cable;   /* by link: how many links before it join the same two switches */
    /* By link. IBF_NO_POSITION for all but uplinks, and for all uplinks of a switch that has one
     * that its strand lacks. */
    uint8_t *position;
    uint32_t count;
    uint32_t *first;    /* by strand, and one more: where its positions start in `above` */
    IbfCableEnd *above; /* where each position leads */
} IbfStrands;

/* O(links). */
void ibf_strands_init(IbfStrands *strands, const IbfPlane *plane, const IbfTiers *tiers);
void ibf_strands_clear(IbfStrands *strands);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfStrands, ibf_strands_clear)

static inline uint32_t ibf_strand_width(const IbfStrands *strands, uint32_t strand)
{
    return strands->first[strand + 1] - strands->first[strand];
}
