#include "ibsim/formats/losses.h"

#include "ibsim/base/text/names.h"
#include "ibsim/base/text/text.h"

void ibf_loss(IbfFindings *losses, IbfSeverity severity, const char *what, size_t count,
              const char *unit)
{
    if (count)
        json_object_set_new(ibf_findings_add(losses, severity, "not-written", "%s (%s)", what,
                                             ibf_counted(count, unit).text),
                            "count", json_integer((json_int_t)count));
}

void ibf_lose_identities(const IbfFabric *fabric, IbfFindings *losses)
{
    size_t count = 0;
    for (const IbfNode *node = fabric->nodes; node < fabric->nodes + fabric->node_count; node++) {
        bool has_lid = false;
        for (unsigned number = 0; number <= node->port_count; number++)
            has_lid |= fabric->ports[node->port0 + number].lid != 0;
        count += has_lid || node->description || !node->guid_made_up;
    }
    ibf_loss(losses, IBF_SEVERITY_NOTE, "GUIDs, LIDs and node descriptions are left out", count,
             "node");
}

/* "P7" or "chip/P7" for port 7, which a reader makes again. */
static bool is_plain_label(const IbfFabric *fabric, const IbfPort *port)
{
    const char *slash = strrchr(port->plug, '/');
    const char *last = slash ? slash + 1 : port->plug;
    const char *chip = ibf_chip_name(fabric, &fabric->nodes[port->node]);
    uint32_t number;
    return *last == 'P' && ibf_parse_decimal(last + 1, UINT8_MAX, &number) &&
           number == port->number &&
           (!slash || (g_str_has_prefix(port->plug, chip) && port->plug + strlen(chip) == slash));
}

void ibf_dump_losses(const IbfFabric *fabric, const char *format, IbfFindings *losses)
{
    uint32_t typed = 0, labelled = 0;
    for (IbfSystemId id = 0; id < fabric->system_count; id++)
        typed += strcmp(fabric->systems[id].type, "Generic") != 0;
    for (const IbfPort *port = fabric->ports; port < fabric->ports + fabric->port_count; port++)
        labelled += port->plug && port->peer != IBF_NONE && !is_plain_label(fabric, port);
    if (typed)
        ibf_findings_add(losses, IBF_SEVERITY_NOTE, "not-written",
                         "%s has no system types: those of %u system%s are left out", format, typed,
                         typed > 1 ? "s" : "");
    if (labelled)
        ibf_findings_add(losses, IBF_SEVERITY_NOTE, "not-written",
                         "%s has no panel labels: %u cabled plug%s by chip and port number", format,
                         labelled, labelled > 1 ? "s go" : " goes");
}
