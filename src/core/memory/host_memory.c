#include "core/memory/host_memory.h"

#include "base/support/tuning.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 4096,
    POPULATE_READ = 22 /* older headers lack this advice */
};

/* Each is 0, or one more than the number of a readable page. */
static atomic_uintptr_t known[FX_KNOWN_HOST_PAGES];

/* Linux before 5.14 refuses the first call, and any refuses it for a driver's mapping. The second
 * compares a word and moves no waiter; it comes last as Valgrind reports a word that was never set.
 */
static bool ask_linux(uintptr_t address)
{
    int before = errno;
    uint32_t unused = 0;
    uintptr_t page = address - address % PAGE_BYTES, word = address - address % sizeof unused;
    bool faults = syscall(SYS_madvise, page, (size_t)PAGE_BYTES, POPULATE_READ) < 0 &&
                  syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, &unused, 0) < 0 &&
                  errno == EFAULT;
    errno = before;
    return !faults;
}

bool fx_host_can_read(const void *address)
{
    uintptr_t page = (uintptr_t)address / PAGE_BYTES;
    atomic_uintptr_t *entry = &known[page % FX_KNOWN_HOST_PAGES];
    if (atomic_load_explicit(entry, memory_order_relaxed) == page + 1)
        return true;
    if (!ask_linux((uintptr_t)address))
        return false;
    atomic_store_explicit(entry, page + 1, memory_order_relaxed);
    return true;
}
