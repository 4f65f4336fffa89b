/* A reference has its type's alignment, but one to an element, as a float4's x() gives, has only
 * the element's. These carry the first over inlining to the accesses, so that neighbours can be
 * joined. */
#ifndef CC_FRONTEND_SYCL_REFERENCES_H
#define CC_FRONTEND_SYCL_REFERENCES_H

#include "ir/ir.h"

/* Before inlining, but once variables are values. */
void sycl_assume_alignments(LLVMValueRef function);
/* After inlining. Leaves no assumption behind. */
void sycl_apply_alignments(LLVMValueRef function);

#endif
