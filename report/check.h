/* The result of `check`. */
#pragma once

#include "analysis/check/cures.h"
#include "report/verdict.h"

/* Sets the check's figures as members of an object. */
void ibf_check_figures_to_json(json_t *object, const IbfCheck *check, const IbfFabric *fabric);

/* The same, with whose tables they are, the cures, and links, of IbfLinkLoad, unless it is NULL. */
void ibf_check_to_json(json_t *object, const IbfCheck *check, const IbfFabric *fabric,
                       const IbfRouting *routing, const GArray *links, const IbfCures *cures);

/* The check must have its bound. The verdict is that of the whole command. ar_updn may be NULL. */
void ibf_write_check(GString *out, const IbfCheck *check, const IbfFabric *fabric,
                     const IbfRouting *routing, IbfVerdict verdict, const IbfArUpdn *ar_updn);
