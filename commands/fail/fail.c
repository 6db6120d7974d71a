#include <math.h>

#include "analysis/info/oddities.h"
#include "commands/call/defaults.h"
#include "commands/call/model.h"
#include "commands/call/verdict.h"
#include "commands/fail/slurm.h"
#include "commands/table.h"
#include "ibsim/base/text/list.h"
#include "report/page/charts.h"
#include "report/store.h"

enum {
    REMOVE = 1 << 0,
    EACH = 1 << 1,
    RANDOM = 1 << 2,
    WORST = 1 << 3,
    TRACE = 1 << 4,
    RATES = 1 << 5,
    MERGE = 1 << 6,
    SWEEPS = EACH | RANDOM | WORST,
};

typedef struct {
    const char *option;
    unsigned modes;
} Use;

static const Use modes[] = {
    {"remove", REMOVE}, {"degrade", REMOVE}, {"each", EACH},   {"random", RANDOM},
    {"worst", WORST},   {"trace", TRACE},    {"rates", RATES}, {"merge", MERGE},
};

/* An option would otherwise be ignored in silence. */
static const Use uses[] = {
    {"reroute", REMOVE | SWEEPS | TRACE | RATES},
    {"of", RANDOM | WORST},
    {"trials", RANDOM | RATES},
    {"store", SWEEPS},
    {"shard", EACH | RANDOM},
    {"slurm", EACH | RANDOM},
    {"save", REMOVE},
    {"servers", TRACE | RATES},
    {"days", TRACE | RATES},
    {"repair-days", RATES},
    {"duration", RATES},
    {"job-size", TRACE | RATES},
    {"takes", TRACE | RATES},
};

static bool needs(const IbfCall *call, const char *option, const char *other, GError **error)
{
    return !ibf_call_has(call, option) || ibf_call_has(call, other) ||
           ibf_set_error(error, IBF_ERROR_USAGE, "--%s needs --%s", option, other);
}

static bool check_merge(const IbfCall *call, GError **error)
{
    static const char *const allowed[] = {"merge", "json", "csv", "output", "threads", NULL};
    for (guint i = 0; i < call->arguments->len; i++) {
        const IbfOption *option = g_array_index(call->arguments, IbfArgument, i).option;
        if (!g_strv_contains(allowed, option->name))
            return ibf_set_error(error, IBF_ERROR_USAGE,
                                 "--merge takes all from the folder, and no %s%s",
                                 option->positional ? "" : "--", option->name);
    }
    return true;
}

static const Use *find_mode(const IbfCall *call, GError **error)
{
    const Use *mode = NULL;
    for (const Use *each = modes; each < modes + G_N_ELEMENTS(modes); each++) {
        if (!mode && ibf_call_has(call, each->option))
            mode = each;
        if (mode && mode->modes != each->modes &&
            !ibf_call_exclude(call, mode->option, each->option, error))
            return NULL;
    }
    if (!mode)
        g_set_error(
            error, IBF_ERROR, IBF_ERROR_USAGE,
            "say what fails: --remove, --degrade, --each, --random, --worst, --trace or --rates");
    for (const Use *use = uses; mode && use < uses + G_N_ELEMENTS(uses); use++)
        if (!(use->modes & mode->modes) &&
            !ibf_call_exclude(call, mode->option, use->option, error))
            return NULL;
    return mode;
}

static bool check_usage(const IbfCall *call, const Use *mode, GError **error)
{
    if (!ibf_call_has(call, "fabric"))
        return ibf_set_error(error, IBF_ERROR_USAGE, "fail needs FABRIC");
    if (ibf_call_has(call, "more") && !ibf_call_has(call, "remove"))
        return ibf_set_error(error, IBF_ERROR_USAGE, "'%s' is one argument too many",
                             ibf_call_text(call, "more", NULL));
    if (mode->modes == TRACE && !ibf_call_has(call, "servers"))
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "--trace needs --servers, the size of the cluster that it was taken "
                             "on; a trace lists only the servers that failed");
    return needs(call, "shard", "store", error) && needs(call, "slurm", "store", error) &&
           needs(call, "sbatch", "slurm", error) &&
           ibf_call_exclude(call, "shard", "slurm", error) &&
           needs(call, "rates", "servers", error) && needs(call, "rates", "days", error) &&
           needs(call, "rates", "repair-days", error) &&
           (!(mode->modes & SWEEPS) ||
            (needs(call, "samples", "pattern", error) && needs(call, "model", "pattern", error)));
}

