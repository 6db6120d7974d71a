/* Unicast tables as ibroute, dump_fts, opensm-lfts.dump and the .fdbs files hold them. A large file
 * is cut into pieces for the threads; a piece has the tables whose headings start in it. */

#include "ibsim/base/machine.h"
#include "ibsim/tables/parts.h"

enum {
    LEAST_PIECE = 1 << 16,
    PIECES_PER_THREAD = 4,
    BYTES_PER_STEP = 16,
    MAX_TABLES_OF_SWITCH = 16, /* each takes up to 48 kB, however short its text */
    READ_AHEAD = 1024,
};

typedef struct {
    uint32_t line;
    const char *cause;
} Flaw;

/* Its line numbers count from its first line, until the pieces are joined. */
typedef struct {
    IbfRecordFile *file;
    size_t start, end;
    GArray *tables;
    uint32_t lines;
    IbfRemarks remarks;
    Flaw flaws[IBF_MAX_PROBLEMS];
    uint32_t flaw_count;
    bool has_multicast, numbers_tables;
} Piece;

typedef enum {
    OUTSIDE,
    IN_UNICAST,
    IN_OTHER, /* a multicast table, or rows that were refused at their first line */
} Section;

typedef struct {
    const IbfRecord *record;
    const IbfFabric *fabric;
    int *table_counts; /* by node, for all threads */
    Piece *piece;
    IbfLines lines;
    Section section;
    bool padded;           /* the last entry's port had three digits; true before the first */
    uint32_t before_stray; /* one more than the table's entries at its first stray line, or 0 */
    IbfRecordTable table;
    uint8_t ports[IBF_MAX_LID + 1];
} Reader;

static void add_flaw(Reader *reader, const char *cause)
{
    Piece *piece = reader->piece;
    if (piece->flaw_count < IBF_MAX_PROBLEMS)
        piece->flaws[piece->flaw_count] = (Flaw){reader->lines.line, cause};
    piece->flaw_count++;
}

static void close_table(Reader *reader, const char *text_end)
{
    IbfRecordTable *table = &reader->table;
    if (reader->section == IN_UNICAST) {
        table->text.end = text_end;
        table->interrupted = reader->before_stray && table->entries >= reader->before_stray;
        if (table->node == IBF_NONE) {
            ibf_remarks_unknown_guid(&reader->piece->remarks, table->guid);
        } else if (g_atomic_int_add(&reader->table_counts[table->node], 1) < MAX_TABLES_OF_SWITCH) {
            table->ports = g_memdup2(reader->ports, table->end);
            g_array_append_val(reader->piece->tables, *table);
        }
        memset(reader->ports, IBF_NO_ROUTE, table->end);
    }
    reader->section = OUTSIDE;
}

static void open_table(Reader *reader, IbfRecordTable table, IbfScan guid)
{
    if (!ibf_take_hex(&guid, &table.guid)) {
        if (guid.end != reader->lines.end) /* else the file was cut here */
            add_flaw(reader, "the heading lacks the switch's GUID, as 0x and hex digits");
        reader->section = IN_OTHER;
        return;
    }
    table.source = reader->piece->file->source;
    table.text = reader->lines;
    table.node = ibf_record_switch(reader->record, reader->fabric, table.guid);
    reader->table = table;
    reader->padded = true;
    reader->before_stray = 0;
    reader->section = IN_UNICAST;
}

static void set_entry(Reader *reader, uint32_t lid, uint8_t port)
{
    IbfRecordTable *table = &reader->table;
    if (reader->ports[lid] != IBF_NO_ROUTE && reader->ports[lid] != port && !table->repeats++) {
        table->repeated_lid = (uint16_t)lid;
        table->repeat_line = reader->lines.line;
    }
    table->entries += reader->ports[lid] == IBF_NO_ROUTE;
    reader->ports[lid] = port;
    table->end = MAX(table->end, lid + 1);
}

/* Nearly all of a dump is "0x0009 003 ..." or "0x0009 : 003 ...". Takes such lines while they last,
 * and leaves anything else to read_entry(). */
