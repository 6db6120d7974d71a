#include "analysis/fail/parts.h"

#include "ibsim/base/keys.h"
#include "ibsim/base/text/hostlist.h"
#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"
#include "ibsim/graph.h"
#include "ibsim/shape/rails.h"

const char *const ibf_part_kinds[] = {"link", "switch", "board", "system", NULL};

GArray *ibf_damage_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(IbfLinkChange));
}

static void add_link(GArray *damage, const IbfFabric *fabric, IbfPortId port)
{
    const IbfLinkChange change = {.port = MIN(port, fabric->ports[port].peer), .down = true};
    if (fabric->ports[port].peer != IBF_NONE)
        g_array_append_vals(damage, &change, 1);
}

void ibf_damage_add_node(GArray *damage, const IbfFabric *fabric, const IbfNode *node)
{
    for (unsigned number = 1; number <= node->port_count; number++)
        add_link(damage, fabric, node->port0 + number);
}

static bool on_switch(const IbfFabric *fabric, IbfPortId port)
{
    return port != IBF_NONE && ibf_port_node(fabric, port)->kind == IBF_NODE_SWITCH;
}

static void clear_part(void *data)
{
    IbfPart *part = data;
    g_free(part->name);
    g_free(part->far_end);
    g_array_unref(part->damage);
}

GArray *ibf_part_list_new(void)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(IbfPart));
    g_array_set_clear_func(parts, clear_part);
    return parts;
}

static void list_links(GArray *parts, const IbfFabric *fabric)
{
    for (IbfPortId port = 0; port < fabric->port_count; port++) {
        const IbfPortId peer = fabric->ports[port].peer;
        if (port > peer || !on_switch(fabric, port) || !on_switch(fabric, peer))
            continue;
        const IbfPart part = {ibf_fabric_port_name(fabric, port),
                              ibf_fabric_port_name(fabric, peer), ibf_damage_new()};
        add_link(part.damage, fabric, port);
        g_array_append_val(parts, part);
    }
}

static char *owner_name(const IbfFabric *fabric, const IbfNode *node, IbfPartKind kind)
{
    if (kind == IBF_PART_SWITCH)
        return g_strdup(node->name);
    const char *slash = strrchr(ibf_chip_name(fabric, node), '/');
    return kind == IBF_PART_BOARD && slash ? g_strndup(node->name, (size_t)(slash - node->name))
                                           : g_strdup(fabric->systems[node->system].name);
}

/* A switch with a link starts a part, which the other nodes of its board or box then join. */
static void list_owners(GArray *parts, const IbfFabric *fabric, IbfPartKind kind)
{
    g_autoptr(GHashTable) index = ibf_name_table_new(NULL, NULL);
    g_autoptr(GArray) links = ibf_damage_new();
    for (unsigned others = 0; others < 2; others++) {
        for (const IbfNode *node = fabric->nodes; node < fabric->nodes + fabric->node_count;
             node++) {
            if ((node->kind != IBF_NODE_SWITCH) != others)
                continue;
            ibf_damage_add_node(g_array_set_size(links, 0), fabric, node);
            g_autofree char *name = owner_name(fabric, node, kind);
            uint32_t id = ibf_name_index_get(index, name);
            if (id == IBF_NONE && !others && links->len) {
                const IbfPart part = {g_steal_pointer(&name), NULL, ibf_damage_new()};
                ibf_name_index_put(index, part.name, id = parts->len);
                g_array_append_val(parts, part);
            }
            if (id != IBF_NONE)
                g_array_append_vals(g_array_index(parts, IbfPart, id).damage, links->data,
                                    links->len);
        }
    }
}

GArray *ibf_parts_new(const IbfFabric *fabric, IbfPartKind kind)
{
    GArray *parts = ibf_part_list_new();
    if (kind == IBF_PART_LINK)
        list_links(parts, fabric);
    else
        list_owners(parts, fabric, kind);
    return parts;
}

