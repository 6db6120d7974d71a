/* Shortest legal paths, by dynamic programming over the order. A pass from the last switch to the
 * first finds the paths that only descend. A pass from the first to the last then lets each switch
 * climb to an earlier one, whose path is settled by then. Both work on a block of targets at once,
 * one in each element of a vector. */
#include "routing/paths/up_down.h"

#include "ibsim/base/arena.h"
#include "ibsim/base/monitor.h"

enum {
    TARGETS = IBF_UP_DOWN_TARGETS,
    FAR = UINT16_MAX - 2, /* no path; one more, or all bits set, equals no length */
    GROUP = 16,           /* links whose bits are gathered in elements as narrow as a length */
};

typedef struct {
    const IbfPlane *plane;
    uint16_t *place; /* by switch: its index in the order */
    /* By switch and target: the links on its path; and the same if the path only descends. */
    uint16_t (*length)[TARGETS], (*descent)[TARGETS];
} Paths;

enum {
    VECTORS = TARGETS * sizeof(uint16_t) / sizeof(IbfLengths)
};

/* Unrolled, these loops keep their small arrays in registers. A comparison gives -1 for true. */
#define EACH_VECTOR _Pragma("GCC unroll 4") for (size_t v = 0; v < VECTORS; v++)
#define CHOOSE(mask, yes, no) (((IbfLengths)(mask) & ((yes) ^ (no))) ^ (no))

IBF_INLINE void measure_descent(const Paths *paths, uint32_t sw, uint32_t first)
{
    const IbfLengths zero = {0};
    IbfLengths least[VECTORS];
    EACH_VECTOR
        least[v] = zero + (FAR - 1);
    IBF_EACH_LINK (link, paths->plane, sw) {
        const IbfLengths *descent = (const IbfLengths *)paths->descent[link->to];
        if (paths->place[link->to] > paths->place[sw])
            EACH_VECTOR
                least[v] = CHOOSE(descent[v] < least[v], descent[v], least[v]);
    }
    EACH_VECTOR ((IbfLengths *)paths->descent[sw])
        [v] = least[v] + 1;
    if (sw - first < TARGETS)
        paths->descent[sw][sw - first] = 0;
}

/* A table cannot tell where a packet came from, so a switch that others descend through must not
 * climb. It is held to that only if descending is shorter, or an earlier switch counts on it. */
IBF_INLINE void settle(const Paths *paths, uint32_t sw)
{
    IbfLengths *length = (IbfLengths *)paths->length[sw];
    IbfLengths *descent = (IbfLengths *)paths->descent[sw];
    const IbfLengths zero = {0}, far = zero + FAR;
    IbfLengths climb[VECTORS], farther[VECTORS], needed[VECTORS];
    EACH_VECTOR {
        climb[v] = far;
        farther[v] = descent[v] + 1;
        needed[v] = zero;
    }
    IBF_EACH_LINK (link, paths->plane, sw) {
        const IbfLengths *theirs = (const IbfLengths *)paths->length[link->to];
        const IbfLengths *down = (const IbfLengths *)paths->descent[link->to];
        if (paths->place[link->to] < paths->place[sw])
            EACH_VECTOR {
                climb[v] = CHOOSE(theirs[v] < climb[v], theirs[v], climb[v]);
                needed[v] |= (IbfLengths)(down[v] == farther[v]);
            }
    }
    EACH_VECTOR {
        const IbfLengths descends = needed[v] | (IbfLengths)(descent[v] <= climb[v]);
        length[v] = CHOOSE(descends, descent[v], climb[v] + 1);
        descent[v] = CHOOSE(descends, descent[v], far);
    }
}

IBF_VECTORISED static void measure_paths(const Paths *paths, const uint16_t *order, uint32_t first)
{
    for (uint32_t i = paths->plane->switch_count; i-- > 0;)
        measure_descent(paths, order[i], first);
    for (uint32_t i = 0; i < paths->plane->switch_count; i++)
        settle(paths, order[i]);
}

/* For each target, a bit for each of a group of links that the switch may take. */
IBF_INLINE void gather(const Paths *paths, uint32_t sw, const IbfLink *links, unsigned count,
                       IbfLengths *gathered)
{
    IbfLengths below[VECTORS], above[VECTORS], found[VECTORS];
    EACH_VECTOR {
        below[v] = ((const IbfLengths *)paths->length[sw])[v] - 1;
        above[v] = below[v] | (IbfLengths)(((const IbfLengths *)paths->descent[sw])[v] != FAR);
        found[v] = (IbfLengths){0};
    }
    while (count--) {
        const uint16_t to = links[count].to;
        if (paths->place[to] < paths->place[sw])
            EACH_VECTOR
                found[v] +=
                    found[v] - (IbfLengths)(((const IbfLengths *)paths->length[to])[v] == above[v]);
        else
            EACH_VECTOR
                found[v] += found[v] -
                            (IbfLengths)(((const IbfLengths *)paths->descent[to])[v] == below[v]);
    }
    EACH_VECTOR
        gathered[v] = found[v];
}

IBF_VECTORISED static void find_candidates(const Paths *paths, uint32_t sw, uint64_t *restrict bits)
{
    const IbfSwitch *self = &paths->plane->switches[sw];
    const IbfLink *links = &paths->plane->links[self->first_link];
    for (unsigned word = 0; word < ibf_slot_words(self); word++) {
        uint16_t found[64 / GROUP][TARGETS];
        for (unsigned group = 0; group < 64 / GROUP; group++) {
            const unsigned first = MIN(64 * word + GROUP * group, self->link_count);
            gather(paths, sw, links + first, MIN(GROUP, self->link_count - first),
                   (IbfLengths *)found[group]);
        }
#pragma omp simd
        for (size_t t = 0; t < TARGETS; t++)
            bits[(size_t)word * TARGETS + t] =
                (found[0][t] | (uint32_t)found[1][t] << GROUP) |
                (uint64_t)(found[2][t] | (uint32_t)found[3][t] << GROUP) << 2 * GROUP;
    }
}

void ibf_up_down_visit(const IbfPlane *plane, const uint16_t *order, int threads,
                       IbfMonitor *monitor, const char *stage, IbfUpDownVisit visit,
                       const void *data)
{
    const uint32_t switches = plane->switch_count;
    g_autofree uint16_t *place = g_new(uint16_t, switches);
    for (uint32_t i = 0; i < switches; i++)
        place[order[i]] = (uint16_t)i;
    IBF_PARALLEL (threads) {
        g_autoptr(IbfArena) arena = ibf_arena_new();
        const Paths paths = {plane, place, IBF_NEW(arena, uint16_t[TARGETS], switches),
                             IBF_NEW(arena, uint16_t[TARGETS], switches)};
        uint64_t bits[IBF_SLOT_WORDS * TARGETS];
#pragma omp for schedule(dynamic) nowait
        for (uint32_t first = 0; first < switches; first += TARGETS) {
            if (!ibf_monitor_step(monitor, stage, first, switches))
                continue;
            measure_paths(&paths, order, first);
            for (uint32_t sw = 0; sw < switches; sw++) {
                find_candidates(&paths, sw, bits);
                visit(data, &(IbfCandidates){bits, TARGETS}, sw, first);
            }
        }
    }
}
