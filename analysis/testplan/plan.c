#include "analysis/testplan/scope.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/digits.h"

enum {
    LINKS_NAMED = 3,
    MOST_ATTEMPTS = 32,
    ATTEMPTS_BUDGET = 1 << 20, /* rounds x hosts x switches */
};

void ibf_test_plan_free(IbfTestPlan *plan)
{

    g_array_unref(plan->tests);
    g_array_unref(plan->unused);
    g_array_unref(plan->missed);
    g_free(plan->reason);
    g_free(plan);
}

static bool takes_part(const IbfTestPlanOptions *options, IbfPortId host)
{
    return !options->hosts || options->hosts[host];
}

static void init_scope(IbfTestScope *scope, IbfArena *arena, const IbfTestNet *net, uint32_t index,
                       const IbfTestPlanOptions *options)
{
    const IbfPlane *plane = &net->routing->graph->planes[index];
    const uint32_t egresses = plane->link_count + 2 * plane->host_count;
    *scope = (IbfTestScope){.options = options,
                            .plane = plane,
                            .net = net,
                            .tables = &net->routing->tables[index],
                            .active = IBF_NEW(arena, bool, plane->host_count + 1),
                            .active_on = IBF_NEW0(arena, uint32_t, plane->switch_count),
                            .egress_count = egresses,
                            .used = IBF_NEW0(arena, bool, egresses + 1)};
    for (uint32_t host = 0; host < plane->host_count; host++) {
        scope->active[host] = takes_part(options, plane->destinations[host].port);
        scope->active_on[plane->destinations[host].sw] += scope->active[host];
    }
}

/* IBF_NONE for a directed link of a host that takes no part. */
static IbfPortId port_of(const IbfTestScope *scope, const IbfFabric *fabric, uint32_t egress)
{
    const IbfPlane *plane = scope->plane;
    if (egress < plane->link_count)
        return ibf_switch_port(fabric, plane, plane->links[egress].from, plane->links[egress].port);
    const uint32_t host = (egress - plane->link_count) % plane->host_count;
    const IbfPortId port = plane->destinations[host].port;
    return !scope->active[host]                        ? IBF_NONE
           : egress == ibf_link_from_host(scope, host) ? port
                                                       : fabric->ports[port].peer;
}

static void raise_bound(IbfTestPlan *plan, uint32_t rounds, const char *name, const char *reason)
{
    if (rounds <= plan->least_rounds)
        return;
    plan->least_rounds = rounds;
    g_free(plan->reason);
    plan->reason = g_strconcat(name, *name ? " " : "", reason, NULL);
}

/* Small fabrics repay several attempts. The best has the fewest rounds, and then the most tests.
 * Returns the needs that it leaves, which the caller frees. */
static uint8_t *pack_best(IbfTestPlan *plan, const IbfTestScope *scope)
{
    g_autoptr(GArray) best = g_array_new(FALSE, FALSE, sizeof(IbfTest));
    uint8_t *left = NULL;
    uint32_t fewest = UINT32_MAX;
    uint64_t work = 0;
    for (uint64_t attempt = 0;
         attempt < MOST_ATTEMPTS && work < ATTEMPTS_BUDGET && fewest > scope->least_rounds;
         attempt++) {
        g_autofree uint8_t *need = g_new0(uint8_t, scope->egress_count + 1);
        for (uint32_t egress = 0; egress < scope->egress_count; egress++)
            need[egress] = scope->used[egress] ? (uint8_t)MAX(scope->options->cover, 1) : 0;
        g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(IbfTest));
        const uint32_t rounds =
            ibf_test_scope_pack(scope, attempt << 32 | scope->options->seed, need, tests);
        work += (uint64_t)rounds * scope->plane->host_count * scope->plane->switch_count;
        if (rounds < fewest || (rounds == fewest && tests->len > best->len)) {
            fewest = rounds;
            g_array_append_vals(g_array_set_size(best, 0), tests->data, tests->len);
            g_free(left);
            left = g_steal_pointer(&need);
        }
    }
    g_array_append_vals(plan->tests, best->data, best->len);
    plan->rounds = MAX(plan->rounds, fewest);
    return left;
}

static void plan_scope(IbfTestPlan *plan, IbfTestScope *scope, const IbfFabric *fabric)
{
    ibf_test_scope_survey(scope);
    g_autofree uint8_t *need = pack_best(plan, scope);
    bool complete = true;
    for (uint32_t egress = 0; egress < scope->egress_count; egress++) {
        const IbfPortId port = port_of(scope, fabric, egress);
        /* Without a tier, a need is left only where VL15 drops all that would cross. */
        const bool missed = need[egress] && plan->tier;
        plan->links += scope->used[egress] && (missed || !need[egress]);
        complete &= !need[egress];
        if (port != IBF_NONE && (!scope->used[egress] || need[egress]))
            g_array_append_val(missed ? plan->missed : plan->unused, port);
    }
    if (complete && scope->least_rounds)
        raise_bound(plan, scope->least_rounds,
                    scope->bottleneck == IBF_NONE
                        ? ""
                        : fabric->nodes[scope->plane->switches[scope->bottleneck].node].name,
                    scope->reason);
}

