#include "report/trace.h"

#include "report/figures.h"

static void write_path(GString *out, const IbfPathInfo *path, guint number, const IbfFabric *fabric)
{
    g_autofree char *from = ibf_fabric_port_name(fabric, path->from);
    g_autofree char *to = ibf_fabric_port_name(fabric, path->to);
    g_string_append_printf(out, "%sPath %u: %s to %s", out->len ? "\n" : "", number, from, to);
    if (path->lid)
        g_string_append_printf(out, " (LID %u)", path->lid);
    if (path->fault)
        g_string_append(out, path->lid ? ", LOST\n" : ", where it is LOST\n");
    else
        g_string_append_printf(out, ", %u hop%s\n", path->hops, path->hops == 1 ? "" : "s");
    g_autoptr(IbfTextTable) table = ibf_text_table_new("From\tTo\tRate\tLane");
    for (const IbfPathStep *step = path->steps; step < path->steps + path->step_count; step++)
        IBF_TABLE_ROW(table, ibf_port_cell(fabric, step->port),
                      ibf_port_cell(fabric, fabric->ports[step->port].peer),
                      ibf_text_cell(ibf_rate_name(fabric->ports[step->port].rate).text),
                      step->lane == IBF_NO_LANE ? ibf_text_cell(NULL) : ibf_count_cell(step->lane));
    if (path->step_count)
        ibf_text_table_write(table, 0, out);
}

void ibf_write_trace(GString *out, const IbfTrace *trace, const IbfFabric *fabric)
{
    for (guint i = 0; i < trace->paths->len; i++)
        write_path(out, ibf_path_info(trace->paths->pdata[i]), i + 1, fabric);
}
