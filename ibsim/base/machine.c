#include "ibsim/base/machine.h"

#include <omp.h>
#include <sys/mman.h>

enum {
    STEPS_PER_THREAD = 200000,
    HUGE_PAGE = 2 << 20,
    LEAST_MAPPED = HUGE_PAGE / 4,
};

int ibf_thread_count(unsigned asked, uint64_t steps)
{
    if (asked)
        return (int)asked;
    return (int)CLAMP(steps / STEPS_PER_THREAD, 1, (uint64_t)omp_get_max_threads());
}

static size_t whole_huge_pages(size_t size)
{
    return (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

/* Faulting in 4 kB pages costs more than routing does, so large blocks ask for huge pages, which
 * the kernel gives only to aligned ranges. */
static void *map_aligned(size_t size)
{
    char *mapped =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    const size_t lead = whole_huge_pages((uintptr_t)mapped) - (uintptr_t)mapped;
    if (lead)
        munmap(mapped, lead);
    munmap(mapped + lead + size, HUGE_PAGE - lead);
#ifdef MADV_HUGEPAGE
    madvise(mapped + lead, size, MADV_HUGEPAGE);
#endif
    return mapped + lead;
}

void *ibf_block_new(size_t size, const char *purpose, GError **error)
{
    void *block =
        size < LEAST_MAPPED ? g_try_malloc0(MAX(size, 1)) : map_aligned(whole_huge_pages(size));
    if (!block) {
        g_autofree char *amount = g_format_size(size);
        g_set_error(error, IBF_ERROR, IBF_ERROR_LIMIT, "not enough memory for %s: %s needed",
                    purpose, amount);
    }
    return block;
}

void ibf_block_free(void *block, size_t size)
{
    if (size < LEAST_MAPPED)
        g_free(block);
    else if (block)
        munmap(block, whole_huge_pages(size));
}
