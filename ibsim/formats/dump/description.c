#include "ibsim/formats/dump/description.h"

#include <string.h>

#include "ibsim/base/text/names.h"

#define AGGREGATION_TEXT "Mellanox Technologies Aggregation Node"
#define DIGITS "0123456789"

/* Does the word at text consist of this prefix and a number? */
static bool is_numbered(const char *text, const char *prefix)
{
    if (!ibf_name_starts(text, prefix))
        return false;
    const char *number = text + strlen(prefix);
    const size_t digits = strspn(number, DIGITS);
    return digits && (number[digits] == ' ' || !number[digits]);
}

/* Linux's names for RDMA devices. Any word would not do: "rack1 node7" is no host and device. */
static bool is_device(const char *word, size_t length)
{
    static const char *const drivers[] = {"mlx",  "mthca", "qib",  "hfi", "ib", "ipath",
                                          "ehca", "roce",  "bnxt", "hca", NULL};
    return strcspn(word, DIGITS) < length && ibf_name_starts_any(word, drivers);
}

static bool is_factory_text(const char *text)
{
    static const char *const whole[] = {"", "QLogic Infiniband HCA", "Infiniband HCA", NULL};
    return ibf_name_is_among(text, whole) || (is_numbered(text, "MT") && strchr(text, ' ')) ||
           strstr(text, "Mellanox Technologies");
}

static bool is_unset_host(const char *host)
{
    return ibf_name_equal(host, "localhost") || ibf_name_starts(host, "localhost.") ||
           ibf_name_equal(host, "(none)") || ibf_name_equal(host, "@");
}

/* Without blanks at its ends, and with single spaces for those inside. */
static char *tidy_copy(const char *text, GStringChunk *strings)
{
    char *copy = g_string_chunk_insert(strings, text), *out = copy;
    for (const char *in = text; *in; in++) {
        if ((unsigned char)*in > ' ' && *in != 0x7F)
            *out++ = *in;
        else if (out > copy && out[-1] != ' ')
            *out++ = ' ';
    }
    out[out > copy && out[-1] == ' ' ? -1 : 0] = '\0';
    return copy;
}

/* "MF0;name:MODEL/L07/U2" */
static bool parse_managed(char *text, IbfDescription *parts)
{
    char *colon = ibf_name_starts(text, "MF0;") ? strrchr(text, ':') : NULL;
    if (!colon || colon == text + strlen("MF0;"))
        return false;
    *colon = '\0';
    char *slash = strchr(colon + 1, '/');
    if (slash)
        *slash = '\0';
    *parts = (IbfDescription){.system = text + strlen("MF0;"),
                              .chip = slash && slash[1] ? slash + 1 : NULL,
                              .model = colon + 1,
                              .groups = slash != NULL};
    return true;
}

/* "QLogic 12800-180 GUID=0x00066a00e8000001 L101" */
static bool parse_director(char *text, IbfDescription *parts)
{
    char *guid = strstr(text, " GUID=0x");
    char *board = guid ? strchr(guid + 1, ' ') : NULL;
    if (!board)
        return false;
    *board = '\0';
    const char *digits = guid + strlen(" GUID=0x");
    memmove(guid + 1, digits, strlen(digits) + 1);
    *parts =
        (IbfDescription){.system = g_strdelimit(text, " ", '-'), .chip = board + 1, .groups = true};
    return true;
}

/* "n12 HCA-2", which ibdm calls n12/U2, or "n12 mlx5_3" */
static bool parse_host(char *text, IbfDescription *parts)
{
    char *space = strchr(text, ' ');
    if (!space)
        return false;
    char *device = space + 1;
    const size_t length = strcspn(device, " ");
    if (!is_device(device, length) || (device[length] && device[length + 1] != '('))
        return false;
    *space = device[length] = '\0';
    if (is_numbered(device, "HCA-")) {
        device += strlen("HCA");
        *device = 'U';
    }
    *parts = (IbfDescription){.system = text, .chip = device, .groups = !is_unset_host(text)};
    return true;
}

