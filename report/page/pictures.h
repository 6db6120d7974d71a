/* The pictures of a report's entry, one in each colouring. */
#pragma once

#include "analysis/report/report.h"
#include "report/draw/picture.h"

typedef enum {
    IBF_COLOUR_LOAD,
    IBF_COLOUR_RATE,
    IBF_COLOURINGS,
} IbfColouring;

/* By IbfColouring, and then NULL. */
extern const char *const ibf_colouring_names[];

typedef struct {
    const IbfMap *map; /* borrowed */
    IbfShades shades[IBF_COLOURINGS];
    char *svg[IBF_COLOURINGS];
} IbfPictures;

void ibf_pictures_init(IbfPictures *pictures, const IbfReportEntry *entry, const IbfMap *map);
void ibf_pictures_clear(IbfPictures *pictures);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfPictures, ibf_pictures_clear)
