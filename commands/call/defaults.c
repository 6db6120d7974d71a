#include "commands/call/defaults.h"

#include "ibsim/base/error.h"
#include "ibsim/formats/format.h"
#include "routing/engine.h"

static bool names_tables(const IbfCall *call)
{
    return ibf_call_has(call, "tables") || ibf_call_has(call, "engine");
}

IbfRouting *ibf_subject_running_tables(IbfSubject *subject, GError **error)
{
    return ibf_subject_routing(subject, IBF_ENGINE_FOR_ONE_FABRIC, error);
}

static bool is_dump(const IbfFabric *fabric)
{
    const IbfFormat *format;
    for (unsigned i = 0; (format = ibf_format_at(i)); i++)
        if (g_str_equal(format->name, ibf_fabric_format(fabric)))
            return format->takes_names;
    return false;
}

IbfRouting *ibf_subject_known_tables(IbfSubject *subject, GError **error)
{
    if (names_tables(subject->call) || !is_dump(subject->fabric))
        return ibf_subject_running_tables(subject, error);
    g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE,
                "%s is a dump of a running fabric, and guessed paths would blame healthy parts; "
                "give its tables with --tables (dump_fts prints them), or name its subnet "
                "manager's engine with --engine",
                ibf_fabric_source(subject->fabric));
    return NULL;
}

bool ibf_subject_rerouting(IbfSubject *subject, const IbfRouting *routing, IbfFailOptions *options,
                           GError **error)
{
    const IbfCall *call = subject->call;
    options->engine = ibf_context_find_engine(call->context, ibf_routing_engine(routing), NULL);
    /* A report's --engine lists further entries, and says nothing of its recorded one. */
    const char *named = ibf_command_find_option(call->command, "reroute", NULL)
                            ? ibf_call_text(call, "engine", NULL)
                            : NULL;
    if (named || !options->engine)
        options->engine = ibf_context_find_engine(call->context,
                                                  named ? named : IBF_ENGINE_FOR_ONE_FABRIC, error);
    if (!options->engine)
        return false;
    unsigned full = !options->engine->repairs;
    if (!ibf_call_choice(call, "reroute", (const char *const[]){"repair", "full", NULL}, &full,
                         error))
        return false;
    options->full = full;
    return ibf_subject_route_options(subject, &options->route, error);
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

const IbfRouting *ibf_subject_ar_updn(IbfSubject *subject, const IbfRouting *routing)
{
    IbfRouteOptions options;
    if (names_tables(subject->call) ||
        !g_str_equal(ibf_routing_engine(routing), IBF_ENGINE_FOR_ONE_FABRIC) ||
        !has_hdr_switch(subject->fabric))
        return NULL;
    if (!subject->ar_updn && ibf_subject_route_options(subject, &options, NULL))
        subject->ar_updn = ibf_route(subject->fabric, &ibf_engine_ar_updn, &options, NULL);
    return subject->ar_updn;
}
