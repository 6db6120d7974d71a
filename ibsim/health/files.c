/* Which host a file is of, and which of a host's files counts. */
#include "ibsim/health/files.h"

#include <string.h>

#include "ibsim/base/text/names.h"
#include "ibsim/health/host_report.h"

static IbfHostReport *report_of(const IbfReportFile *file)
{
    const IbfObserved *observed = file->observed;
    return observed && observed->reports->len ? &g_array_index(observed->reports, IbfHostReport, 0)
                                              : NULL;
}

typedef enum {
    SAME_HOST,
    OTHER_HOST,
    CANNOT_TELL,
} Sameness;

/* Ethernet ports tell too, since their GIDs come from MAC addresses. */
static Sameness compare_hosts(const IbfReportFile *a, const IbfReportFile *b)
{
    const char *first = report_of(a)->stated_host, *second = report_of(b)->stated_host;
    if (first && second)
        return ibf_name_equal(first, second) ? SAME_HOST : OTHER_HOST;
    bool both_tell = false;
    for (guint i = 0; i < a->observed->ports->len; i++) {
        const uint64_t guid = ibf_observed_port(a->observed, i)->guid;
        for (guint k = 0; guid && k < b->observed->ports->len; k++) {
            const uint64_t other = ibf_observed_port(b->observed, k)->guid;
            if (guid == other)
                return SAME_HOST;
            both_tell |= other != 0;
        }
    }
    return both_tell ? OTHER_HOST : CANNOT_TELL;
}

/* The digits of the last date in a text, and of a time that follows; or NULL. */
static char *date_in(const GRegex *dates, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(dates, text, 0, &match))
        return NULL;
    char *date = g_match_info_fetch(match, 1), *end = date;
    for (const char *c = date; *c; c++)
        if (g_ascii_isdigit(*c))
            *end++ = *c;
    *end = '\0';
    return date;
}

static int compare_dates(const GRegex *dates, const char *a, const char *b)
{
    g_autofree char *first = date_in(dates, a), *second = date_in(dates, b);
    return first && second ? strncmp(first, second, MIN(strlen(first), strlen(second))) : 0;
}

/* By their time stamps, else by the dates in their paths; 0 if neither tells. */
static int compare_times(const GRegex *dates, const IbfReportFile *a, const IbfReportFile *b)
{
    const char *first = report_of(a)->time, *second = report_of(b)->time;
    int order = 0;
    if (first && second) {
        g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
        g_autoptr(GDateTime) x = g_date_time_new_from_iso8601(first, utc);
        g_autoptr(GDateTime) y = g_date_time_new_from_iso8601(second, utc);
        order = x && y ? g_date_time_compare(x, y) : compare_dates(dates, first, second);
    }
    return order ? order : compare_dates(dates, a->name, b->name);
}

/* The folder so many steps above a file; NULL if the path has none there, or it is a date. */
static char *folder_above(const GRegex *dates, const char *path, unsigned steps)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    const unsigned count = g_strv_length(parts);
    const char *folder = steps < count ? parts[count - 1 - steps] : "";
    g_autofree char *date = g_ascii_isdigit(*folder) ? date_in(dates, folder) : NULL;
    return *folder && *folder != '.' && !date ? ibf_host_from_path(folder) : NULL;
}

/* How far up the nearest folder is in which the paths of a group differ, or 0. */
static unsigned steps_to_difference(const GRegex *dates, const GPtrArray *group)
{
    for (unsigned steps = 1; steps <= IBF_MAX_FOLDER_DEPTH; steps++) {
        g_autofree char *first =
            folder_above(dates, ((const IbfReportFile *)group->pdata[0])->name, steps);
        for (guint i = 1; first && i < group->len; i++) {
            g_autofree char *other =
                folder_above(dates, ((const IbfReportFile *)group->pdata[i])->name, steps);
            if (other && !ibf_name_equal(first, other))
                return steps;
        }
    }
    return 0;
}

static void rename_host(const IbfReportFile *file, const char *name)
{
    IbfObserved *observed = file->observed;
    const char *host = report_of(file)->host = ibf_observed_keep(observed, name);
    IBF_EACH (IbfObservedPort *, port, observed->ports) {
        g_autofree char *full = g_strconcat(host, port->name + strlen(port->system), NULL);
        port->name = ibf_observed_keep(observed, full);
        port->system = host;
    }
}

/* Files of one name that are not all of one host have a tool's name, as in n1/status.json. The
 * host's is then in the report, or is that of a folder. */
static void tell_apart(const GRegex *dates, const GPtrArray *group, bool by_folder)
{
    bool one_host = true;
    for (guint i = 1; i < group->len; i++)
        one_host &= compare_hosts(group->pdata[0], group->pdata[i]) == SAME_HOST;
    const unsigned steps = !one_host && by_folder ? steps_to_difference(dates, group) : 0;
    for (guint i = 0; i < group->len && !one_host; i++) {
        const IbfReportFile *file = group->pdata[i];
        g_autofree char *folder = steps ? folder_above(dates, file->name, steps) : NULL;
        const char *stated = report_of(file)->stated_host;
        if (stated || folder)
            rename_host(file, stated ? stated : folder);
    }
}

