/* The files that a command reads, so that none of its outputs replaces one. A file is known by its
 * device and inode, whatever path or link leads to it. */
#pragma once

#include <ibfab/base.h>

typedef struct IbfInputs IbfInputs;

IbfInputs *ibf_inputs_new(void);
IbfInputs *ibf_inputs_ref(IbfInputs *inputs);
void ibf_inputs_unref(IbfInputs *inputs);

/* Adds a file or a folder. Of a folder, pattern is a regular expression for the names of the files
 * that are read, and must outlive the list; NULL stands for all files in it and below it. Nothing
 * is looked at until an output would replace a file. */
void ibf_inputs_add(IbfInputs *inputs, const char *path, const char *pattern);

/* Fails if writing or removing this path would destroy an input. inputs may be NULL. */
bool ibf_inputs_spare(IbfInputs *inputs, const char *path, GError **error);

/* Takes a file for one output until it is released, and fails if another has it. target is its
 * path with all links followed. */
bool ibf_inputs_claim(IbfInputs *inputs, const char *target, GError **error);
void ibf_inputs_release(IbfInputs *inputs, const char *target);
