#include "analysis/path/drops.h"

#include <string.h>

static bool is_in_use(const IbfTables *tables, unsigned sl)
{
    const IbfPathSls *paths = &tables->paths;
    return paths->sls ? memchr(paths->sls, (int)sl, paths->row_count * tables->stride) != NULL
                      : !sl;
}

bool ibf_tables_may_drop(const IbfPlane *plane, const IbfTables *tables, bool from_switches)
{
    unsigned unsent = 0;
    for (uint32_t host = 0; tables->unsent_sls && host < plane->host_count; host++)
        unsent |= tables->unsent_sls[host];
    uint64_t dropped = 0; /* bit 4n: some switch maps SL n to VL15 */
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        const uint64_t *map = tables->lane_maps ? tables->lane_maps[sw] : NULL;
        const unsigned ports = plane->switches[sw].port_count + 1U;
        dropped |= (uint64_t)!map << 4 * IBF_MAX_LANES;
        for (unsigned i = from_switches ? 0 : ports; map && i < ports * ports; i++)
            dropped |= i % ports ? map[i] & map[i] >> 1 & map[i] >> 2 & map[i] >> 3 : 0;
    }
    for (unsigned sl = 0; sl < IBF_SL_COUNT; sl++)
        if ((unsent >> sl | dropped >> 4 * sl) & 1 && is_in_use(tables, sl))
            return true;
    return false;
}
