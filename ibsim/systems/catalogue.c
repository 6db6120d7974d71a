#include "ibsim/systems/catalogue.h"

#include <glob.h>
#include <string.h>

#include "ibsim/base/error.h"
#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"
#include "ibsim/systems/definition.h"
#include "ibsim/systems/ibnl.h"

/* One file's type, or family of types. An error in it counts only when the type is used. */
typedef struct {
    char *file;
    GStrv names;
    xmlDoc *document;     /* NULL for an .ibnl */
    GHashTable *netlists; /* by size */
    GError *error;
} Definition;

typedef enum {
    FROM_USER,
    BUILT_IN,
    FROM_IBUTILS,
    ORIGINS,
} Origin;

struct IbfCatalogue {
    GPtrArray *paths;
    bool with_ibutils;
    GPtrArray *by_origin[ORIGINS]; /* of definitions; NULL until read */
    GHashTable *templates;         /* by type, or "type\nconfig" */
    IbfPool *pool;
};

static void free_definition(void *data)
{
    Definition *definition = data;
    g_clear_error(&definition->error);
    g_hash_table_unref(definition->netlists);
    xmlFreeDoc(definition->document);
    g_strfreev(definition->names);
    g_free(definition->file);
    g_free(definition);
}

IbfCatalogue *ibf_catalogue_new(void)
{
    IbfCatalogue *catalogue = g_new0(IbfCatalogue, 1);
    catalogue->paths = g_ptr_array_new_with_free_func(g_free);
    catalogue->templates = ibf_name_table_new(g_free, (GDestroyNotify)ibf_template_free);
    catalogue->pool = ibf_pool_new();
    return catalogue;
}

IbfCatalogue *ibf_catalogue_new_for_environment(char **environment)
{
    static const struct {
        const char *name, *separators;
    } variables[] = {{"IBDM_IBNL_PATH", ":, "}, {"IBFAB_SYSTEM_PATH", ":"}};
    IbfCatalogue *catalogue = ibf_catalogue_new();
    catalogue->with_ibutils = true;
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *value = g_environ_getenv(environment, variables[i].name);
        g_auto(GStrv) paths = g_strsplit_set(value ? value : "", variables[i].separators, -1);
        /* As in PATH, a folder that does not exist holds nothing. */
        for (char **path = paths; *path; path++)
            ibf_catalogue_add_path(catalogue, *path, NULL);
    }
    return catalogue;
}

IbfCatalogue *ibf_catalogue_copy(const IbfCatalogue *catalogue)
{
    IbfCatalogue *copy = ibf_catalogue_new();
    copy->with_ibutils = catalogue->with_ibutils;
    for (guint i = 0; i < catalogue->paths->len; i++)
        g_ptr_array_add(copy->paths, g_strdup(catalogue->paths->pdata[i]));
    return copy;
}

void ibf_catalogue_free(IbfCatalogue *catalogue)
{
    if (!catalogue)
        return;
    g_hash_table_unref(catalogue->templates);
    for (Origin which = 0; which < ORIGINS; which++)
        g_clear_pointer(&catalogue->by_origin[which], g_ptr_array_unref);
    g_ptr_array_unref(catalogue->paths);
    ibf_pool_unref(catalogue->pool);
    g_free(catalogue);
}

bool ibf_catalogue_add_path(IbfCatalogue *catalogue, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return ibf_set_error(error, IBF_ERROR_IO, "%s: no such file or folder", path);
    g_ptr_array_add(catalogue->paths, g_strdup(path));
    g_clear_pointer(&catalogue->by_origin[FROM_USER], g_ptr_array_unref);
    g_hash_table_remove_all(catalogue->templates);
    return true;
}

static void read_ibnl(const IbfCatalogue *catalogue, Definition *definition,
                      const IbfSource *source)
{
    IbfNetlist *netlist = ibf_netlist_new(catalogue->pool, source->name);
    g_hash_table_insert(definition->netlists, GUINT_TO_POINTER(0), netlist);
    ibf_ibnl_read(netlist, source, &definition->error);
    if (netlist->names->len) {
        g_ptr_array_add(netlist->names, NULL);
        definition->names = (GStrv)g_ptr_array_steal(netlist->names, NULL);
    }
}

