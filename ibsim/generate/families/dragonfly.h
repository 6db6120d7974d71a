/* The global cables of both kinds of dragonfly. */
#pragma once

#include "ibsim/generate/family.h"

typedef struct {
    uint32_t count;
    uint32_t gateways; /* switches of a group that take global cables */
    uint32_t ports;    /* that each has for them */
} IbfGroups;

/* Fails if some pair of groups would have no cable. */
bool ibf_groups_check(const IbfGroups *groups, GError **error);

/* Gives every pair of groups the same number of cables, as many as fit. The gateways of group g
 * have consecutive ids from first + g * stride. */
void ibf_groups_join(const IbfGroups *groups, IbfBuilder *builder, IbfNodeId first,
                     uint32_t stride);

/* Adds switches called "group01-ROLE01" and so on, group by group. Returns the first. */
IbfNodeId ibf_groups_add_switches(const IbfGroups *groups, IbfBuilder *builder, const char *role,
                                  uint32_t per_group);
