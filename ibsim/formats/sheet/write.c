/* The rows of a cabling sheet. The titles are those of UFM's NDT files. */
#include "ibsim/formats/sheet/sheet.h"
#include "ibsim/formats/sheet/speeds.h"

GPtrArray *ibf_sheet_cells(const IbfBoxes *boxes)
{
    static const char *const titles[IBF_SHEET_COLUMNS] = {"Cable",     "StartDevice", "StartPort",
                                                          "EndDevice", "EndPort",     "Rate",
                                                          "StartType", "EndType"};
    GPtrArray *cells = g_ptr_array_new();
    g_ptr_array_set_size(cells, (int)(boxes->cables->len + 1) * IBF_SHEET_COLUMNS);
    void *next = mempcpy(cells->pdata, titles, sizeof titles);
    for (guint i = 0; i < boxes->cables->len; i++) {
        const IbfBoxCable *cable = &g_array_index(boxes->cables, IbfBoxCable, i);
        const IbfBox *from = ibf_box(boxes, cable->from), *to = ibf_box(boxes, cable->to);
        char number[16];
        g_snprintf(number, sizeof number, "%u", i + 1);
        const char *const row[IBF_SHEET_COLUMNS] = {
            g_string_chunk_insert(boxes->strings, number),
            from->name,
            cable->from_plug,
            to->name,
            cable->to_plug,
            g_string_chunk_insert(boxes->strings, ibf_sheet_rate_name(cable->rate).text),
            from->full_type,
            to->full_type};
        next = mempcpy(next, row, sizeof row);
    }
    return cells;
}
