/* Replacing several files of a folder as one. */
#pragma once

#include "ibsim/base/files/output.h"

/* However the process ends, the set's names lead to all the old files or to all the new ones. Other
 * files of the folder, and the folder itself, are not touched. */
typedef struct IbfFileSet IbfFileSet;

/* Makes the folder if it is missing, and waits for any other writer of a set there. It replaces or
 * drops none of the inputs, which may be NULL. */
IbfFileSet *ibf_file_set_new(const char *folder, IbfInputs *inputs, GError **error);

/* Opens a new file, which the set keeps and commits. */
IbfOutput *ibf_file_set_open(IbfFileSet *set, const char *name, GError **error);

/* Names an old file that the new set lacks. */
bool ibf_file_set_drop(IbfFileSet *set, const char *name, GError **error);

bool ibf_file_set_commit(IbfFileSet *set, GError **error);

/* Discards what was not committed, and then the folder too if it was made for this. */
void ibf_file_set_free(IbfFileSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfFileSet, ibf_file_set_free)
