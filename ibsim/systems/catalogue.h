/* The catalogue, for code inside the library. */
#pragma once

#include <ibfab/catalogue.h>

#include "ibsim/base/files/builtin.h"
#include "ibsim/systems/template.h"

/* The files of clusters/systems/. */
extern const IbfBuiltinFile ibf_builtin_systems[];

/* The catalogue keeps the result. config may be NULL. */
const IbfTemplate *ibf_catalogue_template(IbfCatalogue *catalogue, const char *type,
                                          const char *config, GError **error);

/* True also if its definition is bad, or if some definition cannot be read: using it tells why. */
bool ibf_catalogue_has_type(IbfCatalogue *catalogue, const char *type);

/* Are these two names of one type? */
bool ibf_catalogue_same_type(IbfCatalogue *catalogue, const char *a, const char *b);

/* The files of a folder that hold system types, as a regular expression. */
#define IBF_SYSTEM_FILES "\\.(xml|ibnl)$"

/* The files and folders that were added to it; NULL past the last. */
const char *ibf_catalogue_path_at(const IbfCatalogue *catalogue, unsigned index);
