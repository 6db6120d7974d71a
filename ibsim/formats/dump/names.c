/* From a dump's nodes to named systems and chips. */
#include <inttypes.h>
#include <string.h>

#include "ibsim/base/text/names.h"
#include "ibsim/formats/dump/description.h"
#include "ibsim/formats/dump/steps.h"

typedef struct {
    IbfDescription parts;
    uint32_t box;   /* the node that stands for its system; that node's own index for itself */
    uint32_t namer; /* of a box: the member that names it */
    IbfSystemId system;
    uint32_t next_chip; /* of a box: the lowest number that a nameless chip may have */
} Member;

typedef struct {
    IbfDump *dump;
    Member *members; /* by node of the dump */
    GArray *order;   /* the nodes to build */
    GString *scratch;
} Naming;

static uint32_t node_at(const Naming *naming, guint place)
{
    return g_array_index(naming->order, uint32_t, place);
}

static int compare_records(gconstpointer a, gconstpointer b, gpointer dump)
{
    const IbfDumpNode *x = ibf_dump_node(dump, *(const uint32_t *)a);
    const IbfDumpNode *y = ibf_dump_node(dump, *(const uint32_t *)b);
    return x->listed != y->listed ? y->listed - x->listed
                                  : (x->line > y->line) - (x->line < y->line);
}

/* A name under which one chip turns up twice is that of several boxes, such as freshly installed
 * servers. Nothing tells which chips belong together then. */
static void distrust_shared_names(Naming *naming)
{
    g_autoptr(GHashTable) chips = ibf_name_table_new(g_free, NULL);
    g_autoptr(GHashTable) shared = ibf_name_table_new(NULL, NULL);
    for (guint i = 0; i < naming->order->len; i++) {
        const IbfDescription *parts = &naming->members[node_at(naming, i)].parts;
        if (parts->groups && parts->chip &&
            !g_hash_table_add(chips, g_strconcat(parts->system, "\n", parts->chip, NULL)))
            ibf_name_index_put(shared, parts->system, 0);
    }
    for (guint i = 0; i < naming->order->len && g_hash_table_size(shared); i++) {
        IbfDescription *parts = &naming->members[node_at(naming, i)].parts;
        if (parts->groups && g_hash_table_contains(shared, parts->system))
            parts->groups = false;
    }
}

/* The first node seen with this key; 0 is no key. */
static uint32_t first_with(GHashTable *index, uint64_t key, uint32_t box)
{
    const uint32_t first = key ? ibf_number_index_add(index, key, box) : IBF_NONE;
    return first != IBF_NONE ? first : box;
}

/* Switches that were given unrelated names keep them, even if they share a system GUID. */
static uint64_t box_key(Naming *naming, uint32_t index)
{
    const IbfDumpNode *node = ibf_dump_node(naming->dump, index);
    const IbfDescription *parts = &naming->members[index].parts;
    if (node->kind != IBF_NODE_SWITCH || !node->system_guid || !parts->system || parts->groups)
        return node->system_guid;
    g_string_truncate(g_string_assign(naming->scratch, parts->system), strcspn(parts->system, " "));
    return node->system_guid ^ ibf_name_hash(naming->scratch->str);
}

/* Names go before system GUIDs, since the servers that share a multi-host adapter share its GUID.
 * Switches are grouped apart from the rest: a chassis may hold adapters of its own. */
static void group(Naming *naming, bool switches)
{
    g_autoptr(GHashTable) by_name = ibf_name_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_guid = ibf_number_table_new();
    g_autoptr(GHashTable) by_chassis = ibf_number_table_new();
    for (int named = 1; named >= 0; named--) {
        for (guint i = 0; i < naming->order->len; i++) {
            const uint32_t index = node_at(naming, i);
            const IbfDumpNode *node = ibf_dump_node(naming->dump, index);
            Member *member = &naming->members[index];
            if ((node->kind == IBF_NODE_SWITCH) != switches || member->parts.groups != named ||
                node->kind == IBF_NODE_AGGREGATION)
                continue;
            const uint32_t namesake =
                named ? ibf_name_index_add(by_name, member->parts.system, index) : IBF_NONE;
            const uint32_t box = namesake != IBF_NONE ? namesake : index;
            const uint32_t other = switches && node->chassis
                                       ? first_with(by_chassis, node->chassis, box)
                                       : first_with(by_guid, box_key(naming, index), box);
            member->box = named ? box : other;
            Member *head = &naming->members[member->box];
            if (!naming->members[head->namer].parts.system && member->parts.system)
                head->namer = index;
        }
    }
}

