/* Lines and words of a text file, however it was saved. */
#pragma once

#include "ibsim/base/error.h"
#include "ibsim/base/files/source.h"

/* A copy of a source as valid UTF-8, which the calls below cut up in place. Bytes that are not
 * UTF-8 read as U+FFFD. Pieces stay valid until the text is cleared. */
typedef struct {
    char *name; /* for messages, if the text was opened by its path */
    char *buffer;
    char *next, *end;
    uint32_t line; /* the number of the line last returned */
    bool ascii;    /* all of it */
} IbfText;

/* Fails for a file with NUL bytes. */
bool ibf_text_init(IbfText *text, const IbfSource *source, GError **error);

/* The same for a file, as ibf_source_open() finds it. */
bool ibf_text_open(IbfText *text, const char *directory, const char *path, GError **error);

/* Only the start of the source: enough to recognise a format. Empty if it is not text. */
void ibf_text_init_head(IbfText *text, const IbfSource *source);

void ibf_text_clear(IbfText *text);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfText, ibf_text_clear)

/* The next line without its LF, CRLF or CR, or NULL at the end. Byte order marks and zero-width
 * spaces are dropped, and Unicode's other spaces become plain ones. */
char *ibf_text_line(IbfText *text);

/* Cuts a line at blanks, up to a word that starts with '#'. Returns how many words there are, and
 * stores the first `room`. */
size_t ibf_split_words(char *line, char **words, size_t room);

/* Reads a whole word of decimal digits, up to max. */
bool ibf_parse_decimal(const char *word, uint32_t max, uint32_t *value);

/* Reads a whole word of up to 16 hex digits, with or without "0x". */
bool ibf_parse_hex(const char *word, uint64_t *value);

/* The bytes of comments and blank lines that a file starts with. */
size_t ibf_text_filler(const IbfSource *source);
