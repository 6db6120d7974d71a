/* Recorded tables: the files of a subnet manager or a diagnostic tool, recognised by content.
 *
 * Reading has three steps, because the files may say which LIDs the fabric has: take them in,
 * settle the LIDs, and make the routing. */
#pragma once

#include "ibsim/base/files/source.h"
#include "ibsim/routing.h"

typedef struct IbfRecord IbfRecord;

/* Each of the paths, which end with NULL, is a file or a folder. directory may be NULL. The record
 * serves the fabric and its copies, also after their links are edited. */
IbfRecord *ibf_record_read(const IbfFabric *fabric, const char *directory, const char *const *paths,
                           unsigned threads, GError **error);
void ibf_record_free(IbfRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfRecord, ibf_record_free)

/* Gives the fabric the LIDs that the tables were made for: those of guid2lid, else those that the
 * entries name, else its own. Where nothing records an LMC it is `lmc`, or if that is negative the
 * one that the entries show. Ports that are left over get free LIDs, from sm on. Unless sm is
 * IBF_NONE, it is also taken for the manager of the tables. */
bool ibf_record_settle_lids(IbfRecord *record, IbfFabric *fabric, IbfPortId sm, int lmc,
                            GError **error);

/* The routing, for the LIDs that the fabric has. An entry that was not recorded is IBF_NO_ROUTE.
 * What is wrong with the record is among the routing's findings. */
IbfRouting *ibf_record_routing(const IbfRecord *record, const IbfFabric *fabric, GError **error);
