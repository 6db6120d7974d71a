/* Traffic as data and as text. */
#pragma once

#include "analysis/flows/traffic.h"
#include "analysis/workload/jobs.h"
#include "report/verdict.h"

typedef struct {
    const IbfFabric *fabric;
    const IbfRouting *routing;
    const IbfTraffic *traffic;
} IbfRoutedTraffic;

typedef struct {
    const IbfTrafficOptions *options; /* which list their jobs */
    IbfPlacement placement;
    IbfRoutedTraffic actual;
    IbfRoutedTraffic design; /* the fabric before its damage; the traffic may be NULL */
} IbfTrafficReport;

void ibf_traffic_to_json(json_t *object, const IbfTrafficReport *report);
void ibf_write_traffic(GString *out, const IbfTrafficReport *report, const IbfArUpdn *ar_updn);
