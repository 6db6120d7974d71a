#include "ibsim/tables/record.h"

#include "ibsim/base/machine.h"
#include "ibsim/base/text/json.h"
#include "ibsim/base/text/text.h"
#include "ibsim/tables/parts.h"

enum {
    STEPS_PER_FILE = 20000, /* to open and recognise one */
    NAMES_SHOWN = 5,
};

static void clear_file(void *data)
{
    ibf_source_free(((IbfRecordFile *)data)->source);
}

static void clear_table(void *data)
{
    g_free(((IbfRecordTable *)data)->ports);
}

static IbfRecord *new_record(const IbfFabric *fabric, unsigned threads)
{
    IbfRecord *record = g_new(IbfRecord, 1);
    *record = (IbfRecord){
        .files = g_array_new(FALSE, FALSE, sizeof(IbfRecordFile)),
        .tables = g_array_new(FALSE, FALSE, sizeof(IbfRecordTable)),
        .private_tables = g_array_new(FALSE, FALSE, sizeof(IbfRecordTable)),
        .groups = g_array_new(FALSE, FALSE, sizeof(IbfRecordGroups)),
        .manager = IBF_NONE,
        .guessed = g_array_new(FALSE, FALSE, sizeof(IbfPortId)),
        .nodes = ibf_number_table_new(),
        .ports = ibf_number_table_new(),
        .findings = ibf_findings_new(),
        .threads = threads,
    };
    g_array_set_clear_func(record->files, clear_file);
    g_array_set_clear_func(record->tables, clear_table);
    g_array_set_clear_func(record->private_tables, clear_table);
    g_array_set_clear_func(record->groups, ibf_record_groups_clear);
    for (IbfNodeId node = 0; node < fabric->node_count; node++)
        ibf_number_index_add(record->nodes, fabric->nodes[node].guid, node);
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        if (ibf_port_needs_lid(fabric, port))
            ibf_number_index_add(record->ports, fabric->ports[port].guid, port);
    return record;
}

void ibf_record_free(IbfRecord *record)
{
    if (!record)
        return;
    g_array_unref(record->tables);
    g_array_unref(record->private_tables);
    g_array_unref(record->groups);
    g_array_unref(record->guessed);
    ibf_signs_clear(&record->signs);
    g_array_unref(record->files);
    g_hash_table_unref(record->nodes);
    g_hash_table_unref(record->ports);
    ibf_findings_free(record->findings);
    g_free(record);
}

/* Takes the source, which the user named. */
static bool add_source(IbfRecord *record, IbfSource *source, GError **error)
{
    if (!source)
        return false;
    const IbfRecordFile file = {source, ibf_record_recognise(source), false};
    g_array_append_val(record->files, file);
    /* OpenSM leaves opensm.mcfdbs empty if there is no multicast group. */
    if (file.kind == IBF_RECORD_EMPTY)
        ibf_findings_add(record->findings, IBF_SEVERITY_NOTE, "empty-file", "%s holds no rows",
                         source->name);
    if (file.kind != IBF_RECORD_UNKNOWN && file.kind != IBF_RECORD_EMPTY)
        return true;
    IbfSigns signs = {0};
    const bool tells = ibf_signs_read(&signs, source) && !signs.where[IBF_SIGN_UNREAD];
    ibf_signs_merge(&record->signs, &signs);
    if (tells || file.kind == IBF_RECORD_EMPTY)
        return true;
    const IbfSource head = {
        .name = source->name, .data = source->data, .size = MIN(source->size, 1 << 16)};
    g_auto(IbfText) text = {0};
    return ibf_text_init(&text, &head, error) &&
           ibf_set_error(
               error, IBF_ERROR_INPUT,
               "%s:1: not a dump of tables: expected the output of ibroute or dump_fts, "
               "opensm-lfts.dump, .fdbs, .mcfdbs, .far, path SLs, SL-to-VL tables or guid2lid",
               source->name);
}

static void report_others(IbfRecord *record, const char *folder, json_t *names)
{
    g_autofree char *list = ibf_json_first_few(names, NAMES_SHOWN, json_array_size(names), "");
    g_autofree char *name = g_utf8_make_valid(folder, -1);
    json_object_set(ibf_findings_add(record->findings, IBF_SEVERITY_NOTE, "files-passed-over",
                                     "%s: no tables in %s", name, list),
                    "files", names);
}

