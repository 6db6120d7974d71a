#include "routing/engines/adaptive/fill.h"

#include "routing/engines/opensm/ports.h"
#include "routing/paths/up_down.h"

void ibf_groups_store(const IbfRouteTask *task, const IbfCandidates *candidates, uint32_t sw,
                      uint32_t first, uint32_t count)
{
    const unsigned words =
        MIN(task->tables->groups.words, ibf_slot_words(&task->plane->switches[sw]));
    for (uint32_t i = 0; i < count; i++) {
        uint64_t *group = ibf_port_group(task->tables, task->plane, sw, first + i);
        for (unsigned w = 0; w < words; w++)
            group[w] = first + i == sw ? 0 : candidates->bits[w * candidates->stride + i];
    }
}

static void store_block(const void *data, const IbfCandidates *candidates, uint32_t sw,
                        uint32_t first)
{
    const IbfRouteTask *task = data;
    ibf_groups_store(task, candidates, sw, first,
                     MIN(task->plane->switch_count - first, IBF_UP_DOWN_TARGETS));
}

void ibf_groups_fill_up_down(const IbfRouteTask *task, const uint16_t *order)
{
    const uint64_t switches = task->plane->switch_count;
    ibf_up_down_visit(task->plane, order,
                      ibf_thread_count(task->options->threads, switches * switches),
                      task->options->monitor, "finding port groups", store_block, task);
}

static void find_in_groups(const void *data, IbfCandidates *candidates, uint32_t sw)
{
    const IbfRouteTask *task = data;
    for (unsigned w = 0; w < ibf_slot_words(&task->plane->switches[sw]); w++)
        for (uint32_t target = 0; target < task->plane->switch_count; target++)
            candidates->bits[w * candidates->stride + target] =
                w < task->tables->groups.words
                    ? ibf_port_group(task->tables, task->plane, sw, target)[w]
                    : 0;
}

void ibf_groups_choose_entries(const IbfRouteTask *task)
{
    ibf_opensm_choose_ports(task, &(IbfPortRule){.find = find_in_groups, .data = task});
}
