#include <ibfab/lids.h>
#include <ibfab/load.h>

#include "commands/call/defaults.h"
#include "commands/call/options.h"

static const IbfCommand load = {
    .name = "load",
    .options = (const IbfOption *const[]){IBF_FABRIC_OPTIONS, NULL},
};

static const IbfCommand assign_lids = {
    .name = "assign-lids",
    .options = (const IbfOption *const[]){&ibf_option_sm, &ibf_option_lmc, NULL},
};

static const IbfCommand route = {
    .name = "route",
    .options = (const IbfOption *const[]){&ibf_option_fabric, &ibf_option_sm, &ibf_option_lmc,
                                          IBF_ENGINE_OPTION(IBF_ENGINE_FOR_NEW_TABLES),
                                          IBF_ROUTING_OPTIONS, NULL},
};

const IbfCommand *ibf_load_syntax(void)
{
    return &load;
}

const IbfCommand *ibf_assign_lids_syntax(void)
{
    return &assign_lids;
}

const IbfCommand *ibf_route_syntax(void)
{
    return &route;
}

static bool read_fabric(IbfLoaded *loaded, const IbfCall *call, IbfFindings *findings,
                        GError **error)
{
    const IbfArgument *fabric = ibf_call_argument(call, "fabric", 0);
    return fabric ? ibf_loaded_read(loaded, call, fabric, findings, error)
                  : ibf_set_error(error, IBF_ERROR_USAGE, "%s needs FABRIC", call->command->name);
}

IbfFabric *ibf_call_load(const IbfCall *call, GError **error)
{
    g_autoptr(IbfFindings) findings = ibf_findings_new();
    g_auto(IbfLoaded) loaded = {0};
    const bool wants_lids = ibf_call_has(call, "sm") || ibf_call_has(call, "lmc");
    if (!read_fabric(&loaded, call, findings, error) ||
        (wants_lids && !ibf_loaded_assign_lids(&loaded, error)))
        return NULL;
    ibf_loaded_edit(&loaded);
    return g_steal_pointer(&loaded.own);
}

bool ibf_call_assign_lids(const IbfCall *call, IbfFabric *fabric, GError **error)
{
    const char *name = ibf_call_text(call, "sm", NULL);
    const IbfPortId sm = name ? ibf_fabric_resolve(fabric, name, error) : IBF_NONE;
    const unsigned lmc = (unsigned)ibf_call_integer(call, "lmc", ibf_fabric_lmc(fabric));
    return (!name || sm != IBF_NONE) && ibf_fabric_assign_lids(fabric, sm, lmc, error);
}

IbfRouting *ibf_call_route(const IbfCall *call, IbfFabric **made, GError **error)
{
    g_autoptr(IbfFindings) findings = ibf_findings_new();
    g_auto(IbfLoaded) loaded = {0};
    IbfRouting *routing =
        read_fabric(&loaded, call, findings, error) && ibf_loaded_assign_lids(&loaded, error)
            ? ibf_loaded_routing(&loaded, IBF_ENGINE_FOR_NEW_TABLES, error)
            : NULL;
    *made = routing ? g_steal_pointer(&loaded.own) : NULL;
    return routing;
}
