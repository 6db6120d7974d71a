/* Fabrics made from one line of text, such as "fattree:radix=36,hosts=648". */
#pragma once

#include "ibsim/fabric.h"

/* Is this text meant as a generator, if perhaps a mistyped one, and not as the path of a file?
 * directory is where a relative path starts, or NULL. */
bool ibf_is_generator(const char *text, const char *directory);

/* O(ports). What cannot be built is refused before any of it is, and the error names the nearest
 * sizes that can. The caller frees the result. */
IbfFabric *ibf_generate(const char *text, GError **error);

/* What one plane will hold. The counts are doubles so that no request can overflow them. */
typedef struct {
    double switches;
    double hosts;
    double ports; /* the most that one switch needs */
} IbfSize;

/* Checks a generator without building anything. */
bool ibf_generator_size(const char *text, IbfSize *size, GError **error);
