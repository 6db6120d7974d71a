/* The compute fabric of an NVIDIA DGX SuperPOD, sized as in NVIDIA's reference architectures. */
#include "ibsim/generate/families/rail.h"

enum {
    MODEL,
    UNITS
};

enum {
    RAILS = 8
};

typedef struct {
    const char *switch_type;
    uint32_t radix; /* a unit has half as many servers */
    IbfSpeed speed;
    uint32_t left_out; /* servers of the whole pod whose place goes to its management */
} Model;

static const char *const model_names[] = {"h100", "b200", "b300", NULL};
static const Model models[] = {
    {"MQM9700", 64, IBF_SPEED_NDR, 1},
    {"MQM9700", 64, IBF_SPEED_NDR, 0},
    {"Q3400", 144, IBF_SPEED_XDR, 0},
};

static IbfRailCluster cluster_of(const IbfValue *values)
{
    const Model *model = &models[values[MODEL].number];
    return (IbfRailCluster){values[UNITS].number * (model->radix / 2) - model->left_out, RAILS, 1,
                            model->radix, 1};
}

static bool measure(const IbfValue *values, IbfSize *size, GError **error)
{

    return ibf_rail_cluster_measure(cluster_of(values), size, error);
}

static void build(const IbfValue *values, IbfBuilder *builder)
{
    const Model *model = &models[values[MODEL].number];
    builder->switch_type = model->switch_type;
    builder->usual_rate.speed = (uint8_t)model->speed;

    ibf_rail_cluster_build(cluster_of(values), builder);
}

const IbfFamily ibf_family_superpod = {
    .name = "superpod",
    .example = "model=b200,units=4",
    .parameters =
        {
            [MODEL] = {.name = "model",
                       .type = IBF_PARAMETER_CHOICE,
                       .choices = model_names,
                       .required = true},
            [UNITS] = {.name = "units", .min = 1, .required = true},
        },
    .measure = measure,
    .build = build,
};
