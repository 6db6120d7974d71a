/* Reading the two ends of a path as a user writes them. */
#include "ibsim/ends.h"

#include <string.h>

#include "analysis/path/path.h"
#include "analysis/path/trace.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/text.h"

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

/* The port at the end of a directed route. */
static IbfPortId follow_route(const IbfFabric *fabric, IbfPortId from, const char *route,
                              GError **error)
{
    g_autoptr(IbfPath) path = ibf_path_new_directed(fabric, from, route, NULL);
    const IbfPathInfo *info = ibf_path_info(path);
    if (info->fault)
        g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE, "route %s: %s", route, info->fault);
    return info->fault ? IBF_NONE : info->to;
}

/* A host that --health cut off is still an end, whose paths are lost. */
static IbfPortId resolve(const IbfFabric *fabric, const char *text, GError **error)
{
    const IbfFabric *whole = ibf_fabric_undamaged(fabric);
    const IbfPortId port = ibf_fabric_resolve(fabric, text, whole ? NULL : error);
    return port == IBF_NONE && whole ? ibf_fabric_resolve(whole, text, error) : port;
}

static bool parse_end(const IbfFabric *fabric, IbfPortId sm, const char *text, End *end,
                      GError **error)
{
    *end = (End){IBF_NONE, parse_lid(fabric, text), NULL};
    if (end->lid)
        return true;
    end->name = is_directed(fabric, text) ? NULL : text;
    const IbfPortId port =
        end->name ? resolve(fabric, text, error) : follow_route(fabric, sm, text, error);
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

static IbfPath *follow_cables(const IbfFabric *fabric, End from, const char *route, GError **error)
{
    g_autoptr(IbfPath) path = ibf_path_new_directed(fabric, from.port, route, NULL);
    if (ibf_path_info(path)->from == from.port ||
        ibf_end_is_whole_node(fabric, (IbfEnd){from.name, from.port}))
        return g_steal_pointer(&path);
    g_autofree char *name = ibf_fabric_port_name(fabric, from.port);
    return ibf_null_error(error, IBF_ERROR_USAGE, "a route from %s starts with 0,%u, unlike %s",
                          name, fabric->ports[from.port].number, route);
}

bool ibf_path_goes_by_cables(const IbfFabric *fabric, const char *source, const char *target)
{
    return is_directed(fabric, target) && !is_directed(fabric, source);
}

IbfPath *ibf_path_new_between(const IbfFabric *fabric, const IbfRouting *routing, IbfPortId sm,
                              const char *source, const char *target, GError **error)
{
    const IbfFabric *whole = ibf_fabric_undamaged(fabric);
    const IbfGraph *graph = ibf_fabric_routable_graph(whole ? whole : fabric, error);
    if (!graph ||
        !(graph->plane_count || ibf_set_error(error, IBF_ERROR_USAGE, "the fabric has no links")))
        return NULL;
    sm = sm != IBF_NONE ? sm : graph->planes[0].destinations[0].port;
    End from, to;
    if (!parse_end(fabric, sm, source, &from, error))
        return NULL;
    if (ibf_path_goes_by_cables(fabric, source, target))
        return find_lid(graph, &from, IBF_NONE, error) ? follow_cables(fabric, from, target, error)
                                                       : NULL;
    if (!parse_end(fabric, sm, target, &to, error) || !find_lid(graph, &from, to.port, error) ||
        !find_lid(graph, &to, from.port, error))
        return NULL;
    ibf_path_choose_ends(fabric, from.name, &from.port, to.name, &to.port);
    return ibf_path_new(fabric, routing, from.port, to.port, to.lid, error);
}