static bool read_options(const IbfCall *call, const Use *mode, IbfFailOptions *options,
                         GError **error)
{
    IbfTrafficOptions *traffic = &options->traffic;
    const char *pattern = ibf_call_text(call, "pattern", mode->modes & SWEEPS ? NULL : "bisection");
    if (pattern && !(traffic->pattern = ibf_pattern_find(pattern, error)))
        return false;

    traffic->samples = (uint32_t)ibf_call_integer(call, "samples", 0);
    traffic->seed = (uint32_t)ibf_call_integer(call, "seed", 0);
    return ibf_call_model(call, &traffic->model, error);
}

/* The routed fabric that a mode works on. */
typedef struct {
    const IbfCall *call;
    IbfLoaded *loaded;
    const IbfRouting *routing;
    IbfFailOptions options;
    IbfResult *result;
} Task;

static bool degrade(GArray *damage, const IbfFabric *fabric, const char *text, GError **error)
{
    const char *equals = strrchr(text, '=');
    if (!equals || !ibf_is_link_rate(equals + 1))
        return ibf_set_error(
            error, IBF_ERROR_USAGE,
            "--degrade takes NAME=RATE, with a rate such as 1x, QDR, 2xHDR or 100G, not '%s'",
            text);
    g_autofree char *name = g_strndup(text, (size_t)(equals - text));
    return ibf_damage_degrade(damage, fabric, name, equals + 1, error);
}

static bool read_damage(const Task *task, GArray *damage, GString *name, GError **error)
{
    static const char *const options[] = {"degrade", "remove", "more"};
    for (size_t o = 0; o < G_N_ELEMENTS(options); o++) {
        const IbfArgument *argument;
        for (unsigned i = 0; (argument = ibf_call_argument(task->call, options[o], i)); i++) {
            if (!(o ? ibf_damage_remove : degrade)(damage, task->loaded->fabric, argument->text,
                                                   error))
                return false;
            g_string_append_printf(name, "%s%s", name->len ? " " : "", argument->text);
        }
    }
    return true;
}

static bool offer_ar_updn(const Task *task, const IbfRemoval *removal, GError **error)
{
    const IbfFabric *damaged = removal->damaged.fabric;
    const IbfImpact *impact = &removal->impact;
    ibf_loaded_offer_verdict(task->loaded, task->routing,
                             ibf_impact_disconnects(impact, ibf_fail_before(removal->study))
                                 ? IBF_VERDICT_FAULTY
                                 : IBF_VERDICT_SOUND);
    g_auto(IbfLoaded) after = {.call = task->call,
                               .findings = task->result->findings,
                               .fabric = damaged,
                               .ar_updn = task->loaded->ar_updn,
                               .sm = IBF_NONE};
    IbfTrafficOptions traffic = task->options.traffic;
    traffic.threads = task->options.route.threads;
    traffic.intact = ibf_fabric_undamaged(damaged);
    return ibf_loaded_offer_traffic(&after, task->routing, traffic, impact->rerouted.throughput,
                                    error);
}

