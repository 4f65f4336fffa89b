/* Turns C's printf into OpenCL's. */
#include "target/spirv/lower.h"

#include "lower/lower.h"
#include "support/memory.h"

#include <string.h>

static LLVMValueRef without_cast(LLVMValueRef pointer)
{
    bool is_cast =
        LLVMIsAAddrSpaceCastInst(pointer) ||
        (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMAddrSpaceCast);
    return is_cast ? LLVMGetOperand(pointer, 0) : pointer;
}

/* NULL unless the pointer is the start of a constant. */
static char *read_literal(LLVMValueRef pointer)
{
    LLVMValueRef variable = without_cast(pointer);
    if (!LLVMIsAGlobalVariable(variable) || !LLVMIsGlobalConstant(variable))
        return NULL;
    size_t size = ir_size_of(spirv_module(), LLVMGlobalGetValueType(variable));
    char *text = CC_NEW(size + 1, char);
    cc_write_data(variable, text, NULL, NULL);
    return text;
}

static LLVMValueRef make_literal(const char *text)
{
    LLVMValueRef bytes = LLVMConstStringInContext2(ir_context, text, strlen(text), false);
    LLVMValueRef variable =
        LLVMAddGlobalInAddressSpace(spirv_module(), LLVMTypeOf(bytes), "", SPIRV_TEXT_SPACE);
    LLVMSetGlobalConstant(variable, true);
    LLVMSetInitializer(variable, bytes);
    return variable;
}

/* So that printing a float needs no device with doubles. */
static LLVMValueRef narrow(LLVMValueRef real)
{
    LLVMTypeRef type = LLVMFloatTypeInContext(ir_context);
    LLVMValueRef narrowed = LLVMIsAFPExtInst(real) ? LLVMGetOperand(real, 0) : real;
    if (narrowed != real)
        return LLVMBuildFPCast(ir_builder, narrowed, type, "");
    if (LLVMIsAConstantFP(real))
        narrowed = LLVMBuildFPCast(ir_builder, real, type, "");
    return LLVMBuildFPCast(ir_builder, narrowed, LLVMTypeOf(real), "") == real ? narrowed : real;
}

static LLVMValueRef adapt(LLVMValueRef argument, char conversion)
{
    const char *literal = conversion == 's' ? read_literal(argument) : NULL;
    if (literal)
        return make_literal(literal);
    return strchr("fFeEgGaA", conversion) ? narrow(argument) : without_cast(argument);
}

/* OpenCL has no "*", so a constant width or precision goes into the format. Another is left out. */
static void add_starred(fx_buffer *format, LLVMValueRef number)
{
    long long value = LLVMIsAConstantInt(number) ? LLVMConstIntGetSExtValue(number) : 0;
    bool is_precision = fx_buffer_text(format)[format->size - 1] == '.';
    if (LLVMIsAConstantInt(number) && (is_precision ? value >= 0 : value != 0))
        fx_buffer_format(format, "%lld", value);
    else if (is_precision)
        format->data[--format->size] = '\0';
}

bool spirv_lower_print(LLVMValueRef instruction)
{
    if (strcmp(ir_callee_name(instruction), CC_PRINT) != 0)
        return false;
    LLVMValueRef *args = spirv_operands(instruction), *next = args + 1;
    fx_buffer format = {0};
    size_t count = 1;
    bool is_conversion = false;
    for (const char *at = read_literal(args[0]); *at; at++) {
        if (is_conversion && *at == '*')
            add_starred(&format, *next++);
        else if (!is_conversion || strncmp(at, "ll", 2) != 0) /* OpenCL's "l" is 64 bits. */
            fx_buffer_append(&format, at, 1);
        cc_allocated(format.data);
        if (*at == '%') {
            is_conversion = !is_conversion;
        } else if (is_conversion && !strchr(CC_PRINT_FLAGS "l", *at)) {
            args[count++] = adapt(*next++, *at);
            is_conversion = false;
        }
    }
    args[0] = make_literal(fx_buffer_text(&format));
    fx_buffer_free(&format);
    ir_replace(instruction,
               spirv_instruction(SPIRV_EXTENDED, EXTENDED_PRINTF, ir_i32, args, count));
    return true;
}
