/* From a sheet's devices and cables to its fabric, once all their labels are known. */
#include <string.h>

#include "ibsim/base/text/json.h"
#include "ibsim/base/text/names.h"
#include "ibsim/formats/dump/description.h"
#include "ibsim/formats/sheet/reader.h"

enum {
    MAX_SERVER_PORTS = 16,
    EXAMPLES = 3,
};

static GPtrArray *list_labels(const IbfDevice *device)
{
    GPtrArray *labels = g_ptr_array_sized_new(g_hash_table_size(device->labels));
    GHashTableIter each;
    g_hash_table_iter_init(&each, device->labels);
    for (void *label; g_hash_table_iter_next(&each, &label, NULL);)
        g_ptr_array_add(labels, label);
    return labels;
}

/* Gives the system its catalogue type, if the Type cell names one. `strange` holds the others. */
static bool use_type(IbfSheet *sheet, IbfSystemId system, const IbfDevice *device,
                     GHashTable *strange)
{
    if (!device->type || ibf_role_parse(device->type) || ibf_name_equal(device->type, "Generic") ||
        g_hash_table_contains(strange, device->type))
        return false;
    g_autofree char *type = g_strdup(device->type);
    char *config = strcasestr(type, " CFG:");
    if (config)
        *config = '\0';
    if (!ibf_catalogue_has_type(sheet->plan.catalogue, type)) {
        g_hash_table_add(strange, (char *)device->type);
        return false;
    }
    sheet->plan.fabric->systems[system].type = ibf_sheet_keep(sheet, type);
    sheet->plan.text.line = device->type_line;
    if (config)
        ibf_plan_configure(&sheet->plan, system, g_strchug(config + strlen(" CFG:")));
    return true;
}

/* The model in a node description is taken if it has these plugs, which a split switch has not. */
static bool use_model(IbfSheet *sheet, IbfSystemId system, const IbfDevice *device)
{
    IbfCatalogue *catalogue = sheet->plan.catalogue;
    if (!device->described || !ibf_catalogue_has_type(catalogue, device->described))
        return false;
    const IbfTemplate *model = ibf_catalogue_template(catalogue, device->described, NULL, NULL);
    if (!model || model->nodes->len != 1)
        return false;
    g_autoptr(GPtrArray) labels = list_labels(device);
    if (!ibf_labels_tell_ports(labels))
        return false;
    for (guint i = 0; i < labels->len; i++)
        if (ibf_template_find_plug(
                model, ibf_sheet_print(sheet, "P%u", ibf_label_port(labels->pdata[i]))) == IBF_NONE)
            return false;
    sheet->plan.fabric->systems[system].type = device->described;
    return true;
}

/* Sets *guessed unless the sheet itself leaves no doubt. */
static IbfRole choose_role(const IbfDevice *device, const char *name, bool *guessed)
{
    const IbfRole stated = device->type ? ibf_role_of_name(device->type) : IBF_ROLE_UNKNOWN;
    if (stated || device->labelled || device->titled)
        return stated ? stated : device->labelled ? device->labelled : device->titled;
    g_autoptr(GPtrArray) labels = list_labels(device);
    uint32_t highest = labels->len;
    for (guint i = 0; i < labels->len; i++)
        highest = MAX(highest, ibf_label_port(labels->pdata[i]));
    if (highest > MAX_SERVER_PORTS || (highest > 2 && device->faces_server))
        return IBF_ROLE_SWITCH;
    *guessed = true;
    const IbfRole named = ibf_role_of_name(name);
    return named ? named : highest > 2 || device->faces_server ? IBF_ROLE_SWITCH : IBF_ROLE_SERVER;
}

/* Adds a finding about a list, unless that is empty. The message ends with its first few items. */
static void report(const IbfSheet *sheet, IbfSeverity severity, const char *code, const char *what,
                   json_t *list)
{
    const size_t count = json_array_size(list);
    if (!count)
        return;
    g_autofree char *text = ibf_json_first_few(list, EXAMPLES, count, "line ");
    const bool lines = json_is_integer(json_array_get(list, 0));
    json_object_set(ibf_findings_add(sheet->plan.fabric->findings, severity, code, "%s: %s: %s",
                                     sheet->plan.problems.file, what, text),
                    lines ? "lines" : "names", list);
}

static char *name_stem(const char *name)
{
    return g_strndup(name, strcspn(name, "0123456789"));
}

/* Two cables and a neutral name fit a small switch as well as a server, and only a switch carries
 * traffic. It is a server if a sure one is named like it, or if the sheet has no others. */
