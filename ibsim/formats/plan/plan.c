#include "ibsim/formats/plan/plan.h"

#include <string.h>

#include "ibsim/base/text/names.h"
#include "ibsim/systems/arrow.h"
#include "ibsim/systems/config.h"

enum {
    MAX_CABLES_LISTED = 8 /* for one over-cabled plug */
};

typedef struct {
    const IbfTemplate *template; /* NULL until built, and if that fails */
    const char *alias;           /* the last other name for its type that was found right */
    IbfPortId first_port;
    uint32_t line, config_line;
    bool blamed; /* its later mentions need no more messages */
} Mention;

bool ibf_plan_init(IbfPlan *plan, IbfFabric *fabric, IbfCatalogue *catalogue,
                   const IbfSource *source, GError **error)
{
    *plan = (IbfPlan){
        .fabric = fabric,
        .catalogue = catalogue,
        .problems = {.file = source->name},
        .mentions = g_array_new(FALSE, FALSE, sizeof(Mention)),
    };
    return ibf_text_init(&plan->text, source, error);
}

void ibf_plan_clear(IbfPlan *plan)
{
    ibf_text_clear(&plan->text);
    ibf_problems_clear(&plan->problems);
    g_array_unref(plan->mentions);
    g_free(plan->cables);
}

static Mention *mention_of(const IbfPlan *plan, IbfSystemId system)
{
    return &g_array_index(plan->mentions, Mention, system);
}

static IbfSystemId first_mention(IbfPlan *plan, const char *type, const char *name)
{
    const Mention mention = {.line = plan->text.line};
    GError *cause = NULL;
    const IbfSystemId system = ibf_fabric_add_system(plan->fabric, name, type, &cause);
    if (system == IBF_NONE)
        ibf_problems_take(&plan->problems, mention.line, &cause);
    else
        g_array_append_val(plan->mentions, mention);
    /* Two names that differ only in such bytes would become one. */
    if (strstr(name, "\uFFFD"))
        ibf_problems_add(&plan->problems, mention.line,
                         "the name '%s' is not UTF-8; save the file as UTF-8", name);
    return system;
}

IbfSystemId ibf_plan_system(IbfPlan *plan, const char *type, const char *name)
{
    const IbfSystemId system = ibf_fabric_find_system(plan->fabric, name);
    if (system == IBF_NONE)
        return first_mention(plan, type, name);
    const IbfSystem *known = &plan->fabric->systems[system];
    const bool same_name = strcmp(name, known->name) == 0;
    if (same_name && strcmp(type, known->type) == 0)
        return system;

    Mention *mention = mention_of(plan, system);
    if (same_name && (ibf_name_equal(type, mention->alias ? mention->alias : known->type) ||
                      ibf_name_equal(type, known->type) ||
                      ibf_catalogue_same_type(plan->catalogue, type, known->type))) {
        mention->alias = type;
        return system;
    }
    if (!mention->blamed && same_name)
        ibf_problems_add(&plan->problems, plan->text.line, "%s is a %s here, but a %s at line %u",
                         name, type, known->type, mention->line);
    else if (!mention->blamed)
        ibf_problems_add(&plan->problems, plan->text.line,
                         "'%s' differs only in letter case from '%s' at line %u; "
                         "spell one system one way, or give two systems distinct names",
                         name, known->name, mention->line);
    mention->blamed = true;
    return IBF_NONE;
}

void ibf_plan_configure(IbfPlan *plan, IbfSystemId system, const char *config)
{
    IbfSystem *record = &plan->fabric->systems[system];
    Mention *mention = mention_of(plan, system);
    if (!record->config) {
        record->config = ibf_fabric_keep(plan->fabric, config);
        mention->config_line = plan->text.line;
    } else if (!ibf_configs_equal(record->config, config)) {
        ibf_problems_add(&plan->problems, plan->text.line, "line %u gives %s another CFG",
                         mention->config_line, record->name);
    }
}

void ibf_plan_use_template(IbfPlan *plan, IbfSystemId system, const IbfTemplate *template)
{
    mention_of(plan, system)->template = template;
}

