#include "analysis/flows/stage.h"

#include <math.h>
#include <string.h>

#include "ibsim/base/machine.h"
#include "ibsim/base/numbers.h"

enum {
    SHORT_PATH = 12, /* directed links; a longer path is followed alone */
    DENSE = 8, /* a pass over all directed links is so many times quicker for each than a list */
    MOST_KEPT_STEPS = 1 << 22,
    STEPS_TO_KEEP = 128, /* what keeping a spread costs, beside its own steps */
};

typedef struct {
    IbfBundle bundle; /* with no flows */
    uint32_t number;  /* among the stage's bundles, or IBF_NONE */
} Kept;

typedef struct {
    const uint8_t *entries; /* the column of its destination */
    uint32_t sw;
    uint32_t length;
    uint32_t path[SHORT_PATH];
} Walk;

void ibf_stage_init(IbfStage *stage, const IbfNetwork *network)
{
    *stage = (IbfStage){
        .network = network,
        .bundles = g_array_new(FALSE, FALSE, sizeof(IbfBundle)),
        .kept = g_array_new(FALSE, FALSE, sizeof(Kept)),
        .kept_index = ibf_number_table_new(),
        .all_to_alls = g_array_new(FALSE, FALSE, sizeof(IbfStageAllToAll)),
        .hops = g_array_new(FALSE, FALSE, sizeof(IbfHop)),
        .load = g_new0(double, network->fabric->port_count),
        .counts = g_new(uint16_t, network->fabric->port_count),
        .touched = g_new(uint32_t, network->fabric->port_count + 1),
        .batches = !network->adaptive && !network->may_drop,
        .lost_from = IBF_NONE,
    };
    ibf_paths_init(&stage->paths, network, false);
    ibf_paths_init(&stage->spreads, network, true);
}

void ibf_stage_clear(IbfStage *stage)
{
    ibf_paths_clear(&stage->paths);
    ibf_paths_clear(&stage->spreads);
    g_array_unref(stage->bundles);
    g_array_unref(stage->kept);
    g_hash_table_unref(stage->kept_index);
    g_array_unref(stage->all_to_alls);
    g_array_unref(stage->hops);
    g_free(stage->sends.pairs);
    g_free(stage->flows);
    g_free(stage->transfers);
    g_free(stage->load);
    g_free(stage->counts);
    g_free(stage->touched);
}

/* Leaves room for another stage like the last. */
static void reset_bundles(IbfStage *stage)
{
    const size_t spreads = (size_t)stage->kept->len + stage->bundles->len;
    if (stage->spreads.count + stage->spread_steps + STEPS_TO_KEEP * spreads > MOST_KEPT_STEPS) {
        stage->spreads.count = 0;
        g_array_set_size(stage->kept, 0);
        g_hash_table_remove_all(stage->kept_index);
    }
    for (uint32_t b = 0; stage->kept->len && b < stage->bundles->len; b++)
        g_array_index(stage->kept, Kept, g_array_index(stage->bundles, IbfBundle, b).kept).number =
            IBF_NONE;
    g_array_set_size(stage->bundles, 0);
    stage->spread_steps = 0;
}

void ibf_stage_reset(IbfStage *stage)
{
    if (stage->dense && !stage->counted)
        memset(stage->load, 0, stage->network->fabric->port_count * sizeof *stage->load);
    for (uint32_t i = 0; !stage->dense && i < stage->touched_count; i++)
        stage->load[stage->touched[i]] = 0;
    stage->paths.count = 0;
    reset_bundles(stage);
    stage->flow_count = stage->transfer_count = stage->touched_count = 0;
    stage->lost_from = IBF_NONE;
    g_array_set_size(stage->all_to_alls, 0);
}

inline IbfTransfer *ibf_stage_begin(IbfStage *stage, const IbfHostEnd *from)
{
    if (G_UNLIKELY(stage->transfer_count == stage->transfer_room)) {
        stage->transfer_room = 2 * stage->transfer_room + 64;
        stage->transfers = g_renew(IbfTransfer, stage->transfers, stage->transfer_room);
    }
    IbfTransfer *transfer = &stage->transfers[stage->transfer_count++];
    *transfer = (IbfTransfer){.from = from, .limit = IBF_NONE, .rate = INFINITY};
    return transfer;
}

/* Makes a flow of the paths' steps from this one on. */
IBF_INLINE void add_flow(IbfStage *stage, size_t first)
{
    if (G_UNLIKELY(stage->flow_count == stage->flow_room)) {
        stage->flow_room = 2 * stage->flow_room + 64;
        stage->flows = g_renew(IbfStageFlow, stage->flows, stage->flow_room);
    }
    stage->flows[stage->flow_count++] = (IbfStageFlow){
        .first = (uint32_t)first, .end = (uint32_t)stage->paths.count, .bundle = IBF_NONE};
}

