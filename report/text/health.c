#include "report/health.h"

#include <inttypes.h>
#include <math.h>

#include "report/figures.h"
#include "report/text/text.h"
#include "report/verdict.h"

enum {
    MAX_ROWS = 24
};

static void write_ports(GString *out, const IbfHealth *health)
{
    g_autoptr(IbfTextTable) table =
        ibf_text_table_new("Port\tState\tRate\tGb/s\tVerdict\tIn the fabric");
    IBF_EACH_POINTER (const IbfJudgedPort *, judged, health->listed) {
        const IbfObservedPort *port = judged->port;
        IBF_TABLE_ROW(
            table, ibf_text_cell(port->name), ibf_text_cell(ibf_port_state_name(port->state)),
            ibf_text_cell(port->rate.width || port->rate.speed ? ibf_rate_name(port->rate).text
                                                               : NULL),
            ibf_real_cell(judged->gbps, 0), ibf_text_cell(ibf_port_verdict_name(judged->verdict)),
            ibf_cell_if(health->fabric, ibf_port_cell(health->fabric, port->match)));
    }
    ibf_text_table_write(table, 0, g_string_append_c(out, '\n'));
}

static void write_tests(GString *out, const IbfJudgedTest *tests, guint count)
{
    g_autoptr(IbfTextTable) table = ibf_text_table_new("Host\tTest\tResult\tLimit\tUnit\tVerdict");
    for (guint i = 0; i < count; i++) {
        const IbfObservedTest *test = tests[i].test;
        IBF_TABLE_ROW(table, ibf_text_cell(tests[i].host), ibf_text_cell(test->name),
                      ibf_real_cell(test->value < 0 ? NAN : test->value, 2),
                      ibf_real_cell(test->limit < 0 ? NAN : test->limit, 2),
                      ibf_text_cell(tests[i].unit),
                      ibf_text_cell(ibf_test_verdict_name(tests[i].verdict)));
    }
    ibf_text_table_write(table, 0, g_string_append_c(out, '\n'));
}

static void write_nodes(GString *out, const char *title, const GArray *nodes)
{
    if (!nodes->len)
        return;
    g_autoptr(IbfTextTable) table = ibf_text_table_new("Node\tGUID\tLID");
    for (guint i = 0; i < MIN(nodes->len, MAX_ROWS); i++) {
        const IbfObservedNode *node = &g_array_index(nodes, IbfObservedNode, i);
        IBF_TABLE_ROW(table, ibf_text_cell(node->name),
                      ibf_taken_cell(g_strdup_printf("0x%016" PRIx64, node->guid)),
                      node->lid ? ibf_count_cell(node->lid) : ibf_text_cell(NULL));
    }
    g_string_append_printf(out, "\n%s\n", title);
    ibf_text_table_write(table, nodes->len, out);
}

void ibf_write_health(const IbfHealth *health, GString *out)
{
    const IbfObserved *observed = health->observed;
    ibf_write_field(out, "Verdict", "%s",
                    ibf_verdict_words(ibf_findings_verdict(health->findings), "no fault found"));
    if (observed->reports->len)
        ibf_write_field(out, "Hosts' reports", "%s", ibf_digits(observed->reports->len).text);
    if (observed->scan_count)
        ibf_write_field(out, "ibdiagnet scans", "%s", ibf_digits(observed->scan_count).text);
    ibf_write_name_counts(out, "Ports", &health->port_verdicts);
    ibf_write_name_counts(out, "Active at", &health->rates);
    ibf_write_name_counts(out, "Tests", &health->test_verdicts);
    if (health->fabric)
        ibf_write_field(out, "In the fabric", "%s found, %s not", ibf_digits(health->matched).text,
                        ibf_digits(health->unmatched->len).text);
    /* Of many rows none are shown: the findings have those that matter. */
    if (health->listed->len && health->listed->len <= MAX_ROWS)
        write_ports(out, health);
    if (observed->tests->len && observed->tests->len <= MAX_ROWS)
        write_tests(out, health->tests, observed->tests->len);
    write_nodes(out, "Socket-direct adapters", observed->socket_direct);
    write_nodes(out, "SHARP aggregation nodes", observed->aggregation_nodes);
}
