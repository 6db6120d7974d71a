/* A system type as its definition gives it: boards of chips and further boards, and their wires.
 * The XML and .ibnl readers both make one. Its strings live in a pool that the caller holds. */
#pragma once

#include <ibfab/fabric.h>

#include "ibsim/base/pool.h"

typedef struct {
    const char *name;
    const char *board;  /* its definition's name; NULL for a chip */
    const char *config; /* modifiers for the parts of that board, or NULL */
    IbfNodeKind kind;
    uint32_t port_count;
    uint32_t device_id;
    uint32_t line;
} IbfPart;

/* From a chip's port number or a board's connector, to the same on a sibling; or, if to_part is
 * NULL, to a connector of the board that holds them. The top board's connectors are the plugs. */
typedef struct {
    const char *from_part, *from;
    const char *to_part, *to;
    IbfRate rate; /* unknown where the wire does not say */
    uint32_t line;
} IbfWire;

typedef struct {
    GArray *parts;
    GArray *wires;
} IbfBoard;

typedef struct {
    IbfPool *pool;
    const char *file;
    GPtrArray *names; /* of the type */
    IbfBoard *top;
    GHashTable *boards;     /* by each name; a variant is "name:modifier" */
    GHashTable *attributes; /* text by a chip's path */
    IbfRate default_rate;   /* for what no wire says; unknown if a plug suits any cable */
    GPtrArray *owned;
} IbfNetlist;

IbfNetlist *ibf_netlist_new(IbfPool *pool, const char *file);
void ibf_netlist_free(IbfNetlist *netlist);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfNetlist, ibf_netlist_free)

/* The netlist keeps the board. It has no name until ibf_netlist_name_board(). */
IbfBoard *ibf_netlist_add_board(IbfNetlist *netlist);

/* False if the name is taken by another board. */
bool ibf_netlist_name_board(IbfNetlist *netlist, IbfBoard *board, const char *name);

/* The first run of digits in a device's name, such as "MT47396". */
uint32_t ibf_device_id(const char *device);
