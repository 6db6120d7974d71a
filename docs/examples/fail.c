/* Prints the three switches whose loss does most harm, once the tables are repaired.
 *
 *     cc fail.c $(pkg-config --cflags --libs ibfab) -o fail
 */
#include <ibfab/fail.h>
#include <ibfab/ibfab.h>
#include <stdio.h>

static bool rank_switches(const IbfFailStudy *study, GError **error)
{
    const IbfFailSweepOptions options = {.kind = IBF_PART_SWITCH};
    g_autoptr(IbfFailSweep) sweep = ibf_fail_sweep_new(study, &options, error);
    g_autoptr(IbfFindings) findings = ibf_findings_new();
    if (!sweep || !ibf_fail_sweep_run(sweep, findings, error))
        return false;
    const IbfScenario *scenario;
    for (uint32_t i = 0; i < 3 && (scenario = ibf_fail_sweep_at(sweep, i)); i++)
        printf("%s: %u hosts cut off, worst link load %" G_GUINT64_FORMAT "\n", scenario->name,
               scenario->impact.rerouted.cut_off.hosts, scenario->impact.rerouted.max_link_load);
    for (uint32_t i = 0; i < ibf_findings_count(findings); i++)
        printf("%s\n", ibf_findings_get(findings, i)->message);
    return true;
}

static bool examine(const char *path, GError **error)
{
    g_autoptr(IbfFabric) fabric = ibf_fabric_read(path, NULL, error);
    if (!fabric || !ibf_fabric_complete_lids(fabric, IBF_NONE, error))
        return false;
    g_autoptr(IbfRouting) routing =
        ibf_route(fabric, ibf_engine_find("balanced", NULL), NULL, error);
    g_autoptr(IbfFailStudy) study =
        routing ? ibf_fail_study_new(fabric, routing, NULL, error) : NULL;
    return study && rank_switches(study, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (examine(argc > 1 ? argv[1] : "fattree:radix=8,hosts=32", &error))
        return 0;
    fprintf(stderr, "%s\n", error->message);
    return 2;
}
