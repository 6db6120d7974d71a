#include "ibsim/health/records.h"

#include "ibsim/base/text/json.h"

IbfObserved *ibf_observed_new(void)
{
    IbfObserved *observed = g_new(IbfObserved, 1);
    *observed = (IbfObserved){
        .reports = g_array_new(FALSE, FALSE, sizeof(IbfHostReport)),
        .ports = g_array_new(FALSE, FALSE, sizeof(IbfObservedPort)),
        .tests = g_array_new(FALSE, FALSE, sizeof(IbfObservedTest)),
        .counters = g_array_new(FALSE, FALSE, sizeof(IbfObservedCounter)),
        .socket_direct = g_array_new(FALSE, FALSE, sizeof(IbfObservedNode)),
        .aggregation_nodes = g_array_new(FALSE, FALSE, sizeof(IbfObservedNode)),
        .findings = ibf_findings_new(),
        .string_chunks = g_ptr_array_new_with_free_func((GDestroyNotify)g_string_chunk_free),
    };
    g_ptr_array_add(observed->string_chunks, g_string_chunk_new(1 << 10));
    return observed;
}

void ibf_observed_free(IbfObserved *observed)
{
    if (!observed)
        return;
    g_array_unref(observed->reports);
    g_array_unref(observed->ports);
    g_array_unref(observed->tests);
    g_array_unref(observed->counters);
    g_array_unref(observed->socket_direct);
    g_array_unref(observed->aggregation_nodes);
    ibf_findings_free(observed->findings);
    g_clear_pointer(&observed->string_chunks, g_ptr_array_unref);
    g_free(observed);
}

const char *ibf_observed_keep(IbfObserved *observed, const char *text)
{
    return text ? g_string_chunk_insert(observed->string_chunks->pdata[0], text) : NULL;
}

const char *ibf_port_state_name(uint8_t state)
{
    static const char *const names[] = {"unknown", "down", "init", "armed", "active"};
    return names[state < G_N_ELEMENTS(names) ? state : 0];
}

void ibf_note_names(IbfFindings *findings, IbfSeverity severity, const char *code, const char *noun,
                    const GPtrArray *names, const char *what)
{
    if (!names->len)
        return;
    g_autofree char *plural = g_strconcat(noun, "s", NULL);
    json_t *evidence = json_array();
    for (guint i = 0; i < names->len; i++)
        json_array_append_new(evidence, ibf_json_text(names->pdata[i]));
    json_object_set_new(ibf_findings_add(findings, severity, code, "%u %s %s: %s%s", names->len,
                                         names->len > 1 ? plural : noun, what,
                                         (const char *)names->pdata[0],
                                         names->len > 1 ? ", ..." : ""),
                        plural, evidence);
}

void ibf_observed_note_gaps(const IbfObserved *observed, IbfFindings *findings)
{
    g_autoptr(GPtrArray) stateless = g_ptr_array_new(), rateless = g_ptr_array_new();
    IBF_EACH (const IbfObservedPort *, port, observed->ports) {
        if (port->ethernet || port->report == IBF_NONE)
            continue;
        if (!port->state)
            g_ptr_array_add(stateless, (char *)port->name);
        else if (port->state == IBF_PORT_STATE_ACTIVE && port->strange_rate)
            g_ptr_array_add(rateless, (char *)port->name);
    }
    ibf_note_names(findings, IBF_SEVERITY_UNDETERMINED, "unknown-state", "port", stateless,
                   "with no state reported");
    ibf_note_names(findings, IBF_SEVERITY_UNDETERMINED, "unreadable-rate", "port", rateless,
                   "with a rate that is not of the form '200 Gb/sec (4X HDR)'");
}
