#include "analysis/testplan/locate.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/testplan/cover.h"
#include "analysis/testplan/further.h"
#include "ibsim/base/numbers.h"
#include "ibsim/base/order.h"

enum {
    FEW_TESTS = 8,     /* fewer cannot show what is usual */
    ENOUGH_TESTS = 30, /* to trust the estimate of the noise */
};

typedef struct {
    const IbfTestNet *net;
    const IbfTest *tests;
    uint32_t count;
    IbfDiagnosis *diagnosis;
    GArray *egresses;
    uint32_t *start; /* by test, and one more: its first among the directed links */
    double *fastest; /* by egress: the highest rate measured over it; negative if none */

    GArray *suspects;
    GPtrArray *blame; /* by suspect: the tests that it explains, as places among the slow ones */
    GArray **blamed;  /* the same by egress; NULL for none */
} Locator;

#define IMPOSSIBLE_SHARE 1.5 /* of the rate of its links; no noise gives a test so much */

#define EGRESS(locator, index) g_array_index((locator)->egresses, IbfPortId, index)

static void follow_tests(Locator *locator)
{
    IbfDiagnosis *diagnosis = locator->diagnosis;
    g_autoptr(GHashTable) users = ibf_number_table_new();
    for (uint32_t t = 0; t < locator->count; t++) {
        diagnosis->expected[t] = ibf_test_path(locator->net, &locator->tests[t], locator->egresses);
        diagnosis->unrouted += diagnosis->expected[t] == 0;
        locator->start[t + 1] = locator->egresses->len;
    }
    /* A test that shared a directed link is slow for no fault of the fabric. Pings are not
     * compared, since the two hosts of one report the same traffic. */
    for (uint32_t t = 0; t < locator->count; t++) {
        const IbfTest *test = &locator->tests[t];
        for (uint32_t i = locator->start[t];
             test->round && !test->both_ways && i < locator->start[t + 1]; i++) {
            const uint64_t key =
                (uint64_t)test->round * locator->net->fabric->port_count + EGRESS(locator, i);
            const uint32_t other = ibf_number_index_add(users, key, t);
            if (other == IBF_NONE)
                continue;
            diagnosis->contended +=
                (uint32_t)(diagnosis->expected[t] > 0) + (diagnosis->expected[other] > 0);
            diagnosis->expected[t] = diagnosis->expected[other] = 0;
        }
    }
}

/* What a test got, its directed links can carry, even if it shared one. But a rate in another unit,
 * or of both ways, would clear its directed links and make the sound tests look slow. */
static void note_rates(Locator *locator)
{
    IbfDiagnosis *diagnosis = locator->diagnosis;
    uint32_t judged = 0, above = 0;
    for (uint32_t t = 0; t < locator->count; t++) {
        judged += diagnosis->expected[t] > 0;
        above += diagnosis->expected[t] > 0 &&
                 locator->tests[t].measured > IBF_MOST_USUAL_SHARE * diagnosis->expected[t];
    }
    const bool rates_hold = ibf_test_net_has_rates(locator->net) && 2 * above <= judged;
    for (uint32_t t = 0; t < locator->count; t++) {
        if (rates_hold && diagnosis->expected[t] > 0 &&
            locator->tests[t].measured > IMPOSSIBLE_SHARE * diagnosis->expected[t]) {
            diagnosis->expected[t] = 0;
            diagnosis->too_fast++;
            continue;
        }
        for (uint32_t i = locator->start[t]; i < locator->start[t + 1]; i++) {
            double *fastest = &locator->fastest[EGRESS(locator, i)];
            diagnosis->links += *fastest < 0;
            *fastest = MAX(*fastest, locator->tests[t].measured);
        }
    }
}

/* Does one cable carry all tests? They may then all be slow through its fault. */
static bool share_a_cable(const Locator *locator, uint32_t judged)
{
    const IbfFabric *fabric = locator->net->fabric;
    g_autofree uint32_t *uses = g_new0(uint32_t, fabric->port_count);
    for (uint32_t t = 0; t < locator->count; t++)
        for (uint32_t i = locator->start[t];
             locator->diagnosis->expected[t] > 0 && i < locator->start[t + 1]; i++)
            if (++uses[MIN(EGRESS(locator, i), fabric->ports[EGRESS(locator, i)].peer)] >=
                judged * (1U + locator->tests[t].both_ways))
                return true;
    return false;
}

