/* The shape of a fat tree, as D-mod-K routing needs it. Switches that play the same part in
 * different pods have the same role: all leaves have one, the first spine of each pod has another,
 * and so on. The uplinks that most switches of a role have are numbered alike on each of them, and
 * these numbers are the role's positions. A missing cable therefore leaves a gap, and moves no
 * other cable's position. */
#pragma once

#include "ibsim/base/arena.h"
#include "ibsim/shape/tiers.h"

enum {
    IBF_NO_POSITION = UINT8_MAX
};

/* One of the cables to the switch of some role. */
typedef struct {
    uint16_t role;
    uint8_t cable;
} IbfCableEnd;

typedef struct {
    uint16_t *by_pod; /* the switches, lowest tier first, each pod's side by side */
    uint16_t *role;   /* by switch; the leaves' is 0 */
    uint8_t *cable;   /* by link: how many links before it join the same two switches */
    /* By link. IBF_NO_POSITION for all but uplinks, and for all uplinks of a switch that has one
     * that its role lacks. */
    uint8_t *position;
    uint32_t count;
    uint32_t *first;    /* by role, and one more: where its positions start in `above` */
    IbfCableEnd *above; /* where each position leads */
} IbfRoles;

/* O(links). */
void ibf_roles_init(IbfRoles *roles, const IbfPlane *plane, const IbfTiers *tiers, IbfArena *arena);

static inline uint32_t ibf_role_width(const IbfRoles *roles, uint32_t role)
{
    return roles->first[role + 1] - roles->first[role];
}
