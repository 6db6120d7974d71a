/* From a netlist to a template: places each board's parts, joins the wires end to end through the
 * boards' connectors, and follows each chain from a chip's port to wherever it leads. */
#include <string.h>

#include "ibsim/base/error.h"
#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"
#include "ibsim/systems/arrow.h"
#include "ibsim/systems/config.h"
#include "ibsim/systems/template.h"

/* A connector has a wire on each side; a chip's port has only the outer one, a plug the inner. */
typedef enum {
    INNER,
    OUTER,
} Side;

typedef struct Terminal Terminal;

typedef struct {
    Terminal *terminal;
    Side side;
} End;

typedef struct {
    End far;
    IbfRate rate;
    uint32_t line;
    unsigned depth;
} Lead;

struct Terminal {
    Lead leads[2];
    uint32_t port;    /* of a chip, else IBF_NONE */
    const char *plug; /* if it is one */
};

typedef struct {
    char *path;
    const IbfPart *part;
    uint32_t port0;
    bool modified; /* removed or swapped, so wires to it may rightly lead nowhere */
} Placed;

typedef struct {
    const IbfNetlist *netlist;
    IbfTemplate *template;
    IbfProblems *problems; /* of the definition */
    GError *config_error;  /* of the caller's CFG */
    GHashTable *modifiers;
    GHashTable *placed;    /* by path */
    GHashTable *terminals; /* by "path port" */
    GPtrArray *chip_ports; /* terminals, in the order made */
    uint32_t wire_count;
    uint32_t loose_count; /* wires to a connector that the board lacks */
    char *first_loose;
    GArray *loose_ends; /* of the wires that are left out, the end that exists */
} Flattener;

static void place_board(Flattener *flattener, const IbfBoard *board, const char *path,
                        unsigned depth);

static bool failed(const Flattener *flattener)
{
    return flattener->problems->count > 0 || flattener->config_error;
}

static char *join_path(const char *path, const char *name)
{
    return g_strconcat(path, *path ? "/" : "", name, NULL);
}

static void place_chip(Flattener *flattener, Placed *placed)
{
    const IbfPart *part = placed->part;
    IbfTemplate *template = flattener->template;
    if (part->port_count < 1 || part->port_count > IBF_MAX_NODE_PORTS) {
        ibf_problems_add(flattener->problems, part->line,
                         "%s has %u ports; a chip may have 1 to %d", part->name, part->port_count,
                         IBF_MAX_NODE_PORTS);
        return;
    }
    const IbfTemplateNode chip = {
        .name = placed->path,
        .attributes = g_hash_table_lookup(flattener->netlist->attributes, placed->path),
        .device_id = part->device_id,
        .kind = part->kind,
        .port_count = (uint8_t)part->port_count,
    };
    placed->port0 = ibf_template_add_chip(template, chip);
}

static void place_subsystem(Flattener *flattener, const Placed *placed, const IbfModifier *modifier,
                            unsigned depth)
{
    const IbfPart *part = placed->part;
    g_autofree char *name = g_strjoin(":", part->board, modifier ? modifier->value : NULL, NULL);
    g_autofree char *prefix = g_strconcat(placed->path, "/", NULL);
    const IbfBoard *board = g_hash_table_lookup(flattener->netlist->boards, name);
    GError *cause = NULL;
    if (!board && modifier)
        g_set_error(&flattener->config_error, IBF_ERROR, IBF_ERROR_INPUT,
                    "CFG: board '%s' has no variant '%s'; R removes a board", placed->path,
                    modifier->value);
    else if (!board)
        ibf_problems_add(flattener->problems, part->line, "no board '%s' is defined", name);
    else if (depth == IBF_MAX_NESTING)
        ibf_problems_add(flattener->problems, part->line,
                         "boards nest more than %d deep; does '%s' hold itself?", IBF_MAX_NESTING,
                         name);
    else if (part->config && !ibf_modifiers_add(flattener->modifiers, prefix, part->config, &cause))
        ibf_problems_take(flattener->problems, part->line, &cause);
    else
        place_board(flattener, board, placed->path, depth + 1);
}

static void place_part(Flattener *flattener, const IbfPart *part, const char *path, unsigned depth)
{
    Placed *placed = g_new(Placed, 1);
    *placed = (Placed){join_path(path, part->name), part, IBF_NONE, false};
    IbfModifier *modifier = g_hash_table_lookup(flattener->modifiers, placed->path);
    if (modifier)
        modifier->used = placed->modified = true;

    if (!g_hash_table_replace(flattener->placed, placed->path, placed))
        ibf_problems_add(flattener->problems, part->line, "a second part named '%s'", part->name);
    else if (g_hash_table_size(flattener->placed) > IBF_MAX_SYSTEM_PARTS)
        ibf_problems_add(flattener->problems, part->line,
                         "a system may have at most %d chips and boards", IBF_MAX_SYSTEM_PARTS);
    else if (strlen(placed->path) > IBF_MAX_NAME)
        ibf_problems_add(flattener->problems, part->line, "a name may have at most %d bytes",
                         IBF_MAX_NAME);
    else if (modifier && ibf_modifier_removes(modifier))
        return;
    else if (part->board)
        place_subsystem(flattener, placed, modifier, depth);
    else if (modifier)
        g_set_error(&flattener->config_error, IBF_ERROR, IBF_ERROR_INPUT,
                    "CFG: '%s' is a chip, which has no variants; R removes it", placed->path);
    else
        place_chip(flattener, placed);
}

