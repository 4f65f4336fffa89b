/* Debug information on its way through the compiler.
 *
 * Passes move code between functions and make new ones. So no function has a subprogram until the
 * end, and meanwhile LLVM takes any location on any instruction. */
#ifndef CC_DEBUG_H
#define CC_DEBUG_H

#include "ir/copy.h"
#include "ir/program.h"

#include <llvm-c/DebugInfo.h>

/* ---- nodes.c: LLVM's C interface reaches most of it only as operands, by their numbers ---- */

enum {
    DEBUG_SCOPE = 1,
    DEBUG_NAME = 2,
    DEBUG_BASE_TYPE = 5,
    DEBUG_ELEMENTS = 6,
    DEBUG_NAME_OF_VARIABLE = 1,
    DEBUG_TYPE_OF_VARIABLE = 3
};

/* DWARF's tags. */
enum {
    DEBUG_ARRAY = 0x01,
    DEBUG_CLASS = 0x02,
    DEBUG_MEMBER = 0x0d,
    DEBUG_REFERENCE = 0x10,
    DEBUG_FUNCTION_TYPE = 0x15,
    DEBUG_TYPEDEF = 0x16,
    DEBUG_INHERITANCE = 0x1c,
    DEBUG_CONST = 0x26,
    DEBUG_VOLATILE = 0x35,
    DEBUG_PARAMETER_PACK = 0x4107
};

/* Nodes are values here. All of these take NULL, and give none, 0 or "" for what is absent. */
LLVMValueRef debug_node(LLVMMetadataRef metadata);
ir_values debug_operands(LLVMValueRef node);
LLVMValueRef debug_operand(LLVMValueRef node, size_t index);
const char *debug_text(LLVMValueRef node, size_t index);
unsigned debug_tag(LLVMValueRef node);
bool debug_is_of_kind(LLVMValueRef node, LLVMMetadataKind kind);
/* Without typedefs and qualifiers; of an array, that of its elements. */
LLVMValueRef debug_plain_type(LLVMValueRef type);
LLVMValueRef debug_global_variable(LLVMValueRef variable);
const char *debug_file_of(LLVMMetadataRef scope);
/* LLVM drops the line of an instruction that it moves, so a later neighbour's may serve. */
LLVMMetadataRef debug_location_near(LLVMValueRef instruction);
/* Whether a path is that of falx's SYCL headers; the second also takes the C++ library's. */
bool debug_is_of_falx(const char *path);
bool debug_is_of_library(const char *path);

typedef struct debug_declaration {
    LLVMValueRef address;
    LLVMMetadataRef variable, expression, location;
} debug_declaration;

/* The variables that lie in memory. The list ends in one without an address. */
debug_declaration *debug_list_declarations(LLVMValueRef function);

/* ---- lines.c ---- */

/* Before anything is inlined. Code of libraries will have the line of the user's call. False, with
 * nothing changed, if no lines are needed. */
bool debug_begin(LLVMModuleRef module, cc_debugging wanted);
/* For the CPU, once only LLVM moves code: gives each function a subprogram with its own name. Each
 * copy that is inlined after this gets breakpoints of its own. */
void debug_finish(LLVMModuleRef module);
/* For PTX, where anything but bare lines turns the driver's optimisation off. */
void debug_finish_as_lines(LLVMModuleRef module);

/* ---- variables.c ---- */

/* void work_item(ulong ids[9]), which a target fills with the global, local and group ids */
#define DEBUG_WORK_ITEM "falx.work_item"

/* Part of debug_begin. Keeps the user's variables in memory, and adds `work_item` to them. */
void debug_pin_variables(LLVMModuleRef module);
/* For a part of a function, whichever way it is entered: declares at its start those of the
 * original's variables whose addresses come from the first block. */
void debug_declare_in_copy(const debug_declaration *variables, ir_copy *copy);
/* After the last optimisation. */
void debug_unpin_variables(LLVMValueRef function);

#endif
