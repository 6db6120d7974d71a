/* What a dump of a running fabric says, before it is made into a fabric. Each format's reader
 * gathers nodes and links here; naming, grouping and checking are the same for all of them. */
#pragma once

#include <ibfab/read.h>

#include "ibsim/base/error.h"
#include "ibsim/base/numbers.h"
#include "ibsim/base/text/scan.h"
#include "ibsim/base/text/text.h"
#include "ibsim/fabric.h"

/* Strings are not copied: they must last until the dump is built. */
typedef struct {
    const char *id;          /* what a net file calls it, if that is not its GUID */
    const char *description; /* or NULL */
    const char *board;       /* its place in a chassis, such as "L3/U1", if the file tells */
    uint64_t guid;           /* 0 if unknown, as are the numbers below */
    uint64_t system_guid;
    uint64_t port0_guid;
    uint32_t chassis; /* the number that ibnetdiscover -g gave its box */
    uint32_t vendor_id, device_id, revision;
    uint32_t lid, lmc; /* of a switch */
    uint32_t port_count;
    uint32_t line;     /* of its own record, else of its first mention */
    uint32_t original; /* an earlier record with the same identity, or IBF_NONE */
    uint32_t same_as;  /* the node that it has been merged into, or IBF_NONE */
    IbfNodeId built;
    IbfNodeKind kind;
    bool listed;  /* it has a record of its own, and is not just some link's far end */
    bool implied; /* it has none, but that is no sign of a dump cut short */
} IbfDumpNode;

typedef struct {
    const char *label; /* on the panel, or NULL */
    uint64_t guid;
    uint32_t node;
    uint32_t number;
    uint32_t lid, lmc;
    uint32_t external; /* its number on the panel of its board, or 0 */
} IbfDumpEnd;

/* A link as one of its ends sees it. */
typedef struct {
    IbfDumpEnd near, far;
    uint32_t line;
    IbfRate rate;
    bool inactive; /* up, but not yet carrying data */
} IbfDumpLink;

/* Things that come up in reading. Each kind makes one finding, however often it occurs. */
typedef enum {
    IBF_ODD_CUT_SHORT,
    IBF_ODD_DUPLICATE_GUID,
    IBF_ODD_DUPLICATE_LID,
    IBF_ODD_CONFLICT,
    IBF_ODD_NO_LINKS,
    IBF_ODD_BROKEN_RECORD,
    IBF_ODD_CHIPS_MISSING,
    IBF_ODD_PARTLY_ACTIVE,
    IBF_ODD_NO_ANSWER,
    IBF_ODD_BAD_LID,
    IBF_ODD_NO_LID,
    IBF_ODD_SELF_LOOP,
    IBF_ODD_INACTIVE,
    IBF_ODD_DOWN,
    IBF_ODD_SILENT_PEER,
    IBF_ODD_RATE_MISMATCH,
    IBF_ODD_COULD_BE,
    IBF_ODD_NOT_FOLDED,
    IBF_ODD_UNKNOWN_RATE,
    IBF_ODD_SHARED_NAME,
    IBF_ODD_INFERRED,
    IBF_ODD_LISTED_ONCE,
    IBF_ODD_KINDS,
} IbfOddity;

typedef struct {
    char *message; /* of the first */
    json_t *lines, *ports;
    uint32_t count;
} IbfOddTally;

typedef struct {
    IbfFabric *fabric;
    IbfText text;
    IbfProblems problems;
    GArray *nodes;       /* of IbfDumpNode */
    GArray *links;       /* of IbfDumpLink */
    GArray *passed_over; /* of line numbers */
    GHashTable *by_guid;
    GStringChunk *strings;
    IbfOddTally oddities[IBF_ODD_KINDS];
    char last_speed_text[16]; /* most links have the speed of the one before */
    IbfSpeed last_speed;
    bool both_ends;       /* a whole file lists each link from both of its ends */
    bool port_guids_only; /* so each port of an adapter comes as a node of its own */
    bool handwritten;     /* no GUIDs: what does not fit is a mistake, not the fabric's fault */
    bool may_be_empty;
} IbfDump;

