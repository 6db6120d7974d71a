/* The routing value: a forwarding table for each switch. */
#pragma once

#include <ibfab/routing.h>

#include "ibsim/graph.h"

enum {
    IBF_SL_COUNT = 16,
};

/* The SL of each path, by source and column. Sources that always agree share a row:
 * there may be one row, one for each switch, or one for each adapter. */
typedef struct {
    uint8_t *sls;     /* row_count rows of the tables' stride; NULL: every path has SL 0 */
    uint32_t *row_of; /* by the source's index among the destinations */
    uint32_t row_count;
    bool one_each; /* source n has row n, so a path's SL can be set alone */
} IbfPathSls;

/* Adaptive routing: the links that a switch may use towards each target switch, a bit for each
 * slot, at [(target * switches + switch) * words]. Its entry in the tables is one of them. */
typedef struct {
    uint64_t *bits; /* NULL: the routing is static */
    size_t size;    /* in bytes */
    unsigned words;
    /* The LIDs of one target had different groups. This is their union, so it allows more paths
     * than the switches do. */
    bool merged;
} IbfPortGroups;

/* How far a switch's recorded table can be trusted. All zero: wholly. */
typedef struct {
    uint16_t
        below;     /* an entry that is missing for a lower LID may have been left out of the dump */
    uint16_t from; /* likewise for this LID and higher ones, unless it is 0 */
    bool suspect;  /* even the entries that are there may not be those that packets meet */
    bool explained; /* a finding of the routing says all that there is to say of lost paths */
} IbfTableGap;

/* What recorded tables leave open. An engine leaves nothing open, and has all NULL. */
typedef struct {
    IbfTableGap *tables; /* by switch */
    bool *guessed_lids;  /* by destination */
    /* A bit at [source * column_count + column] for each path that the path SLs leave out. */
    uint8_t *unlisted;
} IbfGaps;

/* How much is known of the lanes that paths take. */
typedef enum {
    IBF_LANES_KNOWN,
    IBF_LANES_ONE_ASSUMED, /* nothing was recorded of lanes, and nothing hints at several */
    IBF_LANES_SOME_SLS,    /* the path SLs leave out some paths between hosts */
    IBF_LANES_NO_MAPS,     /* SL-to-VL tables are missing, and SL n may well not use lane n */
    IBF_LANES_NO_SLS,      /* there are signs of several lanes, but no path SLs */
} IbfLaneKnowledge;

/* One port of one switch in a multicast group's tree. */
typedef struct {
    IbfPortId port; /* port 0 if the switch itself is a member */
    uint16_t mlid;
} IbfMulticastEntry;

/* The tables of one plane: a row a switch, a column a LID (see IbfDestination). */
typedef struct {
    uint8_t *entries;
    size_t stride;
    IbfPathSls paths;

    /* A switch's SL-to-VL table is at [in * (port count + 1) + out], with the lane of SL n in
     * bits 4n to 4n + 3. Where the list or a switch's table is NULL, SL n uses lane n. */
    uint64_t **lane_maps;

    /* By destination: a bit for each SL that an adapter's own SL-to-VL table puts on lane 15.
     * NULL if there is none. No credit loop includes a host's cable, so other lanes are all one. */
    uint16_t *unsent_sls;

    IbfPortGroups groups;
    IbfGaps gaps;
} IbfTables;

typedef enum {
    IBF_SELECTED_NEW_SYSTEM,
    IBF_SELECTED_NEW_NODE,
    IBF_SELECTED_BY_LOAD,
    IBF_SELECTION_KINDS,
} IbfSelection;

struct IbfRouting {
    IbfGraph *graph;
    char *engine;
    IbfTables *tables; /* by plane */
    IbfFindings *findings;
    GArray *multicast; /* of IbfMulticastEntry; NULL unless some were recorded */
    unsigned lanes;
    IbfLaneKnowledge lane_knowledge;
    bool recorded;
    IbfPortId manager; /* where the subnet manager of recorded tables runs, or IBF_NONE */
    bool has_selections;
    uint64_t selections[IBF_SELECTION_KINDS];

    uint8_t *storage;
    size_t storage_size;
};

/* Every entry starts at 0, which costs no time; see ibf_routing_new_empty(). */
IbfRouting *ibf_routing_new(const IbfFabric *fabric, const char *engine, GError **error);

/* Has any plane port groups? */
bool ibf_routing_is_adaptive(const IbfRouting *routing);

/* Gives a plane's tables so many rows of path SLs. SLs and row_of start at 0. */
bool ibf_tables_add_sls(IbfTables *tables, const IbfPlane *plane, uint32_t row_count,
                        GError **error);

/* Puts every path on SL 0, and SL n on lane n. */
void ibf_tables_drop_sls(IbfTables *tables);
void ibf_tables_drop_lane_maps(IbfTables *tables, const IbfPlane *plane);

/* The gap of a switch's table, to be written. */
IbfTableGap *ibf_tables_gap(IbfTables *tables, const IbfPlane *plane, uint32_t sw);

/* The LID of each column. The caller frees it. */
uint16_t *ibf_plane_column_lids(const IbfPlane *plane);

/* Gives them port groups, all empty. */
bool ibf_tables_add_groups(IbfTables *tables, const IbfPlane *plane, GError **error);
void ibf_tables_drop_groups(IbfTables *tables);

static inline uint64_t *ibf_port_group(const IbfTables *tables, const IbfPlane *plane, uint32_t sw,
                                       uint32_t target)
{
    return &tables->groups.bits[((size_t)target * plane->switch_count + sw) * tables->groups.words];
}

static inline unsigned ibf_path_sl(const IbfTables *tables, uint32_t source, uint32_t column)
{
    const IbfPathSls *paths = &tables->paths;
    return paths->sls ? paths->sls[paths->row_of[source] * tables->stride + column] : 0U;
}

/* The lane on which a packet of this SL leaves a switch. Lane 15 drops it. */
static inline unsigned ibf_lane_of(const IbfTables *tables, const IbfPlane *plane, uint32_t sw,
                                   unsigned in, unsigned out, unsigned sl)
{
    const uint64_t *map = tables->lane_maps ? tables->lane_maps[sw] : NULL;
    return map ? (unsigned)(map[in * (plane->switches[sw].port_count + 1U) + out] >> 4 * sl & 0xF)
               : sl;
}

static inline bool ibf_path_is_unlisted(const IbfTables *tables, const IbfPlane *plane,
                                        uint32_t source, uint32_t column)
{
    const size_t bit = (size_t)source * plane->column_count + column;
    return tables->gaps.unlisted && tables->gaps.unlisted[bit / 8] >> bit % 8 & 1;
}

static inline uint8_t *ibf_tables_row(const IbfTables *tables, uint32_t sw)
{
    return tables->entries + sw * tables->stride;
}
