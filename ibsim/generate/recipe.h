/* A family with values for its parameters. */
#pragma once

#include "ibsim/generate/family.h"

typedef struct {
    const IbfFamily *family;
    IbfValue values[IBF_MAX_PARAMETERS];
    IbfRate rate, host_rate; /* unknown where not given */
    IbfSpeed lane_speed;     /* if a rate was a figure that only a lane has */
} IbfRecipe;

/* Reads "name=value,...". Whether the values suit each other, or their ranges, is left open. */
bool ibf_recipe_parse(IbfRecipe *recipe, const IbfFamily *family, const char *settings,
                      GError **error);

/* The place of a parameter, or IBF_NONE. */
uint32_t ibf_family_find_parameter(const IbfFamily *family, const char *name);

/* Fails if it cannot be built. */
bool ibf_recipe_measure(const IbfRecipe *recipe, IbfSize *size, GError **error);

/* The ports to give each switch. */
unsigned ibf_recipe_radix(const IbfRecipe *recipe, const IbfSize *size);

/* The smallest changes that make an impossible recipe possible, such as "hosts=648 or levels=3";
 * "" if none is found. The caller frees the text. */
char *ibf_recipe_nearest(const IbfRecipe *recipe);
