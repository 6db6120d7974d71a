#include "ibsim/health/observed.h"

#include <string.h>

#include "ibsim/base/error.h"
#include "ibsim/base/machine.h"
#include "ibsim/base/text/json.h"
#include "ibsim/base/text/text.h"
#include "ibsim/health/files.h"
#include "ibsim/health/host_report.h"
#include "ibsim/health/scan.h"

enum {
    STEPS_A_FILE = 200000,
};

static void clear_file(void *data)
{
    IbfReportFile *file = data;
    g_free(file->name);
    g_free(file->digest);
    ibf_observed_free(file->observed);
    g_clear_error(&file->error);
}

/* Inside a folder, only what cannot block or loop is taken: plain files and real folders. */
static bool list_files(GArray *files, const char *directory, const char *name, unsigned depth,
                       GError **error)
{
    g_autofree char *path = ibf_path_in(directory, name);
    IbfReportFile file = {.in_folder = depth > 0};
    if (strcmp(name, "-") == 0 || !g_file_test(path, G_FILE_TEST_IS_DIR)) {
        if (depth && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_set_error(&file.error, IBF_ERROR, IBF_ERROR_INPUT, "%s: not a plain file", name);
    } else if (depth > IBF_MAX_FOLDER_DEPTH ||
               (depth && g_file_test(path, G_FILE_TEST_IS_SYMLINK))) {
        g_set_error(&file.error, IBF_ERROR, IBF_ERROR_INPUT,
                    "%s: a link to a folder, or more than %d folders deep", name,
                    IBF_MAX_FOLDER_DEPTH);
    } else {
        g_autoptr(GPtrArray) entries = ibf_folder_list(path, depth ? &file.error : error);
        for (guint i = 0; entries && i < entries->len; i++) {
            g_autofree char *entry =
                g_build_filename(name, strrchr(entries->pdata[i], '/') + 1, NULL);
            list_files(files, directory, entry, depth + 1, NULL);
        }
        file.is_empty_folder = depth && entries && !entries->len;
        file.use = file.is_empty_folder ? IBF_FILE_OTHER_KIND : IBF_FILE_USED;
        if (!file.error && !file.is_empty_folder)
            return entries != NULL;
    }
    file.name = g_strdup(name);
    g_array_append_val(files, file);
    return true;
}

static bool looks_like_json(const IbfSource *source)
{
    g_auto(IbfText) head;
    ibf_text_init_head(&head, source);
    const char *brace = head.buffer + strspn(head.buffer, " \t\r\n\xEF\xBB\xBF");
    return *brace == '{' && strchr("\"}", brace[1 + strspn(brace + 1, " \t\r\n")]);
}

/* Has this text the words of a report, or of a tool that shows a port's state? */
static bool tells_of_ports(const IbfSource *source)
{
    static const char *const signs[] = {"\"rdma\"",        "'rdma'",      "phys_state",
                                        "Physical state:", "phys state:", "link_layer",
                                        "START_PORTS"};
    g_auto(IbfText) head;
    ibf_text_init_head(&head, source);
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (strstr(head.buffer, signs[i]))
            return true;
    return false;
}

/* Leaves both of the file's results NULL for one of another kind, such as ibdiagnet's log. */
static void read_file(IbfReportFile *file, const IbfReadOptions *options)
{
    g_autoptr(IbfSource) source = ibf_source_open(options->directory, file->name, &file->error);
    if (!source)
        return;
    g_autoptr(IbfObserved) observed = ibf_observed_new();
    g_autofree char *base = g_path_get_basename(file->name);
    bool done = false;
    const bool is_json = looks_like_json(source);
    if (!is_json && ibf_format_recognise(source) == &ibf_format_db_csv)
        done = ibf_observed_read_scan(observed, source, options, &file->error);
    else if (is_json || strstr(base, ".json"))
        done = ibf_observed_read_report(observed, source, &file->error);
    else if (!file->in_folder)
        g_set_error(&file->error, IBF_ERROR, IBF_ERROR_INPUT,
                    "%s:1: this is neither a host's RDMA report in JSON nor an ibdiagnet2.db_csv",
                    source->name);
    else
        file->use = !g_str_has_prefix(base, "ibdiagnet") && tells_of_ports(source)
                        ? IBF_FILE_SUSPECT
                        : IBF_FILE_OTHER_KIND;
    if (done && observed->reports->len)
        file->digest = g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)source->data,
                                                   source->size);
    if (done)
        file->observed = g_steal_pointer(&observed);
}

static void append(GArray *to, const GArray *from)
{
    g_array_append_vals(to, from->data, from->len);
}

