#include "ibsim/base/pool.h"

struct IbfPool {
    GStringChunk *chunk;
};

IbfPool *ibf_pool_new(void)
{
    IbfPool *pool = g_atomic_rc_box_new(IbfPool);
    pool->chunk = g_string_chunk_new(16 << 10);
    return pool;
}

IbfPool *ibf_pool_ref(IbfPool *pool)
{
    return g_atomic_rc_box_acquire(pool);
}

static void clear_pool(void *pool)
{
    g_string_chunk_free(((IbfPool *)pool)->chunk);
}

void ibf_pool_unref(IbfPool *pool)
{
    g_atomic_rc_box_release_full(pool, clear_pool);
}

const char *ibf_pool_keep(IbfPool *pool, const char *text)
{
    return text ? g_string_chunk_insert(pool->chunk, text) : NULL;
}
