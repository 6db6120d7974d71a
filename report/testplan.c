#include "report/testplan.h"

#include <math.h>
#include <string.h>

#include "ibsim/base/error.h"
#include "report/csv.h"

enum {
    FIRST_TCP_PORT = 18515 /* perftest's own */
};

json_t *ibf_tests_json(const IbfTestBed *bed, const GArray *tests)
{
    json_t *rows = json_array();
    g_autoptr(GArray) channels = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    for (guint t = 0; t < tests->len; t++) {
        const IbfTest *test = &g_array_index(tests, IbfTest, t);
        const double gbps = ibf_test_path(bed, test, g_array_set_size(channels, 0));
        char route[16];
        g_snprintf(route, sizeof route, IBF_ROUTE_FORMAT, ibf_test_digest(bed, test));
        json_array_append_new(
            rows, json_pack("{s:i, s:o, s:o, s:i, s:o, s:s, s:n}", "round", (int)test->round,
                            "from", ibf_port_json(bed->fabric, test->from), "to",
                            ibf_port_json(bed->fabric, test->to), "lid",
                            bed->fabric->ports[test->to].lid + test->offset, "expected_gbps",
                            ibf_test_bed_has_rates(bed) ? json_real(round(gbps * 100) / 100)
                                                        : json_null(),
                            "route", route, "measured_gbps"));
    }
    return rows;
}

static const char script_start[] =
    "#\n"
    "# Runs rounds of ib_write_bw, and writes FOLDER/results.csv for `ibfab locate`.\n"
    "# Usage: sbatch THIS-SCRIPT [FOLDER]. All nodes must see the folder.\n"
    "# PERFTEST_OPTIONS replaces the options of ib_write_bw, and START_DELAY the 3 seconds\n"
    "# that senders wait for receivers.\n"
    "set -eu\n"
    "folder=${1:-ibfab-tests-$SLURM_JOB_ID}\n"
    "mkdir \"$folder\"\n"
    "cd \"$folder\"\n"
    "mkdir logs\n";

static const char script_end[] =
    "cat > worker <<'END'\n"
    "set -u\n"
    "sysfs=${IB_SYSFS:-/sys/class/infiniband}\n"
    "options=${PERFTEST_OPTIONS:--s 1048576 -q 2 -D 5 -F}\n"
    "\n"
    "# The adapter with this port GUID. In a design, the one of this name, or for U2 the second.\n"
    "device() {\n"
    "    local gid devices=(\"$sysfs\"/*)\n"
    "    if [ \"$1\" != - ]; then\n"
    "        gid=$(grep -l \":$1\\$\" \"$sysfs\"/*/ports/*/gids/0) && basename "
    "\"${gid%%/ports/*}\"\n"
    "    elif [[ $2 =~ ^U([1-9][0-9]*)$ ]]; then\n"
    "        basename \"${devices[BASH_REMATCH[1] - 1]}\"\n"
    "    else\n"
    "        echo \"$2\"\n"
    "    fi\n"
    "}\n"
    "\n"
    "# GUID, name and port of the adapter, and then further arguments.\n"
    "run() {\n"
    "    local name\n"
    "    name=$(device \"$1\" \"$2\") || { echo \"no adapter $1 $2 on this node\"; return; }\n"
    "    timeout \"${TIME_LIMIT:-60}\" ib_write_bw $options --report_gbits -d \"$name\" -i \"$3\" "
    "\"${@:4}\"\n"
    "}\n"
    "\n"
    "while read -r test _ tcp dlid from from_guid from_name from_port to to_guid to_name to_port; "
    "do\n"
    "    if [ \"$to\" = \"$SLURMD_NODENAME\" ]; then\n"
    "        run \"$to_guid\" \"$to_name\" \"$to_port\" -p \"$tcp\" > \"logs/$test.receiver\" 2>&1 "
    "&\n"
    "    fi\n"
    "    if [ \"$from\" = \"$SLURMD_NODENAME\" ]; then\n"
    "        [ \"$dlid\" = - ] && dlid= || dlid=--dlid=$dlid\n"
    "        {\n"
    "            sleep \"${START_DELAY:-3}\"\n"
    "            run \"$from_guid\" \"$from_name\" \"$from_port\" -p \"$tcp\" $dlid \"$to\"\n"
    "        } > \"logs/$test.sender\" 2>&1 &\n"
    "    fi\n"
    "done < <(awk -v round=\"$1\" -v node=\"$SLURMD_NODENAME\" \\\n"
    "    '$2 == round && ($5 == node || $9 == node)' tests)\n"
    "wait\n"
    "END\n"
    "\n"
    "for round in $(cut -d ' ' -f 2 tests | uniq); do\n"
    "    srun --ntasks-per-node=1 --cpu-bind=none bash worker \"$round\" || echo \"round $round "
    "failed\" >&2\n"
    "done\n"
    "\n"
    "# A test that never started stays empty. One that started and gave no rate has failed.\n"
    "awk 'NR == 1 { print; next } {\n"
    "    file = \"logs/\" (NR - 1) \".sender\"; rate = \"\"; table = 0\n"
    "    while ((getline line < file) > 0) {\n"
    "        if (rate == \"\") rate = \"failed\"\n"
    "        if (table && split(line, cell) >= 4 && cell[1] ~ /^[0-9]+$/) rate = cell[4]\n"
    "        if (line ~ /BW average\\[Gb/) table = 1\n"
    "    }\n"
    "    if (rate == \"\" && (getline line < file) == 0) rate = \"failed\"\n"
    "    close(file)\n"
    "    print $0 rate\n"
    "}' plan.csv > results.csv\n"
    "echo \"results are in $folder/results.csv\"\n";

