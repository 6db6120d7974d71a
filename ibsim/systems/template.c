#include "ibsim/systems/template.h"

#include <string.h>

#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"

IbfTemplate *ibf_template_new_empty(IbfPool *pool)
{
    IbfTemplate *template = g_new(IbfTemplate, 1);
    *template = (IbfTemplate){
        .pool = pool,
        .nodes = g_array_new(FALSE, FALSE, sizeof(IbfTemplateNode)),
        .ports = g_array_new(FALSE, FALSE, sizeof(IbfTemplatePort)),
        .plugs = ibf_name_table_new(NULL, NULL),
        .findings = ibf_findings_new(),
    };
    return template;
}

void ibf_template_free(IbfTemplate *template)
{
    if (!template)
        return;
    g_array_unref(template->nodes);
    g_array_unref(template->ports);
    g_hash_table_unref(template->plugs);
    ibf_findings_free(template->findings);
    g_free(template);
}

uint32_t ibf_template_add_chip(IbfTemplate *template, IbfTemplateNode chip)
{
    chip.name = ibf_pool_keep(template->pool, chip.name);
    chip.port0 = template->ports->len;
    g_array_append_val(template->nodes, chip);
    const IbfTemplatePort unwired = {.peer = IBF_NONE};
    for (unsigned number = 0; number <= chip.port_count; number++)
        g_array_append_val(template->ports, unwired);
    return chip.port0;
}

bool ibf_template_describes(const IbfTemplate *template, const IbfFabric *fabric,
                            IbfSystemId system)
{
    const IbfSystem *record = &fabric->systems[system];
    if (record->node_count != template->nodes->len || record->node_count == 0 ||
        record->last_node - record->first_node + 1 != record->node_count)
        return false;
    const IbfNode *nodes = &fabric->nodes[record->first_node];
    for (guint i = 0; i < template->nodes->len; i++) {
        const IbfTemplateNode *chip = &g_array_index(template->nodes, IbfTemplateNode, i);
        if (nodes[i].kind != chip->kind || nodes[i].port_count != chip->port_count ||
            !ibf_name_equal(ibf_chip_name(fabric, &nodes[i]), chip->name))
            return false;
    }
    for (guint i = 0; i < template->ports->len; i++) {
        const IbfTemplatePort *model = ibf_template_port(template, i);
        const IbfPort *port = &fabric->ports[nodes->port0 + i];
        const IbfPortId peer = model->peer == IBF_NONE ? IBF_NONE : nodes->port0 + model->peer;
        if (g_strcmp0(port->plug, model->plug) != 0 || (!port->plug && port->peer != peer))
            return false;
    }
    return true;
}

static uint32_t find_by_chip(const IbfTemplate *template, const char *label)
{
    const char *slash = strrchr(label, '/'), *port = slash ? slash + 1 : label;
    const size_t length = slash ? (size_t)(slash - label) : 0;
    for (guint i = 0; i < template->nodes->len && g_ascii_toupper(*port) == 'P'; i++) {
        const IbfTemplateNode *node = &g_array_index(template->nodes, IbfTemplateNode, i);
        const bool named =
            slash ? strlen(node->name) == length && !g_ascii_strncasecmp(node->name, label, length)
                  : template->nodes->len == 1;
        uint32_t number;
        if (!named || !ibf_parse_decimal(port + 1, node->port_count, &number))
            continue;
        /* A bare "P7" must not pick chip port 7 when the panel numbers its plugs otherwise. */
        const char *plug =
            g_array_index(template->ports, IbfTemplatePort, node->port0 + number).plug;
        const char *tail = plug ? strrchr(plug, '/') : NULL;
        if (plug && (slash || (tail && ibf_name_equal(tail + 1, port))))
            return node->port0 + number;
    }
    return IBF_NONE;
}

uint32_t ibf_template_find_plug(const IbfTemplate *template, const char *label)
{
    const uint32_t port = ibf_name_index_get(template->plugs, label);
    return port != IBF_NONE ? port : find_by_chip(template, label);
}

bool ibf_template_populate(const IbfTemplate *template, IbfFabric *fabric, IbfSystemId system,
                           GError **error)
{
    const IbfPortId first = fabric->port_count;
    ibf_fabric_share_pool(fabric, template->pool);
    if (ibf_findings_count(template->findings))
        ibf_findings_extend(fabric->findings, template->findings);
    IBF_EACH (const IbfTemplateNode *, chip, template->nodes) {
        const IbfNodeId node =
            ibf_fabric_add_node(fabric, system, chip->name, chip->kind, chip->port_count, error);
        if (node == IBF_NONE)
            return false;
        fabric->nodes[node].attributes = chip->attributes;
        fabric->nodes[node].ports_made_up = chip->ports_made_up;
        fabric->nodes[node].device_id = chip->device_id;
    }
    for (guint i = 0; i < template->ports->len; i++) {
        const IbfTemplatePort *model = &g_array_index(template->ports, IbfTemplatePort, i);
        IbfPort *port = &fabric->ports[first + i];
        port->plug = model->plug;
        port->rate = model->rate;
        port->peer = model->peer == IBF_NONE ? IBF_NONE : first + model->peer;
    }
    return true;
}
