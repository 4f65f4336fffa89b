/* Copies and fills. With tokens the core has made sure that a buffer is involved. */
#include "backend/opencl/opencl_backend.h"

static falx_status copy_buffers(const fx_native_context *context, cl_command_queue queue,
                                const fx_copy *copy, cl_event *event)
{
    fx_cl_slice to = fx_cl_locate(context, copy->to), from = fx_cl_locate(context, copy->from);
    if (!from.buffer)
        return FX_CL(clEnqueueWriteBuffer, queue, to.buffer, false, to.offset, copy->bytes,
                     copy->from, 0, NULL, event);
    if (!to.buffer)
        return FX_CL(clEnqueueReadBuffer, queue, from.buffer, false, from.offset, copy->bytes,
                     copy->to, 0, NULL, event);
    return FX_CL(clEnqueueCopyBuffer, queue, from.buffer, to.buffer, from.offset, to.offset,
                 copy->bytes, 0, NULL, event);
}

bool fx_cl_may_read_early(const fx_native_context *context, const fx_copy *copy)
{
    fx_cl_memory_model memory = context->device->memory;
    bool stages = memory == FX_CL_BUFFERS ||
                  (memory == FX_CL_SVM && context->desc->info.type != FALX_DEVICE_CPU);
    return stages && fx_cl_locate(context, copy->from).bytes_left == 0;
}

falx_status fx_cl_copy(const fx_native_context *context, cl_command_queue queue,
                       const fx_copy *copy, cl_event *event)
{
    const fx_cl_device *device = context->device;
    if (device->memory == FX_CL_BUFFERS)
        return copy_buffers(context, queue, copy, event);
    cl_int result = (device->memory == FX_CL_USM ? device->platform->usm.clEnqueueMemcpyINTEL
                                                 : fx_cl.clEnqueueSVMMemcpy)(
        queue, false, copy->to, copy->from, copy->bytes, 0, NULL, event);
    return fx_cl_check(result, "the copy");
}

falx_status fx_cl_fill(const fx_native_context *context, cl_command_queue queue,
                       const fx_fill *fill, cl_event *event)
{
    const fx_cl_device *device = context->device;
    if (device->memory == FX_CL_BUFFERS) {
        fx_cl_slice to = fx_cl_locate(context, fill->to);
        return FX_CL(clEnqueueFillBuffer, queue, to.buffer, fill->pattern, fill->pattern_size,
                     to.offset, fill->bytes, 0, NULL, event);
    }
    cl_int result = (device->memory == FX_CL_USM ? device->platform->usm.clEnqueueMemFillINTEL
                                                 : fx_cl.clEnqueueSVMMemFill)(
        queue, fill->to, fill->pattern, fill->pattern_size, fill->bytes, 0, NULL, event);
    if (result == FX_CL_INVALID_VALUE)
        return FX_INVALID("the driver refused the fill's target: it must be memory of the device");
    return fx_cl_check(result, "the fill");
}
