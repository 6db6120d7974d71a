/* One plane while it is laid out. A layout places its switches, puts each into a group, and sets
 * the rest of the fields. One that does not suit the plane is false, and changes nothing. */
#pragma once

#include "ibsim/shape/rails.h"
#include "ibsim/shape/tiers.h"
#include "report/draw/map.h"

enum {
    IBF_MOST_STROKES = 2200, /* that the eye can still take in */
};

typedef struct {
    IbfMap *map;
    const IbfPlane *plane;
    const IbfRails *rails;
    IbfTiers tiers;
    uint16_t *by_name;   /* the switches, in the order of their names */
    uint32_t neighbours; /* pairs of switches with a link */
    double top;

    const char *name;
    double bottom;
    IbfCurve *curves; /* by link; they start as lines, whose ends are filled in afterwards */
    bool fold_between, fold_within; /* groups */
    IbfPoint centre;                /* of a circle; else 0 */
} IbfLayout;

bool ibf_lay_out_chassis(IbfLayout *layout);
bool ibf_lay_out_tiers(IbfLayout *layout);
bool ibf_lay_out_grid(IbfLayout *layout);
bool ibf_lay_out_groups(IbfLayout *layout);
void ibf_lay_out_circle(IbfLayout *layout);

static inline IbfMark *ibf_layout_mark(const IbfLayout *layout, uint32_t sw)
{
    return &layout->map->marks[layout->plane->switches[sw].node];
}

static inline const char *ibf_layout_label(const IbfLayout *layout, uint32_t sw)
{
    return ibf_map_label(layout->map, layout->plane->switches[sw].node);
}

/* Takes the group's name, and returns its index. */
uint32_t ibf_layout_add_group(IbfLayout *layout, IbfGroup group);

void ibf_layout_caption(IbfLayout *layout, IbfPoint at, IbfFont font, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Bows to one side by a share of its length; a horizontal one bows upwards. */
IbfCurve ibf_curve_bowed(IbfPoint from, IbfPoint to, double share);

/* Across a circle: the further apart its ends, the nearer to the centre. */
IbfCurve ibf_curve_chord(IbfPoint from, IbfPoint to, IbfPoint centre);
