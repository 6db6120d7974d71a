/* What every header of libibfab needs: the export marker, the version and the error domain. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Declarations between these two marks are the library's exports. All else is hidden. */
#define IBF_BEGIN_PUBLIC G_BEGIN_DECLS _Pragma("GCC visibility push(default)")
#define IBF_END_PUBLIC _Pragma("GCC visibility pop") G_END_DECLS

#define IBF_VERSION "0.1.0"

IBF_BEGIN_PUBLIC

typedef enum {
    IBF_ERROR_USAGE,   /* a bad option, name or argument */
    IBF_ERROR_INPUT,   /* a bad file: one "file:line: cause" on each line of the message */
    IBF_ERROR_LIMIT,   /* past a stated limit */
    IBF_ERROR_STALE,   /* a value made for another fabric, or before the fabric's last edit */
    IBF_ERROR_ROUTING, /* the engine cannot route this fabric */
    IBF_ERROR_IO,      /* a file cannot be read or written */
    IBF_ERROR_STOPPED, /* the caller's monitor asked for it */
} IbfErrorCode;

#define IBF_ERROR (ibf_error_quark())
GQuark ibf_error_quark(void);

IBF_END_PUBLIC
