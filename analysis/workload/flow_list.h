/* A user's file of flows: rows of SOURCE DESTINATION [SIZE], in stages. */
#pragma once

#include <ibfab/traffic.h>

/* An array of IbfFlow, with at least one. directory may be NULL. The caller unrefs it. */
GArray *ibf_flows_read(const IbfFabric *fabric, const char *directory, const char *path,
                       GError **error);

/* Reads "4096", "64K", "1.5MiB" or "1GB". K is 1,024 and kB is 1,000. */
bool ibf_parse_size(const char *text, double *bytes, GError **error);
