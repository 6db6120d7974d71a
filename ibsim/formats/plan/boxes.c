#include "ibsim/formats/plan/boxes.h"

#include <string.h>

#include "ibsim/base/text/names.h"
#include "ibsim/base/text/scan.h"
#include "ibsim/formats/losses.h"
#include "ibsim/formats/sheet/devices.h"
#include "ibsim/systems/adapters.h"
#include "ibsim/systems/arrow.h"
#include "ibsim/systems/template.h"

typedef struct {
    IbfBoxes *boxes;
    const IbfFabric *fabric;
    IbfBoxStyle style;
    uint32_t *box_of;    /* by node; IBF_NONE if it is left out */
    const char **plugs;  /* by port, where a cable may start */
    GHashTable *names;   /* in use, each with the last number added to it */
    GPtrArray *adapters; /* of the system in hand */
    GString *scratch;
    size_t renamed, split, relabelled, renumbered;
} Packer;

G_GNUC_PRINTF(2, 3) static const char *print(const Packer *packer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(packer->scratch, format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(packer->boxes->strings, packer->scratch->str);
}

/* Readers refuse U+FFFD in a name, drop what has no width, and part words at any blank. */
static bool reads_back(gunichar c, IbfBoxStyle style)
{
    if (c >= 0x7F)
        return c != 0xFFFD && !ibf_is_invisible(c) && !g_unichar_isspace(c) &&
               !g_unichar_iscntrl(c);
    return c >= ' ' && (style == IBF_BOXES_SHEET || !strchr(" #,;\"/", (int)c));
}

/* `own` says that it is the system's name, and so reserved for it. */
static const char *unique_name(Packer *packer, const char *wanted, bool own)
{
    GString *name = g_string_assign(packer->scratch, wanted);
    for (char *c = name->str, *next; *c; c = next) {
        next = g_utf8_next_char(c);
        if (!reads_back(g_utf8_get_char(c), packer->style))
            memset(c, '_', (size_t)(next - c));
    }
    own = own && strcmp(name->str, wanted) == 0;
    const size_t length = name->len;
    const char *stem = g_string_chunk_insert(packer->boxes->strings, name->str);
    uint32_t number = ibf_name_index_get(packer->names, stem);
    number = number == IBF_NONE ? 1 : number;
    while (g_hash_table_contains(packer->names, name->str) ||
           (!(own && name->len == length) &&
            ibf_fabric_find_system(packer->fabric, name->str) != IBF_NONE))
        g_string_append_printf(g_string_truncate(name, length), "-%u", ++number);
    if (name->len == length || g_hash_table_contains(packer->names, stem))
        ibf_name_index_put(packer->names, stem, number);
    const char *unique = g_string_chunk_insert(packer->boxes->strings, name->str);
    if (name->len > length)
        ibf_name_index_put(packer->names, unique, 1);
    packer->renamed += strcmp(unique, wanted) != 0;
    return unique;
}

static uint32_t add_box(Packer *packer, const IbfSystem *system, const char *name, const char *type)
{
    const bool retyped = type != system->type;
    const char *config = retyped ? NULL : system->config;
    const IbfBox box = {
        .name = unique_name(packer, name, name == system->name),
        .type = type,
        .config = config,
        .full_type = config ? print(packer, "%s CFG: %s", type, config) : type,
        .retyped = retyped,
    };
    g_array_append_val(packer->boxes->boxes, box);
    return packer->boxes->boxes->len - 1;
}

static bool is_cabled(const IbfFabric *fabric, IbfPortId port)
{
    const IbfPortId peer = fabric->ports[port].peer;
    return peer != IBF_NONE && ibf_port_node(fabric, peer)->kind != IBF_NODE_AGGREGATION;
}

static void pack_whole(Packer *packer, const IbfSystem *system, const char *type)
{
    const IbfFabric *fabric = packer->fabric;
    const uint32_t box = add_box(packer, system, system->name, type);
    for (IbfNodeId id = system->first_node; id != IBF_NONE; id = fabric->nodes[id].next_in_system) {
        const IbfNode *node = &fabric->nodes[id];
        packer->box_of[id] = box;
        for (IbfPortId port = node->port0; port <= node->port0 + node->port_count; port++)
            packer->plugs[port] = fabric->ports[port].plug;
    }
}

/* Is its label "P7" or "chip/P7" for port 7? */
static bool is_plain(const IbfFabric *fabric, const IbfPort *port)
{
    const char *chip = ibf_chip_name(fabric, &fabric->nodes[port->node]), *label = port->plug;
    if (label && g_str_has_prefix(label, chip) && label[strlen(chip)] == '/')
        label += strlen(chip) + 1;
    uint32_t number;
    return !label || (ibf_label_number(label, &number) && number == port->number);
}

static void pack_switch(Packer *packer, const IbfSystem *system, IbfNodeId id, bool alone)
{
    const IbfFabric *fabric = packer->fabric;
    const IbfNode *node = &fabric->nodes[id];
    size_t labelled = 0, renumbered = 0;
    bool keeps_labels = packer->style == IBF_BOXES_SHEET && alone;
    for (IbfPortId port = node->port0; port <= node->port0 + node->port_count; port++) {
        const IbfPort *record = &fabric->ports[port];
        if (!is_cabled(fabric, port))
            continue;
        labelled += !is_plain(fabric, record);
        keeps_labels &= record->plug != NULL;
        renumbered += record->plug && ibf_label_port(record->plug) != record->number;
    }
    keeps_labels &= labelled > 0 || ibf_size_is_unknown(node);
    packer->relabelled += keeps_labels ? 0 : labelled;
    packer->renumbered += keeps_labels && renumbered;
    packer->box_of[id] =
        add_box(packer, system, alone ? system->name : node->name,
                keeps_labels ? "switch" : print(packer, "SW_%u", node->port_count));
    for (unsigned number = 1; number <= node->port_count; number++)
        if (is_cabled(fabric, node->port0 + number))
            packer->plugs[node->port0 + number] = keeps_labels
                                                      ? fabric->ports[node->port0 + number].plug
                                                      : print(packer, "P%u", number);
}

static void pack_labelled_server(Packer *packer, const IbfSystem *system)
{
    const IbfFabric *fabric = packer->fabric;
    const uint32_t box = add_box(packer, system, system->name, "server");
    IBF_EACH_POINTER (const IbfNode *, node, packer->adapters) {
        const char *chip = ibf_chip_name(fabric, node);
        packer->box_of[node - fabric->nodes] = box;
        for (unsigned number = 1; number <= node->port_count; number++) {
            const char *plug = fabric->ports[node->port0 + number].plug;
            const bool as_read =
                plug && (node->ports_made_up || (number == 1 && !strcmp(plug, chip)));
            packer->plugs[node->port0 + number] =
                as_read ? plug : print(packer, "%s/P%u", chip, number);
        }
    }
}

/* Adapters keep their numbers if their names give each a different one. */
static void pack_server(Packer *packer, const IbfSystem *system)
{
    const IbfFabric *fabric = packer->fabric;
    ibf_adapters_sort(packer->adapters);
    bool numbered = true, mlx5 = true;
    uint32_t last = 0;
    IBF_EACH_POINTER (const IbfNode *, node, packer->adapters) {
        const uint32_t ordinal = ibf_adapter_ordinal(ibf_chip_name(fabric, node));
        numbered &= ordinal > last && node->port_count <= 2;
        mlx5 &= g_str_has_prefix(ibf_chip_name(fabric, node), "mlx5_");
        last = ordinal;
    }
    mlx5 &= numbered;
    uint32_t slot = 0;
    IBF_EACH_POINTER (const IbfNode *, node, packer->adapters) {
        packer->box_of[node - fabric->nodes] = packer->boxes->boxes->len;
        slot = numbered ? ibf_adapter_ordinal(ibf_chip_name(fabric, node)) : slot + 1;
        for (unsigned number = 1; number <= node->port_count; number++) {
            const IbfPortId port = node->port0 + number;
            slot += number > 2 && number % 2;
            if (!is_cabled(fabric, port))
                continue;
            packer->plugs[port] =
                print(packer, "%s%u/P%u", mlx5 ? "mlx5_" : "U", slot - mlx5, 2 - number % 2);
            const char *plug = fabric->ports[port].plug;
            packer->relabelled += plug && !g_str_has_suffix(packer->plugs[port], plug);
        }
    }
    add_box(packer, system, system->name, print(packer, "HCA_%s%u", mlx5 ? "mlx5_" : "", slot));
}

static void pack_system(Packer *packer, const IbfSystem *system)
{
    const IbfFabric *fabric = packer->fabric;
    if (system->node_count == 0)
        return;
    if (strcmp(system->type, "Generic") != 0 &&
        !(system->config && packer->style == IBF_BOXES_CABLES)) {
        pack_whole(packer, system, system->type);
        return;
    }
    uint32_t switches = 0, made_up = 0;
    g_ptr_array_set_size(packer->adapters, 0);
    for (IbfNodeId id = system->first_node; id != IBF_NONE; id = fabric->nodes[id].next_in_system) {
        const IbfNode *node = &fabric->nodes[id];
        switches += node->kind == IBF_NODE_SWITCH;
        made_up += node->kind == IBF_NODE_SWITCH && node->ports_made_up;
        if (node->kind == IBF_NODE_ADAPTER)
            g_ptr_array_add(packer->adapters, (IbfNode *)node);
    }
    if (made_up == system->node_count && packer->style == IBF_BOXES_SHEET) {
        pack_whole(packer, system, "switch");
        return;
    }
    packer->split += switches + (packer->adapters->len > 0) > 1;
    for (IbfNodeId id = system->first_node; id != IBF_NONE; id = fabric->nodes[id].next_in_system)
        if (fabric->nodes[id].kind == IBF_NODE_SWITCH)
            pack_switch(packer, system, id, switches == 1);
    if (packer->adapters->len && packer->style == IBF_BOXES_SHEET)
        pack_labelled_server(packer, system);
    else if (packer->adapters->len)
        pack_server(packer, system);
}

/* The first adapter's first cabled port: where the subnet manager is taken to run. */
static IbfPortId first_host(const Packer *packer)
{
    const IbfFabric *fabric = packer->fabric;
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        if (ibf_fabric_is_host(fabric, port) &&
            packer->box_of[fabric->ports[fabric->ports[port].peer].node] != IBF_NONE)
            return port;
    return IBF_NONE;
}

/* Switches come before servers, and the first host's switch before all. */
static void rank_boxes(const Packer *packer, IbfPortId host)
{
    const IbfFabric *fabric = packer->fabric;
    const uint32_t count = packer->boxes->boxes->len;
    for (int switches = 0; switches < 2; switches++)
        for (IbfNodeId id = 0; id < fabric->node_count; id++)
            if (packer->box_of[id] != IBF_NONE &&
                (fabric->nodes[id].kind == IBF_NODE_SWITCH) == switches)
                ibf_box(packer->boxes, packer->box_of[id])->rank =
                    1 + packer->box_of[id] + (switches ? 0 : count);
    const IbfPortId peer = host == IBF_NONE ? IBF_NONE : fabric->ports[host].peer;
    if (peer != IBF_NONE) {
        const bool by_switch = ibf_port_node(fabric, peer)->kind == IBF_NODE_SWITCH;
        ibf_box(packer->boxes, packer->box_of[fabric->ports[by_switch ? peer : host].node])->rank =
            0;
    }
}

static int compare_cables(gconstpointer first, gconstpointer second, void *boxes)
{
    const IbfBoxCable *a = first, *b = second;
    const int by_rank = (int)ibf_box(boxes, a->from)->rank - (int)ibf_box(boxes, b->from)->rank;
    return by_rank ? by_rank : strverscmp(a->from_plug, b->from_plug);
}

static void list_cables(const Packer *packer)
{
    const IbfFabric *fabric = packer->fabric;
    IbfBoxes *boxes = packer->boxes;
    const IbfPortId host = first_host(packer);
    rank_boxes(packer, host);
    IbfBoxCable first = {0};
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfPort *port = &fabric->ports[id];
        if (port->peer == IBF_NONE || !packer->plugs[id] || !packer->plugs[port->peer])
            continue;
        const IbfBoxCable cable = {packer->box_of[port->node],
                                   packer->box_of[fabric->ports[port->peer].node],
                                   packer->plugs[id], packer->plugs[port->peer], port->rate};
        IbfBox *from = ibf_box(boxes, cable.from);
        from->cabled = true;
        if (cable.from == cable.to ? id > port->peer : from->rank > ibf_box(boxes, cable.to)->rank)
            continue;
        if (id == host || port->peer == host)
            first = cable;
        else
            g_array_append_val(boxes->cables, cable);
    }
    g_array_sort_with_data(boxes->cables, compare_cables, boxes);
    if (first.from_plug)
        g_array_prepend_val(boxes->cables, first);
}

