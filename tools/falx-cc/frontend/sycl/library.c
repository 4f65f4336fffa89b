/* Gives kernels the few functions of the C and C++ libraries that make sense on a device. */
#include "frontend/sycl/sycl.h"

#include "support/memory.h"

#include <string.h>

/* Each is linked only if a kernel calls it. `assert` prints as glibc does, with the work-item. */
static const char definitions[] =
    "@falx.assert_format = private addrspace(1) constant [67 x i8] "
    "c\"%s:%u: %s: global id [%llu,%llu,%llu]: Assertion `%s' failed.\\0A\\00\\00\\00\\00\\00\"\n"
    "declare i32 @printf(ptr, ...)\n"
    "declare i64 @_Z13get_global_idj(i32)\n"
    "define linkonce_odr void @__assert_fail(ptr %what, ptr %file, i32 %line, ptr %in) {\n"
    "  %x = call i64 @_Z13get_global_idj(i32 0)\n"
    "  %y = call i64 @_Z13get_global_idj(i32 1)\n"
    "  %z = call i64 @_Z13get_global_idj(i32 2)\n"
    "  call i32 (ptr, ...) @printf(ptr addrspacecast (ptr addrspace(1) @falx.assert_format to "
    "ptr), ptr %file, i32 %line, ptr %in, i64 %x, i64 %y, i64 %z, ptr %what)\n"
    "  call void @llvm.trap()\n"
    "  unreachable\n"
    "}\n"
    "define linkonce_odr void @abort() {\n"
    "  call void @llvm.trap()\n"
    "  unreachable\n"
    "}\n"
    "define linkonce_odr i32 @abs(i32 %x) {\n"
    "  %y = call i32 @llvm.abs.i32(i32 %x, i1 false)\n"
    "  ret i32 %y\n"
    "}\n"
    "define linkonce_odr i64 @labs(i64 %x) {\n"
    "  %y = call i64 @llvm.abs.i64(i64 %x, i1 false)\n"
    "  ret i64 %y\n"
    "}\n"
    "define linkonce_odr i64 @llabs(i64 %x) {\n"
    "  %y = call i64 @llvm.abs.i64(i64 %x, i1 false)\n"
    "  ret i64 %y\n"
    "}\n"
    "define linkonce_odr i64 @strlen(ptr %text) {\n"
    "start:\n"
    "  br label %loop\n"
    "loop:\n"
    "  %i = phi i64 [0, %start], [%next, %loop]\n"
    "  %at = getelementptr i8, ptr %text, i64 %i\n"
    "  %letter = load i8, ptr %at\n"
    "  %next = add i64 %i, 1\n"
    "  %ends = icmp eq i8 %letter, 0\n"
    "  br i1 %ends, label %end, label %loop\n"
    "end:\n"
    "  ret i64 %i\n"
    "}\n"
    /* std::array's comparisons use it. */
    "define linkonce_odr i32 @memcmp(ptr %a, ptr %b, i64 %size) {\n"
    "start:\n"
    "  br label %test\n"
    "test:\n"
    "  %i = phi i64 [0, %start], [%next, %compare]\n"
    "  %ends = icmp eq i64 %i, %size\n"
    "  br i1 %ends, label %end, label %compare\n"
    "compare:\n"
    "  %in_a = getelementptr i8, ptr %a, i64 %i\n"
    "  %in_b = getelementptr i8, ptr %b, i64 %i\n"
    "  %x = load i8, ptr %in_a\n"
    "  %y = load i8, ptr %in_b\n"
    "  %order = call i32 @llvm.ucmp.i32.i8(i8 %x, i8 %y)\n"
    "  %next = add i64 %i, 1\n"
    "  %same = icmp eq i8 %x, %y\n"
    "  br i1 %same, label %test, label %end\n"
    "end:\n"
    "  %result = phi i32 [0, %test], [%order, %compare]\n"
    "  ret i32 %result\n"
    "}\n";

/* How the C++ library ends a call whose precondition fails, as in std::array::at. */
static bool reports_misuse(const char *symbol)
{
    return strncmp(symbol, "_ZSt", strlen("_ZSt")) == 0 &&
           (strstr(symbol, "__throw_") || strstr(symbol, "__glibcxx_assert_fail") ||
            strcmp(symbol, "_ZSt9terminatev") == 0);
}

static void trap_at_calls(LLVMValueRef function)
{
    ir_values users = ir_users(function);
    for (size_t i = 0; i < users.count; i++) {
        if (!LLVMIsACallInst(users.at[i]) || LLVMGetCalledValue(users.at[i]) != function)
            continue;
        LLVMPositionBuilderBefore(ir_builder, users.at[i]);
        ir_call_intrinsic("llvm.trap", NULL, 0, NULL, 0);
        LLVMInstructionEraseFromParent(users.at[i]);
    }
}

void sycl_lower_library(LLVMModuleRef module)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (reports_misuse(ir_name(at)))
            trap_at_calls(at);
    ir_link(module, ir_parse_text(&(fx_buffer){.data = CC_FORMAT("%s", definitions),
                                               .size = strlen(definitions)}));
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (LLVMGetLinkage(at) == LLVMLinkOnceODRLinkage)
            ir_mark_for_inlining(at);
}
