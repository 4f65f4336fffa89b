/* Finds the address spaces that generic pointers point into. A CPU has no instruction that tells,
 * so to_global and its kin get an answer that follows the pointer from where it was made. */
#include "lower/lower.h"

#include "builtins/requests.h"
#include "ir/ir.h"
#include "support/errors.h"
#include "support/memory.h"

#include <llvm-c/Support.h>
#include <string.h>

typedef struct tracing {
    LLVMValueRef body;
    const fx_signature *kernel;
    ir_values variables;    /* the private and local ones */
    ir_values phis, spaces; /* those met so far, and the answer for each */
} tracing;

static LLVMTypeRef struct_passed_as(LLVMValueRef body, unsigned param)
{
    LLVMAttributeRef by_value = ir_find_attribute(body, param + 1, "byval");
    return by_value ? LLVMGetTypeAttributeValue(by_value) : NULL;
}

static LLVMValueRef note_if_local(LLVMValueRef variable, void *list)
{
    if (ir_is_local_pointer(LLVMTypeOf(variable)))
        ir_values_add(list, variable);
    return variable;
}

static LLVMValueRef if_within(const tracing *in, LLVMValueRef pointer, LLVMValueRef variable,
                              LLVMTypeRef type, LLVMValueRef otherwise)
{
    LLVMValueRef start = LLVMBuildPointerCast(ir_builder, variable, LLVMTypeOf(pointer), "");
    LLVMValueRef offset =
        LLVMBuildSub(ir_builder, LLVMBuildPtrToInt(ir_builder, pointer, ir_i64, ""),
                     LLVMBuildPtrToInt(ir_builder, start, ir_i64, ""), "");
    LLVMValueRef size = ir_int(ir_i64, ir_size_of(LLVMGetGlobalParent(in->body), type));
    bool is_local = ir_is_local_pointer(LLVMTypeOf(variable));
    return LLVMBuildSelect(ir_builder, LLVMBuildICmp(ir_builder, LLVMIntULT, offset, size, ""),
                           ir_int(ir_i32, is_local ? CC_SPACE_LOCAL : CC_SPACE_PRIVATE), otherwise,
                           "");
}

/* For a pointer that comes from memory or from an integer. */
static LLVMValueRef search_variables(const tracing *in, LLVMValueRef pointer)
{
    LLVMValueRef space = ir_int(ir_i32, CC_SPACE_GLOBAL);
    LLVMPositionBuilderBefore(ir_builder, LLVMGetNextInstruction(pointer));
    for (unsigned i = 0; i < in->kernel->param_count; i++) {
        if (in->kernel->params[i].info.kind == FALX_PARAM_LOCAL)
            cc_reject("kernel '%s' asks for the address space of a pointer that was kept in "
                      "memory, which may point into the parameter '%s' of unknown size; declare "
                      "that local array in the kernel",
                      in->kernel->name, in->kernel->params[i].info.name);
        if (struct_passed_as(in->body, i))
            space = if_within(in, pointer, LLVMGetParam(in->body, i), struct_passed_as(in->body, i),
                              space);
    }
    for (size_t i = 0; i < in->variables.count; i++) {
        LLVMValueRef variable = in->variables.at[i];
        space = if_within(in, pointer, variable,
                          LLVMIsAAllocaInst(variable) ? LLVMGetAllocatedType(variable)
                                                      : LLVMGlobalGetValueType(variable),
                          space);
    }
    return space;
}

static LLVMValueRef trace(tracing *in, LLVMValueRef pointer);

// NOLINTNEXTLINE(misc-no-recursion): each phi is entered once.
static LLVMValueRef trace_phi(tracing *in, LLVMValueRef phi)
{
    for (size_t i = 0; i < in->phis.count; i++)
        if (in->phis.at[i] == phi)
            return in->spaces.at[i];
    LLVMPositionBuilderBefore(ir_builder, phi);
    LLVMValueRef space = LLVMBuildPhi(ir_builder, ir_i32, "");
    ir_values_add(&in->phis, phi);
    ir_values_add(&in->spaces, space);
    LLVMValueRef *incoming = CC_NEW(LLVMCountIncoming(phi), LLVMValueRef);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        /* A block that comes twice must give the same value. */
        unsigned first = 0;
        while (LLVMGetIncomingBlock(phi, first) != from)
            first++;
        incoming[i] = first < i ? incoming[first] : trace(in, LLVMGetIncomingValue(phi, i));
        LLVMAddIncoming(space, &incoming[i], &from, 1);
    }
    return space;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the chain of values that made the pointer.
static LLVMValueRef trace(tracing *in, LLVMValueRef pointer)
{
    if (ir_is_null(pointer) || LLVMIsAAllocaInst(pointer))
        return ir_int(ir_i32, CC_SPACE_PRIVATE);
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) != 0)
        return ir_int(ir_i32,
                      ir_is_local_pointer(LLVMTypeOf(pointer)) ? CC_SPACE_LOCAL : CC_SPACE_GLOBAL);
    if (strcmp(ir_callee_name(pointer), CC_BOUNDED) == 0)
        return trace(in, LLVMGetOperand(pointer, 0));
    if (!LLVMIsAInstruction(pointer) && !LLVMIsAConstantExpr(pointer))
        return ir_int(ir_i32, CC_SPACE_PRIVATE);
    switch (LLVMIsAConstantExpr(pointer) ? LLVMGetConstOpcode(pointer)
                                         : LLVMGetInstructionOpcode(pointer)) {
    case LLVMAddrSpaceCast:
    case LLVMGetElementPtr: return trace(in, LLVMGetOperand(pointer, 0));
    case LLVMPHI: return trace_phi(in, pointer);
    case LLVMSelect: {
        LLVMValueRef if_true = trace(in, LLVMGetOperand(pointer, 1));
        LLVMValueRef if_false = trace(in, LLVMGetOperand(pointer, 2));
        LLVMPositionBuilderBefore(ir_builder, pointer);
        return LLVMBuildSelect(ir_builder, LLVMGetOperand(pointer, 0), if_true, if_false, "");
    }
    default:
        return LLVMIsAConstant(pointer) ? ir_int(ir_i32, CC_SPACE_GLOBAL)
                                        : search_variables(in, pointer);
    }
}

void cc_lower_spaces(LLVMValueRef body, const fx_signature *kernel)
{
    ir_values calls = ir_calls_to(body, CC_SPACE_OF);
    if (calls.count == 0)
        return;
    tracing in = {body, kernel, ir_private_variables(body)};
    ir_map_variables(body, note_if_local, &in.variables);
    for (size_t i = 0; i < calls.count; i++)
        ir_replace(calls.at[i], trace(&in, LLVMGetOperand(calls.at[i], 0)));
}

void cc_infer_spaces(LLVMModuleRef module)
{
    static const char *const options[] = {"falx-cc", "-assume-default-is-flat-addrspace"};
    LLVMParseCommandLineOptions(FX_COUNT(options), options, "");
    ir_run_passes(module, NULL, "function(infer-address-spaces)");
}
