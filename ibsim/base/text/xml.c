#include "ibsim/base/text/xml.h"

#include <libxml/SAX2.h>
#include <libxml/globals.h>
#include <libxml/parser.h>
#include <limits.h>
#include <string.h>

#include "ibsim/base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlParserCtxt, xmlFreeParserCtxt)

#define OWN_RULES "XML with its own entities or DTD rules is not accepted"

enum {
    PARSER_OPTIONS =
        XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_BIG_LINES,
    MAX_ATTRIBUTES = 1000,
};

static void blame_syntax(IbfProblems *problems, xmlParserCtxt *parser)
{
    const xmlError *cause = xmlCtxtGetLastError(parser);
    g_autofree char *message =
        g_utf8_make_valid(cause && cause->message ? cause->message : "empty or too large", -1);
    ibf_problems_add(problems, cause ? (uint32_t)cause->line : 0, "not well-formed XML: %s",
                     g_strdelimit(g_strchomp(message), "\n", ' '));
}

/* Stops the parser before it can declare an entity, so none is ever expanded or fetched. */
static void refuse_rules(void *parser, const xmlChar *name G_GNUC_UNUSED,
                         const xmlChar *public_id G_GNUC_UNUSED,
                         const xmlChar *system_id G_GNUC_UNUSED)
{
    if (*((xmlParserCtxt *)parser)->input->cur == '[')
        xmlStopParser(parser);
}

/* libxml2 compares each attribute of an element with every other. */
static bool has_crowded_tag(const IbfSource *source)
{
    const char *end = source->data + source->size;
    for (const char *tag = source->data, *next; tag < end; tag = next) {
        next = memchr(tag + 1, '<', (size_t)(end - tag - 1));
        next = next ? next : end;
        size_t signs = 0, quotes = 0;
        for (const char *c = tag; next - tag > MAX_ATTRIBUTES && c < next; c++) {
            signs += *c == '=';
            quotes += *c == '"' || *c == '\'';
        }
        if (MIN(signs, quotes / 2) > MAX_ATTRIBUTES)
            return true;
    }
    return false;
}

static void stay_silent(void *context G_GNUC_UNUSED, const char *format G_GNUC_UNUSED, ...)
{
}

/* Returns the document, if the parser's handlers build one and there is no problem. */
static xmlDoc *run_parser(xmlParserCtxt *parser, const IbfSource *source, int options,
                          IbfProblems *problems)
{
    if (has_crowded_tag(source)) {
        ibf_problems_add(problems, 0, "an element may have at most %d attributes", MAX_ATTRIBUTES);
        return NULL;
    }
    parser->sax->internalSubset = refuse_rules;
    if (source->converted)
        options |= XML_PARSE_IGNORE_ENC;
    /* Errors of encoding go to this thread's handler, whatever the options say. */
    const xmlGenericErrorFunc handler = xmlGenericError;
    void *context = xmlGenericErrorContext;
    xmlSetGenericErrorFunc(NULL, stay_silent);
    const bool fits = source->size > 0 && source->size <= INT_MAX;
    g_autoptr(xmlDoc) document =
        fits ? xmlCtxtReadMemory(parser, source->data, (int)source->size, NULL, NULL, options)
             : NULL;
    xmlSetGenericErrorFunc(context, handler);
    if (parser->errNo == XML_ERR_USER_STOP)
        ibf_problems_add(problems, 1, OWN_RULES);
    else if (!fits || !parser->wellFormed || parser->errNo == XML_WAR_UNDECLARED_ENTITY)
        blame_syntax(problems, parser);
    return problems->count ? NULL : g_steal_pointer(&document);
}

xmlDoc *ibf_xml_parse(const IbfSource *source, GError **error)
{
    g_auto(IbfProblems) problems = {.file = source->name};
    g_autoptr(xmlParserCtxt) parser = xmlNewParserCtxt();
    g_autoptr(xmlDoc) document = run_parser(parser, source, PARSER_OPTIONS, &problems);
    if (!problems.count && !xmlDocGetRootElement(document))
        blame_syntax(&problems, parser);
    return ibf_problems_check(&problems, error) ? g_steal_pointer(&document) : NULL;
}

