/* Node descriptions: free text, in which a few shapes tell the box and the chip. */
#pragma once

#include "ibsim/fabric.h"

typedef struct {
    const char *system; /* NULL for a factory's text, which names nothing */
    const char *chip;   /* or NULL */
    const char *model;  /* or NULL */
    bool groups;        /* other nodes with this system's name are in the same box */
} IbfDescription;

/* The parts are kept in `strings`. text may be NULL. */
IbfDescription ibf_description_parse(const char *text, IbfNodeKind kind, GStringChunk *strings);

/* Is this the description of a SHARP aggregation node? text may be NULL. */
bool ibf_description_is_aggregation(const char *text);

/* What to write for each node of a fabric: the recorded description, else one that reads back as
 * the node's name. The characters of `forbidden` are replaced, which adds to losses. */
GPtrArray *ibf_descriptions_new(const IbfFabric *fabric, const char *forbidden,
                                IbfFindings *losses);
