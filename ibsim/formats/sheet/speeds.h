/* Link rates as cabling sheets give them. */
#pragma once

#include <ibfab/rate.h>

/* "4x QDR", or "4x QDR (assumed)". */
IbfRateName ibf_sheet_rate_name(IbfRate rate);

/* Reads "4x NDR" or "HDR100", or a whole link's rate such as "400G" or "200000" (Mb/s), which sets
 * *is_total. Either cell may be empty. False if some text is not understood. */
bool ibf_sheet_rate(const char *width, const char *speed, IbfRate *rate, bool *is_total);
