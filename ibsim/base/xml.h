/* Parsing XML that users supply. */
#pragma once

#include <libxml/tree.h>

#include "ibsim/base/source.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

/* Never reaches the network or another file, and refuses a document that declares entities. */
xmlDoc *ibf_xml_parse(const IbfSource *source, GError **error);

/* An attribute's value, which the document keeps, or NULL. */
const char *ibf_xml_attribute(const xmlNode *element, const char *name);

bool ibf_xml_is(const xmlNode *element, const char *name);
uint32_t ibf_xml_line(const xmlNode *element);
