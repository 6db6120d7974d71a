#include "ibsim/base/pool.h"

struct IbfPool {
    GStringChunk *chunk;
    int used;
};

IbfPool *ibf_pool_new(void)
{
    IbfPool *pool = g_atomic_rc_box_new0(IbfPool);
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

bool ibf_pool_is_empty(const IbfPool *pool)
{
    return !g_atomic_int_get(&pool->used);
}

const char *ibf_pool_keep(IbfPool *pool, const char *text)
{
    if (text && ibf_pool_is_empty(pool))
        g_atomic_int_set(&pool->used, true);
    return text ? g_string_chunk_insert(pool->chunk, text) : NULL;
}