static void lose(IbfStage *stage, IbfTransfer *transfer, uint32_t count, IbfPortId to)
{
    transfer->lost += count;
    if (count && stage->lost_from == IBF_NONE) {
        stage->lost_from = transfer->from->port;
        stage->lost_to = to;
    }
}

void ibf_stage_lose(IbfStage *stage, uint32_t count, IbfPortId to)
{
    lose(stage, &stage->transfers[stage->transfer_count - 1], count, to);
}

IBF_INLINE void add_sent(IbfStage *stage, IbfTransfer *transfer, size_t first)
{
    add_flow(stage, first);
    transfer->end = stage->flow_count;
    transfer->first = transfer->end - ++transfer->sends;
}

static Kept *find_spread(IbfStage *stage, const IbfHostEnd *from, const IbfHostEnd *to)
{
    const uint64_t key = (uint64_t)to->plane << 32 | (uint32_t)from->sw << 16 | to->sw;
    uint32_t number = ibf_number_index_get(stage->kept_index, key);
    if (number == IBF_NONE) {
        Kept kept = {{.first = (uint32_t)stage->spreads.count, .kept = stage->kept->len}, IBF_NONE};
        kept.bundle.arrives = ibf_paths_add_between(&stage->spreads, from->sw, to);
        kept.bundle.end = (uint32_t)stage->spreads.count;
        number = g_array_append_val(stage->kept, kept)->len - 1;
        ibf_number_index_put(stage->kept_index, key, number);
    }
    return &g_array_index(stage->kept, Kept, number);
}

/* IBF_NONE if the flows do not arrive. */
static uint32_t join_bundle(IbfStage *stage, const IbfHostEnd *from, const IbfHostEnd *to)
{
    Kept *kept = find_spread(stage, from, to);
    if (kept->number == IBF_NONE) {
        kept->number = stage->bundles->len;
        g_array_append_val(stage->bundles, kept->bundle);
        stage->spread_steps += kept->bundle.end - kept->bundle.first;
    }
    IbfBundle *bundle = &g_array_index(stage->bundles, IbfBundle, kept->number);
    bundle->flows += bundle->arrives;
    return bundle->arrives ? kept->number : IBF_NONE;
}

/* Appends what is not its bundle's. */
static bool add_path(IbfStage *stage, const IbfHostEnd *from, const IbfHostEnd *to,
                     uint32_t *bundle)
{
    if (from->plane != to->plane || from->plane == IBF_NONE ||
        (stage->network->may_drop &&
         ibf_network_drops(stage->network, from->port, to->port, 0, stage->hops)))
        return false;
    ibf_paths_add(&stage->paths, from->port, 1);
    if (from->sw == IBF_NO_SWITCH)
        return true;
    const bool arrives = ibf_plane_is_adaptive(&stage->network->planes[to->plane])
                             ? (*bundle = join_bundle(stage, from, to)) != IBF_NONE
                             : ibf_paths_add_between(&stage->paths, from->sw, to);
    ibf_paths_add(&stage->paths, to->peer, 1);
    return arrives;
}

static void send_alone(IbfStage *stage, IbfTransfer *transfer, const IbfHostEnd *to)
{
    const size_t first = stage->paths.count;
    uint32_t bundle = IBF_NONE;
    if (first + stage->spread_steps > IBF_MAX_STAGE_STEPS) {
        stage->overflowed = true;
    } else if (add_path(stage, transfer->from, to, &bundle)) {
        add_sent(stage, transfer, first);
        stage->flows[stage->flow_count - 1].bundle = bundle;
    } else {
        stage->paths.count = first;
        lose(stage, transfer, 1, to->port);
    }
}

/* Each step of a path waits for the tables, so the flows of a batch take their steps side by side.
 * A path ends where it leaves the switches, rightly or not, or when it has no room left. It
 * knows nothing of VLs, so it runs only where VL15 can drop nothing. */
static void walk_batch(const uint16_t *onward, const IbfNetworkPlane *own, Walk *restrict walks,
                       uint32_t count)
{
    const size_t stride = own->tables->stride;
    const IbfPortId *port0 = own->port0;
    const uint8_t *port_count = own->port_count;
    uint32_t all_ended = 0;
    for (uint32_t step = 1; all_ended != IBF_NO_SWITCH && step < SHORT_PATH; step++) {
        all_ended = IBF_NO_SWITCH;
        for (Walk *walk = walks; walk < walks + count; walk++) {
            const uint32_t sw = walk->sw;
            if (sw == IBF_NO_SWITCH)
                continue;
            const uint32_t port = walk->entries[sw * stride];
            const uint32_t egress = port0[sw] + (port <= port_count[sw] ? port : 0);
            walk->path[step] = egress;
            walk->length = step + 1;
            all_ended &= walk->sw = onward[egress];
        }
    }
}

