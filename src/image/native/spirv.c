#include "image/native/spirv.h"

#include "base/support/error.h"
#include "base/support/tuning.h"

#include <string.h>

/* The numbers are those of the SPIR-V specification. */
enum {
    MAGIC = 0x07230203,
    HEADER_WORDS = 5,
    BOUND_WORD = 3,
    MOST_IDS = 4194304,

    OP_NAME = 5,
    OP_ENTRY_POINT = 15,
    OP_EXECUTION_MODE = 16,
    OP_TYPE_INT = 21,
    OP_TYPE_FLOAT = 22,
    OP_TYPE_VECTOR = 23,
    OP_TYPE_ARRAY = 28,
    OP_TYPE_STRUCT = 30,
    OP_TYPE_POINTER = 32,
    OP_TYPE_FORWARD_POINTER = 39,
    OP_CONSTANT = 43,
    OP_FUNCTION = 54,
    OP_FUNCTION_PARAMETER = 55,
    OP_FUNCTION_END = 56,
    OP_DECORATE = 71,
    OP_GROUP_DECORATE = 74,

    MODEL_KERNEL = 6,
    MODE_LOCAL_SIZE = 17,
    DECORATION_PACKED = 10,
    DECORATION_PARAMETER = 38,
    PARAMETER_BY_VALUE = 2,
    STORAGE_CONSTANT = 0,
    STORAGE_WORKGROUP = 4
};

/* What is known of one id. */
typedef struct entry {
    uint32_t opcode, at, name_at, local_size_at; /* of instructions, in words */
    uint32_t bytes, alignment;                   /* of a type; a constant's value is in `bytes` */
    bool is_packed, is_by_value;
} entry;

typedef struct module {
    const uint32_t *words;
    size_t count;
    entry *ids;
    uint32_t bound;
    size_t kernel_count;
} module;

static size_t length_at(const module *in, size_t at)
{
    return in->words[at] >> 16;
}

static uint32_t opcode_at(const module *in, size_t at)
{
    return in->words[at] & 0xffff;
}

/* A word that the instruction lacks is 0, and so is an id out of bounds. Nothing has that id. */
static uint32_t operand(const module *in, size_t at, size_t index)
{
    return at != 0 && index < length_at(in, at) ? in->words[at + index] : 0;
}

static entry *id_at(const module *in, size_t at, size_t index)
{
    uint32_t id = operand(in, at, index);
    return &in->ids[id < in->bound ? id : 0];
}

static const char *copy_text(fx_arena *arena, const module *in, size_t at, size_t index)
{
    if (at == 0 || index >= length_at(in, at))
        return "";
    const char *text = (const char *)&in->words[at + index];
    return fx_arena_copy(arena, text, strnlen(text, 4 * (length_at(in, at) - index)));
}

/* As OpenCL C lays types out. Anything too large for an argument counts as just too large. */
static void measure_type(const module *in, size_t at, entry *type)
{
    const entry *element = id_at(in, at, 2);
    uint64_t bytes = sizeof(void *), alignment = 0, count = operand(in, at, 3);
    if (type->opcode == OP_TYPE_INT || type->opcode == OP_TYPE_FLOAT) {
        bytes = operand(in, at, 2) / 8;
    } else if (type->opcode == OP_TYPE_VECTOR) {
        bytes = element->bytes * (count == 3 ? 4 : count);
    } else if (type->opcode == OP_TYPE_ARRAY) {
        bytes = (uint64_t)element->bytes * id_at(in, at, 3)->bytes;
        alignment = element->alignment;
    } else if (type->opcode == OP_TYPE_STRUCT) {
        bytes = 0;
        alignment = 1;
        for (size_t i = 2; i < length_at(in, at); i++) {
            const entry *member = id_at(in, at, i);
            size_t needed = type->is_packed ? 1 : fx_max(member->alignment, 1);
            bytes = fx_align_up(bytes, needed) + member->bytes;
            alignment = fx_max(alignment, needed);
        }
        bytes = fx_align_up(bytes, alignment);
    }
    type->bytes = (uint32_t)fx_min(bytes, FX_MAX_ARG_BYTES + 1);
    /* The lowest bit is the whole size, unless the module is damaged. */
    type->alignment = (uint32_t)(alignment ? alignment : fx_min(bytes & -bytes, FX_MAX_ALIGNMENT));
}

