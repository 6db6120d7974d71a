#include "ibsim/systems/definition.h"

#include <string.h>

#include "ibsim/base/error.h"
#include "ibsim/base/text/hostlist.h"
#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"

enum {
    MAX_NAMES = 1 << 20 /* that all the ranges of one definition make */
};

typedef struct {
    IbfNetlist *netlist;
    IbfProblems *problems;
    uint32_t size;
    uint64_t names_made;
} Reader;

static void read_contents(Reader *reader, const xmlNode *parent, IbfBoard *board);

/* An attribute with the family's size put in; NULL, with a problem, if it is absent. */
static char *required(const Reader *reader, const xmlNode *element, const char *name)
{
    const char *value = ibf_xml_attribute(element, name);
    if (!value || !value[strspn(value, " ")]) {
        ibf_problems_add(reader->problems, ibf_xml_line(element), "<%s> needs %s=\"...\"",
                         (const char *)element->name, name);
        return NULL;
    }
    GString *text = g_string_new(value);
    char number[16];
    if (reader->size) {
        g_snprintf(number, sizeof number, "%u", reader->size);
        g_string_replace(text, IBF_SIZE_MARK, number, 0);
        g_snprintf(number, sizeof number, "%u", reader->size - 1);
        g_string_replace(text, "{n-1}", number, 0);
    }
    return g_string_free(text, FALSE);
}

static GPtrArray *required_list(Reader *reader, const xmlNode *element, const char *name)
{
    g_autofree char *text = required(reader, element, name);
    if (!text || reader->names_made > MAX_NAMES)
        return NULL;
    GError *cause = NULL;
    GPtrArray *list = ibf_ranges_expand(text, &cause);
    if (!list)
        ibf_problems_take(reader->problems, ibf_xml_line(element), &cause);
    else if ((reader->names_made += list->len) > MAX_NAMES)
        ibf_problems_add(reader->problems, ibf_xml_line(element),
                         "the definition's ranges make more than %d names", MAX_NAMES);
    return list;
}

static IbfRate read_rate(const Reader *reader, const xmlNode *element)
{
    const char *text = ibf_xml_attribute(element, "rate");
    IbfRate rate = {0};
    if (text && !ibf_rate_parse(text, &rate))
        ibf_problems_add(reader->problems, ibf_xml_line(element),
                         "'%s' is no link rate; write it like '4x QDR'", text);
    return rate;
}

static const char *keep(const Reader *reader, const char *text)
{
    return ibf_pool_keep(reader->netlist->pool, text);
}

static void add_parts(Reader *reader, const xmlNode *element, IbfBoard *board, IbfPart part)
{
    g_autoptr(GPtrArray) names = required_list(reader, element, "name");
    part.line = ibf_xml_line(element);
    for (guint i = 0; names && i < names->len; i++) {
        part.name = keep(reader, names->pdata[i]);
        g_array_append_val(board->parts, part);
    }
}

static void read_chip(Reader *reader, const xmlNode *element, IbfBoard *board)
{
    const char *device = ibf_xml_attribute(element, "device");
    IbfPart part = {.kind = ibf_xml_is(element, "switch") ? IBF_NODE_SWITCH : IBF_NODE_ADAPTER,
                    .device_id = device ? ibf_device_id(device) : 0};
    g_autofree char *ports = required(reader, element, "ports");
    if (ports && !ibf_parse_decimal(ports, UINT32_MAX, &part.port_count))
        ibf_problems_add(reader->problems, ibf_xml_line(element), "'%s' is not a number of ports",
                         ports);
    add_parts(reader, element, board, part);
}

static void read_part(Reader *reader, const xmlNode *element, IbfBoard *board)
{
    g_autofree char *definition = required(reader, element, "board");
    add_parts(reader, element, board,
              (IbfPart){.board = keep(reader, definition),
                        .config = keep(reader, ibf_xml_attribute(element, "config"))});
}

/* Cuts "part:port" in two. */
static bool split_end(const Reader *reader, uint32_t line, char *text, const char **part,
                      const char **port)
{
    char *colon = strrchr(text, ':');
    if (!colon) {
        ibf_problems_add(reader->problems, line, "expected 'PART:PORT', not '%s'", text);
        return false;
    }
    *colon = '\0';
    *part = keep(reader, text);
    *port = keep(reader, colon + 1);
    return true;
}

/* <link> and <plug> both pair off two lists. */
static void read_wires(Reader *reader, const xmlNode *element, IbfBoard *board)
{
    const bool link = ibf_xml_is(element, "link");
    g_autoptr(GPtrArray) from = required_list(reader, element, link ? "from" : "at");
    g_autoptr(GPtrArray) to = required_list(reader, element, link ? "to" : "name");
    IbfWire wire = {.rate = read_rate(reader, element), .line = ibf_xml_line(element)};
    if (!from || !to)
        return;
    if (from->len != to->len) {
        ibf_problems_add(reader->problems, wire.line, "one side lists %u ends, and the other %u",
                         from->len, to->len);
        return;
    }
    for (guint i = 0; i < from->len; i++) {
        if (!link)
            wire.to = keep(reader, to->pdata[i]);
        if (!split_end(reader, wire.line, from->pdata[i], &wire.from_part, &wire.from) ||
            (link && !split_end(reader, wire.line, to->pdata[i], &wire.to_part, &wire.to)))
            return;
        g_array_append_val(board->wires, wire);
    }
}

