/* Tests that tell a fault's suspects apart: for each, one that crosses it and as few of the others
 * as the tables allow. */
#include "analysis/testplan/further.h"

#include "ibsim/base/random.h"

enum {
    MOST_SUSPECTS = 64,   /* of one fault; they are bits of a word */
    MOST_WALKS = 1 << 14, /* for one suspect */
    ALL_WALKS = 1 << 21,
    FOREIGN_COST = 2 * MOST_SUSPECTS, /* a test through another fault is slow whatever it crosses */
};

typedef struct {
    const IbfTestNet *net;
    uint32_t *fault_of; /* by egress: one more than the index of a fault that suspects it */
    uint64_t *bits;     /* by egress: which of that fault's suspects have it */
    GArray *egresses;
    uint32_t fault;
    uint32_t walks, all_walks;

    IbfPortId egress; /* that the test must cross */
    IbfTest best;
    uint64_t crossed; /* the suspects on its path */
    unsigned cost;
} Finder;

static void mark_egress(Finder *finder, IbfPortId egress, uint32_t fault, unsigned bit)
{
    if (finder->fault_of[egress] != fault)
        finder->bits[egress] = 0;
    finder->fault_of[egress] = fault;
    finder->bits[egress] |= UINT64_C(1) << bit;
}

static void mark_suspect(Finder *finder, const IbfSuspect *suspect, uint32_t fault, unsigned bit)
{
    const IbfFabric *fabric = finder->net->fabric;
    mark_egress(finder, suspect->egress, fault, bit);
    if (!suspect->one_way)
        mark_egress(finder, fabric->ports[suspect->egress].peer, fault, bit);
    if (suspect->kind != IBF_SUSPECT_SERVER && suspect->kind != IBF_SUSPECT_SWITCH)
        return;
    for (IbfNodeId id = fabric->ports[suspect->port].node; id != IBF_NONE;
         id = suspect->kind == IBF_SUSPECT_SERVER ? fabric->nodes[id].next_in_system : IBF_NONE) {
        for (unsigned number = 1; number <= fabric->nodes[id].port_count; number++) {
            const IbfPortId port = fabric->nodes[id].port0 + number;
            if (fabric->ports[port].peer != IBF_NONE) {
                mark_egress(finder, port, fault, bit);
                mark_egress(finder, fabric->ports[port].peer, fault, bit);
            }
        }
    }
}

static bool goes_on(const Finder *finder)
{
    return finder->cost > 1 && finder->walks < MOST_WALKS && finder->all_walks < ALL_WALKS;
}

static void try_test(Finder *finder, IbfTest test)
{
    finder->walks++;
    finder->all_walks++;
    const double gbps = ibf_test_path(finder->net, &test, g_array_set_size(finder->egresses, 0));
    uint64_t crossed = 0;
    bool reaches = false, foreign = false;
    IBF_EACH_VALUE (IbfPortId, egress, finder->egresses) {
        reaches |= egress == finder->egress;
        foreign |= finder->fault_of[egress] && finder->fault_of[egress] != finder->fault;
        crossed |= finder->bits[egress];
    }
    /* A slower link on the way could hide the fault. */
    const unsigned cost = (unsigned)__builtin_popcountll(crossed) + (foreign ? FOREIGN_COST : 0U) +
                          (gbps < finder->net->network.capacity[finder->egress]);
    if (reaches && cost < finder->cost) {
        finder->best = test;
        finder->crossed = crossed;
        finder->cost = cost;
    }
}

/* One host of each leaf. */
static void try_senders(Finder *finder, const IbfPlane *plane, uint32_t to, uint8_t offset,
                        uint64_t *random)
{
    const IbfPortId target = plane->destinations[to].port;
    if (ibf_fabric_is_host(finder->net->fabric, finder->egress)) {
        if (finder->egress != target)
            try_test(finder, (IbfTest){.from = finder->egress, .to = target, .offset = offset});
        return;
    }
    const uint32_t start = ibf_random_below(random, plane->leaf_count);
    for (uint32_t i = 0; i < plane->leaf_count && goes_on(finder); i++) {
        const IbfSwitch *leaf = &plane->switches[plane->leaves[(start + i) % plane->leaf_count]];
        const uint32_t from = leaf->first_host + ibf_random_below(random, leaf->host_count);
        if (from != to)
            try_test(
                finder,
                (IbfTest){.from = plane->destinations[from].port, .to = target, .offset = offset});
    }
}

