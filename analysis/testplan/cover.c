/* Minimum set cover. Equal sets are merged, and parts that share no set are solved apart: greedily,
 * and then by a branch-and-bound search that finds every cover that is no larger. */
#include "analysis/testplan/cover.h"

#include <string.h>

#include "ibsim/base/keys.h"

enum {
    DEEPEST = 48,
    PART_BUDGET = 1 << 23, /* in visits to an element */
    WHOLE_BUDGET = 1 << 27,
};

typedef struct {
    const GPtrArray *sets;
    GArray **holders;  /* by element: the sets that have it, equal ones once */
    uint32_t *covered; /* by element: the sets in hand that have it */
    uint32_t *gain;    /* by set: its elements that none of those has */
    bool *barred;      /* by set: an earlier branch has dealt with the covers that have it */
    uint32_t *seen_at; /* by set: the size of the smallest cover that it was found in */

    const uint32_t *elements; /* of the part */
    uint32_t count, missing;
    GArray *hand, *best;
    uint64_t work, budget;
} Solver;

static const GArray *set_at(const Solver *solver, uint32_t set)
{
    return solver->sets->pdata[set];
}

#define AT(array, index) g_array_index(array, uint32_t, index)

static void change(Solver *solver, uint32_t set, bool take)
{
    const GArray *elements = set_at(solver, set);
    for (guint i = 0; i < elements->len; i++) {
        const uint32_t element = AT(elements, i);
        if (take ? solver->covered[element]++ : --solver->covered[element])
            continue;
        solver->missing += take ? UINT32_MAX : 1;
        for (guint j = 0; j < solver->holders[element]->len; j++)
            solver->gain[AT(solver->holders[element], j)] += take ? UINT32_MAX : 1;
    }
    solver->work += elements->len;
}

/* The missing element with the fewest holders, and the set that would gain the most. */
static void look(Solver *solver, uint32_t *element, uint32_t *set)
{
    *element = *set = UINT32_MAX;
    for (const uint32_t *each = solver->elements; each < solver->elements + solver->count; each++) {
        const GArray *holders = solver->holders[*each];
        if (solver->covered[*each])
            continue;
        if (*element == UINT32_MAX || holders->len < solver->holders[*element]->len)
            *element = *each;
        for (guint j = 0; j < holders->len; j++)
            if (*set == UINT32_MAX || solver->gain[AT(holders, j)] > solver->gain[*set])
                *set = AT(holders, j);
    }
    solver->work += solver->count;
}

static bool is_needed(const Solver *solver, uint32_t set)
{
    for (guint i = 0; i < set_at(solver, set)->len; i++)
        if (solver->covered[AT(set_at(solver, set), i)] == 1)
            return true;
    return false;
}

static void cover_greedily(Solver *solver)
{
    for (uint32_t element, set; solver->missing;) {
        look(solver, &element, &set);
        change(solver, set, true);
        g_array_append_val(solver->best, set);
    }
    for (guint i = solver->best->len; i-- > 0;) {
        if (!is_needed(solver, AT(solver->best, i))) {
            change(solver, AT(solver->best, i), false);
            g_array_remove_index(solver->best, i);
        }
    }
    for (guint i = 0; i < solver->best->len; i++)
        change(solver, AT(solver->best, i), false);
}

static void search(Solver *solver)
{
    GArray *hand = solver->hand;
    if (!solver->missing) {
        if (hand->len < solver->best->len)
            g_array_append_vals(g_array_set_size(solver->best, 0), hand->data, hand->len);
        for (guint i = 0; i < hand->len; i++)
            solver->seen_at[AT(hand, i)] = hand->len;
        return;
    }
    uint32_t element, largest;
    look(solver, &element, &largest);
    const uint32_t most = solver->gain[largest];
    const GArray *holders = solver->holders[element];
    g_autoptr(GArray) tried = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint j = 0; j < holders->len && solver->work < solver->budget; j++) {
        const uint32_t set = AT(holders, j), rest = solver->missing - solver->gain[set];
        if (solver->barred[set] || hand->len + 1 + (rest + most - 1) / most > solver->best->len)
            continue;
        change(solver, set, true);
        g_array_append_val(hand, set);
        search(solver);
        g_array_set_size(hand, hand->len - 1);
        change(solver, set, false);
        solver->barred[set] = true;
        g_array_append_val(tried, set);
    }
    for (guint j = 0; j < tried->len; j++)
        solver->barred[AT(tried, j)] = false;
}

static uint32_t overlap(const GArray *a, const GArray *b)
{
    uint32_t shared = 0;
    for (guint i = 0, j = 0; i < a->len && j < b->len;) {
        const uint32_t x = AT(a, i), y = AT(b, j);
        shared += x == y;
        i += x <= y;
        j += y <= x;
    }
    return shared;
}

