#include "ibsim/systems/template.h"

#include <string.h>

#include "ibsim/base/names.h"
#include "ibsim/base/text.h"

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
    for (guint i = 0; i < template->nodes->len; i++) {
        const IbfTemplateNode *chip = &g_array_index(template->nodes, IbfTemplateNode, i);
        const IbfNodeId node =
            ibf_fabric_add_node(fabric, system, chip->name, chip->kind, chip->port_count, error);
        if (node == IBF_NONE)
            return false;
        fabric->nodes[node].attributes = chip->attributes;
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
