/* The steps of ibf_dump_build(), in their order. */
#pragma once

#include "ibsim/formats/dump/dump.h"

/* Puts the names of a node-name-map in place of descriptions. */
bool ibf_dump_apply_names(IbfDump *dump, const IbfReadOptions *options, GError **error);

/* Merges records that stand for one node, and tells apart nodes that share a GUID. Afterwards no
 * link refers to a node that has a same_as. */
void ibf_dump_merge(IbfDump *dump);

/* A part of that, for switches of several planes. Is true if it has merged any nodes. */
bool ibf_dump_fold_planes(IbfDump *dump);

/* Makes the fabric's systems and nodes, and sets each node's `built`. */
bool ibf_dump_make_nodes(IbfDump *dump, GError **error);

/* Labels the ports, once they are linked. */
void ibf_dump_label_ports(IbfDump *dump);

/* Looks for LIDs and GUIDs that are missing or used twice. */
void ibf_dump_check_addresses(IbfDump *dump);

/* Turns what was noted into the fabric's findings. */
void ibf_dump_report(IbfDump *dump);

static inline IbfPortId ibf_dump_port(const IbfDump *dump, const IbfDumpEnd *end)
{
    return dump->fabric->nodes[ibf_dump_node(dump, end->node)->built].port0 + end->number;
}
