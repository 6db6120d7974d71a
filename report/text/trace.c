#include "report/trace.h"

#include "report/text/text.h"

static json_t *step_json(const IbfFabric *fabric, guint path, IbfTraceStep step)
{
    const IbfPort *port = &fabric->ports[step.port], *peer = &fabric->ports[port->peer];
    return json_pack("{s:i, s:o, s:o, s:s, s:i, s:s, s:i, s:s, s:o}", "path", (int)path, "from",
                     ibf_port_json(fabric, step.port), "to", ibf_port_json(fabric, port->peer),
                     "from_node", fabric->nodes[port->node].name, "from_port", port->number,
                     "to_node", fabric->nodes[peer->node].name, "to_port", peer->number, "rate",
                     ibf_rate_name(port->rate).text, "lane",
                     step.lane == IBF_NO_LANE ? json_null() : json_integer(step.lane));
}

static json_t *path_json(const IbfFabric *fabric, guint number, const IbfTrace *trace,
                         IbfFindings *findings)
{
    json_t *steps = json_array();
    for (guint i = 0; i < trace->steps->len; i++)
        json_array_append_new(
            steps, step_json(fabric, number, g_array_index(trace->steps, IbfTraceStep, i)));
    json_t *path =
        json_pack("{s:o, s:o, s:o, s:b, s:i, s:o}", "from", ibf_port_json(fabric, trace->from),
                  "to", ibf_port_json(fabric, trace->to), "lid",
                  trace->lid ? json_integer(trace->lid) : json_null(), "arrives", !trace->fault,
                  "hops", (int)trace->hops, "steps", steps);
    if (trace->fault)
        json_object_set_new(
            ibf_findings_add(findings,
                             trace->in_doubt ? IBF_SEVERITY_UNDETERMINED : IBF_SEVERITY_FAULT,
                             "unreachable", "path %u does not arrive: %s", number, trace->fault),
            "path", json_integer(number));
    return path;
}

static void report_shared(const json_t *link, IbfFindings *findings)
{
    g_autoptr(GString) numbers = g_string_new(NULL);
    const json_t *paths = json_object_get(link, "paths");
    IBF_FOR_EACH (path, paths) {
        const char *joint = path_index + 1 < json_array_size(paths) ? ", " : " and ";
        g_string_append_printf(numbers, "%s%lld", path_index ? joint : "",
                               json_integer_value(path));
    }
    json_object_update(ibf_findings_add(findings, IBF_SEVERITY_NOTE, "shared-link",
                                        "paths %s share the link from %s to %s", numbers->str,
                                        ibf_get_text(link, "from"), ibf_get_text(link, "to")),
                       (json_t *)link);
}

/* The two directions of a cable do not compete, so each is a link of its own. */
static json_t *shared_json(const json_t *steps, IbfFindings *findings)
{
    g_autoptr(json_t) by_port = json_object();
    IBF_FOR_EACH (step, steps) {
        const char *from = ibf_get_text(step, "from");
        if (!json_object_get(by_port, from))
            json_object_set_new(by_port, from,
                                json_pack("{s:s, s:s, s:[]}", "from", from, "to",
                                          ibf_get_text(step, "to"), "paths"));
        json_t *paths = json_object_get(json_object_get(by_port, from), "paths");
        json_t *path = json_object_get(step, "path");
        if (!json_equal(path, json_array_get(paths, json_array_size(paths) - 1)))
            json_array_append(paths, path);
    }
    json_t *shared = json_array(), *link;
    const char *from;
    json_object_foreach (by_port, from, link) {
        if (json_array_size(json_object_get(link, "paths")) > 1) {
            json_array_append(shared, link);
            report_shared(link, findings);
        }
    }
    return shared;
}

void ibf_traces_describe(json_t *object, const GArray *traces, const IbfFabric *fabric,
                         IbfFindings *findings)
{
    json_t *paths = json_array(), *steps = json_array();
    for (guint i = 0; i < traces->len; i++) {
        json_t *path = path_json(fabric, i + 1, &g_array_index(traces, IbfTrace, i), findings);
        json_array_extend(steps, json_object_get(path, "steps"));
        json_array_append_new(paths, path);
    }
    json_object_set_new(object, "paths", paths);
    json_object_set_new(object, "steps", steps);
    json_object_set_new(object, "shared_links", shared_json(steps, findings));
}

void ibf_write_trace(const json_t *data, GString *out)
{
    static const IbfColumn columns[] = {
        {.key = "from", .title = "From"},
        {.key = "to", .title = "To"},
        {.key = "rate", .title = "Rate"},
        {.key = "lane", .title = "Lane"},
        {0},
    };
    if (json_object_get(data, "engine"))
        ibf_write_routing(out, data);
    IBF_FOR_EACH (path, json_object_get(data, "paths")) {
        const long long lid = ibf_get_integer(path, "lid"), hops = ibf_get_integer(path, "hops");
        g_string_append_printf(out, "%sPath %zu: %s to %s", out->len ? "\n" : "", path_index + 1,
                               ibf_get_text(path, "from"), ibf_get_text(path, "to"));
        if (lid)
            g_string_append_printf(out, " (LID %lld)", lid);
        if (ibf_get_flag(path, "arrives"))
            g_string_append_printf(out, ", %lld hop%s\n", hops, hops == 1 ? "" : "s");
        else
            g_string_append(out, lid ? ", LOST\n" : ", where it is LOST\n");
        if (json_array_size(json_object_get(path, "steps")))
            ibf_write_table(out, json_object_get(path, "steps"), columns, 0);
    }
}
