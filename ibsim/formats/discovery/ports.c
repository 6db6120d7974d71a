/* The output of ibnetdiscover -p: a row for each port, with its peer if it has one. */
#include "ibsim/formats/dump/dump.h"
#include "ibsim/formats/format.h"

static const IbfKindTag tags[] = {
    {"SW", IBF_NODE_SWITCH}, {"CA", IBF_NODE_ADAPTER}, {"RT", IBF_NODE_ROUTER}, {0}};

static bool scan_guid(char **at, uint64_t *guid)
{
    return ibf_scan(at, "0x") && ibf_scan_hex(at, guid);
}

/* "SW 7 3 0x00000000000000a1", in which the LID may be blank */
static bool scan_end(char **at, IbfNodeKind *kind, IbfDumpEnd *end)
{
    if (!ibf_scan_kind(at, tags, kind) || !ibf_scan_lid(at, &end->lid))
        return false;
    if (scan_guid(at, &end->guid)) {
        end->number = end->lid;
        end->lid = 0;
        return true;
    }
    return ibf_scan_decimal(at, &end->number) && scan_guid(at, &end->guid);
}

static bool owns_line(char *line)
{
    IbfNodeKind kind;
    IbfDumpEnd end;
    return scan_end(&line, &kind, &end);
}

static char *unquote(char *text)
{
    const size_t length = strlen(g_strstrip(text));
    if (length < 2 || text[0] != '\'' || text[length - 1] != '\'')
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

/* "( 'leaf one' - 'n1 HCA-1' )", with or without the quotes. A row may lack all of it. */
static bool scan_descriptions(char *at, const char **near, const char **far)
{
    if (!ibf_scan(&at, "("))
        return !*ibf_skip_blanks(at);
    char *close = strrchr(at, ')'), *dash = strstr(at, "' - '");
    dash = dash ? dash + 1 : strstr(at, " - ");
    if (!close || !dash || dash + strlen(" - ") > close)
        return false;
    *close = *dash = '\0';
    *near = unquote(at);
    *far = unquote(dash + strlen(" - "));
    return true;
}

static void take_end(IbfDump *dump, IbfDumpEnd *end, IbfNodeKind kind, const char *description,
                     bool is_near)
{
    end->node = ibf_dump_node_by_guid(dump, end->guid, kind);
    IbfDumpNode *node = ibf_dump_node(dump, end->node);
    node->port_count = MAX(node->port_count, end->number);
    if (!node->description)
        node->description = description;
    if (is_near && !node->listed) {
        node->lid = end->lid;
        ibf_dump_list_node(dump, end->node);
    }
}

static bool is_rate_word(const char *at)
{
    return g_ascii_isalnum(*at) || *at == '?';
}

static bool read_row(IbfDump *dump, char *at)
{
    IbfDumpLink link = {0};
    IbfNodeKind near_kind, far_kind;
    if (!scan_end(&at, &near_kind, &link.near))
        return false;
    const char *width = is_rate_word(ibf_skip_blanks(at)) ? ibf_scan_token(&at) : NULL;
    const char *speed = is_rate_word(ibf_skip_blanks(at)) ? ibf_scan_token(&at) : NULL;
    if (!ibf_scan(&at, "-")) {
        /* A row that breaks off after its rate may have had a peer, and so may one with a GUID. */
        if (!*ibf_skip_blanks(at) || (*ibf_skip_blanks(at) != '\'' && strstr(at, " 0x")))
            return false;
        take_end(dump, &link.near, near_kind, unquote(at), true);
        return true;
    }
    const char *near = NULL, *far = NULL;
    if (!scan_end(&at, &far_kind, &link.far) || !scan_descriptions(at, &near, &far) ||
        (!near && ibf_dump_at_end(dump)))
        return false;
    take_end(dump, &link.near, near_kind, near, true);
    take_end(dump, &link.far, far_kind, far, false);
    link.rate = ibf_dump_rate(dump, width, speed);
    ibf_dump_add_link(dump, &link);
    return true;
}

static bool read_ports(IbfFabric *fabric, const IbfSource *source, const IbfReadOptions *options,
                       GError **error)
{
    g_auto(IbfDump) dump;
    if (!ibf_dump_open(&dump, fabric, source, error))
        return false;
    dump.both_ends = dump.port_guids_only = true;
    for (char *line; (line = ibf_text_line(&dump.text));) {
        char *rest = line;
        IbfNodeKind kind;
        if (ibf_scan_kind(&rest, tags, &kind) && *rest <= ' ' &&
            !g_ascii_isalpha(*ibf_skip_blanks(rest))) {
            if (!read_row(&dump, line))
                ibf_dump_damaged(&dump, "a port, as in: SW 7 3 0xGUID 4x HDR - CA 9 1 0xGUID "
                                        "( 'leaf1' - 'n1 HCA-1' )");
        } else if (!ibf_scan(&line, "DR path ")) {
            ibf_dump_pass_over(&dump, line);
        }
    }
    return ibf_dump_build(&dump, options, error);
}

const IbfFormat ibf_format_ports = {
    .name = "ibnetdiscover-p",
    .extension = "ports",
    .owns_line = owns_line,
    .read = read_ports,
    .is_dump = true,
};
