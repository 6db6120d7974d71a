#include "routing/options.h"

#include <stddef.h>

#define DEFINE(member, ...) const IbfOption ibf_option_##member = {__VA_ARGS__};
IBF_ROUTE_OPTION_ROWS(DEFINE)

#define PLACE(member, ...) {&ibf_option_##member, offsetof(IbfRouteOptions, member)},
static const struct {
    const IbfOption *option;
    size_t offset;
} rows[] = {IBF_ROUTE_OPTION_ROWS(PLACE)};

const IbfOption *ibf_route_option_at(unsigned index)
{
    return index < IBF_ROUTE_OPTION_COUNT ? rows[index].option : NULL;
}

#define INTEGER(options, index) G_STRUCT_MEMBER(uint32_t, options, rows[index].offset)
#define SWITCHES(options, index) G_STRUCT_MEMBER(const IbfNodeId *, options, rows[index].offset)
#define SWITCH_COUNT(options, index)                                                               \
    G_STRUCT_MEMBER(uint32_t, options, rows[index].offset + sizeof(const IbfNodeId *))

void ibf_route_options_set_integer(IbfRouteOptions *options, unsigned index, uint32_t value)
{
    INTEGER(options, index) = value;
}

void ibf_route_options_set_switches(IbfRouteOptions *options, unsigned index,
                                    const IbfNodeId *switches, uint32_t count)
{
    SWITCHES(options, index) = switches;
    SWITCH_COUNT(options, index) = count;
}

void ibf_route_options_keep(IbfRouteOptions *options, unsigned heeded)
{
    for (unsigned i = 0; i < IBF_ROUTE_OPTION_COUNT; i++) {
        if (heeded >> i & 1)
            continue;
        if (rows[i].option->type == IBF_OPTION_INTEGER)
            ibf_route_options_set_integer(options, i, 0);
        else
            ibf_route_options_set_switches(options, i, NULL, 0);
    }
}

void ibf_route_options_hash(const IbfRouteOptions *options, const uint32_t *settings, size_t count,
                            GChecksum *sum)
{
    for (unsigned i = IBF_ROUTE_OPTION_COUNT; i-- > 0;)
        if (rows[i].option->type == IBF_OPTION_INTEGER)
            g_checksum_update(sum, (const guchar *)&INTEGER(options, i), sizeof(uint32_t));
    g_checksum_update(sum, (const guchar *)settings, (gssize)(count * sizeof *settings));
    for (unsigned i = 0; i < IBF_ROUTE_OPTION_COUNT; i++)
        if (rows[i].option->type == IBF_OPTION_PATH)
            g_checksum_update(sum, (const guchar *)SWITCHES(options, i),
                              (gssize)(SWITCH_COUNT(options, i) * sizeof(IbfNodeId)));
}
