/* The host's memory as a device's. To share an allocation, a file takes the place of its pages. */
#include "base/system/memory.h"
#include "backend/native_cpu/native_cpu.h"
#include "base/support/error.h"
#include "base/system/file.h"
#include "base/system/shared_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

_Static_assert(sizeof(fx_shared_name) <= sizeof(fx_native_share), "it must fit");

static size_t whole_pages(size_t bytes)
{
    return fx_align_up(bytes, (size_t)getpagesize());
}

falx_status fx_cpu_allocate(fx_native_context *context, falx_memory_kind kind, size_t bytes,
                            void **pointer)
{
    (void)context;
    /* What may be shared has its pages to itself. */
    return kind == FALX_MEMORY_DEVICE
               ? fx_allocate_array(whole_pages(bytes), (size_t)getpagesize(), pointer)
               : fx_allocate_array(bytes, FX_MAX_ALIGNMENT, pointer);
}

falx_status fx_cpu_free(fx_native_context *context, falx_memory_kind kind, void *pointer)
{
    (void)context, (void)kind;
    free(pointer);
    return FALX_OK;
}

falx_status fx_cpu_memory_export(fx_native_context *context, void *pointer, size_t bytes,
                                 fx_native_share *share)
{
    (void)context;
    fx_shared_name file;
    FX_TRY(fx_shared_file_create(whole_pages(bytes), &file));
    falx_status status = fx_file_write_descriptor(file.descriptor, "shared memory", pointer, bytes);
    if (status == FALX_OK)
        status = fx_shared_file_map(&file, whole_pages(bytes), &pointer);
    if (status == FALX_OK)
        memcpy(share, &file, sizeof file);
    else
        close(file.descriptor);
    return status;
}

void fx_cpu_memory_withdraw(void *pointer, size_t bytes, const fx_native_share *share)
{
    fx_shared_name file;
    memcpy(&file, share, sizeof file);
    /* It replaces one mapping by one of the same size, for which there is always room. */
    // NOLINTNEXTLINE(bugprone-unused-return-value)
    (void)mmap(pointer, whole_pages(bytes), PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
    close(file.descriptor);
}

falx_status fx_cpu_memory_open(fx_native_context *context, const fx_native_share *share,
                               size_t bytes, void **pointer)
{
    (void)context;
    fx_shared_name theirs, own;
    memcpy(&theirs, share, sizeof theirs);
    FX_TRY(fx_shared_file_open(&theirs, whole_pages(bytes), &own));
    *pointer = NULL;
    falx_status status = fx_shared_file_map(&own, whole_pages(bytes), pointer);
    close(own.descriptor);
    return status;
}

falx_status fx_cpu_memory_close(fx_native_context *context, void *pointer, size_t bytes)
{
    (void)context;
    munmap(pointer, whole_pages(bytes));
    return FALX_OK;
}
