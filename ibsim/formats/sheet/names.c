/* From the device and port cells of a sheet's rows to devices and their plugs. A device cell may be
 * a node description, such as "n1 mlx5_0" or "MF0;leaf1:MQM9700/U1". */
#include <string.h>

#include "ibsim/base/text/names.h"
#include "ibsim/formats/dump/description.h"
#include "ibsim/formats/sheet/reader.h"

enum {
    MOST_ADAPTER_PORTS = 4,
    PLANES = 4, /* of a Q3400 */
};

/* What one text in the device cells stands for, in whatever letter case. */
typedef struct {
    const char *text;
    IbfDescription parts;
    bool is_adapter; /* it describes one, and no row says otherwise */
} Name;

typedef struct {
    IbfSheet *sheet;
    GHashTable *names; /* by text */
    GHashTable *chips; /* by a switch's name: the one chip that is described, or "" for several */
    GStringChunk *strings;
} Naming;

/* One end of a cable, resolved. */
typedef struct {
    const char *device, *label, *model;
    IbfRole role;
    uint32_t plane; /* from 1, on one of several chips of a Q3400 */
} Place;

/* UFM writes an adapter's port as its node description, "host ibp1s0f0". */
static const char *label_of(const IbfRowEnd *end)
{
    const char *label = *end->port ? end->port : end->adapter;
    const size_t length = strlen(end->device);
    const bool repeats = !g_ascii_strncasecmp(label, end->device, length) && label[length] == ' ';
    return repeats ? label + length + 1 : label;
}

/* The port of a described adapter, from "2", "HCA-1/2" or "ib0"; 0 if it cannot be an adapter's. */
static uint32_t adapter_port(const IbfRowEnd *end)
{
    const char *label = label_of(end), *mark = strpbrk(label, "/:");
    uint32_t number;
    const bool named = ibf_role_of_label(label) == IBF_ROLE_SERVER;
    if (ibf_label_number(named && mark ? mark + 1 : label, &number))
        return number <= MOST_ADAPTER_PORTS ? number : 0;
    return named || ibf_name_equal(label, end->device);
}

static void meet(const Naming *naming, const IbfRowEnd *end)
{
    Name *name = g_hash_table_lookup(naming->names, end->device);
    if (!name) {
        name = g_new0(Name, 1);
        g_hash_table_insert(naming->names, (char *)end->device, name);
    }
    if (!name->text || strcmp(end->device, name->text) > 0) {
        const IbfDescription parts =
            ibf_description_parse(end->device, IBF_NODE_ADAPTER, naming->strings);
        /* "spine1/U1" and "n1/U1" differ only in their names. */
        const bool switch_path =
            !strchr(end->device, ' ') && ibf_role_of_name(end->device) == IBF_ROLE_SWITCH;
        const bool may_be = !parts.model && !switch_path &&
                            (!parts.system || (parts.chip && !strchr(parts.chip, '/')));
        *name = (Name){end->device, parts, name->text ? name->is_adapter : may_be};
    }
    /* "rack1 ibsw2" has the shape of an adapter's description too. */
    if (name->is_adapter)
        name->is_adapter =
            end->role != IBF_ROLE_SWITCH && adapter_port(end) &&
            ibf_role_of_name(end->type) != IBF_ROLE_SWITCH &&
            ibf_role_of_name(name->parts.chip ? name->parts.chip : "") != IBF_ROLE_SWITCH;
}

/* Reads again, as switches, the texts that are no adapters. */
static void find_chips(const Naming *naming)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, naming->names);
    for (Name *name; g_hash_table_iter_next(&each, NULL, (void **)&name);) {
        if (name->is_adapter)
            continue;
        name->parts = ibf_description_parse(name->text, IBF_NODE_SWITCH, naming->strings);
        if (!name->parts.system || !name->parts.chip)
            continue;
        const char *known = g_hash_table_lookup(naming->chips, name->parts.system);
        const bool alone = name->parts.model && !strchr(name->parts.chip, '/') &&
                           (!known || ibf_name_equal(known, name->parts.chip));
        g_hash_table_insert(naming->chips, (char *)name->parts.system,
                            (char *)(alone ? name->parts.chip : ""));
    }
}

static const char *plain_label(const Naming *naming, const IbfRowEnd *end)
{
    const char *label = label_of(end);
    uint32_t number;
    if (*end->port && ibf_label_number(label, &number))
        label = ibf_sheet_print(naming->sheet, "P%u", number);
    return *end->adapter && *end->port
               ? ibf_sheet_print(naming->sheet, "%s/%s", end->adapter, label)
               : label;
}

static bool is_q3400(const IbfDescription *parts)
{
    return parts->model && g_str_has_prefix(parts->model, "Q34");
}

