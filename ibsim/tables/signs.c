/* What OpenSM's log, its configuration and other files beside the tables tell of them. */
#include "ibsim/formats/dump/sections.h"
#include "ibsim/tables/parts.h"

enum {
    HEAD_SIZE = 4096,
    MAX_CONF_SIZE = 1 << 20,
    LANES = 0, /* places in the lists of engines */
    ADAPTIVE = 1,
};

static bool is_among(const char *name, const char *const *names)
{
    for (; *names; names++)
        if (g_ascii_strcasecmp(name, *names) == 0)
            return true;
    return false;
}

/* The list has names between commas or blanks. Those that stock OpenSM lacks are NVIDIA's. */
static void take_engines(IbfSigns *signs, char **found, const IbfSource *source, IbfScan list)
{
    static const char *const by_sl[] = {"lash", "dfsssp", "nue", NULL};
    static const char *const by_port[] = {"torus-2QoS", "ar_torus", "dfp", "dfp2", "kdor-hc", NULL};
    static const char *const adaptive[] = {"dfp", "dfp2", "kdor-hc", NULL};
    g_autofree char *text = g_strndup(list.at, (size_t)(list.end - list.at));
    text[strcspn(text, "#")] = '\0';
    g_auto(GStrv) names = g_strsplit_set(text, ", \t\"'", -1);
    for (char **name = names; *name; name++) {
        signs->turns_lanes |= is_among(*name, by_port);
        const bool is[] = {
            [LANES] = is_among(*name, by_sl) || is_among(*name, by_port),
            [ADAPTIVE] = g_str_has_prefix(*name, "ar_") || is_among(*name, adaptive),
        };
        for (size_t i = 0; i < G_N_ELEMENTS(is); i++) {
            g_autofree char *shown = is[i] ? g_utf8_make_valid(*name, -1) : NULL;
            if (is[i] && !found[i])
                found[i] = g_strdup_printf("%s names the engine %s", source->name, shown);
        }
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
    take_engines(signs, signs->log_engines, source, (IbfScan){name, last});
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
        take_engines(signs, signs->conf_engines, source, last);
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
        take_engines(database->signs, database->signs->conf_engines, database->source,
                     ibf_scan_of(row->cells[0]));
}

static void read_adaptive_row(void *data, const IbfSectionRow *row)
{
    Database *database = data;
    database->has_rows = true;
    if (!database->signs->adaptive && g_strcmp0(row->cells[0], "0") != 0)
        database->signs->adaptive =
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
            signs->private_tables = g_strdup(source->name);
        else if (has_rows(source))
            signs->adaptive = g_strdup_printf("%s is a dump of it", source->name);
        return true;
    }
    /* A file of lanes with no byte in it is what a failed export leaves. */
    const bool of_lanes = is_named(source, "\\.psl|\\.slvl|sl2vl(\\.dump)?|path-records\\.dump");
    if (of_lanes || is_named(source, "fdbs|fts(\\.dump)?|guid2lid")) {
        if (has_rows(source) || (of_lanes && !source->size))
            signs->unread = g_strdup(source->name);
        return true;
    }
    if (is_named(source, "opensm-torus\\.dump")) {
        take_engines(signs, signs->conf_engines, source, ibf_scan_of("torus-2QoS"));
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

static void move_text(char **to, char **from)
{
    if (!*to)
        *to = g_steal_pointer(from);
    g_clear_pointer(from, g_free);
}

void ibf_signs_merge(IbfSigns *signs, IbfSigns *more)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signs->log_engines); i++) {
        move_text(&signs->log_engines[i], &more->log_engines[i]);
        move_text(&signs->conf_engines[i], &more->conf_engines[i]);
    }
    move_text(&signs->adaptive, &more->adaptive);
    move_text(&signs->private_tables, &more->private_tables);
    move_text(&signs->unread, &more->unread);
    signs->has_log |= more->has_log;
    signs->turns_lanes |= more->turns_lanes;
    signs->manager = signs->manager ? signs->manager : more->manager;
}

void ibf_signs_clear(IbfSigns *signs)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signs->log_engines); i++) {
        g_free(signs->log_engines[i]);
        g_free(signs->conf_engines[i]);
    }
    g_free(signs->adaptive);
    g_free(signs->private_tables);
    g_free(signs->unread);
}

/* A configured engine may have declined the fabric, and the log tells which one ran. */
const char *ibf_signs_of_lanes(const IbfSigns *signs)
{
    return (signs->has_log ? signs->log_engines : signs->conf_engines)[LANES];
}

/* Adaptive routing may be set up after the engine that the log names, so any sign counts. */
const char *ibf_signs_of_adaptive(const IbfSigns *signs)
{
    return signs->adaptive                ? signs->adaptive
           : signs->log_engines[ADAPTIVE] ? signs->log_engines[ADAPTIVE]
                                          : signs->conf_engines[ADAPTIVE];
}
