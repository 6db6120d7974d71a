#include "commands/report/failures.h"

#include "commands/call/defaults.h"
#include "ibsim/base/error.h"
#include "ibsim/base/keys.h"
#include "report/fail.h"
#include "report/page/ranking.h"

/* Unless all parts are asked for, each kind gets so much effort. A repair counts as the entries of
 * the tables, or more if it must keep several lanes free of loops, and a run of an engine as
 * several repairs: many if it is the slow last resort of a repair. */
#define USUAL_EFFORT UINT64_C(120000000)

enum {
    FIRST_BATCH = 4,
    REPAIRS_TO_A_RUN = 8,
    REPAIRS_TO_A_LAST_RESORT = 500,
    COST_OF_LANES = 16,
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
            return ibf_set_error(error, IBF_ERROR_USAGE,
                                 "--each takes link, switch, board and system, or none; not '%s'",
                                 *word);
        *kinds |= 1U << kind;
    }
    return true;
}

static uint64_t count_entries(const IbfGraph *graph)
{
    uint64_t entries = 1;
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count; plane++)
        entries += (uint64_t)plane->switch_count * plane->host_column_count;
    return entries;
}

/* The parts' indexes in the low halves. First comes the one with most hosts, whose loss may be the
 * worst though few paths cross it, and then those that most paths cross. The caller frees it. */
static uint64_t *by_load(const GArray *parts, const IbfFabric *fabric, const uint64_t *load)
{
    uint64_t *keys = g_new(uint64_t, parts->len);
    uint32_t fullest = 0, most_hosts = 0;
    for (guint i = 0; i < parts->len; i++) {
        const GArray *damage = g_array_index(parts, IbfPart, i).damage;
        uint64_t paths = 0;
        uint32_t hosts = 0;
        for (guint k = 0; k < damage->len; k++) {
            const IbfPortId port = g_array_index(damage, IbfLinkChange, k).port;
            const IbfPortId peer = fabric->ports[port].peer;
            paths += load[port] + load[peer];
            hosts += ibf_fabric_is_host(fabric, port) || ibf_fabric_is_host(fabric, peer);
        }
        keys[i] = (UINT32_MAX - MIN(paths, UINT32_MAX - 1)) << 32 | i;
        fullest = hosts > most_hosts ? i : fullest;
        most_hosts = MAX(most_hosts, hosts);
    }
    if (most_hosts)
        keys[fullest] = fullest;
    ibf_sort_keys(keys, parts->len);
    return keys;
}

/* Adds a row for each part in turn, until the work of so many repairs is spent; 0 is no limit. */
static bool try_parts(const IbfFailStudy *study, const GArray *parts, const uint64_t *order,
                      uint64_t repairs, bool full, json_t *rows, GError **error)
{
    uint64_t spent = 0, size = repairs ? FIRST_BATCH : parts->len;
    for (uint64_t done = 0; size && done < parts->len;) {
        g_autoptr(GArray) batch = g_array_new(FALSE, FALSE, sizeof(IbfPart));
        for (; batch->len < size && done < parts->len; done++)
            g_array_append_val(batch, g_array_index(parts, IbfPart, (uint32_t)order[done]));
        g_autofree IbfImpact *impacts = ibf_fail_each(study, batch, error);
        if (!impacts)
            return false;
        for (guint i = 0; i < batch->len; i++) {
            json_t *row = json_pack("{s:s}", "name", g_array_index(batch, IbfPart, i).name);
            ibf_impact_describe(row, &impacts[i], false);
            json_array_append_new(rows, row);
            spent += full                                       ? REPAIRS_TO_A_RUN
                     : g_str_equal(impacts[i].method, "repair") ? 1
                                                                : REPAIRS_TO_A_LAST_RESORT;
        }
        size = spent && spent < repairs ? MIN(done, (repairs - spent) * done / spent) : 0;
    }
    return true;
}

static json_t *rank(const IbfFailStudy *study, IbfPartKind kind, guint parts, const json_t *rows)
{
    g_autoptr(json_t) sweep =
        json_pack("{s:s, s:i, s:o}", "kind", ibf_part_kinds[kind], "parts", (int)parts, "before",
                  ibf_fail_state_json(ibf_fail_before(study), false));
    /* They are of fabrics that do not exist, and so are left to `fail`. */
    g_autoptr(IbfFindings) of_scenarios = ibf_findings_new();
    ibf_sweep_summarise(sweep, rows, of_scenarios);
    return ibf_ranking_new(sweep);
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
    const uint64_t cost = count_entries(routing->graph) * (routing->lanes > 1 ? COST_OF_LANES : 1);
    const uint64_t repairs = ibf_call_has(loaded->call, "each") ? 0 : USUAL_EFFORT / cost + 1;
    for (IbfPartKind kind = 0; study && ibf_part_kinds[kind]; kind++) {
        g_autoptr(GArray) parts = kinds >> kind & 1 ? ibf_parts_new(loaded->fabric, kind) : NULL;
        if (!parts || !parts->len)
            continue;
        g_autofree uint64_t *order = by_load(parts, loaded->fabric, load);
        g_autoptr(json_t) rows = json_array();
        if (!try_parts(study, parts, order, repairs, options.full, rows, error))
            return false;
        json_array_append_new(rankings, rank(study, kind, parts->len, rows));
    }
    return study != NULL;
}