static Terminal *find_terminal(const Flattener *flattener, const char *path, const char *name,
                               uint32_t port)
{
    g_autofree char *key =
        port == IBF_NONE ? g_strconcat(path, " ", name, NULL) : g_strdup_printf(" %u ", port);
    Terminal *terminal = g_hash_table_lookup(flattener->terminals, key);
    if (terminal)
        return terminal;
    terminal = g_new(Terminal, 1);
    *terminal = (Terminal){.port = port, .plug = *path ? NULL : name};
    g_hash_table_insert(flattener->terminals, g_steal_pointer(&key), terminal);
    if (port != IBF_NONE)
        g_ptr_array_add(flattener->chip_ports, terminal);
    return terminal;
}

/* A wire's end on one of the board's parts. Has no terminal if the wire leads nowhere. */
static End end_on_part(Flattener *flattener, const char *path, const char *part, const char *name,
                       uint32_t line)
{
    g_autofree char *part_path = join_path(path, part);
    const Placed *placed = g_hash_table_lookup(flattener->placed, part_path);
    uint32_t number = 0;
    if (!placed) {
        ibf_problems_add(flattener->problems, line, "there is no chip or board '%s' here", part);
    } else if (placed->part->board) {
        Terminal *terminal = find_terminal(flattener, part_path, name, IBF_NONE);
        if (terminal->leads[INNER].line || placed->modified)
            return (End){terminal, OUTER};
        if (flattener->loose_count++ == 0)
            flattener->first_loose = g_strdup_printf("%s:%u: board %s has no connector '%s'",
                                                     flattener->netlist->file, line, part, name);
    } else if (!ibf_parse_decimal(name, placed->part->port_count, &number) || number == 0) {
        ibf_problems_add(flattener->problems, line, "%s has ports 1 to %u, and no port '%s'", part,
                         placed->part->port_count, name);
    } else if (placed->port0 != IBF_NONE) {
        return (End){find_terminal(flattener, part_path, name, placed->port0 + number), OUTER};
    }
    return (End){NULL, OUTER};
}

static void attach(const Flattener *flattener, End end, const char *name, Lead lead)
{
    if (!end.terminal)
        return;
    Lead *known = &end.terminal->leads[end.side];
    if (known->line &&
        (known->far.terminal != lead.far.terminal || known->far.side != lead.far.side))
        ibf_problems_add(flattener->problems, lead.line, "'%s' is wired elsewhere at line %u", name,
                         known->line);
    else if (ibf_rates_clash(known->rate, lead.rate))
        ibf_problems_add(flattener->problems, lead.line, "line %u gives this wire another rate",
                         known->line);
    lead.rate = ibf_rate_or(lead.rate, known->rate);
    *known = lead;
}

static void place_wire(Flattener *flattener, const IbfWire *wire, const char *path, unsigned depth)
{
    const uint32_t loose_count = flattener->loose_count;
    const End from = end_on_part(flattener, path, wire->from_part, wire->from, wire->line);
    const End to = wire->to_part ? end_on_part(flattener, path, wire->to_part, wire->to, wire->line)
                                 : (End){find_terminal(flattener, path, wire->to, IBF_NONE), INNER};
    const uint64_t problems = flattener->problems->count;
    if (from.terminal && from.terminal == to.terminal)
        ibf_problems_add(flattener->problems, wire->line, "'%s' is wired to itself", wire->from);
    if (++flattener->wire_count == IBF_MAX_SYSTEM_WIRES)
        ibf_problems_add(flattener->problems, wire->line, "a system may have at most %d wires",
                         IBF_MAX_SYSTEM_WIRES);
    /* Such a wire takes up neither end: ibutils' own SUNDCS648QDR has one beside the right one. */
    if (flattener->loose_count != loose_count) {
        g_array_append_vals(flattener->loose_ends, from.terminal ? &from : &to, 1);
        return;
    }
    attach(flattener, from, wire->from, (Lead){to, wire->rate, wire->line, depth});
    if (flattener->problems->count == problems)
        attach(flattener, to, wire->to, (Lead){from, wire->rate, wire->line, depth});
}

/* Stops at the first board with a problem, which its other instances would only repeat. */
static void place_board(Flattener *flattener, const IbfBoard *board, const char *path,
                        unsigned depth)
{
    for (guint i = 0; i < board->parts->len && !failed(flattener); i++)
        place_part(flattener, &g_array_index(board->parts, IbfPart, i), path, depth);
    const guint wires = failed(flattener) ? 0 : board->wires->len;
    for (guint i = 0; i < wires && flattener->wire_count < IBF_MAX_SYSTEM_WIRES; i++)
        place_wire(flattener, &g_array_index(board->wires, IbfWire, i), path, depth);
}

