/* Conveniences over LLVM's C interface. There is one context and one builder. */
#ifndef CC_IR_H
#define CC_IR_H

#include "support/words.h"

#include "base/data/buffer.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

enum {
    IR_GLOBAL_SPACE = 1,
    IR_LOCAL_SPACE = 3,
    IR_CONSTANT_SPACE = 4
};

extern LLVMContextRef ir_context;
extern LLVMBuilderRef ir_builder;
extern LLVMTypeRef ir_void, ir_i1, ir_i8, ir_i32, ir_i64;

typedef struct ir_values {
    LLVMValueRef *at;
    size_t count;
} ir_values;

void ir_start(void);

/* ---- Modules, in module.c ---- */

LLVMModuleRef ir_read_bitcode(const void *bytes, size_t size, const char *name);
LLVMModuleRef ir_parse_text(const fx_buffer *text);
/* Consumes `from`, which gets the triple and layout of `into`. */
void ir_link(LLVMModuleRef into, LLVMModuleRef from);
/* Also gives the module the machine's triple and data layout. */
LLVMTargetMachineRef ir_target(LLVMModuleRef module, const char *triple, const char *cpu,
                               const char *features);
/* `machine` may be NULL. */
void ir_run_passes(LLVMModuleRef module, LLVMTargetMachineRef machine, const char *passes);
LLVMMemoryBufferRef ir_emit(LLVMModuleRef module, LLVMTargetMachineRef machine,
                            LLVMCodeGenFileType type);
fx_buffer ir_emit_shared_object(LLVMModuleRef module, LLVMTargetMachineRef machine,
                                cc_words libraries);

/* A mark is named metadata, and so outlasts linking. */
void ir_mark_module(LLVMModuleRef module, const char *mark);
bool ir_module_has_mark(LLVMModuleRef module, const char *mark);
/* Those that have a body. */
ir_values ir_functions(LLVMModuleRef module);
/* Moves a function's code into a new one of the same type, and leaves it without a body. */
LLVMValueRef ir_move_code(LLVMValueRef function, const char *name);
void ir_move_blocks(LLVMValueRef from, LLVMValueRef to);

/* For one function of a module that is known to be valid otherwise. */
void ir_run_function_passes(LLVMValueRef function, LLVMTargetMachineRef machine,
                            const char *passes);
/* Gives the pass each function that has a body. */
void ir_run_own_pass(LLVMModuleRef module, void (*pass)(LLVMValueRef function));

/* ---- Values ---- */

const char *ir_name(LLVMValueRef value);
void ir_rename(LLVMValueRef value, const char *name);
size_t ir_size_of(LLVMModuleRef module, LLVMTypeRef type);
LLVMValueRef ir_int(LLVMTypeRef type, uint64_t value);

void ir_values_add(ir_values *list, LLVMValueRef value);
bool ir_values_have(const ir_values *list, LLVMValueRef value);
/* Lists are copies, so the function may be changed while they are walked. */
ir_values ir_instructions(LLVMValueRef function);
ir_values ir_calls_to(LLVMValueRef function, const char *callee);
void ir_erase_calls(LLVMValueRef function, const char *callee);
/* In instructions; 0 for NULL. */
size_t ir_length_of(LLVMValueRef function);
/* One entry for each use. */
ir_values ir_users(LLVMValueRef value);
/* "" for anything but a direct call. */
const char *ir_callee_name(LLVMValueRef instruction);
/* True for a direct call of a function that the module defines. */
bool ir_calls_body(LLVMValueRef instruction);
bool ir_calls_intrinsic(LLVMValueRef instruction, const char *name);
bool ir_marks_lifetime(LLVMValueRef instruction);
void ir_replace(LLVMValueRef instruction, LLVMValueRef with);
/* Replaces each call of a function that gives an integer, if the module has it. */
void ir_answer_calls(LLVMModuleRef module, const char *callee, uint64_t answer);
/* Without a call's callee. */
unsigned ir_operand_count(LLVMValueRef instruction);
/* Of integers, for the quotient or the remainder. */
bool ir_is_division(LLVMValueRef instruction);
bool ir_is_minimum_or_maximum(LLVMValueRef instruction);
/* A load or a store. */
bool ir_is_access(LLVMValueRef instruction);
LLVMTypeRef ir_accessed_type(LLVMValueRef access);
/* Of a load, store or atomic operation. */
LLVMValueRef ir_address(LLVMValueRef access);
/* Of a pointer that is given to a call. */
uint64_t ir_alignment_of_operand(LLVMValueRef call, unsigned operand);
bool ir_is_vector(LLVMTypeRef type);
/* A scalar type is its own component, once. */
LLVMTypeRef ir_component_type(LLVMTypeRef type);
unsigned ir_component_count(LLVMTypeRef type);
/* Of an integer or a pointer; otherwise 0. */
unsigned ir_bits(LLVMTypeRef type);
unsigned ir_metadata_kind(const char *name);

