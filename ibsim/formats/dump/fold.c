/* A Q3400 shows in a dump as four chips, and each of its cables as a link of one lane to each chip.
 * They route as one, so they are folded into one switch with whole cables. */
#include <string.h>

#include "ibsim/base/text/names.h"
#include "ibsim/formats/dump/description.h"
#include "ibsim/formats/dump/steps.h"

enum {
    PLANES = 4
};

typedef struct {
    uint32_t first; /* the chip with the lowest number in its box; IBF_NONE for other nodes */
    uint32_t plane; /* from 1 */
} Chip;

/* One port of the folded switch. */
typedef struct {
    IbfDumpEnd peer; /* as the lowest plane has it */
    uint32_t plane;
    uint8_t lanes[PLANES];
} Plug;

typedef struct {
    IbfDump *dump;
    Chip *chips; /* by node */
    GArray *plugs;
    GHashTable *plug_index;
} Folding;

/* Returns how many chips would be folded into another. */
static uint32_t find_chips(Folding *folding)
{
    const IbfDump *dump = folding->dump;
    g_autoptr(GHashTable) boxes = ibf_name_table_new(NULL, NULL);
    g_autofree const char **names = g_new0(const char *, dump->nodes->len);
    for (uint32_t index = 0; index < dump->nodes->len; index++) {
        const IbfDumpNode *node = ibf_dump_node(dump, index);
        Chip *chip = &folding->chips[index];
        chip->first = IBF_NONE;
        if (node->kind != IBF_NODE_SWITCH || node->same_as != IBF_NONE || !node->description ||
            !strstr(node->description, ":Q34"))
            continue;
        const IbfDescription parts =
            ibf_description_parse(node->description, node->kind, dump->strings);
        if (!parts.model || !parts.chip || parts.chip[0] != 'U' ||
            !ibf_parse_decimal(parts.chip + 1, PLANES, &chip->plane) || !chip->plane)
            continue;
        /* Boxes fresh from the factory share a name, but not a system GUID. */
        g_autofree char *name =
            g_strdup_printf("%s %" G_GUINT64_FORMAT, parts.system, node->system_guid);
        names[index] = g_string_chunk_insert(dump->strings, name);
        const uint32_t first = ibf_name_index_get(boxes, name);
        if (first == IBF_NONE || chip->plane < folding->chips[first].plane)
            ibf_name_index_put(boxes, names[index], index);
    }
    uint32_t count = 0;
    for (uint32_t index = 0; index < dump->nodes->len; index++) {
        if (names[index]) {
            folding->chips[index].first = ibf_name_index_get(boxes, names[index]);
            count += folding->chips[index].first != index;
        }
    }
    return count;
}

static bool is_internal(const Folding *folding, const IbfDumpLink *link)
{
    const Chip *near = &folding->chips[link->near.node], *far = &folding->chips[link->far.node];
    return near->first != IBF_NONE && near->first == far->first && near->plane != far->plane;
}

static Plug *plug_of(Folding *folding, const IbfDumpEnd *end)
{
    const uint64_t key = (uint64_t)folding->chips[end->node].first << 8 | end->number;
    uint32_t index = ibf_number_index_add(folding->plug_index, key, folding->plugs->len);
    if (index == IBF_NONE)
        index = g_array_set_size(folding->plugs, folding->plugs->len + 1)->len - 1;
    return &g_array_index(folding->plugs, Plug, index);
}

/* Are these two ends planes of one port? Each chip has a router and a SHARP engine of its own. */
static bool are_one_port(const Folding *folding, const IbfDumpEnd *a, const IbfDumpEnd *b)
{
    const IbfDumpNode *x = ibf_dump_node(folding->dump, a->node);
    const IbfDumpNode *y = ibf_dump_node(folding->dump, b->node);
    if (x->kind != y->kind)
        return false;
    if (x->kind == IBF_NODE_SWITCH)
        return folding->chips[a->node].first != IBF_NONE && a->number == b->number &&
               folding->chips[a->node].first == folding->chips[b->node].first;
    return x == y || x->kind != IBF_NODE_ADAPTER || (a->lid && a->lid == b->lid);
}

/* Is false if the planes of a port lead to different places. */
static bool gather_plugs(Folding *folding)
{
    for (guint i = 0; i < 2 * folding->dump->links->len; i++) {
        const IbfDumpLink *link = ibf_dump_link(folding->dump, i / 2);
        const IbfDumpEnd *end = ibf_dump_end(folding->dump, i);
        const IbfDumpEnd *peer = ibf_dump_end(folding->dump, i ^ 1);
        const Chip *chip = &folding->chips[end->node];
        if (chip->first == IBF_NONE || is_internal(folding, link))
            continue;
        Plug *plug = plug_of(folding, end);
        const bool repeat = plug->peer.node == peer->node && plug->peer.number == peer->number;
        if (plug->plane && !(repeat && plug->plane == chip->plane) &&
            (plug->plane == chip->plane || !are_one_port(folding, &plug->peer, peer)))
            return false;
        /* A port's own record knows its LMC, which its peer's does not. */
        if (!plug->plane || chip->plane < plug->plane || (repeat && peer == &link->near)) {
            plug->plane = chip->plane;
            plug->peer = *peer;
        }
        plug->lanes[chip->plane - 1] = MAX(plug->lanes[chip->plane - 1], link->rate.width);
    }
    return true;
}

