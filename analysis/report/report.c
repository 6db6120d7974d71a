#include "analysis/report/report.h"

#include "ibsim/base/keys.h"

static GArray *count_loads(const IbfCheck *check)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (uint32_t p = 0; p < check->graph->plane_count; p++)
        g_array_append_vals(all, check->load[p], check->graph->planes[p].link_count);
    uint64_t *loads = (void *)all->data;
    ibf_sort_keys(loads, all->len);
    GArray *bins = g_array_new(FALSE, FALSE, sizeof(IbfBin));
    for (guint first = 0, end = 0; first < all->len; first = end) {
        while (end < all->len && loads[end] == loads[first])
            end++;
        g_array_append_vals(bins, &(IbfBin){loads[first], end - first}, 1);
    }
    return bins;
}

bool ibf_report_entry_measure(IbfReportEntry *entry, const IbfCompareOptions *options,
                              GError **error)
{
    const IbfStatOptions wanted = {.sm = *options->sm,
                                   .threads = options->threads,
                                   .min_hops = options->min_hops,
                                   .partial_planes = options->partial_planes,
                                   .monitor = options->monitor};
    entry->load = ibf_check_load_by_port(entry->check, entry->fabric, entry->routing->graph);
    entry->link_loads = count_loads(entry->check);
    entry->sweeps = g_ptr_array_new_with_free_func((GDestroyNotify)ibf_fail_sweep_free);
    entry->stat = ibf_stat_new(entry->fabric, entry->routing, &wanted, error);
    return entry->stat != NULL;
}

bool ibf_report_entry_try_failures(IbfReportEntry *entry, const IbfFailOptions *options,
                                   unsigned kinds, bool all, GError **error)
{
    entry->study = ibf_fail_study_new(entry->fabric, entry->routing, options, error);
    for (IbfPartKind kind = 0; entry->study && ibf_part_kinds[kind]; kind++) {
        if (!(kinds >> kind & 1))
            continue;
        g_autoptr(IbfFailSweep) sweep =
            ibf_sweep_busiest(entry->study, kind, entry->load, all, error);
        if (!sweep)
            return false;
        if (sweep->part_count)
            g_ptr_array_add(entry->sweeps, g_steal_pointer(&sweep));
    }
    return entry->study != NULL;
}

void ibf_report_entry_clear(IbfReportEntry *entry)
{
    g_free(entry->title);
    g_free(entry->load);
    g_clear_pointer(&entry->check, ibf_check_free);
    g_clear_pointer(&entry->findings, ibf_findings_free);
    g_clear_pointer(&entry->stat, ibf_stat_free);
    g_clear_pointer(&entry->link_loads, g_array_unref);
    g_clear_pointer(&entry->sweeps, g_ptr_array_unref);
    g_clear_pointer(&entry->study, ibf_fail_study_free);
}
