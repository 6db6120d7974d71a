/* A tree: a row for each tier, cut into pods, with the roots on top. */
#include <math.h>

#include "ibsim/base/keys.h"
#include "ibsim/base/text/digits.h"
#include "report/draw/layout.h"

enum {
    LEFT = 124,
    ROOM = IBF_MAP_WIDTH - LEFT - IBF_MARGIN,
    MOST_IN_A_ROW = 160, /* switches side by side, unless they are folded */
    MOST_CROSSING = 700, /* lines from one tier to the next, likewise */
    MOST_BLOCKS = 48,
    MOST_HOST_ROWS = 8,
    MOST_WORDS = 20, /* in a row of captions; more get numbers alone */
    LOOSE_BLOCK = 8, /* switches, where the cabling suggests no groups */
};

/* The switches of one tier that belong together. */
typedef struct {
    uint32_t first, count; /* in the tier's order */
} Block;

typedef struct {
    IbfLayout *layout;
    bool folded;
    uint16_t *order; /* by tier, then by name */
    uint32_t *rank;  /* its inverse */
    uint32_t *pods;  /* sets of ranks, which grow as the tiers are passed */
    uint32_t tier;   /* in hand, with: */
    uint64_t *keys;  /* its block << 32 | its rank, for each of its switches, in rising order */
    uint32_t count;
    GArray *blocks;
} Tree;

static uint32_t switch_at(const Tree *tree, uint32_t index)
{
    return tree->order[(uint32_t)tree->keys[index]];
}

/* The rail of nine in ten hosts of a run of the tier's switches, or else IBF_NONE. */
static uint32_t rail_of(const Tree *tree, Block block)
{
    const IbfLayout *layout = tree->layout;
    g_autofree uint32_t *hosts = g_new0(uint32_t, layout->rails->count + 1);
    uint32_t commonest = 0, total = 0;
    for (uint32_t i = block.first; layout->rails->count > 1 && i < block.first + block.count; i++) {
        const IbfSwitch *sw = &layout->plane->switches[switch_at(tree, i)];
        for (uint32_t h = sw->first_host; h < sw->first_host + sw->host_count; h++, total++) {
            const uint32_t rail = layout->rails->rail[layout->plane->destinations[h].port];
            commonest = ++hosts[rail] > hosts[commonest] ? rail : commonest;
        }
    }
    return total && 10 * hosts[commonest] >= 9 * total ? commonest : IBF_NONE;
}

/* Joins the switches of a tier to those just below. */
static void join_down(const Tree *tree, uint32_t *sets, uint32_t tier)
{
    const IbfPlane *plane = tree->layout->plane;
    const uint16_t *tiers = tree->layout->tiers.tier;
    for (const IbfLink *link = plane->links; link < plane->links + plane->link_count; link++)
        if (tiers[link->from] == tier && tiers[link->to] + 1U == tier)
            ibf_sets_join(sets, tree->rank[link->from], tree->rank[link->to]);
}

/* Below the top, a block is what hangs together without the tiers above. At the top it is the
 * roots that share their children. The leaves of a tree of two tiers go by rail. */
static void find_blocks(Tree *tree, uint32_t first)
{
    const IbfLayout *layout = tree->layout;
    const uint32_t height = layout->tiers.height, tier = tree->tier;
    const bool top = tier + 1 == height;
    g_autofree uint32_t *fresh = top ? ibf_sets_new(layout->plane->switch_count) : NULL;
    uint32_t *sets = top ? fresh : tree->pods;
    join_down(tree, sets, MAX(tier, 1));
    tree->count = 0;
    for (uint32_t r = first;
         r < layout->plane->switch_count && layout->tiers.tier[tree->order[r]] == tier; r++) {
        tree->keys[tree->count] = r;
        const uint64_t block = height == 2 && !top && tree->folded
                                   ? rail_of(tree, (Block){tree->count, 1})
                                   : ibf_sets_find(sets, r);
        tree->keys[tree->count++] |= block << 32;
    }
    ibf_sort_keys(tree->keys, tree->count);
    uint32_t found = 0;
    for (uint32_t i = 0; i < tree->count; i++)
        found += !i || tree->keys[i] >> 32 != tree->keys[i - 1] >> 32;
    const uint32_t merged = (found + MOST_BLOCKS - 1) / MOST_BLOCKS;
    const uint32_t most =
        found == 1 && tree->folded ? MAX(LOOSE_BLOCK, (tree->count + 15) / 16) : tree->count;
    g_array_set_size(tree->blocks, 0);
    for (uint32_t i = 0, begun = 0, size = 0; i < tree->count; i++, size++) {
        const bool next = !i || tree->keys[i] >> 32 != tree->keys[i - 1] >> 32;
        if ((next && begun++ % merged == 0) || size == most) {
            g_array_append_val(tree->blocks, ((Block){i, 0}));
            size = 0;
        }
        g_array_index(tree->blocks, Block, tree->blocks->len - 1).count++;
    }
}

