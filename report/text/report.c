#include "report/report.h"

#include "report/text/text.h"
#include "report/verdict.h"

const char *ibf_entry_verdict(const IbfEntry *entry)
{
    return entry->declined ? "declined" : ibf_verdict_words(entry->verdict, "sound");
}

void ibf_write_report(GString *out, const GPtrArray *entries, const GPtrArray *files)
{
    IBF_EACH_POINTER (const IbfEntry *, entry, entries) {
        if (entries->len > 1) {
            ibf_write_field(out, "Verdict", "%s (%s: %s, %s)", ibf_entry_verdict(entry),
                            entry->label, entry->fabric, entry->engine);
        } else {
            ibf_write_field(out, "Verdict", "%s", ibf_entry_verdict(entry));
            ibf_write_routing_summary(out, entry->routing, &entry->ar_updn);
        }
    }
    for (guint i = 0; i < files->len; i++)
        ibf_write_field(out, i ? "" : "Wrote", "%s", (const char *)files->pdata[i]);
}
