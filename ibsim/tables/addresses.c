/* The LIDs that recorded tables were made for. A port's LIDs come from guid2lid, else from the
 * entries that name its GUID, else from the fabric's file. Where none of these has an LMC, it is
 * the highest whose LIDs the leaves deliver to most of their hosts. Ports that are left get free
 * LIDs. Last, the tables must deliver most of the LIDs, or they are reported as not fitting. */
#include <ibfab/lids.h>

#include "ibsim/base/machine.h"
#include "ibsim/base/text/json.h"
#include "ibsim/tables/parts.h"

typedef struct {
    uint16_t lid; /* 0 if the record does not name the port */
    uint8_t lmc;
    bool exact; /* from guid2lid; else lid is the lowest that an entry names */
} Claim;

typedef struct {
    IbfRecord *record;
    IbfFabric *fabric;
    IbfGraph *graph;               /* for its planes, which the LIDs do not change */
    Claim *claims;                 /* by port */
    const IbfRecordTable **tables; /* by node: a table of it, or NULL */
    GSList **plane_tables;
    uint64_t *names; /* by LID, in the plane at hand: the GUID that an entry gives it, or 0 */
    IbfPortId contradicted; /* a port to which an entry gives a LID that guid2lid does not */
} Settlement;

static const char *read_range(Settlement *settlement, IbfScan scan)
{
    uint64_t guid, first, last;
    if (!ibf_take_hex(&scan, &guid) || !ibf_take_hex(&scan, &first) ||
        !ibf_take_hex(&scan, &last) || !ibf_line_is_done(&scan))
        return "expected a port GUID, its first LID and its last, all as 0x and hex digits";
    const uint64_t count = last - first + 1;
    if (!first || last > IBF_MAX_LID || last < first || count > 1U << IBF_MAX_LMC ||
        (count & (count - 1)) || first % count)
        return "a port has 1, 2, 4 or up to 128 LIDs from 0x1 to 0xBFFF, aligned to their number";
    /* The file is OpenSM's cache, so it also remembers ports that have gone. */
    const IbfPortId port = ibf_record_port(settlement->record, guid);
    if (port == IBF_NONE)
        return NULL;
    Claim *claim = &settlement->claims[port];
    const uint8_t lmc = (uint8_t)__builtin_ctzll(count);
    if (claim->lid && (claim->lid != first || claim->lmc != lmc))
        return "an earlier row gives this port other LIDs";
    *claim = (Claim){(uint16_t)first, lmc, true};
    return NULL;
}

static bool read_guid2lid(Settlement *settlement, const IbfSource *source, GError **error)
{
    IbfRemarks remarks = {.problems.file = source->name};
    IbfLines lines = ibf_lines_of(source);
    for (IbfScan scan; ibf_lines_next(&lines, &scan);) {
        const char *flaw = NULL;
        if (ibf_sees_hex(&scan))
            flaw = read_range(settlement, scan);
        else if (!ibf_line_is_done(&scan))
            ibf_remarks_stray(&remarks, lines.line);
        if (flaw)
            ibf_problems_add(&remarks.problems, lines.line, "%s", flaw);
    }
    return ibf_remarks_finish(&remarks, settlement->record->findings, error);
}

/* Entries end with "portguid 0x...". met is by LID. */
static void read_names(Settlement *settlement, const IbfRecordTable *table, bool *met)
{
    IbfLines lines = table->text;
    for (IbfScan scan; ibf_lines_next(&lines, &scan);) {
        uint64_t lid, guid;
        if (!ibf_take_hex(&scan, &lid) || !lid || lid >= table->end || met[lid])
            continue;
        met[lid] = true;
        if (!ibf_take_past(&scan, "portguid") || !ibf_take_hex(&scan, &guid) ||
            scan.at == lines.end)
            continue;
        const IbfPortId port = ibf_record_port(settlement->record, guid);
        Claim *claim = port == IBF_NONE ? NULL : &settlement->claims[port];
        settlement->names[lid] = guid;
        if (claim && claim->exact && lid - claim->lid >= 1U << claim->lmc)
            settlement->contradicted = port;
        if (claim && !claim->exact && (!claim->lid || lid < claim->lid))
            claim->lid = (uint16_t)lid;
    }
}

