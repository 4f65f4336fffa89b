/* The calls that a sub-group's work-items make together. */
#ifndef CC_VECTORISE_UNIFORMITY_COLLECTIVES_H
#define CC_VECTORISE_UNIFORMITY_COLLECTIVES_H

#include "ir/ir.h"

/* void meet(void): a barrier of the sub-group that orders no memory */
#define COLLECTIVE_MEET_NAME "falx.meet"

typedef enum collective {
    COLLECTIVE_NONE,
    COLLECTIVE_SHUFFLE,
    COLLECTIVE_BALLOT,
    COLLECTIVE_BARRIER,
    COLLECTIVE_MEET
} collective;

collective collective_of(LLVMValueRef instruction);
/* A shuffle by an index, so that the lane read does not depend on the one that reads. */
bool collective_is_indexed(LLVMValueRef shuffle);
/* Builds the lane from which a shuffle reads. All three are i32, or all vectors of it. */
LLVMValueRef collective_source(LLVMValueRef shuffle, LLVMValueRef lane, LLVMValueRef operand,
                               LLVMValueRef last_lane);

#endif