/* ---- Layouts and variables, in variables.c ---- */

bool ir_is_local_pointer(LLVMTypeRef type);
/* Itself, or as a field or an array's element at any depth. */
bool ir_type_holds(LLVMTypeRef type, bool (*is_wanted)(LLVMTypeRef));
/* Parts are fields, elements or components. A scalar has none. */
size_t ir_part_count(LLVMTypeRef type);
size_t ir_offset_of(LLVMModuleRef module, LLVMTypeRef type, unsigned part);
/* Also for a null pointer as clang writes it, cast from the private address space. */
bool ir_is_null(LLVMValueRef value);

/* The `local` and `constant` ones. */
ir_values ir_variables(LLVMModuleRef module);
/* Appends those that the constant names, unless they are listed. */
void ir_list_variables_in(LLVMValueRef constant, ir_values *list);
/* Gives a variable's new address, which it may build, or the variable if that stays. */
typedef LLVMValueRef ir_variable_mapper(LLVMValueRef variable, void *context);
/* Asks once for each of those that the function uses, in that order, and at its start. */
void ir_map_variables(LLVMValueRef function, ir_variable_mapper *map, void *context);
/* The first turns constant expressions of them into instructions. Until the second, the builder
 * makes no new ones. */
void ir_hide_variables(LLVMValueRef function);
void ir_show_variables(LLVMValueRef function);
/* True if nothing is written through the pointer, and it goes nowhere else. */
bool cc_is_only_read(LLVMValueRef pointer);
ir_values ir_private_variables(LLVMValueRef function);
void ir_move_private_variable(LLVMValueRef variable, LLVMValueRef address);
/* Builds the number of bytes from an address up to a multiple of `alignment`, a power of two. */
LLVMValueRef ir_bytes_to_alignment(LLVMValueRef address, size_t alignment);
/* Builds a load like that of a pointer, but of a 64-bit integer. */
LLVMValueRef ir_load_as_integer(LLVMValueRef load);

/* ---- Attributes; `index` is LLVMAttributeFunctionIndex, or a parameter's number plus 1 ---- */

LLVMAttributeRef ir_attribute(const char *name, uint64_t value);
LLVMAttributeRef ir_type_attribute(const char *name, LLVMTypeRef type);
LLVMAttributeRef ir_find_attribute(LLVMValueRef function, LLVMAttributeIndex index,
                                   const char *name);
void ir_add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
void ir_add_text_attribute(LLVMValueRef function, const char *name, const char *value);
bool ir_has_text_attribute(LLVMValueRef function, const char *name);
void ir_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
void ir_clear_attributes(LLVMValueRef function, LLVMAttributeIndex index);
/* Makes the function one that the pass always-inline removes. */
void ir_mark_for_inlining(LLVMValueRef function);
/* Makes it one that no pass inlines. */
void ir_keep_apart(LLVMValueRef function);
void ir_leave_unoptimised(LLVMValueRef function);

/* ---- Building, at the builder's position ---- */

/* A function's first block starts without a line. */
LLVMBasicBlockRef ir_start_block(LLVMValueRef function);
void ir_position_at_start(LLVMValueRef function);
LLVMValueRef ir_call(LLVMValueRef function, LLVMValueRef *args, size_t count);
/* Declares the function as needed. */
LLVMValueRef ir_call_named(const char *name, LLVMTypeRef result, LLVMValueRef *args, size_t count);
/* `types` are those in which the intrinsic is overloaded. */
LLVMValueRef ir_call_intrinsic(const char *name, LLVMTypeRef *types, size_t type_count,
                               LLVMValueRef *args, size_t count);
LLVMValueRef ir_offset(LLVMValueRef pointer, LLVMValueRef bytes);
/* Of memory that no kernel changes, so that the load may be moved or repeated anywhere. */
LLVMValueRef ir_load_invariant(LLVMTypeRef type, LLVMValueRef base, size_t offset);
void ir_mark_invariant(LLVMValueRef load);
/* Of integers, or of pointers and bytes. Unlike ir_offset, it may leave the array. */
LLVMValueRef ir_add(LLVMValueRef base, LLVMValueRef distance);

#endif
