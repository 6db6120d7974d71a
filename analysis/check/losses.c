#include "analysis/check/losses.h"

#include <string.h>

#include "ibsim/base/text/json.h"

enum {
    MAX_ENTRIES = 10 /* listed for one cause */
};

typedef struct {
    IbfExample lost;
    uint8_t port;
} Entry;

typedef struct {
    uint32_t sw; /* IBF_NO_SWITCH for LIDs that no table has */
    IbfPathEnd end;
    IbfLossKind kind;
    uint64_t paths, switch_paths;
    uint32_t entry_count, last_column;
    Entry entries[MAX_ENTRIES]; /* the first ones */
} Cause;

struct IbfLosses {
    IbfArena *arena;
    const IbfScope *scope;
    Cause **causes; /* by switch (and last for no switch), end and kind; NULL if none */
    size_t cause_room;
    uint32_t *lost_to; /* by host: one more than the last destination that it failed to reach */
    uint64_t pairs;
};

IbfLosses *ibf_losses_new(IbfArena *arena, const IbfScope *scope)
{
    IbfLosses *losses = IBF_NEW(arena, IbfLosses, 1);
    const size_t room = ((size_t)scope->plane->switch_count + 1) * IBF_PATH_ENDS * IBF_LOSS_KINDS;
    *losses = (IbfLosses){arena,
                          scope,
                          IBF_NEW0(arena, Cause *, room),
                          room,
                          IBF_NEW0(arena, uint32_t, scope->plane->host_count),
                          0};
    return losses;
}

static Cause *find_cause(IbfLosses *losses, uint32_t sw, IbfPathEnd end, IbfLossKind kind)
{
    const size_t row = MIN(sw, losses->scope->plane->switch_count);
    Cause **cause = &losses->causes[(row * IBF_PATH_ENDS + end) * IBF_LOSS_KINDS + kind];
    if (!*cause) {
        *cause = IBF_NEW(losses->arena, Cause, 1);
        **cause = (Cause){.sw = sw, .end = end, .kind = kind, .last_column = IBF_NONE};
    }
    return *cause;
}

/* Of entry.lost.paths, so many are between hosts. */
static void blame(Cause *cause, Entry entry, uint32_t host_paths)
{
    cause->paths += host_paths;
    cause->switch_paths += entry.lost.paths - host_paths;
    const bool is_new = cause->last_column != entry.lost.column;
    cause->last_column = entry.lost.column;
    cause->entry_count += is_new;
    if (cause->entry_count <= MAX_ENTRIES && is_new)
        cause->entries[cause->entry_count - 1] = entry;
    else if (cause->entry_count <= MAX_ENTRIES)
        cause->entries[cause->entry_count - 1].lost.paths += entry.lost.paths;
}

/* A pair counts once, however many of its paths are lost. */
static void lose_pairs(IbfLosses *losses, uint32_t first, uint32_t count, uint32_t destination)
{
    if (!losses->scope->plane->destinations[destination].lmc) {
        losses->pairs += count - (destination - first < count);
        return;
    }
    for (uint32_t host = first; host < first + count; host++) {
        losses->pairs += host != destination && losses->lost_to[host] != destination + 1;
        losses->lost_to[host] = destination + 1;
    }
}

static bool is_in_no_table(const IbfScope *scope, uint32_t column)
{
    for (uint32_t sw = 0; sw < scope->plane->switch_count; sw++)
        if (ibf_tables_row(scope->tables, sw)[column] != IBF_NO_ROUTE)
            return false;
    return scope->plane->switch_count > 1;
}

void ibf_losses_add_tree(IbfLosses *losses, const IbfTree *tree, uint32_t destination,
                         uint32_t column)
{
    const IbfScope *scope = losses->scope;
    const IbfPlane *plane = scope->plane;
    const bool unrouted = !tree->count && is_in_no_table(scope, column);
    for (uint32_t i = 0; i < scope->source_count; i++) {
        const uint16_t sw = scope->sources[i];
        if (ibf_tree_arrives(tree, sw))
            continue;
        const IbfSwitch *self = &plane->switches[sw];
        const uint32_t hosts = ibf_senders(plane, sw, destination);
        const uint32_t paths = hosts + (scope->options->switch_paths && self->self != destination);
        if (!paths)
            continue;
        const uint16_t at_fault = tree->culprit[sw];
        const uint8_t port = ibf_tables_row(scope->tables, at_fault)[column];
        const IbfPathEnd end = plane->neighbour[at_fault][port] != IBF_NO_SWITCH
                                   ? IBF_PATH_CIRCLES
                                   : ibf_path_end(scope->fabric, plane, at_fault, port,
                                                  &plane->destinations[destination]);
        const uint32_t source =
            hosts ? self->first_host + (self->first_host == destination) : self->self;
        const IbfExample lost = {paths, source, destination, column};
        const IbfLossKind kind = ibf_path_loss_kind(plane, scope->tables, lost.source, destination,
                                                    column, at_fault, end);
        blame(find_cause(losses, unrouted ? IBF_NO_SWITCH : at_fault, end, kind),
              (Entry){lost, port}, destination < plane->host_count ? hosts : 0);
        if (destination < plane->host_count)
            lose_pairs(losses, self->first_host, self->host_count, destination);
    }
}

void ibf_losses_add_drop(IbfLosses *losses, IbfExample path, IbfPathEnd end, IbfHop last)
{
    const IbfScope *scope = losses->scope;
    const bool of_hosts = MAX(path.source, path.destination) < scope->plane->host_count;
    const IbfLossKind kind = ibf_path_loss_kind(scope->plane, scope->tables, path.source,
                                                path.destination, path.column, last.sw, end);
    blame(find_cause(losses, last.sw, end, kind), (Entry){path, last.out}, of_hosts);
    if (of_hosts)
        lose_pairs(losses, path.source, 1, path.destination);
}

