#include "analysis/traffic/stage.h"

#include <math.h>

#include "ibsim/base/machine.h"

void ibf_stage_init(IbfStage *stage, const IbfNetwork *network)
{
    *stage = (IbfStage){
        .network = network,
        .meshes = g_array_new(FALSE, FALSE, sizeof(IbfStageMesh)),
        .load = g_new0(double, network->fabric->port_count),
        .touched = g_new(uint32_t, network->fabric->port_count + 1),
        .lost_from = IBF_NONE,
    };
    ibf_paths_init(&stage->paths, network);
}

void ibf_stage_clear(IbfStage *stage)
{
    ibf_paths_clear(&stage->paths);
    g_array_unref(stage->meshes);
    g_free(stage->flows);
    g_free(stage->transfers);
    g_free(stage->load);
    g_free(stage->touched);
}

void ibf_stage_reset(IbfStage *stage)
{
    for (uint32_t i = 0; i < stage->touched_count; i++)
        stage->load[stage->touched[i]] = 0;
    stage->paths.count = 0;
    stage->flow_count = stage->transfer_count = stage->touched_count = 0;
    stage->lost_from = IBF_NONE;
    g_array_set_size(stage->meshes, 0);
}

IBF_INLINE IbfTransfer *begin(IbfStage *stage, const IbfEnd *from)
{
    if (G_UNLIKELY(stage->transfer_count == stage->transfer_room)) {
        stage->transfer_room = 2 * stage->transfer_room + 64;
        stage->transfers = g_renew(IbfTransfer, stage->transfers, stage->transfer_room);
    }
    IbfTransfer *transfer = &stage->transfers[stage->transfer_count++];
    *transfer = (IbfTransfer){from, stage->flow_count, stage->flow_count, 0, 0, IBF_NONE, INFINITY};
    return transfer;
}

IbfTransfer *ibf_stage_begin(IbfStage *stage, const IbfEnd *from)
{
    return begin(stage, from);
}

/* Makes a flow of the paths' steps from this one on. */
IBF_INLINE void add_flow(IbfStage *stage, size_t first)
{
    if (G_UNLIKELY(stage->flow_count == stage->flow_room)) {
        stage->flow_room = 2 * stage->flow_room + 64;
        stage->flows = g_renew(IbfStageFlow, stage->flows, stage->flow_room);
    }
    const IbfPaths *paths = &stage->paths;
    stage->flows[stage->flow_count++] =
        (IbfStageFlow){.first = (uint32_t)first, .end = (uint32_t)paths->count};
    for (size_t i = first; i < paths->count; i++)
        ibf_stage_load(stage, paths->channel[i], ibf_paths_part(paths, i));
}

void ibf_stage_lose(IbfStage *stage, uint32_t count, IbfPortId to)
{
    IbfTransfer *transfer = &stage->transfers[stage->transfer_count - 1];
    transfer->lost += count;
    if (count && stage->lost_from == IBF_NONE) {
        stage->lost_from = transfer->from->port;
        stage->lost_to = to;
    }
}

IBF_INLINE void send(IbfStage *stage, IbfTransfer *transfer, const IbfEnd *to)
{
    const size_t first = stage->paths.count;
    if (G_UNLIKELY(first > IBF_MAX_STAGE_STEPS)) {
        stage->overflowed = true;
    } else if (ibf_paths_add_flow(&stage->paths, transfer->from, to)) {
        add_flow(stage, first);
        transfer->end++;
        transfer->sends++;
    } else {
        ibf_stage_lose(stage, 1, to->port);
    }
}

void ibf_stage_send(IbfStage *stage, const IbfEnd *to)
{
    send(stage, &stage->transfers[stage->transfer_count - 1], to);
}

void ibf_stage_pair(IbfStage *stage, const IbfEnd *from, const IbfEnd *to)
{
    send(stage, begin(stage, from), to);
}

uint32_t ibf_stage_add_tree(IbfStage *stage, const uint32_t *channels, uint32_t count)
{
    const size_t first = stage->paths.count;
    for (uint32_t i = 0; i < count; i++)
        ibf_paths_add(&stage->paths, channels[i], 1);
    add_flow(stage, first);
    return stage->flow_count - 1;
}
