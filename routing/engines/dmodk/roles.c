#include "routing/engines/dmodk/roles.h"

#include <string.h>

#include "ibsim/base/keys.h"

static uint64_t pack(uint32_t a, uint32_t b, uint32_t c, uint32_t item)
{
    return (uint64_t)a << 48 | (uint64_t)b << 32 | (uint64_t)c << 16 | item;
}

/* By switch: the lowest of the switches that it is joined to through its own tier and those above
 * (its group), or those below (its pod). by_tier rises. The caller frees it. */
static uint16_t *find_parts(const IbfPlane *plane, const uint16_t *tier, const uint64_t *by_tier,
                            bool above)
{
    const uint32_t count = plane->switch_count;
    g_autofree uint32_t *sets = ibf_sets_new(count);
    uint16_t *part = g_new0(uint16_t, count);
    for (uint32_t i = 0, done = 0; i < count; i++) {
        const uint16_t s = (uint16_t)by_tier[above ? count - 1 - i : i];
        IBF_EACH_LINK (link, plane, s)
            if (above ? tier[link->to] > tier[s] : tier[link->to] < tier[s])
                ibf_sets_join(sets, s, link->to);
        if (i + 1 < count && tier[(uint16_t)by_tier[above ? count - 2 - i : i + 1]] == tier[s])
            continue;
        for (; done <= i; done++) {
            const uint16_t member = (uint16_t)by_tier[above ? count - 1 - done : done];
            part[member] = (uint16_t)ibf_sets_find(sets, member);
        }
    }
    return part;
}

/* From the top down, sorts each tier by the place of the first switch of the pod above. */
static void sort_by_pod(IbfRoles *roles, const IbfPlane *plane, const uint16_t *tier,
                        const uint16_t *pod, uint64_t *by_tier)
{
    g_autofree uint16_t *place = g_new0(uint16_t, plane->switch_count);
    g_autofree uint16_t *hangs_at = g_new(uint16_t, plane->switch_count);
    for (uint32_t end = plane->switch_count, start = end; end > 0; end = start) {
        const uint16_t here = tier[(uint16_t)by_tier[end - 1]];
        for (; start > 0 && tier[(uint16_t)by_tier[start - 1]] == here; start--)
            hangs_at[pod[(uint16_t)by_tier[start - 1]]] = UINT16_MAX;
        for (uint32_t i = start; i < end; i++)
            IBF_EACH_LINK (link, plane, (uint16_t)by_tier[i])
                if (tier[link->to] > here)
                    hangs_at[pod[link->from]] = MIN(hangs_at[pod[link->from]], place[link->to]);
        for (uint32_t i = start; i < end; i++) {
            const uint16_t s = (uint16_t)by_tier[i];
            by_tier[i] = pack(0, hangs_at[pod[s]], pod[s], s);
        }
        ibf_sort_keys(by_tier + start, end - start);
        for (uint32_t i = start, first = start; i < end; i++) {
            first = by_tier[i] >> 16 == by_tier[first] >> 16 ? first : i;
            roles->by_pod[i] = (uint16_t)by_tier[i];
            place[roles->by_pod[i]] = (uint16_t)first;
        }
    }
}

/* Where a group has several switches in one pod, each has a role of its own. */
static void number_roles(IbfRoles *roles, const IbfPlane *plane, const uint16_t *tier)
{
    const uint32_t count = plane->switch_count;
    g_autofree uint64_t *keys = g_new(uint64_t, count);
    for (uint32_t s = 0; s < count; s++)
        keys[s] = pack(tier[s], 0, 0, s);
    ibf_sort_keys(keys, count);
    g_autofree uint16_t *group = find_parts(plane, tier, keys, true);
    g_autofree uint16_t *pod = find_parts(plane, tier, keys, false);
    sort_by_pod(roles, plane, tier, pod, keys);

    for (uint32_t s = 0; s < count; s++)
        keys[s] = pack(tier[s], tier[s] ? group[s] : 0, pod[s], s);
    ibf_sort_keys(keys, count);
    for (uint32_t i = 0, base = 0, role = 0; i < count; i++) {
        if (i && keys[i] >> 32 != keys[i - 1] >> 32)
            base = roles->count;
        role = i && keys[i] >> 16 == keys[i - 1] >> 16 ? role + 1 : base;
        roles->role[(uint16_t)keys[i]] = (uint16_t)role;
        roles->count = MAX(roles->count, role + 1);
    }
}

