#include "analysis/check/turns.h"

#include "ibsim/shape/tiers.h"

/* Does a packet on a link that does not go up wait for one that does? Mostly none does, which
 * saves following the paths again. */
static bool turns_up(const IbfPlane *plane, const uint16_t *tier, const uint64_t *waits,
                     unsigned words)
{
    for (uint32_t l = 0; l < plane->link_count; l++) {
        const IbfLink *link = &plane->links[l];
        const IbfLink *onward = &plane->links[plane->switches[link->to].first_link];
        for (unsigned w = 0; tier[link->to] <= tier[link->from] && w < words; w++)
            for (uint64_t rest = waits[(size_t)l * words + w]; rest; rest &= rest - 1)
                if (tier[onward[64 * w + (unsigned)__builtin_ctzll(rest)].to] > tier[link->to])
                    return true;
    }
    return false;
}

static bool may_break_rule(const IbfDependencies *dependencies, const uint16_t *tier)
{
    for (unsigned from = 0; from < IBF_SL_COUNT; from++)
        for (unsigned to = 0; to < IBF_SL_COUNT; to++)
            if (dependencies->waits[from][to] &&
                turns_up(dependencies->plane, tier, dependencies->waits[from][to],
                         dependencies->words))
                return true;
    return false;
}

typedef enum {
    NEVER_UP,
    GOES_UP,
    DOWN_THEN_UP,
} Course;

/* course is by switch: that of the path from there on. */
static void add_tree(IbfExample *broken, const IbfTree *tree, const uint16_t *tier, uint8_t *course,
                     IbfExample path)
{
    for (uint32_t i = 0; i < tree->count; i++) {
        const IbfTreeStep step = tree->steps[i];
        uint8_t own = i ? course[step.next] : NEVER_UP;
        if (i && tier[step.next] != tier[step.sw] &&
            own == (tier[step.next] > tier[step.sw] ? NEVER_UP : GOES_UP))
            own++;
        course[step.sw] = own;
        if (own == DOWN_THEN_UP) {
            path.paths = tree->plane->switches[step.sw].host_count;
            path.source = tree->plane->switches[step.sw].first_host;
            ibf_example_add(broken, path);
        }
    }
}

static IbfExample count_violations(const IbfScope *scope, const uint16_t *tier)
{
    const IbfPlane *plane = scope->plane;
    IbfExample sum = {0};
    const uint64_t steps = (uint64_t)plane->switch_count * plane->host_column_count;
    IBF_PARALLEL (ibf_thread_count(scope->options->threads, steps)) {
        g_autofree uint8_t *course = g_new(uint8_t, plane->switch_count);
        g_auto(IbfTree) tree;
        ibf_tree_init(&tree, plane);
        IbfExample own = {0};
#pragma omp for schedule(dynamic, 128) nowait
        for (uint32_t host = 0; host < plane->host_count; host++) {
            const IbfDestination *to = &plane->destinations[host];
            for (uint32_t column = to->column; column < to->column + ibf_lid_count(to); column++) {
                ibf_tree_follow_hosts(&tree, scope->tables, to, column);
                add_tree(&own, &tree, tier, course,
                         (IbfExample){.destination = host, .column = column});
            }
        }
#pragma omp critical
        ibf_example_add(&sum, own);
    }
    return sum;
}

void ibf_check_turns(const IbfScope *scope, const IbfDependencies *dependencies, IbfCheck *check)
{
    const IbfCheckOptions *options = scope->options;
    g_auto(IbfTiers) tiers;
    ibf_tiers_init(&tiers, scope->plane, options->roots, options->root_count);
    if (!tiers.root_count) {
        if (options->require_up_down && scope->plane->host_count)
            ibf_findings_add(check->findings, IBF_SEVERITY_UNDETERMINED, "no-roots",
                             "up/down is not checked on the plane of %s, which is no tree; name "
                             "its roots with --roots",
                             ibf_scope_switch_name(scope, 0));
        return;
    }
    check->has_roots = true;
    const IbfExample broken = may_break_rule(dependencies, tiers.tier)
                                  ? count_violations(scope, tiers.tier)
                                  : (IbfExample){0};
    check->up_down_violations += broken.paths;
    if (broken.paths)
        ibf_example_report(scope, broken,
                           options->require_up_down ? IBF_SEVERITY_FAULT : IBF_SEVERITY_NOTE,
                           "up-down", "that go down and then up again", check->findings);
}
