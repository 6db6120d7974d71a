#include "analysis/testplan/locate.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/testplan/cover.h"

enum {
    FEW_TESTS = 8,     /* fewer cannot show what is usual */
    ENOUGH_TESTS = 30, /* to trust the estimate of the noise */
};

typedef struct {
    const IbfTestBed *bed;
    const IbfTest *tests;
    uint32_t count;
    IbfDiagnosis *diagnosis;
    GArray *channels;
    uint32_t *start; /* by test, and one more: its first among the channels */
    double *fastest; /* by channel: the highest rate measured over it; negative if none */

    GArray *suspects;
    GPtrArray *blame; /* by suspect: the tests that it explains, as places among the slow ones */
    GArray **blamed;  /* the same by channel; NULL for none */
} Inquiry;

#define IMPOSSIBLE_SHARE 1.5 /* of the rate of its links; no noise gives a test so much */

#define CHANNEL(inquiry, index) g_array_index((inquiry)->channels, IbfPortId, index)

static void follow_tests(Inquiry *inquiry)
{
    IbfDiagnosis *diagnosis = inquiry->diagnosis;
    g_autoptr(GHashTable) users = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t t = 0; t < inquiry->count; t++) {
        diagnosis->expected[t] = ibf_test_path(inquiry->bed, &inquiry->tests[t], inquiry->channels);
        diagnosis->unrouted += diagnosis->expected[t] == 0;
        inquiry->start[t + 1] = inquiry->channels->len;
    }
    /* A test that shared a channel is slow for no fault of the fabric. Pings are not compared,
     * since the two hosts of one report the same traffic. */
    g_autofree uint64_t *keys = g_new(uint64_t, inquiry->channels->len + 1);
    for (uint32_t t = 0; t < inquiry->count; t++) {
        const IbfTest *test = &inquiry->tests[t];
        for (uint32_t i = inquiry->start[t];
             test->round && !test->both_ways && i < inquiry->start[t + 1]; i++) {
            keys[i] =
                (uint64_t)test->round * inquiry->bed->fabric->port_count + CHANNEL(inquiry, i);
            const uint32_t other = GPOINTER_TO_UINT(g_hash_table_lookup(users, &keys[i]));
            if (!other) {
                g_hash_table_insert(users, &keys[i], GUINT_TO_POINTER(t + 1));
                continue;
            }
            diagnosis->contended +=
                (uint32_t)(diagnosis->expected[t] > 0) + (diagnosis->expected[other - 1] > 0);
            diagnosis->expected[t] = diagnosis->expected[other - 1] = 0;
        }
    }
}

/* What a test got, its channels can carry, even if it shared one. But a rate in another unit, or of
 * both ways, would clear its channels and make the sound tests look slow. */
