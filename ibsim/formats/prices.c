#include "ibsim/formats/prices.h"

#include <math.h>
#include <string.h>

#include "ibsim/base/text/cell.h"
#include "ibsim/base/text/csv_table.h"
#include "ibsim/base/text/names.h"
#include "ibsim/systems/catalogue.h"

struct IbfPrices {
    IbfCatalogue *catalogue;
    GHashTable *by_item; /* owns the rows */
    GPtrArray *systems;  /* the rows that name a type */
    bool by_size;        /* some row prices switches by their ports */
};

enum {
    ITEM,
    PRICE,
    WATTS,
    COLUMNS
};

static const double most_amount = 1e12;

static IbfCsvTitles titles[COLUMNS] = {
    [ITEM] = {"item", "part"},
    [PRICE] = {"price", "cost", "unit_price"},
    [WATTS] = {"watts", "power"},
};
static const char *const cable_items[] = {"host cable", "switch cable", "cable"};
static const char *const plain_items[] = {"switch", "switch port", "adapter", NULL};

typedef struct {
    IbfPrices *prices;
    IbfProblems *problems;
    IbfCsvTable *table;
    uint32_t line;
} Reader;

static void free_row(void *row)
{
    g_free(((IbfPrice *)row)->item);
    g_free(row);
}

void ibf_prices_free(IbfPrices *prices)
{
    if (!prices)
        return;
    g_ptr_array_unref(prices->systems);
    g_hash_table_unref(prices->by_item);
    g_free(prices);
}

/* A decimal comma is read where commas do not part the cells. A mark that could as well stand
 * between thousands is not guessed at. */
static double read_amount(Reader *reader, const char *what, const char *text)
{
    if (!ibf_cell_check(reader->problems, reader->line, what, text, IBF_CELL_AMOUNT))
        return NAN;
    const bool any_locale = reader->table->row.separator != ',';
    g_autofree char *plain = g_strdelimit(g_strdup(text), any_locale ? "," : "", '.');
    char *end;
    const double amount = g_ascii_strtod(plain, &end);
    if (end == plain || *end || !(amount >= 0 && amount <= most_amount))
        ibf_problems_add(reader->problems, reader->line,
                         "the %s must be a plain number such as 1250.50, not '%s'", what, text);
    else if (any_locale && g_regex_match_simple("^[1-9]\\d?\\d?\\.\\d{3}$", plain, 0, 0))
        ibf_problems_add(
            reader->problems, reader->line,
            "the mark in '%s' may separate thousands; leave it out, or add a 0 at the end", text);
    return amount;
}

/* "200G", which is any width and speed that gives it. */
static IbfRateName figure_name(IbfRate rate)
{
    IbfRateName name;
    g_snprintf(name.text, sizeof name.text, "%gG", ibf_rate_nominal_gbps(rate));
    return name;
}

/* The standard spelling of an item that is not a system type, else NULL. */
static char *standard_item(const char *text)
{
    g_autofree char *item = g_ascii_strdown(text, -1);
    if (g_strv_contains(plain_items, item))
        return g_steal_pointer(&item);
    for (size_t i = 0; i < G_N_ELEMENTS(cable_items); i++) {
        if (!g_str_has_suffix(item, cable_items[i]))
            continue;
        item[strlen(item) - strlen(cable_items[i])] = '\0';
        IbfRate rate;
        if (!*g_strchomp(item))
            return g_strdup(cable_items[i]);
        if (!ibf_rate_parse_link(item, IBF_SPEED_UNKNOWN, &rate) || !rate.speed)
            return NULL;
        const IbfRateName name = strpbrk(item, "xr") ? ibf_rate_name(rate) : figure_name(rate);
        return g_strdup_printf("%s %s", name.text, cable_items[i]);
    }
    char *rest;
    const guint64 ports = g_ascii_strtoull(item, &rest, 10);
    return ports && ports <= IBF_MAX_NODE_PORTS && !strcmp(rest, "-port switch")
               ? g_strdup_printf("%u-port switch", (unsigned)ports)
               : NULL;
}