static void read_plain_entries(Reader *reader)
{
    IbfLines lines = reader->lines;
    uint32_t end = reader->table.end, taken = 0;
    for (IbfScan scan; lines.end - lines.next > 16; taken++) {
        const uint8_t *text = (const uint8_t *)lines.next;
        __builtin_prefetch(text + MIN(READ_AHEAD, lines.end - lines.next));
        const uint32_t a = ibf_hex_digits[text[2]] - 1U, b = ibf_hex_digits[text[3]] - 1U;
        const uint32_t c = ibf_hex_digits[text[4]] - 1U, d = ibf_hex_digits[text[5]] - 1U;
        const uint8_t *digits = text + (text[7] == ':' && text[8] == ' ' ? 9 : 7);
        const uint32_t e = digits[0] - (uint32_t)'0', f = digits[1] - (uint32_t)'0';
        const uint32_t g = digits[2] - (uint32_t)'0';
        const uint32_t lid = a << 12 | b << 8 | c << 4 | d, port = e * 100 + f * 10 + g;
        if (memcmp(text, "0x", 2) != 0 || text[6] != ' ' || (a | b | c | d) > 15 || e > 2 ||
            f > 9 || g > 9 || digits[3] > ' ' || lid < end || lid > IBF_MAX_LID ||
            port > IBF_NO_ROUTE)
            break;
        reader->ports[lid] = (uint8_t)port;
        end = lid + 1;
        ibf_lines_next(&lines, &scan);
    }
    reader->lines = lines;
    reader->table.end = end;
    reader->table.entries += taken;
    reader->padded |= taken > 0;
}

static void read_entry(Reader *reader, IbfScan scan)
{
    uint64_t lid = 0;
    uint32_t port = IBF_NO_ROUTE;
    const bool has_lid = ibf_take_hex(&scan, &lid);
    ibf_take_words(&scan, ":");
    const char *digits = scan.at;
    const bool has_port = ibf_take_decimal(&scan, &port) || ibf_take_words(&scan, "unreachable");
    /* A file that was cut in its last line may have lost digits of the port. */
    const bool padded = scan.at - digits >= 3;
    if (scan.end == reader->lines.end &&
        (!has_port || (scan.at == scan.end && !padded && reader->padded)))
        return;
    reader->padded = padded;
    if (!has_lid || !has_port || (scan.at < scan.end && (*scan.at == '.' || *scan.at == ',')))
        add_flaw(reader, "expected a LID in hex and a port in decimal, as in '0x0009 003'");
    else if (lid > IBF_MAX_LID)
        add_flaw(reader, "a unicast LID is at most 0xBFFF");
    else if (port > IBF_NO_ROUTE)
        add_flaw(reader, "a port number is at most 255");
    else
        set_entry(reader, (uint32_t)lid, (uint8_t)port);
}

static bool read_title(Reader *reader, IbfScan scan)
{
    const bool by_ibroute = ibf_take_words(&scan, "lid out");
    reader->table.by_ibroute |= by_ibroute;
    return by_ibroute || ibf_take_words(&scan, "port info") || ibf_take_words(&scan, "lid :");
}

/* "PLFT_NUM: 1" starts a further table of the same switch. */
static bool read_private_number(Reader *reader, IbfScan scan)
{
    const char *line = scan.at;
    uint32_t number;
    if (reader->section != IN_UNICAST || !ibf_take_words(&scan, "plft_num :") ||
        !ibf_take_decimal(&scan, &number))
        return false;
    const IbfRecordTable last = reader->table;
    if (last.end) {
        close_table(reader, line);
        reader->table = (IbfRecordTable){
            .source = last.source, .text = reader->lines, .guid = last.guid, .node = last.node};
        reader->before_stray = 0;
        reader->section = IN_UNICAST;
    }
    reader->table.private_number = number;
    reader->piece->numbers_tables = true;
    return true;
}

