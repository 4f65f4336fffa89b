/* Spells LLVM's intrinsics out in plain operations, which drivers recognise again, or gives them to
 * the driver's maths. All of this holds for vectors too. */
#include "target/spirv/lower.h"

#include "support/memory.h"

#include <string.h>

typedef struct intrinsic {
    const char *name; /* after "llvm." */
    LLVMValueRef (*expand)(LLVMValueRef call, LLVMValueRef *args, const struct intrinsic *how);
    int detail; /* a predicate, an opcode or a number, as the function needs */
    bool is_signed;
    const char *other; /* the name of a maths function, or of another intrinsic */
} intrinsic;

#define EXPANSION(name)                                                                            \
    static LLVMValueRef name(LLVMValueRef call __attribute__((unused)), LLVMValueRef *args,        \
                             const intrinsic *how __attribute__((unused)))

static const intrinsic *find(const char *name);

static unsigned bits_of(LLVMValueRef value)
{
    return (unsigned)LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(spirv_module()),
                                          ir_component_type(LLVMTypeOf(value)));
}

static LLVMValueRef resize(LLVMValueRef value, unsigned bits, bool is_signed)
{
    return LLVMBuildIntCast2(ir_builder, value, spirv_integers_like(LLVMTypeOf(value), bits),
                             is_signed, "");
}

static LLVMValueRef is_negative(LLVMValueRef value)
{
    return spirv_compare(LLVMIntSLT, value, LLVMConstNull(LLVMTypeOf(value)));
}

static LLVMValueRef pair(LLVMValueRef call, LLVMValueRef first, LLVMValueRef second)
{
    LLVMValueRef both = LLVMGetPoison(LLVMTypeOf(call));
    return LLVMBuildInsertValue(ir_builder, LLVMBuildInsertValue(ir_builder, both, first, 0, ""),
                                second, 1, "");
}

/* ---- Integers ---- */

EXPANSION(first_argument)
{
    return args[0];
}

EXPANSION(plain)
{
    return spirv_binary((LLVMOpcode)how->detail, args[0], args[1]);
}

EXPANSION(extreme)
{
    return spirv_select(spirv_compare((LLVMIntPredicate)how->detail, args[0], args[1]), args[0],
                        args[1]);
}

EXPANSION(absolute)
{
    return spirv_select(is_negative(args[0]), LLVMBuildNeg(ir_builder, args[0], ""), args[0]);
}

EXPANSION(three_way)
{
    LLVMIntPredicate less = how->is_signed ? LLVMIntSLT : LLVMIntULT;
    return spirv_binary(LLVMSub,
                        resize(spirv_compare(less, args[1], args[0]), bits_of(call), false),
                        resize(spirv_compare(less, args[0], args[1]), bits_of(call), false));
}

static LLVMValueRef overflows(LLVMValueRef *args, LLVMValueRef result, const intrinsic *how)
{
    if (how->detail == LLVMMul) {
        unsigned bits = 2 * bits_of(result);
        return spirv_compare(LLVMIntNE, resize(result, bits, how->is_signed),
                             spirv_binary(LLVMMul, resize(args[0], bits, how->is_signed),
                                          resize(args[1], bits, how->is_signed)));
    }
    bool is_sum = how->detail == LLVMAdd;
    if (!how->is_signed)
        return spirv_compare(is_sum ? LLVMIntULT : LLVMIntUGT, result, args[0]);
    return spirv_binary(LLVMXor, is_negative(args[1]),
                        spirv_compare(is_sum ? LLVMIntSLT : LLVMIntSGT, result, args[0]));
}

EXPANSION(checked)
{
    LLVMValueRef result = plain(call, args, how);
    return pair(call, result, overflows(args, result, how));
}

EXPANSION(saturated)
{
    LLVMValueRef result = plain(call, args, how), ones = LLVMConstAllOnes(LLVMTypeOf(call));
    LLVMValueRef limit = how->detail == LLVMAdd ? ones : LLVMConstNull(LLVMTypeOf(call));
    if (how->is_signed)
        limit = spirv_binary(LLVMXor, spirv_binary_by(LLVMLShr, ones, 1),
                             spirv_binary_by(LLVMAShr, args[0], bits_of(call) - 1));
    return spirv_select(overflows(args, result, how), limit, result);
}

