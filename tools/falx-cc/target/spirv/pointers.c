/* Gives LLVM's pointers the storage classes and the types that SPIR-V wants. Address space 0 is
 * both private and generic, so a pointer of it takes the storage of its origin if it has only one.
 */
#include "target/spirv/writer.h"

// NOLINTBEGIN(misc-no-recursion): as deep as a constant expression.

spirv_storage spirv_storage_of_type(const spirv_writer *out, LLVMTypeRef pointer)
{
    switch (LLVMGetPointerAddressSpace(pointer)) {
    case IR_GLOBAL_SPACE: return STORAGE_CROSS_WORKGROUP;
    case IR_LOCAL_SPACE: return STORAGE_WORKGROUP;
    case IR_CONSTANT_SPACE: return out->spaces.constant;
    case SPIRV_TEXT_SPACE: return STORAGE_UNIFORM_CONSTANT;
    default: return out->spaces.flat;
    }
}

static bool is_flat(LLVMValueRef value)
{
    return LLVMTypeOf(value) == LLVMPointerTypeInContext(ir_context, 0);
}

static bool is_nowhere(LLVMValueRef pointer)
{
    return ir_is_null(pointer) || LLVMIsUndef(pointer);
}

static spirv_value in_storage(spirv_storage storage)
{
    return (spirv_value){.has_storage = true, .storage = storage};
}

static spirv_value derive(spirv_writer *out, LLVMValueRef pointer);

/* What is known so far: no storage, if all of its origins are null or not yet seen. */
static spirv_value origin_of(spirv_writer *out, LLVMValueRef pointer)
{
    if (is_nowhere(pointer))
        return (spirv_value){0};
    if (!is_flat(pointer))
        return in_storage(spirv_storage_of_type(out, LLVMTypeOf(pointer)));
    return LLVMIsAInstruction(pointer) ? *spirv_record(out, pointer, 0) : derive(out, pointer);
}

static spirv_value derive(spirv_writer *out, LLVMValueRef pointer)
{
    if (LLVMIsAAllocaInst(pointer) || LLVMIsAArgument(pointer))
        return in_storage(STORAGE_FUNCTION);
    if (LLVMIsAGlobalVariable(pointer))
        return in_storage(out->spaces.constant);
    LLVMOpcode opcode = spirv_opcode_of(pointer);
    if (opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMFreeze)
        return origin_of(out, LLVMGetOperand(pointer, 0));
    if (opcode != LLVMPHI && opcode != LLVMSelect)
        return in_storage(out->spaces.flat);
    spirv_value common = {0};
    for (unsigned i = opcode == LLVMSelect; i < ir_operand_count(pointer); i++) {
        spirv_value one = origin_of(out, LLVMGetOperand(pointer, i));
        if (one.has_storage)
            common =
                in_storage(common.has_storage && common.storage != one.storage ? STORAGE_GENERIC
                                                                               : one.storage);
    }
    return common;
}

void spirv_infer_storage(spirv_writer *out, ir_values instructions)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = 0; i < instructions.count; i++) {
            if (!is_flat(instructions.at[i]))
                continue;
            spirv_value *known = spirv_record(out, instructions.at[i], 0);
            spirv_value found = derive(out, instructions.at[i]);
            has_changed |=
                found.has_storage != known->has_storage || found.storage != known->storage;
            *known = found;
        }
    }
}

spirv_storage spirv_storage_of(spirv_writer *out, LLVMValueRef pointer)
{
    spirv_value origin = origin_of(out, pointer);
    return origin.has_storage ? origin.storage : spirv_storage_of_type(out, LLVMTypeOf(pointer));
}

static uint32_t retype(spirv_writer *out, spirv_value pointer, LLVMTypeRef pointee)
{
    uint32_t type = spirv_pointer_type(out, pointer.storage, pointee);
    if (type == spirv_pointer_type(out, pointer.storage, pointer.pointee))
        return pointer.id;
    return SPIRV_COMPUTE(out, OP_BITCAST, type, pointer.id);
}

