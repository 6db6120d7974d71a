/* From the recorded unicast tables to a routing's entries, and what is wrong with those tables. */
#include "ibsim/base/machine.h"
#include "ibsim/base/text/json.h"
#include "ibsim/tables/parts.h"

enum {
    TABLES_NAMED = 10, /* each in a finding of its own */
    IBROUTE_BLOCK = 64,
};

/* A switch's tables, and the first two of them that disagree. */
typedef struct {
    GSList *tables; /* in the order of the files */
    const IbfRecordTable *one, *other;
    uint32_t lid;
} Row;

/* ibroute does not read the last block if the highest LID is the first in it. */
static bool lacks_last_block(const IbfRecordTable *table)
{
    return table->by_ibroute && table->top && table->top % IBROUTE_BLOCK == 0 &&
           (table->closed ? table->end <= table->top : table->end == table->top);
}

static bool covers(const IbfRecordTable *table, uint32_t lid)
{
    return lid >= table->first &&
           (lid < table->end || (table->closed && lid + lacks_last_block(table) <= table->top));
}

static void compare_tables(Row *row, const IbfRecordTable *one, const IbfRecordTable *other,
                           const uint16_t *lids, uint32_t count)
{
    if (one->end == other->end && (!one->end || memcmp(one->ports, other->ports, one->end) == 0))
        return;
    for (const uint16_t *lid = lids; lid < lids + count && !row->one; lid++)
        if (ibf_record_entry(one, *lid) != ibf_record_entry(other, *lid) && covers(one, *lid) &&
            covers(other, *lid))
            *row = (Row){row->tables, one, other, *lid};
}

/* lids is by column. */
static void fill_row(Row *row, uint8_t *entries, const uint16_t *lids, uint32_t count)
{
    memset(entries, IBF_NO_ROUTE, count);
    for (const GSList *each = row->tables; each; each = each->next) {
        const IbfRecordTable table = *(const IbfRecordTable *)each->data;
        for (const GSList *earlier = row->tables; earlier != each; earlier = earlier->next)
            compare_tables(row, earlier->data, each->data, lids, count);
        if (each == row->tables || memchr(entries, IBF_NO_ROUTE, count))
            for (uint32_t column = 0; column < count; column++)
                entries[column] = MIN(entries[column], ibf_record_entry(&table, lids[column]));
    }
}

static bool fail_disagreement(const IbfFabric *fabric, const Row *row, GError **error)
{
    return ibf_set_error(
        error, IBF_ERROR_INPUT,
        "%s:%u: this table of %s sends LID 0x%04x to port %u, but that at %s:%u to port "
        "%u; give only one of them",
        row->other->source->name, row->other->text.line, fabric->nodes[row->other->node].name,
        row->lid, ibf_record_entry(row->other, row->lid), row->one->source->name,
        row->one->text.line, ibf_record_entry(row->one, row->lid));
}

static bool is_cut_short(const IbfRecordTable *table)
{
    return table->end <= table->top && !table->closed && !lacks_last_block(table);
}

static IbfTableGap gap_of_table(const IbfRecordTable *table)
{
    if (table->repeats || table->entries < table->counted ||
        (table->interrupted && !table->counted))
        return (IbfTableGap){.from = 1, .suspect = table->repeats > 0};
    /* A dump that starts above LID 1 is of a range that was asked for. */
    const bool ranged = table->first > 1;
    return (IbfTableGap){
        .below = (uint16_t)(ranged ? MIN(table->first, UINT16_MAX) : 0),
        .from = (uint16_t)(lacks_last_block(table) ? table->top
                           : is_cut_short(table)   ? MAX(table->end, 1)
                           : ranged                ? MIN(table->top, IBF_MAX_LID) + 1
                                                   : 0),
        .explained = lacks_last_block(table) && !ranged,
    };
}

/* What none of a switch's tables has recorded. */
static IbfTableGap gap_of_row(const Row *row)
{
    IbfTableGap gap = {.below = UINT16_MAX, .from = 1};
    for (const GSList *each = row->tables; each; each = each->next) {
        const IbfTableGap own = gap_of_table(each->data);
        gap.below = MIN(gap.below, own.below);
        gap.from = gap.from && own.from ? MAX(gap.from, own.from) : 0;
        gap.suspect |= own.suspect;
        gap.explained = own.explained && (each == row->tables || gap.explained);
    }
    return gap;
}

