#include "tests/support/cabling.h"

#include <string.h>

#include "ibsim/base/text/names.h"
#include "ibsim/formats/write.h"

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
    g_ptr_array_sort(lines, ibf_name_order);
    g_ptr_array_add(lines, NULL);
    return g_strjoinv("", (char **)lines->pdata);
}

GBytes *test_written(const IbfFabric *fabric, const char *format, IbfFindings *losses)
{
    g_autoptr(IbfCatalogue) catalogue = ibf_catalogue_new();
    g_autoptr(IbfFindings) unwanted = ibf_findings_new();
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    REQUIRE(ibf_fabric_write(fabric, ibf_format_for_writing(format, "", MUST),
                             &(IbfWriteOptions){.catalogue = catalogue}, stream,
                             losses ? losses : unwanted, MUST));
    REQUIRE(fclose(stream) == 0);
    return g_bytes_new_with_free_func(bytes, size, free, bytes);
}

IbfFabric *test_converted(const IbfFabric *fabric, const char *format)
{
    g_autoptr(GBytes) bytes = test_written(fabric, format, NULL);
    IbfFabric *read = ibf_fabric_read_bytes("in", g_bytes_get_data(bytes, NULL),
                                            g_bytes_get_size(bytes), NULL, MUST);
    REQUIRE(read);
    REQUIRE(ibf_fabric_verify(read, MUST));
    CHECK_TEXT(ibf_fabric_format(read), format);
    return read;
}
