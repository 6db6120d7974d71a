/* The path of one packet through the tables. */
#pragma once

#include "ibsim/routing.h"

typedef enum {
    IBF_PATH_ARRIVES,
    IBF_PATH_NO_ENTRY,
    IBF_PATH_DEAD_PORT, /* the entry names a port with no cable, or one that the switch lacks */
    IBF_PATH_STRAYS,    /* it hands the packet to another host, or to the switch itself */
    IBF_PATH_CIRCLES,   /* the packet comes back to a switch that it has crossed */
    IBF_PATH_DROPPED,   /* its SL is mapped to lane 15 */
    IBF_PATH_UNSENT,    /* the source's adapter drops it so; the only hop leads back there */
    IBF_PATH_ENDS,
} IbfPathEnd;

typedef struct {
    uint16_t sw;
    uint8_t in, out; /* port numbers */
    uint8_t lane;    /* on the way out */
} IbfHop;

/* Fills hops, an array of IbfHop, with the switches from a source to one of a destination's
 * columns, or up to the switch at fault. Both are indexes among the plane's destinations. A path
 * that circles ends with the last switch of its first round. O(length of the path). */
IbfPathEnd ibf_path_follow(const IbfFabric *fabric, const IbfPlane *plane, const IbfTables *tables,
                           uint32_t source, uint32_t destination, uint32_t column, GArray *hops);

/* What becomes of a packet for a destination that a switch sends to a port with no switch on it. */
IbfPathEnd ibf_path_end(const IbfFabric *fabric, const IbfPlane *plane, uint32_t sw, unsigned port,
                        const IbfDestination *destination);

typedef enum {
    IBF_LOSS_CERTAIN,
    IBF_LOSS_IN_DOUBT,  /* it may come from a gap in the record, and not from the fabric */
    IBF_LOSS_EXPLAINED, /* likewise, and a finding of the routing says all about it */
    IBF_LOSS_KINDS,
} IbfLossKind;

/* How sure it is that a path which ends so at this switch is lost in the real fabric. */
IbfLossKind ibf_path_loss_kind(const IbfPlane *plane, const IbfTables *tables, uint32_t source,
                               uint32_t destination, uint32_t column, uint32_t sw, IbfPathEnd end);

/* "arrives", "no-entry", "dead-port", "wrong-port", "forwarding-loop", "dropped-level" or
 * "unsent-level". */
const char *ibf_path_end_name(IbfPathEnd end);

/* What the last switch of such a path does with the LID, to follow the switch's name: "has no
 * entry for LID 7". The caller frees it. */
char *ibf_path_end_text(const IbfFabric *fabric, const IbfPlane *plane, IbfPathEnd end, uint32_t sw,
                        unsigned port, unsigned lid);

/* Does the text have the form of a directed route, "0,1,5"? */
bool ibf_is_directed_route(const char *text);

/* The indexes, as uint32_t, of the plane's destinations from `first` on to which some host has no
 * path. If certain_only, losses that may come from a gap in the record do not count.
 * O(switches) for each destination. The caller unrefs the result. */
GArray *ibf_unreached_destinations(const IbfPlane *plane, const IbfTables *tables, uint32_t first,
                                   bool certain_only);
