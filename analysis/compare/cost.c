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
    json_t *rows;      /* by item */
    json_t *unpriced;  /* a set of descriptions */
    json_t *unpowered; /* a set of items */
    json_t *unsized;   /* a set of switches */
    double cost, watts;
    bool any_watts;
} Bill;

/* Without its watts a switch leaves the power unknown, while a cable may well be passive. */
static void charge(Bill *bill, const IbfPrice *price, uint32_t count, bool is_switch)
{
    json_t *row = json_object_get(bill->rows, price->item);
    if (!row) {
        row = json_pack("{s:s, s:i, s:f, s:o?}", "item", price->item, "count", 0, "price",
                        price->price, "watts", json_real(price->watts));
        json_object_set_new(bill->rows, price->item, row);
    }
    json_integer_set(json_object_get(row, "count"), ibf_get_integer(row, "count") + count);
    bill->cost += price->price * count;
    bill->any_watts |= !isnan(price->watts);
    if (!isnan(price->watts))
        bill->watts += price->watts * count;
    else if (is_switch)
        json_object_set_new(bill->unpowered, price->item, json_true());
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
            json_object_set_new(bill->unsized, system->name, json_true());
    } else if (node->kind == IBF_NODE_SWITCH) {
        const unsigned ports = outer_ports(bill->fabric, node);
        price = ibf_price_of_switch(bill->prices, ports, &units);
        g_autofree char *item = price ? NULL : g_strdup_printf("%u-port switch", ports);
        if (item)
            json_object_set_new(bill->unpriced, item, json_true());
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
            g_autofree char *item = g_strdup_printf("%s %s cable", ibf_rate_name(rate).text,
                                                    between_switches ? "switch" : "host");
            if (price)
                charge(bill, price, counts[rate.width][rate.speed], false);
            else
                json_object_set_new(bill->unpriced, item, json_true());
        }
    }
}

static void warn_of_missing(IbfFindings *findings, const char *code, const char *what, json_t *set)
{
    g_autoptr(GString) names = g_string_new(NULL);
    json_t *items = json_array(), *unused;
    const char *item;
    json_object_foreach (set, item, unused) {
        if (json_array_size(items) <= MISSING_NAMED)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   json_array_size(items) < MISSING_NAMED ? item : "...");
        json_array_append_new(items, json_string(item));
    }
    json_object_set_new(
        ibf_findings_add(findings, IBF_SEVERITY_WARNING, code, "%s: %s", what, names->str), "items",
        items);
}

void ibf_cost_describe(json_t *object, const IbfFabric *fabric, const IbfPrices *prices,
                       IbfFindings *findings)
{
    g_autoptr(json_t) rows = json_object();
    g_autoptr(json_t) unpriced = json_object();
    g_autoptr(json_t) unpowered = json_object();
    g_autoptr(json_t) unsized = json_object();
    Bill bill = {fabric, prices, rows, unpriced, unpowered, unsized, 0, 0, false};
    charge_systems(&bill);
    charge_cables_of(&bill, false);
    charge_cables_of(&bill, true);

    const bool priced = !json_object_size(unpriced) && !json_object_size(unsized);
    const bool powered = priced && bill.any_watts && !json_object_size(unpowered);
    if (json_object_size(unsized))
        warn_of_missing(
            findings, "unknown-size",
            "there is no cost until a type, such as MQM9700 or SW_64, tells the size of", unsized);
    if (json_object_size(unpriced))
        warn_of_missing(findings, "unpriced", "the price file has no row for", unpriced);
    else if (priced && !powered && bill.any_watts)
        warn_of_missing(findings, "unknown-power", "the price file has no watts for", unpowered);
    json_object_set_new(object, "cost", priced ? json_real(bill.cost) : json_null());
    json_object_set_new(object, "watts", powered ? json_real(bill.watts) : json_null());
    json_t *list = json_array(), *row;
    const char *item;
    json_object_foreach (rows, item, row)
        json_array_append(list, row);
    json_object_set_new(object, "bill", list);
}
