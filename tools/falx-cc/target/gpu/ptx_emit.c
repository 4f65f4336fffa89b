/* Runs LLVM's optimiser and code generator. For a long kernel they leave out what takes quadratic
 * time, and what NVIDIA's assembler mostly does again: work on each of hundreds of loops, sharing
 * work between addresses, and moving it to them. */
#include "target/gpu/ptx.h"

#include "ir/flow.h"
#include "support/memory.h"

#include <llvm-c/Support.h>

/* In instructions. */
enum {
    MAX_THOROUGH_LENGTH = 3000,
    MAX_JOINED_STRETCH = 1500
};

void ptx_optimise(LLVMModuleRef module, LLVMTargetMachineRef machine)
{
    ir_values functions = ir_functions(module);
    for (size_t i = 0; i < functions.count; i++) {
        LLVMValueRef at = functions.at[i];
        if (LLVMGetFunctionCallConv(at) != LLVMPTXKernelCallConv || !flow_has_many_loops(at))
            continue;
        ir_run_function_passes(at, machine, "sroa,early-cse,simplifycfg,infer-address-spaces,adce");
        ir_leave_unoptimised(at);
    }
    ir_run_passes(module, machine, "default<O3>");
}

static void choose_passes(const char *start_after, const char *stop_before, bool prepares)
{
    const char *words[] = {"falx-cc", CC_FORMAT("-start-after=%s", start_after),
                           CC_FORMAT("-stop-before=%s", stop_before),
                           CC_FORMAT("-disable-cgp=%d", !prepares)};
    LLVMParseCommandLineOptions(FX_COUNT(words), words, "");
}

/* LLVM looks for accesses that it can join no further than an empty piece of assembly. */
static void divide_stretches(LLVMValueRef function)
{
    LLVMTypeRef type = LLVMFunctionType(ir_void, NULL, 0, false);
    LLVMValueRef nothing =
        LLVMGetInlineAsm(type, "", 0, "", 0, true, false, LLVMInlineAsmDialectATT, false);
    ir_values starts = flow_find_divisions(function, MAX_JOINED_STRETCH);
    for (size_t i = 0; i < starts.count; i++) {
        LLVMPositionBuilderBefore(ir_builder, starts.at[i]);
        LLVMBuildCall2(ir_builder, type, nothing, NULL, 0, "");
    }
}

static LLVMMemoryBufferRef emit_long(LLVMModuleRef module, LLVMTargetMachineRef machine)
{
    /* Those passes have no switch, and no name until they have been used. So it runs on nothing,
     * then up to them, and then on from after them. */
    LLVMModuleRef nothing = LLVMModuleCreateWithNameInContext("", ir_context);
    LLVMSetTarget(nothing, LLVMGetTarget(module));
    LLVMSetDataLayout(nothing, LLVMGetDataLayoutStr(module));
    ir_emit(nothing, machine, LLVMAssemblyFile);
    choose_passes("", "slsr", false);
    ir_emit(module, machine, LLVMAssemblyFile);
    ir_run_own_pass(module, divide_stretches);
    choose_passes("nary-reassociate", "", false);
    LLVMMemoryBufferRef text = ir_emit(module, machine, LLVMAssemblyFile);
    choose_passes("", "", true);
    return text;
}

/* Its analysis runs even on a function that is left alone. */
static void reduce_strength(bool does)
{
    const char *words[] = {"falx-cc", CC_FORMAT("-disable-lsr=%d", !does)};
    LLVMParseCommandLineOptions(FX_COUNT(words), words, "");
}

LLVMMemoryBufferRef ptx_emit(LLVMModuleRef module, LLVMTargetMachineRef machine)
{
    ir_values functions = ir_functions(module);
    size_t longest = 0;
    bool has_many_loops = false;
    for (size_t i = 0; i < functions.count; i++) {
        longest = fx_max(longest, ir_length_of(functions.at[i]));
        has_many_loops |=
            !!ir_find_attribute(functions.at[i], LLVMAttributeFunctionIndex, "optnone");
    }
    reduce_strength(!has_many_loops);
    LLVMMemoryBufferRef text = longest <= MAX_THOROUGH_LENGTH
                                   ? ir_emit(module, machine, LLVMAssemblyFile)
                                   : emit_long(module, machine);
    reduce_strength(true);
    return text;
}
