#include "ibsim/generate/recipe.h"

#include <math.h>
#include <string.h>

#include "ibsim/base/text/list.h"
#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"

static const char *const rate_names[] = {"rate", "hostrate"};

uint32_t ibf_family_find_parameter(const IbfFamily *family, const char *name)
{
    for (uint32_t i = 0; i < IBF_MAX_PARAMETERS && family->parameters[i].name; i++) {
        const IbfParameter *parameter = &family->parameters[i];
        if (ibf_name_equal(name, parameter->name) ||
            (parameter->alias && ibf_name_equal(name, parameter->alias)))
            return i;
    }
    return IBF_NONE;
}

/* A size too long for 32 bits is only one more size that is too large. */
static bool parse_size(const char *text, uint32_t *number)
{
    if (!ibf_parse_decimal(text, UINT32_MAX, number))
        *number = UINT32_MAX;
    return *text && text[strspn(text, "0123456789")] == '\0';
}

static bool parse_list(const char *text, IbfValue *value)
{
    g_auto(GStrv) words = g_strsplit_set(text, "xX", IBF_MAX_LIST);
    for (; words[value->length]; value->length++)
        if (!parse_size(g_strstrip(words[value->length]), &value->list[value->length]))
            return false;
    return value->length > 0;
}

static bool parse_ratio(const char *text, double *ratio)
{
    char *end;
    *ratio = g_ascii_strtod(text, &end);
    if (*end == ':')
        *ratio /= g_ascii_strtod(end + 1, &end);
    return !*end && isfinite(*ratio) && *ratio >= 1;
}

static bool parse_choice(const IbfParameter *parameter, const char *text, IbfValue *value,
                         GError **error)
{
    for (value->number = 0; parameter->choices[value->number]; value->number++)
        if (ibf_name_equal(text, parameter->choices[value->number]))
            return true;
    g_autofree char *all = g_strjoinv(", ", (char **)parameter->choices);
    return ibf_set_error(error, IBF_ERROR_USAGE, "%s must be one of %s, not '%s'", parameter->name,
                         all, text);
}

static bool parse_value(const IbfParameter *parameter, const char *text, IbfValue *value,
                        GError **error)
{
    const char *form = NULL;
    if (parameter->type == IBF_PARAMETER_CHOICE)
        return parse_choice(parameter, text, value, error);
    if (parameter->type == IBF_PARAMETER_SIZE && !parse_size(text, &value->number))
        form = "a whole number";
    if (parameter->type == IBF_PARAMETER_NUMBER &&
        !ibf_parse_decimal(text, UINT32_MAX, &value->number))
        form = "a whole number below 2^32";
    if (parameter->type == IBF_PARAMETER_LIST && !parse_list(text, value))
        form = "up to 15 whole numbers, as in 4x6x8";
    if (parameter->type == IBF_PARAMETER_RATIO && !parse_ratio(text, &value->ratio))
        form = "a ratio of at least 1, such as 2, 1.5 or 3:1";
    return !form || ibf_set_error(error, IBF_ERROR_USAGE, "%s must be %s, not '%s'",
                                  parameter->name, form, text);
}

static bool fail_unknown(const IbfFamily *family, const char *name, GError **error)
{
    IbfSuggestion suggestion = {.word = name};
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint32_t i = 0; i < IBF_MAX_PARAMETERS && family->parameters[i].name; i++) {
        ibf_suggestion_offer(&suggestion, family->parameters[i].name);
        g_string_append_printf(names, "%s, ", family->parameters[i].name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(rate_names); i++)
        ibf_suggestion_offer(&suggestion, rate_names[i]);
    return ibf_set_error(error, IBF_ERROR_USAGE, "%s takes %srate and hostrate, but no '%s'%s",
                         family->name, names->str, name, ibf_suggestion_hint(&suggestion).text);
}

static bool fail_twice(const char *name, GError **error)
{
    return ibf_set_error(error, IBF_ERROR_USAGE, "%s is given twice", name);
}

/* No link is sold as "25G" or "50G", so such a figure is a lane's. */
static bool parse_rate(IbfRecipe *recipe, const char *text, IbfSpeed generation, IbfRate *rate)
{
    const bool whole = ibf_rate_parse_link(text, generation, rate);
    const IbfSpeed lane = g_ascii_isdigit(*text) ? ibf_speed_parse(text) : IBF_SPEED_UNKNOWN;
    if (!lane || (whole && rate->width == 4) || ibf_rate_nominal_gbps(*rate) >= 100)
        return whole;
    *rate = (IbfRate){.speed = (uint8_t)lane};
    recipe->lane_speed = lane;
    return true;
}

static bool parse_setting(IbfRecipe *recipe, const char *name, const char *text, GError **error)
{
    IbfRate *const rates[] = {&recipe->rate, &recipe->host_rate};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        if (!ibf_name_equal(name, rate_names[i]))
            continue;
        if (rates[i]->width || rates[i]->speed)
            return fail_twice(name, error);
        return parse_rate(recipe, text, IBF_SPEED_UNKNOWN, rates[i]) ||
               ibf_set_error(
                   error, IBF_ERROR_USAGE,
                   "%s must be a speed from SDR to XDR, as in HDR, 2xNDR or 400G, not '%s'",
                   rate_names[i], text);
    }
    const uint32_t place = ibf_family_find_parameter(recipe->family, name);
    if (place == IBF_NONE)
        return fail_unknown(recipe->family, name, error);
    const IbfParameter *parameter = &recipe->family->parameters[place];
    if (recipe->values[place].given)
        return fail_twice(parameter->name, error);
    recipe->values[place].given = true;
    return parse_value(parameter, text, &recipe->values[place], error);
}

bool ibf_recipe_parse(IbfRecipe *recipe, const IbfFamily *family, const char *settings,
                      GError **error)
{
    *recipe = (IbfRecipe){.family = family};
    for (size_t i = 0; i < IBF_MAX_PARAMETERS; i++)
        recipe->values[i] = (IbfValue){.number = family->parameters[i].fallback, .ratio = 1};
    g_auto(GStrv) words = ibf_split_list(settings);
    const char *host_rate = NULL;
    for (char **word = words; *word; word++) {
        if (!**word)
            continue;
        char *equals = strchr(*word, '=');
        if (!equals)
            return ibf_set_error(error, IBF_ERROR_USAGE, "'%s' is not name=value, as in %s:%s",
                                 *word, family->name, family->example);
        *equals = '\0';
        if (!parse_setting(recipe, g_strstrip(*word), g_strstrip(equals + 1), error))
            return false;
        if (ibf_name_equal(*word, "hostrate"))
            host_rate = equals + 1;
    }
    /* Hosts at 100G on HDR switches have HDR100, whichever setting comes first. */
    if (host_rate)
        parse_rate(recipe, host_rate, recipe->rate.speed, &recipe->host_rate);
    for (size_t i = 0; i < IBF_MAX_PARAMETERS; i++)
        if (family->parameters[i].required && !recipe->values[i].given)
            return ibf_set_error(error, IBF_ERROR_USAGE, "%s is missing, as in %s:%s",
                                 family->parameters[i].name, family->name, family->example);
    return true;
}
