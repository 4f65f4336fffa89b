/* Binds the calls that the C library serves: printf, abort, and maths for rare arguments. */
#include "target/cpu/passes/passes.h"

#include "ir/flow.h"
#include "ir/placeholders.h"
#include "support/memory.h"
#include "support/tool.h"

#include "image/cpu_features.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

/* Without a C toolchain there are no unversioned names, so the loader is asked for the file. */
static void add_library(cc_words *argv, const char *soname)
{
    struct link_map *map;
    void *library = dlopen(soname, RTLD_LAZY);
    if (library && dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) == 0)
        cc_words_add(argv, map->l_name);
}

/* Another architecture's libraries are not here. An empty one has the linker note its name. */
static void add_empty_library(cc_words *argv, const char *soname, fx_image_kind kind)
{
    const char *emulation = kind == FX_IMAGE_AARCH64 ? "aarch64linux" : "elf_x86_64";
    fx_buffer empty = cc_run_tool(&cc_lld,
                                  (const char *[]){"", "-shared", "-m", emulation, "-soname",
                                                   soname, "-o", "-", "/dev/null", NULL},
                                  NULL, 0);
    cc_words_add(argv, cc_file_for_tool(empty.data, empty.size));
}

/* For what LLVM emits calls to: memcpy, fmaf without FMA, conversions of half. */
cc_words cpu_list_libraries(fx_image_kind kind)
{
    static const char *const sonames[] = {"libm.so.6", "libc.so.6", "libgcc_s.so.1"};
    cc_words libraries = {0};
    if (kind != FX_IMAGE_OF_HOST) {
        cc_words_add(&libraries, "-zundefs");
        cc_words_add(&libraries, "--no-as-needed");
    }
    for (size_t i = 0; i < FX_COUNT(sonames); i++)
        if (kind == FX_IMAGE_OF_HOST)
            add_library(&libraries, sonames[i]);
        else
            add_empty_library(&libraries, sonames[i], kind);
    return libraries;
}

static void flush_output(LLVMModuleRef module)
{
    LLVMTypeRef pointer = LLVMPointerTypeInContext(ir_context, 0);
    LLVMValueRef output = LLVMGetNamedGlobal(module, "stdout");
    LLVMValueRef file = LLVMBuildLoad2(
        ir_builder, pointer, output ? output : LLVMAddGlobal(module, pointer, "stdout"), "");
    ir_call_named("fflush", ir_i32, &file, 1);
}

static void print_as_error(LLVMModuleRef module, LLVMValueRef call)
{
    unsigned count = ir_operand_count(call) + 1;
    LLVMValueRef *args = CC_NEW(count, LLVMValueRef);
    args[0] = ir_int(ir_i32, STDERR_FILENO);
    for (unsigned i = 1; i < count; i++)
        args[i] = LLVMGetOperand(call, i - 1);
    LLVMTypeRef type =
        LLVMFunctionType(ir_i32, (LLVMTypeRef[]){ir_i32, LLVMTypeOf(args[1])}, 2, true);
    LLVMPositionBuilderBefore(ir_builder, call);
    ir_replace(call, ir_call(LLVMGetOrInsertFunction(module, "dprintf", strlen("dprintf"), type),
                             args, count));
}

/* As OpenCL requires, the text is out once the kernel has completed. A failed assertion ends the
 * program as it would on the host. */
static void lower_print_and_traps(LLVMValueRef function)
{
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef at = all.at[i];
        bool prints = strcmp(ir_callee_name(at), CC_PRINT) == 0;
        if (prints && flow_is_dead_end(LLVMGetInstructionParent(at))) {
            print_as_error(module, at);
        } else if (prints) {
            LLVMPositionBuilderBefore(ir_builder, LLVMGetNextInstruction(at));
            flush_output(module);
        } else if (ir_calls_intrinsic(at, "llvm.trap")) {
            LLVMPositionBuilderBefore(ir_builder, at);
            flush_output(module);
            ir_call_named("abort", ir_void, NULL, 0);
        }
    }
}

void cpu_lower_print(LLVMModuleRef module)
{
    ir_run_own_pass(module, lower_print_and_traps);
    LLVMValueRef print = LLVMGetNamedFunction(module, CC_PRINT);
    if (print)
        ir_rename(print, "printf");
}

void cpu_name_libm_functions(LLVMModuleRef module)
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
