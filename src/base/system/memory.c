#include "base/system/memory.h"

#include "base/support/error.h"
#include "base/support/tuning.h"

#include <stdlib.h>
#include <sys/mman.h>

falx_status fx_allocate_array(size_t bytes, size_t least_alignment, void **pointer)
{
    bool is_huge = bytes >= 2 * FX_CPU_HUGE_PAGE_BYTES;
    size_t alignment = is_huge ? FX_CPU_HUGE_PAGE_BYTES : least_alignment;
    if (posix_memalign(pointer, alignment, bytes) != 0)
        return FX_FAIL(FALX_ERROR_OUT_OF_MEMORY, "out of host memory for %zu bytes", bytes);
    if (is_huge)
        madvise(*pointer, bytes - bytes % alignment, MADV_HUGEPAGE);
    return FALX_OK;
}
