/* What the package keeps for an interpreter, and how its commands are called. */
#pragma once

#include <ibfab/ibfab.h>

#include "tcl/values.h"

typedef struct IbfFabricHandle IbfFabricHandle;
typedef struct IbfRoutingHandle IbfRoutingHandle;

typedef struct {
    Tcl_Interp *interp;
    IbfContext *context;
    uint64_t serial; /* of the last handle; a name is never used twice */
    int depth;       /* the library calls under way, which heed the monitor */
} IbfSession;

/* Adds the package to an interpreter, unless it is there. Returns NULL, with a message in the
 * interpreter, on failure. The interpreter keeps the result. */
IbfSession *ibf_session_obtain(Tcl_Interp *interp);

typedef struct IbfMethod IbfMethod;

/* One use of a subcommand. */
typedef struct {
    IbfSession *session;
    IbfFabricHandle *fabric;   /* the handle that was called, or whose routing was; else NULL */
    IbfRoutingHandle *routing; /* likewise */
    const IbfMethod *method;   /* NULL for a command of the table */
    Tcl_Obj *const *words;     /* those after the subcommand's name */
    Tcl_Size count;
    int code; /* what Tcl gets if the method is false but sets no error: a script's own code */
} IbfRequest;

enum {
    IBF_ANY_COUNT = INT_MAX,
};

/* A table of these ends with a NULL name. */
struct IbfMethod {
    const char *name;
    const char *usage;
    int min, max; /* words */
    bool (*run)(IbfRequest *request, GError **error);
    const char *help;
    const void *data;                  /* for a function that serves several methods */
    const IbfCommand *(*syntax)(void); /* whose options it takes, or NULL */
};

/* What a command offers: its methods, and then the commands of the table that can take it. */
typedef struct {
    const char *title;
    const IbfMethod *const *tables; /* ends with NULL */
    bool (*offers)(const IbfCommand *command);
} IbfClass;

extern const IbfClass ibf_package_class, ibf_fabric_class, ibf_routing_class;

/* Runs the subcommand that objv[1] names, and turns a GError into a Tcl error. */
int ibf_class_dispatch(const IbfClass *class, IbfRequest *request, int objc, Tcl_Obj *const *objv);

/* Sets the result, and is true. */
static inline bool ibf_reply(const IbfRequest *request, Tcl_Obj *value)
{
    Tcl_SetObjResult(request->session->interp, value);
    return true;
}

/* Fails with the method's usage. */
bool ibf_request_misused(const IbfRequest *request, GError **error);