/* Folded blocks all get the room of the widest, so that a pod's tiers line up. */
static uint32_t columns_in(const Tree *tree, uint32_t rows)
{
    uint32_t largest = 0;
    for (guint b = 0; b < tree->blocks->len; b++)
        largest = MAX(largest, g_array_index(tree->blocks, Block, b).count);
    return tree->folded ? tree->blocks->len * ((largest + rows - 1) / rows) : tree->count;
}

/* The measures of a tier. */
typedef struct {
    uint32_t rows;
    double pitch, row_pitch, pad, gap, height;
    IbfMark mark;
} Measures;

static Measures measure(const Tree *tree)
{
    const double blocks = tree->blocks->len;
    Measures m = {.rows = 1,
                  .pad = blocks > 20                                            ? 3
                         : (blocks > 1 && blocks < tree->count) || tree->folded ? 6
                                                                                : 0};
    const double free = ROOM - blocks * (2 * m.pad + (blocks > 20 ? 4 : 8));
    while (tree->folded && m.rows < tree->count &&
           free / columns_in(tree, m.rows) < MIN(12, 92.0 / m.rows))
        m.rows++;
    const uint32_t columns = columns_in(tree, m.rows);
    m.pitch = MIN(free / columns, tree->folded ? 14 : 240);
    m.gap = (ROOM - columns * m.pitch) / blocks - 2 * m.pad;
    double widest = 0;
    for (uint32_t i = 0; i < tree->count; i++)
        widest =
            MAX(widest, ibf_text_width(ibf_layout_label(tree->layout, switch_at(tree, i)), 11));
    m.mark.named = widest + 8 <= m.pitch - 3;
    m.mark.width = m.mark.named ? MIN(widest + 26, m.pitch - 3) : MIN(0.76 * m.pitch, 18);
    m.mark.height = m.mark.named ? 24 : tree->folded ? m.mark.width : MAX(m.mark.width, 11);
    m.row_pitch = tree->folded ? m.pitch : m.mark.height;
    m.height = m.rows * m.row_pitch + 2 * m.pad;
    return m;
}

/* Puts a leaf's hosts under it as dots, and returns the height that they take. */
static double place_hosts(const Tree *tree, const Measures *m, double top)
{
    const IbfLayout *layout = tree->layout;
    uint32_t most = 0;
    for (uint32_t i = 0; i < tree->count; i++)
        most = MAX(most, layout->plane->switches[switch_at(tree, i)].host_count);
    const double step = m->pitch > 90 ? 11 : m->pitch > 40 ? 8 : 5.5;
    const uint32_t room = MAX((uint32_t)(MIN(m->pitch - 5, 100) / step), 1);
    const uint32_t rows = (most + room - 1) / room;
    if (tree->folded || !rows || rows > MOST_HOST_ROWS)
        return 0;
    const uint32_t across = (most + rows - 1) / rows;
    for (uint32_t i = 0; i < tree->count; i++) {
        const IbfSwitch *sw = &layout->plane->switches[switch_at(tree, i)];
        const double left = ibf_layout_mark(layout, switch_at(tree, i))->at.x -
                            step * (MIN(across, sw->host_count) - 1) / 2;
        for (uint32_t h = 0; h < sw->host_count; h++) {
            const uint32_t row = h / across;
            layout->map->hosts[layout->plane->destinations[sw->first_host + h].port] =
                (IbfMark){.at = {left + step * (h % across), top + 4 + step * (row + 0.5)},
                          .width = 0.72 * step,
                          .height = 0.72 * step};
        }
    }
    return 6 + rows * step;
}

