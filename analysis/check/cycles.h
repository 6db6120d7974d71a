/* Credit loops as users see them: a shortest cycle of plugs, with a flow for each step. */
#pragma once

#include "analysis/check/scope.h"
#include "routing/deadlock/dependencies.h"

/* Adds a finding for each independent loop, and keeps the shortest as the check's loop. */
void ibf_report_loops(const IbfScope *scope, const IbfDependencies *dependencies, IbfCheck *check);
