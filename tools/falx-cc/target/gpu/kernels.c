#include "target/gpu/kernels.h"

#include "ir/names.h"
#include "support/memory.h"

#include "base/support/tuning.h"

/* Recent NVIDIA GPUs keep this much shared memory ahead of a kernel's own. */
#define LOCAL_ALIGNMENT 1024

static LLVMValueRef dynamic_local_memory(LLVMModuleRef module)
{
    LLVMValueRef memory = LLVMGetNamedGlobal(module, "falx$local");
    if (!memory) {
        memory = LLVMAddGlobalInAddressSpace(module, LLVMArrayType2(ir_i8, 0), "falx$local",
                                             IR_LOCAL_SPACE);
        LLVMSetAlignment(memory, FX_MAX_ALIGNMENT);
    }
    return memory;
}

/* A body that writes to its struct gets a copy. */
static LLVMValueRef pass_struct(const gpu_target *target, LLVMValueRef body, LLVMValueRef kernel,
                                unsigned index)
{
    LLVMTypeRef type = LLVMGetTypeAttributeValue(ir_find_attribute(body, index + 1, "byval"));
    LLVMAttributeRef alignment = ir_find_attribute(body, index + 1, "align");
    unsigned aligned = (unsigned)LLVMGetEnumAttributeValue(alignment);
    unsigned passed = (unsigned)fx_min(aligned, FX_MAX_ALIGNMENT);
    LLVMAddAttributeAtIndex(kernel, index + 1, ir_type_attribute(target->struct_attribute, type));
    LLVMAddAttributeAtIndex(kernel, index + 1, ir_attribute("align", passed));
    ir_remove_attribute(body, index + 1, "byval");
    LLVMValueRef given = LLVMGetParam(kernel, index), param = LLVMGetParam(body, index);
    if (passed == aligned && cc_is_only_read(param))
        return LLVMBuildPointerCast(ir_builder, given, LLVMTypeOf(param), "");
    LLVMValueRef copy = LLVMBuildAlloca(ir_builder, type, "");
    LLVMSetAlignment(copy, aligned);
    LLVMBuildMemCpy(ir_builder, copy, aligned, given, passed,
                    ir_int(ir_i64, ir_size_of(LLVMGetGlobalParent(body), type)));
    return LLVMBuildPointerCast(ir_builder, copy, LLVMTypeOf(param), "");
}

static void wrap(const gpu_target *target, LLVMValueRef body, const fx_signature *signature,
                 bool is_sycl)
{
    LLVMModuleRef module = LLVMGetGlobalParent(body);
    unsigned count = (unsigned)signature->param_count;
    LLVMTypeRef *types = CC_NEW(count + 1, LLVMTypeRef);
    LLVMValueRef *args = CC_NEW(count + 1, LLVMValueRef);
    LLVMGetParamTypes(LLVMGlobalGetValueType(body), types);
    for (unsigned i = 0; i <= count; i++) {
        if (i == count || signature->params[i].info.kind == FALX_PARAM_LOCAL)
            types[i] = ir_i32;
        else if (ir_find_attribute(body, i + 1, "byval"))
            types[i] = LLVMPointerTypeInContext(ir_context, target->struct_space);
    }
    LLVMValueRef kernel =
        LLVMAddFunction(module, signature->symbol, LLVMFunctionType(ir_void, types, count + 1, 0));
    LLVMSetFunctionCallConv(kernel, target->convention);
    ir_add_attribute(kernel, LLVMAttributeFunctionIndex, "convergent");
    ir_add_attribute(kernel, LLVMAttributeFunctionIndex, "nounwind");
    target->bound_group(kernel, signature);

    ir_start_block(kernel);
    LLVMGetParams(kernel, args);
    for (unsigned i = 0; i < count; i++) {
        /* A SYCL kernel has only one, whose offset is 0. */
        if (signature->params[i].info.kind == FALX_PARAM_LOCAL)
            args[i] = is_sycl ? dynamic_local_memory(module)
                              : LLVMBuildGEP2(ir_builder, ir_i8, dynamic_local_memory(module),
                                              &args[i], 1, "");
        else if (ir_find_attribute(body, i + 1, "byval"))
            args[i] = pass_struct(target, body, kernel, i);
        /* With this, what is only read goes through the read-only cache. */
        else if (ir_find_attribute(body, i + 1, "noalias"))
            ir_add_attribute(kernel, i + 1, "noalias");
    }
    ir_call(body, args, count);
    LLVMBuildRetVoid(ir_builder);
    ir_mark_for_inlining(body);
}

/* No variable may keep a name that a kernel needs, or that PTX does not allow. The name tells the
 * runtime whether a second copy of it would do harm; see image/native/ptx_stamps.h. */
static void number_variables(LLVMModuleRef module)
{
    size_t count = 0;
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        if (!LLVMIsDeclaration(at) && LLVMGetLinkage(at) != LLVMAppendingLinkage)
            ir_rename(at, CC_FORMAT("falx$%s%zu", LLVMIsGlobalConstant(at) ? "constant" : "data",
                                    count++));
}

static void lower_instructions(const gpu_target *target, LLVMValueRef function)
{
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++)
        target->lower(all.at[i]);
}

void gpu_make_kernels(cc_program *program, LLVMModuleRef module, LLVMTargetMachineRef machine,
                      const gpu_target *target)
{
    number_variables(module);
    cc_choose_symbols(program);
    for (size_t k = 0; k < program->kernel_count; k++)
        wrap(target, cc_kernel_body(module, k), &program->kernels[k], program->is_sycl);
    ir_run_passes(module, machine, "always-inline");
    for (size_t k = 0; k < program->kernel_count; k++) {
        LLVMValueRef kernel = LLVMGetNamedFunction(module, program->kernels[k].symbol);
        cc_lower_alignment(kernel, LOCAL_ALIGNMENT);
        gpu_lower_sub_groups(kernel, &program->kernels[k], target);
        cc_lower_queries(kernel, target->build_query);
        lower_instructions(target, kernel);
    }
    ir_values subroutines = cc_list_subroutines(module);
    for (size_t i = 0; i < subroutines.count; i++)
        lower_instructions(target, subroutines.at[i]);
    number_variables(module);
}
