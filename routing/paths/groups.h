/* The pass over port groups. Under adaptive routing a packet may take any link of its group, so
 * the paths towards one switch form a graph rather than a tree. A source counts as arriving only
 * if every choice arrives. */
#pragma once

#include "routing/deadlock/dependencies.h"

/* Declares `slot` and runs over the set bits of so many words. */
#define IBF_FOR_EACH_SLOT(slot, bits, words)                                                       \
    for (unsigned slot##_word = 0, slot; slot##_word < (words); slot##_word++)                     \
        for (uint64_t slot##_rest = (bits)[slot##_word];                                           \
             slot##_rest &&                                                                        \
             ((slot) = 64 * slot##_word + (unsigned)__builtin_ctzll(slot##_rest), true);           \
             slot##_rest &= slot##_rest - 1)

/* All-to-all traffic between some of the hosts. */
typedef struct {
    const uint16_t *leaves;
    const uint32_t *senders;   /* by index among those leaves */
    const uint32_t *receivers; /* likewise */
    uint32_t leaf_count;
    const double *weight; /* by link: a switch divides its traffic in this ratio; NULL: evenly */
    /* Called for each pair of those indexes with no path; may be NULL. Calls for different
     * targets may come from different threads. */
    void (*lost)(void *data, uint32_t source, uint32_t target);
    void *data;
} IbfGroupDemand;

/* Its load by link. O(leaves x links). The caller frees the result. */
double *ibf_group_load_new(const IbfPlane *plane, const IbfTables *tables,
                           const IbfGroupDemand *demand, unsigned threads);

/* What holds for all hosts of a plane, whichever ports the switches choose. */
typedef struct {
    double *load;         /* by link, as ibf_link_load_new() counts it, but spread evenly */
    uint64_t unreachable; /* ordered pairs of hosts for which some choice does not arrive */
    uint32_t from, to;    /* the switches of the first such pair */
} IbfGroupVerdict;

/* Also adds to dependencies those of every choice, on lane 0. O(leaves x links). */
void ibf_group_verdict_init(IbfGroupVerdict *verdict, IbfDependencies *dependencies,
                            const IbfTables *tables, unsigned threads);
void ibf_group_verdict_clear(IbfGroupVerdict *verdict);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfGroupVerdict, ibf_group_verdict_clear)
