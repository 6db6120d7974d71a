/* Writing a fabric in any format. */
#pragma once

#include "ibsim/base/files/inputs.h"
#include "ibsim/formats/format.h"

typedef struct {
    IbfCatalogue *catalogue; /* that the fabric's types come from */
    const char *ibnl_folder; /* or NULL; see ibf_ibdm_write() */
    const char *plane;       /* or NULL; see ibf_slurm_write() */
    IbfInputs *inputs;       /* which no file of ibnl_folder may replace; or NULL */
} IbfWriteOptions;

/* The format of this name or, if that is NULL, the one that path's extension stands for. */
const IbfFormat *ibf_format_for_writing(const char *name, const char *path, GError **error);

/* Gives it LIDs if the format needs them, and forgets the type of a system that was edited since.
 * Adds to losses what the format cannot hold. */
bool ibf_fabric_write(const IbfFabric *fabric, const IbfFormat *format,
                      const IbfWriteOptions *options, FILE *stream, IbfFindings *losses,
                      GError **error);
