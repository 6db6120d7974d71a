#include "ibsim/systems/adapters.h"

#include <string.h>

#include "ibsim/base/text/text.h"

enum {
    MAX_ORDINAL = 255
};

uint32_t ibf_adapter_ordinal(const char *chip)
{
    static const char *const from_zero[] = {"mlx5_", "mlx4_", "mthca", "hfi1_", "qib"};
    uint32_t number;
    for (size_t i = 0; i < G_N_ELEMENTS(from_zero); i++)
        if (g_str_has_prefix(chip, from_zero[i]) &&
            ibf_parse_decimal(chip + strlen(from_zero[i]), MAX_ORDINAL - 1, &number))
            return number + 1;
    return *chip == 'U' && ibf_parse_decimal(chip + 1, MAX_ORDINAL, &number) ? number : 0;
}

static int compare_nodes(gconstpointer a, gconstpointer b)
{
    return strverscmp((*(const IbfNode *const *)a)->name, (*(const IbfNode *const *)b)->name);
}

void ibf_adapters_sort(GPtrArray *nodes)
{
    g_ptr_array_sort(nodes, compare_nodes);
}

bool ibf_system_is_named(const IbfFabric *fabric, IbfSystemId system)
{
    const char *dash = strrchr(fabric->systems[system].name, '-');
    uint64_t guid;
    return !dash || strlen(dash + 1) != 16 || !ibf_parse_hex(dash + 1, &guid);
}
