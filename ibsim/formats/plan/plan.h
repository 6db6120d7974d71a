/* A cabling plan: systems of catalogue types, and cables between their plugs. A reader states
 * them in any order, and the plan checks them against each other and builds the fabric. */
#pragma once

#include "ibsim/base/error.h"
#include "ibsim/base/text/text.h"
#include "ibsim/systems/catalogue.h"

typedef struct {
    IbfSystemId system;
    IbfPortId port; /* once the systems are built */
    const char *plug;
} IbfCableEnd;

typedef struct {
    IbfCableEnd ends[2];
    IbfRate rate;       /* unknown where the file does not say */
    bool rate_is_final; /* what it leaves unknown is not to be taken from the plugs */
    uint32_t line;
} IbfCable;

typedef struct {
    IbfFabric *fabric;
    IbfCatalogue *catalogue;
    IbfText text; /* what is stated belongs to its current line */
    IbfProblems problems;
    GArray *mentions; /* by system */
    IbfCable *cables;
    size_t cable_count, cable_room;
} IbfPlan;

/* Borrows an empty fabric. The plan needs clearing even if this fails. */
bool ibf_plan_init(IbfPlan *plan, IbfFabric *fabric, IbfCatalogue *catalogue,
                   const IbfSource *source, GError **error);
void ibf_plan_clear(IbfPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IbfPlan, ibf_plan_clear)

/* Names a system, for the first time or again. Returns IBF_NONE after a problem. */
IbfSystemId ibf_plan_system(IbfPlan *plan, const char *type, const char *name);
void ibf_plan_configure(IbfPlan *plan, IbfSystemId system, const char *config);

/* Builds a system from this template, which must last until then, and not from its type. */
void ibf_plan_use_template(IbfPlan *plan, IbfSystemId system, const IbfTemplate *template);

/* The labels must last until the plan is built. The result is valid until the next call, and is
 * NULL if a system is IBF_NONE. */
IbfCable *ibf_plan_cable(IbfPlan *plan, IbfSystemId a, const char *a_plug, IbfSystemId b,
                         const char *b_plug, IbfRate rate);

/* For a cable of the current line whose rate is stated as text that names none. */
void ibf_plan_doubt_rate(IbfPlan *plan, IbfCable *cable, const char *text);

/* Builds the systems and finds each cable's ports, but lays no cable. */
bool ibf_plan_build_systems(IbfPlan *plan, GError **error);

/* Builds the whole fabric. The error lists every problem of the file. */
bool ibf_plan_build(IbfPlan *plan, GError **error);
