/* A family of topologies. A new family is one file, and a row in generate.c. */
#pragma once

#include "ibsim/base/error.h"
#include "ibsim/generate/builder.h"
#include "ibsim/generate/generate.h"

enum {
    IBF_MAX_PARAMETERS = 8,
    IBF_MAX_LIST = 15, /* a sixteenth dimension or tier would pass the LIDs of a subnet */
};

typedef enum {
    IBF_PARAMETER_SIZE,   /* a whole number, which a refusal may propose to change */
    IBF_PARAMETER_NUMBER, /* a whole number that it leaves alone */
    IBF_PARAMETER_LIST,   /* "6x6x6" */
    IBF_PARAMETER_RATIO,  /* "2", "1.5" or "3:2" */
    IBF_PARAMETER_CHOICE,
} IbfParameterType;

typedef struct {
    const char *name;
    const char *alias;
    const char *const *choices; /* ends with NULL */
    IbfParameterType type;
    uint32_t min, max; /* of a number, or of each one in a list; a max of 0 sets no limit */
    uint32_t fallback; /* the number, if it is not given */
    bool required;
} IbfParameter;

typedef struct {
    uint32_t list[IBF_MAX_LIST];
    uint32_t length;
    uint32_t number; /* or the index of a choice */
    double ratio;    /* 1 if not given */
    bool given;
} IbfValue;

/* Both calls get the values in the order of the parameters, each within its range. A parameter
 * called "radix" sets the switches' ports; without it they have as many as size->ports. */
typedef struct {
    const char *name;
    const char *example; /* of its parameters */
    IbfParameter parameters[IBF_MAX_PARAMETERS];

    /* Fails if the family has no such member. It must be quick: a refusal tries many sizes. The
     * limits on ports and LIDs are checked by its caller. */
    bool (*measure)(const IbfValue *values, IbfSize *size, GError **error);
    void (*build)(const IbfValue *values, IbfBuilder *builder);
} IbfFamily;

/* For a family's list of parameters. */
#define IBF_RADIX_PARAMETER(...)                                                                   \
    {                                                                                              \
        .name = "radix", .min = 2, .max = IBF_MAX_NODE_PORTS, __VA_ARGS__                          \
    }
#define IBF_HOSTS_PARAMETER(...)                                                                   \
    {                                                                                              \
        .name = "hosts", .min = 1, __VA_ARGS__                                                     \
    }

static inline uint32_t ibf_value_or(const IbfValue *value, uint32_t fallback)
{
    return value->given ? value->number : fallback;
}

/* The quotient, rounded up. */
static inline uint32_t ibf_groups_of(uint32_t count, uint32_t size)
{
    return count / size + (count % size != 0);
}

extern const IbfFamily ibf_family_fattree;
extern const IbfFamily ibf_family_pgft;
extern const IbfFamily ibf_family_rail;
extern const IbfFamily ibf_family_superpod;
extern const IbfFamily ibf_family_qsnet;
extern const IbfFamily ibf_family_dragonfly;
extern const IbfFamily ibf_family_dragonfly_plus;
extern const IbfFamily ibf_family_torus;
extern const IbfFamily ibf_family_mesh;
extern const IbfFamily ibf_family_hypercube;
extern const IbfFamily ibf_family_hyperx;
extern const IbfFamily ibf_family_slimfly;
extern const IbfFamily ibf_family_jellyfish;
