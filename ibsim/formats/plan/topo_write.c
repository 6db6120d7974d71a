#include "ibsim/formats/losses.h"
#include "ibsim/formats/plan/topo.h"
#include "ibsim/systems/arrow.h"

static void write_header(const IbfBox *box, FILE *stream)
{
    fprintf(stream, "\n%s %s%s%s\n", box->type, box->name, box->config ? " CFG: " : "",
            box->config ? box->config : "");
}

void ibf_topo_write_boxes(const IbfBoxes *boxes, FILE *stream, IbfFindings *losses)
{
    g_autofree bool *headed = g_new0(bool, boxes->boxes->len + 1);
    size_t unknown = 0;
    fputs("# Written by ibfab. Each cable is listed once.\n", stream);
    for (guint i = 0; i < boxes->cables->len; i++) {
        const IbfBoxCable *cable = &g_array_index(boxes->cables, IbfBoxCable, i);
        const IbfBox *to = ibf_box(boxes, cable->to);
        if (i == 0 || cable[-1].from != cable->from)
            write_header(ibf_box(boxes, cable->from), stream);
        headed[cable->from] = true;
        unknown += !cable->rate.assumed && ibf_rate_gbps(cable->rate) == 0;
        fprintf(stream, "   %s %s %s %s %s\n", cable->from_plug,
                ibf_box_cable_has_rate(boxes, cable) ? ibf_arrow(cable->rate).text : "->", to->type,
                to->name, cable->to_plug);
    }
    for (guint i = 0; i < boxes->boxes->len; i++)
        if (!headed[i] && (ibf_box(boxes, i)->config || !ibf_box(boxes, i)->cabled))
            write_header(ibf_box(boxes, i), stream);
    ibf_loss(losses, IBF_SEVERITY_NOTE, "an unknown width or speed will be read as the plugs' own",
             unknown, "cable");
}