static bool is_plain_word(const char *word)
{
    if (!g_ascii_isalnum(*word))
        return false;
    while (g_ascii_isalnum(*word) || *word == '.' || *word == '-' || *word == '_')
        word++;
    return !*word;
}

/* The server, the port's GUID as a GID ends, the adapter's name and the port's number. */
static bool append_end(GString *out, GHashTable *servers, const IbfFabric *fabric, IbfPortId id,
                       GError **error)
{
    const IbfPort *port = &fabric->ports[id];
    const IbfNode *node = &fabric->nodes[port->node];
    const char *server = fabric->systems[node->system].name;
    const char *adapter = strrchr(node->name, '/');
    if (!is_plain_word(server))
        return ibf_fail(error, IBF_ERROR_USAGE,
                        "'%s' cannot be the name of a Slurm node; name it with --node-name-map, or "
                        "leave it out with --hosts",
                        server);
    g_hash_table_add(servers, (char *)server);
    g_string_append_printf(out, " %s ", server);
    for (int shift = 48; shift >= 0 && !node->guid_made_up; shift -= 16)
        g_string_append_printf(out, "%04x%s", (unsigned)(port->guid >> shift & 0xFFFF),
                               shift ? ":" : "");
    g_string_append_printf(out, "%s %s %u", node->guid_made_up ? "-" : "",
                           adapter && is_plain_word(adapter + 1) ? adapter + 1 : "U1",
                           port->number);
    return true;
}

/* Each host of a server listens on a TCP port of its own. */
static unsigned tcp_port(const IbfFabric *fabric, IbfPortId host)
{
    unsigned tcp = FIRST_TCP_PORT + fabric->ports[host].number - 1U;
    for (IbfNodeId id = fabric->systems[ibf_port_node(fabric, host)->system].first_node;
         id != fabric->ports[host].node; id = fabric->nodes[id].next_in_system)
        tcp += fabric->nodes[id].port_count;
    return tcp;
}

char *ibf_tests_script(const IbfTestBed *bed, const GArray *tests, GError **error)
{
    const IbfFabric *fabric = bed->fabric;
    g_autoptr(GHashTable) servers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint t = 0; t < tests->len; t++) {
        const IbfTest *test = &g_array_index(tests, IbfTest, t);
        g_string_append_printf(list, "%u %u %u ", t + 1, test->round, tcp_port(fabric, test->to));
        if (test->offset)
            g_string_append_printf(list, "%u", fabric->ports[test->to].lid + test->offset);
        else
            g_string_append_c(list, '-');
        if (!append_end(list, servers, fabric, test->from, error) ||
            !append_end(list, servers, fabric, test->to, error))
            return NULL;
        g_string_append_c(list, '\n');
    }
    g_autoptr(json_t) rows = ibf_tests_json(bed, tests);
    g_autoptr(GString) csv = g_string_new(NULL);
    ibf_write_csv(csv, rows);
    size_t lines = 0;
    for (const char *c = csv->str; *c; c++)
        lines += *c == '\n';
    /* A further line could end the here-document that holds the rows. */
    if (tests->len && lines != tests->len + 1) {
        g_set_error(error, IBF_ERROR, IBF_ERROR_USAGE, "the name of a host holds a line break");
        return NULL;
    }
    if (!tests->len)
        return g_strdup("#!/bin/bash\necho 'There is nothing to test.'\n");

    GString *out = g_string_new("#!/bin/bash\n#SBATCH --job-name=ibfab-tests --exclusive\n");
    g_string_append_printf(out, "#SBATCH --nodes=%u --nodelist=", g_hash_table_size(servers));
    for (IbfSystemId system = 0; system < fabric->system_count; system++)
        if (g_hash_table_contains(servers, fabric->systems[system].name))
            g_string_append_printf(out, "%s,", fabric->systems[system].name);
    out->str[out->len - 1] = '\n';
    g_string_append_printf(
        out,
        "%s\ncat > plan.csv <<'END'\n%sEND\n\n"
        "# Test, round, TCP port, LID if not the first; then for the sender and the receiver:\n"
        "# node, port GUID, adapter and port.\n"
        "cat > tests <<'END'\n%sEND\n\n%s",
        script_start, csv->str, list->str, script_end);
    return g_string_free(out, FALSE);
}
