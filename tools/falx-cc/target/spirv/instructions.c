/* Writes the instructions of a lowered kernel, nearly one for one. */
#include "target/spirv/writer.h"

#include "support/memory.h"

#include <string.h>

enum {
    ACCESS_VOLATILE = 1,
    ACCESS_ALIGNED = 2
};

// NOLINTBEGIN(misc-no-recursion): as deep as a constant expression.

static bool is_pointer(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

LLVMOpcode spirv_opcode_of(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

uint32_t spirv_type_of(spirv_writer *out, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    out->capabilities[CAPABILITY_FLOAT16] |=
        LLVMGetTypeKind(ir_component_type(type)) == LLVMHalfTypeKind;
    return is_pointer(value) ? spirv_pointer_type(out, spirv_storage_of(out, value), ir_i8)
                             : spirv_type(out, type);
}

static spirv_value named(spirv_writer *out, LLVMValueRef value, uint32_t id)
{
    if (!is_pointer(value))
        return (spirv_value){id};
    return (spirv_value){id, true, spirv_storage_of(out, value), ir_i8};
}

void spirv_define(spirv_writer *out, LLVMValueRef value, uint32_t id)
{
    *spirv_record(out, value, 0) = named(out, value, id);
}

static uint32_t operand(spirv_writer *out, LLVMValueRef user, unsigned index)
{
    return spirv_value_of(out, LLVMGetOperand(user, index)).id;
}

uint32_t spirv_choice_for(spirv_writer *out, LLVMValueRef user, LLVMValueRef value)
{
    return is_pointer(value) ? spirv_pointer_as(out, value, spirv_storage_of(out, user), ir_i8)
                             : spirv_value_of(out, value).id;
}

/* ---- Arithmetic ---- */

static enum spirv_opcode comparison_of(LLVMValueRef comparison)
{
    static const enum spirv_opcode integers[] = {
        OP_I_EQUAL,      OP_I_NOT_EQUAL, OP_U_GREATER,       OP_U_GREATER_EQUAL, OP_U_LESS,
        OP_U_LESS_EQUAL, OP_S_GREATER,   OP_S_GREATER_EQUAL, OP_S_LESS,          OP_S_LESS_EQUAL};
    static const enum spirv_opcode reals[] = {
        [LLVMRealOEQ] = OP_F_EQUAL,         [LLVMRealOGT] = OP_F_GREATER,
        [LLVMRealOGE] = OP_F_GREATER_EQUAL, [LLVMRealOLT] = OP_F_LESS,
        [LLVMRealOLE] = OP_F_LESS_EQUAL,    [LLVMRealONE] = OP_F_NOT_EQUAL,
        [LLVMRealORD] = OP_ORDERED,         [LLVMRealUNO] = OP_UNORDERED};
    if (LLVMIsAICmpInst(comparison))
        return integers[LLVMGetICmpPredicate(comparison) - LLVMIntEQ];
    LLVMRealPredicate predicate = LLVMGetFCmpPredicate(comparison);
    return predicate <= LLVMRealUNO ? reals[predicate] : reals[predicate - LLVMRealUNO] + 1;
}

/* 0 if there is none that takes the same operands. */
static enum spirv_opcode counterpart_of(LLVMValueRef value)
{
    // clang-format off
    static const enum spirv_opcode opcodes[] = {
        [LLVMAdd] = OP_I_ADD, [LLVMSub] = OP_I_SUB, [LLVMMul] = OP_I_MUL,
        [LLVMUDiv] = OP_U_DIV, [LLVMSDiv] = OP_S_DIV, [LLVMURem] = OP_U_MOD, [LLVMSRem] = OP_S_REM,
        [LLVMFAdd] = OP_F_ADD, [LLVMFSub] = OP_F_SUB, [LLVMFMul] = OP_F_MUL,
        [LLVMFDiv] = OP_F_DIV, [LLVMFRem] = OP_F_REM, [LLVMFNeg] = OP_F_NEGATE,
        [LLVMShl] = OP_SHIFT_LEFT, [LLVMLShr] = OP_SHIFT_RIGHT_LOGICAL,
        [LLVMAShr] = OP_SHIFT_RIGHT_ARITHMETIC,
        [LLVMAnd] = OP_BITWISE_AND, [LLVMOr] = OP_BITWISE_OR, [LLVMXor] = OP_BITWISE_XOR,
        [LLVMTrunc] = OP_U_CONVERT, [LLVMZExt] = OP_U_CONVERT, [LLVMSExt] = OP_S_CONVERT,
        [LLVMFPToUI] = OP_CONVERT_F_TO_U, [LLVMFPToSI] = OP_CONVERT_F_TO_S,
        [LLVMUIToFP] = OP_CONVERT_U_TO_F, [LLVMSIToFP] = OP_CONVERT_S_TO_F,
        [LLVMFPTrunc] = OP_F_CONVERT, [LLVMFPExt] = OP_F_CONVERT,
        [LLVMIntToPtr] = OP_CONVERT_U_TO_PTR, [LLVMBitCast] = OP_BITCAST};
    // clang-format on
    LLVMOpcode opcode = spirv_opcode_of(value);
    if (opcode == LLVMICmp || opcode == LLVMFCmp)
        return comparison_of(value);
    if (LLVMTypeOf(value) == ir_i1 && opcode >= LLVMAnd && opcode <= LLVMXor)
        return opcode == LLVMAnd  ? OP_LOGICAL_AND
               : opcode == LLVMOr ? OP_LOGICAL_OR
                                  : OP_LOGICAL_NOT_EQUAL;
    return (size_t)opcode < FX_COUNT(opcodes) ? opcodes[opcode] : 0;
}

static bool forbids_contraction(LLVMValueRef sum)
{
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef term = LLVMGetOperand(sum, i);
        if (LLVMGetInstructionOpcode(term) == LLVMFMul &&
            !(LLVMGetFastMathFlags(sum) & LLVMGetFastMathFlags(term) & LLVMFastMathAllowContract))
            return true;
    }
    return false;
}

/* SPIR-V's first four flags are LLVM's second to fifth, and its fifth allows everything. */
static void note_fast_maths(spirv_writer *out, LLVMValueRef operation, uint32_t id)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(operation);
    LLVMFastMathFlags flags = LLVMGetFastMathFlags(operation);
    uint32_t mode = (flags >> 1 & 0xf) | (flags == LLVMFastMathAll ? 0x10 : 0);
    if (mode)
        SPIRV_WRITE(&out->decorations, OP_DECORATE, id, DECORATION_FAST_MATH, mode);
    if (opcode == LLVMFAdd || opcode == LLVMFSub)
        out->must_not_contract |= forbids_contraction(operation);
}