IBF_VECTORISED static bool routes_unmet(const IbfRecordTable *table, const bool *met)
{
    const uint8_t *ports = table->ports, *marks = (const uint8_t *)met;
    const uint32_t end = table->end;
    uint8_t any = 0;
#pragma omp simd reduction(| : any)
    for (uint32_t lid = 1; lid < end; lid++)
        any |= (uint8_t)((ports[lid] != IBF_NO_ROUTE) & ~marks[lid]);
    return any;
}

/* As a rule the first table names every port, and no other is read again. */
static void gather_names(Settlement *settlement, const GSList *tables)
{
    g_autofree bool *met = g_new0(bool, IBF_MAX_LID + 1);
    for (; tables; tables = tables->next) {
        const IbfRecordTable *table = tables->data;
        if (table->names_ports && !table->repeats && routes_unmet(table, met))
            read_names(settlement, table, met);
    }
}

/* Marks a port's LIDs as held, unless one of them is already. */
static bool hold(bool *held, uint32_t lid, unsigned lmc)
{
    if (lid + (1U << lmc) > IBF_MAX_LID + 1 || memchr(held + lid, true, 1U << lmc))
        return false;
    memset(held + lid, true, 1U << lmc);
    return true;
}

/* Ports that the record names come first, and others lose a LID that one of those takes. Returns
 * how many ports had other LIDs before. */
static uint32_t apply_claims(Settlement *settlement, const IbfPlane *plane, bool *held,
                             IbfPortId *example)
{
    uint32_t moved = 0;
    for (int named = 1; named >= 0; named--) {
        for (uint32_t d = 0; d < plane->destination_count; d++) {
            const IbfPortId id = plane->destinations[d].port;
            IbfPort *port = &settlement->fabric->ports[id];
            Claim claim = settlement->claims[id];
            if ((claim.lid != 0) != named)
                continue;
            if (!named ||
                (!claim.exact && port->lid && (uint32_t)(claim.lid - port->lid) < 1U << port->lmc))
                claim = (Claim){port->lid, port->lmc, false};
            else if (!claim.exact && claim.lid % (1U << port->lmc) == 0)
                claim.lmc = port->lmc;
            if (claim.lid && !hold(held, claim.lid, claim.lmc))
                claim = (Claim){0};
            if (named && port->lid && claim.lid && claim.lid != port->lid && !moved++ &&
                *example == IBF_NONE)
                *example = id;
            if (claim.lid != port->lid || claim.lmc != port->lmc)
                ibf_fabric_edited(settlement->fabric);
            port->lid = claim.lid;
            port->lmc = claim.lmc;
        }
    }
    return moved;
}

static const IbfRecordTable *own_table(const Settlement *settlement, const IbfPlane *plane,
                                       const IbfDestination *destination)
{
    return destination->sw == IBF_NO_SWITCH
               ? NULL
               : settlement->tables[plane->switches[destination->sw].node];
}

/* Are the LIDs that a port would gain on going from this LMC to the next free, and aligned? */
static bool can_double(const bool *held, uint32_t lid, unsigned lmc)
{
    return lid && lmc < IBF_MAX_LMC && lid % (2U << lmc) == 0 &&
           !memchr(held + lid + (1U << lmc), true, 1U << lmc);
}

/* The highest LMC whose LIDs the switches deliver to most hosts. One host's stale or missing entry
 * must not decide it. */
static unsigned shown_lmc(const Settlement *settlement, const IbfPlane *plane, const bool *held)
{
    uint32_t votes[IBF_MAX_LMC + 1] = {0};
    for (const IbfDestination *host = plane->destinations;
         host < plane->destinations + plane->host_count; host++) {
        const IbfRecordTable *table = own_table(settlement, plane, host);
        const uint32_t lid = settlement->fabric->ports[host->port].lid;
        for (unsigned lmc = 0; table && lid; lmc++) {
            votes[lmc]++;
            bool delivered = can_double(held, lid, lmc);
            for (uint32_t each = lid + (1U << lmc); delivered && each < lid + (2U << lmc); each++)
                delivered = ibf_record_entry(table, each) == host->sw_port;
            if (!delivered)
                break;
        }
    }
    unsigned lmc = 0;
    while (lmc < IBF_MAX_LMC && 2 * votes[lmc + 1] > votes[0])
        lmc++;
    return lmc;
}

