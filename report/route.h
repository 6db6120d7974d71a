/* The files that `route` or `fail --save` wrote, and how to load them. */
#pragma once

#include "analysis/route/write.h"
#include "report/check.h"

/* An object with "folder", "files", "lmc" and "loading". */
json_t *ibf_written_tables_to_json(const IbfWrittenTables *written);

/* The list of files, if there are any, and the steps to load and verify them, if that is safe. */
void ibf_write_written_tables(GString *out, const IbfWrittenTables *written);

/* What `route` shows after the check. */
void ibf_route_to_json(json_t *object, const IbfCure *more_lanes, const IbfWrittenTables *written);
void ibf_write_route(GString *out, const IbfCure *more_lanes, const IbfWrittenTables *written);
