/* What OpenSM's log, its configuration and other files beside the tables tell of them. */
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

/* The last sweep counts. */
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

/* The cells of a column of a db_csv or smdb section; the first cells if it has no such column. The
 * cells that are looked for have no comma in quotes before them. */
static GPtrArray *read_column(const IbfSource *source, const char *start, const char *title)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    IbfLines lines = {source->data, source->data + source->size, 0};
    IbfScan scan;
    do {
        if (!(lines.next = find(source, lines.next, SIZE_MAX, start)) ||
            !ibf_lines_next(&lines, &scan))
            return cells;
        scan.at += strlen(start);
    } while (!ibf_line_is_done(&scan));
    guint column = 0;
    for (bool titles = true; ibf_lines_next(&lines, &scan) && !ibf_take_words(&scan, "end_");
         titles = false) {
        g_autofree char *line = g_strndup(scan.at, (size_t)(scan.end - scan.at));
        g_auto(GStrv) row = g_strsplit(line, ",", -1);
        for (guint i = 0; row[i]; i++) {
            g_strstrip(row[i]);
            if (titles && g_ascii_strcasecmp(row[i], title) == 0)
                column = i;
            else if (!titles && i == column)
                g_ptr_array_add(cells, g_strdup(row[i]));
        }
    }
    return cells;
}

static bool read_database(IbfSigns *signs, const IbfSource *source)
{
    g_autoptr(GPtrArray) engines = read_column(source, "START_SM", "RoutingEngine");
    for (guint i = 0; i < engines->len; i++) {
        const char *name = engines->pdata[i];
        take_engines(signs, signs->conf_engines, source, (IbfScan){name, name + strlen(name)});
    }
    g_autoptr(GPtrArray) enabled = read_column(source, "START_AR_INFO", "e");
    for (guint i = 0; i < enabled->len && !signs->adaptive; i++)
        if (!g_str_equal(enabled->pdata[i], "0"))
            signs->adaptive = g_strdup_printf("%s lists switches under AR_INFO", source->name);
    return engines->len || enabled->len;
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
        static const char engine[] = "torus-2QoS";
        take_engines(signs, signs->conf_engines, source,
                     (IbfScan){engine, engine + strlen(engine)});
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
