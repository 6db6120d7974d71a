/* VL15 drops data. Few tables map an SL in use to it, so quick walks may ask once and ignore VLs.
 */
#pragma once

#include "ibsim/routing.h"

/* If this is false, VL15 drops no packet between hosts, nor with from_switches any that a switch
 * sends. O(SL-to-VL tables + path SLs). */
bool ibf_tables_may_drop(const IbfPlane *plane, const IbfTables *tables, bool from_switches);