static char *name_of(const Tree *tree, Block block)
{
    const uint32_t rail = tree->tier ? IBF_NONE : rail_of(tree, block);
    GString *name = g_string_new(ibf_layout_label(tree->layout, switch_at(tree, block.first)));
    if (block.count > 1)
        g_string_append_printf(
            name, " … %s",
            ibf_layout_label(tree->layout, switch_at(tree, block.first + block.count - 1)));
    if (rail != IBF_NONE)
        g_string_append_printf(name, ", rail %u", rail + 1);
    return g_string_free(name, FALSE);
}

/* Under the leaves: the rail of each block or switch, or else the numbers of the pods. */
static bool caption_leaves(const Tree *tree, const Measures *m, double y)
{
    const IbfFont font = {11.5, IBF_MUTED, .align = IBF_ALIGN_MIDDLE};
    IbfLayout *layout = tree->layout;
    const bool singly = !tree->folded && m->pitch > 16;
    for (unsigned of_pods = 0; of_pods < 2; of_pods++) {
        const bool by_switch = singly && !of_pods;
        const uint32_t count = by_switch ? tree->count : tree->blocks->len;
        const char *word = of_pods ? "pod" : "rail";
        bool any = false;
        for (uint32_t i = 0; i < count && (!of_pods || (count > 1 && layout->tiers.height > 2));
             i++) {
            const Block block = by_switch ? (Block){i, 1} : g_array_index(tree->blocks, Block, i);
            const IbfMark *mark = ibf_layout_mark(layout, switch_at(tree, block.first));
            const IbfGroup *group = &g_array_index(layout->map->groups, IbfGroup, mark->group);
            const uint32_t number = of_pods ? i : rail_of(tree, block);
            if (number != IBF_NONE)
                ibf_layout_caption(layout, (IbfPoint){by_switch ? mark->at.x : group->below.x, y},
                                   font, "%s %u", count > MOST_WORDS ? "" : word, number + 1);
            any |= number != IBF_NONE;
        }
        if (any && count > MOST_WORDS)
            ibf_layout_caption(layout, (IbfPoint){LEFT - 22, y}, font, "%s", word);
        if (any)
            return true;
    }
    return false;
}

/* Returns the tier's lower edge. */
static double place_tier(const Tree *tree, double top)
{
    IbfLayout *layout = tree->layout;
    const Measures m = measure(tree);
    const double middle = top + m.height / 2;
    double next = LEFT + m.gap / 2;
    for (guint b = 0; b < tree->blocks->len; b++) {
        const Block block = g_array_index(tree->blocks, Block, b);
        const uint32_t columns = (block.count + m.rows - 1) / m.rows;
        const uint32_t rows = (block.count + columns - 1) / columns;
        const double width = columns * m.pitch + 2 * m.pad, height = rows * m.row_pitch + 2 * m.pad;
        const double x =
            tree->folded ? LEFT + ROOM * (b + 0.5) / tree->blocks->len - width / 2 : next;
        const IbfGroup group = {.name = name_of(tree, block),
                                .box = {x, top, width, height},
                                .above = {x + width / 2, top},
                                .below = {x + width / 2, top + height},
                                .band = {{x, top}, {x + width, top}},
                                .framed = m.pad > 0};
        IbfMark mark = m.mark;
        mark.group = ibf_layout_add_group(layout, group);
        for (uint32_t i = 0; i < block.count; i++) {
            const uint32_t row = i / columns;
            mark.at = (IbfPoint){x + m.pad + m.pitch * (i % columns + 0.5),
                                 top + m.pad + m.row_pitch * (row + 0.5)};
            *ibf_layout_mark(layout, switch_at(tree, block.first + i)) = mark;
        }
        next += width + m.gap;
    }
    const IbfFont bold = {13, IBF_INK, .bold = true}, plain = {11.5, .colour = IBF_MUTED};
    static const char *const names[] = {"Leaves", "Spines", "Cores"};
    if (layout->tiers.height > 1 && layout->tiers.height <= G_N_ELEMENTS(names))
        ibf_layout_caption(layout, (IbfPoint){IBF_MARGIN, middle - 8}, bold, "%s",
                           names[tree->tier]);
    else if (layout->tiers.height > 1)
        ibf_layout_caption(layout, (IbfPoint){IBF_MARGIN, middle - 8}, bold, "Level %u",
                           tree->tier + 1);
    ibf_layout_caption(layout, (IbfPoint){IBF_MARGIN, middle + 9}, plain, "%s switch%s",
                       ibf_digits(tree->count).text, tree->count == 1 ? "" : "es");
    double bottom = top + m.height;
    if (!tree->tier) {
        bottom += place_hosts(tree, &m, bottom);
        bottom += caption_leaves(tree, &m, bottom + 12) ? 20 : 0;
    }
    return bottom;
}

