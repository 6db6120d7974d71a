#include "report/figures.h"
#include "report/testplan.h"
#include "report/text/text.h"

enum {
    ROWS_SHOWN = 40
};

static void write_faults(GString *out, const IbfFabric *fabric, const GArray *faults)
{
    g_autoptr(IbfTextTable) table = ibf_text_table_new("Fault\tSlow tests\tRate\tKind\tSuspect");
    size_t rows = 0;
    for (guint f = 0; f < faults->len; f++) {
        const IbfFault *fault = &g_array_index(faults, IbfFault, f);
        const IbfSuspect *suspects = (const IbfSuspect *)fault->suspects->data;
        for (guint s = 0; s < fault->suspects->len; s++)
            if (rows++ < ROWS_SHOWN)
                IBF_TABLE_ROW(table, ibf_count_cell(f + 1), ibf_count_cell(fault->tests->len),
                              ibf_share_cell(fault->share, 0),
                              ibf_text_cell(ibf_suspect_kind_name(suspects[s].kind)),
                              ibf_taken_cell(ibf_suspect_name(fabric, &suspects[s])));
    }
    g_string_append(out, rows > faults->len
                             ? "\nThe results cannot tell the suspects of one fault apart.\n"
                             : "\n");
    ibf_text_table_write(table, rows, out);
}

static void write_further(GString *out, const IbfFabric *fabric, const GArray *tests)
{
    g_autoptr(IbfTextTable) table = ibf_text_table_new("Round\tFrom\tTo\tLID");
    for (guint t = 0; t < MIN(tests->len, ROWS_SHOWN); t++) {
        const IbfTest *test = &g_array_index(tests, IbfTest, t);
        IBF_TABLE_ROW(table, ibf_count_cell(test->round), ibf_port_cell(fabric, test->from),
                      ibf_port_cell(fabric, test->to),
                      ibf_count_cell((unsigned)fabric->ports[test->to].lid + test->offset));
    }
    g_string_append(out, "\nFurther tests (--csv and --script give them as a plan):\n");
    ibf_text_table_write(table, tests->len, out);
}

void ibf_write_diagnosis(GString *out, const IbfDiagnosis *diagnosis)
{
    const IbfTestNet *net = diagnosis->net;
    ibf_write_routing_summary(out, ibf_routing_summary(net->routing), NULL);
    ibf_write_field(out, "Tests", "%s, over %s directed links",
                    ibf_digits(diagnosis->tests->len).text, ibf_digits(diagnosis->links).text);
    if (ibf_test_net_has_rates(net))
        ibf_write_field(out, "Usual rate", "%.0f%% of the expected one, with %.1f%% noise",
                        diagnosis->usual * 100, diagnosis->noise * 100);
    ibf_write_field(out, "Slow tests", "%s lose more than %.0f%% of the usual rate",
                    ibf_digits(diagnosis->slow->len).text, diagnosis->threshold * 100);
    if (diagnosis->faults->len)
        write_faults(out, net->fabric, diagnosis->faults);
    if (diagnosis->further->len)
        write_further(out, net->fabric, diagnosis->further);
}
