#include "routing/deadlock/acyclic.h"

#include <string.h>

#include "tests/support/fabrics.h"

static void check_rising(const IbfSequence *sequence)
{
    uint32_t steps = 0;
    for (uint32_t at = sequence->count; at != sequence->count + 1; at = sequence->next[at], steps++)
        REQUIRE(sequence->label[at] < sequence->label[sequence->next[at]]);
    REQUIRE(steps == sequence->count + 1);
}

/* Moving to one place again and again uses up the labels there. */
static void labels_rise_after_crowding(void)
{
    enum {
        COUNT = 300
    };
    const uint32_t places[] = {0, COUNT / 2, COUNT + 1};
    for (size_t p = 0; p < G_N_ELEMENTS(places); p++) {
        g_autoptr(IbfArena) arena = ibf_arena_new();
        IbfSequence sequence;
        ibf_sequence_init(&sequence, COUNT, arena);
        for (uint32_t i = 0; i < 4 * COUNT; i++) {
            const uint32_t item = i * 7 % COUNT;
            if (item == places[p])
                continue;
            ibf_sequence_move(&sequence, item, places[p]);
            ibf_sequence_relabel(&sequence, places[p], 1);
            CHECK_INT(sequence.next[item], places[p]);
            check_rising(&sequence);
        }
    }
}

/* Strips off the links that wait for none that is left; only a loop survives that. */
static bool has_loop(const IbfPlane *plane, const GArray *turns)
{
    g_autofree bool *left = g_new(bool, plane->link_count);
    g_autofree bool *waits = g_new(bool, plane->link_count);
    memset(waits, true, plane->link_count);
    do {
        memcpy(left, waits, plane->link_count);
        memset(waits, false, plane->link_count);
        for (uint32_t i = 0; i < turns->len; i++) {
            const IbfTurn turn = g_array_index(turns, IbfTurn, i);
            if (left[plane->switches[plane->links[turn.link].to].first_link + turn.slot])
                waits[turn.link] = true;
        }
    } while (memcmp(left, waits, plane->link_count) != 0);
    return memchr(left, true, plane->link_count) != NULL;
}

static IbfTurn random_turn(const IbfPlane *plane, GRand *random)
{
    const uint32_t link = g_rand_int(random) % plane->link_count;
    return (IbfTurn){
        link, (uint8_t)(g_rand_int(random) % plane->switches[plane->links[link].to].link_count)};
}

static void takes_just_the_turns_that_close_no_loop(void)
{
    unsigned refused = 0;
    for (uint32_t seed = 1; seed <= 20; seed++) {
        test_context("seed %u", seed);
        g_autoptr(IbfFabric) fabric = test_random_fabric((TestShape){.seed = seed, .switches = 12});
        const IbfPlane *plane = &ibf_fabric_graph(fabric, MUST)->planes[0];
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(IbfTurn));
        g_autoptr(IbfArena) arena = ibf_arena_new();
        IbfAcyclic lane;
        ibf_acyclic_init(&lane, plane, arena);
        for (uint32_t step = 0; step < 400; step++) {
            IbfTurn turns[3];
            const uint32_t count = 1 + step % 3;
            for (uint32_t i = 0; i < count; i++)
                turns[i] = random_turn(plane, random);
            g_array_append_vals(taken, turns, count);
            const bool loops = has_loop(plane, taken);
            CHECK_INT(ibf_acyclic_take(&lane, turns, count), !loops);
            check_rising(&lane.order);
            g_array_set_size(taken, taken->len - (loops ? count : 0));
            refused += loops;
        }
    }
    CHECK(refused > 1000);
}

const TestCase acyclic_tests[] = {
    TEST(labels_rise_after_crowding),
    TEST(takes_just_the_turns_that_close_no_loop),
    {0},
};