/* The other shift is made in two, as one by the whole width has no meaning. */
EXPANSION(funnel)
{
    bool is_left = how->detail == LLVMShl;
    LLVMOpcode back = is_left ? LLVMLShr : LLVMShl;
    LLVMValueRef amount = fx_is_power_of_two(bits_of(call))
                              ? spirv_binary_by(LLVMAnd, args[2], bits_of(call) - 1)
                              : spirv_binary_by(LLVMURem, args[2], bits_of(call));
    LLVMValueRef rest =
        spirv_binary(LLVMSub, spirv_number(LLVMTypeOf(call), bits_of(call) - 1), amount);
    return spirv_binary(LLVMOr, spirv_binary((LLVMOpcode)how->detail, args[!is_left], amount),
                        spirv_binary(back, spirv_binary_by(back, args[is_left], 1), rest));
}

EXPANSION(reverse)
{
    unsigned piece = (unsigned)how->detail, bits = bits_of(call);
    LLVMValueRef result = LLVMConstNull(LLVMTypeOf(call));
    for (unsigned at = 0; at < bits; at += piece) {
        LLVMValueRef one =
            spirv_binary_by(LLVMAnd, spirv_binary_by(LLVMLShr, args[0], at), (1U << piece) - 1);
        result = spirv_binary(LLVMOr, result, spirv_binary_by(LLVMShl, one, bits - piece - at));
    }
    return result;
}

EXPANSION(count_bits)
{
    unsigned bits = bits_of(call), used = bits <= 32 ? 32 : 64;
    if (bits > 64)
        spirv_refuse(call, "a count of the bits of an integer of over 64");
    LLVMValueRef value = resize(args[0], used, false);
    if (how->detail == EXTENDED_CTZ && bits < used)
        value = spirv_binary_by(LLVMOr, value, 1ULL << bits);
    value = SPIRV_INSTRUCTION(SPIRV_EXTENDED, (unsigned)how->detail, LLVMTypeOf(value), value);
    if (how->detail == EXTENDED_CLZ)
        value = spirv_binary_by(LLVMSub, value, used - bits);
    return resize(value, bits, false);
}

EXPANSION(mask_pointer)
{
    LLVMValueRef address = LLVMBuildPtrToInt(ir_builder, args[0], LLVMTypeOf(args[1]), "");
    return ir_add(args[0], spirv_binary(LLVMSub, spirv_binary(LLVMAnd, address, args[1]), address));
}

/* ---- Floating-point numbers ---- */

EXPANSION(maths)
{
    unsigned count = ir_operand_count(call);
    return spirv_maths(how->other, LLVMTypeOf(args[0]), args, count);
}

static LLVMValueRef as_integer(LLVMValueRef real)
{
    return LLVMBuildBitCast(ir_builder, real, spirv_integers_like(LLVMTypeOf(real), bits_of(real)),
                            "");
}

/* Unlike fmin and fmax, these keep a NaN and order the zeros. */
EXPANSION(strict_extreme)
{
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMValueRef bits =
        spirv_binary((LLVMOpcode)how->detail, as_integer(args[0]), as_integer(args[1]));
    LLVMValueRef ordered = spirv_select(
        LLVMBuildFCmp(ir_builder, LLVMRealOEQ, args[0], args[1], ""),
        LLVMBuildBitCast(ir_builder, bits, type, ""), spirv_maths(how->other, type, args, 2));
    return spirv_select(LLVMBuildFCmp(ir_builder, LLVMRealUNO, args[0], args[1], ""),
                        spirv_binary(LLVMFAdd, args[0], args[1]), ordered);
}

EXPANSION(round_to_integer)
{
    return LLVMBuildFPToSI(ir_builder, maths(call, args, how), LLVMTypeOf(call), "");
}

