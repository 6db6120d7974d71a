/* Recording a difference: its finding, the links that show it, and its rows. */
#pragma once

#include "analysis/diff/match.h"

/* A port of either side, under the plan's name if it has one. It lasts as long as the diff. */
const char *ibf_name_in_plan(const IbfMatch *match, const IbfSide *side, IbfPortId port);

/* Makes the link of a port a part of the difference that is recorded next. */
void ibf_note_link(const IbfMatch *match, const IbfSide *side, IbfPortId port);

/* Gives the noted links to the latest finding, whose evidence this is. Returns the evidence. */
json_t *ibf_record_difference(const IbfMatch *match, json_t *evidence);
