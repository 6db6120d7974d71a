#include "report/store.h"

#include <errno.h>
#include <fcntl.h>

#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"

enum {
    VERSION = 1
};

static const char format_name[] = "ibfab-sweep";

void ibf_store_clear(IbfStore *store)
{
    if (store->file)
        fclose(store->file);
    json_decref(store->header);
    g_free(store->folder);
    g_free(store->path);
}

/* A copy that lasts as long as the sweep, or NULL if the value is no text. */
static const char *own_text(IbfFailSweep *sweep, const json_t *value)
{
    return json_is_string(value)
               ? g_string_chunk_insert_const(sweep->texts, json_string_value(value))
               : NULL;
}

/* A row holds the state with the old tables under keys of its own. */
static bool read_state(const json_t *row, bool stale, IbfFailState *state)
{
    json_int_t hosts, servers, pairs, load;
    int loop;
    if (json_unpack((json_t *)row, "{s:I, s:I, s:I, s:I, s:b}", "hosts_cut_off", &hosts,
                    "servers_cut_off", &servers, stale ? "stale_pairs_lost" : "pairs_lost", &pairs,
                    stale ? "stale_max_link_load" : "max_link_load", &load,
                    stale ? "stale_credit_loop" : "credit_loop", &loop) != 0)
        return false;
    *state = (IbfFailState){{(uint32_t)hosts, (uint32_t)servers},
                            (uint64_t)pairs,
                            (uint64_t)load,
                            ibf_get_number(row, stale ? "stale_throughput" : "throughput"),
                            loop};
    return true;
}

static bool read_plan(IbfFailSweep *sweep, const json_t *plan)
{
    sweep->baseline =
        (IbfBaseline){.routing = {.engine = own_text(sweep, json_object_get(plan, "engine")),
                                  .manager = own_text(sweep, json_object_get(plan, "manager")),
                                  .lanes = (unsigned)ibf_get_integer(plan, "lanes"),
                                  .predicted = ibf_get_flag(plan, "predicted"),
                                  .stock_opensm = ibf_get_flag(plan, "stock_opensm")},
                      .pattern = own_text(sweep, json_object_get(plan, "pattern")),
                      .full = g_str_equal(ibf_get_text(plan, "reroute"), "full"),
                      .engine = own_text(sweep, json_object_get(plan, "reroute_engine"))};
    sweep->origin_unknown = !json_object_get(plan, "predicted");
    sweep->mode = ibf_name_place(ibf_get_text(plan, "mode"), ibf_sweep_modes);
    sweep->kind = ibf_name_place(ibf_get_text(plan, "kind"), ibf_part_kinds);
    sweep->part_count = (uint32_t)ibf_get_integer(plan, "parts");
    sweep->trials = (uint32_t)ibf_get_integer(plan, "trials");
    const long long count = ibf_get_integer(plan, "count");
    sweep->count = sweep->mode == IBF_SWEEP_WORST ? 0 : (uint32_t)count;
    return ibf_sweep_modes[sweep->mode] && ibf_part_kinds[sweep->kind] && sweep->part_count &&
           count >= 0 && count <= IBF_MAX_SCENARIOS &&
           (sweep->mode == IBF_SWEEP_RANDOM) == (sweep->trials > 0) &&
           sweep->baseline.routing.engine && sweep->baseline.engine &&
           read_state(json_object_get(plan, "before"), false, &sweep->baseline.before);
}

/* The caller frees the array of parts, unless this is false. */
static bool read_scenario(IbfFailSweep *sweep, const json_t *row, IbfScenario *scenario)
{
    *scenario = (IbfScenario){
        .name = own_text(sweep, json_object_get(row, "name")),
        .far_end = own_text(sweep, json_object_get(row, "far_end")),
        .failed = (uint32_t)MAX(ibf_get_integer(row, "failed"), 1),
        .trial = (uint32_t)ibf_get_integer(row, "trial"),
        .impact = {.entries_changed = (uint64_t)ibf_get_integer(row, "entries_changed"),
                   .sls_changed = (uint64_t)ibf_get_integer(row, "levels_changed"),
                   .method = own_text(sweep, json_object_get(row, "rerouted_by"))}};
    IbfImpact *impact = &scenario->impact;
    while (!g_str_equal(ibf_get_text(row, "changeover"), ibf_changeover_name(impact->changeover)))
        if (impact->changeover++ == IBF_CHANGEOVER_UNSAFE)
            return false;
    if (!impact->method || (!scenario->name && sweep->mode != IBF_SWEEP_RANDOM) ||
        !json_is_integer(json_object_get(row, "entries_changed")) ||
        !read_state(row, true, &impact->stale) || !read_state(row, false, &impact->rerouted))
        return false;
    const json_t *parts = json_object_get(row, "parts");
    scenario->parts =
        json_is_array(parts) ? g_new0(const char *, json_array_size(parts) + 1) : NULL;
    for (size_t i = 0; scenario->parts && i < json_array_size(parts); i++)
        scenario->parts[i] = own_text(sweep, json_array_get(parts, i));
    return true;
}

