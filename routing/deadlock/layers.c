/* Layering, the idea of LASH and DFSSSP: paths keep their links, but are divided among lanes so
 * that each lane's channel dependency graph has no cycle. DFSSSP as published starts with all paths
 * on one lane, and moves some to the next for each cycle that it finds. This places paths one
 * source and LID at a time, on a lane that stays free of cycles with them (see acyclic.h), and
 * opens a new lane only if none does. So its lanes are not those that OpenSM would give. */
#include "routing/deadlock/layers.h"

#include "ibsim/base/monitor.h"
#include "routing/deadlock/acyclic.h"
#include "routing/deadlock/dependencies.h"

typedef struct {
    const IbfRouteTask *task;
    IbfArena *arena;
    /* An adapter has one SL for a LID, whichever port it sends from. So a source is a set of
     * switches: a GBytes of uint16_t. Source n has row n + 1 of the SLs; row 0 is for the
     * senders that are not hosts. */
    GPtrArray *sources;
    IbfAcyclic lanes[IBF_MAX_LANES];
    unsigned lane_count;

    IbfTree tree;
    IbfTurn *hop;   /* by switch: its link in the tree, and that link's own slot */
    IbfTurn *turns; /* of one source's paths */
} Layering;

static GBytes *switches_of_adapter(const IbfRouteTask *task, IbfPortId host)
{
    const IbfGraph *graph = task->routing->graph;
    const IbfNode *adapter = ibf_port_node(task->fabric, host);
    uint16_t switches[IBF_MAX_NODE_PORTS];
    size_t count = 0;
    for (IbfPortId port = adapter->port0 + 1; port <= adapter->port0 + adapter->port_count; port++)
        if (graph->places[port].plane == graph->places[host].plane)
            switches[count++] = ibf_graph_destination(graph, port)->sw;
    return g_bytes_new(switches, count * sizeof *switches);
}

static bool list_sources(Layering *layering, GError **error)
{
    const IbfRouteTask *task = layering->task;
    g_autoptr(GHashTable) rows = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    g_autofree uint32_t *row_of = g_new(uint32_t, task->plane->host_count);
    for (uint32_t host = 0; host < task->plane->host_count; host++) {
        g_autoptr(GBytes) source = switches_of_adapter(task, task->plane->destinations[host].port);
        const uint32_t *known = g_hash_table_lookup(rows, source);
        if (!known) {
            g_ptr_array_add(layering->sources, g_bytes_ref(source));
            g_hash_table_insert(rows, source, &row_of[host]);
        }
        row_of[host] = known ? *known : layering->sources->len;
    }
    if (!ibf_tables_add_sls(task->tables, task->plane, layering->sources->len + 1, error))
        return false;
    for (uint32_t host = 0; host < task->plane->host_count; host++)
        task->tables->paths.row_of[host] = row_of[host];
    return true;
}

static void follow_column(Layering *layering, const IbfDestination *destination, uint32_t column)
{
    const IbfPlane *plane = layering->task->plane;
    ibf_tree_follow_hosts(&layering->tree, layering->task->tables, destination, column);
    for (uint32_t i = 1; i < layering->tree.count; i++) {
        const IbfTreeStep step = layering->tree.steps[i];
        layering->hop[step.sw] =
            (IbfTurn){ibf_plane_link(plane, step.sw, step.port), plane->slot[step.sw][step.port]};
    }
}

static uint32_t list_turns(const Layering *layering, GBytes *source)
{
    const IbfTree *tree = &layering->tree;
    size_t size;
    const uint16_t *starts = g_bytes_get_data(source, &size);
    uint32_t count = 0;
    for (size_t i = 0; i < size / sizeof *starts; i++) {
        for (uint32_t sw = starts[i]; ibf_tree_arrives(tree, sw) && tree->hops[sw] > 2;) {
            const uint32_t link = layering->hop[sw].link;
            sw = tree->plane->links[link].to;
            layering->turns[count++] = (IbfTurn){link, layering->hop[sw].slot};
        }
    }
    return count;
}

