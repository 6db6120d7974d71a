#include "commands/call/model.h"

#include "ibsim/base/text/names.h"

const IbfOption ibf_option_model = {
    .name = "model",
    .type = IBF_OPTION_TEXT,
    .value_name = "NAME",
    .help = "fair: max-min fair rates (default); count: equal parts of each link, as in eBB",
};

bool ibf_call_model(const IbfCall *call, IbfTrafficModel *model, GError **error)
{
    const char *name = ibf_call_text(call, "model", "fair");
    *model = ibf_name_equal(name, "count") ? IBF_MODEL_COUNT : IBF_MODEL_FAIR;
    return *model == IBF_MODEL_COUNT || ibf_name_equal(name, "fair") ||
           ibf_set_error(error, IBF_ERROR_USAGE, "--model is fair or count, not '%s'", name);
}