static void note_rates(Inquiry *inquiry)
{
    IbfDiagnosis *diagnosis = inquiry->diagnosis;
    uint32_t judged = 0, above = 0;
    for (uint32_t t = 0; t < inquiry->count; t++) {
        judged += diagnosis->expected[t] > 0;
        above += diagnosis->expected[t] > 0 &&
                 inquiry->tests[t].measured > IBF_MOST_USUAL_SHARE * diagnosis->expected[t];
    }
    const bool rates_hold = ibf_test_bed_has_rates(inquiry->bed) && 2 * above <= judged;
    for (uint32_t t = 0; t < inquiry->count; t++) {
        if (rates_hold && diagnosis->expected[t] > 0 &&
            inquiry->tests[t].measured > IMPOSSIBLE_SHARE * diagnosis->expected[t]) {
            diagnosis->expected[t] = 0;
            diagnosis->too_fast++;
            continue;
        }
        for (uint32_t i = inquiry->start[t]; i < inquiry->start[t + 1]; i++) {
            double *fastest = &inquiry->fastest[CHANNEL(inquiry, i)];
            diagnosis->channels += *fastest < 0;
            *fastest = MAX(*fastest, inquiry->tests[t].measured);
        }
    }
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Does one cable carry all tests? They may then all be slow through its fault. */
static bool share_a_cable(const Inquiry *inquiry, uint32_t judged)
{
    const IbfFabric *fabric = inquiry->bed->fabric;
    g_autofree uint32_t *uses = g_new0(uint32_t, fabric->port_count);
    for (uint32_t t = 0; t < inquiry->count; t++)
        for (uint32_t i = inquiry->start[t];
             inquiry->diagnosis->expected[t] > 0 && i < inquiry->start[t + 1]; i++)
            if (++uses[MIN(CHANNEL(inquiry, i), fabric->ports[CHANNEL(inquiry, i)].peer)] >=
                judged * (1U + inquiry->tests[t].both_ways))
                return true;
    return false;
}

/* The median and the median deviation of the faster tests, which faults do not move. */
static void find_usual(Inquiry *inquiry, double threshold)
{
    IbfDiagnosis *diagnosis = inquiry->diagnosis;
    g_autofree double *shares = g_new0(double, inquiry->count + 1);
    uint32_t count = 0, first = 0;
    for (uint32_t t = 0; t < inquiry->count; t++)
        if (diagnosis->expected[t] > 0)
            shares[count++] = inquiry->tests[t].measured / diagnosis->expected[t];
    qsort(shares, count, sizeof *shares, compare_numbers);
    while (first + 1 < count &&
           (shares[first] == 0 || shares[first] < 0.6 * shares[count * 9 / 10]))
        first++;
    const uint32_t fast = count - first;
    const double median = diagnosis->usual = shares[first + fast / 2];
    for (uint32_t i = first; median > 0 && i < count; i++)
        shares[i] = fabs(shares[i] / median - 1);
    qsort(shares + first, fast, sizeof *shares, compare_numbers);
    diagnosis->noise = fast < FEW_TESTS ? 0 : 1.4826 * shares[first + fast / 2];
    if (median == 0 || (ibf_test_bed_has_rates(inquiry->bed) && median < IBF_LEAST_USUAL_SHARE &&
                        (count < FEW_TESTS || share_a_cable(inquiry, count))))
        diagnosis->usual = 1;
    diagnosis->no_yardstick =
        !ibf_test_bed_has_rates(inquiry->bed) && share_a_cable(inquiry, count);
    diagnosis->threshold_given = threshold > 0;
    /* Normal noise passes so many deviations in about one run of several thousand. */
    const double deviations = sqrt(2 * log(300.0 * (count + 1)));
    diagnosis->threshold = threshold > 0 ? threshold
                                         : CLAMP(deviations * diagnosis->noise,
                                                 fast < ENOUGH_TESTS ? 0.25 : 0.15, 0.6);
}

static void blame_channels(Inquiry *inquiry)
{
    IbfDiagnosis *diagnosis = inquiry->diagnosis;
    const double threshold = diagnosis->threshold;
    for (uint32_t t = 0; t < inquiry->count; t++) {
        const double measured = inquiry->tests[t].measured,
                     usual = diagnosis->usual * diagnosis->expected[t];
        if (measured >= usual * (1 - threshold))
            continue;
        /* Two tests over one slow channel differ by the noise of both. A channel that has carried
         * a test near the usual rate is sound. */
        const double most =
            MIN(measured / (1 - threshold) / (1 - threshold), usual * (1 - threshold / 2));
        bool explained = false;
        for (uint32_t i = inquiry->start[t]; i < inquiry->start[t + 1]; i++) {
            if (inquiry->fastest[CHANNEL(inquiry, i)] > MAX(most, measured))
                continue;
            GArray **blamed = &inquiry->blamed[CHANNEL(inquiry, i)];
            *blamed = *blamed ? *blamed : g_array_new(FALSE, FALSE, sizeof(uint32_t));
            g_array_append_val(*blamed, diagnosis->slow->len);
            explained = true;
        }
        g_array_append_val(diagnosis->slow, t);
        if (!explained)
            g_array_append_val(diagnosis->unexplained, t);
    }
}

static int compare_indexes(gconstpointer a, gconstpointer b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* The cables of one suspect. */
typedef struct {
    GArray *tests;
    IbfPortId channel;
    uint32_t cables;
    bool cleared; /* a channel of theirs was tested, and is not to blame */
} Case;

static void add_cable(const Inquiry *inquiry, Case *suspect, IbfPortId port)
{
    const IbfPortId ends[] = {port, inquiry->bed->fabric->ports[port].peer};
    if (ends[1] == IBF_NONE)
        return;
    suspect->cables += inquiry->blamed[ends[0]] || inquiry->blamed[ends[1]];
    for (unsigned i = 0; i < 2; i++) {
        const GArray *blamed = inquiry->blamed[ends[i]];
        suspect->cleared |= !blamed && inquiry->fastest[ends[i]] >= 0;
        if (blamed && !suspect->tests) {
            suspect->tests = g_array_new(FALSE, FALSE, sizeof(uint32_t));
            suspect->channel = ends[i];
        }
        if (blamed)
            g_array_append_vals(suspect->tests, blamed->data, blamed->len);
    }
}

/* Takes the case's tests. */
static void add_suspect(Inquiry *inquiry, Case suspect, IbfSuspectKind kind, IbfPortId port)
{
    g_autoptr(GArray) tests = suspect.tests;
    /* Any path crosses two cables of each switch, so it takes a third to accuse one. */
    const uint32_t least = kind == IBF_SUSPECT_SWITCH ? 3 : kind == IBF_SUSPECT_SERVER ? 2 : 1;
    if (!tests || suspect.cables < least || (suspect.cleared && least > 1))
        return;
    g_array_sort(tests, compare_indexes);
    uint32_t *all = (uint32_t *)tests->data, kept = 0;
    for (guint i = 0; i < tests->len; i++)
        if (!kept || all[kept - 1] != all[i])
            all[kept++] = all[i];
    g_ptr_array_add(inquiry->blame, g_array_set_size(g_steal_pointer(&tests), kept));
    const IbfSuspect added = {kind, kind == IBF_SUSPECT_LINK ? suspect.channel : port,
                              suspect.channel, suspect.cleared};
    g_array_append_val(inquiry->suspects, added);
}

static void list_suspects(Inquiry *inquiry)
{
    const IbfFabric *fabric = inquiry->bed->fabric;
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        const IbfPortId peer = fabric->ports[port].peer;
        if (peer == IBF_NONE || peer < port)
            continue;
        Case cable = {0};
        add_cable(inquiry, &cable, port);
        const IbfPortId host = ibf_fabric_is_host(fabric, port) ? port : peer;
        add_suspect(inquiry, cable,
                    ibf_fabric_is_host(fabric, host) ? IBF_SUSPECT_HOST : IBF_SUSPECT_LINK, host);
    }
    for (IbfSystemId system = 0; system < fabric->system_count; system++) {
        Case server = {0};
        for (IbfNodeId id = fabric->systems[system].first_node; id != IBF_NONE;
             id = fabric->nodes[id].next_in_system) {
            const IbfNode *node = &fabric->nodes[id];
            Case chip = {0};
            for (unsigned number = 1; number <= node->port_count; number++)
                add_cable(inquiry, node->kind == IBF_NODE_SWITCH ? &chip : &server,
                          node->port0 + number);
            add_suspect(inquiry, chip, IBF_SUSPECT_SWITCH, node->port0);
        }
        if (server.tests)
            add_suspect(inquiry, server, IBF_SUSPECT_SERVER,
                        fabric->nodes[fabric->systems[system].first_node].port0);
    }
}

static int compare_faults(gconstpointer a, gconstpointer b)
{
    return compare_indexes(&((const IbfFault *)b)->tests->len, &((const IbfFault *)a)->tests->len);
}

static void find_faults(Inquiry *inquiry)
{
    IbfDiagnosis *diagnosis = inquiry->diagnosis;
    g_auto(IbfCover) cover;
    ibf_cover_init(&cover, inquiry->blame, diagnosis->slow->len);
    diagnosis->proven = cover.proven;
    const IbfSuspect *suspects = (const IbfSuspect *)inquiry->suspects->data;
    g_autofree uint32_t *fault_of = g_new0(uint32_t, inquiry->suspects->len + 1);
    for (guint f = 0; f < cover.chosen->len; f++) {
        const uint32_t chosen = g_array_index(cover.chosen, uint32_t, f);
        IbfFault fault = {g_array_new(FALSE, FALSE, sizeof(IbfSuspect)),
                          g_array_copy(inquiry->blame->pdata[chosen]), 0, 1};
        g_array_append_val(fault.suspects, suspects[chosen]);
        for (guint i = 0; i < fault.tests->len; i++) {
            uint32_t *t = &g_array_index(fault.tests, uint32_t, i);
            *t = g_array_index(diagnosis->slow, uint32_t, *t);
            fault.share += inquiry->tests[*t].measured / diagnosis->expected[*t] /
                           diagnosis->usual / fault.tests->len;
        }
        fault_of[chosen] = f;
        g_array_append_val(diagnosis->faults, fault);
    }
    for (uint32_t s = 0; s < inquiry->suspects->len; s++)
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

IbfDiagnosis *ibf_diagnosis_new(const IbfTestBed *bed, const GArray *tests, double threshold)
{
    IbfDiagnosis *diagnosis = g_new(IbfDiagnosis, 1);
    *diagnosis = (IbfDiagnosis){.expected = g_new0(double, tests->len + 1),
                                .slow = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                .faults = g_array_new(FALSE, FALSE, sizeof(IbfFault)),
                                .unexplained = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                .further = g_array_new(FALSE, FALSE, sizeof(IbfTest))};
    g_array_set_clear_func(diagnosis->faults, clear_fault);
    const uint32_t ports = bed->fabric->port_count;
    g_autoptr(GArray) channels = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    g_autofree uint32_t *start = g_new0(uint32_t, tests->len + 1);
    g_autofree double *fastest = g_new(double, ports + 1);
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(IbfSuspect));
    g_autoptr(GPtrArray) blame = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree GArray **blamed = g_new0(GArray *, ports + 1);
    for (IbfPortId port = 0; port < ports; port++)
        fastest[port] = -1;
    Inquiry inquiry = {bed,        (const IbfTest *)tests->data,
                       tests->len, diagnosis,
                       channels,   start,
                       fastest,    suspects,
                       blame,      blamed};
    follow_tests(&inquiry);
    note_rates(&inquiry);
    find_usual(&inquiry, threshold);
    blame_channels(&inquiry);
    list_suspects(&inquiry);
    find_faults(&inquiry);
    ibf_diagnosis_plan_further(diagnosis, bed, tests);
    for (IbfPortId port = 0; port < ports; port++)
        g_clear_pointer(&blamed[port], g_array_unref);
    return diagnosis;
}

void ibf_diagnosis_free(IbfDiagnosis *diagnosis)
{
    if (!diagnosis)
        return;
    g_free(diagnosis->expected);
    g_array_unref(diagnosis->slow);
    g_array_unref(diagnosis->faults);
    g_array_unref(diagnosis->unexplained);
    g_array_unref(diagnosis->further);
    g_free(diagnosis);
}