/* Paths go where they add the fewest turns, since each new turn bars others. Returns the lane, or
 * IBF_MAX_LANES if there is none left. */
static unsigned place_turns(Layering *layering, uint32_t count)
{
    uint32_t fresh[IBF_MAX_LANES] = {0};
    for (unsigned lane = 0; lane < layering->lane_count; lane++) {
        unsigned states = 0;
        for (uint32_t i = 0; i < count; i++) {
            const IbfTurnState state =
                ibf_acyclic_state(&layering->lanes[lane], layering->turns[i]);
            states |= state;
            fresh[lane] += state == IBF_TURN_UNTRIED;
        }
        if (states & IBF_TURN_BARRED)
            fresh[lane] = UINT32_MAX;
        if (!fresh[lane])
            return lane;
    }
    for (;;) {
        unsigned best = 0;
        for (unsigned lane = 1; lane < layering->lane_count; lane++)
            best = fresh[lane] < fresh[best] ? lane : best;
        if (!layering->lane_count || fresh[best] == UINT32_MAX)
            break;
        if (ibf_acyclic_take(&layering->lanes[best], layering->turns, count))
            return best;
        fresh[best] = UINT32_MAX;
    }
    if (layering->lane_count == IBF_MAX_LANES)
        return IBF_MAX_LANES;
    /* The turns are those of one tree, so an empty lane takes them. */
    IbfAcyclic *opened = &layering->lanes[layering->lane_count];
    ibf_acyclic_init(opened, layering->task->plane, layering->arena);
    ibf_acyclic_take(opened, layering->turns, count);
    return layering->lane_count++;
}

static bool place_paths(Layering *layering, GError **error)
{
    const IbfRouteTask *task = layering->task;
    const IbfPlane *plane = task->plane;
    for (uint32_t host = 0; host < plane->host_count; host++) {
        const IbfDestination *to = &plane->destinations[host];
        if (!ibf_monitor_step(task->options->monitor, "assigning lanes", host, plane->host_count))
            return ibf_monitor_check(task->options->monitor, error);
        for (uint32_t column = to->column; column < to->column + ibf_lid_count(to); column++) {
            follow_column(layering, to, column);
            for (uint32_t i = 0; i < layering->sources->len; i++) {
                const unsigned lane =
                    place_turns(layering, list_turns(layering, layering->sources->pdata[i]));
                if (lane == IBF_MAX_LANES)
                    return ibf_set_error(error, IBF_ERROR_ROUTING,
                                         "%s cannot break its credit loops even with all %d lanes",
                                         task->engine->name, IBF_MAX_LANES);
                task->tables->paths.sls[(i + 1) * task->tables->stride + column] = (uint8_t)lane;
            }
        }
    }
    if (layering->lane_count > task->options->lanes)
        return ibf_set_error(
            error, IBF_ERROR_ROUTING,
            "%s needs %u lanes to break its credit loops, but may use only %u; see --lanes",
            task->engine->name, layering->lane_count, task->options->lanes);
    task->routing->lanes = MAX(task->routing->lanes, layering->lane_count);
    return true;
}

static bool loops_on_one_lane(const IbfRouteTask *task)
{
    g_auto(IbfDependencies) dependencies;
    ibf_dependencies_init(&dependencies, task->plane);
    ibf_dependencies_add_tables(&dependencies, task->tables, task->options->threads);
    return ibf_dependencies_have_loop(&dependencies);
}

bool ibf_assign_layers(const IbfRouteTask *task, GError **error)
{
    if (!loops_on_one_lane(task))
        return true;
    const uint32_t switches = task->plane->switch_count;
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(IbfArena) arena = ibf_arena_new();
    Layering layering = {task, arena, sources, .hop = IBF_NEW0(arena, IbfTurn, switches),
                         .turns = IBF_NEW(arena, IbfTurn, (size_t)switches * IBF_MAX_NODE_PORTS)};
    ibf_tree_init(&layering.tree, task->plane);
    const bool placed = list_sources(&layering, error) && place_paths(&layering, error);
    ibf_tree_clear(&layering.tree);
    return placed;
}
