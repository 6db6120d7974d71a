/* A routing engine as a plug-in. It needs this header alone, and links against nothing:
 *
 *     cc -O2 -shared -fPIC -o mine.so mine.c
 *     ibfab check FABRIC --engine plugin:mine.so
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Changes whenever a plug-in has to be compiled again. */
#define IBF_PLUGIN_VERSION 1

#define IBF_PLUGIN_NO_ROUTE 255

/* A cable to a switch. */
typedef struct {
    uint32_t to;     /* that switch's index */
    uint8_t port;    /* the number of the port at this end */
    uint8_t to_port; /* and at that end */
} IbfPluginLink;

typedef struct {
    const char *name;
    uint64_t guid;
    const IbfPluginLink *links; /* in port order */
    uint32_t link_count;
    uint32_t host_count;
    const uint16_t *distance; /* by switch: the links on a shortest path to it */
    bool is_root;             /* as given by --roots, or else as found in a fat tree */

    /* For the plug-in to fill: by LID, the port to leave by. The entries for the switch itself and
     * for what hangs on it are set already, and all others are IBF_PLUGIN_NO_ROUTE. */
    uint8_t *table;
} IbfPluginSwitch;

/* Something that has LIDs: a host, a switch, an aggregation node or a router. */
typedef struct {
    uint64_t guid; /* of its port */
    uint32_t sw;   /* the index of the switch that it is, or hangs on */
    uint16_t lid;  /* the first of lid_count */
    uint16_t lid_count;
    uint8_t port; /* of that switch; 0 for the switch itself */
    bool is_host;
} IbfPluginDestination;

/* A connected part of the fabric. It and all that it points to last until route returns. */
typedef struct IbfPluginSubnet {
    const IbfPluginSwitch *switches;
    const IbfPluginDestination *destinations; /* in rising order of LID */
    uint32_t switch_count, destination_count;
    uint32_t lid_end; /* the size of each table */
    uint32_t lanes;   /* levels must stay below this */
    uint32_t seed;

    /* Puts the paths from a destination, by its index, to a LID on a service level. Level n uses
     * lane n, and paths start on 0. Is false for a bad argument, which also fails the routing.
     * One thread at a time may call it. */
    bool (*set_level)(const struct IbfPluginSubnet *subnet, uint32_t source, uint32_t lid,
                      uint32_t level);

    /* Has the user asked to stop? A long loop should then return. */
    bool (*stopped)(const struct IbfPluginSubnet *subnet);
} IbfPluginSubnet;

typedef struct {
    uint32_t version; /* IBF_PLUGIN_VERSION */
    const char *summary;

    /* Is called for each subnet, never twice at once. Returns NULL, or a constant text that says
     * why it cannot route this one. */
    const char *(*route)(const IbfPluginSubnet *subnet);
} IbfPlugin;

/* What a plug-in defines. */
__attribute__((visibility("default"))) extern const IbfPlugin ibf_plugin;

#ifdef __cplusplus
}
#endif
