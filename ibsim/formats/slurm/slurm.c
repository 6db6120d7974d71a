/* Slurm's topology.conf, for topology/tree. Slurm wants a tree, so the switches of one tier that
 * join the same groups below them count as one. */
#include "ibsim/formats/slurm/slurm.h"

#include <string.h>

#include "ibsim/base/keys.h"
#include "ibsim/base/text/names.h"
#include "ibsim/formats/losses.h"
#include "ibsim/shape/tiers.h"
#include "ibsim/systems/adapters.h"

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_."

enum {
    MAX_NAME = 56 /* Slurm allows 64, and a number may follow */
};

typedef struct {
    const IbfFabric *fabric;
    const IbfGraph *graph;
    FILE *stream;
    IbfSystemId *first_server; /* by host: of those that it places, or IBF_NONE */
    IbfSystemId *next_server;  /* by system */
    GHashTable *names;         /* of Slurm's switches, each with how often it was wanted */
    GStringChunk *strings;
    size_t listed, several, unnamed;
} Writer;

/* The length of a name without the number at its end. */
static size_t stem_length(const char *name)
{
    const size_t length = strlen(name);
    size_t stem = length;
    while (stem > 0 && g_ascii_isdigit(name[stem - 1]) && length - stem < 9)
        stem--;
    return stem;
}

static int compare_names(gconstpointer first, gconstpointer second)
{
    const char *a = *(const char *const *)first, *b = *(const char *const *)second;
    const size_t a_stem = stem_length(a), b_stem = stem_length(b);
    int order = strncmp(a, b, MIN(a_stem, b_stem));
    order = order ? order : (int)a_stem - (int)b_stem;
    order = order ? order : (int)strlen(a) - (int)strlen(b);
    return order ? order : strcmp(a, b);
}

static bool share_stem(const char *a, const char *b)
{
    const size_t stem = stem_length(a);
    return a[stem] && stem == stem_length(b) && b[stem] && strncmp(a, b, stem) == 0;
}

/* Would a range that starts with the digits `first` go on from a to b? */
static bool follows(const char *first, const char *a, const char *b)
{
    char next[16];
    g_snprintf(next, sizeof next, "%0*lu", (int)strlen(first), strtoul(a, NULL, 10) + 1);
    return strcmp(next, b) == 0;
}

/* "n[01-16,20],login" */
static void put_list(GPtrArray *list, FILE *stream)
{
    g_ptr_array_sort(list, compare_names);
    const char *const *names = (const char *const *)list->pdata;
    for (guint start = 0, end = 1; start < list->len; start = end++) {
        while (end < list->len && share_stem(names[start], names[end]))
            end++;
        const size_t stem = end - start > 1 ? stem_length(names[start]) : strlen(names[start]);
        fprintf(stream, "%s%.*s", start ? "," : "", (int)stem, names[start]);
        for (guint first = start, last = start; end - start > 1 && first < end; first = ++last) {
            while (last + 1 < end &&
                   follows(names[first] + stem, names[last] + stem, names[last + 1] + stem))
                last++;
            fprintf(stream, "%c%s%s%s%s", first == start ? '[' : ',', names[first] + stem,
                    last > first ? "-" : "", last > first ? names[last] + stem : "",
                    last + 1 == end ? "]" : "");
        }
    }
}

/* Writes a line, and returns the switch's name. */
static const char *put_switch(const Writer *writer, const char *wanted, const char *key,
                              GPtrArray *children)
{
    g_autofree char *stem = g_strcanon(g_strndup(wanted, MAX_NAME), NAME_CHARACTERS, '_');
    const char *first = g_string_chunk_insert(writer->strings, stem), *name = first;
    uint32_t uses = ibf_name_index_get(writer->names, first);
    for (uses = uses == IBF_NONE ? 1 : uses; g_hash_table_contains(writer->names, name);) {
        g_autofree char *numbered = g_strdup_printf("%s-%u", stem, ++uses);
        name = g_string_chunk_insert(writer->strings, numbered);
    }
    ibf_name_index_put(writer->names, name, 1);
    ibf_name_index_put(writer->names, first, uses);
    fprintf(writer->stream, "SwitchName=%s %s=", name, key);
    put_list(children, writer->stream);
    putc('\n', writer->stream);
    return name;
}

static void list_server(Writer *writer, IbfSystemId id, IbfPortId home)
{
    const IbfFabric *fabric = writer->fabric;
    const IbfSystem *system = &fabric->systems[id];
    if (!ibf_system_is_named(fabric, id) || system->name[strspn(system->name, NAME_CHARACTERS)]) {
        writer->unnamed++;
        return;
    }
    uint32_t hosts = 0;
    for (IbfNodeId node = system->first_node; node != IBF_NONE;
         node = fabric->nodes[node].next_in_system)
        for (unsigned number = 1; number <= fabric->nodes[node].port_count; number++)
            hosts += ibf_fabric_is_host(fabric, fabric->nodes[node].port0 + number);
    writer->listed++;
    writer->several += hosts > 1;
    writer->next_server[id] = writer->first_server[home];
    writer->first_server[home] = id;
}

