#include "routing/paths/runs.h"

GArray *ibf_runs_new(const IbfPlane *plane, const uint32_t *order)
{
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(IbfRun));
    for (uint32_t i = 0; i < plane->destination_count; i++) {
        const IbfDestination *next = &plane->destinations[order[i]];
        const IbfRun run = {next->column, ibf_lid_count(next), order[i],
                            next->sw,     next->lmc,           order[i] < plane->host_count};
        IbfRun *last = i ? &g_array_index(runs, IbfRun, runs->len - 1) : NULL;
        if (last && run.hosts && last->hosts && last->sw == run.sw && last->lmc == run.lmc &&
            last->column + last->column_count == run.column)
            last->column_count += run.column_count;
        else
            g_array_append_val(runs, run);
    }
    return runs;
}

void ibf_run_deliver(const IbfRun *run, const IbfPlane *plane, uint8_t *row)
{
    for (uint32_t i = 0; i < run->column_count; i++)
        row[run->column + i] = plane->destinations[run->first + (i >> run->lmc)].sw_port;
}
