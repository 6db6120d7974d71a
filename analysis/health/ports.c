#include "analysis/health/ports.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "ibsim/base/numbers.h"
#include "ibsim/base/text/names.h"

enum {
    MAX_WIDTH = 12,
    USUAL_WIDTH = 4,
};

/* Ports that should be alike: one device on like hosts, or like links of a scan. */
typedef struct {
    uint32_t counts[MAX_WIDTH + 1][IBF_SPEED_XDR + 1]; /* of active ports */
    uint32_t rated, down, size;
    IbfRate usual;
} Class;

typedef struct {
    const IbfHealth *health;
    Class **class_of;       /* by observed port */
    bool *reported;         /* by observed port: its link's other end has had the finding */
    bool *planned_reported; /* the same by port of the fabric */
} Survey;

const char *ibf_port_verdict_name(IbfPortVerdict verdict)
{
    static const char *const names[] = {"ok",   "unused",   "ethernet", "unknown",
                                        "down", "inactive", "narrow",   "slow"};
    return names[verdict];
}

/* The fabric's port for an observed one, if that has a cable; else NULL. */
static const IbfPort *planned_port(const IbfHealth *health, const IbfObservedPort *port)
{
    const IbfPort *planned = port->match == IBF_NONE ? NULL : &health->fabric->ports[port->match];
    return planned && planned->peer != IBF_NONE ? planned : NULL;
}

static const IbfObservedPort *peer_of(const IbfHealth *health, const IbfObservedPort *port)
{
    return port->peer == IBF_NONE ? NULL : ibf_observed_port(health->observed, port->peer);
}

/* What both ends can do; unknown unless both tell. */
static IbfRate capability(const IbfHealth *health, const IbfObservedPort *port)
{
    const IbfObservedPort *peer = peer_of(health, port);
    return peer ? (IbfRate){.width = MIN(port->capable.width, peer->capable.width),
                            .speed = MIN(port->capable.speed, peer->capable.speed)}
                : (IbfRate){0};
}

static char *class_key(const IbfHealth *health, const IbfObservedPort *port)
{
    if (port->report != IBF_NONE)
        return g_strdup_printf("%u %d %s %u", health->groups[port->report], port->ethernet,
                               port->device, port->number);
    const IbfObservedPort *peer = peer_of(health, port);
    const IbfNodeKind other = peer ? peer->kind : IBF_NODE_SWITCH;
    const IbfRate capable = capability(health, port);
    return g_strdup_printf("scan %d %u %u", MAX(port->kind, other), capable.width, capable.speed);
}

static void classify(const Survey *survey, GHashTable *classes)
{
    const IbfObserved *observed = survey->health->observed;
    for (guint i = 0; i < observed->ports->len; i++) {
        const IbfObservedPort *port = ibf_observed_port(observed, i);
        g_autofree char *key = class_key(survey->health, port);
        if (!g_hash_table_contains(classes, key))
            g_hash_table_insert(classes, g_strdup(key), g_new0(Class, 1));
        Class *class = survey->class_of[i] = g_hash_table_lookup(classes, key);
        class->size++;
        class->down += port->state == IBF_PORT_STATE_DOWN;
        if (port->state != IBF_PORT_STATE_ACTIVE || ibf_rate_gbps(port->rate) == 0 ||
            port->peer < i)
            continue;
        class->rated++;
        const uint32_t count = ++class->counts[port->rate.width][port->rate.speed];
        const uint32_t most = class->counts[class->usual.width][class->usual.speed];
        if (count > most ||
            (count == most && ibf_rate_gbps(port->rate) > ibf_rate_gbps(class->usual)))
            class->usual = port->rate;
    }
}

