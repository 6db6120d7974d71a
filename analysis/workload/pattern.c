#include "analysis/workload/pattern.h"

#include "ibsim/base/error.h"
#include "ibsim/base/text/names.h"

static const IbfPattern *const patterns[] = {
    &ibf_pattern_bisection,        &ibf_pattern_shift, &ibf_pattern_alltoall, &ibf_pattern_incast,
    &ibf_pattern_stencil,          &ibf_pattern_gex,   &ibf_pattern_ring,     &ibf_pattern_tree,
    &ibf_pattern_halving_doubling, &ibf_pattern_sharp,
};

const IbfPattern *ibf_pattern_at(unsigned index)
{
    return index < G_N_ELEMENTS(patterns) ? patterns[index] : NULL;
}

const IbfPattern *ibf_pattern_find(const char *name, GError **error)
{
    IbfSuggestion suggestion = {.word = name};
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (ibf_name_equal(name, patterns[i]->name))
            return patterns[i];
        ibf_suggestion_offer(&suggestion, patterns[i]->name);
        g_string_append_printf(names, "%s%s", i ? ", " : "", patterns[i]->name);
    }
    return ibf_null_error(error, IBF_ERROR_USAGE, "no pattern '%s' among %s%s", name, names->str,
                          ibf_suggestion_hint(&suggestion).text);
}

const char *ibf_pattern_name(const IbfPattern *pattern)
{
    return pattern->name;
}

const char *ibf_pattern_summary(const IbfPattern *pattern)
{
    return pattern->summary;
}
