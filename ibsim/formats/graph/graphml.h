/* GraphML: a node for each chip and an edge for each link. docs/convert.md lists the data. */
#pragma once

#include "ibsim/formats/format.h"

/* The data of an edge's two ends lie in pairs, source first. */
typedef enum {
    IBF_KEY_SYSTEM,
    IBF_KEY_CHIP,
    IBF_KEY_KIND,
    IBF_KEY_PORTS,
    IBF_KEY_TYPE,
    IBF_KEY_CONFIG,
    IBF_KEY_PLUGS,
    IBF_KEY_PORTS_MADE_UP,
    IBF_KEY_DESCRIPTION,
    IBF_KEY_ATTRIBUTES,
    IBF_KEY_GUID,
    IBF_KEY_SYSTEM_GUID,
    IBF_KEY_PORT_GUID,
    IBF_KEY_VENDOR,
    IBF_KEY_DEVICE,
    IBF_KEY_REVISION,
    IBF_KEY_LID,
    IBF_KEY_LMC,
    IBF_KEY_SOURCE_NODE, /* the first of an edge's */
    IBF_KEY_SOURCE_PORT,
    IBF_KEY_TARGET_PORT,
    IBF_KEY_SOURCE_GUID,
    IBF_KEY_TARGET_GUID,
    IBF_KEY_SOURCE_LID,
    IBF_KEY_TARGET_LID,
    IBF_KEY_SOURCE_LMC,
    IBF_KEY_TARGET_LMC,
    IBF_KEY_RATE,
    IBF_KEY_WIDTH,
    IBF_KEY_GBPS,
    IBF_KEY_COUNT,
} IbfGraphKey;

typedef struct {
    const char *name, *type;
} IbfGraphKeyName;

extern const IbfGraphKeyName ibf_graph_keys[IBF_KEY_COUNT];

/* The label of a port whose node has no "plugs": "P7", or for an adapter "chip/P7". */
void ibf_graphml_usual_plug(const IbfFabric *fabric, const IbfPort *port, GString *label);

bool ibf_graphml_write(const IbfFabric *fabric, FILE *stream, IbfFindings *losses, GError **error);
