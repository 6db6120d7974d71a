/* Strings that are freed together, when the last of their users lets go. */
#pragma once

#include <ibfab/base.h>

typedef struct IbfPool IbfPool;

IbfPool *ibf_pool_new(void);
IbfPool *ibf_pool_ref(IbfPool *pool);
void ibf_pool_unref(IbfPool *pool);
bool ibf_pool_is_empty(const IbfPool *pool);

/* A copy of text; NULL for NULL. One thread may add strings while others read earlier ones. */
const char *ibf_pool_keep(IbfPool *pool, const char *text);
