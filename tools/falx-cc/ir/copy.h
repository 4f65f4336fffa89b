/* Copies a function, or a part of it, in a time that does not depend on the rest. LLVM's C
 * interface can copy only by inlining, which reads all of the callee. */
#ifndef CC_IR_COPY_H
#define CC_IR_COPY_H

#include "ir/map.h"

typedef struct ir_copy {
    LLVMValueRef function;
    ir_map values;
} ir_copy;

/* With `start`, the copy has the blocks that this leads to. They follow a first block that has only
 * what they need of the original's first, which must have no effects. */
ir_copy ir_copy_function(LLVMValueRef function, const char *name, LLVMBasicBlockRef start);
/* For an instruction of the original's first block, which is copied if it is not yet. */
LLVMValueRef ir_copy_of(ir_copy *copy, LLVMValueRef value);

#endif