static void send_batch(IbfStage *stage)
{
    const IbfNetworkPlane *own = &stage->network->planes[stage->waiting[0].to->plane];
    const uint32_t count = stage->waiting_count;
    Walk walks[IBF_STAGE_BATCH];
    for (uint32_t i = 0; i < count; i++) {
        const IbfHostEnd *from = stage->transfers[stage->waiting[i].transfer].from;
        walks[i].entries = own->tables->entries + stage->waiting[i].to->column;
        walks[i].sw = from->sw;
        walks[i].path[0] = from->port;
        walks[i].length = 1;
    }
    walk_batch(stage->network->onward, own, walks, count);
    IbfPaths *paths = &stage->paths;
    for (uint32_t i = 0; i < count; i++) {
        const IbfHostEnd *to = stage->waiting[i].to;
        IbfTransfer *transfer = &stage->transfers[stage->waiting[i].transfer];
        const size_t first = paths->count;
        if (walks[i].path[walks[i].length - 1] != to->peer || first > IBF_MAX_STAGE_STEPS) {
            send_alone(stage, transfer, to);
            continue;
        }
        ibf_paths_reserve(paths, SHORT_PATH);
        memcpy(paths->egress + first, walks[i].path, sizeof walks[i].path);
        paths->count += walks[i].length;
        add_sent(stage, transfer, first);
    }
    stage->waiting_count = 0;
}

IBF_INLINE void send(IbfStage *stage, IbfTransfer *transfer, const IbfHostEnd *to)
{
    const IbfHostEnd *from = transfer->from;
    const bool batched = stage->batches && from->plane == to->plane && from->plane != IBF_NONE &&
                         from->sw != IBF_NO_SWITCH;
    if (stage->waiting_count && (!batched || stage->waiting_count == IBF_STAGE_BATCH ||
                                 stage->waiting[0].to->plane != to->plane))
        send_batch(stage);
    if (batched)
        stage->waiting[stage->waiting_count++] = (IbfWaitingFlow){to, stage->transfer_count - 1};
    else
        send_alone(stage, transfer, to);
}

void ibf_stage_send(IbfStage *stage, const IbfHostEnd *to)
{
    send(stage, &stage->transfers[stage->transfer_count - 1], to);
}

void ibf_stage_take_sends(IbfStage *stage, const IbfHostEnd *ranks)
{
    const IbfRankPair *pairs = stage->sends.pairs;
    for (uint32_t i = 0, count = stage->sends.count; i < count;) {
        const uint32_t from = pairs[i].from;
        IbfTransfer *transfer = ibf_stage_begin(stage, &ranks[from]);
        do
            send(stage, transfer, &ranks[pairs[i].to]);
        while (++i < count && pairs[i].from == from);
    }
    stage->sends.count = 0;
}

static void load_egress(IbfStage *stage, uint32_t egress, double flows)
{
    if (!stage->dense && stage->load[egress] == 0)
        stage->touched[stage->touched_count++] = egress;
    stage->load[egress] += flows;
}

void ibf_stage_finish(IbfStage *stage)
{
    if (stage->waiting_count)
        send_batch(stage);
    const uint32_t *egress = stage->paths.egress;
    const size_t count = stage->paths.count;
    stage->dense = stage->all_to_alls->len ||
                   count + stage->spread_steps > stage->network->fabric->port_count / DENSE;
    stage->counted = stage->dense && stage->network->uniform && !stage->all_to_alls->len &&
                     stage->flow_count <= UINT16_MAX;
    if (stage->counted) {
        uint16_t *counts = stage->counts;
        memset(counts, 0, stage->network->fabric->port_count * sizeof *counts);
        for (size_t i = 0; i < count; i++)
            counts[egress[i]]++;
        return;
    }
    for (size_t i = 0; i < count; i++)
        load_egress(stage, egress[i], 1);
    IBF_EACH (const IbfBundle *, bundle, stage->bundles) {
        const IbfPaths spreads = stage->spreads;
        const double flows = bundle->flows;
        double *load = stage->load;
        if (stage->dense)
            for (uint32_t i = bundle->first, end = bundle->end; i < end; i++)
                load[spreads.egress[i]] += spreads.part[i] * flows;
        else
            for (uint32_t i = bundle->first; i < bundle->end; i++)
                load_egress(stage, spreads.egress[i], spreads.part[i] * flows);
    }
}

void ibf_stage_list_egresses(IbfStage *stage)
{
    if (!stage->dense)
        return;
    uint32_t count = 0;
    for (uint32_t egress = 0, end = stage->network->fabric->port_count; egress < end; egress++) {
        if (stage->counted)
            stage->load[egress] = stage->counts[egress];
        stage->touched[count] = egress;
        count += stage->load[egress] > 0;
    }
    stage->touched_count = count;
    stage->counted = false;
}

uint32_t ibf_stage_add_tree(IbfStage *stage, const uint32_t *egresses, uint32_t count)
{
    /* A transfer's flows must lie together. */
    if (stage->waiting_count)
        send_batch(stage);
    const size_t first = stage->paths.count;
    for (uint32_t i = 0; i < count; i++)
        ibf_paths_add(&stage->paths, egresses[i], 1);
    add_flow(stage, first);
    return stage->flow_count - 1;
}
