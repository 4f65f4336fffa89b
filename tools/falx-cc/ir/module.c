/* Reading, linking, optimising and emitting modules. */
#include "ir/ir.h"

#include "support/errors.h"
#include "support/memory.h"
#include "support/tool.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>

LLVMContextRef ir_context;
LLVMBuilderRef ir_builder;
LLVMTypeRef ir_void, ir_i1, ir_i8, ir_i32, ir_i64;

static _Noreturn void fail(const char *reason)
{
    cc_die(CC_EXIT_FAILED, "LLVM cannot compile '%s': %s", cc_source_name, reason);
}

static void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *unused)
{
    (void)unused;
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        fail(LLVMGetDiagInfoDescription(diagnostic));
}

void ir_start(void)
{
    LLVMInstallFatalErrorHandler(fail);
    ir_context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(ir_context, on_diagnostic, NULL);
    ir_builder = LLVMCreateBuilderInContext(ir_context);
    ir_void = LLVMVoidTypeInContext(ir_context);
    ir_i1 = LLVMInt1TypeInContext(ir_context);
    ir_i8 = LLVMInt8TypeInContext(ir_context);
    ir_i32 = LLVMInt32TypeInContext(ir_context);
    ir_i64 = LLVMInt64TypeInContext(ir_context);
}

LLVMModuleRef ir_read_bitcode(const void *bytes, size_t size, const char *name)
{
    LLVMModuleRef module;
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bytes, size, name, false);
    if (LLVMParseBitcodeInContext2(ir_context, buffer, &module))
        fail(name);
    return module;
}

LLVMModuleRef ir_parse_text(const fx_buffer *text)
{
    LLVMModuleRef module;
    char *message;
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(
        cc_allocated(text->failed ? NULL : text->data), text->size, "generated code", true);
    if (LLVMParseIRInContext2(ir_context, buffer, &module, &message))
        fail(message);
    return module;
}

void ir_link(LLVMModuleRef into, LLVMModuleRef from)
{
    LLVMSetTarget(from, LLVMGetTarget(into));
    LLVMSetDataLayout(from, LLVMGetDataLayoutStr(into));
    if (LLVMLinkModules2(into, from))
        fail("linking failed");
}

LLVMTargetMachineRef ir_target(LLVMModuleRef module, const char *triple, const char *cpu,
                               const char *features)
{
    LLVMTargetRef target;
    char *message;
    if (LLVMGetTargetFromTriple(triple, &target, &message))
        fail(message);
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(target, triple, cpu, features, LLVMCodeGenLevelAggressive,
                                LLVMRelocPIC, LLVMCodeModelDefault);
    LLVMSetTarget(module, triple);
    LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(machine));
    return machine;
}

void ir_run_passes(LLVMModuleRef module, LLVMTargetMachineRef machine, const char *passes)
{
    /* Passes assume valid code, so a mistake of falx-cc's would otherwise be a miscompilation. */
    char *message;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        fail(message);
    LLVMDisposeMessage(message);

    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetSLPVectorization(options, true);
    LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);
    if (error)
        fail(LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

void ir_run_function_passes(LLVMValueRef function, LLVMTargetMachineRef machine, const char *passes)
{
    if (LLVMVerifyFunction(function, LLVMPrintMessageAction))
        fail("falx-cc made an invalid function");
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPassesOnFunction(function, passes, machine, options);
    if (error)
        fail(LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

void ir_mark_module(LLVMModuleRef module, const char *mark)
{
    LLVMAddNamedMetadataOperand(
        module, mark, LLVMMetadataAsValue(ir_context, LLVMMDNodeInContext2(ir_context, NULL, 0)));
}

bool ir_module_has_mark(LLVMModuleRef module, const char *mark)
{
    return LLVMGetNamedMetadataNumOperands(module, mark) > 0;
}

ir_values ir_functions(LLVMModuleRef module)
{
    ir_values list = {0};
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (!LLVMIsDeclaration(at))
            ir_values_add(&list, at);
    return list;
}

LLVMValueRef ir_move_code(LLVMValueRef function, const char *name)
{
    LLVMValueRef moved =
        LLVMAddFunction(LLVMGetGlobalParent(function), name, LLVMGlobalGetValueType(function));
    ir_move_blocks(function, moved);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(function, i), LLVMGetParam(moved, i));
    return moved;
}

void ir_move_blocks(LLVMValueRef from, LLVMValueRef to)
{
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(from));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(to, block);
    }
}

void ir_run_own_pass(LLVMModuleRef module, void (*pass)(LLVMValueRef function))
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (!LLVMIsDeclaration(at))
            pass(at);
}

LLVMMemoryBufferRef ir_emit(LLVMModuleRef module, LLVMTargetMachineRef machine,
                            LLVMCodeGenFileType type)
{
    LLVMMemoryBufferRef code;
    char *message;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, type, &message, &code))
        fail(message);
    return code;
}

fx_buffer ir_emit_shared_object(LLVMModuleRef module, LLVMTargetMachineRef machine,
                                cc_words libraries)
{
    static const char *const always[] = {"ld.lld",      "-shared",     "--no-undefined",
                                         "--as-needed", "--threads=1", "-o",
                                         "-",           "/dev/stdin"};
    cc_words argv = {0};
    for (size_t i = 0; i < FX_COUNT(always); i++)
        cc_words_add(&argv, always[i]);
    for (size_t i = 0; i < libraries.count; i++)
        cc_words_add(&argv, libraries.words[i]);
    LLVMMemoryBufferRef object = ir_emit(module, machine, LLVMObjectFile);
    return cc_run_tool(&cc_lld, argv.words, LLVMGetBufferStart(object), LLVMGetBufferSize(object));
}