EXPANSION(with_second_result)
{
    LLVMTypeRef type = LLVMStructGetTypeAtIndex(LLVMTypeOf(call), 1);
    LLVMValueRef both[] = {args[0], LLVMBuildAlloca(ir_builder, type, "")};
    LLVMValueRef returned = spirv_maths(how->other, LLVMTypeOf(args[0]), both, 2);
    LLVMValueRef stored = LLVMBuildLoad2(ir_builder, type, both[1], "");
    return pair(call, returned, stored);
}

/* The mask has a bit for each range of magnitudes, and but for NaNs one for each sign. */
EXPANSION(classify)
{
    unsigned bits = bits_of(args[0]), mask = spirv_constant_operand(call, 1);
    uint64_t sign = 1ULL << (bits - 1), normal = 1ULL << (bits == 16 ? 10 : bits == 32 ? 23 : 52);
    uint64_t infinity = sign - normal, quiet = infinity + normal / 2;
    const uint64_t edges[] = {0, 1, normal, infinity, infinity + 1, quiet, sign};
    static const unsigned positive[] = {6, 7, 8, 9, 0, 1}, negative[] = {5, 4, 3, 2, 0, 1};
    LLVMValueRef value = as_integer(args[0]), found = LLVMConstNull(LLVMTypeOf(call));
    for (size_t i = 0; i < FX_COUNT(positive); i++) {
        bool if_positive = mask >> positive[i] & 1, if_negative = mask >> negative[i] & 1;
        if (!if_positive && !if_negative)
            continue;
        LLVMValueRef size = if_positive && if_negative
                                ? spirv_binary_by(LLVMAnd, value, sign - 1)
                                : spirv_binary_by(LLVMXor, value, if_negative ? sign : 0);
        found =
            spirv_binary(LLVMOr, found,
                         spirv_compare(LLVMIntULT, spirv_binary_by(LLVMSub, size, edges[i]),
                                       spirv_number(LLVMTypeOf(size), edges[i + 1] - edges[i])));
    }
    return found;
}

/* ---- Vectors ---- */

/* A sum or a product of floats has a start as well. */
EXPANSION(reduce)
{
    LLVMValueRef vector = args[ir_operand_count(call) - 1];
    LLVMValueRef both[2] = {vector == args[0] ? NULL : args[0]};
    for (unsigned i = 0; i < ir_component_count(LLVMTypeOf(vector)); i++) {
        both[1] = LLVMBuildExtractElement(ir_builder, vector, ir_int(ir_i32, i), "");
        both[0] = !both[0]           ? both[1]
                  : !how->other      ? plain(call, both, how)
                  : find(how->other) ? extreme(call, both, find(how->other))
                                     : spirv_maths(how->other, LLVMTypeOf(call), both, 2);
    }
    return both[0];
}

