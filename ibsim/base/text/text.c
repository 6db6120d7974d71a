#include "ibsim/base/text/text.h"

#include <string.h>

#include "ibsim/base/text/scan.h"

enum {
    HEAD_SIZE = 16 << 10
};

static bool is_ascii(const char *data, size_t size)
{
    unsigned char bits = 0;
#pragma omp simd reduction(| : bits)
    for (size_t i = 0; i < size; i++)
        bits |= (unsigned char)data[i];
    return bits < 0x80;
}

static void copy_text(IbfText *text, const char *data, size_t size)
{
    const bool ascii = is_ascii(data, size);
    char *copy = ascii ? g_strndup(data, size) : g_utf8_make_valid(data, (gssize)size);
    *text = (IbfText){
        .buffer = copy, .next = copy, .end = copy + (ascii ? size : strlen(copy)), .ascii = ascii};
}

bool ibf_text_init(IbfText *text, const IbfSource *source, GError **error)
{
    if (source->size > IBF_MAX_STREAM_SIZE)
        return ibf_set_error(error, IBF_ERROR_LIMIT,
                             "%s: larger than the limit of %u GiB for its kind", source->name,
                             (unsigned)(IBF_MAX_STREAM_SIZE >> 30));
    const char *nul = memchr(source->data, 0, source->size);
    if (nul) {
        size_t line = 1;
        for (const char *c = source->data; c < nul; c++)
            line += *c == '\n';
        return ibf_set_error(
            error, IBF_ERROR_INPUT,
            "%s:%zu: a NUL byte: this is not text, or it is UTF-16 with no byte order "
            "mark; save it as UTF-8",
            source->name, line);
    }
    copy_text(text, source->data, source->size);
    return true;
}

bool ibf_text_open(IbfText *text, const char *directory, const char *path, GError **error)
{
    g_autoptr(IbfSource) source = ibf_source_open(directory, path, error);
    if (!source || !ibf_text_init(text, source, error))
        return false;
    text->name = g_steal_pointer(&source->name);
    return true;
}

size_t ibf_text_filler(const IbfSource *source)
{
    const char *c = source->data, *end = c + source->size;
    while (c < end && (*c == '#' || g_ascii_isspace(*c)))
        if (*c++ == '#')
            c = ibf_line_end(c, end);
    return (size_t)(c - source->data);
}

void ibf_text_init_head(IbfText *text, const IbfSource *source)
{
    const size_t size = MIN(source->size, ibf_text_filler(source) + HEAD_SIZE);
    copy_text(text, source->data, memchr(source->data, 0, size) ? 0 : size);
}

void ibf_text_clear(IbfText *text)
{
    g_clear_pointer(&text->name, g_free);
    g_clear_pointer(&text->buffer, g_free);
}

static void plain_spaces(char *line)
{
    char *out = line;
    for (const char *in = line; *in;) {
        const gunichar c = g_utf8_get_char(in);
        const char *after = g_utf8_next_char(in);
        if (c >= 0x80 && g_unichar_isspace(c))
            *out++ = ' ';
        else if (!ibf_is_invisible(c))
            while (in < after)
                *out++ = *in++;
        in = after;
    }
    *out = '\0';
}

char *ibf_text_line(IbfText *text)
{
    char *line = text->next;
    if (!*line)
        return NULL;
    char *end = line + (ibf_line_end(line, text->end) - line);
    text->next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
    *end = '\0';
    text->line++;
    if (!text->ascii && !is_ascii(line, (size_t)(end - line)))
        plain_spaces(line);
    return line;
}

size_t ibf_split_words(char *line, char **words, size_t room)
{
    size_t count = 0;
    for (; *(line = ibf_skip_blanks(line)) && *line != '#'; count++) {
        char *word = ibf_scan_token(&line);
        if (count < room)
            words[count] = word;
    }
    return count;
}

bool ibf_parse_decimal(const char *word, uint32_t max, uint32_t *value)
{
    uint64_t number;
    if (!*word || word[ibf_read_decimal(word, NULL, &number)] || number > max)
        return false;
    *value = (uint32_t)number;
    return true;
}

bool ibf_parse_hex(const char *word, uint64_t *value)
{
    uint64_t number = 0;
    word += ibf_hex_prefix(word);
    if (!*word || word[ibf_read_hex(word, NULL, &number)])
        return false;
    *value = number;
    return true;
}

bool ibf_guid_parse(const char *text, uint64_t *guid)
{
    return g_ascii_strncasecmp(text, "0x", 2) == 0 && ibf_parse_hex(text, guid);
}
