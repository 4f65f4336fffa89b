/* Turns OpenCL's printf into C's: a call of CC_PRINT with a format that has no vectors and no
 * length but "ll", and with arguments that are i32, i64, double or pointers. */
#include "lower/lower.h"

#include "ir/ir.h"
#include "support/errors.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct rewriting {
    const char *kernel;
    LLVMValueRef call;
    unsigned next; /* of the call's arguments */
    fx_buffer format;
    ir_values args;
} rewriting;

typedef struct conversion {
    const char *flags;   /* with the width and the precision */
    unsigned components; /* 0 for a scalar */
    unsigned bits;       /* of an integer */
    char letter;
} conversion;

static const char *constant_text(const rewriting *in, LLVMValueRef pointer)
{
    size_t length = 0;
    LLVMValueRef text = LLVMIsAGlobalVariable(pointer) ? LLVMGetInitializer(pointer) : NULL;
    if (text && LLVMIsNull(text))
        return "";
    if (!text || !LLVMIsAConstantDataArray(text) || !LLVMIsConstantString(text))
        cc_reject("kernel '%s': printf's format must be a string literal", in->kernel);
    const char *bytes = LLVMGetAsString(text, &length);
    return CC_FORMAT("%.*s", (int)length, bytes);
}

/* After the "%". */
static conversion read_conversion(const rewriting *in, const char **at)
{
    static const struct {
        const char *name;
        unsigned bits;
    } lengths[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}, {"", 32}};
    const char *start = *at;
    size_t flags = strspn(*at, CC_PRINT_FLAGS), i = 0;
    conversion read = {CC_FORMAT("%.*s", (int)flags, *at)};
    *at += flags;
    if (**at == 'v')
        read.components = (unsigned)strtoul(*at + 1, (char **)at, 10);
    while (strncmp(*at, lengths[i].name, strlen(lengths[i].name)) != 0)
        i++;
    *at += strlen(lengths[i].name);
    read.bits = lengths[i].bits;
    read.letter = **at;
    if (!read.letter || !strchr("diouxXfFeEgGaAcsp", read.letter))
        cc_reject("kernel '%s': printf has no conversion '%%%.*s'", in->kernel,
                  (int)(*at - start) + 1, start);
    ++*at;
    return read;
}

static void add_scalar(rewriting *out, const conversion *how, LLVMValueRef value)
{
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    bool is_real = strchr("fFeEgGaA", how->letter), is_pointer = strchr("sp", how->letter);
    if (is_real != (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind) ||
        is_pointer != (kind == LLVMPointerTypeKind) || kind == LLVMVectorTypeKind)
        cc_reject("kernel '%s': argument %u of printf does not fit '%%%c'", out->kernel,
                  out->next - 1, how->letter);
    bool is_signed = strchr("di", how->letter);
    bool is_long = strchr("diouxX", how->letter) && how->bits == 64;
    if (is_real) {
        value = LLVMBuildFPCast(ir_builder, value, LLVMDoubleTypeInContext(ir_context), "");
    } else if (is_pointer) {
        value =
            LLVMBuildPointerCast(ir_builder, value, LLVMPointerTypeInContext(ir_context, 0), "");
    } else {
        LLVMTypeRef stated = LLVMIntTypeInContext(ir_context, how->bits);
        value = LLVMBuildIntCast2(ir_builder, value, stated, is_signed, "");
        value = LLVMBuildIntCast2(ir_builder, value, is_long ? ir_i64 : ir_i32, is_signed, "");
    }
    fx_buffer_format(&out->format, "%%%s%s%c", how->flags, is_long ? "ll" : "", how->letter);
    out->args.at[out->args.count++] = value;
}

static void add_conversion(rewriting *out, const conversion *how)
{
    if (out->next == LLVMGetNumArgOperands(out->call))
        cc_reject("kernel '%s': printf has too few arguments for its format", out->kernel);
    LLVMValueRef value = LLVMGetOperand(out->call, out->next++);
    LLVMTypeRef type = LLVMTypeOf(value);
    if (how->components == 0) {
        add_scalar(out, how, value);
        return;
    }
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind || LLVMGetVectorSize(type) != how->components)
        cc_reject("kernel '%s': argument %u of printf is not a vector of %u", out->kernel,
                  out->next - 1, how->components);
    for (unsigned i = 0; i < how->components; i++) {
        fx_buffer_format(&out->format, "%s", i > 0 ? "," : "");
        add_scalar(out, how, LLVMBuildExtractElement(ir_builder, value, ir_int(ir_i32, i), ""));
    }
}

static void rewrite(const char *kernel, LLVMModuleRef module, LLVMValueRef call)
{
    rewriting out = {kernel, call, 1};
    out.args = (ir_values){CC_NEW((size_t)16 * LLVMGetNumArgOperands(call), LLVMValueRef), 1};
    LLVMPositionBuilderBefore(ir_builder, call);
    for (const char *at = constant_text(&out, LLVMGetOperand(call, 0)); *at;) {
        size_t plain = strncmp(at, "%%", 2) == 0 ? 2 : strcspn(at, "%");
        fx_buffer_append(&out.format, at, plain);
        at += fx_max(plain, 1);
        if (plain == 0) {
            conversion how = read_conversion(&out, &at);
            add_conversion(&out, &how);
        }
    }
    LLVMValueRef text =
        LLVMConstStringInContext2(ir_context, fx_buffer_text(&out.format), out.format.size, false);
    LLVMValueRef format =
        LLVMAddGlobalInAddressSpace(module, LLVMTypeOf(text), "", IR_CONSTANT_SPACE);
    LLVMSetInitializer(format, text);
    LLVMSetGlobalConstant(format, true);
    LLVMSetLinkage(format, LLVMPrivateLinkage);
    LLVMTypeRef pointer = LLVMPointerTypeInContext(ir_context, 0);
    out.args.at[0] = LLVMBuildPointerCast(ir_builder, format, pointer, "");

    LLVMValueRef print = LLVMGetNamedFunction(module, CC_PRINT);
    if (!print)
        print = LLVMAddFunction(module, CC_PRINT, LLVMFunctionType(ir_i32, &pointer, 1, true));
    /* OpenCL's gives 0, or -1 for a failure. */
    LLVMValueRef result = ir_call(print, out.args.at, out.args.count);
    ir_replace(call, LLVMBuildAShr(ir_builder, result, ir_int(ir_i32, 31), ""));
}

void cc_lower_printf(const cc_program *program)
{
    for (size_t k = 0; k < program->kernel_count; k++) {
        ir_values calls = ir_calls_to(cc_kernel_body(program->module, k), "printf");
        for (size_t i = 0; i < calls.count; i++)
            rewrite(program->kernels[k].name, program->module, calls.at[i]);
    }
    LLVMValueRef original = LLVMGetNamedFunction(program->module, "printf");
    if (original && !LLVMGetFirstUse(original))
        LLVMDeleteFunction(original);
}
