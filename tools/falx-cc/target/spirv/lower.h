/* The passes that reduce a kernel to what SPIR-V can say in one instruction each. */
#ifndef CC_TARGET_SPIRV_LOWER_H
#define CC_TARGET_SPIRV_LOWER_H

#include "ir/ir.h"
#include "target/spirv/numbers.h"

/* ---- building.c ---- */

/* Calls that stand for SPIR-V's own instructions. The first argument is the instruction's number,
 * and each call has its own type. Where a pointer's type matters, `byref` gives it. */
#define SPIRV_OPERATION "falx.spirv.operation"
#define SPIRV_EXTENDED "falx.spirv.extended"
#define SPIRV_BUILT_IN "falx.spirv.built_in"

/* Holds printf's strings, which must be in constant memory wherever other constant data is. */
#define SPIRV_TEXT_SPACE 2

/* In which the builder is. */
LLVMModuleRef spirv_module(void);
/* Any function, with a type for this call alone. */
LLVMValueRef spirv_call(const char *callee, LLVMTypeRef result, LLVMValueRef *args, size_t count);
LLVMValueRef spirv_instruction(const char *kind, unsigned number, LLVMTypeRef result,
                               const LLVMValueRef *operands, size_t count);
#define SPIRV_INSTRUCTION(kind, number, result, ...)                                               \
    spirv_instruction(kind, number, result, (LLVMValueRef[]){__VA_ARGS__},                         \
                      FX_COUNT(((LLVMValueRef[]){__VA_ARGS__})))
void spirv_set_pointee(LLVMValueRef call, unsigned argument, LLVMTypeRef type);
/* NULL if it has none. */
LLVMTypeRef spirv_pointee(LLVMValueRef call, unsigned argument);

/* Copies the operands, but for a callee. */
LLVMValueRef *spirv_operands(LLVMValueRef instruction);
unsigned spirv_constant_operand(LLVMValueRef instruction, unsigned index);
/* Integers of that width, in the shape of the type. */
LLVMTypeRef spirv_integers_like(LLVMTypeRef type, unsigned bits);
/* In each component. */
LLVMValueRef spirv_number(LLVMTypeRef type, uint64_t value);
LLVMValueRef spirv_compare(LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef spirv_select(LLVMValueRef condition, LLVMValueRef then, LLVMValueRef otherwise);
LLVMValueRef spirv_binary(LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b);
/* The same with a constant. */
LLVMValueRef spirv_binary_by(LLVMOpcode opcode, LLVMValueRef a, uint64_t b);

/* Puts a block ahead of the instruction, leaves the builder in it, and gives a phi that starts as
 * `first`. The caller ends the block, and adds the phi's other value. */
LLVMValueRef spirv_open_loop(LLVMValueRef before, LLVMValueRef first);
/* Puts a loop of `count` turns there, leaves the builder in its body, and gives its counter. */
LLVMValueRef spirv_counted_loop(LLVMValueRef before, LLVMValueRef count);

/* The reachable ones, each after those that dominate it. */
ir_values spirv_blocks(LLVMValueRef function);
ir_values spirv_instructions(LLVMValueRef function);
_Noreturn void spirv_refuse(LLVMValueRef instruction, const char *what);

/* ---- maths.c ---- */

/* Before the built-in functions are linked: sets aside those that the driver has. */
void spirv_keep_builtins(LLVMModuleRef module);
/* Of a maths function, by its name in OpenCL C. */
LLVMValueRef spirv_maths(const char *name, LLVMTypeRef result, LLVMValueRef *args, size_t count);
bool spirv_has_maths(const char *name);

/* ---- After optimisation. The first makes atomics, and the others take one instruction. ---- */

void spirv_lower_addresses_in_data(LLVMValueRef kernel);

/* These build at the instruction, and give false if it is not theirs. */
bool spirv_lower_kept_builtin(LLVMValueRef instruction);
bool spirv_lower_synchronisation(LLVMValueRef instruction);
bool spirv_lower_query(LLVMValueRef instruction);
bool spirv_lower_print(LLVMValueRef instruction);
bool spirv_lower_memory_intrinsic(LLVMValueRef instruction);
bool spirv_lower_intrinsic(LLVMValueRef instruction);

/* `memory` has SEMANTICS_WORKGROUP_MEMORY, SEMANTICS_CROSS_WORKGROUP_MEMORY or both. */
void spirv_build_barrier(enum spirv_scope scope, unsigned memory);

/* ---- Last, in this order. They leave scalars of SPIR-V's types, and vectors only where they
 * are parameters, built-in values, loaded or stored. ---- */

void spirv_split_aggregates(LLVMValueRef kernel);
void spirv_split_vectors(LLVMValueRef kernel);
void spirv_lower_wide_divisions(LLVMValueRef kernel);
void spirv_split_integers(LLVMValueRef kernel);
/* Leaves only logic and choices to booleans. */
void spirv_lower_booleans(LLVMValueRef kernel);

/* Whether SPIR-V has the type, and can keep it in memory. */
bool spirv_is_number(LLVMTypeRef type);

#endif
