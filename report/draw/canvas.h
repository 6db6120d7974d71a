/* The drawing layer. Every picture and chart is made of these shapes, and comes out as SVG that
 * serves both as a file and inside a page. Looks are attributes, not style layouts, because slide
 * programs read only those. */
#pragma once

#include <ibfab/base.h>

#define IBF_PAPER "#ffffff"
#define IBF_PANEL "#f3f6fa"
#define IBF_RULE "#d5dce6"
#define IBF_FAINT "#9aa7b8"
#define IBF_MUTED "#5b6b80"
#define IBF_INK "#17243a"
#define IBF_BLUE "#2a6fd6"
#define IBF_TEAL "#14a097"
#define IBF_AMBER "#f0a818"
#define IBF_ORANGE "#ee7420"
#define IBF_RED "#d1243c"
#define IBF_VIOLET "#8557d3"

enum {
    IBF_MARGIN = 28,
    IBF_HEADING_HEIGHT = 76,
};

typedef struct {
    double x, y;
} IbfPoint;

typedef struct {
    double x, y, width, height;
} IbfBox;

typedef enum {
    IBF_CURVE_LINE,
    IBF_CURVE_ARC,   /* drawn towards `via` */
    IBF_CURVE_FLOW,  /* leaves and arrives upright */
    IBF_CURVE_STUBS, /* only its ends: `via` long at the start, and the opposite at the end */
} IbfCurveKind;

typedef struct {
    IbfPoint from, to, via;
    IbfCurveKind kind;
} IbfCurve;

/* What is 0 or NULL is left out. */
typedef struct {
    const char *fill, *stroke;
    double width, opacity;
    double radius;    /* of a box's corners */
    const char *hint; /* shown under the pointer */
} IbfPen;

typedef enum {
    IBF_ALIGN_START,
    IBF_ALIGN_MIDDLE,
    IBF_ALIGN_END,
} IbfAlign;

typedef struct {
    double size;
    const char *colour;
    IbfAlign align;
    bool bold;
} IbfFont;

/* A canvas is the text of its shapes so far. */
typedef GString IbfCanvas;

IbfCanvas *ibf_canvas_new(void);

/* Puts the shapes on a card of their own colour, under a heading, so that they are legible on any
 * background. It frees the canvas, and the caller frees the result. */
char *ibf_canvas_finish(IbfCanvas *canvas, double width, double height, const char *title,
                        const char *subtitle);

/* Shapes that a page's script treats together. */
void ibf_canvas_begin_layer(IbfCanvas *canvas, const char *name);
void ibf_canvas_end_layer(IbfCanvas *canvas);

void ibf_canvas_box(IbfCanvas *canvas, IbfBox box, IbfPen pen);
void ibf_canvas_slanted_box(IbfCanvas *canvas, IbfBox bounds, double rise, IbfPen pen);
void ibf_canvas_curve(IbfCanvas *canvas, const IbfCurve *curve, IbfPen pen);

/* Many curves of one look take far less room as one outline. */
void ibf_outline_add(GString *outline, const IbfCurve *curve);
void ibf_canvas_outline(IbfCanvas *canvas, const GString *outline, IbfPen pen);

/* `at` is halfway up the letters. */
void ibf_canvas_text(IbfCanvas *canvas, IbfPoint at, IbfFont font, const char *text);

/* A row of a legend: a swatch and its text at *at, which moves on, to a new line before `right`. */
void ibf_canvas_key(IbfCanvas *canvas, IbfPoint *at, double right, IbfPen pen, const char *text);

/* An estimate, since the reader's fonts are unknown. */
double ibf_text_width(const char *text, double size);

/* The text, with its middle left out if it would be wider. The caller frees it. */
char *ibf_text_fitted(const char *text, double size, double width);

/* Appends any bytes as XML or HTML text, also for use in an attribute. */
void ibf_markup_append(GString *out, const char *text);

static inline IbfBox ibf_box_around(IbfPoint centre, double width, double height)
{
    return (IbfBox){centre.x - width / 2, centre.y - height / 2, width, height};
}
