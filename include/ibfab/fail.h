/* What failures cost: one set of failed parts, or a failure sweep over many.
 *
 * A study holds a routed fabric and says how its tables change after a failure. No result depends
 * on the number of threads. */
#pragma once

#include <ibfab/routing.h>
#include <ibfab/traffic.h>

IBF_BEGIN_PUBLIC

enum {
    IBF_MAX_SCENARIOS = 1000000, /* in a sweep */
    IBF_MAX_WORST = 64,          /* parts in a set that is searched for */
};

typedef struct IbfFailStudy IbfFailStudy;
typedef struct IbfFailSweep IbfFailSweep;

/* All zero is the default: a repair, and no throughput. To reroute as OpenSM and `ibfab fail` do,
 * set `full` and the engine that made the tables. */
typedef struct {
    bool full; /* run the engine again, in place of a repair */
    /* It runs if `full` is set, or if no repair is found. NULL is `balanced`. */
    const IbfEngine *engine;
    IbfRouteOptions route;     /* its threads and its monitor serve the whole study */
    IbfTrafficOptions traffic; /* throughput is found if this has a pattern */
} IbfFailOptions;

typedef struct {
    uint32_t hosts;   /* with no link, or outside the part of their plane that kept most hosts */
    uint32_t servers; /* all of whose hosts are */
} IbfCutOff;

/* Pairs and hosts are those of the undamaged fabric. */
typedef struct {
    IbfCutOff cut_off;
    uint64_t pairs_lost; /* with a missing path, for want of a cable or of an entry */
    uint64_t max_link_load;
    double throughput; /* 0 without a pattern */
    bool credit_loop;
} IbfFailState;

/* Is the fabric free of deadlock while new tables replace old ones? In rising order of risk. */
typedef enum {
    IBF_CHANGEOVER_SAFE,   /* in whatever order the entries are written */
    IBF_CHANGEOVER_STAGED, /* if the entries that no host's new path uses are written last */
    IBF_CHANGEOVER_UNSAFE,
} IbfChangeover;

/* "safe", "staged" or "unsafe". */
const char *ibf_changeover_name(IbfChangeover verdict);

typedef struct {
    IbfFailState stale; /* with the old tables */
    IbfFailState rerouted;
    uint64_t entries_changed; /* for the LIDs that each switch can still reach */
    uint64_t sls_changed;     /* paths that move to another SL */
    const char *method;       /* "repair", or the name of the engine that ran */
    IbfChangeover changeover;
} IbfImpact;

/* Negative if a does more harm than b. After rerouting: hosts cut off, pairs lost, a credit loop,
 * throughput and worst load; and then the pairs lost until then. */
int ibf_impact_compare(const IbfImpact *a, const IbfImpact *b);

/* The fabric, the routing and what options points to must outlive the study. After an edit of
 * the fabric, its scenarios and sweeps fail with IBF_ERROR_STALE. options may be NULL.
 * O(switches x LIDs). The caller frees the result. */
IbfFailStudy *ibf_fail_study_new(const IbfFabric *fabric, const IbfRouting *routing,
                                 const IbfFailOptions *options, GError **error);
void ibf_fail_study_free(IbfFailStudy *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfFailStudy, ibf_fail_study_free)

/* The state before any failure. The study owns it. O(1). */
const IbfFailState *ibf_fail_before(const IbfFailStudy *study);

/* An empty list of links that fail or slow down. Its elements are private. The caller unrefs it. */
GArray *ibf_damage_new(void);

/* Adds the links of what a user names: a port, node, board or system, a 0x GUID, "rail:N", a list
 * such as "gpu[01-04]", or a pattern with * and ?. It fails unless that has a link. O(ports) a
 * name.
 */
bool ibf_damage_remove(GArray *damage, const IbfFabric *fabric, const char *name, GError **error);

/* The same links get a lower rate, such as "1x", "QDR", "2xHDR" or "100G". */
bool ibf_damage_degrade(GArray *damage, const IbfFabric *fabric, const char *name,
                        const char *rate_text, GError **error);

/* A damaged copy of a fabric, and its two sets of tables. Start with all zero. */
typedef struct {
    IbfFabric *fabric;
    IbfRouting *stale, *rerouted;
} IbfDamaged;

void ibf_damaged_clear(IbfDamaged *damaged);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfDamaged, ibf_damaged_clear)

/* One scenario, with every figure found from scratch. `damaged` may be NULL; else the caller
 * clears it, even after a failure. O(switches x LIDs), and a run of the engine if that reroutes. */
bool ibf_fail_assess(const IbfFailStudy *study, const GArray *damage, IbfImpact *impact,
                     IbfDamaged *damaged, GError **error);

typedef enum {
    IBF_PART_LINK,   /* between two switches, inside a chassis too */
    IBF_PART_SWITCH, /* a chip */
    IBF_PART_BOARD,  /* the chips whose names agree up to the last slash */
    IBF_PART_SYSTEM, /* a box that holds a switch */
} IbfPartKind;

/* All zero is the default: each link fails alone. */
typedef struct {
    IbfPartKind kind;
    const char *rates; /* random parts fail instead, at these shares or counts: "1%,5%,40" */
    uint32_t trials;   /* at each rate; 0 is 100 */
    uint32_t worst;    /* or else: search for so many parts that do most harm together */
} IbfFailSweepOptions;

typedef struct {
    const char *name;    /* of the part, or the names of the set; NULL in a random trial */
    const char *far_end; /* of a link that fails alone; else NULL */
    const char **parts;  /* of a set or a trial, with NULL at the end; NULL for more than 100 */
    uint32_t failed;     /* how many parts */
    uint32_t trial;      /* from 1 at each rate; 0 unless it is random */
    IbfImpact impact;
} IbfScenario;

/* Plans a sweep. The study must outlive it. options may be NULL. O(ports). The caller frees it. */
IbfFailSweep *ibf_fail_sweep_new(const IbfFailStudy *study, const IbfFailSweepOptions *options,
                                 GError **error);
void ibf_fail_sweep_free(IbfFailSweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfFailSweep, ibf_fail_sweep_free)

/* Runs the scenarios that are not yet done, and adds what they show to findings. A repair takes
 * time in proportion to the entries that the failure breaks. A scenario with a pattern, or with a
 * run of the engine, takes as long as ibf_fail_assess(). */
bool ibf_fail_sweep_run(IbfFailSweep *sweep, IbfFindings *findings, GError **error);

/* After the run: the most harmful first, but random trials in their order; NULL past the last. The
 * sweep owns it. O(1). */
const IbfScenario *ibf_fail_sweep_at(const IbfFailSweep *sweep, uint32_t index);

IBF_END_PUBLIC