static const char *wanted_name(const Naming *naming, uint32_t box)
{
    return naming->members[naming->members[box].namer].parts.system;
}

/* Where the members of a box have different names, these go to the chips: "core L1" and "core L2"
 * become core/L1 and core/L2. */
static void name_chips(Naming *naming)
{
    g_autofree bool *mixed = g_new0(bool, naming->dump->nodes->len);
    for (guint i = 0; i < naming->order->len; i++) {
        const Member *member = &naming->members[node_at(naming, i)];
        mixed[member->box] |=
            member->parts.system && !member->parts.chip &&
            !ibf_name_equal(member->parts.system, wanted_name(naming, member->box));
    }
    for (guint i = 0; i < naming->order->len; i++) {
        const uint32_t index = node_at(naming, i);
        IbfDescription *parts = &naming->members[index].parts;
        if (!mixed[naming->members[index].box] || !parts->system || parts->chip || parts->groups)
            continue;
        const char *space = strrchr(parts->system, ' ');
        if (!ibf_dump_node(naming->dump, index)->board)
            parts->chip = space ? space + 1 : parts->system;
        parts->system = g_string_chunk_insert_len(naming->dump->strings, parts->system,
                                                  (gssize)strcspn(parts->system, " "));
    }
}

/* An aggregation node is a part of the switch that it hangs on. */
static void house_aggregation_nodes(Naming *naming)
{
    const IbfDump *dump = naming->dump;
    for (guint i = 0; i < 2 * dump->links->len; i++) {
        const uint32_t node = ibf_dump_end(dump, i)->node, peer = ibf_dump_end(dump, i ^ 1)->node;
        if (ibf_dump_node(dump, node)->kind == IBF_NODE_AGGREGATION &&
            ibf_dump_node(dump, peer)->kind == IBF_NODE_SWITCH)
            naming->members[node].box = naming->members[peer].box;
    }
}

/* A name that is missing or shared gets the GUID, so that it does not depend on the file's order.
 */
static const char *system_name(Naming *naming, uint32_t box, GHashTable *uses)
{
    IbfDump *dump = naming->dump;
    const IbfDumpNode *node = ibf_dump_node(dump, box);
    const char *wanted = wanted_name(naming, box);
    const bool shared = wanted && ibf_name_index_get(uses, wanted) > 1;
    GString *name = naming->scratch;
    g_string_assign(name, wanted ? wanted : node->kind == IBF_NODE_SWITCH ? "S" : "H");
    if (!wanted || shared) {
        if (node->guid)
            g_string_append_printf(name, "-%016" PRIx64, node->guid);
        else
            g_string_append_printf(name, "-%s", node->id ? node->id : "0");
    }
    while (ibf_fabric_find_system(dump->fabric, name->str) != IBF_NONE)
        g_string_append_printf(name, "-%u", box);
    if (shared)
        ibf_dump_note(dump, IBF_ODD_SHARED_NAME, node->line,
                      "%u systems are called '%s', so this one is named '%s'",
                      ibf_name_index_get(uses, wanted), wanted, name->str);
    return name->str;
}

static bool chip_is_free(Naming *naming, const char *system, const char *chip)
{
    g_string_assign(naming->scratch, system);
    g_string_append(g_string_append_c(naming->scratch, '/'), chip);
    return ibf_fabric_find_node(naming->dump->fabric, naming->scratch->str) == IBF_NONE;
}

static const char *stated_chip(const Naming *naming, uint32_t index)
{
    const IbfDumpNode *node = ibf_dump_node(naming->dump, index);
    const char *chip = naming->members[index].parts.chip;
    return node->kind == IBF_NODE_AGGREGATION ? "AN" : chip ? chip : node->board;
}

