/* Single paths, plug by plug. */
#pragma once

#include "ibsim/routing.h"

typedef struct {
    IbfPortId port; /* by which the packet leaves; it arrives on the peer */
    uint8_t lane;   /* IBF_NO_LANE out of a host, and on a directed route */
} IbfTraceStep;

enum {
    IBF_NO_LANE = UINT8_MAX
};

typedef struct {
    IbfPortId from;
    IbfPortId to;  /* of a directed route: where it ends, or stops */
    unsigned lid;  /* 0 for a directed route */
    GArray *steps; /* of IbfTraceStep */
    uint32_t hops; /* switches crossed */
    char *fault;   /* why it does not arrive, or NULL */
    bool in_doubt; /* that may come from a gap in recorded tables, and not from the fabric */
} IbfTrace;

/* Follows the tables from a port that has a LID to one of another's LIDs. */
IbfTrace ibf_trace_tables(const IbfFabric *fabric, const IbfRouting *routing, IbfPortId from,
                          IbfPortId to, unsigned lid);

/* Does the text have the form of a directed route, "0,1,5"? */
bool ibf_is_directed_route(const char *text);

/* Follows the cables from a port's node, by the port numbers of such a text after its 0. */
IbfTrace ibf_trace_directed(const IbfFabric *fabric, IbfPortId from, const char *route);

void ibf_trace_clear(IbfTrace *trace);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfTrace, ibf_trace_clear)