static uint32_t plane_of(const Naming *naming, const IbfRowEnd *end)
{
    const Name *name = g_hash_table_lookup(naming->names, end->device);
    const IbfDescription *parts = &name->parts;
    uint32_t plane;
    return is_q3400(parts) && parts->chip && *parts->chip == 'U' &&
                   ibf_parse_decimal(parts->chip + 1, PLANES, &plane) &&
                   !*(const char *)g_hash_table_lookup(naming->chips, parts->system)
               ? plane
               : 0;
}

static Place find_place(const Naming *naming, const IbfRowEnd *end, const IbfRowEnd *far)
{
    const Name *name = g_hash_table_lookup(naming->names, end->device);
    const IbfDescription *parts = &name->parts;
    if (name->is_adapter) {
        /* Many adapters share a factory's text, or "localhost"; only their cables tell them apart.
         */
        const char *server = parts->system;
        if (!parts->groups) {
            g_autofree char *peer = g_strdup_printf("%s %s", far->device, plain_label(naming, far));
            server = ibf_sheet_print(naming->sheet, "adapter-%016" G_GINT64_MODIFIER "x",
                                     ibf_name_hash(peer));
        }
        /* An adapter shows each plane of its port as a port. */
        const uint32_t port = adapter_port(end) == plane_of(naming, far) ? 1 : adapter_port(end);
        return (Place){
            server,
            ibf_sheet_print(naming->sheet, "%s/P%u", parts->chip ? parts->chip : "U1", port), NULL,
            IBF_ROLE_SERVER, 0};
    }
    Place place = {parts->system && parts->groups ? parts->system : name->text,
                   plain_label(naming, end), is_q3400(parts) ? "Q3400" : parts->model,
                   parts->model    ? IBF_ROLE_SWITCH
                   : *end->adapter ? IBF_ROLE_SERVER
                                   : ibf_role_of_label(label_of(end)),
                   plane_of(naming, end)};
    /* Each chip of a chassis is a device, as its ports are numbered by themselves. */
    if (parts->system && parts->chip && !place.plane &&
        !*(const char *)g_hash_table_lookup(naming->chips, parts->system)) {
        place.device = ibf_sheet_print(naming->sheet, "%s/%s", parts->system, parts->chip);
        place.model = NULL;
    }
    return place;
}

/* The plug of a Q3400 that a row of one lane belongs to, or NULL. */
static const char *lane_plug(const Naming *naming, const IbfRowCable *row, const Place *ends)
{
    if (row->rate.width != 1 || (!ends[0].plane && !ends[1].plane))
        return NULL;
    const Place *end =
        &ends[!ends[0].plane ||
              (ends[1].plane && g_ascii_strcasecmp(ends[1].device, ends[0].device) < 0)];
    return ibf_sheet_print(naming->sheet, "%s %s", end->device, end->label);
}

/* Gives the rows of a cable's planes the width of them all. Three count as two, as in a dump. */
static void join_planes(const Naming *naming, const Place *places)
{
    IbfRowCable *rows = (IbfRowCable *)naming->sheet->rows->data;
    g_autoptr(GHashTable) masks = ibf_name_table_new(NULL, NULL);
    for (size_t i = 0; i < naming->sheet->rows->len; i++) {
        const Place *ends = &places[2 * i];
        const char *plug = lane_plug(naming, &rows[i], ends);
        if (plug)
            g_hash_table_insert(
                masks, (char *)plug,
                GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(masks, plug)) |
                                 1U << MAX(ends[0].plane, ends[1].plane)));
    }
    for (size_t i = 0; i < naming->sheet->rows->len; i++) {
        const char *plug = lane_plug(naming, &rows[i], &places[2 * i]);
        if (!plug)
            continue;
        const int lanes = __builtin_popcount(GPOINTER_TO_UINT(g_hash_table_lookup(masks, plug)));
        rows[i].rate.width = (uint8_t)(lanes == 3 ? 2 : lanes);
    }
}

static void clear_engines(IbfSheet *sheet)
{
    guint kept = 0;
    IbfRowCable *rows = (IbfRowCable *)sheet->rows->data;
    for (guint i = 0; i < sheet->rows->len; i++)
        if (!ibf_description_is_aggregation(rows[i].ends[0].device) &&
            !ibf_description_is_aggregation(rows[i].ends[1].device))
            rows[kept++] = rows[i];
    if (kept < sheet->rows->len)
        ibf_findings_add(sheet->plan.fabric->findings, IBF_SEVERITY_NOTE, "passed-over",
                         "%s: SHARP aggregation nodes take no cable, and are left out (%s)",
                         sheet->plan.problems.file,
                         ibf_counted(sheet->rows->len - kept, "row").text);
    g_array_set_size(sheet->rows, kept);
}

static int compare_mentions(gconstpointer a, gconstpointer b)
{
    return strverscmp(((const IbfRowMention *)a)->device, ((const IbfRowMention *)b)->device);
}