/* One finding for a link, whichever of its ends were observed. */
static void report(const Survey *survey, uint32_t index, IbfSeverity severity, const char *code,
                   const char *what)
{
    const IbfHealth *health = survey->health;
    const IbfObservedPort *port = ibf_observed_port(health->observed, index);
    const IbfObservedPort *peer = peer_of(health, port);
    const IbfPort *planned = planned_port(health, port);
    if (survey->reported[index] || (planned && survey->planned_reported[port->match]))
        return;
    if (peer)
        survey->reported[port->peer] = true;
    if (planned)
        survey->planned_reported[planned->peer] = true;
    g_autofree char *other = peer      ? g_strdup(peer->name)
                             : planned ? ibf_fabric_port_name(health->fabric, planned->peer)
                                       : NULL;
    json_t *evidence =
        ibf_findings_add(health->findings, severity, code, "%s%s%s%s %s", port->name,
                         other ? ", cabled to " : "", other ? other : "", other ? "," : "", what);
    json_object_set_new(evidence, "port", json_string(port->name));
    json_object_set_new(evidence, "peer", ibf_json_text(other));
    const IbfRate expected = health->ports[index].expected;
    if (ibf_rate_gbps(expected) > 0) {
        json_object_set_new(evidence, "rate", json_string(ibf_rate_name(port->rate).text));
        json_object_set_new(evidence, "expected", json_string(ibf_rate_name(expected).text));
    }
}

/* A scan lists every free port, and many a card has a second port that nobody uses. A design says
 * which are free; a dump cannot, since it may have been taken with the link down. */
static bool is_unused(const IbfHealth *health, const IbfObservedPort *port, const Class *class)
{
    /* A port that tries to train has a cable in it. */
    const char *physical = port->physical ? port->physical : "";
    if (planned_port(health, port) || strstr(physical, "Training") || strstr(physical, "Recovery"))
        return false;
    if (port->report == IBF_NONE ||
        (port->match != IBF_NONE && ibf_port_node(health->fabric, port->match)->guid_made_up))
        return true;
    if (class->size < IBF_MIN_PEERS || 2 * class->down <= class->size)
        return false;
    /* Hosts that have nothing but such ports are not meant to be that way. */
    const IbfHostReport *host = ibf_observed_report(health->observed, port->report);
    for (uint32_t i = host->first_port; i < host->first_port + host->port_count; i++) {
        const IbfObservedPort *other = ibf_observed_port(health->observed, i);
        if (!other->ethernet && other->state == IBF_PORT_STATE_ACTIVE)
            return true;
    }
    return false;
}

static IbfPortVerdict judge_state(const Survey *survey, uint32_t index, const Class *class)
{
    const IbfObservedPort *port = ibf_observed_port(survey->health->observed, index);
    if (port->state != IBF_PORT_STATE_DOWN) {
        g_autofree char *what =
            g_strdup_printf("is up but in state %s: no subnet manager has made it active",
                            ibf_port_state_name(port->state));
        report(survey, index, IBF_SEVERITY_FAULT, "port-inactive", what);
        return IBF_PORT_INACTIVE;
    }
    if (is_unused(survey->health, port, class))
        return IBF_PORT_UNUSED;
    g_autofree char *what =
        port->physical ? g_strdup_printf("is down (%s)", port->physical) : g_strdup("is down");
    report(survey, index, IBF_SEVERITY_FAULT, "port-down", what);
    return IBF_PORT_DOWN;
}

typedef struct {
    IbfRate rate;
    IbfSeverity severity;
    const char *source;
} Norm;

static Norm find_norm(const IbfHealth *health, const IbfObservedPort *port, const Class *class)
{
    const IbfPort *planned = planned_port(health, port);
    const double gbps = ibf_rate_gbps(port->rate);
    const IbfRate capable = capability(health, port);
    if (planned && ibf_rate_gbps(planned->rate) > 0 &&
        (gbps < ibf_rate_gbps(planned->rate) ||
         (ibf_port_node(health->fabric, port->match)->guid_made_up && !planned->rate.assumed)))
        return (Norm){planned->rate, IBF_SEVERITY_FAULT, "the fabric has"};
    if (gbps < ibf_rate_gbps(class->usual)) {
        /* Without capabilities, a scan's class may well mix two generations. */
        const bool sure =
            2 * class->counts[class->usual.width][class->usual.speed] > class->rated &&
            (port->report != IBF_NONE || ibf_rate_gbps(capable) > 0);
        return (Norm){class->usual, sure ? IBF_SEVERITY_FAULT : IBF_SEVERITY_WARNING,
                      port->report != IBF_NONE ? "that port of like hosts has" : "like links have"};
    }
    if (gbps < ibf_rate_gbps(capable))
        return (Norm){capable, IBF_SEVERITY_WARNING, "both ends can do"};
    if (port->rate.width == 1 && port->rate.speed < IBF_SPEED_XDR)
        return (Norm){
            {USUAL_WIDTH, port->rate.speed, false}, IBF_SEVERITY_WARNING, "a whole cable has"};
    return (Norm){port->rate, IBF_SEVERITY_NOTE, ""};
}