/* These two return what is wrong, or NULL. */

static char *take_header(IbfStore *store, json_t *header)
{
    const long long version = ibf_get_integer(header, "version");
    if (!g_str_equal(ibf_get_text(header, "format"), format_name) || version < 1)
        return g_strdup("this is not a stored sweep");
    if (version > VERSION)
        return g_strdup_printf("this is version %lld of the format, but ibfab %s reads up to %d",
                               version, IBF_VERSION, VERSION);
    const json_t *plan = json_object_get(header, "sweep");
    if (!*ibf_get_text(header, "key") || !json_is_object(plan) ||
        (!store->header && !read_plan(store->sweep, plan)))
        return g_strdup("the header lacks its key or its sweep");
    if (!store->header)
        store->header = json_incref(header);
    if (g_str_equal(ibf_get_text(header, "key"), ibf_get_text(store->header, "key")))
        return NULL;
    return g_strdup("these results are of another sweep (the fabric, tables, options or release "
                    "differ); give each sweep a folder of its own");
}

static char *take_row(const IbfStore *store, const json_t *line)
{
    IbfFailSweep *sweep = store->sweep;
    const json_t *index = json_object_get(line, "index");
    const json_int_t place = json_integer_value(index);
    IbfScenario scenario;
    if (!json_is_integer(index) || place < 0 ||
        place >= (sweep->count ? sweep->count : IBF_MAX_SCENARIOS) ||
        !read_scenario(sweep, json_object_get(line, "row"), &scenario))
        return g_strdup("this is not a scenario of the sweep");
    const IbfScenario *known = ibf_sweep_get(sweep, (uint32_t)place);
    if (!known) {
        ibf_sweep_put(sweep, (uint32_t)place, &scenario);
        return NULL;
    }
    g_autoptr(json_t) first = ibf_scenario_to_json(sweep, known);
    g_autoptr(json_t) second = ibf_scenario_to_json(sweep, &scenario);
    g_free(scenario.parts);
    return json_equal(first, second)
               ? NULL
               : g_strdup_printf("scenario %lld is stored twice, with different results", place);
}

static bool read_file(IbfStore *store, const char *path, GError **error)
{
    g_autoptr(IbfSource) source = ibf_source_open(NULL, path, error);
    g_auto(IbfText) text = {0};
    if (!source || !ibf_text_init(&text, source, error))
        return false;
    const bool cut = source->size && !strchr("\r\n", source->data[source->size - 1]);
    bool has_header = false;
    for (char *line = ibf_text_line(&text), *next; line; line = next) {
        const uint32_t number = text.line;
        next = ibf_text_line(&text);
        json_error_t problem;
        g_autoptr(json_t) value = json_loads(line, 0, &problem);
        /* A run that is killed, or still at work, may have written part of its last line. */
        if (!*g_strstrip(line) || (!value && cut && !next))
            continue;
        g_autofree char *cause = !value       ? g_strdup(problem.text)
                                 : has_header ? take_row(store, value)
                                              : take_header(store, value);
        if (cause)
            return ibf_set_error(error, IBF_ERROR_INPUT, "%s:%u: %s", path, number, cause);
        has_header = true;
    }
    return true;
}

bool ibf_store_read(IbfStore *store, GError **error)
{
    g_autoptr(GPtrArray) paths = ibf_folder_list(store->folder, error);
    for (guint i = 0; paths && i < paths->len; i++)
        if (g_str_has_suffix(paths->pdata[i], ".jsonl") &&
            !read_file(store, paths->pdata[i], error))
            return false;
    return paths && (store->header || ibf_set_error(error, IBF_ERROR_USAGE,
                                                    "%s holds no stored sweep", store->folder));
}