static void number_cables(IbfRoles *roles, const IbfPlane *plane)
{
    g_autofree uint8_t *seen = g_new0(uint8_t, plane->switch_count);
    for (uint32_t s = 0; s < plane->switch_count; s++) {
        IBF_EACH_LINK (link, plane, s)
            roles->cable[link - plane->links] = seen[link->to]++;
        IBF_EACH_LINK (link, plane, s)
            seen[link->to] = 0;
    }
}

enum {
    LINK_BITS = 24 /* below an uplink's role, cable and upper role, in its key */
};

static uint32_t run_length(const uint64_t *keys, uint32_t start, uint32_t end, unsigned shift)
{
    uint32_t i = start;
    while (i < end && keys[i] >> shift == keys[start] >> shift)
        i++;
    return i - start;
}

/* keys are the sorted uplinks of one role. Marks the switches that have unusual ones. */
static void number_positions(IbfRoles *roles, const IbfPlane *plane, const uint64_t *keys,
                             uint32_t count, bool *unusual)
{
    const uint32_t role = (uint32_t)(keys[0] >> 48);
    uint32_t most = 0, width = 0;
    for (uint32_t i = 0, run; i < count; i += run) {
        run = run_length(keys, i, count, LINK_BITS);
        most = MAX(most, run);
    }
    for (uint32_t i = 0, run; i < count; i += run) {
        run = run_length(keys, i, count, LINK_BITS);
        const bool usual = 2 * run > most && width < IBF_NO_POSITION;
        for (uint32_t j = i; j < i + run; j++) {
            const uint32_t link = keys[j] & ((1U << LINK_BITS) - 1);
            roles->position[link] = (uint8_t)width;
            unusual[plane->links[link].from] |= !usual;
        }
        if (usual)
            roles->above[roles->first[role] + width++] =
                (IbfCableEnd){(uint16_t)(keys[i] >> LINK_BITS), (uint8_t)(keys[i] >> 40)};
    }
    roles->first[role + 1] += width;
}

/* Positions go round the upper roles before they take a second cable to any. */
static void place_uplinks(IbfRoles *roles, const IbfPlane *plane, const uint16_t *tier)
{
    g_autofree uint64_t *keys = g_new(uint64_t, plane->link_count);
    g_autofree bool *unusual = g_new0(bool, plane->switch_count);
    uint32_t count = 0;
    for (uint32_t l = 0; l < plane->link_count; l++) {
        const IbfLink *link = &plane->links[l];
        if (tier[link->to] == tier[link->from] + 1)
            keys[count++] = (uint64_t)roles->role[link->from] << 48 |
                            (uint64_t)roles->cable[l] << 40 |
                            (uint64_t)roles->role[link->to] << LINK_BITS | l;
    }
    ibf_sort_keys(keys, count);
    for (uint32_t role = 0, i = 0; role < roles->count; role++) {
        roles->first[role + 1] = roles->first[role];
        if (i < count && keys[i] >> 48 == role) {
            const uint32_t run = run_length(keys, i, count, 48);
            number_positions(roles, plane, keys + i, run, unusual);
            i += run;
        }
    }
    for (uint32_t l = 0; l < plane->link_count; l++)
        if (unusual[plane->links[l].from])
            roles->position[l] = IBF_NO_POSITION;
}

void ibf_roles_init(IbfRoles *roles, const IbfPlane *plane, const IbfTiers *tiers, IbfArena *arena)
{
    *roles = (IbfRoles){
        .by_pod = IBF_NEW0(arena, uint16_t, plane->switch_count),
        .role = IBF_NEW0(arena, uint16_t, plane->switch_count),
        .cable = IBF_NEW0(arena, uint8_t, plane->link_count + 1),
        .position = IBF_NEW(arena, uint8_t, plane->link_count + 1),
        .first = IBF_NEW0(arena, uint32_t, plane->switch_count + 1),
        .above = IBF_NEW(arena, IbfCableEnd, plane->link_count + 1),
    };
    memset(roles->position, IBF_NO_POSITION, plane->link_count);
    number_roles(roles, plane, tiers->tier);
    number_cables(roles, plane);
    place_uplinks(roles, plane, tiers->tier);
}
