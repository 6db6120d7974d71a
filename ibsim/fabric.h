/* The fabric's storage, for code inside the library. */
#pragma once

#include <ibfab/fabric.h>
#include <string.h>

#include "ibsim/base/arrays.h"
#include "ibsim/base/pool.h"

typedef struct IbfGraph IbfGraph;

/* Code that builds a fabric may write the records directly, except for names. It must call
 * ibf_fabric_edited() if anything might have asked for the graph before. */
struct IbfFabric {
    IbfSystem *systems;
    IbfNode *nodes;
    IbfPort *ports;
    uint32_t system_count, node_count, port_count;
    uint32_t system_room, node_room, port_room;

    const char *source;
    const char *format;
    IbfFindings *findings;
    uint64_t manager_guid; /* of the port that its file marks as the subnet manager's, or 0 */

    GHashTable *system_index, *node_index;
    GHashTable *made_up_guids;
    GPtrArray *string_pools; /* the first is its own, the others are shared */
    IbfFabric **undamaged;   /* reference-counted, or NULL; see ibf_fabric_undamaged() */
    IbfGraph *graph;         /* made on demand, dropped by each edit */
};

/* A copy of text that lasts as long as the fabric and its copies; NULL for NULL. */
const char *ibf_fabric_keep(IbfFabric *fabric, const char *text);

/* Lets the fabric's records point to the strings of another pool. */
void ibf_fabric_share_pool(IbfFabric *fabric, IbfPool *pool);

/* A copy to take links out of, which remembers the fabric as it was. It takes over `whole`. */
IbfFabric *ibf_fabric_new_damaged(IbfFabric *whole);

/* What a fabric was before --health took links out of it or changed their rates, or else NULL. Ids
 * are the same in both. Copies share it, and adding a node drops it. */
static inline const IbfFabric *ibf_fabric_undamaged(const IbfFabric *fabric)
{
    return fabric->undamaged ? *fabric->undamaged : NULL;
}

void ibf_fabric_edited(IbfFabric *fabric);

/* Would so many more nodes and ports, each node's port 0 among them, stay within the limits? */
bool ibf_fabric_has_room(const IbfFabric *fabric, uint64_t nodes, uint64_t ports, GError **error);

/* Two nodes, each given by its port 0, or two ports that have one GUID. */
typedef struct {
    uint64_t guid;
    IbfPortId first, second; /* the first that has it, and a later one */
    bool of_nodes;
} IbfSharedGuid;

/* A new array of IbfSharedGuid, in the order of `second`. Nodes are compared with nodes and, with
 * ports_too, the ports that need a LID with each other; a port may have the GUID of any node. The
 * ports of a node that repeats a GUID are passed over. So is each port that `ignored` marks, unless
 * it is NULL, and the whole node for a port 0. O(ports). */
GArray *ibf_fabric_find_shared_guids(const IbfFabric *fabric, bool ports_too, const bool *ignored);

static inline const IbfNode *ibf_port_node(const IbfFabric *fabric, IbfPortId port)
{
    return &fabric->nodes[fabric->ports[port].node];
}

/* A node's name without its system's: "leaf2/U4". */
static inline const char *ibf_chip_name(const IbfFabric *fabric, const IbfNode *node)
{
    return node->name + strlen(fabric->systems[node->system].name) + 1;
}

/* The port that holds the LID by which this port is reached: port 0 for any port of a switch. */
static inline IbfPortId ibf_lid_port(const IbfFabric *fabric, IbfPortId port)
{
    const IbfNode *node = ibf_port_node(fabric, port);
    return node->kind == IBF_NODE_SWITCH ? node->port0 : port;
}

/* True for the ports that need a LID: a switch's port 0, and linked ports of other nodes. */
static inline bool ibf_port_needs_lid(const IbfFabric *fabric, IbfPortId port)
{
    return ibf_port_node(fabric, port)->kind == IBF_NODE_SWITCH
               ? fabric->ports[port].number == 0
               : fabric->ports[port].peer != IBF_NONE;
}

/* The lower width and the lower speed of two accounts of one link, where a part is known. */
static inline IbfRate ibf_rate_lower(IbfRate a, IbfRate b)
{
    return (IbfRate){.width = a.width && b.width ? MIN(a.width, b.width) : MAX(a.width, b.width),
                     .speed = a.speed && b.speed ? MIN(a.speed, b.speed) : MAX(a.speed, b.speed)};
}

/* A port's name, or a GUID as "0x" and 16 digits, as a new JSON string. */
json_t *ibf_port_json(const IbfFabric *fabric, IbfPortId port);
json_t *ibf_guid_json(uint64_t guid);
