/* Adaptive routing's port groups, as ibdiagnet2.far holds them. The form is known only from other
 * programs' readers, so a line that does not fit it is no error: it leaves the verdict open. */
#include "ibsim/tables/parts.h"

typedef enum {
    OUTSIDE,
    IN_GROUPS,
    IN_TABLE,
} Section;

typedef struct {
    IbfRecord *record;
    const IbfFabric *fabric;
    uint32_t *table_of; /* by node: one more than the index of a table of it, or 0 */
    bool contradicted;  /* such a table, by the static ports here */
    IbfRemarks remarks;
    IbfLines lines;
    Section section;
    uint32_t bad_line; /* the first that was not understood, or 0 */

    /* Of the switch that is being read; groups.sets is NULL while there is none. */
    IbfRecordGroups groups;
    GHashTable *places; /* from a group's number to its place among the sets */
    IbfRecordTable table;
    GByteArray *ports;
} Reader;

void ibf_record_groups_clear(void *groups)
{
    g_array_unref(((IbfRecordGroups *)groups)->sets);
    g_array_unref(((IbfRecordGroups *)groups)->set_of);
}

static void refuse_line(Reader *reader)
{
    if (!reader->bad_line)
        reader->bad_line = reader->lines.line;
}

/* Do both give a port to some LID, and not the same? */
static bool contradicts(const IbfRecordTable *table, const GByteArray *ports)
{
    for (uint32_t lid = 1; lid < MIN(table->end, ports->len); lid++)
        if (table->ports[lid] != ports->data[lid] &&
            MAX(table->ports[lid], ports->data[lid]) != IBF_NO_ROUTE)
            return true;
    return false;
}

static void close_table(Reader *reader)
{
    IbfRecord *record = reader->record;
    IbfRecordTable *table = &reader->table;
    table->end = reader->ports->len;
    if (!table->private_number && table->end <= table->top)
        refuse_line(reader);
    const uint32_t other = table->private_number ? 0 : reader->table_of[table->node];
    if (table->end && !other) {
        table->ports = g_memdup2(reader->ports->data, table->end);
        g_array_append_val(table->private_number ? record->private_tables : record->tables, *table);
        if (!table->private_number)
            reader->table_of[table->node] = record->tables->len;
    } else if (other && !reader->contradicted &&
               contradicts(&g_array_index(record->tables, IbfRecordTable, other - 1),
                           reader->ports)) {
        reader->contradicted = true;
        ibf_findings_add(record->findings, IBF_SEVERITY_UNDETERMINED, "tables-misfit",
                         "%s:%u: the static ports of %s are not those in %s, so the two were "
                         "recorded at different times",
                         table->source->name, table->text.line,
                         reader->fabric->nodes[table->node].name,
                         g_array_index(record->tables, IbfRecordTable, other - 1).source->name);
    }
    g_byte_array_set_size(reader->ports, 0);
}

static void close_switch(Reader *reader)
{
    if (!reader->groups.sets)
        return;
    close_table(reader);
    g_array_append_val(reader->record->groups, reader->groups);
    g_hash_table_remove_all(reader->places);
    reader->groups.sets = NULL;
}

static void open_switch(Reader *reader, const IbfSource *source, uint64_t guid)
{
    close_switch(reader);
    reader->section = OUTSIDE;
    const IbfNodeId node = ibf_record_switch(reader->record, reader->fabric, guid);
    if (node == IBF_NONE) {
        ibf_remarks_unknown_guid(&reader->remarks, guid);
        return;
    }
    reader->groups = (IbfRecordGroups){node, g_array_new(FALSE, TRUE, sizeof(IbfPortSet)),
                                       g_array_new(FALSE, TRUE, sizeof(uint16_t))};
    g_array_set_size(reader->groups.sets, 1);
    reader->table =
        (IbfRecordTable){.source = source, .text = reader->lines, .guid = guid, .node = node};
}

