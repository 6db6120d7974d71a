#include "routing/paths/load.h"

#include "ibsim/base/machine.h"
#include "routing/paths/tree_batch.h"

void ibf_tree_add_load(const IbfTree *tree, uint32_t *flow, uint64_t *load)
{
    const IbfPlane *plane = tree->plane;
    for (uint32_t i = 0; i < tree->count; i++)
        flow[tree->steps[i].sw] = plane->switches[tree->steps[i].sw].host_count;
    ibf_tree_add_flow(tree, flow, load);
}

uint64_t *ibf_link_load_new(const IbfPlane *plane, const IbfTables *tables,
                            const IbfDistances *distances, unsigned threads)
{
    uint64_t *sum = g_new0(uint64_t, plane->link_count + 1);
    if (!plane->link_count)
        return sum;
    const uint64_t steps = (uint64_t)plane->switch_count * plane->host_column_count;
    IBF_PARALLEL (ibf_thread_count(threads, steps)) {
        g_autofree uint64_t *load = g_new0(uint64_t, plane->link_count);
        g_autofree uint32_t *flow = g_new(uint32_t, plane->switch_count);
        g_auto(IbfTree) tree;
        ibf_tree_init(&tree, plane);
        g_auto(IbfTreeBatch) batch = {0};
        if (distances)
            ibf_tree_batch_init(&batch, plane, tables, distances);
#pragma omp for schedule(dynamic, IBF_TREE_BATCH_BLOCK) nowait
        for (uint32_t host = 0; host < plane->host_count; host++) {
            const IbfDestination *destination = &plane->destinations[host];
            for (uint32_t offset = 0; offset < ibf_lid_count(destination); offset++) {
                const uint32_t column = destination->column + offset;
                if (distances && ibf_tree_batch_advance(&batch, host, column))
                    ibf_tree_batch_add(&batch, load, NULL, 0);
                if (distances && ibf_tree_batch_is_shortest(&batch, column))
                    continue;
                ibf_tree_follow_hosts(&tree, tables, destination, column);
                ibf_tree_add_load(&tree, flow, load);
            }
        }
#pragma omp critical
        for (uint32_t link = 0; link < plane->link_count; link++)
            sum[link] += load[link];
    }
    return sum;
}
