#pragma once

#include "ibsim/formats/format.h"

/* PortInfo's PortState. */
enum {
    IBF_PORT_STATE_DOWN = 1,
    IBF_PORT_STATE_INIT = 2,
    IBF_PORT_STATE_ARMED = 3,
    IBF_PORT_STATE_ACTIVE = 4,
};

/* Reads as ibf_format_db_csv does, but takes a file that lacks nodes or links for what it has. It
 * puts each node's id in the number index `nodes`, under the ibf_cell_key() of its GUID. */
bool ibf_db_csv_read_nodes(IbfFabric *fabric, const IbfSource *source,
                           const IbfReadOptions *options, GHashTable *nodes, GError **error);