/* As in `route`, the tables are checked again, and refused unless they are sound. */
static bool save(const Task *task, const IbfDamaged *damaged, GError **error)
{
    IbfFindings *findings = task->result->findings;
    for (uint32_t i = 0; i < ibf_findings_count(findings); i++) {
        if (ibf_findings_get(findings, i)->severity == IBF_SEVERITY_UNDETERMINED) {
            ibf_findings_add(findings, IBF_SEVERITY_UNDETERMINED, "tables-refused",
                             "nothing is written, because some input could not be used");
            ibf_result_set(task->result, "files", json_array());
            return true;
        }
    }
    const IbfCall *call = task->call;
    g_autofree char *path = ibf_call_path(call, "save");
    const IbfWriteOptions options = {
        .name = ibf_call_text(call, "save", NULL),
        .path = path,
        .inputs = call->inputs,
        .check = {.threads = task->options.route.threads,
                  .monitor = task->options.route.monitor,
                  .partial_planes = ibf_call_flag(call, "partial-planes"),
                  .sm = &task->loaded->sm},
        .lanes_allowed = ibf_call_has(call, "lanes")};
    /* A fault of the old tables does not count against the new ones, but one of the fabric does. */
    g_autoptr(IbfFindings) of_new = ibf_findings_new();
    ibf_findings_extend(of_new, ibf_fabric_findings(damaged->fabric));
    ibf_find_oddities(damaged->fabric, damaged->rerouted->graph, of_new);
    g_autoptr(IbfWrittenTables) written =
        ibf_write_if_safe(damaged->fabric, damaged->rerouted, &options, of_new, error);
    if (!written)
        return false;
    ibf_findings_extend(findings, of_new);
    ibf_saved_tables_to_json(task->result->data, written);
    ibf_write_written_tables(task->result->text, written);
    return true;
}

static bool run_removal(const Task *task, const IbfFailStudy *study, GError **error)
{
    IbfLoaded *loaded = task->loaded;
    IbfResult *result = task->result;
    g_autoptr(GArray) damage = ibf_damage_new();
    g_autoptr(GString) name = g_string_new(NULL);
    g_auto(IbfRemoval) removal = {0};
    if (!read_damage(task, damage, name, error) ||
        !ibf_removal_init(&removal, study, damage, result->findings, error))
        return false;
    ibf_removal_judge(&removal, ibf_loaded_severity(loaded), result->findings);
    if (!ibf_removal_judge_manager(&removal, loaded->sm, ibf_loaded_severity(loaded),
                                   result->findings, error) ||
        !offer_ar_updn(task, &removal, error))
        return false;
    ibf_removal_to_json(result->data, &removal, name->str);
    ibf_write_removal(result->text, &removal, name->str, &result->ar_updn);
    return !ibf_call_has(task->call, "save") || save(task, &removal.damaged, error);
}

static bool check_complete(const IbfStore *store, const char *trouble, GError **error)
{
    const uint32_t missing = ibf_sweep_missing(store->sweep), count = store->sweep->count;
    return !missing ||
           ibf_set_error(error, IBF_ERROR_USAGE,
                         "%s lacks %u of its %u scenarios; run the sweep again to finish it%s%s",
                         store->folder, missing, count, trouble ? "\n" : "",
                         trouble ? trouble : "");
}

static bool run_on_slurm(const IbfCall *call, IbfStore *store, GError **error)
{
    const uint32_t shards = MIN((uint32_t)ibf_call_integer(call, "slurm", 0), store->sweep->count);
    g_autofree char *trouble = NULL;
    return !shards || !ibf_sweep_missing(store->sweep) ||
           (ibf_fail_submit(call, store->folder, shards, &trouble, error) &&
            ibf_store_read(store, error) && check_complete(store, trouble, error));
}

static void render_sweep(IbfResult *result, const IbfFailSweep *sweep)
{
    ibf_sweep_to_json(result->data, sweep);
    ibf_write_sweep(result->text, sweep, &result->ar_updn);
    if (sweep->mode == IBF_SWEEP_EACH && !sweep->shards)
        ibf_chart_failures(result->charts, sweep);
}

static bool run_sweep(const Task *task, const IbfFailStudy *study, GError **error)
{
    const IbfCall *call = task->call;
    IbfResult *result = task->result;
    unsigned kind = IBF_PART_LINK;
    const char *share = ibf_call_text(call, "shard", NULL);
    if (!ibf_call_choice(call, "each", ibf_part_kinds, &kind, error) ||
        !ibf_call_choice(call, "of", ibf_part_kinds, &kind, error))
        return false;
    const IbfFailSweepOptions options = {.kind = kind,
                                         .rates = ibf_call_text(call, "random", NULL),
                                         .trials = (uint32_t)ibf_call_integer(call, "trials", 0),
                                         .worst = (uint32_t)ibf_call_integer(call, "worst", 0)};
    g_autoptr(IbfFailSweep) sweep = ibf_fail_sweep_new(study, &options, error);
    if (!sweep ||
        (share && !ibf_parse_shard(share, IBF_MAX_SCENARIOS, &sweep->shard, &sweep->shards, error)))
        return false;
    g_auto(IbfStore) store = {.folder = ibf_call_path(call, "store")};
    if ((store.folder &&
         (!ibf_store_open(&store, sweep, result->findings, &result->ar_updn, error) ||
          !run_on_slurm(call, &store, error))) ||
        !ibf_fail_sweep_run(sweep, result->findings, error))
        return false;
    render_sweep(result, sweep);
    return true;
}

