#include "ir/ir.h"

#include "support/memory.h"

#include <string.h>

const char *ir_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return name ? name : "";
}

void ir_rename(LLVMValueRef value, const char *name)
{
    LLVMSetValueName2(value, name, strlen(name));
}

size_t ir_size_of(LLVMModuleRef module, LLVMTypeRef type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
}

LLVMValueRef ir_int(LLVMTypeRef type, uint64_t value)
{
    return LLVMConstInt(type, value, false);
}

void ir_values_add(ir_values *list, LLVMValueRef value)
{
    if (list->count == 0 || fx_is_power_of_two(list->count)) {
        LLVMValueRef *larger = CC_NEW(fx_max(2 * list->count, 1), LLVMValueRef);
        for (size_t i = 0; i < list->count; i++)
            larger[i] = list->at[i];
        list->at = larger;
    }
    list->at[list->count++] = value;
}

bool ir_values_have(const ir_values *list, LLVMValueRef value)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i] == value)
            return true;
    return false;
}

ir_values ir_calls_to(LLVMValueRef function, const char *callee)
{
    ir_values list = {0};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            if (!callee || strcmp(ir_callee_name(at), callee) == 0)
                ir_values_add(&list, at);
    return list;
}

void ir_erase_calls(LLVMValueRef function, const char *callee)
{
    ir_values calls = ir_calls_to(function, callee);
    for (size_t i = 0; i < calls.count; i++)
        LLVMInstructionEraseFromParent(calls.at[i]);
}

ir_values ir_instructions(LLVMValueRef function)
{
    return ir_calls_to(function, NULL);
}

size_t ir_length_of(LLVMValueRef function)
{
    size_t length = 0;
    for (LLVMBasicBlockRef block = function ? LLVMGetFirstBasicBlock(function) : NULL; block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            length++;
    return length;
}

ir_values ir_users(LLVMValueRef value)
{
    ir_values list = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        ir_values_add(&list, LLVMGetUser(use));
    return list;
}

const char *ir_callee_name(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) ? ir_name(LLVMGetCalledValue(instruction)) : "";
}

bool ir_calls_body(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) && LLVMIsAFunction(LLVMGetCalledValue(instruction)) &&
           !LLVMIsDeclaration(LLVMGetCalledValue(instruction));
}

bool ir_calls_intrinsic(LLVMValueRef instruction, const char *name)
{
    LLVMValueRef callee = LLVMIsACallInst(instruction) ? LLVMGetCalledValue(instruction) : NULL;
    return callee && LLVMGetIntrinsicID(callee) != 0 &&
           LLVMGetIntrinsicID(callee) == LLVMLookupIntrinsicID(name, strlen(name));
}

bool ir_marks_lifetime(LLVMValueRef instruction)
{
    return ir_calls_intrinsic(instruction, "llvm.lifetime.start") ||
           ir_calls_intrinsic(instruction, "llvm.lifetime.end");
}

void ir_answer_calls(LLVMModuleRef module, const char *callee, uint64_t answer)
{
    LLVMValueRef question = LLVMGetNamedFunction(module, callee);
    ir_values calls = question ? ir_users(question) : (ir_values){0};
    for (size_t i = 0; i < calls.count; i++)
        ir_replace(calls.at[i], ir_int(LLVMTypeOf(calls.at[i]), answer));
}

unsigned ir_operand_count(LLVMValueRef instruction)
{
    return (unsigned)LLVMGetNumOperands(instruction) - (LLVMIsACallInst(instruction) != NULL);
}

bool ir_is_division(LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

bool ir_is_minimum_or_maximum(LLVMValueRef instruction)
{
    return ir_calls_intrinsic(instruction, "llvm.smin") ||
           ir_calls_intrinsic(instruction, "llvm.smax") ||
           ir_calls_intrinsic(instruction, "llvm.umin") ||
           ir_calls_intrinsic(instruction, "llvm.umax");
}

bool ir_is_access(LLVMValueRef instruction)
{
    return LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction);
}

LLVMTypeRef ir_accessed_type(LLVMValueRef access)
{
    return LLVMTypeOf(LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access);
}

LLVMValueRef ir_address(LLVMValueRef access)
{
    return LLVMGetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0);
}

bool ir_is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

LLVMTypeRef ir_component_type(LLVMTypeRef type)
{
    return ir_is_vector(type) ? LLVMGetElementType(type) : type;
}

unsigned ir_component_count(LLVMTypeRef type)
{
    return ir_is_vector(type) ? LLVMGetVectorSize(type) : 1;
}

unsigned ir_bits(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMPointerTypeKind   ? 64
           : kind == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type)
                                         : 0;
}

uint64_t ir_alignment_of_operand(LLVMValueRef call, unsigned operand)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("align", strlen("align"));
    LLVMAttributeRef given = LLVMGetCallSiteEnumAttribute(call, operand + 1, kind);
    return given ? LLVMGetEnumAttributeValue(given) : 1;
}

unsigned ir_metadata_kind(const char *name)
{
    return LLVMGetMDKindIDInContext(ir_context, name, (unsigned)strlen(name));
}