/* Pointers are compared in their own storage if they share it. */
static uint32_t number_for(spirv_writer *out, LLVMValueRef user, unsigned index)
{
    LLVMValueRef value = LLVMGetOperand(user, index);
    if (!is_pointer(value))
        return operand(out, user, index);
    LLVMValueRef other = LLVMGetOperand(user, 1 - index);
    spirv_storage storage = spirv_storage_of(out, ir_is_null(value) ? other : value);
    if (!ir_is_null(other) && storage != spirv_storage_of(out, other))
        storage = STORAGE_GENERIC;
    return spirv_address(out, value, storage);
}

static uint32_t write_arithmetic(spirv_writer *out, LLVMValueRef value)
{
    enum spirv_opcode opcode = counterpart_of(value);
    if (opcode == 0)
        spirv_refuse(out->instruction, CC_FORMAT("LLVM's '%s'", LLVMPrintValueToString(value)));
    uint32_t words[3] = {spirv_type_of(out, value)};
    unsigned count = ir_operand_count(value);
    for (unsigned i = 0; i < count; i++)
        words[1 + i] = number_for(out, value, i);
    uint32_t id = spirv_compute(out, opcode, words, (1 + count) * sizeof *words);
    if (LLVMIsABinaryOperator(value) && LLVMCanValueUseFastMathFlags(value))
        note_fast_maths(out, value, id);
    return id;
}

