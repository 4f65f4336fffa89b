#include "core/memory/quarantine.h"

#include "base/support/switches.h"
#include "base/support/tuning.h"

#include <sys/mman.h>
#include <unistd.h>

static fx_mutex lock = FX_MUTEX(POOLS); /* guards the ring */
static struct {
    void *starts[FX_QUARANTINE_COUNT];
    size_t oldest, count;
    uint64_t bytes;
} ring;

static void free_oldest(void)
{
    assert(fx_holds(&lock));
    fx_allocation oldest;
    if (fx_allocations_find(ring.starts[ring.oldest], &oldest)) {
        fx_allocations_forget(oldest.start);
        oldest.device_context->backend->free(oldest.device_context->native, oldest.kind,
                                             oldest.native);
        ring.bytes -= oldest.bytes;
    }
    ring.oldest = (ring.oldest + 1) % FX_QUARANTINE_COUNT;
    ring.count--;
}

static void give_back_pages(const fx_allocation *freed)
{
    size_t page = (size_t)getpagesize(), before = -(uintptr_t)freed->start % page;
    if (freed->bytes >= before + page)
        madvise((char *)freed->start + before, (freed->bytes - before) / page * page,
                MADV_DONTNEED);
}

bool fx_quarantine_keep(const fx_allocation *freed)
{
    if (!freed->device_context->backend->runs_on_host || !fx_checks_are_on())
        return false;
    fx_allocation kept = {freed->start, freed->bytes,          freed->kind,
                          NULL,         freed->device_context, freed->native};
    if (fx_allocations_add(&kept) != FALX_OK)
        return false;
    give_back_pages(freed);
    fx_lock(&lock);
    while (ring.count == FX_QUARANTINE_COUNT ||
           (ring.count > 0 && ring.bytes > FX_QUARANTINE_BYTES))
        free_oldest();
    ring.starts[(ring.oldest + ring.count++) % FX_QUARANTINE_COUNT] = freed->start;
    ring.bytes += freed->bytes;
    fx_unlock(&lock);
    return true;
}

bool fx_quarantine_empty(void)
{
    fx_lock(&lock);
    bool had_some = ring.count > 0;
    while (ring.count > 0)
        free_oldest();
    fx_unlock(&lock);
    return had_some;
}
