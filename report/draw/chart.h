/* Bar charts, which are drawn as SVG or as text. */
#pragma once

#include <ibfab/base.h>

typedef struct {
    char *name, *title, *subtitle;
    GStrv series;      /* a name for each bar of a row */
    GPtrArray *labels; /* by row */
    GArray *bars;      /* row by row */

    /* These may be set. */
    char *axis;         /* what the labels count, if the bars stand upright, as in a histogram */
    double full;        /* the value of a full bar, if that is not the highest */
    bool harm;          /* long bars are bad news */
    bool has_reference; /* the last row is there only to compare the others with */
} IbfChart;

/* An array that owns its charts. */
GPtrArray *ibf_charts_new(void);

/* Appends a chart without rows. series ends with NULL; NULL stands for one that has no name. */
IbfChart *ibf_charts_add(GPtrArray *charts, const char *name, const char *title,
                         const char *subtitle, const char *const *series);

/* Starts a row, which gets its bars one by one. */
void ibf_chart_add_row(IbfChart *chart, const char *label);
void ibf_chart_add_bar(IbfChart *chart, double value, const char *text);

/* The caller frees it. */
char *ibf_chart_svg(const IbfChart *chart);

/* With block characters in UTF-8, and with ANSI colours if asked. */
void ibf_chart_write(GString *out, const IbfChart *chart, bool colour);
