#include "backend/cuda/cuda_backend.h"

#include <string.h>

falx_status fx_cuda_allocate_pinned(size_t bytes, void **pointer)
{
    return FX_CUDA(cuMemHostAlloc, pointer, bytes,
                   FX_CU_MEMHOSTALLOC_PORTABLE | FX_CU_MEMHOSTALLOC_DEVICEMAP);
}

static falx_status allocate(falx_memory_kind kind, size_t bytes, void **pointer)
{
    /* The driver aligns device memory to 256 bytes, and pinned memory at least as well. */
    if (kind == FALX_MEMORY_HOST)
        return fx_cuda_allocate_pinned(bytes, pointer);
    CUdeviceptr address;
    FX_TRY(kind == FALX_MEMORY_DEVICE
               ? FX_CUDA(cuMemAlloc_v2, &address, bytes)
               : FX_CUDA(cuMemAllocManaged, &address, bytes, FX_CU_MEM_ATTACH_GLOBAL));
    memcpy((void *)pointer, &address, sizeof *pointer);
    return FALX_OK;
}

falx_status fx_cuda_allocate(fx_native_context *context, falx_memory_kind kind, size_t bytes,
                             void **pointer)
{
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter_relaxed(context->handle, &scope));
    return fx_cuda_leave(&scope, allocate(kind, bytes, pointer));
}

falx_status fx_cuda_free(fx_native_context *context, falx_memory_kind kind, void *pointer)
{
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter_relaxed(context->handle, &scope));
    fx_cuda_unload_closed_modules(context);
    return fx_cuda_leave(&scope, kind == FALX_MEMORY_HOST
                                     ? FX_CUDA(cuMemFreeHost, pointer)
                                     : FX_CUDA(cuMemFree_v2, fx_cuda_address(pointer)));
}

_Static_assert(sizeof(CUipcMemHandle) == sizeof(fx_native_share), "one is the other");

falx_status fx_cuda_memory_export(fx_native_context *context, void *pointer, size_t bytes,
                                  fx_native_share *share)
{
    (void)bytes;
    CUipcMemHandle handle = {0};
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter_relaxed(context->handle, &scope));
    FX_TRY(fx_cuda_leave(&scope, FX_CUDA(cuIpcGetMemHandle, &handle, fx_cuda_address(pointer))));
    memcpy(share, &handle, sizeof handle);
    return FALX_OK;
}

falx_status fx_cuda_memory_open(fx_native_context *context, const fx_native_share *share,
                                size_t bytes, void **pointer)
{
    (void)bytes;
    CUipcMemHandle handle;
    memcpy(&handle, share, sizeof handle);
    CUdeviceptr address;
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter_relaxed(context->handle, &scope));
    FX_TRY(fx_cuda_leave(&scope, FX_CUDA(cuIpcOpenMemHandle_v2, &address, handle,
                                         FX_CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS)));
    memcpy((void *)pointer, &address, sizeof *pointer);
    return FALX_OK;
}

falx_status fx_cuda_memory_close(fx_native_context *context, void *pointer, size_t bytes)
{
    (void)bytes;
    fx_cuda_scope scope;
    FX_TRY(fx_cuda_enter_relaxed(context->handle, &scope));
    return fx_cuda_leave(&scope, FX_CUDA(cuIpcCloseMemHandle, fx_cuda_address(pointer)));
}

bool fx_cuda_describe_pointer(const void *pointer, falx_memory_kind *kind, size_t *native_index)
{
    unsigned type = 0, is_managed = 0;
    int ordinal = 0;
    CUpointer_attribute asked[] = {FX_CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   FX_CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                   FX_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    void *answers[] = {&type, &is_managed, &ordinal};
    if (fx_cuda.cuPointerGetAttributes(FX_COUNT(asked), asked, answers, fx_cuda_address(pointer)) !=
            FX_CUDA_SUCCESS ||
        type == 0)
        return false;
    *kind = type == FX_CU_MEMORYTYPE_HOST ? FALX_MEMORY_HOST : FALX_MEMORY_DEVICE;
    if (is_managed)
        *kind = FALX_MEMORY_SHARED;
    *native_index = (size_t)ordinal;
    return true;
}
