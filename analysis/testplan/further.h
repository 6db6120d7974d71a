/* Further tests, which tell the suspects of a fault apart. */
#pragma once

#include "analysis/testplan/locate.h"

/* Fills further, and each fault's parts. */
void ibf_diagnosis_plan_further(IbfDiagnosis *diagnosis);
