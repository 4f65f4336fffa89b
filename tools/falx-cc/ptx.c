/* The PTX target. A kernel takes its own parameters, each `local` one as a 32-bit offset into
 * dynamic shared memory, and then the work dimension. */
#include "ir.h"

#include "base/tuning.h"

#include <ctype.h>
#include <string.h>

static LLVMValueRef build_query(LLVMValueRef kernel, enum cc_query_kind kind, unsigned dimension)
{
    static const char *const registers[] = {[CC_LOCAL_ID] = "tid",
                                            [CC_GROUP_ID] = "ctaid",
                                            [CC_LOCAL_SIZE] = "ntid",
                                            [CC_GROUP_COUNT] = "nctaid"};
    LLVMValueRef value = kind == CC_WORK_DIM
                             ? LLVMGetLastParam(kernel)
                             : ir_call_named(CC_FORMAT("llvm.nvvm.read.ptx.sreg.%s.%c",
                                                       registers[kind], "xyz"[dimension]),
                                             ir_i32, NULL, 0);
    return LLVMBuildZExt(ir_builder, value, ir_i64, "");
}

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

static void copy_by_value_attributes(LLVMValueRef body, LLVMValueRef kernel, LLVMValueRef call)
{
    for (unsigned index = 1; index <= LLVMCountParams(body); index++) {
        LLVMAttributeRef by_value = ir_find_attribute(body, index, "byval");
        LLVMAttributeRef alignment = ir_find_attribute(body, index, "align");
        if (by_value) {
            LLVMAddAttributeAtIndex(kernel, index, by_value);
            LLVMAddAttributeAtIndex(kernel, index, alignment);
            LLVMAddCallSiteAttribute(call, index, by_value);
            LLVMAddCallSiteAttribute(call, index, alignment);
        } else if (ir_find_attribute(body, index, "noalias") &&
                   LLVMTypeOf(LLVMGetParam(kernel, index - 1)) != ir_i32) {
            /* With this, what is only read goes through the read-only cache. */
            ir_add_attribute(kernel, index, "noalias");
        }
    }
}

static void wrap(LLVMModuleRef module, LLVMValueRef body, const fx_signature *signature)
{
    size_t count = signature->param_count;
    LLVMTypeRef *types = CC_NEW(count + 1, LLVMTypeRef);
    LLVMValueRef *args = CC_NEW(count + 1, LLVMValueRef);
    LLVMGetParamTypes(LLVMGlobalGetValueType(body), types);
    for (size_t i = 0; i <= count; i++)
        if (i == count || signature->params[i].info.kind == FALX_PARAM_LOCAL)
            types[i] = ir_i32;
    LLVMValueRef kernel = LLVMAddFunction(module, signature->symbol,
                                          LLVMFunctionType(ir_void, types, (unsigned)count + 1, 0));
    LLVMSetFunctionCallConv(kernel, LLVMPTXKernelCallConv);
    ir_add_attribute(kernel, LLVMAttributeFunctionIndex, "convergent");
    ir_add_attribute(kernel, LLVMAttributeFunctionIndex, "nounwind");
    const size_t *required = signature->required_local;
    if (required[0] != 0)
        ir_add_text_attribute(kernel, "nvvm.reqntid",
                              CC_FORMAT("%zu,%zu,%zu", required[0], required[1], required[2]));

    ir_start_block(kernel);
    LLVMGetParams(kernel, args);
    for (size_t i = 0; i < count; i++)
        if (signature->params[i].info.kind == FALX_PARAM_LOCAL)
            args[i] =
                LLVMBuildGEP2(ir_builder, ir_i8, dynamic_local_memory(module), &args[i], 1, "");
    copy_by_value_attributes(body, kernel, ir_call(body, args, count));
    LLVMBuildRetVoid(ir_builder);
    ir_mark_for_inlining(body);
}

/* libclc writes the native_ functions as intrinsics that need a maths library. The hardware has
 * approximations, for base 2. */
static const struct {
    const char *intrinsic, *approximation;
    double scale_before, scale_after;
} native_functions[] = {
    {"llvm.exp.", "llvm.nvvm.ex2.approx.f32", 1.4426950408889634, 1},
    {"llvm.exp2.", "llvm.nvvm.ex2.approx.f32", 1, 1},
    {"llvm.exp10.", "llvm.nvvm.ex2.approx.f32", 3.321928094887362, 1},
    {"llvm.log.", "llvm.nvvm.lg2.approx.f", 1, 0.6931471805599453},
    {"llvm.log2.", "llvm.nvvm.lg2.approx.f", 1, 1},
    {"llvm.log10.", "llvm.nvvm.lg2.approx.f", 1, 0.3010299956639812},
    {"llvm.sin.", "llvm.nvvm.sin.approx.f", 1, 1},
    {"llvm.cos.", "llvm.nvvm.cos.approx.f", 1, 1},
};

