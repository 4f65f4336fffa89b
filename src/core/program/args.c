/* Checks arguments against parameters, and packs them. */
#include "base/data/half.h"
#include "core/memory/allocations.h"
#include "core/program/program.h"

#include <inttypes.h>
#include <string.h>

/* The caller puts the kernel and the argument in front of the message. */
#define BAD_ARG(...) FX_FAIL(FALX_ERROR_KERNEL_ARGUMENT, __VA_ARGS__)

static falx_status mismatch(const char *got, const fx_param *param)
{
    const falx_param_info *info = &param->info;
    if (*info->type)
        return BAD_ARG("got %s, but the parameter is %s", got, info->type);
    if (info->kind == FALX_PARAM_POINTER)
        return BAD_ARG("got %s, but the parameter is a pointer", got);
    return BAD_ARG("got %s, but the parameter is %s of %zu bytes", got,
                   param->never_float ? "an integer" : "a value", info->bytes);
}

static bool is_number(const falx_param_info *param)
{
    return param->kind == FALX_PARAM_VALUE && param->scalar != FALX_SCALAR_UNKNOWN &&
           param->lanes == 1;
}

/* Where a driver keeps its devices' memory apart, a stranger's pointer would fault or mislead. */
static falx_status check_reach(const fx_device_context *device_context, const void *pointer)
{
    const char *device = device_context->device->info.selector;
    fx_allocation around;
    if (!fx_allocations_find(pointer, &around))
        return device_context->device->desc->aspects & FX_ASPECT(USM_DEVICE)
                   ? FALX_OK
                   : BAD_ARG("%p is not from falx_malloc, and %s takes no other", pointer, device);
    if (!fx_device_context_reaches(device_context, around.device_context, around.kind))
        return BAD_ARG(
            "%p is memory of %s%s, which this queue on %s cannot reach; copy it first", pointer,
            around.device_context->device->info.selector,
            around.device_context->device == device_context->device ? " in another context" : "",
            device);
    return FALX_OK;
}

static falx_status pack_buffer(const falx_kernel *kernel, size_t index, const void *buffer,
                               char *block, fx_launch *launch)
{
    const fx_device_context *device_context = kernel->program->device_context;
    const fx_signature *signature = kernel->signature;
    const fx_param *param = &signature->params[index];
    if (param->info.kind != FALX_PARAM_POINTER)
        return mismatch("a cl_mem", param);
    if (!device_context->backend->takes_buffer_handles)
        return BAD_ARG("got a cl_mem, which %s does not take",
                       device_context->device->info.selector);
    uint8_t *marks = (uint8_t *)block + signature->arg_bytes;
    if (!launch->has_buffer_handles)
        memset(marks, 0, fx_divide_up(signature->param_count, 8));
    launch->has_buffer_handles = true;
    marks[index / 8] |= (uint8_t)(1 << index % 8);
    memcpy(block + param->offset, (const void *)&buffer, sizeof buffer);
    return FALX_OK;
}

static falx_status pack_pointer(const fx_device_context *device_context, const fx_param *param,
                                const void *pointer, char *slot)
{
    const falx_param_info *info = &param->info;
    if (info->kind != FALX_PARAM_POINTER &&
        !(info->kind == FALX_PARAM_UNKNOWN && info->bytes == sizeof pointer))
        return mismatch("a pointer", param);
    /* A misaligned access would lose the device. Compilers count on 16 bytes at most. */
    size_t element = fx_scalar_bytes(info->scalar) * info->stored_lanes;
    size_t alignment = element ? (size_t)1 << __builtin_ctzl(element | 16) : 1;
    if ((uintptr_t)pointer & (alignment - 1))
        return BAD_ARG("%p is not aligned to the %zu bytes that %s needs", pointer, alignment,
                       info->type);
    if (device_context->backend->reaches && pointer)
        FX_TRY(check_reach(device_context, pointer));
    memcpy(slot, (const void *)&pointer, sizeof pointer);
    return FALX_OK;
}