static bool run_merge(const IbfCall *call, IbfResult *result, GError **error)
{
    g_auto(IbfStore) store = {.folder = ibf_call_path(call, "merge")};
    g_autoptr(IbfFailSweep) sweep =
        ibf_store_merge(&store, result->findings, &result->ar_updn, error);
    if (sweep && !sweep->count)
        return ibf_set_error(
            error, IBF_ERROR_USAGE,
            "%s holds no sweep with a set number of scenarios; to see the result of "
            "--worst, run it again with this store",
            store.folder);
    if (!sweep || !check_complete(&store, NULL, error))
        return false;
    ibf_sweep_summarise(sweep, result->findings);
    render_sweep(result, sweep);
    return true;
}

static bool run_timelines(const Task *task, const Use *mode, GError **error)
{
    const IbfCall *call = task->call;
    g_auto(GStrv) parts = ibf_call_texts(call, "takes");
    g_auto(GStrv) repairs = ibf_call_texts(call, "repair-days");
    const IbfAvailabilityOptions options = {
        .directory = call->directory,
        .path = ibf_call_text(call, mode->option, NULL),
        .drawn = mode->modes == RATES,
        .servers = (uint32_t)ibf_call_integer(call, "servers", 0),
        .days = ibf_call_number(call, "days", NAN),
        .duration = ibf_call_number(call, "duration", NAN),
        .trials = (uint32_t)ibf_call_integer(call, "trials", 1),
        .job_size = (uint32_t)ibf_call_integer(call, "job-size", 0),
        .parts = parts,
        .repairs = repairs};
    g_auto(IbfAvailability) availability = {0};
    if (!ibf_availability_init(&availability, task->loaded->fabric, task->routing, &task->options,
                               &options, task->result->findings, error))
        return false;
    ibf_availability_to_json(task->result->data, &availability);
    ibf_write_availability(task->result->text, &availability, &task->result->ar_updn);
    return true;
}

static bool run_fail(const IbfCall *call, IbfResult *result, GError **error)
{
    const Use *mode = find_mode(call, error);
    if (mode && mode->modes == MERGE)
        return check_merge(call, error) && run_merge(call, result, error);
    g_auto(IbfLoaded) loaded = {0};
    Task task = {.call = call, .loaded = &loaded, .result = result};
    if (!mode || !check_usage(call, mode, error) ||
        !read_options(call, mode, &task.options, error) ||
        !ibf_loaded_load(&loaded, call, result, error))
        return false;
    /* Beside recorded tables, --engine names the one that reroutes. */
    g_autoptr(IbfRouting) routing = ibf_call_has(call, "tables")
                                        ? ibf_loaded_tables(&loaded, error)
                                        : ibf_loaded_running_tables(&loaded, error);
    task.routing = routing;
    if (!routing || !ibf_loaded_rerouting(&loaded, routing, &task.options, error) ||
        !ibf_loaded_judge(&loaded, routing, error))
        return false;
    if (mode->modes != REMOVE)
        ibf_loaded_offer_verdict(&loaded, routing, IBF_VERDICT_SOUND);
    if (mode->modes & (TRACE | RATES))
        return run_timelines(&task, mode, error);
    g_autoptr(IbfFailStudy) study =
        ibf_fail_study_new(loaded.fabric, routing, &task.options, error);
    return study && (mode->modes == REMOVE ? run_removal : run_sweep)(&task, study, error);
}

#define DAYS(option, text)                                                                         \
    IBF_OPTION(.name = (option), .type = IBF_OPTION_NUMBER, .value_name = "DAYS",                  \
               .max = IBF_MAX_DAYS, .help = (text))