static void plan_back_to_back(IbfTestPlan *plan, const IbfPlane *plane,
                              const IbfTestPlanOptions *options)
{
    const IbfDestination *ends = plane->destinations;
    if (options->tier || plane->host_count < 2 || !takes_part(options, ends[0].port) ||
        !takes_part(options, ends[1].port))
        return;
    const uint32_t rounds = MAX(options->cover, 1);
    for (uint32_t i = 0; i < 2 * rounds; i++) {
        const IbfTest test = {
            .from = ends[i % 2].port, .to = ends[1 - i % 2].port, .round = 1 + i / 2};
        g_array_append_val(plan->tests, test);
    }
    plan->links += 2;
    plan->rounds = MAX(plan->rounds, rounds);
    raise_bound(plan, rounds, "", "a host sends one test at a time");
}

static int compare_tests(gconstpointer a, gconstpointer b)
{
    const IbfTest *one = a, *other = b;
    return one->round != other->round ? ibf_tests_compare_rounds(a, b)
                                      : (one->from > other->from) - (one->from < other->from);
}

IbfTestPlan *ibf_test_plan_new(const IbfTestNet *net, const IbfTestPlanOptions *options,
                               GError **error)
{
    g_autoptr(IbfTestPlan) plan = g_new0(IbfTestPlan, 1);
    plan->tier = options->tier;
    plan->tests = g_array_new(FALSE, FALSE, sizeof(IbfTest));
    plan->unused = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    plan->missed = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    uint32_t height = 0;
    for (uint32_t p = 0; p < net->routing->graph->plane_count; p++) {
        const IbfPlane *plane = &net->routing->graph->planes[p];
        for (uint32_t host = 0; host < plane->host_count; host++)
            plan->hosts += takes_part(options, plane->destinations[host].port);
        if (!plane->switch_count) {
            plan_back_to_back(plan, plane, options);
            continue;
        }
        g_autoptr(IbfArena) arena = ibf_arena_new();
        IbfTestScope scope;
        init_scope(&scope, arena, net, p, options);
        ibf_tiers_init(&scope.tiers, plane, options->roots, options->root_count);
        const bool has_tiers = scope.tiers.is_tree || !plane->link_count;
        height = MAX(height, has_tiers ? scope.tiers.height : 0);
        if (!options->tier || has_tiers)
            plan_scope(plan, &scope, net->fabric);
        ibf_tiers_clear(&scope.tiers);
    }
    if (options->tier > height)
        return ibf_null_error(error, IBF_ERROR_USAGE,
                              height ? "the tree has levels 1 to %u, and no level %u"
                                     : "the fabric is not a tree, so it has no levels",
                              height, options->tier);
    g_array_sort(plan->tests, compare_tests);
    return ibf_monitor_check(options->monitor, error) ? g_steal_pointer(&plan) : NULL;
}

void ibf_test_plan_add_findings(IbfFindings *findings, const IbfTestPlan *plan,
                                const IbfFabric *fabric)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (plan->reason)
        g_string_printf(text, "; no plan has fewer than %u, since %s", plan->least_rounds,
                        plan->reason);
    ibf_findings_add(findings, IBF_SEVERITY_NOTE, "plan",
                     "%s tests among %s hosts cross %s directed links in %s%s",
                     ibf_digits(plan->tests->len).text, ibf_digits(plan->hosts).text,
                     ibf_digits(plan->links - plan->missed->len).text,
                     ibf_counted(plan->rounds, "round").text, text->str);
    const GArray *untested = ibf_test_plan_untested(plan);
    g_string_assign(text, plan->tier ? "no two hosts reach each other over them at this level"
                                     : "no route between the hosts uses them");
    for (guint i = 0; i < MIN(untested->len, LINKS_NAMED); i++) {
        const IbfPortId port = g_array_index(untested, IbfPortId, i);
        g_autofree char *from = ibf_fabric_port_name(fabric, port);
        g_autofree char *to = ibf_fabric_port_name(fabric, fabric->ports[port].peer);
        g_string_append_printf(text, "%s %s -> %s", i ? "," : ":", from, to);
    }
    if (untested->len > LINKS_NAMED)
        g_string_append_printf(text, " and %s more; --json lists them all",
                               ibf_digits(untested->len - LINKS_NAMED).text);
    if (untested->len)
        ibf_findings_add(findings, IBF_SEVERITY_WARNING,
                         plan->tier ? "unpaired-links" : "unused-links", "untested, because %s",
                         text->str);
}
