#include "commands/report/failures.h"

#include "ibsim/base/error.h"
#include "ibsim/base/keys.h"
#include "report/fail.h"
#include "report/ranking.h"

/* Unless all are asked for, the parts tried times the entries of the tables stay below this. */
#define USUAL_EFFORT UINT64_C(120000000)

enum {
    FEWEST_TRIED = 8,
};

bool ibf_call_part_kinds(const IbfCall *call, unsigned *kinds, GError **error)
{
    const char *list = ibf_call_text(call, "each", "link,switch");
    g_auto(GStrv) words = g_strsplit(g_str_equal(list, "none") ? "" : list, ",", -1);
    *kinds = 0;
    for (char **word = words; *word; word++) {
        unsigned kind = 0;
        while (ibf_part_kinds[kind] && !g_str_equal(ibf_part_kinds[kind], g_strstrip(*word)))
            kind++;
        if (!ibf_part_kinds[kind])
            return ibf_fail(error, IBF_ERROR_USAGE,
                            "--each takes link, switch, board and system, or none; not '%s'",
                            *word);
        *kinds |= 1U << kind;
    }
    return true;
}

static uint32_t affordable(const IbfGraph *graph)
{
    uint64_t entries = 1;
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count; plane++)
        entries += (uint64_t)plane->switch_count * plane->host_column_count;
    return (uint32_t)MAX(USUAL_EFFORT / entries, FEWEST_TRIED);
}

/* The parts that most paths cross, in their own order. The result borrows their contents. */
static GArray *busiest(const GArray *parts, uint32_t most, const IbfFabric *fabric,
                       const uint64_t *load)
{
    g_autofree uint64_t *keys = g_new(uint64_t, parts->len);
    for (guint i = 0; i < parts->len; i++) {
        const GArray *damage = g_array_index(parts, IbfPart, i).damage;
        uint64_t paths = 0;
        for (guint k = 0; k < damage->len; k++) {
            const IbfPortId port = g_array_index(damage, IbfLinkChange, k).port;
            paths += load[port] + load[fabric->ports[port].peer];
        }
        keys[i] = (UINT32_MAX - MIN(paths, UINT32_MAX)) << 32 | i;
    }
    ibf_sort_keys(keys, parts->len);
    most = MIN(most, parts->len);
    for (uint32_t i = 0; i < most; i++)
        keys[i] = (uint32_t)keys[i];
    ibf_sort_keys(keys, most);
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(IbfPart));
    for (uint32_t i = 0; i < most; i++)
        g_array_append_val(chosen, g_array_index(parts, IbfPart, keys[i]));
    return chosen;
}

static json_t *rank(const IbfFailStudy *study, IbfPartKind kind, const GArray *tried, guint parts,
                    GError **error)
{
    g_autofree IbfImpact *impacts = ibf_fail_each(study, tried, error);
    if (!impacts)
        return NULL;
    g_autoptr(json_t) rows = json_array();
    for (guint i = 0; i < tried->len; i++) {
        json_t *row = json_pack("{s:s}", "name", g_array_index(tried, IbfPart, i).name);
        ibf_impact_describe(row, &impacts[i], false);
        json_array_append_new(rows, row);
    }
    g_autoptr(json_t) sweep =
        json_pack("{s:s, s:i, s:o}", "kind", ibf_part_kinds[kind], "parts", (int)parts, "before",
                  ibf_fail_state_json(ibf_fail_before(study), false));
    /* They are of fabrics that do not exist, and so are left to `fail`. */
    g_autoptr(IbfFindings) of_scenarios = ibf_findings_new();
    ibf_sweep_summarise(sweep, rows, of_scenarios);
    return ibf_ranking_new(sweep);
}

bool ibf_subject_rank_failures(IbfSubject *subject, const IbfRouting *routing,
                               const IbfCheck *check, unsigned kinds, json_t *entry, GError **error)
{
    json_t *rankings = json_array();
    json_object_set_new(entry, "failures", rankings);
    if (!kinds)
        return true;
    IbfFailOptions options = {.engine = ibf_context_find_engine(subject->call->context,
                                                                ibf_routing_engine(routing), NULL)};
    g_autoptr(IbfFailStudy) study =
        ibf_subject_route_options(subject, &options.route, error)
            ? ibf_fail_study_new(subject->fabric, routing, &options, error)
            : NULL;
    g_autofree uint64_t *load = ibf_check_load_by_port(check, subject->fabric, routing->graph);
    const uint32_t most =
        ibf_call_has(subject->call, "each") ? UINT32_MAX : affordable(routing->graph);
    for (IbfPartKind kind = 0; study && ibf_part_kinds[kind]; kind++) {
        g_autoptr(GArray) parts = kinds >> kind & 1 ? ibf_parts_new(subject->fabric, kind) : NULL;
        if (!parts || !parts->len)
            continue;
        g_autoptr(GArray) tried = busiest(parts, most, subject->fabric, load);
        json_t *ranking = rank(study, kind, tried, parts->len, error);
        if (!ranking)
            return false;
        json_array_append_new(rankings, ranking);
    }
    return study != NULL;
}
