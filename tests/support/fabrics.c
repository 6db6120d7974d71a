#include "tests/support/fabrics.h"

#include <string.h>

#include "ibsim/generate/generate.h"

IbfFabric *test_fabric(const char *text)
{
    IbfFabric *fabric = ibf_fabric_read_bytes("in", text, strlen(text), NULL, MUST);
    REQUIRE(fabric);
    REQUIRE(ibf_fabric_verify(fabric, MUST));
    return fabric;
}

char *test_refusal(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(IbfFabric) fabric = ibf_fabric_read_bytes("in", text, strlen(text), NULL, &error);
    CHECK(!fabric);
    return g_strdup(error ? error->message : "");
}

static uint32_t draw(GRand *random, uint32_t low, uint32_t high)
{
    return (uint32_t)g_rand_int_range(random, (gint32)low, (gint32)high + 1);
}

static IbfPortId free_port(const IbfFabric *fabric, GRand *random, IbfNodeId id)
{
    const IbfNode *node = ibf_fabric_node(fabric, id);
    const uint32_t start = draw(random, 0, node->port_count - 1U);
    for (uint32_t i = 0; i < node->port_count; i++) {
        const IbfPortId port = node->port0 + 1 + (start + i) % node->port_count;
        if (ibf_fabric_port(fabric, port)->peer == IBF_NONE)
            return port;
    }
    return IBF_NONE;
}

static bool link_nodes(IbfFabric *fabric, GRand *random, IbfNodeId a, IbfNodeId b)
{
    const IbfPortId from = free_port(fabric, random, a), to = free_port(fabric, random, b);
    if (from == IBF_NONE || to == IBF_NONE || from == to)
        return false;
    REQUIRE(ibf_fabric_connect(fabric, from, to, (IbfRate){4, IBF_SPEED_EDR, false}, MUST));
    return true;
}

static IbfNodeId add_node(IbfFabric *fabric, bool new_system, IbfNodeKind kind, unsigned ports)
{
    char name[32];
    g_snprintf(name, sizeof name, "%c%u", kind == IBF_NODE_SWITCH ? 'S' : 'H',
               ibf_fabric_system_count(fabric));
    REQUIRE(!new_system || ibf_fabric_add_system(fabric, name, NULL, MUST) != IBF_NONE);
    const IbfSystemId system = ibf_fabric_system_count(fabric) - 1;
    g_snprintf(name, sizeof name, "U%u", ibf_fabric_system(fabric, system)->node_count + 1);
    const IbfNodeId node = ibf_fabric_add_node(fabric, system, name, kind, ports, MUST);
    REQUIRE(node != IBF_NONE);
    return node;
}

static void add_island(IbfFabric *fabric, GRand *random, uint32_t switches, unsigned ports)
{
    const IbfNodeId first = ibf_fabric_node_count(fabric), last = first + switches - 1;
    for (IbfNodeId id = first; id <= last; id++) {
        add_node(fabric, id == first || draw(random, 0, 2), IBF_NODE_SWITCH, ports);
        while (id > first && !link_nodes(fabric, random, id, draw(random, first, id - 1)))
            continue;
    }
    for (uint32_t hosts = 0, wanted = draw(random, 2, 2 * switches + 1); hosts < wanted; hosts++) {
        const IbfNodeId sw = draw(random, first, last);
        if (free_port(fabric, random, sw) == IBF_NONE)
            continue;
        const IbfNodeId adapter = add_node(fabric, true, IBF_NODE_ADAPTER, 2);
        link_nodes(fabric, random, adapter, sw);
        if (!draw(random, 0, 5))
            link_nodes(fabric, random, adapter, draw(random, first, last));
    }
    for (uint32_t extra = draw(random, 0, switches * ports / 2); extra > 0; extra--)
        link_nodes(fabric, random, draw(random, first, last), draw(random, first, last));
}

IbfFabric *test_random_fabric(TestShape shape)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(shape.seed);
    IbfFabric *fabric = ibf_fabric_new();
    for (uint32_t island = 0; island < MAX(shape.islands, 1); island++)
        add_island(fabric, random, shape.switches ? shape.switches : draw(random, 1, 24),
                   shape.ports ? shape.ports : draw(random, 5, 12));
    REQUIRE(ibf_fabric_assign_lids(fabric, IBF_NONE, shape.lmc, MUST));
    return fabric;
}

IbfFabric *test_generated(const char *generator)
{
    IbfFabric *fabric = ibf_generate(generator, MUST);
    REQUIRE(fabric && ibf_fabric_assign_lids(fabric, IBF_NONE, 0, MUST));
    return fabric;
}

GArray *test_hosts(const IbfFabric *fabric)
{
    GArray *hosts = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    for (IbfPortId port = 0; port < ibf_fabric_port_count(fabric); port++)
        if (ibf_fabric_is_host(fabric, port))
            g_array_append_val(hosts, port);
    return hosts;
}
