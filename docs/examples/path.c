/* Prints the ports by which a packet goes from one host to another under minhop.
 *
 *     cc path.c $(pkg-config --cflags --libs ibfab) -o path
 */
#include <ibfab/lids.h>
#include <ibfab/path.h>
#include <ibfab/read.h>
#include <stdio.h>

static bool study(const char *source, const char *from_name, const char *to_name, GError **error)
{
    g_autoptr(IbfFabric) fabric = ibf_fabric_read(source, NULL, error);
    if (!fabric || !ibf_fabric_complete_lids(fabric, IBF_NONE, error))
        return false;
    IbfPortId from = ibf_fabric_resolve(fabric, from_name, error);
    IbfPortId to = from == IBF_NONE ? IBF_NONE : ibf_fabric_resolve(fabric, to_name, error);
    if (to == IBF_NONE)
        return false;
    ibf_path_choose_ends(fabric, from_name, &from, to_name, &to);
    g_autoptr(IbfRouting) routing = ibf_route(fabric, ibf_engine_find("minhop", NULL), NULL, error);
    g_autoptr(IbfPath) path = routing ? ibf_path_new(fabric, routing, from, to, 0, error) : NULL;
    if (!path)
        return false;
    const IbfPathInfo *info = ibf_path_info(path);
    for (uint32_t i = 0; i < info->step_count; i++) {
        g_autofree char *name = ibf_fabric_port_name(fabric, info->steps[i].port);
        puts(name);
    }
    puts(info->fault ? info->fault : "arrives");
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc > 3 ? study(argv[1], argv[2], argv[3], &error)
                 : study("fattree:radix=8,hosts=32", "node0001", "node0032", &error))
        return 0;
    fprintf(stderr, "%s\n", error->message);
    return 2;
}
