/* Threads, vector code and large blocks of memory. */
#pragma once

#include <ibfab/base.h>

/* Compiles a function for each generation of vector instructions; the loader picks one. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define IBF_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define IBF_VECTORISED
#endif

/* For a function whose constant arguments must reach its loops. */
#define IBF_INLINE static inline __attribute__((always_inline))

/* The threads to start for about so many simple steps. A number that the user asked for stands;
 * 0 means all cores, or one if the work is too small to repay starting more. */
int ibf_thread_count(unsigned asked, uint64_t steps);

/* `omp parallel` on so many threads, with any further words of that directive. Linters skip
 * pragmas, and would take the count for unused. */
#ifdef _OPENMP
#define IBF_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define IBF_PARALLEL(threads, ...) IBF_PRAGMA(omp parallel __VA_ARGS__ num_threads(threads))
#else
#define IBF_PARALLEL(threads, ...)                                                                 \
    switch (threads)                                                                               \
    default:
#endif

/* Zeroed memory whose size grows with the square of the fabric's. Unlike g_malloc() it fails with
 * an error that names what it was for. Free it with the same size. */
void *ibf_block_new(size_t size, const char *purpose, GError **error);
void ibf_block_free(void *block, size_t size);
