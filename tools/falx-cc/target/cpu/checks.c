/* Supplies what the checks ask of a target. A checked kernel's grid is an fx_check_frame. */
#include "target/cpu/text.h"

#include "builtins/check_placeholders.h"

#include "image/cpu_checks.h"

#include <string.h>

enum {
    FINDING_FIELDS = sizeof(fx_finding) / sizeof(uint64_t)
};

void cpu_bind_checks(const cpu_kernel *kernel)
{
    LLVMValueRef step = kernel->step;
    ir_values all = ir_instructions(step);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef at = all.at[i];
        const char *callee = ir_callee_name(at);
        if (strcmp(callee, CHECK_FRAME) == 0) {
            ir_replace(at, LLVMGetParam(step, CPU_GRID));
        } else if (strcmp(callee, CHECK_ITEM) == 0) {
            ir_replace(at, LLVMGetParam(step, CPU_ITEM));
        } else if (strcmp(callee, CHECK_LOCAL_BYTES) == 0) {
            LLVMPositionBuilderBefore(ir_builder, at);
            LLVMValueRef bytes = ir_load_invariant(ir_i32, LLVMGetParam(step, CPU_ARGS),
                                                   LLVMConstIntGetZExtValue(LLVMGetOperand(at, 0)) +
                                                       offsetof(fx_local_arg, bytes));
            ir_replace(at, LLVMBuildZExt(ir_builder, bytes, ir_i64, ""));
        }
    }
}

static void write_callee(size_t field, fx_buffer *text)
{
    fx_buffer_format(text,
                     "  %%field = getelementptr i8, ptr %%frame, i64 %zu\n"
                     "  %%callee = load ptr, ptr %%field\n",
                     field);
}

static void write_report(const char *name, const char *end, fx_buffer *text)
{
    fx_buffer_format(text, "define weak_odr hidden void @%s(ptr %%frame", name);
    for (int i = 0; i < FINDING_FIELDS; i++)
        fx_buffer_format(text, ", i64 %%value.%d", i);
    fx_buffer_format(text, ") noinline cold nounwind {\n  %%finding = alloca [%d x i64]\n",
                     FINDING_FIELDS);
    for (int i = 0; i < FINDING_FIELDS; i++)
        fx_buffer_format(text,
                         "  %%field.%d = getelementptr i64, ptr %%finding, i64 %d\n"
                         "  store i64 %%value.%d, ptr %%field.%d\n",
                         i, i, i, i);
    write_callee(offsetof(fx_check_frame, report), text);
    fx_buffer_format(text, "  call void %%callee(ptr %%frame, ptr %%finding)\n  %s\n}\n", end);
}

void cpu_write_check_calls(fx_buffer *text)
{
    write_report(CHECK_STOP, "unreachable", text);
    write_report(CHECK_NOTE, "ret void", text);
    fx_buffer_format(text, "define weak_odr hidden i64 @" CHECK_FIND
                           "(ptr %%frame, i64 %%address, i64 %%part) noinline nounwind {\n");
    write_callee(offsetof(fx_check_frame, find), text);
    fx_buffer_format(text, "  %%bounds = call ptr %%callee(ptr %%frame, i64 %%address)\n"
                           "  %%wanted = getelementptr i8, ptr %%bounds, i64 %%part\n"
                           "  %%value = load i64, ptr %%wanted\n"
                           "  ret i64 %%value\n"
                           "}\n"
                           "define internal void @falx.check.end_region(ptr %%frame) noinline {\n");
    write_callee(offsetof(fx_check_frame, end_region), text);
    fx_buffer_format(text, "  call void %%callee(ptr %%frame)\n  ret void\n}\n");
}