/* Group, subgroup, weight and ports. A packet may take a port of any subgroup. */
static bool read_group(Reader *reader, IbfScan scan)
{
    uint32_t group, unused, port;
    if (!ibf_take_decimal(&scan, &group) || !ibf_take_decimal(&scan, &unused) ||
        !ibf_take_decimal(&scan, &unused))
        return false;
    GArray *sets = reader->groups.sets;
    uint32_t place = ibf_number_index_get(reader->places, group);
    if (place == IBF_NONE) {
        if ((place = sets->len) > UINT16_MAX)
            return false;
        g_array_set_size(sets, place + 1);
        ibf_number_index_put(reader->places, group, place);
    }
    for (; ibf_take_decimal(&scan, &port); ibf_take_words(&scan, ",")) {
        if (port > IBF_MAX_NODE_PORTS)
            return false;
        g_array_index(sets, IbfPortSet, place).word[port / 64] |= UINT64_C(1) << port % 64;
    }
    return ibf_line_is_done(&scan);
}

/* LID, static port, state and group. */
static bool read_entry(Reader *reader, IbfScan scan)
{
    uint64_t lid;
    uint32_t port, group = 0;
    if (!ibf_take_hex(&scan, &lid) || lid > IBF_MAX_LID || !ibf_take_decimal(&scan, &port) ||
        port > IBF_NO_ROUTE)
        return false;
    const bool fixed = ibf_take_words(&scan, "static");
    if (!fixed && (!(ibf_take_words(&scan, "free") || ibf_take_words(&scan, "hbf")) ||
                   !ibf_take_decimal(&scan, &group) || !ibf_line_is_done(&scan)))
        return false;
    const guint end = reader->ports->len;
    if (lid < end)
        return false;
    g_byte_array_set_size(reader->ports, (guint)lid + 1);
    memset(reader->ports->data + end, IBF_NO_ROUTE, lid - end);
    reader->ports->data[lid] = (uint8_t)port;
    if (fixed)
        return true;
    /* Nothing says which packets use a private table's groups. */
    const uint32_t place = ibf_number_index_get(reader->places, group);
    if (place == IBF_NONE || reader->table.private_number)
        return false;
    GArray *set_of = reader->groups.set_of;
    g_array_set_size(set_of, MAX(set_of->len, (guint)lid + 1));
    g_array_index(set_of, uint16_t, lid) = (uint16_t)place;
    return true;
}

static bool read_table_heading(Reader *reader, IbfScan scan)
{
    if (reader->ports->len)
        close_table(reader);
    uint64_t top;
    reader->record->numbers_tables = true;
    reader->table.top = 0;
    if (!ibf_take_decimal(&scan, &reader->table.private_number))
        return false;
    if (ibf_take_past(&scan, "top :") && ibf_take_hex(&scan, &top))
        reader->table.top = (uint32_t)MIN(top, IBF_MAX_LID);
    return true;
}

static bool read_line(Reader *reader, IbfScan scan)
{
    if (g_ascii_isdigit(*scan.at))
        return reader->section == OUTSIDE ||
               (reader->section == IN_GROUPS ? read_group : read_entry)(reader, scan);
    if (ibf_take_words(&scan, "plft_num :"))
        return read_table_heading(reader, scan);
    if (ibf_take_words(&scan, "groups definition"))
        reader->section = IN_GROUPS;
    else if (ibf_take_words(&scan, "lft definition"))
        reader->section = IN_TABLE;
    else /* Titles have no number in them, but a damaged row has. */
        return reader->section == OUTSIDE || !ibf_take_past(&scan, "0x");
    return true;
}

