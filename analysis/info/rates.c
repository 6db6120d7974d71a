#include "analysis/info/rates.h"

#include "ibsim/base/text/json.h"
#include "ibsim/graph.h"

typedef enum {
    HOST_LINK,
    SWITCH_LINK,
    INTERNAL_LINK,
    LINK_KINDS,
} Kind;

enum {
    MAX_WIDTH = 12
};

typedef struct {
    IbfPortId port;
    Kind kind;
} Link;

static void add_link(GArray *links, const IbfFabric *fabric, IbfPortId port, Kind kind)
{
    const IbfRate rate = fabric->ports[port].rate;
    const Link link = {port, kind};
    if (!rate.assumed && ibf_rate_gbps(rate) > 0)
        g_array_append_val(links, link);
}

static void list_links(GArray *links, const IbfFabric *fabric, const IbfPlane *plane)
{
    g_array_set_size(links, 0);
    for (uint32_t h = 0; h < plane->host_count; h++)
        add_link(links, fabric, plane->destinations[h].port, HOST_LINK);
    for (uint32_t l = 0; l < plane->link_count; l++) {
        const IbfLink *link = &plane->links[l];
        const bool inside = link->from != link->to &&
                            plane->switches[link->from].system == plane->switches[link->to].system;
        if (link->back > l)
            add_link(links, fabric, ibf_switch_port(fabric, plane, link->from, link->port),
                     inside ? INTERNAL_LINK : SWITCH_LINK);
    }
}

static void report(const IbfFabric *fabric, Link link, IbfRate usual, Kind usual_kind,
                   IbfFindings *findings)
{
    static const char *const kinds[LINK_KINDS] = {"hosts' links", "links between switches",
                                                  "links inside a chassis"};
    const IbfPort *port = &fabric->ports[link.port];
    g_autofree char *from = ibf_fabric_port_name(fabric, link.port);
    g_autofree char *to = ibf_fabric_port_name(fabric, port->peer);
    json_t *evidence = ibf_findings_add(
        findings, IBF_SEVERITY_WARNING,
        port->rate.width < usual.width ? "narrow-link" : "slow-link",
        "the link from %s to %s runs at %s, where most %s run at %s", from, to,
        ibf_rate_name(port->rate).text, kinds[usual_kind], ibf_rate_name(usual).text);
    ibf_json_set(evidence, "{s:s, s:s, s:s, s:s}", "from", from, "to", to, "rate",
                 ibf_rate_name(port->rate).text, "usual", ibf_rate_name(usual).text);
}

static void check_links(const GArray *links, const IbfFabric *fabric, IbfFindings *findings)
{
    uint32_t counts[LINK_KINDS][MAX_WIDTH + 1][IBF_SPEED_XDR + 1] = {0};
    IbfRate usual[LINK_KINDS] = {0};
    IBF_EACH_VALUE (Link, link, links) {
        const IbfRate rate = fabric->ports[link.port].rate;
        IbfRate *best = &usual[link.kind];
        const uint32_t count = ++counts[link.kind][rate.width][rate.speed];
        const uint32_t most = counts[link.kind][best->width][best->speed];
        if (count > most || (count == most && ibf_rate_gbps(rate) > ibf_rate_gbps(*best)))
            *best = rate;
    }
    /* A few trunks that are all degraded must not pass for the norm. Hosts are often slower than
     * trunks by design, so this does not work the other way round. */
    const IbfRate hosts = usual[HOST_LINK], trunks = usual[SWITCH_LINK];
    const bool by_hosts = ibf_rate_gbps(hosts) > ibf_rate_gbps(trunks) &&
                          counts[HOST_LINK][hosts.width][hosts.speed] >
                              counts[SWITCH_LINK][trunks.width][trunks.speed];
    IBF_EACH_VALUE (Link, link, links) {
        const Kind like = link.kind == SWITCH_LINK && by_hosts ? HOST_LINK : link.kind;
        if (ibf_rate_gbps(fabric->ports[link.port].rate) < ibf_rate_gbps(usual[like]))
            report(fabric, link, usual[like], like, findings);
    }
}

void ibf_find_slow_links(const IbfFabric *fabric, const IbfGraph *graph, IbfFindings *findings)
{
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(Link));
    for (uint32_t p = 0; p < graph->plane_count; p++) {
        list_links(links, fabric, &graph->planes[p]);
        check_links(links, fabric, findings);
    }
}
