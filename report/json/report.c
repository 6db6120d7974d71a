#include "report/report.h"

#include "ibsim/base/text/json.h"
#include "report/check.h"
#include "report/compare.h"
#include "report/fail.h"

json_t *ibf_report_entry_to_json(const IbfReportEntry *entry, const IbfMap *map)
{
    json_t *check = json_object(), *failures = json_array(), *loads = json_object();
    ibf_check_to_json(check, entry->check, entry->fabric, entry->routing, NULL, &entry->cures);
    for (guint i = 0; i < entry->sweeps->len; i++)
        json_array_append_new(failures, ibf_ranking_to_json(entry->sweeps->pdata[i]));
    IBF_EACH_VALUE (IbfBin, bin, entry->link_loads) {
        g_autofree char *key = g_strdup_printf("%" G_GUINT64_FORMAT, bin.value);
        json_object_set_new(loads, key, ibf_json_count(bin.count));
    }
    json_t *object = ibf_entry_to_json(entry->compared, check);
    json_object_set_new(object, "stat", ibf_stat_to_json(entry->stat, entry->fabric));
    json_object_set_new(object, "failures", failures);
    ibf_verdict_to_json(object, entry->compared->verdict, &entry->compared->ar_updn);
    ibf_json_set(object, "{s:o, s:s, s:s, s:b, s:o}", "findings",
                 ibf_findings_to_json(entry->findings), "title", entry->title, "layout",
                 map->layout, "folded", map->folded, "link_loads", loads);
    return object;
}

void ibf_report_to_json(json_t *data, const GPtrArray *entries, json_t *routed,
                        const GPtrArray *files)
{
    json_t *names = json_array();
    for (guint i = 0; i < entries->len; i++)
        if (((const IbfEntry *)entries->pdata[i])->declined)
            json_array_insert_new(routed, i, ibf_entry_to_json(entries->pdata[i], NULL));
    for (guint i = 0; i < files->len; i++)
        json_array_append_new(names, json_string(files->pdata[i]));
    ibf_json_set(data, "{s:o, s:o}", "entries", routed, "files", names);
}
