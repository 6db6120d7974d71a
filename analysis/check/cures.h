/* Other routings of the same fabric that do better than the one that was checked. */
#pragma once

#include "analysis/check/check.h"
#include "routing/engine.h"

/* A routing that was made, and passed the check. */
typedef struct {
    IbfRoutingSummary routing; /* its texts last as long as the engine; lanes is 0 for no cure */
    uint64_t max_link_load;
    bool first_switch_is_root; /* of each plane, in place of the roots in the options */
} IbfCure;

typedef struct {
    IbfCure found[2]; /* one that OpenSM makes, and one that ibfab does */
    unsigned count;
} IbfCures;

/* If the check found a credit loop, looks for engines that have none on one lane, which is all that
 * a stock OpenSM can be given. Adds a note for each. It routes and checks up to three times. */
IbfCures ibf_find_cures(const IbfCheck *check, const IbfFabric *fabric,
                        IbfRouteOptions route_options, IbfCheckOptions options,
                        IbfFindings *findings);

/* The evidence of such a note. */
json_t *ibf_cure_json(const IbfCure *cure, const IbfFabric *fabric, const IbfGraph *graph);

/* Routes again with the lanes that hardware usually has, unless that cannot be better. It is a cure
 * if it passes where the check did not, or lowers the worst load. The check must have its bound. */
IbfCure ibf_try_more_lanes(const IbfCheck *check, const IbfFabric *fabric, const IbfEngine *engine,
                           IbfRouteOptions route_options, IbfCheckOptions options);