static falx_status pack_integer(const fx_param *param, int64_t value, char *slot)
{
    const falx_param_info *info = &param->info;
    bool is_unknown = info->kind == FALX_PARAM_UNKNOWN && fx_is_power_of_two(info->bytes) &&
                      info->bytes <= sizeof value;
    if (!is_unknown && !(is_number(info) && !fx_scalar_is_float(info->scalar)))
        return mismatch("an integer", param);

    /* Where the image does not state the sign, either reading will do. */
    bool is_signed = fx_scalar_is_signed(info->scalar);
    int64_t signed_most = INT64_MAX >> (64 - 8 * info->bytes);
    int64_t least = is_signed || is_unknown ? -signed_most - 1 : 0;
    int64_t most = is_signed || info->bytes == sizeof value ? signed_most : 2 * signed_most + 1;
    if (value < least || value > most)
        return BAD_ARG("%" PRId64 " does not fit the parameter%s%s, which holds %" PRId64
                       " to %" PRIu64,
                       value, *info->type ? " of type " : "", info->type, least,
                       is_signed ? (uint64_t)most : 2 * (uint64_t)signed_most + 1);
    /* Hosts and devices are little-endian. */
    memcpy(slot, &value, info->bytes);
    return FALX_OK;
}

static const uint64_t double_infinity = UINT64_C(0x7ff) << 52;
enum {
    FLOAT_INFINITY = 0x7f800000,
    HALF_INFINITY = 0x7c00
};

/* The bits of the float that is nearest to a double, ties to even. A cast would follow the caller's
 * rounding mode and flush-to-zero, and raise its exceptions. */
static uint32_t nearest_float(uint64_t bits)
{
    const uint64_t leading_one = UINT64_C(1) << 52, fraction = bits & (leading_one - 1);
    const uint32_t sign = (uint32_t)(bits >> 63) << 31, quiet = 1 << 22;
    int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
    if (exponent == 1024 && fraction)
        return sign | FLOAT_INFINITY | quiet | (uint32_t)(fraction >> 29);
    if (exponent > 127 || exponent < -150)
        return sign | (exponent > 0 ? FLOAT_INFINITY : 0);
    /* A denormal loses more bits. The leading one and any carry go into the exponent's field. */
    int above_least = exponent + 126, dropped = 29 + (above_least < 0 ? -above_least : 0);
    uint64_t whole = leading_one | fraction, is_odd = whole >> dropped & 1;
    uint64_t kept = (whole + (UINT64_C(1) << (dropped - 1)) - 1 + is_odd) >> dropped;
    return sign | ((above_least < 0 ? 0 : (uint32_t)above_least << 23) + (uint32_t)kept);
}

/* It uses integers alone: even a comparison of doubles can trap. */
static falx_status pack_real(const fx_param *param, double value, char *slot)
{
    const falx_param_info *info = &param->info;
    bool is_unknown = info->kind == FALX_PARAM_UNKNOWN && !param->never_float &&
                      (info->bytes == 2 || info->bytes == 4 || info->bytes == 8);
    if (!is_unknown && !(is_number(info) && fx_scalar_is_float(info->scalar)))
        return mismatch("a floating-point number", param);

    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bool overflows = false;
    if (info->bytes == sizeof(double)) {
        memcpy(slot, &value, sizeof value);
    } else if (info->bytes == sizeof(float)) {
        uint32_t narrow = nearest_float(bits);
        overflows = (narrow & INT32_MAX) == FLOAT_INFINITY;
        memcpy(slot, &narrow, sizeof narrow);
    } else {
        uint16_t narrow = fx_half_from_double(value);
        overflows = (narrow & INT16_MAX) == HALF_INFINITY;
        memcpy(slot, &narrow, sizeof narrow);
    }
    if (overflows && (bits & INT64_MAX) < double_infinity)
        return BAD_ARG("%g is too large for the parameter, which is %s", value,
                       info->bytes == sizeof(float) ? "float" : "half");
    return FALX_OK;
}

