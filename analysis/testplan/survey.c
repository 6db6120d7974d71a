/* The directed links that tests can reach, and a lower bound on the rounds that cover them. A round
 * sends at most one test over each directed link, so wherever n directed links can be reached only
 * by way of m others, it takes n / m rounds. */
#include <string.h>

#include "analysis/testplan/scope.h"
#include "ibsim/base/machine.h"
#include "routing/paths/tree.h"

/* What comes before or after a link on all paths over it: one link's index, or one of these. */
#define NOTHING UINT32_MAX
#define HOSTS (UINT32_MAX - 1)
#define SEVERAL (UINT32_MAX - 2)

typedef struct {
    uint32_t before, after;
} Neighbours;

typedef struct {
    Neighbours *links;
    bool *receives;    /* by host */
    uint32_t *targets; /* by switch: the one host that it can send to, NOTHING or SEVERAL */
    uint32_t longest;
    bool wanders; /* some path does more than go up and then down */
} Survey;

typedef struct {
    uint32_t link; /* by which it sends; HOSTS at the root */
    uint16_t top;
    bool climbs;  /* its first step is upwards */
    bool crossed; /* by a path that tests may take */
} Step;

static Survey new_survey(IbfArena *arena, const IbfPlane *plane)
{
    const Survey survey = {
        .links = IBF_NEW(arena, Neighbours, plane->link_count + 1),
        .receives = IBF_NEW0(arena, bool, plane->host_count + 1),
        .targets = IBF_NEW(arena, uint32_t, plane->switch_count),
    };
    memset(survey.links, 0xFF, (plane->link_count + 1) * sizeof *survey.links);
    memset(survey.targets, 0xFF, plane->switch_count * sizeof *survey.targets);
    return survey;
}

static void meet(uint32_t *known, uint32_t met)
{
    if (met != NOTHING && *known != met)
        *known = *known == NOTHING ? met : SEVERAL;
}

static void survey_tree(Survey *survey, const IbfTestScope *scope, const IbfTree *tree,
                        uint32_t host, Step *steps)
{
    const uint16_t *tier = scope->tiers.tier;
    for (const IbfTreeStep *step = tree->steps; step < tree->steps + tree->count; step++)
        steps[step->sw] = step == tree->steps
                              ? (Step){HOSTS, tier[step->sw], false, false}
                              : (Step){ibf_plane_link(scope->plane, step->sw, step->port),
                                       MAX(tier[step->sw], steps[step->next].top),
                                       tier[step->next] > tier[step->sw], false};
    for (uint32_t i = tree->count; i-- > 0;) {
        const IbfTreeStep step = tree->steps[i];
        const Step self = steps[step.sw];
        const bool sends =
            scope->active_on[step.sw] > (i == 0) && ibf_test_scope_allows(scope, self.top);
        if (sends) {
            meet(&survey->targets[step.sw], host);
            survey->receives[host] = true;
            survey->longest = MAX(survey->longest, tree->hops[step.sw] - 1U);
        }
        if (i == 0 || !(sends || self.crossed))
            continue;
        Step *next = &steps[step.next];
        next->crossed = true;
        meet(&survey->links[self.link].before, sends ? HOSTS : NOTHING);
        meet(&survey->links[self.link].after, next->link);
        if (next->link != HOSTS)
            meet(&survey->links[next->link].before, self.link);
        survey->wanders |= tier[step.next] == tier[step.sw] || (!self.climbs && next->climbs);
    }
}

static void survey_paths(Survey *all, const IbfTestScope *scope)
{
    const IbfPlane *plane = scope->plane;
    const uint64_t entries = (uint64_t)plane->switch_count * plane->host_column_count;
    IBF_PARALLEL (ibf_thread_count(scope->options->threads, entries)) {
        g_autoptr(IbfArena) arena = ibf_arena_new();
        g_auto(IbfTree) tree;
        Survey own = new_survey(arena, plane);
        ibf_tree_init(&tree, plane);
        g_autofree Step *steps = g_new0(Step, plane->switch_count);
#pragma omp for schedule(dynamic, 128) nowait
        for (uint32_t host = 0; host < plane->host_count; host++) {
            const IbfDestination *to = &plane->destinations[host];
            for (uint32_t offset = 0; scope->active[host] && offset < ibf_lid_count(to); offset++) {
                ibf_tree_follow_hosts(&tree, scope->tables, to, to->column + offset);
                survey_tree(&own, scope, &tree, host, steps);
            }
        }
#pragma omp critical
        {
            for (uint32_t link = 0; link < plane->link_count; link++) {
                meet(&all->links[link].before, own.links[link].before);
                meet(&all->links[link].after, own.links[link].after);
            }
            for (uint32_t host = 0; host < plane->host_count; host++)
                all->receives[host] |= own.receives[host];
            for (uint32_t sw = 0; sw < plane->switch_count; sw++)
                meet(&all->targets[sw], own.targets[sw]);
            all->longest = MAX(all->longest, own.longest);
            all->wanders |= own.wanders;
        }
    }
}

