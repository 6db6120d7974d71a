#include "report/trace.h"

#include <string.h>

#include "commands/call/defaults.h"
#include "commands/call/verdict.h"
#include "commands/table.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/text.h"
#include "ibsim/ends.h"

/* What a user gave for one end of a path. */
typedef struct {
    IbfPortId port;   /* that has the LID; IBF_NONE while only the LID is known */
    unsigned lid;     /* 0 for the port's first */
    const char *name; /* NULL for a LID or a directed route */
} End;

static bool is_name(const IbfFabric *fabric, const char *text)
{
    return ibf_fabric_find_system(fabric, text) != IBF_NONE;
}

static bool is_directed(const IbfFabric *fabric, const char *text)
{
    return !is_name(fabric, text) && ibf_is_directed_route(text);
}

/* "7", "0x7" or, where a system is called so, "lid:7". A GUID is far larger. */
static unsigned parse_lid(const IbfFabric *fabric, const char *text)
{
    if (is_name(fabric, text))
        return 0;
    text += g_ascii_strncasecmp(text, "lid:", 4) ? 0 : 4;
    uint32_t decimal = 0;
    uint64_t hex = 0;
    if (ibf_parse_decimal(text, UINT16_MAX, &decimal))
        return decimal;
    return !g_ascii_strncasecmp(text, "0x", 2) && strlen(text) <= 6 && ibf_parse_hex(text, &hex)
               ? (unsigned)hex
               : 0;
}

/* The port at the end of a directed route from the subnet manager. */
static IbfPortId follow_from_sm(const IbfLoaded *loaded, const IbfGraph *graph, const char *route,
                                GError **error)
{
    const IbfPortId sm =
        loaded->sm != IBF_NONE ? loaded->sm : graph->planes[0].destinations[0].port;
    g_auto(IbfTrace) trace = ibf_trace_directed(loaded->fabric, sm, route);
    if (trace.fault)
        g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE, "route %s: %s", route, trace.fault);
    return trace.fault ? IBF_NONE : trace.to;
}

/* A host that --health cut off is still an end, whose paths are lost. */
static IbfPortId resolve(const IbfFabric *fabric, const char *text, GError **error)
{
    const IbfFabric *whole = ibf_fabric_undamaged(fabric);
    const IbfPortId port = ibf_fabric_resolve(fabric, text, whole ? NULL : error);
    return port == IBF_NONE && whole ? ibf_fabric_resolve(whole, text, error) : port;
}

static bool parse_end(const IbfLoaded *loaded, const IbfGraph *graph, const char *text, End *end,
                      GError **error)
{
    const IbfFabric *fabric = loaded->fabric;
    *end = (End){IBF_NONE, parse_lid(fabric, text), NULL};
    if (end->lid)
        return true;
    end->name = is_directed(fabric, text) ? NULL : text;
    const IbfPortId port =
        end->name ? resolve(fabric, text, error) : follow_from_sm(loaded, graph, text, error);
    if (port == IBF_NONE)
        return false;
    end->port = ibf_lid_port(fabric, port);
    return true;
}

/* Where several planes have the LID, the other end's plane decides. */
static bool find_lid(const IbfGraph *graph, End *end, IbfPortId other, GError **error)
{
    if (end->port != IBF_NONE)
        return true;
    unsigned matches = 0;
    for (uint32_t p = 0; p < graph->plane_count; p++) {
        const IbfDestination *found = ibf_plane_find_lid(&graph->planes[p], end->lid);
        if (!found)
            continue;
        end->port = found->port;
        if (other != IBF_NONE && graph->places[other].plane == p)
            return true;
        matches++;
    }
    return matches == 1 || ibf_set_error(error, IBF_ERROR_USAGE,
                                         matches ? "several planes have a LID %u; name one end"
                                                 : "nothing has LID %u",
                                         end->lid);
}

typedef struct {
    IbfLoaded loaded;
    IbfRouting *routing; /* made for the first path that needs it */
    GArray *traces;
} Tracer;

static void clear_tracer(Tracer *tracer)
{
    ibf_loaded_clear(&tracer->loaded);
    ibf_routing_unref(tracer->routing);
    g_array_unref(tracer->traces);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tracer, clear_tracer)

static bool add_directed(Tracer *tracer, End from, const char *route, GError **error)
{
    const IbfFabric *fabric = tracer->loaded.fabric;
    const IbfTrace trace = ibf_trace_directed(fabric, from.port, route);
    g_array_append_val(tracer->traces, trace);
    if (trace.from == from.port || ibf_end_is_whole_node(fabric, (IbfEnd){from.name, from.port}))
        return true;
    g_autofree char *name = ibf_fabric_port_name(fabric, from.port);
    return ibf_set_error(error, IBF_ERROR_USAGE, "a route from %s starts with 0,%u, unlike %s",
                         name, fabric->ports[from.port].number, route);
}

