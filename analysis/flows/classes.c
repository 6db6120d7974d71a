/* Colour refinement, which finds the coarsest equitable partition. A link's colour is its rate and
 * the targets that it serves. Switches keep one colour while they have equally many links of each
 * colour to, and from, each colour of switch. Colours are 64-bit hashes. */
#include "analysis/flows/classes.h"

#include "ibsim/base/numbers.h"
#include "ibsim/base/random.h"
#include "routing/paths/groups.h"

/* A switch's group seldom changes from one target to the next, so targets are summed in runs. */
static uint64_t *colour_links(const IbfPlane *plane, const IbfTables *tables, const double *gbps)
{
    const unsigned words = tables->groups.words;
    const size_t cells = (size_t)plane->switch_count * words;
    uint64_t *colour = g_new(uint64_t, plane->link_count + 1);
    for (uint32_t link = 0; link < plane->link_count; link++)
        colour[link] = ibf_mix(~(gbps ? (uint64_t)(gbps[link] * 1e6) : link));
    g_autofree uint64_t *none = g_new0(uint64_t, cells);
    const uint64_t *before = none;
    uint64_t sum = 0;
    for (uint32_t i = 0; i <= plane->leaf_count; i++) {
        const uint64_t *now =
            i < plane->leaf_count ? ibf_port_group(tables, plane, 0, plane->leaves[i]) : none;
        for (size_t cell = 0; cell < cells; cell++) {
            const uint64_t changed = now[cell] ^ before[cell];
            if (!changed)
                continue;
            uint64_t *links = &colour[plane->switches[cell / words].first_link + cell % words * 64];
            IBF_FOR_EACH_SLOT (slot, &changed, 1)
                links[slot] += now[cell] >> slot & 1 ? -sum : sum;
        }
        sum += ibf_mix(i);
        before = now;
    }
    return colour;
}

/* Sets first[i] to the lowest index with the colour of i, and returns the number of colours. */
static uint32_t find_firsts(const uint64_t *colour, uint32_t count, uint32_t *first)
{
    g_autoptr(GHashTable) seen = ibf_number_table_new();
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t earlier = ibf_number_index_add(seen, colour[i], i);
        first[i] = earlier == IBF_NONE ? i : earlier;
    }
    return g_hash_table_size(seen);
}

static void classify_switches(const IbfPlane *plane, const uint64_t *link_colour, uint32_t *class)
{
    g_autofree uint64_t *colour = g_new(uint64_t, plane->switch_count);
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        colour[sw] = plane->switches[sw].host_count ? sw + 1 : 0;
    uint32_t count = find_firsts(colour, plane->switch_count, class), before = 0;
    while (count > before && count < plane->switch_count) {
        for (uint32_t sw = 0; sw < plane->switch_count; sw++)
            colour[sw] = ibf_mix(class[sw]);
        for (uint32_t i = 0; i < plane->link_count; i++) {
            const IbfLink *link = &plane->links[i];
            colour[link->from] += ibf_mix(link_colour[i] + 2 * (uint64_t) class[link->to]);
            colour[link->to] += ibf_mix(link_colour[i] + 2 * (uint64_t) class[link->from] + 1);
        }
        before = count;
        count = find_firsts(colour, plane->switch_count, class);
    }
}

void ibf_classes_init(IbfClasses *classes, IbfArena *arena, const IbfPlane *plane,
                      const IbfTables *tables, const double *gbps)
{
    const unsigned words = tables->groups.words;
    *classes = (IbfClasses){
        .sw = IBF_NEW(arena, uint16_t, plane->switch_count),
        .link = IBF_NEW(arena, uint32_t, plane->link_count + 1),
        .outlets = IBF_NEW0(arena, uint64_t, (size_t)plane->switch_count * words),
    };
    g_autofree uint64_t *colour = colour_links(plane, tables, gbps);
    g_autofree uint32_t *class = g_new0(uint32_t, plane->switch_count);
    classify_switches(plane, colour, class);
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        classes->sw[sw] = (uint16_t) class[sw];
    for (uint32_t i = 0; i < plane->link_count; i++)
        colour[i] = ibf_mix(colour[i] + ibf_mix((uint64_t)classes->sw[plane->links[i].from] << 16 |
                                                classes->sw[plane->links[i].to]));
    find_firsts(colour, plane->link_count, classes->link);
    for (uint32_t i = 0; i < plane->link_count; i++) {
        const uint32_t sw = plane->links[i].from, slot = i - plane->switches[sw].first_link;
        if (classes->link[i] == i)
            classes->outlets[sw * words + slot / 64] |= UINT64_C(1) << slot % 64;
    }
}
