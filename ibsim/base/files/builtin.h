/* Text files that the build turns into tables inside the program. */
#pragma once

/* A table of these ends with a NULL name. */
typedef struct {
    const char *name;
    const char *text;
} IbfBuiltinFile;