static void report_doubtful(IbfSheet *sheet, const bool *doubtful)
{
    const IbfSystem *systems = sheet->plan.fabric->systems;
    g_autoptr(GHashTable) stems = ibf_name_table_new(g_free, NULL);
    for (IbfSystemId system = 0; system < sheet->devices->len; system++) {
        const IbfDevice *device = ibf_sheet_device(sheet, system);
        if (!doubtful[system] &&
            (device->role ? device->role : device->labelled) == IBF_ROLE_SERVER)
            g_hash_table_add(stems, name_stem(systems[system].name));
    }
    g_autoptr(json_t) names = json_array();
    for (IbfSystemId system = 0; system < sheet->devices->len; system++) {
        g_autofree char *stem = doubtful[system] ? name_stem(systems[system].name) : NULL;
        if (stem && g_hash_table_size(stems) && !g_hash_table_contains(stems, stem))
            json_array_append_new(names, json_string(systems[system].name));
    }
    report(sheet, IBF_SEVERITY_UNDETERMINED, "guessed-kind",
           "these may be switches as well as servers; say which in a Type column", names);
}

/* Gives each device a catalogue type, or else a role. */
static void classify_devices(IbfSheet *sheet)
{
    const IbfPlan *plan = &sheet->plan;
    for (const IbfCable *cable = plan->cables; cable < plan->cables + plan->cable_count; cable++)
        for (int side = 0; side < 2; side++)
            ibf_sheet_device(sheet, cable->ends[side].system)->faces_server |=
                ibf_sheet_device(sheet, cable->ends[!side].system)->labelled == IBF_ROLE_SERVER;
    g_autoptr(GHashTable) strange = ibf_name_table_new(NULL, NULL);
    g_autoptr(json_t) switches = json_array(), servers = json_array(), unknown = json_array();
    g_autofree bool *doubtful = g_new0(bool, sheet->devices->len + 1);
    for (IbfSystemId system = 0; system < sheet->devices->len; system++) {
        IbfDevice *device = ibf_sheet_device(sheet, system);
        const char *name = plan->fabric->systems[system].name;
        const guint strange_before = g_hash_table_size(strange);
        if (use_type(sheet, system, device, strange) || use_model(sheet, system, device))
            continue;
        if (g_hash_table_size(strange) > strange_before)
            json_array_append_new(unknown, json_string(device->type));
        bool guessed = false;
        device->role = choose_role(device, name, &guessed);
        doubtful[system] = guessed && device->role == IBF_ROLE_SERVER && !ibf_role_of_name(name) &&
                           g_hash_table_size(device->labels) > 1;
        if (guessed)
            json_array_append_new(device->role == IBF_ROLE_SWITCH ? switches : servers,
                                  json_string(name));
    }
    report(sheet, IBF_SEVERITY_NOTE, "unknown-type",
           "types that the catalogue lacks are modelled from their plugs", unknown);
    report(sheet, IBF_SEVERITY_WARNING, "guessed-kind",
           "no Type column tells, so these are taken for switches", switches);
    report(sheet, IBF_SEVERITY_WARNING, "guessed-kind",
           "no Type column tells, so these are taken for servers", servers);
    report_doubtful(sheet, doubtful);
}

/* The label of the plug that this end gets. `plugs` holds it by the names of both ends, and the
 * count of a plug's cables by its own. */
static const char *own_plug(IbfSheet *sheet, const IbfCable *cable, int side, GHashTable *plugs,
                            json_t *over_cabled)
{
    const IbfCableEnd *end = &cable->ends[side], *far = &cable->ends[!side];
    IbfDevice *device = ibf_sheet_device(sheet, end->system);
    if (device->role != IBF_ROLE_SWITCH || ibf_label_port(end->plug))
        return end->plug;
    char *both = g_strdup_printf("%u\n%s\n%u\n%s", end->system, end->plug, far->system, far->plug);
    const char *label = g_hash_table_lookup(plugs, both);
    if (!label) {
        char *own = g_strdup_printf("%u\n%s", end->system, end->plug);
        const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(plugs, own)) + 1;
        g_hash_table_insert(plugs, own, GUINT_TO_POINTER(count));
        label = end->plug;
        if (count > 1) {
            label = ibf_sheet_print(sheet, "%s (cable %u)", end->plug, count);
            g_hash_table_add(device->labels, (char *)label);
            json_array_append_new(over_cabled,
                                  json_sprintf("%s/%s (line %u)",
                                               sheet->plan.fabric->systems[end->system].name,
                                               end->plug, cable->line));
        }
    }
    g_hash_table_insert(plugs, both, (char *)label);
    return label;
}

/* Where ports are made up anyway, a second cable in one plug can get one too. The sheet is at
 * fault, but the rest of it stays usable. */
static void part_over_cabled(IbfSheet *sheet)
{
    const IbfPlan *plan = &sheet->plan;
    g_autoptr(GHashTable) plugs = ibf_name_table_new(g_free, NULL);
    g_autoptr(json_t) over_cabled = json_array();
    for (IbfCable *cable = plan->cables; cable < plan->cables + plan->cable_count; cable++) {
        const char *first = own_plug(sheet, cable, 0, plugs, over_cabled);
        cable->ends[1].plug = own_plug(sheet, cable, 1, plugs, over_cabled);
        cable->ends[0].plug = first;
    }
    report(sheet, IBF_SEVERITY_FAULT, "over-cabled",
           "these plugs have a cable already; each further one is kept, on a made-up plug",
           over_cabled);
}