static bool add_named(GArray *damage, const IbfFabric *fabric, const char *name)
{
    const IbfNodeId named = ibf_fabric_find_node(fabric, name);
    const IbfSystemId system = ibf_fabric_find_system(fabric, name);
    if (system != IBF_NONE) {
        for (IbfNodeId id = fabric->systems[system].first_node; id != IBF_NONE;
             id = fabric->nodes[id].next_in_system)
            ibf_damage_add_node(damage, fabric, &fabric->nodes[id]);
        return true;
    }
    if (named != IBF_NONE) {
        ibf_damage_add_node(damage, fabric, &fabric->nodes[named]);
        return true;
    }
    const IbfPortId port = ibf_fabric_find_port(fabric, name);
    if (port != IBF_NONE) {
        add_link(damage, fabric, port);
        return true;
    }
    const size_t length = strlen(name);
    bool board = false;
    for (const IbfNode *node = fabric->nodes; node < fabric->nodes + fabric->node_count; node++) {
        if (g_ascii_strncasecmp(node->name, name, length) == 0 && node->name[length] == '/') {
            ibf_damage_add_node(damage, fabric, node);
            board = true;
        }
    }
    return board;
}

static bool add_rail(GArray *damage, const IbfFabric *fabric, const char *number, GError **error)
{
    g_auto(IbfRails) rails;
    ibf_rails_init(&rails, fabric);
    uint32_t rail;
    if (!ibf_parse_decimal(number, rails.count, &rail) || !rail)
        return ibf_set_error(error, IBF_ERROR_USAGE, "the rails are rail:1 to rail:%u, not rail:%s",
                             rails.count, number);
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        if (rails.rail[port] == rail - 1)
            add_link(damage, fabric, port);
    return true;
}

/* A pattern may match a node, or the board or system that it is in. */
static bool add_matches(GArray *damage, const IbfFabric *fabric, const char *text, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_autofree char *inside = g_strconcat(lower, "/*", NULL);
    bool any = false;
    for (const IbfNode *node = fabric->nodes; node < fabric->nodes + fabric->node_count; node++) {
        g_autofree char *name = g_ascii_strdown(node->name, -1);
        if (g_pattern_match_simple(lower, name) || g_pattern_match_simple(inside, name)) {
            ibf_damage_add_node(damage, fabric, node);
            any = true;
        }
    }
    return any ||
           ibf_set_error(error, IBF_ERROR_USAGE, "no system, board or node matches '%s'", text);
}

static bool add_guid(GArray *damage, const IbfFabric *fabric, const char *text, GError **error)
{
    const IbfPortId port = ibf_fabric_resolve(fabric, text, error);
    if (port == IBF_NONE)
        return false;
    const IbfNode *node = ibf_port_node(fabric, port);
    uint64_t guid = 0;
    if (node->kind != IBF_NODE_SWITCH && ibf_parse_hex(text, &guid) &&
        guid == fabric->ports[port].guid)
        add_link(damage, fabric, port);
    else
        ibf_damage_add_node(damage, fabric, node);
    return true;
}

static bool add_word(GArray *damage, const IbfFabric *fabric, const char *word, GError **error)
{
    const guint before = damage->len;
    const bool found =
        add_named(damage, fabric, word) ||
        (!g_ascii_strncasecmp(word, "rail:", 5)
             ? add_rail(damage, fabric, word + 5, error)
             : (strpbrk(word, "*?") ? add_matches : add_guid)(damage, fabric, word, error));
    return found && (damage->len > before ||
                     ibf_set_error(error, IBF_ERROR_USAGE, "'%s' has no cable", word));
}

bool ibf_damage_remove(GArray *damage, const IbfFabric *fabric, const char *name, GError **error)
{
    g_autoptr(GArray) trial = ibf_damage_new();
    if (!strpbrk(name, "[,") || add_named(trial, fabric, name))
        return add_word(damage, fabric, name, error);
    g_autoptr(GPtrArray) words = ibf_hostlist_expand(name, error);
    for (guint i = 0; words && i < words->len; i++)
        if (!add_word(damage, fabric, words->pdata[i], error))
            return false;
    return words != NULL;
}

bool ibf_is_link_rate(const char *text)
{
    IbfRate rate = {0};
    return ibf_rate_parse_link(text, IBF_SPEED_UNKNOWN, &rate) && (rate.width || rate.speed);
}

