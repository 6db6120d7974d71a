#include "tests/support/cabling.h"

#include <string.h>

static int compare_lines(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *test_links(const IbfFabric *fabric)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (IbfPortId id = 0; id < ibf_fabric_port_count(fabric); id++) {
        const IbfPort *port = ibf_fabric_port(fabric, id);
        if (port->peer == IBF_NONE)
            continue;
        g_autofree char *near = ibf_fabric_port_name(fabric, id);
        g_autofree char *far = ibf_fabric_port_name(fabric, port->peer);
        if (strcmp(near, far) < 0)
            g_ptr_array_add(lines, g_strdup_printf("%s %s %s%s\n", near, far,
                                                   ibf_rate_name(port->rate).text,
                                                   port->rate.assumed ? "?" : ""));
    }
    g_ptr_array_sort(lines, compare_lines);
    g_ptr_array_add(lines, NULL);
    return g_strjoinv("", (char **)lines->pdata);
}
