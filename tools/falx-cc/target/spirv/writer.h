/* Writes lowered kernels as a module of SPIR-V. */
#ifndef CC_TARGET_SPIRV_WRITER_H
#define CC_TARGET_SPIRV_WRITER_H

#include "ir/program.h"
#include "target/spirv/lower.h"

/* ---- kernels.c ---- */

/* `bodies` has a function for each of the program's kernels. */
fx_buffer spirv_write_program(const cc_program *program, const LLVMValueRef *bodies);
/* What SPIR-V takes a `byval` struct as: integers, as drivers look only at its size. */
LLVMTypeRef spirv_struct_unit(LLVMValueRef kernel, unsigned parameter);

/* The rest is among the writer's own files. */

/* What something of LLVM's has become. LLVM's pointers have no types, so each of SPIR-V's keeps
 * whatever type it was made with, and is cast where another is needed. */
typedef struct spirv_value {
    uint32_t id;
    bool has_storage;
    spirv_storage storage;
    LLVMTypeRef pointee;
} spirv_value;

/* Where pointers that could be of several kinds are. The writer starts with what asks least of a
 * device, and starts again if it finds that the module needs more. */
typedef struct spirv_spaces {
    /* Of address space 0, where its origin is unknown: STORAGE_FUNCTION or STORAGE_GENERIC. */
    spirv_storage flat;
    /* STORAGE_UNIFORM_CONSTANT, or STORAGE_CROSS_WORKGROUP if it is written or made generic. */
    spirv_storage constant;
} spirv_spaces;

typedef struct spirv_writer {
    LLVMModuleRef module;
    spirv_spaces spaces, needed;
    bool capabilities[CAPABILITY_COUNT];
    uint32_t last_id, extended_set;
    fx_buffer entry_points, modes, names, decorations, declarations, code;
    fx_buffer inputs; /* the ids of the built-in variables so far */
    struct spirv_slot *slots;
    size_t slot_count, used_slots;
    LLVMValueRef instruction; /* for messages */
    bool must_not_contract;   /* of the present kernel */
} spirv_writer;

/* ---- module.c ---- */

void spirv_add_word(fx_buffer *words, uint32_t word);
void spirv_add_text(fx_buffer *words, const char *text);
void spirv_write(fx_buffer *section, enum spirv_opcode opcode, const void *operands, size_t bytes);
/* Frees `operands`. */
void spirv_write_list(fx_buffer *section, enum spirv_opcode opcode, fx_buffer *operands);
#define SPIRV_WRITE(section, opcode, ...)                                                          \
    spirv_write(section, opcode, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))
/* Writes code that has a result, and gives that. The first of the words is its type. */
uint32_t spirv_compute(spirv_writer *out, enum spirv_opcode opcode, const void *words,
                       size_t bytes);
#define SPIRV_COMPUTE(out, opcode, ...)                                                            \
    spirv_compute(out, opcode, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))

/* Zeroed at first. One thing can have several records, told apart by `aspect`. */
spirv_value *spirv_record(spirv_writer *out, const void *thing, uintptr_t aspect);
fx_buffer spirv_finish_module(spirv_writer *out);

/* ---- declarations.c ---- */

uint32_t spirv_type(spirv_writer *out, LLVMTypeRef type);
uint32_t spirv_pointer_type(spirv_writer *out, spirv_storage storage, LLVMTypeRef pointee);
uint32_t spirv_null(spirv_writer *out, uint32_t type);
/* Of a boolean or a number. */
uint32_t spirv_constant(spirv_writer *out, LLVMValueRef value);
/* The numbers that memory of this type is counted in. */
LLVMTypeRef spirv_unit(spirv_writer *out, LLVMTypeRef type);
/* Private ones go into the code, at the start of a kernel. */
spirv_value spirv_variable(spirv_writer *out, LLVMValueRef variable, spirv_storage storage);
uint32_t spirv_built_in_variable(spirv_writer *out, enum spirv_built_in which, LLVMTypeRef type);

/* ---- pointers.c ---- */

/* Of a pointer in memory. */
spirv_storage spirv_storage_of_type(const spirv_writer *out, LLVMTypeRef pointer);
/* Finds where the pointers of address space 0 lead, before the kernel is written. */
void spirv_infer_storage(spirv_writer *out, ir_values instructions);
spirv_storage spirv_storage_of(spirv_writer *out, LLVMValueRef pointer);
uint32_t spirv_pointer_as(spirv_writer *out, LLVMValueRef pointer, spirv_storage storage,
                          LLVMTypeRef pointee);
/* The same in its own storage. */
uint32_t spirv_pointer_to(spirv_writer *out, LLVMValueRef pointer, LLVMTypeRef pointee);
/* As an integer of 64 bits. */
uint32_t spirv_address(spirv_writer *out, LLVMValueRef pointer, spirv_storage storage);
spirv_value spirv_write_offset(spirv_writer *out, LLVMValueRef gep);

/* ---- instructions.c ---- */

/* Of an instruction or a constant expression, and otherwise 0. */
LLVMOpcode spirv_opcode_of(LLVMValueRef value);
/* Writes the code for a constant where it needs any. */
spirv_value spirv_value_of(spirv_writer *out, LLVMValueRef value);
/* The same as a phi or a select needs it, with the type that spirv_type_of gives for `user`. */
uint32_t spirv_choice_for(spirv_writer *out, LLVMValueRef user, LLVMValueRef value);
uint32_t spirv_type_of(spirv_writer *out, LLVMValueRef value);
/* Notes the id of a parameter or an instruction that has that type. */
void spirv_define(spirv_writer *out, LLVMValueRef value, uint32_t id);
/* Any but a phi, a private variable or a terminator. */
void spirv_write_instruction(spirv_writer *out, LLVMValueRef instruction);

#endif
