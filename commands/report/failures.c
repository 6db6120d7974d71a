#include "commands/report/failures.h"

#include "analysis/fail/ranking.h"
#include "commands/call/defaults.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/list.h"
#include "report/fail.h"

bool ibf_call_part_kinds(const IbfCall *call, unsigned *kinds, GError **error)
{
    const char *list = ibf_call_text(call, "each", "link,switch");
    g_auto(GStrv) words = ibf_split_list(g_str_equal(list, "none") ? "" : list);
    *kinds = 0;
    for (char **word = words; *word; word++) {
        unsigned kind = 0;
        while (ibf_part_kinds[kind] && !g_str_equal(ibf_part_kinds[kind], *word))
            kind++;
        if (!ibf_part_kinds[kind])
            return ibf_set_error(error, IBF_ERROR_USAGE,
                                 "--each takes link, switch, board and system, or none; not '%s'",
                                 *word);
        *kinds |= 1U << kind;
    }
    return true;
}

bool ibf_loaded_rank_failures(IbfLoaded *loaded, const IbfRouting *routing, const IbfCheck *check,
                              unsigned kinds, json_t *entry, GError **error)
{
    json_t *rankings = json_array();
    json_object_set_new(entry, "failures", rankings);
    if (!kinds)
        return true;
    IbfFailOptions options = {0};
    g_autoptr(IbfFailStudy) study =
        ibf_loaded_rerouting(loaded, routing, &options, error)
            ? ibf_fail_study_new(loaded->fabric, routing, &options, error)
            : NULL;
    g_autofree uint64_t *load = ibf_check_load_by_port(check, loaded->fabric, routing->graph);
    for (IbfPartKind kind = 0; study && ibf_part_kinds[kind]; kind++) {
        if (!(kinds >> kind & 1))
            continue;
        g_autoptr(IbfFailSweep) sweep =
            ibf_sweep_busiest(study, kind, load, ibf_call_has(loaded->call, "each"), error);
        if (!sweep)
            return false;
        if (sweep->part_count)
            json_array_append_new(rankings, ibf_ranking_to_json(sweep));
    }
    return study != NULL;
}
