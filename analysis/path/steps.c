/* The public form of a path. */
#include <ibfab/path.h>

#include "analysis/path/path.h"
#include "ibsim/base/error.h"

struct IbfPath {
    IbfPathInfo info;
    IbfPathStep steps[];
};

static IbfPath *start_path(IbfPortId from, IbfPortId to, unsigned lid, size_t most_steps)
{
    IbfPath *path = g_malloc(sizeof *path + most_steps * sizeof *path->steps);
    path->info = (IbfPathInfo){
        .from = from, .to = to, .lid = lid, .steps = path->steps, .lost_at = IBF_NONE};
    return path;
}

static void add_step(IbfPath *path, IbfPortId port, uint8_t lane)
{
    path->steps[path->info.step_count++] = (IbfPathStep){port, lane};
}

static IbfPath *follow_tables(const IbfFabric *fabric, const IbfRouting *routing, IbfPlace source,
                              const IbfDestination *to, unsigned lid)
{
    const IbfPlane *plane = &routing->graph->planes[source.plane];
    const IbfTables *tables = &routing->tables[source.plane];
    const IbfPortId from = plane->destinations[source.destination].port;
    const uint32_t target = (uint32_t)(to - plane->destinations),
                   column = to->column + lid - to->lid;
    g_autoptr(GArray) hops = g_array_sized_new(FALSE, FALSE, sizeof(IbfHop), 16);
    const IbfPathEnd end =
        ibf_path_follow(fabric, plane, tables, source.destination, target, column, hops);
    IbfPath *path = start_path(from, to->port, lid, hops->len + 1);
    path->info.sl = ibf_path_sl(tables, source.destination, column);
    path->info.hops = end == IBF_PATH_UNSENT ? 0 : hops->len;
    if (from != to->port && fabric->ports[from].number && end != IBF_PATH_UNSENT)
        add_step(path, from, IBF_NO_LANE);
    for (guint i = 0; i < hops->len; i++) {
        const IbfHop hop = g_array_index(hops, IbfHop, i);
        const bool at_fault = i + 1 == hops->len && end != IBF_PATH_ARRIVES;
        if (hop.out && (!at_fault || end == IBF_PATH_CIRCLES || end == IBF_PATH_STRAYS))
            add_step(path, ibf_switch_port(fabric, plane, hop.sw, hop.out), hop.lane);
    }
    if (end == IBF_PATH_ARRIVES)
        return path;
    const IbfHop last = g_array_index(hops, IbfHop, hops->len - 1);
    g_autofree char *cause = ibf_path_end_text(fabric, plane, end, last.sw, last.out, lid);
    path->info.in_doubt = ibf_path_loss_kind(plane, tables, source.destination, target, column,
                                             last.sw, end) != IBF_LOSS_CERTAIN;
    path->info.lost_at = plane->switches[last.sw].node;
    path->info.fault = g_strdup_printf("%s %s", fabric->nodes[path->info.lost_at].name, cause);
    return path;
}

static bool is_port(const IbfFabric *fabric, IbfPortId port, GError **error)
{
    return port < fabric->port_count ||
           ibf_set_error(error, IBF_ERROR_USAGE, "the fabric has no port with id %u", port);
}

IbfPath *ibf_path_new(const IbfFabric *fabric, const IbfRouting *routing, IbfPortId from,
                      IbfPortId to, unsigned lid, GError **error)
{
    if (!ibf_routing_fits(routing, fabric, error) || !is_port(fabric, from, error) ||
        (to != IBF_NONE && !is_port(fabric, to, error)))
        return NULL;
    from = ibf_lid_port(fabric, from);
    if (to != IBF_NONE) {
        to = ibf_lid_port(fabric, to);
        lid = lid ? lid : fabric->ports[to].lid;
    }
    const IbfPlace *places = routing->graph->places, source = places[from];
    if (to != IBF_NONE && (source.plane == IBF_NONE || source.plane != places[to].plane)) {
        IbfPath *path = start_path(from, to, lid, 0);
        const IbfPortId down = source.plane == IBF_NONE ? from : to;
        g_autofree char *name = ibf_fabric_port_name(fabric, down);
        path->info.fault = places[down].plane == IBF_NONE
                               ? g_strdup_printf("the link of %s is down", name)
                               : g_strdup("no cables join them");
        return path;
    }
    const IbfDestination *found =
        source.plane == IBF_NONE ? NULL
                                 : ibf_plane_find_lid(&routing->graph->planes[source.plane], lid);
    if (found && (to == IBF_NONE || to == found->port))
        return follow_tables(fabric, routing, source, found, lid);
    g_autofree char *name = ibf_fabric_port_name(fabric, to == IBF_NONE ? from : to);
    return ibf_null_error(
        error, IBF_ERROR_USAGE,
        to == IBF_NONE ? "nothing that %s can reach has LID %u" : "%s has no LID %u", name, lid);
}

bool ibf_is_directed_route(const char *text)
{
    return g_regex_match_simple("^ *0( *, *[0-9]{1,9})* *$", text, G_REGEX_RAW, 0);
}

IbfPath *ibf_path_new_directed(const IbfFabric *fabric, IbfPortId from, const char *route,
                               GError **error)
{
    if (!is_port(fabric, from, error) ||
        !(ibf_is_directed_route(route) ||
          ibf_set_error(error, IBF_ERROR_USAGE, "'%s' is no directed route, such as 0,1,5", route)))
        return NULL;
    g_auto(GStrv) words = g_strsplit(route, ",", -1);
    IbfPath *path = start_path(from, from, 0, g_strv_length(words));
    IbfPathInfo *info = &path->info;
    info->hops = ibf_port_node(fabric, from)->kind == IBF_NODE_SWITCH;
    for (char **word = words + 1; *word && !info->fault; word++) {
        const IbfNode *node = ibf_port_node(fabric, info->to);
        const unsigned number = (unsigned)g_ascii_strtoull(*word, NULL, 10);
        const IbfPortId port = node->port0 + number;
        if (info->step_count && node->kind != IBF_NODE_SWITCH) {
            info->fault = g_strdup_printf("%s is no switch, and forwards nothing", node->name);
        } else if (!number || number > node->port_count) {
            info->fault = g_strdup_printf("%s has no port %u", node->name, number);
        } else if (fabric->ports[port].peer == IBF_NONE) {
            info->fault = g_strdup_printf("port %u of %s has no cable", number, node->name);
        } else {
            if (!info->step_count)
                info->from = ibf_lid_port(fabric, port);
            add_step(path, port, IBF_NO_LANE);
            info->to = ibf_lid_port(fabric, fabric->ports[port].peer);
            info->hops += ibf_port_node(fabric, info->to)->kind == IBF_NODE_SWITCH;
        }
    }
    return path;
}

void ibf_path_free(IbfPath *path)
{
    if (path)
        g_free(path->info.fault);
    g_free(path);
}

const IbfPathInfo *ibf_path_info(const IbfPath *path)
{
    return &path->info;
}
