/* printf on PTX, through the driver's vprintf. */
#include "target/gpu/ptx.h"

#include "ir/ir.h"
#include "lower/lower.h"
#include "support/errors.h"
#include "support/memory.h"

#include <string.h>

enum {
    MAX_VALUES = 32
};

static LLVMValueRef new_private_variable(LLVMValueRef call, LLVMTypeRef type)
{
    ir_position_at_start(LLVMGetBasicBlockParent(LLVMGetInstructionParent(call)));
    LLVMValueRef variable = LLVMBuildAlloca(ir_builder, type, "");
    LLVMSetAlignment(variable, sizeof(double));
    LLVMPositionBuilderBefore(ir_builder, call);
    return variable;
}

static LLVMValueRef is_not_finite(LLVMValueRef real)
{
    LLVMValueRef exponent = ir_int(ir_i64, 0x7ffULL << 52);
    LLVMValueRef bits = LLVMBuildBitCast(ir_builder, real, ir_i64, "");
    return LLVMBuildICmp(ir_builder, LLVMIntEQ, LLVMBuildAnd(ir_builder, bits, exponent, ""),
                         exponent, "");
}

/* CUDA lacks %F. That is %f for a finite value, and %E for INF and NAN, so a call that has one of
 * those gets a format of its own. */
static LLVMValueRef without_capital_f(LLVMValueRef call)
{
    LLVMValueRef format = LLVMGetOperand(call, 0), variable = LLVMGetOperand(format, 0);
    size_t size, places[MAX_VALUES], count = 0;
    LLVMValueRef values[MAX_VALUES];
    if (LLVMIsNull(LLVMGetInitializer(variable)))
        return format;
    char *text = CC_FORMAT("%s", LLVMGetAsString(LLVMGetInitializer(variable), &size));
    unsigned next = 1;
    for (char *at = text; (at = strchr(at, '%')); at++) {
        at += 1 + strspn(at + 1, CC_PRINT_FLAGS "l");
        if (*at == 'F') {
            *at = 'f';
            places[count] = (size_t)(at - text);
            values[count++] = LLVMGetOperand(call, next);
        }
        next += *at != '%';
    }
    if (count == 0)
        return format;
    LLVMSetInitializer(variable, LLVMConstStringInContext2(ir_context, text, size, true));

    LLVMValueRef own = new_private_variable(call, LLVMGlobalGetValueType(variable));
    LLVMValueRef needs_own = ir_int(ir_i1, false);
    LLVMBuildMemCpy(ir_builder, own, 1, variable, 1, ir_int(ir_i64, size));
    for (size_t i = 0; i < count; i++) {
        LLVMValueRef is_word = is_not_finite(values[i]);
        LLVMBuildStore(
            ir_builder,
            LLVMBuildSelect(ir_builder, is_word, ir_int(ir_i8, 'E'), ir_int(ir_i8, 'f'), ""),
            ir_offset(own, ir_int(ir_i64, places[i])));
        needs_own = LLVMBuildOr(ir_builder, needs_own, is_word, "");
    }
    return LLVMBuildSelect(ir_builder, needs_own, own, format, "");
}

/* vprintf takes the values as a struct. */
void ptx_lower_print(LLVMValueRef call)
{
    unsigned count = LLVMGetNumArgOperands(call) - 1;
    if (count > MAX_VALUES)
        cc_reject("CUDA prints at most %d values in one printf; split it", MAX_VALUES);
    LLVMTypeRef types[MAX_VALUES];
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(LLVMGetOperand(call, 1 + i));
    LLVMTypeRef packed = LLVMStructTypeInContext(ir_context, types, count, false);
    LLVMValueRef values = new_private_variable(call, packed);
    for (unsigned i = 0; i < count; i++)
        LLVMBuildStore(ir_builder, LLVMGetOperand(call, 1 + i),
                       LLVMBuildStructGEP2(ir_builder, packed, values, i, ""));
    LLVMValueRef args[] = {without_capital_f(call), values};
    ir_replace(call, ir_call_named("vprintf", ir_i32, args, FX_COUNT(args)));
}
