#include "report/regress.h"

#include <string.h>

#include "analysis/regress/fuzz.h"
#include "analysis/regress/limits.h"
#include "commands/call/defaults.h"
#include "commands/call/engines.h"
#include "commands/table.h"
#include "ibsim/base/files/output.h"
#include "ibsim/base/files/source.h"
#include "ibsim/base/monitor.h"

enum {
    DEFAULT_TRIALS = 500
};

static bool examine_stat(const IbfCaseRun *run, const IbfCall *sim, GError **error)
{
    g_autoptr(IbfResult) result = ibf_call_run(sim, error);
    g_autofree char *text = result ? ibf_result_render(result, IBF_RENDER_TEXT) : NULL;
    return text && ibf_golden_compare_stat(run, text, error);
}

static bool examine_routing(const IbfCaseRun *run, const IbfCall *sim, GError **error)
{
    g_autoptr(IbfFindings) findings = ibf_findings_new();
    g_auto(IbfLoaded) loaded = {0};
    if (!ibf_loaded_load(&loaded, sim, &(IbfResult){.findings = findings}, error))
        return false;
    g_autoptr(IbfRouting) routing = ibf_loaded_routing(&loaded, IBF_ENGINE_FOR_STAT, error);
    if (!routing || (run->definition->compares_tables &&
                     !ibf_golden_compare_tables(run, loaded.fabric, routing, error)))
        return false;
    if (!run->definition->limits->len)
        return true;
    const IbfCheckOptions options = {.threads = ibf_call_threads(sim),
                                     .min_hops = loaded.min_hops,
                                     .monitor = ibf_context_monitor(sim->context)};
    g_autoptr(IbfCheck) check = ibf_check_new(loaded.fabric, routing, &options, error);
    return check && ibf_limits_apply(run, check, routing, error);
}

static bool examine(const IbfCaseRun *run, const IbfCall *call, GError **error)
{
    const IbfCase *each = run->definition;
    g_autoptr(IbfCall) sim = ibf_call_derive(call, &ibf_command_sim);
    ibf_call_set_directory(sim, run->folder);
    IBF_EACH (const IbfSetting *, setting, each->settings) {
        g_autoptr(GError) cause = NULL;
        if (!ibf_call_set(sim, setting->key, setting->value, &cause))
            return ibf_set_error(error, IBF_ERROR_INPUT, "%s:%u: %s", each->file, setting->line,
                                 cause->message);
    }
    /* In version 1 of the format, every engine may use 8 lanes unless the case says otherwise. */
    if (!ibf_call_has(sim, "lanes") && !ibf_call_has(sim, "tables"))
        ibf_call_set(sim, "lanes", "8", NULL);
    return (!each->compares_stat || examine_stat(run, sim, error)) &&
           ((!each->compares_tables && !each->limits->len) || examine_routing(run, sim, error));
}

/* An engine that declines fails the case. Bad input does not stop the other cases either: its
 * message is added to `problems`, once. */
static void run_case(const IbfCaseRun *run, const IbfCall *call, GString *problems)
{
    const IbfCase *each = run->definition;
    g_autoptr(GError) cause = NULL;
    if (!each->file)
        ibf_case_fail(run->result, "no case or fabric goes with %s.stat", each->name);
    else if (!examine(run, call, &cause))
        ibf_case_fail(run->result, "%s", cause->message);
    if (!cause || cause->code == IBF_ERROR_ROUTING)
        return;
    run->result->status = IBF_CASE_ERROR;
    if (strstr(problems->str, cause->message))
        return;
    g_string_append(problems, problems->len ? "\n" : "");
    if (cause->code != IBF_ERROR_INPUT)
        g_string_append_printf(problems, "%s: ", each->file);
    g_string_append(problems, cause->message);
}

static IbfCases *read_cases(const IbfCall *call, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) engines = g_ptr_array_new();
    const IbfArgument *engine;
    while ((engine = ibf_call_argument(call, "engine", engines->len)))
        g_ptr_array_add(engines, engine->text);
    g_ptr_array_add(engines, NULL);
    return ibf_cases_read(folder, engines->len > 1 ? (const char *const *)engines->pdata : NULL,
                          error);
}

static bool run_folder(const IbfCall *call, IbfRegress *regress, GString *problems, GError **error)
{
    g_autofree char *folder = ibf_path_in(call->directory, ibf_call_text(call, "folder", "golden"));
    g_autoptr(IbfCases) all = read_cases(call, folder, error);
    if (!all)
        return false;
    const GArray *cases = all->cases;
    IbfMonitor *monitor = ibf_context_monitor(call->context);
    for (guint i = 0; i < cases->len && ibf_monitor_step(monitor, "cases", i, cases->len); i++) {
        const IbfCase *each = &g_array_index(cases, IbfCase, i);
        if (!g_pattern_match_simple(ibf_call_text(call, "only", "*"), each->name))
            continue;
        const IbfCaseRun run = {each, folder, ibf_call_flag(call, "update"), call->inputs,
                                ibf_regress_add_case(regress, each->name)};
        run_case(&run, call, problems);
    }
    if (!ibf_monitor_check(monitor, error))
        return false;
    return regress->cases->len || ibf_set_error(error, IBF_ERROR_USAGE, "%s has no cases%s", folder,
                                                cases->len ? " of that name" : "");
}