static uint32_t write_address(spirv_writer *out, LLVMValueRef cast)
{
    LLVMValueRef pointer = LLVMGetOperand(cast, 0);
    uint32_t id = spirv_address(out, pointer, spirv_storage_of_type(out, LLVMTypeOf(pointer)));
    return LLVMTypeOf(cast) == ir_i64
               ? id
               : SPIRV_COMPUTE(out, OP_U_CONVERT, spirv_type_of(out, cast), id);
}

static uint32_t write_select(spirv_writer *out, LLVMValueRef select)
{
    uint32_t words[4] = {spirv_type_of(out, select), operand(out, select, 0)};
    for (unsigned i = 1; i <= 2; i++)
        words[1 + i] = spirv_choice_for(out, select, LLVMGetOperand(select, i));
    return spirv_compute(out, OP_SELECT, words, sizeof words);
}

/* ---- Memory ---- */

static uint32_t access_flags(bool is_volatile)
{
    return ACCESS_ALIGNED | (is_volatile ? ACCESS_VOLATILE : 0);
}

static uint32_t write_load(spirv_writer *out, LLVMValueRef load)
{
    LLVMValueRef address = ir_address(load);
    /* Such a pointer comes from the host or from another work-item, so it is not a private one. */
    if (LLVMTypeOf(load) == LLVMPointerTypeInContext(ir_context, 0) &&
        spirv_storage_of(out, address) != STORAGE_FUNCTION)
        out->needed.flat = STORAGE_GENERIC;
    uint32_t pointer = spirv_pointer_to(out, address, LLVMTypeOf(load));
    return SPIRV_COMPUTE(out, OP_LOAD, spirv_type_of(out, load), pointer,
                         access_flags(LLVMGetVolatile(load)), LLVMGetAlignment(load));
}

static void write_store(spirv_writer *out, LLVMValueRef store)
{
    LLVMValueRef value = LLVMGetOperand(store, 0);
    LLVMTypeRef type = LLVMTypeOf(value);
    uint32_t stored = is_pointer(value)
                          ? spirv_pointer_as(out, value, spirv_storage_of_type(out, type), ir_i8)
                          : operand(out, store, 0);
    SPIRV_WRITE(&out->code, OP_STORE, spirv_pointer_to(out, ir_address(store), type), stored,
                access_flags(LLVMGetVolatile(store)), LLVMGetAlignment(store));
}

static void write_copy(spirv_writer *out, LLVMValueRef call)
{
    uint32_t to = spirv_pointer_to(out, LLVMGetOperand(call, 0), ir_i8);
    uint32_t from = spirv_pointer_to(out, LLVMGetOperand(call, 1), ir_i8);
    size_t alignment = fx_min(ir_alignment_of_operand(call, 0), ir_alignment_of_operand(call, 1));
    SPIRV_WRITE(&out->code, OP_COPY_MEMORY_SIZED, to, from, operand(out, call, 2),
                access_flags(!LLVMIsNull(LLVMGetOperand(call, 3))), (uint32_t)alignment);
}

/* ---- SPIR-V's own instructions ---- */

static void note_capabilities(spirv_writer *out, LLVMValueRef call, uint32_t opcode)
{
    bool *has = out->capabilities;
    has[CAPABILITY_INT64_ATOMICS] |= spirv_pointee(call, 1) == ir_i64;
    has[CAPABILITY_GROUP_NON_UNIFORM_BALLOT] |= opcode == OP_GROUP_NON_UNIFORM_BALLOT;
    has[CAPABILITY_GROUP_NON_UNIFORM_SHUFFLE] |= opcode == OP_GROUP_NON_UNIFORM_SHUFFLE;
}

