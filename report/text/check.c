#include "report/check.h"

#include "report/findings.h"
#include "report/text/text.h"

void ibf_check_describe(json_t *object, const IbfCheck *check, const IbfFabric *fabric)
{
    const IbfLoadBound *bound = &check->link_load_bound;
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"hosts", ibf_json_count(check->pairs.hosts)},
        {"pairs", ibf_json_count(check->pairs.pairs)},
        {"unreachable", ibf_json_count(check->unreachable)},
        {"paths", ibf_json_count(check->pairs.paths)},
        {"missing_paths", ibf_json_count(check->missing_paths)},
        {"paths_in_doubt", ibf_json_count(check->paths_in_doubt)},
        {"unmanaged_hosts", ibf_json_count(check->unmanaged_hosts)},
        {"switch_paths", ibf_json_count(check->switch_paths)},
        {"missing_switch_paths", ibf_json_count(check->missing_switch_paths)},
        {"hops", ibf_histogram_json(&check->hops)},
        {"path_hops", ibf_histogram_json(&check->path_hops)},
        {"non_shortest", ibf_json_count(check->non_shortest)},
        {"up_down_violations",
         check->has_roots ? ibf_json_count(check->up_down_violations) : json_null()},
        {"credit_loops", ibf_json_count(check->loop_count)},
        {"credit_loop", check->credit_loop ? json_incref(check->credit_loop) : json_null()},
        {"loops_assume_one_lane", json_boolean(check->loops_assume_one_lane)},
        {"max_link_load", ibf_json_count(check->max_link_load)},
        {"mean_link_load", json_real(check->mean_link_load)},
        {"busiest_link",
         check->busiest == IBF_NONE ? json_null() : ibf_port_json(fabric, check->busiest)},
        {"link_load_bound", bound->proof ? ibf_json_count(bound->load) : json_null()},
        {"link_load_bound_proof", ibf_json_text(bound->proof)},
        {"multicast_groups", ibf_json_count(check->multicast_groups)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        json_object_set_new(object, members[i].key, members[i].value);
}

typedef struct {
    uint64_t load;
    IbfPortId port;
} Loaded;

static int compare_loads(const void *a, const void *b)
{
    const Loaded *x = a, *y = b;
    return (x->load < y->load) - (x->load > y->load);
}

json_t *ibf_check_links_json(const IbfCheck *check, const IbfFabric *fabric, const IbfGraph *graph)
{
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(Loaded));
    for (uint32_t p = 0; p < graph->plane_count; p++) {
        const IbfPlane *plane = &graph->planes[p];
        for (uint32_t l = 0; l < plane->link_count; l++) {
            const Loaded link = {
                check->load[p][l],
                ibf_switch_port(fabric, plane, plane->links[l].from, plane->links[l].port)};
            g_array_append_val(links, link);
        }
    }
    g_array_sort(links, compare_loads);
    json_t *rows = json_array();
    for (guint i = 0; i < links->len; i++) {
        const Loaded link = g_array_index(links, Loaded, i);
        json_array_append_new(rows,
                              json_pack("{s:o, s:o, s:o}", "from", ibf_port_json(fabric, link.port),
                                        "to", ibf_port_json(fabric, fabric->ports[link.port].peer),
                                        "load", ibf_json_count(link.load)));
    }
    return rows;
}

static void write_count(GString *out, const char *label, const json_t *data, const char *all,
                        const char *missing)
{
    const long long in_doubt = ibf_get_integer(data, "paths_in_doubt");
    const char *fate = !in_doubt ? "unreachable"
                       : in_doubt == ibf_get_integer(data, "missing_paths")
                           ? "cannot be followed"
                           : "are unreachable or cannot be followed";
    if (ibf_get_integer(data, missing))
        ibf_write_field(out, label, "%s, of which %s %s", ibf_get_digits(data, all).text,
                        ibf_get_digits(data, missing).text, fate);
    else
        ibf_write_field(out, label, "%s, all reachable", ibf_get_digits(data, all).text);
}

