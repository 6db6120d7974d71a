/* Where each part of a fabric lies in its picture. Planes lie one under another, each laid out by
 * its structure. Switches always have a place of their own; where there are too many links to tell
 * apart, those between two groups of switches fold into one stroke. */
#pragma once

#include "ibsim/graph.h"
#include "report/draw/canvas.h"

enum {
    IBF_MAP_WIDTH = 1200,
    IBF_MAP_PLANES = 8, /* of more, only the largest are drawn */
};

typedef struct {
    IbfPoint at;
    double width, height; /* 0 if it is not drawn */
    uint32_t group;
    bool named; /* its name fits inside it */
} IbfMark;

/* A chassis, one tier of a pod, a dragonfly's group or a slice of a grid. */
typedef struct {
    char *name;
    IbfBox box;
    IbfPoint above, below; /* where folded links meet it */
    IbfCurve band;         /* stands for its own links, if those are folded */
    double slant;          /* its frame rises by so much from left to right */
    bool framed;
} IbfGroup;

/* All links between two switches, or between two folded groups. */
typedef struct {
    IbfCurve curve;
    uint32_t links;
    bool folded;
} IbfStroke;

typedef struct {
    IbfPoint at;
    IbfFont font;
    char *text;
} IbfCaption;

typedef struct {
    const IbfFabric *fabric;
    const IbfGraph *graph;
    double height;
    IbfMark *marks;      /* by node */
    IbfMark *hosts;      /* by port; drawn only where there is room */
    uint32_t *stroke_of; /* by port of a switch; IBF_NONE unless it has a link that is drawn */
    IbfCurve *curves;    /* by the same: that link alone, as when its group is opened */
    GArray *groups, *strokes, *captions;
    const char *layout; /* of the first plane: "levels", "chassis", "grid", "groups" or "circle" */
    uint32_t planes_left_out;
    bool folded;
    bool lattice;     /* lines are parallel, and so can be bolder */
    bool one_chassis; /* all switches are chips of one system */
} IbfMap;

/* roots may be NULL. The map borrows the fabric. O(links x ports). The caller frees it. */
IbfMap *ibf_map_new(const IbfFabric *fabric, const IbfGraph *graph, const IbfNodeId *roots,
                    uint32_t root_count);
void ibf_map_free(IbfMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfMap, ibf_map_free)

/* The shortest name that tells a switch from the others. The fabric keeps it. */
const char *ibf_map_label(const IbfMap *map, IbfNodeId node);
