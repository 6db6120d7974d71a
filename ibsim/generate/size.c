/* Whether a recipe can be built, and the nearest ones that can. */
#include "ibsim/generate/recipe.h"

/* Low enough for the families to multiply a size by a number of ports in 32 bits. */
enum {
    MAX_SIZE = 1 << 22
};

static bool check_range(const IbfParameter *parameter, uint32_t number, GError **error)
{
    if (number < parameter->min)
        return ibf_set_error(error, IBF_ERROR_USAGE, "%s must be at least %u", parameter->name,
                             parameter->min);
    if (parameter->max && number > parameter->max)
        return ibf_set_error(error, IBF_ERROR_LIMIT, "%s must be at most %u", parameter->name,
                             parameter->max);
    if (number > MAX_SIZE && parameter->type != IBF_PARAMETER_NUMBER)
        return ibf_set_error(error, IBF_ERROR_LIMIT,
                             "%s is far too large: a subnet has only %d LIDs", parameter->name,
                             IBF_MAX_LID);
    return true;
}

static bool check_ranges(const IbfRecipe *recipe, GError **error)
{
    for (size_t i = 0; i < IBF_MAX_PARAMETERS; i++) {
        const IbfParameter *parameter = &recipe->family->parameters[i];
        const IbfValue *value = &recipe->values[i];
        if (value->given && !value->length && !check_range(parameter, value->number, error))
            return false;
        for (uint32_t k = 0; k < value->length; k++)
            if (!check_range(parameter, value->list[k], error))
                return false;
    }
    return true;
}

/* 0 if the switches are as large as they need to be. */
static unsigned stated_radix(const IbfRecipe *recipe)
{
    const uint32_t place = ibf_family_find_parameter(recipe->family, "radix");
    return place == IBF_NONE ? 0 : recipe->values[place].number;
}

unsigned ibf_recipe_radix(const IbfRecipe *recipe, const IbfSize *size)
{
    return MAX(stated_radix(recipe), (unsigned)size->ports);
}

bool ibf_recipe_measure(const IbfRecipe *recipe, IbfSize *size, GError **error)
{
    if (!check_ranges(recipe, error) || !recipe->family->measure(recipe->values, size, error))
        return false;
    if (size->switches + size->hosts > IBF_MAX_LID)
        return ibf_set_error(
            error, IBF_ERROR_LIMIT,
            "%.15g switches and %.15g hosts need %.15g LIDs, but a subnet has only %d",
            size->switches, size->hosts, size->switches + size->hosts, IBF_MAX_LID);
    const unsigned radix = stated_radix(recipe);
    if (radix && size->ports > radix)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "a switch needs %.15g ports, but the radix is %u", size->ports, radix);
    if (size->ports > IBF_MAX_NODE_PORTS)
        return ibf_set_error(error, IBF_ERROR_LIMIT,
                             "a switch needs %.15g ports, but may have only %d", size->ports,
                             IBF_MAX_NODE_PORTS);
    return true;
}

static bool is_possible(const IbfRecipe *recipe)
{
    IbfSize size;
    return ibf_recipe_measure(recipe, &size, NULL);
}

static void append_setting(GString *text, const char *separator, const IbfRecipe *recipe,
                           size_t place)
{
    const IbfValue *value = &recipe->values[place];
    g_string_append_printf(text, "%s%s=%u", text->len ? separator : "",
                           recipe->family->parameters[place].name,
                           value->length ? value->list[0] : value->number);
    for (uint32_t k = 1; k < value->length; k++)
        g_string_append_printf(text, "x%u", value->list[k]);
}

/* No size that is possible passes the LIDs of a subnet. */
static uint32_t highest_of(const IbfParameter *parameter)
{
    return parameter->max ? MIN(parameter->max, IBF_MAX_LID) : IBF_MAX_LID;
}

