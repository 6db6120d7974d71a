/* Multicast tables as the .mcfdbs files and `ibroute -M` hold them. */
#include "ibsim/tables/parts.h"

enum {
    LAST_MLID = 0xFFFE,
    MARK_COLUMN = 12, /* of port 0 in ibroute's rows, where each port takes two columns */
    MASK_DIGITS = 4,
};

typedef struct {
    const IbfRecord *record;
    const IbfFabric *fabric;
    GArray *entries;
    IbfRemarks remarks;
    uint32_t line;
    const IbfNode *node; /* NULL while rows are passed over */
} Reader;

static void add_port(Reader *reader, uint64_t mlid, uint64_t number)
{
    if (number > reader->node->port_count) {
        ibf_problems_add(&reader->remarks.problems, reader->line,
                         "%s has no port %" G_GUINT64_FORMAT, reader->node->name, number);
        return;
    }
    const IbfMulticastEntry entry = {reader->node->port0 + (uint32_t)number, (uint16_t)mlid};
    g_array_append_val(reader->entries, entry);
}

/* `ibroute -M` puts an x under each port. */
static bool read_marks(Reader *reader, uint64_t mlid, const char *row, IbfScan scan)
{
    for (; !ibf_line_is_done(&scan); scan.at++) {
        const ptrdiff_t column = scan.at - row - MARK_COLUMN;
        if ((*scan.at | 0x20) != 'x' || column < 0 || column % 2 || scan.at[-1] != ' ')
            return false;
        add_port(reader, mlid, (uint64_t)column / 2);
    }
    return true;
}

/* `ibroute -M -n` prints a mask for each 16 ports, the lowest ports first. */
static bool read_masks(Reader *reader, uint64_t mlid, IbfScan scan)
{
    unsigned digits = 0;
    for (; scan.at < scan.end && ibf_hex_digits[(uint8_t)*scan.at]; scan.at++, digits++) {
        const unsigned first = digits / MASK_DIGITS * 16 + 12 - digits % MASK_DIGITS * 4;
        for (unsigned bit = 0; bit < 4; bit++)
            if ((ibf_hex_digits[(uint8_t)*scan.at] - 1U) >> bit & 1)
                add_port(reader, mlid, first + bit);
    }
    return digits % MASK_DIGITS == 0 && ibf_line_is_done(&scan);
}

static bool read_row(Reader *reader, IbfScan scan)
{
    const char *row = scan.at;
    uint64_t mlid, number;
    if (!ibf_take_hex(&scan, &mlid) || mlid <= IBF_MAX_LID || mlid > LAST_MLID)
        return false;
    if (ibf_take_words(&scan, ":")) {
        while (ibf_take_hex(&scan, &number))
            add_port(reader, mlid, number);
        return ibf_line_is_done(&scan);
    }
    return ibf_line_is_done(&scan) ||
           (ibf_hex_digits[(uint8_t)*scan.at] ? read_masks(reader, mlid, scan)
                                              : read_marks(reader, mlid, row, scan));
}

static void open_table(Reader *reader, IbfScan scan)
{
    uint64_t guid;
    reader->node = NULL;
    if (!ibf_take_hex(&scan, &guid)) {
        ibf_problems_add(&reader->remarks.problems, reader->line,
                         "the heading lacks the switch's GUID, as 0x and hex digits");
        return;
    }
    const IbfNodeId node = ibf_record_switch(reader->record, reader->fabric, guid);
    if (node == IBF_NONE)
        ibf_remarks_unknown_guid(&reader->remarks, guid);
    else
        reader->node = &reader->fabric->nodes[node];
}

static void read_file(Reader *reader, const IbfSource *source)
{
    IbfLines lines = ibf_lines_of(source);
    for (IbfScan scan; ibf_lines_next(&lines, &scan);) {
        reader->line = lines.line;
        if (ibf_sees_hex(&scan)) {
            if (reader->node && !read_row(reader, scan))
                ibf_problems_add(&reader->remarks.problems, lines.line,
                                 "expected a multicast LID and its ports, as in "
                                 "'0xC000 : 0x001 0x00A'");
        } else if (ibf_take_multicast_heading(&scan)) {
            open_table(reader, scan);
        } else if (ibf_take_unicast_heading(&scan, &(IbfRecordTable){0})) {
            reader->node = NULL;
        }
    }
}

static int compare_entries(gconstpointer a, gconstpointer b)
{
    const IbfMulticastEntry *one = a, *other = b;
    return one->mlid != other->mlid ? one->mlid - other->mlid
                                    : (one->port > other->port) - (one->port < other->port);
}

bool ibf_record_fill_multicast(const IbfRecord *record, const IbfFabric *fabric,
                               IbfRouting *routing, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(IbfMulticastEntry));
    IBF_EACH (const IbfRecordFile *, file, record->files) {
        Reader reader = {record,  fabric,
                         entries, {.problems.file = file->source->name, .needs_all = true},
                         0,       NULL};
        if (file->has_multicast)
            read_file(&reader, file->source);
        if (!ibf_remarks_finish(&reader.remarks, routing->findings, error))
            return false;
    }
    g_array_sort(entries, compare_entries);
    IbfMulticastEntry *all = (IbfMulticastEntry *)entries->data;
    guint kept = 0;
    for (guint i = 0; i < entries->len; i++)
        if (!kept || compare_entries(&all[kept - 1], &all[i]) != 0)
            all[kept++] = all[i];
    if (kept)
        routing->multicast = g_array_set_size(g_steal_pointer(&entries), kept);
    return true;
}
