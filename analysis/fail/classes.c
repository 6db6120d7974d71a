#include "analysis/fail/classes.h"

#include "ibsim/base/arrays.h"
#include "ibsim/base/text/names.h"

bool ibf_classes_set_repair_time(IbfFaultLog *log, const char *text, GError **error)
{
    const char *equals = strrchr(text, '='), *number = equals ? equals + 1 : text;
    char *end;
    const double days = g_ascii_strtod(number, &end);
    if (*end || !(days > 0 && days <= IBF_MAX_DAYS))
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "--repair-days takes DAYS or CLASS=DAYS, above 0, not '%s'", text);
    g_autofree char *name = g_strndup(text, equals ? (size_t)(equals - text) : 0);
    IbfSuggestion suggestion = {.word = name};
    bool found = !equals;
    IBF_EACH (IbfFaultClass *, class, log->classes) {
        const bool named = ibf_name_equal(name, class->name);
        if (equals ? named : class->repair_days == 0)
            class->repair_days = days;
        found |= named;
        ibf_suggestion_offer(&suggestion, class->name);
    }
    return found || ibf_set_error(error, IBF_ERROR_USAGE, "the statistics have no class '%s'%s",
                                  name, ibf_suggestion_hint(&suggestion).text);
}

bool ibf_classes_set_part(IbfFaultLog *log, const char *text, GError **error)
{
    const char *equals = strrchr(text, '=');
    g_autofree char *name = g_strstrip(g_strndup(text, equals ? (size_t)(equals - text) : 0));
    g_autofree char *part = g_strstrip(g_strdup(equals ? equals + 1 : text));
    const IbfTakes kind = ibf_name_place(part, ibf_takes_names);
    if (kind == IBF_TAKES_UNKNOWN) {
        g_autofree char *all = g_strjoinv(", ", (char **)ibf_takes_names);
        return ibf_set_error(error, IBF_ERROR_USAGE, "the part in --takes is one of %s, not '%s'",
                             all, part);
    }
    IbfSuggestion suggestion = {.word = name};
    bool found = !equals;
    IBF_EACH (IbfFaultClass *, class, log->classes) {
        g_autofree char *full = g_strconcat(class->level, "/", class->name, NULL);
        const bool named = ibf_name_equal(name, class->name) || ibf_name_equal(name, full);
        if (equals ? named : class->takes == IBF_TAKES_UNKNOWN)
            class->takes = kind;
        found |= named;
        ibf_suggestion_offer(&suggestion, class->name);
    }
    return found ||
           ibf_set_error(error, IBF_ERROR_USAGE, "--takes: the faults have no class '%s'%s", name,
                         ibf_suggestion_hint(&suggestion).text);
}
