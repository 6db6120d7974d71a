#include "report/info.h"

#include "analysis/info/oddities.h"
#include "analysis/info/rates.h"
#include "analysis/path/pairs.h"
#include "commands/call/loaded.h"
#include "commands/table.h"

/* In the order of IbfListing. */
static const char *const lists[] = {"switches", "hosts", "links", "roots", NULL};

static void render_list(IbfResult *result, const IbfFabric *fabric, const IbfStructure *structure,
                        IbfListing listing)
{
    json_t *rows = ibf_listing_to_json(fabric, structure, listing);
    result->findings_apart = true;
    ibf_result_set(result, "list", json_string(lists[listing]));
    ibf_result_set(result, "rows", rows);
    if (listing == IBF_LIST_ROOTS)
        ibf_write_roots(result->text, fabric, structure);
    else if (json_array_size(rows))
        result->columns = ibf_listing_columns(listing);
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
    ibf_pairs_count(fabric, graph, ibf_call_flag(call, "partial-planes"), result->findings);
    ibf_find_slow_links(fabric, graph, result->findings);
    ibf_find_oddities(fabric, graph, result->findings);
    g_auto(IbfInventory) inventory;
    ibf_inventory_init(&inventory, fabric, options.min_hops);
    g_auto(IbfStructure) structure;
    ibf_structure_init(&structure, fabric, options.min_hops, options.roots, options.root_count,
                       result->findings);
    if (list == IBF_LIST_ROOTS)
        ibf_structure_check_roots(&structure, fabric, result->findings);
    ibf_info_to_json(result->data, fabric, &inventory, &structure);
    if (ibf_call_has(call, "list"))
        render_list(result, fabric, &structure, (IbfListing)list);
    else
        ibf_write_info(result->text, fabric, &inventory, &structure);
    return true;
}

static const IbfOption *const options[] = {
    &ibf_option_fabric,
    IBF_READING_OPTIONS,
    &ibf_option_roots,
    &ibf_option_partial_planes,
    IBF_TEXT("list", "WHAT",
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
    .table = "rows",
};
