#include "ibsim/formats/format.h"

#include <string.h>

#include "ibsim/base/text/names.h"
#include "ibsim/base/text/scan.h"

enum {
    NOISE_STEP = 8 << 10,
    MAX_NOISE = 1 << 20,
    MAX_HEAD = 64 << 10, /* with its comments */
};

static const IbfFormat *const formats[] = {
    &ibf_format_topo,       &ibf_format_cables, &ibf_format_ibnetdiscover, &ibf_format_ports,
    &ibf_format_iblinkinfo, &ibf_format_lst,    &ibf_format_db_csv,        &ibf_format_graphml,
    &ibf_format_csv,        &ibf_format_xlsx,   &ibf_format_dot,           &ibf_format_slurm,
};

const IbfFormat *ibf_format_at(unsigned index)
{
    return index < G_N_ELEMENTS(formats) ? formats[index] : NULL;
}

/* Judges by the text from this offset on. */
static const IbfFormat *recognise_at(const IbfSource *source, size_t offset)
{
    const IbfFormat *best = NULL;
    unsigned best_score = 0;
    const IbfSource rest = {.data = source->data + offset,
                            .size = MIN(source->size - offset, MAX_HEAD)};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (!formats[i]->read)
            continue;
        g_auto(IbfText) head;
        ibf_text_init_head(&head, &rest);
        unsigned score = formats[i]->recognise ? formats[i]->recognise(&head, source) : 0;
        for (char *line; formats[i]->owns_line && (line = ibf_text_line(&head));)
            score += formats[i]->owns_line(line);
        /* A description may quote a line of another format. */
        if (score > best_score || (score && score == best_score &&
                                   ibf_has_extension(source->name, formats[i]->extension))) {
            best = formats[i];
            best_score = score;
        }
    }
    return best;
}

static size_t next_line(const IbfSource *source, size_t offset)
{
    if (offset < source->size)
        offset = (size_t)(ibf_line_end(source->data + offset, source->data + source->size) -
                          source->data);
    while (offset < source->size && (source->data[offset] == '\n' || source->data[offset] == '\r'))
        offset++;
    return offset;
}

/* A scan prints a line for each directed route that it tries or that fails, before its result. */
static size_t skip_scan_log(const IbfSource *source)
{
    size_t start = 0;
    for (size_t line = 0, next; line < source->size && line - start < NOISE_STEP; line = next) {
        next = next_line(source, line);
        const char *text = source->data + line;
        if (memmem(text, next - line, "DR path slid ", strlen("DR path slid ")))
            start = next;
        else if (start)
            break;
    }
    return start;
}

const IbfFormat *ibf_format_recognise(const IbfSource *source)
{
    const size_t filler = ibf_text_filler(source);
    const size_t start = filler > MAX_HEAD / 2 ? filler : skip_scan_log(source);
    const IbfFormat *best = recognise_at(source, start);
    /* Any other text may come first too. */
    for (size_t offset = 0; !best && offset < MIN(source->size, MAX_NOISE);
         offset = next_line(source, offset + NOISE_STEP))
        best = recognise_at(source, offset);
    /* So that a file with nothing but mistakes still gets its own reader's messages. */
    for (size_t i = 0; i < G_N_ELEMENTS(formats) && !best; i++)
        if (formats[i]->read && ibf_has_extension(source->name, formats[i]->extension))
            best = formats[i];
    return best;
}

static void fail_unrecognised(const IbfSource *source, GError **error)
{
    g_auto(IbfText) text = {0};
    if (!ibf_text_init(&text, source, error))
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i]->read)
            g_string_append_printf(names, "%s%s", i ? ", " : "", formats[i]->name);
    g_set_error(error, IBF_ERROR, IBF_ERROR_INPUT, "%s:1: %s; ibfab reads these formats: %s",
                source->name, source->size ? "this is not a fabric" : "the file is empty",
                names->str);
}

IbfFabric *ibf_format_read(const IbfSource *source, const IbfReadOptions *given, GError **error)
{
    const IbfFormat *format = ibf_format_recognise(source);
    if (!format) {
        fail_unrecognised(source, error);
        return NULL;
    }
    IbfReadOptions options = given ? *given : (IbfReadOptions){0};
    g_autoptr(IbfCatalogue) built_in = options.catalogue ? NULL : ibf_catalogue_new();
    if (built_in)
        options.catalogue = built_in;
    g_autoptr(IbfFabric) fabric = ibf_fabric_new();
    fabric->source = ibf_fabric_keep(fabric, source->name);
    fabric->format = format->name;
    if (options.node_names && !format->is_dump)
        ibf_findings_add(fabric->findings, IBF_SEVERITY_NOTE, "name-map",
                         "%s is no dump, so the node-name-map does not apply to it", source->name);
    return format->read(fabric, source, &options, error) ? g_steal_pointer(&fabric) : NULL;
}