/* Pods are found from the leaves up, but room is given from the top down: hence two passes. */
static void place_tiers(Tree *tree)
{
    IbfLayout *layout = tree->layout;
    const uint32_t height = layout->tiers.height;
    g_autofree double *rise = g_new0(double, height + 1); /* to each tier's upper edge */
    for (unsigned pass = 0; pass < 2; pass++) {
        g_autofree uint32_t *pods = tree->pods = ibf_sets_new(layout->plane->switch_count);
        uint32_t first = 0;
        for (tree->tier = 0; tree->tier < height; tree->tier++, first += tree->count) {
            const uint32_t tier = tree->tier;
            find_blocks(tree, first);
            if (!pass) {
                const bool within_pods = tier == 1 && height > 2;
                const double gap = within_pods ? (tree->folded ? 56 : 110)
                                   : layout->neighbours > 40 && height < 4 ? 190
                                                                           : 140;
                rise[tier] =
                    (tier ? rise[tier - 1] + gap : 0) + (tree->count ? measure(tree).height : 0);
            } else if (tree->count) {
                const double bottom =
                    place_tier(tree, layout->top + 18 + rise[height - 1] - rise[tier]);
                layout->bottom = MAX(layout->bottom, bottom + 16);
            }
        }
    }
}

bool ibf_lay_out_tiers(IbfLayout *layout)
{
    const IbfPlane *plane = layout->plane;
    const IbfTiers *tiers = &layout->tiers;
    if (!tiers->is_tree && plane->switch_count > 2)
        return false;
    g_autofree uint64_t *keys = g_new(uint64_t, plane->switch_count);
    g_autofree uint16_t *order = g_new0(uint16_t, plane->switch_count);
    g_autofree uint32_t *rank = g_new0(uint32_t, plane->switch_count);
    g_autofree uint32_t *sizes = g_new0(uint32_t, tiers->height + 1);
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(Block));
    Tree tree = {.layout = layout, .order = order, .rank = rank, .keys = keys, .blocks = blocks};
    tree.folded = layout->neighbours > MOST_CROSSING * (tiers->height - 1) + 1;
    for (uint32_t i = 0; i < plane->switch_count; i++) {
        keys[i] = (uint64_t)tiers->tier[layout->by_name[i]] << 32 | i;
        tree.folded |= ++sizes[tiers->tier[i]] > MOST_IN_A_ROW;
    }
    ibf_sort_keys(keys, plane->switch_count);
    for (uint32_t r = 0; r < plane->switch_count; r++)
        rank[order[r] = layout->by_name[(uint32_t)keys[r]]] = r;

    place_tiers(&tree);
    for (uint32_t l = 0; l < plane->link_count; l++) {
        const IbfPoint from = ibf_layout_mark(layout, plane->links[l].from)->at;
        const IbfPoint to = ibf_layout_mark(layout, plane->links[l].to)->at;
        if (tiers->tier[plane->links[l].from] == tiers->tier[plane->links[l].to])
            layout->curves[l] =
                ibf_curve_bowed(from, to, MIN(0.4, 44 / MAX(fabs(to.x - from.x), 1)));
    }
    layout->fold_between = layout->fold_within = tree.folded;
    layout->name = "levels";
    return true;
}
