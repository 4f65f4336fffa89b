#include "target/spirv/parts.h"

#include "support/memory.h"

#include <assert.h>
#include <string.h>

#define WHOLE "falx.whole"

static const splitter *active;

static size_t count_of(LLVMTypeRef type)
{
    return active->splits(type) ? active->count(type) : 1;
}

static LLVMTypeRef type_of_part(LLVMTypeRef type, unsigned part)
{
    return active->splits(type) ? active->part_type(type, part) : type;
}

static LLVMValueRef part_of(LLVMValueRef value, unsigned part)
{
    if (!active->splits(LLVMTypeOf(value)))
        return value;
    return strcmp(ir_callee_name(value), WHOLE) == 0 ? LLVMGetOperand(value, part)
                                                     : active->extract(value, part);
}

ir_values parts_of_value(LLVMValueRef value)
{
    ir_values parts = {0};
    for (unsigned i = 0; i < count_of(LLVMTypeOf(value)); i++)
        ir_values_add(&parts, part_of(value, i));
    return parts;
}

static LLVMValueRef join(LLVMTypeRef type, ir_values parts)
{
    assert(parts.count > 0);
    return active->splits(type) ? spirv_call(WHOLE, type, parts.at, parts.count) : parts.at[0];
}

void parts_replace(LLVMValueRef instruction, ir_values parts)
{
    ir_replace(instruction, join(LLVMTypeOf(instruction), parts));
}

/* Each component of a vector function has its own place for the second result. */
static LLVMValueRef repeat_call(LLVMValueRef call, LLVMTypeRef type, LLVMValueRef *args,
                                unsigned part)
{
    unsigned last = ir_operand_count(call) - 1;
    LLVMTypeRef pointee = spirv_pointee(call, last);
    if (pointee)
        args[last] =
            ir_offset(args[last], ir_int(ir_i64, part * ir_size_of(spirv_module(), pointee)));
    LLVMValueRef again = spirv_call(ir_callee_name(call), type, args, last + 1);
    if (pointee)
        spirv_set_pointee(again, last, pointee);
    return again;
}

static LLVMValueRef repeat(LLVMValueRef model, LLVMValueRef *args, unsigned part)
{
    LLVMTypeRef type = type_of_part(LLVMTypeOf(model), part);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(model);
    switch (opcode) {
    case LLVMICmp: return spirv_compare(LLVMGetICmpPredicate(model), args[0], args[1]);
    case LLVMFCmp:
        return LLVMBuildFCmp(ir_builder, LLVMGetFCmpPredicate(model), args[0], args[1], "");
    case LLVMSelect: return spirv_select(args[0], args[1], args[2]);
    case LLVMFreeze: return LLVMBuildFreeze(ir_builder, args[0], "");
    case LLVMFNeg: return LLVMBuildFNeg(ir_builder, args[0], "");
    case LLVMCall: return repeat_call(model, type, args, part);
    case LLVMGetElementPtr:
        return LLVMBuildGEP2(ir_builder, LLVMGetGEPSourceElementType(model), args[0], args + 1,
                             ir_operand_count(model) - 1, "");
    default: break;
    }
    if (LLVMIsACastInst(model))
        return LLVMBuildCast(ir_builder, opcode, args[0], type, "");
    if (!LLVMIsABinaryOperator(model))
        spirv_refuse(model, CC_FORMAT("LLVM's instruction '%s'", LLVMPrintValueToString(model)));
    LLVMValueRef result = spirv_binary(opcode, args[0], args[1]);
    if (LLVMIsAInstruction(result) && LLVMCanValueUseFastMathFlags(result))
        LLVMSetFastMathFlags(result, LLVMGetFastMathFlags(model));
    return result;
}

void parts_split_evenly(LLVMValueRef instruction)
{
    ir_values parts = {0};
    for (unsigned part = 0; part < count_of(LLVMTypeOf(instruction)); part++) {
        LLVMValueRef *args = spirv_operands(instruction);
        for (unsigned i = 0; i < ir_operand_count(instruction); i++)
            args[i] = part_of(args[i], part);
        ir_values_add(&parts, repeat(instruction, args, part));
    }
    parts_replace(instruction, parts);
}

static LLVMValueRef address_at(LLVMValueRef access, size_t offset)
{
    return offset ? ir_offset(ir_address(access), ir_int(ir_i64, offset)) : ir_address(access);
}