static bool write_line(const IbfStore *store, const json_t *value)
{
    g_autofree char *line = json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII);
    return fprintf(store->file, "%s\n", line) > 0 && fflush(store->file) == 0;
}

static bool start_file(IbfStore *store)
{
    g_free(store->path);
    store->path = g_build_filename(store->folder, "rows-XXXXXX.jsonl", NULL);
    const int descriptor = g_mkstemp_full(store->path, O_WRONLY | O_CLOEXEC, 0666);
    store->file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    return store->file && write_line(store, store->header);
}

static bool write_scenario(void *data, uint32_t index, GError **error)
{
    IbfStore *store = data;
    g_autoptr(json_t) line =
        json_pack("{s:I, s:o}", "index", (json_int_t)index, "row",
                  ibf_scenario_to_json(store->sweep, ibf_sweep_get(store->sweep, index)));
    /* Nothing may follow a line that was written in part. */
    return ((store->file ? !ferror(store->file) : start_file(store)) && write_line(store, line)) ||
           ibf_set_error(error, IBF_ERROR_IO, "cannot write %s: %s", store->path,
                         g_strerror(errno));
}

bool ibf_store_open(IbfStore *store, IbfFailSweep *sweep, const IbfFindings *findings,
                    const IbfArUpdn *ar_updn, GError **error)
{
    json_t *plan = json_object();
    ibf_sweep_plan_to_json(plan, sweep);
    ibf_verdict_to_json(plan, IBF_VERDICT_SOUND, ar_updn);
    json_object_del(plan, "verdict");
    /* The key is the same for two runs only if their results are. */
    g_autoptr(GChecksum) key = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *text = json_dumps(plan, JSON_COMPACT | JSON_SORT_KEYS);
    g_checksum_update(key, (const guchar *)IBF_VERSION, sizeof IBF_VERSION);
    g_checksum_update(key, (const guchar *)text, -1);
    ibf_sweep_hash(sweep, key);
    store->header =
        json_pack("{s:s, s:i, s:s, s:s, s:o, s:o, s:o}", "format", format_name, "version", VERSION,
                  "release", IBF_VERSION, "key", g_checksum_get_string(key), "fabric",
                  ibf_json_text(ibf_fabric_source(sweep->study->fabric)), "sweep", plan, "findings",
                  ibf_findings_to_json(findings));
    store->sweep = sweep;
    sweep->keep = write_scenario;
    sweep->keep_data = store;
    if (g_mkdir_with_parents(store->folder, 0777) != 0)
        return ibf_set_error(error, IBF_ERROR_IO, "cannot make %s: %s", store->folder,
                             g_strerror(errno));
    return ibf_store_read(store, error);
}

static void restore_findings(const json_t *stored, IbfFindings *findings)
{
    IBF_EACH_JSON (finding, stored) {
        IbfSeverity severity = IBF_SEVERITY_NOTE;
        while (severity < IBF_SEVERITY_UNDETERMINED &&
               !g_str_equal(ibf_severity_name(severity), ibf_get_text(finding, "severity")))
            severity++;
        json_object_update(ibf_findings_add(findings, severity,
                                            g_intern_string(ibf_get_text(finding, "code")), "%s",
                                            ibf_get_text(finding, "message")),
                           json_object_get(finding, "evidence"));
    }
}

IbfFailSweep *ibf_store_merge(IbfStore *store, IbfFindings *findings, IbfArUpdn *ar_updn,
                              GError **error)
{
    g_autoptr(IbfFailSweep) sweep = store->sweep = ibf_sweep_new_for(NULL, IBF_PART_LINK);
    if (!ibf_store_read(store, error))
        return NULL;
    restore_findings(json_object_get(store->header, "findings"), findings);
    const json_t *other = json_object_get(json_object_get(store->header, "sweep"), "ar_updn");
    for (IbfVerdict verdict = IBF_VERDICT_SOUND; verdict <= IBF_VERDICT_FAULTY; verdict++)
        if (g_str_equal(ibf_get_text(other, "verdict"), ibf_verdict_name(verdict)))
            *ar_updn = (IbfArUpdn){.has_verdict = true, .verdict = verdict};
    return g_steal_pointer(&sweep);
}
