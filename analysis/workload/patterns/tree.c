/* Two binary trees, in which the inner ranks of one are the leaves of the other (Sanders, Speck and
 * Träff, 2009). Each takes half the buffer, which streams up and down at once. */
#include "analysis/workload/pattern.h"

/* Place 0 is the root and has one child. Below it the places lie in order, left to right, and the
 * lowest set bit of a place is its height. Returns how many neighbours it has. */
static unsigned find_neighbours(uint32_t place, uint32_t size, uint32_t *neighbours)
{
    unsigned count = 0;
    const uint32_t bit = place ? place & -place : 1U << g_bit_storage(size - 1);
    if (place) {
        const uint32_t parent = (place ^ bit) | bit << 1;
        neighbours[count++] = parent < size ? parent : place ^ bit;
    }
    if (place && bit > 1)
        neighbours[count++] = place - bit / 2;
    uint32_t right = bit / 2;
    while (right && place + right >= size)
        right /= 2;
    if (right)
        neighbours[count++] = place + right;
    return count;
}

/* The second tree is the first's mirror image, or for an odd size the first moved on by one. */
static double fill_tree(const IbfCommunicator *comm, G_GNUC_UNUSED uint32_t index, IbfSends *sends)
{
    const uint32_t size = comm->size;
    for (uint32_t rank = 0; rank < size; rank++) {
        uint32_t places[3];
        for (unsigned i = find_neighbours(rank, size, places); i-- > 0;)
            ibf_sends_add(sends, rank, places[i]);
        const uint32_t second = size % 2 ? (rank + size - 1) % size : size - 1 - rank;
        for (unsigned i = find_neighbours(second, size, places); i-- > 0;)
            ibf_sends_add(sends, rank, size % 2 ? (places[i] + 1) % size : size - 1 - places[i]);
    }
    return 0.5;
}

const IbfPattern ibf_pattern_tree = {
    .name = "tree",
    .summary = "all-reduce up and down a double binary tree",
    .reduces = true,
    .fill = fill_tree,
};
