#include "ibsim/formats/faults.h"

#include <math.h>

#include "ibsim/base/arrays.h"
#include "ibsim/base/error.h"
#include "ibsim/base/text/json.h"
#include "ibsim/base/text/names.h"

enum {
    MAX_FILE_SIZE = 256 << 20,
    MAX_DAY = 100000, /* a later time is probably in seconds */
};

static void clear_class(void *data)
{
    g_free(((IbfFaultClass *)data)->level);
    g_free(((IbfFaultClass *)data)->name);
}

static json_t *start_log(IbfFaultLog *log, const IbfSource *source, GError **error)
{
    *log = (IbfFaultLog){.classes = g_array_new(FALSE, FALSE, sizeof(IbfFaultClass)),
                         .faults = g_array_new(FALSE, FALSE, sizeof(IbfFault)),
                         .names = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(log->classes, clear_class);
    return ibf_json_read(source, MAX_FILE_SIZE, error);
}

void ibf_fault_log_clear(IbfFaultLog *log)
{
    g_clear_pointer(&log->classes, g_array_unref);
    g_clear_pointer(&log->faults, g_array_unref);
    g_clear_pointer(&log->names, g_ptr_array_unref);
}

static void add_class(IbfFaultLog *log, const char *level, const char *name, uint32_t count)
{
    const IbfFaultClass class = {g_strdup(level), g_strdup(name),
                                 ibf_fault_class_takes(level, name), count, 0};
    g_array_append_val(log->classes, class);
}

typedef struct {
    double time;
    const char *server, *level, *class, *detail;
    bool starts;
} Event;

/* The text belongs to the parsed file, which is this reader's own. */
static const char *trimmed(const json_t *object, const char *key)
{
    char *text = (char *)json_string_value(json_object_get(object, key));
    return text ? g_strstrip(text) : "";
}

static const char *read_event(const json_t *entry, Event *event)
{
    const json_t *time = json_object_get(entry, "event_time");
    const json_t *type = json_object_get(entry, "fault_type");
    const char *edge = trimmed(entry, "event_type");
    *event = (Event){json_number_value(time), trimmed(entry, "node_id"),
                     trimmed(type, "Level"),  trimmed(type, "Class"),
                     trimmed(type, "Desc"),   ibf_name_equal(edge, "fault_start")};
    if (!*event->server)
        return "node_id must be the server's name, as text";
    if (!json_is_number(time) || event->time < 0 || event->time > MAX_DAY)
        return "event_time must be a number of days since the start, from 0 to 100000";
    if (!event->starts && !ibf_name_equal(edge, "fault_end"))
        return "event_type must be fault_start or fault_end";
    return *event->class ? NULL : "fault_type must have a Class";
}

/* At one time starts come first, so that a fault of no length finds its end. */
static int compare_events(const void *a, const void *b)
{
    const Event *x = a, *y = b;
    return x->time != y->time ? (x->time > y->time) - (x->time < y->time) : y->starts - x->starts;
}

static int compare_faults(const void *a, const void *b)
{
    const IbfFault *x = a, *y = b;
    return (x->start > y->start) - (x->start < y->start);
}

/* Takes the key, and returns its number among the keys met so far. */
static uint32_t number_of(GHashTable *index, char *key)
{
    uint32_t number = ibf_name_index_get(index, key);
    if (number == UINT32_MAX)
        ibf_name_index_put(index, key, number = g_hash_table_size(index));
    else
        g_free(key);
    return number;
}

/* An end closes the oldest open fault of the same server and type. One that closes none is listed
 * in `strays`, by its server's number plus 1. Returns how many close none. */
static uint32_t pair_events(IbfFaultLog *log, const GArray *events, GHashTable *strays)
{
    g_autoptr(GHashTable) servers = ibf_name_table_new(g_free, NULL);
    g_autoptr(GHashTable) classes = ibf_name_table_new(g_free, NULL);
    g_autoptr(GHashTable) open = ibf_name_table_new(g_free, (GDestroyNotify)g_queue_free);
    uint32_t unopened = 0;
    IBF_EACH (const Event *, event, events) {
        const IbfFault fault = {
            number_of(servers, g_strdup(event->server)),
            number_of(classes, g_strconcat(event->level, "\n", event->class, NULL)),
            event->starts ? event->time : 0, event->starts ? (double)INFINITY : event->time};
        if (fault.part == log->names->len)
            g_ptr_array_add(log->names, g_strdup(event->server));
        if (fault.class == log->classes->len)
            add_class(log, event->level, event->class, 0);
        g_autofree char *key = g_strdup_printf("%u %u %s", fault.part, fault.class, event->detail);
        GQueue *waiting = g_hash_table_lookup(open, key);
        if (!waiting)
            g_hash_table_insert(open, g_steal_pointer(&key), waiting = g_queue_new());
        log->last = event->time;
        if (!event->starts && waiting->length) {
            g_array_index(log->faults, IbfFault, GPOINTER_TO_UINT(g_queue_pop_head(waiting))).end =
                event->time;
            continue;
        }
        if (event->starts)
            g_queue_push_tail(waiting, GUINT_TO_POINTER(log->faults->len));
        else
            g_hash_table_insert(strays, GUINT_TO_POINTER(fault.part + 1), (void *)event);
        unopened += !event->starts;
        g_array_append_vals(log->faults, &fault, 1);
    }
    g_array_sort(log->faults, compare_faults);
    return unopened;
}

bool ibf_fault_trace_read(IbfFaultLog *log, const IbfSource *source, IbfFindings *findings,
                          GError **error)
{
    g_autoptr(json_t) root = start_log(log, source, error);
    if (!root)
        return false;
    if (!json_array_size(root))
        return ibf_set_error(error, IBF_ERROR_INPUT,
                             "%s: a fault trace is a list of one or more events%s", source->name,
                             json_is_object(root) ? "; statistics go to --rates" : "");
    if (json_array_size(root) > 2 * IBF_MAX_FAULTS)
        return ibf_set_error(error, IBF_ERROR_LIMIT, "%s: a trace has at most %d events",
                             source->name, 2 * IBF_MAX_FAULTS);
    g_auto(IbfProblems) problems = {.file = source->name};
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(Event));
    IBF_EACH_JSON (entry, root) {
        Event event;
        const char *cause = read_event(entry, &event);
        if (cause)
            ibf_problems_add(&problems, 0, "event %zu: %s", entry_index + 1, cause);
        g_array_append_val(events, event);
    }
    if (!ibf_problems_check(&problems, error))
        return false;
    g_array_sort(events, compare_events);
    g_autoptr(GHashTable) strays = g_hash_table_new(NULL, NULL);
    const uint32_t unopened = pair_events(log, events, strays);
    /* A start with no end and then an end with no start are one fault, spelled in two ways. */
    IBF_EACH (const IbfFault *, fault, log->faults) {
        const Event *stray = g_hash_table_lookup(strays, GUINT_TO_POINTER(fault->part + 1));
        if (stray && isinf(fault->end) && fault->start <= stray->time)
            ibf_problems_add(&problems, 0,
                             "%s: the fault that ends on day %g has another fault_type than the "
                             "one that starts on day %g",
                             stray->server, stray->time, fault->start);
    }
    if (!ibf_problems_check(&problems, error))
        return false;
    const uint32_t unclosed = 2 * log->faults->len - events->len - unopened;
    if (unopened || unclosed)
        ibf_findings_add(findings, IBF_SEVERITY_WARNING, "unpaired-events",
                         "%s: faults with no start, taken to begin on day 0: %u; with no end, "
                         "taken to last: %u",
                         source->name, unopened, unclosed);
    return true;
}

