/* What the user says of the classes of faults in a log. */
#pragma once

#include "ibsim/formats/faults.h"

enum {
    IBF_MAX_DAYS = 100000
};

/* Reads "[CLASS=]DAYS". A time for a class wins over one for all, in whatever order they come. */
bool ibf_classes_set_repair_time(IbfFaultLog *log, const char *text, GError **error);

/* Reads "[CLASS=]PART". A part with no class is for those whose part is still unknown. */
bool ibf_classes_set_part(IbfFaultLog *log, const char *text, GError **error);
