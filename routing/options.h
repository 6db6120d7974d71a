/* The options of routing engines. The command line, Tcl, the settings of a suite and the key of a
 * stored failure sweep all take them from the one list below. */
#pragma once

#include <ibfab/command.h>

/* A new option is a row here and a member of IbfRouteOptions. A row has the member's name, and then
 * the fields of the IbfOption. For an integer the member has 32 bits, and 0 is its default. A path
 * names a file of switches: the member points to them, and the member after it counts them. */
#define IBF_ROUTE_OPTION_ROWS(ROW)                                                                 \
    ROW(roots, .name = "roots", .type = IBF_OPTION_PATH, .value_name = "FILE",                     \
        .help = "the root switches, a GUID or a name on each line (default: found)")               \
    ROW(lanes, .name = "lanes", .type = IBF_OPTION_INTEGER, .value_name = "N", .min = 1,           \
        .max = IBF_MAX_LANES,                                                                      \
        .help = "use at most N virtual lanes (default: 1 for balanced, else 8)")                   \
    ROW(seed, .name = "seed", .type = IBF_OPTION_INTEGER, .value_name = "N", .max = UINT32_MAX,    \
        .help = "the seed of random choices (default: 0)")

/* ibf_option_roots and so on. */
#define IBF_DECLARE_OPTION(member, ...) extern const IbfOption ibf_option_##member;
IBF_ROUTE_OPTION_ROWS(IBF_DECLARE_OPTION)

/* Follows an item in a list of options, and adds those of the engines. */
#define IBF_APPEND_OPTION(member, ...) , &ibf_option_##member
#define IBF_AND_ROUTE_OPTIONS IBF_ROUTE_OPTION_ROWS(IBF_APPEND_OPTION)

#define IBF_NUMBER_OPTION(member, ...) IBF_ROUTE_OPTION_##member,
enum {
    IBF_ROUTE_OPTION_ROWS(IBF_NUMBER_OPTION) IBF_ROUTE_OPTION_COUNT
};

/* For an engine's set of options: IBF_HEEDS(roots) | IBF_HEEDS(seed). */
#define IBF_HEEDS(member) (1U << IBF_ROUTE_OPTION_##member)

/* The rows in order; NULL past the last. */
const IbfOption *ibf_route_option_at(unsigned index);

/* Set the member of a row, which is an integer or a path. options borrows the switches. */
void ibf_route_options_set_integer(IbfRouteOptions *options, unsigned index, uint32_t value);
void ibf_route_options_set_switches(IbfRouteOptions *options, unsigned index,
                                    const IbfNodeId *switches, uint32_t count);

/* Puts back the default of each option that is not in the set. */
void ibf_route_options_keep(IbfRouteOptions *options, unsigned heeded);

/* Adds every option's value to a checksum, together with `count` settings of the caller's own.
 * Stored keys depend on the order: the integers from the last row to the first, the caller's
 * settings, and then the switches. */
void ibf_route_options_hash(const IbfRouteOptions *options, const uint32_t *settings, size_t count,
                            GChecksum *sum);