static double read_count(const json_t *value, const char *owner, const char *key,
                         IbfProblems *problems)
{
    const double count = json_number_value(value);
    if (json_is_number(value) && count >= 0 && count <= INT32_MAX && count == floor(count))
        return count;
    ibf_problems_add(problems, 0, "%s: %s must be a count of faults", owner, key);
    return 0;
}

/* A total may be left out, or stand alone; beside its parts it must be their sum. */
static double check_total(const json_t *group, const char *name, const char *key, double sum,
                          IbfProblems *problems)
{
    const json_t *stated = json_object_get(group, key);
    const double total = stated ? read_count(stated, name, key, problems) : sum;
    if (total != sum && json_object_size(group) > 1)
        ibf_problems_add(problems, 0, "%s: %s is %.0f, but its parts add up to %.0f", name, key,
                         total, sum);
    return total;
}

static double read_class(json_t *class, const char *name, IbfProblems *problems)
{
    if (!json_is_object(class))
        return read_count(class, name, "its value", problems);
    double sum = 0;
    const char *key;
    const json_t *count;
    json_object_foreach (class, key, count)
        sum += g_str_equal(key, "ClassTotal") ? 0 : read_count(count, name, key, problems);
    return check_total(class, name, "ClassTotal", sum, problems);
}

static int compare_classes(const void *a, const void *b)
{
    const IbfFaultClass *x = a, *y = b;
    const int order = g_ascii_strcasecmp(x->level, y->level);
    return order ? order : g_ascii_strcasecmp(x->name, y->name);
}

bool ibf_fault_statistics_read(IbfFaultLog *log, const IbfSource *source, GError **error)
{
    g_autoptr(json_t) root = start_log(log, source, error);
    if (!root)
        return false;
    g_auto(IbfProblems) problems = {.file = source->name};
    if (!json_object_size(root))
        ibf_problems_add(&problems, 0,
                         "statistics are an object of levels, each with its classes%s",
                         json_is_array(root) ? "; a trace goes to --trace" : "");
    const char *level_name, *name;
    json_t *level, *class;
    json_object_foreach (root, level_name, level) {
        const guint first = log->classes->len;
        double sum = 0;
        json_object_foreach (level, name, class) {
            if (g_str_equal(name, "LevelTotal"))
                continue;
            const double count = read_class(class, name, &problems);
            add_class(log, level_name, name, (uint32_t)MIN(count, UINT32_MAX));
            sum += count;
        }
        if (first == log->classes->len)
            ibf_problems_add(&problems, 0, "%s: a level must be an object of classes", level_name);
        check_total(level, level_name, "LevelTotal", sum, &problems);
    }
    /* What is drawn must not depend on the order of keys. */
    g_array_sort(log->classes, compare_classes);
    return ibf_problems_check(&problems, error);
}
