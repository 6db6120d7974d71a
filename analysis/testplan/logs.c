/* The output of perftest's bandwidth tests, and of Quadrics' tping. */
#include <string.h>

#include "analysis/testplan/results.h"

enum {
    LEAST_SIZE = 4096 /* bytes; with smaller messages the host sets the rate, not the link */
};

/* One run of ib_write_bw, ib_send_bw or ib_read_bw. */
typedef struct {
    uint32_t line; /* of its local address; 0 before that */
    uint32_t local, remote;
    bool is_server, reads;
    bool has_title, has_remote;
    unsigned column; /* of the average rate */
    double unit;     /* Gb/s for each of the table's unit; 0 before its titles */
    double size, gbps;
} Run;

static const IbfDestination *find_host(const IbfPlane *plane, uint32_t lid)
{
    const IbfDestination *found = ibf_plane_find_lid(plane, lid);
    return found && found < plane->destinations + plane->host_count ? found : NULL;
}

static void finish_run(IbfResults *results, Run *run, IbfProblems *problems)
{
    if (!run->line) {
        results->unconnected += run->has_title;
        *run = (Run){.is_server = run->is_server && !run->has_title};
        return;
    }
    /* Data flows from the client, unless that reads. */
    const bool outwards = run->is_server == run->reads;
    const uint32_t from_lid = outwards ? run->local : run->remote,
                   to_lid = outwards ? run->remote : run->local;
    const IbfGraph *graph = results->net->routing->graph;
    IbfTest test = {.measured = run->gbps};
    unsigned planes = 0;
    for (const IbfPlane *plane = graph->planes; plane < graph->planes + graph->plane_count;
         plane++) {
        const IbfDestination *from = find_host(plane, from_lid), *to = find_host(plane, to_lid);
        if (!from || !to || from == to)
            continue;
        planes++;
        test = (IbfTest){from->port, to->port, 0, (uint8_t)(to_lid - to->lid), false, run->gbps};
    }
    if (!results->lids_are_real)
        ibf_problems_add(
            problems, run->line,
            "perftest names hosts by LID, and this fabric records none; use a dump of it");
    else if (!run->has_title)
        ibf_problems_add(problems, run->line,
                         "no title such as 'RDMA_Write BW Test' comes first, so it is unknown "
                         "which way the data went");
    else if (run->size > 0 && run->size < LEAST_SIZE)
        ibf_problems_add(
            problems, run->line,
            "messages of %.0f bytes cannot fill a link; run the test with -s 65536 or more",
            run->size);
    else if (!run->has_remote)
        ibf_problems_add(problems, run->line,
                         "no remote address follows, so the other host is unknown");
    else if (planes != 1)
        ibf_problems_add(problems, run->line, "LIDs %u and %u are %s", run->local, run->remote,
                         planes ? "those of hosts in several planes"
                                : "not those of two hosts of one plane");
    else if (run->size == 0 && run->is_server) /* a server need not print the result */
        g_array_append_val(results->not_run, test);
    else
        g_array_append_val(results->tests, test);
    *run = (Run){0};
}

static void read_address(IbfResults *results, Run *run, char **words, uint32_t line,
                         IbfProblems *problems)
{
    uint64_t lid;
    if (!ibf_parse_hex(words[3], &lid) || lid > IBF_MAX_LID) {
        ibf_problems_add(problems, line, "'%s' is not a LID", words[3]);
    } else if (g_ascii_strcasecmp(words[0], "remote") == 0) {
        run->remote = (uint32_t)lid;
        run->has_remote = true;
    } else {
        /* With several queue pairs, all local addresses come before the remote ones. */
        if (run->has_remote)
            finish_run(results, run, problems);
        run->local = (uint32_t)lid;
        run->line = run->line ? run->line : line;
    }
}