/* A file that does not even say which type it defines might override any, so that is an error. */
static bool add_definition(const IbfCatalogue *catalogue, GPtrArray *definitions,
                           const IbfSource *source, GError **error)
{
    Definition *definition = g_new0(Definition, 1);
    definition->file = g_strdup(source->name);
    definition->netlists =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)ibf_netlist_free);
    g_ptr_array_add(definitions, definition);
    if (!ibf_has_extension(source->name, "xml"))
        read_ibnl(catalogue, definition, source);
    else if ((definition->document = ibf_xml_parse(source, &definition->error)))
        definition->names =
            ibf_definition_names(definition->document, source->name, &definition->error);
    if (!definition->names)
        g_propagate_error(error, g_steal_pointer(&definition->error));
    return definition->names != NULL;
}

static bool add_file(const IbfCatalogue *catalogue, GPtrArray *definitions, const char *path,
                     GError **error)
{
    g_autoptr(IbfSource) source = ibf_source_open(NULL, path, error);
    return source && add_definition(catalogue, definitions, source, error);
}

static bool add_files(const IbfCatalogue *catalogue, GPtrArray *definitions, const char *path,
                      GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return add_file(catalogue, definitions, path, error);
    g_autoptr(GPtrArray) files = ibf_folder_list(path, error);
    for (guint i = 0; files && i < files->len; i++) {
        const char *file = files->pdata[i];
        if ((ibf_has_extension(file, "ibnl") || ibf_has_extension(file, "xml")) &&
            !add_file(catalogue, definitions, file, error))
            return false;
    }
    return files != NULL;
}

static bool read_definitions(const IbfCatalogue *catalogue, Origin which, GPtrArray *definitions,
                             GError **error)
{
    bool fine = true;
    if (which == FROM_USER) {
        for (guint i = 0; fine && i < catalogue->paths->len; i++)
            fine = add_files(catalogue, definitions, catalogue->paths->pdata[i], error);
    } else if (which == BUILT_IN) {
        for (const IbfBuiltinFile *file = ibf_builtin_systems; fine && file->name; file++) {
            const IbfSource source = {
                .name = (char *)file->name, .data = file->text, .size = strlen(file->text)};
            fine = add_definition(catalogue, definitions, &source, error);
        }
    } else if (catalogue->with_ibutils) {
        /* ibutils keeps them under its libdir, in a folder named after its version. */
        glob_t found = {0};
        glob("/usr{,/local}/lib{,64,/*-linux-*}/ibdm[0-9]*/ibnl", GLOB_BRACE, NULL, &found);
        for (size_t i = 0; fine && i < found.gl_pathc; i++)
            fine = add_files(catalogue, definitions, found.gl_pathv[i], error);
        globfree(&found);
    }
    return fine;
}

static bool name_matches(const char *name, const char *type, uint32_t *size)
{
    *size = 0;
    if (!g_str_has_suffix(name, IBF_SIZE_MARK))
        return ibf_name_equal(name, type);
    const size_t stem = strlen(name) - strlen(IBF_SIZE_MARK);
    return g_ascii_strncasecmp(name, type, stem) == 0 &&
           ibf_parse_decimal(type + stem, UINT32_MAX, size) && *size > 0;
}