static void copy_record(IbfFabric *fabric, const IbfDumpNode *record)
{
    IbfNode *node = &fabric->nodes[record->built];
    node->description = ibf_fabric_keep(fabric, record->description);
    node->vendor_id = record->vendor_id;
    node->device_id = record->device_id;
    node->revision = record->revision;
    /* A design that was written as a dump comes back with the GUIDs that its names give. */
    if (record->guid && record->guid != node->guid) {
        node->guid = record->guid;
        node->guid_made_up = false;
        for (unsigned number = 0; number <= node->port_count; number++)
            fabric->ports[node->port0 + number].guid =
                node->guid + (node->kind == IBF_NODE_SWITCH ? 0 : number);
    }
    if (record->system_guid || record->guid)
        node->system_guid = record->system_guid
                                ? record->system_guid
                                : fabric->nodes[fabric->systems[node->system].first_node].guid;
    for (unsigned number = 0; record->port0_guid && number <= node->port_count; number++)
        fabric->ports[node->port0 + number].guid = record->port0_guid;
}

/* `stated` holds the names that nodes have of their own, which a nameless chip must leave free. */
static bool make_node(Naming *naming, uint32_t index, GHashTable *stated, GError **error)
{
    IbfFabric *fabric = naming->dump->fabric;
    IbfDumpNode *node = ibf_dump_node(naming->dump, index);
    const uint32_t box = naming->members[index].box;
    Member *head = &naming->members[box];
    const char *system = fabric->systems[head->system].name;
    const char *chip = stated_chip(naming, index);
    char numbered[16];
    for (bool taken = !chip || !chip_is_free(naming, system, chip); taken;) {
        const uint32_t number = ++head->next_chip;
        g_snprintf(numbered, sizeof numbered, "%s%u",
                   node->kind == IBF_NODE_AGGREGATION ? "AN" : "U", number);
        chip = numbered;
        taken = !chip_is_free(naming, system, chip) ||
                ibf_number_index_get(stated, (uint64_t)box << 32 | number) != IBF_NONE;
    }
    node->built =
        ibf_fabric_add_node(fabric, head->system, chip, node->kind, node->port_count, error);
    if (node->built == IBF_NONE)
        return false;
    copy_record(fabric, node);
    return true;
}

static bool make_all(Naming *naming, GError **error)
{
    g_autoptr(GHashTable) uses = ibf_name_table_new(NULL, NULL);
    g_autoptr(GHashTable) stated = ibf_number_table_new();
    for (guint i = 0; i < naming->order->len; i++) {
        const uint32_t index = node_at(naming, i), box = naming->members[index].box;
        const char *name = box == index ? wanted_name(naming, box) : NULL;
        if (name && ibf_name_index_add(uses, name, 1) != IBF_NONE)
            ibf_name_index_put(uses, name, ibf_name_index_get(uses, name) + 1);
        const char *chip = stated_chip(naming, index);
        uint32_t number;
        if (chip && chip[0] == 'U' && ibf_parse_decimal(chip + 1, UINT32_MAX, &number))
            ibf_number_index_put(stated, (uint64_t)box << 32 | number, index);
    }
    for (guint i = 0; i < naming->order->len; i++) {
        const uint32_t index = node_at(naming, i), box = naming->members[index].box;
        Member *head = &naming->members[box];
        if (head->system == IBF_NONE)
            head->system = ibf_fabric_add_system(naming->dump->fabric,
                                                 system_name(naming, box, uses), NULL, error);
        if (head->system == IBF_NONE || !make_node(naming, index, stated, error))
            return false;
    }
    return true;
}

bool ibf_dump_make_nodes(IbfDump *dump, GError **error)
{
    g_autofree Member *members = g_new(Member, dump->nodes->len);
    g_autoptr(GArray) order = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), dump->nodes->len);
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (uint32_t index = 0; index < dump->nodes->len; index++) {
        const IbfDumpNode *node = ibf_dump_node(dump, index);
        members[index] = (Member){.box = index, .namer = index, .system = IBF_NONE};
        if (node->same_as != IBF_NONE)
            continue;
        g_array_append_val(order, index);
        members[index].parts = ibf_description_parse(node->description, node->kind, dump->strings);
        if (!members[index].parts.system && node->id)
            members[index].parts = ibf_description_parse(node->id, node->kind, dump->strings);
    }
    g_array_sort_with_data(order, compare_records, dump);
    Naming naming = {dump, members, order, scratch};
    distrust_shared_names(&naming);
    group(&naming, true);
    group(&naming, false);
    name_chips(&naming);
    house_aggregation_nodes(&naming);
    return make_all(&naming, error);
}