/* Says what is wrong with a table, given the columns that the switch is left without. */
static char *describe_damage(const IbfRecordTable *table, const uint8_t *entries,
                             const uint16_t *lids, uint32_t count)
{
    const bool ends_early = is_cut_short(table);
    const bool lost_lines = table->entries < table->counted;
    if (!table->repeats && !ends_early && !lost_lines)
        return NULL;
    uint32_t missing = 0, past_end = 0;
    for (uint32_t column = 0; column < count; column++) {
        missing += entries[column] == IBF_NO_ROUTE;
        past_end += entries[column] == IBF_NO_ROUTE && lids[column] >= table->end &&
                    lids[column] <= table->top;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (table->repeats)
        g_string_append_printf(text,
                               ": %u rows give another port to a LID that is listed already, first "
                               "to 0x%04x at line %u, and the last row is taken",
                               table->repeats, table->repeated_lid, table->repeat_line);
    if (ends_early && past_end)
        g_string_append_printf(text, "%s it stops before LID 0x%04x, short of 0x%04x",
                               text->len ? ";" : ":", table->end, table->top);
    else if (lost_lines && missing)
        g_string_append_printf(text, "%s it has %u rows, but its last line counts %u",
                               text->len ? ";" : ":", table->entries, table->counted);
    if (text->len && missing)
        g_string_append_printf(
            text, ". Paths that need one of its %u missing entries cannot be followed", missing);
    return text->len ? g_string_free(g_steal_pointer(&text), FALSE) : NULL;
}

typedef struct {
    const IbfFabric *fabric;
    IbfFindings *findings;
    uint32_t damaged;
    json_t *unnamed; /* the switches whose damaged tables get no finding of their own */
    json_t *absent;  /* those that have no table */
    const IbfRecordTable *blockless; /* the first that lacks a last block which is needed */
    uint32_t blockless_count;
} Defects;

static void report_row(Defects *defects, IbfNodeId node, const Row *row, const uint8_t *entries,
                       const uint16_t *lids, uint32_t count)
{
    const char *name = defects->fabric->nodes[node].name;
    if (!row->tables)
        json_array_append_new(defects->absent, ibf_json_text(name));
    for (const GSList *each = row->tables; each; each = each->next) {
        const IbfRecordTable *table = each->data;
        g_autofree char *damage = describe_damage(table, entries, lids, count);
        if (damage && defects->damaged++ >= TABLES_NAMED)
            json_array_append_new(defects->unnamed, ibf_json_text(name));
        else if (damage)
            ibf_json_set(
                ibf_findings_add(defects->findings, IBF_SEVERITY_UNDETERMINED, "damaged-table",
                                 "%s:%u: the dump of %s (LID %u) is damaged%s", table->source->name,
                                 table->text.line, name,
                                 defects->fabric->ports[defects->fabric->nodes[node].port0].lid,
                                 damage),
                "{s:o, s:s, s:i}", "switch", ibf_json_text(name), "file", table->source->name,
                "line", (int)table->text.line);
    }
}

static void mark_gaps(const IbfRecord *record, const IbfPlane *plane, IbfTables *tables,
                      uint32_t sw, const Row *row, Defects *defects)
{
    const IbfTableGap gap =
        record->misfit ? (IbfTableGap){.suspect = true, .explained = true} : gap_of_row(row);
    const bool lacks_block = gap.explained && gap.from;
    /* An entry for a LID that nothing has is not missed. */
    if (lacks_block && !gap.suspect && !ibf_plane_find_lid(plane, gap.from) &&
        !record->guessed->len)
        return;
    if (lacks_block && !defects->blockless_count++)
        defects->blockless = row->tables->data;
    if (gap.below || gap.from || gap.suspect)
        *ibf_tables_gap(tables, plane, sw) = gap;
}

/* If a heading is among the lines that a table has lost, its later rows are another switch's. */
static void suspect_joined_tables(const IbfPlane *plane, IbfTables *tables, const Row *rows)
{
    bool lacks_heading = false;
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        lacks_heading |= !rows[plane->switches[sw].node].tables;
    for (uint32_t sw = 0; lacks_heading && sw < plane->switch_count; sw++) {
        for (const GSList *each = rows[plane->switches[sw].node].tables; each; each = each->next) {
            const IbfRecordTable *table = each->data;
            if (table->entries < table->counted)
                ibf_tables_gap(tables, plane, sw)->suspect = true;
        }
    }
}

static bool fill_plane(const IbfRecord *record, const IbfPlane *plane, IbfTables *tables, Row *rows,
                       Defects *defects, GError **error)
{
    const uint32_t count = plane->column_count;
    g_autofree uint16_t *lids = ibf_plane_column_lids(plane);
    const uint64_t steps = (uint64_t)plane->switch_count * count;
    IBF_PARALLEL (ibf_thread_count(record->threads, steps), for schedule(dynamic, 16))
        for (uint32_t sw = 0; sw < plane->switch_count; sw++)
            fill_row(&rows[plane->switches[sw].node], ibf_tables_row(tables, sw), lids, count);
    for (uint32_t sw = 0; sw < plane->switch_count; sw++) {
        const IbfNodeId node = plane->switches[sw].node;
        if (rows[node].one)
            return fail_disagreement(defects->fabric, &rows[node], error);
        report_row(defects, node, &rows[node], ibf_tables_row(tables, sw), lids, count);
        mark_gaps(record, plane, tables, sw, &rows[node], defects);
    }
    suspect_joined_tables(plane, tables, rows);
    return true;
}

static void report_switches(IbfFindings *findings, const char *code, const char *what,
                            json_t *names)
{
    const size_t count = json_array_size(names);
    if (!count)
        return;
    g_autofree char *first = ibf_json_first_few(names, 1, count, "");
    json_object_set(
        ibf_findings_add(findings, IBF_SEVERITY_UNDETERMINED, code, "%s %s", what, first),
        "switches", names);
}

static void report_last_block(const Defects *defects)
{
    const IbfRecordTable *table = defects->blockless;
    if (!table)
        return;
    ibf_json_set(
        ibf_findings_add(
            defects->findings, IBF_SEVERITY_UNDETERMINED, "last-lid-not-dumped",
            "%s: LID %u is missing from %u table%s, so paths to it cannot be followed. "
            "dump_fts and ibroute leave out the highest LID if it is a multiple of 64. "
            "No option of theirs helps: use OpenSM's opensm-lfts.dump or ibdiagnet2.fdbs, or read "
            "block %u of each table with smpdump",
            table->source->name, table->top, defects->blockless_count,
            defects->blockless_count > 1 ? "s" : "", table->top / IBROUTE_BLOCK),
        "{s:s, s:i, s:i}", "file", table->source->name, "lid", (int)table->top, "tables",
        (int)defects->blockless_count);
}

/* No dump that is read says which ports and SLs use which private table. That does not matter
 * where a table agrees with table 0. */
static void report_private_tables(const IbfRecord *record, const IbfFabric *fabric,
                                  IbfRouting *routing)
{
    g_autoptr(json_t) names = json_array();
    g_autofree bool *named = g_new0(bool, fabric->node_count + 1);
    IBF_EACH (const IbfRecordTable *, table, record->private_tables) {
        const IbfPortId port = fabric->nodes[table->node].port0;
        const uint32_t index = routing->graph->places[port].plane;
        const IbfPlane *plane = &routing->graph->planes[index];
        const uint32_t sw = ibf_graph_destination(routing->graph, port)->sw;
        const uint8_t *entries = ibf_tables_row(&routing->tables[index], sw);
        g_autofree uint16_t *lids = ibf_plane_column_lids(plane);
        uint32_t column = 0;
        while (column < plane->column_count &&
               entries[column] == ibf_record_entry(table, lids[column]))
            column++;
        if (column == plane->column_count || named[table->node])
            continue;
        named[table->node] = ibf_tables_gap(&routing->tables[index], plane, sw)->suspect = true;
        json_array_append_new(names, ibf_json_text(fabric->nodes[table->node].name));
    }
    report_switches(routing->findings, "private-tables",
                    "only table 0 is followed, though some packets may use a private table (PLFT) "
                    "that differs from it, at",
                    names);
}

static void mark_guessed_lids(const IbfRecord *record, IbfRouting *routing)
{
    for (guint i = 0; i < record->guessed->len; i++) {
        const IbfPlace place = routing->graph->places[g_array_index(record->guessed, IbfPortId, i)];
        if (place.plane == IBF_NONE)
            continue;
        IbfGaps *gaps = &routing->tables[place.plane].gaps;
        if (!gaps->guessed_lids)
            gaps->guessed_lids =
                g_new0(bool, routing->graph->planes[place.plane].destination_count);
        gaps->guessed_lids[place.destination] = true;
    }
}

bool ibf_record_fill_entries(const IbfRecord *record, const IbfFabric *fabric, IbfRouting *routing,
                             GError **error)
{
    g_autofree Row *rows = g_new0(Row, fabric->node_count + 1);
    IBF_EACH (IbfRecordTable *, table, record->tables)
        rows[table->node].tables = g_slist_append(rows[table->node].tables, table);
    g_autoptr(json_t) unnamed = json_array();
    g_autoptr(json_t) absent = json_array();
    Defects defects = {
        .fabric = fabric, .findings = routing->findings, .unnamed = unnamed, .absent = absent};
    bool filled = true;
    for (uint32_t p = 0; filled && p < routing->graph->plane_count; p++)
        filled = fill_plane(record, &routing->graph->planes[p], &routing->tables[p], rows, &defects,
                            error);
    for (IbfNodeId node = 0; node < fabric->node_count; node++)
        g_slist_free(rows[node].tables);
    report_switches(routing->findings, "damaged-table", "so are the dumps of", unnamed);
    report_switches(
        routing->findings, "missing-table",
        "paths cannot be followed through switches for which no table was recorded:", absent);
    report_last_block(&defects);
    if (filled)
        report_private_tables(record, fabric, routing);
    mark_guessed_lids(record, routing);
    return filled;
}
