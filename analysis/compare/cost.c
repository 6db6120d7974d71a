#include "analysis/compare/cost.h"

#include <math.h>

#include "analysis/info/inventory.h"
#include "ibsim/base/text/names.h"
#include "ibsim/systems/template.h"

enum {
    MOST_LANES = 12,
    MISSING_NAMED = 4,
};

static bool joins_switches(const IbfFabric *fabric, IbfPortId id)
{
    return ibf_port_node(fabric, id)->kind == IBF_NODE_SWITCH &&
           ibf_port_node(fabric, fabric->ports[id].peer)->kind == IBF_NODE_SWITCH;
}

typedef struct {
    const IbfFabric *fabric;
    const IbfPrices *prices;
    GArray *rows; /* of IbfBillRow */
    /* Names, which may repeat. */
    GPtrArray *unpriced, *unpowered, *unsized;
    double cost, watts;
    bool any_watts;
} Bill;

/* Without its watts a switch leaves the power unknown, while a cable may well be passive. */
static void charge(Bill *bill, const IbfPrice *price, uint32_t count, bool is_switch)
{
    guint row = 0;
    while (row < bill->rows->len && g_array_index(bill->rows, IbfBillRow, row).price != price)
        row++;
    if (row == bill->rows->len)
        g_array_append_vals(bill->rows, &(IbfBillRow){price, 0}, 1);
    g_array_index(bill->rows, IbfBillRow, row).count += count;
    bill->cost += price->price * count;
    bill->any_watts |= !isnan(price->watts);
    if (!isnan(price->watts))
        bill->watts += price->watts * count;
    else if (is_switch)
        g_ptr_array_add(bill->unpowered, price->item);
}

/* Those that take cables: the port to an aggregation node does not. */
static unsigned outer_ports(const IbfFabric *fabric, const IbfNode *node)
{
    const IbfPortId last = fabric->ports[node->port0 + node->port_count].peer;
    return node->port_count - (unsigned)(last != IBF_NONE &&
                                         ibf_port_node(fabric, last)->kind == IBF_NODE_AGGREGATION);
}

static void charge_node(Bill *bill, const IbfNode *node)
{
    const IbfPrice *price = NULL;
    unsigned units = 1;
    if (node->kind == IBF_NODE_ADAPTER)
        price = ibf_price_of_adapter(bill->prices);
    if (node->kind == IBF_NODE_SWITCH && ibf_size_is_unknown(node)) {
        /* The chips of a director that was modelled from its plugs are made up. */
        const IbfSystem *system = &bill->fabric->systems[node->system];
        price = system->node_count == 1 ? ibf_price_of_switch(bill->prices, 0, &units) : NULL;
        if (!price)
            g_ptr_array_add(bill->unsized, (char *)system->name);
    } else if (node->kind == IBF_NODE_SWITCH) {
        const unsigned ports = outer_ports(bill->fabric, node);
        price = ibf_price_of_switch(bill->prices, ports, &units);
        if (!price)
            g_ptr_array_add(bill->unpriced, g_strdup_printf("%u-port switch", ports));
    }
    if (price)
        charge(bill, price, units, node->kind == IBF_NODE_SWITCH);
}

static void charge_systems(Bill *bill)
{
    const IbfFabric *fabric = bill->fabric;
    g_autoptr(GHashTable) by_type = ibf_name_table_new(NULL, NULL);
    for (IbfSystemId id = 0; id < fabric->system_count; id++) {
        const IbfSystem *system = &fabric->systems[id];
        if (!g_hash_table_contains(by_type, system->type))
            g_hash_table_insert(by_type, (char *)system->type,
                                (void *)ibf_price_of_system(bill->prices, system->type));
        const IbfPrice *whole = g_hash_table_lookup(by_type, system->type);
        bool has_switch = false;
        for (IbfNodeId n = system->first_node; n != IBF_NONE; n = fabric->nodes[n].next_in_system) {
            has_switch |= fabric->nodes[n].kind == IBF_NODE_SWITCH;
            if (!whole)
                charge_node(bill, &fabric->nodes[n]);
        }
        if (whole)
            charge(bill, whole, 1, has_switch);
    }
}

static void charge_cables_of(Bill *bill, bool between_switches)
{
    const IbfFabric *fabric = bill->fabric;
    uint32_t counts[MOST_LANES + 1][IBF_SPEED_XDR + 1] = {{0}};
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        if (ibf_starts_cable(fabric, port) && joins_switches(fabric, port) == between_switches)
            counts[MIN(fabric->ports[port].rate.width, MOST_LANES)]
                  [fabric->ports[port].rate.speed]++;
    for (IbfRate rate = {0}; rate.width <= MOST_LANES; rate.width++) {
        for (rate.speed = 0; rate.speed <= IBF_SPEED_XDR; rate.speed++) {
            if (!counts[rate.width][rate.speed])
                continue;
            const IbfPrice *price = ibf_price_of_cable(bill->prices, between_switches, rate);
            if (price)
                charge(bill, price, counts[rate.width][rate.speed], false);
            else
                g_ptr_array_add(bill->unpriced,
                                g_strdup_printf("%s %s cable", ibf_rate_name(rate).text,
                                                between_switches ? "switch" : "host"));
        }
    }
}

static void warn_of_missing(IbfFindings *findings, const char *code, const char *what,
                            const GPtrArray *missing)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) names = g_string_new(NULL);
    json_t *items = json_array();
    IBF_EACH_POINTER (char *, item, missing) {
        const guint before = g_hash_table_size(seen);
        if (!g_hash_table_add(seen, item))
            continue;
        if (before <= MISSING_NAMED)
            g_string_append_printf(names, "%s%s", before ? ", " : "",
                                   before < MISSING_NAMED ? item : "...");
        json_array_append_new(items, json_string(item));
    }
    json_object_set_new(
        ibf_findings_add(findings, IBF_SEVERITY_WARNING, code, "%s: %s", what, names->str), "items",
        items);
}

IbfCost ibf_cost_find(const IbfFabric *fabric, const IbfPrices *prices, IbfFindings *findings)
{
    g_autoptr(GPtrArray) unpriced = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) unpowered = g_ptr_array_new();
    g_autoptr(GPtrArray) unsized = g_ptr_array_new();
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(IbfBillRow));
    Bill bill = {fabric, prices, rows, unpriced, unpowered, unsized, 0, 0, false};
    charge_systems(&bill);
    charge_cables_of(&bill, false);
    charge_cables_of(&bill, true);

    const bool priced = !unpriced->len && !unsized->len;
    const bool powered = priced && bill.any_watts && !unpowered->len;
    if (unsized->len)
        warn_of_missing(
            findings, "unknown-size",
            "there is no cost until a type, such as MQM9700 or SW_64, tells the size of", unsized);
    if (unpriced->len)
        warn_of_missing(findings, "unpriced", "the price file has no row for", unpriced);
    else if (priced && !powered && bill.any_watts)
        warn_of_missing(findings, "unknown-power", "the price file has no watts for", unpowered);
    return (IbfCost){priced ? bill.cost : NAN, powered ? bill.watts : NAN, rows};
}
