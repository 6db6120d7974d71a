#include "report/info.h"

#include <inttypes.h>

#include "report/figures.h"

enum {
    MAX_ROWS = 24,
    MAX_ROOTS = 3,
};

void ibf_write_name_counts(GString *out, const char *label, const IbfCounts *counts)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < counts->length; i++)
        g_string_append_printf(text, "%s%s (%s)", i ? ", " : "", counts->items[i].name,
                               ibf_digits(counts->items[i].count).text);
    if (counts->length)
        ibf_write_field(out, label, "%s", text->str);
}

static void write_inventory(GString *out, const IbfInventory *inventory)
{
    ibf_write_name_counts(out, "Systems", &inventory->types);
    ibf_write_field(out, "Switches", "%s", ibf_digits(inventory->switches).text);
    ibf_write_field(out, "Hosts", "%s in %s servers", ibf_digits(inventory->hosts).text,
                    ibf_digits(inventory->servers).text);
    if (inventory->rails > 1)
        ibf_write_field(out, "Rails", "%s; %s of the %s switches with hosts serve one rail alone",
                        ibf_digits(inventory->rails).text,
                        ibf_digits(inventory->single_rail_leaves).text,
                        ibf_digits(inventory->leaves).text);
    if (inventory->aggregation_nodes)
        ibf_write_field(out, "Aggregation nodes", "%s",
                        ibf_digits(inventory->aggregation_nodes).text);
    if (inventory->routers)
        ibf_write_field(out, "Routers", "%s", ibf_digits(inventory->routers).text);
    ibf_write_field(out, "Links", "%s: %s between switches, %s inside systems",
                    ibf_digits(inventory->links).text, ibf_digits(inventory->switch_links).text,
                    ibf_digits(inventory->internal_links).text);
    ibf_write_name_counts(out, "Rates", &inventory->rates);
    ibf_write_field(out, "Planes", "%s", ibf_digits(inventory->planes).text);
    ibf_write_field(out, "Diameter", "%s", ibf_digits(inventory->diameter).text);
}

static void write_first_roots(GString *out, const IbfFabric *fabric, const GArray *roots)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < MIN(roots->len, MAX_ROOTS); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               fabric->nodes[g_array_index(roots, IbfNodeId, i)].name);
    if (roots->len)
        ibf_write_field(out, "Roots", "%u: %s%s", roots->len, text->str,
                        roots->len > MAX_ROOTS ? ", ..." : "");
    else
        ibf_write_field(out, "Roots", "none: the fabric is no tree");
}

static void write_planes(GString *out, const IbfFabric *fabric, const GArray *planes)
{
    g_autoptr(IbfTextTable) table =
        ibf_text_table_new("Plane\tSwitches\tHosts\tDiameter\tLevels\tAt");
    for (guint p = 0; p < MIN(planes->len, MAX_ROWS); p++) {
        const IbfPlaneSummary *plane = &g_array_index(planes, IbfPlaneSummary, p);
        IBF_TABLE_ROW(table, ibf_count_cell(p + 1), ibf_count_cell(plane->switches),
                      ibf_count_cell(plane->hosts), ibf_count_cell(plane->diameter),
                      plane->is_tree ? ibf_count_cell(plane->tiers) : ibf_text_cell(NULL),
                      ibf_port_cell(fabric, plane->at));
    }
    ibf_text_table_write(table, planes->len, g_string_append_c(out, '\n'));
}

static void write_tiers(GString *out, const GArray *tiers, bool several_planes)
{
    g_autoptr(IbfTextTable) table = ibf_text_table_new(
        "Plane\tLevel\tSwitches\tHosts\tDown\tUp\tOversubscription\tWorst switch");
    for (guint i = 0; i < MIN(tiers->len, MAX_ROWS); i++) {
        const IbfTierSummary *tier = &g_array_index(tiers, IbfTierSummary, i);
        IBF_TABLE_ROW(table, ibf_cell_if(several_planes, ibf_count_cell(tier->plane)),
                      ibf_count_cell(tier->tier), ibf_count_cell(tier->switches),
                      ibf_count_cell(tier->hosts), ibf_count_cell(tier->down_links),
                      ibf_count_cell(tier->up_links), ibf_real_cell(tier->oversubscription, 2),
                      ibf_real_cell(tier->worst_oversubscription, 2));
    }
    ibf_text_table_write(table, tiers->len, g_string_append_c(out, '\n'));
}

void ibf_write_info(GString *out, const IbfFabric *fabric, const IbfInventory *inventory,
                    const IbfStructure *structure)
{
    ibf_write_field(out, "Fabric", "%s (%s)", fabric->source ? fabric->source : "", fabric->format);
    write_inventory(out, inventory);
    write_first_roots(out, fabric, structure->roots);
    if (inventory->planes > 1)
        write_planes(out, fabric, structure->planes);
    if (structure->tiers->len)
        write_tiers(out, structure->tiers, inventory->planes > 1);
}

void ibf_write_roots(GString *out, const IbfFabric *fabric, const IbfStructure *structure)
{
    for (guint i = 0; i < structure->roots->len; i++) {
        const IbfNode *root = &fabric->nodes[g_array_index(structure->roots, IbfNodeId, i)];
        if (root->guid_made_up)
            g_string_append_printf(out, "%s\n", root->name);
        else
            g_string_append_printf(out, "0x%016" PRIx64 "\n", root->guid);
    }
}
