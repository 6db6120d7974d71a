/* A fabric as a plan can state it: boxes of catalogue types, and cables between their plugs.
 * A system whose type is not "Generic" is taken to be just what its type defines, as
 * ibf_fabric_write() ensures. Any other is cut into SW_n and HCA_n boxes. */
#pragma once

#include "ibsim/fabric.h"

typedef enum {
    IBF_BOXES_TOPO,   /* names are single words */
    IBF_BOXES_CABLES, /* and there is no room for CFG, or for a box without cables */
    IBF_BOXES_SHEET,  /* names are any text, and a "switch" or a "server" keeps its own labels */
} IbfBoxStyle;

typedef struct {
    const char *name, *type, *config;
    const char *full_type; /* with its CFG */
    uint32_t rank;         /* cables start at the end of lower rank */
    bool cabled;
    bool retyped; /* its plugs do not declare the rates that the system's did */
} IbfBox;

typedef struct {
    uint32_t from, to;
    const char *from_plug, *to_plug;
    IbfRate rate;
} IbfBoxCable;

typedef struct {
    GArray *boxes;
    GArray *cables; /* by box and plug; but the fabric's first adapter stays the first */
    GStringChunk *strings;
} IbfBoxes;

/* Adds to losses what the style cannot hold, rates apart. O(ports log ports). */
void ibf_boxes_init(IbfBoxes *boxes, const IbfFabric *fabric, IbfBoxStyle style,
                    IbfFindings *losses);
void ibf_boxes_clear(IbfBoxes *boxes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfBoxes, ibf_boxes_clear)

static inline IbfBox *ibf_box(const IbfBoxes *boxes, uint32_t index)
{
    return &g_array_index(boxes->boxes, IbfBox, index);
}

/* Does the cable's rate differ from what a reader would assume? */
bool ibf_box_cable_has_rate(const IbfBoxes *boxes, const IbfBoxCable *cable);
