/* The parts of a fabric that can fail, as the links that each takes with it. */
#pragma once

#include "ibsim/health/match.h"

typedef enum {
    IBF_PART_LINK,   /* between two switches, inside a chassis too */
    IBF_PART_SWITCH, /* a chip */
    IBF_PART_BOARD,  /* the chips whose names agree up to the last slash */
    IBF_PART_SYSTEM, /* a box that holds a switch */
} IbfPartKind;

/* "link", "switch", "board", "system" and NULL. */
extern const char *const ibf_part_kinds[];

typedef struct {
    char *name;    /* as ibf_damage_remove() takes it; for a link, one of its ends */
    char *far_end; /* of a link; else NULL */
    GArray *damage;
} IbfPart;

/* Damage is an array of IbfLinkChange, in which a link may appear more than once. */
GArray *ibf_damage_new(void);

/* All parts of a kind that have a link, as an array of IbfPart. O(ports). The caller unrefs it. */
GArray *ibf_parts_new(const IbfFabric *fabric, IbfPartKind kind);

/* Adds the links of what a user names: a port, node, board or system, a 0x GUID, "rail:N", a list
 * such as "gpu[01-04]", or a pattern with * and ?. It fails unless that has a link. */
bool ibf_damage_remove(GArray *damage, const IbfFabric *fabric, const char *name, GError **error);

/* The same links get a lower rate. A part of the rate that is unknown stays as it is. */
bool ibf_damage_degrade(GArray *damage, const IbfFabric *fabric, const char *name,
                        const char *rate_text, GError **error);

/* A copy of the fabric that has suffered it. The caller frees the result. */
IbfFabric *ibf_damage_apply(const GArray *damage, const IbfFabric *fabric);

typedef struct {
    uint32_t hosts;   /* with no link, or outside the part of their plane that kept most hosts */
    uint32_t servers; /* all of whose hosts are */
} IbfCutOff;

/* What is cut off from the undamaged fabric, after any damage that this one has and then the given
 * one, which may be NULL. Appends the hosts to `listed` unless that is NULL. O(ports). */
IbfCutOff ibf_damage_cut_off(const GArray *damage, const IbfFabric *fabric, GArray *listed);
