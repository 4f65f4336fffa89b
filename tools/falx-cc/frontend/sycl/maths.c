/* Turns the C library's maths, as calls or as LLVM's intrinsics, into OpenCL C's. */
#include "frontend/sycl/sycl.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

#define OPENCL_NAMESPACE "_ZN4sycl6detail6opencl"

/* Arguments and results are r for the real type, i for int and l for long. A capital is written
 * through a pointer, or for an intrinsic is a further result. */
typedef struct function {
    const char *name, *arguments;
    char result;
    const char *opencl; /* where that differs */
    bool has_native;
    bool stays_intrinsic; /* every target has it, and it is exact */
} function;

#define EXACT .stays_intrinsic = true
#define NATIVE .has_native = true

// clang-format off
static const function functions[] = {
    {"acos", "r", 'r'}, {"acosh", "r", 'r'}, {"asin", "r", 'r'}, {"asinh", "r", 'r'},
    {"atan", "r", 'r'}, {"atanh", "r", 'r'}, {"atan2", "rr", 'r'}, {"cbrt", "r", 'r'},
    {"cosh", "r", 'r'}, {"sinh", "r", 'r'}, {"tan", "r", 'r'}, {"tanh", "r", 'r'},
    {"erf", "r", 'r'}, {"erfc", "r", 'r'}, {"expm1", "r", 'r'}, {"log1p", "r", 'r'},
    {"tgamma", "r", 'r'}, {"lgamma", "r", 'r'}, {"logb", "r", 'r'}, {"ilogb", "r", 'i'},
    {"fdim", "rr", 'r'}, {"fmod", "rr", 'r'}, {"hypot", "rr", 'r'}, {"nextafter", "rr", 'r'},
    {"pow", "rr", 'r'}, {"powi", "ri", 'r', "pown"}, {"remainder", "rr", 'r'},
    {"ldexp", "ri", 'r'}, {"scalbn", "ri", 'r', "ldexp"},
    {"frexp", "rI", 'r'}, {"modf", "rR", 'r'}, {"remquo", "rrI", 'r'}, {"lgamma_r", "rI", 'r'},
    {"sincos", "rR", 'r'},
    {"lrint", "r", 'l', "rint"}, {"llrint", "r", 'l', "rint"},
    {"lround", "r", 'l', "round"}, {"llround", "r", 'l', "round"},
    {"cos", "r", 'r', NATIVE}, {"sin", "r", 'r', NATIVE},
    {"exp", "r", 'r', NATIVE}, {"exp2", "r", 'r', NATIVE}, {"exp10", "r", 'r', NATIVE},
    {"log", "r", 'r', NATIVE}, {"log2", "r", 'r', NATIVE}, {"log10", "r", 'r', NATIVE},
    {"ceil", "r", 'r', EXACT}, {"floor", "r", 'r', EXACT}, {"trunc", "r", 'r', EXACT},
    {"rint", "r", 'r', EXACT}, {"nearbyint", "r", 'r', "rint", EXACT}, {"round", "r", 'r'},
    {"fabs", "r", 'r', EXACT}, {"copysign", "rr", 'r', EXACT}, {"sqrt", "r", 'r', EXACT},
    {"fmax", "rr", 'r', EXACT}, {"fmin", "rr", 'r', EXACT}, {"fma", "rrr", 'r', EXACT},
};
// clang-format on

static const function *find(const char *name, size_t length)
{
    for (size_t i = 0; i < FX_COUNT(functions); i++)
        if (strlen(functions[i].name) == length && strncmp(name, functions[i].name, length) == 0)
            return &functions[i];
    return NULL;
}

static const function *identify(LLVMValueRef callee)
{
    const char *name = ir_name(callee);
    if (LLVMGetIntrinsicID(callee)) {
        name += strlen("llvm.");
        const function *found = find(name, strcspn(name, "."));
        return found && !found->stays_intrinsic ? found : NULL;
    }
    if (strcmp(name, "lgammaf_r") == 0)
        name = "lgamma_r";
    size_t length = strlen(name);
    const function *found = find(name, length);
    return found || length == 0 || name[length - 1] != 'f' ? found : find(name, length - 1);
}

static bool is_opencl(LLVMValueRef callee)
{
    return strncmp(ir_name(callee), OPENCL_NAMESPACE, strlen(OPENCL_NAMESPACE)) == 0;
}

bool sycl_is_maths(LLVMValueRef declaration)
{
    return is_opencl(declaration) || identify(declaration);
}

static LLVMValueRef call_pure(const char *symbol, LLVMTypeRef result, LLVMValueRef *args,
                              size_t count)
{
    LLVMValueRef call = ir_call_named(symbol, result, args, count);
    ir_add_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, "nounwind");
    return call;
}

