/* Builds the checks' calls. */
#include "check/checker.h"

#include "support/memory.h"

static LLVMValueRef call_pure(const char *name, LLVMTypeRef result, LLVMValueRef *args,
                              size_t count)
{
    static const char *const promises[] = {"memory", "nounwind", "willreturn"};
    LLVMValueRef call = ir_call_named(name, result, args, count);
    for (size_t i = 0; i < FX_COUNT(promises); i++)
        ir_add_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, promises[i]);
    return call;
}

static LLVMValueRef build_frame(void)
{
    return call_pure(CHECK_FRAME, LLVMPointerTypeInContext(ir_context, 0), NULL, 0);
}

LLVMValueRef check_load_field(LLVMTypeRef type, size_t offset)
{
    return ir_load_invariant(type, build_frame(), offset);
}

LLVMValueRef check_find(LLVMValueRef address, size_t field)
{
    return call_pure(CHECK_FIND, ir_i64,
                     (LLVMValueRef[]){build_frame(), address, ir_int(ir_i64, field)}, 3);
}

void check_call(const char *name, LLVMValueRef *args, size_t count)
{
    ir_call_named(CC_FORMAT("__falx_check_%s", name), ir_void, args, count);
}