/* Arrays of the hosts' reports, by the name of their host or else of their folder. */
static GHashTable *group_reports(IbfReportFile *files, uint32_t count, bool by_host)
{
    GHashTable *groups = ibf_name_table_new(g_free, (GDestroyNotify)g_ptr_array_unref);
    for (IbfReportFile *file = files; file < files + count; file++) {
        if (!report_of(file))
            continue;
        g_autofree char *key =
            by_host ? g_strdup(report_of(file)->host) : g_path_get_dirname(file->name);
        if (!g_hash_table_contains(groups, key))
            g_hash_table_insert(groups, g_strdup(key), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(groups, key), file);
    }
    return groups;
}

/* A folder that holds the reports of other names too is no host's own. */
static bool have_own_folders(const GPtrArray *group, GHashTable *all)
{
    g_autoptr(GHashTable) seen = ibf_name_table_new(g_free, NULL);
    size_t reports = 0;
    for (guint i = 0; i < group->len; i++) {
        char *folder = g_path_get_dirname(((const IbfReportFile *)group->pdata[i])->name);
        const GPtrArray *inside = g_hash_table_lookup(all, folder);
        reports += g_hash_table_add(seen, folder) ? inside->len : 0;
    }
    return reports == group->len;
}

static void name_hosts(const GRegex *dates, IbfReportFile *files, uint32_t count)
{
    g_autoptr(GHashTable) groups = group_reports(files, count, true);
    g_autoptr(GHashTable) folders = group_reports(files, count, false);
    GHashTableIter each;
    g_hash_table_iter_init(&each, groups);
    for (void *group; g_hash_table_iter_next(&each, NULL, &group);)
        tell_apart(dates, group, have_own_folders(group, folders));
}

static void choose_latest(void *host G_GNUC_UNUSED, void *files, void *dates)
{
    const GPtrArray *group = files;
    const IbfReportFile *latest = group->pdata[0];
    for (guint i = 1; i < group->len; i++)
        if (compare_times(dates, group->pdata[i], latest) >= 0)
            latest = group->pdata[i];
    IBF_EACH_POINTER (IbfReportFile *, file, group) {
        if (file == latest)
            continue;
        const bool settled =
            g_str_equal(file->digest, latest->digest) ||
            (compare_hosts(file, latest) != OTHER_HOST && compare_times(dates, file, latest) < 0);
        file->use = settled ? IBF_FILE_SUPERSEDED : IBF_FILE_COLLIDES;
        file->other = latest->name;
    }
}

/* "gpu#" of "gpu017" */
static char *pattern_of(const char *host)
{
    GString *pattern = g_string_new(NULL);
    for (const char *c = host; *c && *c != '.'; c++)
        if (!g_ascii_isdigit(*c) || !g_ascii_isdigit(c[1]))
            g_string_append_c(pattern, g_ascii_isdigit(*c) ? '#' : *c);
    return g_string_free(pattern, FALSE);
}

/* Is it named like the hosts that have reported, though it is none of them? */
static bool names_silent_host(const char *path, GHashTable *hosts, GHashTable *patterns)
{
    g_autofree char *host = ibf_host_from_path(path);
    g_autofree char *pattern = host ? pattern_of(host) : NULL;
    if (host)
        host[strcspn(host, ".")] = '\0';
    return host && g_hash_table_contains(patterns, pattern) && !g_hash_table_contains(hosts, host);
}

/* What is left of a host that could not be reached is an empty file, or ssh's complaint. */
static void find_suspects(IbfReportFile *files, uint32_t count)
{
    g_autoptr(GHashTable) hosts = ibf_name_table_new(g_free, NULL);
    g_autoptr(GHashTable) patterns = ibf_name_table_new(g_free, NULL);
    for (const IbfReportFile *file = files; file < files + count; file++) {
        const char *host = report_of(file) ? report_of(file)->host : NULL;
        if (host) {
            g_hash_table_add(hosts, g_strndup(host, strcspn(host, ".")));
            g_hash_table_add(patterns, pattern_of(host));
        }
    }
    for (IbfReportFile *file = files; file < files + count; file++) {
        g_autofree char *folder = g_path_get_dirname(file->name);
        if (file->use == IBF_FILE_OTHER_KIND && (names_silent_host(file->name, hosts, patterns) ||
                                                 names_silent_host(folder, hosts, patterns)))
            file->use = IBF_FILE_SUSPECT;
    }
}

void ibf_report_files_settle(IbfReportFile *files, uint32_t count)
{
    g_autoptr(GRegex) dates = g_regex_new(
        "^(?:.*\\D)?(20\\d\\d-?[01]\\d-?[0-3]\\d(?:[-_T /]?\\d\\d(?:[-:]?\\d\\d){1,2})?)",
        G_REGEX_RAW, 0, NULL);
    name_hosts(dates, files, count);
    g_autoptr(GHashTable) groups = group_reports(files, count, true);
    g_hash_table_foreach(groups, choose_latest, dates);
    find_suspects(files, count);
}
