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

typedef struct {
    const char *name; /* "board/chip" */
    const char *attributes;
    uint32_t port0; /* ports are numbered through the whole system, as in a fabric */
    uint32_t device_id;
    IbfNodeKind kind;
    uint8_t port_count;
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
void ibf_template_free(IbfTemplate *template);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfTemplate, ibf_template_free)

/* A plug by its label, or as "chip/P7"; in a system of one chip, "P7" also finds "U1/P7". Returns
 * IBF_NONE if there is none. */
uint32_t ibf_template_find_plug(const IbfTemplate *template, const char *label);

/* Gives an empty system its nodes, links and plugs. Its ports get consecutive ids. */
bool ibf_template_populate(const IbfTemplate *template, IbfFabric *fabric, IbfSystemId system,
                           GError **error);
