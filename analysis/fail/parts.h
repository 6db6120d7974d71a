/* The parts of a fabric that can fail, as the links that each takes with it. */
#pragma once

#include <ibfab/fail.h>

#include "ibsim/health/changes.h"

/* "link", "switch", "board", "system" and NULL. */
extern const char *const ibf_part_kinds[];

typedef struct {
    char *name;    /* as ibf_damage_remove() takes it; for a link, one of its ends */
    char *far_end; /* of a link; else NULL */
    GArray *damage;
} IbfPart;

/* Damage is an array of IbfLinkChange, in which a link may appear more than once. This
 * adds a node's links. */
void ibf_damage_add_node(GArray *damage, const IbfFabric *fabric, const IbfNode *node);

/* An empty array that owns the IbfPart that are put in it. */
GArray *ibf_part_list_new(void);

/* All parts of a kind that have a link, as an array of IbfPart. O(ports). The caller unrefs it. */
GArray *ibf_parts_new(const IbfFabric *fabric, IbfPartKind kind);

/* Would ibf_damage_degrade() understand it? */
bool ibf_is_link_rate(const char *text);

/* A copy of the fabric that has suffered it. The caller frees the result. */
IbfFabric *ibf_damage_apply(const GArray *damage, const IbfFabric *fabric);

/* What is cut off from the undamaged fabric, after any damage that this one has and then the given
 * one, which may be NULL. Appends the hosts to `listed` unless that is NULL. O(ports). */
IbfCutOff ibf_damage_cut_off(const GArray *damage, const IbfFabric *fabric, GArray *listed);
