/* Prints the throughput of each traffic pattern on a fabric, and the link that costs it most.
 *
 *     cc traffic.c $(pkg-config --cflags --libs ibfab) -o traffic
 */
#include <ibfab/ibfab.h>
#include <ibfab/traffic.h>
#include <stdio.h>

static bool print_pattern(const IbfFabric *fabric, const IbfRouting *routing,
                          const IbfPattern *pattern, GError **error)
{
    const IbfTrafficOptions options = {.pattern = pattern, .bottlenecks = 1};
    g_autoptr(IbfTraffic) traffic = ibf_traffic_new(fabric, routing, &options, error);
    if (!traffic)
        return false;
    const IbfBottleneck *worst = ibf_traffic_bottleneck(traffic, 0);
    g_autofree char *port = worst ? ibf_fabric_port_name(fabric, worst->port) : NULL;
    printf("%s: %.1f%%, bottleneck %s\n", ibf_pattern_name(pattern),
           100 * ibf_traffic_total(traffic)->throughput, port ? port : "none");
    return true;
}

static bool study(const char *path, GError **error)
{
    g_autoptr(IbfFabric) fabric = ibf_fabric_read(path, NULL, error);
    if (!fabric || !ibf_fabric_complete_lids(fabric, IBF_NONE, error))
        return false;
    g_autoptr(IbfRouting) routing = ibf_route(fabric, ibf_engine_find("minhop", NULL), NULL, error);
    for (unsigned i = 0; routing && ibf_pattern_at(i); i++)
        if (!print_pattern(fabric, routing, ibf_pattern_at(i), error))
            return false;
    return routing != NULL;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (study(argc > 1 ? argv[1] : "fattree:radix=8,hosts=32", &error))
        return 0;
    fprintf(stderr, "%s\n", error->message);
    return 2;
}