// clang-format off
static const intrinsic intrinsics[] = {
    {"assume"}, {"lifetime.start"}, {"lifetime.end"}, {"invariant.start"}, {"invariant.end"},
    {"prefetch"},
    {"experimental.noalias.scope.decl"}, {"sideeffect"}, {"donothing"}, {"var.annotation"},
    /* What follows a trap is unreachable, which the writer makes a return. */
    {"trap"}, {"debugtrap"}, {"ubsantrap"},
    {"expect", first_argument}, {"expect.with.probability", first_argument},
    {"canonicalize", first_argument}, {"arithmetic.fence", first_argument},
    {"launder.invariant.group", first_argument}, {"ptr.annotation", first_argument},
    {"smin", extreme, LLVMIntSLT}, {"smax", extreme, LLVMIntSGT},
    {"umin", extreme, LLVMIntULT}, {"umax", extreme, LLVMIntUGT},
    {"abs", absolute}, {"scmp", three_way, 0, true}, {"ucmp", three_way},
    {"sadd.with.overflow", checked, LLVMAdd, true}, {"uadd.with.overflow", checked, LLVMAdd},
    {"ssub.with.overflow", checked, LLVMSub, true}, {"usub.with.overflow", checked, LLVMSub},
    {"smul.with.overflow", checked, LLVMMul, true}, {"umul.with.overflow", checked, LLVMMul},
    {"sadd.sat", saturated, LLVMAdd, true}, {"uadd.sat", saturated, LLVMAdd},
    {"ssub.sat", saturated, LLVMSub, true}, {"usub.sat", saturated, LLVMSub},
    {"fshl", funnel, LLVMShl}, {"fshr", funnel, LLVMLShr},
    {"bswap", reverse, 8}, {"bitreverse", reverse, 1},
    {"ctlz", count_bits, EXTENDED_CLZ}, {"cttz", count_bits, EXTENDED_CTZ},
    {"ctpop", count_bits, EXTENDED_POPCOUNT},
    {"ptrmask", mask_pointer},
    {"fmuladd", maths, .other = "mad"}, {"powi", maths, .other = "pown"},
    {"minnum", maths, .other = "fmin"}, {"maxnum", maths, .other = "fmax"},
    {"minimumnum", maths, .other = "fmin"}, {"maximumnum", maths, .other = "fmax"},
    {"minimum", strict_extreme, LLVMOr, .other = "fmin"},
    {"maximum", strict_extreme, LLVMAnd, .other = "fmax"},
    {"nearbyint", maths, .other = "rint"}, {"roundeven", maths, .other = "rint"},
    {"lrint", round_to_integer, .other = "rint"}, {"llrint", round_to_integer, .other = "rint"},
    {"lround", round_to_integer, .other = "round"}, {"llround", round_to_integer, .other = "round"},
    {"frexp", with_second_result, .other = "frexp"}, {"modf", with_second_result, .other = "modf"},
    {"sincos", with_second_result, .other = "sincos"},
    {"is.fpclass", classify},
    {"vector.reduce.add", reduce, LLVMAdd}, {"vector.reduce.mul", reduce, LLVMMul},
    {"vector.reduce.fadd", reduce, LLVMFAdd}, {"vector.reduce.fmul", reduce, LLVMFMul},
    {"vector.reduce.and", reduce, LLVMAnd}, {"vector.reduce.or", reduce, LLVMOr},
    {"vector.reduce.xor", reduce, LLVMXor},
    {"vector.reduce.smin", reduce, .other = "smin"}, {"vector.reduce.smax", reduce, .other = "smax"},
    {"vector.reduce.umin", reduce, .other = "umin"}, {"vector.reduce.umax", reduce, .other = "umax"},
    {"vector.reduce.fmin", reduce, .other = "fmin"}, {"vector.reduce.fmax", reduce, .other = "fmax"}};
// clang-format on

static const intrinsic *find(const char *name)
{
    for (size_t i = 0; i < FX_COUNT(intrinsics); i++)
        if (strcmp(name, intrinsics[i].name) == 0)
            return &intrinsics[i];
    return NULL;
}

/* Without "llvm." and the types. */
static const char *name_of(LLVMValueRef callee)
{
    char *name = CC_FORMAT("%s", ir_name(callee));
    unsigned id = LLVMGetIntrinsicID(callee);
    for (char *dot;
         (dot = strrchr(name, '.')) && LLVMLookupIntrinsicID(name, (size_t)(dot - name)) == id;)
        *dot = '\0';
    return name + strlen("llvm.");
}

bool spirv_lower_intrinsic(LLVMValueRef instruction)
{
    if (!LLVMIsAIntrinsicInst(instruction))
        return false;
    const char *name = name_of(LLVMGetCalledValue(instruction));
    const intrinsic *how = find(name), same = {name, maths, .other = name};
    if (!how && !spirv_has_maths(name))
        spirv_refuse(instruction, CC_FORMAT("LLVM's intrinsic '%s'", name));
    how = how ? how : &same;
    if (how->expand)
        LLVMReplaceAllUsesWith(instruction,
                               how->expand(instruction, spirv_operands(instruction), how));
    else if (LLVMGetFirstUse(instruction))
        LLVMReplaceAllUsesWith(instruction, LLVMGetPoison(LLVMTypeOf(instruction)));
    LLVMInstructionEraseFromParent(instruction);
    return true;
}
