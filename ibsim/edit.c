#include <ibfab/edit.h>

#include "ibsim/carry.h"

void ibf_fabric_set_system_type(IbfFabric *fabric, IbfSystemId system, const char *type)
{
    fabric->systems[system].type = ibf_fabric_keep(fabric, type);
}

void ibf_fabric_set_system_guid(IbfFabric *fabric, IbfSystemId system, uint64_t guid)
{
    for (IbfNodeId node = fabric->systems[system].first_node; node != IBF_NONE;
         node = fabric->nodes[node].next_in_system)
        fabric->nodes[node].system_guid = guid;
}

void ibf_fabric_set_node_guid(IbfFabric *fabric, IbfNodeId node, uint64_t guid)
{
    IbfNode *self = &fabric->nodes[node];
    for (unsigned number = 0; number <= self->port_count; number++) {
        const unsigned offset = self->kind == IBF_NODE_SWITCH ? 0 : number;
        if (fabric->ports[self->port0 + number].guid == self->guid + offset)
            fabric->ports[self->port0 + number].guid = guid + offset;
    }
    self->guid = guid;
    self->guid_made_up = false;
}

void ibf_fabric_set_description(IbfFabric *fabric, IbfNodeId node, const char *description)
{
    fabric->nodes[node].description = ibf_fabric_keep(fabric, description);
}

void ibf_fabric_set_attributes(IbfFabric *fabric, IbfNodeId node, const char *attributes)
{
    fabric->nodes[node].attributes = ibf_fabric_keep(fabric, attributes);
}

void ibf_fabric_set_device(IbfFabric *fabric, IbfNodeId node, uint32_t vendor_id,
                           uint32_t device_id, uint32_t revision)
{
    fabric->nodes[node].vendor_id = vendor_id;
    fabric->nodes[node].device_id = device_id;
    fabric->nodes[node].revision = revision;
}

void ibf_fabric_set_port_guid(IbfFabric *fabric, IbfPortId port, uint64_t guid)
{
    fabric->ports[port].guid = guid;
}

void ibf_fabric_set_rate(IbfFabric *fabric, IbfPortId port, IbfRate rate)
{
    fabric->ports[port].rate = rate;
    if (fabric->ports[port].peer != IBF_NONE)
        fabric->ports[fabric->ports[port].peer].rate = rate;
}

bool ibf_fabric_set_lids(IbfFabric *fabric, IbfPortId port, unsigned lid, unsigned lmc,
                         GError **error)
{
    const IbfPortId id = ibf_lid_port(fabric, port);
    if (lid > IBF_MAX_LID || lmc > IBF_MAX_LMC)
        return ibf_set_error(error, IBF_ERROR_LIMIT, "a LID is at most %d, and an LMC at most %d",
                             IBF_MAX_LID, IBF_MAX_LMC);
    if (!ibf_port_needs_lid(fabric, id))
        return ibf_set_error(error, IBF_ERROR_USAGE, "a port needs a cable before it takes a LID");
    if (lid % (1U << lmc))
        return ibf_set_error(error, IBF_ERROR_USAGE, "at LMC %u a LID is a multiple of %u, not %u",
                             lmc, 1U << lmc, lid);
    if (fabric->ports[id].lid != lid || fabric->ports[id].lmc != lmc)
        ibf_fabric_edited(fabric);
    fabric->ports[id].lid = (uint16_t)lid;
    fabric->ports[id].lmc = (uint8_t)lmc;
    return true;
}

static IbfFabric *add_to(IbfFabric *to, const IbfFabric *from, const bool *keep, GError **error)
{
    ibf_findings_extend(to->findings, from->findings);
    if (!ibf_fabric_carry(to, from, keep, error))
        g_clear_pointer(&to, ibf_fabric_free);
    return to;
}

IbfFabric *ibf_fabric_new_subset(const IbfFabric *fabric, const bool *keep, GError **error)
{
    IbfFabric *subset = ibf_fabric_new();
    subset->source = fabric->source;
    subset->format = fabric->format;
    return add_to(subset, fabric, keep, error);
}

IbfFabric *ibf_fabric_new_merged(const IbfFabric *first, const IbfFabric *second, GError **error)
{
    return add_to(ibf_fabric_copy(first), second, NULL, error);
}
