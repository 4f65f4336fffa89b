/* The target-neutral middle: from clang's output to one self-contained function for each kernel. */
#include "lower/lower.h"

#include "builtins/requests.h"
#include "ir/ir.h"
#include "ir/names.h"
#include "support/errors.h"

#include <string.h>

#define KEEP_WHOLE "falx.keep_whole"

/* In taking an array apart, LLVM would drop what lies outside it before a check has seen that. */
static void keep_arrays_whole(LLVMValueRef function)
{
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++)
        if (LLVMIsAAllocaInst(all.at[i]) &&
            LLVMGetTypeKind(LLVMGetAllocatedType(all.at[i])) == LLVMArrayTypeKind) {
            LLVMPositionBuilderBefore(ir_builder, LLVMGetNextInstruction(all.at[i]));
            ir_call_named(KEEP_WHOLE, ir_void, &all.at[i], 1);
        }
}

static void release_arrays(LLVMValueRef function)
{
    ir_erase_calls(function, KEEP_WHOLE);
}

static void neutralise(LLVMValueRef function, bool keeps_subroutines)
{
    cc_leave_front_end(function);
    if (LLVMIsDeclaration(function))
        return;
    if (!keeps_subroutines || !cc_is_subroutine(function))
        ir_mark_for_inlining(function);
    cc_relax_alignment(function);
}

static void check_call(const fx_signature *kernel, LLVMValueRef callee, bool is_ptx)
{
    if (LLVMIsAInlineAsm(callee) && is_ptx)
        return;
    if (LLVMIsAInlineAsm(callee))
        cc_reject("kernel '%s' has inline assembly, which only the target ptx takes; build for "
                  "that alone, or put the assembly under `if (__falx_is_ptx())`",
                  kernel->name);
    if (!LLVMIsAFunction(callee))
        cc_reject("kernel '%s' calls a function pointer, which is not supported", kernel->name);
    const char *symbol = ir_name(callee);
    if (LLVMGetIntrinsicID(callee) != 0 || strncmp(symbol, "falx.", strlen("falx.")) == 0)
        return;
    if (!LLVMIsDeclaration(callee))
        cc_reject("kernel '%s' calls '%s', which is recursive; OpenCL C forbids that", kernel->name,
                  cc_name_in_source(callee));
    cc_reject("kernel '%s' calls '%s', which is not defined", kernel->name,
              cc_name_in_source(callee));
}

static void check_self_contained(const cc_program *program, bool is_ptx)
{
    for (size_t k = 0; k < program->kernel_count; k++) {
        ir_values all = ir_instructions(cc_kernel_body(program->module, k));
        for (size_t i = 0; i < all.count; i++)
            if (LLVMIsACallInst(all.at[i]) && !cc_calls_subroutine(all.at[i]))
                check_call(&program->kernels[k], LLVMGetCalledValue(all.at[i]), is_ptx);
    }
    for (LLVMValueRef at = LLVMGetFirstGlobal(program->module); at; at = LLVMGetNextGlobal(at))
        if (LLVMIsDeclaration(at))
            cc_reject("'%s' is used but not defined", ir_name(at));
}

static void lower_structs(LLVMModuleRef module, bool is_for_gpu)
{
    bool has_pointers = is_for_gpu && cc_local_pointers_need_lowering(module);
    if (!has_pointers && !cc_returns_need_lowering(module))
        return;
    ir_run_passes(module, NULL, "always-inline,globaldce");
    ir_run_own_pass(module, cc_lower_returns);
    if (has_pointers) {
        ir_run_passes(module, NULL, "function(mem2reg)");
        ir_run_own_pass(module, cc_lower_local_pointers);
    }
}

void cc_flatten(const cc_program *program, cc_maths own_maths)
{
    LLVMModuleRef module = program->module;
    if (!program->is_sycl)
        ir_run_own_pass(module, cc_lower_divisions);
    if (program->debugging.checks)
        ir_run_own_pass(module, keep_arrays_whole);
    cc_link_builtins(module, own_maths);

    /* Before branches are folded, so that only PTX is left with the assembly that this guards. */
    ir_answer_calls(module, CC_IS_PTX, own_maths == CC_MATHS_PTX);
    cc_lower_restrict(module);
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        neutralise(at, own_maths == CC_MATHS_CPU || own_maths == CC_MATHS_PTX);
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        if (!LLVMIsDeclaration(at) && LLVMGetLinkage(at) != LLVMAppendingLinkage)
            LLVMSetLinkage(at, LLVMInternalLinkage);
    for (size_t k = 0; k < program->kernel_count; k++)
        LLVMSetLinkage(cc_kernel_body(module, k), LLVMExternalLinkage);

    bool has_scopes = LLVMGetNamedFunction(module, CC_SCOPED) != NULL;
    lower_structs(module, own_maths == CC_MATHS_COMMON || own_maths == CC_MATHS_PTX);
    ir_run_passes(module, NULL,
                  "function(sroa,instsimplify),always-inline,globaldce,"
                  "function(sroa,instsimplify,simplifycfg<no-speculate-blocks>),globaldce");
    if (program->debugging.checks)
        ir_run_own_pass(module, release_arrays);
    for (size_t k = 0; k < program->kernel_count; k++) {
        cc_lower_spaces(cc_kernel_body(module, k), &program->kernels[k]);
        cc_lower_group_scratch(cc_kernel_body(module, k), &program->kernels[k]);
    }
    ir_run_own_pass(module, cc_lower_atomics);
    /* SYCL's front end has done the rest. */
    if (!program->is_sycl || has_scopes)
        cc_infer_spaces(module);
    cc_lower_printf(program);
    check_self_contained(program, own_maths == CC_MATHS_PTX);
    cc_lower_data(module);
}