static void add_losses(const Packer *packer, IbfFindings *losses)
{
    size_t kinds[IBF_NODE_ROUTER + 1] = {0}, uncabled = 0;
    for (IbfNodeId id = 0; id < packer->fabric->node_count; id++)
        kinds[packer->fabric->nodes[id].kind]++;
    for (guint i = 0; i < packer->boxes->boxes->len && packer->style != IBF_BOXES_TOPO; i++)
        uncabled += !ibf_box(packer->boxes, i)->cabled;
    ibf_loss(losses, IBF_SEVERITY_WARNING, "routers are left out, with their cables",
             kinds[IBF_NODE_ROUTER], "router");
    ibf_loss(losses, IBF_SEVERITY_WARNING, "systems without a cable are left out", uncabled,
             "system");
    ibf_loss(losses, IBF_SEVERITY_WARNING, "names are changed to make them distinct single words",
             packer->renamed, "name");
    ibf_loss(losses, IBF_SEVERITY_NOTE, "SHARP aggregation nodes are left out",
             kinds[IBF_NODE_AGGREGATION], "node");
    ibf_loss(losses, IBF_SEVERITY_NOTE,
             "a chassis that no type describes is written as a system for each chip", packer->split,
             "system");
    ibf_loss(losses, IBF_SEVERITY_NOTE,
             "plugs get the labels of SW_n and HCA_n in place of their own", packer->relabelled,
             "plug");
    ibf_loss(losses, IBF_SEVERITY_NOTE, "panel labels are written without their port numbers",
             packer->renumbered, "switch");
    ibf_lose_identities(packer->fabric, losses);
}

