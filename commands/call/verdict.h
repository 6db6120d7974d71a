/* The verdict on a fabric and its tables, which is the same in every command that judges them. */
#pragma once

#include "analysis/check/check.h"
#include "analysis/flows/traffic.h"
#include "commands/call/loaded.h"

/* What the loaded fabric's call asks of a check. */
bool ibf_loaded_check_options(IbfLoaded *loaded, IbfCheckOptions *options, GError **error);

/* Checks the tables. The loaded fabric's findings get all that the check finds or, if brief, the
 * first of each kind. The caller frees the result. */
IbfCheck *ibf_loaded_verdict(IbfLoaded *loaded, const IbfRouting *routing,
                             const IbfCheckOptions *options, bool brief, GError **error);

/* The same in brief, for a command that is about something else. */
bool ibf_loaded_judge(IbfLoaded *loaded, const IbfRouting *routing, GError **error);

/* After the verdict, the severity of a further loss or loop: it is no surer than the tables are. */
IbfSeverity ibf_loaded_severity(const IbfLoaded *loaded);

/* After the verdict, this adds to loaded->ar_updn, with a note, if the tables are only the
 * default guess and ar_updn gives something else. at_least is a verdict that no tables can better.
 */
void ibf_loaded_offer_verdict(IbfLoaded *loaded, const IbfRouting *routing, IbfVerdict at_least);

/* The same for the throughput of this traffic, which is `own` under the given tables. */
bool ibf_loaded_offer_traffic(IbfLoaded *loaded, const IbfRouting *routing,
                              IbfTrafficOptions options, double own, GError **error);
