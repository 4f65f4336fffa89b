/* Types, constants and variables, each declared at its first use with the capability that it needs.
 * Memory is declared as arrays of numbers, so that no driver's rules for layout matter. */
#include "target/spirv/writer.h"

#include "lower/lower.h"
#include "support/memory.h"

#include <string.h>

/* An instruction has at most 65,535 words, so longer data is an array of rows. */
#define ROW_LENGTH 8192

// NOLINTBEGIN(misc-no-recursion): types are made of types, and an array's has a constant.

static void declare_number(spirv_writer *out, LLVMTypeRef type, uint32_t id)
{
    static const enum spirv_capability needs[2][9] = {
        {[2] = CAPABILITY_FLOAT16_BUFFER, [4] = CAPABILITY_KERNEL, [8] = CAPABILITY_FLOAT64},
        {[1] = CAPABILITY_INT8,
         [2] = CAPABILITY_INT16,
         [4] = CAPABILITY_KERNEL,
         [8] = CAPABILITY_INT64}};
    if (!spirv_is_number(type))
        spirv_refuse(out->instruction, CC_FORMAT("LLVM's type '%s'", LLVMPrintTypeToString(type)));
    uint32_t bytes = (uint32_t)ir_size_of(out->module, type);
    bool is_integer = LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
    out->capabilities[needs[is_integer][bytes]] = true;
    if (is_integer)
        SPIRV_WRITE(&out->declarations, OP_TYPE_INT, id, 8 * bytes, false);
    else
        SPIRV_WRITE(&out->declarations, OP_TYPE_FLOAT, id, 8 * bytes);
}

static void declare_type(spirv_writer *out, LLVMTypeRef type, uint32_t id)
{
    fx_buffer *section = &out->declarations;
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (type == ir_void || type == ir_i1) {
        SPIRV_WRITE(section, type == ir_void ? OP_TYPE_VOID : OP_TYPE_BOOL, id);
    } else if (kind == LLVMVectorTypeKind) {
        out->capabilities[CAPABILITY_VECTOR16] |= ir_component_count(type) > 4;
        SPIRV_WRITE(section, OP_TYPE_VECTOR, id, spirv_type(out, ir_component_type(type)),
                    ir_component_count(type));
    } else if (kind == LLVMArrayTypeKind) {
        uint32_t element = spirv_type(out, LLVMGetElementType(type));
        SPIRV_WRITE(section, OP_TYPE_ARRAY, id, element,
                    spirv_constant(out, ir_int(ir_i64, ir_part_count(type))));
    } else if (kind == LLVMStructTypeKind && ir_part_count(type) == 1) {
        SPIRV_WRITE(section, OP_TYPE_STRUCT, id,
                    spirv_type(out, LLVMStructGetTypeAtIndex(type, 0)));
    } else {
        declare_number(out, type, id);
    }
}

uint32_t spirv_type(spirv_writer *out, LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return spirv_pointer_type(out, spirv_storage_of_type(out, type), ir_i8);
    spirv_value *known = spirv_record(out, type, 0);
    if (!known->id)
        declare_type(out, type, known->id = ++out->last_id);
    return known->id;
}

uint32_t spirv_pointer_type(spirv_writer *out, spirv_storage storage, LLVMTypeRef pointee)
{
    static const char pointers = 0;
    uint32_t target = spirv_type(out, pointee);
    spirv_value *known = spirv_record(out, &pointers, (uintptr_t)target << 8 | storage);
    if (!known->id) {
        known->id = ++out->last_id;
        out->capabilities[CAPABILITY_GENERIC_POINTER] |= storage == STORAGE_GENERIC;
        SPIRV_WRITE(&out->declarations, OP_TYPE_POINTER, known->id, storage, target);
    }
    return known->id;
}

uint32_t spirv_null(spirv_writer *out, uint32_t type)
{
    static const char nulls = 0;
    spirv_value *known = spirv_record(out, &nulls, type);
    if (!known->id) {
        known->id = ++out->last_id;
        SPIRV_WRITE(&out->declarations, OP_CONSTANT_NULL, type, known->id);
    }
    return known->id;
}

uint32_t spirv_constant(spirv_writer *out, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    spirv_value *known = spirv_record(out, value, 0);
    if (known->id)
        return known->id;
    uint32_t words[4] = {spirv_type(out, type)};
    words[1] = known->id = ++out->last_id;
    if (type == ir_i1) {
        SPIRV_WRITE(&out->declarations, LLVMIsNull(value) ? OP_CONSTANT_FALSE : OP_CONSTANT_TRUE,
                    words[0], words[1]);
        return known->id;
    }
    unsigned bits = 8 * (unsigned)ir_size_of(out->module, type);
    uint64_t number =
        LLVMConstIntGetZExtValue(LLVMConstBitCast(value, LLVMIntTypeInContext(ir_context, bits)));
    words[2] = (uint32_t)number;
    words[3] = (uint32_t)(number >> 32);
    spirv_write(&out->declarations, OP_CONSTANT, words, bits > 32 ? 16 : 12);
    return known->id;
}

