/* Reading a fabric from a file. */
#pragma once

#include <ibfab/catalogue.h>

IBF_BEGIN_PUBLIC

/* All zero is the default. */
typedef struct {
    IbfCatalogue *catalogue; /* NULL: the built-in types */
    const char *directory;   /* where a relative path starts; NULL: the working directory */
    const char *node_names;  /* the path of a node-name-map, or NULL */
} IbfReadOptions;

/* Reads a file in any format, recognised by its content. It may be compressed, and "-" is standard
 * input. A generator such as "fattree:radix=36,hosts=648" may stand in place of the path.
 * options may be NULL. O(size of the file + ports). The caller frees the result. */
IbfFabric *ibf_fabric_read(const char *path, const IbfReadOptions *options, GError **error);

/* The same, for bytes in memory; name stands for the file in messages. */
IbfFabric *ibf_fabric_read_bytes(const char *name, const void *bytes, size_t size,
                                 const IbfReadOptions *options, GError **error);

IBF_END_PUBLIC
