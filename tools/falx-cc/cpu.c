#include "cpu.h"

#include "image/cpu_features.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

static const char *feature_list(uint64_t features)
{
    const char *list = "+sse2";
    for (size_t bit = 0; fx_cpu_feature_name(bit); bit++)
        if (features >> bit & 1)
            list = CC_FORMAT("%s,+%s", list, fx_cpu_feature_name(bit));
    return list;
}

/* Without a C toolchain there are no unversioned names, so the loader is asked for the file. */
static void add_library(cc_words *argv, const char *soname)
{
    struct link_map *map;
    void *library = dlopen(soname, RTLD_LAZY);
    if (library && dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) == 0)
        cc_words_add(argv, map->l_name);
}

/* For what LLVM emits calls to: memcpy, fmaf without FMA, conversions of half. */
static cc_words list_libraries(void)
{
    cc_words libraries = {0};
    add_library(&libraries, "libm.so.6");
    add_library(&libraries, "libc.so.6");
    add_library(&libraries, "libgcc_s.so.1");
    return libraries;
}

static void tune_functions(LLVMModuleRef module, const char *tune)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (!LLVMIsDeclaration(at))
            ir_add_text_attribute(at, "tune-cpu", tune);
}

/* As OpenCL requires, the text is out once the kernel has completed. */
static void lower_print(LLVMModuleRef module)
{
    LLVMValueRef print = LLVMGetNamedFunction(module, CC_PRINT);
    if (!print)
        return;
    LLVMTypeRef pointer = LLVMPointerTypeInContext(ir_context, 0);
    LLVMValueRef output = LLVMAddGlobal(module, pointer, "stdout");
    ir_values calls = ir_users(print);
    for (size_t i = 0; i < calls.count; i++) {
        LLVMPositionBuilderBefore(ir_builder, LLVMGetNextInstruction(calls.at[i]));
        LLVMValueRef file = LLVMBuildLoad2(ir_builder, pointer, output, "");
        ir_call_named("fflush", ir_i32, &file, 1);
    }
    ir_rename(print, "printf");
}

static void name_libm_functions(LLVMModuleRef module)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        if (strncmp(ir_name(at), CC_LIBM, strlen(CC_LIBM)) != 0)
            continue;
        const char *name = CC_FORMAT("%s", ir_name(at) + strlen(CC_LIBM));
        LLVMValueRef declared = LLVMGetNamedFunction(module, name);
        if (declared)
            LLVMReplaceAllUsesWith(at, declared);
        else
            ir_rename(at, name);
    }
}

/* A group runs on one thread, so its local memory needs no locked instructions. */
static void unlock_local_atomic(LLVMValueRef atomic)
{
    static const int opcodes[] = {[LLVMAtomicRMWBinOpAdd] = LLVMAdd,
                                  [LLVMAtomicRMWBinOpSub] = LLVMSub,
                                  [LLVMAtomicRMWBinOpAnd] = LLVMAnd,
                                  [LLVMAtomicRMWBinOpOr] = LLVMOr,
                                  [LLVMAtomicRMWBinOpXor] = LLVMXor};
    static const char *const intrinsics[] = {[LLVMAtomicRMWBinOpMax] = "llvm.smax",
                                             [LLVMAtomicRMWBinOpMin] = "llvm.smin",
                                             [LLVMAtomicRMWBinOpUMax] = "llvm.umax",
                                             [LLVMAtomicRMWBinOpUMin] = "llvm.umin"};
    LLVMAtomicRMWBinOp kind = LLVMGetAtomicRMWBinOp(atomic);
    LLVMValueRef address = ir_address(atomic), value = LLVMGetOperand(atomic, 1);
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(address)) != IR_LOCAL_SPACE ||
        kind >= FX_COUNT(intrinsics) || kind == LLVMAtomicRMWBinOpNand)
        return;
    LLVMTypeRef type = LLVMTypeOf(atomic);
    LLVMPositionBuilderBefore(ir_builder, atomic);
    LLVMValueRef old = LLVMBuildLoad2(ir_builder, type, address, "");
    if (intrinsics[kind])
        value = ir_call_intrinsic(intrinsics[kind], &type, 1, (LLVMValueRef[]){old, value}, 2);
    else if (kind != LLVMAtomicRMWBinOpXchg)
        value = LLVMBuildBinOp(ir_builder, (LLVMOpcode)opcodes[kind], old, value, "");
    LLVMBuildStore(ir_builder, value, address);
    ir_replace(atomic, old);
}