static const IbfOption *const options[] = {
    IBF_OPTION(.name = "fabric", .type = IBF_OPTION_FABRIC, .value_name = "FABRIC",
               .positional = true, .help = "a file or a generator; only --merge does without"),
    IBF_TEXT("more", "NAME", .positional = true, .repeated = true,
             .help = "further names for --remove"),
    IBF_TEXT("remove", "NAME", .repeated = true,
             .help = "a port's cable, a chip, board, chassis or server, or rail:N"),
    IBF_TEXT("degrade", "NAME=RATE", .repeated = true, .help = "slow its links, as in L1/P3=1x"),
    IBF_PATH("save", "DIR", .written = true, .help = "write the new tables there, as `route` does"),
    IBF_TEXT("each", "KIND", .help = "try each link, switch, board or system, and rank them"),
    IBF_TEXT("random", "RATES", .help = "fail random parts: shares or counts, as in 1%,2%,5%"),
    IBF_INTEGER("worst", 1, IBF_MAX_WORST,
                .help = "search for the N parts that do most harm together"),
    IBF_TEXT("of", "KIND", .help = "the parts of --random and --worst (default: link)"),
    IBF_INTEGER("trials", 1, IBF_MAX_SCENARIOS,
                .help = "at each rate of --random (default: 100), or of --rates (1)"),
    IBF_TEXT("reroute", "HOW",
             .help =
                 "full for a new run of the engine, or repair (default: repair for balanced, else "
                 "full)"),
    IBF_TEXT("pattern", "NAME", .help = "for throughput (default: bisection, but none in a sweep)"),
    IBF_INTEGER("samples", 1, IBF_MAX_SCENARIOS, .help = "random stages of the pattern to run"),
    &ibf_option_model,
    IBF_PATH("trace", "FILE", .help = "replay a fault trace"),
    IBF_PATH("rates", "FILE", .help = "draw timelines from fault statistics"),
    IBF_INTEGER("servers", 1, IBF_MAX_NODES,
                .help = "how many servers the trace or the statistics cover"),
    DAYS("days", "how long they cover"),
    IBF_TEXT("repair-days", "[CLASS=]DAYS", .repeated = true,
             .help = "the mean time to repair, for --rates"),
    DAYS("duration", "of each timeline that is drawn (default: --days)"),
    IBF_INTEGER("job-size", 1, IBF_MAX_NODES,
                .help = "the servers that a job needs (default: 90% of all)"),
    IBF_TEXT("takes", "[CLASS=]PART", .repeated = true,
             .help = "what a class of faults takes out, as in Optics=switch-link"),
    IBF_PATH("store", "DIR", .files = "\\.jsonl$",
             .help = "keep finished scenarios there, and resume from them"),
    IBF_TEXT("shard", "I/N", .help = "run only the Ith of N equal shares of the sweep"),
    IBF_PATH("merge", "DIR", .files = "\\.jsonl$", .help = "give the result of a stored sweep"),
    IBF_INTEGER("slurm", 1, IBF_MAX_SCENARIOS,
                .help = "run N shards as a Slurm job array, and merge them"),
    IBF_TEXT("sbatch", "OPTION", .repeated = true, .help = "for sbatch, as in --sbatch=--time=30"),
    IBF_READING_OPTIONS,
    &ibf_option_sm,
    &ibf_option_lmc,
    IBF_ONE_FABRIC_OPTIONS,
    &ibf_option_partial_planes,
    NULL,
};

const IbfCommand ibf_command_fail = {
    .name = "fail",
    .summary = "what do failures cost?",
    .description =
        "Takes parts out, and shows the fabric before, with the old tables, and after\n"
        "rerouting. It can try each part, random ones or the worst set, or replay faults\n"
        "over time. The exit status is 1 if `check` would not call the tables sound, or if\n"
        "--remove leaves a fault that rerouting does not cure.",
    .example = "clusters/FullCbbTwoSpines.cables --each board",
    .options = options,
    .run = run_fail,
    .table = "scenarios",
    .gives_verdict = true,
};
