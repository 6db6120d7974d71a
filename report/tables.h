/* The table writers are with their readers. */
#pragma once

#include "ibsim/tables/write.h"