/* Only after widening, which must keep the lanes of an atomic operation apart. */
static void finish_functions(LLVMModuleRef module)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        ir_values all = ir_instructions(at);
        for (size_t i = 0; i < all.count; i++)
            if (LLVMIsAAtomicRMWInst(all.at[i]))
                unlock_local_atomic(all.at[i]);
        if (all.count > 0 &&
            strncmp(ir_name(at), CPU_VERSION_PREFIX, strlen(CPU_VERSION_PREFIX)) == 0)
            ir_mark_for_inlining(at);
    }
}

static cpu_target describe_target(LLVMModuleRef module, uint64_t features, cc_cpu_options options)
{
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    uint64_t v3 = fx_cpu_features_of_level(3), v4 = fx_cpu_features_of_level(4);
    bool has_avx2 = (features & v3) == v3, has_avx512 = (features & v4) == v4;
    bool is_amd = strncmp(options.tune, "znver", strlen("znver")) == 0;
    /* Without this hint LLVM gives each lane of a masked gather a branch. */
    const char *list = CC_FORMAT("%s%s", feature_list(features), has_avx2 ? ",+fast-gather" : "");
    return (cpu_target){ir_target(module, "x86_64-unknown-linux-gnu", "x86-64", list),
                        {has_avx512 ? 512
                         : has_avx2 ? 256
                                    : 128,
                         has_avx2, has_avx2, has_avx512 && !is_amd, has_avx512},
                        options};
}

void cc_compile_cpu(cc_program *program, cc_cpu_options options, fx_image *image)
{
    LLVMModuleRef module = program->module;
    const cpu_target target = describe_target(module, image->cpu_features, options);
    LLVMTargetMachineRef machine = target.machine;

    lower_print(module);
    size_t count = program->kernel_count;
    cpu_kernel *kernels = CC_NEW(count, cpu_kernel);
    for (size_t k = 0; k < count; k++) {
        kernels[k] = (cpu_kernel){&program->kernels[k], k};
        /* No library function has such a name. */
        program->kernels[k].symbol = CC_FORMAT("falx.kernel.%s", program->kernels[k].name);
        cpu_create_step(&kernels[k], cc_kernel_body(module, k));
    }
    ir_run_passes(module, machine, "always-inline");
    for (size_t k = 0; k < count; k++)
        cpu_bind_step(&kernels[k]);
    /* Simplified first, so that few values cross barriers. This pipeline does not vectorise. */
    tune_functions(module, options.tune);
    ir_run_passes(module, machine, "thinlto-pre-link<O3>");

    for (size_t k = 0; k < count; k++) {
        cpu_split_at_barriers(&kernels[k], &target);
        cpu_clear_step_attributes(&kernels[k]);
        ir_run_function_passes(kernels[k].step, machine, "sroa");
        cpu_declare_versions(&kernels[k]);
    }
    tune_functions(module, options.tune);
    ir_run_passes(module, machine, "always-inline");

    fx_buffer entries = {0};
    for (size_t k = 0; k < count; k++) {
        cpu_widen_versions(&kernels[k], &target);
        cpu_write_entry(&kernels[k], &entries);
    }
    cpu_write_shared_text(&entries);
    ir_link(module, ir_parse_text(&entries));
    for (size_t k = 0; k < count; k++)
        LLVMSetLinkage(kernels[k].step, LLVMInternalLinkage);
    finish_functions(module);
    tune_functions(module, options.tune);
    ir_run_passes(module, machine, "globaldce,function(sroa),always-inline,default<O3>");

    name_libm_functions(module);
    fx_buffer library = ir_emit_shared_object(module, machine, list_libraries());
    image->kind = FX_IMAGE_X86_64;
    image->code = library.data;
    image->code_size = library.size;
}
