/* For sorting and searching arrays of numbers, in rising order. */
#pragma once

#include <ibfab/base.h>

int ibf_order_uint32(const void *a, const void *b);
int ibf_order_double(const void *a, const void *b);
