#include "ibsim/formats/format.h"

#include <string.h>

#include "ibsim/base/error.h"
#include "ibsim/base/names.h"

/* A row whose file is absent is NULL. */
#pragma weak ibf_format_ibnetdiscover
#pragma weak ibf_format_ports
#pragma weak ibf_format_iblinkinfo
#pragma weak ibf_format_lst
#pragma weak ibf_format_db_csv
#pragma weak ibf_format_graphml
#pragma weak ibf_format_csv
#pragma weak ibf_format_xlsx
#pragma weak ibf_format_dot
#pragma weak ibf_format_slurm

static const IbfFormat *const formats[] = {
    &ibf_format_topo,       &ibf_format_cables, &ibf_format_ibnetdiscover, &ibf_format_ports,
    &ibf_format_iblinkinfo, &ibf_format_lst,    &ibf_format_db_csv,        &ibf_format_graphml,
    &ibf_format_csv,        &ibf_format_xlsx,   &ibf_format_dot,           &ibf_format_slurm,
};

const IbfFormat *ibf_format_at(unsigned index)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i] && index-- == 0)
            return formats[i];
    return NULL;
}

static const IbfFormat *recognise(const IbfSource *source)
{
    const IbfFormat *best = NULL;
    unsigned best_score = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (!formats[i] || !formats[i]->read)
            continue;
        g_auto(IbfText) head;
        ibf_text_init_head(&head, source);
        const unsigned score = formats[i]->recognise(&head, source);
        if (score > best_score) {
            best = formats[i];
            best_score = score;
        }
    }
    /* So that a file with nothing but mistakes still gets its own reader's messages. */
    const char *dot = strrchr(source->name, '.');
    for (size_t i = 0; i < G_N_ELEMENTS(formats) && dot && !best; i++)
        if (formats[i] && formats[i]->read && ibf_name_equal(dot + 1, formats[i]->extension))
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
        if (formats[i] && formats[i]->read)
            g_string_append_printf(names, "%s%s", i ? ", " : "", formats[i]->name);
    g_set_error(error, IBF_ERROR, IBF_ERROR_INPUT, "%s:1: %s; ibfab reads these formats: %s",
                source->name, source->size ? "this is not a fabric" : "the file is empty",
                names->str);
}

IbfFabric *ibf_format_read(const IbfSource *source, const IbfReadOptions *given, GError **error)
{
    const IbfFormat *format = recognise(source);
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
    return format->read(fabric, source, &options, error) ? g_steal_pointer(&fabric) : NULL;
}
