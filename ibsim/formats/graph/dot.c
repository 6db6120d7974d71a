/* Graphviz's DOT, for drawing. A system of several chips is a cluster. */
#include "ibsim/formats/format.h"
#include "ibsim/formats/losses.h"

/* As a label shows it: Graphviz gives meaning to backslashes and to entities. */
static void put_quoted(const char *text, FILE *stream)
{
    putc('"', stream);
    for (const char *c = text; *c; c++) {
        if (*c == '"' || *c == '\\')
            putc('\\', stream);
        if (*c == '&')
            fputs("&amp;", stream);
        else
            putc((unsigned char)*c < ' ' ? ' ' : *c, stream);
    }
    putc('"', stream);
}

static void put_system(const IbfFabric *fabric, IbfSystemId id, FILE *stream)
{
    static const char *const shapes[] = {
        [IBF_NODE_SWITCH] = "box",
        [IBF_NODE_ADAPTER] = "ellipse",
        [IBF_NODE_AGGREGATION] = "diamond",
        [IBF_NODE_ROUTER] = "hexagon",
    };
    const IbfSystem *system = &fabric->systems[id];
    const bool cluster = system->node_count > 1;
    if (cluster) {
        fprintf(stream, "  subgraph cluster_%u {\n    label=", id);
        put_quoted(system->name, stream);
        fputs(";\n", stream);
    }
    for (IbfNodeId each = system->first_node; each != IBF_NONE;
         each = fabric->nodes[each].next_in_system) {
        const IbfNode *node = &fabric->nodes[each];
        fputs(cluster ? "    " : "  ", stream);
        put_quoted(node->name, stream);
        fprintf(stream, " [shape=%s, label=", shapes[node->kind]);
        put_quoted(cluster ? ibf_chip_name(fabric, node) : system->name, stream);
        fputs("];\n", stream);
    }
    fputs(cluster ? "  }\n" : "", stream);
}

static bool write_dot(const IbfFabric *fabric, FILE *stream, IbfFindings *losses,
                      GError **error G_GNUC_UNUSED)
{
    fputs("graph fabric {\n  edge [fontsize=8];\n", stream);
    for (IbfSystemId id = 0; id < fabric->system_count; id++)
        put_system(fabric, id, stream);
    for (IbfPortId id = 0; id < fabric->port_count; id++) {
        const IbfPort *port = &fabric->ports[id];
        if (port->peer == IBF_NONE || port->peer < id)
            continue;
        fputs("  ", stream);
        put_quoted(fabric->nodes[port->node].name, stream);
        fputs(" -- ", stream);
        put_quoted(ibf_port_node(fabric, port->peer)->name, stream);
        fprintf(stream, " [taillabel=%u, headlabel=%u, tooltip=\"%s\"];\n", port->number,
                fabric->ports[port->peer].number, ibf_rate_name(port->rate).text);
    }
    fputs("}\n", stream);
    ibf_loss(losses, IBF_SEVERITY_NOTE,
             "DOT is for drawing, and ibfab cannot read it; types and plugs are left out",
             fabric->system_count, "system");
    ibf_lose_identities(fabric, losses);
    return true;
}

const IbfFormat ibf_format_dot = {
    .name = "dot",
    .extension = "dot",
    .write = write_dot,
};
