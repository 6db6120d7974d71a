#include "commands/call/defaults.h"

#include "ibsim/base/error.h"
#include "ibsim/formats/format.h"
#include "routing/engine.h"

static bool names_tables(const IbfCall *call)
{
    return ibf_call_has(call, "tables") || ibf_call_has(call, "engine");
}

IbfRouting *ibf_loaded_running_tables(IbfLoaded *loaded, GError **error)
{
    return ibf_loaded_routing(loaded, IBF_ENGINE_FOR_ONE_FABRIC, error);
}

static bool is_dump(const IbfFabric *fabric)
{
    const IbfFormat *format;
    for (unsigned i = 0; (format = ibf_format_at(i)); i++)
        if (g_str_equal(format->name, ibf_fabric_format(fabric)))
            return format->is_dump;
    return false;
}

IbfRouting *ibf_loaded_known_tables(IbfLoaded *loaded, GError **error)
{
    if (names_tables(loaded->call) || !is_dump(loaded->fabric))
        return ibf_loaded_running_tables(loaded, error);
    return ibf_null_error(
        error, IBF_ERROR_USAGE,
        "%s is a dump of a running fabric, and guessed paths would blame healthy parts; "
        "give its tables with --tables (dump_fts prints them), or name its subnet "
        "manager's engine with --engine",
        ibf_fabric_source(loaded->fabric));
}

bool ibf_loaded_rerouting(IbfLoaded *loaded, const IbfRouting *routing, IbfFailOptions *options,
                          GError **error)
{
    const IbfCall *call = loaded->call;
    options->engine = ibf_context_find_engine(call->context, ibf_routing_engine(routing), NULL);
    /* A report's --engine lists further entries, and says nothing of its recorded one. */
    const bool rerouting = ibf_call_takes(call, "reroute");
    const char *named = rerouting ? ibf_call_text(call, "engine", NULL) : NULL;
    if (named || !options->engine)
        options->engine = ibf_context_find_engine(call->context,
                                                  named ? named : IBF_ENGINE_FOR_ONE_FABRIC, error);
    if (!options->engine)
        return false;
    unsigned full = !options->engine->repairs;
    if (rerouting && !ibf_call_choice(call, "reroute",
                                      (const char *const[]){"repair", "full", NULL}, &full, error))
        return false;
    options->full = full;
    return ibf_loaded_route_options(loaded, &options->route, error);
}

static bool has_hdr_switch(const IbfFabric *fabric)
{
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfPort *port = &fabric->ports[id];
        if (port->rate.speed >= IBF_SPEED_HDR && port->peer != IBF_NONE &&
            ibf_port_node(fabric, id)->kind == IBF_NODE_SWITCH)
            return true;
    }
    return false;
}

const IbfRouting *ibf_loaded_ar_updn(IbfLoaded *loaded, const IbfRouting *routing)
{
    IbfRouteOptions options;
    if (names_tables(loaded->call) ||
        !g_str_equal(ibf_routing_engine(routing), IBF_ENGINE_FOR_ONE_FABRIC) ||
        !has_hdr_switch(loaded->fabric))
        return NULL;
    if (!loaded->ar_updn_tables && ibf_loaded_route_options(loaded, &options, NULL))
        loaded->ar_updn_tables = ibf_route(loaded->fabric, &ibf_engine_ar_updn, &options, NULL);
    return loaded->ar_updn_tables;
}
