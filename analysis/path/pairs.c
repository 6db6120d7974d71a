/* Servers that lie on the same set of planes form a class. Two hosts are apart if their classes
 * have no plane in common, so such pairs are counted class by class and not host by host. */
#include "analysis/path/pairs.h"
#include "ibsim/base/order.h"

enum {
    MAX_LISTED = 20 /* planes or servers in findings */
};

/* The servers that lie on one set of planes. */
typedef struct {
    GArray *planes; /* rising */
    uint64_t hosts, lids;
    uint32_t servers;
    IbfSystemId first;
    const void *visitor;
} Class;

typedef struct {
    GSList *classes;
    uint32_t class_count;
    uint64_t hosts, lids; /* of its servers, on any plane */
    uint32_t servers;
} Members;

typedef struct {
    const IbfFabric *fabric;
    const IbfGraph *graph;
    GPtrArray *classes;
    Members *members; /* by plane */
} Census;

static uint32_t plane_at(const Class *class, uint32_t index)
{
    return g_array_index(class->planes, uint32_t, index);
}

static bool lies_on(const Class *class, uint32_t plane)
{
    return g_array_binary_search(class->planes, &plane, ibf_order_uint32, NULL);
}

static void free_class(void *data)
{
    g_array_unref(((Class *)data)->planes);
    g_free(data);
}

/* A class for each server. */
static Class *list_servers(const Census *census)
{
    Class *servers = g_new0(Class, census->fabric->system_count);
    for (uint32_t p = 0; p < census->graph->plane_count; p++) {
        const IbfPlane *plane = &census->graph->planes[p];
        for (uint32_t h = 0; h < plane->host_count; h++) {
            const IbfDestination *host = &plane->destinations[h];
            Class *server = &servers[ibf_port_node(census->fabric, host->port)->system];
            if (!server->planes)
                server->planes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
            if (!server->planes->len || plane_at(server, server->planes->len - 1) != p)
                g_array_append_val(server->planes, p);
            server->hosts++;
            server->lids += ibf_lid_count(host);
        }
    }
    return servers;
}

static void classify(Census *census)
{
    g_autofree Class *servers = list_servers(census);
    g_autoptr(GHashTable) by_planes =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (IbfSystemId id = 0; id < census->fabric->system_count; id++) {
        g_autoptr(GArray) planes = servers[id].planes;
        if (!planes)
            continue;
        g_autoptr(GBytes) key = g_bytes_new(planes->data, planes->len * sizeof(uint32_t));
        Class *class = g_hash_table_lookup(by_planes, key);
        if (!class) {
            class = g_new(Class, 1);
            *class = (Class){.planes = g_array_ref(planes), .first = id};
            g_hash_table_insert(by_planes, g_bytes_ref(key), class);
            g_ptr_array_add(census->classes, class);
        }
        class->hosts += servers[id].hosts;
        class->lids += servers[id].lids;
        for (uint32_t i = 0; i < planes->len; i++) {
            Members *members = &census->members[plane_at(class, i)];
            if (!class->servers) {
                members->classes = g_slist_prepend(members->classes, class);
                members->class_count++;
            }
            members->hosts += servers[id].hosts;
            members->lids += servers[id].lids;
            members->servers++;
        }
        class->servers++;
    }
}

/* Starts from the totals of the class's most mixed plane, so that it need not visit that one. */
static void count_apart(const Census *census, const Class *class, uint64_t all_lids, IbfPairs *sum)
{
    uint32_t largest = plane_at(class, 0);
    for (uint32_t i = 1; i < class->planes->len; i++)
        if (census->members[plane_at(class, i)].class_count > census->members[largest].class_count)
            largest = plane_at(class, i);
    uint64_t hosts = census->members[largest].hosts, lids = census->members[largest].lids;
    for (uint32_t i = 0; i < class->planes->len; i++) {
        const GSList *others = census->members[plane_at(class, i)].classes;
        for (; others && plane_at(class, i) != largest; others = others->next) {
            Class *other = others->data;
            if (other->visitor != class && !lies_on(other, largest)) {
                hosts += other->hosts;
                lids += other->lids;
            }
            other->visitor = class;
        }
    }
    sum->apart_pairs += class->hosts * (sum->hosts - hosts);
    sum->apart_paths += class->hosts * (all_lids - lids);
}

/* Planes are named by a switch, or back to back by a port. */
static IbfPortId plane_port(const Census *census, uint32_t p)
{
    const IbfPlane *plane = &census->graph->planes[p];
    return plane->destinations[plane->switch_count ? plane->switches[0].self : 0].port;
}

static json_t *plane_json(const Census *census, uint32_t p)
{
    const IbfPlane *plane = &census->graph->planes[p];
    return json_pack("{s:o, s:i, s:i, s:i}", "at",
                     ibf_port_json(census->fabric, plane_port(census, p)), "switches",
                     (int)plane->switch_count, "hosts", (int)plane->host_count, "servers",
                     (int)census->members[p].servers);
}