static void read_row(Reader *reader)
{
    IbfPrices *prices = reader->prices;
    const char *text = ibf_csv_table_cell(reader->table, ITEM);
    const char *price = ibf_csv_table_cell(reader->table, PRICE);
    const char *watts = ibf_csv_table_cell(reader->table, WATTS);
    if ((*text == '#' && !ibf_cell_is_error(text)) || (!*text && !*price && !*watts) ||
        !ibf_cell_check(reader->problems, reader->line, "item", text, IBF_CELL_NAME))
        return;
    if (reader->table->filled > reader->table->width) {
        ibf_problems_add(reader->problems, reader->line,
                         "the row has more cells than the header; is there a '%c' in a number?",
                         reader->table->row.separator);
        return;
    }
    g_autofree char *item = standard_item(text);
    if (!item && !(*text && ibf_catalogue_same_type(prices->catalogue, text, text))) {
        ibf_problems_add(reader->problems, reader->line,
                         "'%s' is no known system type, nor an item such as switch, 64-port "
                         "switch, switch port, adapter, cable or NDR host cable",
                         text);
        return;
    }
    const IbfPrice *earlier =
        item ? g_hash_table_lookup(prices->by_item, item) : ibf_price_of_system(prices, text);
    if (earlier) {
        ibf_problems_add(reader->problems, reader->line, "line %u has a price for '%s' already",
                         earlier->line, text);
        return;
    }
    IbfPrice *row = g_new(IbfPrice, 1);
    *row = (IbfPrice){.item = g_strdup(item ? item : text), .line = reader->line};
    row->price = read_amount(reader, "price", price);
    row->watts = *watts ? read_amount(reader, "power", watts) : NAN;
    g_hash_table_insert(prices->by_item, row->item, row);
    prices->by_size |= item && strstr(item, "port");
    if (!item)
        g_ptr_array_add(prices->systems, row);
}

IbfPrices *ibf_prices_read(const char *directory, const char *path, IbfCatalogue *catalogue,
                           GError **error)
{
    g_auto(IbfText) text = {0};
    if (!ibf_text_open(&text, directory, path, error))
        return NULL;
    g_autoptr(IbfPrices) prices = g_new(IbfPrices, 1);
    *prices = (IbfPrices){catalogue, ibf_name_table_new(NULL, free_row), g_ptr_array_new(), false};
    g_auto(IbfProblems) problems = {.file = text.name};
    g_auto(IbfCsvTable) table = {titles, COLUMNS, .required = 1 << ITEM | 1 << PRICE};
    while (problems.count <= IBF_MAX_PROBLEMS && ibf_csv_table_next(&table, &text))
        read_row(&(Reader){prices, &problems, &table, text.line});
    if (!table.width)
        ibf_problems_add(&problems, 1, "a price file needs the header item,price,watts");
    return ibf_problems_check(&problems, error) ? g_steal_pointer(&prices) : NULL;
}

const IbfPrice *ibf_price_of_system(const IbfPrices *prices, const char *type)
{
    IBF_EACH_POINTER (const IbfPrice *, row, prices->systems) {
        bool same;
        /* A catalogue serves one thread at a time, but threads share prices. */
#pragma omp critical(catalogue)
        same = ibf_catalogue_same_type(prices->catalogue, row->item, type);
        if (same)
            return row;
    }
    return NULL;
}

const IbfPrice *ibf_price_of_switch(const IbfPrices *prices, unsigned ports, unsigned *units)
{
    if (!ports && prices->by_size)
        return NULL;
    g_autofree char *item = g_strdup_printf("%u-port switch", ports);
    const IbfPrice *row = g_hash_table_lookup(prices->by_item, item);
    const IbfPrice *port = row ? NULL : g_hash_table_lookup(prices->by_item, "switch port");
    *units = port ? ports : 1;
    return row ? row : port ? port : g_hash_table_lookup(prices->by_item, "switch");
}

const IbfPrice *ibf_price_of_adapter(const IbfPrices *prices)
{
    return g_hash_table_lookup(prices->by_item, "adapter");
}

const IbfPrice *ibf_price_of_cable(const IbfPrices *prices, bool between_switches, IbfRate rate)
{
    const IbfRateName rates[] = {ibf_rate_name(rate),
                                 figure_name(rate),
                                 ibf_rate_name((IbfRate){.speed = rate.speed}),
                                 {""}};
    const char *const kinds[] = {cable_items[between_switches], "cable"};
    const IbfPrice *row = NULL;
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(rates) && !row; i++) {
        g_autofree char *item = g_strdup_printf("%s %s", rates[i / 2].text, kinds[i % 2]);
        row = g_hash_table_lookup(prices->by_item, g_strchug(item));
    }
    return row;
}
