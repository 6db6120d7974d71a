/* ibdm's .ibnl system definitions. */
#pragma once

#include "ibsim/base/files/source.h"
#include "ibsim/systems/netlist.h"

/* Fills a new netlist. After an error the netlist still has the type's names, if it reached them.
 */
bool ibf_ibnl_read(IbfNetlist *netlist, const IbfSource *source, GError **error);