/* "core1 MT47396 Infiniscale-III Mellanox Technologies": a name, and then the factory's text */
static bool parse_prefixed(char *text, IbfDescription *parts)
{
    char *space = strchr(text, ' ');
    if (!space || !is_numbered(space + 1, "MT") || !strchr(space + 1, ' '))
        return false;
    *space = '\0';
    *parts = (IbfDescription){.system = text, .groups = !is_unset_host(text)};
    return true;
}

/* "core1/leaf2/U3": a node's name in ibdm */
static bool parse_path(char *text, IbfDescription *parts)
{
    char *slash = strchr(text, '/');
    if (!slash || slash == text || strchr(text, ' ') || !is_numbered(strrchr(text, '/'), "/U"))
        return false;
    *slash = '\0';
    *parts = (IbfDescription){.system = text, .chip = slash + 1, .groups = true};
    return true;
}

IbfDescription ibf_description_parse(const char *text, IbfNodeKind kind, GStringChunk *strings)
{
    IbfDescription parts = {0};
    char *copy = tidy_copy(text ? text : "", strings);
    if (!parse_managed(copy, &parts) && !parse_director(copy, &parts) &&
        !parse_prefixed(copy, &parts) && !is_factory_text(copy) &&
        !(kind != IBF_NODE_SWITCH && parse_host(copy, &parts)) && !parse_path(copy, &parts))
        parts.system = copy;
    return parts;
}

bool ibf_description_is_aggregation(const char *text)
{
    return text && strstr(text, "Aggregation Node");
}

static bool reads_back(const char *text, IbfNodeKind kind, const IbfSystem *system,
                       const char *chip, GStringChunk *strings)
{
    const IbfDescription parts = ibf_description_parse(text, kind, strings);
    return parts.system && strcmp(parts.system, system->name) == 0 &&
           strcmp(parts.chip ? parts.chip : "U1", chip) == 0 &&
           (parts.groups || system->node_count == 1);
}

static char *describe(const IbfFabric *fabric, const IbfNode *node, GStringChunk *strings)
{
    if (node->kind == IBF_NODE_AGGREGATION && !ibf_description_is_aggregation(node->description))
        return g_strdup(AGGREGATION_TEXT);
    if (node->description)
        return g_strdup(node->description);
    const IbfSystem *system = &fabric->systems[node->system];
    const char *chip = node->name + strlen(system->name) + 1;
    char *usual = node->kind == IBF_NODE_SWITCH ? g_strdup(system->name)
                  : is_numbered(chip, "U")      ? g_strconcat(system->name, " HCA-", chip + 1, NULL)
                                                : g_strconcat(system->name, " ", chip, NULL);
    if (reads_back(usual, node->kind, system, chip, strings))
        return usual;
    g_free(usual);
    g_autofree char *model = g_strdelimit(g_strdup(system->type), ":/", '-');
    return g_strdup_printf("MF0;%s:%s/%s", system->name, model, chip);
}

GPtrArray *ibf_descriptions_new(const IbfFabric *fabric, const char *forbidden, IbfFindings *losses)
{
    GPtrArray *texts = g_ptr_array_new_full(fabric->node_count, g_free);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 14);
    uint32_t changed = 0;
    for (IbfNodeId id = 0; id < fabric->node_count; id++) {
        char *text = describe(fabric, &fabric->nodes[id], strings);
        changed += strpbrk(text, forbidden) || strpbrk(text, "\r\n");
        g_ptr_array_add(texts, g_strdelimit(g_strdelimit(text, forbidden, '_'), "\r\n", '_'));
    }
    if (changed)
        ibf_findings_add(losses, IBF_SEVERITY_WARNING, "names-changed",
                         "a description cannot hold a line end or any of %s; '_' stands for them "
                         "in %u node%s",
                         forbidden, changed, changed > 1 ? "s" : "");
    return texts;
}
