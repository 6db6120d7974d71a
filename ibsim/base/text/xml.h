/* Parsing XML that users supply. */
#pragma once

#include <libxml/tree.h>

#include "ibsim/base/files/source.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

/* Never reaches the network or another file, and refuses a document that declares entities. */
xmlDoc *ibf_xml_parse(const IbfSource *source, GError **error);

/* An element's start, as ibf_xml_scan() meets it. Names have no namespace prefix. */
typedef struct {
    const char *name;
    const char *const *attributes; /* a name and its value, in turn, and then NULL */
    uint32_t line;
} IbfXmlTag;

typedef struct {
    void (*start)(void *context, const IbfXmlTag *tag);
    /* text is what stands since the last tag. It may be changed. */
    void (*end)(void *context, const char *name, char *text);
} IbfXmlHandlers;

/* As safe as ibf_xml_parse(), but builds no tree: for files that grow with the fabric. */
bool ibf_xml_scan(const IbfSource *source, const IbfXmlHandlers *handlers, void *context,
                  GError **error);

/* NULL if the tag lacks it. */
const char *ibf_xml_tag_attribute(const IbfXmlTag *tag, const char *name);

/* An attribute's value, which the document keeps, or NULL. */
const char *ibf_xml_attribute(const xmlNode *element, const char *name);

bool ibf_xml_is(const xmlNode *element, const char *name);
uint32_t ibf_xml_line(const xmlNode *element);
