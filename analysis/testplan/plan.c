#include "analysis/testplan/ground.h"
#include "ibsim/base/error.h"
#include "ibsim/base/monitor.h"

enum {
    MOST_ATTEMPTS = 32,
    ATTEMPTS_BUDGET = 1 << 20, /* rounds x hosts x switches */
};

void ibf_test_plan_free(IbfTestPlan *plan)
{
    if (!plan)
        return;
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

static void clear_ground(IbfGround *ground)
{
    ibf_tiers_clear(&ground->tiers);
    g_free(ground->active);
    g_free(ground->active_on);
    g_free(ground->used);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfGround, clear_ground)

static void init_ground(IbfGround *ground, const IbfPlane *plane, const IbfTables *tables,
                        const IbfTestPlanOptions *options)
{
    const uint32_t channels = plane->link_count + 2 * plane->host_count;
    *ground = (IbfGround){.options = options,
                          .plane = plane,
                          .tables = tables,
                          .active = g_new(bool, plane->host_count + 1),
                          .active_on = g_new0(uint32_t, plane->switch_count),
                          .channel_count = channels,
                          .used = g_new0(bool, channels + 1)};
    ibf_tiers_init(&ground->tiers, plane, options->roots, options->root_count);
    for (uint32_t host = 0; host < plane->host_count; host++) {
        ground->active[host] = takes_part(options, plane->destinations[host].port);
        ground->active_on[plane->destinations[host].sw] += ground->active[host];
    }
}

/* IBF_NONE for a channel of a host that takes no part. */
static IbfPortId port_of(const IbfGround *ground, const IbfFabric *fabric, uint32_t channel)
{
    const IbfPlane *plane = ground->plane;
    if (channel < plane->link_count)
        return ibf_switch_port(fabric, plane, plane->links[channel].from,
                               plane->links[channel].port);
    const uint32_t host = (channel - plane->link_count) % plane->host_count;
    const IbfPortId port = plane->destinations[host].port;
    return !ground->active[host]                       ? IBF_NONE
           : channel == ibf_channel_from(ground, host) ? port
                                                       : fabric->ports[port].peer;
}

static void raise_bound(IbfTestPlan *plan, uint32_t rounds, const char *subject, const char *reason)
{
    if (rounds <= plan->least_rounds)
        return;
    plan->least_rounds = rounds;
    g_free(plan->reason);
    plan->reason = g_strconcat(subject, *subject ? " " : "", reason, NULL);
}

/* Small fabrics repay several attempts. The best has the fewest rounds, and then the most tests.
 * Returns the needs that it leaves, which the caller frees. */
static uint8_t *pack_best(IbfTestPlan *plan, const IbfGround *ground)
{
    g_autoptr(GArray) best = g_array_new(FALSE, FALSE, sizeof(IbfTest));
    uint8_t *left = NULL;
    uint32_t fewest = UINT32_MAX;
    uint64_t work = 0;
    for (uint64_t attempt = 0;
         attempt < MOST_ATTEMPTS && work < ATTEMPTS_BUDGET && fewest > ground->least_rounds;
         attempt++) {
        g_autofree uint8_t *need = g_new0(uint8_t, ground->channel_count + 1);
        for (uint32_t channel = 0; channel < ground->channel_count; channel++)
            need[channel] = ground->used[channel] ? (uint8_t)MAX(ground->options->cover, 1) : 0;
        g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(IbfTest));
        const uint32_t rounds =
            ibf_ground_pack(ground, attempt << 32 | ground->options->seed, need, tests);
        work += (uint64_t)rounds * ground->plane->host_count * ground->plane->switch_count;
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

static void plan_ground(IbfTestPlan *plan, IbfGround *ground, const IbfFabric *fabric)
{
    ibf_ground_survey(ground);
    g_autofree uint8_t *need = pack_best(plan, ground);
    bool complete = true;
    for (uint32_t channel = 0; channel < ground->channel_count; channel++) {
        const IbfPortId port = port_of(ground, fabric, channel);
        plan->channels += ground->used[channel];
        complete &= !need[channel];
        if (port != IBF_NONE && (!ground->used[channel] || need[channel]))
            g_array_append_val(need[channel] ? plan->missed : plan->unused, port);
    }
    if (complete && ground->least_rounds)
        raise_bound(plan, ground->least_rounds,
                    ground->bottleneck == IBF_NONE
                        ? ""
                        : fabric->nodes[ground->plane->switches[ground->bottleneck].node].name,
                    ground->reason);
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
    plan->channels += 2;
    plan->rounds = MAX(plan->rounds, rounds);
    raise_bound(plan, rounds, "", "a host sends one test at a time");
}

static int compare_tests(gconstpointer a, gconstpointer b)
{
    const IbfTest *one = a, *other = b;
    return one->round != other->round ? (one->round > other->round) - (one->round < other->round)
                                      : (one->from > other->from) - (one->from < other->from);
}

IbfTestPlan *ibf_test_plan_new(const IbfTestBed *bed, const IbfTestPlanOptions *options,
                               GError **error)
{
    g_autoptr(IbfTestPlan) plan = g_new0(IbfTestPlan, 1);
    plan->tests = g_array_new(FALSE, FALSE, sizeof(IbfTest));
    plan->unused = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    plan->missed = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    uint32_t height = 0;
    for (uint32_t p = 0; p < bed->routing->graph->plane_count; p++) {
        const IbfPlane *plane = &bed->routing->graph->planes[p];
        for (uint32_t host = 0; host < plane->host_count; host++)
            plan->hosts += takes_part(options, plane->destinations[host].port);
        if (!plane->switch_count) {
            plan_back_to_back(plan, plane, options);
            continue;
        }
        g_auto(IbfGround) ground;
        init_ground(&ground, plane, &bed->routing->tables[p], options);
        const bool has_tiers = ground.tiers.is_tree || !plane->link_count;
        height = MAX(height, has_tiers ? ground.tiers.height : 0);
        if (!options->tier || has_tiers)
            plan_ground(plan, &ground, bed->fabric);
    }
    if (options->tier > height) {
        if (height)
            g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE,
                        "the tree has levels 1 to %u, and no level %u", height, options->tier);
        else
            g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE,
                        "the fabric is not a tree, so it has no levels");
        return NULL;
    }
    g_array_sort(plan->tests, compare_tests);
    return ibf_monitor_check(options->monitor, error) ? g_steal_pointer(&plan) : NULL;
}