static LLVMValueRef like(LLVMValueRef model, size_t offset, LLVMValueRef access)
{
    size_t multiples = LLVMGetAlignment(model) | offset;
    LLVMSetAlignment(access, (unsigned)(multiples & -multiples));
    LLVMSetVolatile(access, LLVMGetVolatile(model));
    return access;
}

LLVMValueRef parts_load(LLVMValueRef load, size_t offset, LLVMTypeRef type)
{
    return like(load, offset, LLVMBuildLoad2(ir_builder, type, address_at(load, offset), ""));
}

void parts_store(LLVMValueRef store, size_t offset, LLVMValueRef value)
{
    like(store, offset, LLVMBuildStore(ir_builder, value, address_at(store, offset)));
}

void parts_split_access(LLVMValueRef access)
{
    LLVMTypeRef type = ir_accessed_type(access);
    ir_values loaded = {0};
    for (unsigned i = 0; i < count_of(type); i++) {
        size_t offset = ir_offset_of(spirv_module(), type, i);
        if (LLVMIsALoadInst(access))
            ir_values_add(&loaded, parts_load(access, offset, type_of_part(type, i)));
        else
            parts_store(access, offset, part_of(LLVMGetOperand(access, 0), i));
    }
    if (LLVMIsALoadInst(access))
        parts_replace(access, loaded);
    else
        LLVMInstructionEraseFromParent(access);
}

/* Gives the placeholder. The old phi stays, as its values may not have been split yet. */
static LLVMValueRef start_phi(LLVMValueRef phi)
{
    LLVMTypeRef type = LLVMTypeOf(phi);
    ir_values parts = {0};
    for (unsigned i = 0; i < count_of(type); i++)
        ir_values_add(&parts, LLVMBuildPhi(ir_builder, type_of_part(type, i), ""));
    LLVMValueRef after = phi;
    while (LLVMIsAPHINode(after))
        after = LLVMGetNextInstruction(after);
    LLVMPositionBuilderBefore(ir_builder, after);
    LLVMValueRef whole = join(type, parts);
    LLVMReplaceAllUsesWith(phi, whole);
    return whole;
}

static void finish_phi(LLVMValueRef phi, LLVMValueRef whole)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMPositionBuilderBefore(ir_builder, LLVMGetBasicBlockTerminator(from));
        ir_values parts = parts_of_value(LLVMGetIncomingValue(phi, i));
        for (unsigned part = 0; part < parts.count; part++)
            LLVMAddIncoming(LLVMGetOperand(whole, part), &parts.at[part], &from, 1);
    }
    LLVMInstructionEraseFromParent(phi);
}

static bool is_concerned(LLVMValueRef instruction)
{
    for (unsigned i = 0; i < ir_operand_count(instruction); i++)
        if (active->splits(LLVMTypeOf(LLVMGetOperand(instruction, i))))
            return true;
    return active->splits(LLVMTypeOf(instruction));
}

/* A nested aggregate's placeholder is a part of the outer one's, or an operand of new code. It then
 * stays for the next round. */
static void remove_unused_placeholders(LLVMValueRef function)
{
    ir_values all = spirv_instructions(function);
    for (size_t i = all.count; i-- > 0;)
        if (strcmp(ir_callee_name(all.at[i]), WHOLE) == 0 && !LLVMGetFirstUse(all.at[i]))
            LLVMInstructionEraseFromParent(all.at[i]);
}

bool parts_split(LLVMValueRef function, const splitter *how)
{
    active = how;
    ir_values all = spirv_instructions(function), phis = {0}, wholes = {0};
    bool has_split = false;
    for (size_t i = 0; i < all.count; i++) {
        if (!is_concerned(all.at[i]) || strcmp(ir_callee_name(all.at[i]), WHOLE) == 0)
            continue;
        has_split = true;
        LLVMPositionBuilderBefore(ir_builder, all.at[i]);
        if (LLVMIsAPHINode(all.at[i])) {
            ir_values_add(&phis, all.at[i]);
            ir_values_add(&wholes, start_phi(all.at[i]));
        } else {
            how->split(all.at[i]);
        }
    }
    for (size_t i = 0; i < phis.count; i++)
        finish_phi(phis.at[i], wholes.at[i]);
    if (has_split)
        remove_unused_placeholders(function);
    return has_split;
}