static bool any_routes(const GSList *tables, uint32_t first, uint32_t end)
{
    for (; tables; tables = tables->next)
        for (uint32_t lid = first; lid < end; lid++)
            if (ibf_record_entry(tables->data, lid) != IBF_NO_ROUTE)
                return true;
    return false;
}

static bool widen(Settlement *settlement, uint32_t index, bool *held, int asked, GError **error)
{
    const IbfPlane *plane = &settlement->graph->planes[index];
    const unsigned lmc = asked >= 0 ? (unsigned)asked : shown_lmc(settlement, plane, held);
    for (uint32_t d = 0; lmc && d < plane->destination_count - plane->switch_count; d++) {
        IbfPort *port = &settlement->fabric->ports[plane->destinations[d].port];
        while (port->lmc < lmc && can_double(held, port->lid, port->lmc) &&
               (asked >= 0 ||
                any_routes(settlement->plane_tables[index], port->lid + (1U << port->lmc),
                           port->lid + (2U << port->lmc)))) {
            hold(held, port->lid + (1U << port->lmc), port->lmc);
            port->lmc++;
            ibf_fabric_edited(settlement->fabric);
        }
        if (port->lid && port->lmc < asked) {
            g_autofree char *name =
                ibf_fabric_port_name(settlement->fabric, plane->destinations[d].port);
            return ibf_set_error(
                error, IBF_ERROR_USAGE,
                "the LIDs were not given out at LMC %d: %s has LID %u, which does not "
                "start a free block of %u",
                asked, name, port->lid, 1U << lmc);
        }
    }
    if (lmc && asked < 0)
        ibf_findings_add(settlement->record->findings, IBF_SEVERITY_NOTE, "lmc-from-tables",
                         "no file records an LMC, but the tables show that it is %u", lmc);
    return true;
}

/* Hosts may differ in their LMC, which entries that name their port show. */
static void widen_by_names(Settlement *settlement, const IbfPlane *plane, bool *held)
{
    for (uint32_t d = 0; d < plane->host_count; d++) {
        const IbfPortId id = plane->destinations[d].port;
        IbfPort *port = &settlement->fabric->ports[id];
        while (!settlement->claims[id].exact && can_double(held, port->lid, port->lmc)) {
            const uint32_t first = port->lid + (1U << port->lmc), end = first + (1U << port->lmc);
            uint32_t lid = first;
            while (lid < end && settlement->names[lid] != port->guid)
                lid++;
            if (lid == end)
                break;
            hold(held, first, port->lmc++);
            ibf_fabric_edited(settlement->fabric);
        }
    }
}

/* Is the LID after a host's last one routed as if it were the host's, with nothing to say whose it
 * is? */
static bool has_spare_lid(const Settlement *settlement, uint32_t index, const IbfDestination *host,
                          const bool *held)
{
    const IbfRecordTable *table = own_table(settlement, &settlement->graph->planes[index], host);
    const IbfPort *port = &settlement->fabric->ports[host->port];
    if (!table || settlement->claims[host->port].exact || !can_double(held, port->lid, port->lmc))
        return false;
    const uint32_t lid = port->lid + (1U << port->lmc);
    const uint8_t entry = ibf_record_entry(table, lid);
    return !settlement->names[lid] &&
           (entry == host->sw_port ||
            (entry == IBF_NO_ROUTE && any_routes(settlement->plane_tables[index], lid, lid + 1)));
}

/* Such an entry is stale if the LMC is known. Else the host may have a higher one than most. */
static void report_spare_lids(const Settlement *settlement, uint32_t index, const bool *held,
                              bool knows_lmc)
{
    const IbfPlane *plane = &settlement->graph->planes[index];
    g_autoptr(json_t) ports = json_array();
    for (const IbfDestination *host = plane->destinations;
         host < plane->destinations + plane->host_count; host++)
        if (has_spare_lid(settlement, index, host, held))
            json_array_append_new(ports, ibf_port_json(settlement->fabric, host->port));
    if (json_array_size(ports))
        json_object_set(
            ibf_findings_add(
                settlement->record->findings,
                knows_lmc ? IBF_SEVERITY_NOTE : IBF_SEVERITY_UNDETERMINED, "spare-lids",
                "the tables route further LIDs to some hosts (%zu, first %s), and paths "
                "to those are not followed; %s",
                json_array_size(ports), json_string_value(json_array_get(ports, 0)),
                knows_lmc ? "by the hosts' LMC, the entries are stale"
                          : "add guid2lid to the tables to show whose they are"),
            "ports", ports);
}

