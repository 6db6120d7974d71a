/* The results of `check` and `route`. */
#include "ibsim/base/text/json.h"
#include "report/figures.h"
#include "report/route.h"

void ibf_check_figures_to_json(json_t *object, const IbfCheck *check, const IbfFabric *fabric)
{
    const IbfLoadBound *bound = &check->link_load_bound;
    json_object_set_new(object, "hosts", ibf_json_count(check->pairs.hosts));
    json_object_set_new(object, "pairs", ibf_json_count(check->pairs.pairs));
    json_object_set_new(object, "unreachable", ibf_json_count(check->unreachable));
    json_object_set_new(object, "paths", ibf_json_count(check->pairs.paths));
    json_object_set_new(object, "missing_paths", ibf_json_count(check->missing_paths));
    json_object_set_new(object, "paths_in_doubt", ibf_json_count(check->paths_in_doubt));
    json_object_set_new(object, "unmanaged_hosts", ibf_json_count(check->unmanaged_hosts));
    json_object_set_new(object, "switch_paths", ibf_json_count(check->switch_paths));
    json_object_set_new(object, "missing_switch_paths",
                        ibf_json_count(check->missing_switch_paths));
    json_object_set_new(object, "hops", ibf_histogram_json(&check->hops));
    json_object_set_new(object, "path_hops", ibf_histogram_json(&check->path_hops));
    json_object_set_new(object, "non_shortest", ibf_json_count(check->non_shortest));
    json_object_set_new(object, "up_down_violations",
                        check->has_roots ? ibf_json_count(check->up_down_violations) : json_null());
    json_object_set_new(object, "credit_loops", ibf_json_count(check->loop_count));
    json_object_set_new(object, "credit_loop", ibf_loop_json(check->loop, fabric));
    json_object_set_new(object, "loops_assume_one_lane",
                        json_boolean(check->loops_assume_one_lane));
    json_object_set_new(object, "max_link_load", ibf_json_count(check->max_link_load));
    json_object_set_new(object, "mean_link_load", json_real(check->mean_link_load));
    json_object_set_new(object, "busiest_link",
                        check->busiest == IBF_NONE ? json_null()
                                                   : ibf_port_json(fabric, check->busiest));
    json_object_set_new(object, "link_load_bound",
                        bound->proof ? ibf_json_count(bound->load) : json_null());
    json_object_set_new(object, "link_load_bound_proof", ibf_json_text(bound->proof));
    json_object_set_new(object, "multicast_groups", ibf_json_count(check->multicast_groups));
}

static json_t *links_json(const GArray *links, const IbfFabric *fabric)
{
    json_t *rows = json_array();
    IBF_EACH_VALUE (IbfLinkLoad, link, links)
        ibf_json_append(rows, "{s:o, s:o, s:o}", "from", ibf_port_json(fabric, link.port), "to",
                        ibf_port_json(fabric, fabric->ports[link.port].peer), "load",
                        ibf_json_count(link.paths));
    return rows;
}

void ibf_check_to_json(json_t *object, const IbfCheck *check, const IbfFabric *fabric,
                       const IbfRouting *routing, const GArray *links, const IbfCures *cures)
{
    ibf_routing_summary_to_json(object, ibf_routing_summary(routing));
    ibf_check_figures_to_json(object, check, fabric);
    if (links)
        json_object_set_new(object, "links", links_json(links, fabric));
    json_t *list = json_array();
    for (unsigned i = 0; i < cures->count; i++)
        json_array_append_new(list, ibf_cure_json(&cures->found[i], fabric, check->graph));
    json_object_set_new(object, "cures", list);
}

json_t *ibf_written_tables_to_json(const IbfWrittenTables *written)
{
    json_t *files = json_array();
    IBF_EACH_POINTER (const IbfTableFile *, file, written->files)
        ibf_json_append(files, "{s:s, s:s}", "file", file->name, "content", file->content);
    json_t *loading = written->absolute_folder
                          ? json_pack("{s:s, s:s, s:i, s:b}", "folder", written->absolute_folder,
                                      "lids", written->lids_file, "subnets", (int)written->subnets,
                                      "simulation_only", written->simulation_only)
                          : json_null();
    return json_pack("{s:o, s:o, s:i, s:o}", "folder", ibf_json_text(written->folder), "files",
                     files, "lmc", (int)written->lmc, "loading", loading);
}

void ibf_route_to_json(json_t *object, const IbfCure *more_lanes, const IbfWrittenTables *written)
{
    json_t *more = more_lanes->routing.lanes
                       ? json_pack("{s:i, s:o}", "lanes", (int)more_lanes->routing.lanes,
                                   "max_link_load", ibf_json_count(more_lanes->max_link_load))
                       : json_null();
    /* "lmc" and "folder" are set here only to give them their places. */
    ibf_json_set(object, "{s:n, s:n, s:o}", "lmc", "folder", "with_more_lanes", more);
    json_object_update_new(object, ibf_written_tables_to_json(written));
}
