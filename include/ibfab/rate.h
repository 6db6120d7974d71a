/* Link widths and speeds. */
#pragma once

#include <ibfab/base.h>

IBF_BEGIN_PUBLIC

/* In rising order of data rate. */
typedef enum {
    IBF_SPEED_UNKNOWN,
    IBF_SPEED_SDR,
    IBF_SPEED_DDR,
    IBF_SPEED_QDR,
    IBF_SPEED_FDR10,
    IBF_SPEED_FDR,
    IBF_SPEED_EDR,
    IBF_SPEED_HDR,
    IBF_SPEED_NDR,
    IBF_SPEED_XDR,
} IbfSpeed;

typedef struct {
    uint8_t width; /* lanes: 1, 2, 4, 8 or 12; 0 if unknown */
    uint8_t speed; /* an IbfSpeed */
    bool assumed;  /* no file states it: it is what the two plugs can do */
} IbfRate;

typedef struct {
    char text[24];
} IbfRateName;

/* "QDR", or "unknown". */
const char *ibf_speed_name(IbfSpeed speed);

/* The lane rate as ibdm's and OpenSM's files spell it: "2.5", "FDR10", "100"; or "??". */
const char *ibf_speed_lane_name(IbfSpeed speed);

/* Reads a name ("qdr") or a lane rate in Gb/s ("10", "10G", "25.78125"). */
IbfSpeed ibf_speed_parse(const char *text);

/* Reads "4x" or "4X". Returns 0 for any other text, or a width that InfiniBand lacks. */
uint8_t ibf_width_parse(const char *text);

/* Reads a width, a speed or both: "4xQDR", "4x QDR", "12x-10G", "NDR". A part that is absent or
 * not understood is left unknown; the result says whether all of the text was understood. */
bool ibf_rate_parse(const char *text, IbfRate *rate);

/* "4x QDR", with "unknown" for a missing part. */
IbfRateName ibf_rate_name(IbfRate rate);

/* Data rate in Gb/s, or 0 if unknown. */
double ibf_rate_gbps(IbfRate rate);

IBF_END_PUBLIC
