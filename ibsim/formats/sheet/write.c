/* The rows of a cabling sheet. The titles are those of UFM's NDT files. */
#include "ibsim/formats/plan/boxes.h"
#include "ibsim/formats/sheet/sheet.h"
#include "ibsim/formats/sheet/speeds.h"

void ibf_sheet_write(const IbfFabric *fabric, IbfFindings *losses,
                     void (*row)(void *context, uint32_t number, const char *const *cells),
                     void *context)
{
    static const char *const titles[IBF_SHEET_COLUMNS] = {"Cable",     "StartDevice", "StartPort",
                                                          "EndDevice", "EndPort",     "Rate",
                                                          "StartType", "EndType"};
    g_auto(IbfBoxes) boxes;
    ibf_boxes_init(&boxes, fabric, IBF_BOXES_SHEET, losses);
    row(context, 0, titles);
    for (guint i = 0; i < boxes.cables->len; i++) {
        const IbfBoxCable *cable = &g_array_index(boxes.cables, IbfBoxCable, i);
        const IbfBox *from = ibf_box(&boxes, cable->from), *to = ibf_box(&boxes, cable->to);
        char number[16];
        g_snprintf(number, sizeof number, "%u", i + 1);
        const IbfRateName rate = ibf_sheet_rate_name(cable->rate);
        row(context, i + 1,
            (const char *[]){number, from->name, cable->from_plug, to->name, cable->to_plug,
                             rate.text, from->full_type, to->full_type});
    }
}
