#include "ibsim/generate/generate.h"

#include <string.h>

#include "ibsim/base/error.h"
#include "ibsim/base/files/source.h"
#include "ibsim/base/text/names.h"
#include "ibsim/generate/recipe.h"

static const IbfFamily *const families[] = {
    &ibf_family_fattree,   &ibf_family_pgft,      &ibf_family_rail,           &ibf_family_superpod,
    &ibf_family_qsnet,     &ibf_family_dragonfly, &ibf_family_dragonfly_plus, &ibf_family_torus,
    &ibf_family_mesh,      &ibf_family_hypercube, &ibf_family_hyperx,         &ibf_family_slimfly,
    &ibf_family_jellyfish,
};

static const IbfFamily *find_family(const char *text, GError **error)
{
    g_autofree char *name = g_strstrip(g_strndup(text, strcspn(text, ":")));
    IbfSuggestion suggestion = {.word = name};
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        if (ibf_name_equal(name, families[i]->name))
            return families[i];
        ibf_suggestion_offer(&suggestion, families[i]->name);
        g_string_append_printf(names, "%s%s", i ? ", " : "", families[i]->name);
    }
    return ibf_null_error(error, IBF_ERROR_USAGE,
                          "there is no such file, and '%s' is none of the generators (%s)%s", name,
                          names->str, ibf_suggestion_hint(&suggestion).text);
}

bool ibf_is_generator(const char *text, const char *directory)
{
    const char *colon = strchr(text, ':');
    const bool has_settings = colon && strchr(colon, '=') && !strchr(text, '/');
    const bool known = find_family(text, NULL) != NULL;
    if (known == has_settings)
        return known;
    g_autofree char *path = ibf_path_in(directory, text);
    return !g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static bool prepare(IbfRecipe *recipe, const char *text, IbfSize *size, GError **error)
{
    const IbfFamily *family = find_family(text, error);
    const char *colon = strchr(text, ':');
    if (!family || !ibf_recipe_parse(recipe, family, colon ? colon + 1 : "", error))
        return false;
    g_autoptr(GError) cause = NULL;
    if (ibf_recipe_measure(recipe, size, &cause))
        return true;
    g_autofree char *nearest = error ? ibf_recipe_nearest(recipe) : g_strdup("");
    return ibf_set_error(error, cause->code, "%s%s%s", cause->message,
                         *nearest ? "; nearest possible: " : "", nearest);
}

bool ibf_generator_size(const char *text, IbfSize *size, GError **error)
{
    IbfRecipe recipe;
    return prepare(&recipe, text, size, error);
}

IbfFabric *ibf_generate(const char *text, GError **error)
{
    IbfRecipe recipe;
    IbfSize size;
    if (!prepare(&recipe, text, &size, error)) {
        g_prefix_error(error, "%s: ", text);
        return NULL;
    }
    g_auto(IbfBuilder) builder = {
        .usual_rate = {.width = 4, .speed = IBF_SPEED_NDR},
        .fabric = ibf_fabric_new(),
        .catalogue = ibf_catalogue_new(),
        .rate = recipe.rate,
        .host_rate = recipe.host_rate,
        .radix = ibf_recipe_radix(&recipe, &size),
        .last_port = g_byte_array_new(),
    };
    builder.fabric->source = ibf_fabric_keep(builder.fabric, text);
    builder.fabric->format = "generator";
    if (recipe.lane_speed)
        ibf_findings_add(builder.fabric->findings, IBF_SEVERITY_WARNING, "lane-rate",
                         "%s: %sG is read as each lane's rate, which is %s; one lane is 1x%s", text,
                         ibf_speed_lane_name(recipe.lane_speed), ibf_speed_name(recipe.lane_speed),
                         ibf_speed_name(recipe.lane_speed));
    recipe.family->build(recipe.values, &builder);
    if (builder.error) {
        g_propagate_prefixed_error(error, g_steal_pointer(&builder.error), "%s: ", text);
        return NULL;
    }
    return g_steal_pointer(&builder.fabric);
}
