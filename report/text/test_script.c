#include "report/testplan.h"

#include <math.h>
#include <string.h>

#include "ibsim/base/text/csv.h"

enum {
    FIRST_TCP_PORT = 18515 /* perftest's own */
};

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
    "# plan.csv is the plan. A line of `tests` has the test, round, TCP port and LID if not the "
    "first;\n"
    "# then for the sender and the receiver: node, port GUID, adapter and port.\n"
    "awk 'BEGIN { print \"round,from,to,lid,expected_gbps,route,measured_gbps\" > \"plan.csv\" }\n"
    "NR == FNR {\n"
    "    end[NR] = $1 \" \" $2 \" \" $3 \" \" $4; tcp[NR] = $5; lid[NR] = $6\n"
    "    name[NR] = substr($0, length(end[NR] $5 $6) + 4)\n"
    "    next\n"
    "}\n"
    "$1 == \"round\" { round = $2; next }\n"
    "$1 == \"gbps\" { gbps = $2; next }\n"
    "{\n"
    "    print round \",\" name[$1] \",\" name[$2] \",\" (lid[$2] + $4) \",\" gbps \",\" $3 \",\" "
    "> \"plan.csv\"\n"
    "    print ++count, round, tcp[$2], ($4 ? lid[$2] + $4 : \"-\"), end[$1], end[$2]\n"
    "}' hosts pairs > tests\n"
    "\n"
    "cat > worker <<'END'\n"
    "set -u\n"
    "command -v ib_write_bw > /dev/null || { echo \"$SLURMD_NODENAME has no ib_write_bw\" >&2; "
    "exit 1; }\n"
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
    "# A test with an end that never started stays empty. Others with no rate have failed.\n"
    "awk 'NR == 1 { print; next } {\n"
    "    file = \"logs/\" (NR - 1) \".sender\"; rate = \"\"; table = sum = 0\n"
    "    while ((getline line < file) > 0) {\n"
    "        if (rate == \"\") rate = \"failed\"\n"
    "        if (table && split(line, cell) >= 4 && cell[1] ~ /^[0-9]+$/) rate = cell[4]\n"
    "        if (line ~ /Bidirectional|Dual-port *: ON/) sum = 1\n"
    "        if (line ~ /BW average\\[Gb/) table = 1\n"
    "    }\n"
    "    if (rate == \"\" && (getline line < file) == 0) rate = \"failed\"\n"
    "    close(file)\n"
    "    file = \"logs/\" (NR - 1) \".receiver\"\n"
    "    if (rate == \"failed\" && (getline line < file) < 0) rate = \"\"\n"
    "    close(file)\n"
    "    if (sum) rate = \"sum of two paths\"\n"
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
        return ibf_set_error(
            error, IBF_ERROR_USAGE,
            "'%s' cannot be the name of a Slurm node; name it with --node-name-map, or "
            "leave it out with --hosts",
            server);
    g_hash_table_add(servers, (char *)server);
    g_string_append_printf(out, "%s ", server);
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

/* Hosts are listed once, and tests refer to them by their lines. */
typedef struct {
    const IbfFabric *fabric;
    GHashTable *servers;
    GString *text;
    uint32_t *line_of; /* by port; 0 until it is listed */
    uint32_t count;
} Hosts;

static bool list_host(Hosts *hosts, IbfPortId port, GError **error)
{
    if (hosts->line_of[port])
        return true;
    hosts->line_of[port] = ++hosts->count;
    g_autofree char *name = ibf_fabric_port_name(hosts->fabric, port);
    /* A further line could end the here-document that holds the hosts. */
    if (strpbrk(name, "\r\n"))
        return ibf_set_error(error, IBF_ERROR_USAGE, "the name of a host holds a line break");
    if (!append_end(hosts->text, hosts->servers, hosts->fabric, port, error))
        return false;
    g_string_append_printf(hosts->text, " %u %u ", tcp_port(hosts->fabric, port),
                           hosts->fabric->ports[port].lid);
    ibf_csv_append_text(hosts->text, name);
    g_string_append_c(hosts->text, '\n');
    return true;
}

static bool list_pairs(GString *out, Hosts *hosts, const IbfTestNet *net, const GArray *tests,
                       GError **error)
{
    g_autoptr(GArray) egresses = g_array_new(FALSE, FALSE, sizeof(IbfPortId));
    long last_rate = -1;
    for (guint t = 0; t < tests->len; t++) {
        const IbfTest *test = &g_array_index(tests, IbfTest, t);
        if (!list_host(hosts, test->from, error) || !list_host(hosts, test->to, error))
            return false;
        if (!t || test->round != test[-1].round)
            g_string_append_printf(out, "round %u\n", test->round);
        const long rate = lround(100 * ibf_test_path(net, test, g_array_set_size(egresses, 0)));
        if (rate != last_rate && ibf_test_net_has_rates(net))
            g_string_append_printf(out, "gbps %ld.%02ld\n", rate / 100, rate % 100);
        last_rate = rate;
        g_string_append_printf(out, "%u %u %s", hosts->line_of[test->from],
                               hosts->line_of[test->to], ibf_test_digest(net, test).text);
        if (test->offset)
            g_string_append_printf(out, " %u", test->offset);
        g_string_append_c(out, '\n');
    }
    return true;
}

GString *ibf_tests_script(const IbfTestNet *net, const GArray *tests, GError **error)
{
    if (!tests->len)
        return g_string_new("#!/bin/bash\necho 'There is nothing to test.'\n");
    const IbfFabric *fabric = net->fabric;
    g_autoptr(GHashTable) servers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) list = g_string_new(NULL);
    g_autoptr(GString) pairs = g_string_new(NULL);
    g_autofree uint32_t *line_of = g_new0(uint32_t, fabric->port_count);
    if (!list_pairs(pairs, &(Hosts){fabric, servers, list, line_of, 0}, net, tests, error))
        return NULL;
    /* Two such jobs at once would share links, even on different nodes. */
    GString *out = g_string_new(
        "#!/bin/bash\n#SBATCH --job-name=ibfab-tests --dependency=singleton --exclusive\n");
    g_string_append_printf(out, "#SBATCH --nodes=%u --nodelist=", g_hash_table_size(servers));
    for (IbfSystemId system = 0; system < fabric->system_count; system++)
        if (g_hash_table_contains(servers, fabric->systems[system].name))
            g_string_append_printf(out, "%s,", fabric->systems[system].name);
    out->str[out->len - 1] = '\n';
    g_string_append_printf(
        out,
        "%s\n# Node, port GUID, adapter, port, TCP port, first LID and name.\n"
        "cat > hosts <<'END'\n%sEND\n\n"
        "# Sender and receiver by their lines above, route, and the LID's offset if it has one.\n"
        "cat > pairs <<'END'\n%sEND\n\n%s",
        script_start, list->str, pairs->str, script_end);
    return out;
}
