#include "ibsim/formats/sheet/devices.h"

#include <string.h>

#include "ibsim/base/text/names.h"
#include "ibsim/base/text/scan.h"
#include "ibsim/base/text/text.h"

enum {
    BOARD_PLUGS = IBF_MAX_NODE_PORTS / 2,
    MAX_ADAPTER_PORTS = 8,
};

IbfRole ibf_role_parse(const char *word)
{
    static const char *const switches[] = {"switch", "sw",   "ibsw", "leaf",     "spine", "core",
                                           "agg",    "edge", "tor",  "director", NULL};
    static const char *const servers[] = {"server", "host", "hca",     "ca",      "adapter",
                                          "node",   "cn",   "compute", "storage", "gpu",
                                          "dgx",    "hgx",  "login",   NULL};
    return ibf_name_is_among(word, switches)  ? IBF_ROLE_SWITCH
           : ibf_name_is_among(word, servers) ? IBF_ROLE_SERVER
                                              : IBF_ROLE_UNKNOWN;
}

/* A switch's word wins: "storage-leaf1" is a switch. */
IbfRole ibf_role_of_name(const char *name)
{
    IbfRole role = IBF_ROLE_UNKNOWN;
    for (const char *c = name; *c && role != IBF_ROLE_SWITCH;) {
        size_t length = 0;
        while (g_ascii_isalpha(c[length]))
            length++;
        char word[16]; /* longer than any that tells */
        g_strlcpy(word, c, MIN(length + 1, sizeof word));
        const IbfRole said = length ? ibf_role_parse(word) : IBF_ROLE_UNKNOWN;
        role = said ? said : role;
        c += MAX(length, 1);
    }
    return role;
}

bool ibf_label_number(const char *label, uint32_t *number)
{
    char *at = (char *)label;
    const bool ib = ibf_scan(&at, "ib");
    if (!ibf_scan(&at, "port") && (ib || (!ibf_scan(&at, "p") && !g_ascii_isdigit(*at))))
        return false;
    at += strspn(at, " #_-");
    return ibf_scan_decimal(&at, number) && (!*at || strcmp(at, ".0") == 0);
}

typedef enum {
    FORM_OTHER,
    FORM_NUMBER,  /* "7", "Port 7" */
    FORM_CONSOLE, /* "IB1/7", "1/7" */
    FORM_PAIR,    /* "4/2": a cage and one of its two ports */
    FORM_CAGE,    /* the same as "1/4/2" or "sw4p2" */
    FORM_EITHER,  /* "1/1" and "1/2" are the same port both ways */
    FORMS,
} Form;

static Form cage_port(Form form, uint32_t cage, uint32_t half, uint32_t *port)
{
    *port = 2 * (cage - 1) + half;
    return cage >= 1 && cage <= BOARD_PLUGS && half >= 1 && half <= 2 ? form : FORM_OTHER;
}

static Form read_form(const char *label, uint32_t *port)
{
    if (ibf_label_number(label, port))
        return FORM_NUMBER;
    char *at = (char *)label;
    uint32_t parts[3], count = 0;
    if (ibf_scan(&at, "sw"))
        return ibf_scan_decimal(&at, &parts[0]) && ibf_scan(&at, "p") &&
                       ibf_scan_decimal(&at, &parts[1]) && !*at
                   ? cage_port(FORM_CAGE, parts[0], parts[1], port)
                   : FORM_OTHER;
    ibf_scan(&at, "port");
    const bool console = ibf_scan(&at, "ib") && !ibf_scan(&at, "port");
    do {
        if (count == G_N_ELEMENTS(parts) || !ibf_scan_decimal(&at, &parts[count++]))
            return FORM_OTHER;
    } while (ibf_scan(&at, "/"));
    if (*at || count < 2 || (parts[0] != 1 && (console || count == 3)))
        return FORM_OTHER;
    if (count == 3)
        return cage_port(FORM_CAGE, parts[1], parts[2], port);
    if (parts[0] != 1)
        return cage_port(FORM_PAIR, parts[0], parts[1], port);
    *port = parts[1];
    return console || *port > 2 ? FORM_CONSOLE : FORM_EITHER;
}

