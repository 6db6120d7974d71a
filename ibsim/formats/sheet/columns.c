/* A title is a word for a role and a qualifier, in either order: "Start Port", "Device B". A port
 * column belongs to the nearest device column with the same qualifier. */
#include "ibsim/formats/sheet/columns.h"

#include <string.h>

typedef struct {
    char text[40];
} Title;

typedef const char *const Words[];

/* Longer words come before those that they hold. */
static Words port_words = {"portnumber", "portlabel", "portname",  "portnum",   "portno", "portid",
                           "port",       "plug",      "interface", "connector", NULL};
static Words adapter_words = {"adapter", "hca", "nic", NULL};
static Words device_words = {"device",   "system",     "node",      "switch",
                             "host",     "server",     "leaf",      "spine",
                             "name",     "devicename", "equipment", "systemname",
                             "nodename", "switchname", "hostname",  "nodedescription",
                             "nodedesc", "servername", NULL};
static Words guid_words = {"guid", "nodeguid", NULL};
static Words type_words = {"type",        "model",      "kind",     "role",
                           "devicetype",  "systemtype", "nodetype", "devicerole",
                           "devicemodel", "systype",    NULL};
static Words side_words = {"",       "start", "end",   "source", "src",   "destination", "dest",
                           "dst",    "from",  "to",    "a",      "b",     "z",           "aend",
                           "bend",   "zend",  "enda",  "endb",   "sidea", "sideb",       "aside",
                           "bside",  "zside", "local", "remote", "peer",  "near",        "far",
                           "target", "1",     "2",     NULL};
/* "Device Type" and "Port Type" do not make an end. */
static Words property_words = {"type",  "guid", "state", "status",   "speed",       "lid",
                               "count", "s",    "id",    "location", "description", NULL};

static Title normalise(const char *cell)
{
    const char *fields = strcasestr(cell, "fields:");
    Title title = {""};
    size_t length = 0;
    for (const char *c = fields ? fields + strlen("fields:") : cell; *c; c++)
        if (g_ascii_isalnum(*c) && length + 1 < sizeof title.text)
            title.text[length++] = g_ascii_tolower(*c);
    return title;
}

/* Takes one of the words off either end of the title. */
static bool strip(Title *title, const char *const *words)
{
    for (; *words; words++) {
        const size_t length = strlen(*words), all = strlen(title->text);
        if (g_str_has_suffix(title->text, *words))
            title->text[all - length] = '\0';
        else if (g_str_has_prefix(title->text, *words))
            memmove(title->text, title->text + length, all - length + 1);
        else
            continue;
        return true;
    }
    return false;
}

static bool is_joined(const char *text, const char *first, const char *second)
{
    return g_str_has_prefix(text, first) && strcmp(text + strlen(first), second) == 0;
}

static bool is_titled(const Title *title, const Title *qualifier, const char *const *words)
{
    for (; *words; words++)
        if (is_joined(title->text, qualifier->text, *words) ||
            is_joined(title->text, *words, qualifier->text))
            return true;
    return false;
}

typedef struct {
    Title titles[IBF_MAX_COLUMNS];
    IbfEndColumns ends[IBF_MAX_COLUMNS]; /* by device column */
    Title qualifiers[IBF_MAX_COLUMNS];   /* likewise */
    int count;
} Header;

static bool names_device(const Header *header, int column, const Title *qualifier, bool by_guid)
{
    const Title *title = &header->titles[column];
    if (by_guid)
        return is_titled(title, qualifier, guid_words);
    return is_titled(title, qualifier, device_words) ||
           (*qualifier->text && strcmp(title->text, qualifier->text) == 0);
}

static bool claim(Header *header, int device, int column, bool adapter, const Title *qualifier)
{
    if (device == IBF_NO_COLUMN)
        return false;
    int *slot = adapter ? &header->ends[device].adapter : &header->ends[device].port;
    if (*slot != IBF_NO_COLUMN)
        return false;
    *slot = column;
    header->qualifiers[device] = *qualifier;
    return true;
}

static bool heads_switches(const Title *title)
{
    return strstr(title->text, "switch") || strstr(title->text, "leaf") ||
           strstr(title->text, "spine");
}

/* The nearest device for a column, going by `step`; or IBF_NO_COLUMN. */
static int find_device(const Header *header, int column, int step, const Title *qualifier,
                       bool adapter, bool by_guid)
{
    do
        column += step;
    while (column >= 0 && column < header->count &&
           (!names_device(header, column, qualifier, by_guid) ||
            (adapter && heads_switches(&header->titles[column]))));
    return column < header->count ? column : IBF_NO_COLUMN;
}