static void offer(IbfTestScope *scope, uint64_t egresses, uint64_t ways, uint32_t sw,
                  const char *reason)
{
    const uint64_t tests = egresses * MAX(scope->options->cover, 1);
    if (ways && (tests + ways - 1) / ways > scope->least_rounds) {
        scope->least_rounds = (uint32_t)((tests + ways - 1) / ways);
        scope->bottleneck = sw;
        scope->reason = reason;
    }
}

static void bound_at_switch(IbfTestScope *scope, const Survey *survey, uint32_t sw,
                            uint32_t *shared)
{
    const IbfPlane *plane = scope->plane;
    const IbfSwitch *self = &plane->switches[sw];
    const uint16_t *tier = scope->tiers.tier;
    /* Links in use: all, those on the upper side, and those that only its hosts use. */
    uint32_t out = 0, in = 0, out_up = 0, in_up = 0, out_hosts = 0, in_hosts = 0;
    for (uint32_t link = self->first_link; link < self->first_link + self->link_count; link++) {
        const uint32_t back = plane->links[link].back;
        const bool upper = tier[plane->links[link].to] > tier[sw];
        out += scope->used[link];
        in += scope->used[back];
        out_up += scope->used[link] && upper;
        in_up += scope->used[back] && upper;
        const uint32_t before = survey->links[link].before, after = survey->links[back].after;
        out_hosts += before == HOSTS;
        in_hosts += after == HOSTS;
        if (before < SEVERAL)
            offer(scope, ++shared[2 * before], 1, sw, "feeds several links from one link");
        if (after < SEVERAL)
            offer(scope, ++shared[2 * after + 1], 1, sw, "drains several links into one link");
    }
    const uint32_t hosts = scope->active_on[sw];
    offer(scope, MAX(out_hosts, in_hosts), hosts, sw, "has more links in use than hosts");
    offer(scope, out, in + hosts, sw, "has more links in use outwards than inwards");
    offer(scope, in, out + hosts, sw, "has more links in use inwards than outwards");
    if (!survey->wanders) {
        offer(scope, out_up, in - in_up + hosts, sw, "has more links in use above it than below");
        offer(scope, in_up, out - out_up + hosts, sw, "has more links in use above it than below");
    }
    if (scope->options->tier > tier[sw] + 1U)
        offer(scope, hosts && scope->used[ibf_link_from_host(scope, self->first_host)] ? hosts : 0,
              out, sw, "has more hosts than links in use");
}

static void bound_rounds(IbfTestScope *scope, const Survey *survey)
{
    const IbfPlane *plane = scope->plane;
    uint64_t senders = 0, links = 0;
    for (uint32_t host = 0; host < plane->host_count; host++)
        senders += scope->used[ibf_link_from_host(scope, host)];
    offer(scope, senders, senders, IBF_NONE, "a host sends one test at a time");

    /* By the tier that a link leaves, and by whether it goes up. */
    g_autofree uint32_t *layers = g_new0(uint32_t, 2 * (size_t)scope->tiers.height + 2);
    for (uint32_t link = 0; link < plane->link_count; link++) {
        const uint16_t from = scope->tiers.tier[plane->links[link].from];
        links += scope->used[link];
        if (scope->used[link] && !survey->wanders)
            offer(scope, ++layers[2 * from + (scope->tiers.tier[plane->links[link].to] > from)],
                  senders, IBF_NONE, "one level has more links in use than there are hosts");
    }
    offer(scope, links, senders * survey->longest, IBF_NONE,
          "one path from each host is too few to cross all links");
    g_autofree uint32_t *shared = g_new0(uint32_t, 2 * (size_t)plane->link_count + 1);
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        bound_at_switch(scope, survey, sw, shared);
}

void ibf_test_scope_survey(IbfTestScope *scope)
{
    const IbfPlane *plane = scope->plane;
    g_autoptr(IbfArena) arena = ibf_arena_new();
    Survey survey = new_survey(arena, plane);
    survey_paths(&survey, scope);
    for (uint32_t link = 0; link < plane->link_count; link++)
        scope->used[link] = survey.links[link].after != NOTHING;
    for (uint32_t host = 0; host < plane->host_count; host++) {
        const uint32_t target = survey.targets[plane->destinations[host].sw];
        scope->used[ibf_link_from_host(scope, host)] =
            scope->active[host] && target != NOTHING && target != host;
        scope->used[ibf_link_to_host(scope, host)] = survey.receives[host];
    }
    scope->longest = survey.longest;
    bound_rounds(scope, &survey);
}
