/* The picture of a fabric. */
#pragma once

#include "report/draw/map.h"
#include "report/draw/shades.h"

/* As SVG. `about` starts the line under the title. The caller frees it. */
char *ibf_draw_fabric(const IbfMap *map, const IbfShades *shades, const char *title,
                      const char *about);
