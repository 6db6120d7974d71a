#include "analysis/flows/tally.h"

#include <math.h>
#include <string.h>

#include "ibsim/base/machine.h"

/* Shares are binned by the leading bits of their floating-point form. */
enum {
    FRACTION_BITS = 9,
    OCTAVES = 24,
    BIN_COUNT = (OCTAVES << FRACTION_BITS) + 2, /* with one for 0, and one for 1 */
    LOSS_UNIT = 1 << 24,
};

struct IbfShareBin {
    uint64_t count;
    double least;
};

void ibf_tally_init(IbfTally *tally, const IbfNetwork *network)
{
    *tally = (IbfTally){
        .network = network,
        .bins = g_new0(struct IbfShareBin, BIN_COUNT),
        .most = g_new0(double, network->fabric->port_count),
        .most_counted = g_new0(uint16_t, network->fabric->port_count),
        .loss = g_new0(uint64_t, network->fabric->port_count),
    };
}

void ibf_tally_clear(IbfTally *tally)
{
    g_free(tally->bins);
    g_free(tally->most);
    g_free(tally->most_counted);
    g_free(tally->loss);
}

static size_t bin_of(double share)
{
    uint64_t bits;
    memcpy(&bits, &share, sizeof bits);
    const int64_t bin =
        (int64_t)(bits >> (52 - FRACTION_BITS)) - ((int64_t)(1023 - OCTAVES) << FRACTION_BITS) + 1;
    return (size_t)CLAMP(bin, 0, BIN_COUNT - 1);
}

static void add_to_bin(struct IbfShareBin *bin, uint64_t count, double least)
{
    bin->least = bin->count && bin->least < least ? bin->least : least;
    bin->count += count;
}

IBF_VECTORISED static void raise_to(double *restrict most, const double *restrict load,
                                    uint32_t count)
{
#pragma omp simd
    for (uint32_t egress = 0; egress < count; egress++)
        most[egress] = MAX(most[egress], load[egress]);
}

IBF_VECTORISED static void raise_counts(uint16_t *restrict most, const uint16_t *restrict counts,
                                        uint32_t count)
{
#pragma omp simd
    for (uint32_t egress = 0; egress < count; egress++)
        most[egress] = MAX(most[egress], counts[egress]);
}

void ibf_tally_add(IbfTally *tally, const IbfStage *stage)
{
    if (stage->counted)
        raise_counts(tally->most_counted, stage->counts, tally->network->fabric->port_count);
    else if (stage->dense)
        raise_to(tally->most, stage->load, tally->network->fabric->port_count);
    for (uint32_t i = 0; !stage->dense && i < stage->touched_count; i++) {
        const uint32_t egress = stage->touched[i];
        tally->most[egress] = MAX(tally->most[egress], stage->load[egress]);
    }
    uint64_t full = 0;
    for (uint32_t t = 0; t < stage->transfer_count; t++) {
        const IbfTransfer *transfer = &stage->transfers[t];
        const double share = transfer->throughput;
        if (share == 1) {
            full++;
            continue;
        }
        add_to_bin(&tally->bins[bin_of(share)], 1, share);
        if (transfer->limit != IBF_NONE) {
            const double routed = (double)transfer->sends / (transfer->sends + transfer->lost);
            tally->loss[transfer->limit] += (uint64_t)(MAX(routed - share, 0) * LOSS_UNIT + 0.25);
        }
    }
    add_to_bin(&tally->bins[bin_of(1)], full, 1);
    tally->transfers += stage->transfer_count;
}

void ibf_tally_merge(IbfTally *tally, const IbfTally *other)
{
    for (size_t bin = 0; bin < BIN_COUNT; bin++)
        if (other->bins[bin].count)
            add_to_bin(&tally->bins[bin], other->bins[bin].count, other->bins[bin].least);
    raise_to(tally->most, other->most, tally->network->fabric->port_count);
    for (uint32_t egress = 0; egress < tally->network->fabric->port_count; egress++) {
        tally->most[egress] = MAX(tally->most[egress], other->most_counted[egress]);
        tally->loss[egress] += other->loss[egress];
    }
    tally->transfers += other->transfers;
}

/* By the nearest-rank rule. */
static double percentile(const IbfTally *tally, unsigned percent)
{
    const uint64_t rank = (tally->transfers * percent + 99) / 100;
    uint64_t below = 0;
    for (size_t bin = 0; rank && bin < BIN_COUNT; bin++)
        if ((below += tally->bins[bin].count) >= rank)
            return tally->bins[bin].least;
    return 0;
}

/* Spread flows add up to a whole number more often than their rounding errors do. */
static double flows_on_link(const IbfTally *tally, uint32_t egress)
{
    const double flows = tally->most[egress] / tally->network->width[egress];
    return fabs(flows - round(flows)) < 1e-9 * flows ? round(flows) : flows;
}

static int compare_bottlenecks(const void *a, const void *b)
{
    const IbfBottleneck *x = a, *y = b;
    if (x->loss != y->loss)
        return x->loss > y->loss ? -1 : 1;
    return (x->port > y->port) - (x->port < y->port);
}

void ibf_tally_report(const IbfTally *tally, uint32_t bottlenecks, IbfTraffic *traffic)
{
    const IbfNetwork *network = tally->network;
    const IbfFabric *fabric = network->fabric;
    traffic->figures.p1 = percentile(tally, 1);
    traffic->figures.p10 = percentile(tally, 10);
    traffic->figures.median = percentile(tally, 50);
    traffic->figures.p90 = percentile(tally, 90);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(IbfBottleneck));
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        if (tally->most[port] == 0)
            continue;
        const double flows = flows_on_link(tally, port);
        traffic->figures.max_link_flows = MAX(traffic->figures.max_link_flows, flows);
        if (ibf_port_node(fabric, port)->kind == IBF_NODE_SWITCH &&
            ibf_port_node(fabric, fabric->ports[port].peer)->kind == IBF_NODE_SWITCH)
            traffic->figures.max_switch_flows = MAX(traffic->figures.max_switch_flows, flows);
        if (!bottlenecks || !tally->loss[port])
            continue;
        const IbfBottleneck row = {
            .port = port,
            .links = network->width[port],
            .gbps = network->assumed_gbps > 0 ? network->capacity[port] / network->width[port] : 0,
            .flows = flows,
            .loss = (double)tally->loss[port] / LOSS_UNIT / (double)tally->transfers,
        };
        g_array_append_val(rows, row);
    }
    g_array_sort(rows, compare_bottlenecks);
    traffic->bottleneck_count = MIN(rows->len, bottlenecks);
    traffic->bottlenecks = (void *)g_array_free(rows, FALSE);
}
