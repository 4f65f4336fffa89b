/* Runs the passes that make a program of a SYCL module. */
#include "frontend/sycl/sycl.h"

#include "debug/debug.h"
#include "frontend/sycl/references.h"
#include "ir/names.h"
#include "ir/placeholders.h"
#include "support/errors.h"
#include "support/memory.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Support.h>
#include <unistd.h>

#define TIDY "sroa,early-cse,simplifycfg<no-speculate-blocks>"

static void keep_only_kernels(LLVMModuleRef module)
{
    LLVMValueRef annotations = LLVMGetNamedGlobal(module, "llvm.global.annotations");
    if (annotations)
        LLVMDeleteGlobal(annotations);
    for (LLVMValueRef at = LLVMGetFirstGlobalAlias(module); at; at = LLVMGetNextGlobalAlias(at)) {
        LLVMReplaceAllUsesWith(at, LLVMAliasGetAliasee(at));
        LLVMSetLinkage(at, LLVMInternalLinkage);
    }
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at)) {
        LLVMSetComdat(at, NULL);
        if (!LLVMIsDeclaration(at))
            LLVMSetLinkage(at, LLVMInternalLinkage);
    }
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        LLVMSetComdat(at, NULL);
        if (LLVMIsDeclaration(at))
            continue;
        cc_leave_front_end(at);
        if (LLVMGetFunctionCallConv(at) == LLVMPTXKernelCallConv)
            LLVMSetLinkage(at, LLVMExternalLinkage);
        else
            ir_mark_for_inlining(at);
    }
    ir_run_passes(module, NULL, "globaldce");
}

static size_t count_calls_of_bodies(LLVMModuleRef module)
{
    size_t count = 0;
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        count += !LLVMIsDeclaration(at) && LLVMGetFirstUse(at) && !cc_is_subroutine(at);
    return count;
}

/* A call through a pointer, as of a function that is an argument, may become direct only once its
 * caller is inlined. */
static void inline_all(LLVMModuleRef module, bool keeps_subroutines)
{
    size_t before, left = SIZE_MAX;
    ir_run_passes(module, NULL, "function(lower-expect," TIDY ")");
    if (keeps_subroutines)
        sycl_choose_subroutines(module);
    ir_run_own_pass(module, sycl_assume_alignments);
    do {
        before = left;
        ir_run_passes(module, NULL,
                      "always-inline,globaldce,function(" TIDY
                      ",lower-constant-intrinsics,instsimplify,sccp,sroa,adce),globaldce");
        left = count_calls_of_bodies(module);
    } while (left > 0 && left < before);
    ir_run_own_pass(module, sycl_apply_alignments);
}

static void require(bool holds)
{
    if (!holds)
        _exit(CC_EXIT_BAD_INPUT);
}

static void drop_hints_for_checks(LLVMModuleRef module)
{
    LLVMValueRef has_parts = LLVMGetNamedFunction(module, CC_HAS_PARTS);
    while (has_parts && LLVMGetFirstUse(has_parts))
        LLVMInstructionEraseFromParent(LLVMGetUser(LLVMGetFirstUse(has_parts)));
    LLVMValueRef bounded = LLVMGetNamedFunction(module, CC_BOUNDED);
    ir_values calls = bounded ? ir_users(bounded) : (ir_values){0};
    for (size_t i = 0; i < calls.count; i++)
        ir_replace(calls.at[i], LLVMGetOperand(calls.at[i], 0));
}

cc_program sycl_import(LLVMModuleRef module, cc_debugging debugging)
{
    static const char *const options[] = {"falx-cc", "-assume-default-is-flat-addrspace"};
    LLVMParseCommandLineOptions(FX_COUNT(options), options, "");
    keep_only_kernels(module);
    cc_words *captures = debugging.checks ? sycl_kept_captures(module) : NULL;
    if (!debugging.checks)
        drop_hints_for_checks(module);
    bool needs_lines = debug_begin(module, debugging);
    bool stays_as_written = debugging.checks || debugging.keeps_variables;
    sycl_lower_library(module);
    inline_all(module, !stays_as_written);

    ir_values kernels = sycl_list_kernels(module), subroutines = cc_list_subroutines(module);
    bool is_allowed = true;
    for (size_t k = 0; k < kernels.count; k++) {
        sycl_lower_hierarchy(kernels.at[k]);
        is_allowed &= sycl_check_captures(kernels.at[k]) && sycl_check_body(kernels.at[k]);
    }
    for (size_t i = 0; i < subroutines.count; i++)
        is_allowed &= sycl_check_body(subroutines.at[i]);
    require(is_allowed);
    if (!needs_lines)
        LLVMStripModuleDebugInfo(module);
    for (size_t k = 0; k < kernels.count; k++) {
        sycl_narrow_indices(kernels.at[k]);
        sycl_read_captures_in_place(kernels.at[k]);
    }
    /* While LLVM still knows the maths functions, and so can fold them. */
    if (!stays_as_written)
        ir_run_passes(module, NULL, "function(instcombine<no-verify-fixpoint>,sroa)");

    cc_program program = {module,  CC_NEW(kernels.count, fx_signature), 0, true, debugging,
                          captures};
    for (size_t k = 0; k < kernels.count; k++) {
        sycl_lower_maths(kernels.at[k]);
        sycl_add_kernel(&program, kernels.at[k]);
    }
    for (size_t i = 0; i < subroutines.count; i++) {
        sycl_lower_maths(subroutines.at[i]);
        /* Its own name may be a kernel's, or that of a function of the C library. */
        ir_rename(subroutines.at[i], CC_FORMAT("falx$subroutine%zu", i));
    }
    ir_run_passes(module, NULL, "globaldce,function(infer-address-spaces,early-cse,adce)");
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        cc_set_name_apart(at);
    return program;
}