static void read_file(Reader *reader, const IbfSource *source)
{
    reader->remarks = (IbfRemarks){.problems.file = source->name, .needs_all = true};
    reader->lines = ibf_lines_of(source);
    reader->bad_line = 0;
    for (IbfScan scan; ibf_lines_next(&reader->lines, &scan);) {
        uint64_t guid;
        if (ibf_line_is_done(&scan))
            continue;
        IbfScan rest = scan;
        if (ibf_take_words(&rest, "switch") && ibf_take_hex(&rest, &guid))
            open_switch(reader, source, guid);
        else if (reader->groups.sets && !read_line(reader, scan))
            refuse_line(reader);
    }
    close_switch(reader);
    ibf_remarks_finish(&reader->remarks, reader->record->findings, NULL);
    if (reader->bad_line)
        ibf_findings_add(reader->record->findings, IBF_SEVERITY_UNDETERMINED, "adaptive-unknown",
                         "%s:%u: this dump of adaptive routing is cut short or not understood "
                         "here, so paths are "
                         "not fixed and not all of them are known",
                         source->name, reader->bad_line);
}

void ibf_record_read_groups(IbfRecord *record, const IbfFabric *fabric)
{
    g_autofree uint32_t *table_of = g_new0(uint32_t, fabric->node_count + 1);
    for (guint t = 0; t < record->tables->len; t++)
        table_of[g_array_index(record->tables, IbfRecordTable, t).node] = t + 1;
    g_autoptr(GHashTable) places = ibf_number_table_new();
    g_autoptr(GByteArray) ports = g_byte_array_new();
    Reader reader = {
        .record = record, .fabric = fabric, .table_of = table_of, .places = places, .ports = ports};
    IBF_EACH (const IbfRecordFile *, file, record->files) {
        const guint first = record->tables->len;
        if (file->kind == IBF_RECORD_PORT_GROUPS)
            read_file(&reader, file->source);
        for (guint t = first; t < record->tables->len; t++)
            g_array_index(record->tables, IbfRecordTable, t).interrupted = reader.bad_line != 0;
    }
}

typedef struct {
    const IbfFabric *fabric;
    const IbfPlane *plane;
    IbfTables *tables;

    bool has_choice;  /* some group offers a port beside the static one */
    IbfNodeId astray; /* a switch with a group that the routing cannot hold, or IBF_NONE */
} Filler;

/* A group as the links that it has. A switch never picks a port that is down. */
typedef struct {
    uint64_t slots[4];
    unsigned ends;    /* its ports that lead to no switch */
    uint8_t end_port; /* one of those */
} Choice;

static Choice *choices_new(const Filler *filler, uint32_t sw, const GArray *sets)
{
    const IbfPlane *plane = filler->plane;
    Choice *choices = g_new0(Choice, sets ? sets->len : 1);
    for (guint i = 1; sets && i < sets->len; i++) {
        for (unsigned port = 1; port <= plane->switches[sw].port_count; port++) {
            if (!(g_array_index(sets, IbfPortSet, i).word[port / 64] >> port % 64 & 1))
                continue;
            const unsigned slot = plane->slot[sw][port];
            if (plane->neighbour[sw][port] != IBF_NO_SWITCH) {
                choices[i].slots[slot / 64] |= UINT64_C(1) << slot % 64;
            } else if (filler->fabric->ports[ibf_switch_port(filler->fabric, plane, sw, port)]
                           .peer != IBF_NONE) {
                choices[i].ends++;
                choices[i].end_port = (uint8_t)port;
            }
        }
    }
    return choices;
}

