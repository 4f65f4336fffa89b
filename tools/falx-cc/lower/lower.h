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
    CC_MATHS_PTX
} cc_maths;

void cc_link_builtins(LLVMModuleRef module, cc_maths own_maths);
void cc_link_spirv_fixes(LLVMModuleRef module);

/* ---- printf.c ---- */

/* What stands between a conversion's "%" and its length: flags, width and precision. */
#define CC_PRINT_FLAGS "-+ #0123456789."

/* Once everything is inlined, so that each format is a constant. */
void cc_lower_printf(const cc_program *program);

/* ---- flatten.c runs those, in order ---- */

/* Leaves the kernels as the only functions, calling nothing but intrinsics and placeholders. */
void cc_flatten(const cc_program *program, cc_maths own_maths);

/* ---- queries.c, which a target runs with its own answers ---- */

/* Builds an i64 for one of the kinds before CC_GLOBAL_ID. */
typedef LLVMValueRef cc_query_builder(LLVMValueRef function, enum cc_query_kind kind,
                                      unsigned dimension);
void cc_lower_queries(LLVMValueRef function, cc_query_builder *build);
bool cc_has_query(LLVMValueRef function, enum cc_query_kind kind, unsigned dimension);

#endif