IbfCable *ibf_plan_cable(IbfPlan *plan, IbfSystemId a, const char *a_plug, IbfSystemId b,
                         const char *b_plug, IbfRate rate)
{
    if (a == IBF_NONE || b == IBF_NONE)
        return NULL;
    if (plan->cable_count == plan->cable_room) {
        plan->cable_room = MAX(2 * plan->cable_room, 256);
        plan->cables = g_renew(IbfCable, plan->cables, plan->cable_room);
    }
    plan->cables[plan->cable_count] =
        (IbfCable){{{a, IBF_NONE, a_plug}, {b, IBF_NONE, b_plug}}, rate, false, plan->text.line};
    return &plan->cables[plan->cable_count++];
}

void ibf_plan_doubt_rate(IbfPlan *plan, IbfCable *cable, const char *text)
{
    if (cable)
        cable->rate_is_final = true;
    if (!ibf_findings_find(plan->fabric->findings, "unknown-rate"))
        ibf_findings_add(
            plan->fabric->findings, IBF_SEVERITY_WARNING, "unknown-rate",
            "%s:%u: '%s' is no rate that ibfab knows; such cables have an unknown rate",
            plan->problems.file, plan->text.line, text);
}

/* A type that cannot be built is blamed once, where it first appears. */
static const IbfTemplate *find_template(IbfPlan *plan, IbfSystemId system, GHashTable *bad_types)
{
    const IbfSystem *record = &plan->fabric->systems[system];
    const Mention *mention = mention_of(plan, system);
    if (g_hash_table_size(bad_types) > IBF_MAX_PROBLEMS ||
        (g_hash_table_size(bad_types) && g_hash_table_contains(bad_types, record->type)))
        return NULL;
    GError *cause = NULL;
    const IbfTemplate *template =
        ibf_catalogue_template(plan->catalogue, record->type, NULL, &cause);
    if (!template) {
        g_hash_table_add(bad_types, (char *)record->type);
        ibf_problems_take(&plan->problems, mention->line, &cause);
    } else if (record->config && !(template = ibf_catalogue_template(plan->catalogue, record->type,
                                                                     record->config, &cause))) {
        ibf_problems_take(&plan->problems, mention->config_line, &cause);
    }
    return template;
}

static bool populate_systems(IbfPlan *plan)
{
    IbfFabric *fabric = plan->fabric;
    g_autoptr(GHashTable) bad_types = ibf_name_table_new(NULL, NULL);
    for (IbfSystemId system = 0; system < fabric->system_count; system++) {
        Mention *mention = mention_of(plan, system);
        const IbfTemplate *template =
            mention->template ? mention->template : find_template(plan, system, bad_types);
        if (!template)
            continue;
        mention->first_port = fabric->port_count;
        GError *cause = NULL;
        if (!ibf_template_populate(template, fabric, system, &cause)) {
            ibf_problems_take(&plan->problems, mention->line, &cause);
            return false;
        }
        mention->template = template;
    }
    return true;
}

static void blame_plug(IbfPlan *plan, const IbfCableEnd *end, uint32_t line)
{
    const IbfSystem *system = &plan->fabric->systems[end->system];
    const GArray *ports = mention_of(plan, end->system)->template->ports;
    const char *first = NULL, *last = NULL;
    for (guint i = 0; i < ports->len && plan->problems.count < IBF_MAX_PROBLEMS; i++) {
        const char *plug = g_array_index(ports, IbfTemplatePort, i).plug;
        if (plug && (!first || strverscmp(plug, first) < 0))
            first = plug;
        if (plug && (!last || strverscmp(plug, last) > 0))
            last = plug;
    }
    g_autofree char *range =
        first ? g_strdup_printf("its plugs run from %s to %s", first, last)
              : g_strdup("it has none; SW_36 is any 36-port switch, and HCA_1 a server");
    ibf_problems_add(&plan->problems, line, "%s (a %s%s%s) has no plug '%s'; %s", system->name,
                     system->type, system->config ? " with CFG: " : "",
                     system->config ? system->config : "", end->plug, range);
}

static void find_ports(IbfPlan *plan)
{
    for (IbfCable *cable = plan->cables; cable < plan->cables + plan->cable_count; cable++) {
        for (IbfCableEnd *end = cable->ends; end < cable->ends + 2; end++) {
            const Mention *mention = mention_of(plan, end->system);
            if (!mention->template)
                continue;
            const uint32_t port = ibf_template_find_plug(mention->template, end->plug);
            if (port == IBF_NONE)
                blame_plug(plan, end, cable->line);
            else
                end->port = mention->first_port + port;
        }
    }
}

