#include "report/page/exhibit.h"

#include "ibsim/base/keys.h"
#include "report/draw/picture.h"
#include "report/findings.h"
#include "report/page/packets.h"
#include "report/text/text.h"

const char *const ibf_colouring_names[] = {"load", "rate", NULL};

/* From each load to the number of directed links that have it. */
static json_t *loads_json(const IbfGraph *graph, const IbfCheck *check)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (uint32_t p = 0; p < graph->plane_count; p++)
        g_array_append_vals(all, check->load[p], graph->planes[p].link_count);
    uint64_t *loads = (void *)all->data;
    ibf_sort_keys(loads, all->len);
    json_t *bins = json_object();
    for (guint first = 0, end = 0; first < all->len; first = end) {
        while (end < all->len && loads[end] == loads[first])
            end++;
        char key[24];
        g_snprintf(key, sizeof key, "%" G_GUINT64_FORMAT, loads[first]);
        json_object_set_new(bins, key, ibf_json_count(end - first));
    }
    return bins;
}

static json_t *shades_json(const IbfShades *shades, uint32_t port_count)
{
    json_t *colours = json_array(), *of_port = json_array();
    for (size_t i = 0; i < IBF_MOST_SHADES; i++)
        json_array_append_new(colours, ibf_json_text(shades->each[i].colour));
    for (IbfPortId port = 0; port < port_count; port++)
        json_array_append_new(of_port, json_integer(shades->of_port[port]));
    return json_pack("{s:o, s:o}", "colours", colours, "ofPort", of_port);
}

static void add_packets(IbfExhibit *exhibit, const IbfMap *map, const IbfRouting *routing,
                        const uint64_t *load, const IbfShades *shades, size_t room)
{
    const uint32_t ports = map->fabric->port_count;
    uint32_t step;
    exhibit->tables = ibf_pack_tables(routing, room, &step);
    json_t *loads = json_array();
    for (IbfPortId port = 0; port < ports; port++)
        json_array_append_new(loads, ibf_json_count(load[port]));
    bool adaptive = false;
    for (uint32_t p = 0; p < map->graph->plane_count; p++)
        adaptive |= routing->tables[p].groups.bits != NULL;
    bool drops = false;
    IBF_FOR_EACH (finding, json_object_get(exhibit->entry, "findings"))
        drops |= g_str_equal(ibf_get_text(json_object_get(finding, "evidence"), "cause"),
                             "dropped-level");
    g_autoptr(json_t) view = json_pack("{s:o, s:i, s:b, s:b, s:{s:o, s:o}}", "loads", loads, "step",
                                       (int)step, "adaptive", adaptive, "drops", drops, "shades",
                                       "load", shades_json(&shades[IBF_COLOUR_LOAD], ports), "rate",
                                       shades_json(&shades[IBF_COLOUR_RATE], ports));
    exhibit->view = ibf_pack_json(view);
}

IbfExhibit *ibf_exhibit_new(json_t *entry, const IbfMap *map, const IbfRouting *routing,
                            const IbfCheck *check, size_t room)
{
    IbfExhibit *exhibit = g_new0(IbfExhibit, 1);
    exhibit->entry = entry;
    json_object_set_new(entry, "layout", json_string(map->layout));
    json_object_set_new(entry, "folded", json_boolean(map->folded));
    json_object_set_new(entry, "link_loads", loads_json(map->graph, check));
    g_autofree uint64_t *load = ibf_check_load_by_port(check, map->fabric, map->graph);
    IbfShades shades[IBF_COLOURINGS];
    ibf_shades_by_load(&shades[IBF_COLOUR_LOAD], map->fabric, load, check->link_load_bound.load);
    ibf_shades_by_rate(&shades[IBF_COLOUR_RATE], map->fabric);
    const char *title = ibf_get_text(entry, "title");
    const long long hosts = ibf_get_integer(entry, "hosts");
    const long long switches = ibf_get_integer(entry, "switches");
    for (IbfColouring each = 0; each < IBF_COLOURINGS; each++) {
        g_autofree char *about = g_strconcat(
            ibf_digits(hosts).text, hosts == 1 ? " host · " : " hosts · ",
            ibf_digits(switches).text, switches == 1 ? " switch" : " switches",
            each == IBF_COLOUR_LOAD ? " · " : NULL, ibf_routing_engine(routing), " routing", NULL);
        exhibit->pictures[each] = ibf_draw_fabric(map, &shades[each], title, about);
    }
    if (room)
        add_packets(exhibit, map, routing, load, shades, room);
    for (IbfColouring each = 0; each < IBF_COLOURINGS; each++)
        ibf_shades_clear(&shades[each]);
    return exhibit;
}

void ibf_exhibit_free(IbfExhibit *exhibit)
{
    for (IbfColouring each = 0; each < IBF_COLOURINGS; each++)
        g_free(exhibit->pictures[each]);
    g_free(exhibit->fabric);
    g_free(exhibit->view);
    g_free(exhibit->tables);
    g_free(exhibit);
}

const char *ibf_entry_verdict(const json_t *entry)
{
    return json_object_get(entry, "declined") ? "declined" : ibf_verdict_text(entry, "sound");
}

void ibf_write_report(const json_t *data, GString *out)
{
    const json_t *entries = json_object_get(data, "entries");
    IBF_FOR_EACH (entry, entries) {
        const char *verdict = ibf_entry_verdict(entry);
        if (json_array_size(entries) > 1) {
            ibf_write_field(out, "Verdict", "%s (%s: %s, %s)", verdict,
                            ibf_get_text(entry, "label"), ibf_get_text(entry, "fabric"),
                            ibf_get_text(entry, "engine"));
        } else {
            ibf_write_field(out, "Verdict", "%s", verdict);
            ibf_write_routing(out, entry);
        }
    }
    IBF_FOR_EACH (file, json_object_get(data, "files"))
        ibf_write_field(out, file_index ? "" : "Wrote", "%s", json_string_value(file));
}