static void note_instruction(module *in, size_t at)
{
    uint32_t opcode = opcode_at(in, at), second = operand(in, at, 2);
    bool has_type = opcode == OP_CONSTANT || opcode == OP_FUNCTION;
    entry *target = id_at(in, at, has_type ? 2 : 1);
    switch (opcode) {
    case OP_ENTRY_POINT: in->kernel_count++; break;
    case OP_NAME: target->name_at = (uint32_t)at; break;
    case OP_EXECUTION_MODE:
        if (second == MODE_LOCAL_SIZE)
            target->local_size_at = (uint32_t)at;
        break;
    case OP_DECORATE:
        target->is_packed |= second == DECORATION_PACKED;
        target->is_by_value |=
            second == DECORATION_PARAMETER && operand(in, at, 3) == PARAMETER_BY_VALUE;
        break;
    case OP_GROUP_DECORATE:
        for (size_t i = 2; i < length_at(in, at); i++) {
            id_at(in, at, i)->is_packed |= target->is_packed;
            id_at(in, at, i)->is_by_value |= target->is_by_value;
        }
        break;
    case OP_CONSTANT:
    case OP_FUNCTION:
    case OP_TYPE_INT:
    case OP_TYPE_FLOAT:
    case OP_TYPE_VECTOR:
    case OP_TYPE_ARRAY:
    case OP_TYPE_STRUCT:
    case OP_TYPE_POINTER:
    case OP_TYPE_FORWARD_POINTER:
        target->opcode = opcode;
        target->at = (uint32_t)at;
        if (has_type)
            target->bytes = operand(in, at, 3);
        else
            measure_type(in, at, target);
        break;
    default: break;
    }
    in->ids[0] = (entry){0};
}

static falx_status damaged(const module *in)
{
    return FX_INVALID(
        "the SPIR-V module is truncated or damaged (%zu bytes); copy or build it again",
        4 * in->count);
}

/* SPIR-V's integers have no sign, so only floating-point types are named. */
static void describe_element(const module *in, const entry *type, falx_param_info *info)
{
    bool is_vector = type->opcode == OP_TYPE_VECTOR;
    const entry *scalar = is_vector ? id_at(in, type->at, 2) : type;
    size_t components = is_vector ? operand(in, type->at, 3) : 1;
    if (scalar->opcode != OP_TYPE_FLOAT || components == 0 || components > 16)
        return;
    for (falx_scalar known = FALX_SCALAR_F16; known <= FALX_SCALAR_F64; known++) {
        if (fx_scalar_bytes(known) == scalar->bytes) {
            info->scalar = known;
            info->lanes = components;
            info->stored_lanes = components == 3 ? 4 : components;
        }
    }
}

/* False for a type that falx cannot pass. */
static bool describe_param(const module *in, size_t at, fx_param *param)
{
    const entry *type = id_at(in, at, 1), *pointee = id_at(in, type->at, 3);
    if (type->opcode == OP_TYPE_POINTER && id_at(in, at, 2)->is_by_value)
        type = pointee;
    *param = fx_param_of_size(type->bytes);
    falx_param_info *info = &param->info;
    if (type->opcode == OP_TYPE_POINTER) {
        uint32_t storage = operand(in, type->at, 2);
        info->kind = storage == STORAGE_WORKGROUP ? FALX_PARAM_LOCAL : FALX_PARAM_POINTER;
        info->read_only = storage == STORAGE_CONSTANT;
        describe_element(in, pointee, info);
    } else if (type->opcode == OP_TYPE_INT) {
        param->never_float = true;
    } else {
        info->kind = FALX_PARAM_VALUE;
        describe_element(in, type, info);
    }
    return type->bytes > 0 && type->opcode != OP_CONSTANT && type->opcode != OP_FUNCTION;
}

