#include "ibsim/formats/losses.h"

#include "ibsim/base/text/names.h"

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
