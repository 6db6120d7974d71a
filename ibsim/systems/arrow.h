/* The arrow that joins two ends in .topo and .ibnl files. */
#pragma once

#include <ibfab/rate.h>

/* Does the word start with '-' and end with '>'? */
bool ibf_is_arrow(const char *word);

/* Reads "->", "-12x->", "-5G->", "-4X-100G->" or "-4x-NDR->". What it omits is left unknown. */
bool ibf_arrow_parse(const char *word, IbfRate *rate, GError **error);

/* The arrow that states what is known of a rate. */
IbfRateName ibf_arrow(IbfRate rate);

/* Fills what rate leaves unknown from fallback. */
static inline IbfRate ibf_rate_or(IbfRate rate, IbfRate fallback)
{
    return (IbfRate){.width = rate.width ? rate.width : fallback.width,
                     .speed = rate.speed ? rate.speed : fallback.speed};
}

/* Do they differ in a part that both know? */
static inline bool ibf_rates_clash(IbfRate a, IbfRate b)
{
    return (a.width && b.width && a.width != b.width) || (a.speed && b.speed && a.speed != b.speed);
}

/* What ibdm takes a bare arrow for. */
#define IBF_BASIC_RATE ((IbfRate){.width = 4, .speed = IBF_SPEED_SDR})
