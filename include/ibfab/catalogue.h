/* The catalogue of system types. A type is sought in the users' folders (the last one added wins),
 * then among the built-in types, then in the folders of an installed ibutils. Files are read when
 * a type is first needed. One thread at a time may use a catalogue. */
#pragma once

#include <ibfab/fabric.h>

IBF_BEGIN_PUBLIC

typedef struct IbfCatalogue IbfCatalogue;

/* Has the built-in types alone. */
IbfCatalogue *ibf_catalogue_new(void);

/* Has also an installed ibutils' types, and the folders that IBDM_IBNL_PATH and IBFAB_SYSTEM_PATH
 * name in environment, which is a list as g_get_environ() returns. */
IbfCatalogue *ibf_catalogue_new_for_environment(char **environment);

/* Has the same folders. */
IbfCatalogue *ibf_catalogue_copy(const IbfCatalogue *catalogue);
void ibf_catalogue_free(IbfCatalogue *catalogue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfCatalogue, ibf_catalogue_free)

/* Adds one .xml or .ibnl file, or all those of a folder. */
bool ibf_catalogue_add_path(IbfCatalogue *catalogue, const char *path, GError **error);

/* Adds a system of a catalogue's type, with its nodes, plugs and internal links. config holds CFG
 * modifiers ("spine1=R,leaf2=12x") or is NULL. Returns IBF_NONE on failure. */
IbfSystemId ibf_fabric_build_system(IbfFabric *fabric, IbfCatalogue *catalogue, const char *name,
                                    const char *type, const char *config, GError **error);

IBF_END_PUBLIC