bool ibf_plan_build_systems(IbfPlan *plan, GError **error)
{
    if (plan->fabric->system_count == 0 && plan->problems.count == 0)
        ibf_problems_add(&plan->problems, MAX(plan->text.line, 1), "the file names no system");
    if (populate_systems(plan))
        find_ports(plan);
    return ibf_problems_check(&plan->problems, error);
}

static bool is_whole(const IbfCable *cable)
{
    return cable->ends[0].port != IBF_NONE && cable->ends[1].port != IBF_NONE;
}

/* Lists the different cables of one plug. */
static void blame_over_cabled(IbfPlan *plan, IbfPortId port, uint32_t line)
{
    g_autoptr(GString) list = g_string_new(NULL);
    g_autoptr(GHashTable) peers = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < plan->cable_count && plan->problems.count < IBF_MAX_PROBLEMS; i++) {
        const IbfCable *cable = &plan->cables[i];
        if (!is_whole(cable) || (cable->ends[0].port == port) == (cable->ends[1].port == port))
            continue;
        const IbfPortId peer = cable->ends[cable->ends[0].port == port].port;
        if (!g_hash_table_add(peers, GUINT_TO_POINTER(peer)))
            continue;
        g_autofree char *name = ibf_fabric_port_name(plan->fabric, peer);
        if (g_hash_table_size(peers) <= MAX_CABLES_LISTED)
            g_string_append_printf(list, "%s%s (line %u)", list->len ? ", " : "", name,
                                   cable->line);
    }
    g_autofree char *name = ibf_fabric_port_name(plan->fabric, port);
    ibf_problems_add(&plan->problems, line, "plug %s has %u cables: to %s%s", name,
                     g_hash_table_size(peers), list->str,
                     g_hash_table_size(peers) > MAX_CABLES_LISTED ? " and more" : "");
}

/* What is known of a plug while cables are laid. */
typedef struct {
    IbfCable *first;
    bool over_cabled;
} Plug;

static void plug_in(IbfPlan *plan, Plug *plugs, IbfCable *cable)
{
    for (size_t side = 0; side < 2; side++) {
        const IbfPortId port = cable->ends[side].port, peer = cable->ends[!side].port;
        Plug *plug = &plugs[port];
        IbfCable *first = plug->first;
        if (!first) {
            plug->first = cable;
        } else if (first->ends[first->ends[0].port == port].port != peer) {
            if (!plug->over_cabled)
                blame_over_cabled(plan, port, cable->line);
            plug->over_cabled = true;
        } else if (side == 0 && ibf_rates_clash(first->rate, cable->rate)) {
            ibf_problems_add(
                &plan->problems, cable->line, "this cable is %s here, but %s at line %u",
                ibf_rate_name(cable->rate).text, ibf_rate_name(first->rate).text, first->line);
        } else {
            const bool assumed = first->rate.assumed && cable->rate.assumed;
            first->rate = ibf_rate_or(first->rate, cable->rate);
            first->rate.assumed = assumed;
            first->rate_is_final |= cable->rate_is_final;
        }
    }
}

bool ibf_plan_build(IbfPlan *plan, GError **error)
{
    /* Its problems are reported below, with those of the cables. */
    ibf_plan_build_systems(plan, NULL);
    IbfFabric *fabric = plan->fabric;
    g_autofree Plug *plugs = g_new0(Plug, fabric->port_count + 1);
    IbfCable *const end = plan->cables + plan->cable_count;
    for (IbfCable *cable = plan->cables; cable < end; cable++) {
        if (is_whole(cable) && cable->ends[0].port == cable->ends[1].port) {
            g_autofree char *name = ibf_fabric_port_name(fabric, cable->ends[0].port);
            ibf_problems_add(&plan->problems, cable->line, "plug %s is cabled to itself", name);
        } else if (is_whole(cable)) {
            plug_in(plan, plugs, cable);
        }
    }
    if (!ibf_problems_check(&plan->problems, error))
        return false;
    for (const IbfCable *cable = plan->cables; cable < end; cable++) {
        const IbfPortId a = cable->ends[0].port, b = cable->ends[1].port;
        if (plugs[a].first != cable)
            continue;
        const IbfRate rate =
            cable->rate_is_final ? cable->rate : ibf_fabric_cable_rate(fabric, a, b, cable->rate);
        if (!ibf_fabric_connect(fabric, a, b, rate, error))
            return false;
    }
    return true;
}