static uint32_t write_call(spirv_writer *out, LLVMValueRef call)
{
    const char *callee = ir_callee_name(call);
    bool is_extended = strcmp(callee, SPIRV_EXTENDED) == 0;
    bool is_built_in = strcmp(callee, SPIRV_BUILT_IN) == 0;
    if (!is_extended && !is_built_in && strcmp(callee, SPIRV_OPERATION) != 0)
        spirv_refuse(call, *callee ? CC_FORMAT("a call of '%s'", callee) : "inline assembly");
    uint32_t number = spirv_constant_operand(call, 0), type = spirv_type_of(out, call);
    if (is_built_in)
        return SPIRV_COMPUTE(out, OP_LOAD, type,
                             spirv_built_in_variable(out, number, LLVMTypeOf(call)));
    uint32_t *words = CC_NEW(ir_operand_count(call) + 2, uint32_t), *end = words;
    *end++ = type;
    if (is_extended) {
        *end++ = out->extended_set;
        *end++ = number;
    } else {
        note_capabilities(out, call, number);
    }
    for (unsigned i = 1; i < ir_operand_count(call); i++) {
        LLVMTypeRef pointee = spirv_pointee(call, i);
        *end++ = is_pointer(LLVMGetOperand(call, i))
                     ? spirv_pointer_to(out, LLVMGetOperand(call, i), pointee ? pointee : ir_i8)
                     : operand(out, call, i);
    }
    size_t bytes = (size_t)(end - words) * sizeof *words;
    if (LLVMTypeOf(call) != ir_void)
        return spirv_compute(out, is_extended ? OP_EXT_INST : number, words, bytes);
    spirv_write(&out->code, number, words + 1, bytes - sizeof *words);
    return 0;
}

/* ---- Any value ---- */

static uint32_t write_result(spirv_writer *out, LLVMValueRef value)
{
    switch (spirv_opcode_of(value)) {
    case LLVMLoad: return write_load(out, value);
    case LLVMCall: return write_call(out, value);
    case LLVMSelect: return write_select(out, value);
    case LLVMPtrToInt: return write_address(out, value);
    case LLVMFreeze:
    case LLVMAddrSpaceCast: return spirv_choice_for(out, value, LLVMGetOperand(value, 0));
    case LLVMExtractElement:
        return SPIRV_COMPUTE(out, OP_COMPOSITE_EXTRACT, spirv_type_of(out, value),
                             operand(out, value, 0), spirv_constant_operand(value, 1));
    case LLVMInsertElement: {
        uint32_t vector = operand(out, value, 0), component = operand(out, value, 1);
        return SPIRV_COMPUTE(out, OP_COMPOSITE_INSERT, spirv_type_of(out, value), component, vector,
                             spirv_constant_operand(value, 2));
    }
    default: return write_arithmetic(out, value);
    }
}

static spirv_value write_value(spirv_writer *out, LLVMValueRef value)
{
    if (spirv_opcode_of(value) == LLVMGetElementPtr)
        return spirv_write_offset(out, value);
    return named(out, value, write_result(out, value));
}

static uint32_t write_constant_vector(spirv_writer *out, LLVMValueRef vector)
{
    uint32_t type = spirv_type_of(out, vector), id = spirv_null(out, type);
    for (unsigned i = 0; i < ir_component_count(LLVMTypeOf(vector)); i++) {
        LLVMValueRef component = LLVMGetAggregateElement(vector, i);
        if (!LLVMIsNull(component))
            id = SPIRV_COMPUTE(out, OP_COMPOSITE_INSERT, type, spirv_value_of(out, component).id,
                               id, i);
    }
    return id;
}

spirv_value spirv_value_of(spirv_writer *out, LLVMValueRef value)
{
    if (!LLVMIsAConstant(value))
        return *spirv_record(out, value, 0);
    if (LLVMIsAGlobalVariable(value))
        return spirv_variable(out, value, spirv_storage_of(out, value));
    uint32_t type = spirv_type_of(out, value);
    if (LLVMIsUndef(value) || (is_pointer(value) && ir_is_null(value)))
        return named(out, value, spirv_null(out, type));
    if (LLVMIsAConstantExpr(value))
        return write_value(out, value);
    if (is_pointer(value))
        spirv_refuse(out->instruction, "the address of a function");
    return named(out, value,
                 ir_is_vector(LLVMTypeOf(value)) ? write_constant_vector(out, value)
                                                 : spirv_constant(out, value));
}

// NOLINTEND(misc-no-recursion)

void spirv_write_instruction(spirv_writer *out, LLVMValueRef instruction)
{
    if (LLVMIsAStoreInst(instruction))
        write_store(out, instruction);
    else if (LLVMIsAMemCpyInst(instruction))
        write_copy(out, instruction);
    else
        *spirv_record(out, instruction, 0) = write_value(out, instruction);
}
