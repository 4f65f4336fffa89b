/* The CPU's passes that need to know nothing of a kernel but its code. */
#ifndef CC_TARGET_CPU_PASSES_H
#define CC_TARGET_CPU_PASSES_H

#include "ir/ir.h"

#include "image/image.h"
#include "support/words.h"

/* spaces.c */
void cpu_keep_spaces_apart(LLVMValueRef step);

/* atomics.c */
bool cpu_is_volatile_local(LLVMValueRef instruction);
/* Once no loop is known to wait for another work-item, nothing else can see local memory. */
void cpu_drop_volatile_local(LLVMValueRef model);
/* Only after widening, which must keep the lanes of an atomic operation apart. */
void cpu_lower_atomics(LLVMValueRef function);

/* masks.c: after the last optimisation, which would undo them. */
void cpu_shuffle_masks_as_numbers(LLVMValueRef function);
void cpu_keep_masks_as_words(LLVMValueRef function);

/* copies.c */
void cpu_expand_copies(LLVMValueRef function);

/* retries.c: the model has the form that the uniformity analysis needs. */
void cpu_outline_retries(LLVMValueRef model);

/* libc.c */
void cpu_lower_print(LLVMModuleRef module);
/* After the last optimisation, which must not recognise them. */
void cpu_name_libm_functions(LLVMModuleRef module);
cc_words cpu_list_libraries(fx_image_kind kind);

#endif