bool ibf_damage_degrade(GArray *damage, const IbfFabric *fabric, const char *name,
                        const char *rate_text, GError **error)
{
    const guint first = damage->len;
    if (!ibf_is_link_rate(rate_text))
        return ibf_set_error(error, IBF_ERROR_USAGE, "'%s' is no rate of a link", rate_text);
    if (!ibf_damage_remove(damage, fabric, name, error))
        return false;
    for (guint i = first; i < damage->len; i++) {
        IbfLinkChange *change = &g_array_index(damage, IbfLinkChange, i);
        const IbfRate was = fabric->ports[change->port].rate;
        IbfRate rate;
        ibf_rate_parse_link(rate_text, was.speed, &rate);
        change->down = false;
        change->rate = (IbfRate){.width = rate.width ? rate.width : was.width,
                                 .speed = rate.speed ? rate.speed : was.speed};
        g_autofree char *end = ibf_fabric_port_name(fabric, change->port);
        if (!was.width || !was.speed)
            return ibf_set_error(error, IBF_ERROR_USAGE, "the rate of the link at %s is not known",
                                 end);
        if (ibf_rate_gbps(change->rate) > ibf_rate_gbps(was))
            return ibf_set_error(error, IBF_ERROR_USAGE, "the link at %s runs at %s; %s is faster",
                                 end, ibf_rate_name(was).text, ibf_rate_name(change->rate).text);
    }
    return true;
}

IbfFabric *ibf_damage_apply(const GArray *damage, const IbfFabric *fabric)
{
    IbfFabric *damaged = ibf_fabric_new_damaged(ibf_fabric_copy(fabric));
    ibf_changes_apply(damage, damaged);
    return damaged;
}

/* By port that has a LID: the lowest such port that links still join it to. */
static uint32_t *join_ports(const GArray *damage, const IbfFabric *fabric, bool *live)
{
    uint32_t *sets = ibf_sets_new(fabric->port_count);
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        live[port] = fabric->ports[port].peer != IBF_NONE;
    for (guint i = 0; damage && i < damage->len; i++) {
        const IbfLinkChange *change = &g_array_index(damage, IbfLinkChange, i);
        if (change->down && live[change->port])
            live[change->port] = live[fabric->ports[change->port].peer] = false;
    }
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        if (live[port] && port < fabric->ports[port].peer)
            ibf_sets_join(sets, ibf_lid_port(fabric, port),
                          ibf_lid_port(fabric, fabric->ports[port].peer));
    return sets;
}

IbfCutOff ibf_damage_cut_off(const GArray *damage, const IbfFabric *fabric, GArray *listed)
{
    const IbfFabric *whole = ibf_fabric_undamaged(fabric) ? ibf_fabric_undamaged(fabric) : fabric;
    const IbfGraph *graph = ibf_fabric_graph(whole, NULL);
    g_autofree bool *live = g_new0(bool, fabric->port_count + 1);
    g_autofree uint32_t *sets = join_ports(damage, fabric, live);
    g_autofree uint32_t *hosts = g_new0(uint32_t, fabric->port_count + 1);
    g_autofree uint8_t *fates = g_new0(uint8_t, fabric->system_count + 1);
    enum {
        LOST = 1,
        KEPT = 2
    };
    IbfCutOff cut = {0};
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count;
         plane++) {
        const IbfDestination *end = plane->destinations + plane->host_count;
        uint32_t largest = fabric->port_count;
        for (const IbfDestination *host = plane->destinations; host < end; host++) {
            const uint32_t set = ibf_sets_find(sets, host->port);
            if (live[host->port] && ++hosts[set] > hosts[largest])
                largest = set;
        }
        for (const IbfDestination *host = plane->destinations; host < end; host++) {
            const bool lost = ibf_sets_find(sets, host->port) != largest;
            fates[ibf_port_node(fabric, host->port)->system] |= lost ? LOST : KEPT;
            cut.hosts += lost;
            if (lost && listed)
                g_array_append_vals(listed, &host->port, 1);
        }
    }
    for (IbfSystemId system = 0; system < fabric->system_count; system++)
        cut.servers += fates[system] == LOST;
    return cut;
}