static bool add_folder(IbfRecord *record, const char *directory, const char *path, GError **error)
{
    g_autofree char *folder = ibf_path_in(directory, path);
    g_autoptr(GPtrArray) paths = ibf_folder_list(folder, error);
    if (!paths)
        return false;
    g_autofree IbfRecordFile *files = g_new0(IbfRecordFile, paths->len + 1);
    g_autofree GError **errors = g_new0(GError *, paths->len + 1);
    g_autofree IbfSigns *signs = g_new0(IbfSigns, paths->len + 1);
    const uint64_t steps = (uint64_t)paths->len * STEPS_PER_FILE;
    IBF_PARALLEL (ibf_thread_count(record->threads, steps), for schedule(dynamic))
        for (guint i = 0; i < paths->len; i++) {
            /* Opening a pipe or a device could wait for ever. */
            if (!g_file_test(paths->pdata[i], G_FILE_TEST_IS_REGULAR))
                continue;
            g_autofree char *name = g_path_get_basename(paths->pdata[i]);
            g_autofree char *shown = g_build_filename(path, name, NULL);
            IbfSource *source = ibf_source_open(directory, shown, &errors[i]);
            files[i].kind = source ? ibf_record_recognise(source) : IBF_RECORD_UNKNOWN;
            if (source &&
                (files[i].kind == IBF_RECORD_UNKNOWN || files[i].kind == IBF_RECORD_EMPTY))
                ibf_signs_read(&signs[i], source);
            if (files[i].kind == IBF_RECORD_UNKNOWN)
                ibf_source_free(source);
            else
                files[i].source = source;
        }
    g_autoptr(json_t) others = json_array();
    bool opened = true;
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        if (files[i].source)
            g_array_append_val(record->files, files[i]);
        else if (!errors[i])
            json_array_append_new(others, ibf_json_text(name));
        else
            g_propagate_error(opened ? error : NULL, errors[i]);
        opened &= !errors[i];
        ibf_signs_merge(&record->signs, &signs[i]);
    }
    if (json_array_size(others))
        report_others(record, path, others);
    return opened;
}

/* `what` names the files in a message. */
static bool read_tables(IbfRecord *record, const IbfFabric *fabric, const char *what,
                        GError **error)
{
    if (!ibf_record_read_unicast(record, fabric, error))
        return false;
    ibf_record_read_groups(record, fabric);
    if (record->signs.where[IBF_SIGN_UNREAD])
        ibf_findings_add(record->findings, IBF_SEVERITY_UNDETERMINED, "file-not-read",
                         "%s has the name of a dump of tables, but is empty or in no known form",
                         record->signs.where[IBF_SIGN_UNREAD]);
    /* The file maps ports to tables, so it has rows even where every switch has only table 0. */
    if (record->signs.where[IBF_SIGN_PRIVATE_TABLES] && !record->numbers_tables)
        ibf_findings_add(record->findings, IBF_SEVERITY_UNDETERMINED, "private-tables",
                         "%s is about private tables (PLFT), and the tables that were read do not "
                         "say which of those they are",
                         record->signs.where[IBF_SIGN_PRIVATE_TABLES]);
    const uint64_t manager = fabric->manager_guid ? fabric->manager_guid : record->signs.manager;
    if (manager)
        record->manager = ibf_record_port(record, manager);
    const IbfNode *sw = fabric->nodes, *end = sw + fabric->node_count;
    while (sw < end && sw->kind != IBF_NODE_SWITCH)
        sw++;
    if (record->tables->len || sw == end)
        return true;
    g_autofree char *name = g_utf8_make_valid(what, -1);
    if (!ibf_findings_find(record->findings, "table-of-unknown-node"))
        return ibf_set_error(error, IBF_ERROR_INPUT, "%s: no unicast forwarding table is there",
                             name);
    return ibf_set_error(
        error, IBF_ERROR_INPUT, "%s: no table has the GUID of a switch of the fabric%s", name,
        sw->guid_made_up ? ", whose GUIDs are made up; use a dump of the real fabric"
                         : "; they are of another fabric");
}

IbfRecord *ibf_record_read(const IbfFabric *fabric, const char *directory, const char *const *paths,
                           unsigned threads, GError **error)
{
    g_autoptr(IbfRecord) record = new_record(fabric, threads);
    for (const char *const *path = paths; *path; path++) {
        g_autofree char *full = ibf_path_in(directory, *path);
        if (g_file_test(full, G_FILE_TEST_IS_DIR)
                ? !add_folder(record, directory, *path, error)
                : !add_source(record, ibf_source_open(directory, *path, error), error))
            return NULL;
    }
    g_autofree char *what = g_strjoinv(", ", (char **)paths);
    return read_tables(record, fabric, what, error) ? g_steal_pointer(&record) : NULL;
}

IbfRouting *ibf_record_routing(const IbfRecord *record, const IbfFabric *fabric, GError **error)
{
    g_autoptr(IbfRouting) routing = ibf_routing_new(fabric, "recorded", error);
    if (!routing || !ibf_record_fill_entries(record, fabric, routing, error) ||
        !ibf_record_fill_multicast(record, fabric, routing, error) ||
        !ibf_record_fill_lanes(record, fabric, routing, error) ||
        !ibf_record_fill_groups(record, fabric, routing, error))
        return NULL;
    routing->recorded = true;
    routing->manager = record->manager;
    ibf_findings_extend(routing->findings, record->findings);
    return g_steal_pointer(&routing);
}

IbfRouting *ibf_routing_read(IbfFabric *fabric, const char *const *paths, unsigned threads,
                             GError **error)
{
    g_autoptr(IbfRecord) record = ibf_record_read(fabric, NULL, paths, threads, error);
    return record && ibf_record_settle_lids(record, fabric, IBF_NONE, -1, error)
               ? ibf_record_routing(record, fabric, error)
               : NULL;
}
