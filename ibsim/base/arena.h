/* Arrays that are freed together, for work that needs many of them. One thread at a time may add to
 * an arena. */
#pragma once

#include <ibfab/base.h>

typedef GPtrArray IbfArena;

static inline IbfArena *ibf_arena_new(void)
{
    return g_ptr_array_new_full(16, g_free);
}

static inline void ibf_arena_free(IbfArena *arena)
{
    g_ptr_array_unref(arena);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IbfArena, ibf_arena_free)

/* Takes over a block from g_malloc(), and returns it. */
static inline void *ibf_arena_keep(IbfArena *arena, void *block)
{
    g_ptr_array_add(arena, block);
    return block;
}

/* As g_new() and g_new0(). */
#define IBF_NEW(arena, type, count) ibf_arena_keep(arena, g_malloc_n(count, sizeof(type)))
#define IBF_NEW0(arena, type, count) ibf_arena_keep(arena, g_malloc0_n(count, sizeof(type)))
