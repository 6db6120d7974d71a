#include "report/verdict.h"

#include <ibfab/command.h>

#include "ibsim/base/text/names.h"
#include "report/text/text.h"

enum {
    MAX_OF_A_KIND = 20 /* in text; the data has them all */
};

GPtrArray *ibf_findings_worst_first(const IbfFindings *findings)
{
    static const IbfSeverity order[] = {IBF_SEVERITY_FAULT, IBF_SEVERITY_UNDETERMINED,
                                        IBF_SEVERITY_WARNING, IBF_SEVERITY_NOTE};
    GPtrArray *sorted = g_ptr_array_new();
    for (size_t rank = 0; rank < G_N_ELEMENTS(order); rank++)
        for (uint32_t i = 0; i < ibf_findings_count(findings); i++)
            if (ibf_findings_get(findings, i)->severity == order[rank])
                g_ptr_array_add(sorted, (void *)ibf_findings_get(findings, i));
    return sorted;
}

char *ibf_findings_to_text(const IbfFindings *findings)
{
    g_autoptr(GPtrArray) sorted = ibf_findings_worst_first(findings);
    g_autoptr(GPtrArray) codes = g_ptr_array_new();
    g_autofree unsigned *counts = g_new0(unsigned, sorted->len); /* by the place in codes */
    GString *out = g_string_new(NULL);
    IBF_EACH_POINTER (const IbfFinding *, each, sorted) {
        guint kind;
        if (!g_ptr_array_find_with_equal_func(codes, each->code, g_str_equal, &kind)) {
            kind = codes->len;
            g_ptr_array_add(codes, (char *)each->code);
        }
        if (++counts[kind] <= MAX_OF_A_KIND)
            g_string_append_printf(out, "%s: %s [%s]\n", ibf_severity_name(each->severity),
                                   each->message, each->code);
    }
    for (guint kind = 0; kind < codes->len; kind++)
        if (counts[kind] > MAX_OF_A_KIND)
            g_string_append_printf(out, "... and %u more [%s]; --json lists them all\n",
                                   counts[kind] - MAX_OF_A_KIND, (const char *)codes->pdata[kind]);
    return g_string_free(out, FALSE);
}

const char *ibf_verdict_words(IbfVerdict verdict, const char *sound)
{
    return verdict == IBF_VERDICT_SOUND    ? sound
           : verdict == IBF_VERDICT_FAULTY ? "FAULTY"
                                           : "UNDETERMINED";
}

void ibf_write_routing_summary(GString *out, IbfRoutingSummary routing, const IbfArUpdn *ar_updn)
{
    ibf_write_field(out, "Routing", "%s, %s%s%s%s%s", routing.engine,
                    ibf_counted(routing.lanes, "lane").text, routing.predicted ? ", predicted" : "",
                    routing.manager ? " for " : "", routing.manager ? routing.manager : "",
                    routing.stock_opensm ? ""
                    : routing.manager    ? " (which cannot load them from a file)"
                                         : " (stock OpenSM cannot load these tables)");
    if (!ar_updn || !(ar_updn->has_verdict || ar_updn->has_throughput))
        return;
    g_autoptr(GString) text =
        g_string_new(ar_updn->has_verdict ? ibf_verdict_name(ar_updn->verdict) : NULL);
    if (ar_updn->has_throughput)
        g_string_append_printf(text, "%sthroughput %.1f%%", text->len ? ", " : "",
                               100 * ar_updn->throughput);
    ibf_write_field(out, "Under ar_updn", "%s (the default of NVIDIA's subnet manager)", text->str);
}