void ibf_boxes_init(IbfBoxes *boxes, const IbfFabric *fabric, IbfBoxStyle style,
                    IbfFindings *losses)
{
    *boxes =
        (IbfBoxes){g_array_new(FALSE, FALSE, sizeof(IbfBox)),
                   g_array_new(FALSE, FALSE, sizeof(IbfBoxCable)), g_string_chunk_new(1 << 16)};
    g_autofree uint32_t *box_of = g_new(uint32_t, fabric->node_count + 1);
    memset(box_of, 0xFF, fabric->node_count * sizeof *box_of);
    g_autofree const char **plugs = g_new0(const char *, fabric->port_count + 1);
    g_autoptr(GHashTable) names = ibf_name_table_new(NULL, NULL);
    g_autoptr(GPtrArray) adapters = g_ptr_array_new();
    g_autoptr(GString) scratch = g_string_new(NULL);
    Packer packer = {boxes, fabric, style, box_of, plugs, names, adapters, scratch, 0, 0, 0, 0};
    for (IbfSystemId id = 0; id < fabric->system_count; id++)
        pack_system(&packer, &fabric->systems[id]);
    list_cables(&packer);
    add_losses(&packer, losses);
}

void ibf_boxes_clear(IbfBoxes *boxes)
{
    g_array_unref(boxes->boxes);
    g_array_unref(boxes->cables);
    g_string_chunk_free(boxes->strings);
}

bool ibf_box_cable_has_rate(const IbfBoxes *boxes, const IbfBoxCable *cable)
{
    return !cable->rate.assumed ||
           ((ibf_box(boxes, cable->from)->retyped || ibf_box(boxes, cable->to)->retyped) &&
            ibf_rates_clash(cable->rate, IBF_BASIC_RATE));
}
