/* Writing a file whole or not at all. */
#pragma once

#include <stdio.h>

#include "ibsim/base/files/inputs.h"

typedef struct IbfOutput IbfOutput;

/* What is written goes to a temporary file in path's folder, with no name if that can be, until it
 * is committed. A symbolic link is followed, and a file that is replaced keeps its mode. A device
 * or a pipe is written directly. Opening and committing both fail if the file is one of the
 * inputs, which may be NULL and must outlive the result. */
IbfOutput *ibf_output_open(const char *path, IbfInputs *inputs, GError **error);

/* Errors of writing need no check: the commit reports them. */
FILE *ibf_output_stream(const IbfOutput *output);
bool ibf_output_commit(IbfOutput *output, GError **error);

/* Commits a regular file under another path of the same file system, and leaves its own as it is.
 */
bool ibf_output_commit_as(IbfOutput *output, const char *path, GError **error);

/* Reports errors without a commit, for files that must be replaced together. */
bool ibf_output_flush(IbfOutput *output, GError **error);

/* Discards what was not committed. */
void ibf_output_free(IbfOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfOutput, ibf_output_free)

/* All of the above, for bytes in memory. */
bool ibf_write_file(const char *path, const void *bytes, size_t size, IbfInputs *inputs,
                    GError **error);