static Definition *find_definition(IbfCatalogue *catalogue, const char *type, uint32_t *size,
                                   GError **error)
{
    IbfSuggestion suggestion = {.word = type};
    for (Origin which = 0; which < ORIGINS; which++) {
        if (!catalogue->by_origin[which]) {
            g_autoptr(GPtrArray) definitions = g_ptr_array_new_with_free_func(free_definition);
            if (!read_definitions(catalogue, which, definitions, error)) {
                g_prefix_error(error, "a system definition cannot be read:\n");
                return NULL;
            }
            catalogue->by_origin[which] = g_steal_pointer(&definitions);
        }
        for (guint i = catalogue->by_origin[which]->len; i-- > 0;) {
            Definition *definition = catalogue->by_origin[which]->pdata[i];
            for (char **name = definition->names; *name; name++) {
                if (name_matches(*name, type, size) && (definition->document || !*size))
                    return definition;
                ibf_suggestion_offer(&suggestion, *name);
            }
        }
    }
    return ibf_null_error(error, IBF_ERROR_INPUT, "unknown system type '%s'%s", type,
                          suggestion.best
                              ? ibf_suggestion_hint(&suggestion).text
                              : "; SW_36 is any 36-port switch, HCA_2 a server with two "
                                "adapters, and --systems adds .xml or .ibnl definitions");
}

static const IbfNetlist *find_netlist(IbfCatalogue *catalogue, const char *type, GError **error)
{
    uint32_t size;
    Definition *definition = find_definition(catalogue, type, &size, error);
    if (!definition)
        return NULL;
    g_autoptr(GError) cause = definition->error ? g_error_copy(definition->error) : NULL;
    if (!cause && !g_hash_table_contains(definition->netlists, GUINT_TO_POINTER(size))) {
        g_autoptr(IbfNetlist) netlist = ibf_netlist_new(catalogue->pool, definition->file);
        if (ibf_definition_read(netlist, definition->document, size, &cause))
            g_hash_table_insert(definition->netlists, GUINT_TO_POINTER(size),
                                g_steal_pointer(&netlist));
    }
    if (cause)
        return ibf_null_error(error, IBF_ERROR_INPUT, "type %s cannot be built:\n%s", type,
                              cause->message);
    return g_hash_table_lookup(definition->netlists, GUINT_TO_POINTER(size));
}

const IbfTemplate *ibf_catalogue_template(IbfCatalogue *catalogue, const char *type,
                                          const char *config, GError **error)
{
    g_autofree char *joined = config ? g_strconcat(type, "\n", config, NULL) : NULL;
    const char *key = joined ? joined : type;
    IbfTemplate *template = g_hash_table_lookup(catalogue->templates, key);
    if (template)
        return template;
    const IbfNetlist *netlist = find_netlist(catalogue, type, error);
    template = netlist ? ibf_template_new(netlist, config, error) : NULL;
    if (template)
        g_hash_table_insert(catalogue->templates, g_strdup(key), template);
    return template;
}

bool ibf_catalogue_has_type(IbfCatalogue *catalogue, const char *type)
{
    uint32_t size;
    return g_hash_table_contains(catalogue->templates, type) ||
           find_definition(catalogue, type, &size, NULL) || !catalogue->by_origin[FROM_USER];
}

bool ibf_catalogue_same_type(IbfCatalogue *catalogue, const char *a, const char *b)
{
    const IbfNetlist *netlist = find_netlist(catalogue, a, NULL);
    return netlist && netlist == find_netlist(catalogue, b, NULL);
}

IbfSystemId ibf_fabric_build_system(IbfFabric *fabric, IbfCatalogue *catalogue, const char *name,
                                    const char *type, const char *config, GError **error)
{
    const IbfTemplate *template = ibf_catalogue_template(catalogue, type, config, error);
    if (!template ||
        !ibf_fabric_has_room(fabric, template->nodes->len, template->ports->len, error))
        return IBF_NONE;
    const IbfSystemId system = ibf_fabric_add_system(fabric, name, type, error);
    if (system == IBF_NONE || !ibf_template_populate(template, fabric, system, error))
        return IBF_NONE;
    fabric->systems[system].config = ibf_fabric_keep(fabric, config);
    return system;
}

const char *ibf_catalogue_path_at(const IbfCatalogue *catalogue, unsigned index)
{
    return index < catalogue->paths->len ? catalogue->paths->pdata[index] : NULL;
}