static void add_routed(Tracer *tracer, End from, End to)
{
    const IbfFabric *fabric = tracer->loaded.fabric;
    IbfEnd source = {from.name, from.port}, target = {to.name, to.port};
    ibf_ends_meet(fabric, &source, &target);
    const IbfTrace trace = ibf_trace_tables(fabric, tracer->routing, source.port, target.port,
                                            to.lid ? to.lid : fabric->ports[target.port].lid);
    g_array_append_val(tracer->traces, trace);
}

static bool add_trace(Tracer *tracer, const char *source, const char *target, GError **error)
{
    IbfLoaded *loaded = &tracer->loaded;
    const bool by_cables =
        is_directed(loaded->fabric, target) && !is_directed(loaded->fabric, source);
    if (!by_cables && !tracer->routing &&
        !(tracer->routing = ibf_loaded_running_tables(loaded, error)))
        return false;
    const IbfFabric *fabric = loaded->fabric;
    const IbfFabric *whole = ibf_fabric_undamaged(fabric);
    const IbfGraph *graph = ibf_fabric_routable_graph(whole ? whole : fabric, error);
    if (graph && !graph->plane_count)
        return ibf_set_error(error, IBF_ERROR_USAGE, "the fabric has no links");
    End from, to = {.port = IBF_NONE};
    if (!graph || !parse_end(loaded, graph, source, &from, error) ||
        (!by_cables && !parse_end(loaded, graph, target, &to, error)) ||
        !find_lid(graph, &from, to.port, error) ||
        (!by_cables && !find_lid(graph, &to, from.port, error)))
        return false;
    if (by_cables)
        return add_directed(tracer, from, target, error);
    add_routed(tracer, from, to);
    return true;
}

static bool run_trace(const IbfCall *call, IbfResult *result, GError **error)
{
    g_auto(Tracer) tracer = {.traces = g_array_new(FALSE, FALSE, sizeof(IbfTrace))};
    g_array_set_clear_func(tracer.traces, (GDestroyNotify)ibf_trace_clear);
    if (!ibf_loaded_load(&tracer.loaded, call, result, error))
        return false;
    const IbfArgument *source;
    for (unsigned i = 0; (source = ibf_call_argument(call, "ends", i)); i += 2) {
        const IbfArgument *target = ibf_call_argument(call, "ends", i + 1);
        if (!target)
            return ibf_set_error(error, IBF_ERROR_USAGE, "'%s' has no destination after it",
                                 source->text);
        if (!add_trace(&tracer, source->text, target->text, error))
            return false;
    }
    if (tracer.routing && !ibf_loaded_judge(&tracer.loaded, tracer.routing, error))
        return false;
    if (tracer.routing)
        ibf_describe_routing(result->data, tracer.routing);
    if (tracer.routing && ibf_routing_is_adaptive(tracer.routing))
        ibf_findings_add(result->findings, IBF_SEVERITY_NOTE, "adaptive",
                         "the routing is adaptive, so each path shown is one of several");
    g_autoptr(IbfFindings) of_paths = ibf_findings_new();
    ibf_traces_describe(result->data, tracer.traces, tracer.loaded.fabric, of_paths);
    ibf_findings_extend(result->findings, of_paths);
    if (tracer.routing)
        ibf_loaded_offer_verdict(&tracer.loaded, tracer.routing, ibf_findings_verdict(of_paths));
    return true;
}

static const IbfOption *const options[] = {
    IBF_FABRIC_OPTIONS,
    IBF_OPTION(.name = "ends", .type = IBF_OPTION_TEXT, .value_name = "SRC DST",
               .help = "each a name, a LID, a 0x GUID or a directed route such as 0,1,5",
               .positional = true, .required = true, .repeated = true),
    IBF_ONE_FABRIC_OPTIONS,
    &ibf_option_partial_planes,
    NULL,
};

const IbfCommand ibf_command_trace = {
    .name = "trace",
    .summary = "which plugs does a path cross, and which links do paths share?",
    .description =
        "Follows the tables from each source to its destination. A directed route as\n"
        "the destination follows the cables from the source instead. The exit status is\n"
        "1 if a path does not arrive, or if `check` would not call the tables sound.",
    .example = "clusters/FullCbbReindeer.cables H2 H100 H3 H112",
    .options = options,
    .run = run_trace,
    .write_text = ibf_write_trace,
    .table = "steps",
    .gives_verdict = true,
};