static void model_devices(IbfSheet *sheet)
{
    IbfFabric *fabric = sheet->plan.fabric;
    g_autoptr(json_t) opaque = json_array();
    for (IbfSystemId system = 0; system < sheet->devices->len; system++) {
        IbfDevice *device = ibf_sheet_device(sheet, system);
        const char *name = fabric->systems[system].name;
        if (!device->role)
            continue;
        g_autoptr(GPtrArray) labels = list_labels(device);
        if (labels->len > IBF_MAX_DEVICE_PLUGS)
            ibf_problems_add(&sheet->plan.problems, device->line, "%s has more than %d plugs", name,
                             IBF_MAX_DEVICE_PLUGS);
        device->model = ibf_device_template(fabric->string_pools->pdata[0], device->role, labels);
        ibf_plan_use_template(&sheet->plan, system, device->model);
        if (device->role == IBF_ROLE_SWITCH &&
            g_array_index(device->model->nodes, IbfTemplateNode, 0).ports_made_up)
            json_array_append_new(opaque, json_string(name));
    }
    report(sheet, IBF_SEVERITY_WARNING, "made-up-ports",
           "the labels do not tell chips and port numbers, so these are made up for", opaque);
}

/* On a switch of a known type, "1/7/2" is the plug P14. */
static void translate_labels(IbfSheet *sheet)
{
    IbfPlan *plan = &sheet->plan;
    for (IbfCable *cable = plan->cables; cable < plan->cables + plan->cable_count; cable++) {
        for (IbfCableEnd *end = cable->ends; end < cable->ends + 2; end++) {
            if ((*end->plug == 'P' && g_ascii_isdigit(end->plug[1])) ||
                ibf_sheet_device(sheet, end->system)->model || !ibf_label_port(end->plug))
                continue;
            const IbfTemplate *template = ibf_catalogue_template(
                plan->catalogue, plan->fabric->systems[end->system].type, NULL, NULL);

            if (template && ibf_template_find_plug(template, end->plug) == IBF_NONE)
                end->plug = ibf_sheet_print(sheet, "P%u", ibf_label_port(end->plug));
        }
    }
}

/* The lines of the mentions whose device is in the fabric, or of those whose device is not. */
static json_t *mention_lines(const IbfSheet *sheet, const GArray *mentions, bool present)
{
    json_t *lines = json_array();
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 10);
    const IbfFabric *fabric = sheet->plan.fabric;
    uint32_t last = 0;
    IBF_EACH (const IbfRowMention *, mention, mentions) {
        const char *name = ibf_description_parse(mention->device, IBF_NODE_ADAPTER, strings).system;
        const bool found = ibf_fabric_find_system(fabric, mention->device) != IBF_NONE ||
                           (name && ibf_fabric_find_system(fabric, name) != IBF_NONE);
        if (found == present && mention->line != last)
            json_array_append_new(lines, json_integer(last = mention->line));
    }
    return lines;
}

static void report_left_out(const IbfSheet *sheet)
{
    report(sheet, IBF_SEVERITY_NOTE, "passed-over",
           "rows that are commented out or name only one end are no cables", sheet->passed_over);
    g_autofree char *others =
        g_strdup_printf("cables that are not InfiniBand are left out (%s)",
                        ibf_counted(json_array_size(sheet->other_networks), "row").text);
    report(sheet, IBF_SEVERITY_NOTE, "passed-over", others, sheet->other_networks);
    g_autoptr(json_t) servers = mention_lines(sheet, sheet->lone_servers, false);
    report(sheet, IBF_SEVERITY_UNDETERMINED, "left-out",
           "servers whose rows have no other end are left out; fill that in, or take out", servers);
    g_autoptr(json_t) unread = mention_lines(sheet, sheet->unread, true);
    report(sheet, IBF_SEVERITY_UNDETERMINED, "left-out",
           "a worksheet that is hidden or has no header seems to hold cables of this fabric; show "
           "it with a header, or delete it",
           unread);
}

bool ibf_sheet_build(IbfSheet *sheet, GError **error)
{
    IbfPlan *plan = &sheet->plan;
    if (!sheet->had_header && !plan->problems.count)
        ibf_problems_add(&plan->problems, 1,
                         "no row is the header of a cabling sheet, with a device and a port for "
                         "each of two ends, such as StartDevice,StartPort,EndDevice,EndPort");
    ibf_sheet_name_devices(sheet);
    report_left_out(sheet);
    classify_devices(sheet);
    part_over_cabled(sheet);
    model_devices(sheet);
    translate_labels(sheet);
    if (!ibf_plan_build(plan, error))
        return false;
    g_autoptr(json_t) filled = json_array();
    ibf_sheet_fill_rates(sheet, filled);
    report(sheet, IBF_SEVERITY_NOTE, "blank-rate",
           "cables with a blank rate get the one that most of their like have", filled);
    return true;
}
