/* Compares a fabric with its plan, and prints each difference.
 *
 *     cc diff.c $(pkg-config --cflags --libs ibfab) -o diff
 */
#include <ibfab/diff.h>
#include <ibfab/read.h>
#include <stdio.h>

static bool compare(const char *plan, const char *dump, GError **error)
{
    g_autoptr(IbfFabric) planned = ibf_fabric_read(plan, NULL, error);
    g_autoptr(IbfFabric) found = planned ? ibf_fabric_read(dump, NULL, error) : NULL;
    g_autoptr(IbfDiff) diff = found ? ibf_diff_new(planned, found, NULL, error) : NULL;
    if (!diff)
        return false;
    const IbfDiffSummary *summary = ibf_diff_summary(diff);
    printf("%u of %u links are in place\n", summary->links_right, summary->planned.links);
    const IbfFindings *findings = ibf_diff_findings(diff);
    for (uint32_t i = 0; i < ibf_findings_count(findings); i++)
        puts(ibf_findings_get(findings, i)->message);
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (compare(argc > 2 ? argv[1] : "fattree:radix=8,hosts=32",
                argc > 2 ? argv[2] : "fattree:radix=8,hosts=31", &error))
        return 0;
    fprintf(stderr, "%s\n", error->message);
    return 2;
}