static IbfPortVerdict judge_rate(const Survey *survey, uint32_t index, const Class *class)
{
    const IbfHealth *health = survey->health;
    const IbfObservedPort *port = ibf_observed_port(health->observed, index);
    if (ibf_rate_gbps(port->rate) == 0)
        return IBF_PORT_OK;
    const Norm norm = find_norm(health, port, class);
    health->ports[index].expected = norm.rate;
    if (ibf_rate_gbps(port->rate) >= ibf_rate_gbps(norm.rate))
        return IBF_PORT_OK;
    const bool narrow = port->rate.width < norm.rate.width;
    g_autofree char *what =
        g_strdup_printf("runs at %s, where %s %s", ibf_rate_name(port->rate).text, norm.source,
                        ibf_rate_name(norm.rate).text);
    report(survey, index, norm.severity, narrow ? "narrow-port" : "slow-port", what);
    return narrow ? IBF_PORT_NARROW : IBF_PORT_SLOW;
}

/* Two Ethernet ports with one address are a bond. */
static void find_shared_gids(const IbfHealth *health)
{
    g_autoptr(GPtrArray) bonds = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) owners = ibf_number_table_new();
    for (guint i = 0; i < health->observed->ports->len; i++) {
        const IbfObservedPort *port = ibf_observed_port(health->observed, i);
        if (!port->guid || port->report == IBF_NONE)
            continue;
        const uint32_t owner = ibf_number_index_add(owners, port->guid, i);
        if (owner == IBF_NONE)
            continue;
        const char *first = ibf_observed_port(health->observed, owner)->name;
        if (port->ethernet)
            g_ptr_array_add(bonds, g_strdup_printf("%s and %s", first, port->name));
        else
            json_object_set_new(ibf_findings_add(health->findings, IBF_SEVERITY_FAULT,
                                                 "duplicate-guid",
                                                 "%s and %s both have GUID 0x%016" PRIx64, first,
                                                 port->name, port->guid),
                                "ports", json_pack("[s, s]", first, port->name));
    }
    ibf_note_names(health->findings, IBF_SEVERITY_NOTE, "shared-gid", "pair", bonds,
                   "of Ethernet ports with one GID, as in a bond");
}

void ibf_judge_ports(const IbfHealth *health)
{
    const guint count = health->observed->ports->len;
    g_autoptr(GHashTable) classes = ibf_name_table_new(g_free, g_free);
    g_autofree Class **class_of = g_new(Class *, count);
    g_autofree bool *reported = g_new0(bool, count);
    g_autofree bool *planned_reported =
        g_new0(bool, health->fabric ? health->fabric->port_count : 1);
    const Survey survey = {health, class_of, reported, planned_reported};
    classify(&survey, classes);
    for (guint i = 0; i < count; i++) {
        const IbfObservedPort *port = ibf_observed_port(health->observed, i);
        const double gbps = port->gbps > 0 ? port->gbps : ibf_rate_gbps(port->rate);
        IbfJudgedPort *judged = &health->ports[i];
        *judged = (IbfJudgedPort){.port = port, .gbps = gbps > 0 ? gbps : NAN};
        judged->verdict = port->ethernet              ? IBF_PORT_ETHERNET
                          : !port->state              ? IBF_PORT_UNKNOWN
                          : ibf_observed_is_out(port) ? judge_state(&survey, i, class_of[i])
                                                      : judge_rate(&survey, i, class_of[i]);
    }
    find_shared_gids(health);
}
