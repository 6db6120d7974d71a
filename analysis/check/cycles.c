/* A routing cannot deadlock if its channel dependency graph has no cycle (Dally and Seitz). A
 * channel is a directed link on one VL, and depends on each channel that some path takes next. The
 * graph keeps no paths, so for each step of a cycle one is looked for afterwards, among the LIDs
 * whose entries name both links. */
#include "analysis/check/cycles.h"

#include "analysis/path/path.h"
#include "ibsim/base/text/json.h"

enum {
    MAX_LOOPS = 100, /* shown for one plane; the rest are counted */
    MAX_NAMED = 4,   /* links in a message */
};

typedef struct {
    const IbfScope *scope;
    IbfTree tree;
    bool *crosses; /* by switch of the tree: do its packets take the link that is looked for? */
    GArray *hops;
    bool listed_only; /* pass over the paths that have no recorded SL */
} Finder;

static bool has_step(const Finder *finder, IbfExample path, IbfChannel held, IbfChannel wanted)
{
    const IbfScope *scope = finder->scope;
    if ((finder->listed_only &&
         ibf_path_is_unlisted(scope->tables, scope->plane, path.source, path.column)) ||
        ibf_path_follow(scope->fabric, scope->plane, scope->tables, path.source, path.destination,
                        path.column, finder->hops) != IBF_PATH_ARRIVES)
        return false;
    const IbfHop *hops = (const IbfHop *)finder->hops->data;
    for (guint i = 0; i + 1 < finder->hops->len; i++)
        if (hops[i].sw == scope->plane->links[held.link].from)
            return hops[i].lane == held.lane && hops[i + 1].lane == wanted.lane;
    return false;
}

/* Both entries are right for this column, so it remains to find a source with the right lanes. */
static bool find_source(Finder *finder, IbfExample *path, IbfChannel held, IbfChannel wanted)
{
    const IbfScope *scope = finder->scope;
    ibf_scope_follow(scope, &finder->tree, path->destination, path->column);
    for (uint32_t i = 0; i < finder->tree.count; i++) {
        const IbfTreeStep step = finder->tree.steps[i];
        finder->crosses[step.sw] =
            i && (step.sw == scope->plane->links[held.link].from || finder->crosses[step.next]);
        const IbfSwitch *sw = &scope->plane->switches[step.sw];
        const uint32_t senders = sw->host_count + (uint32_t)scope->options->switch_paths;
        for (uint32_t h = 0; finder->crosses[step.sw] && h < senders; h++) {
            path->source = h < sw->host_count ? sw->first_host + h : sw->self;
            if (has_step(finder, *path, held, wanted))
                return true;
        }
    }
    return false;
}

/* A step of the cycle, with a path of the unicast tables that makes it, if one does. */
static IbfLoopStep find_step(Finder *finder, const GArray *cycle, guint index)
{
    const IbfChannel held = g_array_index(cycle, IbfChannel, index);
    const IbfChannel wanted = g_array_index(cycle, IbfChannel, (index + 1) % cycle->len);
    const IbfScope *scope = finder->scope;
    const IbfLink *first = &scope->plane->links[held.link],
                  *next = &scope->plane->links[wanted.link];
    const uint8_t *first_row = ibf_tables_row(scope->tables, first->from);
    const uint8_t *next_row = ibf_tables_row(scope->tables, next->from);
    const IbfPortId port = ibf_switch_port(scope->fabric, scope->plane, first->from, first->port);
    for (IbfExample path = {0}; path.destination < scope->destination_count; path.destination++) {
        const IbfDestination *to = &scope->plane->destinations[path.destination];
        for (path.column = to->column; path.column < to->column + ibf_lid_count(to); path.column++)
            if (first_row[path.column] == first->port && next_row[path.column] == next->port &&
                find_source(finder, &path, held, wanted))
                return (IbfLoopStep){port, held.lane, scope->plane->destinations[path.source].port,
                                     to->port, ibf_example_lid(scope, path)};
    }
    return (IbfLoopStep){port, held.lane, IBF_NONE, IBF_NONE, 0};
}

json_t *ibf_loop_json(const GArray *loop, const IbfFabric *fabric)
{
    json_t *steps = loop ? json_array() : json_null();
    for (guint i = 0; loop && i < loop->len; i++) {
        const IbfLoopStep step = g_array_index(loop, IbfLoopStep, i);
        json_t *flow = step.source == IBF_NONE
                           ? json_null()
                           : ibf_flow_json(fabric, step.source, step.destination, step.lid);
        ibf_json_append(steps, "{s:o, s:o, s:i, s:o}", "from", ibf_port_json(fabric, step.port),
                        "to", ibf_port_json(fabric, fabric->ports[step.port].peer), "lane",
                        (int)step.lane, "flow", flow);
    }
    return steps;
}

/* Does a path of the static tables, with a recorded SL, make each step? */
static bool has_listed_paths(Finder *finder, const GArray *cycle)
{
    guint i = 0;
    finder->listed_only = true;
    while (i < cycle->len && find_step(finder, cycle, i).source != IBF_NONE)
        i++;
    finder->listed_only = false;
    return i == cycle->len;
}