/* The median and the median deviation of the faster tests, which faults do not move. */
static void find_usual(Locator *locator, double threshold)
{
    IbfDiagnosis *diagnosis = locator->diagnosis;
    g_autofree double *shares = g_new0(double, locator->count + 1);
    uint32_t count = 0, first = 0;
    for (uint32_t t = 0; t < locator->count; t++)
        if (diagnosis->expected[t] > 0)
            shares[count++] = locator->tests[t].measured / diagnosis->expected[t];
    qsort(shares, count, sizeof *shares, ibf_order_double);
    while (first + 1 < count &&
           (shares[first] == 0 || shares[first] < 0.6 * shares[count * 9 / 10]))
        first++;
    const uint32_t fast = count - first;
    const double median = diagnosis->usual = shares[first + fast / 2];
    for (uint32_t i = first; median > 0 && i < count; i++)
        shares[i] = fabs(shares[i] / median - 1);
    qsort(shares + first, fast, sizeof *shares, ibf_order_double);
    diagnosis->noise = fast < FEW_TESTS ? 0 : 1.4826 * shares[first + fast / 2];
    if (median == 0 || (ibf_test_net_has_rates(locator->net) && median < IBF_LEAST_USUAL_SHARE &&
                        (count < FEW_TESTS || share_a_cable(locator, count))))
        diagnosis->usual = 1;
    diagnosis->no_reference =
        !ibf_test_net_has_rates(locator->net) && share_a_cable(locator, count);
    diagnosis->threshold_given = threshold > 0;
    /* Normal noise passes so many deviations in about one run of several thousand. */
    const double deviations = sqrt(2 * log(300.0 * (count + 1)));
    diagnosis->threshold = threshold > 0 ? threshold
                                         : CLAMP(deviations * diagnosis->noise,
                                                 fast < ENOUGH_TESTS ? 0.25 : 0.15, 0.6);
}

static void blame_egresses(Locator *locator)
{
    IbfDiagnosis *diagnosis = locator->diagnosis;
    const double threshold = diagnosis->threshold;
    for (uint32_t t = 0; t < locator->count; t++) {
        const double measured = locator->tests[t].measured,
                     usual = diagnosis->usual * diagnosis->expected[t];
        if (measured >= usual * (1 - threshold))
            continue;
        /* Two tests over one slow directed link differ by the noise of both. A directed link that
         * has carried a test near the usual rate is sound. */
        const double most =
            MIN(measured / (1 - threshold) / (1 - threshold), usual * (1 - threshold / 2));
        bool explained = false;
        for (uint32_t i = locator->start[t]; i < locator->start[t + 1]; i++) {
            if (locator->fastest[EGRESS(locator, i)] > MAX(most, measured))
                continue;
            GArray **blamed = &locator->blamed[EGRESS(locator, i)];
            *blamed = *blamed ? *blamed : g_array_new(FALSE, FALSE, sizeof(uint32_t));
            g_array_append_val(*blamed, diagnosis->slow->len);
            explained = true;
        }
        g_array_append_val(diagnosis->slow, t);
        if (!explained)
            g_array_append_val(diagnosis->unexplained, t);
    }
}

/* The cables of one suspect. */
typedef struct {
    GArray *tests;
    IbfPortId egress;
    uint32_t cables;
    bool cleared; /* a directed link of theirs was tested, and is not to blame */
} Cables;

static void add_cable(const Locator *locator, Cables *suspect, IbfPortId port)
{
    const IbfPortId ends[] = {port, locator->net->fabric->ports[port].peer};
    if (ends[1] == IBF_NONE)
        return;
    suspect->cables += locator->blamed[ends[0]] || locator->blamed[ends[1]];
    for (unsigned i = 0; i < 2; i++) {
        const GArray *blamed = locator->blamed[ends[i]];
        suspect->cleared |= !blamed && locator->fastest[ends[i]] >= 0;
        if (blamed && !suspect->tests) {
            suspect->tests = g_array_new(FALSE, FALSE, sizeof(uint32_t));
            suspect->egress = ends[i];
        }
        if (blamed)
            g_array_append_vals(suspect->tests, blamed->data, blamed->len);
    }
}

/* Takes the suspect's tests. */
static void add_suspect(Locator *locator, Cables suspect, IbfSuspectKind kind, IbfPortId port)
{
    g_autoptr(GArray) tests = suspect.tests;
    /* Any path crosses two cables of each switch, so it takes a third to accuse one. */
    const uint32_t least = kind == IBF_SUSPECT_SWITCH ? 3 : kind == IBF_SUSPECT_SERVER ? 2 : 1;
    if (!tests || suspect.cables < least || (suspect.cleared && least > 1))
        return;
    g_array_sort(tests, ibf_order_uint32);
    uint32_t *all = (uint32_t *)tests->data, kept = 0;
    for (guint i = 0; i < tests->len; i++)
        if (!kept || all[kept - 1] != all[i])
            all[kept++] = all[i];
    g_ptr_array_add(locator->blame, g_array_set_size(g_steal_pointer(&tests), kept));
    const IbfSuspect added = {kind, kind == IBF_SUSPECT_LINK ? suspect.egress : port,
                              suspect.egress, suspect.cleared};
    g_array_append_val(locator->suspects, added);
}