static falx_status describe_kernel(fx_arena *arena, const module *in, size_t entry_point,
                                   fx_signature *kernel)
{
    const entry *function = id_at(in, entry_point, 2);
    if (operand(in, entry_point, 1) != MODEL_KERNEL)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "the SPIR-V module is a shader, as for Vulkan; build it from OpenCL C");
    if (function->opcode != OP_FUNCTION)
        return damaged(in);
    size_t first = function->at + length_at(in, function->at), count = 0;
    while (first + 3 * count < in->count && count <= FX_MAX_PARAMS &&
           in->words[first + 3 * count] == (3 << 16 | OP_FUNCTION_PARAMETER))
        count++;
    kernel->name = kernel->symbol = copy_text(arena, in, entry_point, 3);
    kernel->params = fx_arena_array(arena, count, sizeof *kernel->params);
    kernel->param_count = count;
    if (!kernel->name || !kernel->params)
        return FX_NO_MEMORY("a kernel's parameters");
    for (size_t d = 0; d < 3 && function->local_size_at; d++)
        kernel->required_local[d] = fx_max(operand(in, function->local_size_at, 3 + d), 1);
    for (size_t i = 0, at = first; i < count; i++, at += 3) {
        if (!describe_param(in, at, &kernel->params[i]))
            return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                           "kernel '%s', parameter %zu: images and samplers are not supported; "
                           "pass a pointer to the pixels",
                           kernel->name, i);
        kernel->params[i].info.name = copy_text(arena, in, id_at(in, at, 2)->name_at, 2);
        if (!kernel->params[i].info.name)
            return FX_NO_MEMORY("a parameter's name");
    }
    return FALX_OK;
}

static falx_status describe(fx_arena *arena, module *in, fx_image *image)
{
    bool in_function = false;
    for (size_t at = HEADER_WORDS; at < in->count; at += length_at(in, at)) {
        if (length_at(in, at) == 0 || length_at(in, at) > in->count - at)
            return damaged(in);
        note_instruction(in, at);
        in_function = opcode_at(in, at) == OP_FUNCTION ||
                      (in_function && opcode_at(in, at) != OP_FUNCTION_END);
    }
    if (in_function)
        return damaged(in);
    image->kernels = fx_arena_array(arena, in->kernel_count, sizeof *image->kernels);
    if (!image->kernels)
        return FX_NO_MEMORY("a program's kernels");
    image->kernel_count = 0;
    for (size_t at = HEADER_WORDS; at < in->count; at += length_at(in, at))
        if (opcode_at(in, at) == OP_ENTRY_POINT)
            FX_TRY(describe_kernel(arena, in, at, &image->kernels[image->kernel_count++]));
    return FALX_OK;
}

bool fx_spirv_recognise(const void *bytes, size_t size)
{
    const uint32_t magic = MAGIC;
    return size >= sizeof magic && memcmp(bytes, &magic, sizeof magic) == 0;
}

falx_status fx_spirv_describe(fx_arena *arena, fx_image *image)
{
    /* The copy aligns it. */
    fx_arena temporary = {0};
    module in = {(const uint32_t *)fx_arena_copy(&temporary, image->code, image->code_size),
                 image->code_size / 4};
    in.bound = in.words && in.count > HEADER_WORDS ? in.words[BOUND_WORD] : 0;
    falx_status status;
    if (in.words && (image->code_size % 4 != 0 || in.bound == 0 || in.bound > MOST_IDS))
        status = damaged(&in);
    else if (!in.words || !(in.ids = fx_arena_array(&temporary, in.bound, sizeof *in.ids)))
        status = FX_NO_MEMORY("a SPIR-V module");
    else
        status = describe(arena, &in, image);
    fx_arena_free(&temporary);
    return status;
}
