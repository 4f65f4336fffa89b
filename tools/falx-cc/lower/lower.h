/* The passes that several targets share. Each is one file, named for what it lowers. */
#ifndef CC_LOWER_H
#define CC_LOWER_H

#include "ir/placeholders.h"
#include "ir/program.h"

/* ---- divisions.c ---- */

/* Before the built-in functions are linked, whose divisions need no guard. */
void cc_lower_divisions(LLVMValueRef function);

/* ---- builtins.c ---- */

/* Some targets have maths functions of their own. */
typedef enum cc_maths {
    CC_MATHS_COMMON,
    CC_MATHS_CPU,
    CC_MATHS_PTX,
    CC_MATHS_DRIVER /* the common ones, where a driver chooses the size of a local pointer */
} cc_maths;

void cc_link_builtins(LLVMModuleRef module, cc_maths own_maths);

/* ---- restrict.c ---- */

/* Once the built-in functions are linked, and before they are inlined. */
void cc_lower_restrict(LLVMModuleRef module);

/* ---- returns.c and local_pointers.c ---- */

/* Both need everything inlined before LLVM takes structs apart, which is slow, and so a program
 * is asked first. The second is for GPUs, and needs plain variables in registers. */
bool cc_returns_need_lowering(LLVMModuleRef module);
void cc_lower_returns(LLVMValueRef function);
bool cc_local_pointers_need_lowering(LLVMModuleRef module);
void cc_lower_local_pointers(LLVMValueRef function);

/* ---- printf.c ---- */

/* What stands between a conversion's "%" and its length: flags, width and precision. Each "*" takes
 * an int ahead of the value. */
#define CC_PRINT_FLAGS "-+ #0123456789.*"

/* Once everything is inlined, so that each format is a constant. */
void cc_lower_printf(const cc_program *program);

/* ---- spaces.c and group_scratch.c ---- */

/* Both once everything is inlined. They answer calls of builtins/requests.h. */
void cc_lower_spaces(LLVMValueRef body, const fx_signature *kernel);
void cc_lower_group_scratch(LLVMValueRef body, const fx_signature *kernel);
/* Gives accesses through generic pointers their own space, where that is certain. CC_SCOPED hides
 * it, and so must have been lowered. */
void cc_infer_spaces(LLVMModuleRef module);

/* ---- atomics.c ---- */

/* Once everything is inlined. Names the scopes of atomic operations and fences, in no target's
 * words. A target must rename them, or make the operations LLVM's default, the whole system's. */
void cc_lower_atomics(LLVMValueRef function);
/* False if the operation has no such name, as that of OpenCL C 1.2 or of a compiler's built-in. */
bool cc_find_scope(LLVMValueRef atomic, enum cc_scope *scope);

/* ---- data.c ---- */

/* Last, while the module has the front end's data layout. */
void cc_lower_data(LLVMModuleRef module);
/* Writes a variable's initialiser over zeroed bytes, with the encoder's number for an address. */
typedef uint64_t cc_address_encoder(LLVMValueRef address, void *context);
void cc_write_data(LLVMValueRef variable, char *bytes, cc_address_encoder *encode, void *context);

/* ---- flatten.c runs those, in order ---- */

/* Leaves the kernels as the only functions, calling nothing but intrinsics and placeholders. The
 * CPU and PTX also keep subroutines, and PTX inline assembly. Memory is then laid out as the
 * language says under any target's data layout. */
void cc_flatten(const cc_program *program, cc_maths own_maths);

/* ---- alignment.c ---- */

/* What the runtime promises for pointers and the argument block. malloc and NumPy give no more. */
#define CC_TRUSTED_ALIGNMENT 16

/* Keeps a function from counting on more. Before any optimisation. */
void cc_relax_alignment(LLVMValueRef function);
/* A target runs this on its whole kernel. It must itself align private variables up to
 * FX_MAX_ALIGNMENT, and local ones up to `local_alignment`. */
void cc_lower_alignment(LLVMValueRef function, unsigned local_alignment);

/* ---- queries.c, which a target runs with its own answers ---- */

/* Builds an i64 for one of the kinds before CC_GLOBAL_ID. */
typedef LLVMValueRef cc_query_builder(LLVMValueRef function, enum cc_query_kind kind,
                                      unsigned dimension);
void cc_lower_queries(LLVMValueRef function, cc_query_builder *build);
bool cc_has_query(LLVMValueRef function, enum cc_query_kind kind, unsigned dimension);

#endif
