#include "target/gpu/kernels.h"

#include "support/memory.h"

#include "base/support/tuning.h"

#include <ctype.h>
#include <string.h>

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

/* The kernel's own name where PTX allows it, as profilers show the symbol. */
static const char *choose_symbol(const char *name, size_t index)
{
    bool is_plain = strcmp(name, "_") != 0 && strcmp(name, "WARP_SZ") != 0;
    for (const char *at = name; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || *at == '_';
    return is_plain ? name : CC_FORMAT("falx$kernel%zu", index);
}

/* The body may write to its struct, so it gets a copy, which is optimised away if it does not. */
static LLVMValueRef copy_struct(const gpu_target *target, LLVMValueRef body, LLVMValueRef kernel,
                                unsigned index)
{
    LLVMTypeRef type = LLVMGetTypeAttributeValue(ir_find_attribute(body, index + 1, "byval"));
    LLVMAttributeRef alignment = ir_find_attribute(body, index + 1, "align");
    unsigned aligned = (unsigned)LLVMGetEnumAttributeValue(alignment);
    LLVMValueRef copy = LLVMBuildAlloca(ir_builder, type, "");
    LLVMSetAlignment(copy, aligned);
    LLVMAddAttributeAtIndex(kernel, index + 1, ir_type_attribute(target->struct_attribute, type));
    LLVMAddAttributeAtIndex(kernel, index + 1, alignment);
    LLVMBuildMemCpy(ir_builder, copy, aligned, LLVMGetParam(kernel, index), aligned,
                    ir_int(ir_i64, ir_size_of(LLVMGetGlobalParent(body), type)));
    ir_remove_attribute(body, index + 1, "byval");
    return LLVMBuildPointerCast(ir_builder, copy, LLVMTypeOf(LLVMGetParam(body, index)), "");
}

static void wrap(const gpu_target *target, LLVMValueRef body, const fx_signature *signature)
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
    target->bound_group(kernel, signature->required_local);

    ir_start_block(kernel);
    LLVMGetParams(kernel, args);
    for (unsigned i = 0; i < count; i++) {
        if (signature->params[i].info.kind == FALX_PARAM_LOCAL)
            args[i] =
                LLVMBuildGEP2(ir_builder, ir_i8, dynamic_local_memory(module), &args[i], 1, "");
        else if (ir_find_attribute(body, i + 1, "byval"))
            args[i] = copy_struct(target, body, kernel, i);
        /* With this, what is only read goes through the read-only cache. */
        else if (ir_find_attribute(body, i + 1, "noalias"))
            ir_add_attribute(kernel, i + 1, "noalias");
    }
    ir_call(body, args, count);
    LLVMBuildRetVoid(ir_builder);
    ir_mark_for_inlining(body);
}

void gpu_make_kernels(cc_program *program, LLVMModuleRef module, LLVMTargetMachineRef machine,
                      const gpu_target *target)
{
    /* No variable may keep a name that a kernel needs, or that PTX does not allow. */
    size_t variables = 0;
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        if (LLVMGetLinkage(at) != LLVMAppendingLinkage)
            ir_rename(at, CC_FORMAT("falx$data%zu", variables++));

    for (size_t k = 0; k < program->kernel_count; k++) {
        program->kernels[k].symbol = choose_symbol(program->kernels[k].name, k);
        wrap(target, cc_kernel_body(module, k), &program->kernels[k]);
    }
    ir_run_passes(module, machine, "always-inline");
    for (size_t k = 0; k < program->kernel_count; k++) {
        LLVMValueRef kernel = LLVMGetNamedFunction(module, program->kernels[k].symbol);
        cc_lower_queries(kernel, target->build_query);
        ir_values all = ir_instructions(kernel);
        for (size_t i = 0; i < all.count; i++)
            target->lower(all.at[i]);
    }
}
