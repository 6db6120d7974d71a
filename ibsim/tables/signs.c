/* What OpenSM's log, its configuration and other files beside the tables tell of them. */
#include "ibsim/base/text/names.h"
#include "ibsim/formats/dump/sections.h"
#include "ibsim/tables/parts.h"

enum {
    HEAD_SIZE = 4096,
    MAX_CONF_SIZE = 1 << 20,
};

static void note_engine(IbfSigns *signs, IbfSign sign, const IbfSource *source, const char *name)
{
    g_autofree char *shown = g_utf8_make_valid(name, -1);
    if (!signs->where[sign])
        signs->where[sign] = g_strdup_printf("%s names the engine %s", source->name, shown);
}

/* The list has names between commas or blanks. Those that stock OpenSM lacks are NVIDIA's. */
static void take_engines(IbfSigns *signs, bool from_log, const IbfSource *source, IbfScan list)
{
    static const char *const by_sl[] = {"lash", "dfsssp", "nue", NULL};
    static const char *const by_port[] = {"torus-2QoS", "ar_torus", "dfp", "dfp2", "kdor-hc", NULL};
    static const char *const adaptive[] = {"dfp", "dfp2", "kdor-hc", NULL};
    g_autofree char *text = g_strndup(list.at, (size_t)(list.end - list.at));
    text[strcspn(text, "#")] = '\0';
    g_auto(GStrv) names = g_strsplit_set(text, ", \t\"'", -1);
    for (char **name = names; *name; name++) {
        signs->turns_lanes |= ibf_name_is_among(*name, by_port);
        if (ibf_name_is_among(*name, by_sl) || ibf_name_is_among(*name, by_port))
            note_engine(signs, from_log ? IBF_SIGN_LOG_LANES : IBF_SIGN_CONF_LANES, source, *name);
        if (g_str_has_prefix(*name, "ar_") || ibf_name_is_among(*name, adaptive))
            note_engine(signs, from_log ? IBF_SIGN_LOG_ADAPTIVE : IBF_SIGN_CONF_ADAPTIVE, source,
                        *name);
    }
}

static const char *find(const IbfSource *source, const char *from, size_t most, const char *text)
{
    return memmem(from, MIN(most, (size_t)(source->data + source->size - from)), text,
                  strlen(text));
}

/* The subnet manager's last sweep counts. */
static bool read_log(IbfSigns *signs, const IbfSource *source)
{
    const char *last = NULL;
    for (const char *at = source->data;
         (at = find(source, at, SIZE_MAX, " tables configured on all switches")); at++)
        last = at;
    if (!last)
        return false;
    const char *name = last;
    while (name > source->data && g_ascii_isgraph(name[-1]))
        name--;
    take_engines(signs, true, source, (IbfScan){name, last});
    return signs->has_log = true;
}

/* The last setting counts. */
static bool read_conf(IbfSigns *signs, const IbfSource *source)
{
    IbfScan last = {0};
    IbfLines lines = ibf_lines_of(source);
    for (IbfScan scan; ibf_lines_next(&lines, &scan);)
        if (ibf_take_words(&scan, "routing_engine") && scan.at < scan.end &&
            g_ascii_isspace(*scan.at))
            last = scan;
    if (last.at)
        take_engines(signs, false, source, last);
    return last.at != NULL;
}

/* An ibdiagnet2.db_csv, or the smdb file of NVIDIA's subnet manager. */
typedef struct {
    IbfSigns *signs;
    const IbfSource *source;
    bool has_rows;
} Database;

static void read_manager_row(void *data, const IbfSectionRow *row)
{
    Database *database = data;
    database->has_rows = true;
    if (row->cells[0])
        take_engines(database->signs, false, database->source, ibf_scan_of(row->cells[0]));
}

static void read_adaptive_row(void *data, const IbfSectionRow *row)
{
    Database *database = data;
    database->has_rows = true;
    if (!database->signs->where[IBF_SIGN_ADAPTIVE] && g_strcmp0(row->cells[0], "0") != 0)
        database->signs->where[IBF_SIGN_ADAPTIVE] =
            g_strdup_printf("%s lists switches under AR_INFO", database->source->name);
}

static bool read_database(IbfSigns *signs, const IbfSource *source)
{
    static const char *const engine[] = {"RoutingEngine|#1", NULL}, *const on[] = {"e|#1", NULL};
    static const IbfSection sections[] = {
        {"SM", engine, 1, read_manager_row}, {"AR_INFO", on, 1, read_adaptive_row}, {0}};
    Database database = {signs, source, false};
    g_auto(IbfProblems) ignored = {.file = source->name};
    ibf_sections_read(source, sections, &database, &ignored, NULL);
    return database.has_rows;
}

