#include "commands/call/options.h"

#include "ibsim/systems/catalogue.h"

const IbfOption ibf_option_fabric = {
    .name = "fabric",
    .type = IBF_OPTION_FABRIC,
    .value_name = "FABRIC",
    .help = "a file in any format (- is standard input), or a generator",
    .positional = true,
    .required = true,
};

const IbfOption ibf_option_systems = {
    .name = "systems",
    .type = IBF_OPTION_PATH,
    .value_name = "PATH",
    .help = "more system types: an .xml or .ibnl file, or a folder of them",
    .files = IBF_SYSTEM_FILES,
    .repeated = true,
};

const IbfOption ibf_option_node_names = {
    .name = "node-name-map",
    .type = IBF_OPTION_PATH,
    .value_name = "FILE",
    .help = "names for nodes, by GUID",
};

const IbfOption ibf_option_health = {
    .name = "health",
    .type = IBF_OPTION_PATH,
    .value_name = "PATH",
    .help = "apply the port states and rates of field reports, a file or a folder",
    .repeated = true,
};

const IbfOption ibf_option_sm = {
    .name = "sm",
    .type = IBF_OPTION_TEXT,
    .value_name = "NODE",
    .help = "where the subnet manager runs (default: the first adapter)",
};

const IbfOption ibf_option_lmc = {
    .name = "lmc",
    .type = IBF_OPTION_INTEGER,
    .value_name = "N",
    .help = "give each host 2^N LIDs (default: as recorded, else 0)",
    .max = IBF_MAX_LMC,
};

const IbfOption ibf_option_partial_planes = {
    .name = "partial-planes",
    .type = IBF_OPTION_FLAG,
    .help = "accept a plane that serves only some of another plane's servers",
};

const IbfOption ibf_option_tables = {
    .name = "tables",
    .type = IBF_OPTION_TABLES,
    .value_name = "PATH",
    .help = "recorded tables, a file or a folder, in place of an engine",
    .files = "(?<!\\.html|\\.svg)$",
    .repeated = true,
};

const IbfOption ibf_option_threads = {
    .name = "threads",
    .type = IBF_OPTION_INTEGER,
    .value_name = "N",
    .help = "use N threads (default: all cores); no result depends on it",
    .min = 1,
    .max = 1024,
};

const IbfOption ibf_option_json = {
    .name = "json",
    .type = IBF_OPTION_FLAG,
    .help = "give the result as JSON",
};

const IbfOption ibf_option_csv = {
    .name = "csv",
    .type = IBF_OPTION_FLAG,
    .help = "give the result's main table as CSV",
};

const IbfOption ibf_option_output = {
    .name = "output",
    .letter = 'o',
    .type = IBF_OPTION_PATH,
    .value_name = "FILE",
    .help = "write the result to FILE",
    .written = true,
};

bool ibf_option_is_shared(const char *name)
{
    static const IbfOption *const shared[] = {
        IBF_FABRIC_OPTIONS, IBF_ROUTING_OPTIONS, &ibf_option_partial_planes, &ibf_option_threads,
        &ibf_option_json,   &ibf_option_csv,     &ibf_option_output,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        if (g_str_equal(name, shared[i]->name))
            return true;
    return g_str_equal(name, "engine");
}