static void solve_part(Solver *solver, IbfCover *cover)
{
    GArray *best = g_array_set_size(solver->best, 0);
    solver->missing = solver->count;
    cover_greedily(solver);
    solver->budget = best->len > DEEPEST ? 0 : MIN(solver->work + PART_BUDGET, WHOLE_BUDGET);
    search(solver);
    cover->proven &= solver->work < solver->budget;
    g_array_append_vals(cover->chosen, best->data, best->len);
    for (guint i = 0; i < best->len; i++)
        cover->stands_for[AT(best, i)] = AT(best, i);
    for (const uint32_t *each = solver->elements; each < solver->elements + solver->count; each++) {
        for (guint j = 0; j < solver->holders[*each]->len; j++) {
            const uint32_t set = AT(solver->holders[*each], j);
            if (solver->seen_at[set] != best->len || cover->stands_for[set] != UINT32_MAX)
                continue;
            for (uint32_t i = 0, most = 0; i < best->len; i++) {
                const uint32_t shared = overlap(set_at(solver, set), set_at(solver, AT(best, i)));
                cover->stands_for[set] = shared > most ? AT(best, i) : cover->stands_for[set];
                most = MAX(most, shared);
            }
        }
    }
}

/* Fills holders and gain, and joins the elements of each set in `parts`. Returns, by set, the first
 * that equals it. */
static uint32_t *index_sets(Solver *solver, uint32_t *parts)
{
    uint32_t *first = g_new0(uint32_t, solver->sets->len + 1);
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (uint32_t set = 0; set < solver->sets->len; set++) {
        const GArray *elements = set_at(solver, set);
        g_autoptr(GBytes) key =
            g_bytes_new_static(elements->data, elements->len * sizeof(uint32_t));
        first[set] = GPOINTER_TO_UINT(g_hash_table_lookup(known, key)) - 1;
        if (first[set] != UINT32_MAX)
            continue;
        first[set] = set;
        g_hash_table_insert(known, g_steal_pointer(&key), GUINT_TO_POINTER(set + 1));
        solver->gain[set] = elements->len;
        for (guint i = 0; i < elements->len; i++) {
            g_array_append_val(solver->holders[AT(elements, i)], set);
            ibf_sets_join(parts, AT(elements, 0), AT(elements, i));
        }
    }
    return first;
}

void ibf_cover_init(IbfCover *cover, const GPtrArray *sets, uint32_t element_count)
{
    *cover = (IbfCover){g_array_new(FALSE, FALSE, sizeof(uint32_t)), g_new(uint32_t, sets->len + 1),
                        true};
    memset(cover->stands_for, 0xFF, sets->len * sizeof *cover->stands_for);
    g_autoptr(GPtrArray) holders = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (uint32_t element = 0; element < element_count; element++)
        g_ptr_array_add(holders, g_array_new(FALSE, FALSE, sizeof(uint32_t)));
    g_autofree uint32_t *covered = g_new0(uint32_t, element_count + 1);
    g_autofree uint32_t *gain = g_new0(uint32_t, sets->len + 1);
    g_autofree uint32_t *seen_at = g_new0(uint32_t, sets->len + 1);
    g_autofree bool *barred = g_new0(bool, sets->len + 1);
    g_autoptr(GArray) hand = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) best = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Solver solver = {
        sets,        (GArray **)holders->pdata, covered, gain, barred, seen_at, .hand = hand,
        .best = best};
    g_autofree uint32_t *parts = ibf_sets_new(element_count + 1);
    g_autofree uint32_t *first = index_sets(&solver, parts);

    g_autofree uint64_t *keys = g_new(uint64_t, element_count + 1);
    g_autofree uint32_t *elements = g_new(uint32_t, element_count + 1);
    uint32_t held = 0;
    for (uint32_t element = 0; element < element_count; element++)
        if (solver.holders[element]->len)
            keys[held++] = (uint64_t)ibf_sets_find(parts, element) << 32 | element;
    ibf_sort_keys(keys, held);
    for (uint32_t start = 0, end = 0; start < held; start = end) {
        for (; end < held && keys[end] >> 32 == keys[start] >> 32; end++)
            elements[end] = (uint32_t)keys[end];
        solver.elements = elements + start;
        solver.count = end - start;
        solve_part(&solver, cover);
    }
    for (uint32_t set = 0; set < sets->len; set++)
        cover->stands_for[set] = cover->stands_for[first[set]];
}

void ibf_cover_clear(IbfCover *cover)
{
    g_array_unref(cover->chosen);
    g_free(cover->stands_for);
}
