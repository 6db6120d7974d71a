/* What every header of libibfab needs: the export marker, the version, errors and their
 * messages. */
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

/* Sets error and is false, so that a function can end with `return ibf_set_error(...)`. */
#define ibf_set_error(error, code, ...) (g_set_error(error, IBF_ERROR, code, __VA_ARGS__), false)

/* The end of a message about a mistyped word: "; did you mean 'x'?" with the nearest of the names,
 * or "" if none is near. O(names). The caller frees it. */
char *ibf_spelling_hint(const char *word, const GPtrArray *names);

/* Makes text, such as a message that quotes a file, safe for a terminal: bad UTF-8, and each
 * control character but tabs and line feeds, become U+FFFD. The caller frees the result. */
char *ibf_printable(const char *text);

/* The text of a result or of findings, with verdicts and severities in a terminal's colours. The
 * caller frees it. */
char *ibf_text_coloured(const char *text);

/* Reads "0x" and up to 16 hex digits. */
bool ibf_guid_parse(const char *text, uint64_t *guid);

IBF_END_PUBLIC
