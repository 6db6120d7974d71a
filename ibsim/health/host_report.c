#include "ibsim/health/host_report.h"

#include <arpa/inet.h>
#include <math.h>
#include <string.h>

#include "ibsim/base/text/json.h"
#include "ibsim/base/text/names.h"

enum {
    DATE_DIGITS = 8
};

/* Words around a host's name in the name of its report. */
static const char *const fillers[] = {"reports", "report", "rdma",  "health",
                                      "results", "result", "ibstat"};

static void strip_extensions(char *name)
{
    static const char *const extensions[] = {"gz", "bz2", "xz", "zst", "json", "txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++)
        if (ibf_has_extension(name, extensions[i]))
            *strrchr(name, '.') = '\0';
}

/* "_20260522", "_20260522_154120" or "_2026-05-22T15:41" at the end */
static void strip_time(char *name)
{
    for (char *mark = strchr(name, '_'); mark; mark = strchr(mark + 1, '_')) {
        size_t digits = 0;
        for (const char *c = mark; *c; c++)
            digits += g_ascii_isdigit(*c) != 0;
        if (g_str_has_prefix(mark, "_20") && !mark[strspn(mark, "0123456789_-:.TZ")] &&
            digits >= DATE_DIGITS) {
            *mark = '\0';
            return;
        }
    }
}

/* A host's name cannot hold '_', but it can hold '-': "rdma-01" is a host. */
static bool strip_filler(char *name)
{
    const size_t length = strlen(name);
    for (size_t i = 0; i < G_N_ELEMENTS(fillers); i++) {
        const size_t size = strlen(fillers[i]);
        if (ibf_name_starts(name, fillers[i]) && (!name[size] || name[size] == '_')) {
            const char *rest = name + size + (name[size] != '\0');
            memmove(name, rest, strlen(rest) + 1);
            return true;
        }
        if (length > size && strchr("_.", name[length - size - 1]) &&
            ibf_name_equal(name + length - size, fillers[i])) {
            name[length - size - 1] = '\0';
            return true;
        }
    }
    return false;
}

char *ibf_host_from_path(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    strip_extensions(name);
    strip_time(name);
    while (strip_filler(name))
        continue;
    if (*name)
        return g_steal_pointer(&name);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *last = g_path_get_basename(folder);
    return strchr("./", *last) ? NULL : g_steal_pointer(&last);
}

/* NULL for a member that is absent, empty or "N/A". */
static const char *get_text(const json_t *object, const char *key)
{
    const char *text = ibf_get_text(object, key);
    text += strspn(text, " ");
    return *text && !ibf_name_equal(text, "N/A") ? text : NULL;
}

/* A number, or text that starts with one; else -1. */
static double get_number(const json_t *object, const char *key)
{
    const json_t *member = json_object_get(object, key);
    const char *text = get_text(object, key);
    const double value = json_is_number(member)           ? json_number_value(member)
                         : text && g_ascii_isdigit(*text) ? g_ascii_strtod(text, NULL)
                                                          : -1;
    return isfinite(value) ? value : -1;
}

/* "LinkUp" of "5: LinkUp" */
static const char *after_code(const char *text)
{
    const char *colon = text ? strchr(text, ':') : NULL;
    return colon ? colon + 1 + strspn(colon + 1, " ") : text;
}

static uint8_t get_state(const json_t *port)
{
    const char *word = after_code(get_text(port, "state"));
    if (word && ibf_name_starts(word, "PORT_"))
        word += strlen("PORT_");
    const double code = get_number(port, "state");
    for (int state = IBF_PORT_STATE_DOWN; state <= IBF_PORT_STATE_ACTIVE; state++)
        if (code == state || (word && ibf_name_starts(word, ibf_port_state_name((uint8_t)state))))
            return (uint8_t)state;
    return 0;
}

/* "400 Gb/sec (4X NDR)". Old kernels write "10 Gb/sec (4X)" for SDR. */
static IbfRate get_rate(const json_t *port)
{
    IbfRate rate = {0};
    const char *text = get_text(port, "rate"), *open = text ? strchr(text, '(') : NULL;
    if (!open)
        return rate;
    g_autofree char *inside = g_strndup(open + 1, strcspn(open + 1, ")"));
    if (ibf_rate_parse(g_strstrip(inside), &rate) && !rate.speed &&
        get_number(port, "rate") == 2.5 * rate.width)
        rate.speed = IBF_SPEED_SDR;
    return rate;
}

/* An InfiniBand port's first GID ends in its GUID, even when it is down. RoCE makes one from the
 * MAC address, with ff:fe in the middle, or from an IPv4 address, or has none. */
static void read_gid(const json_t *record, IbfObservedPort *port)
{
    const char *gid = get_text(record, "gid"), *layer = get_text(record, "link_layer");
    uint64_t halves[2];
    if (gid && inet_pton(AF_INET6, gid, halves) == 1) {
        port->guid = GUINT64_FROM_BE(halves[1]);
        port->ethernet = (port->guid >> 24 & 0xFFFF) == 0xFFFE || !port->guid ||
                         (!halves[0] && port->guid >> 32 == 0xFFFF);
    }
    if (layer)
        port->ethernet = ibf_name_equal(layer, "Ethernet");
}

static void read_device(IbfObserved *observed, const char *host, const json_t *device, size_t place)
{
    g_autofree char *nameless = g_strdup_printf("device%zu", place + 1);
    const char *given = get_text(device, "name");
    const char *name = ibf_observed_keep(observed, given ? given : nameless);
    const json_t *records = json_object_get(device, "ports");
    /* A device that lists no port is still one, whose state is unknown. */
    for (size_t i = 0; i < MAX(json_array_size(records), 1); i++) {
        const json_t *record = json_array_get(records, i);
        const double number = get_number(record, "port");
        IbfObservedPort port = {
            .system = host,
            .device = name,
            .physical = ibf_observed_keep(observed, after_code(get_text(record, "phys_state"))),
            .gbps = fmax(get_number(record, "rate"), 0),
            .peer = IBF_NONE,
            .match = IBF_NONE,
            .kind = IBF_NODE_ADAPTER,
            .rate = get_rate(record),
            .number = (uint8_t)fmin(number >= 1 ? number : (double)i + 1, IBF_MAX_NODE_PORTS),
            .state = get_state(record),
        };
        g_autofree char *full = g_strdup_printf("%s/%s/P%u", host, name, port.number);
        port.name = ibf_observed_keep(observed, full);
        port.strange_rate =
            (port.gbps > 0 || get_text(record, "rate")) && ibf_rate_gbps(port.rate) == 0;
        read_gid(record, &port);
        g_array_append_val(observed->ports, port);
    }
}

static void read_tests(IbfObserved *observed, const json_t *rdma, bool latency)
{
    IBF_EACH_JSON (record, json_object_get(rdma, latency ? "latency_tests" : "bandwidth_tests")) {
        const char *name = get_text(record, "test");
        const IbfObservedTest test = {
            .name = name      ? ibf_observed_keep(observed, name)
                    : latency ? "latency"
                              : "bandwidth",
            .status = ibf_observed_keep(observed, get_text(record, "status")),
            .error = ibf_observed_keep(observed, get_text(record, "error")),
            .value = get_number(record, latency ? "latency_us" : "bandwidth_gbps"),
            .limit = get_number(record, latency ? "max_allowed_us" : "min_required_gbps"),
            .latency = latency,
        };
        g_array_append_val(observed->tests, test);
    }
}

static size_t count_entries(const json_t *rdma)
{
    size_t count = json_array_size(json_object_get(rdma, "bandwidth_tests")) +
                   json_array_size(json_object_get(rdma, "latency_tests"));
    IBF_EACH_JSON (device, json_object_get(rdma, "devices"))
        count += MAX(json_array_size(json_object_get(device, "ports")), 1);
    return count;
}

bool ibf_observed_read_report(IbfObserved *observed, const IbfSource *source, GError **error)
{
    g_autoptr(json_t) root = ibf_json_read(source, IBF_MAX_REPORT_SIZE, error);
    if (!root)
        return false;
    const json_t *rdma = json_object_get(root, "rdma") ? json_object_get(root, "rdma") : root;
    const json_t *devices = json_object_get(rdma, "devices");
    const char *failure =
        get_text(rdma, "error") ? get_text(rdma, "error") : get_text(root, "error");
    if (!json_is_object(rdma) || (devices && !json_is_array(devices) && !json_is_null(devices)) ||
        (rdma == root && !devices && !failure))
        return ibf_set_error(
            error, IBF_ERROR_INPUT,
            "%s:1: no RDMA report: it needs an object \"rdma\" with a list \"devices\"",
            source->name);
    if (count_entries(rdma) > IBF_MAX_REPORT_ENTRIES)
        return ibf_set_error(error, IBF_ERROR_LIMIT,
                             "%s: a report may have at most %d ports and tests", source->name,
                             IBF_MAX_REPORT_ENTRIES);
    g_autofree char *host = ibf_host_from_path(source->name);
    const char *stated = get_text(root, "hostname");
    const bool unnamed = !host || *source->name == '(';
    const char *time = get_text(rdma, "timestamp");
    IbfHostReport report = {
        .host = ibf_observed_keep(observed, !unnamed ? host
                                            : stated ? stated
                                                     : "host"),
        .stated_host = ibf_observed_keep(observed, stated),
        .file = ibf_observed_keep(observed, source->name),
        .time = ibf_observed_keep(observed, time ? time : get_text(root, "timestamp")),
        .error = ibf_observed_keep(observed, failure),
        .failed = json_is_false(json_object_get(rdma, "passed")),
    };
    IBF_EACH_JSON (device, devices)
        read_device(observed, report.host, device, device_index);
    read_tests(observed, rdma, false);
    read_tests(observed, rdma, true);
    report.port_count = observed->ports->len;
    report.test_count = observed->tests->len;
    g_array_append_val(observed->reports, report);
    return true;
}