/* Any line but a heading. */
static void read_line(Reader *reader, IbfScan scan)
{
    uint32_t count;
    bool valid_only;
    if (ibf_is_count_line(scan, &count, &valid_only)) {
        reader->table.closed = true;
        reader->table.by_ibroute |= valid_only;
        reader->table.counted = valid_only ? count : 0;
        close_table(reader, scan.at);
    } else if (ibf_line_is_done(&scan) || reader->section == IN_OTHER || read_title(reader, scan) ||
               read_private_number(reader, scan)) {
        return;
    } else if (!ibf_sees_hex(&scan)) {
        ibf_remarks_stray(&reader->piece->remarks, reader->lines.line);
        if (!reader->before_stray)
            reader->before_stray = reader->table.entries + 1;
    } else if (reader->section == IN_UNICAST) {
        read_entry(reader, scan);
    } else {
        add_flaw(reader, "an entry with no heading above it that names the switch");
        reader->section = IN_OTHER;
    }
}

static Section heading_of(IbfScan *scan, IbfRecordTable *table)
{
    return ibf_sees_hex(scan) || ibf_line_is_done(scan) ? OUTSIDE
           : ibf_take_unicast_heading(scan, table)      ? IN_UNICAST
           : ibf_take_multicast_heading(scan)           ? IN_OTHER
                                                        : OUTSIDE;
}

/* The first heading whose line starts at or after `start`, unless that is at or after `end`. */
static const char *find_heading(const IbfSource *source, size_t start, size_t end)
{
    IbfLines lines = {source->data + start - 1, source->data + source->size, 0};
    IbfScan scan;
    ibf_lines_next(&lines, &scan);
    for (const char *line; (line = lines.next) < source->data + end;)
        if (ibf_lines_next(&lines, &scan) && heading_of(&scan, &(IbfRecordTable){0}) != OUTSIDE)
            return line;
    return NULL;
}

static void read_piece(Reader *reader, Piece *piece)
{
    const IbfSource *source = piece->file->source;
    reader->piece = piece;
    reader->lines = ibf_lines_of(source);
    if (piece->start && !(reader->lines.next = find_heading(source, piece->start, piece->end)))
        return;
    const char *line = reader->lines.next;
    for (IbfScan scan; ibf_lines_next(&reader->lines, &scan); line = reader->lines.next) {
        IbfRecordTable table = {0};
        const Section heading = heading_of(&scan, &table);
        if (heading == OUTSIDE) {
            read_line(reader, scan);
        } else if (line >= source->data + piece->end) {
            reader->lines.line--;
            break;
        } else {
            close_table(reader, line);
            reader->section = heading;
            piece->has_multicast |= heading == IN_OTHER;
            if (heading == IN_UNICAST)
                open_table(reader, table, scan);
        }
        if (reader->section == IN_UNICAST)
            read_plain_entries(reader);
    }
    close_table(reader, line);
    piece->lines = reader->lines.line;
}

static GArray *cut_pieces(const IbfRecord *record, int *threads)
{
    uint64_t total = 0;
    IBF_EACH (const IbfRecordFile *, file, record->files)
        total += file->kind == IBF_RECORD_FORWARDING ? file->source->size : 0;
    *threads = ibf_thread_count(record->threads, total / BYTES_PER_STEP);
    const size_t size = MAX(LEAST_PIECE, total / ((size_t)*threads * PIECES_PER_THREAD));
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Piece));

    IBF_EACH (IbfRecordFile *, file, record->files) {
        for (size_t at = 0; file->kind == IBF_RECORD_FORWARDING && at < file->source->size;
             at += size) {
            const Piece piece = {.file = file,
                                 .start = at,
                                 .end = MIN(at + size, file->source->size),
                                 .tables = g_array_new(FALSE, FALSE, sizeof(IbfRecordTable))};
            g_array_append_val(pieces, piece);
        }
    }
    return pieces;
}