/* `args` has room for a pointer that the intrinsic lacks. Half is computed as float. */
static LLVMValueRef call_opencl(const function *known, LLVMValueRef *args, bool is_native)
{
    LLVMTypeRef given = LLVMTypeOf(args[0]);
    bool is_double = LLVMGetTypeKind(given) == LLVMDoubleTypeKind;
    LLVMTypeRef real = is_double ? given : LLVMFloatTypeInContext(ir_context);
    const char *name = CC_FORMAT("%s%s", is_native && !is_double ? "native_" : "",
                                 known->opencl ? known->opencl : known->name);
    const char *symbol = CC_FORMAT("_Z%zu%s", strlen(name), name);
    size_t count = strlen(known->arguments);
    for (size_t i = 0; i < count; i++) {
        char kind = known->arguments[i];
        symbol = CC_FORMAT("%s%s%c", symbol, strchr("RI", kind) ? "P" : "",
                           strchr("iI", kind) ? 'i' : "fd"[is_double]);
        if (kind == 'r')
            args[i] = LLVMBuildFPCast(ir_builder, args[i], real, "");
        else if (kind == 'i')
            args[i] = LLVMBuildIntCast2(ir_builder, args[i], ir_i32, true, "");
    }
    return call_pure(symbol, known->result == 'i' ? ir_i32 : real, args, count);
}

static LLVMValueRef convert(LLVMValueRef value, LLVMTypeRef type)
{
    if (LLVMTypeOf(value) == type)
        return value;
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind
               ? LLVMBuildFPToSI(ir_builder, value, type, "")
               : LLVMBuildFPCast(ir_builder, value, type, "");
}

static LLVMValueRef build_pair(LLVMTypeRef type, LLVMValueRef first, LLVMValueRef second)
{
    LLVMValueRef pair = LLVMGetPoison(type), parts[] = {first, second};
    for (unsigned i = 0; i < 2; i++)
        pair = LLVMBuildInsertValue(ir_builder, pair,
                                    convert(parts[i], LLVMStructGetTypeAtIndex(type, i)), i, "");
    return pair;
}

/* OpenCL's function writes to a private variable, wherever the caller's pointer leads. */
static void lower_with_two_results(LLVMValueRef call, const function *known, LLVMValueRef *args)
{
    size_t last = strlen(known->arguments) - 1;
    LLVMTypeRef real = LLVMTypeOf(args[0]), returned = LLVMTypeOf(call);
    LLVMTypeRef type = known->arguments[last] == 'I' ? ir_i32
                       : LLVMGetTypeKind(real) == LLVMHalfTypeKind
                           ? LLVMFloatTypeInContext(ir_context)
                           : real;
    LLVMValueRef target = args[last];
    ir_position_at_start(LLVMGetBasicBlockParent(LLVMGetInstructionParent(call)));
    LLVMValueRef slot = args[last] = LLVMBuildAlloca(ir_builder, type, "");
    LLVMPositionBuilderBefore(ir_builder, call);
    LLVMValueRef first = call_opencl(known, args, false);
    LLVMValueRef second = LLVMBuildLoad2(ir_builder, type, slot, "");
    if (LLVMGetTypeKind(returned) == LLVMStructTypeKind) {
        ir_replace(call, build_pair(returned, first, second));
    } else if (returned == ir_void) { /* C's sincos */
        LLVMBuildStore(ir_builder, first, target);
        LLVMBuildStore(ir_builder, second, args[last + 1]);
        LLVMInstructionEraseFromParent(call);
    } else {
        LLVMBuildStore(ir_builder, second, target);
        ir_replace(call, first);
    }
}

static void lower_known(LLVMValueRef at, const function *known)
{
    LLVMValueRef args[4] = {0};
    for (unsigned i = 0; i < fx_min(ir_operand_count(at), FX_COUNT(args)); i++)
        args[i] = LLVMGetOperand(at, i);
    if (strpbrk(known->arguments, "RI")) {
        lower_with_two_results(at, known, args);
        return;
    }
    /* As with other SYCL compilers, -ffast-math takes the device's approximations. */
    bool is_native = known->has_native && LLVMCanValueUseFastMathFlags(at) &&
                     LLVMGetFastMathFlags(at) & LLVMFastMathApproxFunc;
    LLVMPositionBuilderBefore(ir_builder, at);
    ir_replace(at, convert(call_opencl(known, args, is_native), LLVMTypeOf(at)));
}

/* Takes _ZN4sycl6detail6opencl5sinpiEf out of its namespace: _Z5sinpif. */
static void lower_opencl(LLVMValueRef call)
{
    const char *start = ir_callee_name(call) + strlen(OPENCL_NAMESPACE);
    char *name;
    size_t length = strtoul(start, &name, 10);
    LLVMValueRef *args = CC_NEW(ir_operand_count(call), LLVMValueRef);
    for (unsigned i = 0; i < ir_operand_count(call); i++)
        args[i] = LLVMGetOperand(call, i);
    LLVMPositionBuilderBefore(ir_builder, call);
    ir_replace(call,
               call_pure(CC_FORMAT("_Z%zu%.*s%s", length, (int)length, name, name + length + 1),
                         LLVMTypeOf(call), args, ir_operand_count(call)));
}

void sycl_lower_maths(LLVMValueRef body)
{
    ir_values all = ir_instructions(body);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef at = all.at[i], callee = LLVMIsACallInst(at) ? LLVMGetCalledValue(at) : NULL;
        if (LLVMGetInstructionOpcode(at) == LLVMFRem)
            lower_known(at, find("fmod", strlen("fmod")));
        else if (!callee || !LLVMIsAFunction(callee))
            continue;
        else if (is_opencl(callee))
            lower_opencl(at);
        else if (identify(callee))
            lower_known(at, identify(callee));
    }
}
