#include "commands/fail/modes.h"
#include "ibsim/base/error.h"

bool ibf_fail_run_timelines(const IbfFailTask *task G_GNUC_UNUSED, GError **error)
{
    return ibf_fail(error, IBF_ERROR_USAGE, "--trace and --rates are not built yet");
}
