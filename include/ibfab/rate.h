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

/* Reads a width, a lane's speed or both: "4xQDR", "4x QDR", "12x-10G", "NDR". A part that is absent
 * or not understood is left unknown; the result says whether all of the text was understood. */
bool ibf_rate_parse(const char *text, IbfRate *rate);

/* Reads a rate as people say it: all of the above, "HDR100", and a figure such as "400G" or
 * "200000" (Mb/s), which alone is the whole link's. That is 4x or 2x of the link's generation if it
 * can be, else 4x of another, else 1x: "100G" is 2x HDR among HDR links, and otherwise 4x EDR.
 * The generation may be unknown. After a width, as in "4x100G", a figure is a lane's. */
bool ibf_rate_parse_link(const char *text, IbfSpeed generation, IbfRate *rate);

/* The figure that such a link is sold under, such as 56 for 4x FDR; 0 if unknown. */
double ibf_rate_nominal_gbps(IbfRate rate);

/* "4x QDR", with "unknown" for a missing part. */
IbfRateName ibf_rate_name(IbfRate rate);

/* Data rate in Gb/s, or 0 if unknown. */
double ibf_rate_gbps(IbfRate rate);

IBF_END_PUBLIC
