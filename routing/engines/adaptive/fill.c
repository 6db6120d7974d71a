#include "routing/engines/adaptive/fill.h"

#include "ibsim/base/monitor.h"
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

void ibf_groups_fill_by_ladder(const IbfRouteTask *task, const uint16_t *ladder)
{
    const uint32_t switches = task->plane->switch_count;
    IBF_PARALLEL (ibf_thread_count(task->options->threads, (uint64_t)switches * switches)) {
        g_auto(IbfLadder) own;
        ibf_ladder_init(&own, task->plane, ladder);
#pragma omp for schedule(dynamic) nowait
        for (uint32_t first = 0; first < switches; first += IBF_LADDER_TARGETS) {
            if (!ibf_monitor_step(task->options->monitor, "finding port groups", first, switches))
                continue;
            ibf_ladder_aim(&own, first);
            for (uint32_t sw = 0; sw < switches; sw++) {
                ibf_ladder_find_candidates(&own, sw);
                ibf_groups_store(task, &own.candidates, sw, first,
                                 MIN(switches - first, IBF_LADDER_TARGETS));
            }
        }
    }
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
