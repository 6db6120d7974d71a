#include "report/verdict.h"

#include "ibsim/base/text/names.h"
#include "report/text/text.h"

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
                    routing.stock_opensm ? "" : " (stock OpenSM cannot load these tables)");
    if (!ar_updn || !(ar_updn->has_verdict || ar_updn->has_throughput))
        return;
    g_autoptr(GString) text =
        g_string_new(ar_updn->has_verdict ? ibf_verdict_name(ar_updn->verdict) : NULL);
    if (ar_updn->has_throughput)
        g_string_append_printf(text, "%sthroughput %.1f%%", text->len ? ", " : "",
                               100 * ar_updn->throughput);
    ibf_write_field(out, "Under ar_updn", "%s (the default of NVIDIA's subnet manager)", text->str);
}
