/* ibdmchk's command line, as `sim` and `check` on one routing. */
#include "commands/check.h"
#include "commands/table.h"

static bool map_design(IbfCall *check, const IbfCall *call, GError **error)
{
    static const char *const dumps[] = {"subnet", "fdb", "mcfdb", "psl", "slvl"};
    for (size_t i = 0; i < G_N_ELEMENTS(dumps); i++)
        if (!ibf_call_exclude(call, "topology", dumps[i], error))
            return false;
    g_autofree char *sm = ibf_call_port_name(call, "node", "port");
    if (!sm && ibf_call_has(call, "port"))
        return ibf_set_error(error, IBF_ERROR_USAGE, "-p needs -n");
    const char *by_load = ibf_call_flag(call, "enh") ? "enhanced" : "standard";
    return ibf_call_pass(check, "fabric", call, "topology", error) &&
           (!sm || ibf_call_set(check, "sm", sm, error)) &&
           ibf_call_set(check, "engine", ibf_call_flag(call, "updn") ? "updn" : by_load, error);
}

static bool map_dumps(IbfCall *check, const IbfCall *call, GError **error)
{
    return ibf_call_set(check, "fabric",
                        ibf_call_text(call, "subnet", "/var/log/opensm-subnet.lst"), error) &&
           ibf_call_set(check, "tables", ibf_call_text(call, "fdb", "/var/log/opensm.fdbs"),
                        error) &&
           ibf_call_pass(check, "tables", call, "mcfdb", error) &&
           ibf_call_pass(check, "tables", call, "psl", error) &&
           ibf_call_pass(check, "tables", call, "slvl", error);
}

static bool map_options(IbfCall *check, const IbfCall *call, GError **error)
{
    static const char *const names[][2] = {
        {"lmc", "lmc"},          {"roots", "roots"},         {"up-down", "updn"},
        {"switch-paths", "all"}, {"multicast-loops", "MFT"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (!ibf_call_pass(check, names[i][0], call, names[i][1], error))
            return false;
    return (ibf_call_has(call, "topology") ? map_design : map_dumps)(check, call, error);
}

static bool run_ibdmchk(const IbfCall *call, IbfResult *result, GError **error)
{
    g_autoptr(IbfCall) check = ibf_call_derive(call, &ibf_command_check);
    g_auto(IbfLoaded) loaded = {0};
    if (!map_options(check, call, error) || !ibf_loaded_load(&loaded, check, result, error))
        return false;
    g_autoptr(IbfRouting) routing = ibf_loaded_routing(&loaded, NULL, error);
    if (!routing || !ibf_loaded_check(&loaded, routing, result, error))
        return false;
    const IbfStatOptions options = {.sm = loaded.sm,
                                    .threads = ibf_call_threads(call),
                                    .min_hops = loaded.min_hops,
                                    .monitor = ibf_context_monitor(call->context)};
    g_autoptr(IbfStat) stat = ibf_stat_new(loaded.fabric, routing, &options, error);
    if (!stat)
        return false;
    ibf_result_set(result, "stat", ibf_stat_to_json(stat, loaded.fabric));
    g_autofree char *text = ibf_stat_to_text(stat, loaded.fabric);
    g_string_prepend(g_string_prepend_c(result->text, '\n'), text);
    return true;
}

static const IbfOption *const options[] = {
    IBF_PATH("topology", "FILE", .letter = 't',
             .help = "a plan to route and check, in place of dumps"),
    IBF_TEXT("node", "NODE", .letter = 'n', .help = "with -t: where the subnet manager runs"),
    IBF_OPTION(.name = "port", .letter = 'p', .type = IBF_OPTION_INTEGER, .value_name = "N",
               .help = "with -t: its port", .max = IBF_MAX_NODE_PORTS),
    IBF_FLAG("enh", .letter = 'e', .help = "with -t: route with enhanced, not standard"),
    IBF_PATH("subnet", "FILE", .letter = 's',
             .help = "the cabling (default: /var/log/opensm-subnet.lst)"),
    IBF_PATH("fdb", "FILE", .letter = 'f',
             .help = "the forwarding tables (default: /var/log/opensm.fdbs)"),
    IBF_PATH("mcfdb", "FILE", .letter = 'm', .help = "the multicast tables"),
    IBF_PATH("psl", "FILE", .letter = 'c', .help = "the paths' service levels"),
    IBF_PATH("slvl", "FILE", .letter = 'd', .help = "the SL-to-VL tables"),
    IBF_OPTION(.name = "lmc", .letter = 'l', .type = IBF_OPTION_INTEGER, .value_name = "N",
               .help = "each host has 2^N LIDs", .max = IBF_MAX_LMC),
    IBF_FLAG("updn", .letter = 'u', .help = "require up/down paths; with -t, route with updn"),
    IBF_PATH("roots", "FILE", .letter = 'r',
             .help = "the root switches, a GUID or a name on each line"),
    IBF_FLAG("all", .letter = 'a', .help = "also check paths from and to switches"),
    IBF_FLAG("MFT", .letter = 'M', .help = "let multicast trees close credit loops too"),
    IBF_FLAG("verbose", .letter = 'v', .help = "accepted, with no effect"),
    NULL,
};

const IbfCommand ibf_command_ibdmchk = {
    .name = "ibdmchk",
    .summary = "sim and check, with the flags of ibdmchk",
    .description = "Prints the .stat file and then the verdict of `check`, for a plan (-t) or for\n"
                   "OpenSM's dumps. The exit status is 1 if there is a fault.",
    .example = "-t clusters/GazelleThreeSpines.topo -n H1/U1 -p 1",
    .options = options,
    .run = run_ibdmchk,
};
