/* Refuses what SYCL forbids in a kernel. clang checks none of it. */
#include "frontend/sycl/sycl.h"

#include "support/memory.h"

#include <string.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Those that the SYCL headers and library.c name by their symbols. */
static bool is_builtin(const char *symbol)
{
    static const char *const known[] = {"_Z12get_local_idj",
                                        "_Z12get_group_idj",
                                        "_Z13get_global_idj",
                                        "_Z14get_local_sizej",
                                        "_Z14get_num_groupsj",
                                        "_Z15get_global_sizej",
                                        "printf",
                                        NULL};
    return starts_with(symbol, "falx.") || cc_is_listed(symbol, known);
}

static const char *judge_declaration(const char *symbol)
{
    static const char *const allocators[] = {"malloc", "calloc", "realloc", "free", NULL};
    if (starts_with(symbol, "__cxa_guard"))
        return "a kernel cannot have a static variable that is initialised at run time; make it "
               "constexpr, or drop `static`";
    if (starts_with(symbol, "__cxa_"))
        return "a kernel cannot throw an exception; store an error code, or use assert";
    if (strcmp(symbol, "__dynamic_cast") == 0)
        return "a kernel cannot use dynamic_cast";
    if (starts_with(symbol, "_Znw") || starts_with(symbol, "_Zna") || starts_with(symbol, "_Zd") ||
        cc_is_listed(symbol, allocators))
        return "a kernel cannot allocate or free memory; pass it some from sycl::malloc_device";
    return CC_FORMAT(
        "a kernel cannot call '%s', which has no body here; define it in this file, or "
        "declare it SYCL_EXTERNAL and define it in another",
        sycl_demangle(symbol));
}

static const char *judge_call(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    /* The targets know what they can make of it. */
    if (LLVMIsAInlineAsm(callee))
        return NULL;
    if (!LLVMIsAFunction(callee))
        return "a kernel cannot call a virtual function, or through a pointer to a function; make "
               "the callee a template's parameter";
    const char *symbol = ir_name(callee);
    if (starts_with(symbol, "llvm.x86."))
        return "a kernel cannot use x86 intrinsics; use sycl::vec, or the built-in functions";
    if (starts_with(symbol, "llvm.aarch64."))
        return "a kernel cannot use Arm's intrinsics; use sycl::vec, or the built-in functions";
    if (starts_with(symbol, "llvm.stacksave"))
        return "a kernel cannot have an array of variable length; give it a constant one";
    if (LLVMIsDeclaration(callee))
        return LLVMGetIntrinsicID(callee) || is_builtin(symbol) || sycl_is_maths(callee)
                   ? NULL
                   : judge_declaration(symbol);
    if (cc_is_subroutine(callee))
        return NULL;
    if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(callee)))
        return CC_FORMAT("a kernel cannot call '%s', which is variadic; make it a template",
                         sycl_demangle(symbol));
    return CC_FORMAT("a kernel cannot call '%s', which is recursive; write it as a loop",
                     sycl_demangle(symbol));
}

/* `seen` stops at variables whose initialisers name each other. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the initialiser in the source.
static const char *judge_constant(LLVMValueRef constant, ir_values *seen)
{
    if (LLVMIsAFunction(constant))
        return CC_FORMAT("a kernel cannot use the address of the function '%s'",
                         sycl_demangle(ir_name(constant)));
    if (LLVMIsAGlobalVariable(constant)) {
        const char *symbol = ir_name(constant);
        if (starts_with(symbol, "_ZTV") || starts_with(symbol, "_ZTI"))
            return "a kernel cannot use typeid, or make an object with virtual functions";
        if (starts_with(symbol, "_ZGV"))
            return judge_declaration("__cxa_guard");
        if (!LLVMIsGlobalConstant(constant))
            return CC_FORMAT("a kernel cannot use the host's variable '%s'; make it constexpr, or "
                             "capture a copy of it",
                             sycl_demangle(symbol));
        if (LLVMIsDeclaration(constant))
            return CC_FORMAT("a kernel cannot use the constant '%s', whose value is in another "
                             "file; define it in a header, or capture a copy of it",
                             sycl_demangle(symbol));
        if (ir_values_have(seen, constant))
            return NULL;
        ir_values_add(seen, constant);
    }
    const char *fault = NULL;
    for (unsigned i = 0; !fault && i < (unsigned)LLVMGetNumOperands(constant); i++)
        fault = judge_constant(LLVMGetOperand(constant, i), seen);
    return fault;
}

static bool is_too_long(LLVMValueRef value)
{
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return kind == LLVMFP128TypeKind || kind == LLVMX86_FP80TypeKind;
}

static const char *judge(LLVMValueRef at, ir_values *seen)
{
    static const char too_long[] = "a kernel cannot use long double or __float128; use double";
    const char *fault = is_too_long(at) ? too_long : LLVMIsACallInst(at) ? judge_call(at) : NULL;
    if (!fault && LLVMIsAAllocaInst(at) && !LLVMIsAConstantInt(LLVMGetOperand(at, 0)))
        return "a kernel cannot have an array of variable length; give it a constant one";
    for (unsigned i = 0; !fault && i < ir_operand_count(at); i++) {
        LLVMValueRef operand = LLVMGetOperand(at, i);
        LLVMValueRef base = LLVMIsAConstant(operand) ? sycl_base_of(operand) : operand;
        if (LLVMIsAGlobalVariable(base) && sycl_variable_key(base))
            continue;
        fault = is_too_long(operand)       ? too_long
                : LLVMIsAConstant(operand) ? judge_constant(operand, seen)
                                           : NULL;
    }
    return fault;
}

static void show_recursion(LLVMValueRef function)
{
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        if (ir_calls_body(all.at[i]) && !cc_calls_subroutine(all.at[i])) {
            sycl_note(all.at[i], "the recursion is here");
            return;
        }
    }
}

bool sycl_check_body(LLVMValueRef function)
{
    bool is_allowed = true;
    ir_values all = ir_instructions(function), seen = {0};
    for (size_t i = 0; i < all.count; i++) {
        const char *fault = judge(all.at[i], &seen);
        if (fault)
            sycl_report(all.at[i], fault);
        if (fault && ir_calls_body(all.at[i]))
            show_recursion(LLVMGetCalledValue(all.at[i]));
        is_allowed &= !fault;
    }
    return is_allowed;
}

/* clang marks what it loads from a reference as not null. */
bool sycl_check_captures(LLVMValueRef kernel)
{
    ir_values loads = sycl_captured_pointers(kernel);
    for (size_t i = 0; i < loads.count; i++) {
        if (LLVMGetMetadata(loads.at[i], ir_metadata_kind("nonnull"))) {
            sycl_report(loads.at[i], "a kernel cannot hold a reference to the host's variable; "
                                     "capture it by value, as with [=]");
            return false;
        }
    }
    return true;
}
