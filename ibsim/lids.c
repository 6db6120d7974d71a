#include <ibfab/lids.h>

#include "ibsim/walk.h"

typedef struct {
    uint16_t lid;
    uint8_t lmc;
} Range;

typedef struct {
    const IbfFabric *fabric;
    IbfWalk walk;
    unsigned lmc;
    bool keep;
    Range *ranges;    /* by place in the walk */
    uint32_t *holder; /* by LID: the mark of the last subnet that took it */
    uint32_t mark;
} Assignment;

static bool take(Assignment *assignment, uint32_t place, uint32_t lid, unsigned lmc)
{
    const uint32_t end = lid + (1U << lmc);
    for (uint32_t each = lid; each < end; each++)
        if (each > IBF_MAX_LID || assignment->holder[each] == assignment->mark)
            return false;
    for (uint32_t each = lid; each < end; each++)
        assignment->holder[each] = assignment->mark;
    assignment->ranges[place] = (Range){(uint16_t)lid, (uint8_t)lmc};
    return true;
}

static void keep_recorded(Assignment *assignment, uint32_t first, uint32_t end)
{
    for (uint32_t place = first; place < end; place++) {
        const IbfPort *port = &assignment->fabric->ports[assignment->walk.ports[place]];
        assignment->ranges[place].lid = 0;
        if (assignment->keep && port->lid)
            take(assignment, place, port->lid, port->lmc);
    }
}

/* Numbers these places of the walk as one subnet. Is false if they do not fit. */
static bool number_subnet(Assignment *assignment, uint32_t first, uint32_t end)
{
    assignment->mark++;
    keep_recorded(assignment, first, end);
    uint32_t next = 1;
    for (uint32_t place = first; place < end; place++) {
        if (assignment->ranges[place].lid)
            continue;
        const IbfNode *node = ibf_port_node(assignment->fabric, assignment->walk.ports[place]);
        const unsigned lmc = node->kind == IBF_NODE_SWITCH ? 0 : assignment->lmc;
        const uint32_t size = 1U << lmc;
        for (next = (next + size - 1) & ~(size - 1); !take(assignment, place, next, lmc);
             next += size)
            if (next > IBF_MAX_LID)
                return false;
        next += size;
    }
    return true;
}

static bool fail_too_many(const Assignment *assignment, uint32_t first, uint32_t end,
                          GError **error)
{
    uint32_t switches = 0;
    for (uint32_t place = first; place < end; place++)
        switches += ibf_port_node(assignment->fabric, assignment->walk.ports[place])->kind ==
                    IBF_NODE_SWITCH;
    const uint32_t others = end - first - switches;
    const uint64_t needed = switches + ((uint64_t)others << assignment->lmc);
    return ibf_set_error(error, IBF_ERROR_LIMIT,
                         "%u switches and %u hosts need %" G_GUINT64_FORMAT
                         " LIDs at LMC %u%s, but a subnet has only %d",
                         switches, others, needed, assignment->lmc,
                         needed <= IBF_MAX_LID ? " and more to align them" : "", IBF_MAX_LID);
}

static bool any_lid(const IbfFabric *fabric)
{
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        if (fabric->ports[port].lid)
            return true;
    return false;
}

static bool number_planes(Assignment *assignment, GError **error)
{
    const IbfWalk *walk = &assignment->walk;
    /* Recorded LIDs come from one subnet manager a plane, so they may well repeat across planes. */
    if (!assignment->keep && number_subnet(assignment, 0, walk->count))
        return true;
    for (const uint32_t *start = walk->plane_start; start < walk->plane_start + walk->plane_count;
         start++)
        if (!number_subnet(assignment, start[0], start[1]))
            return fail_too_many(assignment, start[0], start[1], error);
    return true;
}

static bool assign(IbfFabric *fabric, IbfPortId sm, unsigned lmc, bool keep, GError **error)
{
    if (lmc > IBF_MAX_LMC)
        return ibf_set_error(error, IBF_ERROR_LIMIT, "LMC is at most %d, not %u", IBF_MAX_LMC, lmc);
    if (!ibf_walk_can_start(fabric, sm, error))
        return false;
    g_auto(IbfWalk) walk;
    ibf_walk_init(&walk, fabric, sm);
    g_autofree Range *ranges = g_new0(Range, walk.count);
    g_autofree uint32_t *holder = g_new0(uint32_t, IBF_MAX_LID + 1);
    Assignment assignment = {fabric, walk, lmc, keep, ranges, holder, 0};
    if (!number_planes(&assignment, error))
        return false;

    for (uint32_t place = 0; place < walk.count; place++) {
        IbfPort *port = &fabric->ports[walk.ports[place]];
        if (port->lid != ranges[place].lid || port->lmc != ranges[place].lmc)
            ibf_fabric_edited(fabric);
        port->lid = ranges[place].lid;
        port->lmc = ranges[place].lmc;
    }
    return true;
}

bool ibf_fabric_assign_lids(IbfFabric *fabric, IbfPortId sm, unsigned lmc, GError **error)
{
    return assign(fabric, sm, lmc, false, error);
}

bool ibf_fabric_complete_lids(IbfFabric *fabric, IbfPortId sm, GError **error)
{
    return assign(fabric, sm, ibf_fabric_lmc(fabric), any_lid(fabric), error);
}

bool ibf_fabric_has_lids(const IbfFabric *fabric)
{
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        if (!fabric->ports[port].lid && ibf_port_needs_lid(fabric, port))
            return false;
    return true;
}

unsigned ibf_fabric_lmc(const IbfFabric *fabric)
{
    unsigned lmc = 0;
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        if (fabric->ports[port].lmc > lmc && fabric->ports[port].peer != IBF_NONE)
            lmc = fabric->ports[port].lmc;
    return lmc;
}
