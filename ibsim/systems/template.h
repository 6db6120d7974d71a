/* A system type under one CFG, flattened to chips, internal links and plugs. A fabric gets a system
 * of that type by copying it. */
#pragma once

#include "ibsim/fabric.h"
#include "ibsim/systems/netlist.h"

enum {
    IBF_MAX_NESTING = 16,        /* boards within boards */
    IBF_MAX_SYSTEM_PARTS = 8192, /* chips and boards in one system */
    IBF_MAX_SYSTEM_WIRES = 1 << 19,
};

/* The attributes of a switch that has only as many ports as its cables need, since its file does
 * not tell its real size. */
#define IBF_SIZE_UNKNOWN "size=unknown"

static inline bool ibf_size_is_unknown(const IbfNode *node)
{
    return g_strcmp0(node->attributes, IBF_SIZE_UNKNOWN) == 0;
}

typedef struct {
    const char *name; /* "board/chip" */
    const char *attributes;
    uint32_t port0; /* ports are numbered through the whole system, as in a fabric */
    uint32_t device_id;
    IbfNodeKind kind;
    uint8_t port_count;
    bool ports_made_up;
} IbfTemplateNode;

typedef struct {
    const char *plug;
    uint32_t peer;
    IbfRate rate;
} IbfTemplatePort;

typedef struct {
    IbfPool *pool; /* holds the strings */
    GArray *nodes;
    GArray *ports;
    GHashTable *plugs; /* a name index of ports */
    IbfFindings *findings;
} IbfTemplate;

/* config may be NULL. The caller frees the result. */
IbfTemplate *ibf_template_new(const IbfNetlist *netlist, const char *config, GError **error);
IbfTemplate *ibf_template_new_empty(IbfPool *pool);
void ibf_template_free(IbfTemplate *template);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfTemplate, ibf_template_free)

/* Adds a chip with unwired ports, and returns its port0. The name is copied. */
uint32_t ibf_template_add_chip(IbfTemplate *template, IbfTemplateNode chip);

static inline IbfTemplatePort *ibf_template_port(const IbfTemplate *template, uint32_t port)
{
    return &g_array_index(template->ports, IbfTemplatePort, port);
}

/* Has the system exactly this template's chips, plugs and internal links? */
bool ibf_template_describes(const IbfTemplate *template, const IbfFabric *fabric,
                            IbfSystemId system);

/* A plug by its label, or as "chip/P7"; in a system of one chip, "P7" also finds "U1/P7". Returns
 * IBF_NONE if there is none. */
uint32_t ibf_template_find_plug(const IbfTemplate *template, const char *label);

/* Gives an empty system its nodes, links and plugs. Its ports get consecutive ids. */
bool ibf_template_populate(const IbfTemplate *template, IbfFabric *fabric, IbfSystemId system,
                           GError **error);