static bool has_lmc(const Settlement *settlement, const IbfPlane *plane)
{
    bool any = false;
    for (uint32_t d = 0; d < plane->destination_count; d++) {
        const IbfPortId port = plane->destinations[d].port;
        any |= settlement->claims[port].exact || settlement->fabric->ports[port].lmc > 0;
    }
    return any;
}

/* A port with no LID is one that the tables do not serve, unless its switch sends it a LID that is
 * nobody's, or that switch's dump may have left its LID out. */
static void find_guessed(const Settlement *settlement, const IbfPlane *plane, const bool *held)
{
    for (const IbfDestination *to = plane->destinations;
         to < plane->destinations + plane->destination_count; to++) {
        if (settlement->fabric->ports[to->port].lid)
            continue;
        const IbfRecordTable *table = own_table(settlement, plane, to);
        bool may_have =
            !table || (table->end <= table->top && (!table->closed || table->by_ibroute) &&
                       !held[MIN(table->top, IBF_MAX_LID)]);
        for (uint32_t lid = 1; !may_have && lid < table->end; lid++)
            may_have = table->ports[lid] == to->sw_port && !held[lid] && !settlement->names[lid];
        if (may_have)
            g_array_append_val(settlement->record->guessed, to->port);
    }
}

static bool settle_planes(Settlement *settlement, int lmc, GError **error)
{
    g_autofree bool *held = g_new(bool, IBF_MAX_LID + 1);
    static const char *const with_lmc[] = {"ibnetdiscover", "db_csv", NULL};
    const bool knows_lmc =
        lmc >= 0 || g_strv_contains(with_lmc, ibf_fabric_format(settlement->fabric));
    uint32_t moved = 0;
    IbfPortId example = IBF_NONE;
    for (uint32_t p = 0; p < settlement->graph->plane_count; p++) {
        const IbfPlane *plane = &settlement->graph->planes[p];
        memset(held, false, IBF_MAX_LID + 1);
        g_autofree uint64_t *names = settlement->names =
            plane->switch_count ? g_new0(uint64_t, IBF_MAX_LID + 1) : NULL;
        if (settlement->plane_tables[p])
            gather_names(settlement, settlement->plane_tables[p]);
        moved += apply_claims(settlement, plane, held, &example);
        if (!has_lmc(settlement, plane) && !widen(settlement, p, held, lmc, error))
            return false;
        if (!names)
            continue;
        if (lmc < 0)
            widen_by_names(settlement, plane, held);
        report_spare_lids(settlement, p, held, knows_lmc);
        find_guessed(settlement, plane, held);
    }
    if (moved) {
        g_autofree char *name = ibf_fabric_port_name(settlement->fabric, example);
        json_object_set_new(
            ibf_findings_add(settlement->record->findings, IBF_SEVERITY_WARNING, "lids-differ",
                             "the tables were made for other LIDs than the fabric has at %u ports, "
                             "first at %s; the tables' LIDs are used",
                             moved, name),
            "port", ibf_port_json(settlement->fabric, example));
    }
    return true;
}

/* Do the switches deliver the LIDs of most destinations that hang on them, or that they are? */
static bool tables_fit_lids(const Settlement *settlement)
{
    uint64_t asked = 0, delivered = 0;
    bool has_entries = false;
    for (uint32_t p = 0; p < settlement->graph->plane_count; p++) {
        const IbfPlane *plane = &settlement->graph->planes[p];
        for (const IbfDestination *to = plane->destinations;
             to < plane->destinations + plane->destination_count; to++) {
            const IbfRecordTable *table = own_table(settlement, plane, to);
            const uint8_t port =
                table ? ibf_record_entry(table, settlement->fabric->ports[to->port].lid)
                      : IBF_NO_ROUTE;
            has_entries |= table && table->end > 1;
            asked += port != IBF_NO_ROUTE;
            delivered += port == to->sw_port;
        }
    }
    return 2 * delivered >= asked && (asked || !has_entries);
}

static void report_unaddressed(const Settlement *settlement, json_t *ports)
{
    if (json_array_size(ports))
        json_object_set(
            ibf_findings_add(settlement->record->findings,
                             settlement->record->guessed->len ? IBF_SEVERITY_UNDETERMINED
                                                              : IBF_SEVERITY_WARNING,
                             "no-recorded-lid",
                             "%zu ports, first %s, have no LID of their own in the fabric "
                             "or the tables, and are given free ones",
                             json_array_size(ports), json_string_value(json_array_get(ports, 0))),
            "ports", ports);
}

