#include "cpu.h"

#include "image/cpu_features.h"

#include <dlfcn.h>
#include <link.h>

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
        LLVMValueRef stream = LLVMBuildLoad2(ir_builder, pointer, output, "");
        ir_call_named("fflush", ir_i32, &stream, 1);
    }
    ir_rename(print, "printf");
}

void cc_compile_cpu(cc_program *program, const char *tune, fx_image *image)
{
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMModuleRef module = program->module;
    LLVMTargetMachineRef machine =
        ir_target(module, "x86_64-unknown-linux-gnu", "x86-64", feature_list(image->cpu_features));

    lower_print(module);
    size_t count = program->kernel_count;
    cpu_kernel *kernels = CC_NEW(count, cpu_kernel);
    for (size_t k = 0; k < count; k++) {
        kernels[k].signature = &program->kernels[k];
        /* No library function has such a name. */
        program->kernels[k].symbol = CC_FORMAT("falx.kernel.%s", program->kernels[k].name);
        cpu_create_step(&kernels[k], cc_kernel_body(module, k), k);
    }
    ir_run_passes(module, machine, "always-inline");
    for (size_t k = 0; k < count; k++)
        cpu_bind_step(&kernels[k]);
    /* Simplified first, so that few values cross barriers. This pipeline does not vectorise. */
    tune_functions(module, tune);
    ir_run_passes(module, machine, "thinlto-pre-link<O3>");

    fx_buffer entries = {0};
    for (size_t k = 0; k < count; k++) {
        cpu_split_at_barriers(&kernels[k]);
        cpu_clear_step_attributes(&kernels[k]);
        cpu_write_entry(&kernels[k], k, &entries);
    }
    cpu_write_shared_text(&entries);
    ir_link(module, ir_parse_text(&entries));
    for (size_t k = 0; k < count; k++)
        ir_mark_for_inlining(kernels[k].step);
    tune_functions(module, tune);
    ir_run_passes(module, machine, "function(sroa),always-inline,default<O3>");

    fx_buffer library = ir_emit_shared_object(module, machine, list_libraries());
    image->kind = FX_IMAGE_X86_64;
    image->code = library.data;
    image->code_size = library.size;
}