uint32_t ibf_label_port(const char *label)
{
    uint32_t port;
    return read_form(label, &port) && port <= IBF_MAX_NODE_PORTS ? port : 0;
}

uint32_t ibf_label_split_port(const char *label)
{
    uint32_t port;
    const Form form = read_form(label, &port);
    if (!form || !port || port > IBF_MAX_NODE_PORTS)
        return 0;
    return form == FORM_NUMBER || form == FORM_CONSOLE ? 2 * port - 1 : port;
}

IbfRole ibf_role_of_label(const char *label)
{
    static const char *const drivers[] = {"mlx", "mthca", "qib", "hfi", "ibp", "ibs", "hca", "nic"};
    uint32_t number;
    if (ibf_label_number(label, &number))
        return IBF_ROLE_UNKNOWN;
    char *at = (char *)label;
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++)
        if (ibf_scan(&at, drivers[i]))
            return IBF_ROLE_SERVER;
    /* "IB1/7" is how a managed switch names its ports. */
    if (ibf_scan(&at, "ib") && ibf_scan_decimal(&at, &number))
        return *at ? IBF_ROLE_SWITCH : IBF_ROLE_SERVER;
    /* "4/2" may as well be a server's slot and port. */
    return read_form(label, &number) == FORM_CAGE || strcasestr(label, "blade") ? IBF_ROLE_SWITCH
                                                                                : IBF_ROLE_UNKNOWN;
}

static void add_plug(IbfTemplate *template, uint32_t port, const char *label)
{
    if (!ibf_template_port(template, port)->plug)
        ibf_template_port(template, port)->plug = label;
    ibf_name_index_put(template->plugs, label, port);
}

static uint32_t add_switch(IbfTemplate *template, char letter, unsigned index, unsigned ports,
                           bool made_up)
{
    char name[16];
    g_snprintf(name, sizeof name, "%c%u", letter, index + 1);
    return ibf_template_add_chip(template, (IbfTemplateNode){.name = name,
                                                             .attributes = IBF_SIZE_UNKNOWN,
                                                             .kind = IBF_NODE_SWITCH,
                                                             .port_count = (uint8_t)ports,
                                                             .ports_made_up = made_up});
}

/* More plugs than a chip has ports: two tiers of chips, with an uplink for each plug. */
static void model_chassis(IbfTemplate *template, const GPtrArray *labels)
{
    const unsigned spines = (labels->len - 1) / IBF_MAX_NODE_PORTS + 1;
    g_autofree uint32_t *last_used = g_new(uint32_t, spines);
    for (unsigned i = 0; i < spines; i++)
        last_used[i] = add_switch(template, 'S', i, IBF_MAX_NODE_PORTS, true);
    const unsigned boards = (labels->len - 1) / BOARD_PLUGS + 1;
    const unsigned each = (labels->len - 1) / boards + 1;
    uint32_t board = 0;
    for (unsigned i = 0; i < labels->len; i++) {
        if (i % each == 0)
            board = add_switch(template, 'L', i / each, 2 * each, true);
        add_plug(template, board + 1 + i % each, labels->pdata[i]);
        const uint32_t up = board + 1 + each + i % each, down = ++last_used[i % spines];
        const IbfRate unknown = {.assumed = true};
        *ibf_template_port(template, up) = (IbfTemplatePort){NULL, down, unknown};
        *ibf_template_port(template, down) = (IbfTemplatePort){NULL, up, unknown};
    }
}

/* The highest port if the labels tell each one's port, else 0. */
static uint32_t highest_port(const GPtrArray *labels)
{
    bool taken[IBF_MAX_NODE_PORTS + 1] = {true};
    uint32_t highest = 0;
    for (guint i = 0; i < labels->len; i++) {
        const uint32_t port = ibf_label_port(labels->pdata[i]);
        if (taken[port])
            return 0;
        taken[port] = true;
        highest = MAX(highest, port);
    }
    return highest;
}

/* Where some labels name whole cages and others halves, "IB1/7" may be port 7 or port 13, and
 * "2/1" may be on a second board. */
