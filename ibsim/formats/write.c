#include "ibsim/formats/write.h"

#include <ibfab/lids.h>
#include <string.h>

#include "ibsim/base/text/names.h"
#include "ibsim/formats/plan/ibdm.h"
#include "ibsim/formats/slurm/slurm.h"
#include "ibsim/systems/config.h"

const IbfFormat *ibf_format_for_writing(const char *name, const char *path, GError **error)
{
    static const char *const synonyms[][2] = {{"ibsim", "net"}, {"gv", "dot"}, {"ndt", "csv"}};
    const char *dot = strrchr(path, '.');
    const char *word = name ? name : dot ? dot + 1 : "";
    for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
        word = ibf_name_equal(word, synonyms[i][0]) ? synonyms[i][1] : word;
    g_autoptr(GString) choices = g_string_new(NULL);
    const IbfFormat *format;
    for (unsigned i = 0; (format = ibf_format_at(i)); i++) {
        if (!format->write)
            continue;
        if (ibf_name_equal(word, format->name) || ibf_name_equal(word, format->extension))
            return format;
        g_string_append_printf(choices, "%s%s", choices->len ? ", " : "", format->name);
    }
    if (name)
        return ibf_null_error(error, IBF_ERROR_USAGE, "ibfab cannot write '%s'; it writes %s", name,
                              choices->str);
    return ibf_null_error(error, IBF_ERROR_USAGE,
                          "the name '%s' does not tell the format; give --to with one of %s", path,
                          choices->str);
}

static void check_types(IbfFabric *fabric, IbfCatalogue *catalogue)
{
    g_autoptr(GHashTable) unknown = ibf_name_table_new(NULL, NULL);
    for (IbfSystemId id = 0; id < fabric->system_count; id++) {
        IbfSystem *system = &fabric->systems[id];
        const IbfTemplate *template =
            g_hash_table_contains(unknown, system->type)
                ? NULL
                : ibf_catalogue_template(catalogue, system->type, system->config, NULL);
        if (!template && !system->config)
            g_hash_table_add(unknown, (char *)system->type);
        if (!template || !ibf_template_describes(template, fabric, id)) {
            system->type = "Generic";
            system->config = NULL;
        } else if (system->config) {
            g_autofree char *config = ibf_config_tidy(system->config);
            system->config = *config ? ibf_fabric_keep(fabric, config) : NULL;
        }
    }
}

/* Dumps tell nodes apart by GUID alone, so two that share one would be read back as one. */
static bool guids_differ(const IbfFabric *fabric, const IbfFormat *format, GError **error)
{
    g_autoptr(GArray) shared = ibf_fabric_find_shared_guids(fabric, false, NULL);
    if (!shared->len)
        return true;
    const IbfSharedGuid *pair = &g_array_index(shared, IbfSharedGuid, 0);
    return ibf_set_error(error, IBF_ERROR_USAGE,
                         "%s and %s have the same GUID, so the %s format cannot tell them apart",
                         ibf_port_node(fabric, pair->first)->name,
                         ibf_port_node(fabric, pair->second)->name, format->name);
}

bool ibf_fabric_write(const IbfFabric *fabric, const IbfFormat *format,
                      const IbfWriteOptions *options, FILE *stream, IbfFindings *losses,
                      GError **error)
{
    if (options->ibnl_folder && format != &ibf_format_topo)
        return ibf_set_error(error, IBF_ERROR_USAGE, "--ibnl goes only with a .topo file");
    if (options->plane && format != &ibf_format_slurm)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "--plane goes only with Slurm's topology.conf");
    if (format->keyed_by_guid && !guids_differ(fabric, format, error))
        return false;
    g_autoptr(IbfFabric) copy = ibf_fabric_copy(fabric);
    if (format->needs_lids && !ibf_fabric_has_lids(copy) &&
        !ibf_fabric_complete_lids(copy, IBF_NONE, error))
        return false;
    check_types(copy, options->catalogue);
    if (options->plane)
        return ibf_slurm_write(copy, options->plane, stream, losses, error);
    return options->ibnl_folder ? ibf_ibdm_write(copy, options, stream, losses, error)
                                : format->write(copy, stream, losses, error);
}
