/* The bytes of an input file, decompressed, and in UTF-8 if they were UTF-16. */
#pragma once

#include <ibfab/base.h>

#define IBF_MAX_FILE_SIZE ((uint64_t)16 << 30)  /* a file on disk, which is mapped */
#define IBF_MAX_STREAM_SIZE ((uint64_t)2 << 30) /* what a pipe or a compressed file yields */

typedef struct {
    char *name;       /* for messages: the path as the user gave it */
    const char *data; /* not terminated */
    size_t size;
    GBytes *storage;
    bool mapped;    /* data is a file on disk */
    bool converted; /* from UTF-16, so an encoding that the text declares no longer holds */
} IbfSource;

/* Joins a relative path to directory, which may be NULL. The caller frees the result. */
char *ibf_path_in(const char *directory, const char *path);

/* The paths of a folder's entries in byte order, hidden ones left out. The caller unrefs it. */
GPtrArray *ibf_folder_list(const char *folder, GError **error);

/* The same, with the hidden ones. */
GPtrArray *ibf_folder_list_all(const char *folder, GError **error);

/* "-" is standard input. gzip, bzip2, xz and zstd are undone. directory may be NULL. */
IbfSource *ibf_source_open(const char *directory, const char *path, GError **error);

/* The same for bytes in memory, which must outlive the result. */
IbfSource *ibf_source_wrap(const char *name, const void *bytes, size_t size, GError **error);

/* Lets the memory of a mapped file's first bytes go. They are read again if they are needed. */
void ibf_source_release(const IbfSource *source, size_t size);

void ibf_source_free(IbfSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfSource, ibf_source_free)
