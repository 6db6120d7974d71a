/* The balanced engine's tuning constants. They trade load against time and lanes: no value here can
 * make its tables incomplete or give them a credit loop, but any change may change the tables. */
#pragma once

#include <stdint.h>

/* Passes of the local search, in which a link's cost is its load, squared `steepness` times. */
typedef struct {
    unsigned steepness, most;
} IbfPasses;

/* Work on the busiest links: it starts with those within the share `reach` of the worst load. */
typedef struct {
    unsigned steepness;
    double reach;
} IbfPeakRule;

static const struct {
    double lane_margin, tree_margin, clear_lead, least_lane_gain, least_sharing_gain, near_bound;
    uint64_t switch_work, tiny_work, small_work, medium_work, most_work;
    unsigned most_starts, tiny_attempts;
    IbfPasses trial[2], coarse[2], large_coarse, siblings, fine;
    double least_pass_gain;
    IbfPeakRule tree_peaks, baseline_peaks, fine_peaks;
    unsigned steepest, most_peak_passes;
    double stalled_load, least_peak_gain, least_cheap_gain, reach_by_power;
    double idle_load, sharing_cost, tolerance, least_move_gain;
    uint32_t most_siblings;
    uint64_t least_parallel_work;
    uint32_t most_jobs, least_batches;
    double job_slack;
    unsigned grid_percent, local_percent, least_groups, least_group_size;
} ibf_tuning = {
    /* Choosing among routings. Factors are ratios of worst loads. */

    /* Lanes are scarce and need SLs, so more of them must lower the load by 1%. */
    .lane_margin = 1.01,
    /* D-mod-K gives other traffic more bandwidth than searched routes do, so it takes more to give
     * that up. */
    .tree_margin = 1.03,
    /* Refining seldom makes up for so much, so a coarse forest this far behind is left coarse. */
    .clear_lead = 1.08,
    /* Lanes that lower a coarse forest's peak cost by less will not be worth having. */
    .least_lane_gain = 1.02,
    /* At equal load, a routing wins if it lowers by this the share of a host's LIDs that use the
     * same link. Less would spend a lane on noise. */
    .least_sharing_gain = 0.1,
    /* A baseline this near the bound may well reach it, which saves the whole search. */
    .near_bound = 1.3,

    /* Effort. Work is counted in the steps of one pass, so that no result depends on a clock. */

    /* A tree takes a step for each link, and about so many for each switch. */
    .switch_work = 8,
    /* A tiny fabric takes no more with a tree for every LID, so it can try nearly everything. */
    .tiny_work = 200000,
    /* These two are of a coarse forest. The first is also the budget that all starts share. Above
     * it the quick baselines go first, and above the second some passes are left out. */
    .small_work = 2000000,
    .medium_work = 10000000,
    /* Limits the trees of a fine forest, and so time and memory, unless the fewest take more. */
    .most_work = 80000000,
    /* Up/down orders differ in the turns that they bar, so several are tried: so many on the first
     * lane, and in a tiny fabric so many for each further count of lanes. */
    .most_starts = 8,
    .tiny_attempts = 5,

    /* Passes, as steepness and most. Gentle costs even out all links; steep ones see only peaks,
     * and would stall on an uneven start. So each stage is steeper than the last. */

    /* Just enough to compare starts. */
    .trial = {{1, 1}, {2, 1}},
    /* For the start that won. A large fabric saves a pass of the first. */
    .coarse = {{2, 2}, {3, 2}},
    .large_coarse = {2, 1},
    /* Splitting copies trees, and gentle costs let a host's LIDs move apart again. */
    .siblings = {2, 1},
    .fine = {4, 4},
    /* Passes end at this gain in cost for each power of the load: about 0.2% of load. */
    .least_pass_gain = 0.002,

    /* Lowering the peaks, as steepness and reach. */

    /* D-mod-K leaves a few peaks above an even load, so any link above the bound counts. */
    .tree_peaks = {4, 1},
    /* A baseline has had no passes, so it starts wide; a fine forest has, and starts narrow. */
    .baseline_peaks = {4, 0.2},
    .fine_peaks = {6, 0.06},
    /* At the power 256 little but the worst links counts, and costs still fit a double. */
    .steepest = 8,
    /* Bounds the time where gains only trickle. */
    .most_peak_passes = 24,
    /* A pass has stalled if it leaves this share of the worst load, and gains little in cost: this
     * for each power of the load, or, where passes are cheap, this in all. */
    .stalled_load = 0.995,
    .least_peak_gain = 0.003,
    .least_cheap_gain = 0.001,
    /* Then reach shrinks to this over the power: a link further down costs under 2% of the worst.
     */
    .reach_by_power = 4,

    /* The cost of a move. */

    /* Added to each load, as a share of the worst. Idle links then cost too, so paths stay short.
     */
    .idle_load = 0.03,
    /* For sharing a link with all other LIDs of the host, in shares of a link's mean slope. Below
     * 1, it never pays for a longer path. */
    .sharing_cost = 0.4,
    /* Differences in load below this share are left to the work on the peaks. */
    .tolerance = 0.002,
    /* A move must save this share of the cost of the links that it leaves, which rounding cannot.
     */
    .least_move_gain = 1e-6,
    /* Each move looks at all siblings, so more LIDs of a host are kept apart in sets of so many. */
    .most_siblings = 8,

    /* Threads. The size of a batch depends on the fabric alone, and so do the tables. */

    /* A smaller pass does not repay threads. */
    .least_parallel_work = 8000000,
    /* The jobs of a batch do not see each other, so each batch must have a small part of any link's
     * load. Each job also keeps a copy of its trees. */
    .most_jobs = 128,
    .least_batches = 48,
    /* A job may have added cost to move LIDs apart. It stands if it now adds at most this times as
     * much. */
    .job_slack = 2,

    /* Recognising shapes, with room for missing cables. */

    /* Of a grid's links, so many lie in squares. */
    .grid_percent = 90,
    /* A dragonfly's local link lies in more than this of the most triangles at its switch. */
    .local_percent = 75,
    /* With fewer or smaller groups, there is no dragonfly to speak of. */
    .least_groups = 3,
    .least_group_size = 3,
};
