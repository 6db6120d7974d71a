/* What the balanced engine needs to know of a plane, worked out once. */
#pragma once

#include "routing/engine.h"

typedef struct {
    const IbfRouteTask *task;
    const IbfPlane *plane;
    /* By link: the fastest link's rate over its own. Its strain is its load times this. */
    double *slowness;
    bool one_rate;

    /* An adapter has one lane for a LID, whichever port it sends from. So switches that share an
     * adapter are mates, and their paths to a LID need a lane in common. */
    uint16_t *next_mate; /* by switch: a ring, of itself alone for most */
    uint16_t *ring;      /* by switch: the number of that ring */
    uint32_t ring_count;

    uint32_t most_lids; /* of one host */
} IbfSite;

void ibf_site_init(IbfSite *site, const IbfRouteTask *task);
void ibf_site_clear(IbfSite *site);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfSite, ibf_site_clear)

/* Has the user asked to stop? Every step of the search then returns at once. */
bool ibf_site_is_stopped(const IbfSite *site);

/* The load of the task's tables, by link. Sets `worst` to the highest strain. O(switches x LIDs).
 * The caller frees the result. */
uint64_t *ibf_site_load_new(const IbfSite *site, double *worst);

/* A strain that no routing can stay below. `achieved` is that of some routing, or 0. */
double ibf_site_least_strain(const IbfSite *site, double achieved);
