/* Takes the values of some types apart, so that each operation on one becomes several on its parts.
 * Until the end of the pass, a placeholder of the old type holds each value's parts. */
#ifndef CC_TARGET_SPIRV_PARTS_H
#define CC_TARGET_SPIRV_PARTS_H

#include "target/spirv/lower.h"

typedef struct splitter {
    bool (*splits)(LLVMTypeRef type);
    size_t (*count)(LLVMTypeRef type);
    LLVMTypeRef (*part_type)(LLVMTypeRef type, unsigned part);
    /* From a constant, or from a value that was left whole. */
    LLVMValueRef (*extract)(LLVMValueRef whole, unsigned part);
    /* Gets each instruction but a phi that makes or takes such a value, with the builder at it. */
    void (*split)(LLVMValueRef instruction);
} splitter;

/* False if there was nothing to split. */
bool parts_split(LLVMValueRef function, const splitter *how);

/* The rest is for `split`. A value of any other type is its own only part. */

ir_values parts_of_value(LLVMValueRef value);
void parts_replace(LLVMValueRef instruction, ir_values parts);
/* Does the same to each part. An operand with one part serves all. */
void parts_split_evenly(LLVMValueRef instruction);
/* A load or a store of an aggregate or a vector. */
void parts_split_access(LLVMValueRef access);
/* Does what the load or store does, but further on and with this type or value. */
LLVMValueRef parts_load(LLVMValueRef load, size_t offset, LLVMTypeRef type);
void parts_store(LLVMValueRef store, size_t offset, LLVMValueRef value);

#endif
