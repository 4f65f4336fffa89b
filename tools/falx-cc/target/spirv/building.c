/* What the passes build with. */
#include "target/spirv/lower.h"

#include "ir/flow.h"
#include "support/errors.h"
#include "support/memory.h"

#include <string.h>

LLVMModuleRef spirv_module(void)
{
    return LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir_builder)));
}

LLVMValueRef spirv_call(const char *callee, LLVMTypeRef result, LLVMValueRef *args, size_t count)
{
    LLVMValueRef function = LLVMGetNamedFunction(spirv_module(), callee);
    if (!function)
        function = LLVMAddFunction(spirv_module(), callee, LLVMFunctionType(ir_void, NULL, 0, 0));
    LLVMTypeRef *types = CC_NEW(count, LLVMTypeRef);
    for (size_t i = 0; i < count; i++)
        types[i] = LLVMTypeOf(args[i]);
    return LLVMBuildCall2(ir_builder, LLVMFunctionType(result, types, (unsigned)count, false),
                          function, args, (unsigned)count, "");
}

LLVMValueRef spirv_instruction(const char *kind, unsigned number, LLVMTypeRef result,
                               const LLVMValueRef *operands, size_t count)
{
    LLVMValueRef *args = CC_NEW(count + 1, LLVMValueRef);
    args[0] = ir_int(ir_i32, number);
    for (size_t i = 0; i < count; i++)
        args[i + 1] = operands[i];
    return spirv_call(kind, result, args, count + 1);
}

void spirv_set_pointee(LLVMValueRef call, unsigned argument, LLVMTypeRef type)
{
    LLVMAddCallSiteAttribute(call, argument + 1, ir_type_attribute("byref", type));
}

LLVMTypeRef spirv_pointee(LLVMValueRef call, unsigned argument)
{
    LLVMAttributeRef pointee = LLVMGetCallSiteEnumAttribute(
        call, argument + 1, LLVMGetEnumAttributeKindForName("byref", strlen("byref")));
    return pointee ? LLVMGetTypeAttributeValue(pointee) : NULL;
}

LLVMValueRef *spirv_operands(LLVMValueRef instruction)
{
    LLVMValueRef *operands = CC_NEW(ir_operand_count(instruction), LLVMValueRef);
    for (unsigned i = 0; i < ir_operand_count(instruction); i++)
        operands[i] = LLVMGetOperand(instruction, i);
    return operands;
}

unsigned spirv_constant_operand(LLVMValueRef instruction, unsigned index)
{
    LLVMValueRef operand = LLVMGetOperand(instruction, index);
    if (!LLVMIsAConstantInt(operand))
        cc_die(CC_EXIT_FAILED, "internal: a built-in function's argument is not constant");
    return (unsigned)LLVMConstIntGetZExtValue(operand);
}

bool spirv_is_number(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    unsigned bits = kind == LLVMIntegerTypeKind ? ir_bits(type) : 0;
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind ||
           (bits >= 8 && bits <= 64 && fx_is_power_of_two(bits));
}

LLVMTypeRef spirv_integers_like(LLVMTypeRef type, unsigned bits)
{
    LLVMTypeRef integer = LLVMIntTypeInContext(ir_context, bits);
    return ir_is_vector(type) ? LLVMVectorType(integer, ir_component_count(type)) : integer;
}

LLVMValueRef spirv_number(LLVMTypeRef type, uint64_t value)
{
    unsigned count = ir_component_count(type);
    LLVMValueRef *components = CC_NEW(count, LLVMValueRef);
    for (unsigned i = 0; i < count; i++)
        components[i] = ir_int(ir_component_type(type), value);
    return ir_is_vector(type) ? LLVMConstVector(components, count) : components[0];
}

LLVMValueRef spirv_compare(LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildICmp(ir_builder, predicate, a, b, "");
}

LLVMValueRef spirv_select(LLVMValueRef condition, LLVMValueRef then, LLVMValueRef otherwise)
{
    return LLVMBuildSelect(ir_builder, condition, then, otherwise, "");
}

LLVMValueRef spirv_binary(LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildBinOp(ir_builder, opcode, a, b, "");
}

LLVMValueRef spirv_binary_by(LLVMOpcode opcode, LLVMValueRef a, uint64_t b)
{
    return spirv_binary(opcode, a, spirv_number(LLVMTypeOf(a), b));
}

LLVMValueRef spirv_open_loop(LLVMValueRef before, LLVMValueRef first)
{
    LLVMBasicBlockRef entry = flow_split_before(before), loop = flow_split_before(before);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(loop));
    LLVMPositionBuilderAtEnd(ir_builder, loop);
    LLVMValueRef phi = LLVMBuildPhi(ir_builder, LLVMTypeOf(first), "");
    LLVMAddIncoming(phi, &first, &entry, 1);
    return phi;
}

LLVMValueRef spirv_counted_loop(LLVMValueRef before, LLVMValueRef count)
{
    LLVMValueRef counter = spirv_open_loop(before, LLVMConstNull(LLVMTypeOf(count)));
    LLVMBasicBlockRef after = LLVMGetInstructionParent(before);
    LLVMBasicBlockRef body = LLVMInsertBasicBlockInContext(ir_context, after, "");
    LLVMBuildCondBr(ir_builder, spirv_compare(LLVMIntULT, counter, count), body, after);
    LLVMPositionBuilderAtEnd(ir_builder, body);
    LLVMValueRef next = spirv_binary_by(LLVMAdd, counter, 1);
    LLVMAddIncoming(counter, &next, &body, 1);
    LLVMPositionBuilderBefore(ir_builder,
                              LLVMBuildBr(ir_builder, LLVMGetInstructionParent(counter)));
    return counter;
}

/* Any search meets a block's dominators first. This one takes a block as soon as it can, in the
 * function's own order, so that drivers get the layout of the source. */
ir_values spirv_blocks(LLVMValueRef function)
{
    flow_graph graph = flow_of(function);
    bool *is_reached = CC_NEW(graph.count, bool), *is_listed = CC_NEW(graph.count, bool);
    ir_values list = {0};
    is_reached[flow_number(&graph, LLVMGetEntryBasicBlock(function))] = true;
    for (size_t before = SIZE_MAX; before != list.count;) {
        before = list.count;
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block)) {
            size_t number = flow_number(&graph, block);
            if (!is_reached[number] || is_listed[number])
                continue;
            is_listed[number] = true;
            ir_values_add(&list, LLVMBasicBlockAsValue(block));
            LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
            for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
                is_reached[flow_number(&graph, LLVMGetSuccessor(branch, i))] = true;
        }
    }
    return list;
}

ir_values spirv_instructions(LLVMValueRef function)
{
    ir_values blocks = spirv_blocks(function), list = {0};
    for (size_t i = 0; i < blocks.count; i++)
        for (LLVMValueRef at = LLVMGetFirstInstruction(LLVMValueAsBasicBlock(blocks.at[i])); at;
             at = LLVMGetNextInstruction(at))
            ir_values_add(&list, at);
    return list;
}

void spirv_refuse(LLVMValueRef instruction, const char *what)
{
    cc_reject("kernel '%s' has %s, which the target spirv does not support",
              ir_name(LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction))), what);
}