static void write_hops(GString *out, const json_t *data)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *hops;
    const json_t *pairs;
    json_object_foreach (json_object_get(data, "hops"), hops, pairs)
        g_string_append_printf(text, "%s%s: %s", text->len ? "   " : "", hops,
                               ibf_digits(json_integer_value(pairs)).text);
    if (text->len)
        ibf_write_field(out, "Pairs by hops", "%s", text->str);
}

static void write_cycle(GString *out, const json_t *cycle)
{
    static const IbfColumn columns[] = {
        {.key = "from", .title = "From"},
        {.key = "to", .title = "To"},
        {.key = "lane", .title = "Lane"},
        {.key = "flow", .title = "Held, while waiting for the next, by"},
        {0},
    };
    g_autoptr(json_t) rows = json_deep_copy(cycle);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *flow = json_object_get(json_array_get(rows, i), "flow");
        if (json_is_object(flow))
            json_object_set_new(json_array_get(rows, i), "flow",
                                json_sprintf("%s -> %s (LID %lld)", ibf_get_text(flow, "from"),
                                             ibf_get_text(flow, "to"),
                                             ibf_get_integer(flow, "lid")));
    }
    g_string_append(out, "\nThe shortest credit loop:\n");
    ibf_write_table(out, rows, columns, 100);
}

static void write_verdict(GString *out, const json_t *data)
{
    const bool loops_alone =
        g_strcmp0(ibf_get_text(data, "verdict"), ibf_verdict_name(IBF_VERDICT_FAULTY)) == 0 &&
        !ibf_get_integer(data, "unreachable") && !ibf_get_integer(data, "unmanaged_hosts");
    const char *proviso = !json_is_true(json_object_get(data, "loops_assume_one_lane")) ? ""
                          : loops_alone ? " if all paths share one lane"
                                        : ", with a credit loop if all paths share one lane";
    ibf_write_field(out, "Verdict", "%s%s", ibf_verdict_text(data, "sound"), proviso);
}

void ibf_write_check(const json_t *data, GString *out)
{
    static const IbfColumn link_columns[] = {
        {.key = "from", .title = "From"},
        {.key = "to", .title = "To"},
        {.key = "load", .title = "Paths"},
        {0},
    };
    write_verdict(out, data);
    ibf_write_routing(out, data);
    ibf_write_field(out, "Hosts", "%s", ibf_get_digits(data, "hosts").text);
    write_count(out, "Pairs", data, "pairs", "unreachable");
    if (ibf_get_integer(data, "paths") != ibf_get_integer(data, "pairs"))
        write_count(out, "Paths", data, "paths", "missing_paths");
    if (ibf_get_integer(data, "switch_paths"))
        write_count(out, "Switch paths", data, "switch_paths", "missing_switch_paths");
    write_hops(out, data);
    ibf_write_field(
        out, "Credit loops", "%s",
        ibf_get_integer(data, "credit_loops") ? ibf_get_digits(data, "credit_loops").text : "none");
    if (ibf_get_integer(data, "max_link_load"))
        ibf_write_field(out, "Worst link load", "%s paths at %s (no full routing goes below %s)",
                        ibf_get_digits(data, "max_link_load").text,
                        ibf_get_text(data, "busiest_link"),
                        ibf_get_digits(data, "link_load_bound").text);
    if (ibf_get_integer(data, "multicast_groups"))
        ibf_write_field(out, "Multicast groups", "%s",
                        ibf_get_digits(data, "multicast_groups").text);
    if (json_is_array(json_object_get(data, "credit_loop")))
        write_cycle(out, json_object_get(data, "credit_loop"));
    if (json_object_get(data, "links")) {
        g_string_append_c(out, '\n');
        ibf_write_table(out, json_object_get(data, "links"), link_columns, 0);
    }
}