static bool uses_lanes(const IbfTables *tables)
{
    return tables->paths.sls || tables->lane_maps;
}

static const char *const lanes_in_doubt[] = {
    [IBF_LANES_SOME_SLS] = "some paths have no recorded SL",
    [IBF_LANES_NO_MAPS] = "SL-to-VL tables are missing",
    [IBF_LANES_NO_SLS] = "there are signs of several lanes, but no path SLs",
};

/* Why a loop of the record may not be one of the fabric, or NULL. */
static const char *doubt_of(Finder *finder, const GArray *cycle)
{
    const IbfScope *scope = finder->scope;
    const IbfTables *tables = scope->tables;
    if (scope->lane_knowledge >= IBF_LANES_NO_MAPS)
        return lanes_in_doubt[scope->lane_knowledge];
    for (guint i = 0; tables->gaps.tables && i < cycle->len; i++) {
        const IbfLink *link = &scope->plane->links[g_array_index(cycle, IbfChannel, i).link];
        if (tables->gaps.tables[link->from].suspect)
            return "packets may not follow the recorded table of a switch on it";
    }
    const bool rough = tables->groups.bits && (tables->groups.merged || uses_lanes(tables));
    const bool unlisted = tables->gaps.unlisted && (scope->options->switch_paths ||
                                                    scope->lane_knowledge == IBF_LANES_SOME_SLS);
    if (!(rough || unlisted) || has_listed_paths(finder, cycle))
        return NULL;
    return rough ? "port groups are not followed by LID or by lane"
                 : lanes_in_doubt[IBF_LANES_SOME_SLS];
}

static void report_loop(Finder *finder, const IbfCreditLoop *loop, IbfCheck *check)
{
    const IbfFabric *fabric = finder->scope->fabric;
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(IbfLoopStep));
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < loop->cycle->len; i++) {
        const IbfLoopStep step = find_step(finder, loop->cycle, i);
        g_array_append_val(steps, step);
        g_autofree char *name = i < MAX_NAMED ? ibf_fabric_port_name(fabric, step.port) : NULL;
        if (name)
            g_string_append_printf(names, "%s%s", i ? ", " : "", name);
    }
    const IbfLaneKnowledge knowledge = finder->scope->lane_knowledge;
    const bool assumed = knowledge == IBF_LANES_ONE_ASSUMED || knowledge == IBF_LANES_NO_SLS;
    check->loops_assume_one_lane |= assumed;
    const char *doubt = doubt_of(finder, loop->cycle);
    json_t *evidence = ibf_findings_add(
        check->findings, doubt ? IBF_SEVERITY_UNDETERMINED : IBF_SEVERITY_FAULT, "credit-loop",
        "a credit loop of %u links can deadlock the fabric%s: %s%s%s%s", loop->cycle->len,
        assumed ? " if all paths share one lane" : "", names->str,
        loop->cycle->len > MAX_NAMED ? ", ..." : "", doubt ? "; it may not be real, since " : "",
        doubt ? doubt : "");
    json_object_set_new(evidence, "cycle", ibf_loop_json(steps, fabric));
    json_object_set_new(evidence, "channels", json_integer(loop->channels));
    if (!check->loop || steps->len < check->loop->len) {
        g_clear_pointer(&check->loop, g_array_unref);
        check->loop = g_steal_pointer(&steps);
    }
}

/* A loop of channels is a loop of their links. So tables that have none on one lane have none on
 * any, and it does not matter what is not known of the lanes. */
static void report_hidden_loops(const IbfScope *scope, const IbfDependencies *dependencies,
                                IbfCheck *check)
{
    const bool in_doubt = scope->lane_knowledge > IBF_LANES_ONE_ASSUMED;
    if (!uses_lanes(scope->tables) || !(in_doubt || scope->tables->groups.bits) ||
        !ibf_dependencies_have_loop_on_one_lane(dependencies))
        return;
    ibf_findings_add(check->findings, IBF_SEVERITY_UNDETERMINED, "lanes-unknown",
                     "only their lanes can keep the tables of the plane of %s from a credit loop, "
                     "and %s",
                     ibf_scope_switch_name(scope, 0),
                     in_doubt ? lanes_in_doubt[scope->lane_knowledge]
                              : "port groups are not followed by lane");
}

void ibf_report_loops(const IbfScope *scope, const IbfDependencies *dependencies, IbfCheck *check)
{
    g_autoptr(GArray) loops = ibf_dependencies_find_loops(dependencies);
    g_autofree bool *crosses = g_new(bool, scope->plane->switch_count);
    g_autoptr(GArray) hops = g_array_new(FALSE, FALSE, sizeof(IbfHop));
    Finder finder = {.scope = scope, .crosses = crosses, .hops = hops};
    ibf_tree_init(&finder.tree, scope->plane);
    check->loop_count += loops->len;
    for (guint i = 0; i < MIN(loops->len, MAX_LOOPS); i++)
        report_loop(&finder, &g_array_index(loops, IbfCreditLoop, i), check);
    ibf_tree_clear(&finder.tree);
    if (!loops->len)
        report_hidden_loops(scope, dependencies, check);
}
