/* Leaves to the driver the built-in functions that it does better than code for any device. */
#include "target/spirv/lower.h"

#include "ir/placeholders.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

#define KEPT "falx.kept."

/* By the numbers of their extended instructions. */
// clang-format off
static const char *const functions[] = {
    "acos", "acosh", "acospi", "asin", "asinh", "asinpi", "atan", "atan2", "atanh", "atanpi",
    "atan2pi", "cbrt", "ceil", "copysign", "cos", "cosh", "cospi", "erfc", "erf", "exp",
    "exp2", "exp10", "expm1", "fabs", "fdim", "floor", "fma", "fmax", "fmin", "fmod",
    "fract", "frexp", "hypot", "ilogb", "ldexp", "lgamma", "lgamma_r", "log", "log2", "log10",
    "log1p", "logb", "mad", "maxmag", "minmag", "modf", "nan", "nextafter", "pow", "pown",
    "powr", "remainder", "remquo", "rint", "rootn", "round", "rsqrt", "sin", "sincos", "sinh",
    "sinpi", "sqrt", "tan", "tanh", "tanpi", "tgamma", "trunc",
    "half_cos", "half_divide", "half_exp", "half_exp2", "half_exp10", "half_log", "half_log2",
    "half_log10", "half_powr", "half_recip", "half_rsqrt", "half_sin", "half_sqrt", "half_tan",
    "native_cos", "native_divide", "native_exp", "native_exp2", "native_exp10", "native_log",
    "native_log2", "native_log10", "native_powr", "native_recip", "native_rsqrt", "native_sin",
    "native_sqrt", "native_tan"};
// clang-format on

static unsigned number_of(const char *name)
{
    unsigned number = 0;
    while (number < FX_COUNT(functions) && strcmp(functions[number], name) != 0)
        number++;
    return number;
}

bool spirv_has_maths(const char *name)
{
    return number_of(name) < FX_COUNT(functions);
}

LLVMValueRef spirv_maths(const char *name, LLVMTypeRef result, LLVMValueRef *args, size_t count)
{
    static const char *const store_integers[] = {"frexp", "lgamma_r", "remquo", NULL};
    LLVMValueRef call = spirv_instruction(SPIRV_EXTENDED, number_of(name), result, args, count);
    if (LLVMGetTypeKind(LLVMTypeOf(args[count - 1])) == LLVMPointerTypeKind)
        spirv_set_pointee(call, (unsigned)count,
                          cc_is_listed(name, store_integers) ? ir_i32 : ir_component_type(result));
    return call;
}

/* "sin" of "_Z3sinf", and "" of a name that is not mangled. */
static const char *stem_of(const char *symbol)
{
    char *stem;
    if (strncmp(symbol, "_Z", 2) != 0)
        return "";
    int length = (int)strtol(symbol + 2, &stem, 10);
    return CC_FORMAT("%.*s", length, stem);
}

/* A device can do these without having arithmetic on halves. */
static bool loads_halves(const char *name)
{
    return strstr(name, "vload_half") == name || strstr(name, "vloada_half") == name;
}

void spirv_keep_builtins(LLVMModuleRef module)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        const char *name = LLVMIsDeclaration(at) ? stem_of(ir_name(at)) : "";
        bool is_barrier = strcmp(name, "barrier") == 0;
        if (is_barrier || spirv_has_maths(name) || loads_halves(name))
            ir_rename(at, CC_FORMAT(KEPT "%s", ir_name(at)));
        /* cc_flatten tells by this that there are barriers. */
        if (is_barrier && !LLVMGetNamedFunction(module, CC_BARRIER))
            LLVMAddFunction(module, CC_BARRIER, LLVMFunctionType(ir_void, NULL, 0, false));
    }
}

static LLVMValueRef load_halves(LLVMValueRef call, bool is_aligned)
{
    LLVMTypeRef type = LLVMTypeOf(call);
    unsigned count = ir_component_count(type);
    LLVMValueRef first =
        spirv_binary_by(LLVMMul, LLVMGetOperand(call, 0), is_aligned && count == 3 ? 4 : count);
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef index = spirv_binary_by(LLVMAdd, first, i);
        LLVMValueRef one =
            SPIRV_INSTRUCTION(SPIRV_EXTENDED, EXTENDED_VLOAD_HALF, ir_component_type(type), index,
                              LLVMGetOperand(call, 1));
        spirv_set_pointee(one, 2, LLVMHalfTypeInContext(ir_context));
        result = ir_is_vector(type)
                     ? LLVMBuildInsertElement(ir_builder, result, one, ir_int(ir_i32, i), "")
                     : one;
    }
    return result;
}

/* A barrier that leaves global memory alone is much cheaper on Intel's GPUs. */
static void lower_barrier(LLVMValueRef call)
{
    const unsigned local_fence = 1;
    bool is_local = LLVMGetOperand(call, 0) == ir_int(ir_i32, local_fence);
    spirv_build_barrier(SCOPE_WORKGROUP, SEMANTICS_WORKGROUP_MEMORY |
                                             (is_local ? 0 : SEMANTICS_CROSS_WORKGROUP_MEMORY));
    LLVMInstructionEraseFromParent(call);
}

bool spirv_lower_kept_builtin(LLVMValueRef instruction)
{
    const char *callee = ir_callee_name(instruction);
    if (strncmp(callee, KEPT, strlen(KEPT)) != 0)
        return false;
    const char *name = stem_of(callee + strlen(KEPT));
    if (spirv_has_maths(name))
        ir_replace(instruction,
                   spirv_maths(name, LLVMTypeOf(instruction), spirv_operands(instruction),
                               ir_operand_count(instruction)));
    else if (loads_halves(name))
        ir_replace(instruction, load_halves(instruction, strstr(name, "vloada")));
    else
        lower_barrier(instruction);
    return true;
}
