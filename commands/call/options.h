/* Options that mean the same in every command that has them. */
#pragma once

#include "routing/options.h"

/* For a command's own option, in its list: IBF_OPTION(.name = "x", ...). */
#define IBF_OPTION(...) (&(const IbfOption){__VA_ARGS__})

/* The same for the usual types. The name and the word for the value come first. */
#define IBF_FLAG(option, ...) IBF_OPTION(.name = (option), .type = IBF_OPTION_FLAG, __VA_ARGS__)
#define IBF_TEXT(option, value, ...)                                                               \
    IBF_OPTION(.name = (option), .type = IBF_OPTION_TEXT, .value_name = (value), __VA_ARGS__)
#define IBF_PATH(option, value, ...)                                                               \
    IBF_OPTION(.name = (option), .type = IBF_OPTION_PATH, .value_name = (value), __VA_ARGS__)
#define IBF_INTEGER(option, least, most, ...)                                                      \
    IBF_OPTION(.name = (option), .type = IBF_OPTION_INTEGER, .value_name = "N", .min = (least),    \
               .max = (most), __VA_ARGS__)

/* The FABRIC argument, and the options that say how to read it and give it LIDs. */
#define IBF_READING_OPTIONS &ibf_option_systems, &ibf_option_node_names, &ibf_option_health
#define IBF_FABRIC_OPTIONS &ibf_option_fabric, IBF_READING_OPTIONS, &ibf_option_sm, &ibf_option_lmc

/* Where the forwarding tables come from. The argument is a string literal. */
#define IBF_ENGINE_OPTION(fallback)                                                                \
    IBF_OPTION(.name = "engine", .type = IBF_OPTION_TEXT, .value_name = "NAME",                    \
               .help = "the routing engine (default: " fallback ")")
#define IBF_ROUTING_OPTIONS &ibf_option_tables IBF_AND_ROUTE_OPTIONS

extern const IbfOption ibf_option_fabric;
extern const IbfOption ibf_option_systems;
extern const IbfOption ibf_option_node_names;
extern const IbfOption ibf_option_health;
extern const IbfOption ibf_option_sm;
extern const IbfOption ibf_option_lmc;
extern const IbfOption ibf_option_partial_planes;
extern const IbfOption ibf_option_tables;

/* Every command has these, unless it has an option of the same name or letter itself. */
extern const IbfOption ibf_option_threads;
extern const IbfOption ibf_option_json;
extern const IbfOption ibf_option_csv;
extern const IbfOption ibf_option_output;

/* Is it the name of one of these, or "engine"? */
bool ibf_option_is_shared(const char *name);