static void report_islands(const Census *census, const IbfPairs *sum, IbfFindings *findings)
{
    json_t *parts = json_array();
    g_autoptr(GString) names = g_string_new(NULL);
    uint32_t count = 0;
    for (uint32_t p = 0; p < census->graph->plane_count; p++) {
        const uint32_t hosts = census->graph->planes[p].host_count;
        if (!hosts || ++count > MAX_LISTED)
            continue;
        g_autofree char *name = ibf_fabric_port_name(census->fabric, plane_port(census, p));
        if (count <= 4)
            g_string_append_printf(names, "%s%u at %s", count > 1 ? ", " : "", hosts, name);
        json_array_append_new(parts, plane_json(census, p));
    }
    json_t *evidence = ibf_findings_add(
        findings, IBF_SEVERITY_FAULT, "islands",
        "no cables join %" G_GUINT64_FORMAT " pairs of hosts: the hosts lie in %u parts (%s%s)",
        sum->apart_pairs, count, names->str, count > 4 ? ", ..." : "");
    json_object_set_new(evidence, "pairs", json_integer((json_int_t)sum->apart_pairs));
    json_object_set_new(evidence, "parts", parts);
}

/* A plane that has all of this one's servers and more, or IBF_NONE. */
static uint32_t find_superset(const Census *census, uint32_t p)
{
    const GSList *classes = census->members[p].classes;
    const Class *first = classes->data;
    for (uint32_t i = 0; i < first->planes->len; i++) {
        const uint32_t other = plane_at(first, i);
        bool has_all = census->members[other].servers > census->members[p].servers;
        for (const GSList *each = classes->next; has_all && each; each = each->next)
            has_all = lies_on(each->data, other);
        if (has_all)
            return other;
    }
    return IBF_NONE;
}

static void report_plane(const Census *census, uint32_t p, bool partial_planes,
                         IbfFindings *findings)
{
    const Members *members = &census->members[p];
    const uint32_t whole =
        members->classes && !partial_planes ? find_superset(census, p) : IBF_NONE;
    if (members->servers && whole == IBF_NONE)
        return;
    g_autofree char *name = ibf_fabric_port_name(census->fabric, plane_port(census, p));
    json_t *evidence;
    if (whole == IBF_NONE) {
        evidence = ibf_findings_add(findings, IBF_SEVERITY_WARNING, "idle-plane",
                                    "no host can reach %s", name);
    } else {
        g_autofree char *other = ibf_fabric_port_name(census->fabric, plane_port(census, whole));
        evidence = ibf_findings_add(
            findings, IBF_SEVERITY_FAULT, "partial-plane",
            "the plane of %s serves only %u of the %u servers on the plane of %s; it may have "
            "lost its uplinks (--partial-planes declares it intended)",
            name, members->servers, census->members[whole].servers, other);
        json_object_set_new(evidence, "part_of", plane_json(census, whole));
    }
    json_object_set_new(evidence, "plane", plane_json(census, p));
}

static IbfPairs count_pairs(const IbfFabric *fabric, const IbfGraph *graph, bool partial_planes,
                            IbfFindings *findings)
{
    IbfPairs sum = {0};
    uint64_t lids = 0;
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count;
         plane++) {
        const uint64_t others = plane->host_count ? plane->host_count - 1 : 0;
        sum.hosts += plane->host_count;
        sum.pairs += others * plane->host_count;
        sum.paths += others * plane->host_column_count;
        lids += plane->host_column_count;
    }
    if (graph->plane_count < 2 && (sum.hosts || !graph->plane_count))
        return sum;

    g_autoptr(GPtrArray) classes = g_ptr_array_new_with_free_func(free_class);
    g_autofree Members *members = g_new0(Members, graph->plane_count);
    Census census = {fabric, graph, classes, members};
    classify(&census);
    for (uint32_t i = 0; i < classes->len; i++)
        count_apart(&census, classes->pdata[i], lids, &sum);
    sum.pairs += sum.apart_pairs;
    sum.paths += sum.apart_paths;
    if (findings && sum.apart_pairs)
        report_islands(&census, &sum, findings);
    for (uint32_t p = 0; findings && p < graph->plane_count; p++)
        report_plane(&census, p, partial_planes, findings);
    for (uint32_t p = 0; p < graph->plane_count; p++)
        g_slist_free(members[p].classes);
    return sum;
}

IbfPairs ibf_pairs_count(const IbfFabric *fabric, const IbfGraph *graph, bool partial_planes,
                         IbfFindings *findings)
{
    const IbfFabric *undamaged = ibf_fabric_undamaged(fabric);
    const IbfGraph *whole_graph = undamaged ? ibf_fabric_graph(undamaged, NULL) : NULL;
    if (!whole_graph)
        return count_pairs(fabric, graph, partial_planes, findings);
    const IbfPairs whole = count_pairs(undamaged, whole_graph, partial_planes, findings);
    IbfPairs sum = count_pairs(fabric, graph, partial_planes, NULL);
    const uint64_t joined = sum.pairs - sum.apart_pairs, paths = sum.paths - sum.apart_paths;
    sum.pairs = MAX(whole.pairs, joined);
    sum.paths = MAX(whole.paths, paths);
    sum.apart_pairs = sum.pairs - joined;
    sum.apart_paths = sum.paths - paths;
    if (findings && sum.apart_pairs > whole.apart_pairs) {
        const uint64_t lost = sum.apart_pairs - whole.apart_pairs;
        json_t *evidence = ibf_findings_add(findings, IBF_SEVERITY_FAULT, "cut-off",
                                            "with the links that are down, %" G_GUINT64_FORMAT
                                            " pairs of hosts are no longer joined",
                                            lost);
        json_object_set_new(evidence, "pairs", json_integer((json_int_t)lost));
    }
    return sum;
}
