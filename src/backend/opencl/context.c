/* falx's own contexts, and those of adopted queues. */
#include "backend/opencl/opencl_backend.h"

#include "backend/opencl/neutral_thread.h"

/* Guards the foreign contexts, and whether each is retained. */
static fx_mutex foreign_lock = FX_MUTEX(LEAF);
static fx_native_context *foreign;
static fx_arena foreign_memory;

falx_status fx_cl_context_open(const fx_device_desc *desc, fx_native_context **context)
{
    fx_cl_device *device = desc->native;
    fx_cl_family *family = device->own.family;
    const intptr_t properties[] = {FX_CL_CONTEXT_PLATFORM, (intptr_t)device->platform->id, 0};
    falx_status status = FALX_OK;
    *context = &device->own;
    FX_TRY(fx_cl_enter(*context));
    fx_thread_settings callers;
    fx_thread_make_neutral(&callers);
    fx_lock(&family->lock);
    if (!family->handle)
        status = FX_CL_CREATE(family->handle, clCreateContext, properties,
                              (cl_uint)family->member_count, family->members, NULL, NULL);
    fx_unlock(&family->lock);
    fx_thread_restore(&callers);
    return fx_cl_leave(*context, status);
}

/* An entry outlives its cl_context, but holds nothing of it by then, and so serves any later one at
 * the same address. */
static falx_status find_or_add(const fx_device_desc *desc, cl_context handle,
                               fx_native_context **found)
{
    fx_cl_family *family = NULL;
    for (*found = foreign; *found; *found = (*found)->next) {
        family = (*found)->family->handle == handle ? (*found)->family : family;
        if ((*found)->family == family && (*found)->desc == desc)
            return FALX_OK;
    }
    if (!family && (family = fx_arena_array(&foreign_memory, 1, sizeof *family)))
        *family = (fx_cl_family){.is_shared = true, .lock = FX_MUTEX(LEAF), .handle = handle};
    if (!family || !(*found = fx_arena_array(&foreign_memory, 1, sizeof **found)))
        return FX_NO_MEMORY("a context");
    **found = (fx_native_context){desc, desc->native, family, .next = foreign};
    foreign = *found;
    return FALX_OK;
}

static falx_status identify(const fx_device_desc *desc, cl_command_queue queue,
                            fx_native_context **context, bool *is_own)
{
    const fx_cl_device *device = desc->native;
    cl_device_id id;
    cl_context handle;
    cl_ulong properties;
    if (FX_CL(clGetCommandQueueInfo, queue, FX_CL_QUEUE_DEVICE, sizeof(void *), &id, NULL))
        return FX_INVALID("the handle is not a cl_command_queue: %s", falx_last_error());
    FX_TRY(FX_CL(clGetCommandQueueInfo, queue, FX_CL_QUEUE_CONTEXT, sizeof(void *), &handle, NULL));
    FX_TRY(FX_CL(clGetCommandQueueInfo, queue, FX_CL_QUEUE_PROPERTIES, sizeof properties,
                 &properties, NULL));
    if (id != device->id)
        return FX_INVALID("the queue belongs to another device than '%s'; adopt it on its own",
                          desc->info.name);
    if (properties & FX_CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return FX_INVALID("the cl_command_queue is out of order; only one in order can be adopted");

    fx_lock(&device->own.family->lock);
    *is_own = handle == device->own.family->handle;
    fx_unlock(&device->own.family->lock);
    if (*is_own)
        return FALX_OK;
    fx_lock(&foreign_lock);
    falx_status status = find_or_add(desc, handle, context);
    if (status == FALX_OK && !(*context)->is_retained) {
        status = FX_CL(clRetainContext, handle);
        (*context)->is_retained = status == FALX_OK;
    }
    fx_unlock(&foreign_lock);
    return status;
}

falx_status fx_cl_context_of(const fx_device_desc *desc, void *handle, fx_native_context **context,
                             bool *is_own)
{
    const fx_native_context *own = &((const fx_cl_device *)desc->native)->own;
    if (!handle)
        return FX_INVALID("OpenCL has no default queue; pass a cl_command_queue");
    FX_TRY(fx_cl_enter(own));
    return fx_cl_leave(own, identify(desc, handle, context, is_own));
}

void fx_cl_context_leave(fx_native_context *context)
{
    if (!fx_cl_enter_to_release(context))
        return;
    fx_lock(&foreign_lock);
    if (context->is_retained)
        fx_cl.clReleaseContext(context->family->handle);
    context->is_retained = false;
    fx_unlock(&foreign_lock);
    fx_cl_leave(context, FALX_OK);
}