/* A design with tables that name no port gets the LIDs that every command gives it. */
static bool complete(const Settlement *settlement, IbfPortId sm, int lmc, GError **error)
{
    IbfFabric *fabric = settlement->fabric;
    g_autoptr(json_t) unaddressed = json_array();
    bool any = false;
    for (IbfPortId port = 0; port < fabric->port_count; port++)
        any |= fabric->ports[port].lid != 0;
    for (IbfPortId port = 0; any && port < fabric->port_count; port++)
        if (!fabric->ports[port].lid && ibf_port_needs_lid(fabric, port))
            json_array_append_new(unaddressed, ibf_port_json(fabric, port));
    if (!any)
        g_array_set_size(settlement->record->guessed, 0);
    report_unaddressed(settlement, unaddressed);
    if (!any ? !ibf_fabric_assign_lids(fabric, sm, (unsigned)MAX(lmc, 0), error)
             : json_array_size(unaddressed) && !ibf_fabric_complete_lids(fabric, sm, error))
        return false;
    if (lmc >= 0 && (unsigned)lmc != ibf_fabric_lmc(fabric))
        return ibf_set_error(error, IBF_ERROR_USAGE, "the tables were made for LMC %u, not %d",
                             ibf_fabric_lmc(fabric), lmc);
    if (settlement->contradicted != IBF_NONE) {
        g_autofree char *name = ibf_fabric_port_name(fabric, settlement->contradicted);
        settlement->record->misfit = true;
        ibf_findings_add(settlement->record->findings, IBF_SEVERITY_UNDETERMINED, "tables-misfit",
                         "guid2lid and the tables give %s different LIDs, so they were recorded at "
                         "different times; "
                         "leave out the older",
                         name);
        return true;
    }
    if (tables_fit_lids(settlement))
        return true;
    if (!any)
        return ibf_set_error(error, IBF_ERROR_USAGE,
                             "neither the fabric nor the tables say which port has which LID; add "
                             "guid2lid to the tables, or use a dump of the fabric that has LIDs");
    settlement->record->misfit = true;
    ibf_findings_add(settlement->record->findings, IBF_SEVERITY_UNDETERMINED, "tables-misfit",
                     "most LIDs are not delivered even by their own switch: the tables and the "
                     "fabric may have been recorded at different times");
    return true;
}

bool ibf_record_settle_lids(IbfRecord *record, IbfFabric *fabric, IbfPortId sm, int lmc,
                            GError **error)
{
    const IbfGraph *graph = ibf_fabric_graph(fabric, error);
    if (!graph)
        return false;
    g_autofree Claim *claims = g_new0(Claim, fabric->port_count + 1);
    g_autofree const IbfRecordTable **tables =
        g_new0(const IbfRecordTable *, fabric->node_count + 1);
    g_autofree GSList **plane_tables = g_new0(GSList *, graph->plane_count + 1);
    for (guint t = record->tables->len; t-- > 0;) {
        IbfRecordTable *table = &g_array_index(record->tables, IbfRecordTable, t);
        GSList **list = &plane_tables[graph->places[fabric->nodes[table->node].port0].plane];
        *list = g_slist_prepend(*list, table);
        tables[table->node] = table;
    }
    Settlement settlement = {record, fabric,  ibf_graph_ref(graph), claims, tables, plane_tables,
                             NULL,   IBF_NONE};
    record->misfit = false;
    g_array_set_size(record->guessed, 0);
    if (sm != IBF_NONE)
        record->manager = sm;
    bool settled = true;
    for (guint f = 0; settled && f < record->files->len; f++) {
        const IbfRecordFile *file = &g_array_index(record->files, IbfRecordFile, f);
        if (file->kind == IBF_RECORD_GUID2LID)
            settled = read_guid2lid(&settlement, file->source, error);
    }
    settled =
        settled && settle_planes(&settlement, lmc, error) && complete(&settlement, sm, lmc, error);
    for (uint32_t p = 0; p < settlement.graph->plane_count; p++)
        g_slist_free(plane_tables[p]);
    ibf_graph_unref(settlement.graph);
    return settled;
}
