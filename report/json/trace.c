#include "report/trace.h"
#include "ibsim/base/text/json.h"

static json_t *step_json(const IbfFabric *fabric, guint path, IbfPathStep step)
{
    const IbfPort *port = &fabric->ports[step.port], *peer = &fabric->ports[port->peer];
    return json_pack("{s:i, s:o, s:o, s:s, s:i, s:s, s:i, s:s, s:o}", "path", (int)path, "from",
                     ibf_port_json(fabric, step.port), "to", ibf_port_json(fabric, port->peer),
                     "from_node", fabric->nodes[port->node].name, "from_port", port->number,
                     "to_node", fabric->nodes[peer->node].name, "to_port", peer->number, "rate",
                     ibf_rate_name(port->rate).text, "lane",
                     step.lane == IBF_NO_LANE ? json_null() : json_integer(step.lane));
}

void ibf_trace_to_json(json_t *object, const IbfTrace *trace, const IbfFabric *fabric)
{
    json_t *paths = json_array(), *all_steps = json_array(), *shared = json_array();
    for (guint i = 0; i < trace->paths->len; i++) {
        const IbfPathInfo *path = ibf_path_info(trace->paths->pdata[i]);
        json_t *steps = json_array();
        for (uint32_t s = 0; s < path->step_count; s++)
            json_array_append_new(steps, step_json(fabric, i + 1, path->steps[s]));
        json_array_extend(all_steps, steps);
        ibf_json_append(paths, "{s:o, s:o, s:o, s:b, s:i, s:o}", "from",
                        ibf_port_json(fabric, path->from), "to", ibf_port_json(fabric, path->to),
                        "lid", path->lid ? json_integer(path->lid) : json_null(), "arrives",
                        !path->fault, "hops", (int)path->hops, "steps", steps);
    }
    IBF_EACH (const IbfSharedLink *, each, trace->shared_links)
        json_array_append_new(shared, ibf_shared_link_json(each, fabric));
    ibf_json_set(object, "{s:o, s:o, s:o}", "paths", paths, "steps", all_steps, "shared_links",
                 shared);
}