static spirv_value cast_once(spirv_writer *out, spirv_value pointer, spirv_storage storage)
{
    if (pointer.storage == storage)
        return pointer;
    out->needed.flat = STORAGE_GENERIC;
    if (pointer.storage == STORAGE_UNIFORM_CONSTANT || storage == STORAGE_UNIFORM_CONSTANT)
        out->needed.constant = STORAGE_CROSS_WORKGROUP;
    pointer.id = SPIRV_COMPUTE(
        out, storage == STORAGE_GENERIC ? OP_PTR_CAST_TO_GENERIC : OP_GENERIC_CAST_TO_PTR,
        spirv_pointer_type(out, storage, pointer.pointee), pointer.id);
    pointer.storage = storage;
    return pointer;
}

uint32_t spirv_pointer_as(spirv_writer *out, LLVMValueRef pointer, spirv_storage storage,
                          LLVMTypeRef pointee)
{
    if (is_nowhere(pointer))
        return spirv_null(out, spirv_pointer_type(out, storage, pointee));
    spirv_value value = spirv_value_of(out, pointer);
    if (value.storage != storage)
        value = cast_once(out, cast_once(out, value, STORAGE_GENERIC), storage);
    return retype(out, value, pointee);
}

uint32_t spirv_pointer_to(spirv_writer *out, LLVMValueRef pointer, LLVMTypeRef pointee)
{
    return spirv_pointer_as(out, pointer, spirv_storage_of(out, pointer), pointee);
}

/* Global memory has the host's addresses, as generic pointers too. */
uint32_t spirv_address(spirv_writer *out, LLVMValueRef pointer, spirv_storage storage)
{
    if (spirv_storage_of(out, pointer) == STORAGE_CROSS_WORKGROUP)
        storage = STORAGE_CROSS_WORKGROUP;
    return SPIRV_COMPUTE(out, OP_CONVERT_PTR_TO_U, spirv_type(out, ir_i64),
                         spirv_pointer_as(out, pointer, storage, ir_i8));
}

static spirv_value step(spirv_writer *out, LLVMValueRef gep, spirv_value from, LLVMTypeRef unit,
                        uint32_t count)
{
    from.id = SPIRV_COMPUTE(
        out, LLVMIsInBounds(gep) ? OP_IN_BOUNDS_PTR_ACCESS_CHAIN : OP_PTR_ACCESS_CHAIN,
        spirv_pointer_type(out, from.storage, unit), retype(out, from, unit), count);
    from.pointee = unit;
    return from;
}

static spirv_value step_by_bytes(spirv_writer *out, LLVMValueRef gep, spirv_value from,
                                 int64_t bytes)
{
    LLVMTypeRef unit = spirv_unit(out, from.pointee);
    int64_t size = (int64_t)ir_size_of(out->module, unit);
    if (bytes % size != 0) {
        unit = ir_i8;
        size = 1;
    }
    uint32_t count = spirv_constant(out, ir_int(ir_i64, (uint64_t)(bytes / size)));
    return bytes == 0 ? from : step(out, gep, from, unit, count);
}

static spirv_value step_by_elements(spirv_writer *out, LLVMValueRef gep, spirv_value from,
                                    LLVMTypeRef element, LLVMValueRef index)
{
    size_t size = ir_size_of(out->module, element);
    if (LLVMIsAConstantInt(index))
        return step_by_bytes(out, gep, from,
                             (int64_t)((uint64_t)LLVMConstIntGetSExtValue(index) * size));
    LLVMTypeRef unit = spirv_unit(out, element);
    uint32_t wide = spirv_type(out, ir_i64), count = spirv_value_of(out, index).id;
    if (LLVMTypeOf(index) != ir_i64)
        count = SPIRV_COMPUTE(out, OP_S_CONVERT, wide, count);
    size_t units = size / ir_size_of(out->module, unit);
    if (units != 1)
        count =
            SPIRV_COMPUTE(out, OP_I_MUL, wide, count, spirv_constant(out, ir_int(ir_i64, units)));
    return step(out, gep, from, unit, count);
}

spirv_value spirv_write_offset(spirv_writer *out, LLVMValueRef gep)
{
    spirv_value at = spirv_value_of(out, LLVMGetOperand(gep, 0));
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
            at = step_by_bytes(out, gep, at, (int64_t)ir_offset_of(out->module, type, field));
            type = LLVMStructGetTypeAtIndex(type, field);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            at = step_by_elements(out, gep, at, type, index);
        }
    }
    return at;
}

// NOLINTEND(misc-no-recursion)
