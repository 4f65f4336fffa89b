/* Allocations in the three memory models, and each context's table of them. */
#include "backend/opencl/opencl_backend.h"

#include "base/support/tuning.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* With SVM, a kernel has a list of all allocations. A launch reads this lock from the listing until
 * it is enqueued, as NVIDIA's driver crashes on an entry that has been freed. */
static pthread_rwlock_t listing_lock = PTHREAD_RWLOCK_INITIALIZER;

static void unlock_listing(void)
{
    fx_lock_order_remove(&listing_lock);
    pthread_rwlock_unlock(&listing_lock);
}

/* How many allocations start at or before the address. */
static size_t count_up_to(const fx_cl_family *family, const void *address)
{
    assert(fx_holds(&family->lock));
    size_t low = 0, high = family->allocation_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)family->allocations[middle].start <= (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool make_room(fx_cl_family *family)
{
    if (family->allocation_count < family->allocation_capacity)
        return true;
    size_t capacity = 2 * family->allocation_capacity + 16;
    fx_cl_allocation *grown = reallocarray(family->allocations, capacity, sizeof *grown);
    if (grown) {
        family->allocations = grown;
        family->allocation_capacity = capacity;
    }
    return grown != NULL;
}

static falx_status remember(fx_cl_family *family, const fx_cl_allocation *added)
{
    fx_lock(&family->lock);
    bool has_room = make_room(family);
    if (has_room) {
        size_t at = count_up_to(family, added->start);
        memmove(&family->allocations[at + 1], &family->allocations[at],
                (family->allocation_count++ - at) * sizeof *added);
        family->allocations[at] = *added;
        family->changes++;
    }
    fx_unlock(&family->lock);
    return has_room ? FALX_OK : FX_NO_MEMORY("the table of allocations");
}

static fx_cl_allocation forget(fx_cl_family *family, const void *start)
{
    fx_lock(&family->lock);
    size_t at = count_up_to(family, start) - 1;
    fx_cl_allocation removed = family->allocations[at];
    memmove(&family->allocations[at], &family->allocations[at + 1],
            (--family->allocation_count - at) * sizeof removed);
    family->changes++;
    fx_unlock(&family->lock);
    return removed;
}

fx_cl_slice fx_cl_locate(const fx_native_context *context, const void *pointer)
{
    fx_cl_family *family = context->family;
    fx_cl_slice slice = {0};
    fx_lock(&family->lock);
    size_t count = count_up_to(family, pointer);
    if (count > 0) {
        const fx_cl_allocation *before = &family->allocations[count - 1];
        size_t offset = (uintptr_t)pointer - (uintptr_t)before->start;
        if (offset < before->bytes)
            slice = (fx_cl_slice){before->buffer, offset, before->bytes - offset};
    }
    fx_unlock(&family->lock);
    return slice;
}

/* A token's addresses are reserved, so that nothing else has them and touching one faults. */
static falx_status allocate_token(cl_context handle, fx_cl_allocation *made)
{
    made->start =
        mmap(NULL, made->bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (made->start == MAP_FAILED)
        return FX_NO_MEMORY("a buffer's addresses");
    falx_status status =
        FX_CL_CREATE(made->buffer, clCreateBuffer, handle, FX_CL_MEM_READ_WRITE, made->bytes, NULL);
    if (status != FALX_OK)
        munmap(made->start, made->bytes);
    return status;
}

static falx_status allocate(const fx_native_context *context, falx_memory_kind kind,
                            fx_cl_allocation *made)
{
    const fx_cl_device *device = context->device;
    const fx_cl_usm *usm = &device->platform->usm;
    cl_context handle = context->family->handle;
    cl_int result = FX_CL_SUCCESS;
    if (device->memory == FX_CL_BUFFERS)
        return allocate_token(handle, made);
    if (device->memory == FX_CL_SVM)
        made->start =
            fx_cl.clSVMAlloc(handle,
                             FX_CL_MEM_READ_WRITE |
                                 (kind == FALX_MEMORY_DEVICE ? 0 : FX_CL_MEM_SVM_FINE_GRAIN_BUFFER),
                             made->bytes, FX_MAX_ALIGNMENT);
    else if (kind == FALX_MEMORY_HOST)
        made->start =
            usm->clHostMemAllocINTEL(handle, NULL, made->bytes, FX_MAX_ALIGNMENT, &result);
    else
        made->start =
            (kind == FALX_MEMORY_DEVICE ? usm->clDeviceMemAllocINTEL : usm->clSharedMemAllocINTEL)(
                handle, device->id, NULL, made->bytes, FX_MAX_ALIGNMENT, &result);
    if (result != FX_CL_OUT_OF_RESOURCES)
        FX_TRY(fx_cl_check(result, "allocating USM"));
    return made->start ? FALX_OK : FX_FAIL(FALX_ERROR_OUT_OF_MEMORY, "the driver has no room");
}

static void release(const fx_native_context *context, fx_cl_allocation allocation)
{
    const fx_cl_device *device = context->device;
    if (device->memory == FX_CL_USM) {
        device->platform->usm.clMemFreeINTEL(context->family->handle, allocation.start);
    } else if (device->memory == FX_CL_SVM) {
        fx_cl.clSVMFree(context->family->handle, allocation.start);
    } else {
        fx_cl.clReleaseMemObject(allocation.buffer);
        munmap(allocation.start, allocation.bytes);
    }
}

falx_status fx_cl_allocate(fx_native_context *context, falx_memory_kind kind, size_t bytes,
                           void **pointer)
{
    fx_cl_allocation made = {.bytes = bytes};
    FX_TRY(fx_cl_enter(context));
    falx_status status = allocate(context, kind, &made);
    if (status == FALX_OK && (status = remember(context->family, &made)) != FALX_OK)
        release(context, made);
    /* Some drivers go beyond their own limit, so it is only an explanation. */
    else if (status != FALX_OK && bytes > context->device->largest_allocation)
        status = FX_FAIL(FALX_ERROR_OUT_OF_MEMORY,
                         "its driver gives %" PRIu64 " bytes at most in one allocation",
                         context->device->largest_allocation);
    *pointer = made.start;
    return fx_cl_leave(context, status);
}

falx_status fx_cl_free(fx_native_context *context, falx_memory_kind kind, void *pointer)
{
    (void)kind;
    fx_lock_order_add(&listing_lock, FX_LOCK_SVM_LISTING);
    pthread_rwlock_wrlock(&listing_lock);
    fx_cl_allocation allocation = forget(context->family, pointer);
    unlock_listing();
    if (fx_cl_enter_to_release(context)) {
        release(context, allocation);
        fx_cl_leave(context, FALX_OK);
    }
    return FALX_OK;
}

static bool uses_host_pointers(const fx_native_context *context)
{
    return context->desc->info.type == FALX_DEVICE_CPU && context->device->memory != FX_CL_BUFFERS;
}

bool fx_cl_reaches(const fx_native_context *context, const fx_native_context *owner,
                   falx_memory_kind kind)
{
    (void)kind;
    return (owner && owner->family == context->family) ||
           (uses_host_pointers(context) && (!owner || uses_host_pointers(owner)));
}

bool fx_cl_knows_all_device_memory(const fx_native_context *context)
{
    return context->device->memory == FX_CL_BUFFERS || uses_host_pointers(context) ||
           !atomic_load(&context->family->is_shared);
}

static falx_status list_allocations(const fx_cl_family *family, fx_function *function)
{
    /* Not every driver takes an empty list, but a new kernel has one. */
    if (family->allocation_count == 0)
        return fx_cl_renew_kernel(function);
    void **starts = (void **)calloc(family->allocation_count, sizeof *starts);
    if (!starts)
        return FX_NO_MEMORY("a launch");
    for (size_t i = 0; i < family->allocation_count; i++)
        starts[i] = family->allocations[i].start;
    falx_status status =
        FX_CL(clSetKernelExecInfo, function->handle, FX_CL_KERNEL_EXEC_INFO_SVM_PTRS,
              family->allocation_count * sizeof *starts, (const void *)starts);
    free((void *)starts);
    return status;
}

static falx_status allow_all_usm(fx_function *function)
{
    const cl_uint yes = 1;
    for (cl_uint which = FX_CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL;
         which <= FX_CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL; which++)
        FX_TRY(FX_CL(clSetKernelExecInfo, function->handle, which, sizeof yes, &yes));
    function->changes_seen = 1;
    return FALX_OK;
}

static bool needs_list(const fx_native_context *context)
{
    return context->device->memory == FX_CL_SVM && !uses_host_pointers(context);
}

falx_status fx_cl_begin_indirect_access(fx_function *function)
{
    const fx_native_context *context = function->module->context;
    if (context->device->memory == FX_CL_USM && !uses_host_pointers(context))
        return function->changes_seen ? FALX_OK : allow_all_usm(function);
    if (!needs_list(context))
        return FALX_OK;
    fx_cl_family *family = context->family;
    fx_lock_order_add(&listing_lock, FX_LOCK_SVM_LISTING);
    pthread_rwlock_rdlock(&listing_lock);
    fx_lock(&family->lock);
    falx_status status =
        function->changes_seen == family->changes ? FALX_OK : list_allocations(family, function);
    if (status == FALX_OK)
        function->changes_seen = family->changes;
    fx_unlock(&family->lock);
    return status;
}

void fx_cl_end_indirect_access(const fx_function *function)
{
    if (needs_list(function->module->context))
        unlock_listing();
}
