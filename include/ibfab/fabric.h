/* The fabric: systems (boxes) that hold nodes (chips) with ports, and the links between ports.
 *
 * Ids are dense and count from 0. The records returned here belong to the fabric and are valid
 * until its next edit; their strings last as long as the fabric. Any number of threads may read
 * a fabric while none edits it. */
#pragma once

#include <ibfab/findings.h>
#include <ibfab/rate.h>

IBF_BEGIN_PUBLIC

typedef uint32_t IbfSystemId;
typedef uint32_t IbfNodeId;
typedef uint32_t IbfPortId;

#define IBF_NONE UINT32_MAX

enum {
    IBF_MAX_NODE_PORTS = 254,
    IBF_MAX_LMC = 7,
    IBF_MAX_LID = 0xBFFF,
    IBF_MAX_NODES = 1 << 20,
    IBF_MAX_PORTS = 1 << 24,
    IBF_MAX_NAME = 1024, /* bytes, for a system and for a node within it */
};

typedef enum {
    IBF_NODE_SWITCH,
    IBF_NODE_ADAPTER,     /* each of its cabled ports is a host */
    IBF_NODE_AGGREGATION, /* a SHARP engine: it has a LID and routes, but is not a host */
    IBF_NODE_ROUTER,      /* likewise */
} IbfNodeKind;

typedef struct {
    const char *name;
    const char *type;   /* as the user wrote it; "Generic" if it has no definition */
    const char *config; /* its CFG modifiers, or NULL */
    IbfNodeId first_node, last_node;
    uint32_t node_count;
} IbfSystem;

typedef struct {
    const char *name;        /* "system/board/chip" */
    const char *description; /* as a dump recorded it, or NULL */
    const char *attributes;  /* from the system's definition, or NULL */
    uint64_t guid;
    uint64_t system_guid;
    IbfSystemId system;
    IbfNodeId next_in_system; /* IBF_NONE after the last */
    IbfPortId port0;          /* port n of this node has id port0 + n */
    uint32_t vendor_id;
    uint32_t device_id;
    uint32_t revision;
    IbfNodeKind kind;
    uint8_t port_count;
    bool ports_made_up; /* its file gave plug labels alone, which do not tell port numbers */
    bool guid_made_up;  /* derived from the name, as in a design */
} IbfNode;

/* A switch's LID is on its port 0. Other nodes do not use their port 0. */
typedef struct {
    uint64_t guid;
    const char *plug; /* the label on the system's panel, or NULL */
    IbfNodeId node;
    IbfPortId peer; /* IBF_NONE if not linked */
    uint16_t lid;   /* the first of 2^lmc; 0 if it has none */
    uint8_t lmc;
    uint8_t number;
    IbfRate rate; /* the link's; without a link, what the plug can do */
} IbfPort;

typedef struct IbfFabric IbfFabric;

IbfFabric *ibf_fabric_new(void);

/* O(ports). Routings of the original fit the copy until either is edited. The caller frees it. */
IbfFabric *ibf_fabric_copy(const IbfFabric *fabric);
void ibf_fabric_free(IbfFabric *fabric);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfFabric, ibf_fabric_free)

/* The file that it came from and the name of its format; "" for a fabric built by calls. */
const char *ibf_fabric_source(const IbfFabric *fabric);
const char *ibf_fabric_format(const IbfFabric *fabric);

/* What came up while it was read. */
const IbfFindings *ibf_fabric_findings(const IbfFabric *fabric);

uint32_t ibf_fabric_system_count(const IbfFabric *fabric);
uint32_t ibf_fabric_node_count(const IbfFabric *fabric);
uint32_t ibf_fabric_port_count(const IbfFabric *fabric); /* with each node's port 0 */

const IbfSystem *ibf_fabric_system(const IbfFabric *fabric, IbfSystemId id);
const IbfNode *ibf_fabric_node(const IbfFabric *fabric, IbfNodeId id);
const IbfPort *ibf_fabric_port(const IbfFabric *fabric, IbfPortId id);

/* True for a linked port of an adapter. */
bool ibf_fabric_is_host(const IbfFabric *fabric, IbfPortId port);

/* "switch", "adapter", "aggregation" or "router". */
const char *ibf_node_kind_name(IbfNodeKind kind);

/* Names. Letter case never tells two names apart. The find calls return IBF_NONE for no match. */

IbfSystemId ibf_fabric_find_system(const IbfFabric *fabric, const char *name); /* O(1) */
IbfNodeId ibf_fabric_find_node(const IbfFabric *fabric, const char *name);     /* O(1) */

/* The first node with this GUID. O(nodes). */
IbfNodeId ibf_fabric_find_node_guid(const IbfFabric *fabric, uint64_t guid);

/* "system/plug" or "node/P7". O(ports of that system). */
IbfPortId ibf_fabric_find_port(const IbfFabric *fabric, const char *name);

/* "system/plug" if the port has a plug, the node's name for port 0, else "node/P7". The caller
 * frees it. */
char *ibf_fabric_port_name(const IbfFabric *fabric, IbfPortId port);

/* The port that a user means by a port's, node's or system's name, or by a 0x GUID: for a switch
 * its port 0, for an adapter or a server its first linked port. O(ports) at worst. On failure it
 * returns IBF_NONE, and the error suggests a near name. */
IbfPortId ibf_fabric_resolve(const IbfFabric *fabric, const char *text, GError **error);

/* The rate of a cable between two ports. What is not stated is the most that both plugs can do. */
IbfRate ibf_fabric_cable_rate(const IbfFabric *fabric, IbfPortId a, IbfPortId b, IbfRate stated);

/* Edits. Each one makes the fabric's routings and min-hop tables stale. */

/* Adds an empty system; type NULL is "Generic". Returns IBF_NONE if the name is taken. */
IbfSystemId ibf_fabric_add_system(IbfFabric *fabric, const char *name, const char *type,
                                  GError **error);

/* Adds a node called "system/name", with a GUID made from that name. Returns IBF_NONE if the name
 * is taken or a limit is passed. */
IbfNodeId ibf_fabric_add_node(IbfFabric *fabric, IbfSystemId system, const char *name,
                              IbfNodeKind kind, unsigned port_count, GError **error);

void ibf_fabric_set_plug(IbfFabric *fabric, IbfPortId port, const char *label);

/* Links two free ports. An unknown part of the rate stays unknown. */
bool ibf_fabric_connect(IbfFabric *fabric, IbfPortId a, IbfPortId b, IbfRate rate, GError **error);

/* Removes the port's link, if it has one. An adapter's port loses its LIDs with it. */
void ibf_fabric_disconnect(IbfFabric *fabric, IbfPortId port);

/* Checks the model's invariants. O(ports). */
bool ibf_fabric_verify(const IbfFabric *fabric, GError **error);

IBF_END_PUBLIC
