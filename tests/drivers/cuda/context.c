/* Contexts: primary, created and green. */
#include "stand_in_cuda.h"

enum {
    MAX_DEVICES = 16,
    MAX_DEPTH = 8
};

long captures;
static CUcontext primaries[MAX_DEVICES];
static _Thread_local CUcontext stack[MAX_DEPTH];
static _Thread_local size_t depth;
static _Thread_local CUstreamCaptureMode capture_mode;

static CUcontext new_context(CUdevice device, unsigned sm_count)
{
    static unsigned long long made;
    CUcontext context = new_object(sizeof *context);
    *context = (struct CUctx_st){device, ++made, sm_count};
    counts.contexts++;
    return context;
}

CUcontext current_context(void)
{
    REQUIRE(depth > 0 && !stack[depth - 1]->destroyed);
    return stack[depth - 1];
}

void check_capture_allows(const char *function)
{
    if (captures > 0 && capture_mode != FX_CU_STREAM_CAPTURE_MODE_RELAXED)
        violation(function, "the relaxed mode while a stream is being captured");
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    CUstreamCaptureMode before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return FX_CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    ENTER();
    if (!primaries[device])
        primaries[device] = new_context(device, STAND_IN_SMS);
    *context = primaries[device];
    return FX_CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    LOCK();
    REQUIRE(primaries[device]);
    return FX_CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    ENTER();
    *flags = 0;
    *active = primaries[device] != NULL;
    return FX_CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device)
{
    ENTER();
    REQUIRE(flags == 0 && depth < MAX_DEPTH);
    stack[depth++] = *context = new_context(device, STAND_IN_SMS);
    return FX_CUDA_SUCCESS;
}

CUresult cuCtxDestroy_v2(CUcontext context)
{
    ENTER();
    await_context(context);
    context->destroyed = true;
    counts.contexts--;
    if (depth > 0 && stack[depth - 1] == context)
        depth--;
    return FX_CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    ENTER();
    await_context(current_context());
    return outcome();
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = depth > 0 ? stack[depth - 1] : NULL;
    return FX_CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context)
{
    LOCK();
    REQUIRE(!context->destroyed && depth < MAX_DEPTH);
    CUresult result = admit();
    if (result != FX_CUDA_SUCCESS && result != outcome())
        return result;
    stack[depth++] = context;
    return FX_CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context)
{
    REQUIRE(depth > 0);
    *context = stack[--depth];
    return FX_CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    ENTER();
    *device = current_context()->device;
    return FX_CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id)
{
    ENTER();
    *id = context->id;
    return FX_CUDA_SUCCESS;
}

CUresult cuCtxGetDevResource(CUcontext context, CUdevResource *resource, CUdevResourceType type)
{
    REQUIRE(type == FX_CU_DEV_RESOURCE_TYPE_SM);
    *resource = (CUdevResource){.type = type, .sm_count = context->sm_count};
    return FX_CUDA_SUCCESS;
}

CUresult cuDeviceGetDevResource(CUdevice device, CUdevResource *resource, CUdevResourceType type)
{
    (void)device;
    *resource = (CUdevResource){.type = type, .sm_count = STAND_IN_SMS};
    return FX_CUDA_SUCCESS;
}

CUresult cuDevSmResourceSplitByCount(CUdevResource *parts, unsigned *count,
                                     const CUdevResource *whole, CUdevResource *rest,
                                     unsigned flags, unsigned sm_count)
{
    REQUIRE(*count >= 1 && !rest && flags == 0 && sm_count <= whole->sm_count);
    *count = 1;
    *parts = (CUdevResource){.type = whole->type, .sm_count = sm_count};
    return FX_CUDA_SUCCESS;
}

CUresult cuDevResourceGenerateDesc(CUdevResourceDesc *desc, CUdevResource *parts, unsigned count)
{
    REQUIRE(count == 1);
    *desc = (CUdevResourceDesc)parts;
    return FX_CUDA_SUCCESS;
}

CUresult cuGreenCtxCreate(CUgreenCtx *green, CUdevResourceDesc desc, CUdevice device,
                          unsigned flags)
{
    ENTER();
    REQUIRE(flags == 1);
    *green = (CUgreenCtx)new_context(device, ((const CUdevResource *)desc)->sm_count);
    return FX_CUDA_SUCCESS;
}

CUresult cuGreenCtxStreamCreate(CUstream *stream, CUgreenCtx green, unsigned flags, int priority)
{
    ENTER();
    REQUIRE(flags == FX_CU_STREAM_NON_BLOCKING && priority == 0);
    *stream = new_stream((CUcontext)green);
    return FX_CUDA_SUCCESS;
}