/* Offers the nearest possible number on each side. */
static void vary_number(GString *text, IbfRecipe trial, size_t place)
{
    const IbfParameter *parameter = &trial.family->parameters[place];
    uint32_t *number = &trial.values[place].number;
    const uint32_t highest = highest_of(parameter), asked = MIN(*number, highest + 1);
    trial.values[place].given = true;
    bool found = false;
    for (*number = asked; !found && *number > parameter->min; found = is_possible(&trial))
        --*number;
    if (found)
        append_setting(text, " or ", &trial, place);
    found = false;
    for (*number = asked; !found && *number < highest; found = is_possible(&trial))
        ++*number;
    if (found)
        append_setting(text, " or ", &trial, place);
}

/* Sizes that the user gave, and the least that each may be. */
typedef struct {
    uint32_t *numbers[IBF_MAX_PARAMETERS * IBF_MAX_LIST];
    uint32_t least[IBF_MAX_PARAMETERS * IBF_MAX_LIST];
    size_t count;
} Sizes;

static void gather_sizes(Sizes *sizes, IbfRecipe *trial, size_t place)
{
    const IbfParameter *parameter = &trial->family->parameters[place];
    IbfValue *value = &trial->values[place];
    const bool single = value->given && parameter->type == IBF_PARAMETER_SIZE;
    for (uint32_t k = 0; k < (single ? 1 : value->length); k++) {
        uint32_t *number = single ? &value->number : &value->list[k];
        *number = CLAMP(*number, parameter->min, highest_of(parameter));
        sizes->numbers[sizes->count] = number;
        sizes->least[sizes->count++] = parameter->min;
    }
}

/* Takes one from the largest of the sizes, which lie in trial, until that is possible. */
static bool shrink(const Sizes *sizes, const IbfRecipe *trial)
{
    while (!is_possible(trial)) {
        uint32_t *largest = NULL;
        for (size_t i = 0; i < sizes->count; i++)
            if (*sizes->numbers[i] > sizes->least[i] &&
                (!largest || *sizes->numbers[i] >= *largest))
                largest = sizes->numbers[i];
        if (!largest)
            return false;
        --*largest;
    }
    return true;
}

static void vary_list(GString *text, IbfRecipe trial, size_t place)
{
    Sizes sizes = {.count = 0};
    gather_sizes(&sizes, &trial, place);
    if (shrink(&sizes, &trial))
        append_setting(text, " or ", &trial, place);
}

/* For when no one change is enough. The radix is the hardware at hand, so it stays if it can. */
static void vary_all(GString *text, IbfRecipe trial)
{
    const uint32_t radix = ibf_family_find_parameter(trial.family, "radix");
    const bool keep_radix = radix != IBF_NONE && check_range(&trial.family->parameters[radix],
                                                             trial.values[radix].number, NULL);
    Sizes sizes = {.count = 0};
    bool varied[IBF_MAX_PARAMETERS];
    for (size_t place = 0; place < IBF_MAX_PARAMETERS; place++) {
        const size_t before = sizes.count;
        if (place != radix || !keep_radix)
            gather_sizes(&sizes, &trial, place);
        varied[place] = sizes.count > before;
    }
    if (!shrink(&sizes, &trial))
        return;
    for (size_t place = 0; place < IBF_MAX_PARAMETERS; place++)
        if (varied[place])
            append_setting(text, ",", &trial, place);
}

char *ibf_recipe_nearest(const IbfRecipe *recipe)
{
    GString *text = g_string_new(NULL);
    for (size_t place = 0; place < IBF_MAX_PARAMETERS; place++) {
        const IbfValue *value = &recipe->values[place];
        if (value->length)
            vary_list(text, *recipe, place);
        else if (recipe->family->parameters[place].type == IBF_PARAMETER_SIZE &&
                 (value->given || value->number))
            vary_number(text, *recipe, place);
    }
    if (!text->len)
        vary_all(text, *recipe);
    return g_string_free(text, FALSE);
}
