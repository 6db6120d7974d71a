#include "ibsim/base/xml.h"

#include <libxml/parser.h>
#include <limits.h>
#include <string.h>

#include "ibsim/base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlParserCtxt, xmlFreeParserCtxt)

xmlDoc *ibf_xml_parse(const IbfSource *source, GError **error)
{
    g_auto(IbfProblems) problems = {.file = source->name};
    g_autoptr(xmlParserCtxt) parser = xmlNewParserCtxt();
    g_autoptr(xmlDoc) document = NULL;
    if (source->size <= INT_MAX)
        document = xmlCtxtReadMemory(parser, source->data, (int)source->size, NULL, NULL,
                                     XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING |
                                         XML_PARSE_BIG_LINES);
    if (!document) {
        const xmlError *cause = xmlCtxtGetLastError(parser);
        g_autofree char *message =
            g_utf8_make_valid(cause && cause->message ? cause->message : "empty or too large", -1);
        ibf_problems_add(&problems, cause ? (uint32_t)cause->line : 0, "not well-formed XML: %s",
                         g_strdelimit(g_strchomp(message), "\n", ' '));
    } else if (document->intSubset && document->intSubset->children) {
        ibf_problems_add(&problems, 1, "XML with its own entities or DTD rules is not accepted");
    }
    return ibf_problems_check(&problems, error) ? g_steal_pointer(&document) : NULL;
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