/* People type into sheets by hand, so letter case may vary. The last spelling in order is kept. */
static void add_devices(IbfSheet *sheet, const Place *places)
{
    g_autoptr(GHashTable) index = ibf_name_table_new(NULL, NULL);
    g_autoptr(GArray) mentions = g_array_new(FALSE, FALSE, sizeof(IbfRowMention));
    for (size_t i = 0; i < 2 * (size_t)sheet->rows->len; i++) {
        const IbfRowMention mention = {places[i].device,
                                       g_array_index(sheet->rows, IbfRowCable, i / 2).line};
        const uint32_t known = ibf_name_index_add(index, mention.device, mentions->len);
        if (known == IBF_NONE)
            g_array_append_val(mentions, mention);
        else if (strcmp(mention.device, g_array_index(mentions, IbfRowMention, known).device) > 0)
            g_array_index(mentions, IbfRowMention, known).device = mention.device;
    }
    g_array_sort(mentions, compare_mentions);
    IBF_EACH (const IbfRowMention *, mention, mentions) {
        sheet->plan.text.line = mention->line;
        if (ibf_plan_system(&sheet->plan, "Generic", mention->device) == IBF_NONE)
            continue;
        const IbfDevice device = {.line = mention->line, .labels = ibf_name_table_new(NULL, NULL)};
        g_array_append_val(sheet->devices, device);
    }
}

static void read_type(IbfSheet *sheet, const char *type, const char *name, IbfDevice *device)
{
    if (!device->type) {
        device->type = type;
        device->type_line = sheet->plan.text.line;
    } else if (!ibf_name_equal(type, device->type) &&
               !(ibf_role_parse(type) && ibf_role_parse(type) == ibf_role_parse(device->type)) &&
               sheet->plan.problems.count < IBF_MAX_PROBLEMS &&
               !ibf_catalogue_same_type(sheet->plan.catalogue, type, device->type)) {
        ibf_problems_add(&sheet->plan.problems, sheet->plan.text.line,
                         "%s is a %s here, but a %s at line %u", name, type, device->type,
                         device->type_line);
    }
}

static IbfSystemId add_end(IbfSheet *sheet, const IbfRowEnd *end, const Place *place)
{
    const IbfSystemId system = ibf_fabric_find_system(sheet->plan.fabric, place->device);
    if (system == IBF_NONE)
        return IBF_NONE;
    IbfDevice *device = ibf_sheet_device(sheet, system);
    if (*end->type)
        read_type(sheet, end->type, place->device, device);
    if (place->model)
        device->described = ibf_sheet_keep(sheet, place->model);
    if (device->titled != IBF_ROLE_SWITCH && end->role)
        device->titled = end->role;
    if (device->labelled != IBF_ROLE_SERVER && place->role)
        device->labelled = place->role;
    const char *known = g_hash_table_lookup(device->labels, place->label);
    if (!known || g_strcmp0(place->label, known) > 0)
        g_hash_table_add(device->labels, (char *)place->label);
    return system;
}

void ibf_sheet_name_devices(IbfSheet *sheet)
{
    clear_engines(sheet);
    g_autoptr(GHashTable) names = ibf_name_table_new(NULL, g_free);
    g_autoptr(GHashTable) chips = ibf_name_table_new(NULL, NULL);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 14);
    const Naming naming = {sheet, names, chips, strings};
    const IbfRowCable *rows = (const IbfRowCable *)sheet->rows->data;
    const size_t count = sheet->rows->len;
    for (size_t i = 0; i < 2 * count; i++)
        meet(&naming, &rows[i / 2].ends[i % 2]);
    find_chips(&naming);
    g_autofree Place *places = g_new0(Place, 2 * count + 1);
    for (size_t i = 0; i < 2 * count; i++)
        places[i] = find_place(&naming, &rows[i / 2].ends[i % 2], &rows[i / 2].ends[1 - i % 2]);
    join_planes(&naming, places);
    add_devices(sheet, places);
    for (size_t i = 0; i < count; i++) {
        const Place *ends = &places[2 * i];
        if (ends[0].plane && ends[1].plane && ends[0].plane != ends[1].plane &&
            ibf_name_equal(ends[0].device, ends[1].device))
            continue; /* a link inside the box */
        sheet->plan.text.line = rows[i].line;
        const IbfSystemId a = add_end(sheet, &rows[i].ends[0], &ends[0]);
        const IbfSystemId b = add_end(sheet, &rows[i].ends[1], &ends[1]);
        IbfCable *cable =
            ibf_plan_cable(&sheet->plan, a, ends[0].label, b, ends[1].label, rows[i].rate);
        if (cable)
            cable->rate_is_final = rows[i].rate_is_final;
    }
}
