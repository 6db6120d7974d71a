#include "ibsim/generate/builder.h"

#include "ibsim/systems/arrow.h"

enum {
    NAME_ROOM = 128
};

void ibf_builder_clear(IbfBuilder *builder)
{
    ibf_fabric_free(builder->fabric);
    ibf_catalogue_free(builder->catalogue);
    g_byte_array_unref(builder->last_port);
    g_clear_error(&builder->error);
}

int ibf_name_digits(uint32_t highest, int at_least)
{
    int digits = 1;
    for (; highest >= 10; highest /= 10)
        digits++;
    return MAX(digits, at_least);
}

static IbfNodeId add_system(IbfBuilder *builder, const char *name, const char *type)
{
    const IbfNodeId first = builder->fabric->node_count;
    if (builder->error || ibf_fabric_build_system(builder->fabric, builder->catalogue, name, type,
                                                  NULL, &builder->error) == IBF_NONE)
        return first;
    const guint8 none = 0;
    while (builder->last_port->len < builder->fabric->node_count)
        g_byte_array_append(builder->last_port, &none, 1);
    return first;
}

IbfNodeId ibf_build_switch(IbfBuilder *builder, const char *name_format, ...)
{
    char name[NAME_ROOM], type[NAME_ROOM];
    va_list arguments;
    va_start(arguments, name_format);
    g_vsnprintf(name, sizeof name, name_format, arguments);
    va_end(arguments);
    g_snprintf(type, sizeof type, "SW_%u", builder->radix);
    return add_system(builder, name, builder->switch_type ? builder->switch_type : type);
}

IbfNodeId ibf_build_server(IbfBuilder *builder, unsigned adapters)
{
    char name[NAME_ROOM], type[NAME_ROOM];
    g_snprintf(name, sizeof name, "node%0*u", ibf_name_digits(builder->server_total, 4),
               ++builder->server_count);
    g_snprintf(type, sizeof type, "HCA_%s%u", adapters > 1 ? "mlx5_" : "", adapters);
    return add_system(builder, name, type);
}

void ibf_build_hosts(IbfBuilder *builder, IbfNodeId first_switch, unsigned per_switch,
                     uint32_t total)
{
    builder->server_total = total;
    for (uint32_t host = 0; host < total; host++)
        ibf_build_cable_at(builder, ibf_build_server(builder, 1), 1,
                           first_switch + host / per_switch, host % per_switch + 1);
}

static IbfPortId take_port(IbfBuilder *builder, IbfNodeId node, unsigned number)
{
    g_assert(number <= builder->fabric->nodes[node].port_count);
    builder->last_port->data[node] = MAX(builder->last_port->data[node], (guint8)number);
    return builder->fabric->nodes[node].port0 + number;
}

void ibf_build_cable_at(IbfBuilder *builder, IbfNodeId a, unsigned a_port, IbfNodeId b,
                        unsigned b_port)
{
    if (builder->error)
        return;
    const IbfNode *nodes = builder->fabric->nodes;
    IbfRate rate = ibf_rate_or(builder->rate, builder->usual_rate);
    if (nodes[a].kind != IBF_NODE_SWITCH || nodes[b].kind != IBF_NODE_SWITCH)
        rate = ibf_rate_or(builder->host_rate, rate);
    ibf_fabric_connect(builder->fabric, take_port(builder, a, a_port),
                       take_port(builder, b, b_port), rate, &builder->error);
}

void ibf_build_cable(IbfBuilder *builder, IbfNodeId a, IbfNodeId b)
{
    if (!builder->error)
        ibf_build_cable_at(builder, a, builder->last_port->data[a] + 1U, b,
                           builder->last_port->data[b] + 1U);
}
