/* Prints the verdict on a fabric's minhop tables, and the links of a credit loop if there is one.
 *
 *     cc check.c $(pkg-config --cflags --libs ibfab) -o check
 */
#include <ibfab/check.h>
#include <ibfab/lids.h>
#include <stdio.h>

static bool study(const char *source, GError **error)
{
    g_autoptr(IbfFabric) fabric = ibf_fabric_read(source, NULL, error);
    if (!fabric || !ibf_fabric_complete_lids(fabric, IBF_NONE, error))
        return false;
    g_autoptr(IbfRouting) routing = ibf_route(fabric, ibf_engine_find("minhop", NULL), NULL, error);
    g_autoptr(IbfCheck) check = routing ? ibf_check_new(fabric, routing, NULL, error) : NULL;
    if (!check)
        return false;
    const IbfCheckFigures *figures = ibf_check_figures(check);
    printf("verdict: %s\n", ibf_verdict_name(ibf_findings_verdict(ibf_check_findings(check))));
    printf("worst link load: %" G_GUINT64_FORMAT "\n", figures->max_link_load);
    for (uint32_t i = 0; i < figures->loop_length; i++) {
        g_autofree char *name = ibf_fabric_port_name(fabric, figures->loop[i].port);
        printf("credit loop: %s, lane %u\n", name, figures->loop[i].lane);
    }
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (study(argc > 1 ? argv[1] : "torus:dims=5,hosts=1", &error))
        return 0;
    fprintf(stderr, "%s\n", error->message);
    return 2;
}
