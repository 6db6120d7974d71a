/* A folder that keeps the finished scenarios of a sweep. Each run appends to a new file of its own,
 * so shards need no lock, even over NFS. docs/fail.md defines the format. */
#pragma once

#include <stdio.h>

#include "ibsim/base/text/json.h"

enum {
    IBF_STORE_VERSION = 1,
    IBF_MAX_SCENARIOS = 1000000,
};

/* Set `folder`, and to add rows also `header`, by ibf_store_header(). The store frees both. */
typedef struct {
    char *folder;
    json_t *header;
    json_t *rows; /* by index; null for a scenario that is not done */
    char *path;
    FILE *file;
} IbfStore;

void ibf_store_clear(IbfStore *store);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfStore, ibf_store_clear)

/* key is the same for two runs only if their results are. sweep describes them. */
json_t *ibf_store_header(const char *key, const char *fabric, const json_t *sweep);

/* Reads the rows of all files. With a header it makes the folder if need be, and refuses one that
 * holds another sweep; without, it takes the header from the files. */
bool ibf_store_read(IbfStore *store, GError **error);

/* The row, or NULL. */
json_t *ibf_store_get(const IbfStore *store, uint32_t index);

/* Takes the row's reference. With a folder, the row outlasts the process once this returns. */
bool ibf_store_put(IbfStore *store, uint32_t index, json_t *row, GError **error);
