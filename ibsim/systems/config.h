/* CFG modifiers: "spine1=R, leaf2=12x". */
#pragma once

#include <ibfab/base.h>

typedef struct {
    char *path; /* of the part, from the top of the system */
    char *value;
    bool used;
} IbfModifier;

/* IbfModifier records by path. The caller unrefs the table. */
GHashTable *ibf_modifiers_new(void);

/* Adds the items of config, with prefix before each path. An item already there from an earlier
 * call stands, so that a cabling file overrides the definition. */
bool ibf_modifiers_add(GHashTable *modifiers, const char *prefix, const char *config,
                       GError **error);

/* Is it R, X or Removed? */
bool ibf_modifier_removes(const IbfModifier *modifier);

/* Do two texts hold the same items, in any order and letter case? */
bool ibf_configs_equal(const char *a, const char *b);

/* A valid text as ibdm needs it: no blanks, and R for each removal. The caller frees the result. */
char *ibf_config_tidy(const char *config);
