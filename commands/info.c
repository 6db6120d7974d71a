#include "report/info.h"

#include "analysis/info/inventory.h"
#include "analysis/info/oddities.h"
#include "analysis/info/rates.h"
#include "analysis/info/structure.h"
#include "analysis/path/pairs.h"
#include "commands/call/loaded.h"
#include "commands/table.h"
#include "ibsim/base/error.h"

/* The first three in the order of IbfListing. */
static const char *const lists[] = {"switches", "hosts", "links", "roots", NULL};

/* A made-up GUID would mean nothing to OpenSM, so such a root has none. */
static json_t *root_rows(const json_t *data, const IbfFabric *fabric, IbfFindings *findings)
{
    json_t *rows = json_array();
    bool any_made_up = false;
    IBF_FOR_EACH (guid, json_object_get(data, "roots")) {
        json_t *name = json_array_get(json_object_get(data, "root_names"), guid_index);
        const IbfPortId port = ibf_fabric_resolve(fabric, json_string_value(guid), NULL);
        const bool made_up = port == IBF_NONE || ibf_port_node(fabric, port)->guid_made_up;
        json_array_append_new(
            rows, json_pack("{s:O, s:O}", "guid", made_up ? json_null() : guid, "name", name));
        any_made_up |= made_up;
    }
    if (any_made_up)
        ibf_findings_add(findings, IBF_SEVERITY_WARNING, "made-up-guids",
                         "a design has no real GUIDs, so its roots are listed by name, which "
                         "--roots reads; for `opensm -a`, list the roots of a dump");
    return rows;
}

static bool run_info(const IbfCall *call, IbfResult *result, GError **error)
{
    unsigned list = 0;
    g_auto(IbfLoaded) loaded = {0};
    IbfRouteOptions options;
    if (!ibf_call_choice(call, "list", lists, &list, error) ||
        !ibf_loaded_read(&loaded, call, ibf_call_argument(call, "fabric", 0), result->findings,
                         error) ||
        !ibf_loaded_route_options(&loaded, &options, error))
        return false;
    const IbfFabric *fabric = loaded.fabric;
    const IbfGraph *graph = options.min_hops->graph;
    ibf_inventory_describe(result->data, fabric, options.min_hops);
    ibf_pairs_count(fabric, graph, ibf_call_flag(call, "partial-planes"), result->findings);
    ibf_find_slow_links(fabric, graph, result->findings);
    ibf_find_oddities(fabric, graph, result->findings);
    ibf_structure_describe(result->data, fabric, options.min_hops, options.roots,
                           options.root_count, result->findings);
    if (ibf_call_has(call, "list")) {
        result->findings_apart = true;
        ibf_result_set(result, "list", json_string(lists[list]));
        ibf_result_set(result, "rows",
                       list > IBF_LIST_LINKS ? root_rows(result->data, fabric, result->findings)
                                             : ibf_inventory_list(fabric, (IbfListing)list));
    }
    if (list > IBF_LIST_LINKS && !json_array_size(json_object_get(result->data, "roots")))
        ibf_findings_add(result->findings, IBF_SEVERITY_WARNING, "no-roots",
                         "the fabric is no tree, so the list of roots is empty");
    return true;
}

static const IbfOption *const options[] = {
    &ibf_option_fabric,
    IBF_READING_OPTIONS,
    &ibf_option_roots,
    &ibf_option_partial_planes,
    IBF_OPTION(.name = "list", .type = IBF_OPTION_TEXT, .value_name = "WHAT",
               .help = "list the switches, hosts, links, or roots (of a dump: for `opensm -a`)"),
    NULL,
};

const IbfCommand ibf_command_info = {
    .name = "info",
    .summary = "what is in a fabric: inventory, levels, planes, roots and slow links",
    .description = "Looks at the cabling alone. The exit status is 1 if there is a fault.",
    .example = "clusters/FourRails.topo",
    .options = options,
    .run = run_info,
    .write_text = ibf_write_info,
    .table = "rows",
};