static void read_board(Reader *reader, const xmlNode *element, IbfBoard *holder)
{
    if (holder != reader->netlist->top) {
        ibf_problems_add(reader->problems, ibf_xml_line(element),
                         "define a <board> in <system>, and place it with <part>");
        return;
    }
    IbfBoard *board = ibf_netlist_add_board(reader->netlist);
    g_autoptr(GPtrArray) names = required_list(reader, element, "name");
    for (guint i = 0; names && i < names->len; i++)
        if (!ibf_netlist_name_board(reader->netlist, board, names->pdata[i]))
            ibf_problems_add(reader->problems, ibf_xml_line(element), "'%s' is defined twice",
                             (const char *)names->pdata[i]);
    read_contents(reader, element, board);
}

static const struct {
    const char *name;
    const char *attributes[4];
    void (*read)(Reader *reader, const xmlNode *element, IbfBoard *board);
} elements[] = {
    {"switch", {"name", "ports", "device"}, read_chip},
    {"adapter", {"name", "ports", "device"}, read_chip},
    {"part", {"name", "board", "config"}, read_part},
    {"link", {"from", "to", "rate"}, read_wires},
    {"plug", {"name", "at", "rate"}, read_wires},
    {"board", {"name"}, read_board},
};

static void check_attributes(const Reader *reader, const xmlNode *element, const char *const *known)
{
    for (const xmlAttr *attribute = element->properties; attribute; attribute = attribute->next) {
        IbfSuggestion suggestion = {.word = (const char *)attribute->name};
        if (attribute->ns || g_strv_contains(known, suggestion.word))
            continue;
        for (const char *const *name = known; *name; name++)
            ibf_suggestion_offer(&suggestion, *name);
        ibf_problems_add(reader->problems, ibf_xml_line(element), "<%s> has no attribute '%s'%s",
                         (const char *)element->name, suggestion.word,
                         ibf_suggestion_hint(&suggestion).text);
    }
}

static void read_element(Reader *reader, const xmlNode *element, IbfBoard *board)
{
    IbfSuggestion suggestion = {.word = (const char *)element->name};
    for (size_t i = 0; i < G_N_ELEMENTS(elements); i++) {
        if (ibf_xml_is(element, elements[i].name)) {
            check_attributes(reader, element, elements[i].attributes);
            if (elements[i].read != read_board && xmlFirstElementChild((xmlNode *)element))
                ibf_problems_add(reader->problems, ibf_xml_line(element),
                                 "<%s> holds no other elements", elements[i].name);
            elements[i].read(reader, element, board);
            return;
        }
        ibf_suggestion_offer(&suggestion, elements[i].name);
    }
    ibf_problems_add(reader->problems, ibf_xml_line(element), "unknown element <%s>%s",
                     suggestion.word, ibf_suggestion_hint(&suggestion).text);
}

static void read_contents(Reader *reader, const xmlNode *parent, IbfBoard *board)
{
    for (const xmlNode *child = parent->children; child; child = child->next)
        if (child->type == XML_ELEMENT_NODE)
            read_element(reader, child, board);
}

GStrv ibf_definition_names(const xmlDoc *document, const char *file, GError **error)
{
    g_auto(IbfProblems) problems = {.file = file};
    const xmlNode *root = xmlDocGetRootElement(document);
    const char *names = ibf_xml_attribute(root, "name");
    const char *format = ibf_xml_attribute(root, "format");
    if (!ibf_xml_is(root, "system") || !names || !*names)
        ibf_problems_add(&problems, ibf_xml_line(root), "expected <system name=\"...\">");
    else if (format && strcmp(format, "1") != 0)
        ibf_problems_add(&problems, ibf_xml_line(root), "format %s needs a later ibfab", format);
    return ibf_problems_check(&problems, error) ? g_strsplit_set(names, " ,", -1) : NULL;
}

bool ibf_definition_read(IbfNetlist *netlist, const xmlDoc *document, uint32_t size, GError **error)
{
    static const char *const attributes[] = {"name", "format", "rate", NULL};
    g_auto(IbfProblems) problems = {.file = netlist->file};
    Reader reader = {.netlist = netlist, .problems = &problems, .size = size};
    const xmlNode *root = xmlDocGetRootElement(document);
    check_attributes(&reader, root, attributes);
    netlist->default_rate = read_rate(&reader, root);
    netlist->top = ibf_netlist_add_board(netlist);
    read_contents(&reader, root, netlist->top);
    return ibf_problems_check(&problems, error);
}
