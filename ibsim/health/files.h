/* The files that were given as field reports, each read on its own. */
#pragma once

#include "ibsim/health/records.h"

typedef enum {
    IBF_FILE_USED,
    IBF_FILE_SUPERSEDED, /* by a later report of its host, or by a copy */
    IBF_FILE_COLLIDES,   /* with a report of its host's name that may be no later, or another's */
    IBF_FILE_OTHER_KIND, /* of another kind, such as ibdiagnet's log */
    IBF_FILE_SUSPECT,    /* of no kind that is read, but probably meant as a report */
} IbfFileUse;

typedef struct {
    char *name; /* as the user would write it */
    IbfObserved *observed;
    GError *error;
    char *digest;      /* of a host's report */
    const char *other; /* the file that it collides with */
    IbfFileUse use;
    bool in_folder;
    bool is_empty_folder;
} IbfReportFile;

/* Settles which host each report is of, and each file's `use`. O(files + ports). */
void ibf_report_files_settle(IbfReportFile *files, uint32_t count);
