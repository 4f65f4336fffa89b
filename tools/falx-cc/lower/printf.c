/* Turns OpenCL's printf, and SYCL's, which is C's, into a call of CC_PRINT with a format that has
 * no vectors and no length but "ll", and with arguments that are i32, i64, double or pointers. */
#include "lower/lower.h"

#include "ir/ir.h"
#include "support/errors.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct rewriting {
    const char *kernel;
    bool follows_c;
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

static LLVMValueRef without_casts(LLVMValueRef pointer)
{
    while (LLVMIsAAddrSpaceCastInst(pointer) ||
           (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMAddrSpaceCast))
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

/* `const char format[] = "..."` in a function is a copy of a constant. Gives that, or NULL. */
static LLVMValueRef original_of(LLVMValueRef array)
{
    LLVMValueRef original = NULL;
    ir_values users = ir_users(array);
    for (size_t i = 0; i < users.count; i++) {
        LLVMValueRef user = users.at[i];
        const char *callee = ir_callee_name(user);
        if (LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 0) == array && !original)
            original = without_casts(LLVMGetOperand(user, 1));
        else if (strcmp(callee, "printf") != 0 && strcmp(callee, CC_PRINT) != 0 &&
                 !ir_marks_lifetime(user))
            return NULL;
    }
    return original;
}

static const char *constant_text(const rewriting *in, LLVMValueRef pointer)
{
    size_t length = 0;
    pointer = without_casts(pointer);
    pointer = LLVMIsAAllocaInst(pointer) ? original_of(pointer) : pointer;
    bool is_constant = pointer && LLVMIsAGlobalVariable(pointer) && LLVMIsGlobalConstant(pointer);
    LLVMValueRef text = is_constant ? LLVMGetInitializer(pointer) : NULL;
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
    } lengths[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64},
                   {"z", 64}, {"j", 64},  {"t", 64}, {"", 32}};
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
    if (read.letter == 'L')
        cc_reject("kernel '%s': printf cannot print a long double; cast it to double, and leave "
                  "out the 'L'",
                  in->kernel);
    bool is_wide_text = in->follows_c && read.bits == 64 && strchr("cs", read.letter);
    if (!read.letter || !strchr("diouxXfFeEgGaAcsp", read.letter) || is_wide_text ||
        (strchr(read.flags, '*') && !in->follows_c))
        cc_reject("kernel '%s': printf has no conversion '%%%.*s'", in->kernel,
                  (int)(*at - start) + 1, start);
    ++*at;
    return read;
}

static void add_scalar(rewriting *out, const conversion *how, LLVMValueRef value)
{
    LLVMTypeRef pointer = LLVMPointerTypeInContext(ir_context, 0);
    /* Programs in C print addresses in both ways. */
    if (out->follows_c && how->letter == 'p' && LLVMTypeOf(value) == ir_i64)
        value = LLVMBuildIntToPtr(ir_builder, value, pointer, "");
    if (out->follows_c && strchr("diouxX", how->letter) &&
        LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind)
        value = LLVMBuildPtrToInt(ir_builder, value, ir_i64, "");
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    bool is_real = strchr("fFeEgGaA", how->letter), is_pointer = strchr("sp", how->letter);
    if (is_real !=
            (kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind) ||
        is_pointer != (kind == LLVMPointerTypeKind) ||
        (!is_real && !is_pointer && kind != LLVMIntegerTypeKind))
        cc_reject("kernel '%s': argument %u of printf does not fit '%%%c'", out->kernel,
                  out->next - 1, how->letter);
    bool is_signed = strchr("di", how->letter);
    bool is_long = strchr("diouxX", how->letter) && how->bits == 64;
    if (is_real) {
        value = LLVMBuildFPCast(ir_builder, value, LLVMDoubleTypeInContext(ir_context), "");
    } else if (is_pointer) {
        value = LLVMBuildPointerCast(ir_builder, value, pointer, "");
    } else {
        LLVMTypeRef stated = LLVMIntTypeInContext(ir_context, how->bits);
        value = LLVMBuildIntCast2(ir_builder, value, stated, is_signed, "");
        value = LLVMBuildIntCast2(ir_builder, value, is_long ? ir_i64 : ir_i32, is_signed, "");
    }
    fx_buffer_format(&out->format, "%%%s%s%c", how->flags, is_long ? "ll" : "", how->letter);
    out->args.at[out->args.count++] = value;
}

static LLVMValueRef take_argument(rewriting *out)
{
    if (out->next == LLVMGetNumArgOperands(out->call))
        cc_reject("kernel '%s': printf has too few arguments for its format", out->kernel);
    return LLVMGetOperand(out->call, out->next++);
}

/* The width and the precision that stars stand for. */
static void add_sizes(rewriting *out, const conversion *how)
{
    for (const char *star = how->flags; (star = strchr(star, '*')); star++) {
        LLVMValueRef size = take_argument(out);
        if (LLVMGetTypeKind(LLVMTypeOf(size)) != LLVMIntegerTypeKind || how->components > 0)
            cc_reject("kernel '%s': argument %u of printf does not fit '*'", out->kernel,
                      out->next - 1);
        out->args.at[out->args.count++] = LLVMBuildIntCast2(ir_builder, size, ir_i32, true, "");
    }
}

static void add_conversion(rewriting *out, const conversion *how)
{
    add_sizes(out, how);
    LLVMValueRef value = take_argument(out);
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

static void rewrite(const cc_program *program, const char *kernel, LLVMValueRef call)
{
    LLVMModuleRef module = program->module;
    rewriting out = {kernel, program->is_sycl, call, 1};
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
    LLVMValueRef result = ir_call(print, out.args.at, out.args.count);
    /* OpenCL's gives 0, or -1 for a failure. */
    ir_replace(call,
               out.follows_c ? result : LLVMBuildAShr(ir_builder, result, ir_int(ir_i32, 31), ""));
}

void cc_lower_printf(const cc_program *program)
{
    for (size_t k = 0; k < program->kernel_count; k++) {
        ir_values calls = ir_calls_to(cc_kernel_body(program->module, k), "printf");
        for (size_t i = 0; i < calls.count; i++)
            rewrite(program, program->kernels[k].name, calls.at[i]);
    }
    LLVMValueRef original = LLVMGetNamedFunction(program->module, "printf");
    if (original && !LLVMGetFirstUse(original))
        LLVMDeleteFunction(original);
}