/* Three planes of four are no width that InfiniBand has, and count as two. */
static uint8_t width_of(const Plug *plug)
{
    unsigned lanes = 0;
    for (int plane = 0; plane < PLANES; plane++)
        lanes += plug->lanes[plane];
    return lanes >= 4 ? 4 : lanes >= 2 ? 2 : (uint8_t)lanes;
}

static void fold_end(Folding *folding, IbfDumpLink *link, IbfDumpEnd *end, IbfDumpEnd *peer,
                     const bool *kept)
{
    const uint32_t first = folding->chips[end->node].first;
    if (first == IBF_NONE)
        return;
    const Plug *plug = plug_of(folding, end);
    link->rate.width = width_of(plug);
    if (folding->chips[peer->node].first == IBF_NONE) {
        if (!kept[peer->node])
            ibf_dump_node(folding->dump, peer->node)->same_as = plug->peer.node;
        *peer = plug->peer;
    }
    if (end->node != first)
        *end = (IbfDumpEnd){.node = first, .number = end->number};
}

static void fold(Folding *folding)
{
    IbfDump *dump = folding->dump;
    g_autofree bool *kept = g_new0(bool, dump->nodes->len);
    for (guint i = 0; i < folding->plugs->len; i++)
        kept[g_array_index(folding->plugs, Plug, i).peer.node] = true;
    guint count = 0;
    for (guint i = 0; i < dump->links->len; i++) {
        IbfDumpLink link = *ibf_dump_link(dump, i);
        if (is_internal(folding, &link))
            continue;
        fold_end(folding, &link, &link.near, &link.far, kept);
        fold_end(folding, &link, &link.far, &link.near, kept);
        *ibf_dump_link(dump, count++) = link;
    }
    g_array_set_size(dump->links, count);
    for (uint32_t index = 0; index < dump->nodes->len; index++) {
        const uint32_t first = folding->chips[index].first;
        if (first == IBF_NONE || first == index)
            continue;
        IbfDumpNode *node = ibf_dump_node(dump, index), *head = ibf_dump_node(dump, first);
        node->same_as = first;
        head->port_count = MAX(head->port_count, node->port_count);
    }
}

/* A design that was written as a dump has one chip too, but that has whole cables. */
static void note_missing_chips(const Folding *folding)
{
    IbfDump *dump = folding->dump;
    g_autofree uint8_t *planes = g_new0(uint8_t, dump->nodes->len); /* by first chip: a mask */
    for (uint32_t index = 0; index < dump->nodes->len; index++)
        if (folding->chips[index].first != IBF_NONE)
            planes[folding->chips[index].first] |= (uint8_t)(1U << folding->chips[index].plane);
    g_autofree uint8_t *widest = g_new0(uint8_t, dump->nodes->len);
    IBF_EACH (const IbfDumpLink *, link, dump->links) {
        const uint32_t first = folding->chips[link->near.node].first;
        if (first != IBF_NONE)
            widest[first] = MAX(widest[first], link->rate.width);
    }
    for (uint32_t index = 0; index < dump->nodes->len; index++) {
        const int count = __builtin_popcount(planes[index]);
        if (count && count < PLANES && widest[index] == 1)
            ibf_dump_note(
                dump, IBF_ODD_CHIPS_MISSING, ibf_dump_node(dump, index)->line,
                "the dump has only %d of the %d chips of '%s', so the other planes of its "
                "cables are unknown",
                count, PLANES, ibf_dump_node(dump, index)->description);
    }
}

bool ibf_dump_fold_planes(IbfDump *dump)
{
    g_autofree Chip *chips = g_new0(Chip, dump->nodes->len);
    g_autoptr(GArray) plugs = g_array_new(FALSE, TRUE, sizeof(Plug));
    g_autoptr(GHashTable) plug_index = ibf_number_table_new();
    Folding folding = {dump, chips, plugs, plug_index};
    const uint32_t further = find_chips(&folding);
    note_missing_chips(&folding);
    if (!further)
        return false;
    if (!gather_plugs(&folding)) {
        ibf_dump_note(dump, IBF_ODD_NOT_FOLDED, 0,
                      "the planes of a Q3400's port lead to different places, so each chip is read "
                      "as a switch, and each plane of an adapter as a host");
        return false;
    }
    fold(&folding);
    ibf_dump_note(dump, IBF_ODD_INFERRED, 0,
                  "the chips of each Q3400 are read as one switch, with the GUID and LID of the "
                  "first, and the planes of each cable as one link");
    return true;
}
