/* The part that a class of faults names, told from its words. */
#include "ibsim/formats/faults.h"

const char *const ibf_takes_names[] = {
    [IBF_TAKES_SERVER] = "server",
    [IBF_TAKES_HOST_LINK] = "link",
    [IBF_TAKES_LEAF] = "leaf",
    [IBF_TAKES_SPINE] = "spine",
    [IBF_TAKES_CORE] = "core",
    [IBF_TAKES_SWITCH] = "switch",
    [IBF_TAKES_SWITCH_LINK] = "switch-link",
    [IBF_TAKES_CORE_LINK] = "core-link",
    [IBF_TAKES_NOTHING] = "nothing",
    [IBF_TAKES_UNKNOWN] = NULL,
};

enum {
    SERVER = 1 << 0,
    INSIDE = 1 << 1,  /* a server, and of no other box */
    ANY_BOX = 1 << 2, /* a server's, unless something speaks of another */
    ADAPTER = 1 << 3,
    CABLE = 1 << 4,
    LINK = 1 << 5,    /* any other word for a link or a piece of one */
    BETWEEN = 1 << 6, /* switches */
    LEAF = 1 << 7,
    SPINE = 1 << 8,
    CORE = 1 << 9,
    SWITCH = 1 << 10,
    NETWORK = 1 << 11,
    ELSEWHERE = 1 << 12, /* outside the fabric, or of unknown reach */

    TIERS = LEAF | SPINE | CORE,
    SWITCHES = TIERS | SWITCH,
};

/* A phrase is taken out of the text when it is found, so the longer ones come first. */
static const struct {
    unsigned meaning;
    const char *pattern;
} phrases[] = {
    {INSIDE, "(pcie?|nv ?link|nv) ?(switch|link|cable)|nvlink|(cpu|gpu) core|core dump"},
    {BETWEEN, "switch (to )?switch|inter ?switch|isl|trunk|up ?link"},
    {LEAF, "leaf|leaves|tor|top of rack|(edge|access) switch"},
    {CORE, "core|super ?spine"},
    {SPINE, "spine|aggregation switch"},
    {SWITCH, "switch"},
    {ADAPTER, "r?nic|hca|adapter|adaptor|connectx|network (interface )?card|network interface"},
    {ANY_BOX, "power (supply|supplies|cable|cord)|psu|fan|firmware|software|system crash|reboot|"
              "unknown|other|change|test|troubleshooting|maintenance|overheating|temperature"},
    {CABLE, "cable|cabling"},
    {LINK, "link|port|transceiver|optic|optical|fiber|fibre|aoc|dac|[oq]sfp"},
    {SERVER, "server|node|host|machine"},
    {INSIDE, "gpu|cpu|hbm|sram|ecc|xid|memory|dimm|ram|disk|ssd|hdd|nvme|raid|riser|motherboard|"
             "mainboard|bios|bmc|pcie?|kernel|os|operating system|file ?system|driver|cuda"},
    {NETWORK, "network|networking|fabric|infiniband|ib|interconnect"},
    {ELSEWHERE, "rack|row|room|pdu|ups|cooling|cdu|facility|facilities|site|cluster|data ?center|"
                "ethernet|management|mgmt|oob|storage|shared|subnet|sm|ufm|opensm|router|gateway"},
};

static unsigned meanings(const char *name)
{
    /* "LeafSwitch" and "leaf_switch2" have the words of "leaf switch". */
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *c = name; *c; c++) {
        if (c > name && g_ascii_islower(c[-1]) && g_ascii_isupper(*c) && g_ascii_islower(c[1]))
            g_string_append_c(text, ' ');
        if (g_ascii_isalpha(*c))
            g_string_append_c(text, g_ascii_tolower(*c));
        else if (text->len && text->str[text->len - 1] != ' ')
            g_string_append_c(text, ' ');
    }
    unsigned found = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++) {
        g_autofree char *pattern = g_strdup_printf("\\b(%s)(e?s)?\\b", phrases[i].pattern);
        g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
        g_autofree char *rest = g_regex_replace_literal(regex, text->str, -1, 0, "", 0, NULL);
        found |= g_str_equal(rest, text->str) ? 0 : phrases[i].meaning;
        g_string_assign(text, rest);
    }
    return found;
}

static IbfTakes link_named(unsigned words)
{
    const bool between = words & (BETWEEN | SPINE | CORE);
    if (words & (ADAPTER | SERVER))
        return between ? IBF_TAKES_UNKNOWN : IBF_TAKES_HOST_LINK;
    if (between)
        return words & CORE ? IBF_TAKES_CORE_LINK : IBF_TAKES_SWITCH_LINK;
    /* A leaf has links of both kinds, and so has the network. */
    if (words & (SWITCHES | NETWORK))
        return IBF_TAKES_UNKNOWN;
    if (words & INSIDE)
        return IBF_TAKES_SERVER;
    return words & CABLE ? IBF_TAKES_HOST_LINK : IBF_TAKES_UNKNOWN;
}

static IbfTakes switch_named(unsigned words)
{
    if (words & (SERVER | ADAPTER))
        return IBF_TAKES_UNKNOWN;
    switch (words & TIERS) {
    case 0:
        return IBF_TAKES_SWITCH;
    case LEAF:
        return IBF_TAKES_LEAF;
    case SPINE:
        return IBF_TAKES_SPINE;
    case CORE:
        return IBF_TAKES_CORE;
    default:
        return IBF_TAKES_UNKNOWN;
    }
}

IbfTakes ibf_fault_class_takes(const char *level, const char *name)
{
    unsigned words = meanings(name);
    const unsigned above = meanings(level);
    /* The level says whose fan or cable it is, where the class does not. */
    if (!(words & (SERVER | ADAPTER | BETWEEN | TIERS)))
        words |= above & ~(unsigned)ANY_BOX;
    if ((words | above) & ELSEWHERE)
        return IBF_TAKES_UNKNOWN;
    if (words & (CABLE | LINK | BETWEEN))
        return link_named(words);
    if (words & SWITCHES)
        return switch_named(words);
    if (words & ADAPTER)
        return IBF_TAKES_HOST_LINK;
    if (words & NETWORK)
        return IBF_TAKES_UNKNOWN;
    return words & (SERVER | INSIDE | ANY_BOX) ? IBF_TAKES_SERVER : IBF_TAKES_UNKNOWN;
}