/* Moves a piece's tables to the record, and its remarks to those of its file. */
static void join_piece(IbfRecord *record, const Piece *piece, uint32_t before, IbfRemarks *remarks)
{
    for (guint t = 0; t < piece->tables->len; t++) {
        IbfRecordTable table = g_array_index(piece->tables, IbfRecordTable, t);
        table.text.line += before;
        table.repeat_line += before;
        if (table.private_number) {
            g_array_append_val(record->private_tables, table);
            continue;
        }
        /* A .fdbs heading has no range, but there each table lists as many LIDs as the others. */
        if (!table.top && record->tables->len) {
            const IbfRecordTable *last =
                &g_array_index(record->tables, IbfRecordTable, record->tables->len - 1);
            table.top = last->source == table.source ? MAX(last->end, 1) - 1 : 0;
        }
        g_array_append_val(record->tables, table);
    }
    g_array_unref(piece->tables);
    for (uint32_t i = 0; i < piece->flaw_count; i++) {
        const Flaw *flaw = &piece->flaws[MIN(i, IBF_MAX_PROBLEMS - 1)];
        ibf_problems_add(&remarks->problems, before + flaw->line, "%s", flaw->cause);
    }
    for (uint32_t i = 0; i < piece->remarks.strays; i++)
        ibf_remarks_stray(remarks,
                          before + piece->remarks.stray_lines[MIN(i, IBF_LINES_SHOWN - 1)]);
    for (uint32_t i = 0; i < piece->remarks.unknown_guids; i++)
        ibf_remarks_unknown_guid(remarks, piece->remarks.first_unknown);
    record->numbers_tables |= piece->numbers_tables;
    piece->file->has_multicast |= piece->has_multicast;
}

/* It goes on after a bad file, so that the errors of all are reported in one run. */
static bool join_pieces(IbfRecord *record, const GArray *pieces, GError **error)
{
    g_autoptr(GString) errors = g_string_new(NULL);
    uint64_t reported = 0;
    for (guint i = 0; i < pieces->len;) {
        const IbfRecordFile *file = g_array_index(pieces, Piece, i).file;
        IbfRemarks remarks = {.problems.file = file->source->name, .needs_all = true};
        for (uint32_t before = 0; i < pieces->len && g_array_index(pieces, Piece, i).file == file;
             i++) {
            join_piece(record, &g_array_index(pieces, Piece, i), before, &remarks);
            before += g_array_index(pieces, Piece, i).lines;
        }
        const uint64_t count = remarks.problems.count;
        g_autoptr(GError) cause = NULL;
        if (!ibf_remarks_finish(&remarks, record->findings, &cause) && reported < IBF_MAX_PROBLEMS)
            g_string_append_printf(errors, "%s%s", errors->len ? "\n" : "", cause->message);
        reported += count;
    }
    return !errors->len || ibf_set_error(error, IBF_ERROR_INPUT, "%s", errors->str);
}

bool ibf_record_read_unicast(IbfRecord *record, const IbfFabric *fabric, GError **error)
{
    int threads;
    g_autoptr(GArray) pieces = cut_pieces(record, &threads);
    g_autofree int *table_counts = g_new0(int, fabric->node_count + 1);
    IBF_PARALLEL (threads) {
        g_autofree Reader *reader = g_new(Reader, 1);
        *reader = (Reader){.record = record, .fabric = fabric, .table_counts = table_counts};
        memset(reader->ports, IBF_NO_ROUTE, sizeof reader->ports);
#pragma omp for schedule(dynamic)
        for (guint i = 0; i < pieces->len; i++)
            read_piece(reader, &g_array_index(pieces, Piece, i));
    }
    if (!join_pieces(record, pieces, error))
        return false;
    for (IbfNodeId node = 0; node < fabric->node_count; node++)
        if (table_counts[node] > MAX_TABLES_OF_SWITCH)
            return ibf_set_error(
                error, IBF_ERROR_LIMIT,
                "the files hold %d tables of %s, and the limit is %d for one switch",
                table_counts[node], fabric->nodes[node].name, MAX_TABLES_OF_SWITCH);
    return true;
}