/* Returns NULL if none of these hosts places a server. */
static const char *put_leaf(const Writer *writer, const char *name, const IbfDestination *hosts,
                            uint32_t count)
{
    g_autoptr(GPtrArray) servers = g_ptr_array_new();
    for (const IbfDestination *host = hosts; host < hosts + count; host++)
        for (IbfSystemId id = writer->first_server[host->port]; id != IBF_NONE;
             id = writer->next_server[id])
            g_ptr_array_add(servers, (char *)writer->fabric->systems[id].name);
    return servers->len ? put_switch(writer, name, "Nodes", servers) : NULL;
}

/* Sets of the switches that are joined at or below the tier in hand. */
typedef struct {
    uint32_t *sets;
    GPtrArray **children; /* by set: Slurm's switches in it that have no parent yet */
} Groups;

static void join_groups(Groups groups, uint32_t a, uint32_t b)
{
    a = ibf_sets_find(groups.sets, a);
    b = ibf_sets_find(groups.sets, b);
    if (a == b)
        return;
    const uint32_t large = groups.children[a]->len >= groups.children[b]->len ? a : b;
    const uint32_t small = large == a ? b : a;
    groups.sets[small] = large;
    g_ptr_array_extend_and_steal(groups.children[large], g_steal_pointer(&groups.children[small]));
}

static void put_tier(const Writer *writer, const IbfPlane *plane, const IbfTiers *tiers,
                     uint32_t tier, Groups groups)
{
    for (const IbfLink *link = plane->links; link < plane->links + plane->link_count; link++)
        if (tiers->tier[link->from] == tier && tiers->tier[link->to] <= tier)
            join_groups(groups, link->from, link->to);
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        GPtrArray *children = groups.children[ibf_sets_find(groups.sets, sw)];
        if (tiers->tier[sw] != tier || children->len < 2)
            continue;
        const char *name = put_switch(
            writer, tier ? ibf_slurm_switch_name(writer->fabric, &plane->switches[sw]) : "mesh",
            "Switches", children);
        g_ptr_array_set_size(children, 0);
        g_ptr_array_add(children, (char *)name);
    }
}

static void put_plane(const Writer *writer, const IbfPlane *plane)
{
    if (plane->switch_count == 0) {
        put_leaf(writer, "back-to-back", plane->destinations, plane->host_count);
        return;
    }
    g_auto(IbfTiers) tiers;
    ibf_tiers_init(&tiers, plane, NULL, 0);
    g_autofree uint32_t *sets = ibf_sets_new(plane->switch_count);
    g_autofree GPtrArray **children = g_new0(GPtrArray *, plane->switch_count);
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        const IbfSwitch *record = &plane->switches[sw];
        children[sw] = g_ptr_array_new();
        /* Slurm refuses a switch with both servers and switches below it. */
        g_autofree char *name = g_strconcat(ibf_slurm_switch_name(writer->fabric, record),
                                            tiers.tier[sw] ? "-hosts" : "", NULL);
        const char *leaf =
            put_leaf(writer, name, plane->destinations + record->first_host, record->host_count);
        if (leaf)
            g_ptr_array_add(children[sw], (char *)leaf);
    }
    for (uint32_t tier = 0; tier < tiers.height; tier++)
        put_tier(writer, plane, &tiers, tier, (Groups){sets, children});
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        g_clear_pointer(&children[sw], g_ptr_array_unref);
}

bool ibf_slurm_write(const IbfFabric *fabric, const char *plane, FILE *stream, IbfFindings *losses,
                     GError **error)
{
    const IbfGraph *graph = ibf_fabric_graph(fabric, error);
    g_autofree IbfPortId *homes =
        graph ? ibf_slurm_homes_new(fabric, graph, plane, losses, error) : NULL;
    if (!homes)
        return false;
    g_autofree IbfSystemId *first = g_new(IbfSystemId, fabric->port_count + 1);
    g_autofree IbfSystemId *next = g_new(IbfSystemId, fabric->system_count + 1);
    memset(first, 0xFF, fabric->port_count * sizeof *first);
    g_autoptr(GHashTable) names = ibf_name_table_new(NULL, NULL);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 12);
    Writer writer = {fabric, graph, stream, first, next, names, strings, 0, 0, 0};
    for (IbfSystemId id = 0; id < fabric->system_count; id++)
        if (homes[id] != IBF_NONE)
            list_server(&writer, id, homes[id]);
    if (!writer.listed)
        return ibf_set_error(error, IBF_ERROR_USAGE, "no server has a host name for Slurm%s",
                             writer.unnamed ? "; --node-name-map gives names" : "");
    fputs("# Written by ibfab, for TopologyPlugin=topology/tree\n", stream);
    for (uint32_t p = 0; p < graph->plane_count; p++)
        put_plane(&writer, &graph->planes[p]);
    ibf_loss(losses, IBF_SEVERITY_WARNING,
             "servers without a host name are left out; --node-name-map gives names",
             writer.unnamed, "server");
    ibf_loss(losses, IBF_SEVERITY_NOTE, "a server with several cables is listed under one switch",
             writer.several, "server");
    ibf_loss(losses, IBF_SEVERITY_NOTE,
             "topology.conf holds only a tree of servers, and no cables, ports or rates",
             writer.listed, "server");
    return true;
}

static bool write_slurm(const IbfFabric *fabric, FILE *stream, IbfFindings *losses, GError **error)
{
    return ibf_slurm_write(fabric, NULL, stream, losses, error);
}

const IbfFormat ibf_format_slurm = {
    .name = "slurm",
    .extension = "conf",
    .write = write_slurm,
};