/* Keeps the value stated furthest out, and the lower of two stated equally far out. */
static void prefer_outer(uint8_t stated, unsigned depth, uint8_t *value, unsigned *value_depth)
{
    if (stated && (depth < *value_depth || (depth == *value_depth && stated < *value))) {
        *value = stated;
        *value_depth = depth;
    }
}

static void follow(const Flattener *flattener, const Terminal *start)
{
    IbfTemplate *template = flattener->template;
    IbfRate rate = {0};
    unsigned width_depth = UINT32_MAX, speed_depth = UINT32_MAX;
    const Terminal *at = start;
    for (const Lead *lead = &start->leads[OUTER]; lead->far.terminal;
         lead = &at->leads[lead->far.side == INNER ? OUTER : INNER]) {
        prefer_outer(lead->rate.width, lead->depth, &rate.width, &width_depth);
        prefer_outer(lead->rate.speed, lead->depth, &rate.speed, &speed_depth);
        at = lead->far.terminal;
    }
    IbfTemplatePort *port = &g_array_index(template->ports, IbfTemplatePort, start->port);
    rate = ibf_rate_or(rate, flattener->netlist->default_rate);
    if (at->plug) {
        *port = (IbfTemplatePort){at->plug, IBF_NONE, rate};
        ibf_name_index_put(template->plugs, at->plug, start->port);
    } else if (at != start && at->port != IBF_NONE) {
        *port = (IbfTemplatePort){NULL, at->port, ibf_rate_or(rate, IBF_BASIC_RATE)};
    }
    port->rate.assumed = true;
}

static bool inside_removed(const Flattener *flattener, const char *path)
{
    g_autofree char *outer = g_strdup(path);
    for (char *slash; (slash = strrchr(outer, '/'));) {
        *slash = '\0';
        const IbfModifier *modifier = g_hash_table_lookup(flattener->modifiers, outer);
        if (modifier && modifier->used && ibf_modifier_removes(modifier))
            return true;
    }
    return false;
}

static void offer_path(void *path, void *placed G_GNUC_UNUSED, void *suggestion)
{
    ibf_suggestion_offer(suggestion, path);
}

static void check_used(void *path, void *data, void *context)
{
    Flattener *flattener = context;
    const IbfModifier *modifier = data;
    /* NVIDIA's tools write "main=4x" for a switch that is not split, whatever its boards. */
    if (modifier->used || failed(flattener) || inside_removed(flattener, path) ||
        (ibf_name_equal(path, "main") && ibf_name_equal(modifier->value, "4x")))
        return;
    IbfSuggestion suggestion = {.word = path};
    g_hash_table_foreach(flattener->placed, offer_path, &suggestion);
    g_set_error(&flattener->config_error, IBF_ERROR, IBF_ERROR_INPUT, "CFG: no board '%s'%s",
                modifier->path, ibf_suggestion_hint(&suggestion).text);
}

IbfTemplate *ibf_template_new(const IbfNetlist *netlist, const char *config, GError **error)
{
    g_autoptr(IbfTemplate) template = ibf_template_new_empty(netlist->pool);
    g_auto(IbfProblems) problems = {.file = netlist->file};
    g_autoptr(GHashTable) modifiers = ibf_modifiers_new();
    g_autoptr(GHashTable) placed = ibf_name_table_new(g_free, g_free);
    g_autoptr(GHashTable) terminals = ibf_name_table_new(g_free, g_free);
    g_autoptr(GPtrArray) chip_ports = g_ptr_array_new();
    g_autoptr(GArray) loose_ends = g_array_new(FALSE, FALSE, sizeof(End));
    Flattener flattener = {netlist,   template,   &problems, NULL, modifiers, placed,
                           terminals, chip_ports, 0,         0,    NULL,      loose_ends};
    if (config && !ibf_modifiers_add(modifiers, "", config, error))
        return NULL;
    place_board(&flattener, netlist->top, "", 0);
    g_autofree char *first_loose = flattener.first_loose;
    /* A link is lost, unless another wire took the place of the loose one. */
    IbfSeverity severity = IBF_SEVERITY_WARNING;
    IBF_EACH (const End *, end, loose_ends)
        if (!end->terminal || !end->terminal->leads[end->side].line)
            severity = IBF_SEVERITY_UNDETERMINED;
    if (first_loose)
        ibf_findings_add(template->findings, severity, "loose-wire",
                         "%s, so the wire is left out (%u in all)", first_loose,
                         flattener.loose_count);
    g_hash_table_foreach(modifiers, check_used, &flattener);
    if (flattener.config_error) {
        g_propagate_error(error, flattener.config_error);
        return NULL;
    }
    if (!ibf_problems_check(&problems, error)) {
        g_prefix_error(error, "its type cannot be built:\n");
        return NULL;
    }
    for (guint i = 0; i < chip_ports->len; i++)
        follow(&flattener, chip_ports->pdata[i]);
    return g_steal_pointer(&template);
}