static LLVMValueRef approximate(size_t which, LLVMValueRef x)
{
    LLVMTypeRef type = LLVMTypeOf(x);
    x = LLVMBuildFMul(ir_builder, x, LLVMConstReal(type, native_functions[which].scale_before), "");
    x = ir_call_named(native_functions[which].approximation, type, &x, 1);
    return LLVMBuildFMul(ir_builder, x, LLVMConstReal(type, native_functions[which].scale_after),
                         "");
}

static void lower_native_function(LLVMValueRef call, size_t which)
{
    LLVMValueRef x = LLVMGetOperand(call, 0);
    LLVMTypeRef type = LLVMTypeOf(x);
    bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
    if (LLVMGetTypeKind(is_vector ? LLVMGetElementType(type) : type) != LLVMFloatTypeKind)
        return;
    LLVMValueRef result = is_vector ? x : approximate(which, x);
    for (unsigned i = 0; is_vector && i < LLVMGetVectorSize(type); i++) {
        LLVMValueRef lane = ir_int(ir_i32, i);
        LLVMValueRef value = approximate(which, LLVMBuildExtractElement(ir_builder, x, lane, ""));
        result = LLVMBuildInsertElement(ir_builder, result, value, lane, "");
    }
    ir_replace(call, result);
}

static void lower_call(LLVMValueRef call)
{
    const char *callee = ir_callee_name(call);
    LLVMPositionBuilderBefore(ir_builder, call);
    if (strcmp(callee, CC_BARRIER) == 0) {
        LLVMValueRef first_barrier = ir_int(ir_i32, 0);
        ir_call_named("llvm.nvvm.barrier.cta.sync.aligned.all", ir_void, &first_barrier, 1);
        LLVMInstructionEraseFromParent(call);
        return;
    }
    if (strcmp(callee, CC_FENCE) == 0) {
        ir_call_named("llvm.nvvm.membar.gl", ir_void, NULL, 0);
        LLVMInstructionEraseFromParent(call);
        return;
    }
    for (size_t i = 0; i < FX_COUNT(native_functions); i++) {
        const char *prefix = native_functions[i].intrinsic;
        if (strncmp(callee, prefix, strlen(prefix)) == 0) {
            lower_native_function(call, i);
            return;
        }
    }
}

/* PTX's constant space is a 64 KiB bank that an allocation cannot be put in, so `constant` becomes
 * global memory. LLVM cannot change types in place; this goes through the module's text. */
static LLVMModuleRef move_constant_to_global(LLVMModuleRef module)
{
    static const char constant_space[] = "addrspace(4)";
    char *text = LLVMPrintModuleToString(module);
    bool is_quoted = false, changed = false;
    for (char *at = text; *at; at++) {
        is_quoted ^= *at == '"';
        if (!is_quoted && strncmp(at, constant_space, sizeof constant_space - 1) == 0) {
            at[strlen("addrspace(")] = '0' + IR_GLOBAL_SPACE;
            changed = true;
        }
    }
    return changed ? ir_parse_text(&(fx_buffer){.data = text, .size = strlen(text)}) : module;
}

void cc_compile_ptx(cc_program *program, fx_image *image)
{
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    LLVMModuleRef module = move_constant_to_global(program->module);
    LLVMTargetMachineRef machine = ir_target(module, "nvptx64-nvidia-cuda", "sm_60", "+ptx70");
    /* No variable may keep a name that a kernel needs, or that PTX does not allow. */
    size_t variables = 0;
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        if (LLVMGetLinkage(at) != LLVMAppendingLinkage)
            ir_rename(at, CC_FORMAT("falx$data%zu", variables++));

    for (size_t k = 0; k < program->kernel_count; k++) {
        program->kernels[k].symbol = choose_symbol(program->kernels[k].name, k);
        wrap(module, cc_kernel_body(module, k), &program->kernels[k]);
    }
    ir_run_passes(module, machine, "always-inline");
    for (size_t k = 0; k < program->kernel_count; k++) {
        LLVMValueRef kernel = LLVMGetNamedFunction(module, program->kernels[k].symbol);
        ir_lower_queries(kernel, build_query);
        ir_values all = ir_instructions(kernel);
        for (size_t i = 0; i < all.count; i++)
            lower_call(all.at[i]);
    }
    ir_run_passes(module, machine, "default<O3>");

    LLVMMemoryBufferRef text = ir_emit(module, machine, LLVMAssemblyFile);
    image->kind = FX_IMAGE_PTX;
    image->code = LLVMGetBufferStart(text);
    image->code_size = LLVMGetBufferSize(text);
}
