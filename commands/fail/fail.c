#include "report/fail.h"

#include "analysis/fail/worst.h"
#include "commands/call/defaults.h"
#include "commands/call/model.h"
#include "commands/call/verdict.h"
#include "commands/fail/modes.h"
#include "commands/fail/store.h"
#include "commands/fail/timelines.h"
#include "commands/table.h"
#include "ibsim/base/error.h"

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
    return needs(call, "shard", "store", error) && needs(call, "slurm", "store", error) &&
           needs(call, "sbatch", "slurm", error) &&
           ibf_call_exclude(call, "shard", "slurm", error) &&
           ibf_fail_check_timeline_options(call, mode->option, error) &&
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

IbfFailStudy *ibf_fail_task_study(const IbfFailTask *task, GError **error)
{
    const IbfFailOptions *options = &task->options;
    IbfFailStudy *study = ibf_fail_study_new(task->fabric, task->routing, options, error);
    if (!study)
        return NULL;
    IbfResult *result = task->result;
    ibf_result_set(result, "reroute", json_string(options->full ? "full" : "repair"));
    ibf_result_set(result, "reroute_engine", json_string(ibf_engine_name(options->engine)));
    ibf_result_set(result, "before",
                   ibf_fail_state_json(ibf_fail_before(study), options->traffic.pattern != NULL));
    return study;
}

static bool run_fail(const IbfCall *call, IbfResult *result, GError **error)
{
    const Use *mode = find_mode(call, error);
    if (mode && mode->modes == MERGE)
        return check_merge(call, error) && ibf_fail_run_merge(call, result, error);
    IbfFailTask task = {.call = call, .result = result};
    g_auto(IbfLoaded) loaded = {0};
    if (!mode || !check_usage(call, mode, error) ||
        !read_options(call, mode, &task.options, error) ||
        !ibf_loaded_load(&loaded, call, result, error))
        return false;
    /* Beside recorded tables, --engine names the one that reroutes. */
    g_autoptr(IbfRouting) routing = ibf_call_has(call, "tables")
                                        ? ibf_loaded_tables(&loaded, error)
                                        : ibf_loaded_running_tables(&loaded, error);
    if (!routing || !ibf_loaded_rerouting(&loaded, routing, &task.options, error))
        return false;
    task.loaded = &loaded;
    task.fabric = loaded.fabric;
    task.routing = routing;
    ibf_result_set(result, "mode", json_string(mode->modes == REMOVE ? "remove" : mode->option));
    ibf_describe_routing(result->data, routing);
    if (!ibf_loaded_judge(&loaded, routing, error))
        return false;
    if (mode->modes != REMOVE)
        ibf_loaded_offer_verdict(&loaded, routing, IBF_VERDICT_SOUND);
    if (task.options.traffic.pattern)
        ibf_result_set(result, "pattern",
                       json_string(ibf_pattern_name(task.options.traffic.pattern)));
    return mode->modes == REMOVE  ? ibf_fail_run_removal(&task, error)
           : mode->modes & SWEEPS ? ibf_fail_run_sweep(&task, error)
                                  : ibf_fail_run_timelines(&task, error);
}

#define TEXT(option, value, ...)                                                                   \
    IBF_OPTION(.name = (option), .type = IBF_OPTION_TEXT, .value_name = (value), __VA_ARGS__)
#define FOLDER(option, ...)                                                                        \
    IBF_OPTION(.name = (option), .type = IBF_OPTION_PATH, .value_name = "DIR", __VA_ARGS__)
#define COUNT(option, most, text)                                                                  \
    IBF_OPTION(.name = (option), .type = IBF_OPTION_INTEGER, .value_name = "N", .min = 1,          \
               .max = (most), .help = (text))

static const IbfOption *const options[] = {
    IBF_OPTION(.name = "fabric", .type = IBF_OPTION_FABRIC, .value_name = "FABRIC",
               .positional = true, .help = "a file or a generator; only --merge does without"),
    TEXT("more", "NAME", .positional = true, .repeated = true,
         .help = "further names for --remove"),
    TEXT("remove", "NAME", .repeated = true,
         .help = "a port's cable, a chip, board, chassis or server, or rail:N"),
    TEXT("degrade", "NAME=RATE", .repeated = true, .help = "slow its links, as in L1/P3=1x"),
    FOLDER("save", .written = true, .help = "write the new tables there, as `route` does"),
    TEXT("each", "KIND", .help = "try each link, switch, board or system, and rank them"),
    TEXT("random", "RATES", .help = "fail random parts: shares or counts, as in 1%,2%,5%"),
    COUNT("worst", IBF_MAX_WORST, "search for the N parts that do most harm together"),
    TEXT("of", "KIND", .help = "the parts of --random and --worst (default: link)"),
    COUNT("trials", IBF_MAX_SCENARIOS,
          "at each rate of --random (default: 100), or of --rates (1)"),
    TEXT("reroute", "HOW",
         .help = "full for a new run of the engine, or repair (default: repair for balanced, else "
                 "full)"),
    TEXT("pattern", "NAME", .help = "for throughput (default: bisection, but none in a sweep)"),
    COUNT("samples", IBF_MAX_SCENARIOS, "random stages of the pattern to run"),
    &ibf_option_model,
    IBF_TIMELINE_OPTIONS,
    FOLDER("store", .files = "\\.jsonl$",
           .help = "keep finished scenarios there, and resume from them"),
    TEXT("shard", "I/N", .help = "run only the Ith of N equal shares of the sweep"),
    FOLDER("merge", .files = "\\.jsonl$", .help = "give the result of a stored sweep"),
    COUNT("slurm", IBF_MAX_SCENARIOS, "run N shards as a Slurm job array, and merge them"),
    TEXT("sbatch", "OPTION", .repeated = true, .help = "for sbatch, as in --sbatch=--time=30"),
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
    .write_text = ibf_write_fail,
    .table = "scenarios",
    .gives_verdict = true,
};
