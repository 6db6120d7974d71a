#include "ibsim/formats/format.h"
#include "ibsim/generate/generate.h"

IbfFabric *ibf_fabric_read(const char *path, const IbfReadOptions *options, GError **error)
{
    const char *directory = options ? options->directory : NULL;
    if (ibf_is_generator(path, directory))
        return ibf_generate(path, error);
    g_autoptr(IbfSource) source = ibf_source_open(directory, path, error);
    return source ? ibf_format_read(source, options, error) : NULL;
}

IbfFabric *ibf_fabric_read_bytes(const char *name, const void *bytes, size_t size,
                                 const IbfReadOptions *options, GError **error)
{
    g_autoptr(IbfSource) source = ibf_source_wrap(name, bytes, size, error);
    return source ? ibf_format_read(source, options, error) : NULL;
}