/* A target's group is that of its hosts' LIDs, or of its own if it has no host. */
static void fill_switch(Filler *filler, uint32_t sw, const uint16_t *lids,
                        const IbfRecordGroups *groups)
{
    const IbfPlane *plane = filler->plane;
    const unsigned words = filler->tables->groups.words;
    const uint8_t *entries = ibf_tables_row(filler->tables, sw);
    g_autofree Choice *choices = choices_new(filler, sw, groups ? groups->sets : NULL);
    for (uint32_t target = 0; target < plane->switch_count; target++) {
        const IbfSwitch *to = &plane->switches[target];
        const uint32_t first =
            to->column_count ? to->first_column : plane->destinations[to->self].column;
        uint64_t *group = ibf_port_group(filler->tables, plane, sw, target);
        for (uint32_t column = first; column < first + MAX(to->column_count, 1); column++) {
            const uint16_t lid = lids[column];
            const Choice *choice = &choices[groups && lid < groups->set_of->len
                                                ? g_array_index(groups->set_of, uint16_t, lid)
                                                : 0];
            const uint8_t port = entries[column];
            const bool onward = plane->neighbour[sw][port] != IBF_NO_SWITCH;
            const unsigned slot = plane->slot[sw][port];
            bool astray = choice->ends > 1 || (choice->ends && choice->end_port != port);
            for (unsigned w = 0; w < words; w++) {
                const uint64_t fixed = onward && slot / 64 == w ? UINT64_C(1) << slot % 64 : 0;
                const uint64_t bits = target == sw ? 0 : choice->slots[w] | fixed;
                astray |= target == sw && choice->slots[w];
                filler->has_choice |= (bits & ~fixed) != 0;
                filler->tables->groups.merged |= column > first && bits != group[w];
                group[w] |= bits;
            }
            if (astray && to->column_count)
                filler->astray = plane->switches[sw].node;
        }
    }
}

/* by_node has the groups of each switch, or NULL. */
static bool fill_plane(Filler *filler, const IbfRecordGroups *const *by_node, GError **error)
{
    const IbfPlane *plane = filler->plane;
    if (!ibf_tables_add_groups(filler->tables, plane, error))
        return false;
    g_autofree uint16_t *lids = ibf_plane_column_lids(plane);
    for (uint32_t sw = 0; sw < plane->switch_count; sw++)
        fill_switch(filler, sw, lids, by_node[plane->switches[sw].node]);

    if (!filler->has_choice)
        ibf_tables_drop_groups(filler->tables);
    return true;
}

static void report_unknown(IbfRouting *routing, const char *why, const char *name)
{
    ibf_findings_add(
        routing->findings, IBF_SEVERITY_UNDETERMINED, "adaptive-unknown",
        "adaptive routing is on, so paths are not fixed, and not all of them are known: %s%s", why,
        name);
}

bool ibf_record_fill_groups(const IbfRecord *record, const IbfFabric *fabric, IbfRouting *routing,
                            GError **error)
{
    g_autofree const IbfRecordGroups **by_node =
        g_new0(const IbfRecordGroups *, fabric->node_count + 1);
    bool on = false, has_choice = false;
    IBF_EACH (const IbfRecordGroups *, groups, record->groups) {
        if (by_node[groups->node])
            report_unknown(routing, "there are two dumps of the groups of ",
                           fabric->nodes[groups->node].name);
        by_node[groups->node] = groups;
        on |= groups->set_of->len > 0;
    }
    const char *sign = ibf_signs_of_adaptive(&record->signs);
    if (sign && !record->groups->len)
        report_unknown(routing, sign, ", and no ibdiagnet2.far gives the port groups");
    for (uint32_t p = 0; (on || (sign && record->groups->len)) && p < routing->graph->plane_count;
         p++) {
        const IbfPlane *plane = &routing->graph->planes[p];
        Filler filler = {
            .fabric = fabric, .plane = plane, .tables = &routing->tables[p], .astray = IBF_NONE};
        if (plane->switch_count && !fill_plane(&filler, by_node, error))
            return false;
        has_choice |= filler.has_choice;
        uint32_t sw = 0;
        while (sw < plane->switch_count && by_node[plane->switches[sw].node])
            sw++;
        if (sw < plane->switch_count)
            report_unknown(routing, "no port groups were recorded for ",
                           fabric->nodes[plane->switches[sw].node].name);
        if (filler.astray != IBF_NONE)
            report_unknown(routing, "a group leads to the wrong host, or past the right one, at ",
                           fabric->nodes[filler.astray].name);
    }
    if (on)
        ibf_findings_add(routing->findings, IBF_SEVERITY_NOTE, "adaptive-tables",
                         "adaptive routing is on, under which paths are not fixed; %s",
                         has_choice ? "every port of the recorded groups is followed"
                                    : "here no recorded group offers a second port");
    return true;
}