static falx_status pack_bytes(const fx_param *param, const falx_arg *arg, char *slot)
{
    const falx_param_info *info = &param->info;
    if (info->kind == FALX_PARAM_POINTER || info->kind == FALX_PARAM_LOCAL)
        return mismatch("a value as bytes", param);
    if (arg->size != info->bytes)
        return BAD_ARG("got %zu bytes, but the parameter%s%s has %zu", arg->size,
                       *info->type ? " of type " : "", info->type, info->bytes);
    if (arg->size > 0 && !arg->as.pointer)
        return BAD_ARG("the pointer to its bytes is NULL");
    if (arg->size > 0)
        memcpy(slot, arg->as.pointer, arg->size);
    return FALX_OK;
}

static falx_status pack_local(const fx_param *param, size_t bytes, size_t room, size_t *used,
                              char *slot)
{
    const falx_param_info *info = &param->info;
    if (info->kind != FALX_PARAM_LOCAL)
        return mismatch("local memory", param);
    if (bytes == 0)
        return BAD_ARG("local memory needs at least one byte");
    /* Kernels often read an array of scalars as vectors of four. */
    size_t element = fx_scalar_bytes(info->scalar) * info->stored_lanes;
    size_t offset = fx_align_up(*used, element ? fx_max(element, 16) : FX_MAX_ALIGNMENT);
    if (offset > room || bytes > room - offset)
        return BAD_ARG("%zu bytes of local memory do not fit; the device has %zu left", bytes,
                       room - fx_min(offset, room));
    fx_local_arg local = {(uint32_t)offset, (uint32_t)bytes};
    memcpy(slot, &local, sizeof local);
    *used = offset + bytes;
    return FALX_OK;
}

static falx_status pack(const falx_kernel *kernel, size_t index, const falx_arg *arg, char *block,
                        fx_launch *launch)
{
    const fx_device_context *device_context = kernel->program->device_context;
    const fx_param *param = &kernel->signature->params[index];
    char *slot = block + param->offset;
    switch (arg->kind) {
    case FALX_ARG_ARRAY:
    case FALX_ARG_POINTER: return pack_pointer(device_context, param, arg->as.pointer, slot);
    case FALX_ARG_CL_MEM: return pack_buffer(kernel, index, arg->as.pointer, block, launch);
    case FALX_ARG_INT: return pack_integer(param, arg->as.integer, slot);
    case FALX_ARG_FLOAT: return pack_real(param, arg->as.real, slot);
    case FALX_ARG_BYTES: return pack_bytes(param, arg, slot);
    case FALX_ARG_LOCAL:
        return pack_local(param, arg->size, fx_kernel_local_room(kernel), &launch->local_bytes,
                          slot);
    }
    return BAD_ARG("%d is not a falx_arg_kind", (int)arg->kind);
}

static falx_status blame(const fx_signature *kernel, size_t index)
{
    const char *name = index < kernel->param_count ? kernel->params[index].info.name : "";
    return BAD_ARG("kernel '%s', argument %zu%s%s%s: %s", kernel->name, index, *name ? " '" : "",
                   name, *name ? "'" : "", falx_last_error());
}

FX_HOT falx_status fx_args_pack(const falx_kernel *kernel, const falx_arg *args, size_t count,
                                char block[FX_ARG_BLOCK_ROOM], fx_launch *launch)
{
    const fx_signature *signature = kernel->signature;
    size_t expected = signature->param_count;
    if (count != expected) {
        fx_set_error("%s: the kernel takes %zu argument%s, but got %zu",
                     count < expected ? "missing" : "one too many", expected, fx_plural(expected),
                     count);
        return blame(signature, fx_min(count, expected));
    }
    launch->args = block;
    for (size_t i = 0; i < count; i++)
        if (pack(kernel, i, &args[i], block, launch) != FALX_OK)
            return blame(signature, i);
    if (kernel->checks)
        fx_args_add_bounds(kernel, args, block);
    return FALX_OK;
}