/* What makes a run's rate other than that of one path, if this line tells of it; or NULL. */
static const char *find_misfit(const char *line)
{
    if (strcasestr(line, "bidirect") || strcasestr(line, "bi-direct") ||
        strcasestr(line, "bi direct"))
        return "only bandwidth tests in one direction can be used; this rate is the sum of both";
    if (strcasestr(line, "Latency") && strcasestr(line, " Test"))
        return "only bandwidth tests can be used, and this one measures latency";
    if (strcasestr(line, "Multicast Test"))
        return "a multicast test does not follow the path between two hosts";
    const char *dual = strcasestr(line, "Dual-port");
    if (dual &&
        g_regex_match_simple("^Dual-port\\s*:\\s*ON", dual, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return "the rate of a dual-port test is the sum of two paths; test one port at a time";
    return NULL;
}

/* Any line but an address or a row of the table. */
static void read_heading(IbfResults *results, Run *run, const char *line, uint32_t number,
                         IbfProblems *problems)
{
    const char *misfit = find_misfit(line);
    if (misfit)
        ibf_problems_add(problems, number, "%s", misfit);
    if (strcasestr(line, "Waiting for client")) {
        finish_run(results, run, problems);
        run->is_server = true;
    } else if (strcasestr(line, "BW ") && strcasestr(line, " Test")) {
        finish_run(results, run, problems);
        run->has_title = true;
        run->reads = strcasestr(line, "_Read") != NULL;
    } else if (strcasestr(line, "TX depth")) {
        /* Only a client prints it, so a server that was waiting got none. */
        results->unconnected += run->is_server;
        run->is_server = false;
    } else if (strcasestr(line, "Couldn't connect to")) {
        results->unconnected += !run->has_title || run->line;
    } else if (strcasestr(line, "BW average[")) {
        if (!problems->count && (!run->line || run->unit > 0))
            ibf_problems_add(
                problems, number,
                "no line 'local address: LID' comes before this table, so its hosts are unknown");
        /* Its MB have 2^20 bytes. */
        run->unit = strcasestr(line, "average[Gb/") ? 1 : 8.0 * (1 << 20) / 1e9;
        run->column = strstr(line, "#sl") ? 4 : 3;
    }
}

void ibf_results_read_perftest(IbfResults *results, IbfText *text, IbfProblems *problems)
{
    Run run = {0};
    for (char *line; (line = ibf_text_line(text));) {
        read_heading(results, &run, line, text->line, problems);
        char *words[5];
        double size, count, rate;
        const size_t length = ibf_split_words(line, words, 5);
        if (length < 4)
            continue;
        if (g_ascii_strcasecmp(words[1], "address:") == 0 &&
            g_ascii_strcasecmp(words[2], "LID") == 0) {
            read_address(results, &run, words, text->line, problems);
        } else if (run.unit > 0 && ibf_parse_amount(words[0], &size) &&
                   ibf_parse_amount(words[1], &count)) {
            if (length <= run.column) {
                ibf_problems_add(problems, text->line, "the row is cut short");
            } else if (!ibf_parse_amount(g_strdelimit(words[run.column], ",", '.'), &rate)) {
                ibf_problems_add(problems, text->line, "'%s' is not a rate", words[run.column]);
            } else if (size >= run.size) {
                run.size = size;
                run.gbps = rate * run.unit;
            }
        }
    }
    finish_run(results, &run, problems);
    results->unconnected += run.is_server;
}

/* The lines of one round. A rank is the place of its test among the round's rows in the plan. */
typedef struct {
    IbfResults *results;
    IbfProblems *problems;
    uint32_t count;
    double *size, *gbps; /* by rank; the size is negative until the rank has a line */
    uint32_t heard;
} Round;

static void start_round(Round *round)
{
    const GArray *plan = round->results->plan;
    const IbfTest *tests = &g_array_index(plan, IbfTest, round->results->next);
    round->count = round->heard = 0;
    while (round->results->next + round->count < plan->len &&
           tests[round->count].round == tests[0].round)
        round->size[round->count++] = -1;
}

static void finish_round(Round *round)
{
    IbfResults *results = round->results;
    if (!round->heard)
        return;
    for (uint32_t rank = 0; rank < round->count; rank++) {
        IbfTest test = g_array_index(results->plan, IbfTest, results->next + rank);
        test.both_ways = true;
        test.measured = round->gbps[rank];
        if (round->size[rank] > 0)
            g_array_append_val(results->tests, test);
    }
    results->next += round->count;
    start_round(round);
}

static void go_to_round(Round *round, uint32_t number, uint32_t line)
{
    finish_round(round);
    IbfResults *results = round->results;
    results->next = 0;
    while (results->next < results->plan->len &&
           g_array_index(results->plan, IbfTest, results->next).round != number)
        results->next++;
    if (results->next == results->plan->len)
        ibf_problems_add(round->problems, line, "the plan has no round %u", number);
    start_round(round);
}

/* "0: 163840 bytes 1086.38 uSec 301.62 MB/s". Its MB/s may add up both directions, so the rate is
 * taken from the size and the time. Sizes rise within a round. */
static void read_ping(Round *round, char **words, uint32_t line)
{
    uint32_t rank;
    double size, time;
    if (!ibf_parse_decimal(g_strchomp(g_strdelimit(words[0], ":", ' ')), UINT32_MAX, &rank) ||
        !ibf_parse_amount(words[1], &size) ||
        !ibf_parse_amount(g_strdelimit(words[3], ",", '.'), &time) || time < 1e-6) {
        ibf_problems_add(round->problems, line, "expected 'RANK: SIZE bytes TIME uSec'");
        return;
    }
    if (rank < round->count && size <= round->size[rank]) {
        if (round->heard < round->count)
            ibf_problems_add(
                round->problems, line,
                "rank %u starts again, but only %u of the round's %u ranks have spoken; "
                "put a line 'round N' before each round",
                rank, round->heard, round->count);
        finish_round(round);
    }
    if (!round->count) {
        ibf_problems_add(round->problems, line, "this line comes after the plan's last round");
    } else if (rank >= round->count) {
        ibf_problems_add(round->problems, line, "rank %u, but this round of the plan has %u tests",
                         rank, round->count);
    } else {
        round->heard += round->size[rank] < 0;
        round->size[rank] = size;
        round->gbps[rank] = size * 8 / time / 1e3;
    }
}

void ibf_results_read_tping(IbfResults *results, IbfText *text, IbfProblems *problems)
{
    if (!results->plan || !results->plan->len) {
        ibf_problems_add(problems, 1, "tping names ranks, not hosts; give the plan with --plan");
        return;
    }
    g_autofree double *size = g_new0(double, results->plan->len);
    g_autofree double *gbps = g_new0(double, results->plan->len);
    Round round = {results, problems, 0, size, gbps, 0};
    start_round(&round);
    for (char *line; (line = ibf_text_line(text));) {
        char *words[5];
        uint32_t number;
        const size_t count = ibf_split_words(line, words, 5);
        if (count == 2 && g_ascii_strcasecmp(words[0], "round") == 0 &&
            ibf_parse_decimal(words[1], UINT32_MAX, &number))
            go_to_round(&round, number, text->line);
        else if (count >= 5 && g_ascii_strcasecmp(words[2], "bytes") == 0 &&
                 g_ascii_strcasecmp(words[4], "usec") == 0)
            read_ping(&round, words, text->line);
    }
    finish_round(&round);
}