static bool mixes_forms(const GPtrArray *labels)
{
    bool seen[FORMS] = {false};
    uint32_t port;
    for (guint i = 0; i < labels->len; i++)
        seen[read_form(labels->pdata[i], &port)] = true;
    return (seen[FORM_CONSOLE] || seen[FORM_NUMBER]) && (seen[FORM_PAIR] || seen[FORM_CAGE]);
}

bool ibf_labels_tell_ports(const GPtrArray *labels)
{
    return highest_port(labels) && !mixes_forms(labels);
}

static void model_switch(IbfTemplate *template, const GPtrArray *labels)
{
    const uint32_t highest = highest_port(labels);
    const uint32_t port0 = add_switch(template, 'U', 0, highest ? highest : labels->len,
                                      !ibf_labels_tell_ports(labels));
    for (guint i = 0; i < labels->len; i++)
        add_plug(template, port0 + (highest ? ibf_label_port(labels->pdata[i]) : i + 1),
                 labels->pdata[i]);
}

/* "mlx5_0/P2" and "mlx5_0:2" are port 2 of mlx5_0. Any other label is an adapter of one port. */
static char *adapter_of(const char *label, uint32_t *port)
{
    const char *mark = label + strlen(label);
    while (mark > label && *mark != '/' && *mark != ':')
        mark--;
    uint32_t number;
    const bool split = mark > label && ibf_label_number(mark + 1, port) && *port >= 1 &&
                       *port <= MAX_ADAPTER_PORTS;
    if (!split)
        *port = 1;
    g_autofree char *name = split ? g_strndup(label, (size_t)(mark - label)) : g_strdup(label);
    /* As ibdm names them. */
    char *at = name;
    if ((ibf_scan(&at, "HCA-") || ibf_scan(&at, "P")) && ibf_parse_decimal(at, 999, &number))
        return g_strdup_printf("U%u", number);
    return g_steal_pointer(&name);
}

/* Bare numbers do not tell which ports share an adapter, so they count as made up. */
static void model_server(IbfTemplate *template, const GPtrArray *labels)
{
    g_autoptr(GHashTable) by_name = ibf_name_table_new(g_free, NULL);
    g_autoptr(GArray) chips = g_array_new(FALSE, FALSE, sizeof(IbfTemplateNode));
    g_autofree uint32_t *places = g_new(uint32_t, 2 * labels->len);
    for (guint i = 0; i < labels->len; i++) {
        uint32_t *chip = &places[2 * i], *port = chip + 1, number;
        g_autofree char *name = adapter_of(labels->pdata[i], port);
        if ((*chip = ibf_name_index_get(by_name, name)) == IBF_NONE) {
            const IbfTemplateNode adapter = {
                .name = name,
                .kind = IBF_NODE_ADAPTER,
                .ports_made_up = ibf_label_number(labels->pdata[i], &number),
            };
            g_array_append_val(chips, adapter);
            ibf_name_index_put(by_name, g_steal_pointer(&name), *chip = chips->len - 1);
        }
        IbfTemplateNode *adapter = &g_array_index(chips, IbfTemplateNode, *chip);
        adapter->port_count = (uint8_t)MAX(adapter->port_count, *port);
    }
    for (guint i = 0; i < chips->len; i++)
        ibf_template_add_chip(template, g_array_index(chips, IbfTemplateNode, i));
    for (guint i = 0; i < labels->len; i++)
        add_plug(template,
                 g_array_index(template->nodes, IbfTemplateNode, places[2 * i]).port0 +
                     places[2 * i + 1],
                 labels->pdata[i]);
}

IbfTemplate *ibf_device_template(IbfPool *pool, IbfRole role, GPtrArray *labels)
{
    IbfTemplate *template = ibf_template_new_empty(pool);
    g_ptr_array_sort(labels, ibf_name_order);
    if (role == IBF_ROLE_SERVER)
        model_server(template, labels);
    else if (labels->len > IBF_MAX_NODE_PORTS)
        model_chassis(template, labels);
    else
        model_switch(template, labels);
    return template;
}