/* Is false if no test was found that avoids the other faults. */
static bool find_test(Finder *finder, IbfPortId egress)
{
    const IbfRouting *routing = finder->net->routing;
    const uint32_t index = routing->graph->places[egress].plane;
    const IbfPlane *plane = &routing->graph->planes[index];
    const bool from_host = ibf_fabric_is_host(finder->net->fabric, egress);
    const uint8_t *row = from_host
                             ? NULL
                             : ibf_tables_row(&routing->tables[index],
                                              ibf_graph_destination(routing->graph, egress)->sw);
    finder->egress = egress;
    finder->cost = FOREIGN_COST;
    finder->walks = 0;
    uint64_t random = egress;
    const uint32_t start = ibf_random_below(&random, plane->host_count);
    for (uint32_t i = 0; i < plane->host_count && goes_on(finder); i++) {
        const uint32_t to = (start + i) % plane->host_count;
        for (uint32_t offset = 0; offset < ibf_lid_count(&plane->destinations[to]); offset++)
            if (!row || row[plane->destinations[to].column + offset] ==
                            finder->net->fabric->ports[egress].number)
                try_senders(finder, plane, to, (uint8_t)offset, &random);
    }
    return finder->cost < FOREIGN_COST;
}

/* Divides each part of the suspects into those that a test crosses and the rest. */
static bool divide(uint64_t *parts, uint32_t *count, uint64_t crossed)
{
    const uint32_t before = *count;
    for (uint32_t i = 0; i < before; i++) {
        if ((parts[i] & crossed) && (parts[i] & ~crossed)) {
            parts[(*count)++] = parts[i] & crossed;
            parts[i] &= ~crossed;
        }
    }
    return *count > before;
}

static void separate(Finder *finder, IbfFault *fault, GArray *further)
{
    const IbfSuspect *suspects = (const IbfSuspect *)fault->suspects->data;
    const unsigned count = MIN(fault->suspects->len, MOST_SUSPECTS);
    if (count < 2)
        return;
    for (unsigned s = 0; s < count; s++)
        mark_suspect(finder, &suspects[s], finder->fault, s);
    uint64_t parts[MOST_SUSPECTS] = {UINT64_MAX >> (MOST_SUSPECTS - count)};
    for (unsigned s = 0; s < count; s++) {
        const IbfPortId ways[] = {suspects[s].egress,
                                  finder->net->fabric->ports[suspects[s].egress].peer};
        /* The last suspect needs no test to be told from the others, but one confirms it. */
        for (unsigned way = 0; way < (suspects[s].one_way ? 1U : 2U); way++) {
            if (!find_test(finder, ways[way]))
                continue;
            const bool alone = finder->crossed == UINT64_C(1) << s;
            if (divide(parts, &fault->parts, finder->crossed) || alone)
                g_array_append_val(further, finder->best);
        }
    }
}

/* Each test goes into the round after the last one that uses any of its directed links. */
static void assign_rounds(const Finder *finder, GArray *tests)
{
    g_autofree uint32_t *last = g_new0(uint32_t, finder->net->fabric->port_count + 1);
    IBF_EACH (IbfTest *, test, tests) {
        ibf_test_path(finder->net, test, g_array_set_size(finder->egresses, 0));
        const IbfPortId *egresses = (const IbfPortId *)finder->egresses->data;
        test->round = 1;
        for (guint i = 0; i < finder->egresses->len; i++)
            test->round = MAX(test->round, last[egresses[i]] + 1);
        for (guint i = 0; i < finder->egresses->len; i++)
            last[egresses[i]] = test->round;
    }
    g_array_sort(tests, ibf_tests_compare_rounds);
}

void ibf_diagnosis_plan_further(IbfDiagnosis *diagnosis)
{
    const IbfTestNet *net = diagnosis->net;
    g_autofree uint32_t *fault_of = g_new0(uint32_t, net->fabric->port_count + 1);
    g_autofree uint64_t *bits = g_new0(uint64_t, net->fabric->port_count + 1);
    g_autoptr(GArray) egresses = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    Finder finder = {.net = net, .fault_of = fault_of, .bits = bits, .egresses = egresses};
    IbfFault *faults = (IbfFault *)diagnosis->faults->data;
    for (uint32_t f = 0; f < diagnosis->faults->len; f++)
        for (guint s = 0; s < faults[f].suspects->len; s++)
            mark_suspect(&finder, &g_array_index(faults[f].suspects, IbfSuspect, s), f + 1,
                         s % MOST_SUSPECTS);
    for (finder.fault = 1; finder.fault <= diagnosis->faults->len; finder.fault++)
        separate(&finder, &faults[finder.fault - 1], diagnosis->further);
    for (guint i = 0; i < diagnosis->unexplained->len; i++) {
        const IbfTest *slow = &g_array_index(diagnosis->tests, IbfTest,
                                             g_array_index(diagnosis->unexplained, uint32_t, i));
        const IbfTest again = {.from = slow->from, .to = slow->to, .offset = slow->offset};
        g_array_append_val(diagnosis->further, again);
    }
    assign_rounds(&finder, diagnosis->further);
}
