#include "analysis/check/scope.h"

#include "ibsim/base/text/json.h"

char *ibf_example_text(const IbfScope *scope, IbfExample example)
{
    const IbfDestination *ends = scope->plane->destinations;
    g_autofree char *from = ibf_fabric_port_name(scope->fabric, ends[example.source].port);
    g_autofree char *to = ibf_fabric_port_name(scope->fabric, ends[example.destination].port);
    return g_strdup_printf("from %s to %s", from, to);
}

void ibf_example_report(const IbfScope *scope, IbfExample example, IbfSeverity severity,
                        const char *code, const char *kind, IbfFindings *findings)
{
    g_autofree char *ends = ibf_example_text(scope, example);
    json_t *evidence =
        ibf_findings_add(findings, severity, code, "paths %s: %" G_GUINT64_FORMAT ", such as %s",
                         kind, example.paths, ends);
    json_object_set_new(evidence, "paths", ibf_json_count(example.paths));
    json_object_set_new(evidence, "example", ibf_example_json(scope, example));
}
