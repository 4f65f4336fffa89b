/* LLVM 22's own code generator for SPIR-V gets much wrong, often silently, so falx-cc writes it. */
#include "target/spirv.h"

#include "ir/flow.h"
#include "ir/names.h"
#include "lower/lower.h"
#include "support/memory.h"
#include "target/spirv/writer.h"

#include "base/support/tuning.h"

/* The driver optimises for its device. This is what it could not do as well, since SPIR-V does not
 * carry what the language says about overflow and aliases. Nothing here copies a branch, which
 * could part a sub-group. */
#define FIRST_PASSES "lower-constant-intrinsics,sroa,early-cse<memssa>,simplifycfg," COMBINE
#define LOOP_PASSES "loop-mssa(loop-rotate,licm),loop(indvars,loop-unroll-full),sroa,gvn"
#define LAST_PASSES "memcpyopt," COMBINE ",dse,adce,simplifycfg,lower-switch"
#define COMBINE "instcombine<no-verify-fixpoint>"

/* A struct is copied if it needs more alignment than the driver gives, or if it may be written, as
 * Intel's CPU driver has all work-items share it. */
static void copy_struct(LLVMValueRef kernel, unsigned index)
{
    LLVMValueRef parameter = LLVMGetParam(kernel, index);
    LLVMAttributeRef by_value = ir_find_attribute(kernel, index + 1, "byval");
    LLVMAttributeRef aligned = ir_find_attribute(kernel, index + 1, "align");
    unsigned given = ir_bits(spirv_struct_unit(kernel, index)) / 8;
    unsigned wanted = aligned ? (unsigned)LLVMGetEnumAttributeValue(aligned) : given;
    if (!by_value || (wanted == given && cc_is_only_read(parameter)))
        return;
    LLVMTypeRef type = LLVMGetTypeAttributeValue(by_value);
    ir_position_at_start(kernel);
    LLVMValueRef copy = LLVMBuildAlloca(ir_builder, type, "");
    LLVMSetAlignment(copy, wanted);
    LLVMReplaceAllUsesWith(parameter, copy);
    LLVMBuildMemCpy(ir_builder, copy, wanted, parameter, given,
                    ir_int(ir_i64, ir_size_of(LLVMGetGlobalParent(kernel), type)));
    LLVMAddAttributeAtIndex(kernel, index + 1, ir_attribute("align", given));
}

static void align(LLVMValueRef kernel)
{
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        copy_struct(kernel, i);
    cc_lower_alignment(kernel, FX_MAX_ALIGNMENT);
}

static void lower(LLVMValueRef kernel)
{
    static bool (*const passes[])(LLVMValueRef) = {
        spirv_lower_kept_builtin, spirv_lower_synchronisation,  spirv_lower_query,
        spirv_lower_print,        spirv_lower_memory_intrinsic, spirv_lower_intrinsic};
    spirv_lower_addresses_in_data(kernel);
    ir_values all = ir_instructions(kernel);
    for (size_t i = 0; i < all.count; i++) {
        LLVMPositionBuilderBefore(ir_builder, all.at[i]);
        for (size_t p = 0; p < FX_COUNT(passes) && !passes[p](all.at[i]); p++)
            continue;
    }
    spirv_split_aggregates(kernel);
    spirv_split_vectors(kernel);
    spirv_lower_wide_divisions(kernel);
    spirv_split_integers(kernel);
    ir_run_function_passes(kernel, NULL, "instsimplify,dce");
    spirv_lower_booleans(kernel);
}

static void optimise(LLVMValueRef function)
{
    ir_run_function_passes(function, NULL, FIRST_PASSES);
    if (!flow_has_many_loops(function))
        ir_run_function_passes(function, NULL, LOOP_PASSES);
    ir_run_function_passes(function, NULL, LAST_PASSES);
}

void cc_compile_spirv(cc_program *program, fx_image *image)
{
    LLVMModuleRef module = program->module;
    spirv_keep_builtins(module);
    cc_flatten(program, CC_MATHS_DRIVER);
    ir_run_own_pass(module, align);
    ir_run_own_pass(module, optimise);
    ir_run_passes(module, NULL, "globaldce");

    LLVMValueRef *bodies = CC_NEW(program->kernel_count, LLVMValueRef);
    for (size_t k = 0; k < program->kernel_count; k++) {
        bodies[k] = cc_kernel_body(module, k);
        ir_rename(bodies[k], program->kernels[k].name); /* for messages */
        lower(bodies[k]);
    }
    cc_choose_symbols(program);
    fx_buffer code = spirv_write_program(program, bodies);
    image->kind = FX_IMAGE_SPIRV;
    image->code = code.data;
    image->code_size = code.size;
}
