#include "report/regress.h"

#include <string.h>

#include "commands/call/engines.h"
#include "commands/regress/fuzz.h"
#include "commands/regress/run.h"
#include "commands/table.h"
#include "ibsim/base/error.h"
#include "ibsim/base/files/output.h"
#include "ibsim/base/files/source.h"
#include "ibsim/base/monitor.h"

static GArray *read_cases(const IbfCall *call, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) engines = g_ptr_array_new();
    const IbfArgument *engine;
    while ((engine = ibf_call_argument(call, "engine", engines->len)))
        g_ptr_array_add(engines, engine->text);
    g_ptr_array_add(engines, NULL);
    return ibf_cases_read(folder, engines->len > 1 ? (const char *const *)engines->pdata : NULL,
                          error);
}

static void count_cases(IbfResult *result)
{
    const json_t *rows = json_object_get(result->data, "cases");
    for (const char *const *status = (const char *const[]){"passed", "failed", "updated", NULL};
         *status; status++) {
        uint64_t count = 0;
        IBF_FOR_EACH (row, rows)
            count += !strcmp(ibf_get_text(row, "status"), *status);
        ibf_result_set(result, *status, ibf_json_count(count));
    }
    if (ibf_get_integer(result->data, "failed"))
        ibf_findings_add(result->findings, IBF_SEVERITY_FAULT, "regression",
                         "%lld of %zu cases failed", ibf_get_integer(result->data, "failed"),
                         json_array_size(rows));
}

/* Bad input in one case does not stop the others: its message is added to `problems`. */
static bool run_folder(const IbfCall *call, IbfResult *result, GString *problems, GError **error)
{
    g_autofree char *folder = ibf_path_in(call->directory, ibf_call_text(call, "folder", "golden"));
    g_autoptr(GArray) cases = read_cases(call, folder, error);
    if (!cases)
        return false;
    IbfMonitor *monitor = ibf_context_monitor(call->context);
    json_t *rows = json_object_get(result->data, "cases");
    for (guint i = 0; i < cases->len && ibf_monitor_step(monitor, "cases", i, cases->len); i++) {
        const IbfCase *each = &g_array_index(cases, IbfCase, i);
        if (!g_pattern_match_simple(ibf_call_text(call, "only", "*"), each->name))
            continue;
        json_t *row = json_object();
        json_array_append_new(rows, row);
        g_autoptr(GError) cause = NULL;
        if (ibf_case_run(each, call, folder, row, &cause) || strstr(problems->str, cause->message))
            continue;
        g_string_append(problems, problems->len ? "\n" : "");
        if (cause->code != IBF_ERROR_INPUT)
            g_string_append_printf(problems, "%s: ", each->file);
        g_string_append(problems, cause->message);
    }
    if (!ibf_monitor_check(monitor, error))
        return false;
    if (!json_array_size(rows))
        return ibf_set_error(error, IBF_ERROR_USAGE, "%s has no cases%s", folder,
                             cases->len ? " of that name" : "");
    count_cases(result);
    return true;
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
    ibf_result_set(result, "cases", json_array());
    g_autoptr(GString) problems = g_string_new(NULL);
    if (ibf_call_flag(call, "fuzz") ? !ibf_fuzz_engine(call, result, error)
                                    : !run_folder(call, result, problems, error))
        return false;
    if (output) {
        g_autofree char *text = ibf_regress_to_junit(result->data);
        fputs(text, ibf_output_stream(output));
        if (!ibf_output_commit(output, error))
            return false;
    }
    return !problems->len || ibf_set_error(error, IBF_ERROR_INPUT, "%s", problems->str);
}

static const IbfOption *const options[] = {
    IBF_OPTION(.name = "folder", .type = IBF_OPTION_PATH, .value_name = "DIR", .positional = true,
               .files = "\\.(case|suite|cables|topo|net|lst)$",
               .help = "the cases and their golden files (default: golden)"),
    IBF_OPTION(.name = "update", .type = IBF_OPTION_FLAG,
               .help = "write the golden files that differ or are missing"),
    IBF_OPTION(.name = "only", .type = IBF_OPTION_TEXT, .value_name = "PATTERN",
               .help = "run only the cases whose names match, with * and ?"),
    IBF_OPTION(.name = "junit", .type = IBF_OPTION_PATH, .written = true, .value_name = "FILE",
               .help = "also write the results as JUnit XML"),
    IBF_OPTION(.name = "engine", .type = IBF_OPTION_TEXT, .value_name = "NAME", .repeated = true,
               .help = "the engine to fuzz, or to run in place of those that suites name"),
    IBF_OPTION(.name = "fuzz", .type = IBF_OPTION_FLAG,
               .help = "try the engine on random and damaged fabrics, and shrink what fails"),
    IBF_OPTION(.name = "trials", .type = IBF_OPTION_INTEGER, .value_name = "N", .min = 1,
               .max = INT32_MAX, .help = "with --fuzz: so many fabrics (default: 500)"),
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
    .write_text = ibf_write_regress,
    .table = "cases",
    .findings_apart = true,
};