static void attach(Header *header, int column, int step)
{
    Title qualifier = header->titles[column];
    const bool port = strip(&qualifier, port_words), adapter = strip(&qualifier, adapter_words);
    if ((!port && !adapter) || g_strv_contains(property_words, qualifier.text))
        return;
    for (int by_guid = 0; by_guid < 2; by_guid++) {
        const int first = find_device(header, column, step, &qualifier, adapter, by_guid);
        const int second = find_device(header, column, -step, &qualifier, adapter, by_guid);
        if (!claim(header, first, column, !port, &qualifier))
            claim(header, second, column, !port, &qualifier);
        if (first != IBF_NO_COLUMN || second != IBF_NO_COLUMN)
            return;
    }
}

static bool pick_ends(const Header *header, IbfColumns *columns, bool known_sides_only)
{
    size_t count = 0;
    for (int device = 0; device < header->count; device++) {
        if (ibf_end_plug_column(&header->ends[device]) == IBF_NO_COLUMN ||
            (known_sides_only && !g_strv_contains(side_words, header->qualifiers[device].text)))
            continue;
        if (count < 2)
            columns->ends[count] = header->ends[device];
        count++;
    }
    return count == 2;
}

/* A port's device is sought first on its left, if step is -1. */
static bool find_ends(Header *header, IbfColumns *columns, int step)
{
    for (int i = 0; i < header->count; i++)
        header->ends[i] =
            (IbfEndColumns){i, IBF_NO_COLUMN, IBF_NO_COLUMN, IBF_NO_COLUMN, IBF_ROLE_UNKNOWN};
    for (int i = 0; i < header->count; i++)
        attach(header, i, step);
    return pick_ends(header, columns, false) || pick_ends(header, columns, true);
}

static int find_title(const Header *header, const Title *qualifier, const char *const *words,
                      int from)
{
    for (int column = from; column < header->count; column++)
        if (is_titled(&header->titles[column], qualifier, words))
            return column;
    return IBF_NO_COLUMN;
}

static void find_types(const Header *header, IbfEndColumns *ends)
{
    const Title *first = &header->qualifiers[ends[0].device];
    const Title *second = &header->qualifiers[ends[1].device];
    const bool alike = strcmp(first->text, second->text) == 0;
    ends[0].type = find_title(header, first, type_words, 0);
    ends[1].type = find_title(header, second, type_words, alike ? ends[0].type + 1 : 0);
    /* A lone "Type" is the cable's. */
    for (int side = 0; side < 2; side++)
        if (ends[!side].type == IBF_NO_COLUMN && !*header->qualifiers[ends[side].device].text)
            ends[side].type = IBF_NO_COLUMN;
}

/* "Hostname" may head switches too, so it tells only beside a column of switches. */
static void find_roles(const Header *header, IbfEndColumns *ends)
{
    for (int side = 0; side < 2; side++)
        if (heads_switches(&header->titles[ends[side].device]))
            ends[side].role = IBF_ROLE_SWITCH;
    for (int side = 0; side < 2; side++) {
        const char *title = header->titles[ends[side].device].text;
        if (!ends[side].role &&
            (strstr(title, "server") || (strstr(title, "host") && ends[!side].role)))
            ends[side].role = IBF_ROLE_SERVER;
    }
}

bool ibf_columns_find(IbfColumns *columns, const char *const *cells, size_t count)
{
    static Words speeds = {"rate", "speed", "linkrate", "linkspeed", "speedgbps", "speedgbs", NULL};
    static Words widths = {"width", "linkwidth", NULL};
    static Words purposes = {"linktype", "network", "purpose", NULL};
    static Words protocols = {"protocol", "linklayer", NULL};
    static Words states = {"state", "status", "linkstate", "portstate", NULL};
    if (count < 4)
        return false;
    g_autofree Header *header = g_new(Header, 1);
    header->count = (int)MIN(count, IBF_MAX_COLUMNS);
    for (int i = 0; i < header->count; i++)
        header->titles[i] = normalise(cells[i]);
    if (!find_ends(header, columns, -1) && !find_ends(header, columns, 1))
        return false;
    find_types(header, columns->ends);
    find_roles(header, columns->ends);
    const Title none = {""};
    columns->speed = find_title(header, &none, speeds, 0);
    columns->width = find_title(header, &none, widths, 0);
    columns->purpose = find_title(header, &none, purposes, 0);
    columns->protocol = find_title(header, &none, protocols, 0);
    columns->state = find_title(header, &none, states, 0);
    return true;
}