typedef struct {
    const IbfXmlHandlers *handlers;
    void *context;
    GString *text;
    GPtrArray *attributes;
} Scan;

/* libxml2 gives five pointers for each attribute: its name first, the bounds of its value last. */
static void scan_start(void *parser, const xmlChar *name, const xmlChar *prefix G_GNUC_UNUSED,
                       const xmlChar *uri G_GNUC_UNUSED, int namespace_count G_GNUC_UNUSED,
                       const xmlChar **namespaces G_GNUC_UNUSED, int count,
                       int defaulted G_GNUC_UNUSED, const xmlChar **attributes)
{
    const Scan *scan = ((xmlParserCtxt *)parser)->_private;
    GString *values = g_string_truncate(scan->text, 0);
    for (const xmlChar **each = attributes; each < attributes + 5 * count; each += 5) {
        g_string_append_len(values, (const char *)each[3], each[4] - each[3]);
        g_string_append_c(values, '\0');
    }
    g_ptr_array_set_size(scan->attributes, 0);
    char *value = values->str;
    for (int i = 0; i < count; i++, value += strlen(value) + 1) {
        g_ptr_array_add(scan->attributes, (void *)attributes[5 * i]);
        g_ptr_array_add(scan->attributes, value);
    }
    g_ptr_array_add(scan->attributes, NULL);
    const IbfXmlTag tag = {(const char *)name, (const char *const *)scan->attributes->pdata,
                           (uint32_t)xmlSAX2GetLineNumber(parser)};
    scan->handlers->start(scan->context, &tag);
    g_string_truncate(scan->text, 0);
}

static void scan_end(void *parser, const xmlChar *name, const xmlChar *prefix G_GNUC_UNUSED,
                     const xmlChar *uri G_GNUC_UNUSED)
{
    const Scan *scan = ((xmlParserCtxt *)parser)->_private;
    scan->handlers->end(scan->context, (const char *)name, scan->text->str);
    g_string_truncate(scan->text, 0);
}

static void scan_text(void *parser, const xmlChar *text, int length)
{
    const Scan *scan = ((xmlParserCtxt *)parser)->_private;
    g_string_append_len(scan->text, (const char *)text, length);
}

bool ibf_xml_scan(const IbfSource *source, const IbfXmlHandlers *handlers, void *context,
                  GError **error)
{
    g_auto(IbfProblems) problems = {.file = source->name};
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) attributes = g_ptr_array_new();
    Scan scan = {handlers, context, text, attributes};
    g_autoptr(xmlParserCtxt) parser = xmlNewParserCtxt();
    parser->_private = &scan;
    *parser->sax = (xmlSAXHandler){
        .initialized = XML_SAX2_MAGIC,
        .startElementNs = scan_start,
        .endElementNs = scan_end,
        .characters = scan_text,
    };
    /* Without NOENT, "&amp;" in an attribute would arrive as "&#38;". */
    xmlFreeDoc(run_parser(parser, source, PARSER_OPTIONS | XML_PARSE_NOENT, &problems));
    return ibf_problems_check(&problems, error);
}

const char *ibf_xml_tag_attribute(const IbfXmlTag *tag, const char *name)
{
    for (const char *const *each = tag->attributes; *each; each += 2)
        if (strcmp(*each, name) == 0)
            return each[1];
    return NULL;
}

const char *ibf_xml_attribute(const xmlNode *element, const char *name)
{
    for (const xmlAttr *attribute = element->properties; attribute; attribute = attribute->next)
        if (strcmp((const char *)attribute->name, name) == 0)
            return attribute->children && attribute->children->content
                       ? (const char *)attribute->children->content
                       : "";
    return NULL;
}

bool ibf_xml_is(const xmlNode *element, const char *name)
{
    return strcmp((const char *)element->name, name) == 0;
}

uint32_t ibf_xml_line(const xmlNode *element)
{
    const long line = xmlGetLineNo(element);
    return line > 0 ? (uint32_t)line : 0;
}