/* subnet.lst tags the master's port "SW-SM" or "CA-SM". */
static bool read_manager(IbfSigns *signs, const IbfSource *source)
{
    const char *tag = find(source, source->data, SIZE_MAX, "-SM Ports:");
    IbfScan scan = {tag, tag ? ibf_line_end(tag, source->data + source->size) : NULL};
    if (!tag || !ibf_take_past(&scan, "portguid:"))
        return false;
    g_autofree char *digits = g_strndup(scan.at, (size_t)(scan.end - scan.at));
    signs->manager = g_ascii_strtoull(digits, NULL, 16);
    return true;
}

/* ibdiagnet writes some files whether or not it has anything to put in them. */
static bool has_rows(const IbfSource *source)
{
    IbfLines lines = ibf_lines_of(source);
    for (IbfScan scan; ibf_lines_next(&lines, &scan);)
        if (!ibf_line_is_done(&scan) && !ibf_take_words(&scan, "file version"))
            return true;
    return false;
}

static bool is_named(const IbfSource *source, const char *endings)
{
    g_autofree char *pattern = g_strdup_printf("(%s)(\\.(txt|gz|bz2|xz|zst))*$", endings);
    return g_regex_match_simple(pattern, source->name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool ibf_signs_read(IbfSigns *signs, const IbfSource *source)
{
    if (is_named(source, "\\.ar|\\.far|\\.far_flid|\\.plft")) {
        if (has_rows(source) && is_named(source, "\\.plft"))
            signs->where[IBF_SIGN_PRIVATE_TABLES] = g_strdup(source->name);
        else if (has_rows(source))
            signs->where[IBF_SIGN_ADAPTIVE] = g_strdup_printf("%s is a dump of it", source->name);
        return true;
    }
    /* A file of lanes with no byte in it is what a failed export leaves. */
    const bool of_lanes = is_named(source, "\\.psl|\\.slvl|sl2vl(\\.dump)?|path-records\\.dump");
    if (of_lanes || is_named(source, "fdbs|fts(\\.dump)?|guid2lid")) {
        if (has_rows(source) || (of_lanes && !source->size))
            signs->where[IBF_SIGN_UNREAD] = g_strdup(source->name);
        return true;
    }
    if (is_named(source, "opensm-torus\\.dump")) {
        take_engines(signs, false, source, ibf_scan_of("torus-2QoS"));
        return true;
    }
    if (find(source, source->data, HEAD_SIZE, " NodeGUID:"))
        return read_manager(signs, source);
    if (find(source, source->data, HEAD_SIZE, "START_") || is_named(source, "db_csv|smdb\\.dump"))
        return read_database(signs, source);
    const bool small = source->size <= MAX_CONF_SIZE;
    return ((small || find(source, source->data, HEAD_SIZE, " -> ")) && read_log(signs, source)) ||
           (small && read_conf(signs, source));
}

void ibf_signs_merge(IbfSigns *signs, IbfSigns *more)
{
    for (IbfSign sign = 0; sign < IBF_SIGN_COUNT; sign++)
        if (!signs->where[sign])
            signs->where[sign] = g_steal_pointer(&more->where[sign]);
    signs->has_log |= more->has_log;
    signs->turns_lanes |= more->turns_lanes;
    signs->manager = signs->manager ? signs->manager : more->manager;
    ibf_signs_clear(more);
}

void ibf_signs_clear(IbfSigns *signs)
{
    for (IbfSign sign = 0; sign < IBF_SIGN_COUNT; sign++)
        g_clear_pointer(&signs->where[sign], g_free);
}

/* A configured engine may have declined the fabric, and the log tells which one ran. */
const char *ibf_signs_of_lanes(const IbfSigns *signs)
{
    return signs->where[signs->has_log ? IBF_SIGN_LOG_LANES : IBF_SIGN_CONF_LANES];
}

/* Adaptive routing may be set up after the engine that the log names, so any sign counts. */
const char *ibf_signs_of_adaptive(const IbfSigns *signs)
{
    return signs->where[IBF_SIGN_ADAPTIVE]       ? signs->where[IBF_SIGN_ADAPTIVE]
           : signs->where[IBF_SIGN_LOG_ADAPTIVE] ? signs->where[IBF_SIGN_LOG_ADAPTIVE]
                                                 : signs->where[IBF_SIGN_CONF_ADAPTIVE];
}
