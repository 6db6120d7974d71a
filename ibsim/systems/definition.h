/* System definitions in XML. docs/plans.md has the format. */
#pragma once

#include "ibsim/base/text/xml.h"
#include "ibsim/systems/netlist.h"

/* Stands in a family's name, and in its definition, for the member's size. */
#define IBF_SIZE_MARK "{n}"

/* The names of the type or family that a document defines. The caller frees them. */
GStrv ibf_definition_names(const xmlDoc *document, const char *file, GError **error);

/* Fills a new netlist. size picks the member of a family, and is 0 for a plain type. */
bool ibf_definition_read(IbfNetlist *netlist, const xmlDoc *document, uint32_t size,
                         GError **error);