void ir_replace(LLVMValueRef instruction, LLVMValueRef with)
{
    LLVMReplaceAllUsesWith(instruction, with);
    LLVMInstructionEraseFromParent(instruction);
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef ir_attribute(const char *name, uint64_t value)
{
    return LLVMCreateEnumAttribute(ir_context, attribute_kind(name), value);
}

LLVMAttributeRef ir_type_attribute(const char *name, LLVMTypeRef type)
{
    return LLVMCreateTypeAttribute(ir_context, LLVMGetEnumAttributeKindForName(name, strlen(name)),
                                   type);
}

LLVMAttributeRef ir_find_attribute(LLVMValueRef function, LLVMAttributeIndex index,
                                   const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, index, attribute_kind(name));
}

void ir_add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    LLVMAddAttributeAtIndex(function, index, ir_attribute(name, 0));
}

void ir_add_text_attribute(LLVMValueRef function, const char *name, const char *value)
{
    LLVMAddTargetDependentFunctionAttr(function, name, value);
}

bool ir_has_text_attribute(LLVMValueRef function, const char *name)
{
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name,
                                         (unsigned)strlen(name));
}

void ir_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    if (attribute_kind(name) != 0)
        LLVMRemoveEnumAttributeAtIndex(function, index, attribute_kind(name));
    else
        LLVMRemoveStringAttributeAtIndex(function, index, name, (unsigned)strlen(name));
}

void ir_clear_attributes(LLVMValueRef function, LLVMAttributeIndex index)
{
    unsigned count = LLVMGetAttributeCountAtIndex(function, index);
    LLVMAttributeRef *attributes = CC_NEW(count, LLVMAttributeRef);
    LLVMGetAttributesAtIndex(function, index, attributes);
    for (unsigned i = 0; i < count; i++)
        if (!LLVMIsStringAttribute(attributes[i]))
            LLVMRemoveEnumAttributeAtIndex(function, index,
                                           LLVMGetEnumAttributeKind(attributes[i]));
}

void ir_mark_for_inlining(LLVMValueRef function)
{
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
}

void ir_keep_apart(LLVMValueRef function)
{
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
}

void ir_leave_unoptimised(LLVMValueRef function)
{
    ir_keep_apart(function);
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "optnone");
}

LLVMBasicBlockRef ir_start_block(LLVMValueRef function)
{
    if (!LLVMGetFirstBasicBlock(function))
        LLVMSetCurrentDebugLocation2(ir_builder, NULL);
    LLVMBasicBlockRef block = LLVMAppendBasicBlockInContext(ir_context, function, "");
    LLVMPositionBuilderAtEnd(ir_builder, block);
    return block;
}

void ir_position_at_start(LLVMValueRef function)
{
    LLVMPositionBuilderBefore(ir_builder,
                              LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
}

LLVMValueRef ir_call(LLVMValueRef function, LLVMValueRef *args, size_t count)
{
    return LLVMBuildCall2(ir_builder, LLVMGlobalGetValueType(function), function, args,
                          (unsigned)count, "");
}

static LLVMModuleRef module_being_built(void)
{
    return LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir_builder)));
}

LLVMValueRef ir_call_intrinsic(const char *name, LLVMTypeRef *types, size_t type_count,
                               LLVMValueRef *args, size_t count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    return ir_call(LLVMGetIntrinsicDeclaration(module_being_built(), id, types, type_count), args,
                   count);
}

LLVMValueRef ir_call_named(const char *name, LLVMTypeRef result, LLVMValueRef *args, size_t count)
{
    LLVMModuleRef module = module_being_built();
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (!function) {
        LLVMTypeRef *types = CC_NEW(count, LLVMTypeRef);
        for (size_t i = 0; i < count; i++)
            types[i] = LLVMTypeOf(args[i]);
        function =
            LLVMAddFunction(module, name, LLVMFunctionType(result, types, (unsigned)count, 0));
    }
    return ir_call(function, args, count);
}

LLVMValueRef ir_offset(LLVMValueRef pointer, LLVMValueRef bytes)
{
    return LLVMBuildInBoundsGEP2(ir_builder, ir_i8, pointer, &bytes, 1, "");
}

void ir_mark_invariant(LLVMValueRef load)
{
    LLVMSetMetadata(load, ir_metadata_kind("invariant.load"),
                    LLVMMetadataAsValue(ir_context, LLVMMDNodeInContext2(ir_context, NULL, 0)));
}

LLVMValueRef ir_load_invariant(LLVMTypeRef type, LLVMValueRef base, size_t offset)
{
    LLVMValueRef value =
        LLVMBuildLoad2(ir_builder, type, ir_offset(base, ir_int(ir_i64, offset)), "");
    ir_mark_invariant(value);
    return value;
}

LLVMValueRef ir_add(LLVMValueRef base, LLVMValueRef distance)
{
    if (LLVMGetTypeKind(ir_component_type(LLVMTypeOf(base))) == LLVMPointerTypeKind)
        return LLVMBuildGEP2(ir_builder, ir_i8, base, &distance, 1, "");
    return LLVMBuildAdd(ir_builder, base, distance, "");
}
