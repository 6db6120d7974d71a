/* What a command sees of its call, and how it fills its result. */
#pragma once

#include <ibfab/command.h>

#include "analysis/check/ar_updn.h"
#include "ibsim/base/files/inputs.h"
#include "report/draw/chart.h"
#include "report/text/text.h"

/* One value of an option: text, or else a fabric or a routing that the caller lends. */
typedef struct {
    const IbfOption *option;
    char *text;
    const IbfFabric *fabric;
    IbfRouting *routing;
    double number; /* of a flag, an integer or a number */
} IbfArgument;

struct IbfCall {
    const IbfCommand *command;
    IbfContext *context;
    char *directory; /* where relative paths start, or NULL; see ibf_path_in() */
    GArray *arguments;
    IbfInputs *inputs; /* shared with the calls that are derived from it */
    bool derived;
};

/* A command renders its typed result into this as its last step, since the fabric that the result
 * refers to may not outlive the call. */
struct IbfResult {
    const IbfCommand *command;
    json_t *data;  /* an object; "verdict" and "findings" are added after the run */
    GString *text; /* for people, without the findings */
    /* A main table may be too long to make in every form. If this is set, the text ends with those
     * rows under these columns; if rows_as_csv is, it ends with them as CSV. */
    const IbfColumn *columns;
    bool rows_as_csv;
    GPtrArray *charts; /* of IbfChart, which a terminal shows after the text */
    IbfFindings *findings;
    IbfArUpdn ar_updn;
    bool findings_apart; /* starts as the command's */
};

/* An option's values in the order given, and then NULL. In this and the calls below, the option
 * must be the command's own or a shared one, which counts as not given if the command lacks it. Any
 * other name is a programming error, and ends the process. */
const IbfArgument *ibf_call_argument(const IbfCall *call, const char *option, unsigned index);

static inline bool ibf_call_has(const IbfCall *call, const char *option)
{
    return ibf_call_argument(call, option, 0) != NULL;
}

/* For code that serves several commands: has this one such an option? */
bool ibf_call_takes(const IbfCall *call, const char *option);

bool ibf_call_flag(const IbfCall *call, const char *option);
int64_t ibf_call_integer(const IbfCall *call, const char *option, int64_t fallback);
double ibf_call_number(const IbfCall *call, const char *option, double fallback);
const char *ibf_call_text(const IbfCall *call, const char *option, const char *fallback);

/* The texts of all its values. The caller frees them. */
GStrv ibf_call_texts(const IbfCall *call, const char *option);

/* Sets index to the place of the option's text among words, which end with NULL, if it is given. */
bool ibf_call_choice(const IbfCall *call, const char *option, const char *const *words,
                     unsigned *index, GError **error);

/* A path joined to the call's directory, or NULL. The caller frees it. */
char *ibf_call_path(const IbfCall *call, const char *option);

/* "NODE/P1" from two options, as ibdm's programs name a port: the node alone for port 0 or none,
 * and NULL without a node. The caller frees it. */
char *ibf_call_port_name(const IbfCall *call, const char *node_option, const char *port_option);

/* 0 for all cores. */
unsigned ibf_call_threads(const IbfCall *call);

/* Fails if both options were given. */
bool ibf_call_exclude(const IbfCall *call, const char *option, const char *other, GError **error);

/* For a command that is a mapping onto another: a call of that one, with this call's context,
 * directory, threads and inputs. The caller frees it. */
IbfCall *ibf_call_derive(const IbfCall *call, const IbfCommand *command);

/* Gives an option of the derived call the values, if any, of an option of the first. */
bool ibf_call_pass(IbfCall *derived, const char *option, const IbfCall *call, const char *from,
                   GError **error);

/* Takes the value's reference. */
static inline void ibf_result_set(IbfResult *result, const char *key, json_t *value)
{
    json_object_set_new(result->data, key, value);
}
