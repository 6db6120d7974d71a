/* The commands of the table, called with Tcl's words. */
#pragma once

#include "tcl/handles.h"

/* A call, and the references that keep its handles' values alive while it runs. */
typedef struct {
    IbfSession *session;
    const IbfCommand *command;
    IbfCall *call;
    GPtrArray *versions, *routings;
    bool as_text;
} IbfTclCall;

/* Fills a call from the request's words. The request's own handles stand for the first FABRIC
 * argument and for -tables, if the command has them. It needs clearing even after a failure. */
bool ibf_tcl_call_init(IbfTclCall *call, const IbfRequest *request, const IbfCommand *command,
                       GError **error);
void ibf_tcl_call_clear(IbfTclCall *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfTclCall, ibf_tcl_call_clear)

/* Runs a command, and replies with its result. */
bool ibf_request_run(IbfRequest *request, const IbfCommand *command, GError **error);