static int compare_entries(const void *a, const void *b)
{
    return (int)((const Entry *)a)->lost.column - (int)((const Entry *)b)->lost.column;
}

void ibf_losses_merge(IbfLosses *losses, const IbfLosses *other)
{
    losses->pairs += other->pairs;
    for (size_t i = 0; i < other->cause_room; i++) {
        const Cause *theirs = other->causes[i];
        if (!theirs)
            continue;
        Cause *cause = find_cause(losses, theirs->sw, theirs->end, theirs->kind);
        const size_t own = MIN(cause->entry_count, MAX_ENTRIES),
                     more = MIN(theirs->entry_count, MAX_ENTRIES);
        Entry both[2 * MAX_ENTRIES];
        memcpy(both, cause->entries, own * sizeof *both);
        memcpy(both + own, theirs->entries, more * sizeof *both);
        qsort(both, own + more, sizeof *both, compare_entries);
        memcpy(cause->entries, both, MIN(own + more, MAX_ENTRIES) * sizeof *both);
        cause->entry_count += theirs->entry_count;
        cause->paths += theirs->paths;
        cause->switch_paths += theirs->switch_paths;
    }
}

static json_t *entries_json(const IbfScope *scope, const Cause *cause)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < MIN(cause->entry_count, MAX_ENTRIES); i++) {
        json_t *entry = ibf_example_json(scope, cause->entries[i].lost);
        json_object_set_new(entry, "port", json_integer(cause->entries[i].port));
        json_object_set_new(entry, "paths", ibf_json_count(cause->entries[i].lost.paths));
        json_array_append_new(list, entry);
    }
    return list;
}

static void append_cause(GString *text, const IbfScope *scope, const Cause *cause)
{
    const Entry *first = &cause->entries[0];
    const unsigned lid = ibf_example_lid(scope, first->lost);
    if (cause->sw == IBF_NO_SWITCH) {
        g_string_append_printf(text, "no switch has an entry for LID %u", lid);
        return;
    }
    g_autofree char *action =
        ibf_path_end_text(scope->fabric, scope->plane, cause->end, cause->sw, first->port, lid);
    g_string_append_printf(text, "switch %s (LID %u) %s", ibf_scope_switch_name(scope, cause->sw),
                           scope->plane->destinations[scope->plane->switches[cause->sw].self].lid,
                           action);
}

static void report_cause(const IbfScope *scope, const Cause *cause, IbfFindings *findings)
{
    const IbfPlane *plane = scope->plane;
    const bool certain = cause->kind == IBF_LOSS_CERTAIN;
    g_autofree char *ends = ibf_example_text(scope, cause->entries[0].lost);
    g_autoptr(GString) text = g_string_new(certain ? NULL : "as far as was recorded, ");
    append_cause(text, scope, cause);
    if (cause->entry_count > 1)
        g_string_append_printf(text, ", and likewise for %u more", cause->entry_count - 1);
    const uint64_t paths = cause->paths + cause->switch_paths;
    const bool are_pairs = plane->host_column_count == plane->host_count && !cause->switch_paths;
    json_t *evidence =
        ibf_findings_add(findings, certain ? IBF_SEVERITY_FAULT : IBF_SEVERITY_UNDETERMINED,
                         "unreachable", "%s: this %s %" G_GUINT64_FORMAT " %s%s, %s%s", text->str,
                         certain ? "loses" : "may lose", paths, are_pairs ? "pair" : "path",
                         paths == 1 ? "" : "s", paths == 1 ? "" : "such as ", ends);
    json_object_set_new(evidence, "cause", json_string(ibf_path_end_name(cause->end)));
    if (cause->sw != IBF_NO_SWITCH) {
        const uint32_t self = plane->switches[cause->sw].self;
        json_object_set_new(evidence, "switch", ibf_scope_end_json(scope, self));
        json_object_set_new(evidence, "switch_lid", json_integer(plane->destinations[self].lid));
    }
    json_object_set_new(evidence, "paths", ibf_json_count(cause->paths));
    json_object_set_new(evidence, "switch_paths", ibf_json_count(cause->switch_paths));
    json_object_set_new(evidence, "entry_count", json_integer(cause->entry_count));
    json_object_set_new(evidence, "entries", entries_json(scope, cause));
}

static int compare_causes(const void *a, const void *b)
{
    const Cause *x = *(const Cause *const *)a, *y = *(const Cause *const *)b;
    return (x->paths < y->paths) - (x->paths > y->paths);
}

void ibf_losses_report(const IbfLosses *losses, IbfCheck *check)
{
    g_autoptr(GPtrArray) causes = g_ptr_array_new();
    for (size_t i = 0; i < losses->cause_room; i++)
        if (losses->causes[i])
            g_ptr_array_add(causes, losses->causes[i]);
    g_ptr_array_sort(causes, compare_causes);
    check->unreachable += losses->pairs;
    IBF_EACH_POINTER (const Cause *, cause, causes) {
        check->missing_paths += cause->paths;
        check->missing_switch_paths += cause->switch_paths;
        check->paths_in_doubt += cause->kind == IBF_LOSS_CERTAIN ? 0 : cause->paths;
        if (cause->kind != IBF_LOSS_EXPLAINED)
            report_cause(losses->scope, cause, check->findings);
    }
}
