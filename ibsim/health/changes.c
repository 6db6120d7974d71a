#include "ibsim/health/changes.h"

#include "ibsim/base/error.h"
#include "ibsim/base/text/json.h"
#include "ibsim/health/match.h"
#include "ibsim/systems/arrow.h"

static bool rates_differ(IbfRate a, IbfRate b)
{
    return a.width != b.width || a.speed != b.speed;
}

static void report_changes(const GArray *changes, const IbfFabric *fabric, uint32_t matched,
                           IbfFindings *findings)
{
    uint32_t down = 0, slower = 0;
    IBF_EACH (const IbfLinkChange *, change, changes) {
        const IbfPort *port = &fabric->ports[change->port];
        if (!change->down && ibf_rate_gbps(change->rate) >= ibf_rate_gbps(port->rate))
            continue;
        down += change->down;
        slower += !change->down;
        g_autofree char *from = ibf_fabric_port_name(fabric, change->port);
        g_autofree char *to = ibf_fabric_port_name(fabric, port->peer);
        json_t *evidence = change->down
                               ? ibf_findings_add(findings, IBF_SEVERITY_WARNING, "observed-down",
                                                  "the link from %s to %s is down", from, to)
                               : ibf_findings_add(findings, IBF_SEVERITY_WARNING, "observed-slow",
                                                  "the link from %s to %s runs at %s, not %s", from,
                                                  to, ibf_rate_name(change->rate).text,
                                                  ibf_rate_name(port->rate).text);
        ibf_json_set(evidence, "{s:s, s:s}", "from", from, "to", to);
    }
    ibf_json_set(
        ibf_findings_add(findings, IBF_SEVERITY_NOTE, "health",
                         "this is the fabric as observed at %u of its ports; links down: %u, "
                         "slower than it has them: %u",
                         matched, down, slower),
        "{s:i, s:i, s:i}", "matched", matched, "down", down, "slower", slower);
}

/* What is wrong with a report's own scan of the cabling is for `health` to say. */
static void pass_on_findings(const IbfFindings *from, IbfFindings *to)
{
    for (uint32_t i = 0; i < ibf_findings_count(from); i++) {
        const IbfFinding *finding = ibf_findings_get(from, i);
        if (finding->severity == IBF_SEVERITY_UNDETERMINED ||
            g_str_equal(finding->code, "cut-short"))
            json_object_update(
                ibf_findings_add(to, finding->severity, finding->code, "%s", finding->message),
                finding->evidence);
    }
}

static void note_portless(const IbfObserved *observed, IbfFindings *findings)
{
    g_autoptr(GPtrArray) hosts = g_ptr_array_new();
    for (guint i = 0; i < observed->reports->len; i++)
        if (!ibf_observed_report(observed, i)->port_count)
            g_ptr_array_add(hosts, (char *)ibf_observed_report(observed, i)->host);
    ibf_note_names(findings, IBF_SEVERITY_UNDETERMINED, "no-ports", "host", hosts,
                   "whose report has no port, so that its links are left as they were");
}

GArray *ibf_changes_new(IbfObserved *observed, const IbfFabric *fabric, IbfFindings *findings,
                        GError **error)
{
    pass_on_findings(observed->findings, findings);
    const uint32_t matched = ibf_observed_match(observed, fabric, findings);
    if (!matched)
        return ibf_null_error(
            error, IBF_ERROR_USAGE,
            "--health: the fabric has none of the reports' %u ports, by GUID or by host "
            "and device name%s%s",
            observed->ports->len, observed->ports->len ? ", such as " : "",
            observed->ports->len ? ibf_observed_port(observed, 0)->name : "");
    note_portless(observed, findings);
    ibf_observed_note_gaps(observed, findings);
    g_autofree IbfLinkChange *links = g_new0(IbfLinkChange, fabric->port_count);
    IBF_EACH (const IbfObservedPort *, port, observed->ports) {
        if (port->match == IBF_NONE || fabric->ports[port->match].peer == IBF_NONE)
            continue;
        IbfLinkChange *link = &links[MIN(port->match, fabric->ports[port->match].peer)];
        link->down |= ibf_observed_is_out(port);
        /* A port that is down reports some rate too, so an unknown state makes the rate unknown. */
        if (port->state == IBF_PORT_STATE_ACTIVE)
            link->rate = ibf_rate_lower(link->rate, port->rate);
    }
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(IbfLinkChange));
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        IbfLinkChange *link = &links[id];
        const IbfRate planned = fabric->ports[id].rate;
        const bool seen = link->rate.width || link->rate.speed;
        link->port = id;
        link->rate = ibf_rate_or(link->rate, planned);
        if (link->down || (seen && (planned.assumed || rates_differ(link->rate, planned))))
            g_array_append_vals(changes, link, 1);
    }
    report_changes(changes, fabric, matched, findings);
    return changes;
}

GArray *ibf_changes_between(const IbfFabric *whole, const IbfFabric *damaged)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(IbfLinkChange));
    for (IbfPortId id = 0; id < whole->port_count; id++) {
        const IbfPort *was = &whole->ports[id], *is = &damaged->ports[id];
        const IbfLinkChange change = {id, is->rate, is->peer != was->peer};
        if (was->peer != IBF_NONE && id < was->peer &&
            (change.down || rates_differ(was->rate, is->rate) ||
             was->rate.assumed != is->rate.assumed))
            g_array_append_val(changes, change);
    }
    return changes;
}

void ibf_changes_apply(const GArray *changes, IbfFabric *fabric)
{
    IBF_EACH (const IbfLinkChange *, change, changes) {
        IbfPort *port = &fabric->ports[change->port];
        if (change->down)
            ibf_fabric_disconnect(fabric, change->port);
        else
            port->rate = fabric->ports[port->peer].rate = change->rate;
    }
    ibf_fabric_edited(fabric);
}