static void merge(IbfObserved *all, IbfObserved *one)
{
    const uint32_t report = all->reports->len, first_port = all->ports->len;
    for (guint i = 0; i < one->reports->len; i++) {
        g_array_index(one->reports, IbfHostReport, i).first_port = first_port;
        g_array_index(one->reports, IbfHostReport, i).first_test = all->tests->len;
    }
    IBF_EACH (IbfObservedPort *, port, one->ports) {
        port->report += port->report == IBF_NONE ? 0 : report;
        port->peer += port->peer == IBF_NONE ? 0 : first_port;
    }
    for (guint i = 0; i < one->tests->len; i++)
        g_array_index(one->tests, IbfObservedTest, i).report = report;
    for (guint i = 0; i < one->counters->len; i++)
        g_array_index(one->counters, IbfObservedCounter, i).port += first_port;
    append(all->reports, one->reports);
    append(all->ports, one->ports);
    append(all->tests, one->tests);
    append(all->counters, one->counters);
    append(all->socket_direct, one->socket_direct);
    append(all->aggregation_nodes, one->aggregation_nodes);
    all->scan_count += one->scan_count;
    ibf_findings_extend(all->findings, one->findings);
    g_ptr_array_extend_and_steal(all->string_chunks, g_steal_pointer(&one->string_chunks));
}

static void report_collision(IbfFindings *findings, const IbfReportFile *file)
{
    json_t *evidence =
        ibf_findings_add(findings, IBF_SEVERITY_UNDETERMINED, "colliding-reports",
                         "%s is left out: %s is of a host '%s' too, but has other adapters or is "
                         "not known to be later; give each host one file, named after it",
                         file->name, file->other, ibf_observed_report(file->observed, 0)->host);
    json_object_set_new(evidence, "files",
                        json_pack("[o, o]", ibf_json_text(file->name), ibf_json_text(file->other)));
}

static IbfObserved *merge_files(const GArray *files)
{
    IbfObserved *all = ibf_observed_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new(), suspects = g_ptr_array_new(),
                         superseded = g_ptr_array_new();
    IBF_EACH (const IbfReportFile *, file, files) {
        if (file->error)
            json_object_set_new(ibf_findings_add(all->findings, IBF_SEVERITY_UNDETERMINED,
                                                 "unreadable", "%s", file->error->message),
                                "file", ibf_json_text(file->name));
        else if (file->use == IBF_FILE_USED)
            merge(all, file->observed);
        else if (file->use == IBF_FILE_COLLIDES)
            report_collision(all->findings, file);
        else if (file->use == IBF_FILE_SUPERSEDED)
            g_ptr_array_add(superseded, file->name);
        else if (file->use == IBF_FILE_SUSPECT)
            g_ptr_array_add(suspects, file->name);
        else if (!file->is_empty_folder)
            g_ptr_array_add(others, file->name);
    }
    ibf_note_names(all->findings, IBF_SEVERITY_UNDETERMINED, "not-a-report", "file", suspects,
                   "probably meant as a host's report, but with no JSON to read");
    ibf_note_names(all->findings, IBF_SEVERITY_NOTE, "passed-over", "file", others,
                   "of another kind passed over");
    ibf_note_names(all->findings, IBF_SEVERITY_NOTE, "superseded", "file", superseded,
                   "passed over for a later report of the same host");
    return all;
}

/* A path that the user gave must be there, and some file must be good. */
static bool check_files(const GArray *files, const char *first_path, GError **error)
{
    g_autoptr(GString) causes = g_string_new(NULL);
    bool any_good = false;
    for (guint i = 0, shown = 0; i < files->len; i++) {
        const IbfReportFile *file = &g_array_index(files, IbfReportFile, i);
        any_good |= file->observed != NULL;
        if (file->error && file->error->code == IBF_ERROR_IO && !file->in_folder)
            return ibf_set_error(error, IBF_ERROR_IO, "%s", file->error->message);
        if (file->error && shown++ < IBF_MAX_PROBLEMS)
            g_string_append_printf(causes, "%s%s", causes->len ? "\n" : "", file->error->message);
    }
    if (!causes->len)
        g_string_printf(causes, "%s: holds no RDMA report and no ibdiagnet2.db_csv", first_path);
    return any_good || ibf_set_error(error, IBF_ERROR_INPUT, "%s", causes->str);
}

IbfObserved *ibf_observed_read(const GPtrArray *paths, const IbfReadOptions *options,
                               unsigned threads, GError **error)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(IbfReportFile));
    g_array_set_clear_func(files, clear_file);
    for (guint i = 0; i < paths->len; i++)
        if (!list_files(files, options->directory, paths->pdata[i], 0, error))
            return NULL;
    IbfReportFile *const list = (IbfReportFile *)files->data;
    const guint count = files->len;
    G_GNUC_UNUSED const int workers = ibf_thread_count(threads, (uint64_t)count * STEPS_A_FILE);
    IBF_PARALLEL(workers, for schedule(dynamic, 8))
        for (guint i = 0; i < count; i++)
            if (!list[i].error && !list[i].is_empty_folder)
                read_file(&list[i], options);
    if (!check_files(files, paths->len ? paths->pdata[0] : "", error))
        return NULL;
    ibf_report_files_settle(list, count);
    return merge_files(files);
}