static void list_suspects(Locator *locator)
{
    const IbfFabric *fabric = locator->net->fabric;
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        const IbfPortId peer = fabric->ports[port].peer;
        if (peer == IBF_NONE || peer < port)
            continue;
        Cables cable = {0};
        add_cable(locator, &cable, port);
        const IbfPortId host = ibf_fabric_is_host(fabric, port) ? port : peer;
        add_suspect(locator, cable,
                    ibf_fabric_is_host(fabric, host) ? IBF_SUSPECT_HOST : IBF_SUSPECT_LINK, host);
    }
    for (IbfSystemId system = 0; system < fabric->system_count; system++) {
        Cables server = {0};
        for (IbfNodeId id = fabric->systems[system].first_node; id != IBF_NONE;
             id = fabric->nodes[id].next_in_system) {
            const IbfNode *node = &fabric->nodes[id];
            Cables chip = {0};
            for (unsigned number = 1; number <= node->port_count; number++)
                add_cable(locator, node->kind == IBF_NODE_SWITCH ? &chip : &server,
                          node->port0 + number);
            add_suspect(locator, chip, IBF_SUSPECT_SWITCH, node->port0);
        }
        if (server.tests)
            add_suspect(locator, server, IBF_SUSPECT_SERVER,
                        fabric->nodes[fabric->systems[system].first_node].port0);
    }
}

static int compare_faults(gconstpointer a, gconstpointer b)
{
    return ibf_order_uint32(&((const IbfFault *)b)->tests->len, &((const IbfFault *)a)->tests->len);
}

static void find_faults(Locator *locator)
{
    IbfDiagnosis *diagnosis = locator->diagnosis;
    g_auto(IbfCover) cover;
    ibf_cover_init(&cover, locator->blame, diagnosis->slow->len);
    diagnosis->proven = cover.proven;
    const IbfSuspect *suspects = (const IbfSuspect *)locator->suspects->data;
    g_autofree uint32_t *fault_of = g_new0(uint32_t, locator->suspects->len + 1);
    for (guint f = 0; f < cover.chosen->len; f++) {
        const uint32_t chosen = g_array_index(cover.chosen, uint32_t, f);
        IbfFault fault = {g_array_new(FALSE, FALSE, sizeof(IbfSuspect)),
                          g_array_copy(locator->blame->pdata[chosen]), 0, 1};
        g_array_append_val(fault.suspects, suspects[chosen]);
        IBF_EACH (uint32_t *, t, fault.tests) {
            *t = g_array_index(diagnosis->slow, uint32_t, *t);
            fault.share += locator->tests[*t].measured / diagnosis->expected[*t] /
                           diagnosis->usual / fault.tests->len;
        }
        fault_of[chosen] = f;
        g_array_append_val(diagnosis->faults, fault);
    }
    for (uint32_t s = 0; s < locator->suspects->len; s++)
        if (cover.stands_for[s] != IBF_NONE && cover.stands_for[s] != s)
            g_array_append_val(
                g_array_index(diagnosis->faults, IbfFault, fault_of[cover.stands_for[s]]).suspects,
                suspects[s]);
    g_array_sort(diagnosis->faults, compare_faults);
}

static void clear_fault(void *data)
{
    g_array_unref(((IbfFault *)data)->suspects);
    g_array_unref(((IbfFault *)data)->tests);
}

IbfDiagnosis *ibf_diagnosis_new(const IbfTestNet *net, const GArray *tests, double threshold)
{
    IbfDiagnosis *diagnosis = g_new(IbfDiagnosis, 1);
    *diagnosis = (IbfDiagnosis){.net = net,
                                .tests = tests,
                                .expected = g_new0(double, tests->len + 1),
                                .slow = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                .faults = g_array_new(FALSE, FALSE, sizeof(IbfFault)),
                                .unexplained = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                .further = g_array_new(FALSE, FALSE, sizeof(IbfTest))};
    g_array_set_clear_func(diagnosis->faults, clear_fault);
    const uint32_t ports = net->fabric->port_count;
    g_autoptr(GArray) egresses = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    g_autofree uint32_t *start = g_new0(uint32_t, tests->len + 1);
    g_autofree double *fastest = g_new(double, ports + 1);
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(IbfSuspect));
    g_autoptr(GPtrArray) blame = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree GArray **blamed = g_new0(GArray *, ports + 1);
    for (IbfPortId port = 0; port < ports; port++)
        fastest[port] = -1;
    const IbfTest *first = (const IbfTest *)tests->data;
    Locator locator = {net,   first,   tests->len, diagnosis, egresses,
                       start, fastest, suspects,   blame,     blamed};
    follow_tests(&locator);
    note_rates(&locator);
    find_usual(&locator, threshold);
    blame_egresses(&locator);
    list_suspects(&locator);
    find_faults(&locator);
    ibf_diagnosis_plan_further(diagnosis);
    for (IbfPortId port = 0; port < ports; port++)
        g_clear_pointer(&blamed[port], g_array_unref);
    return diagnosis;
}

void ibf_diagnosis_free(IbfDiagnosis *diagnosis)
{

    g_free(diagnosis->expected);
    g_array_unref(diagnosis->slow);
    g_array_unref(diagnosis->faults);
    g_array_unref(diagnosis->unexplained);
    g_array_unref(diagnosis->further);
    g_free(diagnosis);
}
