/* libibfab: InfiniBand fabric simulation and routing analysis.
 *
 * The library never prints or exits, and has no mutable globals. A call that can fail takes a
 * GError, and returns NULL, false or IBF_NONE. */
#pragma once

#include <ibfab/catalogue.h>
#include <ibfab/check.h>
#include <ibfab/command.h>
#include <ibfab/context.h>
#include <ibfab/diff.h>
#include <ibfab/edit.h>
#include <ibfab/fabric.h>
#include <ibfab/fail.h>
#include <ibfab/lids.h>
#include <ibfab/load.h>
#include <ibfab/path.h>
#include <ibfab/read.h>
#include <ibfab/routing.h>
#include <ibfab/shape.h>
#include <ibfab/stat.h>
#include <ibfab/traffic.h>