void ibf_dump_init(IbfDump *dump, IbfFabric *fabric, const IbfSource *source);
/* The same, for a dump that is read by lines. It needs clearing even if this fails. */
bool ibf_dump_open(IbfDump *dump, IbfFabric *fabric, const IbfSource *source, GError **error);
void ibf_dump_clear(IbfDump *dump);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfDump, ibf_dump_clear)

static inline IbfDumpNode *ibf_dump_node(const IbfDump *dump, uint32_t index)
{
    return &g_array_index(dump->nodes, IbfDumpNode, index);
}

static inline IbfDumpLink *ibf_dump_link(const IbfDump *dump, uint32_t index)
{
    return &g_array_index(dump->links, IbfDumpLink, index);
}

/* Link i has the ends 2i, its near one, and 2i + 1. So index ^ 1 is the other end. */
static inline IbfDumpEnd *ibf_dump_end(const IbfDump *dump, uint32_t index)
{
    IbfDumpLink *link = ibf_dump_link(dump, index / 2);
    return index % 2 ? &link->far : &link->near;
}

typedef struct {
    const char *word;
    IbfNodeKind kind;
} IbfKindTag;

/* Takes a format's word for a kind of node. The tags end with {0}. */
static inline bool ibf_scan_kind(char **at, const IbfKindTag *tags, IbfNodeKind *kind)
{
    while (tags->word && !ibf_scan_word(at, tags->word))
        tags++;
    *kind = tags->kind;
    return tags->word != NULL;
}

/* Cuts out the text up to the line's last quote, since a description may hold quotes itself.
 * Returns NULL if there is none. */
char *ibf_scan_description(char **at);

/* These add a node at the current line, which moves the records of the others. */
uint32_t ibf_dump_add_node(IbfDump *dump, IbfNodeKind kind);
uint32_t ibf_dump_node_by_guid(IbfDump *dump, uint64_t guid, IbfNodeKind kind); /* if it is new */

/* Starts the record of a node. Returns that node, or a new one if it has had a record before. */
uint32_t ibf_dump_list_node(IbfDump *dump, uint32_t index);

/* Adds a link at the current line. */
void ibf_dump_add_link(IbfDump *dump, IbfDumpLink *link);

/* A rate from its two words, either of which may be NULL. Notes one that is not understood. */
IbfRate ibf_dump_rate(IbfDump *dump, const char *width, const char *speed);

/* The current line is no record. Blank lines and comments need no mention; a piece of a record
 * does, since its link may be lost. */
void ibf_dump_pass_over(IbfDump *dump, char *line);

/* Is the current line the last that is not blank? */
bool ibf_dump_at_end(const IbfDump *dump);

/* The current line is a record, but damaged: an error, or at the very end a dump cut short. */
void ibf_dump_damaged(IbfDump *dump, const char *expected);

/* Line 0 is for the whole file. Returns the JSON array for the ports that prove it. */
json_t *ibf_dump_note(IbfDump *dump, IbfOddity kind, uint32_t line, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Notes of links that are left out: the current line's is down, or a port's peer is unknown. */
void ibf_dump_note_down(IbfDump *dump, const IbfDumpEnd *end);
void ibf_dump_note_silent(IbfDump *dump, uint32_t line, const IbfDumpEnd *end);

/* Fills the fabric, and gives it the findings. O(nodes + links). */
bool ibf_dump_build(IbfDump *dump, const IbfReadOptions *options, GError **error);

/* The widest and the fastest of the bits of a PortInfo mask, as ibdiagnet extends it. */
uint8_t ibf_width_from_mask(uint64_t mask);
IbfSpeed ibf_speed_from_mask(uint64_t mask);