static uint32_t declare_data(spirv_writer *out, LLVMTypeRef type, const char *bytes)
{
    size_t size = ir_size_of(out->module, type);
    if (LLVMGetTypeKind(type) != LLVMArrayTypeKind) {
        uint64_t number = 0;
        memcpy(&number, bytes, size);
        return spirv_constant(out, ir_int(type, number));
    }
    fx_buffer words = {0};
    uint32_t id = ++out->last_id;
    size_t count = ir_part_count(type);
    spirv_add_word(&words, spirv_type(out, type));
    spirv_add_word(&words, id);
    for (size_t i = 0; i < count; i++)
        spirv_add_word(&words,
                       declare_data(out, LLVMGetElementType(type), bytes + size / count * i));
    spirv_write_list(&out->declarations, OP_CONSTANT_COMPOSITE, &words);
    return id;
}

// NOLINTEND(misc-no-recursion)

/* Drivers keep a private array in registers more readily if it has its true elements. */
LLVMTypeRef spirv_unit(spirv_writer *out, LLVMTypeRef type)
{
    LLVMTypeRef first = type;
    while (ir_part_count(first) > 0)
        first = LLVMGetTypeKind(first) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(first, 0)
                                                             : LLVMGetElementType(first);
    size_t multiples = ir_size_of(out->module, type) | sizeof(uint64_t);
    if (spirv_is_number(first) && multiples % ir_size_of(out->module, first) == 0)
        return first;
    return LLVMIntTypeInContext(ir_context, 8 * (unsigned)(multiples & -multiples));
}

static LLVMTypeRef array_for(spirv_writer *out, size_t bytes, LLVMTypeRef unit)
{
    return LLVMArrayType2(unit, fx_max(fx_divide_up(bytes, ir_size_of(out->module, unit)), 1));
}

/* data.c has kernels fill them in. */
static uint64_t leave_out_address(LLVMValueRef address, void *context)
{
    (void)address;
    (void)context;
    return 0;
}

static uint32_t declare_initialiser(spirv_writer *out, LLVMValueRef variable, LLVMTypeRef *type)
{
    size_t size = ir_size_of(out->module, *type);
    size_t unit_bytes = ir_size_of(out->module, LLVMGetElementType(*type));
    LLVMTypeRef unit = LLVMIntTypeInContext(ir_context, 8 * (unsigned)unit_bytes);
    *type = array_for(out, size,
                      size > ROW_LENGTH * unit_bytes ? LLVMArrayType2(unit, ROW_LENGTH) : unit);
    char *bytes = CC_NEW(ir_size_of(out->module, *type), char);
    cc_write_data(variable, bytes, leave_out_address, NULL);
    return declare_data(out, *type, bytes);
}

static void declare_shared(spirv_writer *out, LLVMValueRef variable, spirv_value *as)
{
    uint32_t words[4] = {0, as->id, as->storage};
    bool is_local = as->storage == STORAGE_WORKGROUP;
    if (!is_local)
        words[3] = declare_initialiser(out, variable, &as->pointee);
    words[0] = spirv_pointer_type(out, as->storage, as->pointee);
    spirv_write(&out->declarations, OP_VARIABLE, words, is_local ? 12 : 16);
    if (LLVMIsGlobalConstant(variable))
        SPIRV_WRITE(&out->decorations, OP_DECORATE, as->id, DECORATION_CONSTANT);
    else if (as->storage == STORAGE_UNIFORM_CONSTANT)
        out->needed.constant = STORAGE_CROSS_WORKGROUP;
}

static size_t size_of_private(spirv_writer *out, LLVMValueRef variable)
{
    LLVMValueRef count = LLVMGetOperand(variable, 0);
    if (!LLVMIsAConstantInt(count))
        spirv_refuse(variable, "a private array whose size is not constant");
    return LLVMConstIntGetZExtValue(count) *
           ir_size_of(out->module, LLVMGetAllocatedType(variable));
}

spirv_value spirv_variable(spirv_writer *out, LLVMValueRef variable, spirv_storage storage)
{
    spirv_value *known = spirv_record(out, variable, 0);
    if (known->id)
        return *known;
    bool is_private = LLVMIsAAllocaInst(variable);
    LLVMTypeRef type =
        is_private ? LLVMGetAllocatedType(variable) : LLVMGlobalGetValueType(variable);
    size_t size = is_private ? size_of_private(out, variable) : ir_size_of(out->module, type);
    *known =
        (spirv_value){++out->last_id, true, storage, array_for(out, size, spirv_unit(out, type))};
    if (is_private)
        SPIRV_WRITE(&out->code, OP_VARIABLE, spirv_pointer_type(out, storage, known->pointee),
                    known->id, storage);
    else
        declare_shared(out, variable, known);
    unsigned alignment = LLVMGetAlignment(variable);
    if (alignment == 0)
        alignment = LLVMPreferredAlignmentOfGlobal(LLVMGetModuleDataLayout(out->module), variable);
    SPIRV_WRITE(&out->decorations, OP_DECORATE, known->id, DECORATION_ALIGNMENT, alignment);
    return *known;
}

uint32_t spirv_built_in_variable(spirv_writer *out, enum spirv_built_in which, LLVMTypeRef type)
{
    spirv_value *known = spirv_record(out, &out->inputs, which);
    if (!known->id) {
        known->id = ++out->last_id;
        SPIRV_WRITE(&out->declarations, OP_VARIABLE, spirv_pointer_type(out, STORAGE_INPUT, type),
                    known->id, STORAGE_INPUT);
        SPIRV_WRITE(&out->decorations, OP_DECORATE, known->id, DECORATION_BUILT_IN, which);
        SPIRV_WRITE(&out->decorations, OP_DECORATE, known->id, DECORATION_CONSTANT);
        spirv_add_word(&out->inputs, known->id);
    }
    return known->id;
}
