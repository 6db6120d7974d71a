#include "report/regress.h"

#include "ibsim/base/arrays.h"
#include "ibsim/base/text/json.h"

static json_t *value_json(IbfCaseValue value)
{
    if (value.kind == IBF_VALUE_INTEGER)
        return json_integer(value.integer);
    return value.kind == IBF_VALUE_REAL ? json_real(value.real) : ibf_json_text(value.text);
}

static json_t *case_json(const IbfCaseResult *result)
{
    json_t *differences = json_array();
    IBF_EACH_POINTER (const IbfCaseDifference *, each, result->differences)
        ibf_json_append(differences, "{s:s, s:s, s:o, s:o}", "where", each->where, "bin", each->bin,
                        "golden", value_json(each->golden), "found", value_json(each->found));
    return json_pack("{s:o, s:s, s:o, s:o}", "name", ibf_json_text(result->name), "status",
                     ibf_case_status_name(result->status), "message",
                     ibf_json_text(result->message->str), "differences", differences);
}

static json_t *fuzz_case_json(const IbfCaseResult *result)
{
    json_t *row = json_pack("{s:s, s:s, s:i}", "name", result->name, "status",
                            ibf_case_status_name(result->status), "fabrics", (int)result->fabrics);
    if (result->fabrics)
        ibf_json_set(row, "{s:s, s:i, s:i, s:i, s:s, s:s}", "message", result->message->str,
                     "switches", (int)result->smallest.switches, "links",
                     (int)result->smallest.links, "hosts", (int)result->smallest.hosts, "topo",
                     result->smallest.topo, "roots", result->smallest.roots);
    if (result->smallest.command)
        json_object_set_new(row, "command", ibf_json_text(result->smallest.command));
    return row;
}

void ibf_regress_to_json(json_t *object, const IbfRegress *regress)
{
    json_t *rows = json_array();
    for (guint i = 0; i < regress->cases->len; i++)
        json_array_append_new(
            rows, (regress->engine ? fuzz_case_json : case_json)(regress->cases->pdata[i]));
    json_object_set_new(object, "cases", rows);
    if (regress->engine)
        ibf_json_set(object, "{s:o, s:i, s:i, s:i}", "engine", ibf_json_text(regress->engine),
                     "trials", (int)regress->trials, "failed", (int)regress->failed, "declined",
                     (int)regress->declined);
    else
        ibf_json_set(object, "{s:i, s:i, s:i}", "passed", (int)regress->passed, "failed",
                     (int)regress->failed, "updated", (int)regress->updated);
}
