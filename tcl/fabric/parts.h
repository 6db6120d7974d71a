/* Systems, nodes and ports as scripts see them: a name, and fields. */
#pragma once

#include "tcl/session.h"

typedef struct {
    const char *name;
    Tcl_Obj *(*get)(const IbfFabric *fabric, uint32_t id);
    /* NULL for a field that cannot be set. On failure it changes nothing. */
    bool (*set)(IbfFabric *fabric, uint32_t id, Tcl_Obj *value, GError **error);
} IbfField;

typedef struct {
    const char *name;
    const IbfField *fields; /* "name" is first, and a NULL name last */
    uint32_t (*count)(const IbfFabric *fabric);
    uint32_t (*find)(const IbfFabric *fabric, Tcl_Obj *name, GError **error);
} IbfTclPart;

extern const IbfTclPart ibf_system_part, ibf_node_part, ibf_port_part;

const IbfField *ibf_part_field(const IbfTclPart *part, const char *name, GError **error);

/* Each gives IBF_NONE on failure. A node also goes by its GUID, by one of its ports or by a system
 * that has no other. A port goes by all that ibf_fabric_resolve() takes, and needs no cable. */
IbfSystemId ibf_tcl_find_system(const IbfFabric *fabric, Tcl_Obj *name, GError **error);
IbfNodeId ibf_tcl_find_node(const IbfFabric *fabric, Tcl_Obj *name, GError **error);
IbfNodeId ibf_tcl_find_switch(const IbfFabric *fabric, Tcl_Obj *name, GError **error);
IbfPortId ibf_tcl_find_port(const IbfFabric *fabric, Tcl_Obj *name, GError **error);

/* The port that has the LIDs of a host or a switch, at the far end of a path from a port. Of a
 * server's ports it takes one in that plane. */
IbfPortId ibf_tcl_find_target(const IbfFabric *fabric, IbfPortId from, Tcl_Obj *name,
                              GError **error);

/* Sets the ports, port 0 among them, of the system, node or port that has this name; or else of all
 * the systems and nodes that it matches as a glob pattern. chosen is by port. */
bool ibf_tcl_choose_ports(const IbfFabric *fabric, Tcl_Obj *name, bool *chosen, GError **error);
