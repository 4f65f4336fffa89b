/* The types of closures, as debug information describes them. */
#ifndef CC_FRONTEND_SYCL_LAYOUTS_H
#define CC_FRONTEND_SYCL_LAYOUTS_H

#include "ir/ir.h"

typedef struct sycl_layout {
    const char *position; /* "file:line" of the user's lambda or class */
    bool is_lambda;
    /* A line for each capture or member at any depth, and for each lambda among their types. Two
     * passes agree about a closure if these are equal. */
    cc_words lines;
} sycl_layout;

sycl_layout sycl_layout_on_device(LLVMValueRef kernel);
/* Of a variable embedded_kernel<kernel_name<Name, Closure>>. */
sycl_layout sycl_layout_on_host(LLVMValueRef variable);
/* One for every 8 bytes of the closure, or none without debug information on types. */
cc_words sycl_name_captures(LLVMValueRef kernel);

#endif