static bool run_fuzz(const IbfCall *call, IbfRegress *regress, IbfFindings *findings,
                     GError **error)
{
    const char *name = ibf_call_text(call, "engine", NULL);
    if (!name || ibf_call_argument(call, "engine", 1))
        return ibf_set_error(error, IBF_ERROR_USAGE, "--fuzz needs one --engine");
    g_autofree char *folder = ibf_call_path(call, "save");
    const IbfFuzzOptions options = {
        .engine = ibf_context_find_engine(call->context, name, error),
        .engine_argument = name,
        .lanes = (unsigned)ibf_call_integer(call, "lanes", 8),
        .lmc = (unsigned)ibf_call_integer(call, "lmc", 0),
        .trials = (uint32_t)ibf_call_integer(call, "trials", DEFAULT_TRIALS),
        .seed = (uint32_t)ibf_call_integer(call, "seed", 0),
        .folder = folder,
        .inputs = call->inputs,
        .monitor = ibf_context_monitor(call->context),
    };
    return options.engine && ibf_fuzz_engine(regress, &options, findings, error);
}

static bool options_agree(const IbfCall *call, GError **error)
{
    static const char *const for_fuzz[] = {"trials", "seed", "lanes", "lmc", "save"};
    for (size_t i = 0; i < G_N_ELEMENTS(for_fuzz); i++)
        if (ibf_call_has(call, for_fuzz[i]) && !ibf_call_flag(call, "fuzz"))
            return ibf_set_error(error, IBF_ERROR_USAGE, "--%s needs --fuzz", for_fuzz[i]);
    if (ibf_call_flag(call, "fuzz") && ibf_call_has(call, "folder"))
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "--fuzz takes no folder; --save names one to write");
    return ibf_call_exclude(call, "fuzz", "update", error) &&
           ibf_call_exclude(call, "fuzz", "only", error);
}

static bool run_regress(const IbfCall *call, IbfResult *result, GError **error)
{
    g_autofree char *junit = ibf_call_path(call, "junit");
    g_autoptr(IbfOutput) output = NULL;
    if (!options_agree(call, error) ||
        (junit && !(output = ibf_output_open(junit, call->inputs, error))))
        return false;
    g_autoptr(IbfRegress) regress = ibf_regress_new();
    g_autoptr(GString) problems = g_string_new(NULL);
    if (ibf_call_flag(call, "fuzz") ? !run_fuzz(call, regress, result->findings, error)
                                    : !run_folder(call, regress, problems, error))
        return false;
    if (!regress->engine)
        ibf_regress_count(regress, result->findings);
    ibf_regress_to_json(result->data, regress);
    ibf_write_regress(result->text, regress);
    if (output) {
        g_autofree char *text = ibf_regress_to_junit(regress);
        fputs(text, ibf_output_stream(output));
        if (!ibf_output_commit(output, error))
            return false;
    }
    return !problems->len || ibf_set_error(error, IBF_ERROR_INPUT, "%s", problems->str);
}

static const IbfOption *const options[] = {
    IBF_PATH("folder", "DIR", .positional = true, .files = "\\.(case|suite|cables|topo|net|lst)$",
             .help = "the cases and their golden files (default: golden)"),
    IBF_FLAG("update", .help = "write the golden files that differ or are missing"),
    IBF_TEXT("only", "PATTERN", .help = "run only the cases whose names match, with * and ?"),
    IBF_OPTION(.name = "junit", .type = IBF_OPTION_PATH, .written = true, .value_name = "FILE",
               .help = "also write the results as JUnit XML"),
    IBF_TEXT("engine", "NAME", .repeated = true,
             .help = "the engine to fuzz, or to run in place of those that suites name"),
    IBF_FLAG("fuzz", .help = "try the engine on random and damaged fabrics, and shrink what fails"),
    IBF_INTEGER("trials", 1, INT32_MAX, .help = "with --fuzz: so many fabrics (default: 500)"),
    IBF_OPTION(.name = "save", .type = IBF_OPTION_PATH, .written = true, .value_name = "DIR",
               .help = "with --fuzz: write each shrunk fabric and its roots here"),
    &ibf_option_load_engine,
    &ibf_option_seed,
    &ibf_option_lanes,
    &ibf_option_lmc,
    NULL,
};

const IbfCommand ibf_command_regress = {
    .name = "regress",
    .summary = "did anything change against the golden files?",
    .description =
        "Runs the cases and suites of a folder, or with --fuzz looks for a fabric that an\n"
        "engine routes wrongly. The exit status is 1 if a case fails.",
    .example = "golden --junit results.xml",
    .options = options,
    .run = run_regress,
    .table = "cases",
    .findings_apart = true,
};
