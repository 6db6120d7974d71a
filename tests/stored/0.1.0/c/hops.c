/* Prints a fabric's hop histogram and, through the command table, its worst link load.
 *
 *     cc hops.c $(pkg-config --cflags --libs ibfab) -o hops
 */
#include <ibfab/ibfab.h>
#include <stdio.h>

static bool print_hops(const IbfFabric *fabric, const IbfRouting *routing, GError **error)
{
    g_autoptr(IbfStat) stat = ibf_stat_new(fabric, routing, NULL, error);
    for (uint32_t hops = 0; stat && hops < stat->route_hops.size; hops++)
        if (stat->route_hops.count[hops])
            printf("%u hops: %" G_GUINT64_FORMAT " paths\n", hops, stat->route_hops.count[hops]);
    return stat != NULL;
}

static bool print_load(const IbfFabric *fabric, IbfRouting *routing, GError **error)
{
    g_autoptr(IbfContext) context = ibf_context_new(NULL);
    g_autoptr(IbfCall) call = ibf_call_new(ibf_command_find("check", NULL), context);
    if (!ibf_call_set_fabric(call, "fabric", fabric, error) ||
        !ibf_call_set_routing(call, "tables", routing, error))
        return false;
    g_autoptr(IbfResult) result = ibf_call_run(call, error);
    if (result)
        printf("worst link load: %lld\n",
               json_integer_value(json_object_get(ibf_result_data(result), "max_link_load")));
    return result != NULL;
}

static bool study(const char *path, GError **error)
{
    g_autoptr(IbfFabric) fabric = ibf_fabric_read(path, NULL, error);
    if (!fabric || !ibf_fabric_complete_lids(fabric, IBF_NONE, error))
        return false;
    g_autoptr(IbfRouting) routing = ibf_route(fabric, ibf_engine_find("minhop", NULL), NULL, error);
    return routing && print_hops(fabric, routing, error) && print_load(fabric, routing, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (study(argc > 1 ? argv[1] : "fattree:radix=8,hosts=32", &error))
        return 0;
    fprintf(stderr, "%s\n", error->message);
    return 2;
}
