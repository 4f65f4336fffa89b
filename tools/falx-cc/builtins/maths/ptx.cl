/* The maths functions for NVIDIA's GPUs. These have instructions for 2^x, log2(x), 1/x and roots, a
 * slow exact division, and often slow doubles. Rare arguments go to libclc. */
#define TAKES_LONG_ANGLES 1
#define LIKES_BRANCHES 1
#include "builtins/maths/parts.cl"

#define RARE(name) name

/* A test puts models in their place. Those named normal_ take no denormal numbers, and those for
 * doubles give 20 bits, but for the last. */
#ifndef INSTRUCTION
#define INSTRUCTION(type, name, intrinsic)                                                         \
    __attribute__((const, overloadable)) type rough_##name(type) __asm__("llvm.nvvm." intrinsic);
#endif
INSTRUCTION(float, saturate, "saturate.f")
INSTRUCTION(float, exp2, "ex2.approx.f32")
INSTRUCTION(float, normal_exp2, "ex2.approx.ftz.f32")
INSTRUCTION(float, log2, "lg2.approx.f")
INSTRUCTION(float, sqrt, "sqrt.approx.f")
INSTRUCTION(float, normal_sqrt, "sqrt.approx.ftz.f")
INSTRUCTION(float, normal_recip, "rcp.approx.ftz.f")
INSTRUCTION(float, normal_rsqrt, "rsqrt.approx.ftz.f")
INSTRUCTION(float, rsqrt, "rsqrt.approx.f")
INSTRUCTION(double, normal_recip, "rcp.approx.ftz.d")
INSTRUCTION(double, normal_rsqrt, "rsqrt.approx.ftz.d")
INSTRUCTION(double, rsqrt, "rsqrt.approx.d")

#define FMA __builtin_elementwise_fma
#define WITH_SIGN __builtin_elementwise_copysign

#include "builtins/maths/floats.cl"

#include "builtins/maths/ptx/floats.cl"

#include "builtins/maths/derived.cl"

#include "builtins/maths/ptx/functions.cl"

#include "builtins/maths/ptx/exact.cl"

#include "builtins/maths/vectors.cl"

#include "builtins/maths/ptx/vectors.cl"

#include "builtins/maths/doubles.cl"

#include "builtins/maths/elementary.cl"

#include "builtins/maths/ptx/double_parts.cl"

#include "builtins/maths/derived.cl"

#include "builtins/maths/double_pow.cl"

#include "builtins/maths/ptx/functions.cl"

#include "builtins/maths/ptx/doubles.cl"

#include "builtins/maths/ptx/exact.cl"

#include "builtins/maths/vectors.cl"

#include "builtins/maths/ptx/vectors.cl"
