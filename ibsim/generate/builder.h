/* What a family builds with. All systems are of built-in types, so that any cabling file written
 * from the fabric can be read again. After a failure the calls do nothing, and error tells why. */
#pragma once

#include "ibsim/systems/catalogue.h"

typedef struct {
    /* A family may set these before it builds anything. */
    const char *switch_type; /* NULL: any switch with `radix` ports */
    IbfRate usual_rate;      /* for what the user left open */

    IbfFabric *fabric;
    IbfCatalogue *catalogue;
    IbfRate rate, host_rate; /* as the user gave them */
    unsigned radix;
    uint32_t server_total; /* sets the digits in their names */
    uint32_t server_count;
    GByteArray *last_port; /* by node: the highest that has a cable */
    GError *error;
} IbfBuilder;

void ibf_builder_clear(IbfBuilder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfBuilder, ibf_builder_clear)

/* The digits to give each number up to `highest`, so that names sort in order. */
int ibf_name_digits(uint32_t highest, int at_least);

/* Switches that are added one after another have consecutive ids. */
IbfNodeId ibf_build_switch(IbfBuilder *builder, const char *name_format, ...) G_GNUC_PRINTF(2, 3);

/* Adds the next server, and returns the first of its adapters. Each has two ports. */
IbfNodeId ibf_build_server(IbfBuilder *builder, unsigned adapters);

/* Hangs `total` servers of one adapter on the lowest ports of consecutive switches. */
void ibf_build_hosts(IbfBuilder *builder, IbfNodeId first_switch, unsigned per_switch,
                     uint32_t total);

void ibf_build_cable_at(IbfBuilder *builder, IbfNodeId a, unsigned a_port, IbfNodeId b,
                        unsigned b_port);

/* On each switch it takes the port after the highest one in use. */
void ibf_build_cable(IbfBuilder *builder, IbfNodeId a, IbfNodeId b);
