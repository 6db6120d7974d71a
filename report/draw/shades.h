/* The colour of each link. Shades rise with the need for attention, so that a stroke of several
 * links shows the highest among them. */
#pragma once

#include "ibsim/graph.h"

enum {
    IBF_MOST_SHADES = 16,
    IBF_NO_SHADE = UINT8_MAX,
};

typedef struct {
    const char *colour;
    char text[72];
    uint32_t links; /* 0 if none has this shade */
    bool alarming;
} IbfShade;

typedef struct {
    uint8_t *of_port; /* the same at both ends of a link */
    IbfShade each[IBF_MOST_SHADES];
    const char *meaning; /* of the colours */
    const char *unit;    /* of the shades' texts */
    const char *worst;   /* which link of several gives the colour */
} IbfShades;

/* Of links between switches, by their busier direction. load is by port. Cool colours reach up to
 * bound, the least that the busiest link of any routing has, and warm ones lie beyond it. */
void ibf_shades_by_load(IbfShades *shades, const IbfFabric *fabric, const uint64_t *load,
                        uint64_t bound);

/* Of those and of hosts' links. Rates below the commonest are warm. */
void ibf_shades_by_rate(IbfShades *shades, const IbfFabric *fabric);

void ibf_shades_clear(IbfShades *shades);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfShades, ibf_shades_clear)
